// Package faulty has three bugs, to show what the reports look like.
package faulty

// Queue is a linked list that knows its last cell.
//
//testera:invariant all c: head.*next | c !in c.^next
//testera:invariant tail = { c: head.*next | no c.next }
type Queue struct{ head, tail *cell }

type cell struct {
	value int
	next  *cell
}

// Pop leaves tail pointing at the cell that it has removed.
//
//testera:panics no q.head
//testera:post result = q.head.value and q.head' = q.head.next
func (q *Queue) Pop() int {
	first := q.head
	q.head = first.next
	return first.value
}

// Sum adds up in the first cell.
//
//testera:pre some q.head
//testera:post result = (sum c: q.head.*next | c.value)
//testera:modifies nothing
func (q *Queue) Sum() int {
	total := &q.head.value
	for c := q.head.next; c != nil; c = c.next {
		*total += c.value
	}
	return *total
}

// Search should return the first index of x, or -1, but stops at any index of x.
//
//testera:pre all i, j: xs.inds | i < j implies xs[i] <= xs[j]
//testera:post x in xs.elems implies result = min[xs.x] else result = -1
func Search(xs []int, x int) int {
	for low, high := 0, len(xs); low < high; {
		switch middle := (low + high) / 2; {
		case xs[middle] < x:
			low = middle + 1
		case xs[middle] > x:
			high = middle
		default:
			return middle
		}
	}
	return -1
}
