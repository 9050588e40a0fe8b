package option_test

import (
	"testing"
	"time"

	"assay/internal/trading/broker"
	"assay/internal/trading/tradingtest"
)

const (
	atTheMoney = "NIFTY28MAR3020000CE"
	nextUp     = "NIFTY28MAR3020100CE"
)

// one returns an order for a lot of an option.
func (f *floor) one(action string, symbol string, more ...any) args {
	return tradingtest.Order(f.account, action, f.lot, symbol, append(more, "exchange", "NFO", "product", "NRML")...)
}

// resting gives a leg of an order a limit that is not reached.
func resting(order args, leg int, price float64) args {
	order["legs"].([]args)[leg]["price_type"], order["legs"].([]args)[leg]["price"] = "LIMIT", price
	return order
}

// approving returns an account on which a person approves more than a purchase or a narrow spread.
func approving(t *testing.T) *floor {
	return onPaper(t, 5_000_000, args{"approval_threshold": 30_000, "price_collar": 1})
}

func TestAPurchaseInABasketCoversNoSale(t *testing.T) {
	f := approving(t)
	basket := args{"account_id": f.account, "orders": []args{
		{"symbol": atTheMoney, "exchange": "NFO", "action": "BUY", "quantity": f.lot, "price_type": "LIMIT", "price": 1},
		{"symbol": nextUp, "exchange": "NFO", "action": "SELL", "quantity": f.lot},
	}}
	expect(t, f.call("place_basket_order", basket), "status", "held")
	f.Admin.Call(t, "configure_account", args{"account_id": f.account, "limits": args{"max_order_value": 30_000}})
	basket["idempotency_key"] = tradingtest.Key()
	f.refused("place_basket_order", basket, "max_order_value")
}

func TestAPurchaseThatASaleWaitsForCannotBeCut(t *testing.T) {
	f := approving(t)
	f.lot *= 2
	spread := f.call(multi, resting(f.legs("BUY ATM CE", "SELL OTM1 CE"), 0, 390))
	expect(t, spread, "orders.0.status", "new", "orders.1.status", "pending_new")
	f.Agent.Refused(t, "modify_order", args{"order_id": spread.Text("order_id"), "quantity": f.lot / 2}, 409, "order_not_modifiable")
	expect(t, f.call("modify_order", args{"order_id": spread.Text("order_id"), "price": 395}), "price", "395")
}

func TestTheCoverOfASaleThatIsStillToBeSentIsNotFreeToSell(t *testing.T) {
	f := approving(t)
	expect(t, f.call(multi, resting(f.legs("BUY ATM CE", "BUY OTM2 PE", "SELL OTM1 CE"), 1, 1)), "orders.0.status", "filled", "orders.2.status", "pending_new")
	expect(t, f.call("place_order", f.one("SELL", atTheMoney)), "status", "held")
}

func TestOnlyThePurchasesThatASaleWaitsForFreeItsCover(t *testing.T) {
	f := approving(t)
	f.call(multi, f.legs("BUY ATM CE", "SELL OTM1 CE"))
	closing := f.call("place_order", f.one("BUY", nextUp, "price_type", "LIMIT", "price", 1))
	expect(t, f.call(multi, f.legs("BUY OTM2 PE", "SELL ATM CE")), "status", "held")
	f.call("cancel_order", args{"order_id": closing.Text("order_id")})
	expect(t, f.call(multi, f.legs("BUY OTM1 CE", "SELL ATM CE")), "status", "filled")
}

func TestSellingTheNearerOfTwoCoversIsNoReduction(t *testing.T) {
	f := approving(t)
	far := f.call(multi, f.legs("BUY ATM CE", "BUY OTM2 CE", "SELL OTM1 CE")).Text("orders.1.symbol")
	// The nearer one is now worth less than the gap that its sale would open.
	f.vendor.SetPrice(broker.Key{Symbol: atTheMoney, Exchange: "NFO"}, 20)
	f.Pass(time.Minute)
	f.Agent.Call(t, "halt_trading", args{"account_id": f.account, "state": "reduce_only"})
	f.refused("place_order", f.one("SELL", atTheMoney), "kill_switch")
	expect(t, f.call("place_order", f.one("SELL", far)), "status", "filled")
}

func TestAWaitingPurchaseIsRepricedAsPartOfItsSpread(t *testing.T) {
	f := onPaper(t, 50_000, args{"max_order_value": 5000})
	id := f.call(multi, resting(f.legs("BUY ATM CE", "SELL OTM1 CE"), 0, 390)).Text("order_id")
	expect(t, f.call("modify_order", args{"order_id": id, "price": 395}), "price", "395")
	f.refused("modify_order", args{"order_id": id, "quantity": 2 * f.lot}, "max_order_value")
	f.Admin.Call(t, "configure_account", args{"account_id": f.account, "reset_limits": "max_order_value"})
	f.refused("modify_order", args{"order_id": id, "quantity": 7 * f.lot}, "buying_power")
}

func TestTheLastPurchaseOfACondorCanBeRepriced(t *testing.T) {
	f := onPaper(t, 50_000, args{"max_order_value": 10_000})
	condor := f.call(multi, resting(f.legs("BUY OTM2 CE", "BUY OTM2 PE", "SELL OTM1 CE", "SELL OTM1 PE"), 1, 290))
	expect(t, condor, "orders.0.status", "filled", "orders.1.status", "new")
	// The call that is held covers the sale that waits, and so no other.
	f.refused("place_order", f.one("SELL", nextUp), "max_order_value")
	f.Admin.Call(t, "configure_account", args{"account_id": f.account, "limits": args{"max_order_value": 1e7}})
	f.refused("place_order", f.one("SELL", nextUp), "buying_power")
	f.Admin.Call(t, "configure_account", args{"account_id": f.account, "limits": args{"max_order_value": 10_000}})
	expect(t, f.call("modify_order", args{"order_id": condor.Text("orders.1.order_id"), "price": 301}), "status", "filled")
	expect(t, f.call("get_position_book", args{}), "count", 4)
}
