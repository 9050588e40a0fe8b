package desk

import (
	"context"

	"assay/internal/platform/store"
	"assay/internal/trading/broker"
	"assay/internal/trading/ledger"
	"assay/internal/trading/money"
)

// settlingSessions is how many sessions after their purchase shares may be unsettled: one, and two holidays that the calendar may lack.
const settlingSessions = 3

// fetchUnlisted adds the quotes of the shares that may be unsettled, since the broker's positions have no price for them.
func (st *statement) fetchUnlisted(ctx context.Context, a *ledger.Account, b broker.Broker) {
	if _, late := b.(broker.LateLister); !late {
		return
	}
	var short []broker.Instrument
	for _, p := range a.Positions {
		if p.Product == broker.Delivery && net(a, p.Slot()).Above(st.quantity(p.Slot())) {
			short = append(short, p.Instrument)
		}
	}
	st.unlisted, _ = b.Quotes(ctx, short) // Without them the marks stay as they are.
}

// settling adds to moving the shares of which a broker lacks no more than Assay has bought lately, if it is one
// that lists them late and nobody else has traded them. Believing the journal is safe: a delivery sale cannot open a short in India.
// It adds their worth to the broker's equity, which lacks them too.
func (s *Sitting) settling(ctx context.Context, st *statement, moving map[broker.Key]bool) error {
	if _, late := st.orders.broker.(broker.LateLister); !late {
		return nil
	}
	for _, p := range s.Positions {
		slot := ledger.Slot{Key: p.Instrument.Key, Product: p.Product}
		missing := net(s.Account, slot).Sub(st.quantity(slot))
		other, both := otherListing(slot.Key, slot.Product)
		if both {
			twin := ledger.Slot{Key: other, Product: slot.Product}
			missing = missing.Add(net(s.Account, twin)).Sub(st.quantity(twin))
		}
		if p.Product != broker.Delivery || missing.Sign() <= 0 || st.outside[slot.Symbol] {
			continue
		}
		hours := broker.Hours(slot.Exchange)
		since := hours.LastOpen(st.began)
		for range settlingSessions {
			since = hours.Before(since).Open
		}
		fills, err := ledger.SelectFills(ctx, s.Tx, `account_id = $1 AND id >= $2`, s.ID, store.FirstID("fil", since))
		if err != nil {
			return err
		}
		var bought money.Decimal
		for _, f := range fills {
			if f.Kind == ledger.Trade && f.Symbol == slot.Symbol && f.Product == slot.Product {
				bought = bought.Add(f.Change.Positive())
			}
		}
		if missing.Above(bought) {
			continue
		}
		if q := st.unlisted[slot.Key]; q.Last.Sign() > 0 {
			s.Mark(p, q)
		}
		if !moving[slot.Key] && !moving[other] {
			st.funds.Equity = st.funds.Equity.Add(p.Instrument.Value(missing, p.Mark))
		}
		moving[slot.Key] = true
	}
	return nil
}
