package heap

import (
	"slices"
	"strconv"
)

// FieldName returns the name of a struct's i'th field. A receiver, parameter or
// result that has no name in Go gets one that no other has: this, arg1, result.
func (s *Schema) FieldName(id TypeID, i int) string {
	fields := s.Type(id).Fields
	name := fields[i].Name
	switch {
	case name != "" && name != "_", id != s.In && id != s.Out:
		return name
	case id == s.In && fields[i].Required:
		name = "this"
	case id == s.In:
		name = "arg" + strconv.Itoa(i)
	case len(fields) == 1:
		name = "result"
	default:
		name = "result" + strconv.Itoa(i)
	}
	for slices.ContainsFunc(slices.Concat(s.Type(s.In).Fields, fields), func(f Field) bool { return f.Name == name }) {
		name += "_"
	}
	return name
}
