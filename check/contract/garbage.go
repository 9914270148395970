package contract

import (
	"slices"

	"github.com/testera-go/testera/gen/heap"
	"github.com/testera-go/testera/relational/core"
)

// withoutGarbage hides the objects that a call left unreachable from each read
// of a field that does not start at them.
//
// A removed node may still point into its tree, and must not count as a second
// parent in n.~left. But a formula that holds the node, from before the call,
// may ask what became of it: n.key' follows the field from n, reachable or not.
func (v *vocabulary) withoutGarbage(f *core.Node) *core.Node {
	g := &garbage{owners: map[core.RelID]*core.Node{}, done: map[use]*core.Node{}, endless: map[*core.Node]bool{}}
	for id, fields := range v.relations.Fields {
		if owner := heap.TypeID(id); owner != v.schema.In && owner != v.schema.Out {
			live := after(v.sig(owner))
			for _, field := range fields {
				g.owners[field] = live
			}
		}
	}
	return g.hide(f, false)
}

type garbage struct {
	owners  map[core.RelID]*core.Node // the sig, after the call, of each field
	done    map[use]*core.Node
	endless map[*core.Node]bool
}

// use is a node, and whether its first column is matched against given atoms.
type use struct {
	node     *core.Node
	followed bool
}

func (g *garbage) hide(n *core.Node, followed bool) *core.Node {
	key := use{n, followed && n.Arity > 1}
	if g.done[key] != nil {
		return g.done[key]
	}
	args := make([]*core.Node, len(n.Args))
	for i, arg := range n.Args {
		args[i] = g.hide(arg, g.follows(n, i, followed))
	}
	result := n.WithArgs(args...)
	if live := g.owners[n.Rel]; n.Op == core.Rel && n.After && live != nil && !followed {
		result = core.New(core.DomainRestrict, live, n)
		result.Source = n.Source
	}
	g.done[key] = result
	return result
}

// follows reports whether the first column of n's i'th operand is matched
// against given atoms, if it is known whether that of n is.
func (g *garbage) follows(n *core.Node, i int, followed bool) bool {
	switch n.Op {
	case core.Join:
		return i == 1 && !g.isEndless(n.Args[0]) || followed && n.Args[0].Arity > 1
	case core.DomainRestrict:
		return i == 1 && (followed || !g.isEndless(n.Args[0]))
	case core.Union, core.Intersection, core.Difference, core.Override, core.Choose, core.Closure, core.ReflexiveClosure:
		return followed
	case core.RangeRestrict, core.Product:
		return followed && i == 0
	}
	return false
}

// isEndless reports whether an expression may end in any atom at all, as univ
// does. Such a one names no object, so univ.left is a use of the whole field.
func (g *garbage) isEndless(n *core.Node) bool {
	endless, known := g.endless[n]
	if known {
		return endless
	}
	switch n.Op {
	case core.Univ, core.Iden, core.ReflexiveClosure:
		endless = true
	case core.Union, core.Override, core.Choose, core.Transpose, core.Closure:
		endless = slices.ContainsFunc(n.Args, g.isEndless)
	case core.Difference:
		endless = g.isEndless(n.Args[0])
	case core.Product:
		endless = g.isEndless(n.Args[1])
	case core.Intersection, core.Join, core.DomainRestrict, core.RangeRestrict:
		endless = g.isEndless(n.Args[0]) && g.isEndless(n.Args[1])
	}
	g.endless[n] = endless
	return endless
}
