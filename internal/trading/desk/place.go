package desk

import (
	"cmp"
	"context"
	"time"

	"assay/internal/platform/access"
	"assay/internal/platform/fault"
	"assay/internal/platform/verb"
	"assay/internal/trading/broker"
	"assay/internal/trading/guard"
	"assay/internal/trading/ledger"
	"assay/internal/trading/money"
)

// Submission is a call that places orders.
type Submission struct {
	Account *ledger.Account
	// Instruments are those that it may order.
	Instruments []broker.Instrument
	// Asked is what the call asks for, by which a repeat is known. It is nil
	// for a call that aims at a position, which does no harm when repeated.
	Asked any
	// Products holds the product of each order for which the call names one. One that is left out follows
	// what is held, which the first call may have changed, so it is no part of Asked and is like any.
	Products []string
	// Draft makes the orders, under the account's lock. They are sent in this order.
	Draft func(s *Sitting) ([]*ledger.Order, error)
	// Sized says that Draft goes by the positions. A live account's are then read from its broker first.
	Sized bool
	// Overrides lets orders that reduce a position through a halt.
	Overrides bool
}

// Submit takes a call's orders down the order path. They are admitted together or not at all.
// Reply is told whether they are those of an earlier call, which this one repeats.
func Submit[Out any](ctx context.Context, d *Desk, call *verb.Call, sub Submission, reply func(orders []*ledger.Order, duplicate bool) Out) (out Out, err error) {
	trust := trustedFor
	if sub.Sized {
		trust = 0
	}
	a, prices, err := d.ready(ctx, sub.Account, trust, sub.Instruments)
	if err != nil {
		return out, err
	}
	duplicate := false
	return Commit(ctx, d, call, a, prices, func(s *Sitting) (orders []*ledger.Order, err error) {
		if err := s.Visible(call); err != nil {
			return nil, err
		}
		var mark string
		var earlier []*ledger.Order
		if sub.Asked != nil {
			if mark, earlier, err = s.repeated(ctx, call, sub); err != nil {
				return nil, err
			}
		}
		if duplicate = len(earlier) > 0 && !call.Keyed; duplicate {
			return earlier, nil
		}
		if orders, err = sub.Draft(s); err != nil || len(orders) == 0 {
			// With the broker out of reach, that there is nothing to do is not known.
			return nil, cmp.Or(err, s.blind())
		}
		s.Number(orders)
		orders[0].Print = mark
		for _, o := range orders {
			o.Owner, o.Session = call.Caller.Owner(), call.Session
		}
		added, err := s.Judge(guard.Request{Orders: orders, Credential: call.Caller.KeyID, Overrides: sub.Overrides, Refuse: s.hides(call)})
		if err != nil {
			return nil, err
		}
		if why := s.needsApproval(orders, added, len(earlier) > 0); why != "" {
			return orders, s.hold(ctx, call, orders, why)
		}
		s.Journal(orders)
		return orders, nil
	}, func(orders []*ledger.Order) Out { return reply(orders, duplicate) })
}

// Overrides reports whether a caller may close positions through a halt. An admin could lift it anyway, and should not have to in order to get out.
func Overrides(call *verb.Call) bool { return call.Caller.Can(access.Administer) && !call.Caller.Token }

// Ready returns an account and its prices, fit for placing orders. A live account
// that has not lately been held against its broker is so first.
func (d *Desk) Ready(ctx context.Context, a *ledger.Account, more ...broker.Instrument) (*ledger.Account, *Prices, error) {
	return d.ready(ctx, a, trustedFor, more)
}

func (d *Desk) ready(ctx context.Context, a *ledger.Account, trust time.Duration, more []broker.Instrument) (_ *ledger.Account, prices *Prices, err error) {
	var outage error
	if a.Mode() == ledger.Live && (a.Problem != "" || d.Now().Sub(a.SyncedAt.Time()) > trust) {
		if a, outage, err = d.Reconcile(ctx, a); err != nil {
			return nil, nil, err
		}
	}
	if prices, err = d.Prices(ctx, a, more...); err != nil {
		return nil, nil, err
	}
	prices.outage = outage
	return a, prices, nil
}

// hides returns the refusal for an order whose fill would show a price that the call's as_of hides.
func (s *Sitting) hides(call *verb.Call) error {
	if s.Replays() || !call.AsOf.Hides(s.Day()) {
		return nil
	}
	return HiddenPresent(call)
}

// HiddenPresent is the refusal to show present prices to a call with an as_of.
func HiddenPresent(call *verb.Call) error {
	return fault.Forbidden("hidden_by_as_of",
		"Present prices are after %s, the as_of in force. Use a replay account, or a session and a workspace without an as_of or a holdout.", call.AsOf)
}

// Number gives ids to those of a batch of new orders that have none yet.
func (s *Sitting) Number(orders []*ledger.Order) {
	for _, o := range orders {
		if o.ID == "" {
			o.ID = s.NewID("ord")
		}
		o.Batch = orders[0].ID
	}
}

// Judge holds orders to what the broker can do and to the guards, and returns the value of those that add risk.
func (s *Sitting) Judge(r guard.Request) (money.Decimal, error) {
	if s.Mode() == ledger.Live {
		line, err := s.desk.connect(s.Account)
		for i := 0; i < len(r.Orders) && err == nil; i++ {
			err = line.Broker.Check(r.Orders[i].Order)
		}
		if err != nil {
			return money.Decimal{}, err
		}
	}
	r.Quote, r.Refuse = s.Quote, cmp.Or(r.Refuse, s.blind())
	return guard.Judge(s.Book, r)
}

// blind returns the refusal for a live account whose broker could not be read just now, or nil.
func (s *Sitting) blind() error {
	if s.prices.outage == nil {
		return nil
	}
	return fault.Unavailable("broker_unavailable", "The guard position_data refuses this order: the account's positions and funds could not be read. %s",
		fault.From(s.prices.outage).Message).With("guard", "position_data").Because(s.prices.outage)
}

// Journal records admitted orders. They go to the broker when the Sitting next releases.
func (s *Sitting) Journal(orders []*ledger.Order) {
	for _, o := range orders {
		s.Add(o, broker.PendingNew, "")
	}
}

// PlaceOwn places orders that Assay itself has decided on, and which need no approval. Those that the guards refuse
// are kept as rejected, so that the refusal can be seen. It returns that refusal.
func (s *Sitting) PlaceOwn(orders ...*ledger.Order) *fault.Error {
	s.Number(orders)
	if _, err := s.Judge(guard.Request{Orders: orders}); err != nil {
		refusal := fault.From(err)
		for _, o := range orders {
			s.Add(o, broker.Rejected, refusal.Message)
		}
		return refusal
	}
	s.Journal(orders)
	return nil
}
