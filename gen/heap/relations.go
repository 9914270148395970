package heap

import "github.com/testera-go/testera/relational/core"

// ItemsField names the one field of an atom that wraps a value other than a struct.
const ItemsField = "items"

// Relations numbers the sigs and fields through which formulas see a schema.
//
// A struct is an atom of its type's sig, and each field is a relation whose
// first column is that atom. Parameters and results are no exception: they are
// fields of the one atom of In and the one atom of Out.
//
// Any other value gets an atom where it needs an identity: as the target of a
// pointer, as an element of a container if it is a container itself, inside an
// Interface, and inside an Any if it is a container. The value is then the
// field [ItemsField] of that atom. So every type has a sig, mostly an empty one.
type Relations struct {
	List []core.Relation
	// Sigs and Fields are indexed by type.
	Sigs   []core.RelID
	Fields [][]core.RelID
}

// Relations returns the sigs and fields of the schema. Adding types to the end
// of a schema leaves the numbers of the earlier ones as they were.
func (s *Schema) Relations() *Relations {
	r := &Relations{Sigs: make([]core.RelID, len(s.Types)), Fields: make([][]core.RelID, len(s.Types))}
	add := func(relation core.Relation) core.RelID {
		r.List = append(r.List, relation)
		return core.RelID(len(r.List) - 1)
	}
	for i, t := range s.Types {
		id := TypeID(i)
		r.Sigs[id] = add(core.Relation{Name: t.Name, Arity: 1, Functional: id == s.In || id == s.Out})
		for _, field := range s.AtomFields(id) {
			relation := core.Relation{Name: field.Name, Arity: 2, Functional: !s.IsSet(field.Type)}
			if s.Type(field.Type).Kind.IsContainer() && relation.Functional {
				relation.Arity = 3
			}
			r.Fields[id] = append(r.Fields[id], add(relation))
		}
	}
	return r
}

// AtomFields returns the fields of an atom of the given type.
func (s *Schema) AtomFields(id TypeID) []Field {
	t := s.Type(id)
	if t.Kind == Struct {
		return t.Fields
	}
	items := t.Items
	items.Name, items.Type = ItemsField, id
	return []Field{items}
}
