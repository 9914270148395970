// Package leftist has leftist min-heaps whose nodes know their subtree's size.
package leftist

//testera:invariant tree[root, left, right] and heapOrder[root, left + right, key]
type Heap struct{ root *node }

//testera:invariant rank = plus[right.@rank, 1] and left.@rank >= right.@rank
//testera:invariant size = plus[plus[left.@size, right.@size], 1]
//testera:domain key 1..3
type node struct {
	left, right     *node
	key, rank, size int
}

//testera:post result = sum[h.root.size]
func (h *Heap) Len() int {
	if h.root == nil {
		return 0
	}
	return h.root.size
}
