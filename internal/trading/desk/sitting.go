package desk

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"assay/internal/platform/notify"
	"assay/internal/platform/outbound"
	"assay/internal/platform/store"
	"assay/internal/platform/verb"
	"assay/internal/trading/broker"
	"assay/internal/trading/ledger"
)

// Sitting is one transaction on a locked account, with the prices that were fetched for it.
type Sitting struct {
	*ledger.Book
	// Pinned holds quotes that stand in for the feed's while a deployment trades on its own bars.
	Pinned map[broker.Key]broker.Quote

	desk   *Desk
	prices *Prices
	// errands are what the broker is to be asked once the transaction is durable.
	errands []errand
	// turn is the first errand's under the broker's rates, if that has been taken.
	turn *outbound.Reservation
	// askedAt is when the broker was asked for the reports that it hears.
	askedAt store.Time
	// answered are the orders whose broker's answers it has recorded.
	answered []*ledger.Order
	notices  []notify.Notice
}

// Sit locks an account, brings it up to the prices, runs change, and stores the
// result. The caller runs the Sitting's Deliver once the transaction has committed.
func (d *Desk) Sit(ctx context.Context, tx *store.Tx, a *ledger.Account, prices *Prices, change func(*Sitting) error) (*Sitting, error) {
	book, err := ledger.Lock(ctx, tx, a.Org, a.ID, d.Now())
	if err != nil {
		return nil, err
	}
	if prices == nil {
		prices = new(Prices)
	}
	s := &Sitting{Book: book, desk: d, prices: prices}
	for _, step := range []func(context.Context) error{s.catchUp, s.lapse, func(context.Context) error { return change(s) }, s.Release, s.announce} {
		if err := step(ctx); err != nil {
			return nil, err
		}
	}
	s.schedule()
	return s, s.Save(ctx)
}

// Do is Sit in a transaction of its own, followed by Deliver.
func (d *Desk) Do(ctx context.Context, a *ledger.Account, prices *Prices, change func(*Sitting) error) (s *Sitting, err error) {
	err = d.DB.Write(ctx, func(tx *store.Tx) error {
		s, err = d.Sit(ctx, tx, a, prices, change)
		return err
	})
	if err == nil {
		s.Deliver(ctx)
	}
	return s, err
}

// Commit is a call's one write to an account. Change returns the orders that the reply is about. On a
// live account it goes on to the broker, and reply then sees those orders as the broker has left them.
func Commit[Out any](ctx context.Context, d *Desk, call *verb.Call, a *ledger.Account, prices *Prices,
	change func(*Sitting) ([]*ledger.Order, error), reply func([]*ledger.Order) Out,
) (out Out, err error) {
	var s *Sitting
	var orders []*ledger.Order
	write := func(tx *store.Tx) (out Out, err error) {
		s, err = d.Sit(ctx, tx, a, prices, func(s *Sitting) (err error) {
			// A grant may have been withdrawn since the account was read.
			if !s.Reaches(call.Caller) {
				return ledger.NoAccount(a.ID)
			}
			orders, err = change(s)
			return err
		})
		if err != nil {
			return out, err
		}
		return reply(orders), s.reserve(ctx)
	}
	if a.Mode() == ledger.Paper {
		return verb.Commit(ctx, call, write)
	}
	if out, err = verb.CommitEarly(ctx, call, write); err != nil || len(s.errands) == 0 {
		return out, err
	}
	ctx = context.WithoutCancel(ctx)
	replied := false
	s.deliver(ctx, func(ctx context.Context, record recording) error {
		err := verb.CommitLast(ctx, call, func(tx *store.Tx) (Out, bool, error) {
			settled, err := record(tx)
			if replied = len(settled) > 0 && slices.Equal(IDs(settled), IDs(orders)); replied {
				out = reply(settled)
			}
			return out, replied, err
		})
		if err == nil || !replied {
			return err
		}
		replied = false // The answer matters more than the event.
		return d.recordAlone(ctx, record)
	})
	if replied {
		return out, nil
	}
	orders, err = d.follow(ctx, s.Account, orders)
	return reply(orders), err
}

// Tell queues a notice about the account.
func (s *Sitting) Tell(kind string, data any, format string, args ...any) {
	s.notices = append(s.notices, notify.Notice{
		Type: kind, Org: s.Org, Workspace: s.Workspace, Data: data,
		Text: fmt.Sprintf("%s account %s: ", strings.ToUpper(string(s.Mode())), s.Name) + fmt.Sprintf(format, args...),
	})
}

// announce stores the notices, with one for each fill. A replay's fills are history, and nobody is told of them.
func (s *Sitting) announce(ctx context.Context) error {
	if len(s.desk.Notices.Channels(s.Org)) == 0 {
		return nil
	}
	for _, f := range s.Fills {
		if f.Kind == ledger.Trade && !s.Replays() {
			data := struct {
				ledger.Label
				ledger.Fill
			}{s.Label(), f}
			s.Tell("order.filled", data, "%s %s %s at %s.", broker.SideOf(f.Change), f.Change.Abs(), f.Symbol, f.Price)
		}
	}
	for _, n := range s.notices {
		if err := s.desk.Notices.Send(ctx, s.Tx, n); err != nil {
			return err
		}
	}
	return nil
}

// Working returns the open orders that meet a condition.
func (s *Sitting) Working(where func(*ledger.Order) bool) []*ledger.Order {
	return slices.DeleteFunc(slices.Clone(s.Open), func(o *ledger.Order) bool { return !where(o) })
}

// IDs returns the ids of some orders.
func IDs(orders []*ledger.Order) (ids []string) {
	for _, o := range orders {
		ids = append(ids, o.ID)
	}
	return ids
}
