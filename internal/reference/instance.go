// Package reference supports tests of the fast implementations of the core
// language. It has a naive interpreter that shares no code with them, and a
// source of random formulas and instances.
package reference

import (
	"maps"
	"math/big"
	"slices"

	"github.com/testera-go/testera/relational/core"
)

// Tuple is one row of a relation.
type Tuple []core.Value

// Instance gives relations their tuples. One that is missing is empty.
type Instance struct {
	Before, After map[core.RelID][]Tuple
	// Universe has the atoms of Univ that no relation holds, if there are any.
	Universe []core.Value
	// Bitwidth, unless 0, makes undefined each integer that does not fit in it.
	Bitwidth int
}

// Truth is the value of a formula. The order is that of Kleene's logic.
type Truth int

// The values of a formula.
const (
	False Truth = iota - 1
	Undefined
	True
)

func (t Truth) String() string { return [...]string{"false", "undefined", "true"}[t+1] }

func truth(b bool) Truth {
	if b {
		return True
	}
	return False
}

// Decide returns the value of a closed formula.
func (in *Instance) Decide(f *core.Node) Truth {
	r := &run{bitwidth: in.Bitwidth, ids: map[core.Value]atom{}, env: map[*core.Var]relation{}}
	for _, v := range in.Universe {
		r.atom(v)
	}
	r.before, r.after = r.load(in.Before), r.load(in.After)
	// Univ holds each atom that the formula makes, so try again until it makes no more.
	for {
		known := len(r.values)
		if result := r.formula(f); known == len(r.values) {
			return result
		}
	}
}

// An atom is a letter, a tuple is a word, and a relation is a set of words. A
// nil relation or integer is undefined.
type (
	atom     = rune
	relation map[string]bool
)

type run struct {
	bitwidth      int
	values        []core.Value
	ids           map[core.Value]atom
	before, after map[core.RelID]relation
	env           map[*core.Var]relation
}

func (r *run) atom(v core.Value) string {
	if _, ok := r.ids[v]; !ok {
		r.ids[v], r.values = atom(len(r.values)), append(r.values, v)
	}
	return string(r.ids[v])
}

func (r *run) value(word string) core.Value { return r.values[[]atom(word)[0]] }

func (r *run) load(state map[core.RelID][]Tuple) map[core.RelID]relation {
	loaded := map[core.RelID]relation{}
	for id, tuples := range state {
		loaded[id] = relation{}
		for _, tuple := range tuples {
			word := ""
			for _, v := range tuple {
				word += r.atom(v)
			}
			loaded[id][word] = true
		}
	}
	return loaded
}

// with calls body while v stands for the given tuples.
func (r *run) with(v *core.Var, body func(), words ...string) {
	outer := r.env[v]
	r.env[v] = relation{}
	for _, word := range words {
		r.env[v][word] = true
	}
	body()
	r.env[v] = outer
}

func (r *run) formula(n *core.Node) Truth {
	args := n.Args
	switch n.Op {
	case core.True, core.And:
		result := True
		for _, arg := range args {
			result = min(result, r.formula(arg))
		}
		return result
	case core.False, core.Or:
		result := False
		for _, arg := range args {
			result = max(result, r.formula(arg))
		}
		return result
	case core.Not:
		return -r.formula(args[0])
	case core.Implies:
		return max(-r.formula(args[0]), r.formula(args[1]))
	case core.Iff:
		return r.formula(args[0]) * r.formula(args[1])
	case core.Undefined:
		return truth(r.isUndefined(args[0]))
	case core.All, core.AllSubsets:
		return r.forAll(n, True)
	case core.Exists, core.SomeSubset:
		return -r.forAll(n, False)
	case core.IntEqual, core.Less, core.LessEq:
		i, j := r.integer(args[0]), r.integer(args[1])
		if i == nil || j == nil {
			return Undefined
		}
		return truth(i.Cmp(j) == 0 && n.Op != core.Less || i.Cmp(j) < 0 && n.Op != core.IntEqual)
	}
	a, b := r.relation(args[0]), r.relation(args[len(args)-1])
	if a == nil || b == nil {
		return Undefined
	}
	switch n.Op {
	case core.In:
		return truth(len(a.where(b.lacks)) == 0)
	case core.Equal:
		return truth(maps.Equal(a, b))
	case core.No:
		return truth(len(a) == 0)
	case core.Some:
		return truth(len(a) > 0)
	case core.Lone:
		return truth(len(a) <= 1)
	case core.One:
		return truth(len(a) == 1)
	}
	return truth(len(a) == 1 && len(b) == 1 && r.value(a.words()[0]).Precedes(r.value(b.words()[0])))
}

func (r *run) isUndefined(n *core.Node) bool {
	switch {
	case n.Op.IsFormula():
		return r.formula(n) == Undefined
	case n.Op.IsInt():
		return r.integer(n) == nil
	}
	return r.relation(n) == nil
}

// forAll says whether the body of a quantifier always has the value want.
func (r *run) forAll(n *core.Node, want Truth) Truth {
	over := r.relation(n.Args[0])
	if over == nil {
		return Undefined
	}
	bindings := slices.Collect(slices.Chunk(over.words(), 1))
	if n.Op == core.AllSubsets || n.Op == core.SomeSubset {
		bindings = [][]string{nil}
		for word := range over {
			for _, subset := range bindings {
				bindings = append(bindings, append(slices.Clip(subset), word))
			}
		}
	}
	result := True
	for _, words := range bindings {
		r.with(n.Vars[0], func() { result = min(result, want*r.formula(n.Args[1])) }, words...)
	}
	return result
}

func (r *run) integer(n *core.Node) *big.Int {
	i := r.unbounded(n)
	if i != nil && r.bitwidth > 0 && (i.Int64() < -1<<(r.bitwidth-1) || i.Int64() >= 1<<(r.bitwidth-1) || !i.IsInt64()) {
		return nil
	}
	return i
}

func (r *run) unbounded(n *core.Node) *big.Int {
	switch n.Op {
	case core.Number:
		return n.Value.Big()
	case core.ChooseInt:
		return choose(r, n, r.integer)
	case core.Count, core.Total, core.Sum:
		return r.sum(n)
	}
	i, j := r.integer(n.Args[0]), r.integer(n.Args[1])
	if i == nil || j == nil {
		return nil
	}
	z := new(big.Int)
	switch {
	case n.Op == core.Add:
		return z.Add(i, j)
	case n.Op == core.Subtract:
		return z.Sub(i, j)
	case n.Op == core.Multiply:
		return z.Mul(i, j)
	case n.Op == core.Divide && j.Sign() != 0:
		return z.Quo(i, j)
	case n.Op == core.Remainder && j.Sign() != 0:
		return z.Rem(i, j)
	case n.Op == core.ShiftLeft && j.Sign() >= 0:
		return z.Lsh(i, uint(j.Int64()))
	case n.Op == core.ShiftRight && j.Sign() >= 0, n.Op == core.ShiftRightUnsigned && j.Sign() == 0:
		return z.Rsh(i, uint(j.Int64()))
	case n.Op == core.ShiftRightUnsigned && j.Sign() > 0:
		return z.Rsh(z.Mod(i, big.NewInt(1<<r.bitwidth)), uint(j.Int64()))
	}
	return nil
}

func (r *run) sum(n *core.Node) *big.Int {
	over := r.relation(n.Args[0])
	if over == nil {
		return nil
	}
	total := new(big.Int)
	for word := range over {
		term := new(big.Int)
		switch {
		case n.Op == core.Count:
			term.SetInt64(1)
		case n.Op == core.Sum:
			r.with(n.Vars[0], func() { term = r.integer(n.Args[1]) }, word)
		case r.value(word).Kind == core.IntValue:
			term = r.value(word).Big()
		}
		if term == nil {
			return nil
		}
		total.Add(total, term)
	}
	return total
}

// choose gives the zero value, which is undefined, if the condition is.
func choose[T any](r *run, n *core.Node, value func(*core.Node) T) (result T) {
	switch r.formula(n.Args[0]) {
	case True:
		return value(n.Args[1])
	case False:
		return value(n.Args[2])
	}
	return result
}
