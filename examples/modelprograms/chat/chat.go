// Package chat is a chat room in which each member has a goroutine that
// delivers to it. Messages of one sender arrive in the order they were sent.
package chat

import "sync"

// Message is what one member said.
type Message struct{ From, Text string }

// Room is a set of members. Its methods are safe for concurrent use.
type Room struct {
	mu      sync.Mutex
	members map[string]*member
	running sync.WaitGroup
}

type member struct {
	receive func(Message)
	backlog []Message
	wake    *sync.Cond
	gone    bool
}

// New returns an empty room.
func New() *Room { return &Room{members: map[string]*member{}} }

// Join adds a member, who receives all that others say from now on. receive must not call the room.
func (r *Room) Join(name string, receive func(Message)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	m := &member{receive: receive, wake: sync.NewCond(&r.mu)}
	r.members[name] = m
	r.running.Add(1)
	go r.deliver(m)
}

// Say sends a message to every other member, and does not wait for them to get it.
func (r *Room) Say(from, text string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for name, m := range r.members {
		if name != from {
			m.backlog = append(m.backlog, Message{from, text})
			m.wake.Signal()
		}
	}
}

// Leave removes a member. Once it returns, the member receives nothing more.
func (r *Room) Leave(name string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.dismiss(name)
}

// Close removes every member, and waits for their goroutines.
func (r *Room) Close() {
	r.mu.Lock()
	for name := range r.members {
		r.dismiss(name)
	}
	r.mu.Unlock()
	r.running.Wait()
}

func (r *Room) dismiss(name string) {
	m := r.members[name]
	m.gone = true
	m.wake.Signal()
	delete(r.members, name)
}

func (r *Room) deliver(m *member) {
	defer r.running.Done()
	for r.deliverOne(m) {
	}
}

func (r *Room) deliverOne(m *member) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	for len(m.backlog) == 0 && !m.gone {
		m.wake.Wait()
	}
	if m.gone {
		return false
	}
	m.receive(m.backlog[0])
	m.backlog = m.backlog[1:]
	return true
}
