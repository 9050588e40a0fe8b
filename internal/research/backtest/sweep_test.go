package backtest_test

import (
	"fmt"
	"maps"
	"reflect"
	"strings"
	"testing"
	"time"

	"assay/internal/apptest"
	"assay/internal/platform/run"
	"assay/internal/platform/verb"
	"assay/internal/research/backtest"
	"assay/internal/testenv"
)

func span(from, to, step float64) args { return args{"from": from, "to": to, "step": step} }

func swept(t testing.TB, c *apptest.Client, arguments args) backtest.SweepReply {
	t.Helper()
	var reply backtest.SweepReply
	answer := c.Call(t, "backtest_sweep", arguments)
	if answer.Into(t, &reply); reply.State != run.Succeeded {
		t.Fatalf("the sweep is %s: %s", reply.State, reply.Error)
	}
	if len(answer.Body) > verb.MaxReplyBytes {
		t.Errorf("the reply has %d bytes", len(answer.Body))
	}
	return reply
}

func TestEveryCellOfASweepEqualsItsBacktest(t *testing.T) {
	t.Parallel()
	apptest.EachDatabase(t, func(t *testing.T, app *apptest.App) {
		c := app.As(t, "acme")
		for i, symbol := range []string{"A", "B", "C"} {
			store(t, c, symbol, wave(300, 17+6*i)...)
		}
		for kind, rules := range map[string]args{
			"signals":  {"enter_long": "rsi(close, n) < 40", "exit_long": "rsi(close, n) > 60", "stop_loss": 0.02, "max_positions": "k"},
			"rank":     {"score": "roc(close, n)", "top": "k", "rebalance": "weekly"},
			"allocate": {"weights": args{"A": "close > sma(close, n) ? 0.5 : 0", "B": "k / 10"}},
		} {
			spec := args{"universe": []string{"A", "B", "C"}, "params": args{"n": 5, "k": 1}, kind: rules}
			reply := swept(t, c, args{"spec": spec, "start": "2020-02-01", "grid": args{"n": span(4, 8, 2), "k": []int{1, 2}}})
			table := c.Call(t, "get_dataset", args{"dataset_id": reply.DatasetID, "sort": "-sharpe"})
			if reply.Trials != 6 || table.Len("rows") != 6 || len(reply.Best) != 6 {
				t.Fatalf("%s: %d trials: %s", kind, reply.Trials, table.Body)
			}
			for i, trial := range reply.Best {
				spec["params"] = trial.Params
				single := c.Call(t, "backtest_run", args{"spec": spec, "start": "2020-02-01"})
				for name, value := range trial.Metrics {
					if want := single.Number("metrics." + name); *value != want || table.Number(fmt.Sprintf("rows.%d.%s", i, name)) != want {
						t.Errorf("%s %v: %s is %v, want %v", kind, trial.Params, name, *value, want)
					}
				}
				// A cell has been tried already, and the best is judged alike either way.
				if got := single.Number("attestation.trials"); int(got) != reply.Overfitting.Trials ||
					i == 0 && single.Number("attestation.deflated_sharpe") != *reply.Overfitting.DeflatedSharpe {
					t.Errorf("%s: the backtest has %v, the sweep %+v", kind, single.Get("attestation"), reply.Overfitting)
				}
			}
		}
	})
}

func TestASweepThatCannotWorkIsRefusedAndMakesNoRun(t *testing.T) {
	t.Parallel()
	c := apptest.New(t).As(t, "acme")
	symbols := make([]string, 21)
	for i := range symbols {
		symbols[i] = fmt.Sprint("S", i)
		store(t, c, symbols[i], wave(5000, 9)...)
	}
	spec := apptest.Cross("S0", 3, 8)
	wide, target := maps.Clone(spec), maps.Clone(spec)
	wide["universe"], target["params"] = symbols, args{"gain": 0.1}
	target["signals"] = args{"enter_long": "close > open", "take_profit": "gain"}
	for want, a := range map[string]args{
		"1001000 cells":       {"grid": args{"fast": span(1, 1000, 1), "slow": span(1, 1001, 1)}},
		"1000000000000 cells": {"grid": args{"fast": span(1, 1e12, 1)}},
		"least 2000000 cells": {"grid": args{"a": span(1, 1e6, 1), "b": span(1, 2, 1), "c": span(1, 1e6, 1)}},
		"is 105000000000":     {"grid": args{"fast": span(1, 1000, 1), "slow": span(1, 1000, 1)}, "spec": wide},
		"With fast=0":         {"grid": args{"fast": []int{3, 0}}},
		"With fast=2.5":       {"grid": args{"fast": span(2, 3, 0.5)}},
		"a gain of 500%":      {"grid": args{"gain": []float64{0.1, 5}}, "spec": target},
		`mean \"fast\"`:       {"grid": args{"fats": []int{3}}},
		"repeated":            {"grid": args{"fast": []int{3, 3}}},
		"not a number":        {"grid": args{"fast": []any{3, nil}}},
		"is empty":            {"grid": args{"fast": span(9, 2, 1)}},
		"has from and to":     {"grid": args{"fast": args{"start": 2, "stop": 9}}},
		"needs a step":        {"grid": args{"fast": args{"from": 0.1, "to": 0.5}}},
		"0 parameters":        {"grid": args{}},
		"51 folds":            {"grid": args{"fast": 3}, "walk_forward": 51},
		"at least 2 cells":    {"grid": args{"fast": 3}, "pbo": true},
	} {
		if a["spec"] == nil {
			a["spec"] = spec
		}
		if reply := c.Try(t, "backtest_sweep", a); reply.Status/100 != 4 || !strings.Contains(string(reply.Body), want) {
			t.Errorf("want %s, got %d %.400s", want, reply.Status, reply.Body)
		}
	}
	if runs := c.Call(t, "list_runs", nil); runs.Len("runs") != 0 {
		t.Errorf("%s", runs.Body)
	}
}

func TestCombinationsOutOfRangeAreSkippedAndNotCounted(t *testing.T) {
	t.Parallel()
	c := apptest.New(t).As(t, "acme")
	store(t, c, "A", wave(300, 20)...)
	spec := args{"universe": "A", "params": args{"from": 1, "orders": 9}, "signals": args{"enter_long": "close > lag(close, orders - from)", "max_bars": 3}}
	reply := swept(t, c, args{"spec": spec, "grid": args{"from": []int{1, 6}, "orders": []int{4, 8}}, "walk_forward": true})
	table := c.Call(t, "get_dataset", args{"dataset_id": reply.DatasetID})
	if reply.Trials != 3 || reply.Skipped != 1 || reply.Overfitting.Trials != 3 || !strings.Contains(reply.Notes[0], "from=6, orders=4") ||
		table.Len("rows") != 3 || table.Number("rows.2.from") != 6 || table.Number("rows.2.param_orders") != 8 {
		t.Errorf("%+v\n%s", reply.SweepResult, table.Body)
	}
	if o := reply.Overfitting; o.PBO == nil || len(o.WalkForward.Folds) != 5 {
		t.Errorf("%+v", o)
	}
}

func TestASweepOfManyLongNamesAndFoldsRepliesBriefly(t *testing.T) {
	t.Parallel()
	c := apptest.New(t).As(t, "acme")
	store(t, c, "A", wave(600, 20)...)
	params, grid, sum := args{}, args{}, "0"
	for i := range 32 {
		name := fmt.Sprint(strings.Repeat("long_", 7), i)
		params[name], grid[name], sum = 1, []float64{1. / 3, 2. / 3}[:1+max(0, min(1, 4-i))], sum+" + "+name
	}
	spec := args{"universe": "A", "params": params, "signals": args{"enter_long": "close > lag(close, 9) + (" + sum + ") / 9", "max_bars": 3}}
	reply := swept(t, c, args{"spec": spec, "grid": grid, "walk_forward": args{"folds": 50}})
	walk := reply.Overfitting.WalkForward
	folds := c.Call(t, "get_dataset", args{"dataset_id": walk.DatasetID, "limit": 100})
	if folds.Len("rows") != 50 || folds.Text("rows.49.to") != reply.End || folds.Number("rows.0.total_return") != *walk.Folds[0].OutOfSample.TotalReturn {
		t.Errorf("%.2000s", folds.Body)
	}
}

// slowSweep takes long enough to be seen at work.
func slowSweep(most float64) args {
	spec := args{"universe": "A", "params": args{"n": 5, "level": 1}, "signals": args{"enter_long": "cci(n) > level", "max_bars": 5}}
	return args{"spec": spec, "grid": args{"n": span(300, 340, 1), "level": span(1, most, 1)}, "wait_s": 0}
}

func TestASweepReportsProgressAndCanBeCancelled(t *testing.T) {
	t.Parallel()
	c := apptest.Start(t, apptest.NewEnv(t, ""), quickHeartbeat).As(t, "acme")
	store(t, c, "A", wave(5000, 20)...)
	id := args{"run_id": c.Call(t, "backtest_sweep", slowSweep(20_000)).Text("run_id")}
	apptest.Eventually(t, "the sweep has progressed", func() bool { return c.Call(t, "get_run", id).Number("progress.done") > 0 })
	if r := c.Call(t, "cancel_run", id); r.Text("state") != "cancelled" || r.Number("progress.total") != 41*20_000 {
		t.Errorf("%s", r.Body)
	}
	c.Refused(t, "get_dataset", args{"dataset_id": fmt.Sprint("ds_trials_", id["run_id"])}, 409, "run_not_succeeded")
	if trials := succeed(t, c, args{"spec": cross("A")}).Attestation.Trials; trials != 1 {
		t.Errorf("%d trials after a sweep that showed nothing", trials)
	}
}

func TestASweepSurvivesTheDeathOfItsServer(t *testing.T) {
	t.Parallel()
	testenv.EachDatabase(t, func(t *testing.T, postgresURL string) {
		t.Parallel()
		env := apptest.NewEnv(t, postgresURL, "ASSAY_API_KEYS", "k:local:admin", "GOMAXPROCS", "1")
		server := env.Spawn(t)
		c := &apptest.Client{URL: server.URL, Key: "k", Surface: verb.REST}
		store(t, c, "A", wave(5000, 20)...)
		job := slowSweep(200)
		id := args{"run_id": c.Call(t, "backtest_sweep", job).Text("run_id")}
		if err := server.Process.Kill(); err != nil {
			t.Fatal(err)
		}
		killed := time.Now()
		c.URL = env.Spawn(t).URL
		if state := run.State(c.Call(t, "get_run", id).Text("state")); state.Final() {
			t.Fatalf("the sweep was %s before the kill", state)
		}
		var ended struct {
			State  run.State
			Result *backtest.SweepResult
		}
		apptest.Eventually(t, "the sweep has ended", func() bool {
			time.Sleep(100 * time.Millisecond)
			c.Call(t, "get_run", id).Into(t, &ended)
			return ended.State.Final()
		})
		t.Logf("finished %v after the kill", time.Since(killed))

		job["wait_s"] = 120
		again := swept(t, c, job)
		if again.DatasetID = fmt.Sprint("ds_trials_", id["run_id"]); !reflect.DeepEqual(ended.Result, again.SweepResult) || again.Overfitting.Trials != 41*200 {
			t.Errorf("recovered as %s: %+v\nuninterrupted: %+v", ended.State, ended.Result, again.SweepResult)
		}
		if events := c.Call(t, "subscribe_run", id); strings.Count(string(events.Body), `"succeeded"`) != 2 {
			t.Errorf("want the state and one event of success: %s", events.Body)
		}
	})
}
