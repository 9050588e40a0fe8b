package desk

import (
	"context"
	"slices"
	"time"

	"assay/internal/trading/broker"
	"assay/internal/trading/broker/paper"
	"assay/internal/trading/feed"
	"assay/internal/trading/ledger"
)

// Closing cancels the orders that are working on some positions, and returns the orders that close them. One that already does is kept.
// Shorts come first, and an option is sold only once the shorts that it may cover have been bought back.
func (s *Sitting) Closing(ctx context.Context, positions []*ledger.Position, reason string) (orders []*ledger.Order, err error) {
	positions = slices.Clone(positions)
	slices.SortStableFunc(positions, func(a, b *ledger.Position) int { return a.Quantity.Sign() - b.Quantity.Sign() })
	var cancelled []string
	for _, p := range positions {
		var after []string
		var kept *ledger.Order
		for _, o := range s.Working(func(o *ledger.Order) bool { return o.Slot() == p.Slot() }) {
			stranded := o.Unsent() && slices.ContainsFunc(o.Needs, func(id string) bool { return slices.Contains(cancelled, id) })
			if kept == nil && !stranded && closesWhole(o, p) {
				kept = o
				continue
			}
			if err := s.Cancel(ctx, o, "Its position is being closed."); err != nil {
				return nil, err
			}
			after = append(after, o.ID)
		}
		if cancelled = append(cancelled, after...); kept != nil {
			orders = append(orders, kept)
			continue
		}
		o := &ledger.Order{Deployment: p.Deployment, Closes: true, After: after, Reason: reason, Order: broker.Order{
			ID: s.NewID("ord"), Instrument: p.Instrument, Product: p.Product, Side: broker.SideOf(p.Quantity.Neg()),
			Terms: broker.Terms{Type: broker.Market, Quantity: p.Quantity.Abs()},
		}}
		for _, first := range orders {
			if o.Side == broker.Sell && first.Side == broker.Buy && o.Instrument.Kind.IsOption() && first.Instrument.Underlying == o.Instrument.Underlying {
				o.Needs = append(o.Needs, first.ID)
			}
		}
		orders = append(orders, o)
	}
	// One that is already working to close its position is not placed again.
	return slices.DeleteFunc(orders, func(o *ledger.Order) bool { return o.Status != "" }), nil
}

// closesWhole reports whether an order that was placed to close a position still does just that. The position may have changed since.
func closesWhole(o *ledger.Order, p *ledger.Position) bool {
	return o.Closes && o.Working() && !o.Cancelling && !o.Outlived && o.Remaining().Signed(-o.Side.Sign()).Equal(p.Quantity)
}

// CloseEnded fills at the last price a paper market order that reduces a position and has no later price to wait for. It reports whether it did.
func (s *Sitting) CloseEnded(o *ledger.Order) bool {
	p := s.Position(o.Slot())
	if p == nil || !o.Reduces || o.Type != broker.Market || !paper.Resting(o) || o.Costs != nil || !s.ended(p) {
		return false
	}
	last := p.MarkedAt
	paper.Fill(s.Book, o, o.Remaining(), s.Costs.Slip(p.Mark, o.Side), p.Mark)
	p.MarkedAt = last // The fill is no news of the price.
	return true
}

// ended reports whether a position's instrument has left its market: its replay has no more
// bars, or a feed that answers has long had no price. A future or an option is settled instead.
func (s *Sitting) ended(p *ledger.Position) bool {
	if s.Replays() {
		tape, asked := s.prices.Tapes[p.Instrument.Symbol]
		return asked && (tape == nil || feed.Complete(tape.Series, s.At.Unix()) == tape.Len())
	}
	_, asked := s.prices.quotes[p.Instrument.Key]
	return asked && s.prices.failure == nil && p.Instrument.Expiry == "" && s.Now.Sub(p.MarkedAt.Time()) > endedAfter*time.Second
}
