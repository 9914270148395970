// Package trie has sets of strings over three letters.
package trie

//testera:invariant tree[root, child]
//testera:invariant all n: root.*(links[child]) | no n.child implies n.final = True
//testera:invariant words = #(root.*(links[child]) & final.True)
type Set struct {
	root  *node
	words int
}

type node struct {
	child [3]*node
	final bool
}

//testera:post result = s.words
func (s *Set) Len() int { return s.root.count() }

func (n *node) count() (words int) {
	if n == nil {
		return 0
	}
	if n.final {
		words++
	}
	return words + n.child[0].count() + n.child[1].count() + n.child[2].count()
}
