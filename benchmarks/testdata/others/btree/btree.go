// Package btree has 2-3 trees.
package btree

//testera:invariant isTwoThree[this]
type Tree struct{ root *node }

//testera:domain keys 1..2*bound
type node struct {
	keys     []int
	children []*node
}

//testera:post result = #t.root.*(links[children]).keys.elems
func (t *Tree) Len() int {
	if t.root == nil {
		return 0
	}
	return t.root.count()
}

func (n *node) count() int {
	total := len(n.keys)
	for _, child := range n.children {
		total += child.count()
	}
	return total
}
