package deploy_test

import (
	"strings"
	"testing"
	"time"

	"assay/internal/trading/tradingtest"
)

// spaced returns a walk whose bars are so many days apart, from a day of January 2020.
func spaced(seed uint64, bars, first, days int) string {
	lines := strings.Split(walk(seed, 0, bars), "\n")
	for i := 1; i < len(lines); i++ {
		lines[i] = time.Date(2020, 1, first+(i-1)*days, 0, 0, 0, 0, time.UTC).Format(time.DateOnly) + lines[i][10:]
	}
	return strings.Join(lines, "\n")
}

func TestAReplayOfSharesAndACoinMatchesItsBacktest(t *testing.T) {
	t.Parallel()
	w := stocked(t, tradingtest.New(t))
	w.Agent.Call(t, "import_bars", args{"symbol": "BTC-USD", "text": spaced(9, 400, 2, 1)})
	for _, spec := range []args{
		{"universe": []string{"AAA", "BBB", "BTC-USD"}, "rank": args{"score": "roc(close, 10)", "top": 2, "rebalance": "weekly"}},
		{"allocate": args{"weights": args{"AAA": 0.6, "BTC-USD": 0.4}}},
	} {
		sameAsBacktest(t, w, backtest(t, w, args{"spec": spec, "start": "2020-02-03", "end": "2020-12-31"}))
	}
}

func TestWeeksWithDifferentStampsAreNotDeployed(t *testing.T) {
	t.Parallel()
	w := tradingtest.New(t)
	w.Agent.Call(t, "import_bars", args{"symbol": "AAA", "text": spaced(1, 50, 6, 7)})
	w.Agent.Call(t, "import_bars", args{"symbol": "BBB", "text": spaced(2, 50, 10, 7)})
	run := backtest(t, w, args{"spec": args{"allocate": args{"weights": args{"AAA": 0.5, "BBB": 0.5}}}})
	account := w.Account(t, args{"feed": "replay"})
	reply := w.Agent.Try(t, "request_promotion", args{"run_id": run.Text("run_id"), "account_id": account, "capital": 1000, "reason": "A trial."})
	expect(t, reply, "detail.type", "mixed_intervals")
}
