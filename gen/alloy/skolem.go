package alloy

import (
	"cmp"
	"context"
	"slices"

	"github.com/testera-go/testera/relational/core"
	"github.com/testera-go/testera/relational/translate"
)

// skolemizer replaces the variables of existential quantifiers by relations of
// their own, which the solver then chooses. It goes under at most one universal
// quantifier, whose variable becomes the first column of the relation.
type skolemizer struct {
	*builder
	ctx context.Context
	// eager asks for every quantifier that Alloy would skolemize. Otherwise it is
	// only those that cannot be spelled out, or whose overflows would then count differently.
	eager  bool
	inside map[*core.Node]ranges
	done   map[position]*core.Node
	chosen []core.RelID
	err    error
}

// skolemize returns a closed formula that has a solution just when f has, and
// the relations that it chooses outside any universal quantifier.
func (b *builder) skolemize(ctx context.Context, f *core.Node, eager bool) (*core.Node, []core.RelID, error) {
	s := skolemizer{builder: b, ctx: ctx, eager: eager, inside: map[*core.Node]ranges{}, done: map[position]*core.Node{}}
	f = s.rewrite(position{node: f})
	return f, s.chosen, b.explain(s.err)
}

// position is a formula with what surrounds it.
type position struct {
	node    *core.Node
	negated bool
	// optional is set under a disjunction.
	optional bool
	// outer is the universal quantifier around the node, if there is one.
	outer *core.Node
}

func (s *skolemizer) rewrite(at position) *core.Node {
	if s.done[at] == nil {
		s.done[at] = s.replace(at)
	}
	return s.done[at]
}

func (s *skolemizer) replace(at position) *core.Node {
	n := at.node
	switch n.Op {
	case core.Not, core.And, core.Or, core.Implies:
		args := make([]*core.Node, len(n.Args))
		for i, arg := range n.Args {
			inner := position{arg, at.negated, at.optional, at.outer}
			inner.negated = at.negated != (n.Op == core.Not || n.Op == core.Implies && i == 0)
			inner.optional = at.optional || len(n.Args) > 1 && (n.Op == core.And) == at.negated
			args[i] = s.rewrite(inner)
		}
		return n.WithArgs(args...)
	case core.All, core.Exists, core.AllSubsets, core.SomeSubset:
		existential := (n.Op == core.Exists || n.Op == core.SomeSubset) != at.negated
		switch {
		case existential && s.wanted(at):
			return s.choose(at)
		case !existential && at.outer == nil && !overSubsets(n):
			return n.WithArgs(n.Args[0], s.rewrite(position{n.Args[1], at.negated, at.optional, n}))
		}
	}
	return n
}

// wanted reports whether to skolemize an existential quantifier.
func (s *skolemizer) wanted(at position) bool {
	inside := s.quantifiers(at.node)
	if inside.subsets || at.optional {
		return inside.subsets
	}
	return s.eager || inside.integers || at.outer != nil && overIntegers(at.outer)
}

// ranges says what the quantifiers in a formula range over.
type ranges struct{ subsets, integers bool }

func (s *skolemizer) quantifiers(n *core.Node) ranges {
	found, ok := s.inside[n]
	if !ok {
		found = ranges{overSubsets(n), overIntegers(n)}
		for _, arg := range n.Args {
			below := s.quantifiers(arg)
			found = ranges{found.subsets || below.subsets, found.integers || below.integers}
		}
		s.inside[n] = found
	}
	return found
}

func overSubsets(n *core.Node) bool { return n.Op == core.AllSubsets || n.Op == core.SomeSubset }

func overIntegers(n *core.Node) bool {
	return (n.Op == core.All || n.Op == core.Exists) && n.Args[0].Op == core.Ints
}

// choose skolemizes one quantifier.
func (s *skolemizer) choose(at position) *core.Node {
	n, v := at.node, at.node.Vars[0]
	id, declared := core.RelID(len(s.relations)), core.Relation{Name: v.Name, Arity: v.Arity, Functional: !overSubsets(n)}
	chosen := core.NewRel(id, v.Arity)
	if at.outer == nil {
		s.chosen = append(s.chosen, id)
	} else {
		declared.Arity++
		chosen = core.New(core.Join, core.NewVariable(at.outer.Vars[0]), core.NewRel(id, declared.Arity))
		s.skolemUses = append(s.skolemUses, chosen)
	}
	s.relations = append(s.relations, declared)
	s.bind(id, s.choices(n.Args[0], at.outer))

	inRange := core.New(core.In, chosen, n.Args[0])
	if declared.Functional {
		inRange = core.New(core.And, inRange, core.New(core.Some, chosen))
	}
	at.node = substitute(n.Args[1], v, chosen)
	if at.negated {
		return core.New(core.Or, core.New(core.Not, inRange), s.rewrite(at))
	}
	return core.New(core.And, inRange, s.rewrite(at))
}

// choices returns a fresh literal for each tuple that set may hold, after each atom that outer may bind.
func (s *skolemizer) choices(set, outer *core.Node) (entries []translate.Entry) {
	add := func(prefix []atom, set *core.Node) {
		for _, e := range s.upperBound(set) {
			entries = append(entries, translate.Entry{Atoms: slices.Concat(prefix, e.Atoms), Lit: s.circuit.Input()})
		}
	}
	if outer == nil {
		add(nil, set)
		return entries
	}
	for _, e := range s.upperBound(outer.Args[0]) {
		add(e.Atoms, substitute(set, outer.Vars[0], core.NewLiteral(s.last(e))))
	}
	return entries
}

// upperBound returns the tuples that a closed expression may hold, or none after an error.
func (s *skolemizer) upperBound(set *core.Node) (entries []translate.Entry) {
	if s.err == nil {
		set, s.err = s.firstOrder(set)
	}
	if s.err == nil {
		entries, _, s.err = s.translator.Expression(s.ctx, set)
	}
	return entries
}

// firstOrder returns n with Alloy's rule for overflows written in, or refuses it if it still quantifies over sets.
func (b *builder) firstOrder(n *core.Node) (*core.Node, error) {
	var stuck *core.Node
	core.Walk(n, func(n *core.Node) {
		if overSubsets(n) {
			stuck = n
		}
	})
	if stuck != nil {
		return nil, core.Errorf(cmp.Or(stuck.Source, &core.Source{Pos: b.command.Pos}).Pos,
			"%s ranges over sets or relations and cannot be skolemized: such a quantifier must ask only that some value exists, "+
				"once negations are pushed in, under at most one universal variable", stuck.Vars[0].Name)
	}
	return b.settleOverflows(n, false), nil
}

func substitute(n *core.Node, v *core.Var, value *core.Node) *core.Node {
	return core.Rewrite(n, func(n *core.Node) *core.Node {
		if n.IsVariable(v) {
			return value
		}
		return n
	})
}
