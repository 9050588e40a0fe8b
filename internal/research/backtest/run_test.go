package backtest_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"assay/internal/apptest"
	"assay/internal/platform/verb"
	"assay/internal/research/backtest"
	"assay/internal/research/backtest/attest"
)

func TestARunCanBeWorkedOutByHand(t *testing.T) {
	t.Parallel()
	apptest.EachDatabase(t, func(t *testing.T, app *apptest.App) {
		c := app.As(t, "acme")
		store(t, c, "A", 10, 10, 12, 15, 15, 10, 20)
		proposed := c.Call(t, "propose_strategy", args{"spec": args{
			"name": "by hand", "universe": "A", "execution": args{"cash": 1010, "cost_bps": 100, "slippage_bps": 0},
			"signals": args{"enter_long": "close == 10", "exit_long": "close == 15"},
		}})
		r := succeed(t, c, args{"strategy_id": proposed.Text("strategy_id"), "version": 1})

		// 1010 buys 100 shares at 10 and their fee. They are sold at 15, and the 1485 buys in again at 20.
		const shares = 1485 / 20.2
		bundle := bundleOf(t, c, r.RunID)
		sameTable(t, "orders", read(t, bundle, "orders.csv"), fmt.Sprintf("date,symbol,side,shares,price,fee,reason\n"+
			"2020-01-02,A,buy,100,10,10,entry\n2020-01-05,A,sell,100,15,15,exit\n2020-01-07,A,buy,%v,20,%v,entry\n", shares, shares/5))
		sameTable(t, "equity", read(t, bundle, "equity.csv"), fmt.Sprintf("date,cash,equity\n2020-01-01,1010,1010\n2020-01-02,0,1000\n"+
			"2020-01-03,0,1200\n2020-01-04,0,1500\n2020-01-05,1485,1485\n2020-01-06,1485,1485\n2020-01-07,0,%v\n", shares*20))
		sameTable(t, "positions", read(t, bundle, "positions.csv"), fmt.Sprintf("date,symbol,shares,close,value,weight\n"+
			"2020-01-02,A,100,10,1000,1\n2020-01-05,A,0,15,0,0\n2020-01-07,A,%v,20,%v,1\n", shares, shares*20))
		if r.SpecHash != proposed.Text("spec_hash") || r.Bars != 7 || len(r.EquityCurve) != 7 || !near(*r.Metrics.Benchmark.TotalReturn, 1) {
			t.Errorf("reply = %+v", r.Result)
		}
		if doubled := checkOf(t, r, "double_costs"); !near(*doubled.Value, 1.5*0.98/1.02/1.02-1) {
			t.Errorf("at twice the costs the return is %v", *doubled.Value)
		}

		if got := c.Call(t, "get_run", args{"run_id": r.RunID}); got.Text("result.result_hash") != r.ResultHash {
			t.Errorf("get_run = %s", got.Body)
		}
		if got := c.Call(t, "get_dataset", args{"dataset_id": r.Datasets.Equity}); got.Number("count") != 7 || got.Number("rows.4.cash") != 1485 {
			t.Errorf("get_dataset = %s", got.Body)
		}
		got := c.Call(t, "get_strategy", args{"name": "by hand"})
		if got.Text("runs.0.run_id") != r.RunID || got.Text("runs.0.end") != "2020-01-07" || got.Number("runs.0.metrics.orders") != 3 {
			t.Errorf("get_strategy = %s", got.Body)
		}
	})
}

// If this hash changes, results have changed for everyone: raise EngineVersion with it.
const pinnedHash = "1050553d7bbadea368e6ce68920cc118f2f9a9d2095d06204c20458309e5502d"

func TestTheResultHashFollowsSpecDataAndPeriodAlone(t *testing.T) {
	t.Parallel()
	app := apptest.New(t)
	for org, closes := range map[string][]float64{"acme": wave(300, 20), "globex": wave(300, 20), "initech": wave(301, 20)} {
		c := app.As(t, org)
		store(t, c, "A", closes...)
		r := succeed(t, c, args{"spec": cross("A"), "start": "2019-01-01", "end": "2020-10-26"})
		if same := len(closes) == 300; same != (r.ResultHash == pinnedHash) {
			t.Errorf("%s: result_hash = %s", org, r.ResultHash)
		}
		if r := succeed(t, c, args{"spec": cross("A"), "start": "2020-02-01"}); r.ResultHash == pinnedHash || r.Start != "2020-02-01" {
			t.Errorf("%s from February: %s from %s", org, r.ResultHash, r.Start)
		}
	}
}

func TestARunThatOutlastsItsCallEndsAlike(t *testing.T) {
	t.Parallel()
	apptest.EachDatabase(t, func(t *testing.T, app *apptest.App) {
		c := app.As(t, "acme")
		store(t, c, "A", wave(300, 20)...)
		id := c.Call(t, "backtest_run", args{"spec": cross("A"), "wait_s": 0}).Text("run_id")
		for after, ended := 0.0, false; !ended; {
			feed := c.Call(t, "subscribe_run", args{"run_id": id, "after": after})
			after, ended = feed.Number("cursor"), feed.Get("ended") == true
		}
		got := c.Call(t, "get_run", args{"run_id": id})
		if got.Text("result.result_hash") != succeed(t, c, args{"spec": cross("A")}).ResultHash || got.Number("result.version") != 1 || got.Text("result.strategy_id") == "" {
			t.Errorf("get_run = %.600s", got.Body)
		}
	})
}

func TestMissingSymbolsAreListedOrDropped(t *testing.T) {
	t.Parallel()
	c := apptest.New(t).As(t, "acme")
	store(t, c, "AAPL", wave(60, 20)...)
	spec := args{"allocate": args{"weights": args{"AAPL": 0.5, "GONE": 0.25, "LOST": 0.25}}}
	refusal := c.Refused(t, "backtest_run", args{"spec": spec}, 404, "not_found")
	for _, want := range []string{"GONE, LOST", "Stored: AAPL", "on_missing"} {
		if !strings.Contains(refusal.Message, want) {
			t.Errorf("%q lacks %q", refusal.Message, want)
		}
	}
	spec["on_missing"] = "drop"
	r := succeed(t, c, args{"spec": spec})
	if dropped := checkOf(t, r, "dropped_symbols"); dropped.Status != attest.Warn || *dropped.Value != 2 || r.Name != "unnamed" {
		t.Errorf("%s: %+v", r.Name, dropped)
	}
	if data := read(t, bundleOf(t, c, r.RunID), "data.json"); !strings.Contains(data, `"LOST"`) {
		t.Errorf("data.json = %s", data)
	}
	spec["benchmark"] = "GONE"
	if refusal := c.Refused(t, "backtest_run", args{"spec": spec}, 404, "not_found"); refusal.Field != "spec.benchmark" {
		t.Errorf("a missing benchmark is refused at %s", refusal.Field)
	}
}

func TestSeriesThatCannotBeCombinedAreRefused(t *testing.T) {
	t.Parallel()
	c := apptest.New(t).As(t, "acme")
	c.Call(t, "import_bars", args{"symbol": "US", "text": prices(wave(60, 20)...), "currency": "USD"})
	c.Call(t, "import_bars", args{"symbol": "EU", "text": prices(wave(60, 14)...), "currency": "EUR"})
	_ = c.Refused(t, "backtest_run", args{"spec": cross("US", "EU")}, 422, "mixed_currencies")
	spec := args{"universe": "US", "signals": args{"enter_long": `of("eu", roc(close, 1)) > 0`}}
	if r := succeed(t, c, args{"spec": spec}); r.Currency != "USD" || r.Metrics.Orders != 1 {
		t.Errorf("reading a symbol in another currency: %s, %d orders", r.Currency, r.Metrics.Orders)
	}
	spec["benchmark"] = "EU"
	_ = c.Refused(t, "backtest_run", args{"spec": spec}, 422, "mixed_currencies")

	const hourly = "date,open,high,low,close\n2020-01-02T10:00:00%s,1,1,1,1\n2020-01-02T11:00:00%[1]s,2,2,2,2\n"
	c.Call(t, "import_bars", args{"symbol": "ZONED", "text": fmt.Sprintf(hourly, "Z")})
	c.Call(t, "import_bars", args{"symbol": "LOCAL", "text": fmt.Sprintf(hourly, "")})
	failed := c.Call(t, "backtest_run", args{"spec": cross("ZONED", "LOCAL")})
	if failed.Text("state") != "failed" || failed.Text("error.type") != "mixed_clocks" {
		t.Errorf("mixed clocks: %s", failed.Body)
	}
	_ = c.Refused(t, "get_artifact", args{"run_id": failed.Text("run_id")}, 409, "run_not_succeeded")
}

func TestArgumentsThatContradictEachOtherAreRefused(t *testing.T) {
	t.Parallel()
	c := apptest.New(t).As(t, "acme")
	store(t, c, "A", wave(60, 20)...)
	for field, arguments := range map[string]args{
		"strategy_id": {},
		"spec":        {"spec": cross("A"), "strategy_id": "cross"},
		"start":       {"spec": cross("A"), "start": "2020-02-02", "end": "2020-02-01"},
	} {
		if refusal := c.Refused(t, "backtest_run", arguments, 422, "invalid_arguments"); refusal.Field != field {
			t.Errorf("%v is refused at %s", arguments, refusal.Field)
		}
	}
	if late := c.Call(t, "backtest_run", args{"spec": cross("A"), "start": "2021-01-01"}); late.Text("error.type") != "no_bars_in_range" {
		t.Errorf("a start after the data: %s", late.Body)
	}
}

func TestAsOfHidesLaterBarsAndTheRunsThatSawThem(t *testing.T) {
	t.Parallel()
	c := apptest.New(t).As(t, "acme")
	store(t, c, "A", wave(300, 20)...)
	whole, early := succeed(t, c, args{"spec": cross("A")}), succeed(t, c, args{"spec": cross("A"), "end": "2020-03-31"})
	bundleOf(t, c, whole.RunID) // A run that is already rebuilt must be hidden too.

	c.Call(t, "session_context", args{"as_of": "2020-03-31"})
	cut := succeed(t, c, args{"spec": cross("A"), "end": "2020-12-31"})
	if cut.ResultHash != early.ResultHash || len(cut.Notes) != 1 || checkOf(t, cut, "coverage").Status != attest.Pass {
		t.Errorf("as of March: to %s, notes %q, %+v", cut.End, cut.Notes, checkOf(t, cut, "coverage"))
	}
	for _, id := range []string{cut.RunID, early.RunID} {
		if data := read(t, bundleOf(t, c, id), "data.json"); !strings.Contains(data, `"last": "2020-03-31"`) || !strings.Contains(data, `"count": 91`) {
			t.Errorf("data.json = %s", data)
		}
	}
	_ = c.Refused(t, "get_artifact", args{"run_id": whole.RunID, "name": "equity.csv"}, 403, "hidden_by_as_of")
	_ = c.Refused(t, "get_dataset", args{"dataset_id": whole.Datasets.Orders}, 403, "hidden_by_as_of")
	_ = c.Refused(t, "backtest_run", args{"spec": cross("A"), "start": "2020-04-01"}, 422, "invalid_arguments")
	if got := c.Call(t, "get_strategy", args{"name": "cross"}); got.Number("run_count") != 2 || strings.Contains(string(got.Body), whole.RunID) {
		t.Errorf("get_strategy = %s", got.Body)
	}
}

func TestARunIsHiddenFromOtherOrganisations(t *testing.T) {
	t.Parallel()
	app := apptest.New(t)
	owner, stranger := app.As(t, "acme"), app.As(t, "globex")
	store(t, owner, "A", wave(60, 20)...)
	r := succeed(t, owner, args{"spec": cross("A")})
	bundleOf(t, owner, r.RunID)
	_ = stranger.Refused(t, "get_artifact", args{"run_id": r.RunID}, 404, "not_found")
	_ = stranger.Refused(t, "get_dataset", args{"dataset_id": r.Datasets.Positions}, 404, "not_found")
	_ = stranger.Refused(t, "backtest_run", args{"strategy_id": r.StrategyID}, 404, "not_found")
}

// A run this wide keeps its orders and inputs in blobs and not in its row.
func TestAWideRunRepliesBrieflyAndKeepsEverything(t *testing.T) {
	t.Parallel()
	apptest.EachDatabase(t, func(t *testing.T, app *apptest.App) {
		c := app.As(t, "acme")
		var (
			symbols []string
			text    strings.Builder
		)
		text.WriteString("symbol,date,open,high,low,close,volume\n")
		for i := range 200 {
			symbols = append(symbols, fmt.Sprintf("SYMBOL%03d", i))
			for _, line := range slices.Collect(strings.Lines(prices(wave(120, 10+i%30)...)))[1:] {
				text.WriteString(symbols[i] + "," + line)
			}
		}
		c.Call(t, "import_bars", args{"text": text.String()})
		raw := c.Call(t, "backtest_run", args{"spec": cross(symbols...)})
		var r backtest.Reply
		if raw.Into(t, &r); len(raw.Body) > verb.MaxReplyBytes || len(r.EquityCurve) > 100 || r.Metrics.Orders < 1000 {
			t.Fatalf("%d bytes, %d points, %d orders", len(raw.Body), len(r.EquityCurve), r.Metrics.Orders)
		}

		// Each symbol's last row is what the account holds at the end.
		bundle := bundleOf(t, c, r.RunID)
		positions, equity := rows(t, read(t, bundle, "positions.csv")), rows(t, read(t, bundle, "equity.csv"))
		values := map[string]float64{}
		for _, row := range positions[1:] {
			values[row[1]] = parse(t, row[4])
		}
		total := parse(t, equity[len(equity)-1][1])
		for _, value := range values {
			total += value
		}
		if !near(total, r.Metrics.FinalEquity) || len(positions) > 1+r.Metrics.Orders+len(symbols) {
			t.Errorf("%d positions and cash add up to %v, and equity is %v", len(positions), total, r.Metrics.FinalEquity)
		}
	})
}

func TestABenchmarkIsComparedOnlyWhereItHasBars(t *testing.T) {
	t.Parallel()
	c := apptest.New(t).As(t, "acme")
	lines := strings.SplitAfter(prices(100, 100, 200, 220, 198, 237.6, 950), "\n")
	c.Call(t, "import_bars", args{"symbol": "AAA", "text": strings.Join(lines, "")})
	// From the third close to the sixth it moves twice as far: +20%, -20%, +40%.
	part := strings.SplitAfter(prices(1, 1, 50, 60, 48, 67.2), "\n")
	c.Call(t, "import_bars", args{"symbol": "PART", "text": part[0] + strings.Join(part[3:], "")})
	r := succeed(t, c, args{"spec": args{"allocate": args{"weights": args{"AAA": 1}}, "benchmark": "PART", "execution": args{"cost_bps": 0, "slippage_bps": 0}}})
	m := r.Metrics
	if m.Overlap == nil || m.Overlap.Start != lines[3][:10] || m.Overlap.End != lines[6][:10] || !near(*m.Overlap.TotalReturn, 0.188) {
		t.Fatalf("overlap = %+v", m.Overlap)
	}
	if !near(*m.TotalReturn, 8.5) || !near(*m.Benchmark.TotalReturn, 0.344) || m.Benchmark.Returns != 3 || !near(*m.Beta, 0.5) {
		t.Errorf("return %v, benchmark's %v over %d returns, beta %v", *m.TotalReturn, *m.Benchmark.TotalReturn, m.Benchmark.Returns, *m.Beta)
	}
	if check := checkOf(t, r, "benchmark"); !near(*check.Value, 0.188-0.344) || !strings.Contains(check.Message, m.Overlap.End) || len(r.Notes) != 1 {
		t.Errorf("check = %+v, notes = %q", check, r.Notes)
	}
	if whole := succeed(t, c, args{"spec": args{"allocate": args{"weights": args{"PART": 1}}, "benchmark": "AAA"}}); whole.Metrics.Overlap != nil {
		t.Errorf("a benchmark that covers the run has the overlap %+v", whole.Metrics.Overlap)
	}
}

func TestOtherParamsMakeTheVersionThatASpecWithThemWould(t *testing.T) {
	t.Parallel()
	c := apptest.New(t).As(t, "acme")
	store(t, c, "AAA", wave(200, 30)...)
	c.Call(t, "propose_strategy", args{"spec": apptest.Cross("AAA", 3, 12)})
	name := apptest.Cross("AAA", 3, 12)["name"]
	varied := succeed(t, c, args{"strategy_id": name, "params": args{"fast": 5}})
	written := succeed(t, c, args{"spec": apptest.Cross("AAA", 5, 12)})
	if varied.Version != 2 || varied.Ref != written.Ref || varied.ResultHash != written.ResultHash {
		t.Errorf("with params %+v, and written out %+v", varied.Ref, written.Ref)
	}
	if refusal := c.Refused(t, "backtest_run", args{"strategy_id": name, "params": args{"fats": 5}}, 422, "invalid_arguments"); !strings.Contains(refusal.Message, `"fast"`) {
		t.Errorf("a misspelt parameter: %s", refusal.Message)
	}
	for _, value := range []any{0, "many", []int{1, 2}} {
		c.Refused(t, "backtest_run", args{"strategy_id": name, "params": args{"fast": value}}, 422, "invalid_spec")
	}
}

func TestARunNeverReadsSeriesThatHaveSinceChanged(t *testing.T) {
	t.Parallel()
	app := apptest.New(t)
	c, spec := app.As(t, "local"), cross("A", "B")
	spec["on_missing"] = "drop"
	wantBars := func(after string, want int) {
		t.Helper()
		for range 2 {
			if got := succeed(t, c, args{"spec": spec}).Bars; got != want {
				t.Errorf("after %s the run has %d bars, want %d", after, got, want)
			}
		}
	}
	store(t, c, "A", wave(30, 7)...)
	wantBars("the first import", 30)
	store(t, c, "B", wave(40, 9)...)
	wantBars("a missing symbol's import", 40)
	app.Pipe(t, fmt.Sprintf(`{"symbol": "B", "text": %q}`, prices(wave(50, 9)...)), "call", "import_bars", "-")
	wantBars("another process's import", 50)
	if reply := app.As(t, "acme").Try(t, "backtest_run", args{"spec": spec}); reply.Text("detail.type") != "not_found" {
		t.Errorf("another workspace got %.300s", reply.Body)
	}
	c.Call(t, "delete_bars", args{"symbol": "B"})
	wantBars("a deletion", 30)
}
