package gen

import "github.com/testera-go/testera/relational/core"

// overHolders rewrites each quantifier that only compares the integers of a
// field, as in "all k: nodes.key | k < x", to range over the objects that hold
// them. The set of the values says nothing until one is decided, whereas a
// comparison of two fields carries bounds from the start.
func (s *Space) overHolders(formula *core.Node) *core.Node {
	return core.Rewrite(formula, func(n *core.Node) *core.Node {
		if n.Op != core.All && n.Op != core.Exists {
			return n
		}
		holders, value := s.holdersOf(n.Args[0])
		if value == nil || !onlyCompared(n.Vars[0], n.Args[1]) {
			return n
		}
		body := core.Rewrite(n.Args[1], func(use *core.Node) *core.Node {
			if use.IsVariable(n.Vars[0]) {
				return value
			}
			return use
		})
		connective := core.Implies
		if n.Op == core.Exists {
			connective = core.And
		}
		return holders.quantify(n.Op, core.New(connective, core.New(core.Some, value), body))
	})
}

// holdersOf takes apart a set such as nodes.key or nodes.keys.elems. It returns
// variables, and an expression of at most one atom whose values make up the set.
func (s *Space) holdersOf(set *core.Node) (holders conjunct, value *core.Node) {
	each := func(of *core.Node) *core.Node {
		v := &core.Var{Name: "holder", Arity: 1}
		holders.vars, holders.sets = append(holders.vars, v), append(holders.sets, of)
		return core.NewVariable(v)
	}
	isRead := func(n *core.Node) bool {
		return n.Op == core.Join && n.Args[0].Arity == 1 && !isEverything(n.Args[0]) &&
			n.Args[1].Op == core.Rel && s.relations.List[n.Args[1].Rel].Functional
	}
	switch {
	case isRead(set):
		value = core.New(core.Join, each(set.Args[0]), set.Args[1])
	case set.Op == core.Join && isEverything(set.Args[0]) && isRead(set.Args[1]):
		container := core.New(core.Join, each(set.Args[1].Args[0]), set.Args[1].Args[1])
		keys := core.New(core.Intersection, core.New(core.Join, container, core.New(core.Univ)), set.Args[0])
		value = core.New(core.Join, each(keys), container)
	}
	return holders, value
}

func isEverything(n *core.Node) bool { return n.Op == core.Univ || n.Op == core.Ints }

// onlyCompared reports whether a formula uses a variable only as a number.
func onlyCompared(v *core.Var, formula *core.Node) bool {
	only := true
	core.Walk(formula, func(n *core.Node) {
		for _, arg := range n.Args {
			only = only && (n.Op == core.Total || !arg.IsVariable(v))
		}
	})
	return only
}
