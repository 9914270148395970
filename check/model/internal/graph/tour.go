package graph

import (
	"math"
	"slices"
)

// Tour returns walks that together take every live edge, and for which the
// number of edges taken plus the number of walks is least.
//
// This is the directed Chinese postman problem, once every final node has an
// arc to an extra node, the depot, and that has one to the start. A least-cost
// flow says which arcs to repeat so that each node is left as often as it is
// entered; an Euler circuit then takes them all, and is cut at the depot.
func (g *Graph) Tour(final []bool) [][]Edge {
	live := g.Reaching(final)
	if !live[0] {
		return nil
	}
	depot := g.Nodes()
	net := network{incident: make([][]int32, depot+1), excess: make([]int, depot+1)}
	net.add(arc{from: depot, to: 0, edge: noEdge, required: 1})
	for n := range depot {
		for e, end := g.Out(n); e < end; e++ {
			if live[g.to[e]] {
				net.add(arc{from: n, to: g.to[e], edge: e, cost: 1, required: 1})
			}
		}
		if final[n] {
			net.add(arc{from: n, to: depot, edge: noEdge, cost: 1})
		}
	}
	net.balance()

	var walks [][]Edge
	for _, a := range net.circuit(depot) {
		if a.from == depot {
			walks = append(walks, nil)
		} else if a.edge != noEdge {
			walks[len(walks)-1] = append(walks[len(walks)-1], a.edge)
		}
	}
	return walks
}

const noEdge Edge = -1

// arc is taken required+extra times.
type arc struct {
	from, to              Node
	edge                  Edge
	cost, required, extra int
}

type network struct {
	arcs     []arc
	incident [][]int32 // the arcs into and out of each node
	excess   []int     // how much more often each node is entered than left
	distance []int     // from the nearest node with an excess
	visited  []bool
}

func (net *network) add(a arc) {
	index := int32(len(net.arcs))
	net.arcs = append(net.arcs, a)
	net.incident[a.from] = append(net.incident[a.from], index)
	if a.to != a.from {
		net.incident[a.to] = append(net.incident[a.to], index)
	}
	net.excess[a.to] += a.required
	net.excess[a.from] -= a.required
}

// residual says where flow can go from n by an arc, at what cost and how much:
// forward without limit, or backward by cancelling extra flow.
func (a *arc) residual(n Node) (to Node, cost, room int) {
	if a.from == n {
		return a.to, a.cost, math.MaxInt
	}
	return a.from, -a.cost, a.extra
}

// balance sends every excess to the nodes that lack it. Flow only ever follows
// shortest paths, which leaves no cycle of negative cost, so the total is least.
func (net *network) balance() {
	net.distance = make([]int, len(net.excess))
	net.visited = make([]bool, len(net.excess))
	for slices.Max(net.excess) > 0 {
		net.measure()
		for moved := true; moved; {
			moved = false
			clear(net.visited)
			for n, excess := range net.excess {
				if excess > 0 {
					sent := net.send(Node(n), excess)
					net.excess[n] -= sent
					moved = moved || sent > 0
				}
			}
		}
	}
}

// measure sets the distances, by Bellman and Ford's method with a queue.
func (net *network) measure() {
	var queue []Node
	queued := make([]bool, len(net.excess))
	for n, excess := range net.excess {
		net.distance[n] = math.MaxInt
		if excess > 0 {
			net.distance[n], queued[n] = 0, true
			queue = append(queue, Node(n))
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		n := queue[0]
		queued[n] = false
		for _, index := range net.incident[n] {
			to, cost, room := net.arcs[index].residual(n)
			if room > 0 && net.distance[n]+cost < net.distance[to] {
				net.distance[to] = net.distance[n] + cost
				if !queued[to] {
					queued[to] = true
					queue = append(queue, to)
				}
			}
		}
	}
}

// send moves up to amount from n along shortest paths, and returns how much arrived.
func (net *network) send(n Node, amount int) (sent int) {
	if net.visited[n] {
		return 0
	}
	net.visited[n] = true
	if net.excess[n] < 0 {
		sent = min(amount, -net.excess[n])
		net.excess[n] += sent
	}
	for _, index := range net.incident[n] {
		a := &net.arcs[index]
		to, cost, room := a.residual(n)
		if sent == amount || room == 0 || net.distance[n]+cost != net.distance[to] {
			continue
		}
		more := net.send(to, min(room, amount-sent))
		sent += more
		if a.from == n {
			a.extra += more
		} else {
			a.extra -= more
		}
	}
	// A node that passed on all that it was given may be able to take more.
	net.visited[n] = sent < amount
	return sent
}

// circuit returns an Euler circuit from start, by Hierholzer's method.
func (net *network) circuit(start Node) []*arc {
	var done, trail []*arc
	for n := start; ; {
		if a := net.take(n); a != nil {
			trail, n = append(trail, a), a.to
			continue
		}
		if len(trail) == 0 {
			slices.Reverse(done)
			return done
		}
		last := trail[len(trail)-1]
		done, trail, n = append(done, last), trail[:len(trail)-1], last.from
	}
}

// take uses up one passage of an arc out of n, or returns nil when none is left.
func (net *network) take(n Node) *arc {
	for ; len(net.incident[n]) > 0; net.incident[n] = net.incident[n][1:] {
		if a := &net.arcs[net.incident[n][0]]; a.from == n && a.required+a.extra > 0 {
			a.extra--
			return a
		}
	}
	return nil
}
