package bind

import (
	"slices"
	"strconv"
	"unsafe"

	"github.com/testera-go/testera/gen/heap"
	"github.com/testera-go/testera/relational/core"
	"github.com/testera-go/testera/relational/eval"
)

// Mirror fills an evaluator's tables from Go values, as [heap.Relations] describes.
type Mirror struct {
	binding   *Binding
	evaluator *eval.Evaluator
	relations *heap.Relations
	// moved is a set, after the call, of the elements that went to new storage with their slice.
	moved         *eval.Table
	before, after state
	// movable marks the types of element that keep their atoms then.
	movable map[*plan]bool

	in, out eval.Atom
	truths  [2]eval.Atom
	// results are the results that formulas read, if all are scalars.
	results    []column
	allScalars bool

	atoms   identities
	objects []object // by atom
	// inputs are the atoms that the state before the call may have, holders before their parts.
	inputs []eval.Atom
	// storages are those that slices had before the call.
	storages []storage
	// start is the point to which a new input rewinds, and ready the one to which a new call does.
	start, ready mark

	// The rest is about the walk in progress.
	state *state
	pass  uint64
	queue []eval.Atom
	moves []move
}

// A state is the tables, before or after the call, that formulas read.
type state struct {
	reads   map[core.RelID]*eval.Table
	tables  []*eval.Table
	byType  []*sigTables
	isAfter bool
}

type sigTables struct {
	sig *eval.Table
	// columns are the fields that are read, or that lead to other objects.
	columns []column
}

type column struct {
	field
	table *eval.Table
}

// An object is what has an atom of its own.
type object struct {
	located
	// address is its identity. A copy, such as one of a map's value, has a made-up one.
	address uint64
	pass    uint64 // the last that reached it
	// home is where it was before the call, and presence is nil or says whether it was there at all.
	home     unsafe.Pointer
	presence *bool
}

type storage struct {
	address uint64
	count   int
}

// A move is a slice whose elements are in new storage.
type move struct {
	slice located
	from  storage
	table *eval.Table
	owner eval.Atom
}

type mark struct {
	atom       eval.Atom
	identities int
}

// mostLastingInts leaves most of the evaluator's fastest atoms to objects.
const mostLastingInts = 20

// NewMirror returns a mirror that fills the given tables. Every formula must
// have been compiled. If moved is not nil, it gets the atoms of the elements
// that a call moved to new storage.
func (b *Binding) NewMirror(e *eval.Evaluator, relations *heap.Relations, reads []eval.Read, moved *eval.Table) *Mirror {
	m := &Mirror{binding: b, evaluator: e, relations: relations, moved: moved, movable: map[*plan]bool{}}
	m.before.reads, m.after.reads, m.after.isAfter = map[core.RelID]*eval.Table{}, map[core.RelID]*eval.Table{}, true
	for _, read := range reads {
		s := &m.before
		if read.After {
			s = &m.after
		}
		if s.reads[read.Rel] == nil {
			s.reads[read.Rel] = e.Table(read)
			s.tables = append(s.tables, e.Table(read))
		}
	}
	for _, p := range b.plans {
		m.movable[p] = p.size > 0 && (p.kind == heap.Struct || p.kind.IsContainer()) && !p.hasPointedAtPart()
	}
	m.in, m.out = e.Object(), e.Object()
	m.truths = [2]eval.Atom{e.Intern(core.Bool(false)), e.Intern(core.Bool(true))}
	// The evaluator forgets what it has worked out whenever a number comes or goes.
	for i := range min(b.Schema.Bound, mostLastingInts) + 3 {
		e.Int(int64(i - 1))
	}
	m.start = mark{atom: e.Mark()}
	m.ready = m.start

	m.results = slices.DeleteFunc(slices.Clone(m.tablesOf(&m.after, b.out).columns), func(c column) bool { return c.table == nil && c.flat })
	m.allScalars = !slices.ContainsFunc(m.results, func(c column) bool { return !c.kind.IsScalar() && c.kind != heap.Opaque })
	m.clear(&m.after)
	return m
}

func (p *plan) hasPointedAtPart() bool {
	return p.pointedAt || p.kind == heap.Array && p.elem.hasPointedAtPart() ||
		slices.ContainsFunc(p.fields, func(f field) bool { return f.kind == heap.Struct && f.hasPointedAtPart() })
}

func (m *Mirror) tablesOf(s *state, p *plan) *sigTables {
	if int(p.id) >= len(s.byType) {
		m.findTables(s)
	}
	return s.byType[p.id]
}

// findTables catches up with the types that have been planned.
func (m *Mirror) findTables(s *state) {
	for _, p := range m.binding.plans[len(s.byType):] {
		t, fields := new(sigTables), p.fields
		if p.kind != heap.Struct {
			fields = []field{{plan: p}}
		}
		if int(p.id) < len(m.relations.Sigs) {
			t.sig = s.reads[m.relations.Sigs[p.id]]
		}
		for i, f := range fields {
			if table := m.fieldTable(s, p, i); !f.isBlank && (table != nil || !f.kind.IsScalar() && f.kind != heap.Opaque) {
				t.columns = append(t.columns, column{f, table})
			}
		}
		s.byType = append(s.byType, t)
	}
}

func (m *Mirror) fieldTable(s *state, owner *plan, index int) *eval.Table {
	if int(owner.id) >= len(m.relations.Fields) {
		return nil // a type first seen in an interface, which no formula names
	}
	return s.reads[m.relations.Fields[owner.id][index]]
}

func (m *Mirror) clear(s *state) {
	for _, table := range s.tables {
		table.Clear()
	}
	if sig := m.tablesOf(s, m.binding.out).sig; sig != nil && s.isAfter {
		sig.Add(m.out)
	}
}

func (m *Mirror) here() mark { return mark{m.evaluator.Mark(), len(m.atoms.used)} }

func (m *Mirror) rewind(to mark) {
	m.evaluator.Release(to.atom)
	if len(m.atoms.used) > to.identities {
		m.atoms.truncate(to.identities)
	}
	if int(to.atom) < len(m.objects) {
		clear(m.objects[to.atom:])
		m.objects = m.objects[:to.atom]
	}
}

// Reset forgets the input, and every reference to it.
func (m *Mirror) Reset() {
	m.rewind(m.start)
	clear(m.objects)
	clear(m.moves[:cap(m.moves)])
	m.ready, m.inputs, m.storages = m.start, m.inputs[:0], m.storages[:0]
	m.clear(&m.before)
	m.clear(&m.after)
}

// Before reads the state before a call.
func (m *Mirror) Before(v *Values) {
	m.Reset()
	m.begin(&m.before)
	m.root(m.in, located{m.binding.in, v.In})
	m.drain(true)
	m.inputs = append(m.inputs, m.queue...)
	for _, atom := range m.inputs {
		m.objects[atom].home = m.objects[atom].at
	}
	m.ready = m.here()
}

// Arguments is [Mirror.Before] for values that differ from those it last read only in scalar parameters.
func (m *Mirror) Arguments(v *Values) {
	if m.here() != m.ready {
		m.rewind(m.ready)
		m.clear(&m.after)
	}
	for _, c := range m.tablesOf(&m.before, m.binding.in).columns {
		if c.flat && c.table != nil && c.kind != heap.Struct && c.kind != heap.Array {
			c.table.Set(m.in, m.atom(c.plan, unsafe.Add(v.In, c.offset), 0))
		}
	}
	m.ready = m.here()
}

// After reads the state after a call that returned.
func (m *Mirror) After(v *Values) {
	m.rewind(m.ready)
	m.clear(&m.after)
	if m.moved != nil {
		m.moved.Clear()
	}
	m.begin(&m.after)
	m.root(m.in, located{m.binding.in, v.In})
	m.root(m.out, located{m.binding.out, v.Out})
	m.drain(true)
	for _, atom := range m.inputs {
		if o := &m.objects[atom]; o.pass != m.pass && (o.presence == nil || *o.presence) {
			o.at, o.pass = o.home, m.pass
			m.queue = append(m.queue[:0], atom)
			m.drain(false)
		}
	}
}

// Results reads only the results of a call that changed nothing. It reports
// false if they reach a new object, so that there is more to read.
func (m *Mirror) Results(v *Values) bool {
	if m.here() != m.ready {
		m.rewind(m.ready)
		m.clear(&m.after) // so that nothing is remembered about an atom that is made again
	}
	if m.allScalars {
		for i := range m.results {
			c := &m.results[i]
			if at := unsafe.Add(v.Out, c.offset); c.kind == heap.Int && c.size == 8 && !c.unsigned {
				c.table.Set(m.out, m.evaluator.Int(*(*int64)(at)))
			} else {
				c.table.Set(m.out, m.atom(c.plan, at, 0))
			}
		}
		return true
	}
	m.begin(&m.after)
	m.root(m.out, located{m.binding.out, v.Out})
	m.expand(m.out, true)
	return len(m.moves) == 0 && !slices.ContainsFunc(m.queue[1:], func(atom eval.Atom) bool {
		return atom >= m.ready.atom || m.objects[atom].presence != nil && !*m.objects[atom].presence
	})
}

func (m *Mirror) begin(s *state) {
	m.state, m.queue, m.moves = s, m.queue[:0], m.moves[:0]
	m.pass++
}

func (m *Mirror) root(atom eval.Atom, v located) {
	o := m.object(atom)
	o.located, o.address, o.pass = v, uint64(uintptr(v.at)), m.pass
	m.queue = append(m.queue, atom)
}

func (m *Mirror) object(atom eval.Atom) *object {
	for int(atom) >= len(m.objects) {
		m.objects = append(m.objects, object{})
	}
	return &m.objects[atom]
}

// drain reads the objects in the queue, and all that they reach.
func (m *Mirror) drain(reachable bool) {
	for next := 0; ; {
		for ; next < len(m.queue); next++ {
			m.expand(m.queue[next], reachable)
		}
		if len(m.moves) == 0 {
			return
		}
		last := m.moves[len(m.moves)-1]
		m.moves = m.moves[:len(m.moves)-1]
		m.follow(last)
	}
}

func (m *Mirror) expand(atom eval.Atom, reachable bool) {
	o := &m.objects[atom]
	at, address, tables := o.at, o.address, m.tablesOf(m.state, o.plan)
	if tables.sig != nil && reachable {
		tables.sig.Add(atom)
	}
	for i := range tables.columns {
		c := &tables.columns[i]
		at, address := unsafe.Add(at, c.offset), address+uint64(c.offset)
		switch c.kind {
		case heap.Array:
			m.sequence(c.plan, at, address, c.length, c.table, atom)
		case heap.Slice:
			m.slice(c.plan, at, address, c.table, atom)
		case heap.Map:
			m.mapping(c.plan, at, c.table, atom)
		case heap.Pointer:
			value := eval.None
			if target := loadPointer(at); target != nil {
				value = m.reach(c.elem, target, uint64(uintptr(target)))
			}
			if c.table != nil {
				c.table.Set(atom, value)
			}
		default:
			if value := m.atom(c.plan, at, address); c.table != nil {
				c.table.Set(atom, value)
			}
		}
	}
}

// atom returns what a value is in formulas.
func (m *Mirror) atom(p *plan, at unsafe.Pointer, address uint64) eval.Atom {
	switch p.kind {
	case heap.Pointer:
		if target := loadPointer(at); target != nil {
			return m.reach(p.elem, target, uint64(uintptr(target)))
		}
		return eval.None
	case heap.Bool:
		return m.truths[*(*uint8)(at)&1]
	case heap.Int:
		if i := p.loadInt(at); i >= 0 || !p.unsigned {
			return m.evaluator.Int(i)
		}
		fallthrough
	case heap.Float:
		scalar := p.loadScalar(at)
		value, _ := m.binding.Schema.Atom(&scalar)
		return m.evaluator.Intern(value)
	case heap.String:
		return m.evaluator.Intern(core.String(*(*string)(at)))
	case heap.Opaque:
		if p.isZero(at) {
			return eval.None
		}
		// Two are the same atom if they are the same func, channel or error.
		return m.evaluator.Intern(core.Value{Kind: core.ObjectValue, Int: -2 - int64(p.id), Text: string(p.bytes(at))})
	case heap.Interface, heap.Any:
		inner := m.binding.held(p, at)
		switch {
		case inner.plan == nil:
			return eval.None
		case inner.plan.kind == heap.Pointer, p.kind == heap.Any && (inner.plan.kind.IsScalar() || inner.plan.kind == heap.Opaque):
			return m.atom(inner.plan, inner.at, 0)
		case inner.plan.direct:
			return m.reach(inner.plan, inner.at, address+uint64(wordSize))
		}
		return m.reach(inner.plan, inner.at, uint64(uintptr(inner.at)))
	}
	return m.reach(p, at, address)
}

// reach returns the atom of an object, and queues it if this pass has not met it.
func (m *Mirror) reach(p *plan, at unsafe.Pointer, address uint64) eval.Atom {
	id := identity{address, uint32(p.id)}
	atom := eval.Atom(m.atoms.get(id))
	if atom == eval.None {
		atom = m.evaluator.Object()
		m.atoms.put(id, uint32(atom))
		*m.object(atom) = object{located: located{plan: p}, address: address}
	}
	if o := &m.objects[atom]; o.pass != m.pass {
		o.at, o.pass, m.queue = at, m.pass, append(m.queue, atom)
		if m.moved != nil && o.home != nil && o.home != at && address < firstVirtual {
			m.moved.Add(atom)
		}
	}
	return atom
}

// sequence reads n elements into a row.
func (m *Mirror) sequence(p *plan, first unsafe.Pointer, address uint64, n int, table *eval.Table, owner eval.Atom) {
	if table != nil {
		row := table.Row(owner, n)
		for i := range row {
			row[i] = eval.Entry{Key: m.evaluator.Int(int64(i)), Value: m.element(p, first, address, i)}
		}
	} else if !p.elem.kind.IsScalar() {
		for i := range n {
			m.element(p, first, address, i)
		}
	}
}

func (m *Mirror) element(p *plan, first unsafe.Pointer, address uint64, i int) eval.Atom {
	return m.atom(p.elem, p.elem.index(first, i), address+uint64(i)*uint64(p.elem.size))
}

func sliceIdentity(p *plan, address uint64) identity {
	return identity{address, storageTag | uint32(p.id)}
}

// remember notes the storage of the slice at an address before the call.
func (m *Mirror) remember(p *plan, address uint64, s storage) {
	if id := sliceIdentity(p, address); m.movable[p.elem] && m.atoms.get(id) == 0 {
		m.storages = append(m.storages, s)
		m.atoms.put(id, uint32(len(m.storages)))
	}
}

func (m *Mirror) slice(p *plan, at unsafe.Pointer, address uint64, table *eval.Table, owner eval.Atom) {
	header := (*sliceHeader)(at)
	data := uint64(uintptr(header.data))
	if header.len > 0 && (p.elem.kind == heap.Struct || p.elem.kind.IsContainer()) {
		if !m.state.isAfter {
			m.remember(p, address, storage{data, header.len})
		} else if old := m.atoms.get(sliceIdentity(p, address)); old != 0 && m.atoms.get(identity{data, uint32(p.elem.id)}) == 0 {
			m.moves = append(m.moves, move{located{p, at}, m.storages[old-1], table, owner})
			return
		}
	}
	m.sequence(p, header.data, data, header.len, table, owner)
}

// follow reads a slice that has new storage. Its elements keep their atoms, so
// that a contract means the same whether or not append had room, unless the old
// ones are still in use. That is known only now, when all else has been read.
func (m *Mirror) follow(mv move) {
	p, header := mv.slice.plan, (*sliceHeader)(mv.slice.at)
	data := uint64(uintptr(header.data))
	kept := min(mv.from.count, header.len)
	for i := range mv.from.count {
		old := m.atoms.get(identity{mv.from.address + uint64(i)*uint64(p.elem.size), uint32(p.elem.id)})
		if m.objects[old].pass == m.pass || m.atoms.get(identity{data, uint32(p.elem.id)}) != 0 {
			kept = 0
		}
	}
	for i := range kept {
		// Another slice of the new storage must find the same atoms.
		alias := identity{data + uint64(i)*uint64(p.elem.size), uint32(p.elem.id)}
		if atom := m.element(p, header.data, mv.from.address, i); m.atoms.get(alias) == 0 {
			m.atoms.put(alias, uint32(atom))
		}
	}
	m.sequence(p, header.data, data, header.len, mv.table, mv.owner)
}

// firstVirtual is the first made-up address. No real one is so high.
const firstVirtual = 1 << 63

func (m *Mirror) mapping(p *plan, at unsafe.Pointer, table *eval.Table, owner eval.Atom) {
	if table == nil && p.key.kind.IsScalar() && (p.isSet || p.elem.kind.IsScalar()) {
		return
	}
	entries := p.entries(at)
	var row []eval.Entry
	if table != nil {
		row = table.Row(owner, len(entries))
	}
	home := uint64(uintptr(loadPointer(at)))
	for i, e := range entries {
		var entry eval.Entry
		if p.key.kind.IsScalar() || p.key.kind == heap.Pointer {
			entry.Value = m.atom(p.key, e.key, 0)
		} else {
			// Equal keys are at one made-up address.
			text := string(m.binding.appendComparable(nil, p.key, e.key))
			content := m.evaluator.Intern(core.Value{Kind: core.ObjectValue, Int: -1, Text: text})
			entry.Value = m.atom(p.key, e.key, m.virtualAddress(identity{home, entryTag | boxTag | uint32(content)}))
		}
		switch {
		case p.isSet:
		case entry.Value == eval.None:
			m.atom(p.elem, e.value, m.virtualAddress(identity{home, entryTag}))
		case p.elem.kind.IsScalar() || p.elem.kind == heap.Pointer:
			entry = eval.Entry{Key: entry.Value, Value: m.atom(p.elem, e.value, 0)}
		default:
			entry = eval.Entry{Key: entry.Value, Value: m.atom(p.elem, e.value, m.virtualAddress(identity{home, entryTag | uint32(entry.Value)}))}
		}
		if row != nil {
			row[i] = entry
		}
	}
}

// virtualAddress makes up an address for a value that has none.
func (m *Mirror) virtualAddress(id identity) uint64 {
	number := m.atoms.get(id)
	if number == 0 {
		number = uint32(len(m.atoms.used) + 1)
		m.atoms.put(id, number)
	}
	return firstVirtual | uint64(number)<<32
}

// Snapshot describes the state after a call, as [Values.After] does. The
// function that it returns finds in that heap the object that an atom stands
// for. If there is none, it returns the atom with a text that describes it.
func (m *Mirror) Snapshot(v *Values, returned bool) (*heap.Heap, func(core.Value) (core.Value, *heap.Ref)) {
	c := v.captureAfter(returned)
	return c.heap, func(atom core.Value) (core.Value, *heap.Ref) {
		switch {
		case atom.Kind != core.ObjectValue || atom.Int == -1:
		case atom.Int < 0:
			p := m.binding.plans[-2-atom.Int]
			atom.Text = m.describeOpaque(v, p, atom.Text)
		case int(atom.Int) < len(m.objects) && m.objects[atom.Int].plan != nil:
			o := m.objects[atom.Int]
			if ref, ok := c.locate(o.located); ok {
				return atom, &ref
			}
			atom.Text = m.binding.short(o.plan) + "#" + strconv.FormatInt(atom.Int, 10)
		}
		return atom, nil
	}
}

// describeOpaque names the opaque value that had the given bytes. They are
// only compared, since what they point at may be gone.
func (m *Mirror) describeOpaque(v *Values, p *plan, bytes string) string {
	for _, g := range v.givens {
		if g.plan == p && string(p.bytes(g.at)) == bytes {
			return g.value.Text
		}
	}
	text := "<" + m.binding.short(p) + ">"
	finder := walker{types: m.binding.types, enter: func(other *plan, at unsafe.Pointer) bool {
		if other == p && string(p.bytes(at)) == bytes {
			text = "<" + m.binding.describeOpaque(p, at) + ">"
		}
		return true
	}}
	finder.walk(located{m.binding.in, v.In}, located{m.binding.out, v.Out})
	return text
}
