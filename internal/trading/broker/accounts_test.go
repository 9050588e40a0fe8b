package broker_test

import (
	"testing"
	"time"

	"assay/internal/apptest"
	"assay/internal/trading/broker"
	"assay/internal/trading/broker/brokertest"
	"assay/internal/trading/money"
	"assay/internal/trading/tradingtest"
)

func TestAPaperAccountOnABrokersFeedSharesNoOrderWithIt(t *testing.T) {
	eachVendor(t, func(t *testing.T, v *venue) {
		paper := v.World.Account(t, args{"feed_account_id": v.Broker.Account, "fee_bps": 0})
		expect(t, v.Agent.Call(t, "place_order", tradingtest.Order(paper, "BUY", 3, v.Share.Symbol)), "mode", "paper", "average_price", "100.05")
		v.until(v.place("BUY", 2), "status", "filled")
		expect(t, v.Agent.Call(t, "get_order_book", args{"account_id": paper}), "mode", "paper", "orders.0.quantity", "3", "orders.1", nil)
		expect(t, v.call("get_order_book", nil), "mode", "live", "orders.0.quantity", "2", "orders.1", nil)
		v.agrees(1, "2")
	})
}

func TestKitesLoginBelongsToTheAccountAndNotToAConnection(t *testing.T) {
	t.Parallel()
	v := live(t, "kite")
	v.Restart(t, time.Minute)
	other := v.As(t, "local")
	v.Admin.Call(t, "configure_account", args{"account_id": v.Broker.Account, "grant": other.KeyID})
	expect(t, other.Call(t, "get_funds", args{"account_id": v.Broker.Account}), "cash", "1000000", "warning", nil)
	if logins := len(v.Requests("/session/token")); logins != 1 {
		t.Errorf("there were %d logins", logins)
	}
}

func TestACoinAtAlpacaIsOnePositionLessItsFee(t *testing.T) {
	t.Parallel()
	v := live(t, "alpaca")
	v.Share.Symbol = "BTC-USD"
	v.until(v.place("BUY", 2), "status", "filled")
	v.Do(func(s *brokertest.State) {
		s.Trade(broker.Instrument{Key: brokertest.Bitcoin}, broker.Delivery, money.New(-5, -3), money.Decimal{})
	})
	v.agrees(1, "1.995")
	v.until(v.call("close_all_positions", nil).Text("order_id"), "filled_quantity", "1.995")
	v.agrees(2, "0")
}

func TestASplitAtTheBrokerIsNoDifference(t *testing.T) {
	t.Parallel()
	v := live(t, "alpaca")
	v.until(v.place("BUY", 5), "status", "filled")
	v.agrees(1, "5")
	v.Market.AddBars("AAPL", "1d", tradingtest.Flat(v.Now(), 25), tradingtest.Flat(v.Now().AddDate(0, 0, 1), 25))
	v.Market.AddSplit("AAPL", v.Now().AddDate(0, 0, 1), 4)
	v.Stop()
	v.Do(func(s *brokertest.State) {
		s.Prices[v.Share] = money.Int(25)
		s.Trade(broker.Instrument{Key: v.Share}, broker.Delivery, money.Int(15), money.Decimal{})
	})
	v.Restart(t, 25*time.Hour)
	v.agrees(1, "20")
	expect(t, v.call("get_position_book", nil), "positions.0.average_price", "25.0125")
}

func TestEveryPageOfAlpacasOpenOrdersIsRead(t *testing.T) {
	t.Parallel()
	v := live(t, "alpaca")
	const open = 503
	v.Do(func(s *brokertest.State) {
		for range open {
			s.Accept(broker.Order{Instrument: v.Listed[0], Side: broker.Buy, Terms: broker.Terms{Type: broker.Limit, Quantity: money.One, Price: money.One}}, v.Now())
		}
	})
	v.reconcile()
	if found := v.call("list_incidents", args{"limit": 1000}).Len("incidents"); found != open {
		t.Errorf("%d of %d outside orders were found", found, open)
	}
}

func TestAShareHeldOnBothIndianExchangesIsNoDifference(t *testing.T) {
	t.Parallel()
	v := live(t, "kite")
	v.until(v.place("BUY", 10), "status", "filled")
	v.until(v.place("BUY", 4, "exchange", "BSE"), "status", "filled")
	holds := func(nse, bse string) {
		t.Helper()
		for exchange, want := range map[string]string{"NSE": nse, "BSE": bse} {
			expect(t, v.call("get_open_position", args{"symbol": v.Share.Symbol, "exchange": exchange}), "quantity", want)
		}
	}
	expect(t, v.reconcile(), "incidents", []any{})
	holds("10", "4")

	// A true shortfall is still found, and opens no short on either exchange.
	v.Restart(t, 6*24*time.Hour)
	v.Do(func(s *brokertest.State) {
		s.Trade(v.Listed[0], broker.Delivery, money.Int(-10), money.Int(100))
		s.Trade(v.Listed[1], broker.Delivery, money.Int(-1), money.Int(100))
	})
	expect(t, v.reconcile(), "incidents.0.kind", "position_difference")
	holds("0", "3")
	v.CheckBooks(t, v.Broker.Account)
}

func TestAlpacasHoursAreCountedFromTheOpen(t *testing.T) {
	t.Parallel()
	v := live(t, "alpaca")
	bars := func(interval string) apptest.Reply {
		return v.call("get_historical_data", args{"symbol": v.Share.Symbol, "interval": interval, "start_date": "2030-03-05", "end_date": "2030-03-05"})
	}
	halves, hours := bars("30m"), bars("1h")
	expect(t, halves, "count", 13)
	expect(t, hours, "count", 7, "bars.0.date", halves.Get("bars.0.date"), "bars.6.date", halves.Get("bars.12.date"),
		"bars.0.open", halves.Get("bars.0.open"), "bars.0.close", halves.Get("bars.1.close"),
		"bars.0.high", max(halves.Number("bars.0.high"), halves.Number("bars.1.high")),
		"bars.0.low", min(halves.Number("bars.0.low"), halves.Number("bars.1.low")),
		"bars.0.volume", halves.Number("bars.0.volume")+halves.Number("bars.1.volume"), "bars.6.volume", halves.Get("bars.12.volume"))
}
