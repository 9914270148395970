// Package queue is Michael and Scott's lock-free queue.
package queue

import "sync/atomic"

// Queue is first in, first out. Its methods are safe for concurrent use.
type Queue struct {
	// head is a node whose value has been taken already. tail is the last node, or the one before.
	head, tail atomic.Pointer[node]
}

type node struct {
	value int
	next  atomic.Pointer[node]
}

// New returns an empty queue.
func New() *Queue {
	q, first := &Queue{}, &node{}
	q.head.Store(first)
	q.tail.Store(first)
	return q
}

// Put adds a value at the back.
func (q *Queue) Put(value int) {
	n := &node{value: value}
	for {
		last := q.tail.Load()
		linked := last.next.CompareAndSwap(nil, n)
		q.tail.CompareAndSwap(last, last.next.Load())
		if linked {
			return
		}
	}
}

// Take removes the value at the front, if there is one.
func (q *Queue) Take() (value int, ok bool) {
	for {
		first := q.head.Load()
		next := first.next.Load()
		if next == nil {
			return 0, false
		}
		if q.head.CompareAndSwap(first, next) {
			return next.value, true
		}
	}
}
