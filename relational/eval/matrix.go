package eval

import (
	"math/bits"

	"github.com/testera-go/testera/relational/core"
)

// Comparing two relations row by row works each row out from scratch. Where
// they are binary and have only low atoms, it is several times quicker to build
// both whole. The comparison by rows stays as the way to go on when they do not.

// matrix is a binary relation on the first 64 atoms.
type matrix struct {
	// domain has at least the atoms whose rows are not empty.
	domain uint64
	rows   [64]uint64
}

func lowest(atoms uint64) int { return bits.TrailingZeros64(atoms) & 63 }

// reset empties m, for rows to be set in a new domain.
func (m *matrix) reset(domain uint64) *matrix {
	for stale := m.domain &^ domain; stale != 0; stale &= stale - 1 {
		m.rows[lowest(stale)] = 0
	}
	m.domain = domain
	return m
}

func (m *matrix) image(atoms uint64) (image uint64) {
	for atoms &= m.domain; atoms != 0; atoms &= atoms - 1 {
		image |= m.rows[lowest(atoms)]
	}
	return image
}

// compareWhole returns byRows, the comparison n, with a short cut if there is one.
func (l *lowering) compareWhole(n *core.Node, byRows *term) *term {
	a, b := l.matrix(n.Args[0]), l.matrix(n.Args[1])
	if a == l.no || b == l.no || l.err != nil {
		return byRows
	}
	return l.intern(shape{op: opCompareWhole, n: int64(n.Op)}, a, b, byRows)
}

// matrix lowers an expression to a term that builds it, or returns false.
func (l *lowering) matrix(n *core.Node) *term {
	return l.once(n, whole, nil, func() *term {
		s := shape{op: opMatrix, n: int64(n.Op)}
		switch n.Op {
		case core.Rel:
			s.table = l.e.Table(Read{n.Rel, n.After})
		case core.Union, core.Intersection, core.Difference, core.Override, core.Join,
			core.Product, core.DomainRestrict, core.RangeRestrict, core.Transpose:
		default:
			return l.no
		}
		if n.Arity != 2 || s.table != nil && !s.table.relation.Functional {
			return l.no
		}
		operands := make([]*term, len(n.Args))
		for i, arg := range n.Args {
			if arg.Arity == 1 && n.Op != core.Join {
				operands[i] = l.set(arg)
			} else {
				operands[i] = l.matrix(arg)
			}
			if t := operands[i]; t == l.no || t.op == core.Range || t.op != opMatrix && t.open && len(t.args) > 0 {
				return l.no
			}
		}
		if n.Op == core.Join && operands[0].open && operands[1].open {
			return l.no // they may meet at a high atom
		}
		return l.intern(s, operands...)
	})
}

func (c *compiler) compareWhole(t *term, want bool) func() bool {
	left, right, byRows := c.matrix(t.args[0]), c.matrix(t.args[1]), c.formula(t.args[2])
	var extra uint64 // the bits that count where only the right has them
	if core.Op(t.n) == core.Equal {
		extra = ^extra
	}
	return func() bool {
		a, b := left(), right()
		if a == nil || b == nil {
			return byRows() == want
		}
		var differ uint64
		for rest := a.domain | b.domain&extra; rest != 0; rest &= rest - 1 {
			x, y := a.rows[lowest(rest)], b.rows[lowest(rest)]
			differ |= (x ^ y) & (x | extra)
		}
		return (differ == 0) == want
	}
}

// matrix compiles a relation. The closure returns nil if it meets a high atom.
func (c *compiler) matrix(t *term) func() *matrix {
	return compiled(c, c.own.matrices, c.lasting.matrices, t, func(t *term) func() *matrix {
		m := new(matrix)
		if paired := c.pairedFields(t, m); paired != nil {
			return paired
		}
		switch op := core.Op(t.n); op {
		case core.Rel:
			return func() *matrix { return m.load(t.table, anyAtom) }
		case core.Product:
			from, to := c.lowAtoms(t.args[0]), c.lowAtoms(t.args[1])
			return func() *matrix { return m.product(from(), to()) }
		case core.DomainRestrict:
			from, field := c.lowAtoms(t.args[0]), t.args[1].table
			if field != nil {
				return func() *matrix { return m.load(field, from()) }
			}
			a := c.matrix(t.args[1])
			return func() *matrix { return m.restrict(from(), a(), anyAtom) }
		case core.RangeRestrict:
			a, to := c.matrix(t.args[0]), c.lowAtoms(t.args[1])
			return func() *matrix { return m.restrict(anyAtom, a(), to()) }
		case core.Transpose:
			a := c.matrix(t.args[0])
			return func() *matrix { return m.transpose(a()) }
		default:
			a, b := c.matrix(t.args[0]), c.matrix(t.args[1])
			return func() *matrix { return m.combine(op, a(), b()) }
		}
	})
}

// pairedFields compiles ~f.g for two fields, which is how most abstractions
// relate what objects hold, to one pass over the objects. It returns nil for another term.
func (c *compiler) pairedFields(t *term, m *matrix) func() *matrix {
	if core.Op(t.n) != core.Join || core.Op(t.args[0].n) != core.Transpose {
		return nil
	}
	var fields [2]*Table
	var limits []func() set
	for i, side := range []*term{t.args[0].args[0], t.args[1]} {
		for ; core.Op(side.n) == core.DomainRestrict; side = side.args[1] {
			limits = append(limits, c.lowAtoms(side.args[0]))
		}
		if fields[i] = side.table; side.table == nil {
			return nil
		}
	}
	return func() *matrix {
		if fields[0].wide || fields[1].wide {
			return nil
		}
		from, to := &fields[0].narrow, &fields[1].narrow
		owners := from.owners
		for _, limit := range limits {
			owners &= limit().low
		}
		for m.reset(0); owners != 0; owners &= owners - 1 {
			if key := from.values[lowest(owners)] & 63; Atom(key) != None {
				m.domain |= 1 << key
				m.rows[key] |= 1 << (to.values[lowest(owners)] & 63) &^ (1 << None)
			}
		}
		return m
	}
}

var anyAtom = set{low: ^uint64(1 << None)}

// lowAtoms compiles a set. One with no end only filters, so its low atoms are enough.
func (c *compiler) lowAtoms(t *term) func() set {
	switch e := c.e; t.op {
	case core.Univ:
		return func() set { return anyAtom }
	case core.Ints:
		return func() set { return set{low: ^e.lowOthers} }
	}
	return c.set(t)
}

func (m *matrix) load(field *Table, owners set) *matrix {
	if field.wide {
		return nil
	}
	m.reset(field.narrow.owners & owners.low)
	for rest := m.domain; rest != 0; rest &= rest - 1 {
		m.rows[lowest(rest)] = 1 << (field.narrow.values[lowest(rest)] & 63) &^ (1 << None)
	}
	return m
}

func (m *matrix) product(from, to set) *matrix {
	if from.high != nil || to.high != nil {
		return nil
	}
	for rest := m.reset(from.low).domain; rest != 0; rest &= rest - 1 {
		m.rows[lowest(rest)] = to.low
	}
	return m
}

func (m *matrix) restrict(from set, a *matrix, to set) *matrix {
	if a == nil || from.high != nil || to.high != nil {
		return nil
	}
	for rest := m.reset(a.domain & from.low).domain; rest != 0; rest &= rest - 1 {
		m.rows[lowest(rest)] = a.rows[lowest(rest)] & to.low
	}
	return m
}

func (m *matrix) transpose(a *matrix) *matrix {
	if a == nil {
		return nil
	}
	m.reset(0)
	for rest := a.domain; rest != 0; rest &= rest - 1 {
		m.domain |= a.rows[lowest(rest)]
		for row := a.rows[lowest(rest)]; row != 0; row &= row - 1 {
			m.rows[lowest(row)] |= rest & -rest
		}
	}
	return m
}

func (m *matrix) combine(op core.Op, a, b *matrix) *matrix {
	if a == nil || b == nil {
		return nil
	}
	domain := a.domain
	if op == core.Union || op == core.Override {
		domain |= b.domain
	}
	for m.reset(domain); domain != 0; domain &= domain - 1 {
		i := lowest(domain)
		row := a.rows[i]
		switch {
		case op == core.Join:
			row = b.image(row)
		case op == core.Difference:
			row &^= b.rows[i]
		case op == core.Intersection:
			row &= b.rows[i]
		case op == core.Union:
			row |= b.rows[i]
		case b.rows[i] != 0:
			row = b.rows[i]
		}
		m.rows[i] = row
	}
	return m
}
