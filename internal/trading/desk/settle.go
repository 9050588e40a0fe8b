package desk

import (
	"context"
	"net/http"
	"slices"
	"time"

	"assay/internal/engine/series"
	"assay/internal/platform/fault"
	"assay/internal/platform/store"
	"assay/internal/platform/verb"
	"assay/internal/trading/broker"
	"assay/internal/trading/broker/paper"
	"assay/internal/trading/feed"
	"assay/internal/trading/guard"
	"assay/internal/trading/ledger"
	"assay/internal/trading/money"
)

// asleepAfter is the gap between two looks at the quotes beyond which the bars in it are fetched.
const asleepAfter = 2 * time.Minute

// suspectMove is the overnight move past which a resting order waits until it is known not to be a split.
var suspectMove = money.New(2, -1)

// fetchMissed fetches what has happened to a paper account's instruments since it was last looked at.
// What cannot be had now is tried again later.
func (d *Desk) fetchMissed(ctx context.Context, a *ledger.Account, resting []*ledger.Order, p *Prices) {
	now, since := d.Now(), map[broker.Key]verb.Day{}
	instruments := map[broker.Key]broker.Instrument{}
	note := func(i broker.Instrument, through verb.Day) {
		if through < a.DayOf(p.quotes[i.Key].At) {
			since[i.Key], instruments[i.Key] = since[i.Key].Earlier(through), i
		}
	}
	p.actions, p.missed, p.finals = map[broker.Key][]series.Action{}, map[broker.Key]*series.Series{}, map[broker.Key]float64{}
	slept := func(i broker.Instrument, from, due time.Time) {
		if _, tried := p.missed[i.Key]; !tried && now.Sub(from) > asleepAfter && now.Sub(due) > asleepAfter {
			var err error
			p.missed[i.Key], err = p.line.Feed.Bars(ctx, i, finestFor(now.Sub(from)), from, now)
			if err != nil && fault.From(err).Status >= http.StatusTooManyRequests {
				p.unfetched = append(p.unfetched, i.Symbol)
			}
		}
	}
	for _, position := range a.Positions {
		if position.Product == broker.Intraday {
			slept(position.Instrument, max(a.SyncedAt, position.OpenedAt).Time(), squareOffAt(position))
		}
		if note(position.Instrument, position.Through); expired(&position.Instrument, now.Add(-finalAfter)) {
			d.fetchFinal(ctx, &position.Instrument, a.DayOf(position.OpenedAt.Time()), p)
		}
	}
	for _, c := range a.Claims {
		note(c.Instrument, c.Through)
	}
	for _, o := range resting {
		if note(o.Instrument, o.Through); paper.Resting(o) {
			from := max(a.SyncedAt, o.CreatedAt).Time()
			slept(o.Instrument, from, broker.Hours(o.Instrument.Exchange).Next(from).Open)
		}
	}
	for key, through := range since {
		if actions, known := d.Actions(ctx, instruments[key], through); known {
			p.actions[key] = actions
		}
	}
}

// finestFor returns the shortest bars that feeds keep for a span of time.
func finestFor(span time.Duration) series.Interval {
	switch days := span.Hours() / 24; {
	case days < 2:
		return "1m"
	case days < 50:
		return "15m"
	}
	return series.Daily
}

// dealable returns the quote at which the paper broker fills now, and false if there is no fresh one.
func (s *Sitting) dealable(key broker.Key) (broker.Quote, bool) {
	q := s.prices.quotes[key]
	return q, !q.Last.IsZero() && !guard.Stale(s.Account, q, s.Now)
}

// catchUp brings the book up to the prices: splits and dividends first, then the bars that were missed, then the quotes.
func (s *Sitting) catchUp(ctx context.Context) error {
	if s.prices.quotes == nil {
		return nil
	}
	for key, actions := range s.prices.actions {
		s.ApplyActions(func(slot ledger.Slot) bool { return slot.Key == key }, actions, s.DayOf(s.prices.quotes[key].At))
	}
	for _, p := range s.Positions {
		// A live broker tells of a split by its positions, and until then the mark keeps equity right.
		if q := s.prices.quotes[p.Instrument.Key]; !q.Last.IsZero() && (s.Mode() == ledger.Paper || !s.suspect(p.Through, p.Mark, q)) {
			s.Mark(p, q)
		}
	}
	if s.Mode() == ledger.Live {
		return nil
	}
	for key, bars := range s.prices.missed {
		if err := s.replayMissed(ctx, key, bars); err != nil {
			return err
		}
	}
	s.matchResting()
	return s.expire(ctx)
}

// suspect reports whether a quote may be on the other side of a split that has not been looked for.
func (s *Sitting) suspect(through verb.Day, price money.Decimal, q broker.Quote) bool {
	return through < s.DayOf(q.At) && !price.IsZero() && q.PreviousClose.Or(q.Last).Sub(price).Abs().Above(price.Mul(suspectMove))
}

// replayMissed settles an instrument's resting orders against the bars that began after each was last looked at.
// It squares off an intraday position at the bar where that was due.
func (s *Sitting) replayMissed(ctx context.Context, key broker.Key, stored *series.Series) error {
	if stored == nil {
		return nil
	}
	bars, now := stored.Adjusted(series.AllColumns, series.Latest), s.At
	defer func() { s.At = now }()
	for bar, start := range bars.Time {
		at := time.Unix(start, 0)
		if !bars.Interval.Intraday() {
			session, _ := broker.Hours(key.Exchange).On(start)
			at = session.Open
		}
		if s.At = at; !at.Before(now) {
			break
		}
		if err := s.squareOffOn(ctx, key, feed.BarOf(bars, bar)); err != nil {
			return err
		}
		reached := paper.Trade(s.Book, s.Working(func(o *ledger.Order) bool {
			return o.Instrument.Key == key && store.At(at) >= max(s.SyncedAt, o.UpdatedAt) && !s.suspect(o.Through, o.Quoted, s.prices.quotes[key])
		}), feed.BarOf(bars, bar))
		for _, o := range reached {
			// The order and the bars are already restated for later splits, and so is what it has bought.
			if p := s.Position(o.Slot()); p != nil {
				p.Through = max(p.Through, o.Through)
			}
		}
	}
	for _, p := range s.Positions {
		if q := s.prices.quotes[key]; p.Instrument.Key == key && !q.Last.IsZero() {
			p.Mark, p.MarkedAt = q.Last, store.At(q.At)
		}
	}
	return nil
}

// opening reports whether a quote is the first of its session that an order is held against. The market may have jumped past its price.
func (s *Sitting) opening(o *ledger.Order, q broker.Quote) bool {
	open := store.At(broker.Hours(o.Instrument.Exchange).Next(q.At).Open)
	return max(s.SyncedAt, o.UpdatedAt) < open && open <= store.At(q.At)
}

// matchResting holds the resting orders against the quotes, and says on the account if the feed has stalled.
func (s *Sitting) matchResting() {
	stalled := slices.Clone(s.prices.unfetched)
	for _, o := range s.Open {
		_, asked := s.prices.quotes[o.Instrument.Key]
		switch q, fresh := s.dealable(o.Instrument.Key); {
		case !asked || !paper.Resting(o):
		case fresh && (o.Type == broker.Market || !s.suspect(o.Through, o.Quoted, q)):
			paper.Match(s.Book, o, q, !s.opening(o, q))
		case s.CloseEnded(o):
		case fresh || q.Last.IsZero() || broker.Hours(o.Instrument.Exchange).IsOpen(s.Now):
			stalled = append(stalled, o.Instrument.Symbol)
		}
	}
	for _, p := range s.Positions {
		if q, asked := s.prices.quotes[p.Instrument.Key]; asked && q.Last.IsZero() {
			stalled = append(stalled, p.Instrument.Symbol)
		}
	}
	if s.PolledAt, s.Problem = store.At(s.Now), ""; len(stalled) == 0 {
		s.SyncedAt = s.PolledAt
		return
	}
	slices.Sort(stalled)
	const listed = 10
	s.Problem = "The feed is stale for " + fault.Some(slices.Compact(stalled), listed) +
		". Until it is back their values are old and their stops cannot fire; resting orders then settle against the bars that were missed."
}
