package circuit

import "slices"

// CNF is clauses that can be satisfied in just those ways, on the inputs, that
// make a literal of a circuit true. Its variables are numbered from 1, and a
// [Lit] in a clause is twice its variable, plus 1 if negated.
//
// A gate is defined only in the direction in which it is used: when its literal
// is true, so is the gate. A gate with one use has no variable at all, and is
// spread into the clauses of that use.
type CNF struct {
	Vars int
	// Heads has, for each clause, the literal that it defines, and whose negation
	// it holds. The clauses that are simply asserted have True.
	Heads []Lit

	ends      []uint32
	lits      []Lit
	variables []Lit // by node; False where there is none
}

// Clause returns the i'th clause. Only an unsatisfiable CNF has an empty one.
func (f *CNF) Clause(i int) []Lit { return f.lits[f.ends[i]:f.ends[i+1]] }

// Lit returns the literal that stands for one of the circuit, if there is any.
func (f *CNF) Lit(l Lit) (Lit, bool) {
	if l.IsConst() || l.Node() >= len(f.variables) {
		return l, l.IsConst()
	}
	variable := f.variables[l.Node()]
	return variable ^ l&1, variable != False
}

// maxSpread is the longest beginning of a clause that is copied to spread a
// conjunction. A longer one is cheaper with a variable for the conjunction.
const maxSpread = 3

// CNF returns the clauses that assert root. Each of named gets a variable, in
// order, and may be assumed: a solution that makes it true makes its gate true.
func (c *Circuit) CNF(root Lit, named ...Lit) *CNF {
	e := &encoder{
		Circuit: c,
		cnf: &CNF{
			Heads: make([]Lit, 0, c.Size()), ends: make([]uint32, 1, c.Size()), lits: make([]Lit, 0, 3*c.Size()),
			variables: make([]Lit, c.Len()),
		},
		uses:    make([]uint8, 2*c.Len()),
		defined: make([]bool, 2*c.Len()),
	}
	for _, l := range named {
		e.uses[l] = 2
		e.literal(l)
	}
	e.use(root)
	for l := Lit(len(e.uses) - 1); l > True; l-- {
		if e.uses[l] > 0 {
			for _, operand := range e.operandsOf(l) {
				e.use(operand ^ l&1)
			}
		}
	}
	e.assert(root, make([]bool, len(e.uses)))
	prefix := make([]Lit, 1, 64)
	for len(e.pending) > 0 {
		gate := e.pending[0]
		e.pending = e.pending[1:]
		head, _ := e.cnf.Lit(gate)
		prefix[0] = head.Not()
		e.expand(head, prefix, gate)
	}
	return e.cnf
}

type encoder struct {
	*Circuit
	cnf     *CNF
	uses    []uint8 // by literal, counted up to 2
	defined []bool
	pending []Lit
}

func (e *encoder) use(l Lit) { e.uses[l] = min(e.uses[l]+1, 2) }

// operandsOf returns those operands of a gate through which one of its literals is defined.
func (e *encoder) operandsOf(l Lit) []Lit {
	operands := e.Operands(l.Node())
	if len(operands) == 2 {
		if twin := e.twins[l.Node()]; twin != nil {
			return twin[l&1:][:1]
		}
	}
	return operands
}

func (e *encoder) isGate(l Lit) bool { return len(e.Operands(l.Node())) > 0 }

// literal gives l a variable, and a definition in due course.
func (e *encoder) literal(l Lit) Lit {
	if _, ok := e.cnf.Lit(l); !ok {
		e.cnf.Vars++
		e.cnf.variables[l.Node()] = Lit(e.cnf.Vars) << 1
	}
	if !e.defined[l] && e.isGate(l) {
		e.defined[l] = true
		e.pending = append(e.pending, l)
	}
	lit, _ := e.cnf.Lit(l)
	return lit
}

func (e *encoder) assert(l Lit, done []bool) {
	if done[l] {
		return
	}
	done[l] = true
	switch {
	case l == True:
	case l == False:
		e.emit(True, nil)
	case e.isGate(l) && !l.Negated() && e.uses[l] == 1:
		for _, operand := range e.operandsOf(l) {
			e.assert(operand, done)
		}
	default:
		e.require(True, nil, l)
	}
}

// require adds clauses for "one of prefix, or l".
func (e *encoder) require(head Lit, prefix []Lit, l Lit) {
	if e.isGate(l) && e.uses[l] == 1 && (l.Negated() || len(prefix) <= maxSpread) {
		e.expand(head, prefix, l)
	} else {
		e.emit(head, append(prefix, e.literal(l)))
	}
}

// expand is require on the operands of a gate.
func (e *encoder) expand(head Lit, prefix []Lit, gate Lit) {
	if !gate.Negated() {
		for _, operand := range e.operandsOf(gate) {
			e.require(head, prefix, operand)
		}
		return
	}
	disjuncts := e.disjuncts(make([]Lit, 0, 8), gate)
	// Only one conjunction can be spread without multiplying clauses.
	spread := 0
	for i, l := range disjuncts {
		if e.width(l) > e.width(disjuncts[spread]) {
			spread = i
		}
	}
	for i, l := range disjuncts {
		if i != spread {
			prefix = append(prefix, e.literal(l))
		}
	}
	e.require(head, prefix, disjuncts[spread])
}

// width is the number of operands of a conjunction that has one use.
func (e *encoder) width(l Lit) int {
	if l.Negated() || e.uses[l] != 1 {
		return 0
	}
	return len(e.operandsOf(l))
}

func (e *encoder) disjuncts(list []Lit, gate Lit) []Lit {
	for _, operand := range e.operandsOf(gate) {
		if l := operand.Not(); l.Negated() && e.isGate(l) && e.uses[l] == 1 {
			list = e.disjuncts(list, l)
		} else {
			list = append(list, l)
		}
	}
	return list
}

func (e *encoder) emit(head Lit, clause []Lit) {
	f := e.cnf
	start := len(f.lits)
	lits, contradictory := normalize(append(f.lits, clause...), start)
	if f.lits = lits; contradictory {
		f.lits = lits[:start]
		return
	}
	f.ends, f.Heads = append(f.ends, uint32(len(f.lits))), append(f.Heads, head)
}

// normalize sorts lits[start:] and drops its repeats. It reports whether that
// part holds a literal and its negation.
func normalize(lits []Lit, start int) ([]Lit, bool) {
	slices.Sort(lits[start:])
	lits = lits[:start+len(slices.Compact(lits[start:]))]
	for i := start + 1; i < len(lits); i++ {
		if lits[i] == lits[i-1].Not() {
			return lits, true
		}
	}
	return lits, false
}
