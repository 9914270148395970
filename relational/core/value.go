package core

import (
	"cmp"
	"math"
	"math/big"
	"strconv"
)

// ValueKind says what an atom stands for.
type ValueKind uint8

// The kinds of atom.
const (
	ObjectValue ValueKind = iota // has identity only; Int tells objects apart
	BoolValue                    // Int is 0 or 1
	IntValue                     // Int, or the digits in Text if it does not fit
	FloatValue                   // Int holds the bits, so that a NaN equals itself
	StringValue                  // Text
)

// Value is the meaning of an atom. Equal values are the same atom.
type Value struct {
	Kind ValueKind
	Int  int64
	Text string
}

// Bool returns the atom True or False.
func Bool(b bool) Value {
	if b {
		return Value{Kind: BoolValue, Int: 1}
	}
	return Value{Kind: BoolValue}
}

// Int returns the atom of an integer.
func Int(i int64) Value { return Value{Kind: IntValue, Int: i} }

// BigInt returns the atom of an integer of any size.
func BigInt(i *big.Int) Value {
	if i.IsInt64() {
		return Int(i.Int64())
	}
	return Value{Kind: IntValue, Text: i.String()}
}

// Float returns the atom of a float. Both zeros are one atom, as are all NaNs.
func Float(f float64) Value {
	switch {
	case f == 0:
		f = 0
	case math.IsNaN(f):
		f = math.NaN()
	}
	return Value{Kind: FloatValue, Int: int64(math.Float64bits(f))}
}

// String returns the atom of a string.
func String(s string) Value { return Value{Kind: StringValue, Text: s} }

// Big returns the integer that v stands for.
func (v Value) Big() *big.Int {
	if v.Text == "" {
		return big.NewInt(v.Int)
	}
	i, _ := new(big.Int).SetString(v.Text, 10)
	return i
}

// Float returns the float that v stands for.
func (v Value) Float() float64 { return math.Float64frombits(uint64(v.Int)) }

// Precedes is the meaning of the operator of that name on two atoms.
func (v Value) Precedes(w Value) bool {
	if v.Kind != w.Kind {
		return false
	}
	if v.Kind == FloatValue {
		return v.Float() < w.Float()
	}
	return v.Kind == StringValue && v.Text < w.Text
}

// Compare is a total order on atoms: by kind, then by what they stand for.
func (v Value) Compare(w Value) int {
	switch {
	case v.Kind != w.Kind:
		return cmp.Compare(v.Kind, w.Kind)
	case v.Kind == FloatValue:
		return cmp.Compare(v.Float(), w.Float())
	case v.Kind == IntValue && (v.Text != "" || w.Text != ""):
		return v.Big().Cmp(w.Big())
	}
	return cmp.Or(cmp.Compare(v.Int, w.Int), cmp.Compare(v.Text, w.Text))
}

func (v Value) String() string {
	switch v.Kind {
	case BoolValue:
		return [...]string{"False", "True"}[v.Int]
	case IntValue:
		return v.Big().String()
	case FloatValue:
		return strconv.FormatFloat(v.Float(), 'g', -1, 64)
	case StringValue:
		return strconv.Quote(v.Text)
	}
	return cmp.Or(v.Text, "atom"+strconv.FormatInt(v.Int, 10))
}
