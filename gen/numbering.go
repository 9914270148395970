package gen

import (
	"cmp"
	"iter"
	"slices"

	"github.com/testera-go/testera/gen/layout"
	"github.com/testera-go/testera/relational/circuit"
)

// Objects are numbered by first mention. Go through the cells of the root, and
// then those of each pool's objects in order of number: a pointer may point at,
// or into, an object that is already mentioned or the next one of its pool.
// Renaming objects does not change this traversal, so each input has exactly one
// such numbering, and no test for isomorphism is needed afterwards.

// seat is where an object is among a layout's pools.
type seat struct{ pool, number int }

// seatsOf returns the seat of every object but the root.
func seatsOf(l *layout.Layout) map[layout.PlaceID]seat {
	seats := map[layout.PlaceID]seat{}
	for p, pool := range l.Pools {
		for number, objects := range pool {
			for _, object := range objects {
				seats[object] = seat{p, number}
			}
		}
	}
	return seats
}

// eachPlace visits a place and then those in it, in the order of the traversal.
func eachPlace(l *layout.Layout, id layout.PlaceID, visit func(layout.PlaceID)) {
	visit(id)
	place := &l.Places[id]
	for i, part := range place.Parts {
		if eachPlace(l, part, visit); place.Keys != nil && place.Keys[i].Kind == layout.Held {
			eachPlace(l, place.Keys[i].Target, visit)
		}
	}
}

// firstDomains returns the choices that are left when each pointer so far may
// have mentioned at most one new object. Most pointers of a layout cannot be
// chosen, and this keeps them from ever getting a gate.
func firstDomains(l *layout.Layout) domains {
	possible, seats := make(domains, len(l.Cells)), seatsOf(l)
	mentioned := make([]int, len(l.Pools)) // at most
	for i, object := range l.Objects {
		exists := i == 0 || seats[object].number < mentioned[seats[object].pool]
		eachPlace(l, object, func(id layout.PlaceID) {
			var reached []int
			mention := func(choice *layout.Choice) bool {
				if choice.Kind != layout.Address {
					return true
				}
				s, ok := seats[l.Object(choice.Target)]
				if ok && !slices.Contains(reached, s.pool) {
					reached = append(reached, s.pool)
				}
				return !ok || l.Unordered || s.number <= mentioned[s.pool]
			}
			for _, cell := range l.Places[id].Cells() {
				if cell == layout.NoCell {
					continue
				}
				for i, choices := 0, l.ChoicesOf(cell); i < len(choices); i++ {
					if i == 0 || exists && mention(&choices[i]) {
						possible[cell] = append(possible[cell], l.Cells[cell].First+layout.ChoiceID(i))
					}
				}
			}
			for _, pool := range reached {
				mentioned[pool]++
			}
		})
		if l.Unordered {
			// No traversal fixes the numbers, so any object may be any of its type.
			mentioned = slices.Repeat([]int{len(l.Objects)}, len(l.Pools))
		}
	}
	return possible
}

// number requires that the objects be numbered by first mention. It returns
// "some object is first mentioned by a pointer into it".
func (e *encoding) number() (byInterior lit) {
	l, seats := e.layout, seatsOf(e.layout)
	mentioned := make([][]lit, len(l.Pools)) // so far, by pool and number
	for p, pool := range l.Pools {
		mentioned[p] = make([]lit, len(pool))
	}
	traverse := func(id layout.PlaceID) {
		cell := l.Places[id].Value
		if cell == layout.NoCell {
			return
		}
		for _, choice := range e.cells[cell].Choices {
			target := l.Choices[choice].Target
			if s, ok := seats[l.Object(target)]; ok && l.Choices[choice].Kind == layout.Address && target != l.Object(target) {
				byInterior = e.Or(byInterior, e.And(e.chosen[choice], mentioned[s.pool][s.number].Not()))
			}
		}
		for s, pointers := range e.mentionsBy(cell, seats) {
			so := mentioned[s.pool]
			if so[s.number] = e.Or(so[s.number], pointers); s.number > 0 {
				e.require(e.Implies(so[s.number], so[s.number-1]))
			}
		}
	}
	eachPlace(l, l.Objects[0], traverse)
	for p, pool := range l.Pools {
		earlier := circuit.True
		for number, objects := range pool {
			present := make([]lit, len(objects))
			for i, object := range objects {
				present[i] = e.present[object]
			}
			exists := e.Or(present...)
			e.require(e.AtMostOne(present...), e.Iff(exists, mentioned[p][number]), e.Implies(exists, earlier))
			// From here on the two are the same, and this one is often a constant.
			mentioned[p][number], earlier = exists, exists
			for _, object := range objects {
				eachPlace(l, object, traverse)
			}
		}
	}
	return byInterior
}

// mentionsBy yields each seat that a cell may point at or into, and when it does.
// Later numbers come first, so that each sees the earlier ones as they were before the cell.
func (e *encoding) mentionsBy(cell layout.CellID, seats map[layout.PlaceID]seat) iter.Seq2[seat, lit] {
	var order []seat
	pointers := map[seat]lit{}
	for _, id := range e.cells[cell].Choices {
		if choice := &e.layout.Choices[id]; choice.Kind == layout.Address {
			if s, ok := seats[e.layout.Object(choice.Target)]; ok {
				order, pointers[s] = append(order, s), e.Or(pointers[s], e.chosen[id])
			}
		}
	}
	slices.SortFunc(order, func(a, b seat) int { return cmp.Or(a.pool-b.pool, b.number-a.number) })
	return func(yield func(seat, lit) bool) {
		for _, s := range slices.Compact(order) {
			if !yield(s, pointers[s]) {
				return
			}
		}
	}
}
