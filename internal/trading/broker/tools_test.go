package broker_test

import (
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"assay/internal/apptest"
	"assay/internal/testenv"
	"assay/internal/trading/broker/brokertest"
	"assay/internal/trading/tradingtest"
)

type near = tradingtest.Near

// originalTool is one of OpenAlgo's tools, as its server declares it.
type originalTool struct {
	Name      string
	Arguments []struct {
		Name     string
		Required bool
		Default  any
	}
}

func originalTools(t *testing.T) map[string]originalTool {
	text, err := os.ReadFile(testenv.Shared(t, "data/brokers/openalgo/mcp_tools.json"))
	if err != nil {
		t.Fatal(err)
	}
	var listed []originalTool
	if err := json.Unmarshal(text, &listed); err != nil {
		t.Fatal(err)
	}
	tools := map[string]originalTool{}
	for _, tool := range listed {
		tools[strings.Replace(tool.Name, "_openalgo", "", 1)] = tool
	}
	return tools
}

// migrant calls tools as a client written for OpenAlgo does: with every argument of the original, and no other.
type migrant struct {
	*venue
	tools  map[string]originalTool
	called map[string]bool
}

func (m *migrant) use(name string, given args, want ...any) apptest.Reply {
	m.t.Helper()
	all := args{}
	for _, argument := range m.tools[name].Arguments {
		all[argument.Name] = argument.Default
	}
	for argument, value := range given {
		if _, original := all[argument]; !original {
			m.t.Fatalf("OpenAlgo's %s has no argument %s", name, argument)
		}
		all[argument] = value
	}
	m.Pass(3 * time.Second)
	m.called[name] = true
	reply := m.Agent.Call(m.t, name, all)
	expect(m.t, reply, want...)
	return reply
}

func with(a args, more ...any) args {
	a = maps.Clone(a)
	for i := 0; i < len(more); i += 2 {
		a[more[i].(string)] = more[i+1]
	}
	return a
}

var (
	infosys = args{"symbol": "INFY", "exchange": "NSE"}
	nifty   = args{"underlying": "NIFTY", "exchange": "NSE_INDEX", "expiry_date": "28MAR30"}
)

func TestOpenAlgosToolsWorkWithTheirOriginalArguments(t *testing.T) {
	t.Parallel()
	tools := originalTools(t)
	for _, vendor := range []string{"kite", "openalgo"} {
		t.Run(vendor, func(t *testing.T) {
			t.Parallel()
			telegram := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
			defer telegram.Close()
			w := tradingtest.New(t, "ASSAY_MCP_TOOLS", "openalgo,list_accounts", "ASSAY_TELEGRAM_URL", telegram.URL, "ASSAY_TELEGRAM_TOKEN", "T0KEN", "ASSAY_TELEGRAM_CHAT_ID", "7")
			m := &migrant{&venue{World: w, Broker: w.Live(t, vendor, nil), t: t, vendor: vendor}, tools, map[string]bool{"list_accounts": true}}
			m.use("analyzer_status", nil, "analyze_mode", true)
			w.Approve(t, m.use("analyzer_toggle", args{"mode": false}, "mode", "paper").Text("approval_id"))
			m.use("analyzer_status", nil, "analyze_mode", false, "mode", "live")
			m.reference()
			m.options()
			m.analyses()
			m.orders()
			var menu struct {
				Result struct{ Tools []struct{ Name string } }
			}
			w.Agent.RPC(t, "tools/list", nil).Into(t, &menu)
			if len(tools) != 49 || len(m.called) != 50 || len(menu.Result.Tools) != 50 {
				t.Errorf("of %d tools, these were called: %v\nand these are listed: %v", len(tools), slices.Sorted(maps.Keys(m.called)), menu.Result.Tools)
			}
		})
	}
}

func (m *migrant) reference() {
	m.use("get_version", nil, "name", "assay")
	m.use("validate_order_constants", nil, "products", []string{"CNC", "MIS", "NRML"}, "price_types.3", "SL-M")
	m.use("send_telegram_alert", args{"username": "ada", "message": "Hello."}, "status", "queued")
	m.use("get_quote", infosys, "ltp", "100", "bid", "99.95", "ask", "100.05", "mode", "live")
	m.use("get_multi_quotes", args{"symbols": []args{infosys, {"symbol": "NIFTY", "exchange": "NSE_INDEX"}}}, "quotes.0.ltp", "100", "quotes.1.ltp", "20000")
	m.use("get_market_depth", infosys, "bids.0.price", "99.95", "asks.0.price", "100.05")
	m.use("get_historical_data", with(infosys, "interval", "D"), "count", 20, "bars.19.close", 100, "bars.19.date", "2030-03-07", "bars.17.low", 99)
	m.use("get_historical_data", with(infosys, "interval", "5m", "start_date", "2030-03-06", "end_date", "2030-03-06"), "count", 75)
	m.use("get_available_intervals", nil, "intervals.0", "1m")
	m.use("search_instruments", args{"query": "infosys"}, "count", 1, "instruments.0.symbol", "INFY")
	m.use("search_instruments", args{"query": "nifty 20100", "exchange": "NFO", "instrument_type": "PE"}, "count", 2)
	m.use("get_symbol_info", args{"symbol": "NIFTY28MAR30FUT", "exchange": "NFO"}, "lot_size", "25", "expiry", "2030-03-28", "kind", "future")
	m.use("get_index_symbols", nil, "count", 1, "instruments.0.symbol", "NIFTY")
	m.use("get_instruments", args{"exchange": "NFO"}, "count", 21)
	m.use("get_holidays", args{"year": 2025}, "holidays.0.date", map[string]string{"kite": "2025-02-26", "openalgo": "2025-08-15"}[m.vendor])
	m.use("check_holiday", args{"date": "2025-08-15"}, "is_holiday", true)
	m.use("check_holiday", args{"date": "2025-08-14", "exchange": "NSE"}, "is_holiday", false)
	m.use("get_timings", args{"date": "2025-08-14"}, "timings.0.exchange", "NSE", "timings.0.start_time", "2025-08-14T09:15:00+05:30", "timings.0.end_time", "2025-08-14T15:30:00+05:30")
}

func (m *migrant) options() {
	m.use("get_expiry_dates", args{"symbol": "NIFTY"}, "expiry_dates", brokertest.Expiries)
	m.use("get_option_chain", with(nifty, "strike_count", 1), "atm_strike", "20000", "chain.0.ce.label", "ITM1", "chain.0.ce.ltp", "450", "chain.2.pe.symbol", "NIFTY28MAR3020100PE", "chain.3", nil)
	m.use("get_option_symbol", with(nifty, "offset", "OTM2", "option_type", "PE"), "symbol", "NIFTY28MAR3019800PE", "exchange", "NFO")
	m.use("get_synthetic_future", nifty, "synthetic_future_price", "20000")
	// At the money, a price of 2% is 2N(σ√t/2) − 1, so σ√t is 0.050138. A little over 21 days are left.
	m.use("get_option_greeks", args{"symbol": "NIFTY28MAR3020000CE", "exchange": "NFO"}, "greeks.delta", near(0.51), "implied_volatility", near(20.795))
	leg := args{"symbol": "NIFTY28MAR3020000CE", "exchange": "NFO", "action": "BUY", "product": "NRML", "pricetype": "MARKET", "quantity": "25"}
	m.use("calculate_margin", args{"positions": []args{leg, with(leg, "symbol", "NIFTY28MAR3020100CE", "action", "SELL")}}, "total_margin_required", "3000")
}

// analyses relies on the stand-ins' closes, which are, latest first: 100, 99.9, 99.3, 99.7, 99.6, 99 and so on.
func (m *migrant) analyses() {
	m.use("calculate_indicator", with(infosys, "indicator", "sma", "params", args{"period": 3}), "values.sma", near(99.7333), "rows.19.date", "2030-03-07")
	m.use("get_trend_snapshot", infosys, "values.sma_20", near(98.9), "values.direction", 1, "bars_read", 252)
	m.use("get_momentum_snapshot", infosys, "values.roc_12", near(1.21457))
	m.use("get_volatility_snapshot", infosys, "values.bb_middle", near(98.9))
	m.use("get_support_resistance", infosys, "values.pivot", near(99.9667), "values.highest_high", 100.2, "values.lowest_low", 97.5)
	m.use("detect_signals", with(infosys, "signal_type", "sma_cross", "fast", 1, "slow", 2, "limit", 2), "signals.0.signal", "bearish", "signals.1.close", 99.9)
	m.use("screen_instruments", args{"symbols": []args{infosys, {"symbol": "NONE", "exchange": "NSE"}}, "condition": "price_above_sma"}, "matches", []string{"INFY"})
	m.use("multi_timeframe_analysis", with(infosys, "indicator", "mom", "params", args{"period": 3}), "timeframes.0.interval", "5m", "timeframes.3.values.mom", near(0.3))
	m.use("correlation_beta", args{"symbol1": "INFY", "exchange1": "NSE", "symbol2": "NIFTY", "exchange2": "NSE_INDEX"}, "values.correlation", near(1), "values.beta_overall", near(1))
}

func (m *migrant) orders() {
	settled := func(reply apptest.Reply, status string) string {
		m.t.Helper()
		named := args{"order_id": reply.Text("order_id")}
		m.use("get_order_status", named)
		m.use("get_order_status", named, "status", status)
		return reply.Text("order_id")
	}
	buy := with(infosys, "action", "BUY", "quantity", 10, "strategy", "Python")
	settled(m.use("place_order", buy, "mode", "live", "product", "MIS"), "filled")
	settled(m.use("place_smart_order", with(buy, "position_size", 4), "orders.0.action", "SELL", "orders.0.quantity", "6"), "filled")
	settled(m.use("place_split_order", with(buy, "quantity", 5, "split_size", 2), "count", 3, "orders.2.quantity", "1"), "filled")
	resting := with(infosys, "action", "BUY", "quantity", 1, "pricetype", "LIMIT", "price", 98, "product", "CNC")
	id := settled(m.use("place_basket_order", args{"orders": []args{resting, with(resting, "price", 97), with(resting, "price", 101, "quantity", 3)}}, "count", 3), "new")
	m.use("modify_order", with(infosys, "order_id", id, "action", "BUY", "product", "CNC", "quantity", 2, "price", 98.5))
	m.use("get_order_status", args{"order_id": id}, "price", "98.5", "quantity", "2")
	settled(m.use("cancel_order", args{"order_id": id}), "cancelled")
	settled(m.use("cancel_all_orders", nil, "count", 1), "cancelled")
	m.use("get_open_position", with(infosys, "product", "MIS"), "quantity", "9")
	m.use("get_holdings", nil, "count", 1, "holdings.0.quantity", "3")
	m.use("get_position_book", nil, "count", 2)
	m.use("get_trade_book", nil, "trades.0.quantity", "3", "trades.0.price", "100.05")
	m.use("get_funds", nil, "currency", "INR", "mode", "live")

	option := args{"offset": "ATM", "option_type": "CE", "action": "BUY", "quantity": 25}
	settled(m.use("place_options_order", with(nifty, "offset", "ITM1", "option_type", "PE", "action", "BUY", "quantity", 25), "symbol", "NIFTY28MAR3020100PE"), "filled")
	settled(m.use("place_options_multi_order", with(nifty, "legs", []args{with(option, "offset", "OTM1", "action", "SELL"), option}), "orders.0.action", "BUY"), "filled")
	m.use("get_order_book", nil, "orders.0.symbol", "NIFTY28MAR3020100CE")
	m.Work(m.t, "the sale is filled", func() bool { return m.use("get_position_book", nil).Number("count") == 5 })
	m.use("close_all_positions", nil, "count", 5)
	m.Work(m.t, "all is closed", func() bool { return m.use("get_position_book", nil).Number("count") == 0 })
	m.CheckBooks(m.t, m.Broker.Account)
}
