package model

import (
	"fmt"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/testera-go/testera/check/model/internal/spec"
	"github.com/testera-go/testera/check/model/internal/value"
)

// inbox holds the events that have been emitted and not yet checked. A nil one is always empty.
type inbox struct {
	mu      sync.Mutex
	events  []any
	arrived chan struct{}
}

func newInbox() *inbox { return &inbox{arrived: make(chan struct{}, 1)} }

func (in *inbox) put(event any) {
	event = value.Clone(event)
	in.mu.Lock()
	in.events = append(in.events, event)
	in.mu.Unlock()
	select {
	case in.arrived <- struct{}{}:
	default:
	}
}

func (in *inbox) take() (events []any) {
	if in != nil {
		in.mu.Lock()
		events, in.events = in.events, nil
		in.mu.Unlock()
	}
	return events
}

// wait returns the first events to arrive, or none after the given time. It
// waits in parts, so that after a stall of the machine the sender gets its turn.
func (in *inbox) wait(patience time.Duration) []any {
	const parts = 4
	events := in.take()
	for waited := 0; in != nil && len(events) == 0 && waited < parts; events = in.take() {
		select {
		case <-in.arrived:
		case <-time.After(patience / parts):
			waited++
		}
	}
	return events
}

// observed adds an event to the trace.
func (c *trial) observed(event any) spec.Step {
	rule := c.model.Rule(reflect.TypeOf(event))
	if rule == nil || rule.Kind != spec.Observable {
		panic(spec.Errorf("the adapter emitted a %T, which the model does not declare with Event", event))
	}
	action := spec.NewAction(event)
	c.record(entry{Move: spec.Move{Rule: rule, Action: action}, returned: true})
	return spec.Step{Action: action}
}

// observe checks events that came between calls.
func (c *trial) observe(events []any) bool {
	for _, event := range events {
		if !c.advance(c.belief.After(c.observed(event))) {
			return false
		}
	}
	return len(events) == 0 || c.inspect()
}

// catchUp checks the events that have come. It precedes the choice of every call.
func (c *trial) catchUp() bool { return c.observe(c.inbox.take()) }

// interleave checks a call and the events that came while it ran. It may have
// taken effect before, between or after them.
func (c *trial) interleave(call spec.Step, events []any) bool {
	before := c.belief
	after, objections := before.After(call)
	for _, event := range events {
		if len(before)+len(after) == 0 {
			break
		}
		step := c.observed(event)
		var refusedEarly, refusedLate, refusedCall []spec.Objection
		var late spec.Belief
		after, refusedLate = after.After(step)
		before, refusedEarly = before.After(step)
		late, refusedCall = before.After(call)
		after = after.Union(late)
		// What a message needs is why the last states went, and any doubt.
		latest := slices.Concat(refusedLate, refusedCall)
		objections = append(latest, slices.DeleteFunc(slices.Concat(objections, refusedEarly), func(o spec.Objection) bool {
			return !o.Doubtful && len(latest) > 0
		})...)
	}
	return c.advance(after, objections)
}

// await waits for events. Silence rules out the states in which one is due.
func (c *trial) await() (heard, ok bool) {
	if events := c.inbox.wait(c.timeout); len(events) > 0 {
		return true, c.observe(events)
	}
	if quiet := c.belief.Quiet(); len(quiet) > 0 {
		return false, c.advance(quiet, nil) && c.inspect()
	}
	due := c.belief.Events()
	if due == nil {
		panic(spec.Errorf("internal actions go on for ever here; mark them Optional, or give them guards"))
	}
	return false, c.fail(Silence, fmt.Sprintf("nothing was observed for %v, and this was due: %s", c.timeout, spec.Either(due)), "")
}

// These end the wait for a system that always has another event due, such as a
// clock: after so many events, or so many returns to the same states.
const maxOwed, maxLaps = 1000, 3

// rest waits until no event is due.
func (c *trial) rest() bool {
	ok := c.catchUp()
	laps := map[string]int{}
	for limit := len(c.trace) + maxOwed; ok && c.inbox != nil && c.belief.Owes() && len(c.trace) < limit; {
		key := c.belief.Key(nil)
		if laps[key]++; laps[key] > maxLaps {
			break
		}
		_, ok = c.await()
	}
	return ok
}

// finish waits for the events that are due, and a little longer for any that should not come.
func (c *trial) finish() bool { return c.rest() && c.observe(c.inbox.wait(c.settle)) }
