package model_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/testera-go/testera/check/model"
	"github.com/testera-go/testera/gen/render/svg"
)

type (
	up   struct{}
	down struct{}
	get  struct{}
	add  int
)

// counter counts from 0 to most.
func counter(most int) *model.Model[int] {
	m := model.New(0)
	model.Command(m, func(n *int, _ up) { *n++ }).When("below the top", func(n *int, _ up) bool { return *n < most })
	model.Command(m, func(n *int, _ down) { *n-- }).When("positive", func(n *int, _ down) bool { return *n > 0 })
	model.Call(m, func(n *int, _ get) int { return *n })
	return m
}

const endless = 1 << 30

func wantSize(t *testing.T, r *model.Report, states, transitions int) {
	t.Helper()
	if r.States != states || r.Transitions != transitions {
		t.Errorf("%d states and %d transitions, want %d and %d", r.States, r.Transitions, states, transitions)
	}
}

func wantFailure(t *testing.T, r *model.Report, kind model.Kind, steps ...string) {
	t.Helper()
	if r.Failure == nil || r.Failure.Kind != kind || !slices.Equal(r.Failure.Steps, steps) {
		t.Errorf("want a %s after %q, got %v", kind, steps, r)
	}
}

var fails = model.Expect(model.Failed)

func TestExploreLimits(t *testing.T) {
	wantSize(t, counter(4).Explore(t).Report, 5, 13)
	wantSize(t, counter(endless).Filter(func(n *int) bool { return *n < 5 }).Explore(t).Report, 5, 13)
	wantSize(t, counter(endless).Explore(t, model.MaxStates(5), model.Expect(model.Incomplete)).Report, 5, 13)
	wantSize(t, counter(endless).Explore(t, model.MaxDepth(4), model.Expect(model.Incomplete)).Report, 5, 13)
	// 0 to 3 are expanded, and 4 is the third even state.
	wantSize(t, counter(endless).Group(2, func(n *int) any { return *n % 2 }).Explore(t).Report, 5, 11)
}

func TestWeightsSpendTheLimit(t *testing.T) {
	build := func() *model.Model[[]int] {
		m := model.New([]int{}).Invariant("not twelve ones", func(s *[]int) bool { return len(*s) < 12 || slices.Contains(*s, 0) })
		model.Command(m, func(s *[]int, x add) { *s = append(*s, int(x)) }).Over(0, 1)
		return m
	}
	build().Explore(t, model.MaxStates(100), model.Expect(model.Incomplete))
	build().Weigh(func(s *[]int) float64 {
		return float64(strings.Count(fmt.Sprint(*s), "1") - 20*strings.Count(fmt.Sprint(*s), "0"))
	}).
		Explore(t, model.MaxStates(100), fails)
}

// Objects are made in any order, and only the set of them matters: the states are the partitions of 0 to 5.
func TestStatesThatDifferByIdentityAreOne(t *testing.T) {
	type bag struct{ items int }
	type state struct {
		bags  map[*bag]bool
		items int
	}
	m := model.New(state{bags: map[*bag]bool{}}).Filter(func(s *state) bool { return s.items <= 5 })
	model.Command(m, func(s *state, size add) {
		s.bags[&bag{int(size)}] = true
		s.items += int(size)
	}).Range("", 1, 5)
	if got := m.Explore(t).States; got != 1+1+2+3+5+7 {
		t.Errorf("%d states", got)
	}
}

func TestSharingTellsStatesApart(t *testing.T) {
	type share struct{}
	type state struct{ a, b *int }
	m := model.New(state{new(int), new(int)})
	model.Command(m, func(s *state, _ share) { s.b = s.a })
	model.Command(m, func(s *state, _ up) { *s.a = 1 })
	wantSize(t, m.Explore(t).Report, 4, 8)
}

func TestSafety(t *testing.T) {
	m := counter(9).Invariant("not 3", func(n *int) bool { return *n != 3 })
	wantFailure(t, m.Explore(t, fails).Report, model.BrokenInvariant, "up", "up", "up")
	wantFailure(t, m.Filter(func(n *int) bool { return *n < 3 }).Explore(t, fails).Report, model.BrokenInvariant, "up", "up", "up")
	wantFailure(t, counter(1).Invariant("positive", func(n *int) bool { return *n > 0 }).Explore(t, fails).Report, model.BrokenInvariant)

	m = counter(9)
	model.Command(m, func(n *int, x add) { *n = min(*n+int(x), 9) }).Over(5).
		Ensure("exact", func(before, after *int, x add, _ model.None) bool { return *after == *before+int(x) })
	wantFailure(t, m.Explore(t, fails).Report, model.BrokenPost, "add(5)", "add(5)")
}

func TestDeadEnds(t *testing.T) {
	jamming := func(most int) *model.Model[int] {
		m := model.New(0).Accept("zero", func(n *int) bool { return *n == 0 })
		model.Command(m, func(n *int, _ up) { *n++ }).When("below the top", func(n *int, _ up) bool { return *n < most })
		model.Command(m, func(n *int, _ down) { *n-- }).When("not jammed", func(n *int, _ down) bool { return *n == 1 || *n == 2 })
		return m
	}
	jamming(2).Explore(t)
	wantFailure(t, jamming(5).Explore(t, fails).Report, model.DeadEnd, "up", "up", "up")
	// What lies beyond the filter might lead back, so this is neither a failure nor a pass.
	jamming(endless).Filter(func(n *int) bool { return *n < 5 }).Explore(t, model.Expect(model.Incomplete))
}

// table is a random deterministic machine, in which input 0 leads towards state 0.
type table struct{ next, out [][]int }

type input int

func randomTable(rng *rand.Rand, states int) table {
	var m table
	for s := range states {
		m.next = append(m.next, []int{max(s-1, 0), (s + 1) % states, rng.IntN(states)})
		m.out = append(m.out, []int{rng.IntN(2), rng.IntN(2), rng.IntN(2)})
	}
	return m
}

func (m table) step(s *int, in input) (out int) {
	out, *s = m.out[*s][in], m.next[*s][in]
	return out
}

func (m table) model() *model.Model[int] {
	built := model.New(0).Accept("home", func(s *int) bool { return *s == 0 })
	model.Call(built, m.step).Over(0, 1, 2)
	return built
}

func TestSuitesCoverWhatTheySay(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 20 {
		states := 1 + rng.IntN(8)
		m := randomTable(rng, states)
		machine := m.model().Explore(t)
		for criterion, want := range map[model.Criterion]int{model.States: states, model.Transitions: 3 * states, model.Pairs: 9 * states} {
			type run struct {
				state int
				last  [2]int
			}
			seen := map[model.Criterion]map[any]bool{model.States: {0: true}, model.Transitions: {}, model.Pairs: {}}
			spy := model.Adapt(func() *run { return &run{last: [2]int{-1, -1}} },
				model.OnCall(func(r *run, in input) int {
					this := [2]int{r.state, int(in)}
					if seen[model.Transitions][this] = true; r.last[0] >= 0 {
						seen[model.Pairs][[2][2]int{r.last, this}] = true
					}
					out := m.step(&r.state, in)
					r.last, seen[model.States][r.state] = this, true
					return out
				}),
				model.OnClose(func(r *run) {
					if r.state != 0 {
						t.Errorf("a case ends in state %d", r.state)
					}
				}))
			machine.Suite(criterion).Run(t, spy, model.Expect(model.Passed, model.Vacuous))
			if got := len(seen[criterion]); got != want {
				t.Fatalf("criterion %d covers %d of %d in %v", criterion, got, want, m)
			}
		}
	}
}

func TestGroupedSuite(t *testing.T) {
	machine := counter(50).Group(0, func(n *int) any { return min(*n, 2) }).Explore(t)
	if suite := machine.Suite(model.Transitions); len(suite.Cases) != 1 || len(suite.Cases[0]) > 15 {
		t.Errorf("nine abstract transitions take %v", suite.Cases)
	}
	if dot := machine.DOT(); strings.Count(dot, "peripheries") != 3 {
		t.Errorf("want three abstract states in\n%s", dot)
	}
}

func TestClauses(t *testing.T) {
	type open struct{}
	m := counter(4)
	model.Call(m, func(*int, open) bool { return true }).
		When("at 1", func(n *int, _ open) bool { return *n == 1 }).
		Or("at 3", func(n *int, _ open) bool { return *n == 3 }).
		Or("at 7", func(n *int, _ open) bool { return *n == 7 }).Else(false).
		When("odd", func(n *int, _ open) bool { return *n%2 == 1 })
	suite := m.Explore(t).Suite(model.Clauses)
	if want := []string{"open: at 7 is never taken", `open: "odd" is never the first clause to be false`}; !slices.Equal(suite.Uncovered, want) {
		t.Errorf("uncovered: %q", suite.Uncovered)
	}
	highest := 0
	report := suite.Run(t, counterAdapter(
		model.OnCall(func(n *int, _ open) bool { return *n%2 == 1 }),
		model.ReadState(func(n, _ *int) { highest = max(highest, *n) })))
	if got := report.Unreached(); !slices.Equal(got, []string{"open: at 7"}) || highest != 4 {
		t.Errorf("the suite went up to %d, and missed %q", highest, got)
	}
}

func TestComposition(t *testing.T) {
	parity := func() *model.Model[bool] {
		m := model.New(false)
		model.Command(m, func(odd *bool, _ up) { *odd = !*odd })
		return m
	}
	wantSize(t, model.Compose(counter(2), parity()).Explore(t).Report, 6, 14)

	twice := model.New(0)
	model.Command(twice, func(n *int, _ up) { *n++ }).When("at most twice", func(n *int, _ up) bool { return *n < 2 })
	wantSize(t, model.Restrict(counter(endless), twice).Explore(t).Report, 6, 12)

	type door struct{ inside *int }
	type toggle struct{}
	outer, inner := model.New(door{}), counter(2)
	model.Nest(outer, inner, func(d *door) *int { return d.inside })
	model.Command(outer, func(d *door, _ toggle) {
		if d.inside == nil {
			d.inside = inner.Start()
		} else {
			d.inside = nil
		}
	})
	wantSize(t, outer.Explore(t).Report, 4, 11)
}

const awkward = "</script> \"quoted\" \\N `x` \n é"

type say string

func TestTextStaysText(t *testing.T) {
	m := model.New("")
	model.Call(m, func(s *string, text say) string { *s = string(text); return *s }).Over(awkward)
	machine := m.Explore(t)

	source, err := machine.Suite(model.Transitions).GoTest("TestSay", "m()", "adapter()")
	if want := fmt.Sprintf("model.Returns(say(%q), %[1]q),", awkward); err != nil || !strings.Contains(string(source), want) {
		t.Errorf("no %s in\n%s%v", want, source, err)
	}
	if err := svg.Available(); err != nil {
		t.Skip(err)
	}
	path := filepath.Join(t.TempDir(), "machine.svg")
	if err := machine.Draw(path); err != nil {
		t.Fatal(err)
	}
	if picture, _ := os.ReadFile(path); !strings.Contains(string(picture), `&lt;/script&gt; \&quot;quoted\&quot; \\N`) {
		t.Errorf("the label is changed:\n%s", picture)
	}
}

func TestResultWithNoLiteralIsLeftToTheModel(t *testing.T) {
	type reply struct {
		N   int
		Err error
	}
	m := model.New(0)
	model.Call(m, func(_ *int, x add) (r reply) {
		if r.N = int(x); x == 2 {
			r.Err = os.ErrClosed
		}
		return r
	}).Over(1, 2)
	source, err := m.Explore(t).Suite(model.Transitions).GoTest("TestAdd", "m()", "adapter()")
	if err != nil || !strings.Contains(string(source), "model.Returns(add(1), reply{N: 1}),") || !strings.Contains(string(source), "\tadd(2),") {
		t.Errorf("%s%v", source, err)
	}
}
