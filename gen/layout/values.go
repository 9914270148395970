package layout

import (
	"math"
	"reflect"
	"slices"

	"github.com/testera-go/testera/gen/heap"
)

// Defaults returns the values that a scalar type takes when no domain gives any.
func Defaults(schema *heap.Schema, id heap.TypeID) []heap.Value {
	var values []heap.Value
	add := func(v heap.Value) {
		v.Type = id
		values = append(values, v)
	}
	switch t := schema.Type(id); {
	case t.Kind == heap.Bool:
		add(heap.Value{})
		add(heap.Value{Int: 1})
	case len(t.Constants) > 0:
		for _, constant := range t.Constants {
			add(constant.Value)
		}
	case t.Kind == heap.Int:
		for i := int64(0); i <= int64(schema.Bound) && Fits(t, i); i++ {
			add(heap.Value{Int: i})
		}
	case t.Kind == heap.Float:
		for _, f := range []float64{-1, 0, 0.5, 1} {
			add(heap.Value{Float: f})
		}
	case t.Kind == heap.String:
		for _, s := range []string{"", "a", "aa", "ab", "b", "ba", "bb"} {
			add(heap.Value{Text: s})
		}
	}
	return values
}

// Fits reports whether an integer type can hold i.
func Fits(t *heap.Type, i int64) bool {
	if t.Unsigned {
		return i >= 0 && uint64(i) <= math.MaxUint64>>(64-t.Bits)
	}
	return i >= math.MinInt64>>(64-t.Bits) && i <= math.MaxInt64>>(64-t.Bits)
}

// constants returns a choice for each distinct value, in the order of their
// atoms, which is what lets comparisons use an order encoding.
func constants(schema *heap.Schema, values []heap.Value) []Choice {
	values = slices.Clone(values)
	order := func(v, w heap.Value) int {
		a, _ := schema.Atom(&v)
		b, _ := schema.Atom(&w)
		return a.Compare(b)
	}
	slices.SortStableFunc(values, order)
	var choices []Choice
	alike := 0 // the first choice with the same atom as the value in hand
	for _, v := range values {
		for alike < len(choices) && order(choices[alike].Value, v) != 0 {
			alike++
		}
		if !slices.ContainsFunc(choices[alike:], func(c Choice) bool { return Same(c.Value, v) }) {
			choices = append(choices, Choice{Cell: NoCell, Kind: Constant, Value: v})
		}
	}
	return choices
}

// Same reports whether two values without pointers are one choice.
func Same(v, w heap.Value) bool {
	if math.Float64bits(v.Float) != math.Float64bits(w.Float) || !slices.EqualFunc(v.Elems, w.Elems, Same) {
		return false
	}
	v.Float, w.Float, v.Elems, w.Elems = 0, 0, nil, nil
	return reflect.DeepEqual(v, w)
}

// keyValues returns every default value of a map's key type, apart from pointers.
func (b *builder) keyValues(id heap.TypeID) []heap.Value {
	t := b.schema.Type(id)
	var parts [][]heap.Value
	switch t.Kind {
	case heap.Struct:
		for _, field := range t.Fields {
			if field.Domain != 0 {
				parts = append(parts, b.schema.Domains[field.Domain-1].Values)
			} else {
				parts = append(parts, b.keyValues(field.Type))
			}
		}
	case heap.Array:
		parts = slices.Repeat([][]heap.Value{b.keyValues(t.Elem)}, t.Len)
	case heap.Any, heap.Interface:
		var values []heap.Value
		for _, impl := range t.Impls {
			for _, v := range b.keyValues(impl) {
				values = append(values, heap.Value{Type: id, Elems: []heap.Value{v}})
			}
		}
		return values
	case heap.Opaque:
		return []heap.Value{{Type: id, Nil: true}}
	default:
		return Defaults(b.schema, id)
	}
	values := []heap.Value{{Type: id}}
	for _, part := range parts {
		b.spend(len(values) * len(part))
		var longer []heap.Value
		for _, v := range values {
			for _, last := range part {
				longer = append(longer, heap.Value{Type: id, Elems: append(slices.Clip(v.Elems), last)})
			}
		}
		values = longer
	}
	return values
}
