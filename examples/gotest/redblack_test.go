// Package gotest checks the red-black map of another package under plain go test.
package gotest

import (
	"testing"

	"github.com/testera-go/testera"
	"github.com/testera-go/testera/examples/redblack"
)

var validMaps = testera.Options(
	testera.Bound(6), testera.Range("node.value", 0, 1),
	testera.Definitions(`
		fun nodes[m: Map]: set node { m.root.*(left + right) }
		fun entries[m: Map]: Int -> Int { ~(nodes[m] <: key).value }
		fun blacksAbove[n: node]: Int { #(n.*parent & red.False) }`),
	testera.Invariant[redblack.Map](`
		parentLinks[root, left, right, parent] and searchOrder[root, left, right, key]
		and size = #nodes[this] and root.red != True and no red.True.parent & red.True
		and all a, b: { n: nodes[this] | no n.left or no n.right } | blacksAbove[a] = blacksAbove[b]`),
)

func TestDelete(t *testing.T) {
	type args struct {
		this *redblack.Map
		k    int
	}
	testera.Check(t, func(a args) bool { return a.this.Delete(a.k) }, validMaps,
		testera.Post("(entries[this])' = entries[this] - k -> Int"),
		testera.Post("result = True iff some entries[this][k]"))
}

func TestLen(t *testing.T) {
	testera.Check(t, (*redblack.Map).Len, validMaps, testera.Post("result = #entries[this]"), testera.Modifies("nothing"))
}

func TestGetFindsWhatWasPut(t *testing.T) {
	for m := range testera.All[*redblack.Map](t, validMaps) {
		m.Put(3, 42)
		if v, ok := m.Get(3); v != 42 || !ok {
			t.Fatalf("Get(3) = %d, %v", v, ok)
		}
	}
}
