package backtest_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"assay/internal/apptest"
)

// The hashes, of which the first digits are below, change only with EngineVersion, or with the stored form of a spec or a series.
func TestResultHashesAreTheSameBitsOnAnyMachine(t *testing.T) {
	c := apptest.New(t).As(t, "acme")
	// A is adjusted from its actions, B from its adjusted close, and C is as given.
	split := wave(700, 23)
	for i := range split[:300] {
		split[i] *= 3
	}
	c.Call(t, "import_bars", args{"symbol": "A", "text": prices(split...),
		"actions": "date,type,value\n2020-03-02,dividend,1.37\n2020-10-27,split,3\n2021-02-01,dividend,0.61\n2021-09-01,dividend,0.83\n"})
	lines := strings.Fields(prices(wave(650, 37)...))
	lines[0] += ",adj_close"
	for i, price := range wave(650, 37) {
		lines[i+1] += fmt.Sprintf(",%de-3", int(price)*(937+i/100*9))
	}
	c.Call(t, "import_bars", args{"symbol": "B", "text": strings.Join(lines, "\n")})
	store(t, c, "C", wave(700, 51)...)

	all := []string{"A", "B", "C"}
	signals := args{"universe": all, "params": args{"n": 9}, "execution": args{"borrow_bps": 75}, "signals": args{
		"enter_long": "rsi(close, n) < 40", "enter_short": "zscore(log(close), n) > 1.2", "trailing_stop": 0.03, "max_bars": 12,
	}}
	rank := args{"universe": all, "benchmark": "B", "rank": args{
		"score": "cs_zscore(ema(close, 7) / close) + macd(close, 12, 26, 9) / raw_close", "top": 2, "weights": "inverse_volatility", "rebalance": "weekly",
	}}
	allocate := args{"allocate": args{"weights": args{"A": "sqrt(stddev(roc(close, 1), 20)) / 3", "B": 0.4}}}
	earlier := c.Call(t, "session_context", args{"as_of": "2020-09-30"}).Text("session_id")
	now := c.Call(t, "session_context", nil).Text("session_id")

	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, cores := range []int{1, 2} {
		runtime.GOMAXPROCS(cores)
		for _, job := range []struct {
			verb, want string
			arguments  args
		}{
			{"backtest_run", "84fb4399e90a73e4", args{"spec": signals, "session_id": now}},
			{"backtest_run", "9bad8810bb4aaedb", args{"spec": signals, "session_id": earlier}},
			{"backtest_run", "144beb077876193b", args{"spec": rank, "session_id": now}},
			{"backtest_run", "312ed2d61fc73df5", args{"spec": allocate, "session_id": now}},
			{"backtest_sweep", "411848fadec8a8a1", args{"spec": signals, "session_id": now, "grid": args{"n": []int{3, 9, 27, 999}}, "walk_forward": 3}},
		} {
			reply := c.Call(t, job.verb, job.arguments)
			if got := reply.Text("result_hash"); !strings.HasPrefix(got, job.want) || reply.Number("metrics.orders")+reply.Number("best.0.metrics.orders") < 20 {
				t.Errorf("on %d cores, want %s, got %s: %.300s", cores, job.want, got, reply.Body)
			}
		}
	}
}
