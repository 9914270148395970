package eval

import (
	"slices"

	"github.com/testera-go/testera/relational/core"
)

func (b *builder) number(n number) *term { return b.intern(shape{op: core.Number, n: int64(n)}) }

func (b *builder) literal(a Atom) *term { return b.intern(shape{op: core.Literal, n: int64(a)}) }

func (b *builder) variable() *term {
	b.variables++
	return b.intern(shape{op: core.Variable, v: &variable{id: b.variables}})
}

// loop returns a term that binds a new variable, which it passes to body.
func (b *builder) loop(op core.Op, over *term, body func(x *term) *term) *term {
	x := b.variable()
	inner := body(x)
	switch {
	case op == core.All && inner == b.yes:
		return b.yes
	case op == opFilter && inner == b.yes, op == opFlatMap && inner == x:
		return over
	case op == opReach && stepTables(inner, x.v) != nil:
		x, inner = b.walker, body(b.walker)
	}
	return b.intern(shape{op: op, v: x.v}, over, inner)
}

func (b *builder) exists(over *term, body func(x *term) *term) *term {
	return b.not(b.loop(core.All, over, func(x *term) *term { return b.not(body(x)) }))
}

func (b *builder) not(f *term) *term {
	switch f.op {
	case core.True:
		return b.no
	case core.False:
		return b.yes
	case core.Not:
		return f.args[0]
	}
	return b.apply(core.Not, f)
}

func (b *builder) and(fs ...*term) *term {
	fs = slices.DeleteFunc(slices.Clone(fs), func(f *term) bool { return f == b.yes })
	switch {
	case len(fs) == 0:
		return b.yes
	case len(fs) == 1:
		return fs[0]
	case slices.Contains(fs, b.no):
		return b.no
	}
	return b.apply(core.And, fs...)
}

func (b *builder) or(fs ...*term) *term {
	negated := make([]*term, len(fs))
	for i, f := range fs {
		negated[i] = b.not(f)
	}
	return b.not(b.and(negated...))
}

func (b *builder) choose(f, s, t *term) *term {
	switch {
	case f == b.yes || s == t:
		return s
	case f == b.no:
		return t
	}
	return b.apply(core.Choose, f, s, t)
}

func (b *builder) some(s *term) *term {
	switch s.op {
	case core.Empty:
		return b.no
	case core.Variable, core.Literal, core.IntAtom, core.Univ, core.Ints:
		return b.yes
	case core.Union:
		return b.or(b.some(s.args[0]), b.some(s.args[1]))
	}
	return b.apply(core.Some, s)
}

func (b *builder) subset(s, t *term) *term {
	switch {
	case s == t || s == b.empty || t == b.univ:
		return b.yes
	case t.open && !s.open, t.op == core.Range && s.op != core.Range:
		return b.subset(s, b.meet(s, t))
	case s.op == core.IntAtom && t.lone:
		return b.equal(s, t)
	case s.op == core.Variable && t.op == opReach && isStepFrom(s, t.args[0], t.args[1], t.v):
		return b.intern(shape{op: opRevisits, v: t.v}, s, t.args[1])
	}
	return b.apply(core.In, s, t)
}

// isStepFrom reports whether seed is what step gives when v is x, for a step
// that follows fields and uses no other variable.
func isStepFrom(x, seed, step *term, v *variable) bool {
	from := stepTables(seed, x.v)
	return from != nil && slices.Equal(from, stepTables(step, v))
}

// stepTables returns f, g, ... if t is v.f + v.g + ..., and they are functional.
func stepTables(t *term, v *variable) []*Table {
	if t.op == core.Union {
		if left, right := stepTables(t.args[0], v), stepTables(t.args[1], v); left != nil && right != nil && len(left) < 64 {
			return append(left, right...)
		}
	}
	if t.isLookup() && t.args[0].op == core.Variable && t.args[0].v == v {
		return []*Table{t.table}
	}
	return nil
}

// isLookup reports whether t reads a functional field of at most one atom.
func (t *term) isLookup() bool { return t.op == opColumn && t.lone && len(t.args) == 2 }

// equal compares integers as integers where it can, which saves interning them.
func (b *builder) equal(s, t *term) *term {
	if t.op == core.IntAtom {
		s, t = t, s
	}
	switch {
	case s.op == core.IntAtom && t.op == core.IntAtom:
		return b.apply(core.IntEqual, s.args[0], t.args[0])
	case s.op == core.IntAtom && t.lone:
		return b.and(b.apply(core.IntEqual, s.args[0], b.total(t)), b.apply(opIsInt, t))
	}
	return b.apply(core.Equal, s, t)
}

func (b *builder) total(s *term) *term {
	if s.op == core.IntAtom {
		return s.args[0]
	}
	return b.apply(core.Total, s)
}

func (b *builder) union(s, t *term) *term {
	switch {
	case s == t || t == b.empty || s == b.univ:
		return s
	case s == b.empty || t == b.univ:
		return t
	}
	return b.apply(core.Union, s, t)
}

// meet intersects two sets. If either is finite, no open set is left in the result.
func (b *builder) meet(s, t *term) *term {
	if s.open || t.lone || s.op == core.Range && !t.open {
		s, t = t, s
	}
	switch {
	case s == t || t == b.univ || s == b.empty:
		return s
	case s == b.univ || t == b.empty:
		return t
	case t.op == core.Range && !s.open:
		return b.filter(s, func(x *term) *term {
			return b.and(b.apply(opIsInt, x), b.apply(core.LessEq, t.args[0], b.total(x)), b.apply(core.LessEq, b.total(x), t.args[1]))
		})
	case s.open || !t.open || b.err != nil:
		return b.apply(core.Intersection, s, t)
	}
	switch t.op {
	case core.Union:
		return b.union(b.meet(s, t.args[0]), b.meet(s, t.args[1]))
	case core.Intersection:
		return b.meet(b.meet(s, t.args[0]), t.args[1])
	case core.Difference:
		return b.without(b.meet(s, t.args[0]), t.args[1])
	case core.Choose:
		return b.choose(t.args[0], b.meet(s, t.args[1]), b.meet(s, t.args[2]))
	}
	return b.filter(s, func(x *term) *term { return b.apply(opIsInt, x) })
}

func (b *builder) filter(s *term, keep func(x *term) *term) *term {
	if s.lone {
		return b.choose(keep(s), s, b.empty)
	}
	return b.loop(opFilter, s, keep)
}

func (b *builder) without(s, t *term) *term {
	if (t.open || t.op == core.Range) && !s.open {
		t = b.meet(s, t)
	}
	switch {
	case t == b.empty || s == b.empty:
		return s
	case s == t || t == b.univ:
		return b.empty
	}
	return b.apply(core.Difference, s, t)
}
