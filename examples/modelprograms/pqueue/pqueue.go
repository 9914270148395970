// Package pqueue is a priority queue of bounded size, on a binary heap.
package pqueue

import (
	"errors"
	"slices"
)

// ErrFull is returned by Push when there is no room.
var ErrFull = errors.New("the queue is full")

// Job is an entry of the queue.
type Job struct {
	Priority int
	Name     string
}

// Queue gives out the job of the highest priority first, and among equals the oldest.
type Queue struct {
	heap     []entry
	capacity int
	arrivals int
}

type entry struct {
	Job
	arrival int
}

func (e entry) compare(other entry) int {
	if e.Priority != other.Priority {
		return other.Priority - e.Priority
	}
	return e.arrival - other.arrival
}

// New returns an empty queue with room for so many jobs.
func New(capacity int) *Queue { return &Queue{capacity: capacity} }

// Len returns the number of jobs.
func (q *Queue) Len() int { return len(q.heap) }

// Push adds a job.
func (q *Queue) Push(job Job) error {
	if len(q.heap) == q.capacity {
		return ErrFull
	}
	q.arrivals++
	q.heap = append(q.heap, entry{job, q.arrivals})
	for i := len(q.heap) - 1; i > 0 && q.heap[i].compare(q.heap[(i-1)/2]) < 0; i = (i - 1) / 2 {
		q.heap[i], q.heap[(i-1)/2] = q.heap[(i-1)/2], q.heap[i]
	}
	return nil
}

// Pop removes the next job. The queue must not be empty.
func (q *Queue) Pop() Job {
	top, last := q.heap[0], len(q.heap)-1
	q.heap[0], q.heap = q.heap[last], q.heap[:last]
	for i := 0; ; {
		first := i
		for child := 2*i + 1; child <= 2*i+2 && child < last; child++ {
			if q.heap[child].compare(q.heap[first]) < 0 {
				first = child
			}
		}
		if first == i {
			return top.Job
		}
		q.heap[i], q.heap[first], i = q.heap[first], q.heap[i], first
	}
}

// Jobs lists the jobs, in the order in which they are due.
func (q *Queue) Jobs() (jobs []Job) {
	for _, e := range slices.SortedFunc(slices.Values(q.heap), entry.compare) {
		jobs = append(jobs, e.Job)
	}
	return jobs
}
