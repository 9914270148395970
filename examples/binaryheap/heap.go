// Package binaryheap is a priority queue in a slice.
package binaryheap

// Heap yields its least value first. The zero value is empty.
//
//testera:invariant all i: values.inds - 0 | values[div[minus[i, 1], 2]] <= values[i]
type Heap struct{ values []int }

// From returns a heap of the values, and takes over their storage.
//
//testera:post all v: values.elems + (result.values.elems)' | (copies[result, v])' = #values.v
func From(values []int) *Heap {
	h := &Heap{values}
	for i := len(values)/2 - 1; i >= 0; i-- {
		h.sink(i)
	}
	return h
}

// Push adds a value.
//
//testera:post (copies[h, x])' = plus[copies[h, x], 1]
//testera:post othersStay[h, x]
//testera:case newLeast all v: h.values.elems | x < v
func (h *Heap) Push(x int) {
	h.values = append(h.values, x)
	for i := len(h.values) - 1; i > 0; {
		parent := (i - 1) / 2
		if h.values[parent] <= x {
			break
		}
		h.values[i], h.values[parent] = h.values[parent], x
		i = parent
	}
}

// Pop removes and returns the least value. It panics if there is none.
//
//testera:panics no h.values
//testera:post result = min[h.values.elems]
//testera:post (copies[h, result])' = minus[copies[h, result], 1]
//testera:post othersStay[h, result]
func (h *Heap) Pop() int {
	least, last := h.values[0], len(h.values)-1
	h.values[0] = h.values[last]
	h.values = h.values[:last]
	h.sink(0)
	return least
}

func (h *Heap) sink(i int) {
	for child := 2*i + 1; child < len(h.values); child = 2*i + 1 {
		if child+1 < len(h.values) && h.values[child+1] < h.values[child] {
			child++
		}
		if h.values[i] <= h.values[child] {
			return
		}
		h.values[i], h.values[child] = h.values[child], h.values[i]
		i = child
	}
}
