package model_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/testera-go/testera/check/model"
)

// offered returns the values of an action in a state that no action changes.
func offered[S any, A comparable](t *testing.T, state S, declare func(*model.Action[S, A, model.None])) map[A]bool {
	t.Helper()
	m, seen := model.New(state), map[A]bool{}
	declare(model.Command(m, func(_ *S, a A) { seen[a] = true }))
	if machine := m.Explore(t, model.Expect(model.Passed, model.Vacuous)); machine.Transitions != len(seen) {
		t.Errorf("%d transitions for %d values", machine.Transitions, len(seen))
	}
	return seen
}

func TestDomains(t *testing.T) {
	type put struct {
		key  string
		n    uint8
		keep bool
	}
	type action = model.Action[int, put, model.None]
	for want, declare := range map[int]func(*action){
		7 * 4 * 2: func(*action) {},
		2 * 6 * 2: func(a *action) { a.Domain("key", "x", "y").Bound(5) },
		1 * 3 * 2: func(a *action) { a.Domain("key", "x").Range("n", 200, 202) },
		5:         func(a *action) { a.AtMost(5) },
		2:         func(a *action) { a.Over(put{key: "x", n: 1}, put{keep: true}, put{key: "x", n: 1}) },
	} {
		if got := offered(t, 0, declare); len(got) != want {
			t.Errorf("want %d values, got %v", want, got)
		}
	}
}

func TestSolveAgreesWithALoop(t *testing.T) {
	type state struct {
		balance int
		owner   string
		fees    map[int]int
		banned  map[int]struct{}
		history []int
		unread  func()
	}
	type transfer struct {
		To, Amount int
		Who        string
	}
	for _, s := range []state{
		{balance: 37, owner: "eve", fees: map[int]int{1: 5, 2: 30, 4: 0}, banned: map[int]struct{}{4: {}, 9: {}}, history: []int{32, 0}},
		{balance: 8, owner: "bob", fees: map[int]int{3: -2}},
		{balance: -1, unread: func() {}},
	} {
		want := map[transfer]bool{}
		for to, fee := range s.fees {
			for amount := range 61 {
				if _, banned := s.banned[to]; !banned && amount+fee <= s.balance && !slices.Contains(s.history, amount) {
					want[transfer{to, amount, s.owner}] = true
				}
			}
		}
		got := offered(t, s, func(a *model.Action[state, transfer, model.None]) {
			a.Range("To", 0, 5).Range("Amount", 0, 60).Domain("Who", "bob", "eve").
				Solve("some fees[To] and To !in banned and Who = owner").
				Solve("plus[Amount, fees[To]] <= balance and Amount !in history.elems")
		})
		if !maps.Equal(got, want) {
			t.Errorf("in %v the solver gives %v, want %v", s, got, want)
		}
	}
}

// A purpose supplies the data that its model leaves open, from a million candidates.
func TestPurposeChoosesData(t *testing.T) {
	type deposit struct{ A, B, C int }
	m := model.New(0)
	model.Call(m, func(total *int, d deposit) int { *total += d.A + d.B + d.C; return *total })
	purpose := model.New(500).Accept("nothing is missing", func(missing *int) bool { return *missing == 0 })
	model.Command(purpose, func(missing *int, d deposit) { *missing -= d.A + d.B + d.C }).
		Range("A", 0, 100).Range("B", 0, 100).Range("C", 0, 100).
		Solve("plus[A, plus[B, C]] = (state > 290 implies 290 else state)").AtMost(1)
	adapter := model.Adapt(func() *int { return new(int) }, model.OnCall(func(total *int, d deposit) int { *total += d.A + d.B + d.C; return *total }))
	if report := model.Restrict(m, purpose).Pursue(t, adapter); report.Steps != 2 {
		t.Error(report)
	}
}

func TestFormulasAsConditions(t *testing.T) {
	type cell struct{ next *cell }
	type state struct{ head *cell }
	type knot struct{}
	m := model.New(state{}).Always("list[head, next]")
	model.Command(m, func(s *state, _ up) { s.head = &cell{s.head} })
	model.Command(m, func(s *state, _ knot) { s.head.next.next = s.head }).
		When("two cells", func(s *state, _ knot) bool { return s.head != nil && s.head.next != nil })
	wantFailure(t, m.Explore(t, fails).Report, model.BrokenInvariant, "up", "up", "knot")

	sets := model.New(map[int]struct{}{})
	model.Post[insert, bool](sets).Promise("now = was + action").Promise("result = True iff action !in was")
	adapter := func(limit int) *model.Adapter {
		return model.Adapt(func() map[int]struct{} { return map[int]struct{}{} },
			model.ReadState(func(s map[int]struct{}, state *map[int]struct{}) { *state = s }),
			model.OnCall(func(s map[int]struct{}, k insert) bool {
				_, had := s[int(k)]
				if len(s) < limit {
					s[int(k)] = struct{}{}
				}
				return !had
			}))
	}
	wantSize(t, sets.Traverse(t, adapter(4)), 16, 64)
	wantFailure(t, sets.Traverse(t, adapter(1), fails), model.BrokenPost, "insert(0) returns true", "insert(1) returns true")
}
