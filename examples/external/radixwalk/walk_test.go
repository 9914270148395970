// Package radixwalk tests github.com/armon/go-radix against a set of keys. No
// release survives a Walk whose callback deletes the key that it is given.
package radixwalk

import (
	"maps"
	"slices"
	"testing"

	"github.com/armon/go-radix"

	"github.com/testera-go/testera/check/model"
)

type keys map[string]bool

type (
	insert string
	remove string
	// walk lists the keys. Its callback deletes those that it meets, if Prune is set.
	walk struct{ Prune bool }
)

func setModel(walks ...walk) *model.Model[keys] {
	m := model.New(keys{})
	model.Call(m, func(s *keys, key insert) bool {
		had := (*s)[string(key)]
		(*s)[string(key)] = true
		return had
	})
	model.Call(m, func(s *keys, key remove) bool {
		had := (*s)[string(key)]
		delete(*s, string(key))
		return had
	})
	model.Call(m, func(s *keys, a walk) []string {
		visited := slices.Sorted(maps.Keys(*s))
		if a.Prune {
			clear(*s)
		}
		return visited
	}).Over(walks...)
	return m
}

var adapter = model.Adapt(radix.New,
	model.OnCall(func(t *radix.Tree, key insert) bool { _, had := t.Insert(string(key), nil); return had }),
	model.OnCall(func(t *radix.Tree, key remove) bool { _, had := t.Delete(string(key)); return had }),
	model.OnCall(func(t *radix.Tree, a walk) (visited []string) {
		t.Walk(func(key string, _ any) bool {
			if visited = append(visited, key); a.Prune {
				t.Delete(key)
			}
			return false
		})
		return visited
	}))

func TestWalk(t *testing.T) {
	setModel(walk{}).Traverse(t, adapter)
}

func TestPruningWalkFails(t *testing.T) {
	setModel(walk{}, walk{Prune: true}).Traverse(t, adapter, model.Expect(model.Failed))
}
