package alloy

import (
	"context"
	"sync"
	"time"

	"github.com/testera-go/testera/relational/circuit"
)

const (
	// swapLength is how many pairs of variables judge a swap of atoms when only one
	// instance is wanted. Longer comparisons cost the solver more than they prune.
	swapLength = 20
	// rivalDelay is how long the first solver has the problem to itself.
	rivalDelay = time.Second
)

// First returns an instance, with witnesses, or nil if there is none.
//
// Breaking symmetries shortens a proof that there is no instance, often by far,
// but it also hides most of the instances that there are. So when it brings no
// quick answer, a second solver tries without, and the first to answer decides.
func (t *Task) First(ctx context.Context) (*Instance, error) {
	p, err := t.newProblem(ctx, true)
	if err != nil {
		return nil, err
	}
	broken, _ := p.breakSymmetry(swapLength)
	racing, stop := context.WithCancel(ctx)
	defer stop()
	answers := make(chan *Instance, 2)
	solve := func(root circuit.Lit) {
		if instance, err := p.solve(racing, root); err == nil {
			answers <- instance
			stop()
		}
	}
	var rival sync.WaitGroup
	rival.Add(1)
	go func() {
		defer rival.Done()
		if broken != p.root && sleep(racing, rivalDelay) {
			solve(p.root)
		}
	}()
	solve(broken)
	if rival.Wait(); len(answers) == 0 {
		return nil, ctx.Err()
	}
	return <-answers, nil
}

// solve returns an instance in which root holds, or nil. Its only error is that of ctx.
func (p *problem) solve(ctx context.Context, root circuit.Lit) (*Instance, error) {
	solver := circuit.NewSolver(p.circuit.CNF(root))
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
