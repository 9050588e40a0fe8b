package deploy

import (
	"context"
	"math"
	"slices"
	"strconv"
	"time"

	"assay/internal/engine/series"
	"assay/internal/engine/simulate"
	"assay/internal/platform/store"
	"assay/internal/research/market"
	"assay/internal/trading/broker"
	"assay/internal/trading/broker/paper"
	"assay/internal/trading/desk"
	"assay/internal/trading/feed"
	"assay/internal/trading/ledger"
	"assay/internal/trading/money"
)

// replay is a deployment with the very series that were approved, whatever has been imported since.
type replay struct {
	*deployment
	in    simulate.Input
	tapes map[string]*feed.Tape
}

func (s *Service) loadReplay(ctx context.Context, a *ledger.Account, d *deployment) (r *replay, err error) {
	r = &replay{deployment: d, tapes: map[string]*feed.Tape{}}
	if r.in, err = s.Backtests.Input(ctx, a.Org, d.terms.Backtest, d.spec); err != nil {
		return nil, err
	}
	for _, ref := range d.terms.Backtest.Sources() {
		if r.tapes[ref.Symbol], err = feed.Load(ctx, s.Market, a.Org, ref); err != nil {
			return nil, err
		}
	}
	return r, nil
}

// traded returns the tapes of the universe.
func (r *replay) traded() (tapes []*feed.Tape) {
	for _, source := range r.terms.universe() {
		tapes = append(tapes, r.tapes[source.Symbol])
	}
	return tapes
}

// following returns the tape and the bar that is the first of any to be completed after a reading of the clock.
func following(tapes []*feed.Tape, clock int64) (first *feed.Tape, bar int, stamp int64) {
	stamp = math.MaxInt64
	for _, tape := range tapes {
		if next := feed.Complete(tape.Series, clock); next < tape.Len() && feed.Stamp(tape.Series, next) < stamp {
			first, bar, stamp = tape, next, feed.Stamp(tape.Series, next)
		}
	}
	return first, bar, stamp
}

// begin starts the deployment where the clock stands. If a bar has just been completed, that is its first.
func (r *replay) begin(ctx context.Context, s *desk.Sitting) error {
	if r.Start = s.Clock; !r.terms.Backtest.Interval.Intraday() {
		r.Start = series.DayOf(s.Clock)
	}
	t := r.trader(s)
	return r.close(ctx, t)
}

func (r *replay) trader(s *desk.Sitting) *trader {
	t := r.at(s)
	r.rescale(t)
	return t
}

func (r *replay) rescale(t *trader) {
	for symbol := range t.slots {
		if tape := r.tapes[symbol]; tape.Adjusted != tape.Series {
			t.scales[symbol] = tape.Scale(max(feed.Complete(tape.Series, t.s.Clock)-1, 0))
		}
	}
}

// input returns the engine's input up to the clock, and false if the deployment has no bar then.
func (r *replay) input(clock int64) (in simulate.Input, date string, ok bool) {
	tape, bar, stamp := following(r.traded(), clock-1)
	if stamp != clock || tape.Local(bar) < r.Start {
		return in, "", false
	}
	in = r.in
	in.Start, in.End = time.Unix(r.Start, 0).UTC(), time.Unix(clock, 0).UTC()
	return in, tape.Date(bar), true
}

// trade takes the deployment through the bar that ends at the clock: its open, and then its range.
func (r *replay) trade(ctx context.Context, t *trader) error {
	s := t.s
	in, _, ok := r.input(s.Clock)
	if !ok {
		return nil
	}
	r.applyActions(t)
	bars, taken := map[broker.Key]paper.Bar{}, map[broker.Key]money.Decimal{}
	s.Pinned = map[broker.Key]broker.Quote{}
	defer func() { s.Pinned, t.sent = nil, nil }()
	ended := false
	for symbol := range t.State.Positions {
		tape, slot := r.tapes[symbol], t.slots[symbol]
		latest := feed.Complete(tape.Series, s.Clock) - 1
		if latest < 0 {
			continue
		}
		// Without a bar today, a symbol stands at its last close, and is sold there if it has ended.
		open := money.Float(tape.Close[latest])
		if tape.At(s.Clock) >= 0 {
			bars[slot.Key] = feed.BarOf(tape.Series, latest)
			open = bars[slot.Key].Open
		} else {
			ended = ended || latest == tape.Len()-1
		}
		if s.Pinned[slot.Key] = (broker.Quote{Last: open, At: s.At}); s.Position(slot) != nil {
			s.Position(slot).Mark = open
		}
	}
	t.sent = func(o *ledger.Order) {
		open := s.Pinned[o.Instrument.Key].Last
		paper.Trade(s.Book, []*ledger.Order{o}, paper.Bar{Open: open, High: open, Low: open})
		taken[o.Instrument.Key] = taken[o.Instrument.Key].Add(o.Filled)
	}
	if t.sleeve().Paused == "" && s.InForce().State != ledger.Halted && !t.Behind && (t.waiting() || ended || in.Strategy.Execution.BorrowBps > 0) {
		if err := t.open(ctx, in); err != nil {
			return err
		}
	} else if err := t.protect(ctx); err != nil {
		return err
	}
	for _, source := range t.terms.universe() {
		if bar, ok := bars[source.Instrument.Key]; ok {
			r.touch(t, source.Symbol, bar, taken[source.Instrument.Key])
		}
	}
	return nil
}

// touch lets a bar reach a position's stop or target. What the cap on volume leaves is sold at the next opens, as in the backtest.
func (r *replay) touch(t *trader, symbol string, bar paper.Bar, taken money.Decimal) {
	tape, orders := r.tapes[symbol], t.working(symbol)
	if e := r.in.Strategy.Execution; e.MaxVolumeShare > 0 && !slices.ContainsFunc(orders, func(o *ledger.Order) bool { return !o.Protective }) {
		left := e.MaxVolumeShare*tape.Adjusted.Volume[tape.At(t.s.Clock)] - taken.Float()/t.scale(symbol)
		if !e.Fractional {
			left = math.Trunc(left * (1 + 1e-14))
		}
		if bar.Depth = new(money.Decimal); left > 0 {
			*bar.Depth = money.Shares(left * t.scale(symbol))
		}
	}
	for _, o := range paper.Trade(t.s.Book, orders, bar) {
		if p := t.State.Positions[symbol]; o.Protective && paper.Resting(o) {
			p.Working, p.Goal = simulate.Stop, 0
			if o.Type == broker.Limit {
				p.Working = simulate.Target
			}
			t.State.Positions[symbol] = p
			t.s.Set(o, broker.Cancelled, "The bar's volume allowed no more. The rest is sold at the next opens.")
		}
	}
}

// applyActions rescales the holdings and the stops for today's splits, and reinvests today's dividends as the backtest's adjusted prices do.
func (r *replay) applyActions(t *trader) {
	for symbol := range t.State.Positions {
		tape := r.tapes[symbol]
		bar, p := tape.At(t.s.Clock), t.s.Position(t.slots[symbol])
		if bar < 1 || p == nil || math.Abs(tape.Scale(bar)/tape.Scale(bar-1)-1) < 1e-12 {
			continue
		}
		kind := ledger.Dividend
		if slices.ContainsFunc(tape.Actions, func(a series.Action) bool {
			return a.Type == series.Split && a.Day > tape.Local(bar-1) && a.Day <= tape.Local(bar)
		}) {
			kind = ledger.Split
		}
		ratio, _ := money.Parse(strconv.FormatFloat(tape.Scale(bar)/tape.Scale(bar-1), 'g', 14, 64)) // It is finite.
		t.s.Rescale(p, kind, p.Quantity, ratio)
		for _, o := range t.working(symbol) {
			t.s.RescaleOrder(o, ratio)
		}
	}
	r.rescale(t)
}

// close marks the deployment at the close of the bar that ends at the clock, and decides on it.
func (r *replay) close(ctx context.Context, t *trader) error {
	s := t.s
	in, date, ok := r.input(s.Clock)
	if !ok {
		return nil
	}
	for _, p := range s.Positions {
		if tape := r.tapes[p.Instrument.Symbol]; p.Deployment == r.ID {
			p.Mark, p.MarkedAt = money.Float(tape.Close[feed.Complete(tape.Series, s.Clock)-1]), store.At(s.At)
		}
	}
	if t.sleeve().Paused != "" {
		t.Missed, t.Behind = t.Missed+1, true
		return nil
	}
	next := in.End
	if tape, bar, _ := following(r.traded(), s.Clock); tape != nil {
		next = time.Unix(tape.Local(bar), 0).UTC()
	}
	return t.decide(ctx, closing{in: in, stamp: s.Clock, date: date, next: next, seen: func() simulate.Input {
		// Prices adjusted for later splits would tell of those, and would not match the orders'.
		return withBars(in, func(symbol string, bars *series.Series) *series.Series {
			if tape := r.tapes[symbol]; tape.Adjusted != tape.Series {
				return tape.Series.Adjusted(series.AllColumns, series.DayOf(s.Clock))
			}
			return bars
		})
	}})
}

// withBars returns an input with each series' bars replaced and its facts kept. None of them is taken to have ended.
func withBars(in simulate.Input, replace func(symbol string, bars *series.Series) *series.Series) simulate.Input {
	out := in
	out.Universe, out.Of = slices.Clone(in.Universe), map[string]*series.Series{}
	for i, u := range in.Universe {
		out.Universe[i].Bars, out.Universe[i].Ended = replace(u.Symbol, u.Bars).WithFacts(u.Bars.Facts), false
	}
	for name, bars := range in.Of {
		out.Of[name] = replace(market.Symbol(name), bars).WithFacts(bars.Facts)
	}
	return out
}
