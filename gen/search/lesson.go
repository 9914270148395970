package search

import (
	"context"
	"slices"

	"github.com/testera-go/testera/relational/circuit"
)

// Teacher is a [Filter] that can give the solver its reasons. Without them, the
// solver sees no dead end in a subtree whose solutions the filter rejects one by one.
type Teacher interface {
	Filter
	// Lesson follows a rejection. It returns pairs of cells that have two choices
	// each, or none. In every solution that the filter admits, the first pair whose
	// choices differ has the later choice in its first cell. In the rejected one it has not.
	Lesson() [][2]int
}

// maxLessonPairs bounds what one solver is taught, since each pair slows it.
const maxLessonPairs = 50_000

// pupil is what a solver has been taught, and by whom.
type pupil struct {
	teacher Teacher
	later   []lit // by index in Problem.Cells: the cell has a later choice than its first
	pairs   int
}

func newPupil(plan *Plan) *pupil {
	if plan.newFilter == nil {
		return nil
	}
	teacher, ok := plan.newFilter().(Teacher)
	if !ok {
		return nil
	}
	p := &pupil{teacher: teacher, later: make([]lit, len(plan.cells)+len(plan.settled))}
	for _, cell := range plan.settled {
		teacher.Set(cell.index, cell.skipped)
		p.later[cell.index] = circuit.Const(cell.skipped > 0)
	}
	for _, cell := range plan.cells {
		p.later[cell.index] = cell.rungs[1]
	}
	return p
}

// possible reports whether the decisions leave a solution, as far as the solver and its lessons can tell.
func (e *explorer) possible(ctx context.Context, decisions []lit) (bool, error) {
	for solver, p := e.solver(), e.pruner.pupil; ; {
		found, err := solver.Solve(ctx, decisions...)
		if !found || p == nil || p.pairs > maxLessonPairs {
			return found, err
		}
		for _, cell := range e.plan.cells {
			value := slices.IndexFunc(cell.rungs[1:], func(rung lit) bool { return !solver.Holds(rung) })
			p.teacher.Set(cell.index, cell.skipped+value)
		}
		if p.teacher.Admits(len(p.later)) || !p.learn(solver) {
			return true, nil
		}
	}
}

// learn adds the teacher's lesson to the solver, and reports whether there was any.
func (p *pupil) learn(solver *circuit.Solver) bool {
	add := func(clause ...lit) {
		if !slices.Contains(clause, circuit.True) {
			solver.Add(slices.DeleteFunc(clause, lit.IsConst)...)
		}
	}
	pairs, tied := p.teacher.Lesson(), circuit.True
	for _, pair := range pairs {
		first, second, still := p.later[pair[0]], p.later[pair[1]], solver.NewVariable()
		add(tied.Not(), first, second.Not())
		add(tied.Not(), first, still)
		add(tied.Not(), second.Not(), still)
		tied = still
	}
	p.pairs += len(pairs)
	return len(pairs) > 0
}
