package testera_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/testera-go/testera"
)

type Tree struct {
	left, right *Tree
	key         int
}

func (t *Tree) String() string {
	if t == nil {
		return "."
	}
	return fmt.Sprintf("(%v %d %v)", t.left, t.key, t.right)
}

func (t *Tree) Contains(k int) bool {
	switch {
	case t == nil || k == t.key:
		return t != nil
	case k < t.key:
		return t.left.Contains(k)
	}
	return t.right.Contains(k)
}

var searchTree = testera.Options(
	testera.Definitions(`fun keys[t: Tree]: set Int { t.*(left + right).key }`),
	testera.Invariant[Tree]("all k: keys[left] | k < key"),
	testera.Invariant[Tree]("all k: keys[right] | k > key"),
)

func ExampleAll() {
	// In a test, pass its t in place of nil.
	for tree := range testera.All[*Tree](nil, searchTree, testera.Range("Tree.key", 1, 2)) {
		fmt.Println(tree)
	}
	// Unordered output:
	// (. 1 .)
	// (. 2 .)
	// (. 1 (. 2 .))
	// ((. 1 .) 2 .)
}

func ExampleAll_parameters() {
	type window struct {
		xs []int
		i  int
	}
	for w := range testera.All[window](nil, testera.Bound(2), testera.Range("xs", 0, 1), testera.Pre("xs[i] = 1")) {
		fmt.Println(w.xs, w.i)
	}
	// Unordered output:
	// [1] 0
	// [0 1] 1
	// [1 0] 0
	// [1 1] 0
	// [1 1] 1
}

func ExampleCheck() {
	_ = func(t *testing.T) { // func TestContains
		type args struct {
			this *Tree
			k    int
		}
		testera.Check(t, func(a args) bool { return a.this.Contains(a.k) },
			searchTree, testera.Bound(6),
			testera.Post("result = True iff k in keys[this]"),
			testera.Modifies("nothing"))
	}
}

func ExampleAssert() {
	_ = func(t *testing.T) { // func TestSort
		testera.CheckVoid(t, slices.Sort[[]int], testera.Bound(6),
			testera.Assert(func(old, now []int) bool {
				return slices.Equal(now, slices.Sorted(slices.Values(old)))
			}))
	}
}

func ExampleLoad() {
	// The options are not needed to load, but with them each input is checked.
	for id, tree := range testera.Load[*Tree](nil, "testdata/trees.jsonl", searchTree) {
		fmt.Println(id, tree)
	}
	// Output:
	// a (. 1 .)
	// b ((. 1 .) 2 .)
}

func ExampleFuzz() {
	_ = func(f *testing.F) { // func FuzzContains
		testera.Fuzz(f, func(t *testing.T, tree *Tree) {
			if !tree.Contains(tree.key) {
				t.Error("the root's key is missing")
			}
		}, searchTree, testera.Bound(10))
	}
}

func ExampleBench() {
	_ = func(b *testing.B) { // func BenchmarkContains
		testera.Bench(b, func(tree *Tree) bool { return tree.Contains(0) }, searchTree, testera.Bound(6))
	}
}
