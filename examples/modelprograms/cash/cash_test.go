package cash

import (
	"testing"

	"github.com/testera-go/testera/check/model"
)

var stock = Notes{Tens: 2, Twenties: 4, Fifties: 2}

type withdraw struct{ Amount int }

// mixes lists the ways to pay an amount, or the refusal if there is none.
func mixes(s *Notes, a withdraw) (all []Notes) {
	for fifties := range s.Fifties + 1 {
		for twenties := range s.Twenties + 1 {
			for tens := range s.Tens + 1 {
				if mix := (Notes{tens, twenties, fifties}); mix.Value() == a.Amount {
					all = append(all, mix)
				}
			}
		}
	}
	if all == nil {
		return []Notes{{}}
	}
	return all
}

// machineModel's state is the stock. The solver lists the amounts, afresh for each stock.
func machineModel() *model.Model[Notes] {
	m := model.New(stock)
	model.Choice(m, func(s *Notes, _ withdraw, paid Notes) { *s = s.Less(paid) }).
		Results(mixes).
		Range("Amount", 1, 500).
		Solve("rem[Amount, 10] = 0").
		Solve("Amount <= plus[mul[Tens, 10], plus[mul[Twenties, 20], mul[Fifties, 50]]]").
		Branch("refused", func(s *Notes, a withdraw) bool { return mixes(s, a)[0] == Notes{} }).
		Branch("several mixes", func(s *Notes, a withdraw) bool { return len(mixes(s, a)) > 1 })
	return m
}

// paying is a test purpose: a withdrawal that is paid in just these notes.
func paying(want Notes) *model.Model[bool] {
	purpose := model.New(false).Accept("paid as wanted", func(done *bool) bool { return *done })
	model.Choice(purpose, func(done *bool, _ withdraw, paid Notes) { *done = paid == want })
	return purpose
}

func adapter(pay func(*Machine, int) Notes) *model.Adapter {
	return model.Adapt(func() *Machine { return New(stock) },
		model.OnCall(func(m *Machine, a withdraw) Notes { return pay(m, a.Amount) }))
}

func TestMachine(t *testing.T) {
	machineModel().Traverse(t, adapter((*Machine).Withdraw))
}

// The first plan asks for 50 and hopes for small notes. The machine gives them only once its fifties are gone.
func TestReplanning(t *testing.T) {
	report := model.Restrict(machineModel(), paying(Notes{Tens: 1, Twenties: 2})).Pursue(t, adapter((*Machine).Withdraw))
	if report.Replans == 0 {
		t.Error("the first plan worked")
	}
}

// The model lets a full machine pay 100 in small notes. This one never does, which is no fault.
func TestUnreachablePurposeIsInconclusive(t *testing.T) {
	once := model.Restrict(machineModel(), model.Sequence(withdraw{100}))
	model.Restrict(once, paying(Notes{Tens: 2, Twenties: 4})).Pursue(t, adapter((*Machine).Withdraw), model.Expect(model.Inconclusive))
}

// withdrawGreedily has a seeded fault: it never puts a fifty back, so with no tens left it refuses 60.
func withdrawGreedily(m *Machine, amount int) Notes {
	paid := m.makeUp(amount, min(m.stock.Fifties, amount/50))
	if paid.Value() != amount {
		return Notes{}
	}
	m.stock = m.stock.Less(paid)
	return paid
}

func TestGreedIsCaught(t *testing.T) {
	machineModel().Traverse(t, adapter(withdrawGreedily), model.Expect(model.Failed))
}
