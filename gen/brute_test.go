package gen_test

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/testera-go/testera/gen/heap"
	"github.com/testera-go/testera/gen/layout"
	"github.com/testera-go/testera/internal/reference"
	"github.com/testera-go/testera/relational/core"
)

// bruteForce returns one heap from each isomorphism class of a schema's inputs,
// by its key. It tries every labelled heap, and knows nothing of layouts.
func bruteForce(s *heap.Schema) map[string]*heap.Heap {
	var pointees []heap.TypeID
	for _, t := range s.Types {
		if t.Kind == heap.Pointer && !slices.Contains(pointees, t.Elem) {
			pointees = append(pointees, t.Elem)
		}
	}
	classes := map[string]*heap.Heap{}
	var allocate func(objects, undecided []heap.TypeID)
	allocate = func(objects, undecided []heap.TypeID) {
		if len(undecided) > 0 {
			for n := range s.Scope(undecided[0]) + 1 {
				allocate(slices.Concat(objects, slices.Repeat(undecided[:1], n)), undecided[1:])
			}
			return
		}
		b := brute{s, objects}
		var options [][]heap.Value
		for _, id := range objects {
			options = append(options, b.values(id, heap.Field{}))
		}
		for values := range product(options) {
			if h := (&heap.Heap{Objects: values}); allReached(h) {
				classes[key(h)] = h
			}
		}
	}
	allocate([]heap.TypeID{s.In}, pointees)
	return classes
}

func product(options [][]heap.Value) iter.Seq[[]heap.Value] {
	return func(yield func([]heap.Value) bool) {
		if len(options) == 0 {
			yield(nil)
			return
		}
		for rest := range product(options[1:]) {
			for _, first := range options[0] {
				yield(append([]heap.Value{first}, rest...))
			}
		}
	}
}

type brute struct {
	*heap.Schema
	objects []heap.TypeID
}

func (b brute) values(id heap.TypeID, field heap.Field) (values []heap.Value) {
	t := b.Type(id)
	compose := func(options [][]heap.Value, keys []heap.Value) {
		for elems := range product(options) {
			values = append(values, heap.Value{Type: id, Elems: elems, Keys: keys})
		}
	}
	if field.Domain != 0 && !t.Kind.IsContainer() {
		return b.Domains[field.Domain-1].Values
	}
	if (t.Kind == heap.Pointer || t.Kind == heap.Interface) && !field.Required {
		values = append(values, heap.Value{Type: id, Nil: true})
	}
	field.Required = t.Kind != heap.Array
	switch t.Kind {
	case heap.Struct:
		var options [][]heap.Value
		for _, f := range t.Fields {
			options = append(options, b.values(f.Type, f))
		}
		compose(options, nil)
	case heap.Pointer:
		for object, holder := range b.objects {
			for _, path := range b.paths(holder, t.Elem, object > 0) {
				values = append(values, heap.Value{Type: id, Ref: &heap.Ref{Object: object, Path: path}})
			}
		}
	case heap.Array:
		compose(slices.Repeat([][]heap.Value{b.values(t.Elem, field)}, t.Len), nil)
	case heap.Slice:
		for n := range b.Bound + 1 {
			compose(slices.Repeat([][]heap.Value{b.values(t.Elem, field)}, n), nil)
		}
	case heap.Map:
		subsets := [][]heap.Value{nil}
		for _, k := range b.values(t.Key, heap.Field{Required: true}) {
			for _, subset := range subsets {
				if len(subset) < b.Bound {
					subsets = append(subsets, append(slices.Clip(subset), k))
				}
			}
		}
		for _, keys := range subsets {
			compose(slices.Repeat([][]heap.Value{b.values(t.Elem, field)}, len(keys)), keys)
		}
	case heap.Interface:
		for _, impl := range t.Impls {
			compose([][]heap.Value{b.values(impl, heap.Field{Required: true})}, nil)
		}
	default:
		return layout.Defaults(b.Schema, id)
	}
	return values
}

// paths returns where a value of one type may have one of another that a pointer can point at.
func (b brute) paths(holder, wanted heap.TypeID, addressable bool) (paths [][]int) {
	if holder == wanted && addressable {
		return [][]int{nil}
	}
	t := b.Type(holder)
	var parts []heap.TypeID
	for _, f := range t.Fields {
		parts = append(parts, f.Type)
	}
	if t.Kind == heap.Slice {
		parts, addressable = slices.Repeat([]heap.TypeID{t.Elem}, b.Bound), true
	}
	for i, part := range parts {
		for _, path := range b.paths(part, wanted, addressable) {
			paths = append(paths, append([]int{i}, path...))
		}
	}
	return paths
}

// allReached reports whether no pointer dangles, and the root leads to the whole of every object.
func allReached(h *heap.Heap) bool {
	seen, valid := map[*heap.Value]bool{}, true
	var visit func(v *heap.Value)
	visit = func(v *heap.Value) {
		if seen[v] {
			return
		}
		seen[v] = true
		for i := range v.Keys {
			visit(&v.Keys[i])
		}
		for i := range v.Elems {
			visit(&v.Elems[i])
		}
		if v.Ref != nil {
			target := &h.Objects[v.Ref.Object]
			for _, step := range v.Ref.Path {
				if valid = valid && step < len(target.Elems); valid {
					target = &target.Elems[step]
				}
			}
			visit(target)
		}
	}
	visit(&h.Objects[0])
	for i := range h.Objects {
		valid = valid && seen[&h.Objects[i]]
	}
	return valid
}

// key returns the least way to write a heap, over all numberings of its objects.
func key(h *heap.Heap) string {
	numbers := make([]int, len(h.Objects))
	var write func(v *heap.Value) string
	write = func(v *heap.Value) string {
		if v.Ref != nil {
			return fmt.Sprint("&", numbers[v.Ref.Object], v.Ref.Path)
		}
		parts := make([]string, len(v.Elems))
		for i := range parts {
			if parts[i] = write(&v.Elems[i]); v.Keys != nil {
				parts[i] = write(&v.Keys[i]) + ":" + parts[i]
			}
		}
		if v.Keys != nil {
			slices.Sort(parts)
		}
		return fmt.Sprint(v.Type, "/", v.Int, v.Text, parts)
	}
	least := ""
	var permute func(n int)
	permute = func(n int) {
		if n == len(numbers) {
			lines := make([]string, n)
			for i := range h.Objects {
				lines[numbers[i]] = write(&h.Objects[i])
			}
			if text := strings.Join(lines, "\n"); least == "" || text < least {
				least = text
			}
			return
		}
		for numbers[n] = 1; numbers[n] < len(numbers); numbers[n]++ {
			if !slices.Contains(numbers[:n], numbers[n]) {
				permute(n + 1)
			}
		}
	}
	permute(1)
	return least
}

// instanceOf returns the sigs and fields of a heap.
func instanceOf(s *heap.Schema, h *heap.Heap) *reference.Instance {
	relations := s.Relations()
	in := &reference.Instance{Before: map[core.RelID][]reference.Tuple{}}
	numbers := map[*heap.Value]int64{}
	var object func(v *heap.Value) core.Value
	var atoms func(v *heap.Value) []core.Value
	atoms = func(v *heap.Value) []core.Value {
		switch atom, plain := s.Atom(v); {
		case plain:
			return []core.Value{atom}
		case v.Nil && !s.Type(v.Type).Kind.IsContainer():
			return nil
		case v.Ref != nil:
			return []core.Value{object(h.At(*v.Ref))}
		case s.Type(v.Type).Kind == heap.Interface:
			return atoms(&v.Elems[0])
		}
		return []core.Value{object(v)}
	}
	object = func(v *heap.Value) core.Value {
		if n, ok := numbers[v]; ok {
			return core.Value{Int: n}
		}
		numbers[v] = int64(len(numbers))
		self := core.Value{Int: numbers[v]}
		add := func(id core.RelID, rest ...core.Value) {
			in.Before[id] = append(in.Before[id], append(reference.Tuple{self}, rest...))
		}
		add(relations.Sigs[v.Type])
		for i, id := range relations.Fields[v.Type] {
			field := v
			if s.Type(v.Type).Kind == heap.Struct {
				field = &v.Elems[i]
			}
			if !s.Type(field.Type).Kind.IsContainer() {
				for _, atom := range atoms(field) {
					add(id, atom)
				}
				continue
			}
			for j := range field.Elems {
				index := core.Int(int64(j))
				if field.Keys != nil {
					index = atoms(&field.Keys[j])[0]
				}
				for _, atom := range atoms(&field.Elems[j]) {
					if s.IsSet(field.Type) {
						add(id, index)
					} else {
						add(id, index, atom)
					}
				}
			}
		}
		return self
	}
	object(&h.Objects[0])
	return in
}
