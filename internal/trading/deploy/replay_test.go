package deploy_test

import (
	"flag"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"assay/internal/apptest"
	"assay/internal/platform/access"
	"assay/internal/testenv"
	"assay/internal/trading/tradingtest"
)

var whole = flag.Bool("whole", false, "replay the reference strategies over all of their history, and not only from 2017")

func cross(fast, slow int, more args) args {
	up, down := fmt.Sprintf("cross_above(sma(close, %d), sma(close, %d))", fast, slow), fmt.Sprintf("cross_below(sma(close, %d), sma(close, %d))", fast, slow)
	signals := args{"enter_long": up, "exit_long": down}
	if maps.Copy(signals, more); more["enter_short"] != nil {
		signals["enter_short"] = down
		delete(signals, "exit_long")
	}
	return signals
}

func TestAReplayMakesTheOrdersOfTheEightReferenceBacktests(t *testing.T) {
	t.Parallel()
	files, err := filepath.Glob(testenv.Shared(t, "data/prices/clean") + "/*.csv")
	if err != nil || len(files) != 24 {
		t.Fatalf("found %d price files: %v", len(files), err)
	}
	w := tradingtest.New(t)
	var all, sectors []string
	for _, file := range files {
		symbol := strings.TrimSuffix(filepath.Base(file), ".csv")
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		w.Agent.Call(t, "import_bars", args{"symbol": symbol, "text": string(text)})
		if all = append(all, symbol); strings.HasPrefix(symbol, "XL") {
			sectors = append(sectors, symbol)
		}
	}
	rotation := args{"score": "close / lag(close, 126) - 1", "top": 3}
	apple := func(signals args) args { return args{"universe": "AAPL", "signals": signals} }
	for name, spec := range map[string]args{
		"sma_cross":                apple(cross(20, 50, nil)),
		"rsi_reversion":            apple(args{"enter_long": "rsi(close, 14) < 30", "exit_long": "rsi(close, 14) > 70"}),
		"donchian":                 apple(args{"enter_long": "close > lag(highest(high, 55), 1)", "exit_long": "close < lag(lowest(low, 20), 1)"}),
		"sma_stops":                apple(cross(20, 50, args{"stop_loss": 0.05, "take_profit": 0.15})),
		"sma_stops_tight":          apple(cross(20, 50, args{"stop_loss": 0.02, "take_profit": 0.02})),
		"sma_long_short":           apple(cross(20, 50, args{"enter_short": true})),
		"momentum_rotation":        {"universe": sectors, "rank": rotation},
		"momentum_rotation_ragged": {"universe": all, "rank": rotation},
	} {
		run := args{"spec": spec, "start": "2017-01-01"}
		if *whole {
			delete(run, "start")
		}
		t.Run(name, func(t *testing.T) { sameAsBacktest(t, w, backtest(t, w, run)) })
	}
}

func TestAReplayMakesTheOrdersOfEveryKindOfBacktest(t *testing.T) {
	t.Parallel()
	w := stocked(t, tradingtest.New(t))
	momentum := "close / lag(close, 10) - 1"
	for name, spec := range map[string]args{
		"few places":      {"signals": cross(3, 8, args{"max_positions": 2, "priority": momentum})},
		"stops":           {"signals": cross(3, 8, args{"stop_loss": 0.03, "take_profit": 0.05})},
		"trailing":        {"signals": cross(3, 8, args{"trailing_stop": 0.04, "max_bars": 9})},
		"reversals":       {"signals": cross(3, 8, args{"enter_short": true, "stop_loss": 0.04, "take_profit": 0.06}), "execution": args{"borrow_bps": 300}},
		"whole shares":    {"signals": cross(3, 8, nil), "execution": args{"fractional": false, "cost_bps": 20, "slippage_bps": 40}},
		"thin volume":     {"signals": cross(5, 20, args{"stop_loss": 0.05, "take_profit": 0.08}), "execution": args{"max_volume_share": 0.02}},
		"one winner":      {"rank": args{"score": momentum, "top": 1, "rebalance": "daily"}, "execution": args{"cost_bps": 0, "slippage_bps": 0}},
		"long and short":  {"rank": args{"score": "cs_rank(" + momentum + ")", "top": 2, "bottom": 2, "weights": "rank", "rebalance": "weekly"}},
		"by volatility":   {"rank": args{"score": momentum, "top": 3, "weights": "inverse_volatility", "where": `of("AAA", close) > 0`}},
		"fixed fractions": {"allocate": args{"weights": args{"AAA": 0.5, "LATE": 0.3, "GONE": 0.2}, "rebalance": "weekly"}},
	} {
		t.Run(name, func(t *testing.T) {
			spec["universe"] = fiveSymbols
			sameAsBacktest(t, w, backtest(t, w, args{"spec": spec, "start": "2020-02-01"}))
		})
	}
}

func TestAReplayOfIntradayAndWeeklyBarsMatchesItsBacktest(t *testing.T) {
	t.Parallel()
	for name, step := range map[string]time.Duration{"hourly": time.Hour, "weekly": 7 * 24 * time.Hour} {
		t.Run(name, func(t *testing.T) {
			w, lines := tradingtest.New(t), strings.Split(walk(3, 0, 200), "\n")
			for i := 1; i < len(lines); i++ {
				at, layout := time.Date(2020, 1, 6, 0, 0, 0, 0, time.UTC).Add(time.Duration(i-1)*step), time.RFC3339
				if name == "weekly" {
					layout = time.DateOnly
				}
				lines[i] = at.Format(layout) + lines[i][10:]
			}
			w.Agent.Call(t, "import_bars", args{"symbol": "AAA", "text": strings.Join(lines, "\n")})
			run := backtest(t, w, args{"spec": args{"universe": "AAA", "signals": cross(3, 8, args{"stop_loss": 0.03})}})
			account := w.Account(t, args{"feed": "replay"})
			deployment := w.Deploy(t, run.Text("run_id"), account)
			expect(t, w.Agent.Call(t, "advance_clock", args{"account_id": account, "bars": 1000}), "ended", true, "bars", 200)
			expect(t, w.Agent.Call(t, "get_deployment", args{"deployment_id": deployment}), "metrics.orders", run.Number("metrics.orders"))
			if got, want := w.Agent.Call(t, "get_deployment", args{"deployment_id": deployment}).Number("metrics.final_equity"), run.Number("metrics.final_equity"); math.Abs(got/want-1) > 1e-6 {
				t.Errorf("final equity is %v, want %v", got, want)
			}
		})
	}
}

// asTraded returns a walk whose prices are quartered from a day on, and the split and dividends that go with it.
func asTraded(t *testing.T) args {
	lines := strings.Split(walk(1, 0, 250), "\n")
	for i, line := range lines[1:] {
		cells := strings.Split(line, ",")
		for column := 1; column <= 4 && cells[0] >= "2020-06-15"; column++ {
			price, err := strconv.ParseFloat(cells[column], 64)
			if err != nil {
				t.Fatal(err)
			}
			cells[column] = fmt.Sprintf("%.5f", price/4)
		}
		lines[i+1] = strings.Join(cells, ",")
	}
	actions := "date,type,value\n2020-03-16,dividend,0.8\n2020-06-15,split,4\n2020-09-15,dividend,0.2"
	return args{"symbol": "RAW", "text": strings.Join(lines, "\n"), "actions": actions}
}

func TestASplitRescalesADeploymentsHoldingsAndStops(t *testing.T) {
	t.Parallel()
	w := tradingtest.New(t)
	expect(t, w.Agent.Call(t, "import_bars", asTraded(t)), "series.0.adjustment", "actions")
	run := backtest(t, w, args{"spec": args{"universe": "RAW", "signals": args{"enter_long": "close > 0", "trailing_stop": 0.15, "take_profit": 0.3}}})
	account := sameAsBacktest(t, w, run)
	kinds := map[string]int{}
	for _, trade := range w.Trades(t, account, true) {
		kinds[string(trade.Kind)]++
	}
	if kinds["split"] != 1 || kinds["dividend"] != 2 {
		t.Errorf("the fills are %v", kinds)
	}
}

func TestAReplayAppliesSplitsAndDividendsToTheAccountsOwnPosition(t *testing.T) {
	t.Parallel()
	w := tradingtest.New(t)
	w.Agent.Call(t, "import_bars", asTraded(t))
	account := w.Account(t, args{"start": "2020-03-02", "fee_bps": 0})
	w.Agent.Call(t, "place_order", tradingtest.Order(account, "BUY", 10, "RAW"))
	w.Agent.Call(t, "advance_clock", args{"account_id": account})
	stop := w.Agent.Call(t, "place_order", tradingtest.Order(account, "SELL", 10, "RAW", "price_type", "SL-M", "trigger_price", 16))
	w.Agent.Call(t, "advance_clock", args{"account_id": account, "to": "2020-09-30"})
	expect(t, w.Agent.Call(t, "get_position_book", args{"account_id": account}), "positions.0.quantity", "40", "clock", "2020-09-30")
	expect(t, w.Agent.Call(t, "get_order_status", args{"order_id": stop.Text("order_id")}), "status", "new", "quantity", "40", "trigger_price", "4")
	expect(t, w.Agent.Call(t, "get_trade_book", args{"account_id": account, "everything": true}), "trades.0.cash_change", "8", "trades.1.kind", "split", "trades.2.cash_change", "8")
	w.CheckBooks(t, account)
}

func TestNoImportSteersADeployment(t *testing.T) {
	t.Parallel()
	w := stocked(t, tradingtest.New(t))
	run := backtest(t, w, args{"spec": args{"universe": []string{"AAA", "BBB"}, "signals": cross(3, 8, args{"stop_loss": 0.03})}})
	account := w.Account(t, args{"start": run.Text("start")})
	request := w.Agent.Call(t, "request_promotion", args{"run_id": run.Text("run_id"), "account_id": account})
	w.Agent.Call(t, "import_bars", args{"symbol": "AAA", "text": walk(99, 0, 300), "replace": true})
	deployment := w.Approve(t, request.Text("approval_id")).Text("deployment_id")
	w.Agent.Call(t, "advance_clock", args{"account_id": account, "bars": 100})
	w.Agent.Call(t, "delete_bars", args{"symbol": "BBB"})
	w.Agent.Call(t, "propose_strategy", args{"spec": args{"name": "unnamed", "universe": "AAA", "signals": cross(2, 3, nil)}})
	w.Agent.Call(t, "advance_clock", args{"account_id": account, "to": run.Text("end")})
	matches(t, w, run, account, deployment)
}

func TestEachBarIsActedOnOnceHoweverManyProcessesAdvance(t *testing.T) {
	t.Parallel()
	tradingtest.EachDatabase(t, func(t *testing.T, w *world) {
		run := backtest(t, stocked(t, w), args{"spec": args{"universe": fiveSymbols, "signals": cross(3, 8, args{"stop_loss": 0.03})}})
		account := w.Account(t, args{"start": run.Text("start")})
		deployment := w.Deploy(t, run.Text("run_id"), account)
		var all sync.WaitGroup
		for _, url := range []string{w.URL, w.Another(t, w.Env).URL} {
			c := *w.Agent
			c.URL = url
			all.Go(func() {
				for step := range 15 {
					// Both send each key, and only one of them may move the clock by it.
					c.Call(t, "advance_clock", args{"account_id": account, "bars": 10, "idempotency_key": fmt.Sprint("step ", step)})
				}
			})
		}
		all.Wait()
		expect(t, w.Agent.Call(t, "advance_clock", args{"account_id": account, "bars": 1000}), "bars", 149, "ended", true)
		matches(t, w, run, account, deployment)
		w.Agent.Refused(t, "advance_clock", args{"account_id": account, "to": "2020-05-01"}, 409, "clock_is_later")
		w.Agent.Refused(t, "advance_clock", nil, 422, "not_a_replay")
	})
}

// holding returns a replay on which a deployment holds AAA under a wide stop.
func holding(t *testing.T, more args) (w *world, account, deployment string, run apptest.Reply) {
	w = stocked(t, tradingtest.New(t))
	w.Agent.Call(t, "session_context", args{"prompt": "Hold AAA for me."})
	spec := args{"name": "hold", "universe": "AAA", "signals": args{"enter_long": "close > sma(close, 3) / 2", "stop_loss": 0.9}}
	maps.Copy(spec, more)
	run, account = backtest(t, w, args{"spec": spec}), w.Account(t, args{"start": "2020-02-03", "cash": 150000})
	deployment = w.Deploy(t, run.Text("run_id"), account)
	w.Agent.Call(t, "advance_clock", args{"account_id": account})
	return w, account, deployment, run
}

func TestADeploymentKeepsItsCapitalAndPositionsToItself(t *testing.T) {
	t.Parallel()
	w, account, deployment, run := holding(t, nil)
	on := args{"account_id": account}
	expect(t, w.Agent.Call(t, "get_funds", on), "buying_power", "50000")
	w.Agent.Refused(t, "request_promotion", args{"run_id": run.Text("run_id"), "account_id": account, "capital": 50001}, 422, "insufficient_capital")
	w.Agent.Refused(t, "place_order", tradingtest.Order(account, "SELL", 1, "AAA"), 409, "held_by_deployment")
	stop := w.Agent.Call(t, "get_order_book", args{"account_id": account, "status": "open"})
	expect(t, stop, "orders.0.price_type", "SL-M", "orders.0.deployment_id", deployment)
	w.Agent.Refused(t, "cancel_order", args{"order_id": stop.Text("orders.0.order_id")}, 409, "held_by_deployment")
	w.Agent.Refused(t, "modify_order", args{"order_id": stop.Text("orders.0.order_id"), "trigger_price": 1}, 409, "held_by_deployment")
	expect(t, w.Agent.Call(t, "cancel_all_orders", on), "count", 0)

	expect(t, w.Agent.Call(t, "stop_deployment", args{"deployment_id": deployment}), "state", "stopped")
	expect(t, w.Agent.Call(t, "get_position_book", on), "positions.0.symbol", "AAA", "positions.0.deployment_id", nil)
	expect(t, w.Agent.Call(t, "get_order_status", args{"order_id": stop.Text("orders.0.order_id")}), "status", "new")
	w.Agent.Call(t, "close_all_positions", on)
	w.Agent.Call(t, "advance_clock", args{"account_id": account, "bars": 5})
	expect(t, w.Agent.Call(t, "get_position_book", on), "count", 0)
	expect(t, w.Agent.Call(t, "get_order_book", args{"account_id": account, "status": "open"}), "orders", []any{})
	w.CheckBooks(t, account)
}

func TestStoppingCanCloseAndClosingEverythingPauses(t *testing.T) {
	t.Parallel()
	w, account, deployment, _ := holding(t, nil)
	on, named := args{"account_id": account}, args{"deployment_id": deployment}
	expect(t, w.Agent.Call(t, "close_all_positions", on), "count", 1)
	w.Agent.Call(t, "advance_clock", args{"account_id": account, "bars": 4})
	expect(t, w.Agent.Call(t, "get_deployment", named), "state", "paused", "missed_bars", 4, "position_count", 0)

	if reply := w.Agent.Over("rest").Try(t, "resume_deployment", named); reply.Status != 403 {
		t.Fatalf("an agent resumed a deployment: %s", reply.Body)
	}
	w.Admin.Call(t, "resume_deployment", named)
	w.Agent.Call(t, "advance_clock", args{"account_id": account, "bars": 2})
	expect(t, w.Agent.Call(t, "get_deployment", named), "state", "active", "position_count", 1)

	expect(t, w.Agent.Call(t, "stop_deployment", args{"deployment_id": deployment, "close_positions": true}), "orders.0.action", "SELL")
	w.Agent.Call(t, "advance_clock", on)
	expect(t, w.Agent.Call(t, "get_position_book", on), "count", 0)
	w.CheckBooks(t, account)
}

func TestMaxDrawdownMakesADeploymentReduceOnly(t *testing.T) {
	t.Parallel()
	w, account, deployment, _ := holding(t, args{"signals": cross(2, 5, nil), "risk": args{"max_drawdown": 0.03}})
	w.Agent.Call(t, "advance_clock", args{"account_id": account, "bars": 250})
	expect(t, w.Agent.Call(t, "get_deployment", args{"deployment_id": deployment}), "state", "reduce_only", "position_count", 0)
	refused := w.Agent.Call(t, "get_order_book", args{"account_id": account, "status": "rejected"})
	if message := refused.Text("orders.0.message"); !strings.Contains(message, "max_drawdown is 3%") {
		t.Errorf("the refusal is %q", message)
	}
}

func TestAHaltStopsADeploymentButNotItsStop(t *testing.T) {
	t.Parallel()
	w, account, deployment, _ := holding(t, args{"signals": args{"enter_long": "close > 0", "trailing_stop": 0.05}})
	w.Agent.Call(t, "halt_trading", args{"account_id": account, "cancel_orders": true})
	w.Agent.Call(t, "advance_clock", args{"account_id": account, "bars": 200})
	expect(t, w.Agent.Call(t, "get_deployment", args{"deployment_id": deployment}), "position_count", 0, "metrics.orders", 2, "warning", "The account is halted.")
}

func TestAnOrderIsExplainedBackToThePrompt(t *testing.T) {
	t.Parallel()
	w, account, deployment, run := holding(t, nil)
	named := args{"order_id": w.Trades(t, account, false)[0].OrderID}
	why := w.Agent.Call(t, "explain_order", named)
	expect(t, why, "placed_by", deployment, "fills.0.action", "BUY", "approval.decided_by", "usr_ada", "backtest.result_hash", run.Text("result_hash"),
		"strategy.spec_hash", run.Text("spec_hash"), "spec.name", "hold", "data.0.from", "stored", "prompt", "Hold AAA for me.",
		"signal.bar", "2020-02-03", "signal.target_weight", 1, "signal.values.0.name", "enter_long", "signal.values.0.value", true,
		"signal.values.2.formula", "sma(close, 3)", "guards.0.guard", "kill_switch", "guards.1.guard", "max_gross_exposure")
	bars := w.Agent.Call(t, "market_get_ohlcv", args{"symbol": "AAA", "start": "2020-01-30", "end": "2020-02-03"})
	if mean := (bars.Number("bars.0.close") + bars.Number("bars.1.close") + bars.Number("bars.2.close")) / 3; math.Abs(why.Number("signal.values.2.value")-mean) > 1e-9 {
		t.Errorf("the average is %v, want %v", why.Get("signal.values.2.value"), mean)
	}
	expect(t, w.As(t, "local").Call(t, "explain_order", named), "prompt", nil, "deployment_id", deployment)
	expect(t, w.Admin.Call(t, "explain_order", named), "prompt", "Hold AAA for me.")
	expect(t, w.Agent.Call(t, "get_strategy", args{"name": "hold"}), "approvals.0.state", "approved", "deployments.0.deployment_id", deployment)
}

func TestAReplayReadsTheFactsOfItsBacktestAndShowsTheirReceipts(t *testing.T) {
	t.Parallel()
	w := stocked(t, tradingtest.New(t))
	document := w.Agent.Call(t, "doc_connect", args{"text": filing + "AAA,revenue,2019-01-01,2019-12-31,400,USD,2020-03-02\nAAA,revenue,2019-01-01,2019-12-31,200,USD,2020-08-03"})
	run := backtest(t, w, args{"spec": args{"universe": "AAA", "signals": args{"enter_long": `fact("revenue") > 300`, "exit_long": `fact("revenue") < 300`}}})
	account := sameAsBacktest(t, w, run)
	for i, value := range []string{"400", "200"} {
		named := args{"order_id": w.Trades(t, account, false)[i].OrderID}
		expect(t, w.Agent.Call(t, "explain_order", named), "facts.0.facts.0.value", value, "facts.0.facts.0.document_id", document.Text("document_id"))
		token := &access.Caller{KeyID: "grt_one", Org: "local", Role: access.Admin, Token: true, Scopes: []access.Scope{access.ReadAccount}, Accounts: []string{account}}
		expect(t, w.CallAs(t, token, "explain_order", named), "order_id", named["order_id"], "facts", nil)
	}
}

func TestAReplayThatCompoundsPastTheLimitStopsAndStaysReadable(t *testing.T) {
	t.Parallel()
	w, text := tradingtest.New(t), "date,open,high,low,close\n"
	for day := range 80 {
		text += fmt.Sprintf("%s,%[2]v,%[2]v,%[2]v,%[2]v\n", time.Date(2020, 1, 1+day, 0, 0, 0, 0, time.UTC).Format(time.DateOnly), math.Round(math.Pow(1.3, float64(day))*100))
	}
	w.Agent.Call(t, "import_bars", args{"symbol": "AAA", "text": text})
	account := w.Account(t, args{"start": "2020-01-01", "cash": 1e12})
	w.Agent.Call(t, "place_order", tradingtest.Order(account, "BUY", 1e9, "AAA"))
	advanced := w.Agent.Call(t, "advance_clock", args{"account_id": account, "bars": 100})
	if expect(t, advanced, "ended", nil); !strings.Contains(advanced.Text("warning"), "18 digits") {
		t.Errorf("the reply is %s", advanced.Body)
	}
	expect(t, w.Agent.Call(t, "halt_trading", nil), "account_count", 2)
}

func TestAStopRestsThroughManyDividendsInOneCall(t *testing.T) {
	t.Parallel()
	w, text, price := tradingtest.New(t), "date,close,dividend", 100
	for day := 1; day <= 20; day++ {
		dividend := 0
		if day%4 == 0 {
			dividend = 3
		}
		price -= dividend
		text += fmt.Sprintf("\n2020-01-%02d,%d,%d", day, price, dividend)
	}
	w.Agent.Call(t, "import_bars", args{"symbol": "AAA", "text": text + "\n2020-01-21,30,0"})
	sameAsBacktest(t, w, backtest(t, w, args{"spec": args{"universe": "AAA", "signals": args{"enter_long": "close > 50", "stop_loss": 0.5}}}))
}
