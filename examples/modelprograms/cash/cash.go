// Package cash is a cash machine. It pays an amount in whichever notes it likes.
package cash

// Notes counts the notes of each value.
type Notes struct{ Tens, Twenties, Fifties int }

// Value returns what the notes are worth.
func (n Notes) Value() int { return 10*n.Tens + 20*n.Twenties + 50*n.Fifties }

// Less returns n without the other's notes.
func (n Notes) Less(other Notes) Notes {
	return Notes{n.Tens - other.Tens, n.Twenties - other.Twenties, n.Fifties - other.Fifties}
}

// Machine holds a stock of notes.
type Machine struct{ stock Notes }

// New returns a machine with the given stock.
func New(stock Notes) *Machine { return &Machine{stock} }

// Withdraw pays an amount in as few notes as it can, or pays nothing if the stock cannot make it up.
func (m *Machine) Withdraw(amount int) Notes {
	for fifties := min(m.stock.Fifties, amount/50); fifties >= 0; fifties-- {
		if paid := m.makeUp(amount, fifties); paid.Value() == amount {
			m.stock = m.stock.Less(paid)
			return paid
		}
	}
	return Notes{}
}

// makeUp comes as near to an amount as it can with so many fifties.
func (m *Machine) makeUp(amount, fifties int) Notes {
	paid := Notes{Fifties: fifties}
	paid.Twenties = min(m.stock.Twenties, (amount-paid.Value())/20)
	paid.Tens = min(m.stock.Tens, (amount-paid.Value())/10)
	return paid
}
