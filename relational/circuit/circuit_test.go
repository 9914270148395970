package circuit

import (
	"context"
	"errors"
	"math/bits"
	"math/rand/v2"
	"testing"
)

// table is a function of six inputs, with a bit for each way to set them.
type table = uint64

// formula is a literal, and its meaning worked out apart from the circuit.
type formula struct {
	lit   Lit
	table table
}

func tabulate(holds func(setting int) bool) (t table) {
	for setting := range 64 {
		if holds(setting) {
			t |= 1 << setting
		}
	}
	return t
}

// randomFormulas returns six inputs, and then gates of every kind over them.
func randomFormulas(c *Circuit, random *rand.Rand) []formula {
	var all []formula
	for i := range 6 {
		all = append(all, formula{c.Input(), tabulate(func(setting int) bool { return setting>>i&1 == 1 })})
	}
	all = append(all, formula{False, 0})
	pick := func() formula {
		f := all[random.IntN(len(all))]
		if random.IntN(2) == 0 {
			return formula{f.lit.Not(), ^f.table}
		}
		return f
	}
	for range 1 + random.IntN(25) {
		x, y, z := pick(), pick(), pick()
		twoOfThree := x.table&y.table | x.table&z.table | y.table&z.table
		all = append(all, []formula{
			{c.And(x.lit, y.lit, z.lit), x.table & y.table & z.table},
			{c.Or(x.lit, y.lit), x.table | y.table},
			{c.Iff(x.lit, y.lit), ^(x.table ^ y.table)},
			{c.Choose(x.lit, y.lit, z.lit), x.table&y.table | ^x.table&z.table},
			{c.AtMostOne(x.lit, y.lit, z.lit), ^twoOfThree},
			{c.Count([]Lit{x.lit, y.lit, z.lit}, 3)[2], twoOfThree},
			{c.Twin(c.Iff(x.lit, y.lit), c.Choose(x.lit, y.lit, y.lit.Not())), ^(x.table ^ y.table)},
		}[random.IntN(7)])
	}
	return all
}

func TestGatesAndClausesAgreeWithTruthTables(t *testing.T) {
	for seed := range uint64(300) {
		random, c := rand.New(rand.NewPCG(seed, 0)), New()
		all := randomFormulas(c, random)
		root, assumed := all[len(all)-1], all[random.IntN(len(all))]
		if got := tabulate(func(setting int) bool {
			return c.Eval(func(input Lit) bool { return setting>>(input.Node()-1)&1 == 1 }).Of(root.lit)
		}); got != root.table {
			t.Fatalf("seed %d: the gate is wrong in %d settings", seed, bits.OnesCount64(got^root.table))
		}

		cnf := c.CNF(root.lit, assumed.lit)
		solver := NewSolver(cnf)
		assumption, _ := cnf.Lit(assumed.lit)
		solved, err := solver.Solve(t.Context(), assumption)
		if both := root.table & assumed.table; err != nil || solved != (both != 0) {
			t.Fatalf("seed %d: solved %v, with error %v, but the solutions are %x", seed, solved, err, both)
		} else if solved {
			setting := 0
			for i, input := range all[:6] {
				if solver.Value(input.lit) {
					setting |= 1 << i
				}
			}
			if both>>setting&1 == 0 {
				t.Fatalf("seed %d: %06b is no solution", seed, setting)
			}
		}
	}
}

// Giving up must not look like a refutation.
func TestCancelledSolveIsAnError(t *testing.T) {
	c := New()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := NewSolver(c.CNF(c.Input())).Solve(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
