package eval_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/testera-go/testera/relational/core"
	"github.com/testera-go/testera/relational/eval"
)

var (
	root = core.NewRel(0, 1)
	next = core.NewRel(2, 2)
	key  = core.NewRel(3, 2)
)

// written gives a node a source.
func written(line int, text string, n *core.Node) *core.Node {
	sourced := *n
	sourced.Source = &core.Source{Pos: core.Pos{File: "list.als", Line: line, Column: 1}, Text: text}
	return &sourced
}

func cells() *core.Node { return core.New(core.Join, root, core.New(core.ReflexiveClosure, next)) }

func forEachCell(body func(c *core.Node) *core.Node) *core.Node {
	v := &core.Var{Name: "c", Arity: 1}
	return core.Bind(core.All, []*core.Var{v}, cells(), body(core.NewVariable(v)))
}

func keyOf(c *core.Node) *core.Node { return core.New(core.Total, core.New(core.Join, c, key)) }

// list returns a world that holds a list with the given keys, and its cells.
func list(keys ...int64) (*world, []eval.Atom) {
	w := &world{Evaluator: eval.New(relations)}
	atoms := make([]eval.Atom, len(keys), len(keys)+1)
	for i := range keys {
		atoms[i] = w.Object()
	}
	w.Table(eval.Read{Rel: root.Rel}).Add(atoms[0])
	for i, k := range keys {
		w.Table(eval.Read{Rel: next.Rel}).Set(atoms[i], append(atoms, eval.None)[i+1])
		w.Table(eval.Read{Rel: key.Rel}).Set(atoms[i], w.Int(k))
	}
	return w, atoms
}

func isSorted() *core.Node {
	acyclic := forEachCell(func(c *core.Node) *core.Node {
		return core.New(core.Not, core.New(core.In, c, core.New(core.Join, c, core.New(core.Closure, next))))
	})
	ordered := forEachCell(func(c *core.Node) *core.Node {
		following := core.New(core.Join, c, next)
		less := written(4, "c.key <= c.next.key", core.New(core.LessEq, written(4, "c.key", keyOf(c)), written(4, "c.next.key", keyOf(following))))
		return core.New(core.Implies, core.New(core.Some, following), less)
	})
	return written(1, "isSorted", core.New(core.And, written(2, "acyclic", acyclic), written(3, "ordered", ordered)))
}

func TestExplainNamesConjunctAndWitnesses(t *testing.T) {
	w, _ := list(1, 7, 5, 2)
	f := w.compile(t, isSorted())
	if holds, err := f.Holds(); holds || err != nil {
		t.Fatalf("Holds() = %v, %v", holds, err)
	}
	const want = "{{list.als:4:1 c.key <= c.next.key} [{list.als:1:1 isSorted} {list.als:3:1 ordered}] " +
		"[{c atom2}] [{c.key [[7]] false} {c.next.key [[5]] false}]}"
	if got := fmt.Sprint(*f.Explain()); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestExplainPicksOutTheDifferenceOfLongSets(t *testing.T) {
	w, _ := list(1, 2, 3, 9)
	keys := written(1, "keys", core.New(core.Join, cells(), key))
	f := w.compile(t, core.New(core.Equal, keys, core.New(core.Range, core.NewNumber(1), core.NewNumber(4))))
	const want = "[{keys [[1] [2] [3] [9]] false} {only on the left [[9]] false} {only on the right [[4]] false}]"
	if got := fmt.Sprint(f.Explain().Sides); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestErrorsHaveTheirPlace(t *testing.T) {
	zero := core.NewNumber(0)
	isZero := func(i *core.Node) *core.Node { return core.New(core.IntEqual, written(9, "", i), zero) }
	v := &core.Var{Name: "v", Arity: 1}
	for want, n := range map[string]*core.Node{
		"division by zero":  forEachCell(func(c *core.Node) *core.Node { return isZero(core.New(core.Divide, zero, keyOf(c))) }),
		"shift by -1":       forEachCell(func(c *core.Node) *core.Node { return isZero(core.New(core.ShiftLeft, zero, keyOf(c))) }),
		"all integers":      isZero(core.New(core.Count, core.New(core.Ints))),
		"too many integers": isZero(core.New(core.Count, core.New(core.Range, zero, core.NewNumber(1<<40)))),
		"bit width":         isZero(core.New(core.ShiftRightUnsigned, zero, zero)),
		"over sets":         written(9, "", core.Bind(core.SomeSubset, []*core.Var{v}, cells(), core.New(core.Some, core.NewVariable(v)))),
	} {
		w, _ := list(3, 0, -1)
		f, err := w.Compile(n)
		if err == nil {
			_, err = f.Holds()
		}
		if e := (*core.Error)(nil); !errors.As(err, &e) || e.Pos.Line != 9 || !strings.Contains(e.Message, want) {
			t.Errorf("got %v, want %q at line 9", err, want)
		}
		if holds, err := w.compile(t, core.New(core.Some, root)).Holds(); !holds || err != nil {
			t.Errorf("after %q, a sound formula gives %v, %v", want, holds, err)
		}
	}
}

// An atom's number may return with another meaning, in a table that looks unchanged.
func TestReleasedAtomsEndReuse(t *testing.T) {
	w, atoms := list(5, 5)
	f, mark := w.compile(t, isSorted()), w.Mark()
	for _, last := range []int64{9, 2, 1 << 40, -1 << 40} {
		w.Table(eval.Read{Rel: key.Rel}).Set(atoms[1], w.Int(last))
		if holds, _ := f.Holds(); holds != (last >= 5) {
			t.Errorf("5, %d: sorted is %v", last, holds)
		}
		w.Release(mark)
	}
}

// The states outnumber the slots that remember them, first recurring and then not.
func TestRememberedAnswersStayRight(t *testing.T) {
	w, atoms := list(0, 0, 0)
	f := w.compile(t, isSorted())
	for _, repeats := range []int{3, 1} {
		for state := range int64(30 * 30 * 30) {
			keys := []int64{state / 900, state / 30 % 30, state % 30}
			for range repeats {
				w.Table(eval.Read{Rel: key.Rel}).Clear()
				for i, k := range keys {
					w.Table(eval.Read{Rel: key.Rel}).Set(atoms[i], w.Int(k))
				}
				if holds, _ := f.Holds(); holds != slices.IsSorted(keys) {
					t.Fatalf("%v: sorted is %v", keys, holds)
				}
			}
		}
	}
}

func TestWarmEvaluationDoesNotAllocate(t *testing.T) {
	for _, length := range []int{5, 300} {
		w, atoms := list(make([]int64, length)...)
		f, k := w.compile(t, isSorted()), int64(0)
		allocations := testing.AllocsPerRun(100, func() {
			k = 1 - k
			w.Table(eval.Read{Rel: key.Rel}).Set(atoms[length-1], w.Int(k))
			if holds, err := f.Holds(); !holds || err != nil {
				t.Fatalf("Holds() = %v, %v", holds, err)
			}
		})
		if allocations != 0 {
			t.Errorf("a list of %d: %v allocations for each evaluation", length, allocations)
		}
	}
}

// BenchmarkSortedList judges a list of 10 cells whose keys recur too seldom to be remembered.
func BenchmarkSortedList(b *testing.B) {
	w, atoms := list(make([]int64, 10)...)
	f, keys := w.compile(b, isSorted()), w.Table(eval.Read{Rel: key.Rel})
	for i := int64(0); b.Loop(); i++ {
		keys.Set(atoms[7], w.Int(i/256%16))
		keys.Set(atoms[8], w.Int(16+i/16%16))
		keys.Set(atoms[9], w.Int(32+i%16))
		if holds, err := f.Holds(); !holds {
			b.Fatal("not sorted", err)
		}
	}
}
