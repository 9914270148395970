package redblack

import (
	"maps"
	"testing"

	"pgregory.net/rapid"
)

// TestDelete asks of Delete what its contract does, on trees with the same keys and values as at bound 9.
func TestDelete(t *testing.T) {
	key := rapid.IntRange(0, 9)
	keys, value := rapid.SliceOfN(key, 0, 9), rapid.IntRange(0, 1)
	rapid.Check(t, func(t *rapid.T) {
		m, want := &Map{}, map[int]int{}
		for _, k := range keys.Draw(t, "keys") {
			want[k] = value.Draw(t, "value")
			m.Put(k, want[k])
		}
		k := key.Draw(t, "k")
		_, present := want[k]
		delete(want, k)
		if m.Delete(k) != present {
			t.Fatal("wrong result")
		}
		got := map[int]int{}
		if blacks(m.root, nil, -1, 10, got) < 0 || m.root != nil && m.root.red || m.size != len(got) {
			t.Fatal("not a red-black tree")
		}
		if !maps.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

// blacks collects the entries below n, and returns the black nodes on each way down, or -1 if the tree is broken.
func blacks(n, parent *node, above, below int, entries map[int]int) int {
	if n == nil {
		return 0
	}
	if n.parent != parent || n.key <= above || n.key >= below || n.red && parent != nil && parent.red {
		return -1
	}
	entries[n.key] = n.value
	count := blacks(n.left, n, above, n.key, entries)
	if count < 0 || count != blacks(n.right, n, n.key, below, entries) {
		return -1
	}
	if !n.red {
		count++
	}
	return count
}
