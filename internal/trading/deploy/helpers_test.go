package deploy_test

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"assay/internal/apptest"
	"assay/internal/engine/calendar"
	"assay/internal/trading/tradingtest"
)

type (
	args  = tradingtest.Args
	world = tradingtest.World
)

var expect = tradingtest.Expect

// walk returns CSV of a random walk on New York's sessions from 2020, leaving out some first days. It gaps overnight.
func walk(seed uint64, skip, bars int) string {
	random, price := rand.New(rand.NewPCG(seed, 1)), 50.0
	out := []string{"date,open,high,low,close,volume"}
	for day, i := time.Date(2020, 1, 2, 0, 0, 0, 0, time.UTC), 0; i < skip+bars; day = day.AddDate(0, 0, 1) {
		if !calendar.NYSE.IsSession(day.Unix()) {
			continue
		}
		open := price * (1 + 0.012*random.NormFloat64())
		price = open * (1 + 0.02*random.NormFloat64())
		high, low := max(open, price)*(1+0.01*random.Float64()), min(open, price)*(1-0.01*random.Float64())
		if i++; i > skip {
			out = append(out, fmt.Sprintf("%s,%.3f,%.3f,%.3f,%.3f,%d", day.Format(time.DateOnly), open, high, low, price, 5000+random.IntN(5000)))
		}
	}
	return strings.Join(out, "\n")
}

// stocked returns a world with five symbols. One lists late, and one is delisted.
func stocked(t *testing.T, w *world) *world {
	for i, span := range [][2]int{{0, 300}, {0, 300}, {0, 300}, {70, 230}, {0, 190}} {
		w.Agent.Call(t, "import_bars", args{"symbol": fiveSymbols[i], "text": walk(uint64(i), span[0], span[1])})
	}
	return w
}

var fiveSymbols = []string{"AAA", "BBB", "CCC", "LATE", "GONE"}

func backtest(t *testing.T, w *world, a args) apptest.Reply {
	t.Helper()
	run := w.Agent.Call(t, "backtest_run", a)
	if run.Text("state") != "succeeded" {
		t.Fatalf("backtest_run: %s", run.Body)
	}
	return run
}

type fill struct {
	Date, Symbol, Side string
	Shares, Price      float64
}

func sorted(fills []fill) []fill {
	slices.SortStableFunc(fills, func(a, b fill) int {
		return cmp.Or(strings.Compare(a.Date[:10], b.Date[:10]), strings.Compare(a.Symbol, b.Symbol))
	})
	return fills
}

// sameAsBacktest deploys a backtest on a new replay of its own period, and requires the same orders and final equity.
func sameAsBacktest(t *testing.T, w *world, run apptest.Reply) (account string) {
	t.Helper()
	account = w.Account(t, args{"start": run.Text("start")[:10]})
	deployment := w.Deploy(t, run.Text("run_id"), account)
	expect(t, w.Agent.Call(t, "advance_clock", args{"account_id": account, "to": run.Text("end")[:10]}), "mode", "paper")
	matches(t, w, run, account, deployment)
	return account
}

func matches(t *testing.T, w *world, run apptest.Reply, account, deployment string) {
	t.Helper()
	var want struct{ Rows []fill }
	w.Agent.Call(t, "get_dataset", args{"dataset_id": run.Text("datasets.orders"), "limit": 10000}).Into(t, &want)
	var got []fill
	for _, trade := range w.Trades(t, account, false) {
		got = append(got, fill{string(trade.Date), trade.Symbol, strings.ToLower(string(trade.Action)), trade.Quantity.Float(), trade.Price.Float()})
	}
	sorted(got)
	for i, order := range sorted(want.Rows) {
		if i >= len(got) {
			t.Fatalf("order %d is missing: %v", i, order)
		}
		value := order.Shares * order.Price
		if g := got[i]; g.Date != order.Date[:10] || g.Symbol != order.Symbol || g.Side != order.Side || math.Abs(g.Shares*g.Price-value) > 0.02+1e-7*value {
			t.Fatalf("order %d is %v, and the backtest's is %v", i, g, order)
		}
	}
	if len(got) != len(want.Rows) || len(got) < 2 {
		t.Fatalf("%d orders, and the backtest has %d", len(got), len(want.Rows))
	}
	shown := w.Agent.Call(t, "get_deployment", args{"deployment_id": deployment})
	if ours, theirs := shown.Number("metrics.final_equity"), run.Number("metrics.final_equity"); math.Abs(ours/theirs-1) > 1e-6 {
		t.Errorf("final equity is %v, and the backtest's is %v", ours, theirs)
	}
	expect(t, shown, "backtest.metrics.final_equity", run.Number("metrics.final_equity"), "metrics.orders", len(got), "missed_bars", 0)
	w.CheckBooks(t, account)
}
