package eval

import (
	"math/big"

	"github.com/testera-go/testera/relational/core"
)

// number is an integer of any size. One of magnitude below huge stands for
// itself. Any other is huge plus its atom, with the integer's sign, so equal
// integers are always equal numbers.
type number int64

const huge number = 1 << 62

func (n number) isPlain() bool { return -huge < n && n < huge }

// numberOf returns the number of the atom a, whose value is v.
func numberOf(v core.Value, a Atom) number {
	switch {
	case v.Kind != core.IntValue:
		return 0
	case v.Text == "" && number(v.Int).isPlain():
		return number(v.Int)
	case v.Int < 0 || v.Text != "" && v.Text[0] == '-':
		return -huge - number(a)
	}
	return huge + number(a)
}

func (as *Atoms) atomOf(n number) Atom {
	if n.isPlain() {
		return as.Int(int64(n))
	}
	return Atom(max(n, -n) - huge)
}

func (as *Atoms) toBig(n number) *big.Int {
	if n.isPlain() {
		return big.NewInt(int64(n))
	}
	return as.values[as.atomOf(n)].Big()
}

// exactly applies an operation of package big.
func (as *Atoms) exactly(op func(z, x, y *big.Int) *big.Int, i, j number) number {
	z := op(new(big.Int), as.toBig(i), as.toBig(j))
	if z.IsInt64() && number(z.Int64()).isPlain() {
		return number(z.Int64())
	}
	a := as.Intern(core.BigInt(z))
	return as.numbers[a]
}

func (as *Atoms) less(i, j number) bool {
	if i.isPlain() || j.isPlain() {
		return i < j
	}
	return as.toBig(i).Cmp(as.toBig(j)) < 0
}

func (as *Atoms) plus(i, j number) number {
	if i.isPlain() && j.isPlain() && (i + j).isPlain() {
		return i + j
	}
	return as.exactly((*big.Int).Add, i, j)
}

func (as *Atoms) minus(i, j number) number { return as.plus(i, as.times(j, -1)) }

func (as *Atoms) times(i, j number) number {
	if i == number(int32(i)) && j == number(int32(j)) && (i * j).isPlain() {
		return i * j
	}
	return as.exactly((*big.Int).Mul, i, j)
}

// The operations below give 0 where they are undefined. See [lowering].

func (as *Atoms) quotient(i, j number) number {
	switch {
	case j == 0:
		return 0
	case i.isPlain() && j.isPlain():
		return i / j
	}
	return as.exactly((*big.Int).Quo, i, j)
}

func (as *Atoms) remainder(i, j number) number {
	switch {
	case j == 0:
		return 0
	case i.isPlain() && j.isPlain():
		return i % j
	}
	return as.exactly((*big.Int).Rem, i, j)
}

// maxShift keeps a shift to the left from filling memory.
const maxShift = 1 << 16

func (as *Atoms) shiftLeft(i, j number) number {
	switch {
	case j < 0 || j > maxShift:
		return 0
	case j < 31:
		return as.times(i, 1<<j)
	}
	return as.exactly(func(z, x, _ *big.Int) *big.Int { return z.Lsh(x, uint(j)) }, i, j)
}

func (as *Atoms) shiftRight(i, j number) number {
	switch {
	case j < 0:
		return 0
	case i.isPlain():
		return i >> j
	}
	return as.exactly(func(z, x, _ *big.Int) *big.Int { return z.Rsh(x, uint(min(j, number(x.BitLen())))) }, i, j)
}
