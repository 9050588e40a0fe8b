package option_test

import (
	"strings"
	"testing"
	"time"

	"assay/internal/apptest"
	"assay/internal/trading/broker"
	"assay/internal/trading/broker/brokertest"
	"assay/internal/trading/tradingtest"
)

type (
	args = tradingtest.Args
	near = tradingtest.Near
)

var expect = tradingtest.Expect

// floor is an account with a broker's options. On NIFTY a lot is 25, and one at the money costs 400.
type floor struct {
	*tradingtest.World
	vendor              *tradingtest.Broker
	t                   *testing.T
	account, underlying string
	lot                 int
}

func open(t *testing.T, vendor string, limits args) *floor {
	t.Parallel()
	f := &floor{World: tradingtest.New(t), t: t, underlying: "NIFTY", lot: 25}
	if f.vendor = f.Live(t, vendor, limits); vendor == "alpaca" {
		f.underlying, f.lot = "AAPL", 1
	}
	f.account = f.vendor.Account
	return f
}

func onPaper(t *testing.T, cash int, limits args) *floor {
	f := open(t, "openalgo", nil)
	f.account = f.Account(t, args{"feed_account_id": f.vendor.Account, "cash": cash, "fee_bps": 0, "limits": limits})
	return f
}

// legs returns an order of a lot for each of some legs, written as "BUY ATM CE".
func (f *floor) legs(legs ...string) args {
	var all []args
	for _, leg := range legs {
		words := strings.Fields(leg)
		all = append(all, args{"action": words[0], "offset": words[1], "option_type": words[2], "quantity": f.lot, "product": "NRML"})
	}
	return args{"account_id": f.account, "underlying": f.underlying, "legs": all, "idempotency_key": tradingtest.Key()}
}

func (f *floor) call(verb string, a args) apptest.Reply {
	f.t.Helper()
	f.Pass(3 * time.Second)
	a["account_id"] = f.account
	return f.Agent.Call(f.t, verb, a)
}

// refused requires a guard's refusal, and some more of it.
func (f *floor) refused(verb string, a args, guard string, more ...any) {
	f.t.Helper()
	expect(f.t, f.Agent.Try(f.t, verb, a), append(more, "detail.guard", guard)...)
}

func (f *floor) until(path, status string) (book apptest.Reply) {
	f.t.Helper()
	f.Work(f.t, path+" is "+status, func() bool {
		book = f.call("get_order_book", args{})
		return book.Text(path+".status") == status
	})
	return book
}

const multi = "place_options_multi_order"

func TestLegsCountTogetherAtTheirWorstLossAndNeverAtAShortPremium(t *testing.T) {
	f := onPaper(t, 5_000_000, args{"max_order_value": 1})
	for want, legs := range map[string][]string{
		"10001.25":  {"BUY ATM CE"},
		"490001.25": {"SELL ATM PE"},
		"509998.75": {"SELL ATM CE"},
		"1252.5":    {"SELL OTM1 CE", "BUY ATM CE"},
		"2502.5":    {"SELL ATM PE", "BUY OTM2 PE"},
		"5":         {"SELL OTM1 CE", "BUY OTM2 CE", "SELL OTM1 PE", "BUY OTM2 PE"},
	} {
		f.refused(multi, f.legs(legs...), "max_order_value", "detail.value", want)
	}
	// Another expiry is no cover.
	calendar := f.legs("BUY ATM CE", "SELL ATM CE")
	calendar["legs"].([]args)[0]["expiry_date"] = "25APR30"
	f.refused(multi, calendar, "max_order_value", "detail.value", "520000")
}

func TestAnAmericanOptionIsValuedByItsMultiplier(t *testing.T) {
	f := open(t, "alpaca", args{"max_order_value": 200})
	f.refused(multi, f.legs("BUY ATM CE"), "max_order_value", "detail.value", "205")
	f.refused(multi, f.legs("SELL ATM PE"), "max_order_value", "detail.value", "9805")
	f.call(multi, f.legs("SELL OTM1 CE", "BUY ATM CE"))
	expect(t, f.until("orders.0", "filled"), "orders.0.symbol", "AAPL300328C00101000", "orders.0.action", "SELL", "orders.1.status", "filled")
}

func TestASpreadNeedsOnlyItsWorstLossAndCannotBeUncovered(t *testing.T) {
	f := onPaper(t, 20_000, nil)
	f.refused(multi, f.legs("SELL OTM1 CE"), "buying_power")
	spread := f.legs("SELL OTM1 CE", "BUY ATM CE")
	delete(spread, "idempotency_key")
	expect(t, f.call(multi, spread), "status", "filled", "mode", "paper", "orders.0.action", "BUY")
	// A repeat is one even though another strike is now at the money.
	f.vendor.SetPrice(brokertest.Nifty, 20_100)
	expect(t, f.call(multi, spread), "duplicate", true, "orders.0.symbol", "NIFTY28MAR3020000CE")
	expect(t, f.call("get_funds", args{}), "cash", "18747.5", "margin_used", "1250")

	f.refused("place_order", tradingtest.Order(f.account, "SELL", 25, "NIFTY28MAR3020000CE", "exchange", "NFO"), "buying_power")
	f.refused("place_order", tradingtest.Order(f.account, "BUY", 10, "NIFTY28MAR3020000CE", "exchange", "NFO"), "lot_size")
	f.Agent.Call(t, "halt_trading", args{"account_id": f.account, "state": "reduce_only"})
	expect(t, f.call("close_all_positions", args{}), "status", "filled", "orders.0.action", "BUY", "count", 2)
	if f.CheckBooks(t, f.account); f.vendor.Count() != 0 {
		t.Error("a paper order reached the broker")
	}
}

func TestAnOptionThatIsUpForSaleIsNoCover(t *testing.T) {
	f := onPaper(t, 20_000, nil)
	f.call(multi, f.legs("BUY ATM CE"))
	offer := f.call("place_order", tradingtest.Order(f.account, "SELL", 25, "NIFTY28MAR3020000CE", "exchange", "NFO", "price_type", "LIMIT", "price", 900))
	f.refused(multi, f.legs("SELL OTM1 CE"), "buying_power")
	f.call("cancel_order", args{"order_id": offer.Text("order_id")})
	expect(t, f.call(multi, f.legs("SELL OTM1 CE")), "status", "filled")
}

func TestContractsSettleInCashAtTheUnderlyingsClose(t *testing.T) {
	f := onPaper(t, 1_000_000, nil)
	f.call(multi, f.legs("BUY ATM CE", "SELL OTM1 CE", "BUY OTM1 PE"))
	f.call("place_order", tradingtest.Order(f.account, "BUY", 25, "NIFTY28MAR30FUT", "exchange", "NFO"))
	resting := f.call("place_order", tradingtest.Order(f.account, "BUY", 25, "NIFTY28MAR3020200CE", "exchange", "NFO", "price_type", "SL-M", "trigger_price", 320))
	f.PassTo(time.Date(2030, 3, 28, 11, 0, 0, 0, time.UTC))
	f.vendor.SetPrice(brokertest.Nifty, 20_250)
	f.Work(t, "all is settled", func() bool { return f.call("get_position_book", args{}).Number("count") == 0 })
	// The spread cost 50.1 and pays 100, the put cost 350.05 and pays nothing, and the future was bought at 20,050.05.
	expect(t, f.call("get_funds", args{}), "cash", "997495", "equity", "997495")
	if status := f.call("get_order_status", args{"order_id": resting.Text("order_id")}).Text("status"); status != "expired" {
		t.Errorf("the resting order is %s", status)
	}
	f.CheckBooks(t, f.account)
}

func TestASaleWaitsForItsCoverAndIsNotSentIfThatFails(t *testing.T) {
	f := open(t, "openalgo", nil)
	f.vendor.Do(func(s *brokertest.State) { s.Slow = true })
	expect(t, f.call(multi, f.legs("SELL OTM1 CE", "BUY ATM CE")), "orders.0.action", "BUY", "orders.1.status", "pending_new")
	if f.until("orders.1", "new"); f.vendor.Count() != 1 {
		t.Fatalf("the broker has %d orders before the purchase is filled", f.vendor.Count())
	}
	f.vendor.Do(func(s *brokertest.State) { s.Slow = false })
	f.vendor.SetPrice(brokertest.Nifty, 20_000)
	f.until("orders.0", "filled")

	f.vendor.Do(func(s *brokertest.State) {
		s.Reject = func(o *brokertest.Order) bool { return strings.HasSuffix(o.Instrument.Symbol, "19800PE") }
	})
	f.call(multi, f.legs("SELL OTM1 PE", "BUY ATM PE", "BUY OTM2 PE"))
	expect(t, f.until("orders.0", "cancelled"), "orders.0.action", "SELL", "orders.1.status", "rejected", "orders.2.status", "filled")
	if f.vendor.Count() != 4 {
		t.Errorf("the broker has %d orders, want 4", f.vendor.Count())
	}
}

func TestAContractOfUnknownSizeCannotBeOpened(t *testing.T) {
	f := open(t, "openalgo", nil)
	gold := broker.Key{Symbol: "GOLD28MAR30FUT", Exchange: "MCX"}
	expect(t, f.call("get_quote", args{"symbol": gold.Symbol, "exchange": gold.Exchange}), "ltp", "700")
	f.refused("place_order", tradingtest.Order(f.account, "BUY", 1, gold.Symbol, "exchange", gold.Exchange), "tradable")
}

func TestAChainSaysWhatItLacks(t *testing.T) {
	f := open(t, "alpaca", nil)
	for field, a := range map[string]args{
		"underlying": {"underlying": "NONE", "offset": "ATM"}, "offset": {"underlying": "AAPL", "offset": "OTM3"},
		"expiry_date": {"underlying": "AAPL", "offset": "ATM", "expiry_date": "2030-03-29"},
	} {
		a["account_id"], a["option_type"] = f.account, "CE"
		if refusal := f.Agent.Refused(t, "get_option_symbol", a, 404, "not_found"); refusal.Field != field {
			t.Errorf("%v was blamed on %s", a, refusal.Field)
		}
	}
	expect(t, f.call("get_option_chain", args{"underlying": "AAPL", "expiry_date": "25APR30"}), "strikes_listed", 5, "chain.0.pe.ltp", "1", "chain.0.pe.label", "OTM2")
	expect(t, f.call("get_option_greeks", args{"symbol": "AAPL300328P00100000"}), "greeks.delta", near(-0.49))
	f.Agent.Refused(t, "get_option_greeks", args{"account_id": f.account, "symbol": "AAPL"}, 422, "not_an_option")
	f.Agent.Refused(t, "calculate_margin", args{"account_id": f.account, "positions": []args{{"symbol": "AAPL", "action": "BUY", "quantity": 1}}}, 422, "not_supported")
}

func TestASplitOfItsUnderlyingDoesNotPutAnOptionInTheMoney(t *testing.T) {
	f := open(t, "alpaca", nil)
	f.account = f.Account(t, args{"feed_account_id": f.vendor.Account, "fee_bps": 0})
	expect(t, f.call(multi, f.legs("BUY ATM PE")), "average_price", "2.05")
	f.Stop()
	f.Market.AddSplit("AAPL", f.Now().AddDate(0, 0, 7), 4)
	f.vendor.SetPrice(f.vendor.Share, 24.75)
	f.Restart(t, time.Date(2030, time.March, 28, 22, 0, 0, 0, time.UTC).Sub(f.Now()))
	expect(t, f.call("get_funds", args{}), "cash", "99895", "equity", "99895")
}

func TestAContractWhoseLastDayIsAnUnknownHolidayIsSettled(t *testing.T) {
	f := onPaper(t, 1_000_000, nil)
	f.call("place_order", tradingtest.Order(f.account, "BUY", 25, "NIFTY28MAR30FUT", "exchange", "NFO"))
	f.vendor.Do(func(s *brokertest.State) { s.Holiday = "2030-03-28" })
	f.PassTo(time.Date(2030, 3, 29, 6, 0, 0, 0, time.UTC))
	// The close of the 27th is a thousandth below the present 20,000.
	expect(t, f.call("get_trade_book", args{"everything": true}), "trades.0.kind", "settlement", "trades.0.price", "19980")
}

func TestAnOptionHeldOvernightIsPartOfABrokersEquity(t *testing.T) {
	for _, vendor := range []string{"kite", "openalgo"} {
		t.Run(vendor, func(t *testing.T) {
			f := open(t, vendor, nil)
			for _, want := range []string{"999998.75", "999997.5"} {
				f.call(multi, f.legs("BUY ATM CE"))
				f.Pass(time.Minute)
				expect(t, f.call("get_funds", args{}), "equity", want)
				f.Pass(24 * time.Hour)
				expect(t, f.call("get_funds", args{}), "equity", want)
			}
		})
	}
}
