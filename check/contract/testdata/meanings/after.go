// Package meanings has a target for each rule of how contracts see Go. The
// comment "want" gives its verdict at bound 2: the number of inputs, the kind of
// failure, or a part of the error.
package meanings

//testera:invariant all c: head.*next | c !in c.^next and lone next.c
type List struct{ head *cell }

//testera:domain value 0..1
type cell struct {
	value int
	next  *cell
}

// want DropFirst: 6
//
//testera:pre some l.head
//testera:post let gone = old[l.head] | gone !in cell' and gone.value' = gone.value and gone.next' = gone.next
//testera:post after no next.(l.head) and no (l.head.~next)'
//testera:post after no l.head & (univ.next + (univ - l).next + cell.(*next.next))
//testera:post next' = next - l.head -> cell
func DropFirst(l *List) { l.head = l.head.next }

// want LeaveLink: post
//
//testera:pre some l.head
//testera:post no l.head.next'
func LeaveLink(l *List) { l.head = l.head.next }

// want ScribbleOnDropped: modifies
//
//testera:pre some l.head
//testera:modifies List.head
func ScribbleOnDropped(l *List) { l.head.value, l.head = 9, nil }

// want NewLoop: invariant
//
//testera:post some result
func NewLoop() *List {
	c := &cell{}
	c.next = c
	return &List{c}
}

// want Split: 6
//
//testera:pre some l.head
//testera:post first = l.head and result0 = first and result1 = l.head.value
//testera:post rest !in List and (cells[rest])' = cells[l] - l.head
func Split(l *List) (first *cell, _ int, rest *List) {
	first, rest = l.head, &List{l.head.next}
	first.next = nil
	return first, first.value, rest
}

// want Shadow: 3
//
//testera:post result0 = plus[result, 1]
func Shadow(result int) int { return result + 1 }

// want TwoPanics: 3
//
//testera:panics n = 0
//testera:panics n = 1
//testera:case low n = 0
//testera:case low n = 1
func TwoPanics(n int) int { return 1 / (n / 2) }

// want Swap: 13
//
//testera:post xs' = xs.reverse
//testera:modifies xs
func Swap(xs []int) {
	if len(xs) == 2 {
		xs[0], xs[1] = xs[1], xs[0]
	}
}

// want Bump: 3
//
//testera:pre some p
//testera:post p.items' = plus[p.items, 1]
//testera:modifies p // the integer, that is
func Bump(p *int) { *p++ }

// want BumpQuietly: modifies
//
//testera:pre some p
//testera:modifies nothing
func BumpQuietly(p *int) { *p++ }

// want WrongOwner: did you mean cell.next?
//
//testera:modifies l.next
func WrongOwner(l *List) {}

// want Misspelt: did you mean cell.value?
//
//testera:modifies List.head, cell.valeu
func Misspelt(l *List) {}

// want NoComma: with commas
//
//testera:modifies List.head cell.next
func NoComma(l *List) {}
