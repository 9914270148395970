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
	first []Edge // of each node
	to    []Node
}

// AddNode adds the next node.
func (g *Graph) AddNode() { g.first = append(g.first, Edge(len(g.to))) }

// AddEdge adds an edge from the node that was added last.
func (g *Graph) AddEdge(to Node) { g.to = append(g.to, to) }

// Nodes returns the number of nodes.
func (g *Graph) Nodes() Node { return Node(len(g.first)) }

// Edges returns the number of edges.
func (g *Graph) Edges() Edge { return Edge(len(g.to)) }

// Out returns the edges that leave a node: first and those after it, up to but not including end.
func (g *Graph) Out(n Node) (first, end Edge) {
	if n+1 == g.Nodes() {
		return g.first[n], g.Edges()
	}
	return g.first[n], g.first[n+1]
}

// From returns the node that an edge leaves.
func (g *Graph) From(e Edge) Node {
	next, _ := slices.BinarySearch(g.first, e+1)
	return Node(next - 1)
}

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
	for n := range g.Nodes() {
		for e, end := g.Out(n); e < end; e++ {
			start[g.to[e]]--
			sources[start[g.to[e]]] = n
		}
	}
	return start, sources
}
