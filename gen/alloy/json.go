package alloy

import (
	"github.com/testera-go/testera/gen/corpus"
	"github.com/testera-go/testera/relational"
	"github.com/testera-go/testera/relational/core"
)

// section is an object of the JSON form, with a member for each of some relations.
type section struct {
	key     string
	members []member
}

type member struct {
	key   string // as JSON
	rel   core.RelID
	order *relational.Order // if set, the member lists its atoms in order
}

// appendJSON appends the instance as one JSON object, without a line break.
//
// A set is an array of atoms, and a wider relation an array of tuples. An
// integer is a number, and a string keeps its quotes, so that it is not taken for a name.
func (in *Instance) appendJSON(b []byte) []byte {
	in.name()
	if in.layout == nil {
		in.layout = in.sections()
	}
	b = append(b, '{')
	for _, s := range in.layout {
		if len(s.members) == 0 {
			continue
		}
		b = append(append(append(b, '"'), s.key...), `":{`...)
		for _, m := range s.members {
			b = append(in.appendMember(append(append(b, m.key...), ':'), m), ',')
		}
		b = append(closeWith(b, '}'), ',')
	}
	return closeWith(b, '}')
}

func (in *Instance) appendMember(b []byte, m member) []byte {
	if m.order != nil {
		return in.appendAtoms(b, in.ranked(*m.order))
	}
	b = append(b, '[')
	for tuple := range in.tuples(m.rel) {
		if len(tuple) == 1 {
			b = append(append(b, in.names[tuple[0]].json...), ',')
		} else {
			b = append(in.appendAtoms(b, tuple), ',')
		}
	}
	return closeWith(b, ']')
}

func (in *Instance) appendAtoms(b []byte, atoms []atom) []byte {
	b = append(b, '[')
	for _, a := range atoms {
		b = append(append(b, in.names[a].json...), ',')
	}
	return closeWith(b, ']')
}

// closeWith ends a list in which each element was followed by a comma.
func closeWith(b []byte, bracket byte) []byte {
	if b[len(b)-1] == ',' {
		b = b[:len(b)-1]
	}
	return append(b, bracket)
}

func (in *Instance) sections() []section {
	m := in.problem.model
	var sigs, fields, orders, chosen []member
	for _, sig := range in.problem.shown {
		sigs = append(sigs, member{key: corpus.Quote(shortName(sig)), rel: sig.Rel})
	}
	for _, field := range m.Fields {
		fields = append(fields, member{key: corpus.Quote(fieldName(field)), rel: field.Rel})
	}
	for _, order := range m.Orders {
		if !order.Sig.Enum {
			orders = append(orders, member{key: corpus.Quote(order.Name), order: &order})
		}
	}
	ids, names := in.chosen()
	for i, id := range ids {
		chosen = append(chosen, member{key: corpus.Quote(names[i]), rel: id})
	}
	params := len(in.problem.goal.Params)
	return []section{{"sigs", sigs}, {"fields", fields}, {"orders", orders}, {"params", chosen[:params]}, {"witnesses", chosen[params:]}}
}
