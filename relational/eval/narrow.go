package eval

import (
	"encoding/binary"
	"math/bits"
)

// narrow is a functional field that has only the first 64 atoms, as
// nearly all do. A set of those is a word, and the field fits in a cache line.
type narrow struct {
	values [64]byte // by owner
	// owners has at least those with a value.
	owners uint64
}

func (n *narrow) word(i int) uint64 { return binary.LittleEndian.Uint64(n.values[i&7*8:]) }

// image returns the values of some owners.
func (n *narrow) image(owners uint64) (values uint64) {
	for ; owners != 0; owners &= owners - 1 {
		values |= 1 << (n.values[bits.TrailingZeros64(owners)&63] & 63)
	}
	return values &^ (1 << None)
}

// preimage returns the owners of some values.
func (n *narrow) preimage(values uint64) (owners uint64) {
	if values&(values-1) == 0 {
		return n.ownersOf(bits.TrailingZeros64(values))
	}
	for rest := n.owners; rest != 0; rest &= rest - 1 {
		owner := bits.TrailingZeros64(rest) & 63
		owners |= values >> (n.values[owner] & 63) & 1 << owner
	}
	return owners
}

// ownersOf compares eight values at a time with one from 1 to 64.
func (n *narrow) ownersOf(value int) (owners uint64) {
	const (
		eachByte = 0x0101010101010101
		// Multiplying by this gathers the low bit of each byte in the top byte.
		gather = 0x0102040810204080
	)
	for i, end := bits.TrailingZeros64(n.owners)/8, (bits.Len64(n.owners)+7)/8; i < end; i++ {
		// No byte of the difference reaches 0x80, so adding 0x7f carries into that bit unless it is 0.
		differs := ((n.word(i) ^ eachByte*uint64(value)) + 0x7f*eachByte) >> 7 & eachByte
		owners |= (differs ^ eachByte) * gather >> 56 << (8 * i & 63)
	}
	return owners
}

// A closure follows some narrow fields. It keeps what each atom leads to for as
// long as they do not change, since one shape is met under many values.
type closure struct {
	fields  []*Table
	version uint64
	// known has the atoms for which reached is right.
	known   uint64
	reached [64]uint64
}

// reach returns some atoms and all that the fields lead to, unless a field is not narrow.
func (c *closure) reach(from uint64) (reached uint64, ok bool) {
	var version uint64
	for _, field := range c.fields {
		if version += field.version; field.wide {
			return 0, false
		}
	}
	if version != c.version {
		c.version, c.known = version, 0
	}
	for ; from != 0; from &^= reached {
		atom := lowest(from)
		if c.known>>atom&1 == 0 {
			c.known, c.reached[atom] = c.known|1<<atom, c.search(atom)
		}
		reached |= c.reached[atom]
	}
	return reached, true
}

func (c *closure) search(atom int) uint64 {
	reached := uint64(1<<None | 1<<atom)
	if len(c.fields) == 1 {
		values := &c.fields[0].narrow.values
		for at := values[atom&63] & 63; reached>>at&1 == 0; at = values[at] & 63 {
			reached |= 1 << at
		}
		return reached &^ (1 << None)
	}
	for pending := uint64(1) << atom; pending != 0; {
		var next uint64
		for _, field := range c.fields {
			next |= 1 << (field.narrow.values[lowest(pending)] & 63)
		}
		pending, reached = pending&(pending-1)|next&^reached, reached|next
	}
	return reached &^ (1 << None)
}
