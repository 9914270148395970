package bind

import (
	"math/bits"
	"unsafe"

	"github.com/testera-go/testera/gen/heap"
	"github.com/testera-go/testera/relational/eval"
)

// One call after another runs on the same objects, and each changes few fields.
// So the tables of fields outlast a call, and a field that is a number, a bool or
// a pointer is written to its table again only if its bits have changed.

// lowAtoms is how many atoms fit in a set of one word. Others are always read anew.
const lowAtoms = 64

// A reading is what a field held when it was last written to its table.
type reading struct {
	bits int64
	atom eval.Atom
	// lasting is set if the same bits will give the same atom after another call.
	lasting bool
}

// readings are those of the state after a call.
type readings struct {
	// byAtom has one for each word column of an object.
	byAtom [lowAtoms][]reading
	// written has the objects that the tables have fields of, and is 0 if nothing is to be kept.
	written uint64
}

func (c *column) isWord() bool {
	return c.kind == heap.Pointer || c.kind == heap.Int || c.kind == heap.Bool
}

// clearChanging readies the tables for another state after a call.
func (m *Mirror) clearChanging() {
	if m.readings.written == 0 {
		m.clear(&m.after)
		return
	}
	// The atom of a new object may be that of another type next time.
	m.erase(m.readings.written >> m.ready.atom << m.ready.atom)
	for _, table := range m.after.tables {
		if !table.IsField() {
			table.Clear()
		}
	}
	m.addResults()
}

// erase takes the fields of some objects out of the tables.
func (m *Mirror) erase(atoms uint64) {
	for m.readings.written &^= atoms; atoms != 0; atoms &= atoms - 1 {
		atom := eval.Atom(bits.TrailingZeros64(atoms))
		for _, table := range m.after.tables {
			if table.IsField() && table.Get(atom) != eval.None {
				table.Set(atom, eval.None)
			}
		}
	}
}

// settle ends the reading of a state after a call, in which some objects were met.
func (m *Mirror) settle(met uint64) {
	if m.erase(m.readings.written &^ met); m.evaluator.Mark() <= lowAtoms {
		m.readings.written = met
	} else {
		m.readings.written = 0
	}
}

// readWords reads the word columns of an object.
func (m *Mirror) readWords(atom eval.Atom, at unsafe.Pointer, columns []column) {
	if m.readings.written>>atom&1 == 0 || !m.state.isAfter || atom == m.out {
		m.readWordsAnew(atom, at, columns)
		return
	}
	last := m.readings.byAtom[atom%lowAtoms][:len(columns)]
	for i := range columns {
		c, r := &columns[i], &last[i]
		if word := c.loadInt(unsafe.Add(at, c.offset)); word != r.bits || !r.lasting {
			*r = m.readWord(atom, at, c)
		} else if c.kind == heap.Pointer && word != 0 {
			if o := &m.objects[r.atom]; o.pass != m.pass {
				o.at, o.pass, m.queue = o.home, m.pass, append(m.queue, r.atom)
			}
		}
	}
}

func (m *Mirror) readWordsAnew(atom eval.Atom, at unsafe.Pointer, columns []column) {
	if !m.state.isAfter || atom >= lowAtoms {
		for i := range columns {
			m.readWord(atom, at, &columns[i])
		}
		return
	}
	last := m.readings.byAtom[atom][:0]
	for i := range columns {
		last = append(last, m.readWord(atom, at, &columns[i]))
	}
	m.readings.byAtom[atom] = last
}

func (m *Mirror) readWord(owner eval.Atom, at unsafe.Pointer, c *column) reading {
	at = unsafe.Add(at, c.offset)
	r := reading{bits: c.loadInt(at), lasting: true}
	switch {
	case c.kind == heap.Int && !c.unsigned:
		r.atom = m.evaluator.Int(r.bits)
	case c.kind != heap.Pointer:
		r.atom = m.atom(c.plan, at, 0)
	case r.bits != 0:
		target := loadPointer(at)
		r.atom = m.reach(c.elem, target, uint64(uintptr(target)))
		r.lasting = m.objects[r.atom].home == target
	}
	if c.table != nil {
		c.table.Set(owner, r.atom)
	}
	r.lasting = r.lasting && r.atom < m.ready.atom
	return r
}
