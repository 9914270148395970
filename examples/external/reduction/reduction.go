// Package reduction checks TransitiveReduction of github.com/dominikbraun/graph.
// In v0.16.0 it sometimes finds a cycle in a graph that has none.
package reduction

import "github.com/dominikbraun/graph"

// DAG is the graph as testera generates it.
//
//testera:invariant vertices.edges in vertices
//testera:invariant no v: vertices | v in v.^edges
type DAG struct{ vertices map[*vertex]struct{} }

type vertex struct{ edges map[*vertex]struct{} }

// Reduce has the library remove each edge that a longer path makes needless.
//
//testera:post no result
//testera:post edges' = edges - edges.^edges
//testera:modifies vertex.edges
func (d *DAG) Reduce() error {
	g := graph.New(func(v *vertex) *vertex { return v }, graph.Directed())
	for v := range d.vertices {
		if err := g.AddVertex(v); err != nil {
			return err
		}
	}
	for v := range d.vertices {
		for to := range v.edges {
			if err := g.AddEdge(v, to); err != nil {
				return err
			}
		}
	}
	reduced, err := graph.TransitiveReduction(g)
	if err != nil {
		return err
	}
	adjacent, err := reduced.AdjacencyMap()
	for v, targets := range adjacent {
		clear(v.edges)
		for to := range targets {
			v.edges[to] = struct{}{}
		}
	}
	return err
}
