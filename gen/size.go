package gen

import (
	"slices"

	"github.com/testera-go/testera/gen/heap"
)

// maxSize returns a size that no input exceeds.
func (s *Space) maxSize() int {
	schema, l := s.schema, s.full
	// added is the most that each place adds to the size, apart from the nested values in it.
	added := make([]int, len(l.Places))
	nested := make([]bool, len(l.Places))
	for _, id := range l.Nested {
		nested[id] = true
	}
	largestNested := 0
	for id, place := range slices.Backward(l.Places) {
		kind := schema.Type(place.Type).Kind
		sum, largest := 0, 0
		for _, part := range place.Parts {
			size := added[part]
			if kind == heap.Slice || kind == heap.Map {
				size++
			}
			if nested[part] {
				largestNested = max(largestNested, size)
			} else {
				sum, largest = sum+size, max(largest, size)
			}
		}
		switch added[id] = sum; kind {
		case heap.Map:
			added[id] = min(sum, largest*schema.Bound)
		case heap.Interface, heap.Any:
			added[id] = largest
		}
	}
	size := added[l.Objects[0]] + l.MaxNested*largestNested
	counted := map[heap.TypeID]int{}
	for _, object := range l.Objects[1:] {
		if typ := l.Places[object].Type; counted[typ] < s.most[typ] {
			counted[typ]++
			size += 1 + added[object]
		}
	}
	return size
}

// mostObjects returns how many objects of each type the scopes allow and the pointers could reach.
func (s *Space) mostObjects() map[heap.TypeID]int {
	most, possible := map[heap.TypeID]int{}, s.firstDomains(s.full)
	for _, object := range s.full.Objects[1:] {
		if place := &s.full.Places[object]; len(possible[place.Exists]) > 1 {
			most[place.Type] = min(most[place.Type]+1, s.schema.Scope(place.Type))
		}
	}
	return most
}

// limitSizes gives the input a size of its stage, and keeps it within the bound and the scopes.
func (e *encoding) limitSizes() {
	var counted, nested []lit
	objects := make([][]lit, len(e.schema.Types))
	for _, object := range e.layout.Objects[1:] {
		typ := e.layout.Places[object].Type
		counted, objects[typ] = append(counted, e.present[object]), append(objects[typ], e.present[object])
	}
	for typ, present := range objects {
		e.requireAtMost(present, e.schema.Scope(heap.TypeID(typ)))
	}
	for _, place := range e.layout.Places {
		if kind := e.schema.Type(place.Type).Kind; kind == heap.Slice || kind == heap.Map {
			start := len(counted)
			for _, part := range place.Parts {
				counted = append(counted, e.present[part])
			}
			e.requireAtMost(counted[start:], e.schema.Bound)
		}
	}
	for _, id := range e.layout.Nested {
		nested = append(nested, e.present[id])
	}
	e.requireAtMost(nested, e.layout.MaxNested)
	atLeast := e.Count(counted, e.largest+1)
	e.require(atLeast[e.smallest], atLeast[e.largest+1].Not())
	for size := e.smallest; size <= e.largest; size++ {
		e.sizeIs = append(e.sizeIs, e.And(atLeast[size], atLeast[size+1].Not()))
	}
}

func (e *encoding) requireAtMost(lits []lit, most int) {
	if len(lits) > most {
		e.require(e.Count(lits, most+1)[most+1].Not())
	}
}
