package model

import (
	"testing"

	"github.com/testera-go/testera/check/model/internal/spec"
)

// Run makes random test cases, each on a fresh implementation, and checks every
// step against the model. It needs no exploration, so the model may be endless.
// A failing case is shortened before it is reported.
//
// See [Seed], [Cases], [Steps] and [Action.Weight].
func (m *Model[S]) Run(t testing.TB, adapter *Adapter, options ...Option) *Report {
	t.Helper()
	complete, err := m.complete()
	return run(t, complete, err, adapter, options, func(r *runner) {
		detours, why := 0, ""
		for i := 0; i < r.cases && r.going(); i++ {
			if c := r.try((*trial).wander); c.detour != "" {
				detours, why = detours+1, c.detour
			}
		}
		if detours > 0 && detours == r.cases {
			r.report.stop(Inconclusive, "no case could be run to its end: %s", why)
		}
	})
}

// awaitOneIn says how often a random run waits for an event that is due when it
// could call. Mostly it calls, so that work piles up in the implementation.
const awaitOneIn = 4

func (c *trial) wander() {
	for len(c.trace) < c.steps && c.going() && c.catchUp() {
		offers := c.belief.Offers()
		var ok bool
		switch {
		case c.inbox != nil && c.belief.Owes() && (len(offers) == 0 || c.rng.IntN(awaitOneIn) == 0):
			_, ok = c.await()
		case len(offers) > 0:
			ok = c.call(c.pick(offers))
		default: // only an event that is not due can lead on
			events := c.inbox.wait(c.settle)
			ok = len(events) > 0 && c.observe(events)
		}
		if !ok {
			return
		}
	}
}

// pick chooses a rule by weight, and then any of its moves, which stand together.
func (r *runner) pick(moves []spec.Move) spec.Move {
	var chosen []spec.Move
	total := 0.0
	for len(moves) > 0 {
		rule, n := moves[0].Rule, 1
		for n < len(moves) && moves[n].Rule == rule {
			n++
		}
		if total += rule.Weight; chosen == nil || r.rng.Float64()*total < rule.Weight {
			chosen = moves[:n]
		}
		moves = moves[n:]
	}
	return chosen[r.rng.IntN(len(chosen))]
}
