package deploy

import (
	"context"
	"fmt"
	"slices"
	"time"

	"assay/internal/engine/calendar"
	"assay/internal/engine/series"
	"assay/internal/engine/simulate"
	"assay/internal/platform/fault"
	"assay/internal/platform/store"
	"assay/internal/trading/broker"
	"assay/internal/trading/desk"
	"assay/internal/trading/feed"
	"assay/internal/trading/guard"
	"assay/internal/trading/ledger"
)

// cashBuffer is the share of equity left out of the sizing, as prices move between a quote and its fill.
const cashBuffer = 0.005

// live is one turn of a deployment on a live feed.
type live struct {
	*deployment
	hours    calendar.Hours
	interval series.Interval
	// in has the complete bars, and is empty if none were needed. last is the latest of them.
	in   simulate.Input
	last struct {
		bars *series.Series
		ends time.Time
	}
	// late says that some symbols still lack that bar.
	late bool
	// decided says that this turn has acted on a bar.
	decided bool
	// failure is why the bars could not be fetched.
	failure error
}

func newLive(d *deployment) *live {
	return &live{deployment: d, hours: broker.Hours(d.terms.Sources[0].Instrument.Exchange), interval: d.terms.Backtest.Interval}
}

func (l *live) length() time.Duration { return time.Duration(l.interval.Seconds()) * time.Second }

// settling returns how long after its end a bar's prices are taken for final.
func (l *live) settling() time.Duration { return min(settleFor, l.length()/30) }

// settled returns when the next bar's are.
func (l *live) settled() store.Time { return store.At(l.NextBar.Time().Add(l.settling())) }

func earlier(a, b time.Time) time.Time {
	if b.Before(a) {
		return b
	}
	return a
}

// after returns when the first bar after a time starts and ends, by the calendar.
func (l *live) after(t time.Time) (starts, ends time.Time) {
	session := l.hours.Next(t)
	if starts = session.Open; !l.interval.Intraday() {
		return starts, session.Close
	}
	if t.After(starts) {
		starts = t
	}
	return starts, earlier(starts.Add(l.length()), session.Close)
}

// next returns when the bar after the latest starts and ends. Once a later session has opened, it is that
// one's first, since the calendar did not know of a holiday. Coins have none, and their bar is only late.
func (l *live) next(now time.Time) (starts, ends time.Time) {
	starts, ends = l.after(l.last.ends)
	if opened := l.hours.Next(now).Open; opened.After(starts) && !opened.After(now) && l.terms.Sources[0].Instrument.Exchange != broker.Coins {
		return l.after(opened)
	}
	return starts, ends
}

// turn does all that is due: it follows up the orders in hand, decides on a new bar, and trades at the open.
func (l *live) turn(ctx context.Context, t *trader) error {
	if err := t.pursue(ctx); err != nil || t.Plan != nil || t.sleeve().Paused != "" {
		return err
	}
	if l.failure != nil {
		t.Problem = "It could not get its bars, and will try again. " + fault.From(l.failure).Message
		return nil //nolint:nilerr // The failure is shown on the deployment, whose turn must still be stored.
	}
	// Another worker may have acted on a later bar since these were fetched.
	if l.last.bars == nil || l.late || feed.Stamp(l.last.bars, l.last.bars.Len()-1) < t.Bar {
		return nil
	}
	// The quotes that a decision calls for are fetched for the next turn.
	if err := l.close(ctx, t); err != nil || l.decided || !l.opens(t.s.Now) || t.s.InForce().State == ledger.Halted {
		return err
	}
	return l.open(ctx, t)
}

// opens reports whether the waiting intents are to be traded now.
func (l *live) opens(now time.Time) bool {
	return l.waiting() && l.hours.IsOpen(now) && l.NotBefore <= store.At(now)
}

// close decides on the latest bar, if that is new. After missed bars, or a missed open, it takes the present target.
func (l *live) close(ctx context.Context, t *trader) error {
	bars := l.last.bars
	last := bars.Len() - 1
	starts, ends := l.next(t.s.Now)
	if t.Behind = t.Behind || l.skippedRebalance(starts); feed.Stamp(bars, last) <= t.Bar && !t.Behind {
		return nil
	}
	if missed := max(last-feed.Complete(bars, t.Bar), 0); t.Bar != 0 && (missed > 0 || t.waiting()) {
		t.Missed, t.Behind = t.Missed+missed, true
	}
	t.NextBar, t.NotBefore, t.Problem, l.decided = store.At(ends), 0, "", true
	next := time.Unix(l.hours.Local(starts), 0).UTC()
	return t.decide(ctx, closing{in: l.in, stamp: feed.Stamp(bars, last), date: bars.Date(last), next: next, seen: func() simulate.Input { return l.in }})
}

// skippedRebalance reports whether the last bar acted on has turned out to end a period, as when an unknown holiday followed it.
// Starts is when the bar after the latest begins.
func (l *live) skippedRebalance(starts time.Time) bool {
	bars, actual := l.last.bars, l.hours.Local(starts)
	if bar := feed.Complete(bars, l.Bar); bar < bars.Len() {
		actual = bars.Local(bar)
	}
	expected := l.hours.Local(l.NextBar.Time().Add(-time.Second))
	return l.Bar != 0 && l.in.Strategy.Rebalances(l.Bar, actual) && !l.in.Strategy.Rebalances(l.Bar, expected)
}

// open sizes the waiting intents from fresh quotes, as if those were the next bar's opens. It waits until each has one.
func (l *live) open(ctx context.Context, t *trader) error {
	s, opens := t.s, map[string]float64{}
	starts, _ := l.next(s.Now)
	for symbol, p := range t.State.Positions {
		q, err := s.Quote(t.slots[symbol].Key)
		if err != nil || guard.Stale(s.Account, q, s.Now) || q.At.Before(l.hours.Next(s.Now).Open) {
			if p.Pending.Reason == 0 && p.Working == 0 {
				continue
			}
			if t.Problem = fmt.Sprintf("The feed has no fresh quote for %s, so its orders wait.", symbol); s.Now.Sub(starts) < quotesFor {
				return nil
			}
			continue
		}
		if opens[symbol] = q.Last.Float(); p.Shares == 0 {
			opens[symbol] = q.Last.Max(q.Touch(broker.Buy)).Float()
		}
	}
	if !slices.ContainsFunc(t.terms.universe(), func(source Source) bool {
		p := t.State.Positions[source.Symbol]
		return opens[source.Symbol] > 0 && (p.Pending.Reason != 0 || p.Working != 0)
	}) {
		return nil
	}
	in := withBars(l.in, func(symbol string, bars *series.Series) *series.Series { return l.opening(bars, starts, opens[symbol]) })
	if s.Mode() == ledger.Paper {
		in.Strategy.Execution.CostBps, in.Strategy.Execution.SlippageBps = s.Costs.FeeBps.Float(), s.Costs.SlippageBps.Float()
	}
	if t.adopt(); in.Strategy.Execution.MaxVolumeShare > 0 {
		t.NotBefore = t.NextBar // This bar's share of the volume is about to be used.
	}
	// Fees that were higher than assumed, or a dividend that is still to be paid, leave the account with less than its deployments count on.
	lacking := guard.Measure(s.Account, s.Open).Totals().Unbacked(s.Account, t.ID)
	t.Problem, t.State.Cash = "", t.State.Cash-cashBuffer*s.SleeveEquity(t.ID).Positive().Float()-lacking.Float()
	return t.open(ctx, in)
}

// quotesFor is how long after the open one symbol without a quote holds the others back. Free quotes are late.
const quotesFor = 30 * time.Minute

// opening returns a series with one more bar, at one price and with the last bar's volume. A price of 0 adds none.
func (l *live) opening(bars *series.Series, starts time.Time, price float64) *series.Series {
	if price == 0 || bars.Len() == 0 {
		return bars
	}
	out, at := *bars, starts.Unix()
	if !l.interval.Intraday() {
		at = series.DayOf(l.hours.Local(starts))
	}
	if out.Time = append(slices.Clip(bars.Time), at); out.Offset != nil {
		out.Offset = append(slices.Clip(bars.Offset), int32(l.hours.Local(starts)-starts.Unix()))
	}
	for _, column := range []*[]float64{&out.Open, &out.High, &out.Low, &out.Close, &out.RawClose} {
		*column = append(slices.Clip(*column), price)
	}
	out.Volume = append(slices.Clip(bars.Volume), bars.Volume[bars.Len()-1])
	return &out
}

// instruments returns those that the deployment holds or has an intent for.
func (l *live) instruments() (all []broker.Instrument) {
	for _, source := range l.terms.universe() {
		if _, has := l.State.Positions[source.Symbol]; has {
			all = append(all, source.Instrument)
		}
	}
	return all
}

// act gives a deployment one turn, and sets when the next is due.
func (s *Service) act(ctx context.Context, d *deployment) error {
	a, err := ledger.Get(ctx, s.DB, d.AccountID)
	if err != nil {
		return err
	}
	l, now := newLive(d), s.Now()
	var earned *dividends
	if sleeve := a.Sleeves[d.ID]; sleeve != nil && sleeve.Paused == "" && d.Plan == nil && (d.Behind || l.settled() <= store.At(now) || l.opens(now)) {
		l.failure = s.fetch(ctx, a, l, now)
		if earned, err = s.earned(ctx, a, l); err != nil {
			return err
		}
	}
	a, prices, err := s.Ready(ctx, a, l.instruments()...)
	if err != nil {
		return err
	}
	_, err = s.Do(ctx, a, prices, func(s *desk.Sitting) error {
		if err := d.reload(ctx, s.Tx); err != nil || d.Stopped {
			return err
		}
		t := d.at(s)
		t.credit(earned)
		if err := l.turn(ctx, t); err != nil {
			return err
		}
		d.DueAt = l.due(t)
		return d.save(ctx, s.Tx)
	})
	return err
}
