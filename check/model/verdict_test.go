package model_test

import (
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/testera-go/testera/check/model"
)

type flip struct{}

// coin adds up flips, each of which may be any of the sides.
func coin(sides ...int) *model.Model[int] {
	m := model.New(0).Filter(func(n *int) bool { return *n <= 4 })
	model.Choice(m, func(n *int, _ flip, side int) { *n += side }).Results(func(*int, flip) []int { return sides })
	return m
}

func coinAdapter(toss func() int) *model.Adapter {
	return model.Adapt(func() int { return 0 }, model.OnCall(func(int, flip) int { return toss() }))
}

func always(side int) func() int { return func() int { return side } }

// The same step is a fault against a composed model, and only a detour against a scenario.
func TestComposedModelsBindAndScenariosSteer(t *testing.T) {
	both, steered := model.Compose(coin(1, 2), coin(2, 3)), model.Restrict(coin(1, 2), coin(2, 3))
	wantSize(t, both.Explore(t).Report, 3, 2)
	wantSize(t, steered.Explore(t).Report, 3, 2)
	for side, want := range map[int][2]model.Verdict{
		1: {model.Failed, model.Inconclusive}, 2: {model.Passed, model.Passed}, 3: {model.Failed, model.Failed},
	} {
		both.Run(t, coinAdapter(always(side)), model.Cases(2), model.Expect(want[0]))
		steered.Run(t, coinAdapter(always(side)), model.Cases(2), model.Expect(want[1]))
	}

	tosses := 0
	report := steered.Run(t, coinAdapter(func() int { tosses++; return min(tosses, 2) }), model.Cases(3), model.Steps(5))
	if report.Detours != 1 || report.Steps != 11 {
		t.Errorf("one case of three strays at its first step: %v", report)
	}
}

func TestCompositionKeepsTheGrouping(t *testing.T) {
	grouped := counter(9).Group(0, func(n *int) any { return *n > 0 })
	if dot := model.Compose(coin(1), grouped).Explore(t).DOT(); strings.Count(dot, "peripheries") != 2 {
		t.Errorf("want two abstract states in\n%s", dot)
	}
}

func TestStateThatDoesNotRecurIsInconclusive(t *testing.T) {
	m := coin(0, 1)
	model.Command(m, func(*int, up) {})
	tosses := 0
	m.Traverse(t, model.Adapt(func() int { return 0 },
		model.OnCommand(func(int, up) {}),
		model.OnCall(func(int, flip) int { tosses++; return 1 / tosses })), model.Tries(3), model.Expect(model.Inconclusive))
}

func TestPlanBeyondALimitIsIncomplete(t *testing.T) {
	m := counter(endless).Accept("at 50", func(n *int) bool { return *n == 50 })
	m.Pursue(t, counterAdapter())
	m.Pursue(t, counterAdapter(), model.MaxStates(10), model.Expect(model.Incomplete))
	m.Pursue(t, counterAdapter(), model.Steps(10), model.Tries(1), model.Expect(model.Inconclusive))
}

// due is a test whose deadline has come.
type due struct{ testing.TB }

func (due) Deadline() (time.Time, bool) { return time.Now(), true }

func TestDeadlineIsIncomplete(t *testing.T) {
	incomplete := model.Expect(model.Incomplete)
	counter(endless).Run(due{t}, counterAdapter(), model.Steps(endless), incomplete)
	counter(endless).Traverse(due{t}, counterAdapter(), incomplete)
	counter(endless).Explore(due{t}, incomplete)
}

func TestOpenStateShowsALostUpdate(t *testing.T) {
	m := model.New(0).Filter(func(n *int) bool { return *n < 1 })
	model.Command(m, func(n *int, _ up) { *n++ })
	adapter := func(increment func(*atomic.Int64)) *model.Adapter {
		return model.Adapt(func() *atomic.Int64 { return new(atomic.Int64) },
			model.OnCommand(func(n *atomic.Int64, _ up) { increment(n) }),
			model.ReadState(func(n *atomic.Int64, state *int) { *state = int(n.Load()) }))
	}
	m.Concurrently(t, adapter(func(n *atomic.Int64) { n.Add(1) }), model.Width(4))
	report := m.Concurrently(t, adapter(func(n *atomic.Int64) {
		old := n.Load()
		runtime.Gosched()
		n.Store(old + 1)
	}), fails, model.Repeats(1000))
	if report.Failure != nil && !strings.HasSuffix(report.Failure.Message, "the state read back, 1") {
		t.Error(report)
	}
	m.Concurrently(t, adapter(func(n *atomic.Int64) { n.Add(1) }), model.Width(1), model.Expect(model.Vacuous))
}
