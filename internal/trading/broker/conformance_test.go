package broker_test

import (
	"flag"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"assay/internal/testenv"
	"assay/internal/trading/broker"
	"assay/internal/trading/money"
	"assay/internal/trading/tradingtest"
)

var ownAlpaca = flag.Bool("alpaca", false, "also run the conformance suite on the Alpaca paper account of APCA_API_KEY_ID and APCA_API_SECRET_KEY")

func TestConformance(t *testing.T) {
	t.Run("paper", func(t *testing.T) {
		w := tradingtest.New(t)
		w.Quote("AAPL", tradingtest.Quote{Last: 100, Bid: 99.95, Ask: 100.05})
		w.Market.AddBars("AAPL", "1d", tradingtest.Flat(w.Now().AddDate(0, 0, -2), 99), tradingtest.Flat(w.Now().AddDate(0, 0, -1), 100))
		paper := &tradingtest.Broker{Account: w.Account(t, args{}), Share: broker.Key{Symbol: "AAPL"}}
		conform(t, &venue{World: w, Broker: paper, t: t, pause: func() { w.Pass(time.Second) }}, "paper")
	})
	if *ownAlpaca {
		t.Run("your own Alpaca paper account", func(t *testing.T) {
			w := tradingtest.New(t)
			w.PassTo(time.Now())
			own := &tradingtest.Broker{Share: broker.Key{Symbol: "AAPL"}, Account: w.Account(t, args{
				"broker": "alpaca", "grant": w.Agent.KeyID, "limits": args{"max_order_value": 5000, "max_daily_loss": 1e6, "approval_threshold": 1e6, "max_gross_exposure": 4},
				"credentials": args{"api_key": os.Getenv("APCA_API_KEY_ID"), "api_secret": os.Getenv("APCA_API_SECRET_KEY")},
			})}
			conform(t, &venue{World: w, Broker: own, t: t, pause: func() { time.Sleep(time.Second) }}, "live")
		})
	}
	eachVendor(t, func(t *testing.T, v *venue) {
		conform(t, v, "live")
		v.agrees(5, "0")
	})
}

func amount(t *testing.T, text string) money.Decimal {
	t.Helper()
	d, err := money.Parse(text)
	if err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	return d
}

// conform is what every account does alike. It asks nothing of a stand-in, and leaves the account's position as it found it.
func conform(t *testing.T, v *venue, mode string) {
	named := func() args { return args{"symbol": v.Share.Symbol} }
	last := amount(t, v.call("get_quote", named()).Text("ltp"))
	near := func(percent int64) money.Decimal { return last.Mul(money.New(percent, -2)).Round(0) }
	before := amount(t, v.held())
	if funds := v.call("get_funds", nil); amount(t, funds.Text("equity")).Sign() <= 0 || funds.Text("mode") != mode {
		t.Errorf("the funds are %s", funds.Body)
	}
	history := v.call("get_historical_data", args{"symbol": v.Share.Symbol, "interval": "D", "bars": 2})
	if closed := history.Number("bars.1.close"); history.Len("bars") != 2 || closed < 0.8*last.Float() || closed > 1.2*last.Float() {
		t.Errorf("the history is %s", history.Body)
	}
	if reply := v.Agent.Try(t, "place_order", tradingtest.Order(v.Broker.Account, "BUY", 1, "NOSUCHSYM")); reply.Status != 404 {
		t.Errorf("an unknown symbol was answered %s", reply.Body)
	}

	buy := v.order("BUY", 2)
	first := v.call("place_order", buy)
	expect(t, first, "mode", mode, "account_id", v.Broker.Account)
	expect(t, v.call("place_order", buy), "order_id", first.Text("order_id"))
	bought := v.until(first.Text("order_id"), "status", "filled")
	if price := amount(t, bought.Text("average_price")); bought.Text("filled_quantity") != "2" || price.Above(near(102)) || near(98).Above(price) {
		t.Errorf("the purchase is %s", bought.Body)
	}
	if held := amount(t, v.held()); !held.Equal(before.Add(money.Int(2))) {
		t.Errorf("the position went from %s to %s", before, held)
	}

	stop := v.place("SELL", 2, "price_type", "SL-M", "trigger_price", near(80))
	v.until(stop, "status", "new")
	v.call("cancel_order", args{"order_id": stop})
	v.until(stop, "status", "cancelled")
	expect(t, v.until(v.place("SELL", 1, "price_type", "LIMIT", "price", near(97)), "status", "filled"), "filled_quantity", "1")
	v.until(v.place("SELL", 1), "status", "filled")

	resting := v.place("BUY", 1, "price_type", "LIMIT", "price", near(96))
	v.until(resting, "status", "new")
	for quantity, price := range []money.Decimal{near(97), near(96)} {
		v.call("modify_order", args{"order_id": resting, "price": price, "quantity": quantity + 2})
		expect(t, v.until(resting, "status", "new"), "price", price, "quantity", money.Int(int64(quantity+2)))
	}
	expect(t, v.call("get_order_book", args{"status": "open"}), "orders.0.order_id", resting, "orders.1", nil)
	expect(t, v.call("cancel_all_orders", nil), "count", 1)
	expect(t, v.until(resting, "status", "cancelled"), "filled_quantity", "0")

	expect(t, v.call("get_trade_book", nil), "trades.0.action", "SELL", "mode", mode)
	if held := amount(t, v.held()); !held.Equal(before) {
		t.Errorf("the position went from %s to %s", before, held)
	}
	if why := v.Agent.Call(t, "explain_order", args{"order_id": resting}); !strings.Contains(string(why.Body), "Modified from") {
		t.Errorf("the order's history is %s", why.Body)
	}
}

func TestTheCheckAgainstAlpacasDocumentsFindsFaults(t *testing.T) {
	folder := testenv.Shared(t, "data/brokers/alpaca")
	routes, err := loadRoutes(folder + "/trading-api.json")
	if err != nil {
		t.Fatal(err)
	}
	for body, fine := range map[string]bool{
		`{"type":"market","time_in_force":"day","qty":"1"}`: true, `{"type":"market","time_in_force":"day","qty":1}`: false,
		`{"type":"market"}`: false, `{"type":"market","time_in_force":"day","tag":"a"}`: false,
	} {
		r := httptest.NewRequest(http.MethodPost, "/v2/orders", nil)
		r.Header.Set("Content-Type", "application/json")
		if err := check(routes, r, []byte(body)); (err == nil) != fine {
			t.Errorf("%s: %v", body, err)
		}
	}
}
