package gen

import (
	"context"
	"slices"

	"github.com/testera-go/testera/gen/heap"
	"github.com/testera-go/testera/gen/layout"
	"github.com/testera-go/testera/gen/render"
	"github.com/testera-go/testera/gen/search"
	"github.com/testera-go/testera/relational/circuit"
	"github.com/testera-go/testera/relational/core"
	"github.com/testera-go/testera/relational/translate"
)

// stage is the inputs of one size.
type stage struct {
	*Space
	size    int
	options layout.Options
	layout  *layout.Layout
	// reads and arity are about the formulas: which relations they mention, and their widest expression.
	reads map[core.RelID]bool
	arity int
	// pointedAt marks the places that are the target of some choice.
	pointedAt []bool
	renamings *renamings // if the layout is unordered
}

// goal returns what is asked of an input, besides being one.
type goal func(ctx context.Context, e *encoding) (lit, error)

// prepare returns the stage of a size, and the plan that enumerates it.
func (s *Space) prepare(ctx context.Context, size int) (*stage, *search.Plan, error) {
	options := layout.Options{Below: size + 1}
	for round := 0; ; round++ {
		st, possible, err := s.newStage(ctx, size, options)
		if possible == nil {
			return st, search.Empty(), err
		}
		e, err := st.encodeFully(ctx, possible)
		if err != nil {
			return nil, nil, err
		}
		extra, err := e.widen(ctx, round)
		if err != nil {
			return nil, nil, err
		}
		if options.Extra = extra; extra != nil {
			continue
		}
		if err := e.checkDefined(ctx); err != nil {
			return nil, nil, err
		}
		plan, err := e.narrow(ctx, satisfied)
		return st, plan, err
	}
}

// newStage returns a stage, and the choices that the size and the numbering leave, or nil if they leave no input.
func (s *Space) newStage(ctx context.Context, size int, options layout.Options) (*stage, domains, error) {
	l, err := layout.New(s.schema, options)
	if err != nil {
		return nil, nil, err
	}
	st := &stage{Space: s, size: size, options: options, layout: l, reads: map[core.RelID]bool{}, pointedAt: make([]bool, len(l.Places))}
	formulas := st.formulas()
	core.Walk(core.New(core.And, formulas...), func(n *core.Node) {
		if n.Op == core.Rel {
			st.reads[n.Rel] = true
		}
	})
	st.arity = translate.Arity(formulas...)
	for _, choice := range l.Choices {
		if choice.Kind == layout.Address {
			st.pointedAt[choice.Target] = true
		}
	}
	e := st.encode(s.firstDomains(l))
	if l.Unordered {
		if st.renamings, err = newRenamings(l); err != nil {
			return nil, nil, err
		}
	} else {
		e.number()
	}
	facts, err := e.deduce(ctx, circuit.True)
	if err != nil || facts.Contradictory() {
		return st, nil, err
	}
	return st, e.surviving(facts), nil
}

// formulas returns every formula that may be translated.
func (s *Space) formulas() []*core.Node {
	var formulas []*core.Node
	for _, clause := range s.clauses {
		formulas = append(formulas, clause.Formula)
	}
	for _, d := range s.definitions {
		formulas = append(formulas, core.New(core.Some, d.values), core.New(core.Some, d.objects))
	}
	return formulas
}

// encodeFully returns an encoding that admits each input once, and on which formulas can be translated.
func (st *stage) encodeFully(ctx context.Context, possible domains) (*encoding, error) {
	e := st.encode(possible)
	e.bindRelations()
	// Being mentioned is as good as being reachable, unless the mention is only of a part.
	doubtful := circuit.True
	if st.layout.Unordered {
		e.keepLeast()
	} else {
		doubtful = e.number()
	}
	if doubtful != circuit.False {
		reachable, err := e.reachable(ctx)
		if err != nil {
			return nil, err
		}
		e.require(e.Implies(doubtful, reachable))
	}
	return e, e.confineExtras(ctx)
}

// truths translates the clauses.
func (e *encoding) truths(ctx context.Context) (holds, fails []lit, err error) {
	for _, clause := range e.clauses {
		truth, err := e.translator.Formula(ctx, clause.Formula)
		if err != nil {
			return nil, nil, err
		}
		holds, fails = append(holds, truth.Holds), append(fails, truth.Fails)
	}
	return holds, fails, nil
}

func satisfied(ctx context.Context, e *encoding) (lit, error) {
	holds, _, err := e.truths(ctx)
	return e.And(holds...), err
}

// checkDefined returns an error if there is an input that the clauses neither admit nor rule out.
func (e *encoding) checkDefined(ctx context.Context) error {
	holds, fails, err := e.truths(ctx)
	if err != nil {
		return err
	}
	for i, clause := range e.clauses {
		if holds[i] == fails[i].Not() {
			continue
		}
		input, err := e.witness(ctx, func(ctx context.Context, e *encoding) (lit, error) {
			holds, fails, err := e.truths(ctx)
			if err != nil {
				return circuit.False, err
			}
			return e.Or(append(fails, holds[i])...).Not(), nil
		})
		if err != nil {
			return err
		}
		if input != nil {
			return core.Errorf(clause.Source.Pos, "this divides by zero or shifts by a negative amount; guard it, as in \"d != 0 implies ...\". The input:\n%s",
				render.Input(e.schema, input))
		}
	}
	return nil
}

// witness returns an input that meets a goal, or nil if there is none.
func (e *encoding) witness(ctx context.Context, g goal) (*heap.Heap, error) {
	plan, err := e.narrow(ctx, g)
	if err != nil {
		return nil, err
	}
	choices, ok, err := plan.First(ctx)
	if !ok {
		return nil, err
	}
	return e.layout.Decode(e.layout.InputOf(choices)), nil
}

// maxNarrowings stops the narrowing of a contract that gives up its choices only a few at a time.
const maxNarrowings = 4

// narrow returns the plan for a goal. While deduction rules out pointers, it
// translates the goal again without them: a closure over links that only lead
// forward is a fraction of the size, and often folds away.
func (e *encoding) narrow(ctx context.Context, g goal) (*search.Plan, error) {
	for round := 1; ; round++ {
		root, err := g(ctx, e)
		if err != nil {
			return nil, err
		}
		facts, err := e.deduce(ctx, root)
		if err != nil || facts.Contradictory() {
			return search.Empty(), err
		}
		possible, before, after := e.surviving(facts), 0, 0
		for id := range possible {
			if e.isShape(layout.CellID(id)) {
				before, after = before+len(e.cells[id].Choices)-1, after+len(possible[id])-1
			}
		}
		if round == maxNarrowings || 10*after >= 9*before {
			return facts.Plan(), nil
		}
		if e, err = e.encodeFully(ctx, possible); err != nil {
			return nil, err
		}
	}
}

// deduce finds what it can about the inputs for which root is true.
func (e *encoding) deduce(ctx context.Context, root lit) (*search.Facts, error) {
	p := &search.Problem{Circuit: e.Circuit, Root: e.And(append(slices.Clip(e.constraints), root)...), NewFilter: e.newFilter}
	p.Cells = slices.Clone(e.steering)
	for _, id := range e.order() {
		p.Cells = append(p.Cells, e.cells[id])
		for _, choice := range e.cells[id].Choices {
			if e.isShape(id) {
				p.Doubts = append(p.Doubts, e.chosen[choice])
			}
		}
	}
	if e.translator != nil {
		for _, pivot := range e.translator.Pivots() {
			p.Doubts = append(p.Doubts, pivot.Not())
		}
	}
	return search.Deduce(ctx, p)
}

// surviving returns the choices that the facts leave.
func (e *encoding) surviving(facts *search.Facts) domains {
	possible := make(domains, len(e.cells))
	for id, cell := range e.cells {
		for i, choice := range cell.Choices {
			if !facts.Refutes(e.chosen[choice]) && !facts.Refutes(cell.From(i)) && !facts.Refutes(cell.From(i+1).Not()) {
				possible[id] = append(possible[id], choice)
			}
		}
	}
	return possible
}
