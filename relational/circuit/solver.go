package circuit

import (
	"context"
	"runtime"
	"slices"
	"time"

	"github.com/go-air/gini"
	"github.com/go-air/gini/z"
)

// Solver answers questions about a CNF with gini. It keeps to the part of
// gini's API that is safe in any order: no scopes, copies or sticky deadlines.
type Solver struct {
	cnf  *CNF
	gini *gini.Gini
	// gini mishandles a conflict among the clauses alone once it has met one, so
	// that question is settled before any is asked under assumptions.
	refuted, satisfied bool
	blamed             []Lit
}

// NewSolver returns a solver for the clauses.
func NewSolver(cnf *CNF) *Solver {
	g := gini.NewVc(cnf.Vars+1, len(cnf.Heads))
	for int(g.MaxVar()) < cnf.Vars {
		g.Lit()
	}
	s := &Solver{cnf: cnf, gini: g}
	for i := range cnf.Heads {
		s.Add(cnf.Clause(i)...)
	}
	return s
}

// Add adds a clause over the CNF's variables.
func (s *Solver) Add(clause ...Lit) {
	s.satisfied = false
	if s.refuted = s.refuted || len(clause) == 0; s.refuted {
		return
	}
	for _, l := range clause {
		s.gini.Add(z.Lit(l))
	}
	s.gini.Add(z.LitNull)
}

// Solve reports whether the clauses have a solution in which the assumptions,
// which are literals of the CNF, hold. Its only error is that of ctx.
func (s *Solver) Solve(ctx context.Context, assumptions ...Lit) (bool, error) {
	s.blamed = nil
	if !s.refuted && !s.satisfied && ctx.Err() == nil {
		answer := s.search(ctx)
		s.refuted, s.satisfied = answer < 0, answer > 0
		if s.satisfied && len(assumptions) == 0 {
			return true, nil
		}
	}
	switch {
	case s.refuted:
		return false, nil
	case ctx.Err() != nil:
		return false, ctx.Err()
	case slices.Contains(assumptions, False):
		s.blamed = []Lit{False}
		return false, nil
	}
	for _, l := range assumptions {
		if l != True {
			s.gini.Assume(z.Lit(l))
		}
	}
	answer := s.search(ctx)
	if answer == 0 {
		return false, ctx.Err()
	}
	if answer < 0 {
		for _, l := range s.gini.Why(nil) {
			s.blamed = append(s.blamed, Lit(l))
		}
	}
	return answer > 0, nil
}

// search runs gini until it answers 1 or -1, or until ctx is done.
func (s *Solver) search(ctx context.Context) int {
	running := s.gini.GoSolve()
	// gini cannot wait on a channel of ours, so poll. Most answers are there after one yield.
	runtime.Gosched()
	for pause := 20 * time.Microsecond; ; pause = min(pause+pause/4, 5*time.Millisecond) {
		if answer, done := running.Test(); done {
			return answer
		}
		select {
		case <-ctx.Done():
			return running.Stop()
		case <-time.After(pause):
		}
	}
}

// Value returns the value of a circuit's input in the last solution. An input
// that no clause mentions is false.
func (s *Solver) Value(input Lit) bool {
	l, ok := s.cnf.Lit(input)
	if !ok || l.IsConst() {
		return input.Negated()
	}
	return s.gini.Value(z.Lit(l))
}

// Holds returns the value of a literal of the CNF in the last solution.
func (s *Solver) Holds(l Lit) bool { return l == True || l != False && s.gini.Value(z.Lit(l)) }

// NewVariable returns a literal that no clause has yet.
func (s *Solver) NewVariable() Lit { return Lit(s.gini.Lit()) }

// Blamed returns those assumptions of the last Solve that were enough to leave no solution.
func (s *Solver) Blamed() []Lit { return s.blamed }
