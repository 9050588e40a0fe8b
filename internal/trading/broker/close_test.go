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
