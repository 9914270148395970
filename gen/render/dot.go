package render

import (
	"fmt"
	"html"
	"slices"
	"strings"

	"github.com/testera-go/testera/gen/heap"
)

// palette colours a box, or a row of one.
type palette struct{ ink, fill string }

var (
	plain   = palette{"#57606a", "#eef2f6"}
	removed = palette{"#cf222e", "#ffe0de"}
	added   = palette{"#1a7f37", "#d2f4da"}
)

const graphStyle = `	graph [fontname="Helvetica", fontsize=12, nodesep=0.3, ranksep=0.25, ordering=out, bgcolor="white"]
	node [fontname="Helvetica", fontsize=11, shape=plain]
	edge [fontname="Helvetica", fontsize=10, arrowsize=0.7]
`

// DOT draws the state in Graphviz's language: a box for each object, and an
// arrow for each pointer that is not nil. The name is the graph's, and consists
// of letters and digits.
func (s *State) DOT(name string) string {
	var b strings.Builder
	fmt.Fprintf(&b, "digraph %q {\n\tid=%[1]q\n%s", name, graphStyle)
	(&drawing{State: s, out: &b, other: s}).draw()
	b.WriteString("}\n")
	return b.String()
}

// ChangeDOT draws the states before and after a call side by side. What the
// call removed or overwrote is red, and what it added or wrote is green.
func ChangeDOT(before, after *State) string {
	var b strings.Builder
	b.WriteString("digraph call {\n" + graphStyle)
	changed := changes(before, after)
	for _, d := range []drawing{
		{State: before, other: after, side: "before", mark: removed},
		{State: after, other: before, side: "after", mark: added},
	} {
		d.out, d.changed = &b, changed
		fmt.Fprintf(&b, "\tsubgraph cluster_%s {\n\tlabel=%[1]q; color=\"#d0d7de\"\n", d.side)
		d.draw()
		b.WriteString("\t}\n")
	}
	b.WriteString("}\n")
	return b.String()
}

// drawing is one state in a graph, marked where it differs from the other.
type drawing struct {
	*State
	out     *strings.Builder
	side    string
	other   *State
	changed map[string]change
	mark    palette
}

func (d *drawing) draw() {
	for _, object := range d.order {
		// A box that only points at the one parameter says nothing.
		if params := d.heap.Objects[0].Elems; object != 0 || d.side != "" || len(params) != 1 || params[0].Ref == nil || len(params[0].Ref.Path) > 0 {
			d.drawObject(object)
		}
	}
}

// missingChild returns the nil link of a binary tree's node that has one
// child. An invisible node in its place makes the child lean to its side.
func (d *drawing) missingChild(object int) *heap.Value {
	var missing []*heap.Value
	v, children := &d.heap.Objects[object], 0
	for i := range min(len(v.Elems), len(d.schema.Type(v.Type).Fields)) {
		t := d.schema.Type(v.Elems[i].Type)
		if t.Kind != heap.Pointer || t.Elem != v.Type || slices.ContainsFunc(d.order, func(other int) bool {
			w := &d.heap.Objects[other]
			return w.Type == v.Type && w.Given == 0 && w.Elems[i].Ref != nil && d.depth[w.Elems[i].Ref.Object] <= d.depth[other]
		}) {
			continue
		}
		if children++; v.Elems[i].Nil {
			missing = append(missing, &v.Elems[i])
		}
	}
	if children != 2 || len(missing) != 1 {
		return nil
	}
	return missing[0]
}

func (d *drawing) drawObject(object int) {
	name, box := d.names[object], plain
	if !d.other.reaches(object) {
		box = d.mark
	}
	title := name
	if object == 0 {
		title = "input"
	} else if d.isRoot(object) {
		title = "results"
	}
	var cells, arrows strings.Builder
	rows, gap := d.rows(object, name), d.missingChild(object)
	for _, r := range rows {
		colours, fill := plain, "white"
		if _, ok := d.changed[r.path]; ok {
			colours, fill = d.mark, d.mark.fill
		}
		label := strings.TrimPrefix(r.path[len(name):], ".")
		eachRef(r.value, func(link *heap.Value) { d.drawArrow(&arrows, object, label, *link.Ref, colours) })
		if r.value == gap {
			fmt.Fprintf(&arrows, "\t%q [shape=box, style=invis, label=\"\", width=0.6]\n\t%s -> %[1]q [style=invis, label=%[3]q]\n", d.side+" gap "+name, d.id(object), label)
		}
		// An arrow, or the lack of one, says all there is to say of a pointer,
		// unless it is a parameter or has changed.
		if d.schema.Type(r.value.Type).Kind == heap.Pointer && r.value.Given == 0 &&
			(r.value.Ref != nil || !d.isRoot(object) && (colours == plain || box != plain)) {
			continue
		}
		if label != "" {
			label += " = "
		}
		fmt.Fprintf(&cells, `<tr><td align="left" bgcolor="%s">%s</td></tr>`, fill, EscapeLabel(label+r.text))
	}
	if len(rows) == 0 && object != 0 && d.isRoot(object) {
		return
	}
	fmt.Fprintf(d.out, "\t%s [label=<<table border=\"1\" cellborder=\"0\" cellspacing=\"0\" cellpadding=\"3\" color=\"%s\">"+
		"<tr><td bgcolor=\"%s\">%s</td></tr>%s</table>>]\n%s", d.id(object), box.ink, box.fill, EscapeLabel(title), &cells, &arrows)
}

func (d *drawing) drawArrow(out *strings.Builder, from int, label string, target heap.Ref, colours palette) {
	if len(target.Path) > 0 {
		label += " → " + d.Name(target)
	}
	// Only arrows that lead away from the roots decide the rows of the picture,
	// so a tree with parent links still looks like a tree.
	tail, head, direction := from, target.Object, ""
	switch {
	case d.depth[head] < d.depth[tail]:
		tail, head, direction = head, tail, ", dir=back, style=dashed"
	case d.depth[head] == d.depth[tail]:
		direction = ", constraint=false"
	}
	fmt.Fprintf(out, "\t%s -> %s [label=<&#160;%s&#160;>, color=%q, fontcolor=%[4]q%s]\n", d.id(tail), d.id(head), EscapeLabel(label), colours.ink, direction)
}

func (d *drawing) id(object int) string {
	name := d.names[object]
	if d.isRoot(object) {
		name = "root " + fmt.Sprint(min(object, 1))
	}
	return `"` + strings.TrimSpace(d.side+" "+name) + `"`
}

// EscapeLabel keeps text as it is within an HTML-like label, where Graphviz
// reads both markup and backslash escapes such as \N.
func EscapeLabel(text string) string {
	return html.EscapeString(strings.ReplaceAll(text, `\`, `\\`))
}
