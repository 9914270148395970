package gen_test

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/testera-go/testera/gen"
	"github.com/testera-go/testera/gen/heap"
	"github.com/testera-go/testera/gen/layout"
	"github.com/testera-go/testera/gen/search"
)

// schemaOf returns a schema from declarations such as "T: next *T, key int" and
// "I= *T, U", the first of them for the parameters. A "!" marks a receiver.
func schemaOf(bound int, declarations ...string) *heap.Schema {
	s := &heap.Schema{Bound: bound}
	var typeOf func(text string) heap.TypeID
	typeOf = func(text string) heap.TypeID {
		if i := slices.IndexFunc(s.Types, func(t heap.Type) bool { return t.Go == text }); i >= 0 {
			return heap.TypeID(i)
		}
		t := heap.Type{Kind: heap.Struct, Name: text}
		inside, elem, _ := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(text, "map"), "["), "]")
		switch {
		case text == "int":
			t = heap.Type{Kind: heap.Int, Bits: 64}
		case text == "bool":
			t = heap.Type{Kind: heap.Bool}
		case text[0] == '*':
			t = heap.Type{Kind: heap.Pointer, Elem: typeOf(text[1:])}
		case strings.HasPrefix(text, "map["):
			t = heap.Type{Kind: heap.Map, Key: typeOf(inside), Elem: typeOf(elem)}
		case strings.HasPrefix(text, "[]"):
			t = heap.Type{Kind: heap.Slice, Elem: typeOf(elem)}
		case text[0] == '[':
			t = heap.Type{Kind: heap.Array, Elem: typeOf(elem)}
			t.Len, _ = strconv.Atoi(inside)
		}
		t.Go = text
		s.Types = append(s.Types, t)
		return heap.TypeID(len(s.Types) - 1)
	}
	for _, declaration := range declarations {
		if name, impls, ok := strings.Cut(declaration, "= "); ok {
			id := typeOf(name)
			for impl := range strings.SplitSeq(impls, ", ") {
				impl := typeOf(impl)
				s.Types[id].Kind, s.Types[id].Impls = heap.Interface, append(s.Types[id].Impls, impl)
			}
			continue
		}
		name, fields, _ := strings.Cut(declaration, ": ")
		id := typeOf(name)
		for field := range strings.SplitSeq(fields, ", ") {
			field, text, _ := strings.Cut(field, " ")
			text, required := strings.CutSuffix(text, "!")
			typ := typeOf(text)
			s.Types[id].Fields = append(s.Types[id].Fields, heap.Field{Name: field, Type: typ, Required: required})
		}
	}
	s.Out = typeOf("Out")
	return s
}

func typeNamed(s *heap.Schema, name string) heap.TypeID {
	return heap.TypeID(slices.IndexFunc(s.Types, func(t heap.Type) bool { return t.Go == name }))
}

func scoped(s *heap.Schema, name string, scope int) *heap.Schema {
	s.Scopes = map[heap.TypeID]int{typeNamed(s, name): scope}
	return s
}

// inputsOf returns the inputs of a space in order, and checks their sizes.
func inputsOf(t *testing.T, s *heap.Schema, space *gen.Space) ([]*heap.Heap, error) {
	t.Helper()
	var inputs []*heap.Heap
	size := 0
	err := gen.Run(t.Context(), space, search.Options{Workers: 2},
		func(_ context.Context, _ int, b *gen.Batch) (heaps []*heap.Heap, _ error) {
			b.Layout.Each(b.Diagram, nil, func(_ int64, input layout.Input) bool {
				heaps = append(heaps, b.Layout.Decode(input))
				return true
			})
			return heaps, nil
		},
		func(b *gen.Batch, heaps []*heap.Heap) error {
			for _, h := range heaps {
				if s.Size(h) != b.Size || b.Size < size {
					t.Errorf("an input of size %d is in a batch of size %d, after one of size %d", s.Size(h), b.Size, size)
				}
			}
			inputs, size = append(inputs, heaps...), b.Size
			return nil
		})
	return inputs, err
}
