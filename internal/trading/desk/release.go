package desk

import (
	"context"
	"slices"
	"time"

	"assay/internal/platform/store"
	"assay/internal/trading/broker"
	"assay/internal/trading/broker/paper"
	"assay/internal/trading/ledger"
)

const (
	// sendWithin is how long after it was claimed an order may still reach its broker.
	sendWithin = 45 * time.Second
	// lostAfter is when an order that its broker has never heard of is known not to be on its way.
	lostAfter = 2 * time.Minute
	// unsentFor is how long an order that is ready may go unsent, as when its process died, before its price is too old.
	unsentFor = 2 * time.Minute
)

// Release hands the broker the admitted orders that wait for nothing. The paper broker takes them
// all now. For a live one it claims the oldest, and the Sitting that records the answer claims the next.
func (s *Sitting) Release(ctx context.Context) error {
	for _, o := range s.Open {
		if !o.Unsent() {
			continue
		}
		if s.Mode() == ledger.Live && slices.ContainsFunc(s.errands, func(e errand) bool { return e.kind == placing }) {
			return nil
		}
		ready, err := s.ready(ctx, o)
		if err != nil {
			return err
		}
		if ready && s.Mode() == ledger.Live {
			s.claim(o)
		} else if ready {
			s.rest(o)
		}
	}
	return nil
}

// ready reports whether an unsent order can go now. It ends one that never can.
func (s *Sitting) ready(ctx context.Context, o *ledger.Order) (bool, error) {
	since := o.UpdatedAt
	for _, id := range slices.Concat(o.After, o.Needs) {
		first, err := s.Order(ctx, id)
		if err != nil {
			return false, err
		}
		switch since = max(since, first.UpdatedAt); {
		case o.Closes && first.Status == broker.Unknown && first.Slot() == o.Slot() && (first.Side != o.Side || first.Outlived):
			// It may stay unknown until a person looks, and can take nothing from what is closed.
		case !first.Status.Final():
			s.Set(o, broker.PendingNew, "It is sent once the order "+id+" has ended.")
			return false, nil
		case first.Status != broker.Filled && slices.Contains(o.Needs, id):
			s.Set(o, broker.Cancelled, "It was not sent, since "+id+", which had to be filled first, was "+string(first.Status)+".")
			return false, nil
		}
	}
	// A stop that it waited for may have been filled as it was cancelled, and a reduction must not then open a position.
	if o.Closes || o.Protective || o.Reduces && len(o.After) > 0 {
		o.Quantity = o.Quantity.Min(s.Quantity(o.Slot()).Signed(-o.Side.Sign()).Positive())
	}
	switch state := s.InForce().State; {
	case o.Quantity.IsZero():
		s.Set(o, broker.Cancelled, "Its position was closed before it was sent.")
	case o.Protective:
		return true, nil
	case state == ledger.Halted && !o.Closes, state == ledger.ReduceOnly && !o.Reduces:
		s.Set(o, broker.Cancelled, "The kill switch was set before it was sent.")
	case s.Now.Sub(since.Time()) > unsentFor && !s.Replays():
		s.Set(o, broker.Expired, "Assay stopped before it was sent, and its price is now too old. No broker has heard of it.")
	default:
		return true, nil
	}
	return false, nil
}

// claim makes this process the one that sends an order. From here on nobody else ever does.
func (s *Sitting) claim(o *ledger.Order) {
	e := errand{kind: placing}
	for _, part := range s.Working(func(other *ledger.Order) bool { return other == o || other.ID == o.Partner && other.Unsent() }) {
		part.SentAt, part.Quantity = int64(store.At(s.Now)), o.Quantity
		s.Touch(part)
		e.orders = append(e.orders, part.Order)
	}
	s.errands = append(s.errands, e)
}

// rest gives an order to the paper broker.
func (s *Sitting) rest(o *ledger.Order) {
	o.SentAt = int64(store.At(s.Now))
	s.Set(o, broker.New, "")
	if q, ok := s.dealable(o.Instrument.Key); ok {
		paper.Match(s.Book, o, q, false)
	} else if !s.CloseEnded(o) && !s.Replays() {
		s.Set(o, broker.New, "It waits for a fresh quote: the market is closed, or the feed is stale.")
	}
}

// lapse ends what has waited too long: a held order, and the silence of a process that claimed one.
func (s *Sitting) lapse(ctx context.Context) error {
	for _, o := range s.Open {
		switch {
		case o.Status == broker.Held && s.Now.Sub(o.CreatedAt.Time()) >= HoldFor:
			if err := s.drop(ctx, o.Approval, broker.Expired, "Nobody approved it in time."); err != nil {
				return err
			}
		case o.Status == broker.PendingNew && o.SentAt != 0 && s.Now.Sub(store.Time(o.SentAt).Time()) > sendWithin:
			s.Set(o, broker.Unknown, "Assay stopped while sending it, and is asking the broker.")
		}
	}
	return nil
}
