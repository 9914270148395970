package relational_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/testera-go/testera/internal/reference"
	"github.com/testera-go/testera/relational/core"
)

const (
	nodes = 3
	null  = -1
)

const shapeWorld = `
	sig node = n0, n1, n2
	field node.a node =
	field node.b node =
	field node.up node =
	field node.key Int =
	field node.kids Int,node =
	param root node =
	param tail node =
	param xs Int,Int =
	param ys Int,Int =
	param ns Int,node =
`

// graph holds the parts of shapeWorld by name. A field has a value for each node, and kids has two.
type graph map[string][]int

// parts gives the length of each part, and the least and greatest of its values.
var parts = map[string][3]int{
	"root": {1, null, 0}, "tail": {1, null, nodes - 1}, "key": {nodes, 0, 2}, "kids": {2 * nodes, null, nodes - 1},
	"a": {nodes, null, nodes - 1}, "b": {nodes, null, nodes - 1}, "up": {nodes, null, nodes - 1},
	"xs": {4, null, 2}, "ys": {3, null, 2}, "ns": {3, null, nodes - 1},
}

// slice returns the values of a part up to the first null.
func (g graph) slice(name string) []int {
	return g[name][:slices.Index(append(slices.Clip(g[name]), null), null)]
}

func (g graph) keys() (keys []int) {
	for _, n := range g.slice("ns") {
		keys = append(keys, g["key"][n])
	}
	return keys
}

// successors lists what the fields of n point at, with repeats.
func (g graph) successors(n int, fields string) (all []int) {
	for field := range strings.FieldsSeq(fields) {
		width := len(g[field]) / nodes
		all = append(all, g[field][n*width:(n+1)*width]...)
	}
	return slices.DeleteFunc(all, func(m int) bool { return m == null })
}

// unfold lists the nodes on every path from n, with repeats. It gives up on a path that is long enough to be a cycle.
func (g graph) unfold(n int, fields string, depth int) (visits []int, cyclic bool) {
	if n == null || depth > nodes {
		return nil, n != null
	}
	visits = []int{n}
	for _, m := range g.successors(n, fields) {
		below, loops := g.unfold(m, fields, depth+1)
		visits, cyclic = append(visits, below...), cyclic || loops
	}
	return visits, cyclic
}

func (g graph) root() int { return g["root"][0] }

func (g graph) isDAG(fields string) bool {
	_, cyclic := g.unfold(g.root(), fields, 0)
	return !cyclic
}

func (g graph) isTree(fields string) bool {
	visits, _ := g.unfold(g.root(), fields, 0)
	return distinct(visits)
}

func distinct(xs []int) bool { return len(slices.Compact(slices.Sorted(slices.Values(xs)))) == len(xs) }

func (g graph) everyEdge(fields string, holds func(from, to int) bool) bool {
	visits, _ := g.unfold(g.root(), fields, 0)
	for _, n := range visits {
		if slices.ContainsFunc(g.successors(n, fields), func(m int) bool { return !holds(n, m) }) {
			return false
		}
	}
	return true
}

func (g graph) pointsBack(fields, back string) bool {
	return g.everyEdge(fields, func(from, to int) bool { return g[back][to] == from })
}

func (g graph) hasParents(fields, back string) bool {
	return g.root() == null || g[back][g.root()] == null && g.pointsBack(fields, back)
}

func (g graph) isRing() bool {
	visits, _ := g.unfold(g.root(), "a", 0)
	return g.root() == null || slices.Contains(visits[1:], g.root())
}

func (g graph) endsAtTail() bool {
	visits, cyclic := g.unfold(g.root(), "a", 0)
	return !cyclic && append([]int{null}, visits...)[len(visits)] == g["tail"][0]
}

// listKeys returns the keys from the root on, up to the end or the return to the root.
func (g graph) listKeys() (keys []int) {
	visits, _ := g.unfold(g.root(), "a", 0)
	for i, n := range visits {
		if i > 0 && n == g.root() {
			break
		}
		keys = append(keys, g["key"][n])
	}
	return keys
}

func (g graph) inOrder(n int) []int {
	if n == null {
		return nil
	}
	return slices.Concat(g.inOrder(g["a"][n]), []int{g["key"][n]}, g.inOrder(g["b"][n]))
}

func (g graph) height(n int) int {
	if n == null {
		return 0
	}
	return 1 + max(g.height(g["a"][n]), g.height(g["b"][n]))
}

func ascends(xs []int) bool { return slices.IsSorted(xs) && distinct(xs) }

func isHeap(xs []int, sign int) bool {
	for i := range xs {
		for child := 2*i + 1; child <= 2*i+2 && child < len(xs); child++ {
			if sign*xs[child] < sign*xs[i] {
				return false
			}
		}
	}
	return true
}

func (g graph) isHeap(sign int) bool {
	return g.everyEdge("a", func(from, to int) bool { return sign*g["key"][from] <= sign*g["key"][to] })
}

var shapes = map[string]func(graph) bool{
	"list[root, a]":                  func(g graph) bool { return g.isDAG("a") },
	"list[root, tail, a]":            graph.endsAtTail,
	"ring[root, a]":                  graph.isRing,
	"doublyLinked[root, a, b]":       func(g graph) bool { return g.isDAG("a") && g.hasParents("a", "b") },
	"doublyLinked[root, tail, a, b]": func(g graph) bool { return g.endsAtTail() && g.hasParents("a", "b") },
	"doublyLinkedRing[root, a, b]":   func(g graph) bool { return g.isRing() && g.pointsBack("a", "b") },
	"dag[root, a + b]":               func(g graph) bool { return g.isDAG("a b") },
	"dag[root, kids]":                func(g graph) bool { return g.isDAG("kids") },
	"tree[root, a, b]":               func(g graph) bool { return g.isTree("a b") },
	"tree[root, a + b + up]":         func(g graph) bool { return g.isTree("a b up") },
	"tree[root, kids]":               func(g graph) bool { return g.isTree("kids") },
	"parentLinks[root, a, b, up]":    func(g graph) bool { return g.hasParents("a b", "up") },
	"parentLinks[root, kids, up]":    func(g graph) bool { return g.hasParents("kids", "up") },
	"sorted[xs]":                     func(g graph) bool { return slices.IsSorted(g.slice("xs")) },
	"sorted[ns, key]":                func(g graph) bool { return slices.IsSorted(g.keys()) },
	"sorted[root, a, key]":           func(g graph) bool { return slices.IsSorted(g.listKeys()) },
	"strictlySorted[xs]":             func(g graph) bool { return ascends(g.slice("xs")) },
	"strictlySorted[ns, key]":        func(g graph) bool { return ascends(g.keys()) },
	"strictlySorted[root, a, key]":   func(g graph) bool { return ascends(g.listKeys()) },
	"heapOrder[xs]":                  func(g graph) bool { return isHeap(g.slice("xs"), 1) },
	"heapOrder[ns, key]":             func(g graph) bool { return isHeap(g.keys(), 1) },
	"heapOrder[root, a, key]":        func(g graph) bool { return g.isHeap(1) },
	"maxHeapOrder[xs]":               func(g graph) bool { return isHeap(g.slice("xs"), -1) },
	"maxHeapOrder[ns, key]":          func(g graph) bool { return isHeap(g.keys(), -1) },
	"maxHeapOrder[root, a, key]":     func(g graph) bool { return g.isHeap(-1) },
	"distinct[xs]":                   func(g graph) bool { return distinct(g.slice("xs")) },
	"permutation[xs]": func(g graph) bool {
		return slices.Equal(slices.Sorted(slices.Values(g.slice("xs"))), []int{0, 1, 2, 3}[:len(g.slice("xs"))])
	},
	"permutation[xs, ys]": func(g graph) bool {
		return slices.Equal(slices.Sorted(slices.Values(g.slice("xs"))), slices.Sorted(slices.Values(g.slice("ys"))))
	},
	"tree[root, a, b] and height[root, a + b] = 2":      func(g graph) bool { return g.isTree("a b") && g.height(g.root()) == 2 },
	"tree[root, a, b] and searchOrder[root, a, b, key]": func(g graph) bool { return g.isTree("a b") && ascends(g.inOrder(g.root())) },
}

// graphs yields every value of the parts that a formula names, or a seeded sample if there are too many.
func graphs(formula string, yield func(graph)) {
	const most, sample = 8192, 1000
	names := strings.FieldsFunc(formula, func(r rune) bool { return strings.ContainsRune("[], +", r) })
	names = slices.Compact(slices.Sorted(slices.Values(slices.DeleteFunc(names, func(name string) bool { return parts[name][0] == 0 }))))
	total := 1
	for _, name := range names {
		for range parts[name][0] {
			total *= parts[name][2] - parts[name][1] + 1
		}
	}
	random := rand.New(rand.NewPCG(1, 2))
	count := total
	if total > most {
		count = sample
	}
	for i := range count {
		g, digits := graph{}, i
		for _, name := range names {
			low, base := parts[name][1], parts[name][2]-parts[name][1]+1
			for range parts[name][0] {
				value := low + digits%base
				if digits /= base; total > most {
					// Most fields of a valid shape are nil.
					if value = low + random.IntN(base); low == null && name != "root" && random.IntN(3) == 0 {
						value = null
					}
				}
				g[name] = append(g[name], value)
			}
		}
		yield(g)
	}
}

// set gives the fixture the values of a graph.
func (f *fixture) set(g graph) {
	node := func(n int) core.Value { return f.objects[fmt.Sprint("n", n)] }
	for name, values := range g {
		var tuples []reference.Tuple
		id, isField := f.rels["node."+name]
		if !isField {
			id, values = f.rels[name], g.slice(name)
		}
		for i, v := range values {
			index, number := core.Int(int64(i)), core.Int(int64(v))
			if v != null {
				tuples = append(tuples, map[string]reference.Tuple{
					"root": {node(v)}, "tail": {node(v)}, "xs": {index, number}, "ys": {index, number}, "ns": {index, node(v)},
					"a": {node(i), node(v)}, "b": {node(i), node(v)}, "up": {node(i), node(v)}, "key": {node(i), number},
					"kids": {node(i / 2), core.Int(int64(i % 2)), node(v)},
				}[name])
			}
		}
		f.instance.Before[id] = tuples
	}
}

func TestShapesAgreeWithPlainGo(t *testing.T) {
	for formula, holds := range shapes {
		t.Run(formula, func(t *testing.T) {
			f := newFixture(shapeWorld)
			lowered, err := f.lower("", "pre "+formula)
			if err != nil {
				t.Fatal(err)
			}
			outcomes := map[bool]int{}
			graphs(formula, func(g graph) {
				f.set(g)
				want := holds(g)
				if got := f.instance.Decide(lowered) == reference.True; got != want {
					t.Fatalf("is %v of %v", got, g)
				}
				outcomes[want]++
			})
			if outcomes[true] < 10 || outcomes[false] < 10 {
				t.Errorf("too one-sided a test: %v", outcomes)
			}
		})
	}
}
