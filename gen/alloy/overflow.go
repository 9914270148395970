package alloy

import (
	"slices"

	"github.com/testera-go/testera/relational/core"
)

// overflowRule gives comparisons whose operands overflow the truth values that
// Alloy gives them when it prevents overflows.
//
// Such a comparison is false, or true under an odd number of negations, so that
// it never helps an instance. It is the other way round when the operand uses a
// variable that ranges over all of Int under "all": a formula about every integer
// is only about those for which it can be worked out. Alloy counts written
// negations alone, and not the left side of an implication.
type overflowRule struct {
	bitWidth int
	// premises counts the left side of an implication as negated, as logic does.
	premises bool
	free     core.FreeVars
	risky    map[*core.Node]bool
	done     map[occurrence]*core.Node
}

// occurrence is a node with what surrounds it.
type occurrence struct {
	node    *core.Node
	negated bool
	integer *integerVar // the innermost
}

// integerVar is a bound variable that ranges over Int.
type integerVar struct {
	v         *core.Var
	universal bool
	outer     *integerVar
}

// settleOverflows applies the rule to every comparison under n.
func (b *builder) settleOverflows(n *core.Node, premises bool) *core.Node {
	r := overflowRule{b.arithmeticWidth(), premises, core.FreeVars{}, map[*core.Node]bool{}, map[occurrence]*core.Node{}}
	for _, use := range b.skolemUses {
		r.free[use] = nil // for Alloy, a witness does not use the variable that it is chosen for
	}
	core.Walk(n, func(n *core.Node) {
		r.risky[n] = r.mayOverflow(n) || slices.ContainsFunc(n.Args, func(arg *core.Node) bool { return r.risky[arg] })
	})
	return r.rewrite(occurrence{node: n})
}

func (r *overflowRule) mayOverflow(n *core.Node) bool {
	if n.Op != core.Number {
		return n.Op.IsInt()
	}
	half := int64(1) << r.bitWidth / 2
	return n.Value.Compare(core.Int(-half)) < 0 || n.Value.Compare(core.Int(half)) >= 0
}

func (r *overflowRule) rewrite(at occurrence) *core.Node {
	n := at.node
	if !r.risky[n] {
		return n
	}
	if result, ok := r.done[at]; ok {
		return result
	}
	inner := at
	args := make([]*core.Node, len(n.Args))
	for i, arg := range n.Args {
		if inner.node = arg; len(n.Vars) == 0 {
			inner.negated = at.negated != (n.Op == core.Not || r.premises && n.Op == core.Implies && i == 0)
		}
		args[i] = r.rewrite(inner)
		if i >= len(n.Vars) {
			continue
		}
		quantifier := n.Op.IsFormula()
		if arg.Op == core.Ints {
			inner.integer = &integerVar{n.Vars[i], quantifier && (n.Op == core.All) != at.negated, inner.integer}
		}
		inner.negated = inner.negated && quantifier
	}
	result := n.WithArgs(args...)
	if n.Op.IsFormula() && len(n.Vars) == 0 && !n.Args[0].Op.IsFormula() {
		result = r.settle(result, at)
	}
	r.done[at] = result
	return result
}

// settle returns a comparison with the cases in which an operand overflows.
func (r *overflowRule) settle(comparison *core.Node, at occurrence) *core.Node {
	makeTrue, makeFalse := []*core.Node{comparison}, []*core.Node(nil)
	for i, operand := range comparison.Args {
		if !r.risky[at.node.Args[i]] {
			continue
		}
		if overflows := core.New(core.Undefined, operand); r.isUniversal(operand, at.integer) != at.negated {
			makeTrue = append(makeTrue, overflows)
		} else {
			makeFalse = append(makeFalse, core.New(core.Not, overflows))
		}
	}
	return core.New(core.And, append(makeFalse, core.New(core.Or, makeTrue...))...)
}

func (r *overflowRule) isUniversal(operand *core.Node, integer *integerVar) bool {
	for ; integer != nil; integer = integer.outer {
		if slices.Contains(r.free.Of(operand), integer.v) {
			return integer.universal
		}
	}
	return false
}
