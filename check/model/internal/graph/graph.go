// Package graph plans walks over a state machine.
//
// A walk starts at node 0 and ends at a final node. An edge is live when a
// final node can be reached through it; no walk takes any other.
package graph

import "slices"

// Node numbers the states from 0, the start. Every node is reachable from it.
type Node int32

// Edge numbers the transitions, in the order in which they were added.
type Edge int32

// Graph is a directed multigraph. The zero value is empty.
type Graph struct {
	out      []span // by node
	from, to []Node // by edge
}

type span struct{ first, end Edge }

// AddNode adds the next node.
func (g *Graph) AddNode() { g.out = append(g.out, span{}) }

// AddEdge adds the next edge. Those that leave one node are added in a row.
func (g *Graph) AddEdge(from, to Node) {
	out := &g.out[from]
	if out.first == out.end {
		out.first = g.Edges()
	}
	g.from, g.to = append(g.from, from), append(g.to, to)
	out.end = g.Edges()
}

// Nodes returns the number of nodes.
func (g *Graph) Nodes() Node { return Node(len(g.out)) }

// Edges returns the number of edges.
func (g *Graph) Edges() Edge { return Edge(len(g.to)) }

// Out returns the edges that leave a node: first and those after it, up to but not including end.
func (g *Graph) Out(n Node) (first, end Edge) { return g.out[n].first, g.out[n].end }

// From returns the node that an edge leaves.
func (g *Graph) From(e Edge) Node { return g.from[e] }

// To returns the node that an edge enters.
func (g *Graph) To(e Edge) Node { return g.to[e] }

// Reaching reports, for each node, whether a path leads from it to a target.
func (g *Graph) Reaching(targets []bool) []bool {
	start, sources := g.reversed()
	reaching := slices.Clone(targets)
	var stack []Node
	for n, isTarget := range targets {
		if isTarget {
			stack = append(stack, Node(n))
		}
	}
	for len(stack) > 0 {
		n := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		for _, source := range sources[start[n]:start[n+1]] {
			if !reaching[source] {
				reaching[source] = true
				stack = append(stack, source)
			}
		}
	}
	return reaching
}

// reversed lists the source of every edge, sorted by target. Those of the
// edges into n are sources[start[n]:start[n+1]].
func (g *Graph) reversed() (start []Edge, sources []Node) {
	start = make([]Edge, g.Nodes()+1)
	for _, to := range g.to {
		start[to]++
	}
	for n := range g.Nodes() {
		start[n+1] += start[n]
	}
	sources = make([]Node, len(g.to))
	for e, to := range g.to {
		start[to]--
		sources[start[to]] = g.from[e]
	}
	return start, sources
}
