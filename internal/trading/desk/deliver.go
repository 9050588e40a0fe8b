package desk

import (
	"context"
	"slices"
	"time"

	"assay/internal/platform/fault"
	"assay/internal/platform/store"
	"assay/internal/trading/broker"
	"assay/internal/trading/ledger"
)

// errand is one request of a live broker.
type errand struct {
	kind errandKind
	// orders is one order, or a stop and its target.
	orders []broker.Order
}

type errandKind uint8

const (
	placing errandKind = iota
	cancelling
	modifying
)

// Deliver runs the Sitting's errands and any that their answers lead to, recording each answer. What it
// cannot finish is in the journal, where a worker finds it. It must not be called before the commit.
func (s *Sitting) Deliver(ctx context.Context) { s.deliver(ctx, s.desk.recordAlone) }

// recording writes one answer of a broker. If nothing is left to ask, it returns every order that was answered for, as it now stands.
type recording func(tx *store.Tx) (settled []*ledger.Order, err error)

func (d *Desk) recordAlone(ctx context.Context, record recording) error {
	return d.DB.Write(ctx, func(tx *store.Tx) error {
		_, err := record(tx)
		return err
	})
}

// reserve takes in the Sitting's own transaction the turn of an order that will be sent as soon as that has committed.
func (s *Sitting) reserve(ctx context.Context) (err error) {
	if len(s.errands) == 0 || s.errands[0].kind != placing {
		return nil
	}
	if line, unreachable := s.desk.connect(s.Account); unreachable == nil {
		if paced, ok := line.Broker.(broker.Pacer); ok {
			s.turn, err = s.desk.Client.Reserve(ctx, s.Tx, paced.PlacingRates())
		}
	}
	return err
}

// deliver is Deliver, with commit running the transaction of each answer.
func (s *Sitting) deliver(ctx context.Context, commit func(context.Context, recording) error) {
	var answered []*ledger.Order
	// A caller who leaves must not turn an answer into an unknown order, and a full disk must not lose it.
	ctx = store.Urgently(context.WithoutCancel(ctx))
	d, confirm := s.desk, false
	for queue := s.errands; len(queue) > 0; queue = queue[1:] {
		e := queue[0]
		reports, outcome := d.run(s.turn.For(ctx), s.Account, e)
		s.turn, confirm = nil, confirm || e.kind != placing || outcome != nil && !broker.Refused(outcome)
		var next *Sitting
		err := commit(ctx, func(tx *store.Tx) (_ []*ledger.Order, err error) {
			next, err = d.Sit(ctx, tx, s.Account, nil, func(s *Sitting) error { return s.record(ctx, e, reports, outcome) })
			if err != nil || confirm || len(queue)+len(next.errands) > 1 {
				return nil, err
			}
			return slices.Concat(answered, next.answered), nil
		})
		if err != nil {
			d.Log.Error("could not record a broker's answer", "order_id", e.orders[0].ID, "error", fault.Cause(err))
			continue
		}
		answered, queue = append(answered, next.answered...), append(queue, next.errands...)
	}
	if s.errands = nil; !confirm {
		return
	}
	if _, _, err := d.Poll(ctx, s.Account); err != nil {
		d.Log.Error("could not ask a broker after its orders", "account_id", s.ID, "error", fault.Cause(err))
	}
}

var errLate = &broker.Refusal{Fault: fault.Unavailable("broker_unavailable", "It could not be sent in time, and no broker has heard of it.")}

func (d *Desk) run(ctx context.Context, a *ledger.Account, e errand) ([]broker.Report, error) {
	line, err := d.connect(a)
	if err != nil {
		return nil, &broker.Refusal{Fault: fault.From(err)}
	}
	o := e.orders[0]
	switch e.kind {
	case cancelling:
		return nil, line.Broker.Cancel(ctx, o)
	case modifying:
		ctx, cancel := context.WithTimeout(ctx, sendWithin)
		defer cancel()
		return nil, line.Broker.Modify(ctx, o)
	default:
	}
	// Past this deadline the order may be declared lost, so it must not be on its way then.
	left := sendWithin - d.Now().Sub(store.Time(o.SentAt).Time())
	if left <= 0 {
		return nil, errLate
	}
	ctx, cancel := context.WithTimeout(ctx, left)
	defer cancel()
	if len(e.orders) == 2 {
		return line.Broker.(broker.Bracketer).PlaceBracket(ctx, o, e.orders[1])
	}
	report, err := line.Broker.Place(ctx, o)
	return []broker.Report{report}, err
}

// record applies the answer to an errand.
func (s *Sitting) record(ctx context.Context, e errand, reports []broker.Report, outcome error) error {
	for i, sent := range e.orders {
		o, err := s.Order(ctx, sent.ID)
		if err != nil {
			return err
		}
		s.answered = append(s.answered, o)
		why := ""
		if outcome != nil {
			why = fault.From(outcome).Message
		}
		switch {
		case e.kind == placing && outcome == nil:
			err = s.apply(ctx, o, reports[i])
		case o.Status.Final(), e.kind == placing && o.BrokerID != "":
			// A poll has been quicker than the answer.
		case e.kind == placing && broker.Refused(outcome):
			s.Set(o, broker.Rejected, why)
		case e.kind == placing:
			s.Set(o, broker.Unknown, why+" The order may have been placed, so do not place it again; Assay is asking the broker.")
		case e.kind == modifying && broker.Refused(outcome):
			o.Change = nil
			s.Set(o, workingStatus(o), "The change was refused. "+why)
		case outcome != nil:
			s.Set(o, o.Status, why)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// workingStatus returns the status of an order that its broker is known to be working.
func workingStatus(o *ledger.Order) broker.Status {
	switch {
	case o.Cancelling:
		return broker.PendingCancel
	case o.Change != nil:
		return broker.PendingReplace
	case o.Filled.Sign() > 0:
		return broker.PartiallyFilled
	}
	return broker.New
}

const (
	// followFor is how long a call waits for orders that are sent only once others have ended.
	followFor   = 3 * time.Second
	followEvery = 150 * time.Millisecond
)

// follow returns some orders as they now stand.
func (d *Desk) follow(ctx context.Context, a *ledger.Account, orders []*ledger.Order) ([]*ledger.Order, error) {
	for began, polls := time.Now(), 0; ; polls++ {
		for i, o := range orders {
			latest, err := ledger.GetOrder(ctx, d.DB, o.ID)
			if err != nil {
				return orders, err
			}
			orders[i] = latest
		}
		if !slices.ContainsFunc(orders, (*ledger.Order).Unsent) || time.Since(began) > followFor {
			return orders, nil
		}
		time.Sleep(time.Duration(polls) * followEvery)
		if _, outage, err := d.Poll(ctx, a); err != nil || outage != nil {
			return orders, err
		}
	}
}
