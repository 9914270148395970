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

// Task is a command that has been lowered and given its atoms. It never
// changes, so goroutines may share it.
type Task struct {
	*universe
	model   *relational.Model
	command *relational.Command
	goal    *relational.Goal
	// fixedOrders has, by Order.Next, the atoms of each order that need not be searched for.
	fixedOrders map[core.RelID][]atom
	ordered     map[*relational.ModelSig]bool // by one of those
	classes     [][]symmetry.Atom             // of interchangeable atoms
}

// NewTask lowers a command, and refuses it if its scopes are wrong or over the
// limits. Calls for the same model must not overlap.
func NewTask(m *relational.Model, c *relational.Command) (*Task, error) {
	goal, err := c.Goal()
	if err != nil {
		return nil, err
	}
	u, err := newUniverse(m, c, goal.Strings)
	if err != nil {
		return nil, err
	}
	t := &Task{universe: u, model: m, command: c, goal: goal}
	t.fixOrders()
	return t, t.checkSize()
}

// problem is a task as a circuit.
type problem struct {
	*Task
	circuit *circuit.Circuit
	root    circuit.Lit // the facts and the goal
	// relations are those of the goal, then the skolem ones.
	relations []core.Relation
	entries   map[core.RelID][]translate.Entry
	bound     int          // nodes of the circuit, up to the last of an entry
	witnesses []core.RelID // of the goal's outermost quantifiers

	// variables are the tuples in which instances can differ, and lits their literals.
	variables []symmetry.Variable
	lits      []circuit.Lit
}

// newProblem translates the task. eager is as for a [skolemizer].
func (t *Task) newProblem(ctx context.Context, eager bool) (*problem, error) {
	p := &problem{Task: t, circuit: circuit.New(), relations: slices.Clone(t.goal.Relations), entries: map[core.RelID][]translate.Entry{}}
	err := p.translate(ctx, eager)
	if errors.Is(err, translate.ErrTooLarge) {
		err = &tooLarge{core.Errorf(t.command.Pos, "the command is too large to translate at this scope; lower a scope or the bit width")}
	}
	return p, err
}

// tooLarge is [translate.ErrTooLarge] in the terms of a model.
type tooLarge struct{ error }

func (p *problem) translate(ctx context.Context, eager bool) error {
	// A skolem relation may have one column more than its variable.
	arity := translate.Arity(append(slices.Clone(p.model.Facts), p.goal.Formula)...) + 1
	if len(p.values) > 1<<min(64/arity, 16) {
		return core.Errorf(p.command.Pos, "%d atoms, integers included, are too many for relations of arity %d", len(p.values), arity-1)
	}
	b := builder{problem: p, translator: translate.New(p.circuit, translate.Options{Bitwidth: p.arithmeticWidth(), Arity: arity})}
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

// breakSymmetry rules out instances that a swap of two atoms makes less, in the order that it returns.
func (p *problem) breakSymmetry(length int) *symmetry.Order {
	order := symmetry.NewOrder(p.classes, p.variables)
	p.root = p.circuit.And(p.root, order.Predicate(p.circuit, p.lits, length))
	return order
}

// forSolver translates the task for a solver that is to find one instance.
func (t *Task) forSolver(ctx context.Context) (*problem, error) {
	p, err := t.newProblem(ctx, true)
	if err == nil {
		p.breakSymmetry(swapLength)
	}
	return p, err
}

// First returns an instance, with witnesses, or nil if there is none.
func (t *Task) First(ctx context.Context) (*Instance, error) {
	p, err := t.forSolver(ctx)
	if err != nil {
		return nil, err
	}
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
