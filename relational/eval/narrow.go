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

// reachNarrow returns some atoms and all that the fields lead to, unless a field is not narrow.
func reachNarrow(from uint64, fields []*Table) (reached uint64, ok bool) {
	for _, field := range fields {
		if field.wide {
			return 0, false
		}
	}
	for reached = from; from != 0; reached |= from {
		var next uint64
		for _, field := range fields {
			next |= field.narrow.image(from)
		}
		from = next &^ reached
	}
	return reached, true
}
