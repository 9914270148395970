package eval

import "math/bits"

// set is a set of atoms. Nearly always it is one word.
type set struct {
	low  uint64 // a bit for each atom from 1 to 63
	high *spill // the other atoms, or nil if there are none
}

// spill stores high atoms so that every operation takes time in proportion to
// its operands, however many atoms there are.
//
// Each compiled term that makes sets owns one, and passes it to the operations
// below as own. Its result is good until the term is next evaluated with other
// values for its variables, by when every user of that result has finished.
type spill struct {
	atoms   []Atom
	members []uint64
}

func (s *spill) has(a Atom) bool {
	return s != nil && int(a/64) < len(s.members) && s.members[a/64]>>(a%64)&1 != 0
}

func (s *spill) list() []Atom {
	if s == nil {
		return nil
	}
	return s.atoms
}

// grown adds a to s, which is either own or nil. It is rare, and kept out of line so that [set.add] is not.
//
//go:noinline
func (s *spill) grown(a Atom, own *spill) *spill {
	if s == nil {
		for _, old := range own.atoms {
			own.members[old/64] = 0
		}
		own.atoms = own.atoms[:0]
	}
	if !own.has(a) {
		own.members = reach(own.members, a/64)
		own.members[a/64] |= 1 << (a % 64)
		own.atoms = append(own.atoms, a)
	}
	return own
}

// merged adds to s, which is either own or nil, the atoms of from that are in
// sieve, or those that are not.
func (s *spill) merged(from, sieve *spill, inSieve bool, own *spill) *spill {
	for _, a := range from.list() {
		if sieve.has(a) == inSieve {
			s = s.grown(a, own)
		}
	}
	return s
}

func (s set) isEmpty() bool { return s == set{} }

func (s set) count() int { return bits.OnesCount64(s.low) + len(s.high.list()) }

func (s set) has(a Atom) bool {
	if a < 64 {
		return s.low>>a&1 != 0
	}
	return s.high.has(a)
}

// add returns s with a, unless that is None. s was built with own alone.
func (s set) add(a Atom, own *spill) set {
	if s.low |= 1 << a &^ 1; a >= 64 {
		s.high = s.high.grown(a, own)
	}
	return s
}

// addAll is add for each atom of t.
func (s set) addAll(t set, own *spill) set {
	if t.high != nil {
		s.high = s.high.merged(t.high, nil, false, own)
	}
	s.low |= t.low
	return s
}

func (s set) union(t set, own *spill) set {
	switch {
	case t.high == nil:
		return set{s.low | t.low, s.high}
	case s.high == nil:
		return set{s.low | t.low, t.high}
	}
	return set{}.addAll(s, own).addAll(t, own)
}

func (s set) intersection(t set, own *spill) set {
	both := set{low: s.low & t.low}
	if s.high != nil && t.high != nil {
		if len(t.high.atoms) < len(s.high.atoms) {
			s, t = t, s
		}
		both.high = both.high.merged(s.high, t.high, true, own)
	}
	return both
}

func (s set) difference(t set, own *spill) set {
	rest := set{low: s.low &^ t.low}
	if s.high != nil {
		rest.high = rest.high.merged(s.high, t.high, false, own)
	}
	return rest
}

func (s set) subsetOf(t set) bool {
	for _, a := range s.high.list() {
		if !t.high.has(a) {
			return false
		}
	}
	return s.low&^t.low == 0
}

// cursor is the atoms of a set that a loop has yet to visit.
type cursor struct {
	low  uint64
	high []Atom
}

func (s set) cursor() cursor { return cursor{s.low, s.high.list()} }

func (c cursor) more() bool { return c.low != 0 || len(c.high) != 0 }

func (c cursor) atom() Atom {
	if c.low != 0 {
		return Atom(bits.TrailingZeros64(c.low))
	}
	return c.high[0]
}

func (c cursor) next() cursor {
	if c.low != 0 {
		return cursor{c.low & (c.low - 1), c.high}
	}
	return cursor{0, c.high[1:]}
}
