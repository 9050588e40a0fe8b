package desk

import (
	"context"
	"slices"
	"strings"
	"time"

	"assay/internal/engine/series"
	"assay/internal/platform/fault"
	"assay/internal/platform/store"
	"assay/internal/trading/broker"
	"assay/internal/trading/ledger"
	"assay/internal/trading/money"
)

const (
	// trustedFor is how long after a reconciliation the journal's positions and funds may admit an order.
	trustedFor = 2 * time.Minute
	// positionLag is how long a broker's positions may be behind its fills.
	positionLag = 5 * time.Second
)

// equityDrift is the share by which equity may differ from the broker's, as two requests see two prices.
var equityDrift = money.New(5, -4)

// consult asks a live account's broker something, and applies in a Sitting as much of an answer as there is.
func (d *Desk) consult(ctx context.Context, a *ledger.Account, ask func(broker.Broker) (apply func(*Sitting) error, outage, err error)) (_ *ledger.Account, outage, err error) {
	var apply func(*Sitting) error
	line, outage := d.connect(a)
	if outage == nil {
		if apply, outage, err = ask(line.Broker); err != nil {
			return nil, nil, err
		}
	}
	s, err := d.Do(ctx, a, nil, func(s *Sitting) error {
		if s.PolledAt = store.At(s.Now); outage != nil {
			if s.Problem == "" {
				s.Tell("account.unreachable", s.Label(), "%s", fault.From(outage).Message)
			}
			s.Problem = "The broker could not be read, so these figures may be out of date. " + fault.From(outage).Message
		}
		if apply == nil {
			return nil
		}
		return apply(s)
	})
	if err != nil {
		return nil, nil, err
	}
	return s.Account, outage, nil
}

// statement is all that a broker says of an account.
type statement struct {
	began     time.Time
	positions []broker.Position
	funds     broker.Funds
	orders    asked
	// splits holds those of the instruments whose quantities differ.
	splits map[broker.Key][]series.Action
	// overnight holds the quotes of the positions that have no mark of today, which tell where the day began.
	overnight map[broker.Key]broker.Quote
	// unlisted holds the quotes of the shares that a broker which lists them late has too few of.
	unlisted map[broker.Key]broker.Quote
	// outside holds the symbols that orders other than Assay's have traded.
	outside map[string]bool
}

// Reconcile holds a live account against its broker's orders, positions and funds, and returns it as it then stands.
// A broker that fails is an outage, which is noted on the account, and no error. It is never read as an empty account.
func (d *Desk) Reconcile(ctx context.Context, a *ledger.Account) (_ *ledger.Account, outage, err error) {
	return d.consult(ctx, a, func(b broker.Broker) (_ func(*Sitting) error, outage, err error) {
		// The orders come last, so that every fill which the positions show is among them.
		st := &statement{began: d.Now(), splits: map[broker.Key][]series.Action{}, outside: map[string]bool{}}
		if st.positions, outage = b.Positions(ctx); outage == nil {
			st.funds, outage = b.Funds(ctx)
		}
		if outage != nil {
			// Its fills must still be booked, or no stop would be placed for them.
			apply, _, err := d.poll(ctx, a, b)
			return apply, outage, err
		}
		if st.orders, outage, err = d.ask(ctx, a, b, true); outage != nil || err != nil {
			return nil, outage, err
		}
		st.align(a)
		d.fetchOvernight(ctx, a, b, st)
		st.fetchUnlisted(ctx, a, b)
		return func(s *Sitting) error { return s.reconcile(ctx, st) }, nil, nil
	})
}

// fetchOvernight adds what has happened to the positions since an earlier day: a split if the quantity differs, and otherwise
// the previous close, which after a split may not be adjusted. The statement stands without what cannot be had.
func (d *Desk) fetchOvernight(ctx context.Context, a *ledger.Account, b broker.Broker, st *statement) {
	var unmarked []broker.Instrument
	for _, p := range a.Positions {
		switch slot, today := p.Slot(), a.DayOf(st.began); {
		case !st.quantity(slot).Equal(net(a, slot)) && p.Through < today:
			st.splits[slot.Key], _ = d.Actions(ctx, p.Instrument, p.Through)
		case a.DayOf(p.MarkedAt.Time()) < today:
			unmarked = append(unmarked, p.Instrument)
		}
	}
	st.overnight, _ = b.Quotes(ctx, unmarked)
}

func (st *statement) quantity(slot ledger.Slot) (total money.Decimal) {
	for _, p := range st.positions {
		if p.Instrument.Key == slot.Key && p.Product == slot.Product {
			total = total.Add(p.Quantity)
		}
	}
	return total
}

// net returns what the account and its deployments together hold of a slot's instrument and product.
func net(a *ledger.Account, slot ledger.Slot) (total money.Decimal) {
	for _, p := range a.Positions {
		if p.Instrument.Key == slot.Key && p.Product == slot.Product {
			total = total.Add(p.Quantity)
		}
	}
	return total
}

func (s *Sitting) reconcile(ctx context.Context, st *statement) error {
	if s.Problem = ""; store.At(st.began) < s.SyncedAt {
		return nil // Another process has had a later statement.
	}
	first := s.SyncedAt == 0
	others, err := s.hear(ctx, st.orders)
	if err != nil {
		return err
	}
	for _, r := range others {
		if err := s.stranger(ctx, st, r, first); err != nil {
			return err
		}
	}
	// The fills that were just heard of may have changed where the journal has a share.
	st.align(s.Account)
	moving, err := s.moving(ctx, st.began)
	if err != nil {
		return err
	}
	if err := s.settling(ctx, st, moving); err != nil {
		return err
	}
	all := slices.Clone(st.positions)
	for _, p := range s.Positions {
		all = append(all, broker.Position{Instrument: p.Instrument, Product: p.Product})
	}
	for _, p := range all {
		if other, both := otherListing(p.Instrument.Key, p.Product); !moving[p.Instrument.Key] && (!both || !moving[other]) {
			if err := s.compare(ctx, st, p, first); err != nil {
				return err
			}
		}
	}
	// Fees, interest and transfers show only in the broker's equity. None is a gain or a loss of the day's trading.
	gap := st.funds.Equity.Sub(s.Equity())
	if len(moving) == 0 && gap.Abs().Above(st.funds.Equity.Abs().Mul(equityDrift)) {
		s.Book.Book(broker.Instrument{}, ledger.Slot{}, ledger.Fill{Kind: ledger.Reconciliation, Cash: gap})
		s.Today.Equity = s.Today.Equity.Add(gap)
	}
	s.Funds, s.SyncedAt = st.funds, store.At(st.began)
	return nil
}

// moving returns the instruments whose positions the broker may see differently only because an order is in flight.
func (s *Sitting) moving(ctx context.Context, began time.Time) (map[broker.Key]bool, error) {
	recent, err := ledger.SelectFills(ctx, s.Tx, `account_id = $1 AND id >= $2`, s.ID, store.FirstID("fil", began.Add(-positionLag)))
	moving := map[broker.Key]bool{}
	for _, f := range append(recent, s.Fills...) {
		if f.Kind == ledger.Trade {
			moving[broker.Key{Symbol: f.Symbol, Exchange: f.Exchange}] = true
		}
	}
	for _, o := range s.Open {
		if o.SentAt != 0 && !o.Outlived && (o.BrokerID == "" || o.Status == broker.Unknown || o.SentAt >= int64(store.At(began.Add(-positionLag)))) {
			moving[o.Instrument.Key] = true
		}
	}
	return moving, err
}

// stranger deals with a report that is about no open order: one that has ended here, or one that Assay did not place.
func (s *Sitting) stranger(ctx context.Context, st *statement, r broker.Report, first bool) error {
	// The account is compared as an expression, or SQLite would read all of its orders through that index.
	ids, err := store.Select[string](ctx, s.Tx, `SELECT id FROM orders WHERE id = $2 AND account_id = $1
		UNION SELECT id FROM orders WHERE broker_id = $3 AND broker_id <> '' AND account_id || '' = $1`, s.ID, r.ID, r.BrokerID)
	if err == nil && len(ids) == 0 && r.ID != "" {
		// A broker that keeps only the end of an id lists only the day's orders.
		ids, err = store.Select[string](ctx, s.Tx, `SELECT id FROM orders WHERE account_id = $1 AND id >= $2 AND broker_id = ''`, s.ID, store.FirstID("ord", s.Now.AddDate(0, 0, -2)))
		ids = slices.DeleteFunc(ids, func(id string) bool { return !strings.HasSuffix(id, r.ID) })
	}
	if err != nil {
		return err
	}
	if len(ids) > 0 {
		o, err := s.Order(ctx, ids[0])
		if err != nil {
			return err
		}
		return s.apply(ctx, o, r)
	}
	if slices.ContainsFunc(s.Open, func(o *ledger.Order) bool {
		return o.Status == broker.PendingNew && o.SentAt != 0 && o.Instrument.Key == r.Instrument.Key
	}) {
		return nil // It may be the one whose answer is on its way.
	}
	if r.Filled.Sign() > 0 {
		st.outside[r.Instrument.Symbol] = true
	}
	incident := Incident{Kind: OutsideOrder, Subject: r.BrokerID, likeness: likeness(r.Order)}
	if first && r.Status.Final() {
		// What was done before Assay had the account is no news.
		incident.ResolvedAt, incident.Note = store.At(s.Now), "It had ended before the account was added."
	}
	return s.Report(ctx, incident, "The broker has the order %s (%s, %s), which is not in Assay's journal.", r.BrokerID, describe(r.Order), r.Status)
}
