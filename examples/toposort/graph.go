// Package toposort orders the vertices of a directed acyclic graph.
//
// A set of pointers has no order, so each graph is generated once however its
// vertices are named: there are 6,327 of up to six vertices.
package toposort

// Graph has no cycles.
//
//testera:invariant vertices.edges in vertices
//testera:invariant no v: vertices | v in v.^edges
type Graph struct{ vertices map[*Vertex]struct{} }

// Vertex is known by its address.
type Vertex struct{ edges map[*Vertex]struct{} }

// Sort returns each vertex once, and before all those that its edges lead to.
//
//testera:post result.elems = g.vertices and #result = #g.vertices
//testera:post all from: g.vertices, to: from.edges | result.from < result.to
//testera:modifies nothing
//testera:case diamond some v: g.vertices, disj a, b: v.edges | some a.edges & b.edges
func (g *Graph) Sort() []*Vertex {
	waiting := map[*Vertex]int{} // for so many edges
	for v := range g.vertices {
		for to := range v.edges {
			waiting[to]++
		}
	}
	var order []*Vertex
	for v := range g.vertices {
		if waiting[v] == 0 {
			order = append(order, v)
		}
	}
	for i := 0; i < len(order); i++ {
		for to := range order[i].edges {
			if waiting[to]--; waiting[to] == 0 {
				order = append(order, to)
			}
		}
	}
	return order
}
