package order_test

import "testing"

func TestARepeatedExitOpensNoShortUnderAnotherProduct(t *testing.T) {
	w := start(t)
	w.Agent.Call(t, "place_order", order("", "BUY", 10, "AAA", "product", "MIS"))
	exit := args{"symbol": "AAA", "action": "SELL", "quantity": 10}
	first := w.Agent.Call(t, "place_order", exit)
	expect(t, first, "product", "MIS", "status", "filled")
	expect(t, w.Agent.Call(t, "place_order", exit), "duplicate", true, "order_id", first.Text("order_id"))
	expect(t, w.Agent.Call(t, "get_position_book", nil), "count", 0)
}

func TestOrdersThatNameDifferentProductsAreNoRepeats(t *testing.T) {
	w := start(t)
	buy := func(product string) args {
		return args{"symbol": "AAA", "action": "BUY", "quantity": 10, "product": product}
	}
	first := w.Agent.Call(t, "place_order", buy("MIS"))
	expect(t, w.Agent.Call(t, "place_order", buy("CNC")), "duplicate", nil)
	expect(t, w.Agent.Call(t, "place_order", buy("MIS")), "duplicate", true, "order_id", first.Text("order_id"))
}

func TestARepeatThatCameToNothingDoesNotHideTheOrderThatStands(t *testing.T) {
	w := start(t)
	bid := args{"symbol": "AAA", "action": "BUY", "quantity": 10, "price_type": "LIMIT", "price": 95}
	first := w.Agent.Call(t, "place_order", bid)
	second := w.Agent.Call(t, "place_order", order("", "BUY", 10, "AAA", "price_type", "LIMIT", "price", 95))
	w.Agent.Call(t, "cancel_order", args{"order_id": second.Text("order_id")})
	expect(t, w.Agent.Call(t, "place_order", bid), "duplicate", true, "order_id", first.Text("order_id"))
}
