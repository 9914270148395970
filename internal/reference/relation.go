package reference

import (
	"maps"
	"math/big"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/testera-go/testera/relational/core"
)

func (a relation) words() []string { return slices.Collect(maps.Keys(a)) }

func (a relation) has(word string) bool { return a[word] }

func (a relation) lacks(word string) bool { return !a[word] }

func (a relation) where(keep func(word string) bool) relation {
	kept := relation{}
	for word := range a {
		if keep(word) {
			kept[word] = true
		}
	}
	return kept
}

func (a relation) image(f func(word string) string) relation {
	image := relation{}
	for word := range a {
		image[f(word)] = true
	}
	return image
}

func (a relation) union(b relation) relation {
	both := relation{}
	maps.Copy(both, a)
	maps.Copy(both, b)
	return both
}

func (a relation) join(b relation) relation {
	byFirst, joined := map[string][]string{}, relation{}
	for y := range b {
		byFirst[first(y)] = append(byFirst[first(y)], y)
	}
	for x := range a {
		for _, y := range byFirst[last(x)] {
			joined[strings.TrimSuffix(x, last(x))+strings.TrimPrefix(y, first(y))] = true
		}
	}
	return joined
}

func (a relation) closure() relation {
	if longer := a.union(a.join(a)); len(longer) > len(a) {
		return longer.closure()
	}
	return a
}

func first(word string) string {
	_, width := utf8.DecodeRuneInString(word)
	return word[:width]
}

func last(word string) string {
	_, width := utf8.DecodeLastRuneInString(word)
	return word[len(word)-width:]
}

func (r *run) univ() relation {
	all := relation{}
	for _, v := range r.values {
		all[r.atom(v)] = true
	}
	return all
}

func (r *run) iden() relation { return r.univ().image(func(word string) string { return word + word }) }

func (r *run) isInt(word string) bool { return r.value(word).Kind == core.IntValue }

func (r *run) relation(n *core.Node) relation {
	switch n.Op {
	case core.Rel:
		if n.After {
			return r.after[n.Rel].union(nil)
		}
		return r.before[n.Rel].union(nil)
	case core.Variable:
		return r.env[n.Vars[0]]
	case core.Literal:
		return relation{r.atom(n.Value): true}
	case core.Empty:
		return relation{}
	case core.Univ:
		return r.univ()
	case core.Iden:
		return r.iden()
	case core.Ints:
		return r.univ().where(r.isInt)
	case core.Comprehension:
		return r.comprehension(n.Vars, n.Args)
	case core.Choose:
		return choose(r, n, r.relation)
	case core.Range:
		return r.between(r.integer(n.Args[0]), r.integer(n.Args[1]))
	case core.IntAtom:
		if i := r.integer(n.Args[0]); i != nil {
			return relation{r.atom(core.BigInt(i)): true}
		}
		return nil
	}
	a := r.relation(n.Args[0])
	if a == nil {
		return nil
	}
	if len(n.Args) == 1 {
		return r.unary(n.Op, a)
	}
	if b := r.relation(n.Args[1]); b != nil {
		return binary(n.Op, a, b)
	}
	return nil
}

func (r *run) between(low, high *big.Int) relation {
	if low == nil || high == nil {
		return nil
	}
	all := relation{}
	for i := new(big.Int).Set(low); i.Cmp(high) <= 0; i.Add(i, big.NewInt(1)) {
		all[r.atom(core.BigInt(i))] = true
	}
	return all
}

func (r *run) unary(op core.Op, a relation) relation {
	switch op {
	case core.Transpose:
		return a.image(func(word string) string { return last(word) + first(word) })
	case core.Closure:
		return a.closure()
	case core.ReflexiveClosure:
		return a.closure().union(r.iden())
	}
	integers := a.where(r.isInt)
	return integers.where(func(x string) bool {
		return !slices.ContainsFunc(integers.words(), func(y string) bool {
			order := r.value(y).Compare(r.value(x))
			return op == core.Min && order < 0 || op == core.Max && order > 0
		})
	})
}

func binary(op core.Op, a, b relation) relation {
	switch op {
	case core.Union:
		return a.union(b)
	case core.Intersection:
		return a.where(b.has)
	case core.Difference:
		return a.where(b.lacks)
	case core.Override:
		replaced := b.image(first)
		return a.where(func(word string) bool { return !replaced[first(word)] }).union(b)
	case core.Join:
		return a.join(b)
	case core.DomainRestrict:
		return b.where(func(word string) bool { return a[first(word)] })
	case core.RangeRestrict:
		return a.where(func(word string) bool { return b[last(word)] })
	}
	product := relation{}
	for x := range a {
		for y := range b {
			product[x+y] = true
		}
	}
	return product
}

func (r *run) comprehension(vars []*core.Var, args []*core.Node) relation {
	if len(vars) == 0 {
		return map[Truth]relation{True: {"": true}, False: {}}[r.formula(args[0])]
	}
	over := r.relation(args[0])
	if over == nil {
		return nil
	}
	all := relation{}
	for word := range over {
		var rest relation
		if r.with(vars[0], func() { rest = r.comprehension(vars[1:], args[1:]) }, word); rest == nil {
			return nil
		}
		for suffix := range rest {
			all[word+suffix] = true
		}
	}
	return all
}
