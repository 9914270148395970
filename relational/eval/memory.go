package eval

import (
	"slices"

	"github.com/testera-go/testera/relational/core"
)

// Enumeration varies each field under every value of the others, so a formula
// about some of the fields meets the same tables again and again: a tree has one
// shape under many keys. This file remembers such answers. Contents are compared
// in full, and a hash only says where to look, so an answer is never wrong.

const (
	// slotBits sizes both caches, which need only hold what the innermost loops of an enumeration visit.
	slotBits = 9
	// maxContents is the length of the largest table that is worth comparing.
	maxContents = 256
	// A memory that has missed patience times more often than it has hit rests
	// for restLength questions, so that it costs little where states never recur.
	patience   = 256
	restLength = 32 * patience
)

func mix(hash, word uint64) uint64 { return (hash ^ word ^ hash>>32) * 0x9e3779b97f4a7c15 }

// history numbers the contents that a table has had lately. No number is given twice.
type history struct {
	fields  [1 << slotBits]numbered[[64]byte]
	others  [1 << slotBits]numbered[[]Atom]
	latest  *numbered[[64]byte]
	issued  uint64
	scratch []Atom
}

type numbered[T any] struct {
	contents T
	number   uint64 // or 0 in an empty slot
}

// contentsNumber returns a number that the table has only when it has these contents.
func (t *Table) contentsNumber() uint64 {
	if t.numberedAt != t.version {
		t.numberedAt, t.number = t.version, t.findNumber()
	}
	return t.number
}

func (t *Table) findNumber() uint64 {
	if len(t.members) == 1 {
		return t.members[0] | 1<<None // odd, unlike those issued
	}
	if t.history == nil {
		t.history = new(history)
	}
	h := t.history
	h.issued += 2
	if n := &t.narrow; n.owners != 0 && !t.wide {
		if h.latest != nil && h.latest.contents == n.values {
			return h.latest.number
		}
		hash := mix(n.word(0)+n.word(2)*67+n.word(4)*4489+n.word(6)*300763, 0)
		hash = mix(hash, n.word(1)+n.word(3)*67+n.word(5)*4489+n.word(7)*300763)
		slot := &h.fields[hash>>(64-slotBits)]
		if slot.number == 0 || slot.contents != n.values {
			slot.contents, slot.number = n.values, h.issued
		}
		h.latest = slot
		return slot.number
	}
	contents := t.spelling()
	if len(contents) > maxContents {
		return h.issued
	}
	var hash uint64
	for _, a := range contents {
		hash = hash*67 + uint64(a)
	}
	slot := &h.others[mix(hash, 0)>>(64-slotBits)]
	if slot.number == 0 || !slices.Equal(slot.contents, contents) {
		slot.contents, slot.number = append(slot.contents[:0], contents...), h.issued
	}
	return slot.number
}

// spelling returns atoms that no other tuples would give, or stops past maxContents.
func (t *Table) spelling() []Atom {
	if t.wide {
		return t.values
	}
	spelling := t.history.scratch[:0]
	for _, word := range t.members {
		spelling = append(spelling, Atom(word), Atom(word>>32))
	}
	for owner := 0; owner < len(t.rows) && len(spelling) <= maxContents; owner++ {
		if row := t.rows[owner]; len(row) > 0 {
			spelling = append(spelling, Atom(owner), Atom(len(row)))
			for _, entry := range row {
				spelling = append(spelling, entry.Key, entry.Value)
			}
		}
	}
	t.history.scratch = spelling
	return spelling
}

// memory has the answers of one formula with no free variables.
type memory struct {
	e       *Evaluator
	tables  []*Table
	compute func() bool
	// A key is the contents of each table, and then the generation of the atoms.
	// keys has one for each of answers, and key is that of answer.
	key, keys []uint64
	answers   [1 << slotBits]bool
	answer    bool

	deficit, resting int
}

func newMemory(e *Evaluator, tables []*Table, compute func() bool) *memory {
	return &memory{e: e, tables: tables, compute: kept(e, tables, compute), key: make([]uint64, len(tables)+1)}
}

func (m *memory) recall() bool {
	if m.resting > 0 {
		m.resting--
		return m.compute()
	}
	key := m.key[:len(m.tables)+1]
	changed := key[len(m.tables)] ^ (1 + m.e.generation)
	for i, table := range m.tables {
		number := table.contentsNumber()
		changed |= key[i] ^ number
		key[i] = number
	}
	if changed != 0 {
		key[len(m.tables)] = 1 + m.e.generation
		m.answer = m.find()
	} else {
		m.deficit = max(m.deficit-1, 0)
	}
	return m.answer
}

func (m *memory) find() bool {
	if m.keys == nil {
		m.keys = make([]uint64, len(m.key)<<slotBits)
	}
	var hash uint64
	for _, word := range m.key {
		hash = hash*0x100000001b3 + word
	}
	slot := int(mix(hash, 0) >> (64 - slotBits))
	if stored := m.keys[slot*len(m.key):][:len(m.key)]; slices.Equal(stored, m.key) {
		m.deficit = max(m.deficit-1, 0)
	} else {
		copy(stored, m.key)
		m.answers[slot] = m.compute()
		if m.deficit++; m.deficit == patience {
			m.deficit, m.resting = 0, restLength
		}
	}
	return m.answers[slot]
}

// separated returns the conjuncts of a formula. A quantifier is divided between
// the parts of its body that read different tables, since those recur at different rates.
func (b *builder) separated(f *term, done map[*term][]*term) []*term {
	parts := done[f]
	switch {
	case parts != nil:
	case f.op == core.And:
		for _, arg := range f.args {
			for _, part := range b.separated(arg, done) {
				if !slices.Contains(parts, part) {
					parts = append(parts, part)
				}
			}
		}
	case f.op == core.All:
		var bodies [][]*term
		for _, part := range b.separated(f.args[1], done) {
			alone := b.intern(f.shape, f.args[0], part)
			i := slices.IndexFunc(parts, alone.readsSameTables)
			if i < 0 {
				i, parts, bodies = len(parts), append(parts, alone), append(bodies, nil)
			}
			bodies[i] = append(bodies[i], part)
		}
		for i, body := range bodies {
			parts[i] = b.intern(f.shape, f.args[0], b.and(body...))
		}
	default:
		parts = []*term{f}
	}
	done[f] = parts
	return parts
}

func (t *term) readsSameTables(u *term) bool {
	return len(t.tables) == len(u.tables) && !slices.ContainsFunc(t.tables, func(table *Table) bool { return !slices.Contains(u.tables, table) })
}
