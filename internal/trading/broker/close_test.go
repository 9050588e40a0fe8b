package broker_test

import (
	"testing"

	"assay/internal/trading/broker"
	"assay/internal/trading/broker/brokertest"
	"assay/internal/trading/money"
)

// closingSlowly returns an account that holds 10 shares, and the order that is working to close them.
func closingSlowly(t *testing.T) (v *venue, closing string) {
	t.Parallel()
	v = live(t, "alpaca")
	v.until(v.place("BUY", 10), "status", "filled")
	v.Do(slow)
	return v, v.call("close_all_positions", nil).Text("order_id")
}

func TestClosingAgainClosesWhatAPositionHasGrownTo(t *testing.T) {
	v, first := closingSlowly(t)
	v.Do(func(s *brokertest.State) { s.Trade(v.Listed[0], broker.Delivery, money.Int(5), money.Int(100)) })
	v.reconcile()
	again := v.call("close_all_positions", nil)
	expect(t, again, "count", 1, "orders.0.action", "SELL", "orders.0.quantity", "15")
	v.until(first, "status", "cancelled")
	v.until(again.Text("order_id"), "status", "new")
}

func TestClosingAgainKeepsItsOrderAndCancelsLaterOnes(t *testing.T) {
	v, first := closingSlowly(t)
	later := v.place("BUY", 5, "price_type", "LIMIT", "price", 99)
	expect(t, v.call("close_all_positions", nil), "count", 1, "order_id", first)
	v.until(later, "status", "cancelled")
}
