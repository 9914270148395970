package gen

import (
	"fmt"
	"slices"
	"strings"

	"github.com/testera-go/testera/gen/heap"
	"github.com/testera-go/testera/gen/layout"
)

// Range says, for a report, what was generated for a type, a field or a parameter.
type Range struct {
	Name   string `json:"name"`
	Values string `json:"values"`
}

// Ranges returns the scope of each type, and the values of each field and parameter that is not a pointer.
func (s *Space) Ranges() []Range {
	l := s.full
	var ranges []Range
	seen := map[heap.TypeID]bool{}
	for _, atom := range l.Atoms {
		place := &l.Places[atom]
		if seen[place.Type] {
			continue
		}
		seen[place.Type] = true
		t := s.schema.Type(place.Type)
		if n := s.most[place.Type]; n > 0 {
			ranges = append(ranges, Range{t.Short(), fmt.Sprint("at most ", n)})
		}
		if t.Kind != heap.Struct {
			if values := s.describe(atom); place.Parent == layout.NoPlace && values != "" {
				ranges = append(ranges, Range{"*" + t.Short(), values})
			}
			continue
		}
		for i, part := range place.Parts {
			name, values := t.Fields[i].Name, s.describe(part)
			if place.Type != s.schema.In {
				name = t.Short() + "." + name
			}
			if slices.ContainsFunc(s.definitions, func(d definition) bool { return d.field == layout.FieldID{Type: place.Type, Index: i} }) {
				values += " or as defined"
			}
			if values != "" {
				ranges = append(ranges, Range{name, values})
			}
		}
	}
	return ranges
}

// describe returns the values of a place, or nothing if they are pointers or structs.
func (s *Space) describe(id layout.PlaceID) string {
	place := &s.full.Places[id]
	t := s.schema.Type(place.Type)
	if !t.Kind.IsContainer() {
		if place.Value == layout.NoCell {
			return ""
		}
		choices := s.full.ChoicesOf(place.Value)
		onlyNil := !slices.ContainsFunc(choices, func(c layout.Choice) bool { return c.Kind != layout.Absent && !c.Value.Nil })
		if onlyNil && t.Kind == heap.Interface && len(t.Impls) == 0 {
			return "only nil (no implementation is known)"
		}
		return s.list(choices)
	}
	var text string
	switch t.Kind {
	case heap.Array:
		text = fmt.Sprint(t.Len)
	case heap.Slice:
		text = fmt.Sprint("up to ", len(place.Parts))
	default:
		text = fmt.Sprint("up to ", min(len(place.Parts), s.schema.Bound))
	}
	var parts []string
	if keys := s.list(place.Keys); keys != "" {
		parts = append(parts, keys)
	}
	if len(place.Parts) > 0 {
		if elements := s.describe(place.Parts[0]); elements != "" {
			parts = append(parts, elements)
		}
	}
	if parts == nil {
		return text + " elements"
	}
	return text + " of " + strings.Join(parts, " -> ")
}

// list writes out the constants among some choices, unless there is only nil.
func (s *Space) list(choices []layout.Choice) string {
	var words []string
	var integers []int64
	for _, choice := range choices {
		if choice.Kind != layout.Constant {
			continue
		}
		v := &choice.Value
		if s.schema.Type(v.Type).Kind == heap.Any && len(v.Elems) > 0 {
			v = &v.Elems[0]
		}
		switch t := s.schema.Type(v.Type); {
		case v.Given != 0:
			words = append(words, v.Text)
		case v.Nil:
			words = append(words, "nil")
		case t.Kind.IsScalar():
			if words = append(words, t.Format(v)); t.Kind == heap.Int {
				integers = append(integers, v.Int)
			}
		}
	}
	switch n := len(words); {
	case n == 0 || n == 1 && words[0] == "nil":
		return ""
	case n > 1 && len(integers) == n && integers[n-1]-integers[0] == int64(n-1):
		return words[0] + ".." + words[n-1]
	}
	return "{" + strings.Join(words, ", ") + "}"
}
