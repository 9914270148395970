package search

import (
	"context"
	"slices"
)

const (
	// A sample has this many particles for each shard, which keeps their sizes within some tens of percent.
	particlesPerShard = 128
	minParticles      = 512
	// A census may take this much work for each shard, which is about what the sample would.
	censusWork, maxCensusWork = 4 << 20, 256 << 20
	// A shard takes this many pieces of each stage, in case inputs cost more in one part than in another.
	piecesPerShard = 2
)

// share returns the intervals of a stage that belong to a shard, and the
// particles in them. Every shard finds the same particles, with a bounded
// effort, and cuts them into pieces of equal weight. So they need not talk.
func (o *Options) share(ctx context.Context, stage int, plan *Plan) ([]interval, []particle, error) {
	shards := max(o.Shards, 1)
	if plan.empty.Load() {
		return nil, nil, nil
	}
	particles, exact, err := plan.census(ctx, int64(max(minParticles, 16*shards)), min(censusWork*int64(shards), maxCensusWork))
	if !exact && err == nil {
		particles, err = plan.sample(ctx, max(minParticles, particlesPerShard*shards))
	}
	if err != nil {
		return nil, nil, err
	}
	pieceWeight := totalWeight(particles) / float64(piecesPerShard*shards)
	var intervals []interval
	var own []particle
	var before float64
	inside := false
	for i, p := range particles {
		mine := (int(before/pieceWeight)+stage)%shards == o.Shard
		before += p.weight
		switch {
		case mine && i == 0:
			intervals = append(intervals, interval{})
		case mine && !inside:
			intervals = append(intervals, interval{from: p.path})
		case !mine && inside:
			intervals[len(intervals)-1].to = p.path
		}
		if inside = mine; mine {
			own = append(own, p)
		}
	}
	return intervals, own, nil
}

// intervals returns what is to be searched of a stage.
func (o *Options) intervals(ctx context.Context, stage int, plan *Plan) ([]interval, error) {
	if plan.empty.Load() {
		return nil, nil
	}
	intervals := []interval{{}}
	if o.Shards > 1 {
		var err error
		if intervals, _, err = o.share(ctx, stage, plan); err != nil {
			return nil, err
		}
	}
	if stage != o.From.Stage {
		return intervals, nil
	}
	if len(o.From.Path) > len(plan.cells) || slices.ContainsFunc(o.From.Path, func(value int32) bool { return value < 0 }) {
		return nil, errPosition
	}
	intervals = slices.DeleteFunc(intervals, func(span interval) bool {
		return len(span.to) > 0 && slices.Compare(span.to, o.From.Path) <= 0
	})
	if len(intervals) > 0 && slices.Compare(intervals[0].from, o.From.Path) < 0 {
		intervals[0].from = o.From.Path
	}
	return intervals, nil
}

// forecast has, for each stage, a sample of the solutions that a run is to find.
type forecast [][]particle

func (o *Options) forecast(ctx context.Context, stages Stages) (forecast, error) {
	f := make(forecast, stages.Count)
	for stage := range f {
		plan, err := stages.Prepare(ctx, stage)
		if err != nil {
			return nil, err
		}
		if _, f[stage], err = o.share(ctx, stage, plan); err != nil {
			return nil, err
		}
	}
	return f, nil
}

// done returns the fraction of the solutions that come before a position.
func (f forecast) done(at Position) float64 {
	var before, total float64
	for stage, particles := range f {
		for _, p := range particles {
			if total += p.weight; stage < at.Stage || stage == at.Stage && slices.Compare(p.path, at.Path) < 0 {
				before += p.weight
			}
		}
	}
	return before / max(total, 1)
}
