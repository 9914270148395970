package judge

import (
	"github.com/testera-go/testera/gen/bind"
	"github.com/testera-go/testera/gen/heap"
	"github.com/testera-go/testera/relational/core"
)

// One judges an input, built from new values. One that breaks an invariant or
// the pre-condition is not run: it is rejected, with the clause that it breaks.
func (j *Judge) One(h *heap.Heap) (*Outcome, error) {
	v, err := j.binding.Restore(h)
	if err != nil {
		return nil, err
	}
	return j.examine(v, h)
}

// Examine is [Judge.One] for values that exist already. For a target that is a
// type, it only checks that they are valid.
func (j *Judge) Examine(v *bind.Values) (*Outcome, error) { return j.examine(v, v.Adopt()) }

func (j *Judge) examine(v *bind.Values, h *heap.Heap) (*Outcome, error) {
	t := &trial{values: v, input: func() *heap.Heap { return h }, cases: make([]int64, len(j.cases)), filter: j.binding.Target.Call == nil}
	if j.admit(t, j.valid, j.pre) {
		j.try(t)
	}
	if t.err != nil {
		return nil, t.err
	}
	outcome := t.failure
	if outcome == nil {
		outcome = &Outcome{Rejected: t.rejected, Panicked: t.panicked, Schema: j.binding.Schema, Input: h}
		if !t.rejected {
			outcome.After = v.After(!t.panicked)
		} else if d := j.assumes.Running; d != nil {
			outcome.Message, outcome.Source = "an assume is false", core.Source{Pos: d.Pos, Text: d.Text}
		}
	}
	for _, count := range t.cases {
		outcome.Cases = append(outcome.Cases, count > 0)
	}
	return outcome, nil
}

// admit reads new values into the mirror, and reports whether they satisfy some
// clauses. If the trial can describe its input, it records the one that fails.
func (j *Judge) admit(t *trial, conditions ...[]clause) bool {
	if j.hasFormulas {
		j.mirror.Before(t.values)
	}
	for _, clauses := range conditions {
		var broken *clause
		if broken, t.err = first(clauses, false); broken != nil && t.input != nil {
			j.failClause(t, Passed, broken, "the input is not valid")
			t.failure.Rejected = true
		}
		if t.rejected = broken != nil; t.rejected || t.err != nil {
			return false
		}
	}
	return true
}

// Step is what came of one call in a sequence.
type Step struct {
	// Made is false if the pre-condition or an assume did not allow the call.
	Made, Panicked bool
	// Failure has no Input, since that was not recorded.
	Failure *Outcome
}

// Step is a quick [Judge.Examine]. It checks the invariants before the call only
// if asked. It passes to returned the moment after a call that did not panic; if
// that answers that the state is known to be valid, they are not checked then either.
// It adds to cases, which has a counter for each.
func (j *Judge) Step(v *bind.Values, checkValid bool, returned func() (knownValid bool), cases []int64) (Step, error) {
	t := trial{values: v, cases: cases, returned: returned}
	var valid []clause
	if checkValid {
		valid = j.valid
	}
	if j.admit(&t, valid, j.pre) {
		j.try(&t)
	}
	return Step{Made: !t.rejected, Panicked: t.panicked, Failure: t.failure}, t.err
}
