// Package barelist has one list of each length.
package barelist

//testera:invariant list[head, next] and size = #head.*next
type List struct {
	head *node
	size int
}

type node struct{ next *node }

//testera:post result = #node
func (l *List) Len() int { return l.size }
