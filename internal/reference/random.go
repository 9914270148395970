package reference

import (
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/testera-go/testera/relational/core"
)

// maxArity is that of the widest expression generated.
const maxArity = 3

// Generator makes random formulas, using every operator that its fields allow.
type Generator struct {
	Rand *rand.Rand
	// Leaves are the closed expressions that formulas are about, such as the reads of relations.
	Leaves []*core.Node
	// Literals are the atoms that formulas may name. Small integers are always among them.
	Literals []core.Value
	// Partial allows division and shifts, which may be undefined.
	Partial bool
	// Finite allows Univ, Ints and Iden anywhere. Otherwise they only filter another operand.
	Finite bool

	scope []*core.Var
	made  []*core.Node // expressions to use again, so that formulas are DAGs
	free  core.FreeVars
	names int
}

// Formula returns a closed formula whose operators nest about depth deep.
func (g *Generator) Formula(depth int) *core.Node {
	g.made, g.free, g.names = nil, core.FreeVars{}, 0
	return g.formula(depth)
}

func pick[T any](g *Generator, choices ...T) T { return choices[g.Rand.IntN(len(choices))] }

func (g *Generator) arity() int { return pick(g, 1, 1, 1, 1, 2, 2, 3) }

func (g *Generator) formula(depth int) *core.Node {
	below, arity := depth-1, g.arity()
	kind := g.Rand.IntN(12)
	if depth <= 0 {
		kind = g.Rand.IntN(5)
	}
	switch kind {
	case 0:
		return core.New(pick(g, core.No, core.Some, core.Lone, core.One), g.expression(arity, depth))
	case 1:
		return core.New(core.In, g.expression(arity, below), g.filter(arity, depth))
	case 2:
		return core.New(core.Equal, g.expression(arity, depth), g.expression(arity, below))
	case 3, 4:
		return core.New(pick(g, core.IntEqual, core.Less, core.LessEq), g.integer(depth), g.integer(below))
	case 5:
		return core.New(core.Not, g.formula(depth))
	case 6, 7:
		return core.New(pick(g, core.And, core.Or, core.Implies, core.Iff), g.formula(below), g.formula(below))
	case 8:
		return g.rareFormula(below)
	}
	return g.bind(pick(g, core.All, core.Exists), 1, below, g.formula)
}

func (g *Generator) rareFormula(depth int) *core.Node {
	switch g.Rand.IntN(7) {
	case 6:
		return core.New(core.Undefined, pick(g, g.formula(depth), g.integer(depth), g.expression(1, depth)))
	case 0:
		return core.New(pick(g, core.True, core.False))
	case 1:
		return core.New(pick(g, core.And, core.Or), g.formula(depth), g.formula(depth), g.formula(depth))
	case 2, 3:
		return core.New(core.Precedes, g.expression(1, depth), g.expression(1, depth))
	}
	// Implementations treat the test for a cycle specially.
	return g.bind(pick(g, core.All, core.Exists), 1, depth, func(int) *core.Node {
		x := core.NewVariable(g.scope[len(g.scope)-1])
		return core.New(core.In, x, core.New(core.Join, x, core.New(core.Closure, g.expression(2, g.Rand.IntN(2)))))
	})
}

func (g *Generator) bind(op core.Op, variables, depth int, body func(int) *core.Node) *core.Node {
	outer := len(g.scope)
	var args []*core.Node
	for range variables {
		args = append(args, g.expression(1, min(depth, 1)))
		g.names++
		g.scope = append(g.scope, &core.Var{Name: "x" + strconv.Itoa(g.names), Arity: 1})
	}
	args = append(args, body(depth))
	vars := slices.Clone(g.scope[outer:])
	g.scope = g.scope[:outer]
	return core.Bind(op, vars, args...)
}

func (g *Generator) number() *core.Node { return core.NewNumber(g.Rand.Int64N(6) - 2) }

func (g *Generator) integer(depth int) *core.Node {
	below := depth - 1
	kind := g.Rand.IntN(9)
	if depth <= 0 {
		kind = g.Rand.IntN(4)
	}
	switch {
	case kind == 0:
		return g.number()
	case kind == 1:
		return core.New(core.Count, g.expression(g.arity(), depth))
	case kind <= 3:
		return core.New(core.Total, g.expression(1, depth))
	case kind == 4:
		return g.bind(core.Sum, 1, below, g.integer)
	case kind == 5:
		return core.New(core.ChooseInt, g.formula(below), g.integer(below), g.integer(below))
	case kind == 6 && g.Partial:
		return core.New(pick(g, core.Divide, core.Remainder), g.integer(below), g.integer(below))
	case kind == 7 && g.Partial:
		return core.New(pick(g, core.ShiftLeft, core.ShiftRight), g.integer(below), g.small(below))
	}
	return core.New(pick(g, core.Add, core.Subtract, core.Multiply), g.integer(below), g.integer(below))
}

// small returns an integer from -3 to 3.
func (g *Generator) small(depth int) *core.Node {
	return core.New(core.Remainder, g.integer(depth), core.NewNumber(4))
}

// filter returns an expression that may have no end.
func (g *Generator) filter(arity, depth int) *core.Node {
	if g.Rand.IntN(3) > 0 {
		return g.expression(arity, depth)
	}
	return g.endless(arity, depth)
}

func (g *Generator) endless(arity, depth int) *core.Node {
	switch kind := g.Rand.IntN(4); {
	case kind == 0 && depth > 0:
		return core.New(pick(g, core.Union, core.Difference), g.endless(arity, depth-1), g.expression(arity, depth-1))
	case arity == 1:
		return core.New(pick(g, core.Univ, core.Ints))
	case arity == 2 && kind == 1:
		return core.New(core.Iden)
	case arity == 2 && kind == 2:
		return core.New(core.ReflexiveClosure, g.expression(2, depth-1))
	}
	return core.New(core.Product, g.filter(1, depth-1), g.filter(arity-1, depth-1))
}

func (g *Generator) expression(arity, depth int) *core.Node {
	if len(g.made) > 0 && g.Rand.IntN(8) == 0 {
		old := pick(g, g.made...)
		if old.Arity == arity && !slices.ContainsFunc(g.free.Of(old), func(v *core.Var) bool { return !slices.Contains(g.scope, v) }) {
			return old
		}
	}
	if depth <= 0 || g.Rand.IntN(6) == 0 {
		return g.leaf(arity)
	}
	made := g.operation(arity, depth-1)
	g.made = append(g.made, made)
	return made
}

func (g *Generator) operation(arity, below int) *core.Node {
	switch kind := g.Rand.IntN(16); {
	case kind < 2:
		return core.New(pick(g, core.Union, core.Union, core.Override), g.expression(arity, below), g.expression(arity, below))
	case kind < 4:
		return core.New(pick(g, core.Intersection, core.Difference), g.expression(arity, below), g.filter(arity, below))
	case kind == 4:
		return core.New(core.DomainRestrict, g.filter(1, below), g.expression(arity, below))
	case kind == 5:
		return core.New(core.RangeRestrict, g.expression(arity, below), g.filter(1, below))
	case kind == 6:
		return core.New(core.Choose, g.formula(below), g.expression(arity, below), g.expression(arity, below))
	case kind == 7:
		return g.bind(core.Comprehension, arity, below, g.formula)
	case kind == 8 && g.Finite:
		return g.endless(arity, below)
	case kind == 9 && arity == 1:
		return core.New(core.IntAtom, g.integer(below))
	case kind == 10 && arity == 1:
		return core.New(pick(g, core.Min, core.Max), g.expression(1, below))
	case kind == 11 && arity == 1:
		return core.New(core.Join, g.expression(1, below), core.New(pick(g, core.Closure, core.ReflexiveClosure), g.expression(2, below)))
	case kind <= 11 && arity == 2:
		return core.New(pick(g, core.Transpose, core.Closure), g.expression(2, below))
	case kind == 12 && arity == 1:
		return core.New(core.Range, g.small(below), g.small(below))
	case kind == 12:
		left := 1 + g.Rand.IntN(arity-1)
		return core.New(core.Product, g.expression(left, below), g.expression(arity-left, below))
	}
	return g.join(arity, below)
}

func (g *Generator) join(arity, below int) *core.Node {
	left := pick(g, 1, 1, 2, 3)
	left = min(max(left, arity+2-maxArity), arity+1)
	operand := func(arity int) *core.Node {
		if arity == 1 {
			return g.filter(1, below)
		}
		return g.expression(arity, below)
	}
	return core.New(core.Join, operand(left), operand(arity+2-left))
}

func (g *Generator) leaf(arity int) *core.Node {
	fitting := slices.DeleteFunc(slices.Clone(g.Leaves), func(n *core.Node) bool { return n.Arity != arity })
	switch kind := g.Rand.IntN(24); {
	case kind == 0:
		return core.NewEmpty(arity)
	case kind == 1 && arity == 1:
		return core.NewLiteral(g.number().Value)
	case kind == 2 && arity == 1 && len(g.Literals) > 0:
		return core.NewLiteral(pick(g, g.Literals...))
	case kind < 16 && arity == 1 && len(g.scope) > 0:
		return core.NewVariable(pick(g, g.scope...))
	case len(fitting) > 0:
		return pick(g, fitting...)
	case arity == 1:
		return core.New(core.IntAtom, g.number())
	}
	return core.New(core.Product, g.leaf(1), g.leaf(arity-1))
}

// Tuples returns a random value of a relation over the given atoms, with about four tuples.
func (g *Generator) Tuples(relation core.Relation, atoms []core.Value) []Tuple {
	var tuples []Tuple
	key := relation.Arity
	if relation.Functional {
		key--
	}
	for range g.Rand.IntN(4 * relation.Arity) {
		tuple := make(Tuple, relation.Arity)
		for i := range tuple {
			tuple[i] = pick(g, atoms...)
		}
		if !slices.ContainsFunc(tuples, func(t Tuple) bool { return slices.Equal(t[:key], tuple[:key]) }) {
			tuples = append(tuples, tuple)
		}
	}
	return tuples
}
