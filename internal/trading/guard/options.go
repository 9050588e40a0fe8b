package guard

import (
	"assay/internal/platform/verb"
	"assay/internal/trading/broker"
	"assay/internal/trading/ledger"
	"assay/internal/trading/money"
)

// leg is a signed quantity of an option at a price.
type leg struct {
	instrument      *broker.Instrument
	quantity, price money.Decimal
	// working marks an order that may never be filled, which counts only at the prices where it loses.
	working bool
}

func legOf(o *ledger.Order) leg {
	return leg{&o.Instrument, o.Remaining().Signed(o.Side.Sign()), o.Reference, false}
}

// series names the options that expire together on one underlying. Only these cover each other.
type series struct {
	underlying broker.Key
	expiry     verb.Day
}

func seriesOf(i *broker.Instrument) series { return series{i.Underlying, i.Expiry} }

// worstLoss returns the most that some options can lose by their expiries. A
// call that is not covered has no such bound, and counts as if its underlying doubled.
func worstLoss(legs []leg) (total money.Decimal) {
	groups := map[series][]leg{}
	for _, l := range legs {
		groups[seriesOf(l.instrument)] = append(groups[seriesOf(l.instrument)], l)
	}
	for _, group := range groups {
		// The payoff is straight between strikes, so its worst is at one of them or at an end.
		ends := make([]money.Decimal, 2, len(group)+2)
		for _, l := range group {
			// An underlying is never above a call's strike and premium together.
			above := l.instrument.Strike.Add(l.price)
			ends, ends[1] = append(ends, l.instrument.Strike), ends[1].Max(above.Add(above))
		}
		var worst money.Decimal
		for _, underlying := range ends {
			var loss money.Decimal
			for _, l := range group {
				if lost := l.instrument.Value(l.quantity, l.price.Sub(l.instrument.Intrinsic(underlying))); !l.working || lost.Sign() > 0 {
					loss = loss.Add(lost)
				}
			}
			worst = worst.Max(loss)
		}
		total = total.Add(worst)
	}
	return total
}

// uncovers reports whether selling an option that is held would leave a short one without cover.
// Purchases count as made only if the sale waits for them.
func (e *Exposure) uncovers(o *ledger.Order) bool {
	if !o.Instrument.Kind.IsOption() || o.Side == broker.Buy {
		return false
	}
	net := o.Remaining().Neg()
	for _, l := range e.lines {
		if l.instrument.Kind == o.Instrument.Kind && seriesOf(l.instrument) == seriesOf(&o.Instrument) {
			if net = net.Add(l.held).Sub(l.sells.quantity); len(o.Needs) > 0 {
				net = net.Add(l.buys.quantity.Min(l.held.Neg().Positive()))
			}
		}
	}
	return net.Sign() < 0
}

// Value returns what some orders put at stake by themselves: shares and futures at their value, and options together at their worst loss.
func Value(orders []*ledger.Order) (value money.Decimal) {
	var legs []leg
	for _, o := range orders {
		if o.Instrument.Kind.IsOption() {
			legs = append(legs, legOf(o))
		} else {
			value = value.Add(o.Instrument.Value(o.Remaining(), o.Reference))
		}
	}
	return value.Add(worstLoss(legs))
}

// Margin returns what the paper broker would hold against some orders by themselves.
func Margin(a *ledger.Account, orders []*ledger.Order) (margin money.Decimal) {
	var options []*ledger.Order
	for _, o := range orders {
		if o.Instrument.Kind.IsOption() {
			options = append(options, o)
		} else {
			margin = margin.Add(Value([]*ledger.Order{o}).Div(Leverage(a, &o.Instrument, o.Product), money.CashPlaces))
		}
	}
	return margin.Add(Value(options))
}
