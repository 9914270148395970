package search

import (
	"cmp"
	"slices"

	"github.com/testera-go/testera/relational/circuit"
)

// lit is a literal of a network. As in a CNF, variable 0 is the constants.
type lit = circuit.Lit

// triple is a clause. A shorter one is padded with False at the front.
type triple [3]lit

// network indexes clauses for unit propagation. It never changes, so goroutines share it.
//
// With at most three literals to a clause there are no watches to move and
// nothing to restore but values, which makes the millions of short excursions
// of an enumeration several times cheaper than they are in a solver.
type network struct {
	// rests[starts[l]:starts[l+1]] are the other literals of the clauses that
	// lose one when l is true. Each pair ascends.
	starts []uint32
	rests  [][2]lit
}

func newNetwork(vars int, clauses []triple) *network {
	n := &network{starts: make([]uint32, 2*vars+1)}
	for _, clause := range clauses {
		for _, l := range clause {
			if l != circuit.False {
				n.starts[l.Not()]++
			}
		}
	}
	for l := 1; l < len(n.starts); l++ {
		n.starts[l] += n.starts[l-1]
	}
	n.rests = make([][2]lit, n.starts[2*vars])
	for _, clause := range clauses {
		for i, l := range clause {
			if l != circuit.False {
				a, b := clause[(i+1)%3], clause[(i+2)%3]
				n.starts[l.Not()]--
				n.rests[n.starts[l.Not()]] = [2]lit{min(a, b), max(a, b)}
			}
		}
	}
	return n
}

// putLatestFirst sorts the clauses of each literal by their highest other one.
func (n *network) putLatestFirst() {
	for l := range len(n.starts) - 1 {
		slices.SortFunc(n.rests[n.starts[l]:n.starts[l+1]], func(a, b [2]lit) int {
			return cmp.Or(cmp.Compare(b[1], a[1]), cmp.Compare(b[0], a[0]))
		})
	}
}

// The values of a literal. Two of them add up to less than 0 just when a
// clause that has only those left needs attention.
const (
	isFalse int8 = iota - 1
	isOpen
	isTrue
)

// propagator is a partial assignment that is closed under unit propagation.
type propagator struct {
	*network
	values []int8 // by literal
	trail  []lit  // the true literals, in the order in which they became so
	work   int64  // clauses visited so far, the measure of effort in this package
}

func (n *network) newPropagator() propagator {
	p := propagator{network: n, values: make([]int8, len(n.starts)-1), trail: make([]lit, 0, len(n.starts)/2)}
	p.values[circuit.True], p.values[circuit.False] = isTrue, isFalse
	return p
}

// assume makes l and all that follows true. After a conflict it returns false, and the caller must undo.
//
// The literals below floor, unless that is 0, have their final values, and the
// network has its latest clauses first. A clause whose other literals are both
// final has had its say, and deep in a search that is most of them.
func (p *propagator) assume(l, floor lit) bool {
	values, starts := p.values, p.starts
	if values[l] != isOpen {
		return values[l] == isTrue
	}
	values[l], values[l.Not()] = isTrue, isFalse
	trail, end := p.trail[:cap(p.trail)], len(p.trail)+1
	trail[end-1] = l
	for next := end - 1; next < end; next++ {
		rests := p.rests[starts[trail[next]]:starts[trail[next]+1]]
		i := 0
		for ; i < len(rests) && rests[i][1] >= floor; i++ {
			rest := &rests[i]
			a, b := values[rest[0]], values[rest[1]]
			if a+b >= 0 {
				continue
			}
			if a == b {
				p.trail = trail[:end]
				return false
			}
			unit := rest[-a&1]
			values[unit], values[unit.Not()] = isTrue, isFalse
			trail[end] = unit
			end++
		}
		p.work += int64(i) + 4
	}
	p.trail = trail[:end]
	return true
}

// undo forgets all but the first kept literals of the trail.
func (p *propagator) undo(kept int) {
	values := p.values
	for _, l := range p.trail[kept:] {
		values[l], values[l.Not()] = isOpen, isOpen
	}
	p.trail = p.trail[:kept]
}
