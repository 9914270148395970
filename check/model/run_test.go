package model_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/testera-go/testera/check/model"
)

func counterAdapter(more ...model.Binding[*int]) *model.Adapter {
	return faultyCounter(func(*int) {}, more...)
}

// faultyCounter calls fault after each step down.
func faultyCounter(fault func(n *int), more ...model.Binding[*int]) *model.Adapter {
	return model.Adapt(func() *int { return new(int) }, append(more,
		model.OnCommand(func(n *int, _ up) { *n++ }),
		model.OnCommand(func(n *int, _ down) { *n--; fault(n) }),
		model.OnCall(func(n *int, _ get) int { return *n }))...)
}

func atTwo(fault func(n *int)) func(*int) {
	return func(n *int) {
		if *n == 2 {
			fault(n)
		}
	}
}

func TestFailuresAreShortest(t *testing.T) {
	release := make(chan struct{})
	defer close(release)
	path := []string{"up", "up", "up", "down"}
	skip := atTwo(func(n *int) { *n-- })
	for kind, c := range map[model.Kind]struct {
		adapter *model.Adapter
		steps   []string
	}{
		model.WrongResult: {faultyCounter(skip), append(path, "get returns 1")},
		model.WrongState:  {faultyCounter(skip, model.ReadState(func(n, state *int) { *state = *n })), path},
		model.Panic:       {faultyCounter(atTwo(func(*int) { panic("boom") })), path},
		model.Crash:       {faultyCounter(atTwo(func(*int) { runtime.Goexit() })), path},
		model.Hang:        {faultyCounter(atTwo(func(*int) { <-release })), path},
	} {
		t.Run(string(kind), func(t *testing.T) {
			wantFailure(t, counter(5).Traverse(t, c.adapter, fails, model.Timeout(time.Second)), kind, c.steps...)
			if kind == model.Hang || kind == model.Crash {
				return
			}
			for seed := range uint64(10) {
				report := counter(5).Run(t, c.adapter, fails, model.Seed(seed))
				wantFailure(t, report, kind, c.steps...)
				wantFailure(t, counter(5).Replay(t, c.adapter, report.Failure.Case, fails), kind, c.steps...)
			}
		})
	}
}

func TestEveryFaultOfATableIsCaught(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for range 30 {
		right := randomTable(rng, 2+rng.IntN(6))
		wrong := table{right.next, slices.Clone(right.out)}
		s := rng.IntN(len(wrong.out))
		wrong.out[s] = slices.Clone(wrong.out[s])
		wrong.out[s][rng.IntN(3)] ^= 1
		adapt := func(m table) *model.Adapter {
			return model.Adapt(func() *int { return new(int) }, model.OnCall(m.step))
		}

		wantSize(t, right.model().Traverse(t, adapt(right)), len(right.out), 3*len(right.out))
		right.model().Traverse(t, adapt(wrong), fails)
		right.model().Explore(t).Suite(model.Transitions).Run(t, adapt(wrong), fails)
	}
}

func TestRunsAreSeededAndWeighted(t *testing.T) {
	m := model.New(0)
	model.Command(m, func(*int, up) {}).Weight(9)
	model.Command(m, func(*int, down) {}).Weight(0)
	model.Command(m, func(*int, add) {}).Range("", 1, 50)
	adapter := counterAdapter(model.OnCommand(func(*int, add) {}))
	var logs [3]strings.Builder
	for i := range logs {
		m.Run(t, adapter, model.Cases(1), model.Seed(uint64(i/2)), model.Log(&logs[i]))
	}
	if logs[0].String() != logs[1].String() || logs[1].String() == logs[2].String() {
		t.Errorf("seeds 0, 0 and 1 give\n%s%s%s", &logs[0], &logs[1], &logs[2])
	}
	first := m.Run(t, adapter, model.Cases(50))
	if b := first.Branches; first.Steps != 5000 || b[1].Steps != 0 || b[2].Steps < 400 || b[2].Steps > 600 {
		t.Errorf("weights 9, 0 and 1 give %v", b)
	}
}

func TestFlakyFailureSaysSo(t *testing.T) {
	var once sync.Once
	report := counter(5).Run(t, faultyCounter(func(*int) { once.Do(func() { panic("once") }) }), fails)
	if f := report.Failure.Flaky; f == nil || f.Failures != 0 {
		t.Errorf("flakiness: %+v", f)
	}
}

func TestDistinguish(t *testing.T) {
	type impl struct{ n, downs int }
	adapter := func(more ...model.Binding[*impl]) *model.Adapter {
		return model.Adapt(func() *impl { return &impl{} }, append(more,
			model.OnCommand(func(c *impl, _ up) { c.n++ }),
			model.OnCommand(func(c *impl, _ down) { c.n, c.downs = c.n-1, (c.downs+1)%3 }),
			model.OnCall(func(c *impl, _ get) int { return c.n }))...)
	}
	wantSize(t, counter(1).Traverse(t, adapter()), 2, 4)
	wantSize(t, counter(1).Traverse(t, adapter(model.Distinguish(func(c *impl) any { return c }))), 6, 12)
}

func TestWrappedErrorsMatch(t *testing.T) {
	sentinel := errors.New("no")
	m := model.New(0)
	model.Call(m, func(*int, get) error { return sentinel })
	returning := func(err error) *model.Adapter {
		return model.Adapt(func() int { return 0 }, model.OnCall(func(int, get) error { return err }))
	}
	m.Traverse(t, returning(fmt.Errorf("wrapped: %w", sentinel)))
	m.Traverse(t, returning(errors.New("other")), fails)
	m.Traverse(t, returning(nil), fails)
}

// up adds 1 or 2, and the implementation does not say which until get.
func TestPossibleStatesAreTracked(t *testing.T) {
	m := model.New(0).Filter(func(n *int) bool { return *n < 8 })
	model.Command(m, func(n *int, _ up) { *n++ })
	model.Command(m, func(n *int, _ up) { *n += 2 })
	model.Call(m, func(n *int, _ get) int { return *n })
	adapter := func(step func() int) *model.Adapter {
		return model.Adapt(func() *int { return new(int) },
			model.OnCommand(func(n *int, _ up) { *n += step() }), model.OnCall(func(n *int, _ get) int { return *n }))
	}
	rng := rand.New(rand.NewPCG(5, 6))
	m.Run(t, adapter(func() int { return 1 + rng.IntN(2) }), model.Cases(10))
	m.Traverse(t, adapter(func() int { return 2 }))
	wantFailure(t, m.Run(t, adapter(func() int { return 3 }), fails), model.WrongResult, "up", "get returns 3")
}

func TestInternalActions(t *testing.T) {
	type expire struct{}
	m := counter(3)
	model.Internal(m, func(n *int, _ expire) { *n = 0 }).Optional().When("full", func(n *int, _ expire) bool { return *n == 3 })
	expiring := func(at int) *model.Adapter {
		return model.Adapt(func() *int { return new(int) },
			model.OnCommand(func(n *int, _ up) { *n = (*n + 1) % at }),
			model.OnCommand(func(n *int, _ down) { *n-- }), model.OnCall(func(n *int, _ get) int { return *n }))
	}
	m.Traverse(t, expiring(3))
	m.Traverse(t, expiring(4))
	m.Traverse(t, expiring(2), fails)
}

type (
	ping int
	pong int
)

// echo owes a pong for each ping, in order.
func echo() *model.Model[[]int] {
	m := model.New([]int{}).Accept("answered", func(s *[]int) bool { return len(*s) == 0 }).Filter(func(s *[]int) bool { return len(*s) < 3 })
	model.Command(m, func(s *[]int, x ping) { *s = append(*s, int(x)) }).Over(1, 2)
	model.Event(m, func(s *[]int, _ pong) { *s = (*s)[1:] }).Over(1, 2).
		When("the oldest ping", func(s *[]int, x pong) bool { return len(*s) > 0 && (*s)[0] == int(x) })
	return m
}

// echoAdapter answers on a goroutine, or within the call.
func echoAdapter(async bool, answer func(x ping, emit func(any))) *model.Adapter {
	type server struct {
		pings chan ping
		emit  func(any)
	}
	return model.Adapt(func() *server { return &server{pings: make(chan ping, 1000)} },
		model.OnEvents(func(s *server, emit func(any)) {
			s.emit = emit
			go func() {
				for x := range s.pings {
					answer(x, emit)
				}
			}()
		}),
		model.OnCommand(func(s *server, x ping) {
			if async {
				s.pings <- x
			} else {
				answer(x, s.emit)
			}
		}),
		model.OnClose(func(s *server) { close(s.pings) }))
}

func TestEvents(t *testing.T) {
	for _, async := range []bool{false, true} {
		right := echoAdapter(async, func(x ping, emit func(any)) { emit(pong(x)) })
		echo().Run(t, right, model.Cases(10))
		echo().Traverse(t, right)
		echo().Explore(t).Suite(model.Transitions).Run(t, right)
		model.Restrict(echo(), model.Sequence(pong(2), pong(1), pong(2))).Pursue(t, right)

		wrong := echoAdapter(async, func(_ ping, emit func(any)) { emit(pong(1)) })
		wantFailure(t, echo().Traverse(t, wrong, fails), model.WrongEvent, "ping(2)", "pong(1) is observed")
		mute := echoAdapter(async, func(ping, func(any)) {})
		wantFailure(t, echo().Traverse(t, mute, fails, model.Timeout(500*time.Millisecond)), model.Silence, "ping(1)")
	}
	twice := echoAdapter(false, func(x ping, emit func(any)) { emit(pong(x)); emit(pong(x)) })
	wantFailure(t, echo().Traverse(t, twice, fails), model.WrongEvent, "ping(1)", "pong(1) is observed", "pong(1) is observed")
}

// An event that comes during a call may have happened before the call took effect.
func TestEventDuringACall(t *testing.T) {
	type drop struct{}
	type server struct {
		owed []ping
		emit func(any)
	}
	m := echo()
	model.Command(m, func(s *[]int, _ drop) { *s = nil })
	m.Replay(t, model.Adapt(func() *server { return &server{} },
		model.OnEvents(func(s *server, emit func(any)) { s.emit = emit }),
		model.OnCommand(func(s *server, x ping) { s.owed = append(s.owed, x) }),
		model.OnCommand(func(s *server, _ drop) { s.emit(pong(s.owed[0])) })),
		model.Case{ping(1), ping(2), drop{}})
}

func TestPursue(t *testing.T) {
	type roll struct{}
	m := model.New(0).Accept("at 6", func(n *int) bool { return *n == 6 }).Filter(func(n *int) bool { return *n <= 6 })
	model.Choice(m, func(n *int, _ roll, pips int) { *n += pips }).Results(func(*int, roll) []int { return []int{1, 2, 4} })
	die := func(pips func() int) *model.Adapter {
		return model.Adapt(func() int { return 0 }, model.OnCall(func(int, roll) int { return pips() }))
	}
	if report := m.Pursue(t, die(func() int { return 1 })); report.Replans == 0 || report.Steps != 6 {
		t.Errorf("six ones take %v", report)
	}
	rng := rand.New(rand.NewPCG(7, 8))
	for range 20 {
		m.Pursue(t, die(func() int { return 1 << rng.IntN(3) }))
	}
	m.Pursue(t, die(func() int { return 4 }), model.Expect(model.Inconclusive))
	m.Pursue(t, die(func() int { return 3 }), fails)
	m.Replay(t, die(func() int { return 1 }), model.Case{model.Returns(roll{}, 2)}, model.Expect(model.Inconclusive))
}

func TestLostUpdateIsCaught(t *testing.T) {
	m := model.New(0).Filter(func(n *int) bool { return *n < 2 })
	model.Command(m, func(n *int, _ up) { *n++ })
	model.Call(m, func(n *int, _ get) int { return *n })
	adapter := func(increment func(*atomic.Int64)) *model.Adapter {
		return model.Adapt(func() *atomic.Int64 { return new(atomic.Int64) },
			model.OnCommand(func(n *atomic.Int64, _ up) { increment(n) }),
			model.OnCall(func(n *atomic.Int64, _ get) int { return int(n.Load()) }))
	}
	m.Concurrently(t, adapter(func(n *atomic.Int64) { runtime.Gosched(); n.Add(1) }))
	report := m.Concurrently(t, adapter(func(n *atomic.Int64) {
		old := n.Load()
		runtime.Gosched()
		n.Store(old + 1)
	}), fails, model.Repeats(1000))
	wantFailure(t, report, model.NotLinearizable, "up  (concurrent)", "up  (concurrent)", "get returns 1")

	if report := m.Concurrently(t, adapter(func(*atomic.Int64) { panic("boom") }), fails); report.Failure.Kind != model.Panic {
		t.Error(report)
	}
}

// recorder is a test whose failure is only noted.
type recorder struct {
	testing.TB
	errors []string
}

func (r *recorder) Error(args ...any)                 { r.errors = append(r.errors, fmt.Sprint(args...)) }
func (r *recorder) Errorf(format string, args ...any) { r.Error(fmt.Sprintf(format, args...)) }

func TestMistakesFailTheTest(t *testing.T) {
	type pair struct{ A, B int }
	with := func(declare func(m *model.Model[int])) func(testing.TB) {
		return func(t testing.TB) {
			m := model.New(0)
			declare(m)
			m.Explore(t)
		}
	}
	idle := func(*int, pair) {}
	for want, run := range map[string]func(testing.TB){
		"has no actions":          with(func(*model.Model[int]) {}),
		"a concrete type":         with(func(m *model.Model[int]) { model.Command(m, func(*int, int) {}) }),
		"Else belongs after":      with(func(m *model.Model[int]) { model.Command(m, idle).Else(model.None{}) }),
		"must say which values":   with(func(m *model.Model[int]) { model.Event(m, idle) }),
		"would accept any":        with(func(m *model.Model[int]) { model.Choice(m, func(*int, up, int) {}) }),
		"go with none of":         with(func(m *model.Model[int]) { model.Command(m, idle).Over(pair{}).Bound(2) }),
		"no value satisfies":      with(func(m *model.Model[int]) { model.Command(m, idle).Solve("A < B and B < A") }),
		"run_test.go":             with(func(m *model.Model[int]) { model.Command(m, idle).Solve("A < C") }),
		"Nope":                    with(func(m *model.Model[int]) { model.Command(m, idle).Range("Nope", 0, 1) }),
		"the model panicked":      with(func(m *model.Model[int]) { model.Command(m, func(n *int, _ up) { *n /= *n }) }),
		"nothing was checked":     func(t testing.TB) { counter(1).Run(t, counterAdapter(), model.Cases(0)) },
		"needs an OnCommand":      func(t testing.TB) { counter(1).Run(t, model.Adapt(func() int { return 0 })) },
		"the adapter is nil":      func(t testing.TB) { counter(1).Run(t, nil) },
		"accepting already":       func(t testing.TB) { counter(1).Pursue(t, counterAdapter()) },
		`"positive" is false`:     func(t testing.TB) { counter(1).Replay(t, counterAdapter(), model.Case{down{}}) },
		"stopped at a limit":      func(t testing.TB) { counter(endless).Traverse(t, counterAdapter(), model.MaxStates(9)) },
		"verdict should be":       func(t testing.TB) { counter(1).Run(t, counterAdapter(), fails) },
		"model.Case{up{}, down{}": func(t testing.TB) { counter(1).Run(t, faultyCounter(func(n *int) { *n = 7 })) },
	} {
		r := &recorder{TB: t}
		if run(r); len(r.errors) != 1 || !strings.Contains(r.errors[0], want) {
			t.Errorf("want an error with %q, got %q", want, r.errors)
		}
	}
}

func TestEndlessEventsEndTheWait(t *testing.T) {
	type tick struct{}
	m := model.New(0)
	model.Event(m, func(*int, tick) {})
	var running sync.WaitGroup
	defer running.Wait()
	report := m.Traverse(t, model.Adapt(func() chan bool { return make(chan bool) },
		model.OnEvents(func(stop chan bool, emit func(any)) {
			running.Add(1)
			go func() {
				defer running.Done()
				for {
					select {
					case <-stop:
						return
					case <-time.After(20 * time.Millisecond):
						emit(tick{})
					}
				}
			}()
		}),
		model.OnClose(func(stop chan bool) { close(stop) })))
	if report.Steps >= 1000 {
		t.Error(report)
	}
}
