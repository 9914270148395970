package explore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"go/token"
	"slices"
	"strings"

	"github.com/testera-go/testera/check"
	"github.com/testera-go/testera/check/explore/stepper"
	"github.com/testera-go/testera/check/session"
	"github.com/testera-go/testera/check/worker"
	"github.com/testera-go/testera/gen"
	"github.com/testera-go/testera/gen/heap"
	"github.com/testera-go/testera/gen/layout"
	"github.com/testera-go/testera/gen/search"
	"github.com/testera-go/testera/relational"
)

// maxArgs is the most argument lists for one method. Each is tried in every state.
const maxArgs = 100_000

// An obstacle is why a function cannot be called.
type obstacle string

func (o obstacle) Error() string { return string(o) }

const takesTheType obstacle = "it takes a second value of the type; a model program can test several live objects"

// makePlan loads the type, its constructors and its methods, and lists their arguments.
func (x *exploration) makePlan(ctx context.Context, s *session.Session) error {
	offered := s.Package.Targets
	if err := x.checkNames(offered[1:]); err != nil {
		return err
	}
	root, err := s.Load(ctx, offered[0].Name, x.Bound)
	if err != nil {
		return err
	}
	root.Close(ctx)
	x.targets = []*session.Target{root}
	x.plan = &stepper.Plan{
		Bound: x.Bound, Operations: []stepper.Operation{{Target: root.Name, Rules: root.Contract.Rules}}, Ignore: x.Ignore,
		MaxStates: cmp.Or(x.MaxStates, DefaultMaxStates), MaxBytes: maxKeyBytes, MaxDepth: x.MaxDepth,
	}
	if x.Fill != nil {
		x.plan.Fill = &stepper.Fill{Least: x.Fill.Least, Most: x.Fill.Most, Depth: cmp.Or(x.Fill.Depth, DefaultFillDepth)}
	}
	types := newVocabulary(root.Schema)
	var unusable []string
	for _, t := range offered[1:] {
		name := methodName(t)
		isMethod := strings.Contains(t.Name, ".")
		if slices.Contains(x.Skip, name) || !isMethod && x.From != nil && !slices.Contains(x.From, name) {
			continue
		}
		var why obstacle
		if err := x.add(ctx, s, t, types); errors.As(err, &why) {
			x.report.LeftOut = append(x.report.LeftOut, check.LeftOut{Name: t.Name, Reason: string(why)})
			if !isMethod && why != takesTheType {
				unusable = append(unusable, t.Name+": "+string(why))
			}
			continue
		} else if err != nil {
			return err
		}
		if !isMethod {
			x.plan.Starts = append(x.plan.Starts, len(x.targets)-1)
		}
		if x.Fill != nil && slices.Contains(x.Fill.With, name) {
			x.plan.Fill.With = append(x.plan.Fill.With, len(x.targets)-1)
		}
	}
	// A type that has a constructor may have no use for its zero value.
	if slices.Contains(x.From, ZeroValue) || x.plan.Starts == nil && unusable == nil {
		x.plan.Starts = slices.Insert(x.plan.Starts, 0, 0)
	}
	if x.plan.Starts == nil {
		return fmt.Errorf("no constructor of %s can be called, so write one in a _test.go file, or use --from %s:\n\t%s", root.Name, ZeroValue, strings.Join(unusable, "\n\t"))
	}
	return nil
}

func methodName(t worker.Target) string { return t.Name[strings.LastIndex(t.Name, ".")+1:] }

func (x *exploration) checkNames(functions []worker.Target) error {
	var all []string
	constructors := []string{ZeroValue}
	for _, t := range functions {
		if all = append(all, methodName(t)); !strings.Contains(t.Name, ".") {
			constructors = append(constructors, t.Name)
		}
	}
	for _, name := range x.From {
		if !slices.Contains(constructors, name) {
			return fmt.Errorf("cannot start from %s; the choices are %s", name, strings.Join(constructors, ", "))
		}
	}
	named := x.Skip
	if x.Fill != nil {
		named = slices.Concat(named, x.Fill.With)
	}
	for _, name := range named {
		if !slices.Contains(all, name) {
			return fmt.Errorf("%s has no exported method or constructor %s%s", x.report.Target, name, relational.Suggest(name, all))
		}
	}
	return nil
}

// add puts a function in the plan, or returns an [obstacle] or another error.
func (x *exploration) add(ctx context.Context, s *session.Session, offered worker.Target, types vocabulary) error {
	if offered.Unusable != "" {
		return obstacle(offered.Unusable)
	}
	t, err := s.Load(ctx, offered.Name, x.Bound)
	if err != nil {
		return err
	}
	t.Close(ctx)
	op := stepper.Operation{Target: t.Name, Rules: t.Contract.Rules}
	for i, result := range t.Schema.Type(t.Schema.Out).Fields {
		typ := t.Schema.Type(result.Type)
		op.Makes, op.Fallible = op.Makes || i == 0 && types.isExplored(typ), typ.Go == "error"
		if id, ok := types.handles[typ.Go]; ok {
			op.Yields = append(op.Yields, stepper.Port{Index: i, Type: id})
		}
	}
	// The search supplies the receiver and the handles, and the enumeration the rest.
	var supplied []int
	for i, param := range t.Schema.Type(t.Schema.In).Fields {
		typ := t.Schema.Type(param.Type)
		id, isHandle := types.handles[typ.Go]
		switch {
		case i == 0 && t.Receiver:
			supplied = append(supplied, i)
		case param.Domain != 0:
		case types.isExplored(typ) || typ.Kind.IsContainer() && types.isExplored(t.Schema.Type(typ.Elem)):
			return takesTheType
		case isHandle && !t.Receiver:
			return obstacle("it takes a part of an object that exists already")
		case isHandle:
			supplied, op.Handles = append(supplied, i), append(op.Handles, stepper.Port{Index: i, Type: id})
		}
	}
	if op.Args, err = arguments(ctx, t, supplied); err != nil {
		return err
	}
	x.plan.Operations, x.targets = append(x.plan.Operations, op), append(x.targets, t)
	return nil
}

// arguments enumerates the inputs of a target, with nil for the supplied parameters.
func arguments(ctx context.Context, t *session.Target, supplied []int) ([]*heap.Heap, error) {
	schema, params := *t.Schema, t.Schema.Type(t.Schema.In).Fields
	schema.Types = append(slices.Clone(schema.Types), heap.Type{Kind: heap.Opaque})
	in := schema.Type(schema.In)
	in.Fields = slices.Clone(params)
	for _, i := range supplied {
		in.Fields[i] = heap.Field{Name: params[i].Name, Type: heap.TypeID(len(schema.Types) - 1)}
	}
	var clauses []gen.Clause
	for _, c := range t.Contract.Rules.Valid {
		clauses = append(clauses, gen.Clause{Formula: c.Formula, Source: c.Source})
	}
	var args []*heap.Heap
	var needed string
	space, err := gen.NewSpace(&schema, clauses)
	if err == nil {
		err = space.Each(ctx, search.Options{Workers: 1}, func(batch *gen.Batch) error {
			if int64(len(args))+batch.Diagram.Count > maxArgs {
				return obstacle("it has more than 100,000 lists of arguments; lower the bound, or narrow them with a domain directive")
			}
			index := batch.Diagram.Index()
			for n := range batch.Diagram.Count {
				h := batch.Layout.HeapOf(index.At(n))
				if name := nilCallback(&schema, h, supplied); name != "" {
					needed = name
					continue
				}
				for _, i := range supplied {
					h.Objects[0].Elems[i] = heap.Value{Type: params[i].Type, Nil: true}
				}
				args = append(args, h)
			}
			return nil
		})
	}
	var unsupported *layout.UnsupportedError
	switch {
	case errors.As(err, &unsupported):
		return nil, obstacle(unsupported.Error())
	case err == nil && args == nil && needed != "":
		return nil, obstacle(fmt.Sprintf("%s could only be nil; give it values with a domain directive", needed))
	case err == nil && args == nil:
		return nil, obstacle("no arguments satisfy the domains and invariants")
	}
	return args, err
}

// nilCallback names a parameter that is, or lists, a func or channel that is nil for want of a domain.
func nilCallback(schema *heap.Schema, h *heap.Heap, supplied []int) string {
	for i, param := range schema.Type(schema.In).Fields {
		v := h.Objects[0].Elems[i]
		if schema.Type(v.Type).Kind == heap.Slice && len(v.Elems) > 0 {
			v = v.Elems[0]
		}
		if t := schema.Type(v.Type); t.Kind == heap.Opaque && param.Domain == 0 && t.Go != "error" && t.Package != "time" && !slices.Contains(supplied, i) {
			return schema.FieldName(schema.In, i)
		}
	}
	return ""
}

// A vocabulary knows, by their spelling, the types that have a part to play.
type vocabulary struct {
	explored string
	// handles are the pointers to parts of a state that only the type's own code
	// can link up, each with the type that it points at.
	handles map[string]heap.TypeID
}

func newVocabulary(schema *heap.Schema) vocabulary {
	v := vocabulary{explored: schema.Type(schema.Type(schema.In).Fields[0].Type).Go, handles: map[string]heap.TypeID{}}
	for _, id := range schema.Reachable(schema.In) {
		t := schema.Type(id)
		if t.Kind == heap.Pointer && t.Go != v.explored && slices.ContainsFunc(schema.Type(t.Elem).Fields, func(f heap.Field) bool {
			return !token.IsExported(f.Name) && !schema.Type(f.Type).Kind.IsScalar() || f.Type == id
		}) {
			v.handles[t.Go] = t.Elem
		}
	}
	return v
}

func (v vocabulary) isExplored(t *heap.Type) bool {
	return t.Go == v.explored || "*"+t.Go == v.explored
}
