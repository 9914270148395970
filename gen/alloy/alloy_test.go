package alloy

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/testera-go/testera/gen/export"
	"github.com/testera-go/testera/gen/search"
	"github.com/testera-go/testera/relational"
)

func load(t *testing.T, text string) *relational.Model {
	t.Helper()
	path := filepath.Join(t.TempDir(), "model.als")
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	m, err := relational.LoadModel(path)
	if err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	return m
}

func newTask(t *testing.T, m *relational.Model, command int) *Task {
	t.Helper()
	task, err := NewTask(m, m.Commands[command])
	if err != nil {
		t.Fatal(err)
	}
	return task
}

func newSpace(t *testing.T, task *Task) *Space {
	t.Helper()
	space, err := task.NewSpace(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return space
}

// list returns the JSON of each instance.
func list(t *testing.T, source export.Source) (lines []string) {
	t.Helper()
	err := source.Each(t.Context(), func(in export.Input) error {
		lines = append(lines, string(in.JSON))
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return lines
}

// expectCount checks the number of classes, and that the solver agrees on whether there is any.
func expectCount(t *testing.T, text string, want int64) {
	t.Helper()
	task := newTask(t, load(t, text), 0)
	if got, err := newSpace(t, task).Source(search.Options{}).Count(t.Context()); got != want || err != nil {
		t.Errorf("%d instances (%v), want %d, of\n%s", got, err, want, text)
	}
	if first, err := task.First(t.Context()); (first != nil) != (want > 0) || err != nil {
		t.Errorf("the first instance is %v (%v), of %d, of\n%s", first, err, want, text)
	}
}

const graphs = "sig N { adj: set N } fact { adj = ~adj and no adj & iden }\n"

func TestKnownSequences(t *testing.T) {
	for text, want := range map[string]int64{
		graphs + "run {} for exactly 7 N": 1044,
		graphs + "run {} for 5 N":         1 + 1 + 2 + 4 + 11 + 34,
		graphs + "run { all n: N | #n.adj = 3 and N in n.*adj } for exactly 10 N":                            19,
		graphs + "run { some red: set N | no red.adj & red and adj[N - red] in red } for exactly 6 N":        35,
		graphs + "pred rooted[root: N] {} run rooted for exactly 5 N":                                        90,
		"sig N { r: set N } fact { r.r in r and no r & iden } run {} for exactly 6 N":                        318,
		"sig N { r: one N } run {} for exactly 8 N":                                                          951,
		"sig N { r: disj one N } run {} for exactly 20 N":                                                    627,
		"sig N { r: N -> one N } fact { all a, b, c: N | a.r[b].r[c] = a.r[b.r[c]] } run {} for exactly 4 N": 188,
		"sig Row { marks: set Column } sig Column {} run {} for exactly 4 Row, exactly 4 Column":             317,
		"sig V {} sig E { from, to: V } run {} for exactly 4 V, exactly 2 E":                                 11,
	} {
		expectCount(t, text, want)
	}
}

func TestScopeRules(t *testing.T) {
	for text, want := range map[string]int64{
		"sig A {} run {}":                                                                                4,
		"sig A {} run {} for 2 Int":                                                                      4,
		"sig A {} run {} for 0":                                                                          1,
		"lone sig A {} run {} for 5":                                                                     2,
		"some sig A {} run {} for 5":                                                                     5,
		"sig A {} sig B in A {} run {} for 2":                                                            6,
		"sig A {} sig B extends A {} run {} for 3 but 1 B":                                               7,
		"sig A {} sig B extends A {} run {} for 2 A, exactly 3 B":                                        1,
		"sig A {} one sig B, C, D, E extends A {} run {} for 2":                                          1,
		"abstract sig A {} run {} for 2":                                                                 3,
		"abstract sig A {} sig B, C extends A {} run {} for 2 B, 3 C":                                    12,
		"abstract sig A {} sig B, C extends A {} run {} for 3 A, 2 B":                                    6,
		"abstract sig A {} sig B, C extends A {} run {} for 3 but 2 B":                                   6,
		"abstract sig A {} sig B, C extends A {} run {} for 2":                                           6,
		"abstract sig A {} sig B, C extends A {} run {} for exactly 4 A":                                 5,
		"enum E { X, Y, Z } one sig A { e: E } run { A.e in X.nexts }":                                   2,
		"open util/ordering[A] sig A {} run {} for 0":                                                    0,
		"open util/ordering[A] sig A {} sig B extends A {} run {} for 0":                                 1,
		"open util/ordering[A] sig A {} run {} for 5":                                                    1,
		"open util/ordering[A] sig A {} sig B extends A {} run {} for 3":                                 8,
		"open util/ordering[A] sig A {} one sig B, C extends A {} run {} for 4":                          12,
		"open util/ordering[B] sig A {} sig B extends A {} run {} for 4 but 2 B":                         3,
		"open util/ordering[A] as a open util/ordering[B] as b sig A {} sig B extends A {} run {} for 3": 6,
		"one sig A { i: Int } run {}":                                                                    16,
		"one sig A { i: Int } run {} for 6 Int":                                                          64,
		"one sig A { i: lone Int } run {} for 0 Int":                                                     1,
		"one sig A { s: seq A } run {}":                                                                  5,
		"one sig A { s: seq A } run {} for 2":                                                            3,
		"one sig A { s: seq A } run {} for 20":                                                           8,
		"one sig A { s: seq A } run {} for 2 but 6 seq":                                                  7,
		"one sig A { u: univ } run {} for 2 Int":                                                         5,
		`one sig A { s: String } run { A.s != "a" or A.s != "b" }`:                                       2,
		`one sig A { s: String } run { A.s != "a" } for 3 but exactly 4 String`:                          3,
	} {
		expectCount(t, text, want)
	}
}

// The verdicts are those of the Alloy Analyzer 6 when it prevents overflows.
func TestOverflows(t *testing.T) {
	for formula, want := range map[string]int64{
		"plus[A.v, 1] > A.v":                          15,
		"not plus[A.v, 1] > A.v":                      0,
		"A.v = 7 or plus[A.v, 1] = 0":                 2,
		"plus[A.v, 1] != 3":                           14,
		"no plus[A.v, 1] & 3":                         14,
		"A.v != 20":                                   0,
		"div[4, A.v] < 7":                             15,
		"#Int > 0":                                    0,
		"#{ i: Int | plus[i, 1] < i } = 0":            16,
		"all i: Int | plus[i, 1] > i":                 16,
		"all i: Int - 0 | plus[i, 1] > i":             0,
		"some i: Int | plus[i, 1] < i":                0,
		"no i: Int | plus[i, 1] < i":                  16,
		"all i: Int | some j: Int | plus[j, 1] = i":   0,
		"A.v = 7 and (plus[A.v, 1] > 0 implies no A)": 1,
		"A.v = 7 and (plus[A.v, 1] < 0 iff no A)":     1,
	} {
		expectCount(t, "one sig A { v: Int } run { "+formula+" }", want)
	}
}

func TestSaysWhenAnInstanceNeedsAnOverflow(t *testing.T) {
	m := load(t, `one sig A { v, w: Int }
		check { A.w = plus[A.v, 1] implies A.w > A.v }
		check { A.v = 2 and A.w = plus[A.v, 1] implies A.w > 3 }`)
	for command, want := range []bool{true, false} {
		if first, err := newTask(t, m, command).First(t.Context()); err != nil || first == nil || first.NeedsOverflow != want {
			t.Errorf("command %d: got %+v, %v; want NeedsOverflow %v", command, first, err, want)
		}
	}
}

func TestWitnessesNeverMakeInstancesDiffer(t *testing.T) {
	for command, want := range map[string]int64{
		"run { some a, b: A | a != b }":                                2,
		"run { some s: set A | some s }":                               3,
		"run { some r: A one -> one A | no r & iden }":                 3,
		"run { all a: A | some s: set A - a | #s = 2 }":                2,
		"run { one A or some a: A, s: lone A - a | #(A - a - s) = 2 }": 2,
		"check { all s: set A | lone s }":                              2,
		"check { (all s: set A | lone s) and (all a: A | a in A) }":    2,
		"run { (all s: set A | lone s) implies no A }":                 3,
	} {
		expectCount(t, "sig A {} "+command, want)
	}
}

func TestRefusals(t *testing.T) {
	for text, want := range map[string]string{
		"sig A {}\nrun { all s: set A | lone s }":                 "model.als:2:7: s ranges over sets or relations and cannot be skolemized",
		"sig A {} run { all a, b: A | some s: set A | a in s }":   "cannot be skolemized",
		"sig A {} run { (some s: set A | one s) iff some A }":     "cannot be skolemized",
		"sig A {} run { some { a: A | some s: set A | a in s } }": "cannot be skolemized",
		"sig A, B {} run {} for 2 A":                              "sig B needs a scope",
		"one sig A {} run {} for 2 A":                             `it is declared "one"`,
		"lone sig A {} run {} for 2 A":                            `it is declared "lone"`,
		"some sig A {} run {} for 0 A":                            `it is declared "some"`,
		"sig A {} sig B in A {} run {} for 3 but 2 B":             "subset sig",
		"sig A {} run {} for 2 A, 3 A":                            "already has another",
		"enum E { X } run {} for 2 E":                             "enum",
		"sig A {} run {} for 3 but 2 String":                      "must be exact",
		"sig A {} run {} for 3 but 8 seq":                         "needs wider integers",
		"sig A {} run {} for 3 but 30 Int":                        "the limit is 14",
		"sig A {} run {} for 2000000000":                          "over the limit of 10000",
		"sig A, B {} run {} for 6000":                             "limit of 10000 atoms",
		"sig A { r: A -> A -> A } run {} for 5000":                "of them in A.r; the limit is 1000000",
		"sig A {} run { some A -> A -> A -> A } for 60":           "too large to translate",
		"sig A {} sig B extends A {} run {} for 10000 but 5000 B": "too large to translate",
		"sig A {} run {} for 65":                                  "65 interchangeable atoms",
	} {
		m := load(t, text)
		task, err := NewTask(m, m.Commands[0])
		if err == nil {
			_, err = task.NewSpace(t.Context())
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func TestForcedTuplesAreConstants(t *testing.T) {
	task := newTask(t, load(t, `open util/ordering[N] sig N { r: set N, s: set N }
		fact { r = next and all n: N | n.s in n.r }
		run { all a, b, c: N | b in a.r and c in b.s implies a not in c.s } for 30`), 0)
	b, err := task.build(t.Context(), true)
	if err != nil {
		t.Fatal(err)
	}
	if len(b.lits) != 29 {
		t.Errorf("%d variables, want 29", len(b.lits))
	}
}

func TestEveryWayToRunGivesTheSameList(t *testing.T) {
	space := newSpace(t, newTask(t, load(t, graphs+"sig Red in N {} run {} for 4 N"), 0))
	want := list(t, space.Source(search.Options{Workers: 1}))
	if got := list(t, space.Source(search.Options{Workers: 5})); !slices.Equal(got, want) {
		t.Error("workers change the list")
	}
	var shared []string
	for shard := range 3 {
		shared = append(shared, list(t, space.Source(search.Options{Shard: shard, Shards: 3}))...)
	}
	if !slices.Equal(slices.Sorted(slices.Values(shared)), slices.Sorted(slices.Values(want))) {
		t.Errorf("the shards have %d instances, which are not the %d of one run", len(shared), len(want))
	}
	solutions, complete := census(t.Context(), space.question, new(atomic.Int64))
	counted := list(t, func(ctx context.Context, yield func(export.Batch) error) error {
		return space.yieldAll(ctx, solutions, yield)
	})
	if !complete || !slices.Equal(counted, want) {
		t.Errorf("the census has %d instances (complete: %v), which are not the %d of the search", len(counted), complete, len(want))
	}
	if !slices.IsSortedFunc(want, func(a, b string) int {
		return strings.Count(a[:strings.Index(a, "Red")], "$") - strings.Count(b[:strings.Index(b, "Red")], "$")
	}) {
		t.Error("smaller instances do not come first")
	}
}

// Sixteen pigeons do not fit in fifteen holes, and with both ordered no solver sees that soon.
func TestStopsWhenCancelled(t *testing.T) {
	task := newTask(t, load(t, "open util/ordering[P] open util/ordering[H] sig P { h: disj one H } sig H {} run {} for 16 P, 15 H"), 0)
	space := newSpace(t, task)
	ctx, cancel := context.WithTimeout(t.Context(), 3*censusDelay)
	defer cancel()
	if _, err := space.Source(search.Options{}).Count(ctx); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("Count: %v", err)
	}
	if _, err := task.First(ctx); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("First: %v", err)
	}
}

func TestFingerprintFollowsMeaning(t *testing.T) {
	of := func(comment, fact string, scope int) string {
		return newTask(t, load(t, fmt.Sprintf("%s\nsig A { r: set A } fact { %s } run {} for %d", comment, fact, scope)), 0).Fingerprint()
	}
	plain := of("", "all a, b: A | a in b.r", 3)
	if of("-- a comment", "all a, b: A | a in b.r", 3) != plain {
		t.Error("a comment changes the fingerprint")
	}
	if of("", "all a, b: A | a in a.r", 3) == plain || of("", "all a, b: A | a in b.r", 4) == plain {
		t.Error("a fact or a scope does not change the fingerprint")
	}
}
