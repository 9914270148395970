package gen

import (
	"context"
	"maps"
	"slices"

	"github.com/testera-go/testera/gen/heap"
	"github.com/testera-go/testera/gen/layout"
	"github.com/testera-go/testera/relational/circuit"
	"github.com/testera-go/testera/relational/core"
	"github.com/testera-go/testera/relational/translate"
)

// widen returns the extra values that the defined fields need, or nil if they have them all.
//
// Translation shows which values a definition could give, from those that the
// fields have now. For a recursive one, such as a height, that is always one
// more. So after the first round, values are added only while there is an input
// that lacks one: in any such input, some definition is the first to leave its
// field's range, and those that it depends on hold as they are.
func (e *encoding) widen(ctx context.Context, round int) (map[layout.FieldID][]heap.Value, error) {
	extra := maps.Clone(e.options.Extra)
	var growing *definition
	for i := range e.definitions {
		d := &e.definitions[i]
		lacking, err := e.lacking(ctx, d)
		if err != nil {
			return nil, err
		}
		for _, atom := range lacking {
			if extra == nil {
				extra = map[layout.FieldID][]heap.Value{}
			}
			v, _ := valueOf(e.schema, e.fieldType(d), atom)
			extra[d.field], growing = append(slices.Clip(extra[d.field]), v), d
		}
	}
	if growing == nil {
		return nil, nil
	} else if round == 0 {
		return extra, nil
	}
	if input, err := e.witness(ctx, outOfRange); input == nil {
		return nil, err
	}
	// A chain of definitions that ends is no longer than the input has fields.
	if round > len(e.layout.Atoms)*len(e.definitions) {
		name := e.schema.Type(growing.field.Type).Fields[growing.field.Index].Name
		return nil, core.Errorf(growing.source.Pos, "%s is defined in terms of itself, so it has no end of values; limit them with \"//testera:domain %s LO..HI\"", name, name)
	}
	return extra, nil
}

func (s *Space) fieldType(d *definition) heap.TypeID {
	return s.schema.Type(d.field.Type).Fields[d.field.Index].Type
}

// lacking returns the values that a definition may give, and that its field could hold but is not given.
func (e *encoding) lacking(ctx context.Context, d *definition) ([]core.Value, error) {
	entries, _, err := e.translator.Expression(ctx, d.values)
	known := map[core.Value]bool{}
	for _, v := range slices.Concat(e.defaults(d), e.options.Extra[d.field]) {
		atom, _ := e.schema.Atom(&v)
		known[atom] = true
	}
	var lacking []core.Value
	for _, entry := range entries {
		atom := e.translator.Value(last(entry))
		if _, ok := valueOf(e.schema, e.fieldType(d), atom); ok && !known[atom] {
			lacking, known[atom] = append(lacking, atom), true
		}
	}
	return lacking, err
}

func last(entry translate.Entry) translate.Atom { return entry.Atoms[len(entry.Atoms)-1] }

// defaults returns the default range of a defined field.
func (s *Space) defaults(d *definition) []heap.Value {
	values := layout.Defaults(s.schema, s.fieldType(d))
	for _, impl := range s.schema.Type(s.fieldType(d)).Impls {
		values = append(values, layout.Defaults(s.schema, impl)...)
	}
	return values
}

// outOfRange is the goal of an input that would be valid but for a value that a field lacks.
// Once one field is wrong nothing can be asked of those that follow from it, so it asks less than the contract does.
func outOfRange(ctx context.Context, e *encoding) (lit, error) {
	defined := map[core.RelID]bool{}
	var required, lacks []*core.Node
	escapes := map[*core.Node][]*core.Node{}
	for i := range e.definitions {
		d := &e.definitions[i]
		lacking, err := e.lacking(ctx, d)
		if err != nil {
			return circuit.False, err
		}
		beyond := core.NewEmpty(1)
		for _, atom := range lacking {
			beyond = core.New(core.Union, beyond, core.NewLiteral(atom))
		}
		escape := core.New(core.And, d.applies, core.New(core.In, d.value, beyond))
		lacks, escapes[d.body] = append(lacks, d.quantify(core.Exists, escape)), append(escapes[d.body], escape)
		defined[e.relations.Fields[d.field.Type][d.field.Index]] = true
	}
	for _, clause := range e.clauses {
		for _, c := range conjunctsOf(clause.Formula) {
			whole, readsDefined := c.quantify(core.All, c.body), false
			core.Walk(whole, func(n *core.Node) { readsDefined = readsDefined || n.Op == core.Rel && defined[n.Rel] })
			if escapes[c.body] != nil {
				required = append(required, c.quantify(core.All, core.New(core.Or, append(slices.Clip(escapes[c.body]), c.body)...)))
			} else if !readsDefined {
				required = append(required, whole)
			}
		}
	}
	truth, err := e.translator.Formula(ctx, core.New(core.And, append(required, core.New(core.Or, lacks...))...))
	return truth.Fails.Not(), err
}

// confineExtras keeps a field to its default range in the objects that no definition applies to.
func (e *encoding) confineExtras(ctx context.Context) error {
	type slot struct {
		object translate.Atom
		field  layout.FieldID
	}
	applies := map[slot]lit{}
	for _, d := range e.definitions {
		if e.options.Extra[d.field] == nil {
			continue
		}
		entries, _, err := e.translator.Expression(ctx, d.objects)
		if err != nil {
			return err
		}
		for _, entry := range entries {
			at := slot{last(entry), d.field}
			applies[at] = e.Or(applies[at], entry.Lit)
		}
	}
	for _, id := range e.layout.Atoms {
		for i, part := range e.layout.Places[id].Parts {
			field := layout.FieldID{Type: e.layout.Places[id].Type, Index: i}
			if extra := e.options.Extra[field]; extra != nil && e.present[id] != circuit.False && !e.listed(part) {
				e.require(e.Or(applies[slot{e.atom(id), field}], e.choosing(e.layout.Places[part].Value, func(c *layout.Choice) bool {
					return c.Kind == layout.Constant && slices.ContainsFunc(extra, func(v heap.Value) bool { return layout.Same(v, c.Value) })
				}).Not()))
			}
		}
	}
	return nil
}

// listed reports whether a place is part of a value that a domain lists whole.
func (st *stage) listed(id layout.PlaceID) bool {
	for ; id != layout.NoPlace; id = st.layout.Places[id].Parent {
		if slices.ContainsFunc(st.layout.Listed, func(l layout.Listed) bool { return l.Place == id }) {
			return true
		}
	}
	return false
}
