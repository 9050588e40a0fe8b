package broker_test

import (
	"testing"

	"assay/internal/trading/broker"
	"assay/internal/trading/broker/brokertest"
	"assay/internal/trading/desk"
	"assay/internal/trading/ledger"
	"assay/internal/trading/money"
)

func TestATrimIsNotSentOnceTheStopThatItWaitedForHasClosedThePosition(t *testing.T) {
	t.Parallel()
	v, ctx := live(t, "alpaca"), t.Context()
	v.until(v.place("BUY", 10), "status", "filled")
	stop := v.place("SELL", 10, "price_type", "SL-M", "trigger_price", 90)
	v.Do(func(s *brokertest.State) {
		s.OnCancel = func(s *brokertest.State, o *brokertest.Order) { s.Fill(o, o.Left(), money.Int(90)) }
	})
	d := v.Desk()
	a, err := ledger.Get(ctx, d.DB, v.Broker.Account)
	if err != nil {
		t.Fatal(err)
	}
	// This is how a deployment trims a position that has a stop.
	trim := &ledger.Order{Reduces: true, After: []string{stop}}
	if _, err = d.Do(ctx, a, nil, func(s *desk.Sitting) error {
		o, err := s.Order(ctx, stop)
		if err != nil {
			return err
		}
		trim.Order = broker.Order{Instrument: o.Instrument, Product: o.Product, Side: broker.Sell, Terms: broker.Terms{Type: broker.Market, Quantity: money.Int(4)}}
		s.Number([]*ledger.Order{trim})
		s.Journal([]*ledger.Order{trim})
		return s.Cancel(ctx, o, "The position is being trimmed.")
	}); err != nil {
		t.Fatal(err)
	}
	v.until(trim.ID, "status", "cancelled")
	v.agrees(2, "0")
}
