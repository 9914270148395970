package eval

// cycleFinder answers "x in x.^(f + g)" for every x in linear time in all,
// where a closure for each would take quadratic time on a long list. It is
// Tarjan's search for strongly connected components, with explicit stacks.
type cycleFinder struct {
	e      *Evaluator
	tables []*Table

	visits []visit // by atom
	path   []pathStep
	open   []Atom // visited, and not yet in a finished component
}

type visit struct {
	epoch uint64
	// lowest is the least place in open that the atom is known to reach.
	lowest            int
	finished, onCycle bool
}

type pathStep struct {
	atom         Atom
	place, field int // in open; the next to follow
}

func (f *cycleFinder) isOnCycle(a Atom) bool {
	if len(f.visits) < len(f.e.values) {
		f.visits = reach(f.visits, f.e.Mark())
	}
	if f.visits[a].epoch != f.e.epoch {
		f.search(a)
	}
	return f.visits[a].onCycle
}

func (f *cycleFinder) search(root Atom) {
	for f.enter(root); len(f.path) > 0; {
		top := &f.path[len(f.path)-1]
		here := &f.visits[top.atom]
		if top.field == len(f.tables) {
			f.leave(*top)
			continue
		}
		next := f.tables[top.field].Get(top.atom)
		there := &f.visits[next]
		if next != None && there.epoch != f.e.epoch {
			f.enter(next) // and this field is looked at again afterwards
			continue
		}
		if top.field++; next != None && !there.finished {
			here.lowest, here.onCycle = min(here.lowest, there.lowest), true
		}
	}
}

func (f *cycleFinder) enter(a Atom) {
	f.visits[a] = visit{epoch: f.e.epoch, lowest: len(f.open)}
	f.path, f.open = append(f.path, pathStep{atom: a, place: len(f.open)}), append(f.open, a)
}

func (f *cycleFinder) leave(step pathStep) {
	f.path = f.path[:len(f.path)-1]
	if f.visits[step.atom].lowest == step.place {
		for _, a := range f.open[step.place:] {
			f.visits[a].finished = true
		}
		f.open = f.open[:step.place]
	}
}
