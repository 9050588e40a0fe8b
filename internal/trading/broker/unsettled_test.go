package broker_test

import (
	"testing"
	"time"

	"assay/internal/trading/broker"
	"assay/internal/trading/broker/brokertest"
)

func TestSharesThatAHostLeavesOutUntilTheySettleAreKept(t *testing.T) {
	t.Parallel()
	v := live(t, "openalgo")
	nextSession := func() {
		hours := broker.Hours("NSE")
		v.PassTo(hours.Next(hours.Next(v.Now()).Close.Add(time.Minute)).Open.Add(time.Hour))
	}
	v.until(v.place("BUY", 5), "status", "filled")
	nextSession()
	v.Do(func(s *brokertest.State) { clear(s.Positions) })
	v.SetPrice(v.Share, 110)
	v.agrees(1, "5")
	expect(t, v.call("get_funds", nil), "equity", "1000049.75", "unrealized_pnl", "49.75")
	expect(t, v.call("place_smart_order", v.order("BUY", 1, "position_size", 5)), "status", "no_action")

	// Two holidays that Assay does not know of may put the settlement off.
	nextSession()
	nextSession()
	v.agrees(1, "5")

	// Shares that are still missing after that are gone.
	nextSession()
	expect(t, v.reconcile(), "incidents.0.kind", "position_difference")
}
