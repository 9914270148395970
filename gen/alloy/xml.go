package alloy

import (
	"encoding/xml"
	"io"
	"maps"
	"slices"

	"github.com/testera-go/testera/relational"
	"github.com/testera-go/testera/relational/core"
)

// xmlInstance is the element that the Alloy Analyzer reads. A static instance is a trace of one state.
type xmlInstance struct {
	BitWidth    int    `xml:"bitwidth,attr"`
	MaxSeq      int    `xml:"maxseq,attr"`
	MinTrace    int    `xml:"mintrace,attr"`
	MaxTrace    int    `xml:"maxtrace,attr"`
	Command     string `xml:"command,attr"`
	File        string `xml:"filename,attr"`
	TraceLength int    `xml:"tracelength,attr"`
	LoopLength  int    `xml:"looplength,attr"`
	Relations   []xmlRelation
}

// xmlRelation is a sig, a field or a skolem.
type xmlRelation struct {
	XMLName xml.Name
	Label   string     `xml:"label,attr"`
	ID      int        `xml:"ID,attr"`
	Parent  int        `xml:"parentID,attr,omitempty"`
	Flags   []xml.Attr `xml:",any,attr"`
	Atoms   []xmlAtom  `xml:"atom"`
	Within  []xmlType  `xml:"type"`
	Tuples  []xmlTuple `xml:"tuple"`
	Types   []xmlTypes `xml:"types"`
}

type (
	xmlAtom struct {
		Label string `xml:"label,attr"`
	}
	xmlTuple struct {
		Atoms []xmlAtom `xml:"atom"`
	}
	xmlType struct {
		ID int `xml:"ID,attr"`
	}
	xmlTypes struct {
		Columns []xmlType `xml:"type"`
	}
)

// xmlWriter collects the elements of one instance. Their ids count from 1.
type xmlWriter struct {
	*Instance
	ids       map[*relational.ModelSig]int
	relations []xmlRelation
}

// WriteXML writes the instance as a file that the Alloy Analyzer's visualiser opens.
func (in *Instance) WriteXML(out io.Writer) error {
	in.name()
	p, m := in.problem, in.problem.model
	w := xmlWriter{Instance: in, ids: map[*relational.ModelSig]int{}}
	w.addBuiltins()
	for _, sig := range m.Sigs {
		w.addSig(sig)
	}
	for _, field := range m.Fields {
		w.addTuples("field", xmlRelation{Label: field.Name, Parent: w.ids[field.Owner], Flags: flags(map[string]bool{"private": field.Private})}, field.Rel, field.Type)
	}
	for _, order := range m.Orders {
		w.addOrder(order)
	}
	ids, names := in.chosen()
	for i, id := range ids {
		products := relational.Products{slices.Repeat([]*relational.ModelSig{m.Univ}, p.relations[id].Arity)}
		if i < len(p.goal.Params) {
			products = p.goal.Params[i].Type
		}
		w.addTuples("skolem", xmlRelation{Label: "$" + p.command.Label + "_" + names[i]}, id, products)
	}
	text, err := xml.MarshalIndent(struct {
		XMLName  xml.Name    `xml:"alloy"`
		Instance xmlInstance `xml:"instance"`
	}{Instance: xmlInstance{p.bitWidth, p.maxSeq, -1, -1, p.command.Text, p.command.Pos.File, 1, 1, w.relations}}, "", " ")
	if err == nil {
		_, err = out.Write(append(text, '\n'))
	}
	return err
}

func (w *xmlWriter) add(element string, r xmlRelation) (id int) {
	r.XMLName.Local, r.ID = element, len(w.relations)+1
	w.relations = append(w.relations, r)
	return r.ID
}

func (w *xmlWriter) addBuiltins() {
	m, builtin := w.problem.model, flags(map[string]bool{"builtin": true})
	w.ids[m.Univ] = w.add("sig", xmlRelation{Label: "univ", Flags: builtin})
	w.ids[m.Int] = w.add("sig", xmlRelation{Label: "Int", Parent: w.ids[m.Univ], Flags: builtin})
	w.ids[m.SeqInt] = w.add("sig", xmlRelation{Label: "seq/Int", Parent: w.ids[m.Int], Flags: builtin})
	w.ids[m.String] = w.add("sig", xmlRelation{Label: "String", Parent: w.ids[m.Univ], Flags: builtin, Atoms: w.atoms(w.problem.certain[m.String])})
}

func (w *xmlWriter) addSig(sig *relational.ModelSig) {
	r := xmlRelation{Label: sig.Name, Parent: w.ids[sig.Parent], Flags: flags(map[string]bool{
		"abstract": sig.Abstract, "private": sig.Private, "enum": sig.Enum,
		"one": sig.Multiplicity == relational.OneOf, "lone": sig.Multiplicity == relational.LoneOf, "some": sig.Multiplicity == relational.SomeOf,
	})}
	// An atom is listed under its most specific sig alone, and under its subset sigs.
	for tuple := range w.tuples(sig.Rel) {
		if isSubset(sig) || w.names[tuple[0]].sig == sig {
			r.Atoms = append(r.Atoms, w.atoms(tuple)...)
		}
	}
	r.Within = w.types(sig.SubsetOf...)
	w.ids[sig] = w.add("sig", r)
}

// addOrder writes an order as util/ordering holds it: in two fields of a private sig.
func (w *xmlWriter) addOrder(order relational.Order) {
	m, private := w.problem.model, flags(map[string]bool{"private": true})
	ord := m.Sigs[slices.IndexFunc(m.Sigs, func(sig *relational.ModelSig) bool { return holds(sig, order) })]
	sig, holder := w.ids[ord], w.atoms(w.problem.certain[ord])
	for i, id := range []core.RelID{order.First, order.Next} {
		columns := append([]xmlType{{sig}}, slices.Repeat(w.types(order.Sig), i+1)...)
		r := xmlRelation{Label: []string{"First", "Next"}[i], Parent: sig, Flags: private, Types: []xmlTypes{{columns}}}
		for tuple := range w.tuples(id) {
			r.Tuples = append(r.Tuples, xmlTuple{slices.Concat(holder, w.atoms(tuple))})
		}
		w.add("field", r)
	}
}

func (w *xmlWriter) addTuples(element string, r xmlRelation, id core.RelID, products relational.Products) {
	for tuple := range w.tuples(id) {
		r.Tuples = append(r.Tuples, xmlTuple{w.atoms(tuple)})
	}
	for _, columns := range products {
		r.Types = append(r.Types, xmlTypes{w.types(columns...)})
	}
	if len(r.Types) > 0 { // the format has no type for "none"
		w.add(element, r)
	}
}

func (w *xmlWriter) atoms(atoms []atom) (labels []xmlAtom) {
	for _, a := range atoms {
		labels = append(labels, xmlAtom{w.names[a].text})
	}
	return labels
}

func (w *xmlWriter) types(sigs ...*relational.ModelSig) (types []xmlType) {
	for _, sig := range sigs {
		types = append(types, xmlType{w.ids[sig]})
	}
	return types
}

func flags(set map[string]bool) (attributes []xml.Attr) {
	for _, name := range slices.Sorted(maps.Keys(set)) {
		if set[name] {
			attributes = append(attributes, xml.Attr{Name: xml.Name{Local: name}, Value: "yes"})
		}
	}
	return attributes
}
