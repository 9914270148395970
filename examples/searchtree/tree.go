// Package searchtree is a set of integers in an unbalanced binary search tree.
package searchtree

// Tree is a set. The zero value is empty.
//
//testera:invariant isSearchTree[this]
type Tree struct {
	root *node
	size int
}

type node struct {
	left, right *node
	key         int
}

// Len returns the number of keys.
//
//testera:post result = #keys[t]
//testera:modifies nothing
func (t *Tree) Len() int { return t.size }

// Contains reports whether k is in the set.
//
//testera:post result = True iff k in keys[t]
//testera:modifies nothing
func (t *Tree) Contains(k int) bool { return *t.find(k) != nil }

// Min returns the least key. It panics if there is none.
//
//testera:panics no t.root
//testera:post result = min[keys[t]]
//testera:modifies nothing
func (t *Tree) Min() int { return (*leftmost(&t.root)).key }

// Insert adds k to the set.
//
//testera:post (keys[t])' = keys[t] + k
func (t *Tree) Insert(k int) {
	if link := t.find(k); *link == nil {
		*link = &node{key: k}
		t.size++
	}
}

// Delete removes k from the set, and reports whether it was there.
//
//testera:post (keys[t])' = keys[t] - k
//testera:post result = True iff k in keys[t]
//testera:case absent k !in keys[t]
//testera:case twoChildren some n: nodes[t] | n.key = k and some n.left and some n.right
func (t *Tree) Delete(k int) bool {
	link := t.find(k)
	switch n := *link; {
	case n == nil:
		return false
	case n.right == nil:
		*link = n.left
	default:
		next := leftmost(&n.right)
		n.key = (*next).key
		*next = (*next).right
	}
	t.size--
	return true
}

// find returns the link that holds k, or would.
func (t *Tree) find(k int) **node {
	link := &t.root
	for *link != nil && (*link).key != k {
		if k < (*link).key {
			link = &(*link).left
		} else {
			link = &(*link).right
		}
	}
	return link
}

func leftmost(link **node) **node {
	for (*link).left != nil {
		link = &(*link).left
	}
	return link
}
