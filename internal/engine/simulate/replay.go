package simulate

import (
	"context"
	"fmt"
	"iter"
)

// Ledger is an account rebuilt from its orders.
type Ledger struct {
	Curve
	// Cash is the cash at each close.
	Cash []float64
	// Benchmark is the starting cash held in the benchmark, at each close.
	Benchmark []float64

	market *market
	orders []Order
}

// Holding is one position at one close.
type Holding struct {
	// Bar indexes Curve.Dates, and Symbol indexes Curve.Symbols.
	Bar, Symbol int
	// Shares is negative for a short position. Close is the symbol's latest.
	Shares, Close float64
}

// Replay rebuilds the account of a run from its input and orders, bit for bit.
// It reads only the closes and Strategy.Execution, and evaluates no formula.
func Replay(ctx context.Context, in Input, orders []Order) (*Ledger, error) {
	m, err := newMarket(ctx, in)
	if err != nil {
		return nil, err
	}
	a := &account{market: m, equity: make([]float64, m.closes()), cashes: make([]float64, m.closes())}
	a.reset()
	for i := range orders {
		date, symbol := m.from+int(orders[i].Bar), int(orders[i].Symbol)
		if date < a.marked || date > m.last() || symbol < 0 || symbol >= len(m.symbols) || m.Members[symbol].Latest(date) < 0 {
			return nil, fmt.Errorf("replay: order %d does not belong to these bars", i)
		}
		if date > a.marked && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		a.markTo(date)
		a.apply(&orders[i])
	}
	a.markTo(m.last() + 1)
	l := &Ledger{Curve: m.curve(a.equity), Cash: a.cashes, Benchmark: make([]float64, m.closes()), market: m, orders: orders}
	if err := m.holdBenchmark(ctx, l.Benchmark); err != nil {
		return nil, err
	}
	return l, nil
}

// Holdings yields every position at every close, by bar and then by symbol.
func (l *Ledger) Holdings() iter.Seq[Holding] {
	return func(yield func(Holding) bool) {
		m, orders := l.market, l.orders
		a := &account{market: m, equity: l.Equity}
		a.reset()
		for bar := range l.Equity {
			for ; len(orders) > 0 && int(orders[0].Bar) == bar; orders = orders[1:] {
				a.apply(&orders[0])
			}
			for _, symbol := range a.held {
				latest := m.bars[symbol].Close[m.Members[symbol].Latest(m.from+bar)]
				if !yield(Holding{bar, symbol, a.positions[symbol].Shares, latest}) {
					return
				}
			}
		}
	}
}
