// Package avl has search trees that are balanced by height.
package avl

//testera:invariant isAVL[this]
type Tree struct{ root *node }

type node struct {
	key, height int
	left, right *node
}

//testera:post result = #t.root.*(left + right)
func (t *Tree) Len() int { return t.root.count() }

func (n *node) count() int {
	if n == nil {
		return 0
	}
	return n.left.count() + n.right.count() + 1
}
