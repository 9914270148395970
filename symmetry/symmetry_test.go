package symmetry

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/testera-go/testera/relational/circuit"
)

// relation returns a variable for each tuple of a product.
func relation(number int, columns ...[]Atom) []Variable {
	if len(columns) == 0 {
		return []Variable{{Relation: number}}
	}
	var variables []Variable
	for _, v := range relation(number, columns[:len(columns)-1]...) {
		for _, atom := range columns[len(columns)-1] {
			variables = append(variables, Variable{number, append(slices.Clone(v.Tuple), atom)})
		}
	}
	return variables
}

func atoms(first, count int) []Atom {
	list := make([]Atom, count)
	for i := range list {
		list[i] = Atom(first + i)
	}
	return list
}

// renamings returns every renaming, as the variable that each variable becomes.
func renamings(classes [][]Atom, variables []Variable) [][]int {
	index := map[string]int{}
	identity := make([]int, len(variables))
	for i, v := range variables {
		index[v.swapped(0, 0)], identity[i] = i, i
	}
	all := [][]int{identity}
	for _, class := range classes {
		for i, last := range class {
			for _, renaming := range slices.Clone(all) {
				for _, other := range class[:i] {
					next := make([]int, len(variables))
					for v, w := range renaming {
						next[v] = index[variables[w].swapped(other, last)]
					}
					all = append(all, next)
				}
			}
		}
	}
	return all
}

// leaderOf tries every renaming.
func leaderOf(instance []bool, sequence []int, all [][]int) []bool {
	best := slices.Clone(instance)
	for _, renaming := range all {
		at := slices.IndexFunc(sequence, func(v int) bool { return instance[renaming[v]] != best[v] })
		if at >= 0 && !best[sequence[at]] {
			for v, w := range renaming {
				best[v] = instance[w]
			}
		}
	}
	return best
}

func randomSignature(random *rand.Rand) (classes [][]Atom, variables []Variable) {
	sizes := [][]int{{6}, {5}, {4, 3}, {3, 2, 2}, {2, 5}, {3, 1}}[random.IntN(6)]
	columns := [][]Atom{atoms(100, 2)}
	for i, size := range sizes {
		classes = append(classes, atoms(10*i, size))
		columns = append(columns, classes[i], classes[i], slices.Concat(classes...))
	}
	for number := range 1 + random.IntN(3) {
		chosen := make([][]Atom, []int{1, 2, 2, 2, 3}[random.IntN(5)])
		for i := range chosen {
			chosen[i] = columns[random.IntN(len(columns))]
		}
		variables = append(variables, relation(number, chosen...)...)
	}
	return classes, variables
}

// randomInstance often returns one with automorphisms, which pruning depends on.
func randomInstance(random *rand.Rand, all [][]int) []bool {
	instance := make([]bool, len(all[0]))
	renaming := all[random.IntN(2)*random.IntN(len(all))]
	for range random.IntN(1 + len(instance)>>random.IntN(4)) {
		for v := random.IntN(len(instance)); !instance[v]; v = renaming[v] {
			instance[v] = true
		}
	}
	return instance
}

func TestAgreesWithTryingEveryRenaming(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 150 {
		classes, variables := randomSignature(random)
		order, all := NewOrder(classes, variables), renamings(classes, variables)
		tester, sequence := order.newTester(), order.Sequence()
		c := circuit.New()
		lits := make([]circuit.Lit, len(variables))
		for v := range lits {
			lits[v] = c.Input()
		}
		predicate := order.Predicate(c, lits, 1+random.IntN(40))
		for range 20 {
			leader := leaderOf(randomInstance(random, all), sequence, all)
			if !c.Eval(func(l circuit.Lit) bool { return leader[l.Node()-1] }).Of(predicate) {
				t.Fatalf("round %d: the predicate rejects a leader", round)
			}
			for _, decided := range []int{random.IntN(len(sequence)), len(sequence)} {
				for at, v := range sequence {
					tester.Set(v, leader[v] && (at < decided || random.IntN(2) == 0))
				}
				if !tester.mayLead(decided) {
					t.Fatalf("round %d: a leader is rejected after %d variables", round, decided)
				}
			}
			for range 50 {
				same := true
				for v, w := range all[random.IntN(len(all))] {
					tester.Set(v, leader[w])
					same = same && leader[w] == leader[v]
				}
				if got := tester.mayLead(len(sequence)); got != same {
					t.Fatalf("round %d: mayLead = %v, want %v", round, got, same)
				}
			}
		}
	}
}

// countGraphs counts the leaders among simple graphs by orderly generation.
func countGraphs(n int) int {
	nodes := atoms(0, n)
	order := NewOrder([][]Atom{nodes}, relation(0, nodes, nodes))
	tester, sequence := order.newTester(), order.Sequence()
	var count func(at int) int
	count = func(at int) int {
		if at == len(sequence) {
			if tester.mayLead(at) {
				return 1
			}
			return 0
		}
		from, to := sequence[at]/n, sequence[at]%n
		if from >= to {
			return count(at + 1)
		}
		if to == from+1 && !tester.mayLead(at) {
			return 0
		}
		total := 0
		for _, edge := range []bool{true, false} {
			tester.Set(from*n+to, edge)
			tester.Set(to*n+from, edge)
			total += count(at + 1)
		}
		return total
	}
	return count(0)
}

func TestCountsGraphs(t *testing.T) {
	for n, want := range []int{1, 1, 2, 4, 11, 34, 156, 1044, 12346} {
		if got := countGraphs(n); got != want {
			t.Errorf("%d graphs on %d nodes, want %d", got, n, want)
		}
	}
}

// Without pruning by automorphisms these would not finish.
func TestLargeAutomorphismGroups(t *testing.T) {
	points := atoms(0, MaxClass)
	order := NewOrder([][]Atom{points}, relation(0, points, points))
	tester := order.newTester()
	for _, test := range []struct {
		blocks []int
		leads  bool
	}{
		{[]int{64}, true},
		{slices.Repeat([]int{2}, 32), true},
		{[]int{20, 20, 6, 6, 6, 6}, true},
		{[]int{20, 20, 5, 7, 6, 6}, false},
	} {
		var block []int
		for i, size := range test.blocks {
			block = append(block, slices.Repeat([]int{i}, size)...)
		}
		for v := range MaxClass * MaxClass {
			tester.Set(v, block[v/MaxClass] == block[v%MaxClass])
		}
		if got := tester.mayLead(MaxClass * MaxClass); got != test.leads {
			t.Errorf("blocks %v: mayLead = %v", test.blocks, got)
		}
	}
}

func BenchmarkGraphs(b *testing.B) {
	for b.Loop() {
		countGraphs(9)
	}
}

func TestPrefixGivesAReasonThatNoLeaderHas(t *testing.T) {
	random, reasons := rand.New(rand.NewPCG(3, 4)), 0
	for round := range 60 {
		classes, variables := randomSignature(random)
		order, all := NewOrder(classes, variables), renamings(classes, variables)
		prefix, sequence := order.NewPrefix(), order.Sequence()
		loses := func(pairs [][2]int, value func(v int) bool) bool {
			at := slices.IndexFunc(pairs, func(pair [2]int) bool { return value(sequence[pair[0]]) != value(sequence[pair[1]]) })
			return at >= 0 && !value(sequence[pairs[at][0]])
		}
		for range 10 {
			leader := leaderOf(randomInstance(random, all), sequence, all)
			for _, renaming := range all {
				same := true
				for at, v := range sequence {
					prefix.Set(at, leader[renaming[v]])
					same = same && leader[renaming[v]] == leader[v]
				}
				if !prefix.Admits(random.IntN(len(sequence))) && same || prefix.Admits(len(sequence)) != same {
					t.Fatalf("round %d: wrong about an instance that leads: %v", round, same)
				}
				if same {
					continue
				}
				if pairs := prefix.Reason(); pairs != nil {
					if reasons++; loses(pairs, func(v int) bool { return leader[v] }) || !loses(pairs, func(v int) bool { return leader[renaming[v]] }) {
						t.Fatalf("round %d: %v does not tell the instance from its leader", round, pairs)
					}
				}
			}
		}
	}
	if reasons < 100 {
		t.Errorf("only %d reasons were given", reasons)
	}
}
