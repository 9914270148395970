// Package radixwalk tests github.com/armon/go-radix against a set of keys. No
// release survives a Walk whose callback deletes the key that it is given.
package radixwalk

import (
	"maps"
	"slices"
	"testing"

	"github.com/armon/go-radix"

	"github.com/testera-go/testera/check/model"
)

type keys map[string]bool

type (
	insert string
	remove string
	walk   struct{}
	// prune is a walk whose callback deletes each key that it meets.
	prune struct{}
)

func setModel() *model.Model[keys] {
	m := model.New(keys{})
	model.Call(m, func(s *keys, key insert) bool {
		had := (*s)[string(key)]
		(*s)[string(key)] = true
		return had
	})
	model.Call(m, func(s *keys, key remove) bool {
		had := (*s)[string(key)]
		delete(*s, string(key))
		return had
	})
	model.Call(m, func(s *keys, _ walk) []string { return slices.Sorted(maps.Keys(*s)) })
	return m
}

var adapter = model.Adapt(radix.New,
	model.OnCall(func(t *radix.Tree, key insert) bool { _, had := t.Insert(string(key), nil); return had }),
	model.OnCall(func(t *radix.Tree, key remove) bool { _, had := t.Delete(string(key)); return had }),
	model.OnCall(func(t *radix.Tree, _ walk) []string { return visit(t, func(string) {}) }),
	model.OnCall(func(t *radix.Tree, _ prune) []string { return visit(t, func(key string) { t.Delete(key) }) }))

func visit(t *radix.Tree, each func(key string)) (visited []string) {
	t.Walk(func(key string, _ any) bool {
		visited = append(visited, key)
		each(key)
		return false
	})
	return visited
}

func TestWalk(t *testing.T) {
	setModel().Traverse(t, adapter)
}

// The model asks little of a walk that changes the tree: it may skip keys, as long as it invents none.
func TestPruningPanics(t *testing.T) {
	m := setModel()
	model.Choice(m, func(s *keys, _ prune, visited []string) {
		for _, key := range visited {
			delete(*s, key)
		}
	}).Ensure("only keys are visited", func(before, after *keys, _ prune, visited []string) bool {
		return len(*before)-len(*after) == len(visited)
	})
	if report := m.Traverse(t, adapter, model.Expect(model.Failed)); report.Failure != nil && report.Failure.Kind != model.Panic {
		t.Errorf("the failure is a %s", report.Failure.Kind)
	}
}
