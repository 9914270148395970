package eval

import "github.com/testera-go/testera/relational/core"

// compiler turns the terms under one root into closures, each term once.
type compiler struct {
	e *Evaluator
	// repeated has the terms that may be asked for twice with the same values of their variables.
	repeated map[*term]bool
	// looping has the terms that contain a loop.
	looping map[*term]bool
	// recurring has the variables of inner loops, which may take a value many times.
	recurring map[*variable]bool

	formulas map[*term]func() bool
	numbers  map[*term]func() number
	atoms    map[*term]func() Atom
	sets     map[*term]func() set
}

func newCompiler(e *Evaluator, root *term) *compiler {
	c := &compiler{
		e: e, repeated: map[*term]bool{}, looping: map[*term]bool{}, recurring: map[*variable]bool{},
		formulas: map[*term]func() bool{}, numbers: map[*term]func() number{},
		atoms: map[*term]func() Atom{}, sets: map[*term]func() set{},
	}
	c.survey(root, root.innermost())
	return c
}

// survey notes that t is evaluated once for each value of the variable loop.
func (c *compiler) survey(t *term, loop *variable) {
	_, seen := c.repeated[t]
	c.repeated[t] = seen || t.innermost() != loop
	if seen {
		return
	}
	for i, arg := range t.args {
		if t.v != nil && i == len(t.args)-1 {
			c.recurring[t.v], c.looping[t] = len(t.free) > 0, true
			c.survey(arg, t.v)
		} else {
			c.survey(arg, t.innermost())
		}
		c.looping[t] = c.looping[t] || c.looping[arg]
	}
}

// isCheap reports whether computing a term costs no more than finding it in a cache.
func isCheap(t *term) bool {
	switch {
	case t.isLookup(), t.op == core.Total && t.args[0].lone, t.op == core.Not:
		return isCheap(t.args[0])
	case t.op == opColumn:
		return t.lone && len(t.args) == 1
	}
	return len(t.args) == 0
}

// compiled returns the closure of a term. One that would repeat its work keeps
// its result until its innermost variable is next bound.
func compiled[T any](c *compiler, done map[*term]func() T, t *term, compile func(*term) func() T) func() T {
	if done[t] != nil {
		return done[t]
	}
	done[t] = compile(t)
	if c.repeated[t] && !isCheap(t) {
		stamp := &c.e.epoch
		if v := t.innermost(); v != nil {
			stamp = &v.stamp
		}
		done[t] = cached(done[t], stamp)
	}
	return done[t]
}

type cacheEntry[T any] struct {
	stamp uint64
	value T
}

func cached[T any](compute func() T, stamp *uint64) func() T {
	last := new(cacheEntry[T])
	return func() T {
		if last.stamp != *stamp {
			*last = cacheEntry[T]{*stamp, compute()}
		}
		return last.value
	}
}

// tabulated remembers, for the length of an evaluation, the result for each
// value of the only variable of a costly term in an inner loop.
func tabulated[T bool | number](c *compiler, t *term, compute func() T) func() T {
	if len(t.free) != 1 || !c.recurring[t.free[0]] || !c.looping[t] {
		return compute
	}
	v, e := t.free[0], c.e
	var results []cacheEntry[T]
	return func() T {
		if int(v.atom) >= len(results) {
			results = reach(results, v.atom)
		}
		result := &results[v.atom]
		if result.stamp != e.epoch {
			*result = cacheEntry[T]{e.epoch, compute()}
		}
		return result.value
	}
}

func (c *compiler) formula(t *term) func() bool {
	return compiled(c, c.formulas, t, func(t *term) func() bool { return tabulated(c, t, c.test(t, true)) })
}

func (c *compiler) number(t *term) func() number {
	return compiled(c, c.numbers, t, func(t *term) func() number { return tabulated(c, t, c.arithmetic(t)) })
}

// atom compiles a lone set.
func (c *compiler) atom(t *term) func() Atom { return compiled(c, c.atoms, t, c.loneSet) }

func (c *compiler) set(t *term) func() set {
	if !t.lone {
		return compiled(c, c.sets, t, c.anySet)
	}
	atom, own := c.atom(t), new(spill)
	return func() set { return set{}.add(atom(), own) }
}
