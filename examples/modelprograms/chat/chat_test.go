package chat

import (
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/testera-go/testera/check/model"
)

// state has, for each member, what each sender's messages are still on their way to it.
type state map[string]map[string][]string

type (
	join  string
	leave string
	say   struct{ From, Text string }
	// hear is the implementation's action: the test can only wait for it.
	hear struct{ To, From, Text string }
)

func roomModel() *model.Model[state] {
	m := model.New(state{})
	model.Command(m, func(s *state, who join) { (*s)[string(who)] = map[string][]string{} }).
		Over("ann", "bob", "cy").
		When("absent", func(s *state, who join) bool { return (*s)[string(who)] == nil })
	model.Command(m, func(s *state, who leave) { delete(*s, string(who)) }).
		Over("ann", "bob", "cy").Weight(0.2).
		When("present", func(s *state, who leave) bool { return (*s)[string(who)] != nil })
	model.Command(m, func(s *state, a say) {
		for to, pending := range *s {
			if to != a.From {
				pending[a.From] = append(pending[a.From], a.Text)
			}
		}
	}).
		Domain("From", "ann", "bob", "cy").Domain("Text", "hi", "bye").Weight(3).
		When("present", func(s *state, a say) bool { return (*s)[a.From] != nil })

	// Only the oldest message of each sender may come next. Senders may overtake one another.
	model.Event(m, func(s *state, a hear) {
		pending := (*s)[a.To]
		if pending[a.From] = pending[a.From][1:]; len(pending[a.From]) == 0 {
			delete(pending, a.From)
		}
	}).From(func(s *state) (next []hear) {
		for _, to := range slices.Sorted(maps.Keys(*s)) {
			for _, from := range slices.Sorted(maps.Keys((*s)[to])) {
				next = append(next, hear{to, from, (*s)[to][from][0]})
			}
		}
		return next
	})
	return m.Accept("all is delivered", func(s *state) bool { return s.pending() == 0 })
}

func (s state) pending() (n int) {
	for _, pending := range s {
		for _, texts := range pending {
			n += len(texts)
		}
	}
	return n
}

type session struct {
	*Room
	emit func(any)
}

func adapter(speak func(r *Room, from, text string)) *model.Adapter {
	return model.Adapt(func() *session { return &session{Room: New()} },
		model.OnEvents(func(s *session, emit func(any)) { s.emit = emit }),
		model.OnCommand(func(s *session, who join) {
			s.Join(string(who), func(m Message) { s.emit(hear{string(who), m.From, m.Text}) })
		}),
		model.OnCommand(func(s *session, who leave) { s.Leave(string(who)) }),
		model.OnCommand(func(s *session, a say) { speak(s.Room, a.From, a.Text) }),
		model.OnClose((*session).Close))
}

func TestEveryMessageCanBeDelivered(t *testing.T) {
	roomModel().Filter(func(s *state) bool { return s.pending() <= 2 }).Explore(t)
}

func TestRoom(t *testing.T) {
	roomModel().Run(t, adapter((*Room).Say), model.Cases(30))
}

// sayFirst has a seeded fault: a message jumps the queue.
func sayFirst(r *Room, from, text string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for name, m := range r.members {
		if name != from {
			m.backlog = slices.Insert(m.backlog, 0, Message{from, text})
			m.wake.Signal()
		}
	}
}

func TestReorderingIsCaught(t *testing.T) {
	report := roomModel().Run(t, adapter(sayFirst), model.Cases(5000), model.Expect(model.Failed))
	if report.Failure != nil && report.Failure.Kind != model.WrongEvent {
		t.Errorf("the failure is a %s", report.Failure.Kind)
	}
}

// sayQuietly has a seeded fault: nobody is woken.
func sayQuietly(r *Room, from, text string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for name, m := range r.members {
		if name != from {
			m.backlog = append(m.backlog, Message{from, text})
		}
	}
}

func TestLostWakeUpIsCaught(t *testing.T) {
	report := roomModel().Run(t, adapter(sayQuietly), model.Timeout(time.Second), model.Expect(model.Failed))
	if report.Failure != nil && report.Failure.Kind != model.Silence {
		t.Errorf("the failure is a %s", report.Failure.Kind)
	}
}
