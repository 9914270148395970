package alloy

import (
	"iter"
	"slices"
	"strconv"

	"github.com/testera-go/testera/gen/corpus"
	"github.com/testera-go/testera/relational"
	"github.com/testera-go/testera/relational/circuit"
	"github.com/testera-go/testera/relational/core"
)

// Instance is one solution of a [Task]. It is for one goroutine.
//
// Its atoms go by Alloy's names: that of the most specific sig that they are
// in, and a number, as in Node$0.
type Instance struct {
	// NeedsOverflow is set by [Task.First] on an instance that rests on an integer
	// overflow on the left of an implication, which Alloy does not prevent.
	NeedsOverflow bool

	problem   *problem
	values    circuit.Values // of the inputs
	witnesses []core.RelID   // that have values
	// names has the name of each atom, once name has been called.
	names   []*label
	objects map[*relational.ModelSig][]*label
	layout  []section // of the JSON form
}

// label is the name of an atom, as text and as a JSON value.
type label struct {
	text, json string
	sig        *relational.ModelSig // nil for an integer or a string
}

func (p *problem) newInstance(witnesses []core.RelID) *Instance {
	return &Instance{problem: p, values: make(circuit.Values, p.bound), witnesses: witnesses}
}

// tuples yields those that a relation holds, in order.
func (in *Instance) tuples(id core.RelID) iter.Seq[[]atom] {
	return func(yield func([]atom) bool) {
		for _, e := range in.problem.entries[id] {
			if in.values.Of(e.Lit) && !yield(e.Atoms) {
				return
			}
		}
	}
}

// name names the atoms that are in a sig.
func (in *Instance) name() {
	p := in.problem
	if in.names == nil {
		in.names, in.objects = make([]*label, len(p.values)), map[*relational.ModelSig][]*label{}
		for a, v := range p.values {
			switch text := v.String(); v.Kind {
			case core.IntValue:
				in.names[a] = &label{text: text, json: text}
			case core.StringValue:
				in.names[a] = &label{text: text, json: corpus.Quote(`"` + v.Text + `"`)}
			}
		}
	}
	for a := 0; a < len(p.values) && p.values[a].Kind == core.ObjectValue; a++ {
		in.names[a] = nil
	}
	for _, sig := range slices.Backward(p.model.Sigs) {
		if isSubset(sig) {
			continue
		}
		labels, count := in.objects[sig], 0
		for tuple := range in.tuples(sig.Rel) {
			if in.names[tuple[0]] != nil {
				continue
			}
			if count == len(labels) {
				text := shortName(sig) + "$" + strconv.Itoa(count)
				labels = append(labels, &label{text, corpus.Quote(text), sig})
				in.objects[sig] = labels
			}
			in.names[tuple[0]] = labels[count]
			count++
		}
	}
}

// Size returns the number of atoms in the declared sigs.
func (in *Instance) Size() (size int) {
	for _, sig := range in.problem.shown {
		if sig.Parent == in.problem.model.Univ {
			for range in.tuples(sig.Rel) {
				size++
			}
		}
	}
	return size
}

// ranked returns the atoms of an order from first to last.
func (in *Instance) ranked(order relational.Order) (atoms []atom) {
	if fixed, ok := in.problem.fixedOrders[order.Next]; ok {
		return fixed
	}
	next := map[atom]atom{}
	for tuple := range in.tuples(order.Next) {
		next[tuple[0]] = tuple[1]
	}
	for tuple := range in.tuples(order.First) {
		for a, ok := tuple[0], true; ok; a, ok = next[a] {
			atoms = append(atoms, a)
		}
	}
	return atoms
}

// chosen returns the relations of the parameters, then those of the witnesses,
// with names that differ from each other.
func (in *Instance) chosen() (ids []core.RelID, names []string) {
	add := func(id core.RelID, name string) {
		unique := name
		for n := 2; slices.Contains(names, unique); n++ {
			unique = name + "$" + strconv.Itoa(n)
		}
		ids, names = append(ids, id), append(names, unique)
	}
	for _, param := range in.problem.goal.Params {
		add(param.Rel, param.Name)
	}
	for _, id := range in.witnesses {
		add(id, in.problem.relations[id].Name)
	}
	return ids, names
}

func fieldName(f *relational.ModelField) string { return shortName(f.Owner) + "." + f.Name }

// holds reports whether sig is the one that util/ordering keeps for an order. Its one atom tells a reader nothing.
func holds(sig *relational.ModelSig, order relational.Order) bool {
	return sig.Name == order.Name+"/Ord"
}
