package order_test

import (
	"strings"
	"sync"
	"testing"
	"time"

	"assay/internal/apptest"
	"assay/internal/trading/tradingtest"
)

func TestPaperCrossesTheSpreadOrPaysSlippageAndChargesFees(t *testing.T) {
	tradingtest.EachDatabase(t, func(t *testing.T, w *world) {
		bought := quoted(w).Agent.Call(t, "place_order", args{"symbol": " aaa", "action": "buy", "quantity": 10})
		expect(t, bought, "status", "filled", "filled_quantity", "10", "average_price", "100.1", "fees", "0.5005", "mode", "paper")
		expect(t, w.Agent.Call(t, "place_order", args{"symbol": "AAA", "action": "SELL", "quantity": "4", "exchange": "NASDAQ"}), "average_price", "99.9")
		expect(t, w.Agent.Call(t, "place_order", args{"symbol": "BBB", "action": "BUY", "quantity": 0.5}), "average_price", "50.025")
		expect(t, w.Agent.Call(t, "get_funds", nil), "cash", "99372.87469375", "equity", "99997.87469375", "realized_pnl", "-0.8", "buying_power", "99372.87469375")
		expect(t, w.Agent.Call(t, "get_holdings", nil), "count", 2, "total_value", "625", "holdings.0.quantity", "6", "holdings.0.average_price", "100.1")
		expect(t, w.Agent.Call(t, "get_open_position", args{"symbol": "AAA"}), "quantity", "6")
		expect(t, w.Agent.Call(t, "get_order_book", args{"symbol": "aaa", "limit": 1}), "orders.0.action", "SELL")
		w.CheckBooks(t, bought.Text("account_id"))
	})
}

func TestAFlipKeepsThePositionAndEveryFillIsWeighed(t *testing.T) {
	w := start(t)
	account := free(t, w, nil)
	on := args{"account_id": account}
	w.Agent.Call(t, "place_order", order(account, "BUY", 10, "BBB"))
	w.Quote("BBB", quote{Last: 60})
	w.Agent.Call(t, "place_order", order(account, "BUY", 30, "BBB"))
	expect(t, w.Agent.Call(t, "get_position_book", on), "positions.0.average_price", "57.5", "positions.0.pnl", "100")
	w.Agent.Call(t, "place_order", order(account, "SELL", 65, "BBB"))
	expect(t, w.Agent.Call(t, "get_position_book", on), "positions.0.quantity", "-25", "positions.0.average_price", "60", "count", 1)
	expect(t, w.Agent.Call(t, "get_funds", on), "realized_pnl", "100", "cash", "101600", "equity", "100100")
}

func TestACoinHasOneSymbolHoweverItIsSpelled(t *testing.T) {
	w := start(t)
	w.Quote("BTC-USD", quote{Last: 60000})
	for _, symbol := range []string{"BTC/USD", "btcusd", "BTC-USD"} {
		w.Agent.Call(t, "place_order", order("", "BUY", "0.00000001", symbol))
	}
	expect(t, w.Agent.Call(t, "get_position_book", nil), "count", 1, "positions.0.symbol", "BTC/USD", "positions.0.quantity", "0.00000003")
}

func TestRestingOrdersFillAtTheirLimitAndAStopStaysTriggered(t *testing.T) {
	w := start(t)
	limit := w.Agent.Call(t, "place_order", order("", "BUY", 5, "AAA", "price_type", "LIMIT", "price", 100))
	stop := w.Agent.Call(t, "place_order", order("", "BUY", 5, "AAA", "price_type", "SL", "trigger_price", 103, "price", 104))
	expect(t, limit, "status", "new", "average_price", nil)
	w.Quote("AAA", quote{Last: 106, Bid: 105.9, Ask: 106.1})
	status(t, w, stop.Text("order_id"), "status", "new", "triggered", true)
	w.Quote("AAA", quote{Last: 98, Bid: 97.9, Ask: 98.1})
	w.Work(t, "a worker fills both", func() bool { return len(w.Trades(t, "", false)) == 2 })
	status(t, w, stop.Text("order_id"), "average_price", "104")
	status(t, w, limit.Text("order_id"), "average_price", "100")
	expect(t, w.Agent.Call(t, "place_order", order("", "BUY", 5, "AAA", "price_type", "LIMIT", "price", 99)), "average_price", "98.1")
}

func TestARestingOrderIsFilledOnceHoweverManyLook(t *testing.T) {
	tradingtest.EachDatabase(t, func(t *testing.T, w *world) {
		quoted(w).Agent.Call(t, "place_order", order("", "BUY", 5, "AAA", "price_type", "LIMIT", "price", 99))
		w.Quote("AAA", quote{Last: 98})
		other := *w.Agent
		other.URL = w.Another(t, w.Env).URL
		var all sync.WaitGroup
		for i := range 12 {
			all.Go(func() { []*apptest.Client{w.Agent, &other}[i%2].Call(t, "get_order_book", nil) })
		}
		all.Wait()
		if trades := w.Trades(t, "", true); len(trades) != 1 {
			t.Errorf("the fills are %v", trades)
		}
	})
}

func TestAStalledFeedIsSaidAndTheBarsThatWereMissedAreSettled(t *testing.T) {
	w := start(t)
	account := free(t, w, nil)
	w.Agent.Call(t, "place_order", order(account, "BUY", 10, "BBB"))
	stop := w.Agent.Call(t, "place_order", order(account, "SELL", 10, "BBB", "price_type", "SL-M", "trigger_price", 48)).Text("order_id")
	began := w.Now().Truncate(time.Minute)
	w.Market.SetQuote("BBB", quote{Last: 50, At: began})
	w.Pass(30 * time.Minute)
	if warning := w.Agent.Call(t, "get_order_book", args{"account_id": account}).Text("warning"); !strings.Contains(warning, "stale for BBB") {
		t.Errorf("the warning is %q", warning)
	}
	w.Agent.Refused(t, "place_order", order(account, "BUY", 1, "BBB"), 503, "stale_feed")

	// The price fell through the stop and came back while nobody could see it.
	w.Market.AddBars("BBB", "1m", tradingtest.Flat(began.Add(-time.Minute), 40), tradingtest.Bar{At: began.Add(20 * time.Minute), Open: 49, High: 49, Low: 47, Close: 49})
	w.Market.SetQuote("BBB", quote{Last: 50})
	w.Restart(t, time.Hour)
	status(t, w, stop, "status", "filled", "average_price", "48", "warning", nil)
}

func TestWithoutAQuoteNothingOpensAndAnythingCloses(t *testing.T) {
	w := start(t)
	w.Agent.Call(t, "place_order", order("", "BUY", 10, "AAA"))
	w.Agent.Refused(t, "place_order", order("", "BUY", 1, "NONE"), 404, "not_found")
	w.Quote("EURO", quote{Last: 10, Currency: "EUR"})
	refusedBy(t, w, order("", "BUY", 1, "EURO"), "currency", "USD", "EUR")
	w.Quote("AAA", quote{})
	refusedBy(t, w, order("", "BUY", 1, "BBB"), "position_data", "a quote for each position", "AAA")
	w.Market.SetDown(true)
	w.Pass(time.Minute)
	w.Agent.Refused(t, "place_order", order("", "BUY", 1, "BBB"), 503, "stale_feed")
	exit := w.Agent.Call(t, "place_order", order("", "SELL", 10, "AAA"))
	expect(t, exit, "status", "new")
	w.Market.SetDown(false)
	w.Quote("AAA", quote{Last: 90, Bid: 89, Ask: 91})
	status(t, w, exit.Text("order_id"), "average_price", "89")
}

func TestAClosedMarketTakesOnlyOrdersWithAPrice(t *testing.T) {
	w := start(t)
	closes := tradingtest.Session(w.Now()).Close
	w.Market.SetQuote("AAA", quote{Last: 100, At: closes})
	w.PassTo(closes.Add(3 * time.Hour))
	w.Agent.Refused(t, "place_order", order("", "BUY", 1, "AAA"), 409, "market_closed")
	expect(t, w.Agent.Call(t, "place_order", order("", "BUY", 1, "AAA", "price_type", "LIMIT", "price", 101)), "status", "new")
}

func TestASplitAndADividendReachPositionsAndStopsBeforeTheNewPrice(t *testing.T) {
	w := start(t)
	account := free(t, w, args{"max_daily_loss": 10})
	w.Agent.Call(t, "place_order", order(account, "BUY", 10, "BBB"))
	stop := w.Agent.Call(t, "place_order", order(account, "SELL", 10, "BBB", "price_type", "SL-M", "trigger_price", 45)).Text("order_id")
	w.Market.AddSplit("BBB", w.Now().Add(24*time.Hour), 5)
	w.Market.AddDividend("BBB", w.Now().Add(48*time.Hour), 0.1)
	w.Market.SetQuote("BBB", quote{Last: 10, PreviousClose: 10})
	w.Pass(48 * time.Hour)
	status(t, w, stop, "status", "new", "quantity", "50", "trigger_price", "9")
	expect(t, w.Agent.Call(t, "get_funds", args{"account_id": account}), "equity", "100005", "cash", "99505")
	w.CheckBooks(t, account)
}

func TestALateDividendIgnoresTradesOnTheOtherExchange(t *testing.T) {
	w := start(t)
	account := w.Account(t, args{"currency": "INR", "fee_bps": 0, "slippage_bps": 0})
	w.Market.SetQuote("CCC.NS", quote{Last: 50, Currency: "INR", At: w.Now()})
	w.Market.SetQuote("CCC.BO", quote{Last: 50, Currency: "INR"})
	w.Agent.Call(t, "place_order", order(account, "BUY", 10, "CCC"))
	w.Pass(24 * time.Hour)
	w.Market.AddDividend("CCC.NS", w.Now(), 1)
	// NSE has no quote of the ex-date yet, so its dividend is booked after this purchase.
	w.Agent.Call(t, "place_order", order(account, "BUY", 4, "CCC", "exchange", "BSE"))
	w.Quote("CCC.NS", quote{Last: 50, Currency: "INR"})
	expect(t, w.Agent.Call(t, "get_funds", args{"account_id": account}), "cash", "99310")
}

func TestAnIntradayPositionHasMarginAndIsSquaredOff(t *testing.T) {
	w := start(t)
	account := free(t, w, args{"max_gross_exposure": 10})
	refusedBy(t, w, order(account, "BUY", 10001, "BBB", "product", "MIS"), "buying_power", "100000", "100010")
	w.Agent.Call(t, "place_order", order(account, "BUY", 8000, "BBB", "product", "MIS"))
	expect(t, w.Agent.Call(t, "get_funds", args{"account_id": account}), "margin_used", "80000", "buying_power", "20000")
	w.Agent.Call(t, "halt_trading", nil)
	w.PassTo(tradingtest.Session(w.Now()).Close.Add(-14 * time.Minute))
	expect(t, w.Agent.Call(t, "get_order_book", args{"account_id": account}), "orders.0.reason", "square_off", "orders.0.filled_quantity", "8000")
}

func TestAReplayFillsAtTheNextBarAndNeverPastALimit(t *testing.T) {
	w := start(t)
	w.Agent.Call(t, "import_bars", args{"symbol": "OLD", "text": `date,open,high,low,close
2020-01-02,10,10,10,10
2020-01-03,11,12,9.5,11
2020-01-06,9,9.2,8,9`})
	account := w.Account(t, args{"start": "2020-01-02", "fee_bps": 0, "slippage_bps": 100})
	place := func(a args) string { return w.Agent.Call(t, "place_order", a).Text("order_id") }
	market, limit := place(order(account, "BUY", 3, "OLD")), place(order(account, "BUY", 1, "OLD", "price_type", "LIMIT", "price", 9.05))
	stop := place(order(account, "BUY", 1, "OLD", "price_type", "SL-M", "trigger_price", 11.5))
	status(t, w, market, "status", "new")
	expect(t, w.Agent.Call(t, "advance_clock", args{"account_id": account, "to": "2020-03-01"}), "clock", "2020-01-06", "ended", true, "fills", 3)
	status(t, w, market, "average_price", "11.11", "date", "2020-01-03")
	status(t, w, stop, "average_price", "11.615")
	status(t, w, limit, "average_price", "9.05", "date", "2020-01-06")
	// With no bar left, a position is closed at the last one.
	expect(t, w.Agent.Call(t, "close_all_positions", args{"account_id": account}), "status", "filled", "average_price", "8.91")
}

func TestSmartSplitAndBasketOrders(t *testing.T) {
	w := start(t)
	account := free(t, w, nil)
	smart := func(size int, more ...any) apptest.Reply {
		return w.Agent.Call(t, "place_smart_order", order(account, "BUY", 1, "BBB", append(more, "position_size", size)...))
	}
	expect(t, smart(7), "filled_quantity", "7")
	expect(t, smart(7), "status", "no_action")
	expect(t, smart(-3, "price_type", "LIMIT", "price", 52), "orders.0.action", "SELL", "orders.0.quantity", "10", "status", "new")
	expect(t, smart(-3), "status", "no_action")
	expect(t, w.Agent.Call(t, "cancel_all_orders", args{"account_id": account}), "count", 1, "status", "cancelled")

	split := w.Agent.Call(t, "place_split_order", order(account, "BUY", 25, "AAA", "split_size", 10))
	expect(t, split, "count", 3, "orders.2.quantity", "5", "filled_quantity", "25", "average_price", "100.1")
	w.Agent.Refused(t, "place_split_order", order(account, "BUY", 101, "AAA", "split_size", 1), 422, "invalid_arguments")
	expect(t, w.Agent.Call(t, "place_basket_order", args{"account_id": account, "orders": []args{
		{"symbol": "AAA", "action": "SELL", "quantity": 5, "pricetype": "LIMIT", "price": 105}, {"symbol": "BBB", "action": "BUY", "quantity": 1},
	}}), "status", "mixed", "orders.0.price_type", "LIMIT", "orders.1.status", "filled")
	expect(t, w.Agent.Call(t, "close_all_positions", args{"account_id": account}), "count", 2, "status", "filled")
	expect(t, w.Agent.Call(t, "get_order_book", args{"account_id": account, "status": "open"}), "orders", []any{})
	w.CheckBooks(t, account)
}

func TestModifyAndCancel(t *testing.T) {
	w := start(t)
	id := w.Agent.Call(t, "place_order", order("", "BUY", 5, "AAA", "price_type", "LIMIT", "price", 95)).Text("order_id")
	expect(t, w.Agent.Call(t, "modify_order", args{"order_id": id, "quantity": 6}), "quantity", "6", "price", "95", "status", "new")
	w.Agent.Refused(t, "modify_order", args{"order_id": id, "symbol": "BBB", "price": 96}, 409, "order_differs")
	expect(t, w.Agent.Call(t, "modify_order", args{"order_id": id, "symbol": "AAA", "action": "BUY", "price": 101}), "status", "filled", "average_price", "100.1")
	w.Agent.Refused(t, "modify_order", args{"order_id": id, "price": 96}, 409, "order_not_modifiable")
	w.Agent.Refused(t, "cancel_order", args{"order_id": id}, 409, "order_ended")
	w.Agent.Refused(t, "cancel_order", args{"order_id": "ord_none"}, 404, "not_found")
}

func TestAMalformedOrderNamesEveryFault(t *testing.T) {
	w := start(t)
	for field, a := range map[string]args{
		"quantity":           order("", "BUY", 0, "AAA"),
		"price":              order("", "BUY", 1, "AAA", "price", 99),
		"trigger_price":      order("", "BUY", 1, "AAA", "price_type", "SL-M"),
		"action":             order("", "HOLD", 1, "AAA"),
		"disclosed_quantity": order("", "BUY", 1, "AAA", "disclosed_quantity", 2),
	} {
		expect(t, w.Agent.Try(t, "place_order", a), "detail.type", "invalid_arguments", "detail.faults.0.field", field)
	}
	for _, quantity := range []any{-1, "1e400", "NaN", "1,000", 1e13, "0.0000000001"} {
		w.Agent.Refused(t, "place_order", order("", "BUY", quantity, "AAA"), 422, "invalid_arguments")
	}
	w.Agent.Refused(t, "place_order", order("", "BUY", 1, "A B"), 422, "invalid_symbol")
	expect(t, w.Agent.Call(t, "get_order_book", nil), "orders", []any{})
}

func TestOfflineALiveFeedPointsToAReplay(t *testing.T) {
	t.Parallel()
	w := tradingtest.New(t, "ASSAY_OFFLINE", "true")
	for _, verb := range []string{"get_quote", "get_historical_data"} {
		if reply := w.Agent.Try(t, verb, args{"symbol": "AAA"}); !strings.Contains(reply.Text("detail.message"), "replay account") {
			t.Errorf("%s: %s", verb, reply.Body)
		}
	}
}

func TestAnIntradayPositionIsSquaredOffInTimeThoughNoServerRan(t *testing.T) {
	w := start(t)
	account := free(t, w, nil)
	w.Agent.Call(t, "place_order", order(account, "BUY", 10, "BBB", "product", "MIS"))
	w.Stop()
	closes := tradingtest.Session(w.Now()).Close
	w.Market.AddBars("BBB", "1m", tradingtest.Flat(closes.Add(-16*time.Minute), 51), tradingtest.Flat(closes.Add(-15*time.Minute), 52))
	w.Market.SetQuote("BBB", quote{Last: 45})
	w.Restart(t, 24*time.Hour)
	expect(t, w.Agent.Call(t, "get_funds", args{"account_id": account}), "cash", "100020", "equity", "100020")
	expect(t, w.Agent.Call(t, "get_order_book", args{"account_id": account}), "orders.0.reason", "square_off", "orders.0.date", "2030-03-06", "orders.2", nil)
}

func TestMissedBarsThatCannotBeFetchedAreAskedForAgain(t *testing.T) {
	w := start(t)
	account := free(t, w, nil)
	w.Agent.Call(t, "place_order", order(account, "BUY", 10, "BBB"))
	stop := w.Agent.Call(t, "place_order", order(account, "SELL", 10, "BBB", "price_type", "SL-M", "trigger_price", 48)).Text("order_id")
	w.Market.AddBars("BBB", "1m", tradingtest.Bar{At: w.Now().Truncate(time.Minute).Add(20 * time.Minute), Open: 49, High: 49, Low: 47, Close: 49})
	w.Market.SetActionsDown(true)
	w.Restart(t, time.Hour)
	if warning := w.Agent.Call(t, "get_order_status", args{"order_id": stop}).Text("warning"); !strings.Contains(warning, "BBB") {
		t.Errorf("the warning is %q", warning)
	}
	w.Market.SetActionsDown(false)
	w.Pass(10 * time.Minute)
	status(t, w, stop, "status", "filled", "average_price", "48", "warning", nil)
}

func TestAShareThatHasLeftTheMarketCanBeClosed(t *testing.T) {
	w := start(t)
	w.Agent.Call(t, "place_order", order("", "BUY", 10, "AAA"))
	w.Quote("AAA", quote{})
	early := w.Agent.Call(t, "place_order", order("", "SELL", 4, "AAA")).Text("order_id")
	w.Pass(6 * 24 * time.Hour)
	status(t, w, early, "status", "new")
	// An outage says nothing of the share.
	w.Market.SetDown(true)
	w.Pass(2 * 24 * time.Hour)
	status(t, w, early, "status", "new")
	w.Market.SetDown(false)
	w.Pass(time.Hour)
	status(t, w, early, "average_price", "99.95")
	expect(t, w.Agent.Call(t, "place_order", order("", "SELL", 6, "AAA")), "average_price", "99.95")
	expect(t, w.Agent.Call(t, "place_order", order("", "BUY", 1, "BBB")), "status", "filled")
}

func TestALimitThatTheMarketOpensPastIsFilledAtTheOpen(t *testing.T) {
	w := start(t)
	closed := tradingtest.Session(w.Now()).Close
	w.Market.SetQuote("AAA", quote{Last: 100, At: closed})
	w.PassTo(closed.Add(time.Hour))
	bid := w.Agent.Call(t, "place_order", order("", "BUY", 10, "AAA", "price_type", "LIMIT", "price", 109)).Text("order_id")
	w.PassTo(tradingtest.Session(closed.AddDate(0, 0, 1)).Open)
	w.Quote("AAA", quote{Last: 101, Bid: 100.9, Ask: 101.1})
	status(t, w, bid, "average_price", "101.1")
}
