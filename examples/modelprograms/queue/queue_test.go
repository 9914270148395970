package queue

import (
	"runtime"
	"testing"

	"github.com/testera-go/testera/check/model"
)

type (
	put  int
	take struct{}
)

type taken struct {
	Value int
	OK    bool
}

// The model is sequential. It says nothing of goroutines.
func queueModel() *model.Model[[]int] {
	m := model.New([]int{})
	model.Command(m, func(s *[]int, x put) { *s = append(*s, int(x)) }).Over(1, 2)
	model.Call(m, func(s *[]int, _ take) (front taken) {
		front, *s = taken{(*s)[0], true}, (*s)[1:]
		return front
	}).When("not empty", func(s *[]int, _ take) bool { return len(*s) > 0 }).Else(taken{})
	return m.Filter(func(s *[]int) bool { return len(*s) <= 2 })
}

func adapter(remove func(*Queue) (int, bool)) *model.Adapter {
	return model.Adapt(New,
		model.OnCommand(func(q *Queue, x put) { q.Put(int(x)) }),
		model.OnCall(func(q *Queue, _ take) taken {
			value, ok := remove(q)
			return taken{value, ok}
		}))
}

func TestQueue(t *testing.T) {
	queueModel().Concurrently(t, adapter((*Queue).Take))
}

// takeUnchecked has a seeded fault: it does not look whether another goroutine
// took the value first. It yields there, as a busy machine would sooner or later make it.
func takeUnchecked(q *Queue) (int, bool) {
	next := q.head.Load().next.Load()
	if next == nil {
		return 0, false
	}
	runtime.Gosched()
	q.head.Store(next)
	return next.value, true
}

func TestDoubleTakeIsCaught(t *testing.T) {
	queueModel().Traverse(t, adapter(takeUnchecked)) // one call at a time, it is right
	report := queueModel().Concurrently(t, adapter(takeUnchecked), model.Repeats(100), model.Expect(model.Failed))
	if report.Failure != nil && report.Failure.Kind != model.NotLinearizable {
		t.Errorf("the failure is a %s", report.Failure.Kind)
	}
}
