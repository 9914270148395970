// Package circuit builds Boolean circuits and turns them into clauses.
package circuit

import "slices"

// Lit is a node of a circuit or its negation: twice the node, plus 1 if negated.
type Lit uint32

// The constants are the two literals of node 0.
const (
	False Lit = 0
	True  Lit = 1
)

// Not returns the negation of l.
func (l Lit) Not() Lit { return l ^ 1 }

// Node returns the number of l's node.
func (l Lit) Node() int { return int(l >> 1) }

// Negated reports whether l is the negation of its node.
func (l Lit) Negated() bool { return l&1 != 0 }

// IsConst reports whether l is True or False.
func (l Lit) IsConst() bool { return l <= True }

// Const returns True or False.
func Const(b bool) Lit {
	if b {
		return True
	}
	return False
}

// Circuit is a DAG of inputs and of AND gates with any number of operands.
// Operands come before the gates that use them. Constructors fold constants
// and reuse equal gates, so callers need not.
type Circuit struct {
	ends     []uint32 // the operands of node n are operands[ends[n-1]:ends[n]]
	operands []Lit
	table    []uint32 // open-addressed set of gates; 0 is a free slot
	gates    int
	twins    map[int]*[2]Lit // by node
	scratch  []Lit
}

// New returns a circuit that holds only the constants.
func New() *Circuit {
	return &Circuit{ends: []uint32{0}, table: make([]uint32, 256), twins: map[int]*[2]Lit{}}
}

// Len returns the number of nodes.
func (c *Circuit) Len() int { return len(c.ends) }

// Size returns the number of nodes and wires, which is what memory grows with.
func (c *Circuit) Size() int { return len(c.ends) + len(c.operands) }

// Operands returns the operands of a gate, or nothing for an input or a constant.
func (c *Circuit) Operands(node int) []Lit {
	if node == 0 {
		return nil
	}
	return c.operands[c.ends[node-1]:c.ends[node]]
}

// Input adds a free variable.
func (c *Circuit) Input() Lit {
	c.ends = append(c.ends, uint32(len(c.operands)))
	return Lit(len(c.ends)-1) << 1
}

// And returns the conjunction of lits.
func (c *Circuit) And(lits ...Lit) Lit { return c.gate(lits, 0) }

// Or returns the disjunction of lits.
func (c *Circuit) Or(lits ...Lit) Lit { return c.gate(lits, 1).Not() }

// Implies returns "not a, or b".
func (c *Circuit) Implies(a, b Lit) Lit { return c.Or(a.Not(), b) }

// Iff returns "a equals b".
func (c *Circuit) Iff(a, b Lit) Lit { return c.And(c.Implies(a, b), c.Implies(b, a)) }

// Choose returns a if cond holds, else b.
func (c *Circuit) Choose(cond, a, b Lit) Lit {
	if a == b {
		return a
	}
	return c.Or(c.And(cond, a), c.And(cond.Not(), b))
}

// Twin returns a literal for two that mean the same, but propagate differently.
// Clauses assert it by way of the first, and deny it by way of the second.
func (c *Circuit) Twin(asserted, denied Lit) Lit {
	both := c.And(asserted, denied)
	if operands := c.Operands(both.Node()); slices.Contains(operands, asserted) && slices.Contains(operands, denied) {
		c.twins[both.Node()] = &[2]Lit{asserted, denied}
	}
	return both
}

// AtMostOne returns "no two of lits hold".
func (c *Circuit) AtMostOne(lits ...Lit) Lit {
	earlier := False
	clashes := make([]Lit, len(lits))
	for i, l := range lits {
		clashes[i] = c.And(earlier, l)
		earlier = c.Or(earlier, l)
	}
	return c.Or(clashes...).Not()
}

// Count returns, for each k from 0 to most, "at least k of lits hold".
func (c *Circuit) Count(lits []Lit, most int) []Lit {
	atLeast := make([]Lit, most+1)
	atLeast[0] = True
	for i, l := range lits {
		for k := min(i+1, most); k > 0; k-- {
			atLeast[k] = c.Or(atLeast[k], c.And(atLeast[k-1], l))
		}
	}
	return atLeast
}

// gate returns the conjunction of lits, each negated if flip is 1.
func (c *Circuit) gate(lits []Lit, flip Lit) Lit {
	operands := c.scratch[:0]
	for _, l := range lits {
		if l ^= flip; l == False {
			return False
		} else if l != True {
			operands = append(operands, l)
		}
	}
	c.scratch = operands
	switch operands, contradictory := normalize(operands, 0); {
	case contradictory:
		return False
	case len(operands) == 0:
		return True
	case len(operands) == 1:
		return operands[0]
	default:
		return c.intern(operands)
	}
}

// intern returns the gate with these operands, adding it if there is none.
func (c *Circuit) intern(operands []Lit) Lit {
	slot := c.find(operands)
	if *slot != 0 {
		return Lit(*slot) << 1
	}
	c.operands = append(c.operands, operands...)
	gate := c.Input()
	*slot = uint32(gate.Node())
	if c.gates++; 2*c.gates > len(c.table) {
		c.grow()
	}
	return gate
}

// find returns the slot of the gate with these operands, or the free slot for it.
func (c *Circuit) find(operands []Lit) *uint32 {
	var hash uint64
	for _, l := range operands {
		hash = (hash + uint64(l)) * 0x9e3779b97f4a7c15
		hash ^= hash >> 32
	}
	for mask := uint64(len(c.table) - 1); ; hash++ {
		slot := &c.table[hash&mask]
		if *slot == 0 || slices.Equal(c.Operands(int(*slot)), operands) {
			return slot
		}
	}
}

func (c *Circuit) grow() {
	c.table = make([]uint32, 4*len(c.table))
	for node := range c.ends {
		if operands := c.Operands(node); len(operands) > 0 {
			*c.find(operands) = uint32(node)
		}
	}
}

// Values holds the value of each node of a circuit.
type Values []bool

// Of returns the value of l.
func (v Values) Of(l Lit) bool { return v[l.Node()] != l.Negated() }

// Eval returns the value of every node, given those of the inputs.
func (c *Circuit) Eval(input func(Lit) bool) Values {
	values := make(Values, c.Len())
	for node := 1; node < len(values); node++ {
		if operands := c.Operands(node); len(operands) == 0 {
			values[node] = input(Lit(node) << 1)
		} else {
			values[node] = !slices.ContainsFunc(operands, func(l Lit) bool { return !values.Of(l) })
		}
	}
	return values
}
