package testera_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/testera-go/testera"
)

type link struct {
	next  *link
	value any
	fold  func(string) string
}

func corpusFile(t *testing.T, lines ...string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "links.jsonl")
	if err := os.WriteFile(path, []byte(strings.Join(lines, "\n")), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestLoad(t *testing.T) {
	type call struct {
		this *link
		N    int
	}
	path := corpusFile(t, `{"id":"a","input":{"l":{"$id":1,"next":{"$ref":1},"value":"text","fold":{"$go":"strings.ToUpper"}},"n":70}}`)
	folds := testera.Domain("link.fold", strings.ToLower, strings.ToUpper)
	var ids []string
	for id, in := range testera.Load[call](t, path, folds) {
		if ids = append(ids, id); in.this.next != in.this || in.this.fold(in.this.value.(string)) != "TEXT" || in.N != 70 {
			t.Errorf("loaded %+v and %d", in.this, in.N)
		}
	}
	if !slices.Equal(ids, []string{"a"}) {
		t.Errorf("the ids are %q", ids)
	}
	for want, options := range map[string][]testera.Option{
		"links.jsonl:1: this.fold: the stored value is the expression strings.ToUpper": nil,
		"links.jsonl:1: the input does not satisfy":                                    {folds, testera.Pre("no this.next")},
	} {
		expect(t, true, func(r *recorder) {
			for range testera.Load[call](r, path, options...) {
				t.Error("an input was loaded")
			}
		}, want)
	}
}

type item struct {
	next *item
	key  int
}

func FuzzSortedItems(f *testing.F) {
	for _, seed := range []string{
		`{"this":{"next":{"next":null,"key":1},"key":2}}`, `{"this":{"$id":1,"next":{"$ref":1},"key":2}}`,
		`{"this":{"next":null,"key":99}}`, `{"this":{"next":null,"key":7}}`, `{"this":null}`, `{"this":{"ne`, "",
	} {
		f.Add([]byte(seed))
	}
	testera.Fuzz(f, func(t *testing.T, first *item) {
		for it := first; ; it = it.next {
			if it.key < 1 || it.key > 20 || it.key == 7 || it.next != nil && it.next.key <= it.key {
				t.Fatal("the input is not valid")
			}
			if it.next == nil {
				return
			}
		}
	}, testera.Bound(10), testera.Range("item.key", 1, 20), testera.Invariant[item]("some next implies key < next.@key"),
		testera.Valid(func(it *item) bool { return it.key != 7 }))
}

func FuzzNativeArguments(f *testing.F) {
	type call struct {
		data []byte
		i    int
	}
	f.Add([]byte("abc"), 3)
	f.Add([]byte(nil), -1)
	testera.Fuzz(f, func(t *testing.T, in call) {
		if in.i < 0 || in.i >= len(in.data) {
			t.Fatal("the input is not valid")
		}
	}, testera.Pre("0 <= i and i < #data"))
}
