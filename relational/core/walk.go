package core

import (
	"fmt"
	"slices"
	"strings"
)

// Walk calls visit once for each node under root, operands first.
func Walk(root *Node, visit func(*Node)) {
	Rewrite(root, func(n *Node) *Node { visit(n); return n })
}

// Rewrite replaces each node under root, operands first, by what f returns for it.
// It keeps sharing, and leaves the original untouched.
func Rewrite(root *Node, f func(*Node) *Node) *Node {
	done := map[*Node]*Node{}
	var rewrite func(*Node) *Node
	rewrite = func(n *Node) *Node {
		if result, ok := done[n]; ok {
			return result
		}
		args := make([]*Node, len(n.Args))
		for i, arg := range n.Args {
			args[i] = rewrite(arg)
		}
		done[n] = f(n.WithArgs(args...))
		return done[n]
	}
	return rewrite(root)
}

// IsVariable reports whether n is v and nothing more.
func (n *Node) IsVariable(v *Var) bool { return n.Op == Variable && n.Vars[0] == v }

// WithArgs returns n, or a copy of it if the operands differ.
func (n *Node) WithArgs(args ...*Node) *Node {
	if slices.Equal(args, n.Args) {
		return n
	}
	changed := *n
	changed.Args = args
	return &changed
}

// Share merges the nodes under root that are alike but for their source, so
// that a consumer which caches by node computes each of them once.
func Share(root *Node) *Node {
	type shape struct {
		op       Op
		arity    int
		rel      RelID
		after    bool
		value    Value
		operands string
	}
	first := map[shape]*Node{}
	return Rewrite(root, func(n *Node) *Node {
		var operands strings.Builder
		for _, arg := range n.Args {
			fmt.Fprintf(&operands, "%p,", arg)
		}
		for _, v := range n.Vars {
			fmt.Fprintf(&operands, "%p;", v)
		}
		key := shape{n.Op, n.Arity, n.Rel, n.After, n.Value, operands.String()}
		if first[key] == nil {
			first[key] = n
		}
		return first[key]
	})
}

// FreeVars caches the free variables of nodes.
type FreeVars map[*Node][]*Var

// Of returns the variables that n uses and does not bind, in order of first use.
func (cache FreeVars) Of(n *Node) []*Var {
	if n.Op == Variable {
		return n.Vars
	}
	free, ok := cache[n]
	if ok {
		return free
	}
	for _, arg := range n.Args {
		for _, v := range cache.Of(arg) {
			if !slices.Contains(n.Vars, v) && !slices.Contains(free, v) {
				free = append(free, v)
			}
		}
	}
	cache[n] = free
	return free
}
