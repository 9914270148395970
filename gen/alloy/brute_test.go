package alloy

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/testera-go/testera/gen/search"
	"github.com/testera-go/testera/internal/reference"
	"github.com/testera-go/testera/relational"
	"github.com/testera-go/testera/relational/core"
)

// limit is the scope that a random model gives to a sig.
type limit struct {
	most  int
	exact bool
}

// randomModel returns the text of a model with at most four atoms, and the scope of each sig that has one.
func randomModel(random *rand.Rand) (string, map[string]limit) {
	pick := func(options ...string) string { return options[random.IntN(len(options))] }
	a := 2 + random.IntN(3)
	limits := map[string]limit{"A": {a, random.IntN(2) == 0}, "B": {min(1+random.IntN(2), 4-a), random.IntN(3) == 0}}
	sets, more := []string{"A", "A", "B", "A + B"}, ""
	for _, child := range []string{"C", "D"}[:random.IntN(3)] {
		limits[child] = limit{1 + random.IntN(a), false}
		if random.IntN(3) == 0 {
			limits[child] = limit{1, true}
		}
		sets, more = append(sets, child), more+fmt.Sprintf("sig %s extends A {}\n", child)
	}
	if random.IntN(4) == 0 {
		sets, more = append(sets, "S"), more+fmt.Sprintf("%s sig S in %s {}\n", pick("", "lone", "some"), pick(sets...))
	}
	var text strings.Builder
	if ordered := pick("A", "B", "", "", "", ""); limits[ordered].most > 0 {
		fmt.Fprintf(&text, "open util/ordering[%s] as ord\n", ordered)
		limits[ordered] = limit{limits[ordered].most, true}
	}
	field := func(name string) string {
		return pick("", fmt.Sprintf("%s: %s (%s)", name, pick("set", "set", "lone", "one", "some"), pick(sets...)))
	}
	fmt.Fprintf(&text, "%s sig A { %s }\n", pick("", "", "abstract"), pick(field("f"), "f: lone A"))
	fmt.Fprintf(&text, "sig B { %s }\n%s", pick(field("g"), field("g"), "g: A -> lone B", "g: lone A + B"), more)
	fmt.Fprintf(&text, "pred p[%s] {}\nrun p for 7 Int", pick("", "", "x: A", "x: set B"))
	for _, name := range slices.Sorted(maps.Keys(limits)) {
		fmt.Fprintf(&text, ", %s %d %s", map[bool]string{true: "exactly"}[limits[name].exact], limits[name].most, name)
	}
	return text.String(), limits
}

// fact is a tuple of a relation, over atoms that are numbered from 0. A missing column is -1.
type fact struct {
	relation core.RelID
	atoms    [3]int
}

func newFact(relation core.RelID, atoms ...int) fact {
	f := fact{relation, [3]int{-1, -1, -1}}
	copy(f.atoms[:], atoms)
	return f
}

// rivals returns a test for the facts that differ from f in the last column alone.
func (f fact) rivals(arity int) func(fact) bool {
	return func(g fact) bool {
		return g.relation == f.relation && slices.Equal(g.atoms[:arity-1], f.atoms[:arity-1])
	}
}

func permutations(n int) [][]int {
	if n == 0 {
		return [][]int{nil}
	}
	var all [][]int
	for _, shorter := range permutations(n - 1) {
		for at := range n {
			all = append(all, slices.Insert(slices.Clone(shorter), at, n-1))
		}
	}
	return all
}

var renamings = permutations(4)

// classOf returns the same string for two instances just when some renaming turns one into the other.
func classOf(facts []fact) string {
	var best []rune
	for _, renaming := range renamings {
		codes := make([]rune, len(facts))
		for i, f := range facts {
			codes[i] = rune(f.relation)
			for _, a := range f.atoms {
				if codes[i] *= 5; a >= 0 {
					codes[i] += rune(1 + renaming[a])
				}
			}
		}
		if slices.Sort(codes); best == nil || slices.Compare(codes, best) < 0 {
			best = codes
		}
	}
	return string(best)
}

// bruteForce tries every set of tuples with the naive interpreter. It reports false if they are too many.
func bruteForce(m *relational.Model, goal *relational.Goal, limits map[string]limit) (map[string]bool, bool) {
	formula, classes := core.New(core.And, append(slices.Clone(m.Facts), goal.Formula)...), map[string]bool{}
	for a := limits["A"].most; a >= 0; a-- {
		for b := limits["B"].most; b >= 0; b-- {
			certain, optional := candidates(m, goal, map[string][]int{"this/A": []int{0, 1, 2, 3}[:a], "this/B": []int{3, 2}[:b]})
			instances := [][]fact{certain}
			for _, f := range optional {
				for _, facts := range instances {
					if !goal.Relations[f.relation].Functional || !slices.ContainsFunc(facts, f.rivals(goal.Relations[f.relation].Arity)) {
						instances = append(instances, append(slices.Clip(facts), f))
					}
				}
				if len(instances) > 1500 {
					return nil, false
				}
			}
			for _, facts := range instances {
				if satisfies(m, formula, limits, facts) {
					classes[classOf(facts)] = true
				}
			}
		}
	}
	return classes, true
}

// candidates returns the tuples that an instance with the given top-level atoms must and may have.
func candidates(m *relational.Model, goal *relational.Goal, atoms map[string][]int) (certain, optional []fact) {
	for _, sig := range m.Sigs {
		for _, parent := range append([]*relational.ModelSig{sig.Parent}, sig.SubsetOf...) {
			if parent != nil {
				atoms[sig.Name] = append(atoms[sig.Name], atoms[parent.Name]...)
			}
		}
		for _, a := range atoms[sig.Name] {
			if sig.Parent == m.Univ {
				certain = append(certain, newFact(sig.Rel, a))
			} else {
				optional = append(optional, newFact(sig.Rel, a))
			}
		}
	}
	for _, order := range m.Orders {
		certain = append(certain, orderFacts(order, atoms[order.Sig.Name])...)
	}
	var extend func(id core.RelID, columns []*relational.ModelSig, prefix ...int)
	extend = func(id core.RelID, columns []*relational.ModelSig, prefix ...int) {
		if len(columns) == 0 {
			if f := newFact(id, prefix...); !slices.Contains(optional, f) {
				optional = append(optional, f)
			}
			return
		}
		for _, a := range atoms[columns[0].Name] {
			extend(id, columns[1:], append(slices.Clone(prefix), a)...)
		}
	}
	for _, field := range m.Fields {
		for _, columns := range field.Type {
			extend(field.Rel, columns)
		}
	}
	for _, param := range goal.Params {
		extend(param.Rel, param.Type[0])
	}
	return certain, optional
}

func orderFacts(order relational.Order, atoms []int) (facts []fact) {
	for i, a := range atoms {
		if i == 0 {
			facts = append(facts, newFact(order.First, a))
		} else {
			facts = append(facts, newFact(order.Next, atoms[i-1], a))
		}
	}
	return facts
}

func satisfies(m *relational.Model, formula *core.Node, limits map[string]limit, facts []fact) bool {
	instance := reference.Instance{Before: map[core.RelID][]reference.Tuple{}}
	for _, f := range facts {
		var tuple reference.Tuple
		for _, a := range f.atoms {
			if a >= 0 {
				tuple = append(tuple, core.Value{Int: int64(a)})
			}
		}
		instance.Before[f.relation] = append(instance.Before[f.relation], tuple)
	}
	for _, sig := range m.Sigs {
		if sig.Private { // it holds the order, and no instance shows it
			instance.Before[sig.Rel] = []reference.Tuple{{core.Value{Int: 9}}}
		}
		if l, ok := limits[shortName(sig)]; ok && (len(instance.Before[sig.Rel]) > l.most || l.exact && len(instance.Before[sig.Rel]) < l.most) {
			return false
		}
	}
	return instance.Decide(formula) == reference.True
}

// readFacts reads an instance back from its JSON form.
func readFacts(t *testing.T, m *relational.Model, goal *relational.Goal, text []byte) (facts []fact) {
	var instance struct {
		Sigs, Orders, Params map[string][]string
		Fields               map[string][][]string
	}
	if err := json.Unmarshal(text, &instance); err != nil {
		t.Fatalf("%v in %s", err, text)
	}
	all := slices.Concat(instance.Sigs["A"], instance.Sigs["B"])
	number := func(names ...string) (atoms []int) {
		for _, name := range names {
			atoms = append(atoms, slices.Index(all, name))
		}
		return atoms
	}
	addSet := func(id core.RelID, names []string) {
		for _, a := range number(names...) {
			facts = append(facts, newFact(id, a))
		}
	}
	for _, sig := range m.Sigs {
		addSet(sig.Rel, instance.Sigs[shortName(sig)])
	}
	for _, param := range goal.Params {
		addSet(param.Rel, instance.Params[param.Name])
	}
	for _, order := range m.Orders {
		facts = append(facts, orderFacts(order, number(instance.Orders[order.Name]...))...)
	}
	for _, field := range m.Fields {
		for _, tuple := range instance.Fields[fieldName(field)] {
			facts = append(facts, newFact(field.Rel, number(tuple...)...))
		}
	}
	return facts
}

func TestListsEachClassOfRandomModelsOnce(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for compared, instances := 0, 0; compared < 120 || instances < 1500; {
		text, limits := randomModel(random)
		m := load(t, text)
		generator := reference.Generator{Rand: random}
		for _, sig := range m.Sigs {
			generator.Leaves = append(generator.Leaves, core.NewRel(sig.Rel, 1))
		}
		for _, field := range m.Fields {
			generator.Leaves = append(generator.Leaves, core.NewRel(field.Rel, m.Relations[field.Rel].Arity))
		}
		extra := generator.Formula(random.IntN(4))
		m.Facts = append(m.Facts, extra)
		task := newTask(t, m, 0)
		want, small := bruteForce(m, task.goal, limits)
		if !small {
			continue
		}
		compared, instances = compared+1, instances+len(want)
		text += "\nand " + reference.Format(extra, m.Relations)

		switch first, err := task.First(t.Context()); {
		case err != nil:
			t.Fatal(err)
		case (first == nil) != (len(want) == 0), first != nil && !want[classOf(readFacts(t, m, task.goal, first.appendJSON(nil)))]:
			t.Fatalf("the first instance is %v, of %d classes, in\n%s", first, len(want), text)
		}
		for _, line := range list(t, newSpace(t, task).Source(search.Options{})) {
			class := classOf(readFacts(t, m, task.goal, []byte(line)))
			if !want[class] {
				t.Fatalf("%s is no instance, or a repeat, in\n%s", line, text)
			}
			delete(want, class)
		}
		if len(want) > 0 {
			t.Fatalf("%d classes were missed in\n%s", len(want), text)
		}
	}
}
