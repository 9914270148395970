package translate

import (
	"cmp"
	"slices"
	"sort"

	"github.com/testera-go/testera/relational/circuit"
)

// tuple packs atoms with the first in the highest bits, so that tuples sort by column.
type tuple uint64

// tuples does tuple arithmetic. Its value is the number of bits in an atom.
type tuples uint

func (w tuples) pack(atoms []Atom) (packed tuple) {
	for _, atom := range atoms {
		packed = w.concat(packed, tuple(atom), 1)
	}
	return packed
}

func (w tuples) unpack(packed tuple, arity int) []Atom {
	atoms := make([]Atom, arity)
	for i := arity - 1; i >= 0; i-- {
		rest, last := w.split(packed, 1)
		atoms[i], packed = Atom(last), rest
	}
	return atoms
}

// concat returns a followed by b, which has the given arity.
func (w tuples) concat(a, b tuple, arity int) tuple { return a<<(uint(w)*uint(arity)) | b }

// split undoes concat.
func (w tuples) split(ab tuple, arity int) (a, b tuple) {
	shift := uint(w) * uint(arity)
	return ab >> shift, ab & (1<<shift - 1)
}

type entry struct {
	tuple tuple
	lit   circuit.Lit
}

// matrix is the value of a relational expression. It is never changed once made.
type matrix struct {
	entries []entry // in order, and none False
	// functional is set if no two tuples that differ only in the last column hold together.
	functional bool
	// rows, if not nil, is the relation without its last column. It says that a
	// field has some value, or a slice some length, before the values are decided.
	rows      []entry
	undefined circuit.Lit
}

// at returns the literal of a tuple.
func (m matrix) at(t tuple) circuit.Lit {
	if i, ok := slices.BinarySearchFunc(m.entries, t, func(e entry, t tuple) int { return cmp.Compare(e.tuple, t) }); ok {
		return m.entries[i].lit
	}
	return circuit.False
}

func lits(entries []entry) []circuit.Lit {
	list := make([]circuit.Lit, len(entries))
	for i, e := range entries {
		list[i] = e.lit
	}
	return list
}

// members returns one literal for each tuple that m may hold at once.
func (m matrix) members() []circuit.Lit {
	if m.functional && m.rows != nil {
		return lits(m.rows)
	}
	return lits(m.entries)
}

// row returns the entries of m whose first atom is given.
func (t *Translator) row(m matrix, arity int, first tuple) []entry {
	from := func(first tuple) int {
		return sort.Search(len(m.entries), func(i int) bool {
			head, _ := t.tuples.split(m.entries[i].tuple, arity-1)
			return head >= first
		})
	}
	return m.entries[from(first):from(first+1)]
}

// merge sorts entries in place, and joins those of one tuple by "or".
func (t *Translator) merge(entries []entry) []entry {
	t.spend(len(entries))
	return t.mergeUnguarded(entries)
}

// mergeUnguarded is merge for use outside a translation, where nothing would catch an abort.
func (t *Translator) mergeUnguarded(entries []entry) []entry {
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Compare(a.tuple, b.tuple) })
	merged := entries[:0]
	for start, end := 0, 0; start < len(entries); start = end {
		e := entries[start]
		for end < len(entries) && entries[end].tuple == e.tuple {
			end++
		}
		if end > start+1 {
			e.lit = t.c.Or(lits(entries[start:end])...)
		}
		if e.lit != circuit.False {
			merged = append(merged, e)
		}
	}
	return merged
}

// restrict returns the entries of m, each under a further condition.
func (t *Translator) restrict(m matrix, condition func(tuple) circuit.Lit) []entry {
	t.spend(len(m.entries))
	entries := make([]entry, 0, len(m.entries))
	for _, e := range m.entries {
		if e.lit = t.c.And(e.lit, condition(e.tuple)); e.lit != circuit.False {
			entries = append(entries, e)
		}
	}
	return entries
}

// restrictFirst returns set <: m, where m has the given arity.
func (t *Translator) restrictFirst(set, m matrix, arity int) []entry {
	return t.restrict(m, func(tu tuple) circuit.Lit {
		first, _ := t.tuples.split(tu, arity-1)
		return set.at(first)
	})
}

func (t *Translator) union(a, b []entry) []entry { return t.merge(slices.Concat(a, b)) }

// join returns a.b, where b has the given arity.
func (t *Translator) join(a, b matrix, arity int) []entry {
	var entries []entry
	for _, left := range a.entries {
		prefix, middle := t.tuples.split(left.tuple, 1)
		row := t.row(b, arity, middle)
		t.spend(len(row))
		for _, right := range row {
			_, suffix := t.tuples.split(right.tuple, arity-1)
			entries = append(entries, entry{t.tuples.concat(prefix, suffix, arity-1), t.c.And(left.lit, right.lit)})
		}
	}
	return t.merge(entries)
}

// covers reports whether a set is sure to hold the last atom of every tuple of m.
func (t *Translator) covers(set, m matrix) bool {
	return !slices.ContainsFunc(m.entries, func(e entry) bool {
		_, last := t.tuples.split(e.tuple, 1)
		return set.at(last) != circuit.True
	})
}

// product returns a->b, where b has the given arity.
func (t *Translator) product(a, b matrix, arity int) []entry {
	t.spend(len(a.entries) * len(b.entries))
	entries := make([]entry, 0, len(a.entries)*len(b.entries))
	for _, left := range a.entries {
		for _, right := range b.entries {
			entries = append(entries, entry{t.tuples.concat(left.tuple, right.tuple, arity), t.c.And(left.lit, right.lit)})
		}
	}
	return t.merge(entries)
}

func (t *Translator) override(a, b matrix, arity int) []entry {
	replaced := map[tuple]circuit.Lit{}
	kept := t.restrict(a, func(tu tuple) circuit.Lit {
		first, _ := t.tuples.split(tu, arity-1)
		if _, ok := replaced[first]; !ok {
			replaced[first] = t.c.Or(lits(t.row(b, arity, first))...)
		}
		return replaced[first].Not()
	})
	return t.union(kept, b.entries)
}

func (t *Translator) transpose(m matrix) []entry {
	entries := slices.Clone(m.entries)
	for i := range entries {
		from, to := t.tuples.split(entries[i].tuple, 1)
		entries[i].tuple = t.tuples.concat(to, from, 1)
	}
	return t.merge(entries)
}

// closure is Warshall's algorithm, with the pivots in the order of the atoms.
// When links only lead to later atoms, or only to earlier ones, as first-mention
// numbering makes them in a tree, each gate extends a path by a single link.
func (t *Translator) closure(m matrix) []entry {
	var atoms []tuple
	for _, e := range m.entries {
		from, to := t.tuples.split(e.tuple, 1)
		atoms = append(atoms, from, to)
	}
	slices.Sort(atoms)
	atoms = slices.Compact(atoms)
	n := len(atoms)
	t.spend(n * n)
	reach := make([]circuit.Lit, n*n)
	for _, e := range m.entries {
		from, to := t.tuples.split(e.tuple, 1)
		i, _ := slices.BinarySearch(atoms, from)
		j, _ := slices.BinarySearch(atoms, to)
		reach[i*n+j] = e.lit
	}
	for k := range n {
		for i := range n {
			for _, lit := range [...]circuit.Lit{reach[i*n+k], reach[k*n+i]} {
				if i < k && !lit.IsConst() {
					t.pivots = append(t.pivots, Entry{[]Atom{Atom(atoms[k])}, lit})
				}
			}
			if i == k || reach[i*n+k] == circuit.False {
				continue
			}
			t.spend(n)
			for j := range n {
				if j != k && reach[k*n+j] != circuit.False {
					reach[i*n+j] = t.c.Or(reach[i*n+j], t.c.And(reach[i*n+k], reach[k*n+j]))
				}
			}
		}
	}
	var entries []entry
	for i, lit := range reach {
		if lit != circuit.False {
			entries = append(entries, entry{t.tuples.concat(atoms[i/n], atoms[i%n], 1), lit})
		}
	}
	return entries
}

// subset returns "every tuple of a is in b".
func (t *Translator) subset(a, b matrix) circuit.Lit {
	return t.c.Or(lits(t.restrict(a, func(tu tuple) circuit.Lit { return b.at(tu).Not() }))...).Not()
}
