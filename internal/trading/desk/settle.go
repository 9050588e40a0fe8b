package desk

import (
	"context"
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

const (
	// asleepAfter is the gap between two looks at the quotes beyond which the bars in it are fetched.
	asleepAfter = 2 * time.Minute
	// restAfterFailure is how long splits and dividends that could not be fetched are left alone.
	restAfterFailure = 10 * time.Minute
	// SquareOffLead is how long before the close an intraday paper position is closed.
	SquareOffLead = 15 * time.Minute
)

// suspectMove is the overnight move past which a resting order waits until it is known not to be a split.
var suspectMove = money.New(2, -1)

// actions returns an instrument's splits and dividends after a day, and false if they are not known.
func (d *Desk) actions(ctx context.Context, i broker.Instrument, after verb.Day) ([]series.Action, bool) {
	if i.Kind != broker.Equity {
		return nil, true
	}
	if failed, ok := d.setbacks.Get(i.Key); ok && d.Now().Sub(failed) < restAfterFailure {
		return nil, false
	}
	actions, err := d.Providers.Actions(ctx, i, after.Add(1))
	if err != nil && ctx.Err() == nil {
		d.setbacks.Add(i.Key, d.Now())
	}
	return actions, err == nil
}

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
	for _, position := range a.Positions {
		if note(position.Instrument, position.Through); expired(&position.Instrument, now) {
			d.fetchFinal(ctx, &position.Instrument, p)
		}
	}
	for _, o := range resting {
		note(o.Instrument, o.Through)
		_, tried := p.missed[o.Instrument.Key]
		from := max(a.SyncedAt, o.CreatedAt).Time()
		if opens := broker.Hours(o.Instrument.Exchange).Next(from).Open; !tried && paper.Resting(o) && now.Sub(from) > asleepAfter && now.Sub(opens) > asleepAfter {
			p.missed[o.Instrument.Key], _ = p.line.Feed.Bars(ctx, o.Instrument, finestFor(now.Sub(from)), from, now)
		}
	}
	for key, through := range since {
		if actions, known := d.actions(ctx, instruments[key], through); known {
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

func expired(i *broker.Instrument, now time.Time) bool {
	return i.Expiry != "" && !now.Before(i.Expires())
}

// fetchFinal finds the underlying's close on the day that a future or an option expired.
func (d *Desk) fetchFinal(ctx context.Context, i *broker.Instrument, p *Prices) {
	underlying, err := p.line.Feed.Instrument(ctx, i.Underlying.Symbol, i.Underlying.Exchange)
	if err != nil {
		return
	}
	day := i.Expiry.Start()
	if bars, err := p.line.Feed.Bars(ctx, underlying, series.Daily, day.AddDate(0, 0, -1), d.Now()); err == nil {
		if bar := bars.Search(day.Unix()); bar < bars.Len() && bars.Time[bar] == day.Unix() {
			p.finals[i.Key] = bars.Close[bar]
		}
	}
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
		if err := s.ApplyActions(ctx, func(slot ledger.Slot) bool { return slot.Key == key }, actions, s.DayOf(s.prices.quotes[key].At)); err != nil {
			return err
		}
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
		s.replayMissed(key, bars)
	}
	s.matchResting()
	return s.expire(ctx)
}

// suspect reports whether a quote may be on the other side of a split that has not been looked for.
func (s *Sitting) suspect(through verb.Day, price money.Decimal, q broker.Quote) bool {
	return through < s.DayOf(q.At) && !price.IsZero() && q.PreviousClose.Or(q.Last).Sub(price).Abs().Above(price.Mul(suspectMove))
}

// ApplyActions gives the positions and paper orders in some slots the splits and dividends that they have not had, up to a day.
func (s *Sitting) ApplyActions(ctx context.Context, in func(ledger.Slot) bool, actions []series.Action, through verb.Day) error {
	for _, p := range s.Positions {
		if !in(p.Slot()) {
			continue
		}
		var lastSplit series.Action
		for _, action := range actions {
			if day := verb.Day(action.Date()); day <= p.Through || day > through {
				continue
			}
			held, err := s.heldBefore(ctx, p, verb.Day(action.Date()))
			if err != nil {
				return err
			}
			if value := money.Float(action.Value); action.Type == series.Split {
				s.Rescale(p, ledger.Split, held, value)
				lastSplit = action
			} else {
				if lastSplit.Day == action.Day {
					held = held.Div(money.Float(lastSplit.Value), money.QuantityPlaces) // It is paid on the shares of the close before.
				}
				s.Book.Book(p.Instrument, p.Slot(), ledger.Fill{Kind: ledger.Dividend, Cash: p.Instrument.Value(held, value)})
			}
		}
		p.Through = max(p.Through, through)
	}
	for _, o := range s.Working(func(o *ledger.Order) bool { return in(o.Slot()) && o.Through < through }) {
		for _, action := range actions {
			if day := verb.Day(action.Date()); action.Type == series.Split && day > o.Through && day <= through {
				s.RescaleOrder(o, money.Float(action.Value))
			}
		}
		o.Through = through
		s.Touch(o)
	}
	return nil
}

// heldBefore returns a position less what has been traded since a day began, which happens when its actions come late.
func (s *Sitting) heldBefore(ctx context.Context, p *ledger.Position, day verb.Day) (money.Decimal, error) {
	held := p.Quantity
	if s.Replays() {
		return held, nil
	}
	fills, err := ledger.SelectFills(ctx, s.Tx, `account_id = $1 AND id >= $2 AND kind = 'trade' AND symbol = $3 AND product = $4 AND deployment_id = $5`,
		s.ID, store.FirstID("fil", day.Add(-1).Start()), p.Instrument.Symbol, p.Product, p.Deployment)
	for _, f := range fills {
		if f.Exchange == p.Instrument.Exchange && s.DayOf(f.At.Time()) >= day {
			held = held.Sub(f.Change)
		}
	}
	return held, err
}

// replayMissed settles an instrument's resting orders against the bars that began after each was last looked at.
func (s *Sitting) replayMissed(key broker.Key, stored *series.Series) {
	if stored == nil {
		return
	}
	bars, now := stored.Adjusted(series.AllColumns, series.Latest), s.At
	defer func() { s.At = now }()
	for bar, start := range bars.Time {
		at := time.Unix(start, 0)
		if !bars.Interval.Intraday() {
			session, _ := broker.Hours(key.Exchange).On(start)
			at = session.Open
		}
		s.At = at
		paper.Trade(s.Book, s.Working(func(o *ledger.Order) bool {
			return o.Instrument.Key == key && store.At(at) >= max(s.SyncedAt, o.UpdatedAt) && at.Before(now) && !s.suspect(o.Through, o.Quoted, s.prices.quotes[key])
		}), feed.BarOf(bars, bar))
	}
	for _, p := range s.Positions {
		if q := s.prices.quotes[key]; p.Instrument.Key == key && !q.Last.IsZero() {
			p.Mark, p.MarkedAt = q.Last, store.At(q.At)
		}
	}
}

// matchResting holds the resting orders against the quotes, and says on the account if the feed has stalled.
func (s *Sitting) matchResting() {
	var stalled []string
	for _, p := range s.Positions {
		if q, asked := s.prices.quotes[p.Instrument.Key]; asked && q.Last.IsZero() {
			stalled = append(stalled, p.Instrument.Symbol)
		}
	}
	for _, o := range s.Open {
		_, asked := s.prices.quotes[o.Instrument.Key]
		switch q, fresh := s.dealable(o.Instrument.Key); {
		case !asked || !paper.Resting(o):
		case fresh && (o.Type == broker.Market || !s.suspect(o.Through, o.Quoted, q)):
			paper.Match(s.Book, o, q, true)
		case fresh || q.Last.IsZero() || broker.Hours(o.Instrument.Exchange).IsOpen(s.Now):
			stalled = append(stalled, o.Instrument.Symbol)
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

// squareOffAt returns when an intraday position is closed.
func squareOffAt(p *ledger.Position) time.Time {
	return broker.Hours(p.Instrument.Exchange).Next(p.OpenedAt.Time()).Close.Add(-SquareOffLead)
}

// expire settles in cash what has expired, and closes the intraday positions whose day is over.
func (s *Sitting) expire(ctx context.Context) error {
	for _, o := range s.Working(func(o *ledger.Order) bool { return expired(&o.Instrument, s.Now) }) {
		s.Set(o, broker.Expired, "Its instrument has expired.")
	}
	var over []*ledger.Position
	for _, p := range s.Positions {
		if final, ok := s.prices.finals[p.Instrument.Key]; ok {
			s.Book.Book(p.Instrument, p.Slot(), ledger.Fill{Kind: ledger.Settlement, Change: p.Quantity.Neg(), Price: p.Instrument.Intrinsic(money.Float(final))})
		} else if p.Product == broker.Intraday && !s.Now.Before(squareOffAt(p)) && !expired(&p.Instrument, s.Now) {
			over = append(over, p)
		}
	}
	return s.SquareOff(ctx, over)
}

// SquareOff places the orders that close some intraday positions. A broker does so whatever the kill switch says.
func (s *Sitting) SquareOff(ctx context.Context, positions []*ledger.Position) error {
	orders, err := s.Closing(ctx, positions, "square_off")
	if err != nil || len(orders) == 0 {
		return err
	}
	s.Number(orders)
	if _, err := s.Judge(guard.Request{Orders: orders, Overrides: true}); err != nil {
		return err
	}
	s.Journal(orders)
	return s.Release(ctx)
}
