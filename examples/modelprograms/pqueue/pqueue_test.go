package pqueue

import (
	"bytes"
	"os"
	"slices"
	"testing"

	"github.com/testera-go/testera/check/model"
)

const capacity = 3

// jobs is the state: the queue's contents, in the order in which they are due.
type jobs []Job

type (
	push   Job
	pop    struct{}
	length struct{}
)

func queueModel() *model.Model[jobs] {
	m := model.New(jobs{})
	model.Call(m, func(s *jobs, a push) error {
		*s = slices.Insert(*s, s.place(a), Job(a))
		return nil
	}).
		Range("Priority", 1, 2).Domain("Name", "a", "b").
		When("there is room", func(s *jobs, _ push) bool { return len(*s) < capacity }).Else(ErrFull).
		Branch("to the front", func(s *jobs, a push) bool { return len(*s) > 0 && s.place(a) == 0 }).
		Branch("behind an equal", func(s *jobs, a push) bool { return s.place(a) > 0 && (*s)[s.place(a)-1].Priority == a.Priority })
	model.Call(m, func(s *jobs, _ pop) (next Job) {
		next, *s = (*s)[0], (*s)[1:]
		return next
	}).
		When("not empty", func(s *jobs, _ pop) bool { return len(*s) > 0 }).
		Branch("the last job", func(s *jobs, _ pop) bool { return len(*s) == 1 }).
		Branch("a tie", func(s *jobs, _ pop) bool { return len(*s) > 1 && (*s)[0].Priority == (*s)[1].Priority })
	model.Call(m, func(s *jobs, _ length) int { return len(*s) })
	return m.Accept("drained", func(s *jobs) bool { return len(*s) == 0 })
}

// place returns where a new job belongs.
func (s jobs) place(a push) (i int) {
	for i < len(s) && s[i].Priority >= a.Priority {
		i++
	}
	return i
}

// adapter hides the state unless it is given a ReadState.
func adapter(add func(*Queue, Job) error, more ...model.Binding[*Queue]) *model.Adapter {
	return model.Adapt(func() *Queue { return New(capacity) }, append(more,
		model.OnCall(func(q *Queue, a push) error { return add(q, Job(a)) }),
		model.OnCall(func(q *Queue, _ pop) Job { return q.Pop() }),
		model.OnCall(func(q *Queue, _ length) int { return q.Len() }))...)
}

var open = model.ReadState(func(q *Queue, s *jobs) { *s = q.Jobs() })

func TestHiddenState(t *testing.T) {
	report := queueModel().Explore(t).Suite(model.Pairs).Run(t, adapter((*Queue).Push))
	if missed := report.Unreached(); missed != nil {
		t.Errorf("no step took %q", missed)
	}
}

func TestOpenState(t *testing.T) {
	queueModel().Traverse(t, adapter((*Queue).Push, open))
}

// With open state, a post-condition is enough: the model need not say where a job goes.
func TestPostCondition(t *testing.T) {
	m := model.New(jobs{})
	model.Post[push, error](m).Ensure("the job is added, and the rest keep their order", func(before, after *jobs, a push, err error) bool {
		for i, job := range *after {
			if job == Job(a) && slices.Equal(slices.Delete(slices.Clone(*after), i, i+1), *before) {
				return err == nil
			}
		}
		return false
	}).
		Promise("all i, j: now.inds | i < j implies now[i].Priority >= now[j].Priority").
		Range("Priority", 1, 3).Domain("Name", "a").
		When("there is room", func(s *jobs, _ push) bool { return len(*s) < capacity })
	m.Traverse(t, adapter((*Queue).Push, open))
}

// pushUnstamped has a seeded fault: it counts arrivals by the size of the
// queue, so after a Pop a new job can overtake an equal.
func pushUnstamped(q *Queue, job Job) error {
	q.arrivals = len(q.heap) - 1
	return q.Push(job)
}

func TestUnfairnessIsCaught(t *testing.T) {
	hidden := queueModel().Explore(t).Suite(model.Transitions).Run(t, adapter(pushUnstamped), model.Expect(model.Failed))
	shown := queueModel().Run(t, adapter(pushUnstamped, open), model.Expect(model.Failed))
	if !t.Failed() && (hidden.Failure.Kind != model.WrongResult || shown.Failure.Kind != model.WrongState) {
		t.Errorf("the failures are a %s and a %s", hidden.Failure.Kind, shown.Failure.Kind)
	}
}

// clauses_test.go is the suite that covers each branch and clause, written out.
func TestWrittenSuiteIsCurrent(t *testing.T) {
	want, err := queueModel().Explore(t).Suite(model.Clauses).GoTest("TestClauses", "queueModel()", "adapter((*Queue).Push)")
	if err != nil {
		t.Fatal(err)
	}
	if os.Getenv("UPDATE") != "" {
		if err := os.WriteFile("clauses_test.go", want, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got, _ := os.ReadFile("clauses_test.go"); !bytes.Equal(bytes.ReplaceAll(got, []byte("\r"), nil), want) {
		t.Error("clauses_test.go is stale: run this test with UPDATE=1")
	}
}
