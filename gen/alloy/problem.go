// Package alloy finds the instances of a command of a standalone Alloy model:
// the first, or exactly one of each isomorphism class.
//
// An instance gives tuples to the sigs, the fields, the orders and the
// parameters of the predicate that is run. Witnesses of quantifiers are no part of it.
package alloy

import (
	"context"
	"errors"
	"slices"

	"github.com/testera-go/testera/relational"
	"github.com/testera-go/testera/relational/circuit"
	"github.com/testera-go/testera/relational/core"
	"github.com/testera-go/testera/relational/translate"
	"github.com/testera-go/testera/symmetry"
)

// swapLength is how many pairs of variables judge a swap of atoms when only one
// instance is wanted. Longer comparisons cost the solver more than they prune.
const swapLength = 20

// Problem is a command as a circuit. It never changes, so goroutines may share it.
type Problem struct {
	*universe
	model   *relational.Model
	command *relational.Command
	goal    *relational.Goal

	circuit *circuit.Circuit
	root    circuit.Lit // the facts and the goal, with some symmetries broken
	// relations are those of the goal, then the skolem ones.
	relations   []core.Relation
	entries     map[core.RelID][]translate.Entry
	witnesses   []core.RelID          // of the goal's outermost quantifiers
	fixedOrders map[core.RelID][]atom // by Order.Next

	// variables are the tuples in which instances can differ, and lits their literals.
	variables []symmetry.Variable
	lits      []circuit.Lit
	classes   [][]symmetry.Atom
	order     *symmetry.Order
}

// NewProblem translates a command for a solver that is to find one instance.
// Calls for the same model must not overlap.
func NewProblem(ctx context.Context, m *relational.Model, c *relational.Command) (*Problem, error) {
	p, err := newProblem(ctx, m, c, true)
	if err != nil {
		return nil, err
	}
	p.breakSymmetry(swapLength)
	return p, nil
}

// newProblem translates a command. eager is as for a [skolemizer].
func newProblem(ctx context.Context, m *relational.Model, c *relational.Command, eager bool) (*Problem, error) {
	goal, err := c.Goal()
	if err != nil {
		return nil, err
	}
	u, err := newUniverse(m, c, goal.Strings)
	if err != nil {
		return nil, err
	}
	p := &Problem{
		universe: u, model: m, command: c, goal: goal,
		circuit: circuit.New(), relations: slices.Clone(goal.Relations), entries: map[core.RelID][]translate.Entry{},
	}
	p.fixOrders()
	if err := p.checkSize(); err != nil {
		return nil, err
	}
	if err = p.translate(ctx, eager); errors.Is(err, translate.ErrTooLarge) {
		err = &tooLarge{core.Errorf(c.Pos, "%s is too large to translate at this scope; lower a scope or the bit width", c.Label)}
	}
	return p, err
}

// tooLarge is [translate.ErrTooLarge] in the terms of a model.
type tooLarge struct{ error }

func (p *Problem) translate(ctx context.Context, eager bool) error {
	// A skolem relation may have one column more than its variable.
	arity := translate.Arity(append(slices.Clone(p.model.Facts), p.goal.Formula)...) + 1
	if len(p.values) > 1<<min(64/arity, 16) {
		return core.Errorf(p.command.Pos, "%d atoms, integers included, are too many for relations of arity %d", len(p.values), arity-1)
	}
	b := builder{Problem: p, translator: translate.New(p.circuit, translate.Options{Bitwidth: p.arithmeticWidth(), Arity: arity})}
	for _, v := range p.values {
		b.translator.Atom(v)
	}
	facts, _, err := b.skolemize(ctx, core.New(core.And, append(b.bindAll(), p.model.Facts...)...), eager)
	if err != nil {
		return err
	}
	goal, witnesses, err := b.skolemize(ctx, p.goal.Formula, eager)
	if err != nil {
		return err
	}
	formula, err := b.firstOrder(core.New(core.And, facts, goal))
	if err != nil {
		return err
	}
	truth, err := b.translator.Formula(ctx, core.Share(formula))
	p.root, p.witnesses = p.circuit.And(append(b.required, truth.Holds)...), witnesses
	return err
}

// breakSymmetry rules out instances that a swap of two atoms makes less.
func (p *Problem) breakSymmetry(length int) {
	p.order = symmetry.NewOrder(p.classes, p.variables)
	p.root = p.circuit.And(p.root, p.order.Predicate(p.circuit, p.lits, length))
}

// First returns an instance, or nil if there is none. Its only error is that of ctx.
func (p *Problem) First(ctx context.Context) (*Instance, error) {
	solver := circuit.NewSolver(p.circuit.CNF(p.root))
	if found, err := solver.Solve(ctx); !found {
		return nil, err
	}
	instance := p.newInstance(p.witnesses)
	for _, entries := range p.entries {
		for _, e := range entries {
			if !e.Lit.IsConst() {
				instance.values[e.Lit.Node()] = solver.Value(e.Lit)
			}
		}
	}
	return instance, nil
}
