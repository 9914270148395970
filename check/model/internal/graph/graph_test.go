package graph

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// random returns a graph in which every node is reachable, and its final nodes.
func random(rng *rand.Rand, nodes, extraEdges int) (*Graph, []bool) {
	out := make([][]Node, nodes)
	for n := 1; n < nodes; n++ {
		parent := rng.IntN(n)
		out[parent] = append(out[parent], Node(n))
	}
	for range extraEdges {
		from := rng.IntN(nodes)
		out[from] = append(out[from], Node(rng.IntN(nodes)))
	}
	g, final := new(Graph), make([]bool, nodes)
	for n, targets := range out {
		g.AddNode()
		for _, to := range targets {
			g.AddEdge(Node(n), to)
		}
		final[n] = rng.IntN(3) == 0
	}
	return g, final
}

func canFinish(g *Graph, final []bool, n Node, depth Node) bool {
	for e, end := g.Out(n); e < end && depth > 0 && !final[n]; e++ {
		if canFinish(g, final, g.To(e), depth-1) {
			return true
		}
	}
	return final[n]
}

func checkWalks(t *testing.T, g *Graph, final []bool, walks [][]Edge) {
	t.Helper()
	for _, walk := range walks {
		at := Node(0)
		for _, e := range walk {
			if g.From(e) != at {
				t.Fatalf("%v is not a walk of %+v", walk, g)
			}
			at = g.To(e)
		}
		if !final[at] {
			t.Fatalf("%v does not end at a final node of %+v", walk, g)
		}
	}
}

// leastCost searches every pair of a node and a set of edges taken.
func leastCost(g *Graph, final []bool, all uint) int {
	type position struct {
		at    Node
		taken uint
	}
	cost := map[position]int{{}: 1}
	for queue := []position{{}}; ; queue = queue[1:] {
		p := queue[0]
		if p.taken == all && final[p.at] {
			return cost[p]
		}
		var next []position
		for e, end := g.Out(p.at); e < end; e++ {
			next = append(next, position{g.To(e), p.taken | 1<<e})
		}
		if final[p.at] {
			next = append(next, position{0, p.taken})
		}
		for _, q := range next {
			if cost[q] == 0 {
				cost[q] = cost[p] + 1
				queue = append(queue, q)
			}
		}
	}
}

func TestTourIsCompleteAndShortest(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 1500 {
		g, final := random(rng, 1+rng.IntN(6), rng.IntN(7))
		walks := g.Tour(final)
		checkWalks(t, g, final, walks)
		var live, taken uint
		for e := range g.Edges() {
			if canFinish(g, final, g.To(e), g.Nodes()) {
				live |= 1 << e
			}
		}
		steps := slices.Concat(walks...)
		for _, e := range steps {
			taken |= 1 << e
		}
		if taken != live {
			t.Fatalf("%+v, final %v: took %b, want %b", g, final, taken, live)
		}
		if live != 0 && len(steps)+len(walks) != leastCost(g, final, live) {
			t.Fatalf("%+v, final %v: %v is longer than %d", g, final, walks, leastCost(g, final, live))
		}
	}
}

func TestCoverContainsEveryPossibleGoal(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	for range 500 {
		g, final := random(rng, 1+rng.IntN(6), rng.IntN(7))
		var goals []Goal
		for n := range g.Nodes() {
			goals = append(goals, Goal{From: n})
		}
		for e := range g.Edges() {
			for next, end := g.Out(g.To(e)); next < end; next++ {
				goals = append(goals, Goal{g.From(e), []Edge{e, next}})
			}
		}
		goals = slices.DeleteFunc(goals, func(Goal) bool { return rng.IntN(3) == 0 })
		walks, impossible := g.Cover(final, goals)
		checkWalks(t, g, final, walks)
		missed := 0
		for _, goal := range goals {
			found := slices.ContainsFunc(walks, func(walk []Edge) bool { return contains(g, walk, goal) })
			if found != canFinish(g, final, g.End(goal.From, goal.Edges), g.Nodes()) {
				t.Fatalf("%+v, final %v: goal %v found: %v", g, final, goal, found)
			}
			if !found {
				missed++
			}
		}
		if missed != len(impossible) {
			t.Fatalf("%d goals were missed, and %d called impossible", missed, len(impossible))
		}
	}
}

func contains(g *Graph, walk []Edge, goal Goal) bool {
	for i := 0; i+len(goal.Edges) <= len(walk); i++ {
		if g.End(0, walk[:i]) == goal.From && slices.Equal(walk[i:i+len(goal.Edges)], goal.Edges) {
			return true
		}
	}
	return false
}

func BenchmarkTour(b *testing.B) {
	g, final := random(rand.New(rand.NewPCG(3, 3)), 20_000, 100_000)
	for b.Loop() {
		g.Tour(final)
	}
}
