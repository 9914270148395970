package graph

import "slices"

// Goal is a path that some walk must contain. With no edges it is a node to visit.
type Goal struct {
	From  Node
	Edges []Edge
}

// Cover returns walks that contain every goal, and the goals that no walk can.
// It goes to the nearest goal each time, so the walks are short but not shortest.
func (g *Graph) Cover(final []bool, goals []Goal) (walks [][]Edge, impossible []Goal) {
	c := coverer{
		Graph: g, live: g.Reaching(final), goals: goals, met: make([]bool, len(goals)),
		open: make([][]int32, g.Nodes()), starting: make([][]int32, g.Edges()),
		via: make([]Edge, g.Nodes()), seen: make([]int, g.Nodes()),
	}
	for i, goal := range goals {
		if !c.live[g.End(goal.From, goal.Edges)] {
			impossible = append(impossible, goal)
			continue
		}
		if len(goal.Edges) == 0 {
			c.open[goal.From] = slices.Insert(c.open[goal.From], 0, int32(i))
		} else {
			c.open[goal.From] = append(c.open[goal.From], int32(i))
			c.starting[goal.Edges[0]] = append(c.starting[goal.Edges[0]], int32(i))
		}
		c.longest = max(c.longest, len(goal.Edges))
		c.left++
	}
	for c.left > 0 {
		c.walk = nil
		c.tick()
		for c.left > 0 && c.approach(func(n Node) bool { return len(c.open[n]) > 0 }) {
			if here := c.open[g.End(0, c.walk)]; len(here) > 0 {
				c.follow(goals[here[0]].Edges)
			}
		}
		c.approach(func(n Node) bool { return final[n] })
		walks = append(walks, c.walk)
	}
	return walks, impossible
}

// End returns where a path from start ends.
func (g *Graph) End(start Node, path []Edge) Node {
	if len(path) == 0 {
		return start
	}
	return g.to[path[len(path)-1]]
}

type coverer struct {
	*Graph
	live  []bool
	goals []Goal
	met   []bool
	// open indexes the goals by first node, those with no edges ahead. The first of each list is not met.
	// starting indexes them by first edge.
	open, starting [][]int32
	left, longest  int
	walk           []Edge

	// A search marks the nodes that it has seen with its own number, so that
	// one that ends near its start costs little.
	via      []Edge
	seen     []int
	searches int
}

// approach extends the walk by a shortest path to a wanted node, if there is one.
func (c *coverer) approach(wanted func(Node) bool) bool {
	start := c.End(0, c.walk)
	c.searches++
	c.seen[start] = c.searches
	for queue := []Node{start}; len(queue) > 0; queue = queue[1:] {
		n := queue[0]
		if wanted(n) {
			var path []Edge
			for ; n != start; n = c.From(c.via[n]) {
				path = append(path, c.via[n])
			}
			slices.Reverse(path)
			c.follow(path)
			return true
		}
		for e, end := c.Out(n); e < end; e++ {
			if to := c.to[e]; c.live[to] && c.seen[to] != c.searches {
				c.seen[to], c.via[to] = c.searches, e
				queue = append(queue, to)
			}
		}
	}
	return false
}

func (c *coverer) follow(path []Edge) {
	for _, e := range path {
		c.walk = append(c.walk, e)
		c.tick()
	}
}

// tick closes the goals that the walk ends with.
func (c *coverer) tick() {
	for here := &c.open[c.End(0, c.walk)]; len(*here) > 0 && len(c.goals[(*here)[0]].Edges) == 0; {
		c.meet((*here)[0])
	}
	for length := 1; length <= min(c.longest, len(c.walk)); length++ {
		suffix := c.walk[len(c.walk)-length:]
		for _, i := range c.starting[suffix[0]] {
			if !c.met[i] && slices.Equal(c.goals[i].Edges, suffix) {
				c.meet(i)
			}
		}
	}
}

func (c *coverer) meet(goal int32) {
	c.met[goal] = true
	c.left--
	for open := &c.open[c.goals[goal].From]; len(*open) > 0 && c.met[(*open)[0]]; {
		*open = (*open)[1:]
	}
}
