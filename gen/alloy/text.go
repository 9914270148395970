package alloy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/testera-go/testera/relational"
	"github.com/testera-go/testera/relational/core"
)

// String returns the instance as tables: one for each sig with fields, with a row
// for each atom. The other sigs, the orders, the parameters and the witnesses follow, a line each.
func (in *Instance) String() string {
	in.name()
	m := in.problem.model
	var blocks, lines []string
	for _, sig := range in.problem.shown {
		fields := slices.DeleteFunc(slices.Clone(m.Fields), func(f *relational.ModelField) bool { return f.Owner != sig })
		atoms := in.spellAll(sig.Rel)
		switch {
		case len(fields) > 0 && len(atoms) > 0:
			blocks = append(blocks, in.table(sig, fields))
		case sig.Abstract && len(sig.Children) > 0, sig.Multiplicity == relational.OneOf && !isSubset(sig):
			// Its line would only repeat its declaration, or the lines of its children.
		default:
			lines = append(lines, shortName(sig)+" = "+set(atoms))
		}
	}
	for _, order := range m.Orders {
		if !order.Sig.Enum {
			lines = append(lines, order.Name+": "+in.spell(in.ranked(order), " < "))
		}
	}
	ids, names := in.chosen()
	for i, id := range ids {
		lines = append(lines, "$"+names[i]+" = "+set(in.spellAll(id)))
	}
	if len(lines) > 0 {
		blocks = append(blocks, strings.Join(lines, "\n")+"\n")
	}
	return cmp.Or(strings.Join(blocks, "\n"), "(nothing varies)\n")
}

func (in *Instance) table(sig *relational.ModelSig, fields []*relational.ModelField) string {
	var aligned strings.Builder
	w := tabwriter.NewWriter(&aligned, 0, 0, 2, ' ', 0)
	header := []string{shortName(sig)}
	rows := make([]map[atom][]string, len(fields))
	for i, field := range fields {
		header, rows[i] = append(header, field.Name), map[atom][]string{}
		for tuple := range in.tuples(field.Rel) {
			rows[i][tuple[0]] = append(rows[i][tuple[0]], in.spell(tuple[1:], "->"))
		}
	}
	fmt.Fprintln(w, strings.Join(header, "\t"))
	for owner := range in.tuples(sig.Rel) {
		// The atoms of a set share a line, and each tuple of a wider relation has its own.
		cells, height := [][]string{{in.names[owner[0]].text}}, 1
		for i, field := range fields {
			cell := rows[i][owner[0]]
			if len(cell) == 0 || in.problem.relations[field.Rel].Arity == 2 {
				cell = []string{cmp.Or(strings.Join(cell, ", "), "-")}
			}
			cells, height = append(cells, cell), max(height, len(cell))
		}
		for line := range height {
			texts := make([]string, len(cells))
			for i, cell := range cells {
				if line < len(cell) {
					texts[i] = cell[line]
				}
			}
			fmt.Fprintln(w, strings.Join(texts, "\t"))
		}
	}
	w.Flush()
	var trimmed strings.Builder
	for line := range strings.Lines(aligned.String()) {
		trimmed.WriteString(strings.TrimRight(line, " \n") + "\n")
	}
	return trimmed.String()
}

func (in *Instance) spell(atoms []atom, separator string) string {
	names := make([]string, len(atoms))
	for i, a := range atoms {
		names[i] = in.names[a].text
	}
	return strings.Join(names, separator)
}

func (in *Instance) spellAll(id core.RelID) (tuples []string) {
	for tuple := range in.tuples(id) {
		tuples = append(tuples, in.spell(tuple, "->"))
	}
	return tuples
}

func set(members []string) string { return "{" + strings.Join(members, ", ") + "}" }
