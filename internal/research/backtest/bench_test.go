package backtest_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"assay/internal/apptest"
)

// walk writes seeded random bars, a step apart.
func walk(seed uint64, bars int, step time.Duration) string {
	random, price := rand.New(rand.NewPCG(seed, 0)), 100.0
	var text strings.Builder
	text.WriteString("date,open,high,low,close,volume\n")
	for i := range bars {
		price += (100-price)/5000 + random.Float64() - 0.5
		at := time.Date(2005, 1, 1, 0, 0, 0, 0, time.UTC).Add(time.Duration(i) * step)
		fmt.Fprintf(&text, "%s,%.4f,%.4[2]f,%.4[2]f,%.4[2]f,1000000\n", at.Format(time.DateTime), price+100)
	}
	return text.String()
}

// BenchmarkCall times whole MCP calls, stored and audited, each with parameters not seen before.
func BenchmarkCall(b *testing.B) {
	for _, job := range []struct {
		name          string
		symbols, bars int
		step          time.Duration
		kind          string
		rules         args
	}{
		{"small", 1, 5000, 24 * time.Hour, "signals", referenceSignals["sma_cross"]},
		{"long", 1, 1_000_000, time.Minute, "signals", referenceSignals["sma_cross"]},
		{"wide", 500, 5000, 24 * time.Hour, "rank", args{"score": "roc(close, 126)", "top": 50}},
	} {
		b.Run(job.name, func(b *testing.B) {
			c := apptest.New(b, "ASSAY_MAX_BODY_BYTES", "100000000").As(b, "acme")
			var symbols []string
			for i := range job.symbols {
				symbols = append(symbols, fmt.Sprint("S", i))
				c.Call(b, "import_bars", args{"symbol": symbols[i], "text": walk(uint64(i), job.bars, job.step)})
			}
			for cash := 100_000; b.Loop(); cash++ {
				reply := c.Call(b, "backtest_run", args{"spec": args{
					"universe": symbols, job.kind: job.rules, "execution": args{"cash": cash, "cost_bps": 0.1, "slippage_bps": 0.1},
				}})
				if !strings.Contains(string(reply.Body), `"succeeded"`) {
					b.Fatalf("%s", reply.Body)
				}
			}
		})
	}
}

// BenchmarkSweepCall is BenchmarkCall for sweeps, none of whose cells was tried before.
func BenchmarkSweepCall(b *testing.B) {
	for _, job := range []struct {
		name        string
		symbols     int
		kind        string
		rules, grid args
	}{
		{"cross", 1, "signals", apptest.Cross("", 0, 0)["signals"].(args), args{"fast": span(2, 101, 1), "slow": span(102, 201, 1)}},
		{
			"rsi", 1, "signals",
			args{"enter_long": "rsi(close, n) < level", "exit_long": "rsi(close, n) > 100 - level", "stop_loss": "stop"},
			args{"n": span(5, 29, 1), "level": span(21, 40, 1), "stop": span(0.01, 0.2, 0.01)},
		},
		{"rotation", 50, "rank", args{"score": "roc(close, n)", "top": "held"}, args{"n": span(20, 218, 2), "held": span(1, 10, 1)}},
	} {
		b.Run(job.name, func(b *testing.B) {
			c, params := apptest.New(b).As(b, "acme"), args{}
			var symbols []string
			for i := range job.symbols {
				symbols = append(symbols, fmt.Sprint("S", i))
				c.Call(b, "import_bars", args{"symbol": symbols[i], "text": walk(uint64(i), 5000, 24*time.Hour)})
			}
			for name, values := range job.grid {
				params[name] = values.(args)["from"]
			}
			for cash := 100_000; b.Loop(); cash++ {
				swept(b, c, args{"grid": job.grid, "spec": args{"universe": symbols, "params": params, job.kind: job.rules, "execution": args{"cash": cash}}})
			}
		})
	}
}
