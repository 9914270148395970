package relational_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/testera-go/testera/relational"
	"github.com/testera-go/testera/relational/core"
)

func checkRefusal(t *testing.T, err error) {
	var fault *core.Error
	if !errors.As(err, &fault) || fault.Pos.Line < 1 || fault.Pos.Column < 1 {
		t.Errorf("an error with no position: %v", err)
	}
}

// checkForm checks what the consumers of core rely on: a closed formula whose operands fit their operators.
func checkForm(t *testing.T, formula *core.Node) {
	if free := (core.FreeVars{}).Of(formula); len(free) > 0 || !formula.Op.IsFormula() {
		t.Errorf("no closed formula: operator %d, free variables %v", formula.Op, free)
	}
	core.Walk(formula, func(n *core.Node) {
		var kinds strings.Builder
		for _, arg := range n.Args {
			switch {
			case arg.Op.IsFormula():
				kinds.WriteByte('f')
			case arg.Op.IsInt():
				kinds.WriteByte('i')
			default:
				kinds.WriteByte('0' + byte(min(arg.Arity, 9)))
			}
		}
		if !operandsFit(n, kinds.String()) {
			t.Errorf("operator %d has the operands %q", n.Op, kinds.String())
		}
	})
}

// operandsFit takes a character for each operand: f, i, or the arity of a relation.
func operandsFit(n *core.Node, kinds string) bool {
	relations := !strings.ContainsAny(kinds, "fi0")
	switch n.Op {
	case core.Not, core.And, core.Or, core.Implies, core.Iff:
		return strings.Trim(kinds, "f") == ""
	case core.In, core.Equal, core.Union, core.Intersection, core.Difference, core.Override:
		return relations && kinds[0] == kinds[1]
	case core.All, core.Exists, core.Comprehension:
		return kinds == strings.Repeat("1", len(n.Vars))+"f"
	case core.AllSubsets, core.SomeSubset:
		return kinds[1] == 'f' && n.Args[0].Arity == n.Vars[0].Arity
	case core.Sum:
		return kinds == "1i"
	case core.Choose:
		return kinds[0] == 'f' && n.Arity > 0 && kinds[1] == kinds[2]
	case core.ChooseInt:
		return kinds == "fii"
	case core.Total, core.Min, core.Max, core.Precedes:
		return strings.Trim(kinds, "1") == ""
	case core.Transpose, core.Closure, core.ReflexiveClosure:
		return kinds == "2"
	case core.DomainRestrict:
		return relations && kinds[0] == '1'
	case core.RangeRestrict:
		return relations && kinds[1] == '1'
	case core.No, core.Some, core.Lone, core.One, core.Count, core.Join, core.Product:
		return relations
	}
	return strings.Trim(kinds, "i") == ""
}

func FuzzContract(f *testing.F) {
	for line := range strings.Lines(strings.TrimSpace(truths)) {
		f.Add(treeFile, line)
	}
	for _, a := range readAnnotated(f, "contracts.txt") {
		file, directive := a.contract()
		f.Add(file, directive)
	}
	world := newFixture(insertion)
	f.Fuzz(func(t *testing.T, file, directive string) {
		if formula, err := world.lower(file, directive); err != nil {
			checkRefusal(t, err)
		} else {
			checkForm(t, formula)
		}
	})
}

func FuzzModel(f *testing.F) {
	for _, name := range models(f) {
		text, err := os.ReadFile(name)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(text)
	}
	for _, a := range readAnnotated(f, "models.txt") {
		f.Add([]byte(strings.Join(a.lines, "\n")))
	}
	name := filepath.Join(f.TempDir(), "spec.als")
	f.Fuzz(func(t *testing.T, text []byte) {
		if err := os.WriteFile(name, text, 0o600); err != nil {
			t.Fatal(err)
		}
		m, err := relational.LoadModel(name)
		if err != nil {
			checkRefusal(t, err)
			return
		}
		checkForm(t, core.New(core.And, m.Facts...))
		for _, command := range m.Commands {
			if goal, err := command.Goal(); err != nil {
				checkRefusal(t, err)
			} else {
				checkForm(t, goal.Formula)
			}
		}
	})
}
