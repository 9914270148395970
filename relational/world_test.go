package relational_test

import (
	"strconv"
	"strings"

	"github.com/testera-go/testera/internal/reference"
	"github.com/testera-go/testera/relational"
	"github.com/testera-go/testera/relational/core"
)

// fixture is a world with the state of its objects before and after one call.
type fixture struct {
	world    relational.World
	bindings []relational.Binding
	instance reference.Instance
	sigs     map[string]relational.SigID
	objects  map[string]core.Value
	rels     map[string]core.RelID
}

// newFixture reads one declaration a line: its kind, name and type, then after
// "=" its tuples, and after "=>" those after the call, if they differ.
//
//	sig node = a, b => a, b, c
//	field node.next node = a b
//	param xs Int,Int = 0 7, 1 9
//
// A type lists columns. One that ends in * is a set, and | separates the sigs of one column.
func newFixture(text string) *fixture {
	f := &fixture{
		sigs:     map[string]relational.SigID{"Int": relational.Int, "Bool": relational.Bool, "String": relational.String, "Float": relational.Float, "Any": relational.Any},
		objects:  map[string]core.Value{"True": core.Bool(true), "False": core.Bool(false)},
		rels:     map[string]core.RelID{},
		instance: reference.Instance{Before: map[core.RelID][]reference.Tuple{}, After: map[core.RelID][]reference.Tuple{}},
	}
	for line := range strings.Lines(strings.TrimSpace(text)) {
		head, tuples, _ := strings.Cut(line, "=")
		before, after, changes := strings.Cut(tuples, "=>")
		if !changes {
			after = before
		}
		words := strings.Fields(head)
		id := core.RelID(len(f.rels))
		f.rels[words[1]] = id
		f.instance.Before[id], f.instance.After[id] = f.tuples(before), f.tuples(after)
		f.declare(words, id)
	}
	return f
}

func (f *fixture) declare(words []string, id core.RelID) {
	kind, name := words[0], words[1]
	if kind == "sig" {
		f.sigs[name] = relational.SigID(len(f.world.Sigs))
		sig := relational.Sig{Name: name, Package: "main", Local: true, Expr: core.NewRel(id, 1)}
		if pkg, bare, foreign := strings.Cut(name, "/"); foreign {
			sig.Package, sig.Name, sig.Local = pkg, bare, false
		}
		f.world.Sigs = append(f.world.Sigs, sig)
		return
	}
	typ := f.typeOf(words[2])
	binding := relational.Binding{Name: name, Type: typ, Expr: core.NewRel(id, len(typ.Columns))}
	switch kind {
	case "interface":
		f.world.Unions = append(f.world.Unions, relational.Union{Name: name, Package: "main", Local: true, Members: typ.Columns[0]})
		return
	case "field":
		owner, name, _ := strings.Cut(name, ".")
		f.world.Fields = append(f.world.Fields, relational.Field{Name: name, Owner: f.sigs[owner], Type: typ, Expr: core.NewRel(id, len(typ.Columns)+1)})
		return
	case "const":
		binding.Expr = core.NewLiteral(f.instance.Before[id][0][0])
		f.world.Constants = append(f.world.Constants, binding)
		return
	case "result":
		binding.Role, binding.Expr.After = relational.Result, true
	case "param":
		if len(typ.Columns) > 1 {
			binding.Role = relational.Contents
		}
	}
	f.bindings = append(f.bindings, binding)
}

func (f *fixture) typeOf(text string) relational.Type {
	text, set := strings.CutSuffix(text, "*")
	typ := relational.Type{Functional: !set}
	for column := range strings.SplitSeq(text, ",") {
		var sigs relational.Column
		for name := range strings.SplitSeq(column, "|") {
			sigs = append(sigs, f.sigs[name])
		}
		typ.Columns = append(typ.Columns, sigs)
	}
	return typ
}

func (f *fixture) tuples(text string) (tuples []reference.Tuple) {
	for row := range strings.SplitSeq(text, ",") {
		var tuple reference.Tuple
		for word := range strings.FieldsSeq(row) {
			tuple = append(tuple, f.atom(word))
		}
		if tuple != nil {
			tuples = append(tuples, tuple)
		}
	}
	return tuples
}

func (f *fixture) atom(word string) core.Value {
	if i, err := strconv.ParseInt(word, 10, 64); err == nil {
		return core.Int(i)
	}
	if x, err := strconv.ParseFloat(word, 64); err == nil {
		return core.Float(x)
	}
	if s, err := strconv.Unquote(word); err == nil {
		return core.String(s)
	}
	if _, known := f.objects[word]; !known {
		f.objects[word] = core.Value{Int: int64(len(f.objects))}
	}
	return f.objects[word]
}

// lower reads a directive such as "post F", or "node F" for the invariant of every node.
func (f *fixture) lower(file, directive string) (*core.Node, error) {
	parsed, err := relational.ParseFile("spec.als", []byte(file))
	if err != nil {
		return nil, err
	}
	contracts, err := relational.NewContracts(&f.world, []*relational.File{parsed})
	if err != nil {
		return nil, err
	}
	verb, text, _ := strings.Cut(directive, " ")
	source := core.Source{Pos: core.Pos{File: "code.go", Line: 1, Column: len(verb) + 2}, Text: text}
	switch verb {
	case "pre":
		return contracts.Pre(source, f.bindings)
	case "post":
		return contracts.Post(source, f.bindings)
	}
	this := &core.Var{Name: "this", Arity: 1}
	owner, after := strings.CutSuffix(verb, "'")
	formula, err := contracts.Invariant(source, f.sigs[owner], this, after)
	if err != nil {
		return nil, err
	}
	objects := *f.world.Sigs[f.sigs[owner]].Expr
	objects.After = after
	return core.Bind(core.All, []*core.Var{this}, &objects, formula), nil
}
