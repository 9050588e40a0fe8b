// Package paper is the broker that Assay simulates.
//
// It works on a locked book, inside the transaction that journals an order, so
// a paper order is never unknown and can be filled only once.
package paper

import (
	"cmp"
	"slices"

	"assay/internal/trading/broker"
	"assay/internal/trading/ledger"
	"assay/internal/trading/money"
)

func costsOf(b *ledger.Book, o *ledger.Order) ledger.Costs {
	if o.Costs != nil {
		return *o.Costs
	}
	return b.Costs
}

// Resting reports whether the paper broker holds an order.
func Resting(o *ledger.Order) bool {
	return o.Status == broker.New || o.Status == broker.PartiallyFilled
}

// worse reports whether a side would rather have price b than a.
func worse(side broker.Side, a, b money.Decimal) bool { return a.Cmp(b) == side.Sign() }

// armed reports whether an order is free to be filled, triggering a stop that a price has reached.
func armed(b *ledger.Book, o *ledger.Order, price money.Decimal) bool {
	if o.Type.HasTrigger() && !o.Triggered && !worse(o.Side, o.Trigger, price) {
		o.Triggered = true
		b.Touch(o)
	}
	return !o.Type.HasTrigger() || o.Triggered
}

// Match fills an order against a fresh quote, if that meets its terms. It crosses the spread, or without one pays
// slippage on the last price. A limit that has rested is filled at its own price, as the market came to it.
func Match(b *ledger.Book, o *ledger.Order, q broker.Quote, rested bool) {
	waited := rested && (o.Type == broker.Limit || o.Triggered)
	if !Resting(o) || !armed(b, o, q.Last) {
		return
	}
	touch := q.Touch(o.Side)
	price := touch.Or(costsOf(b, o).Slip(q.Last, o.Side))
	if o.Type.HasLimit() {
		if worse(o.Side, touch.Or(q.Last), o.Price) {
			return
		}
		if waited || worse(o.Side, price, o.Price) {
			price = o.Price
		}
	}
	Fill(b, o, o.Remaining(), price, q.Last)
}

// Bar is the prices of one bar.
type Bar struct {
	Open, High, Low money.Decimal
	// Depth, if not nil, is the most that may be filled.
	Depth *money.Decimal
}

// Trade fills those of some orders that a bar reaches, as a backtest would: first
// at the open, and then stops before limits, since a bar does not say which came first.
// It returns those that it reached.
func Trade(b *ledger.Book, orders []*ledger.Order, bar Bar) (reached []*ledger.Order) {
	type match struct {
		order *ledger.Order
		at    money.Decimal
		turn  int
	}
	var matches []match
	for _, o := range orders {
		if at, ok := reach(b, o, bar); ok {
			turn := 0
			if !at.Equal(bar.Open) {
				if turn = 2; o.Type.HasTrigger() {
					turn = 1
				}
			}
			matches = append(matches, match{o, at, turn})
		}
	}
	slices.SortStableFunc(matches, func(x, y match) int { return cmp.Compare(x.turn, y.turn) })
	for _, m := range matches {
		o := m.order
		if !Resting(o) {
			continue // Its partner has been filled.
		}
		price, quantity := costsOf(b, o).Slip(m.at, o.Side), o.Remaining()
		// A backtest pays slippage on its targets too, and a replay must cost the same.
		if o.Type.HasLimit() && o.Costs == nil && worse(o.Side, price, o.Price) {
			price = o.Price
		}
		if bar.Depth != nil {
			quantity = quantity.Min(*bar.Depth)
		}
		Fill(b, o, quantity, price, m.at)
		reached = append(reached, o)
	}
	return reached
}

// reach returns the first price of a bar that meets an order's terms.
func reach(b *ledger.Book, o *ledger.Order, bar Bar) (at money.Decimal, reached bool) {
	worst, best := bar.High, bar.Low
	if o.Side == broker.Sell {
		worst, best = best, worst
	}
	if at = bar.Open; !Resting(o) {
		return at, false
	}
	if !armed(b, o, at) {
		// The bar's best price may have come before the trigger, so it cannot fill a limit.
		if at, best = o.Trigger, o.Trigger; !armed(b, o, worst) {
			return at, false
		}
	}
	if !o.Type.HasLimit() || !worse(o.Side, at, o.Price) {
		return at, true
	}
	return o.Price, !worse(o.Side, best, o.Price)
}

// Fill fills some of an order at a price while the market stands at mark, and cancels its partner.
func Fill(b *ledger.Book, o *ledger.Order, quantity, price, mark money.Decimal) {
	if o.Protective {
		quantity = quantity.Min(b.Quantity(o.Slot()).Signed(-o.Side.Sign()).Positive())
	}
	if quantity.Sign() > 0 {
		b.Execute(o, quantity, price, costsOf(b, o).Fee(o.Instrument.Value(quantity, price)), mark)
	}
	switch {
	case o.Remaining().IsZero():
		b.Set(o, broker.Filled, "")
	case o.Protective && b.Quantity(o.Slot()).Sign() != -o.Side.Sign():
		b.Set(o, broker.Cancelled, "The position that it protected is closed.")
	case quantity.Sign() > 0:
		b.Set(o, broker.PartiallyFilled, "")
	}
	for _, other := range b.Open {
		if other.ID == o.Partner {
			b.Set(other, broker.Cancelled, "The other of its stop and target was reached.")
		}
	}
}
