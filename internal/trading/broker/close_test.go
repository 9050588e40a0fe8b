package broker_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"assay/internal/trading/broker"
	"assay/internal/trading/broker/brokertest"
	"assay/internal/trading/ledger"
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

func TestAnUnknownPurchaseDoesNotTrapAPositionAndAnUnknownSaleIsNotDoubled(t *testing.T) {
	t.Parallel()
	for action, want := range map[string]string{"BUY": "new", "SELL": "pending_new"} {
		v := live(t, "openalgo")
		v.until(v.place("BUY", 10), "status", "filled")
		v.Do(slow)
		v.Inject(brokertest.Fault{Action: "place", Acts: true, Then: brokertest.Drop})
		lost := v.place(action, 5)
		closing := v.call("close_all_positions", nil)
		if expect(t, closing, "status", want, "orders.0.quantity", "10"); action == "SELL" && !strings.Contains(closing.Text("message"), lost) {
			t.Errorf("it does not say what it waits for: %s", closing.Body)
		}
	}
}

func TestAFillIsBookedWhileTheBrokersPositionsCannotBeRead(t *testing.T) {
	t.Parallel()
	v := live(t, "alpaca")
	bid := v.place("BUY", 10, "price_type", "LIMIT", "price", 99)
	for range 100 {
		v.Inject(brokertest.Fault{Action: "/v2/positions", Then: brokertest.Status(http.StatusInternalServerError)})
	}
	v.Pass(2 * time.Minute)
	v.SetPrice(v.Share, 98)
	v.until(bid, "status", "filled")
	// An answer about orders says nothing of the positions.
	a, err := ledger.Get(t.Context(), v.Desk().DB, v.Broker.Account)
	if err == nil {
		a, _, err = v.Desk().Poll(t.Context(), a)
	}
	if err != nil || a.Problem == "" {
		t.Errorf("the account has lost its warning: %v", err)
	}
}

func TestAnExitFromAnEarlierDayDoesNotTrapItsPosition(t *testing.T) {
	t.Parallel()
	for _, exit := range []string{"close_all_positions", "place_order", "place_smart_order"} {
		v := live(t, "kite")
		v.until(v.place("BUY", 10), "status", "filled")
		target := v.place("SELL", 10, "price_type", "LIMIT", "price", 120)
		v.Stop()
		v.Do(func(s *brokertest.State) {
			s.Fill(s.Last(), money.Int(4), money.Int(120))
			s.Cancel(s.Last())
		})
		v.Restart(t, 24*time.Hour)
		v.until(target, "status", "unknown")
		if held := v.held(); held != "6" {
			t.Errorf("the position is %s, and the broker's is 6", held)
		}
		v.call("halt_trading", args{"state": "reduce_only"})
		sale := v.call(exit, map[string]args{"place_order": v.order("SELL", 6), "place_smart_order": v.order("SELL", 6, "position_size", 0)}[exit])
		expect(t, v.until(sale.Text("order_id"), "status", "filled"), "filled_quantity", "6")
	}
}

func TestAnExitTakesTheProductOfAPositionThatTheJournalHasYetToHearOf(t *testing.T) {
	t.Parallel()
	for exit, more := range map[string][]any{"place_order": nil, "place_smart_order": {"position_size", 0}} {
		v := live(t, "kite")
		v.reconcile()
		v.Do(func(s *brokertest.State) { s.Trade(v.Listed[0], broker.Intraday, money.Int(5), money.Int(100)) })
		v.Restart(t, time.Hour)
		expect(t, v.until(v.call(exit, v.order("SELL", 5, more...)).Text("order_id"), "status", "filled"), "product", "MIS")
	}
}

func TestAStopSaysThatItEndsWithTheSession(t *testing.T) {
	eachVendor(t, func(t *testing.T, v *venue) {
		v.until(v.place("BUY", 10), "status", "filled")
		if stop := v.until(v.place("SELL", 10, "price_type", "SL-M", "trigger_price", 90), "status", "new"); !strings.Contains(stop.Text("message"), "each day") {
			t.Errorf("it is %s", stop.Body)
		}
	})
}
