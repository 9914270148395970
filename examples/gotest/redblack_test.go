// Package gotest checks the red-black map of another package under plain go test.
package gotest

import (
	"testing"

	"github.com/testera-go/testera"
	"github.com/testera-go/testera/examples/redblack"
)

var validMaps = testera.Options(
	testera.Bound(6),
	testera.Import("../redblack/map.als"),
	testera.Invariant[redblack.Map]("isRedBlack[this]"),
	testera.Range("node.value", 0, 1),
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
