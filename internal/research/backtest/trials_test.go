package backtest_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"assay/internal/app"
	"assay/internal/apptest"
	"assay/internal/research/backtest/attest"
)

func quickHeartbeat(s *app.Settings) { s.Runs.Heartbeat = 20 * time.Millisecond }

// trending returns a seeded walk that moves 1% a bar, with a drift that changes sign every 100 bars.
func trending(seed uint64, bars int, drift float64) []float64 {
	random, price, closes := rand.New(rand.NewPCG(seed, 4)), 100.0, make([]float64, bars)
	for i := range closes {
		price *= 1 + drift*float64(1-i/100%2*2) + 0.01*random.NormFloat64()
		closes[i] = price
	}
	return closes
}

func changed(closes []float64, change func(float64) float64) []float64 {
	out := make([]float64, len(closes))
	for i, price := range closes {
		out[i] = change(price)
	}
	return out
}

func TestTrialsFollowThePricesAndNotTheNames(t *testing.T) {
	t.Parallel()
	apptest.EachDatabase(t, func(t *testing.T, app *apptest.App) {
		c, closes := app.As(t, "acme"), trending(1, 1500, 0)
		expect := func(what string, want int, spec args) {
			t.Helper()
			if got := succeed(t, c, args{"spec": spec}).Attestation.Trials; got != want {
				t.Errorf("%s: %d trials, want %d", what, got, want)
			}
		}
		store(t, c, "A", closes...)
		first := succeed(t, c, args{"spec": apptest.Cross("A", 5, 30)})
		expect("a repeat", 1, apptest.Cross("A", 5, 30))
		expect("the same, written otherwise", 1, args{"name": "other", "universe": "A", "params": args{"x": 15, "unused": 1}, "signals": args{
			"enter_long": "cross_above( sma(close,5), sma(close, 2*x) )", "exit_long": "cross_below(sma(close, x / 3), sma(close, 30))",
		}})
		for _, a := range []args{{"fast": span(1, 10, 1), "slow": span(21, 30, 1)}, {"fast": span(6, 15, 1), "slow": span(21, 30, 1)}} {
			swept(t, c, args{"spec": apptest.Cross("A", 5, 30), "grid": a})
		}
		expect("two sweeps that overlap", 150, apptest.Cross("A", 5, 30))
		c.Call(t, "session_context", args{"prompt": "Start afresh."})
		expect("a new session", 151, apptest.Cross("A", 5, 31))
		store(t, c, "COPY", closes...)
		expect("the same on a copy", 151, apptest.Cross("COPY", 5, 31))

		random, count := rand.New(rand.NewPCG(1, 1)), 151
		for symbol, altered := range map[string][]float64{
			"SCALED":  changed(closes, func(p float64) float64 { return p * 3.7 }),
			"ROUNDED": changed(closes, func(p float64) float64 { return math.Round(p*10) / 10 }),
			"NOISY":   changed(closes, func(p float64) float64 { return p * (1 + 0.001*random.NormFloat64()) }),
			"CUT":     closes[407:900],
			"LONGER":  slices.Concat(trending(2, 300, 0), closes),
		} {
			count++
			store(t, c, symbol, altered...)
			expect(symbol, count, apptest.Cross(symbol, 5, 30))
		}

		// Copies that are first tried together are known as copies afterwards.
		twin := trending(9, 900, 0)
		store(t, c, "P", twin...)
		store(t, c, "Q", twin[50:]...)
		expect("twins", 1, cross("P", "Q"))
		expect("one twin", 2, cross("P"))
		expect("the other", 3, cross("Q"))

		store(t, c, "B", trending(3, 1500, 0)...)
		expect("other prices", 1, apptest.Cross("B", 5, 30))
		expect("a universe that holds both", count+2, cross("A", "B"))
		expect("one of that universe", 2, apptest.Cross("B", 5, 30))
		c.Call(t, "import_bars", args{"symbol": "B", "text": prices(trending(4, 200, 0)...), "replace": true})
		expect("a symbol with new prices", 3, apptest.Cross("B", 5, 30))

		last := succeed(t, c, args{"spec": apptest.Cross("A", 5, 30)})
		if last.ResultHash != first.ResultHash || *last.Attestation.DeflatedSharpe >= *first.Attestation.DeflatedSharpe {
			t.Errorf("first %+v\nlast %+v", first.Findings, last.Findings)
		}
		if signed := read(t, bundleOf(t, c, first.RunID), "attestation.json"); !strings.Contains(signed, `"trials": 1,`) {
			t.Errorf("the first run's bundle has changed:\n%s", signed)
		}
		c = app.As(t, "globex")
		store(t, c, "A", closes...)
		expect("another organisation", 1, apptest.Cross("A", 5, 30))
	})
}

func TestRacingRunsCountEachVariantOnce(t *testing.T) {
	t.Parallel()
	apptest.EachDatabase(t, func(t *testing.T, first *apptest.App) {
		clients := []*apptest.Client{first.As(t, "acme"), apptest.Start(t, first.Env).As(t, "acme")}
		store(t, clients[0], "A", trending(1, 300, 0)...)
		var all sync.WaitGroup
		for i := range 8 {
			all.Go(func() {
				swept(t, clients[i%2], args{"spec": apptest.Cross("A", 5, 30), "grid": args{"fast": span(float64(1+i), float64(10+i), 1), "slow": span(31, 60, 1)}})
				succeed(t, clients[i%2], args{"spec": apptest.Cross("A", 1+i/2, 99)})
			})
		}
		all.Wait()
		if got := succeed(t, clients[0], args{"spec": apptest.Cross("A", 1, 99)}).Attestation.Trials; got != 17*30+4 {
			t.Errorf("%d trials, want %d", got, 17*30+4)
		}
	})
}

func TestOverfittingTellsATrendFromLuck(t *testing.T) {
	t.Parallel()
	const series = 20
	c := apptest.New(t).As(t, "acme")
	// passes counts the series whose best cell passes: in its sweep, and then in each way of trying to lose the count.
	passes := func(firstSeed uint64, drift float64) map[string]int {
		counts := map[string]int{}
		note := func(how string, status attest.Status) {
			if counts[how] += 0; status == attest.Pass {
				counts[how]++
			}
		}
		for seed := firstSeed; seed < firstSeed+series; seed++ {
			symbol, closes := fmt.Sprint("S", seed), trending(seed, 1500, drift)
			store(t, c, symbol, closes...)
			reply := swept(t, c, args{"spec": apptest.Cross(symbol, 5, 30), "grid": args{"fast": span(2, 20, 2), "slow": span(25, 70, 5)}})
			note("sweep", reply.Overfitting.Status)
			fast, slow := int(reply.Best[0].Params["fast"]), int(reply.Best[0].Params["slow"])

			c.Call(t, "session_context", args{"prompt": "A new idea."})
			store(t, c, symbol+"X", changed(closes, func(p float64) float64 { return math.Round(p*200) / 100 })...)
			best := apptest.Cross(symbol+"X", fast, slow)
			best["name"] = "renamed" + symbol
			disguised := succeed(t, c, args{"spec": best})
			if note("disguised", checkOf(t, disguised, "overfitting").Status); disguised.Attestation.Trials != 101 {
				t.Errorf("%s has %d trials in disguise", symbol, disguised.Attestation.Trials)
			}

			best["params"] = args{"fast": fast, "slow": slow, "pad": 1}
			best["signals"].(args)["max_bars"] = "pad"
			note("padded", swept(t, c, args{"spec": best, "grid": args{"pad": span(2001, 2500, 1)}}).Overfitting.Status)
		}
		return counts
	}
	luck, trend := passes(100, 0), passes(200, 0.004)
	t.Logf("of %d series, random walks pass %v, and trends %v", series, luck, trend)
	for how, count := range luck {
		if count > series/10 || count > luck["sweep"] {
			t.Errorf("%s: %d of %d random walks pass", how, count, series)
		}
	}
	if trend["sweep"] < series*8/10 {
		t.Errorf("%d of %d trends pass", trend["sweep"], series)
	}
}
