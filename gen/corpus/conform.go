package corpus

import (
	"slices"

	"github.com/testera-go/testera/gen/heap"
	"github.com/testera-go/testera/gen/layout"
)

// Conforms reports whether a decoded input keeps to what its schema says
// outright: its domains, constants, scopes and storage, and what is never nil.
// It may exceed the defaults, which only stand for "small": the bound, and the
// usual integers, strings and floats.
func Conforms(schema *heap.Schema, h *heap.Heap) bool {
	counts := map[heap.TypeID]int{}
	for i := range h.Objects {
		v := &h.Objects[i]
		counts[v.Type]++
		if scope, ok := schema.Scopes[v.Type]; ok && counts[v.Type] > scope || !conforms(schema, v, schema.Type(v.Type).Items) {
			return false
		}
	}
	return true
}

// conforms takes the field that v is, or is an element of.
func conforms(schema *heap.Schema, v *heap.Value, field heap.Field) bool {
	t := schema.Type(v.Type)
	same := func(listed heap.Value) bool { return layout.Same(listed, *v) }
	switch {
	case field.Domain != 0 && !t.Kind.IsContainer():
		return slices.ContainsFunc(schema.Domains[field.Domain-1].Values, same)
	case len(t.Constants) > 0 && t.Kind != heap.Bool:
		return slices.ContainsFunc(t.Constants, func(c heap.Constant) bool { return same(c.Value) })
	case v.Given != 0:
		return false
	case v.Nil:
		return t.Kind == heap.Slice || t.Kind == heap.Opaque || t.Kind != heap.Map && t.Kind != heap.Any && !field.Required
	case t.Kind == heap.Slice && (v.Spare > 0 && !field.Spare || v.Ref != nil && !field.Shared):
		return false
	case t.Kind == heap.Interface || t.Kind == heap.Any:
		return slices.Contains(t.Impls, v.Elems[0].Type) && conforms(schema, &v.Elems[0], heap.Field{Required: true})
	}
	for i := range v.Elems {
		part := heap.Field{Domain: field.Domain, Required: t.Kind != heap.Array}
		if t.Kind == heap.Struct {
			part = t.Fields[i]
		}
		if t.Kind == heap.Map && !conforms(schema, &v.Keys[i], heap.Field{Domain: field.KeyDomain, Required: true}) ||
			!conforms(schema, &v.Elems[i], part) {
			return false
		}
	}
	return true
}
