package search

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/testera-go/testera/gen/diagram"
)

// Stages are problems whose solutions follow each other, such as the inputs of each size.
type Stages struct {
	Count int
	// Prepare returns the plan of a stage, the same each time. It is called concurrently.
	Prepare func(ctx context.Context, stage int) (*Plan, error)
}

// Stages returns the plan as the only stage of a run.
func (p *Plan) Stages() Stages {
	return Stages{1, func(context.Context, int) (*Plan, error) { return p, nil }}
}

// Position is a place between two solutions. The zero value is the beginning.
type Position struct {
	Stage int     `json:"stage"`
	Path  []int32 `json:"path,omitempty"`
}

// errPosition is returned for an [Options.From] that no run of these stages gave.
var errPosition = errors.New("the position to resume from is not one of this search")

// Options say how to run, and which part. The zero value runs everything on every processor.
type Options struct {
	Workers int
	// Shard, from 0, is the share to run, if Shards is not 0.
	Shard, Shards int
	// From skips what comes before it.
	From Position
}

// Batch is some consecutive solutions, at least one.
type Batch struct {
	Stage   int
	Diagram *diagram.Diagram
	// Next is where to resume once this batch and all before it are done.
	Next Position
	// Done estimates the fraction of the run that lies before Next, or is 0 while
	// there is no estimate. It is set only by the time of the commit.
	Done float64
}

const (
	// batchTime is how long the work on a batch should take: long against the
	// cost of handing it over, and short against anyone's patience.
	batchTime = 20 * time.Millisecond
	// lookahead, for each worker, is how far past the oldest unfinished unit
	// work may start. That bounds the results that wait for their commit.
	lookahead = 8
	// forecastAfter spares short runs the cost of an estimate.
	forecastAfter = 3 * time.Second
)

// Run calls work on every solution of the stages, in batches, and then commit
// on each batch with its result.
//
// Work runs on as many goroutines as there are workers, each with its number.
// Commit runs on the caller's, in the order of the solutions. How they are cut
// into batches depends on timing. Run returns the first error in that order,
// from either, or that of ctx; it cancels the work in progress and waits for it.
func Run[R any](ctx context.Context, stages Stages, o Options,
	work func(ctx context.Context, worker int, batch *Batch) (R, error), commit func(*Batch, R) error,
) error {
	if o.From.Stage < 0 || o.From.Stage > stages.Count {
		return errPosition
	}
	o.Workers = cmp.Or(o.Workers, runtime.GOMAXPROCS(0))
	r := &runner[R]{Options: o, stages: stages, work: work, began: time.Now()}
	r.changed.L = &r.mutex
	for stage := o.From.Stage; stage < stages.Count; stage++ {
		r.units = append(r.units, &unit[R]{stage: stage})
	}

	var running sync.WaitGroup
	defer running.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	context.AfterFunc(ctx, func() { r.update(func() {}) })
	running.Add(o.Workers + 1)
	for worker := range o.Workers {
		go func() {
			defer running.Done()
			r.serve(ctx, worker)
		}()
	}
	var estimate atomic.Value
	go func() {
		defer running.Done()
		select {
		case <-ctx.Done():
		case <-time.After(forecastAfter):
			// The run itself reports any error, when it gets that far.
			f, _ := o.forecast(ctx, stages)
			estimate.Store(f)
		}
	}()

	for {
		u, err := r.oldest(ctx)
		if u == nil {
			return err
		}
		if u.err != nil {
			return u.err
		}
		if u.batch != nil {
			f, _ := estimate.Load().(forecast)
			u.batch.Done = f.done(u.batch.Next)
			if err := commit(u.batch, u.result); err != nil {
				return err
			}
		}
	}
}

// unit is an interval of a stage, or a whole stage that has no plan yet.
type unit[R any] struct {
	stage int
	plan  *Plan
	interval
	taken, done bool
	batch       *Batch
	result      R
	err         error
}

type runner[R any] struct {
	Options
	stages Stages
	work   func(context.Context, int, *Batch) (R, error)
	began  time.Time

	mutex   sync.Mutex
	changed sync.Cond
	units   []*unit[R] // not yet committed, in order
}

func (r *runner[R]) update(change func()) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	change()
	r.changed.Broadcast()
}

// oldest waits until the first unit is done, and removes it. It returns nil when there is none.
func (r *runner[R]) oldest(ctx context.Context) (*unit[R], error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for ; len(r.units) > 0; r.changed.Wait() {
		if u := r.units[0]; u.done {
			r.units[0], r.units = nil, r.units[1:]
			r.changed.Broadcast()
			return u, nil
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
	}
	return nil, nil
}

// take waits for the first unit that nobody has taken. It returns nil when the run is over.
func (r *runner[R]) take(ctx context.Context) *unit[R] {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for ; ctx.Err() == nil; r.changed.Wait() {
		for _, u := range r.units[:min(len(r.units), lookahead*r.Workers)] {
			if u.done && u.err != nil {
				break
			}
			if !u.taken {
				u.taken = true
				return u
			}
		}
	}
	return nil
}

// follow puts more units of its stage after u.
func (r *runner[R]) follow(u *unit[R], plan *Plan, intervals []interval) {
	units := make([]*unit[R], len(intervals))
	for i, span := range intervals {
		units[i] = &unit[R]{stage: u.stage, plan: plan, interval: span}
	}
	r.update(func() { r.units = slices.Insert(r.units, slices.Index(r.units, u)+1, units...) })
}

// searcher is what a worker keeps from one unit to the next.
type searcher struct {
	number   int
	explorer *explorer
	maxCount int64
}

func (r *runner[R]) serve(ctx context.Context, worker int) {
	s := &searcher{number: worker, maxCount: 16}
	for u := r.take(ctx); u != nil; u = r.take(ctx) {
		if u.plan == nil {
			u.err = r.prepare(ctx, u)
		} else {
			u.err = r.search(ctx, u, s)
		}
		r.update(func() { u.done = true })
	}
}

func (r *runner[R]) prepare(ctx context.Context, u *unit[R]) error {
	plan, err := r.stages.Prepare(ctx, u.stage)
	if err != nil {
		return err
	}
	intervals, err := r.intervals(ctx, u.stage, plan)
	r.follow(u, plan, intervals)
	return err
}

// search finds the first batch of a unit, leaves the rest to anyone, and works on the batch.
func (r *runner[R]) search(ctx context.Context, u *unit[R], s *searcher) error {
	if s.explorer == nil || s.explorer.plan != u.plan {
		s.explorer = newExplorer(u.plan)
	}
	found, rest, err := s.explorer.explore(ctx, u.interval, s.maxCount, r.Workers > 1)
	if err != nil {
		return err
	}
	if r.follow(u, u.plan, rest); found.Count == 0 {
		return nil
	}
	u.batch = &Batch{Stage: u.stage, Diagram: found, Next: Position{u.stage, u.to}}
	if len(rest) > 0 {
		u.batch.Next.Path = rest[0].from
	} else if len(u.to) == 0 {
		u.batch.Next.Stage++
	}
	start := time.Now()
	u.result, err = r.work(ctx, s.number, u.batch)
	// A small batch that was quick says little, since handing it over is most of its time.
	// Nor does one that was slow: on a busy machine handing over takes longer than
	// batchTime, and to shrink batches then only makes more of it. A long run can afford longer ones.
	want := min(max(batchTime, start.Sub(r.began)/32), 16*batchTime)
	took := max(time.Since(start), want/8)
	if fits := int64(float64(found.Count) * float64(want) / float64(took)); took > 4*want || fits > s.maxCount {
		s.maxCount = min(max(fits, 1), maxBatch)
	}
	return err
}
