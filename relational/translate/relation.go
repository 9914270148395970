package translate

import (
	"fmt"

	"github.com/testera-go/testera/relational/circuit"
	"github.com/testera-go/testera/relational/core"
)

func (t *Translator) relation(n *core.Node) matrix {
	cache := t.cache(n)
	return memoised(t, n, cache, &cache.matrices, (*Translator).computeRelation)
}

func singleton(a Atom) matrix {
	return matrix{entries: []entry{{tuple(a), circuit.True}}, functional: true}
}

func (t *Translator) computeRelation(n *core.Node) matrix {
	switch n.Op {
	case core.Rel:
		if r := t.rels[relKey{n.Rel, n.After}]; r != nil {
			return r.matrix
		}
		return matrix{functional: true}
	case core.Empty:
		return matrix{functional: true}
	case core.Variable:
		return singleton(t.env[n.Vars[0]])
	case core.Literal:
		return singleton(t.Atom(n.Value))
	case core.Univ, core.Ints, core.Iden:
		return t.everyAtom(n.Op)
	case core.Transpose:
		a := t.relation(n.Args[0])
		return matrix{entries: t.transpose(a), undefined: a.undefined}
	case core.Closure:
		a := t.relation(n.Args[0])
		return matrix{entries: t.closure(a), undefined: a.undefined}
	case core.ReflexiveClosure:
		a := t.relation(t.strictClosure(n))
		return matrix{entries: t.union(a.entries, t.everyAtom(core.Iden).entries), undefined: a.undefined}
	case core.Comprehension:
		var m matrix
		t.comprehend(n, 0, entry{0, circuit.True}, &m)
		return m
	case core.Choose:
		return t.choose(n)
	case core.Range:
		return t.between(t.integer(n.Args[0]), t.integer(n.Args[1]))
	case core.IntAtom, core.Min, core.Max:
		s, undefined := t.scalar(n)
		return matrix{entries: t.atomsOf(s), functional: true, undefined: undefined}
	}
	return t.binary(n)
}

// strictClosure returns the node ^r for the node *r, which unlike *r does not
// have to be translated again when another atom becomes known.
func (t *Translator) strictClosure(n *core.Node) *core.Node {
	operand := t.cache(n.Args[0])
	if operand.closure == nil {
		operand.closure = core.New(core.Closure, n.Args[0])
	}
	return operand.closure
}

func (t *Translator) everyAtom(op core.Op) matrix {
	m := matrix{functional: op == core.Iden}
	for i, v := range t.values {
		if op == core.Iden {
			m.entries = append(m.entries, entry{t.tuples.concat(tuple(i), tuple(i), 1), circuit.True})
		} else if op == core.Univ || v.Kind == core.IntValue {
			m.entries = append(m.entries, entry{tuple(i), circuit.True})
		}
	}
	return m
}

// operands translates both operands of n, so that one that ranges over all atoms has those of the other.
func (t *Translator) operands(n *core.Node) (a, b matrix) {
	known := len(t.values)
	a, b = t.relation(n.Args[0]), t.relation(n.Args[1])
	if known < len(t.values) {
		a, b = t.relation(n.Args[0]), t.relation(n.Args[1])
	}
	return a, b
}

func (t *Translator) binary(n *core.Node) matrix {
	if n.Op == core.Join && n.Args[1].Op == core.ReflexiveClosure {
		a, b := t.relation(n.Args[0]), t.relation(t.strictClosure(n.Args[1]))
		return matrix{entries: t.union(a.entries, t.join(a, b, 2)), undefined: t.c.Or(a.undefined, b.undefined)}
	}
	a, b := t.operands(n)
	m := matrix{undefined: t.c.Or(a.undefined, b.undefined)}
	switch n.Op {
	case core.Union:
		m.entries = t.union(a.entries, b.entries)
	case core.Intersection:
		m.entries, m.functional = t.restrict(a, b.at), a.functional || b.functional
	case core.Difference:
		m.entries, m.functional = t.restrict(a, func(tu tuple) circuit.Lit { return b.at(tu).Not() }), a.functional
	case core.Override:
		m.entries, m.functional = t.override(a, b, n.Arity), a.functional && b.functional && n.Arity > 1
	case core.Join:
		if a.rows != nil && n.Args[1].Arity == 1 && t.covers(b, a) {
			m.entries = a.rows
			break
		}
		m.entries = t.join(a, b, n.Args[1].Arity)
		if b.rows != nil && n.Args[1].Arity > 1 {
			m.rows = t.join(a, matrix{entries: b.rows}, n.Args[1].Arity-1)
		}
		m.functional = a.functional && b.functional && n.Args[1].Arity > 1
	case core.Product:
		m.entries, m.functional = t.product(a, b, n.Args[1].Arity), b.functional
	case core.DomainRestrict:
		m.entries, m.functional = t.restrictFirst(a, b, n.Arity), b.functional
		if b.rows != nil && n.Arity > 1 {
			m.rows = t.restrictFirst(a, matrix{entries: b.rows}, n.Arity-1)
		}
	case core.RangeRestrict:
		m.functional = a.functional
		m.entries = t.restrict(a, func(tu tuple) circuit.Lit {
			_, last := t.tuples.split(tu, 1)
			return b.at(last)
		})
	default:
		panic(fmt.Sprintf("translate: operator %d is not relational", n.Op))
	}
	return m
}

// comprehend adds to m the tuples that extend prefix, which has depth atoms.
func (t *Translator) comprehend(n *core.Node, depth int, prefix entry, m *matrix) {
	if depth == len(n.Vars) {
		body := t.formula(n.Args[depth])
		m.undefined = t.c.Or(m.undefined, t.c.And(prefix.lit, t.undefined(body)))
		if lit := t.c.And(prefix.lit, body.Holds); lit != circuit.False {
			m.entries = append(m.entries, entry{prefix.tuple, lit})
		}
		return
	}
	set := t.relation(n.Args[depth])
	m.undefined = t.c.Or(m.undefined, t.c.And(prefix.lit, set.undefined))
	t.each(n.Vars[depth], set, func(member entry) {
		t.comprehend(n, depth+1, entry{t.tuples.concat(prefix.tuple, member.tuple, 1), t.c.And(prefix.lit, member.lit)}, m)
	})
}

func (t *Translator) choose(n *core.Node) matrix {
	cond := t.formula(n.Args[0])
	a, b := t.relation(n.Args[1]), t.relation(n.Args[2])
	return matrix{
		entries: t.union(
			t.restrict(a, func(tuple) circuit.Lit { return cond.Holds }),
			t.restrict(b, func(tuple) circuit.Lit { return cond.Holds.Not() })),
		functional: a.functional && b.functional,
		undefined:  t.undefinedChoice(cond, a.undefined, b.undefined),
	}
}

func (t *Translator) undefinedChoice(cond Truth, a, b circuit.Lit) circuit.Lit {
	return t.c.Or(t.undefined(cond), t.c.Choose(cond.Holds, a, b))
}
