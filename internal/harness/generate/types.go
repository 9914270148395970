package generate

import (
	"fmt"
	"go/constant"
	"go/types"
	"math"
	"slices"
	"strings"

	"github.com/testera-go/testera/gen/subject"
	"github.com/testera-go/testera/internal/harness/program"
)

// A survey is a breadth-first walk over the types that values can reach.
type survey struct {
	queue []sighting
	seen  map[string]bool
	// instantiated has the generic types of which an instance was seen.
	instantiated map[*types.TypeName]bool
}

// A sighting is a type, and an expression of some file for its reflect.Type. The
// expression follows the way by which the type was reached, since a type of
// another package may have no name that a test can write.
type sighting struct {
	t          types.Type
	file       *file
	expression string
}

// add queues the types of a frame's fields.
func (s *survey) add(f *file, frame string, fields []types.Type) {
	for i, t := range fields {
		s.queue = append(s.queue, sighting{t, f, fmt.Sprintf("%s.Field(%d).Type", frame, i)})
	}
}

// longestType ends the walk over a generic type that expands without end, which the compiler will refuse.
const longestType = 4 << 10

// next returns a type that has not been seen, and queues its parts.
func (s *survey) next() (sighting, bool) {
	for len(s.queue) > 0 {
		here := s.queue[0]
		s.queue = s.queue[1:]
		here.t = types.Unalias(here.t)
		key := here.t.String()
		if s.seen[key] || len(key) > longestType {
			continue
		}
		s.seen[key] = true
		if named, ok := here.t.(*types.Named); ok {
			if pkg := named.Obj().Pkg(); pkg == nil || pkg.Path() == "sync" {
				continue // opaque
			}
			s.instantiated[named.Obj()] = true
		}
		part := func(t types.Type, step string) {
			s.queue = append(s.queue, sighting{t, here.file, here.expression + step})
		}
		switch t := here.t.Underlying().(type) {
		case *types.Struct:
			for i := range t.NumFields() {
				part(t.Field(i).Type(), fmt.Sprintf(".Field(%d).Type", i))
			}
		case *types.Map:
			part(t.Key(), ".Key()")
			part(t.Elem(), ".Elem()")
		case *types.Chan: // opaque
		case interface{ Elem() types.Type }:
			part(t.Elem(), ".Elem()")
		}
		return here, true
	}
	return sighting{}, false
}

// describeTypes returns a [subject.Type] for each named type of the packages under
// test, and for each other type in reach about which the source has something to say.
func (g *generator) describeTypes() []string {
	g.survey.seen, g.survey.instantiated = map[string]bool{}, map[*types.TypeName]bool{}
	var described []string
	drain := func() {
		for here, ok := g.survey.next(); ok; here, ok = g.survey.next() {
			if text := g.describeType(here); text != "" {
				described = append(described, text)
			}
		}
	}
	drain()
	for _, name := range declared[*types.TypeName](g.own...) {
		t, ok := types.Unalias(name.Type()).(*types.Named)
		if !ok || g.survey.instantiated[t.Obj()] || name.IsAlias() && len(g.directivesOf(name)) == 0 || !hasValues(t) {
			continue
		}
		// With no type arguments that fit, there is nothing to describe.
		if t, err := g.instantiateType(t); err == nil {
			g.sight(name, t)
			drain()
		}
	}
	return described
}

// hasValues is false for a constraint, and for a type that could not be read.
func hasValues(t types.Type) bool {
	if i, ok := t.Underlying().(*types.Interface); ok {
		return i.IsMethodSet()
	}
	return t.Underlying() != types.Typ[types.Invalid]
}

// sight queues a type that is declared by name, if some file can spell it, and
// returns an expression of the table for its reflect.Type.
func (g *generator) sight(name *types.TypeName, t types.Type) (string, bool) {
	f := g.home(name, t)
	if !f.canSpell(t) {
		return "", false
	}
	expression := g.table.from(f, f.reflectType(f.spell(t)))
	g.survey.queue = append(g.survey.queue, sighting{t, g.table, expression})
	return expression, true
}

// describeType returns nothing for a type that reflection describes in full.
func (g *generator) describeType(here sighting) string {
	var fields []string
	reflectType := func() string { return g.table.from(here.file, here.expression) }
	named, _ := here.t.(*types.Named)
	if named != nil {
		if directives := g.typeDirectives(named); len(directives) > 0 {
			fields = append(fields, fmt.Sprintf("Directives: %s(%s)", g.table.qualified("slices", "slices", "Concat"), strings.Join(directives, ", ")))
		}
		if constants := g.typeConstants(named, reflectType); len(constants) > 0 {
			fields = append(fields, "Constants: "+g.list(g.table, "Constant", constants))
		}
	}
	if i, ok := here.t.Underlying().(*types.Interface); ok && i.NumMethods() > 0 {
		fields = append(fields, fmt.Sprintf("Impls: []%s{%s}", g.table.qualified("reflect", "reflect", "Type"), strings.Join(g.implementations(named, i), ", ")))
	}
	if len(fields) == 0 && (named == nil || !slices.Contains(g.own, g.Loader.Of(named.Obj()))) {
		return ""
	}
	return "{" + strings.Join(append(fields, "Type: "+reflectType()), ", ") + "}"
}

// neighbours returns the package of a type, if it has one, and the packages under test.
func (g *generator) neighbours(t *types.Named) []*program.Package {
	if t == nil || g.Loader.Of(t.Obj()) == nil || slices.Contains(g.own, g.Loader.Of(t.Obj())) {
		return g.own
	}
	return append([]*program.Package{g.Loader.Of(t.Obj())}, g.own...)
}

// typeDirectives returns expressions of the table for the directives of a type,
// and for those of each alias that the packages under test have for it.
func (g *generator) typeDirectives(t *types.Named) []string {
	names := []*types.TypeName{t.Obj()}
	for _, name := range declared[*types.TypeName](g.own...) {
		if name.IsAlias() && types.Identical(name.Type(), t) {
			names = append(names, name)
		}
	}
	var lists []string
	for _, name := range names {
		p := g.Loader.Of(name)
		if p == nil || p.Standard {
			continue
		}
		g.fail(p.Err)
		if len(p.Directives[name]) == 0 {
			continue
		}
		if !slices.Contains(g.own, p) && !slices.Contains(g.lenders, p) {
			g.lenders = append(g.lenders, p)
		}
		f := g.home(name, t)
		scope := g.newScope(f, name, t.TypeParams(), slices.Collect(t.TypeArgs().Types()))
		scope.bindObject(t)
		lists = append(lists, g.table.from(f, g.list(f, "Directive", scope.describe(p.Directives[name]))))
		if name == t.Obj() && slices.ContainsFunc(p.Directives[name], func(d subject.Directive) bool { return d.Verb == subject.Instantiate }) {
			g.fail(g.readInstantiate(name, t.TypeParams(), make([]types.Type, t.TypeParams().Len())))
		}
	}
	return lists
}

// typeConstants writes values, not names, since a test cannot name those that another package does not export.
func (g *generator) typeConstants(t *types.Named, reflectType func() string) []string {
	if _, isBasic := t.Underlying().(*types.Basic); !isBasic {
		return nil
	}
	var described []string
	for _, c := range declared[*types.Const](g.neighbours(t)...) {
		if value := literal(c); value != "" && types.Identical(c.Type(), t) {
			described = append(described, fmt.Sprintf("{Name: %q, Value: %s(%s).Convert(%s).Interface()}",
				c.Name(), g.table.qualified("reflect", "reflect", "ValueOf"), value, reflectType()))
		}
	}
	return described
}

// literal writes the value of a constant, or nothing if no variable can hold it.
func literal(c *types.Const) string {
	switch value := c.Val(); value.Kind() {
	case constant.Bool, constant.String:
		return value.ExactString()
	case constant.Int:
		if n, exact := constant.Int64Val(value); exact {
			return fmt.Sprintf("int64(%d)", n)
		}
		if n, exact := constant.Uint64Val(value); exact {
			return fmt.Sprintf("uint64(%d)", n)
		}
	case constant.Float:
		if x, _ := constant.Float64Val(value); !math.IsInf(x, 0) {
			return fmt.Sprintf("float64(%v)", x)
		}
	}
	return ""
}

// describeConstants returns the constants of the packages under test.
func (g *generator) describeConstants() []string {
	var described []string
	for _, c := range declared[*types.Const](g.own...) {
		value := literal(c)
		if value == "" {
			continue
		}
		// Any other is written by name, which keeps its type.
		if n, _ := constant.Int64Val(constant.ToInt(c.Val())); c.Type() != types.Typ[types.UntypedInt] || n == int64(int32(n)) && !strings.HasPrefix(value, "u") {
			value = g.table.from(g.home(c), c.Name())
		}
		described = append(described, fmt.Sprintf("{Name: %q, Value: %s}", c.Name(), value))
	}
	return described
}

// implementations returns expressions of the table for the types that implement
// an interface: T where it does, and otherwise *T.
func (g *generator) implementations(named *types.Named, i *types.Interface) []string {
	var found []string
	for _, name := range declared[*types.TypeName](g.neighbours(named)...) {
		t, ok := name.Type().(*types.Named)
		if !ok || types.IsInterface(t) || !hasValues(t) {
			continue
		}
		for _, candidate := range g.instances(t, named) {
			if !types.Implements(candidate, i) {
				continue
			}
			if expression, ok := g.sight(name, candidate); ok {
				found = append(found, expression)
			}
			break
		}
	}
	return found
}

// instances returns the forms of a type that may implement an interface. A
// generic type is tried with the interface's type arguments before its own.
func (g *generator) instances(t, iface *types.Named) []types.Type {
	var list []types.Type
	if iface != nil && iface.TypeArgs().Len() > 0 && iface.TypeArgs().Len() == t.TypeParams().Len() {
		if instance, err := types.Instantiate(nil, t, slices.Collect(iface.TypeArgs().Types()), true); err == nil {
			list = append(list, instance, types.NewPointer(instance))
		}
	}
	if instance, err := g.instantiateType(t); err == nil {
		list = append(list, instance, types.NewPointer(instance))
	}
	return list
}
