package desk

import (
	"context"
	"slices"
	"strings"
	"time"

	"assay/internal/platform/store"
	"assay/internal/trading/broker"
	"assay/internal/trading/ledger"
	"assay/internal/trading/money"
)

// cancelAgainAfter is how long a cancel may go without effect before it is repeated.
const cancelAgainAfter = 5 * time.Second

// apply brings an order up to a broker's report. A report that is repeated, or older than one already applied, changes nothing.
func (s *Sitting) apply(ctx context.Context, o *ledger.Order, r broker.Report) error {
	if o.Status == broker.Unknown {
		o.Outlived = false
		if err := s.closeIncident(ctx, o); err != nil {
			return err
		}
	}
	found := o.BrokerID == ""
	if found {
		o.BrokerID = r.BrokerID
		s.Touch(o)
	}
	// An answer from before the change may show terms that the order had then and is now to have again.
	if o.Change != nil && o.Change.Became(o.Terms, r.Terms) && (s.askedAt >= o.UpdatedAt || r.Status.Final()) {
		o.Terms, o.Change = *o.Change, nil
		s.Touch(o)
	}
	more := r.Filled.Sub(o.Filled)
	if more.Sign() < 0 || more.Sign() > 0 && r.AveragePrice.Sign() <= 0 {
		return nil // It is behind the journal, or has a fill whose price is still to come.
	}
	if more.Sign() > 0 {
		if err := s.fill(ctx, o, r, more); err != nil {
			return err
		}
	}
	switch {
	case found && o.Status.Final() && r.Status != broker.Rejected:
		s.Set(o, r.Status, "The broker has it after all.")
		return s.Report(ctx, Incident{Kind: LateOrder, Subject: o.ID}, "The order %s (%s) had been given up as never placed, and the broker has it after all.", o.ID, describe(o.Order))
	case o.Status.Final():
		if more.Sign() > 0 && !o.Quantity.Above(o.Filled) {
			s.Set(o, broker.Filled, "")
		}
	case r.Status.Final():
		s.Set(o, r.Status, r.Message)
	default:
		s.stillWorking(o, r, found)
	}
	return nil
}

// fill books the part of an order that a report shows to be newly filled, at the price that gives the broker's mean.
func (s *Sitting) fill(ctx context.Context, o *ledger.Order, r broker.Report, more money.Decimal) error {
	if more.Above(o.Remaining()) {
		err := s.Report(ctx, Incident{Kind: Overfill, Subject: o.ID}, "The broker has filled %s of the order %s (%s), which is more than was asked.", r.Filled, o.ID, describe(o.Order))
		if err != nil {
			return err
		}
	}
	price := r.Filled.Mul(r.AveragePrice).Sub(o.Filled.Mul(o.AveragePrice)).Div(more, money.MeanPlaces)
	if price.Sign() <= 0 {
		price = r.AveragePrice // The broker's rounding of its mean has swamped a small fill.
	}
	s.Execute(o, more, price, money.Decimal{}, price)
	// The real fee reaches the account with the broker's funds, so this only moves cash within it. That on a purchase of coins is taken in coins.
	if sleeve := s.Sleeves[o.Deployment]; sleeve != nil && (o.Instrument.Kind != broker.Crypto || o.Side == broker.Sell) {
		fee := sleeve.Assumed.Fee(o.Instrument.Value(more, price))
		sleeve.Cash, sleeve.Fees = sleeve.Cash.Sub(fee), sleeve.Fees.Add(fee)
	}
	return nil
}

// stillWorking notes that the broker is working an order, and chases a cancel or a change that has had no effect.
func (s *Sitting) stillWorking(o *ledger.Order, r broker.Report, found bool) {
	waited := s.Now.Sub(o.UpdatedAt.Time())
	message := o.Message
	if found || o.Status == broker.Unknown {
		if message = ""; o.Type.HasTrigger() && o.ForTheDay() {
			message = "The broker ends this stop with the session. To keep it, place it again each day."
		}
	}
	if o.Change != nil && waited > lostAfter {
		o.Terms, o.Change, message = r.Terms, nil, "The broker did not make the change as asked. These are its terms."
	}
	if o.Cancelling && (found || waited > cancelAgainAfter) {
		s.errands, o.UpdatedAt = append(s.errands, errand{cancelling, []broker.Order{o.Order}}), store.At(s.Now)
		s.Touch(o)
	}
	s.Set(o, workingStatus(o), message)
}

// asked is what a broker said of an account's orders.
type asked struct {
	// at is when the question was put, and about the orders that it named.
	at      time.Time
	about   []broker.Order
	reports []broker.Report
	// all says that the question was part of a reconciliation.
	all    bool
	broker broker.Broker
}

func (d *Desk) ask(ctx context.Context, a *ledger.Account, b broker.Broker, all bool) (q asked, outage, err error) {
	q = asked{at: d.Now(), all: all, broker: b}
	open, err := ledger.OpenOrders(ctx, d.DB, a.ID)
	if err != nil {
		return q, nil, err
	}
	for _, o := range open {
		if o.SentAt != 0 {
			q.about = append(q.about, o.Order)
		}
	}
	if all || len(q.about) > 0 {
		q.reports, outage = b.Orders(ctx, q.about, all)
	}
	return q, outage, nil
}

func matches(o *ledger.Order, r broker.Report) bool {
	return r.ID != "" && strings.HasSuffix(o.ID, r.ID) || r.BrokerID != "" && r.BrokerID == o.BrokerID
}

// hear applies a broker's reports to the open orders, and returns those that are about no open order.
func (s *Sitting) hear(ctx context.Context, q asked) (others []broker.Report, err error) {
	open, heard := s.Open, map[string]bool{}
	s.askedAt = store.At(q.at)
	for _, r := range q.reports {
		i := slices.IndexFunc(open, func(o *ledger.Order) bool { return o.SentAt != 0 && matches(o, r) })
		if i < 0 {
			others = append(others, r)
			continue
		}
		heard[open[i].ID] = true
		if err := s.apply(ctx, open[i], r); err != nil {
			return nil, err
		}
	}
	for _, sent := range q.about {
		if i := slices.IndexFunc(open, func(o *ledger.Order) bool { return o.ID == sent.ID }); i >= 0 && !heard[sent.ID] && open[i].BrokerID == sent.BrokerID {
			if err := s.unheard(ctx, open[i], q); err != nil {
				return nil, err
			}
		}
	}
	return others, nil
}

// unheard deals with an order that was sent, and that its broker says nothing of.
func (s *Sitting) unheard(ctx context.Context, o *ledger.Order, q asked) error {
	// The question must have been put after the last moment at which the order could arrive.
	sent := store.Time(o.SentAt).Time()
	late, identified := q.at.Sub(sent) > lostAfter, q.broker.Identifies(o.Order)
	switch {
	case o.BrokerID == "" && identified && late:
		s.Set(o, broker.Rejected, "It never reached the broker. It was not sent again; place it anew if it is still wanted.")
	case late, o.Status == broker.Unknown && o.BrokerID == "" && !identified:
		if q.all && !o.Outlived && o.BrokerID != "" && o.ForTheDay() && q.at.After(broker.Hours(o.Instrument.Exchange).Next(sent).Close) {
			o.Outlived = true
			s.Touch(o)
		}
		s.Set(o, broker.Unknown, "The broker cannot say what became of it. It counts against the limits until a person resolves it; do not place it again.")
		return s.Report(ctx, Incident{Kind: UnknownOrder, Subject: o.ID},
			"The broker cannot say what became of the order %s (%s), sent at %s. Look it up there, and resolve it.",
			o.ID, describe(o.Order), sent.Format(time.RFC3339))
	}
	return nil
}

// Poll asks a live account's broker after its open orders, and returns the account as it then stands.
// A broker that fails is an outage, which is noted on the account until it is reconciled, and no error.
func (d *Desk) Poll(ctx context.Context, a *ledger.Account) (_ *ledger.Account, outage, err error) {
	return d.consult(ctx, a, func(b broker.Broker) (func(*Sitting) error, error, error) { return d.poll(ctx, a, b) })
}

func (d *Desk) poll(ctx context.Context, a *ledger.Account, b broker.Broker) (apply func(*Sitting) error, outage, err error) {
	q, outage, err := d.ask(ctx, a, b, false)
	if outage != nil || err != nil {
		return nil, outage, err
	}
	return func(s *Sitting) error {
		_, err := s.hear(ctx, q)
		return err
	}, nil, nil
}
