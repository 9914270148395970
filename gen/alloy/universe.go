package alloy

import (
	"cmp"
	"math/bits"
	"slices"
	"strconv"

	"github.com/testera-go/testera/relational"
	"github.com/testera-go/testera/relational/core"
	"github.com/testera-go/testera/relational/translate"
)

type atom = translate.Atom

// universe holds the atoms of a command, and which of them each sig may have.
//
// A sig with an exact scope owns the atoms that its exact descendants leave it
// short of, and so does a top-level sig. Any other sig draws on those of the
// nearest ancestor that owns some. An isomorphism keeps each atom with its
// owner, so the atoms of one owner are a class of interchangeable ones.
type universe struct {
	*scopes
	values []core.Value // by atom
	// The lists of atoms ascend.
	owned, certain, possible map[*relational.ModelSig][]atom
}

// newUniverse makes the atoms. literals are the strings that the command can name.
func newUniverse(m *relational.Model, c *relational.Command, literals []string) (*universe, error) {
	s, err := newScopes(m, c)
	if err != nil {
		return nil, err
	}
	type bySig = map[*relational.ModelSig][]atom
	u := &universe{scopes: s, owned: bySig{}, certain: bySig{}, possible: bySig{}}
	for _, sig := range m.Sigs {
		if sig.Parent != m.Univ {
			continue
		}
		if !u.populate(sig, true) {
			return nil, core.Errorf(c.Pos, "the scopes add up to more than the limit of %d atoms", maxScope)
		}
		u.share(sig)
	}
	u.addValues(m, literals)
	for _, sig := range m.Sigs {
		if isSubset(sig) {
			var atoms []atom
			for _, parent := range sig.SubsetOf {
				atoms = append(atoms, u.possible[parent]...)
			}
			slices.Sort(atoms)
			u.possible[sig] = slices.Compact(atoms)
		}
	}
	return u, nil
}

func (u *universe) add(v core.Value) atom {
	u.values = append(u.values, v)
	return atom(len(u.values) - 1)
}

// populate makes the atoms that sig and its descendants own. It reports whether they are within the limit.
func (u *universe) populate(sig *relational.ModelSig, top bool) bool {
	var atoms []atom
	for _, child := range sig.Children {
		if !u.populate(child, false) {
			return false
		}
		atoms = append(atoms, u.certain[child]...)
	}
	u.most[sig] = max(u.most[sig], len(atoms)) // exact children raise a scope that is too small for them
	for (top || u.exact[sig]) && len(atoms)+len(u.owned[sig]) < u.most[sig] {
		if len(u.values) == maxScope {
			return false
		}
		u.owned[sig] = append(u.owned[sig], u.add(core.Value{Kind: core.ObjectValue, Int: int64(len(u.values))}))
	}
	u.certain[sig], u.possible[sig] = atoms, slices.Concat(atoms, u.owned[sig])
	if u.exact[sig] {
		u.certain[sig] = u.possible[sig]
	}
	return true
}

// share offers the atoms of sig that no child is sure of to each child that has room.
func (u *universe) share(sig *relational.ModelSig) {
	taken := map[atom]bool{}
	for _, child := range sig.Children {
		for _, a := range u.certain[child] {
			taken[a] = true
		}
	}
	spare := slices.DeleteFunc(slices.Clone(u.possible[sig]), func(a atom) bool { return taken[a] })
	for _, child := range sig.Children {
		if len(u.certain[child]) < u.most[child] {
			u.possible[child] = slices.Concat(u.possible[child], spare)
			slices.Sort(u.possible[child])
		}
		u.share(child)
	}
}

// addValues makes the integers and the strings, and bounds the built-in sigs.
func (u *universe) addValues(m *relational.Model, literals []string) {
	var integers, texts, all []atom
	half := 1 << u.bitWidth / 2
	for i := -half; i < half; i++ {
		integers = append(integers, u.add(core.Int(int64(i))))
	}
	for _, text := range literals {
		texts = append(texts, u.add(core.String(text)))
	}
	for i := 0; len(texts) < u.strings; i++ {
		if text := "String" + strconv.Itoa(i); !slices.Contains(literals, text) {
			texts = append(texts, u.add(core.String(text)))
		}
	}
	for a := range u.values {
		all = append(all, atom(a))
	}
	u.possible[m.Univ] = all
	for sig, atoms := range map[*relational.ModelSig][]atom{m.Int: integers, m.SeqInt: integers[half : half+u.maxSeq], m.String: texts} {
		u.certain[sig], u.possible[sig] = atoms, atoms
	}
}

// size returns how many tuples the products have at most, as a float so that it cannot wrap.
func (u *universe) size(products relational.Products) (total float64) {
	for _, columns := range products {
		size := 1.0
		for _, sig := range columns {
			size *= float64(len(u.possible[sig]))
		}
		total += size
	}
	return total
}

// tuples returns those of the products, in order.
func (u *universe) tuples(products relational.Products) [][]atom {
	var all [][]atom
	for _, columns := range products {
		if u.size(relational.Products{columns}) == 0 {
			continue
		}
		prefixes := [][]atom{nil}
		for _, sig := range columns {
			var longer [][]atom
			for _, prefix := range prefixes {
				for _, a := range u.possible[sig] {
					longer = append(longer, append(slices.Clip(prefix), a))
				}
			}
			prefixes = longer
		}
		all = append(all, prefixes...)
	}
	slices.SortFunc(all, slices.Compare)
	return slices.CompactFunc(all, slices.Equal)
}

// arithmeticWidth is the bit width of results. With no integer atoms at all,
// Alloy still lets a formula count, in a width that can count every atom.
func (u *universe) arithmeticWidth() int {
	return cmp.Or(u.bitWidth, bits.Len(uint(len(u.values)))+1)
}
