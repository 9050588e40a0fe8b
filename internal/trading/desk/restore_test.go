package desk_test

import (
	"testing"
	"time"

	"assay/internal/platform/store"
	"assay/internal/trading/broker"
	"assay/internal/trading/broker/brokertest"
	"assay/internal/trading/desk"
	"assay/internal/trading/money"
	"assay/internal/trading/tradingtest"
)

func TestARestoredInstallSendsNothingThatTheLostOneMayHaveSent(t *testing.T) {
	tradingtest.EachDatabase(t, func(t *testing.T, w *tradingtest.World) {
		type args = tradingtest.Args
		b := w.Live(t, "alpaca", args{"approval_threshold": 0})
		held := w.Agent.Call(t, "place_order", tradingtest.Order(b.Account, "BUY", 5, "AAPL"))
		if err := w.Desk().DB.Write(t.Context(), func(tx *store.Tx) error {
			// The lost install had it approved, and sent it.
			b.Do(func(s *brokertest.State) {
				s.Accept(broker.Order{
					ID: held.Text("order_id"), Instrument: b.Listed[0], Product: broker.Delivery, Side: broker.Buy, Terms: broker.Terms{Type: broker.Market, Quantity: money.Int(5)},
				}, w.Now())
			})
			return desk.Restored(t.Context(), tx, w.Now())
		}); err != nil {
			t.Fatal(err)
		}
		w.Pass(time.Second)
		tradingtest.Expect(t, w.Agent.Call(t, "list_approvals", nil), "approvals.0.state", "expired")
		w.Agent.Refused(t, "place_order", tradingtest.Order(b.Account, "BUY", 1, "AAPL"), 409, "trading_halted")
		tradingtest.Expect(t, w.Agent.Call(t, "get_order_status", args{"order_id": held.Text("order_id")}), "status", "filled", "filled_quantity", "5")
		tradingtest.Expect(t, w.Agent.Call(t, "list_incidents", nil), "incidents.0.kind", "late_order", "incidents.1", nil)
		if w.CheckBooks(t, b.Account); b.Count() != 1 {
			t.Errorf("the broker has %d orders", b.Count())
		}
	})
}
