package simulate

import (
	"math"

	"assay/internal/engine/formula"
)

// never is the date or bar of something that will not happen.
const never = math.MaxInt32

// signals holds one symbol's four conditions, and the next bar on which each is
// true as of the last search, so that no stretch is searched twice.
type signals struct {
	bits [slotExitShort + 1]formula.Bits
	next [slotExitShort + 1]int
}

func (s *signals) nextTrue(slot, from, bars int) int {
	if s.next[slot] < from {
		s.next[slot] = s.bits[slot].Next(from, bars)
	}
	return s.next[slot]
}

// wake returns the first date after this one on which filling or deciding could
// change a symbol's position. The run skips it until then, which is all that sets
// a backtest apart from a deployment's visit to every symbol on every date.
func (r *Runner) wake(symbol, date int) int {
	p, member, bars := &r.positions[symbol], &r.Members[symbol], r.bars[symbol].Len()
	if r.strategy.Rank != nil && p.Pending.Reason != 0 {
		return date + 1
	}
	bar := member.Latest(date) + 1
	switch {
	case p.hasOrder():
	case r.strategy.Signals != nil:
		bar = r.nextSignal(symbol, bar)
	default:
		bar = bars
	}
	switch {
	case bar < bars:
		return member.Date(bar)
	case r.ended[symbol] && (p.Shares != 0 || p.hasOrder()):
		return max(member.Date(bars-1), date) + 1
	}
	return never
}

// nextSignal returns the first bar from the given one that has a signal, a stop
// or a target for a position without orders.
func (r *Runner) nextSignal(symbol, from int) int {
	p, s, bars := &r.positions[symbol], &r.signals[symbol], r.bars[symbol].Len()
	if p.Shares == 0 {
		return min(s.nextTrue(slotEnterLong, from, bars), s.nextTrue(slotEnterShort, from, bars))
	}
	exit, reverse := slotExitLong, slotEnterShort
	if p.Shares < 0 {
		exit, reverse = slotExitShort, slotEnterLong
	}
	to := max(from, min(s.nextTrue(exit, from, bars), s.nextTrue(reverse, from, bars), r.lastBarHeld(p)))
	if !p.isGuarded() {
		return to
	}
	open, high, low := r.bars[symbol].Open[:to], r.bars[symbol].High[:to], r.bars[symbol].Low[:to]
	floor, ceiling := p.band()
	for bar := from; bar < to; bar++ {
		if low[bar] <= floor || high[bar] >= ceiling || open[bar] <= floor || open[bar] >= ceiling {
			return bar
		}
		if p.trail(high[bar], low[bar]) {
			floor, ceiling = p.band()
		}
	}
	return to
}

// band returns the prices between which a position stays open.
func (p *Position) band() (floor, ceiling float64) {
	stop, target, _ := p.Levels()
	if p.Shares < 0 {
		return target, stop
	}
	return stop, target
}
