package backtest_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"assay/internal/apptest"
	"assay/internal/testenv"
)

// These are faults that users have reported against other backtesters.

// hold buys A at the second open and keeps it, at no cost.
func hold(more args) args {
	signals := args{"enter_long": "true"}
	for name, value := range more {
		signals[name] = value
	}
	return args{"universe": "A", "signals": signals, "execution": args{"cost_bps": 0, "slippage_bps": 0}}
}

func holding(t *testing.T, closes ...float64) *apptest.Client {
	t.Helper()
	c := apptest.New(t).As(t, "acme")
	store(t, c, "A", closes...)
	return c
}

func TestAGapPastAStopFillsAtTheOpen(t *testing.T) {
	t.Parallel()
	c := holding(t, 200, 200, 140)
	reply := succeed(t, c, args{"spec": hold(args{"stop_loss": 0.05})})
	sameTable(t, "orders.csv", read(t, bundleOf(t, c, reply.RunID), "orders.csv"),
		"date,symbol,side,shares,price,fee,reason\n2020-01-02,A,buy,500,200,0,entry\n2020-01-03,A,sell,500,140,0,stop_gap\n")
}

func TestFeesAreChargedOnBothSides(t *testing.T) {
	t.Parallel()
	spec := hold(args{"max_bars": 1})
	spec["execution"] = args{"cash": 10_040, "cost_bps": 40, "slippage_bps": 0}
	if m := succeed(t, holding(t, 100, 100, 100.5), args{"spec": spec}).Metrics; !near(m.FinalEquity-10_040, -30.20) || *m.WinRate != 0 {
		t.Errorf("made %v with a win rate of %v, want -30.20 and 0", m.FinalEquity-10_040, *m.WinRate)
	}
}

func TestTheStartIsAPeak(t *testing.T) {
	t.Parallel()
	c := apptest.New(t).As(t, "acme")
	c.Call(t, "import_bars", args{"symbol": "A", "text": "date,open,high,low,close\n" +
		"2020-01-01,100,100,100,100\n2020-01-02,100,100,80,80\n2020-01-03,80,90,80,90\n2020-01-04,90,95,90,95\n"})
	if m := succeed(t, c, args{"spec": hold(nil)}).Metrics; !near(*m.MaxDrawdown, -0.2) || !near(*m.Benchmark.MaxDrawdown, -0.2) {
		t.Errorf("the drawdown is %v, and the benchmark's %v", *m.MaxDrawdown, *m.Benchmark.MaxDrawdown)
	}
}

func TestHourlyStockBarsAreAnnualisedByTheHoursTraded(t *testing.T) {
	t.Parallel()
	text := "date,open,high,low,close\n"
	for i, price := range wave(4*5*7, 20) {
		at := time.Date(2024, 1, 22+i/35*7+i%35/7, 9+i%7, 30, 0, 0, time.UTC)
		text += fmt.Sprintf("%s,%v,%[2]v,%[2]v,%[2]v\n", at.Format(time.DateTime), price)
	}
	c := apptest.New(t).As(t, "acme")
	c.Call(t, "import_bars", args{"symbol": "A", "text": text})
	m := succeed(t, c, args{"spec": hold(nil)}).Metrics
	if want := math.Pow(1+*m.TotalReturn, 252*7/139.) - 1; m.PeriodsPerYear != 252*7 || !near(*m.AnnualReturn, want) {
		t.Errorf("%v periods and %v a year, want %d and %v", m.PeriodsPerYear, *m.AnnualReturn, 252*7, want)
	}
}

func TestASplitIsNoLoss(t *testing.T) {
	t.Parallel()
	gains := func(t *testing.T, bars, actions string, want float64) {
		t.Helper()
		c := apptest.New(t).As(t, "acme")
		c.Call(t, "import_bars", args{"symbol": "A", "text": bars, "actions": actions})
		reply := succeed(t, c, args{"spec": hold(nil), "start": "2020-08-27", "end": "2020-08-31"})
		equity := rows(t, read(t, bundleOf(t, c, reply.RunID), "equity.csv"))
		if got := parse(t, equity[3][2])/parse(t, equity[2][2]) - 1; math.Abs(got-want) > 0.00005 {
			t.Errorf("holding over the split returned %v, want %v", got, want)
		}
	}
	t.Run("made up", func(t *testing.T) {
		gains(t, "date,open,high,low,close\n2020-08-27,400,400,400,400\n2020-08-28,400,400,400,400\n2020-08-31,101,102,101,102\n",
			"date,type,value\n2020-08-31,split,4\n", 0.02)
	})
	t.Run("AAPL", func(t *testing.T) {
		var texts []string
		for _, folder := range []string{"unadjusted", "actions"} {
			text, err := os.ReadFile(filepath.Join(testenv.Shared(t, "data/prices/"+folder), "AAPL.csv"))
			if err != nil {
				t.Fatal(err)
			}
			texts = append(texts, strings.TrimSpace(string(text)))
		}
		gains(t, texts[0], texts[1], 0.0339)
	})
}
