package redblack

import (
	"maps"
	"testing"

	"pgregory.net/rapid"
)

// TestMachine asks of each call what its contract does, with the same keys and values as at bound 7.
func TestMachine(t *testing.T) {
	key, value, calls := rapid.IntRange(0, 7), rapid.IntRange(0, 1), 0
	rapid.Check(t, func(t *rapid.T) {
		m, want := &Map{}, map[int]int{}
		t.Repeat(map[string]func(*rapid.T){
			"Len": func(t *rapid.T) {
				if m.Len() != len(want) {
					t.Fatal("wrong length")
				}
			},
			"Get": func(t *rapid.T) {
				k := key.Draw(t, "k")
				wanted, present := want[k]
				if v, ok := m.Get(k); ok != present || v != wanted {
					t.Fatal("wrong value")
				}
			},
			"Put": func(t *rapid.T) {
				k := key.Draw(t, "k")
				want[k] = value.Draw(t, "value")
				m.Put(k, want[k])
			},
			"Delete": func(t *rapid.T) {
				k := key.Draw(t, "k")
				_, present := want[k]
				if delete(want, k); m.Delete(k) != present {
					t.Fatal("wrong result")
				}
			},
			"": func(t *rapid.T) {
				calls++
				got := map[int]int{}
				if blacks(m.root, nil, -1, 10, got) < 0 || m.root != nil && m.root.red || m.size != len(got) || !maps.Equal(got, want) {
					t.Fatal("not the right red-black tree")
				}
			},
		})
		calls-- // the check also runs before the first
	})
	t.Logf("made %d calls", calls)
}
