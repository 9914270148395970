package eval

import (
	"slices"

	"github.com/testera-go/testera/relational/core"
)

// Explanation says why a formula is false.
type Explanation struct {
	// Source is the innermost conjunct that fails, and Within the formulas
	// around it, outermost first.
	Source core.Source
	Within []core.Source
	// Witnesses are values of the quantified variables for which it fails.
	Witnesses []Witness
	// Sides are the values of its operands.
	Sides []Side
}

// Witness is the value of a variable.
type Witness struct {
	Name  string
	Value core.Value
}

// Side is the value of an expression. An integer or a truth value is one tuple of one atom.
type Side struct {
	Text string
	// Tuples are in ascending order. More is set if some were left out.
	Tuples [][]core.Value
	More   bool
}

// These keep an explanation short enough to read.
const (
	maxTuples = 50
	maxSides  = 8
)

// Explain says why [Formula.Holds] has just returned false. It is slow, and allocates.
func (f *Formula) Explain() *Explanation {
	defer f.e.Release(f.e.Mark())
	x := &explainer{lowering: newLowering(f.e)}
	x.refute(f.node, true)
	return &x.Explanation
}

// blame finds the operation that makes the formula undefined.
func (f *Formula) blame() *core.Error {
	defer f.e.Release(f.e.Mark())
	x := &explainer{lowering: newLowering(f.e)}
	var at core.Pos
	for n := f.node; ; {
		if n.Source != nil {
			at = n.Source.Pos
		}
		operand := x.undefinedOperand(n)
		switch {
		case operand != nil:
			n = operand
		case n.Op == core.Divide || n.Op == core.Remainder:
			return core.Errorf(at, "division by zero; guard it, as in `d != 0 implies ...`")
		default:
			return core.Errorf(at, "shift by %v; the amount must be from 0 to %d", x.integerValue(n.Args[1]), maxShift)
		}
	}
}

// explainer evaluates parts of a formula, with their free variables fixed at witnesses.
type explainer struct {
	*lowering
	Explanation
}

func (x *explainer) compiler(t *term) *compiler {
	x.e.epoch++
	return newCompiler(x.e, newClosures(), t)
}

func (x *explainer) isTrue(t *term) bool { return x.compiler(t).formula(t)() }

func (x *explainer) atoms(t *term) []Atom {
	var atoms []Atom
	for at := x.compiler(t).set(t)().cursor(); at.more(); at = at.next() {
		atoms = append(atoms, at.atom())
	}
	slices.SortFunc(atoms, func(a, b Atom) int { return x.e.Value(a).Compare(x.e.Value(b)) })
	return atoms
}

func (x *explainer) integerValue(n *core.Node) core.Value {
	return x.e.Value(x.atoms(x.apply(core.IntAtom, x.integer(n)))[0])
}

// witness fixes v at the least atom of over for which body holds. There is one.
func (x *explainer) witness(v *core.Var, over *core.Node, body func() *term) {
	a := x.atoms(x.loop(opFilter, x.set(over), x.binding(v, body)))[0]
	x.scope[v] = x.literal(a)
	x.Witnesses = append(x.Witnesses, Witness{v.Name, x.e.Value(a)})
}

// refute descends into a formula whose value is not want, while one operand is to blame.
func (x *explainer) refute(n *core.Node, want bool) {
	// Under a negation the text is true, and would be a confusing thing to quote.
	if want && n.Source != nil && *n.Source != x.Source {
		if x.Source != (core.Source{}) {
			x.Within = append(x.Within, x.Source)
		}
		x.Source = *n.Source
	}
	switch {
	case n.Op == core.Not:
		x.refute(n.Args[0], !want)
	case n.Op == core.And && want, n.Op == core.Or && !want:
		culprit := slices.IndexFunc(n.Args, func(arg *core.Node) bool { return x.isTrue(x.formula(arg, !want)) })
		x.refute(n.Args[culprit], want)
	case n.Op == core.Implies && want:
		x.refute(n.Args[1], want)
	case n.Op == core.All && want, n.Op == core.Exists && !want:
		x.witness(n.Vars[0], n.Args[0], func() *term { return x.formula(n.Args[1], !want) })
		x.refute(n.Args[1], want)
	default:
		x.showOperands(n, map[*core.Node]bool{})
		if want && (n.Op == core.In || n.Op == core.Equal) && slices.ContainsFunc(x.Sides, Side.isLong) {
			x.showSurplus("only on the left", n.Args[0], n.Args[1])
			if n.Op == core.Equal {
				x.showSurplus("only on the right", n.Args[1], n.Args[0])
			}
		}
	}
}

// isLong reports whether a side has too many tuples to compare by eye.
func (s Side) isLong() bool { return len(s.Tuples) > 3 }

func (x *explainer) showSurplus(label string, a, b *core.Node) {
	surplus := core.New(core.Difference, a, b)
	surplus.Source = &core.Source{Text: label}
	if x.isTrue(x.formula(core.New(core.Some, surplus), true)) {
		x.show(surplus)
	}
}

// showOperands adds a side for each operand that the user wrote and that is no
// constant, and does the same within those that are formulas.
func (x *explainer) showOperands(n *core.Node, seen map[*core.Node]bool) {
	for _, arg := range n.Args[:len(n.Args)-min(1, len(n.Vars))] {
		if seen[arg] || len(x.Sides) == maxSides {
			continue
		}
		seen[arg] = true
		written := arg
		for written.Source == nil && (written.Op == core.IntAtom || written.Op == core.Total) {
			written = written.Args[0]
		}
		x.show(written)
		if arg.Op.IsFormula() {
			x.showOperands(arg, seen)
		}
	}
}

func (x *explainer) show(n *core.Node) {
	constant := n.Op == core.IntAtom && n.Args[0].Op == core.Number || len(n.Args) == 0 && n.Op != core.Rel && n.Op != core.Variable
	if n.Source == nil || constant || slices.ContainsFunc(x.Sides, func(s Side) bool { return s.Text == n.Source.Text }) {
		return
	}
	side := Side{Text: n.Source.Text}
	defined := x.defined(n)
	switch {
	case x.err != nil || !x.isTrue(defined):
		return
	case n.Op.IsFormula():
		side.Tuples = [][]core.Value{{core.Bool(x.isTrue(x.formula(n, true)))}}
	case n.Op.IsInt():
		side.Tuples = [][]core.Value{{x.integerValue(n)}}
	default:
		// An operand that only filters may have no end. Trying it must not spoil the lowering.
		trial := &explainer{lowering: newLowering(x.e)}
		for v, t := range x.scope {
			if t != nil {
				trial.scope[v] = trial.literal(Atom(t.n))
			}
		}
		if !trial.listTuples(n, trial.anything(n.Arity), nil, &side) {
			return
		}
	}
	x.Sides = append(x.Sides, side)
}

// listTuples adds the tuples that start with prefix, and reports whether they are finite.
func (x *explainer) listTuples(n *core.Node, within []*term, prefix []core.Value, side *Side) bool {
	col := len(prefix)
	if col == n.Arity {
		side.Tuples = append(side.Tuples, slices.Clone(prefix))
		return true
	}
	column := x.column(n, col, within)
	if column.open || x.err != nil {
		return false
	}
	for _, a := range x.atoms(column) {
		if side.More = len(side.Tuples) == maxTuples; side.More {
			break
		}
		if !x.listTuples(n, replace(within, col, x.literal(a)), append(prefix, x.e.Value(a)), side) {
			return false
		}
	}
	return true
}

// undefinedOperand returns an operand that makes n undefined, or nil if n is itself to blame.
func (x *explainer) undefinedOperand(n *core.Node) *core.Node {
	for i, arg := range n.Args {
		switch {
		case !x.isTrue(x.defined(arg)):
			return arg
		case i < len(n.Vars):
			x.witness(n.Vars[i], arg, func() *term { return x.not(x.definedThroughout(n.Vars[i+1:], n.Args[i+1:])) })
		case n.Op == core.Choose || n.Op == core.ChooseInt:
			if x.isTrue(x.formula(arg, true)) {
				return n.Args[1]
			}
			return n.Args[2]
		}
	}
	return nil
}
