package orderedmaps

import (
	"testing"

	"github.com/testera-go/testera"
)

// The comparison that Delete describes to the command, under go test -bench.
func BenchmarkDelete(b *testing.B) {
	type input struct {
		keys []int
		key  int
	}
	testera.Compare(b, testera.Comparison[Map, input, struct{}]{
		Implementations: map[string]func() Map{
			"GodsRedBlack": GodsRedBlack, "GodsAVL": GodsAVL, "GoogleBTree": GoogleBTree, "TidwallBTree": TidwallBTree, "SortedSlice": SortedSlice,
		},
		Load:     func(m Map, in input) { load(m, in.keys) },
		Op:       func(m Map, in input) struct{} { m.Delete(in.key); return struct{}{} },
		Contents: func(m Map) any { return m.Keys() },
	}, testera.Bound(4), testera.Range("keys", 0, 8), testera.Range("key", 0, 8), testera.Pre("oddKeys[keys, key]"))
}
