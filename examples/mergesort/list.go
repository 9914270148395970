// Package mergesort sorts a linked list in place, by relinking its cells.
package mergesort

// List is a singly linked list.
//
//testera:invariant all c: head.*next | c !in c.^next
type List struct{ head *cell }

type cell struct {
	value int
	next  *cell
}

// Sort puts the cells in ascending order. Equal values keep their order.
//
//testera:post (cells[l])' = cells[l]
//testera:post after isSorted[l]
//testera:post all a: cells[l], b: a.^next | a.value = b.value implies b in (a.^next)'
//testera:modifies head, cell.next
//testera:case sorted isSorted[l]
//testera:case repeats #cells[l].value < #cells[l]
func (l *List) Sort() { l.head = sorted(l.head) }

func sorted(head *cell) *cell {
	if head == nil || head.next == nil {
		return head
	}
	middle := head
	for end := head.next; end != nil && end.next != nil; end = end.next.next {
		middle = middle.next
	}
	back := middle.next
	middle.next = nil
	return merged(sorted(head), sorted(back))
}

func merged(front, back *cell) (head *cell) {
	tail := &head
	for front != nil && back != nil {
		if back.value < front.value {
			*tail, back = back, back.next
		} else {
			*tail, front = front, front.next
		}
		tail = &(*tail).next
	}
	if *tail = front; front == nil {
		*tail = back
	}
	return head
}
