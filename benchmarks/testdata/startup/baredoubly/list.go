// Package baredoubly has one doubly linked list of each length.
package baredoubly

//testera:invariant doublyLinked[head, tail, next, prev] and size = #head.*next
type List struct {
	head, tail *node
	size       int
}

type node struct{ prev, next *node }

//testera:post result = #node
func (l *List) Len() int { return l.size }
