package desk

import (
	"slices"

	"assay/internal/trading/broker"
	"assay/internal/trading/ledger"
	"assay/internal/trading/money"
)

// otherListing returns a delivered Indian share as the other exchange lists it, and false for anything else.
// Such a share lies in one depository wherever it was bought, and a broker lists it under either exchange.
func otherListing(key broker.Key, product string) (broker.Key, bool) {
	key.Exchange = map[string]string{"NSE": "BSE", "BSE": "NSE"}[key.Exchange]
	return key, key.Exchange != "" && product == broker.Delivery
}

// align files each delivered Indian share under the exchanges that the journal has it on. Repeating it changes no quantity.
func (st *statement) align(a *ledger.Account) {
	done := map[string]bool{}
	for _, p := range a.Positions {
		key := p.Instrument.Key
		other, both := otherListing(key, p.Product)
		if !both || done[key.Symbol] {
			continue
		}
		done[key.Symbol] = true
		var last money.Decimal
		for i, theirs := range st.positions {
			if theirs.Product == p.Product && (theirs.Instrument.Key == key || theirs.Instrument.Key == other) {
				st.positions[i].Instrument, last = p.Instrument, last.Or(theirs.Last)
			}
		}
		second := slices.IndexFunc(a.Positions, func(q *ledger.Position) bool { return q.Instrument.Key == other && q.Product == p.Product })
		if second < 0 {
			continue
		}
		q := a.Positions[second]
		moved := secondPart(st.quantity(p.Slot()), net(a, p.Slot()), net(a, q.Slot()))
		st.positions = append(st.positions,
			broker.Position{Instrument: p.Instrument, Product: p.Product, Quantity: moved.Neg(), Last: last},
			broker.Position{Instrument: q.Instrument, Product: p.Product, Quantity: moved, Last: last})
	}
}

// secondPart returns how much of a broker's total belongs to the second of two positions. A total that divides
// in their proportion, as after a split, is so divided. Any other difference falls on the first, as far as that can bear it.
func secondPart(total, first, second money.Decimal) money.Decimal {
	if first.Sign() <= 0 || second.Sign() <= 0 {
		return second
	}
	if part := total.Mul(second).Div(first.Add(second), money.QuantityPlaces); part.Cut(money.One).Equal(part) {
		return part
	}
	return second.Min(total.Positive())
}
