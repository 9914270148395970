package diagram

import "slices"

// Fill works out all that the index would on demand, so that goroutines may share it.
func (x *Index) Fill() {
	if x.diagram.Count > 0 {
		x.count(x.diagram.Root)
	}
}

// Walk is [Diagram.Walk] over the inputs from one position up to another.
func (x *Index) Walk(from, to int64, set func(choices []uint32), visit func()) {
	left := to - from
	if left <= 0 {
		return
	}
	counted := func() bool {
		visit()
		left--
		return left > 0
	}
	var later []uint32 // the edges after those that lead to the first input
	for at := x.diagram.Root; at != End; {
		choices, child, next := Edge(x.diagram.Code, at)
		if below := x.count(child); from >= below {
			from, at = from-below, next
			continue
		}
		if next != End {
			later = append(later, next)
		}
		set(choices)
		at = child
	}
	more := counted()
	for _, edge := range slices.Backward(later) {
		more = more && (&Diagram{Code: x.diagram.Code, Root: edge, Count: 1}).Walk(set, counted)
	}
}
