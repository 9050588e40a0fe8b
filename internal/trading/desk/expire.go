package desk

import (
	"context"
	"slices"
	"time"

	"assay/internal/engine/series"
	"assay/internal/platform/verb"
	"assay/internal/trading/broker"
	"assay/internal/trading/broker/paper"
	"assay/internal/trading/guard"
	"assay/internal/trading/ledger"
	"assay/internal/trading/money"
)

const (
	// finalAfter is how long after the close a feed's daily bar is taken for final.
	finalAfter = 16 * time.Minute
	// splitsFor is how long a settlement waits to learn of splits.
	splitsFor = 24 * time.Hour
	// SquareOffLead is how long before the close an intraday paper position is closed.
	SquareOffLead = 15 * time.Minute
)

func expired(i *broker.Instrument, now time.Time) bool {
	return i.Expiry != "" && !now.Before(i.Expires())
}

// fetchFinal finds the underlying's close on the day that a future or an option expired. It is
// that of a share as it was when the position was opened, since the contract is not restated for a split.
func (d *Desk) fetchFinal(ctx context.Context, i *broker.Instrument, opened verb.Day, p *Prices) {
	underlying, err := p.line.Feed.Instrument(ctx, i.Underlying.Symbol, i.Underlying.Exchange)
	if err != nil {
		return
	}
	day := i.Expiry.Start()
	bars, err := p.line.Feed.Bars(ctx, underlying, series.Daily, day.Add(-endedAfter*time.Second), d.Now())
	if err != nil {
		return
	}
	bar, closed := slices.BinarySearch(bars.Time, day.Unix())
	if !closed && bar > 0 && bar < bars.Len() {
		// Its last day has turned out to be a holiday, and it then expires on the session before.
		bar, closed = bar-1, true
	}
	actions, known := d.Actions(ctx, underlying, opened)
	if !closed || !known && d.Now().Sub(i.Expires()) < splitsFor {
		return
	}
	final := bars.Close[bar]
	for _, action := range actions {
		if action.Type == series.Split && verb.Day(action.Date()) > opened && (action.Day <= day.Unix() || bars.Applied&series.SplitsApplied != 0) {
			final *= action.Value
		}
	}
	p.finals[i.Key] = final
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

// squareOffOn closes at the open of a bar that was missed the intraday positions in an instrument whose time had come.
func (s *Sitting) squareOffOn(ctx context.Context, key broker.Key, bar paper.Bar) error {
	over := slices.DeleteFunc(slices.Clone(s.Positions), func(p *ledger.Position) bool {
		return p.Instrument.Key != key || p.Product != broker.Intraday || s.At.Before(squareOffAt(p))
	})
	orders, err := s.Closing(ctx, over, "square_off")
	s.Number(orders)
	for _, o := range orders {
		o.Reduces = true
		s.Add(o, broker.New, "")
	}
	paper.Trade(s.Book, orders, bar)
	return err
}
