package guard

import (
	"assay/internal/trading/broker"
	"assay/internal/trading/ledger"
	"assay/internal/trading/money"
)

// The paper broker's leverage on intraday shares and on futures.
var (
	intradayLeverage = money.Int(5)
	futuresLeverage  = money.Int(10)
)

// line is one slot's position, with the working orders on each side of it.
type line struct {
	instrument *broker.Instrument
	held, mark money.Decimal
	buys       flow
	sells      flow
}

type flow struct{ quantity, value money.Decimal }

// beyond returns the value of the part of a flow that is left after closing a quantity.
func (f flow) beyond(closing money.Decimal) money.Decimal {
	if closing.Sign() <= 0 || f.quantity.IsZero() {
		return f.value
	}
	return f.value.Mul(f.quantity.Sub(closing).Positive()).Div(f.quantity, money.CashPlaces)
}

// exposure is the most that the slot can come to hold, long or short, whichever of its orders are filled.
func (l *line) exposure() money.Decimal {
	value := l.instrument.Value(l.held, l.mark)
	return value.Positive().Add(l.buys.beyond(l.held.Neg())).Max(value.Neg().Positive().Add(l.sells.beyond(l.held)))
}

// Exposure is what an account has at stake, counting every working or unknown order as filled where that is worse.
type Exposure struct {
	account *ledger.Account
	lines   map[ledger.Slot]*line
	// spreads holds the working legs of each order of several options. Its sales wait for its purchases, so they count together.
	spreads map[string][]leg
	// buybacks holds the working orders that close a short option, by id.
	buybacks map[string]*ledger.Order
	// Turnover is the value of the working orders.
	Turnover money.Decimal
}

// Measure returns the exposure of an account with some open orders.
func Measure(a *ledger.Account, open []*ledger.Order) *Exposure {
	return measure(a, open, spreadsAmong(open))
}

// measure is Measure, told which batches are spreads.
func measure(a *ledger.Account, open []*ledger.Order, together map[string]bool) *Exposure {
	e := &Exposure{account: a, lines: make(map[ledger.Slot]*line, len(a.Positions)+1), spreads: map[string][]leg{}, buybacks: map[string]*ledger.Order{}}
	for _, p := range a.Positions {
		e.lines[p.Slot()] = &line{instrument: &p.Instrument, held: p.Quantity, mark: p.Mark}
	}
	for _, o := range open {
		if o.Working() {
			e.add(o, together[o.Batch])
		}
	}
	return e
}

// spreadsAmong returns the batches in which the sale of an option waits for a purchase that is still open.
func spreadsAmong(orders []*ledger.Order) map[string]bool {
	waits, spreads := map[string]bool{}, map[string]bool{}
	for _, o := range orders {
		if o.Instrument.Kind.IsOption() && len(o.Needs) > 0 {
			waits[o.Batch] = true
		}
	}
	for _, o := range orders {
		if waits[o.Batch] && o.Side == broker.Buy {
			spreads[o.Batch] = true
		}
	}
	return spreads
}

func (e *Exposure) line(o *ledger.Order) *line {
	l := e.lines[o.Slot()]
	if l == nil {
		l = &line{instrument: &o.Instrument, mark: o.Reference}
		e.lines[o.Slot()] = l
	}
	return l
}

// add counts an order. A deployment cancels its stop and target before it trades, so
// they count only once they are the account's, and then as one, since only one can be filled.
func (e *Exposure) add(o *ledger.Order, inSpread bool) {
	if o.Protective && (o.Deployment != "" || o.Partner != "" && !o.Type.HasTrigger()) || o.Outlived && o.Reduces {
		return
	}
	remaining := o.Remaining()
	value := o.Instrument.Value(remaining, o.Reference)
	if e.Turnover = e.Turnover.Add(value); inSpread && !o.Reduces && o.Instrument.Kind.IsOption() {
		e.spreads[o.Batch] = append(e.spreads[o.Batch], legOf(o))
		return
	}
	l := e.line(o)
	side := &l.buys
	if o.Side == broker.Sell {
		side = &l.sells
	} else if o.Reduces && o.Instrument.Kind.IsOption() {
		e.buybacks[o.ID] = o
	}
	*side = flow{side.quantity.Add(remaining), side.value.Add(value)}
}

// closable returns how much of a position an order's side can still close, after the orders that are working to close it.
func (e *Exposure) closable(o *ledger.Order) money.Decimal {
	l := e.line(o)
	if o.Side == broker.Sell {
		return l.held.Sub(l.sells.quantity)
	}
	return l.held.Neg().Sub(l.buys.quantity)
}

// Totals are an account's sums of exposure.
type Totals struct {
	// Gross counts shares and futures at their value, and options at their worst loss.
	Gross money.Decimal
	// Margin is the equity that the paper broker holds against them.
	Margin money.Decimal
	// Reserved is the equity of deployments that they have not put to work.
	Reserved money.Decimal
	// deployed is the part of Margin that is held against what each deployment has.
	deployed map[string]money.Decimal
}

// Totals adds the exposure up.
func (e *Exposure) Totals() (t Totals) {
	var options []leg
	// idle is each deployment's positions at their value, less its margin.
	idle := map[string]money.Decimal{}
	t.deployed = map[string]money.Decimal{}
	for slot, l := range e.lines {
		if l.instrument.Kind.IsOption() {
			// A purchase may never be filled, so it costs its premium and covers nothing. A sale may take a cover away.
			options = append(options, leg{l.instrument, l.held, l.mark, nil}, leg{l.instrument, l.sells.quantity.Neg(), l.mark, slot})
			bought := l.buys.beyond(l.held.Neg())
			t.Gross, t.Margin = t.Gross.Add(bought), t.Margin.Add(bought)
			continue
		}
		exposure := l.exposure()
		margin := exposure.Div(Leverage(e.account, l.instrument, slot.Product), money.CashPlaces)
		if t.Gross, t.Margin = t.Gross.Add(exposure), t.Margin.Add(margin); slot.Deployment != "" {
			t.deployed[slot.Deployment] = t.deployed[slot.Deployment].Add(margin)
			idle[slot.Deployment] = idle[slot.Deployment].Add(l.instrument.Value(l.held, l.mark)).Sub(margin)
		}
	}
	for batch, legs := range e.spreads {
		for _, l := range legs {
			l.fate = batch
			options = append(options, l)
		}
	}
	risk := worstLoss(options)
	t.Gross, t.Margin = t.Gross.Add(risk), t.Margin.Add(risk)
	for id, sleeve := range e.account.Sleeves {
		t.Reserved = t.Reserved.Add(sleeve.Cash.Add(idle[id]).Positive())
	}
	return t
}

// Free returns the equity that is neither held as margin nor a deployment's.
func (t Totals) Free(equity money.Decimal) money.Decimal { return equity.Sub(t.Margin).Sub(t.Reserved) }

// Unbacked returns how much of a deployment's equity an account does not have, beside the margin of its own positions and orders.
// Deployments bear what it lacks in proportion to their equity, unless the others have already spent more than that leaves them.
func (t Totals) Unbacked(a *ledger.Account, deployment string) money.Decimal {
	equity, all, unused := a.SleeveEquity(deployment).Positive(), a.Deployed(), a.Equity().Sub(t.Margin)
	if equity.IsZero() {
		return equity
	}
	lacking := all.Sub(unused)
	for _, margin := range t.deployed {
		lacking = lacking.Sub(margin)
	}
	share := lacking.Mul(equity).Div(all.Max(equity), money.CashPlaces)
	return share.Max(equity.Sub(t.deployed[deployment]).Sub(unused)).Positive()
}

// Leverage returns how many times its margin a paper position in shares or futures may be worth.
func Leverage(a *ledger.Account, i *broker.Instrument, product string) money.Decimal {
	leverage := money.One
	if i.Kind == broker.Future {
		leverage = futuresLeverage
	} else if product == broker.Intraday {
		leverage = intradayLeverage
	}
	if gross := a.Limits.MaxGrossExposure; gross != nil && i.Kind != broker.Future && product != broker.Intraday {
		return leverage.Max(*gross)
	}
	return leverage
}

// position returns the exposure to one instrument, over every product and deployment. Options count with all on their underlying.
func (e *Exposure) position(i *broker.Instrument) money.Decimal {
	part := &Exposure{account: &ledger.Account{}, lines: map[ledger.Slot]*line{}, spreads: map[string][]leg{}}
	for slot, l := range e.lines {
		if slot.Key == i.Key || i.Kind.IsOption() && l.instrument.Kind.IsOption() && l.instrument.Underlying == i.Underlying {
			part.lines[slot] = l
		}
	}
	for batch, legs := range e.spreads {
		if i.Kind.IsOption() && legs[0].instrument.Underlying == i.Underlying {
			part.spreads[batch] = legs
		}
	}
	return part.Totals().Gross
}
