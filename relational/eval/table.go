package eval

import "github.com/testera-go/testera/relational/core"

// Table holds the tuples of one relation in one state. It starts empty, and is
// changed in place between evaluations. Which methods fill it depends on the relation:
//
//	arity 1               Add and Remove
//	arity 2, functional   Set
//	otherwise             Row
type Table struct {
	relation core.Relation

	members []uint64 // a bit for each atom
	only    Atom     // the member, if the relation is functional
	rows    [][]Entry
	// A functional field is in narrow until it meets a high atom. It is then wide, and in values, by owner.
	narrow narrow
	wide   bool
	values []Atom

	// version grows with every change, so a sum of versions tells whether any of several tables changed.
	version uint64
	inverse *inverse
	sorted  map[rowOrder]sortedRow
	history *history
	// number is that of the contents at the version numberedAt. A new table's is 0.
	number, numberedAt uint64
}

// Entry is the tuple (owner, Key, Value) of a row, or at arity 2 (owner, Value).
// It is absent while Value is [None]. Lookup is fastest when the key of a row's
// i'th entry is the integer i.
type Entry struct{ Key, Value Atom }

// IsField reports whether the table is one that [Table.Set] fills.
func (t *Table) IsField() bool { return t.relation.Arity == 2 && t.relation.Functional }

// Add puts an atom in a set.
func (t *Table) Add(a Atom) {
	if int(a/64) >= len(t.members) {
		t.members = reach(t.members, a/64)
	}
	t.version += ^t.members[a/64] >> (a % 64) & 1
	t.members[a/64] |= 1 << (a % 64)
	t.only = a
}

// Remove takes an atom out of a set, if it is there.
func (t *Table) Remove(a Atom) {
	if int(a/64) < len(t.members) {
		t.version += t.members[a/64] >> (a % 64) & 1
		t.members[a/64] &^= 1 << (a % 64)
	}
	if t.only == a {
		t.only = None
	}
}

// Set gives an owner its value, which may be [None].
func (t *Table) Set(owner, value Atom) {
	if owner|value >= 64 || t.wide {
		t.setWide(owner, value)
		return
	}
	t.version += uint64(t.narrow.values[owner&63] ^ byte(value))
	t.narrow.values[owner&63] = byte(value)
	t.narrow.owners |= 1 << owner
}

func (t *Table) setWide(owner, value Atom) {
	if !t.wide {
		t.wide, t.values = true, t.values[:0]
		for _, a := range t.narrow.values {
			t.values = append(t.values, Atom(a))
		}
	}
	t.values = reach(t.values, owner)
	t.version += uint64(t.values[owner] ^ value)
	t.values[owner] = value
}

// Get returns what [Table.Set] last gave an owner.
func (t *Table) Get(owner Atom) Atom {
	if !t.wide && owner < 64 {
		return Atom(t.narrow.values[owner])
	}
	if values := t.values; int(owner) < len(values) {
		return values[owner]
	}
	return None
}

// Row makes an owner's row n entries long, and returns it to be filled in.
// Entries that the row had before stay as they were, even after it was shorter
// for a time. The slice may be written to until the next evaluation.
func (t *Table) Row(owner Atom, n int) []Entry {
	t.version++
	t.rows = reach(t.rows, owner)
	row := t.rows[owner]
	if n > cap(row) {
		row = append(row[:cap(row)], make([]Entry, n-cap(row))...)
	}
	t.rows[owner] = row[:n]
	return row[:n]
}

// Clear removes every tuple and keeps the storage. It leaves each row with no entries.
func (t *Table) Clear() {
	t.version++
	for owner, row := range t.rows {
		t.rows[owner] = row[:0]
	}
	if t.members = t.members[:min(len(t.members), 1)]; len(t.members) > 0 {
		t.members[0] = 0
	}
	t.narrow = narrow{}
	t.only, t.wide, t.values = None, false, t.values[:0]
}

func (t *Table) row(owner Atom) []Entry {
	if int(owner) < len(t.rows) {
		return t.rows[owner]
	}
	return nil
}

// reach extends s with zeros until it has the index i.
func reach[T any](s []T, i Atom) []T {
	if int(i) < len(s) {
		return s
	}
	return append(s, make([]T, int(i)+1-len(s))...)
}
