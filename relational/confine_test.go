package relational_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/testera-go/testera/internal/reference"
)

// guards has the forms of each capital letter: formulas, and integers that stay well within -12..12.
var guards = map[rune][]string{
	'F': {"(F and F)", "(F and F and F)", "(F or F)", "(F implies F)", "(F iff F)", "not F", "(some j: S | F)", "(all j: S | F)", "A", "A"},
	'A': {
		"I < I", "I <= I", "I > I", "I >= I", "I = I", "I in S", "I !in S", "some R[I]", "no R.I", "R[I] = I", "R[I] != R[I]",
		"R[I] in S", "I -> I in R", "some I & S", "some R[I] + none + R.I", "some R[I] + none - I", "one R[I]", "(I >= I and I < I)",
		"#R.I = C", "C != #R[I]", "#R.I < C", "#R[I] <= C", "#R.I > C",
	},
	'C': {"#R.I", "#R[I]", "0", "1"},
	'I': {"i", "i", "i", "j", "(plus[i, 1])", "(minus[j, 2])", "0", "key", "(-1)"},
	'S': {"xs.inds", "xs.elems", "t.set_", "R[j]", "none"},
	'R': {"xs", "xs'", "empty"},
}

func expand(random *rand.Rand, form string, depth int) string {
	var text strings.Builder
	for _, r := range form {
		if r == 'F' && depth <= 0 {
			r = 'A'
		}
		if forms := guards[r]; forms != nil {
			text.WriteString(expand(random, forms[random.IntN(len(forms))], depth-1))
		} else {
			text.WriteRune(r)
		}
	}
	return text.String()
}

func TestEqualCountsLimitAVariable(t *testing.T) {
	f := newFixture(insertion)
	for text, want := range map[string]bool{"all v: Int | #xs.v = #xs.v": true, "all v: Int | #xs.v = #empty.v": false, "all v: Int | #xs.v <= 0": false} {
		if formula, err := f.lower("", "post "+text); err != nil || (f.instance.Decide(formula) == reference.True) != want {
			t.Errorf("%s: want %v; error %v", text, want, err)
		}
	}
}

// Where a variable over Int is accepted, it has just the values that a wide range gives it.
func TestConfinementLosesNoValue(t *testing.T) {
	f, random := newFixture(insertion), rand.New(rand.NewPCG(3, 4))
	accepted := 0
	for range 800 {
		body := expand(random, "F", 1+random.IntN(3))
		both := fmt.Sprintf("post { j: 1 + 2, i: Int | %s } = { j: 1 + 2, i: range[-12, 12] | %[1]s }", body)
		formula, err := f.lower("", both)
		if err != nil {
			if !strings.Contains(err.Error(), "nothing here limits i") {
				t.Fatalf("%s: %v", body, err)
			}
			continue
		}
		if accepted++; f.instance.Decide(formula) != reference.True {
			t.Errorf("false: %s", both)
		}
	}
	if accepted < 100 {
		t.Errorf("only %d formulas were accepted", accepted)
	}
}
