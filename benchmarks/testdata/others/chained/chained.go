// Package chained has hash sets with a linked list in each bucket.
package chained

//testera:invariant isTable[this]
type Set struct {
	buckets [3]*cell
	count   int
}

//testera:domain key 0..bound+2
type cell struct {
	key  int
	next *cell
}

//testera:post result = s.count
func (s *Set) Len() (n int) {
	for _, c := range s.buckets {
		for ; c != nil; c = c.next {
			n++
		}
	}
	return n
}
