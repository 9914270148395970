package gen

import (
	"context"

	"github.com/testera-go/testera/gen/heap"
	"github.com/testera-go/testera/gen/layout"
	"github.com/testera-go/testera/gen/search"
)

// Picker finds inputs one at a time, wherever it is steered. It is for one goroutine.
type Picker struct {
	layouts []*layout.Layout
	pickers []*search.Picker
}

// NewPicker returns a picker, or nil if the space has no input.
func (s *Space) NewPicker(ctx context.Context) (*Picker, error) {
	var p Picker
	planner := s.newPlanner()
	for size := range s.sizes {
		st, plan, err := planner.plan(ctx, size)
		if err != nil {
			return nil, err
		}
		if picker, err := plan.NewPicker(ctx); err != nil {
			return nil, err
		} else if picker != nil {
			p.layouts, p.pickers = append(p.layouts, st.layout), append(p.pickers, picker)
		}
	}
	if p.pickers == nil {
		return nil, nil
	}
	return &p, nil
}

// Pick returns an input. Wherever there are n ways to go on, starting with the
// size, it takes the steer(n)'th, from 0. Every input can be reached so.
func (p *Picker) Pick(ctx context.Context, steer func(n int) int) (*heap.Heap, error) {
	i := steer(len(p.pickers))
	choices, err := p.pickers[i].Pick(ctx, steer)
	if err != nil {
		return nil, err
	}
	return p.layouts[i].HeapOf(choices), nil
}
