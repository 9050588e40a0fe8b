package attest

import (
	"math"
	"slices"

	"assay/internal/engine/simulate"
	"assay/internal/research/backtest/figure"
)

const (
	// drift is how far past its limit, as a fraction of equity, an exposure may
	// move with prices and costs before it earns a warning.
	drift = 0.05
	// leastTrades is the usual floor for reading anything into an average.
	leastTrades = 30
	// mostVolume is the share of a bar's volume above which an order would move the price.
	mostVolume = 0.1
)

func (e *Evidence) drawdown() Check {
	const name = "max_drawdown"
	value := figure.OrNaN(e.Metrics.MaxDrawdown)
	depth, limit := figure.Percent(-value), figure.Percent(e.MaxDrawdown)
	switch {
	case e.MaxDrawdown == 0:
		return check(name, Pass, value, "The deepest fall from a peak was %s, and the spec sets no limit.", depth)
	case -value > e.MaxDrawdown:
		return check(name, Fail, value, "The deepest fall from a peak was %s, past the spec's limit of %s.", depth, limit)
	}
	return check(name, Pass, value, "The deepest fall from a peak was %s, within the spec's limit of %s.", depth, limit)
}

// exposure compares a peak with a limit that binds only the targets, and not where prices then take them.
func exposure(name, subject string, peak, limit float64) Check {
	if peak > limit+drift {
		return check(name, Warn, peak, "%s reached %s of equity as prices moved, though targets are limited to %s.",
			subject, figure.Percent(peak), figure.Percent(limit))
	}
	return check(name, Pass, peak, "%s peaked at %s of equity, against a limit of %s on targets.", subject, figure.Percent(peak), figure.Percent(limit))
}

// ruinShare is the part of the starting cash at or below which an account counts as lost.
const ruinShare = 0.01

// ruin measures the lowest equity as a fraction of the starting cash.
func (e *Evidence) ruin() Check {
	const name = "ruin"
	lowest := math.Inf(1)
	for _, v := range e.Result.Equity {
		if v < lowest {
			lowest = v
		}
	}
	lowest /= e.Strategy.Execution.Cash
	switch {
	case e.Result.Ruin >= 0:
		return check(name, Fail, lowest, "The account had no equity left on %s.", e.Result.Dates.Date(e.Result.Ruin))
	case lowest <= ruinShare:
		return check(name, Fail, lowest, "The account lost all but %s of its starting cash.", figure.Percent(lowest))
	}
	return check(name, Pass, lowest, "Equity never closed below %s of the starting cash.", figure.Percent(lowest))
}

func (e *Evidence) priceLevel() Check {
	const name = "price_level"
	if e.Needs.PriceLevel {
		return check(name, Warn, 1, "A rule depends on the level of an adjusted price, which reveals later splits; use raw_close, or a ratio of prices.")
	}
	return check(name, Pass, 0, "No rule depends on the level of an adjusted price.")
}

// trades counts closed positions, or for a portfolio the bars on which it traded.
func (e *Evidence) trades() Check {
	const name = "trades"
	orders := e.Result.Orders
	count, noun := e.Metrics.Trades, "closed trade"
	if e.Strategy.Signals == nil {
		count, noun = 0, "rebalance"
		for i, order := range orders {
			if i == 0 || order.Bar != orders[i-1].Bar {
				count++
			}
		}
	}
	switch {
	case len(orders) == 0 && e.Needs.Warmup > 0:
		return check(name, Fail, 0, "No order was placed in %s, so nothing was tested; the formulas need %s of history before they give a value.",
			figure.Count(len(e.Result.Equity), "bar"), figure.Count(e.Needs.Warmup, "bar"))
	case len(orders) == 0:
		return check(name, Fail, 0, "No order was placed, so nothing was tested.")
	case count < leastTrades:
		return check(name, Warn, count, "The result rests on %s, and fewer than %d cannot tell skill from luck.", figure.Count(count, noun), leastTrades)
	}
	return check(name, Pass, count, "The result rests on %s.", figure.Count(count, noun))
}

// volume finds the order that took the largest share of its bar's volume. A
// volume of zero counts as unknown, as files of indices and currencies write it.
func (e *Evidence) volume() Check {
	const name = "order_volume"
	var (
		largest simulate.Order
		share   float64
		// shift is what last turned a bar of the run into a bar of each symbol. It changes only at a gap.
		shift = make([]int, len(e.Result.Symbols))
	)
	for _, order := range e.Result.Orders {
		bars, at := e.Sources[order.Symbol].Bars, e.Result.Dates.Time[order.Bar]
		i := int(order.Bar) + shift[order.Symbol]
		if i >= bars.Len() || bars.Time[i] != at {
			var found bool
			if i, found = slices.BinarySearch(bars.Time, at); !found {
				continue
			}
			shift[order.Symbol] = i - int(order.Bar)
		}
		if volume := bars.Volume[i]; volume > 0 && order.Shares/volume > share {
			largest, share = order, order.Shares/volume
		}
	}
	switch {
	case share == 0:
		return check(name, Pass, math.NaN(), "No order fell on a bar of known volume, so sizes were not checked.")
	case share > mostVolume:
		return check(name, Warn, share, "The order for %s on %s was %s of that bar's volume, too much to fill at the price assumed.",
			e.Result.Symbols[largest.Symbol], e.Result.Dates.Date(int(largest.Bar)), figure.Percent(share))
	}
	return check(name, Pass, share, "No order was more than %s of its bar's volume.", figure.Percent(share))
}

// costs measures the total return at twice the costs, and warns if that halves a profit.
func (e *Evidence) costs() Check {
	const name = "double_costs"
	x := e.Strategy.Execution
	actual, doubled := e.Metrics.FinalEquity/x.Cash-1, e.Result.EquityAtTwiceTheCosts/x.Cash-1
	if x.CostBps == 0 && x.SlippageBps == 0 && len(e.Result.Orders) > 0 {
		return check(name, Warn, doubled, "The spec charges no fee and no slippage, so the result is better than trading could be.")
	}
	status, remark := Pass, ""
	if actual > 0 && doubled < actual/2 {
		status, remark = Warn, ", so most of the profit depends on cheap fills"
	}
	return check(name, status, doubled, "At twice the costs the total return goes from %s to %s%s.", figure.Percent(actual), figure.Percent(doubled), remark)
}

// benchmark measures total return above the benchmark's. Earning less is no concern if it was for less risk.
func (e *Evidence) benchmark() Check {
	ours, theirs := e.Metrics.Metrics, e.Metrics.Benchmark
	status, lead, when := Pass, "The strategy", ""
	if part := e.Metrics.Overlap; part != nil {
		ours.TotalReturn, ours.Sharpe = part.TotalReturn, part.Sharpe
		when = ", over the part that both cover, " + part.Start + " to " + part.End
	}
	excess := figure.OrNaN(ours.TotalReturn) - figure.OrNaN(theirs.TotalReturn)
	if steadier := figure.OrNaN(ours.Sharpe) >= figure.OrNaN(theirs.Sharpe); excess < 0 && !steadier {
		status, lead = Warn, "Holding the benchmark did better: the strategy"
	}
	return check("benchmark", status, excess, "%s returned %s with a Sharpe ratio of %s, against the benchmark's %s and %s%s.", lead,
		figure.Percent(figure.OrNaN(ours.TotalReturn)), figure.Ratio(figure.OrNaN(ours.Sharpe)),
		figure.Percent(figure.OrNaN(theirs.TotalReturn)), figure.Ratio(figure.OrNaN(theirs.Sharpe)), when)
}
