// Package redblack is a sorted map on a red-black tree with parent links.
package redblack

// Map keeps its keys in order. The zero value is an empty map.
//
//testera:invariant isRedBlack[this]
type Map struct {
	root *node
	size int
}

// Two values are enough to see one go astray.
//
//testera:domain value 0..1
type node struct {
	left, right, parent *node
	red                 bool
	key, value          int
}

// Len returns the number of keys.
//
//testera:post result = #entries[m]
//testera:modifies nothing
func (m *Map) Len() int { return m.size }

// Get returns the value of a key.
//
//testera:post ok = True iff some entries[m][k]
//testera:post ok = True implies v = entries[m][k]
//testera:modifies nothing
func (m *Map) Get(k int) (v int, ok bool) {
	if link, _ := m.find(k); *link != nil {
		return (*link).value, true
	}
	return 0, false
}

// Put adds a key, or changes its value.
//
//testera:domain v 0..1
//testera:post (entries[m])' = entries[m] ++ k -> v
//testera:case present some entries[m][k]
func (m *Map) Put(k, v int) {
	link, parent := m.find(k)
	if *link != nil {
		(*link).value = v
		return
	}
	*link = &node{parent: parent, red: true, key: k, value: v}
	m.size++
	m.fixRedPair(*link)
}

// Delete removes a key, and reports whether it was there.
//
//testera:post (entries[m])' = entries[m] - k -> Int
//testera:post result = True iff some entries[m][k]
//testera:case absent no entries[m][k]
//testera:case blackLeaf some n: nodes[m] | n.key = k and n.red = False and no n.(left + right)
//testera:case twoChildren some n: nodes[m] | n.key = k and some n.left and some n.right
func (m *Map) Delete(k int) bool {
	link, _ := m.find(k)
	n := *link
	if n == nil {
		return false
	}
	if n.left != nil && n.right != nil {
		next := n.right
		for next.left != nil {
			next = next.left
		}
		n.key, n.value = next.key, next.value
		n = next
	}
	child := n.left
	if child == nil {
		child = n.right
	}
	if child != nil {
		child.red = false // an only child is red, under a black node
	} else if !n.red {
		m.fixMissingBlack(n)
	}
	m.replace(n, child)
	m.size--
	return true
}

// find returns the link that holds a key, or would, and the node that the link is in.
func (m *Map) find(k int) (link **node, parent *node) {
	link = &m.root
	for *link != nil && (*link).key != k {
		parent = *link
		link = parent.link(k < parent.key)
	}
	return link, parent
}

// fixRedPair restores the colours when the red node n may have a red parent.
func (m *Map) fixRedPair(n *node) {
	for n.parent.isRed() {
		parent, grandparent := n.parent, n.parent.parent
		if uncle := parent.sibling(); uncle.isRed() {
			parent.red, uncle.red, grandparent.red = false, false, true
			n = grandparent
			continue
		}
		if n.isLeft() != parent.isLeft() {
			m.raise(n)
			parent = n
		}
		m.raise(parent)
		parent.red, grandparent.red = false, true
		break
	}
	m.root.red = false
}

// fixMissingBlack makes up for a black node that the paths through n are about to lose.
func (m *Map) fixMissingBlack(n *node) {
	for n != m.root && !n.red {
		parent, sibling := n.parent, n.sibling()
		if sibling.red {
			sibling.red, parent.red = false, true
			m.raise(sibling)
			sibling = n.sibling()
		}
		near, far := *sibling.link(n.isLeft()), *sibling.link(!n.isLeft())
		if !near.isRed() && !far.isRed() {
			sibling.red = true
			n = parent
			continue
		}
		if !far.isRed() {
			m.raise(near)
			sibling, far = near, sibling
		}
		sibling.red = parent.red
		parent.red, far.red = false, false
		m.raise(sibling)
		return
	}
	n.red = false
}

// raise rotates n above its parent.
func (m *Map) raise(n *node) {
	parent, left := n.parent, n.isLeft()
	inner := *n.link(!left)
	m.replace(parent, n)
	*parent.link(left), *n.link(!left), parent.parent = inner, parent, n
	if inner != nil {
		inner.parent = parent
	}
}

// replace hangs n, which may be nil, where old hangs.
func (m *Map) replace(old, n *node) {
	if old.parent == nil {
		m.root = n
	} else {
		*old.parent.link(old.isLeft()) = n
	}
	if n != nil {
		n.parent = old.parent
	}
}

func (n *node) link(left bool) **node {
	if left {
		return &n.left
	}
	return &n.right
}

func (n *node) isRed() bool { return n != nil && n.red }

func (n *node) isLeft() bool { return n == n.parent.left }

func (n *node) sibling() *node { return *n.parent.link(!n.isLeft()) }
