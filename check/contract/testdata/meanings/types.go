package meanings

import "time"

type Colour int

const (
	Red Colour = iota + 1
	Blue
)

type (
	Key   int
	level int
)

// want Other: 6
//
//testera:post result = Colour - c and (isWarm[c] iff c != Blue) and level[k] > k
func Other(c Colour, k Key) Colour { return Red + Blue - c }

// want IsWeekend: 7
//
//testera:post result = True iff day in Saturday + Sunday
func IsWeekend(day time.Weekday) bool { return day%6 == 0 }

//testera:invariant sorted[items]
type Sorted []int

// want Sorted.Last: 9
//
//testera:pre some s
//testera:post result = max[s.elems]
func (s Sorted) Last() int { return s[len(s)-1] }

// want Sorted.Push: invariant
func (s *Sorted) Push(x int) { *s = append(*s, x) }

type shelf struct{ books Sorted }

// want Reshelve: invariant
//
//testera:pre #s.books = 2
func Reshelve(s *shelf) { s.books[0] = 9 }

// want Rows: 111
//
//testera:post result = (sum i: rows.inds | #rows[i].items)
func Rows(rows []Sorted) (n int) {
	for _, row := range rows {
		n += len(row)
	}
	return n
}

type (
	counter struct{ n, set int }
	named   struct {
		counter
		name string
	}
)

// want named.Tick: 63
//
//testera:post t.n' = plus[t.counter.n, 1] and t.set_' = t.n
//testera:modifies n, counter.set_
func (t *named) Tick() { t.n, t.set = t.n+1, t.n }

type (
	Shape  interface{ area() int }
	Square struct{ side int }
	Unit   bool
)

func (s *Square) area() int { return s.side * s.side }
func (Unit) area() int      { return 1 }

// want Area: 5
//
//testera:pre s in Shape and some s
//testera:post result = (s in Square implies mul[s.side, s.side] else 1)
func Area(s Shape) int { return s.area() }

type box[T any] struct{ held T }

// want Unbox: 3
//
//testera:pre some a and some b and b.held = True and #box = 2
//testera:post result = a.held
func Unbox(a *box[int], b *box[bool]) any { return a.held }

// want Name: 2
//
//testera:domain v "a", "b"
//testera:post result = v and v < "c"
func Name(v any) any { return v }

// want Pointer: 7
//
//testera:pre some l
//testera:post result = l.head
func Pointer(l *List) any {
	if l.head == nil {
		return nil
	}
	return l.head
}
