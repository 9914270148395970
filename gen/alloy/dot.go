package alloy

import (
	"fmt"
	"slices"
	"strings"

	"github.com/testera-go/testera/relational/core"
)

// dotText escapes what is special inside a quoted label.
var dotText = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;", "\n", `\n`)

// DOT draws the instance in Graphviz's language, with a box for each atom of a
// declared sig. A tuple that ends in such an atom is an arrow, and any other is a
// line in the box of its first atom. The name consists of letters and digits.
func (in *Instance) DOT(name string) string {
	in.name()
	m := in.problem.model
	notes := map[atom][]string{}
	var arrows strings.Builder
	draw := func(label string, id core.RelID) {
		for tuple := range in.tuples(id) {
			from, to, text := tuple[0], tuple[len(tuple)-1], label
			if len(tuple) > 2 {
				text += "[" + in.spell(tuple[1:len(tuple)-1], ", ") + "]"
			}
			switch {
			case len(tuple) == 1:
				notes[from] = append(notes[from], "("+text+")")
			case in.names[from].sig != nil && in.names[to].sig != nil:
				fmt.Fprintf(&arrows, "\ta%d -> a%d [label=\" %s\"]\n", from, to, dotText.Replace(text))
			default:
				notes[from] = append(notes[from], text+": "+in.names[to].text)
			}
		}
	}
	for _, sig := range m.Sigs {
		if isSubset(sig) {
			draw(shortName(sig), sig.Rel)
		}
	}
	ids, names := in.chosen()
	for i, id := range ids {
		draw("$"+names[i], id)
	}
	for _, field := range m.Fields {
		draw(field.Name, field.Rel)
	}

	var b strings.Builder
	fmt.Fprintf(&b, "digraph %q {\n\tid=%[1]q\n", name)
	b.WriteString("\tnode [fontname=\"Helvetica\", fontsize=11, shape=box, style=rounded]\n\tedge [fontname=\"Helvetica\", fontsize=10, arrowsize=0.7]\n")
	for a, label := range in.names {
		if lines := notes[atom(a)]; label != nil && (lines != nil || slices.Contains(in.problem.shown, label.sig)) {
			fmt.Fprintf(&b, "\ta%d [label=\"%s\"]\n", a, dotText.Replace(strings.Join(append([]string{label.text}, lines...), "\n")))
		}
	}
	return b.String() + arrows.String() + "}\n"
}
