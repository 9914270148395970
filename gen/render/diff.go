package render

import (
	"fmt"
	"strings"

	"github.com/google/go-cmp/cmp"
)

// Diff says what a call changed, or returns "" if nothing. It has a line that
// starts with - for what was, and one with + for what is:
//
//	tree0 = {root: node0, size: 1}
//
// becomes, when the root is deleted,
//
//	-tree0.root = node0
//	+tree0.root = nil
//	-tree0.size = 1
//	+tree0.size = 0
//	-node0 = {left: nil, right: nil, key: 1} (no longer reachable)
func Diff(before, after *State) string {
	changed := changes(before, after)
	var b strings.Builder
	for _, object := range before.order {
		name := before.names[object]
		if !after.reaches(object) {
			fmt.Fprintf(&b, "-%s = %s (no longer reachable)\n", name, before.Value(&before.heap.Objects[object]))
			continue
		}
		for _, r := range append(before.rows(object, name), after.rows(object, name)...) {
			c := changed[r.path]
			delete(changed, r.path)
			if c.was != "" {
				fmt.Fprintf(&b, "-%s = %s\n", r.path, c.was)
			}
			if c.is != "" {
				fmt.Fprintf(&b, "+%s = %s\n", r.path, c.is)
			}
		}
	}
	for _, object := range after.order {
		if !before.reaches(object) && !after.isRoot(object) {
			fmt.Fprintf(&b, "+%s = %s (new)\n", after.names[object], after.Value(&after.heap.Objects[object]))
		}
	}
	return b.String()
}

func (s *State) reaches(object int) bool {
	return object < len(s.depth) && s.depth[object] != unreachable
}

// facts maps the path of each row to its text. Unlike the heap itself it is
// flat, so a change shows once, under the name of the object that it is in.
func (s *State) facts() map[string]string {
	facts := map[string]string{}
	for _, object := range s.order {
		for _, r := range s.rows(object, s.names[object]) {
			facts[r.path] = r.text
		}
	}
	return facts
}

// change is the text of a row on each side of a call, or "" where there is no such row.
type change struct{ was, is string }

// changes returns the rows that differ, by path.
func changes(before, after *State) map[string]change {
	r := &changeReporter{changed: map[string]change{}}
	cmp.Equal(before.facts(), after.facts(), cmp.Reporter(r))
	return r.changed
}

// changeReporter stands in for go-cmp's own report, whose text varies on purpose.
type changeReporter struct {
	last    cmp.PathStep
	changed map[string]change
}

func (r *changeReporter) PushStep(step cmp.PathStep) { r.last = step }
func (r *changeReporter) PopStep()                   {}

func (r *changeReporter) Report(result cmp.Result) {
	entry, ok := r.last.(cmp.MapIndex)
	if !ok || result.Equal() {
		return
	}
	var c change
	was, is := entry.Values()
	if was.IsValid() {
		c.was = was.String()
	}
	if is.IsValid() {
		c.is = is.String()
	}
	r.changed[entry.Key().String()] = c
}
