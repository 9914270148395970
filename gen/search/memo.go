package search

import "encoding/binary"

// keys says which literals carry what the decided cells mean for the others.
//
// At a depth, call a variable early if its level is less. Early variables have
// their final values, so a clause of early literals alone is settled. One with a
// single late literal has made that literal true, or never will. One with two
// late literals binds them just if its early literal is false. So two states
// that agree on those literals have the same solutions below them, and since
// propagation has one fixed point they have the same cells left to decide.
type keys struct {
	// A literal counts at each depth after its first level, up to its last.
	first, last []level
	// sizes has the number of literals at each depth.
	sizes []int64
}

func newKeys(f *folder, depths int) keys {
	k := keys{first: make([]level, 2*len(f.levels)), last: make([]level, 2*len(f.levels)), sizes: make([]int64, depths+1)}
	for l := range k.first {
		k.first[l], k.last[l] = f.levels[l/2], f.levels[l/2]
	}
	for _, clause := range f.clauses {
		middle := f.levels[clause[1].Node()]
		k.first[clause[2]] = min(k.first[clause[2]], middle)
		if early := clause[0].Not(); !early.IsConst() {
			k.last[early] = max(k.last[early], middle)
		}
	}
	for l, first := range k.first {
		if last := min(k.last[l], level(depths-1)); first < last {
			k.sizes[first+1]++
			k.sizes[last+1]--
		}
	}
	for depth := range depths {
		k.sizes[depth+1] += k.sizes[depth]
	}
	return k
}

func (k *keys) at(depth int) []lit {
	lits := make([]lit, 0, k.sizes[depth])
	for l, first := range k.first {
		if first < level(depth) && level(depth) <= k.last[l] {
			lits = append(lits, lit(l))
		}
	}
	return lits
}

// memo remembers the subtrees of one batch, so that each is searched once and
// is one node of the diagram. Where states seldom repeat, looking them up is a
// waste; so each depth has an account, and is active only while that is in credit.
type memo struct {
	depths []memoDepth
	known  map[string]remembered
	keys   []byte // of the lookups in progress
}

type memoDepth struct {
	active       bool
	credit, cost int64
	lits         []lit
}

type remembered struct {
	subtree
	work int64
}

const (
	// lookupWork is the cost of a lookup, apart from reading its key.
	lookupWork = 100
	// A depth gets this fraction of the work that is done at it, to try the memo again.
	memoAllowance = 16
	// A trial is this many lookups, since the first ones only fill the memo.
	memoTrial = 256
	// Credit is capped at this many lookups, so that a depth notices when the hits dry up.
	memoReserve = 8192
)

func newMemo(plan *Plan) memo {
	m := memo{depths: make([]memoDepth, len(plan.cells)), known: map[string]remembered{}}
	for depth := range m.depths {
		cost := lookupWork + plan.keys.sizes[depth]
		// A filter's answers depend on more than the key.
		if m.depths[depth].cost = cost; plan.newFilter != nil {
			m.depths[depth].credit = -1 << 62
		} else {
			m.depths[depth].credit = memoTrial*cost - int64(len(plan.keys.first))/memoAllowance
		}
	}
	return m
}

func (m *memo) forget() { clear(m.known) }

// earn credits a depth for work done there.
func (m *memo) earn(depth int, work int64) {
	d := &m.depths[depth]
	d.credit += work / memoAllowance
	d.active = d.active || d.credit >= memoTrial*d.cost
}

// recall is branch, for a node that lies wholly in the interval, by way of the memo.
func (e *explorer) recall(depth int) subtree {
	m, d := &e.memo, &e.memo.depths[depth]
	if d.lits == nil {
		d.lits = e.plan.keys.at(depth)
	}
	start := len(m.keys)
	m.keys = binary.LittleEndian.AppendUint32(m.keys, uint32(depth))
	for lits, values := d.lits, e.values; len(lits) > 0; lits = lits[min(32, len(lits)):] {
		var word uint32
		for _, l := range lits[:min(32, len(lits))] {
			word = word<<1 | uint32(values[l]+1)>>1
		}
		m.keys = binary.LittleEndian.AppendUint32(m.keys, word)
	}
	e.work += d.cost
	r, ok := m.known[string(m.keys[start:])]
	d.credit = min(d.credit+r.work-d.cost, memoReserve*d.cost)
	d.active = d.credit > 0
	if ok {
		e.found(r.subtree)
	} else {
		before := e.work
		if r.subtree = e.branch(depth, limits{}); e.cuts == nil {
			m.known[string(m.keys[start:])] = remembered{r.subtree, e.work - before}
		}
	}
	m.keys = m.keys[:start]
	return r.subtree
}
