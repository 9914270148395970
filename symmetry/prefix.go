package symmetry

import "sort"

// Prefix asks a [tester] about the beginnings of an instance, for a depth-first
// search that decides the variables in the order's sequence. It is for one goroutine.
//
// The search may leave any values behind in the variables that it has not
// decided, so only decided ones reach the tester.
type Prefix struct {
	tester   *tester
	sequence []int
	// ends has, for each number of decided variables, how many of them make up whole rows.
	ends   []int
	values []bool // by position in the sequence
	held   []bool // what the tester holds
	// The tester holds the first current values, and nothing from loaded on.
	current, loaded int
	// admitted is how many values are known to begin a leader, as far as the tester can tell.
	admitted  int
	positions map[string]int // made for the first reason
}

// NewPrefix returns a prefix in which all is false. No class may have more than [MaxClass] atoms.
func (o *Order) NewPrefix() *Prefix {
	n := len(o.sequence)
	p := &Prefix{tester: o.newTester(), sequence: o.sequence, ends: make([]int, n+1), values: make([]bool, n), held: make([]bool, n)}
	for decided := range p.ends {
		if rows := o.wholeRows(decided); rows > 0 {
			p.ends[decided] = o.rows[rows-1].end
		}
	}
	return p
}

// wholeRows returns how many rows the first variables of the sequence fill.
func (o *Order) wholeRows(decided int) int {
	return sort.Search(len(o.rows), func(i int) bool { return o.rows[i].end > decided })
}

// Set gives a value to the variable at a position of the sequence.
func (p *Prefix) Set(position int, value bool) {
	if p.values[position] != value {
		p.values[position] = value
		p.current, p.admitted = min(p.current, position), min(p.admitted, position)
	}
}

// Admits reports whether a leader may begin with the first decided values. It is exact once that is all.
func (p *Prefix) Admits(decided int) bool {
	end := p.ends[decided]
	if end <= p.admitted {
		return true
	}
	for position := min(p.current, end); position < max(end, p.loaded); position++ {
		if value := position < end && p.values[position]; value != p.held[position] {
			p.held[position] = value
			p.tester.Set(p.sequence[position], value)
		}
	}
	p.current, p.loaded = end, end
	if !p.tester.mayLead(end) {
		return false
	}
	p.admitted = end
	return true
}
