package order_test

import "testing"

func TestASmartOrderNeverTradesAgainstAnOrderThatMayNotBeFilled(t *testing.T) {
	w := start(t)
	account := free(t, w, args{"approval_threshold": 6000})
	smart := func(size int) args { return order(account, "BUY", 1, "BBB", "position_size", size) }
	refused := func(size int) {
		t.Helper()
		w.Agent.Refused(t, "place_smart_order", smart(size), 409, "orders_in_the_way")
		w.Agent.Call(t, "cancel_all_orders", args{"account_id": account})
	}
	// Each would open a short, or buy the position a second time.
	expect(t, w.Agent.Call(t, "place_order", order(account, "BUY", 200, "BBB")), "status", "held")
	refused(150)
	w.Agent.Call(t, "place_order", order(account, "BUY", 100, "BBB", "price_type", "LIMIT", "price", 46))
	refused(0)
	expect(t, w.Agent.Call(t, "place_smart_order", smart(100)), "filled_quantity", "100")
	w.Agent.Call(t, "place_order", order(account, "SELL", 100, "BBB", "price_type", "LIMIT", "price", 70))
	refused(100)
	expect(t, w.Agent.Call(t, "get_open_position", args{"account_id": account, "symbol": "BBB"}), "quantity", "100")
}
