package simulate

import (
	"math"
	"slices"

	"assay/internal/engine/series"
)

// minShares is the smallest order, other than one that closes a position.
const minShares = 1e-8

// fill carries out, on one date, the intents, unfinished orders, stops and
// delistings of the symbols in r.due.
func (r *Runner) fill(date int) {
	if r.strategy.Signals != nil {
		r.fillSignals(date)
	} else {
		r.fillWeights(date)
	}
}

// fillSignals closes positions at the open, then opens others, then lets the bar
// touch stops and targets.
func (r *Runner) fillSignals(date int) {
	r.open = r.open[:0]
	for _, symbol := range r.due {
		p := &r.positions[symbol]
		if p.Shares == 0 && !p.hasOrder() {
			continue
		}
		bar := r.Members[symbol].At(date)
		if bar < 0 {
			if r.delisted(symbol, date) {
				r.delist(symbol, date)
			}
			continue
		}
		r.open = append(r.open, symbolBar{symbol, bar})
		if p.Pending.Reason != 0 {
			r.makeWay(p)
		}
		if p.isClosing() {
			r.work(symbol, date, bar, r.bars[symbol].Open[bar])
		}
	}
	var equity, room float64
	valued := false
	for _, at := range r.open {
		p, open := &r.positions[at.symbol], r.bars[at.symbol].Open[at.bar]
		if p.Shares == 0 && len(r.held) >= r.places {
			continue // The exit that frees its place has not been filled yet.
		}
		if p.Pending.Reason != 0 && p.Shares == 0 {
			if !valued {
				r.markTo(date)
				var gross float64
				equity, gross = r.valueAtOpen(date)
				room, valued = float64(r.strategy.Risk.MaxGross*equity)-gross, true
			}
			room -= r.size(p, open, max(0, min(math.Abs(p.Pending.Weight)*equity, room)))
		}
		if p.Working == Entry {
			r.work(at.symbol, date, at.bar, open)
		}
	}
	for _, at := range r.open {
		if p, s := &r.positions[at.symbol], r.bars[at.symbol]; p.isGuarded() && !p.isClosing() && !r.openOnly {
			if quote, reason := p.trigger(s.Open[at.bar], s.High[at.bar], s.Low[at.bar]); reason != 0 {
				p.Working, p.Goal = reason, 0
				r.work(at.symbol, date, at.bar, quote)
			}
		}
	}
}

type symbolBar struct{ symbol, bar int }

// makeWay starts to close what a symbol holds, for an exit or for a reversal,
// whose entry stays pending until nothing is left.
func (r *Runner) makeWay(p *Position) {
	reason := Exit
	if p.Pending.Reason != Entry {
		reason, p.Pending = p.Pending.Reason, Intent{}
	}
	if !p.isClosing() {
		p.Working, p.Goal = reason, 0
	}
}

// size turns a pending entry into an order that spends a budget, its fee
// included, and returns the budget.
func (r *Runner) size(p *Position, open, budget float64) float64 {
	shares := r.round(budget / (r.price(open, p.Pending.Weight) * (1 + r.fee)))
	if shares >= minShares {
		p.Working, p.Goal, p.Brackets = Entry, math.Copysign(shares, p.Pending.Weight), p.Pending.Brackets
	}
	p.Pending = Intent{}
	return budget
}

// fillWeights trades each symbol to its target: the largest sale first and the
// largest purchase last, so that the last purchase bears the costs. While shares
// rest, coins wait with them, since the sale of one may pay for the other.
func (r *Runner) fillWeights(date int) {
	if len(r.due) == 0 || r.Session(date) != date {
		return
	}
	r.markTo(date)
	equity, _ := r.valueAtOpen(date)
	equity = max(equity, 0)
	r.credit = float64(max(r.netTarget-1, 0) * equity)
	r.candidates = r.candidates[:0]
	for _, symbol := range r.due {
		p := &r.positions[symbol]
		var target float64
		switch {
		case r.delisted(symbol, date):
		case r.Members[symbol].At(date) < 0:
			// A ranking's choice lapses; a stated weight waits for the symbol's next bar, as does any within a day.
			if r.strategy.Rank != nil && r.Dates.Clock == series.Day {
				p.Pending = Intent{}
			}
			continue
		case p.Pending.Reason != 0:
			target = float64(p.Pending.Weight * equity)
			p.Working, p.Goal, p.Pending = Rebalance, r.round(target/r.quote(symbol, date)), Intent{}
		case p.Working != 0:
			target = float64(p.Goal * r.quote(symbol, date))
		default:
			continue
		}
		r.candidates = append(r.candidates, candidate{symbol, target - float64(p.Shares*r.quote(symbol, date))})
	}
	slices.SortFunc(r.candidates, ascending)
	for _, c := range r.candidates {
		if bar := r.Members[c.symbol].At(date); bar >= 0 {
			r.work(c.symbol, date, bar, r.bars[c.symbol].Open[bar])
		} else {
			r.delist(c.symbol, date)
		}
	}
}

// delist sells a symbol at its last close, whatever its volume.
func (r *Runner) delist(symbol, date int) {
	if shares := r.positions[symbol].Shares; shares != 0 {
		r.markTo(date)
		r.execute(symbol, date, -shares, r.price(r.quote(symbol, date), -shares), Delisted)
	}
	r.positions[symbol] = Position{}
}

// work trades towards a position's goal, as far as cash and the bar's volume
// allow. What cash does not allow is given up; what volume does not is left working.
func (r *Runner) work(symbol, date, bar int, quote float64) {
	r.markTo(date)
	p := &r.positions[symbol]
	change, reason := p.Goal-p.Shares, p.Working
	price := r.price(quote, change)
	p.Working = 0
	if change > 0 && p.Goal > 0 {
		// Covering a short is never refused for want of cash.
		change = min(change, max(r.round((r.cash+r.credit)/(price*(1+r.fee))), -p.Shares, 0))
	}
	if r.execution.MaxVolumeShare > 0 {
		if allowed := r.takeVolume(symbol, bar, math.Abs(change)); allowed < math.Abs(change) {
			change, p.Working = math.Copysign(allowed, change), reason
		}
	}
	if change != 0 && (math.Abs(change) >= minShares || change == -p.Shares) {
		if reason == Entry {
			p.noteEntry(change, price, bar)
		}
		r.execute(symbol, date, change, price, reason)
	}
	if p.Working == 0 {
		if p.Goal = 0; p.Shares == 0 {
			*p = Position{Pending: p.Pending}
		}
	}
}

func (p *Position) noteEntry(change, price float64, bar int) {
	if p.Shares == 0 {
		p.Entry, p.Best, p.openedBar = price, price, bar
	} else {
		p.Entry += float64((price - p.Entry) * (change / (p.Shares + change)))
	}
}

// usage is the volume that the run has taken from a symbol's latest bar.
type usage struct {
	bar    int
	shares float64
}

// takeVolume returns how many of the shares wanted fit under the cap. None do
// where the volume is unknown.
func (r *Runner) takeVolume(symbol, bar int, wanted float64) float64 {
	used := &r.used[symbol]
	if used.bar != bar {
		*used = usage{bar: bar}
	}
	left := r.round(float64(r.execution.MaxVolumeShare*r.bars[symbol].Volume[bar]) - used.shares)
	if !(left > 0) {
		return 0
	}
	used.shares += min(wanted, left)
	return min(wanted, left)
}

// round cuts shares to a whole number, unless parts are allowed. A count that
// falls short of a whole number only by rounding error reaches it.
func (r *Runner) round(shares float64) float64 {
	if r.execution.Fractional {
		return shares
	}
	return math.Trunc(shares * (1 + 1e-14))
}

// price returns what a purchase (a positive change) or a sale gets for a quote.
func (r *Runner) price(quote, change float64) float64 {
	return float64(quote * (1 + math.Copysign(r.slippage, change)))
}

func (r *Runner) execute(symbol, date int, change, price float64, reason Reason) {
	var unkept Order
	o := &unkept
	if r.orders != nil {
		r.orders = append(r.orders, Order{})
		o = &r.orders[len(r.orders)-1]
	}
	o.Bar, o.Symbol, o.Side, o.Reason = int32(date-r.from), int32(symbol), Buy, reason
	o.Shares, o.Price, o.Fee = math.Abs(change), price, float64(math.Abs(change)*price*r.fee)
	if change < 0 {
		o.Side = Sell
	}
	r.apply(o)
}
