package symmetry

import "math/bits"

// maxAutomorphisms is how many a [tester] keeps. Dropping one only prunes less.
const maxAutomorphisms = 64

// automorphisms holds renamings that leave an instance as it is. Branches of
// the search that one of them turns into each other find the same, so only the
// branch of the least atom is searched. A set of them is a word of bits.
type automorphisms struct {
	count  int
	fixers [][]uint64                 // for each class and atom, those that leave it alone
	least  [][maxAutomorphisms]uint64 // for each class and automorphism, the least atom of each cycle
	orbits [][]int                    // for each class and atom, a lesser atom of its orbit, or itself
}

func newAutomorphisms(classes [][]Atom) automorphisms {
	a := automorphisms{least: make([][maxAutomorphisms]uint64, len(classes))}
	for _, atoms := range classes {
		a.fixers = append(a.fixers, make([]uint64, len(atoms)))
		a.orbits = append(a.orbits, make([]int, len(atoms)))
	}
	return a
}

func (a *automorphisms) forget() { a.count = 0 }

func (a *automorphisms) all() uint64 { return below(a.count) }

// leastInOrbit reports whether no product of the automorphisms takes atom to a lesser one.
func (a *automorphisms) leastInOrbit(class, atom int) bool {
	return a.count == 0 || a.orbits[class][atom] == atom
}

// leastInCycles returns the atoms that are least in their cycle of each of a set.
func (a *automorphisms) leastInCycles(class int, set uint64) uint64 {
	atoms := ^uint64(0)
	for ; set != 0; set &= set - 1 {
		atoms &= a.least[class][bits.TrailingZeros64(set)]
	}
	return atoms
}

// record adds the renaming that the search has reached.
func (a *automorphisms) record(classes []classState) {
	for class := range classes {
		c := &classes[class]
		c.complete()
		if a.count == 0 {
			for atom := range c.source {
				a.orbits[class][atom], a.fixers[class][atom] = atom, 0
			}
		}
		var least, seen uint64
		for atom, source := range c.source {
			if source == atom {
				a.fixers[class][atom] |= 1 << a.count
			}
			if seen>>atom&1 != 0 {
				continue
			}
			least |= 1 << atom
			for ; source != atom; source = c.source[source] {
				seen |= 1 << source
				merge(a.orbits[class], atom, source)
			}
		}
		if a.count < maxAutomorphisms {
			a.least[class][a.count] = least
		}
	}
	a.count = min(a.count+1, maxAutomorphisms)
}

// complete gives the atoms that are still in cells their indexes, in order.
func (c *classState) complete() {
	var cell uint64
	for index := c.placed; index < len(c.source); index++ {
		if cell == 0 {
			cell = c.cells[index]
		}
		c.source[index] = bits.TrailingZeros64(cell)
		cell &= cell - 1
	}
}

func merge(orbits []int, a, b int) {
	for orbits[a] != a {
		a = orbits[a]
	}
	for orbits[b] != b {
		b = orbits[b]
	}
	orbits[max(a, b)] = min(a, b)
}
