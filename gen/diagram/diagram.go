// Package diagram stores a run of consecutive inputs as a decision diagram.
//
// Inputs that follow each other differ in a few cells, and the ways to finish
// an input repeat from one beginning to the next. A diagram keeps each of those
// once, so it is small to send to a worker, and a walk over it yields only the
// cells that change.
package diagram

// Diagram is a DAG whose paths from Root to the end are inputs, in order. Along
// each path every cell gets exactly one choice.
//
// A node is a run of edges in Code. An edge is the words
//
//	head, child, choice...
//
// where head is twice the number of choices, plus 1 if another edge follows,
// and child is the offset of a node, or End. Every edge leads to an input.
type Diagram struct {
	Code  []uint32
	Root  uint32
	Count int64 // of inputs; if 0, Code and Root mean nothing
}

// End is the child of an edge that completes an input. No node has that offset.
const End = 0

// AppendEdge adds an edge to the node that is being written at the end of code.
func AppendEdge(code []uint32, choices []uint32, child uint32, more bool) []uint32 {
	head := uint32(len(choices)) << 1
	if more {
		head |= 1
	}
	return append(append(code, head, child), choices...)
}

// EndNode makes the edge at an offset the last of its node.
func EndNode(code []uint32, at uint32) { code[at] &^= 1 }

// Edge decodes the edge at an offset. next is the node's following edge, or End.
func Edge(code []uint32, at uint32) (choices []uint32, child, next uint32) {
	head := code[at]
	end := at + 2 + head>>1
	return code[at+2 : end], code[at+1], end * (head & 1)
}

// Single returns the diagram of one input.
func Single(choices []uint32) *Diagram {
	return &Diagram{Code: AppendEdge([]uint32{0}, choices, End, false), Root: 1, Count: 1}
}

// Walk visits the inputs in order. It passes to set the choices that turn the
// previous input into the next, then calls visit. It stops, and returns false,
// when visit does.
func (d *Diagram) Walk(set func(choices []uint32), visit func() bool) bool {
	if d.Count == 0 {
		return true
	}
	code := d.Code
	pending := make([]uint32, 0, 64)
	for at := d.Root; ; {
		choices, child, next := Edge(code, at)
		set(choices)
		if child != End {
			if next != End {
				pending = append(pending, next)
			}
			at = child
			continue
		}
		if !visit() {
			return false
		}
		if at = next; at == End {
			if len(pending) == 0 {
				return true
			}
			at, pending = pending[len(pending)-1], pending[:len(pending)-1]
		}
	}
}

// Index finds inputs of a diagram by their position, without a walk.
type Index struct {
	diagram *Diagram
	counts  []int64 // inputs below each node, once known
}

// Index returns an index of d.
func (d *Diagram) Index() *Index { return &Index{d, make([]int64, len(d.Code))} }

// At returns every choice of the i'th input.
func (x *Index) At(i int64) []uint32 {
	var all []uint32
	for at := x.diagram.Root; at != End; {
		choices, child, next := Edge(x.diagram.Code, at)
		if below := x.count(child); i >= below {
			i, at = i-below, next
		} else {
			all, at = append(all, choices...), child
		}
	}
	return all
}

func (x *Index) count(node uint32) int64 {
	if node == End {
		return 1
	}
	if x.counts[node] == 0 {
		for at := node; at != End; {
			_, child, next := Edge(x.diagram.Code, at)
			x.counts[node] += x.count(child)
			at = next
		}
	}
	return x.counts[node]
}
