// Package hashmapcopy tests the copy-on-write hash map of
// github.com/zyedidia/generic against a model with two live objects. In v0.2.0,
// removing from a copy changes the original.
package hashmapcopy

import (
	"maps"
	"testing"

	"github.com/zyedidia/generic"
	"github.com/zyedidia/generic/hashmap"

	"github.com/testera-go/testera/check/model"
)

// On says which of the two maps an action is about.
type (
	put      struct{ On, Key, Value int }
	remove   struct{ On, Key int }
	get      struct{ On, Key int }
	copyOver struct{ On int }
)

type found struct {
	Value int
	OK    bool
}

func TestCopiesAreIndependent(t *testing.T) {
	type state [2]map[int]int
	m := model.New(state{{}, {}})
	model.Command(m, func(s *state, a put) { s[a.On][a.Key] = a.Value }).Bound(1)
	model.Command(m, func(s *state, a remove) { delete(s[a.On], a.Key) }).Bound(1)
	model.Command(m, func(s *state, a copyOver) { s[a.On] = maps.Clone(s[1-a.On]) }).Bound(1)
	model.Call(m, func(s *state, a get) (f found) { f.Value, f.OK = s[a.On][a.Key]; return f }).Bound(1)

	type live [2]*hashmap.Map[int, int]
	empty := func() *hashmap.Map[int, int] { return hashmap.New[int, int](8, generic.Equals[int], generic.HashInt) }
	m.Traverse(t, model.Adapt(func() *live { return &live{empty(), empty()} },
		model.OnCommand(func(l *live, a put) { l[a.On].Put(a.Key, a.Value) }),
		model.OnCommand(func(l *live, a remove) { l[a.On].Remove(a.Key) }),
		model.OnCommand(func(l *live, a copyOver) { l[a.On] = l[1-a.On].Copy() }),
		model.OnCall(func(l *live, a get) (f found) { f.Value, f.OK = l[a.On].Get(a.Key); return f })))
}
