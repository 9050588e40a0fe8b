package guard

import (
	"slices"

	"assay/internal/platform/verb"
	"assay/internal/trading/broker"
	"assay/internal/trading/ledger"
	"assay/internal/trading/money"
)

// leg is a signed quantity of an option at a price.
type leg struct {
	instrument      *broker.Instrument
	quantity, price money.Decimal
	// fate is nil for what is held. Otherwise it names the legs that are filled together or perhaps never,
	// and which so count only at the prices where together they lose.
	fate any
}

func legOf(o *ledger.Order) leg {
	return leg{&o.Instrument, o.Remaining().Signed(o.Side.Sign()), o.Reference, nil}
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
			worst = worst.Max(lossAt(group, underlying))
		}
		total = total.Add(worst)
	}
	return total
}

// lossAt returns the most that some options lose if they expire with their underlying at a price.
func lossAt(legs []leg, underlying money.Decimal) (loss money.Decimal) {
	lost := map[any]money.Decimal{}
	for _, l := range legs {
		lost[l.fate] = lost[l.fate].Add(l.instrument.Value(l.quantity, l.price.Sub(l.instrument.Intrinsic(underlying))))
	}
	for fate, part := range lost {
		if fate == nil || part.Sign() > 0 {
			loss = loss.Add(part)
		}
	}
	return loss
}

// uncovers reports whether selling an option that is held would leave a short one without
// cover, or with a worse one. Purchases count as made only if the sale waits for them.
func (e *Exposure) uncovers(o *ledger.Order) bool {
	if !o.Instrument.Kind.IsOption() || o.Side == broker.Buy {
		return false
	}
	unlike := func(l leg) bool {
		return l.instrument.Kind != o.Instrument.Kind || seriesOf(l.instrument) != seriesOf(&o.Instrument)
	}
	awaited := map[ledger.Slot]money.Decimal{}
	for _, id := range o.Needs {
		if first := e.buybacks[id]; first != nil {
			awaited[first.Slot()] = awaited[first.Slot()].Add(first.Remaining())
		}
	}
	var before []leg
	for slot, l := range e.lines {
		before = append(before, leg{l.instrument, l.held.Sub(l.sells.quantity).Add(awaited[slot]), l.mark, nil})
	}
	before = slices.DeleteFunc(before, unlike)
	for _, spread := range e.spreads {
		// A spread whose purchases are partly made relies on what is held for the rest of its cover.
		if alike := slices.DeleteFunc(slices.Clone(spread), unlike); netQuantity(alike).Sign() < 0 {
			before = append(before, alike...)
		}
	}
	after := append(slices.Clone(before), leg{&o.Instrument, o.Remaining().Neg(), e.line(o).mark, nil})
	return netQuantity(after).Sign() < 0 || worstLoss(after).Above(worstLoss(before))
}

func netQuantity(legs []leg) (net money.Decimal) {
	for _, l := range legs {
		net = net.Add(l.quantity)
	}
	return net
}

// Value returns what some orders put at stake once all are filled: shares and futures at their value, and options together at their worst loss.
func Value(orders []*ledger.Order) money.Decimal {
	return valueOf(orders, func(*ledger.Order) bool { return true })
}

// Stake is Value for orders of which any may stay unfilled. An option covers another only if the sale waits for the purchase.
func Stake(orders []*ledger.Order) money.Decimal {
	together := spreadsAmong(orders)
	return valueOf(orders, func(o *ledger.Order) bool { return together[o.Batch] })
}

func valueOf(orders []*ledger.Order, filled func(*ledger.Order) bool) (value money.Decimal) {
	var legs []leg
	for _, o := range orders {
		if o.Instrument.Kind.IsOption() {
			l := legOf(o)
			if !filled(o) {
				l.fate = o
			}
			legs = append(legs, l)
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
