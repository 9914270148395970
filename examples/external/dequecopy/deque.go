//go:build explore

// Package dequecopy keeps github.com/gammazero/deque in step with a slice.
//
// A deque's buffer has room for at least 16 items, so nothing about a full one
// shows at a small bound. Pre-filled states get there:
//
//	testera explore --tags explore --type Pair --sizes 0..40 ./dequecopy
//
// The build tag hides it from testera check, which has no invariant to build inputs from.
package dequecopy

import (
	"slices"

	"github.com/gammazero/deque"
)

// Pair is a deque, and the items that its documentation says it has.
//
//testera:assert this.agrees()
type Pair struct {
	deque deque.Deque[int]
	items []int
}

func (p *Pair) agrees() bool {
	for i, item := range p.items {
		if i >= p.deque.Len() || p.deque.At(i) != item {
			return false
		}
	}
	return p.deque.Len() == len(p.items)
}

func (p *Pair) PushBack(item int) {
	p.deque.PushBack(item)
	p.items = append(p.items, item)
}

func (p *Pair) PushFront(item int) {
	p.deque.PushFront(item)
	p.items = slices.Insert(p.items, 0, item)
}

//testera:panics no p.items
//testera:post result = p.items.first
func (p *Pair) PopFront() int {
	item := p.deque.PopFront()
	p.items = p.items[1:]
	return item
}

//testera:panics no p.items
//testera:post result = p.items.last
func (p *Pair) PopBack() int {
	item := p.deque.PopBack()
	p.items = p.items[:len(p.items)-1]
	return item
}

//testera:domain items 0..1
func (p *Pair) CopyIn(items []int) {
	p.deque.CopyInSlice(items)
	p.items = slices.Clone(items)
}

func (p *Pair) Clear() {
	p.deque.Clear()
	p.items = nil
}
