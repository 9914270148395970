package reference

import (
	"fmt"
	"strings"

	"github.com/testera-go/testera/relational/core"
)

var names = map[core.Op]string{
	core.True: "true", core.False: "false", core.Not: "not", core.And: "and", core.Or: "or", core.Implies: "=>",
	core.Iff: "<=>", core.In: "in", core.Equal: "=", core.No: "no", core.Some: "some", core.Lone: "lone",
	core.One: "one", core.All: "all", core.Exists: "exists", core.AllSubsets: "allSubsets",
	core.SomeSubset: "someSubset", core.IntEqual: "==", core.Less: "<", core.LessEq: "<=", core.Precedes: "precedes",
	core.Empty: "none", core.Univ: "univ", core.Iden: "iden", core.Ints: "Int", core.Union: "+",
	core.Intersection: "&", core.Difference: "-", core.Override: "++", core.Join: ".", core.Product: "->",
	core.DomainRestrict: "<:", core.RangeRestrict: ":>", core.Transpose: "~", core.Closure: "^",
	core.ReflexiveClosure: "*", core.Comprehension: "setOf", core.Choose: "if", core.IntAtom: "atom",
	core.Min: "min", core.Max: "max", core.Count: "#", core.Total: "total", core.Sum: "sum", core.ChooseInt: "ifInt",
	core.Add: "plus", core.Subtract: "minus", core.Multiply: "mul", core.Divide: "div", core.Remainder: "rem",
	core.Range: "range", core.Undefined: "undefined", core.ShiftLeft: "<<", core.ShiftRight: ">>", core.ShiftRightUnsigned: ">>>",
}

// Format writes a node in prefix form, for the message of a failed test.
func Format(n *core.Node, relations []core.Relation) string {
	switch n.Op {
	case core.Rel:
		if n.After {
			return relations[n.Rel].Name + "'"
		}
		return relations[n.Rel].Name
	case core.Variable:
		return n.Vars[0].Name
	case core.Literal, core.Number:
		return n.Value.String()
	}
	words := []string{names[n.Op]}
	for i, arg := range n.Args {
		if i < len(n.Vars) {
			words = append(words, n.Vars[i].Name+":")
		}
		words = append(words, Format(arg, relations))
	}
	if len(words) == 1 {
		return words[0]
	}
	return fmt.Sprintf("(%s)", strings.Join(words, " "))
}
