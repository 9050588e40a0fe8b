package simulate

import (
	"math"
	"slices"

	"assay/internal/engine/internal/work"
	"assay/internal/engine/metrics"
	"assay/internal/engine/series"
)

// stretch is the most dates marked at once, so that their values stay in the cache.
const stretch = 512

const (
	bps            = 10_000
	secondsPerYear = 365 * series.DaySeconds
	// cashDust is the share of a purchase below which leftover cash is rounding error.
	cashDust = 1e-13
)

// account keeps cash and positions, and marks them to market. A run and a replay
// both change it only through apply and markTo, so they agree to the bit.
type account struct {
	*market
	cash      float64
	positions []Position
	// held lists the symbols with shares, in order, and shorts counts the short ones.
	held    []int
	shorts  int
	trading metrics.Trading

	// marked is the first date whose close is not yet in equity.
	marked int
	equity []float64
	// cashes and peaks are kept only if they are not nil.
	cashes []float64
	peaks  *Peaks
	// ruined says that a close had no equity. It is kept only with peaks.
	ruined bool
	// lastOnly says that only the last close's equity is wanted. No order depends on the others.
	lastOnly bool

	spare, gross [stretch]float64
	total        adder
}

// reset empties the account for a run from the first date in range.
func (a *account) reset() {
	a.cash, a.held, a.shorts, a.trading, a.marked = a.execution.Cash, a.held[:0], 0, metrics.Trading{}, a.from
	if a.positions == nil {
		a.positions, a.held = work.Private[Position](len(a.symbols)), work.Private[int](0)
	}
	clear(a.positions)
}

// apply books an order. Every close before its bar must be marked.
func (a *account) apply(o *Order) {
	p := &a.positions[o.Symbol]
	change, value := o.Shares, float64(o.Shares*o.Price)
	flow := -(value + o.Fee)
	if o.Side == Sell {
		change, flow = -o.Shares, value-o.Fee
	}
	if a.cash += flow; math.Abs(a.cash) < cashDust*value {
		a.cash = 0
	}
	a.trading.Orders++
	a.trading.Fees += o.Fee
	if o.Bar > 0 && a.equity[o.Bar-1] > 0 {
		a.trading.Turnover += value / a.equity[o.Bar-1]
	}
	before, after := p.Shares, p.Shares+change
	if before != 0 && before*after <= 0 {
		// An order that crosses zero ends one trade and begins another.
		closing := float64(flow * (math.Abs(before) / o.Shares))
		a.closeTrade(p.Proceeds + closing)
		p.Proceeds, flow = 0, flow-closing
	}
	p.Proceeds += flow
	a.setShares(int(o.Symbol), after)
}

func (a *account) closeTrade(profit float64) {
	a.trading.Trades++
	if profit > 0 {
		a.trading.Wins++
		a.trading.Profit += profit
	} else {
		a.trading.Loss -= profit
	}
}

func (a *account) setShares(symbol int, shares float64) {
	before := a.positions[symbol].Shares
	a.positions[symbol].Shares = shares
	if before < 0 {
		a.shorts--
	}
	if shares < 0 {
		a.shorts++
	}
	if (before == 0) == (shares == 0) {
		return
	}
	if i, found := slices.BinarySearch(a.held, symbol); found {
		a.held = slices.Delete(a.held, i, i+1)
	} else {
		a.held = slices.Insert(a.held, i, symbol)
	}
}

// markTo records equity at every close before a date, and charges for what is
// borrowed until that date.
func (a *account) markTo(date int) {
	borrowing := a.shorts > 0 && a.execution.BorrowBps > 0
	if a.lastOnly && !borrowing {
		a.marked = max(a.marked, min(date, a.last()))
	}
	for a.marked < date {
		count := min(date-a.marked, stretch)
		if borrowing {
			count = 1
		}
		a.mark(a.equity[a.marked-a.from:][:count])
		if a.marked += count; borrowing && a.marked <= a.last() {
			a.chargeBorrow()
		}
	}
}

func (a *account) mark(equity []float64) {
	if a.cashes != nil {
		fill(a.cashes[a.marked-a.from:][:len(equity)], a.cash)
	}
	if len(a.held) == 0 {
		fill(equity, a.cash)
		a.ruined = a.ruined || a.cash <= 0
		return
	}
	setHolding(equity, a.cash, a.positions[a.held[0]].Shares, a.closesOf(a.held[0], len(equity)))
	if len(a.held) > 1 {
		for _, symbol := range a.held[1:] {
			a.total.add(equity, a.positions[symbol].Shares, a.Members[symbol].Stretch(a.bars[symbol].Close, a.marked, a.total.spare(len(equity))))
		}
		a.total.flush(equity)
	}
	a.trading.Invested += len(equity)
	if a.peaks != nil {
		a.notePeaks(equity)
	}
}

// closesOf returns a symbol's latest close on each date being marked.
func (a *account) closesOf(symbol, count int) []float64 {
	return a.Members[symbol].Stretch(a.bars[symbol].Close, a.marked, a.spare[:count])
}

func (a *account) notePeaks(equity []float64) {
	gross, peaks := a.gross[:len(equity)], *a.peaks
	if a.shorts == 0 && a.cash >= 0 && min(peaks.NameWeight, peaks.Net) >= 1 {
		return // With nothing borrowed, no exposure can pass 1.
	}
	clear(gross)
	raise := func(peak, value, equity float64) float64 {
		if value > peak*equity && equity > 0 {
			return value / equity
		}
		return peak
	}
	for _, symbol := range a.held {
		size := math.Abs(a.positions[symbol].Shares)
		for i, price := range a.closesOf(symbol, len(equity))[:len(equity)] {
			value := float64(size * price)
			gross[i] += value
			peaks.NameWeight = raise(peaks.NameWeight, value, equity[i])
		}
	}
	for i, value := range equity {
		if value <= 0 {
			a.ruined = true
		}
		peaks.Gross = raise(peaks.Gross, gross[i], value)
		peaks.Net = raise(peaks.Net, math.Abs(value-a.cash), value)
	}
	*a.peaks = peaks
}

// chargeBorrow charges each short at the last marked close for the time from
// that date to the next, weekends included.
func (a *account) chargeBorrow() {
	elapsed := float64(a.Dates.Time[a.marked] - a.Dates.Time[a.marked-1])
	rate := a.execution.BorrowBps / bps * elapsed / secondsPerYear
	for _, symbol := range a.held {
		if p := &a.positions[symbol]; p.Shares < 0 {
			cost := float64(-p.Shares * a.bars[symbol].Close[a.Members[symbol].Latest(a.marked-1)] * rate)
			a.cash, p.Proceeds, a.trading.BorrowCost = a.cash-cost, p.Proceeds-cost, a.trading.BorrowCost+cost
		}
	}
}

// valueAtOpen returns equity and gross exposure at a date's opens, without slippage.
func (a *account) valueAtOpen(date int) (equity, gross float64) {
	equity = a.cash
	for _, symbol := range a.held {
		value := float64(a.positions[symbol].Shares * a.quote(symbol, date))
		equity, gross = equity+value, gross+math.Abs(value)
	}
	return equity, gross
}
