package gen

import (
	"context"
	"sync"

	"github.com/testera-go/testera/gen/search"
)

// planner makes the plans of a space, one for each size, under one context.
//
// A small size gets a translation of its own, since it fixes how many objects
// there are, and most of the circuit folds away. But with slices or maps in its
// objects a space has far more sizes than objects, and the large ones say little
// in advance; those share one translation.
type planner struct {
	space *Space
	// shared is the analysis of the sizes from firstShared on, once it is needed.
	firstShared int
	once        sync.Once
	shared      analysis
	err         error
}

func (s *Space) newPlanner() *planner {
	most := s.schema.Bound
	for _, n := range s.most {
		most = max(most, n)
	}
	return &planner{space: s, firstShared: most + len(s.most) + 1}
}

func (p *planner) plan(ctx context.Context, size int) (*stage, *search.Plan, error) {
	a, err := p.analyse(ctx, size)
	if err != nil {
		return nil, nil, err
	}
	return a.stage, a.facts.Plan(), nil
}

func (p *planner) analyse(ctx context.Context, size int) (analysis, error) {
	if size < p.firstShared {
		return p.space.analyse(ctx, size, size)
	}
	p.once.Do(func() { p.shared, p.err = p.space.analyse(ctx, p.firstShared, p.space.sizes-1) })
	a, err := p.shared, p.err
	if err == nil {
		a.facts, err = a.facts.Given(ctx, a.sizeIs[size-p.firstShared])
	}
	return a, err
}
