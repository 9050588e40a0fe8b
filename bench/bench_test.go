package main

import (
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestMedian(t *testing.T) {
	for want, values := range map[float64][]float64{7: {7}, 2: {100, 1, 2}, 2.5: {4, 1, 3, 2}} {
		if got := median(values); got != want {
			t.Errorf("median(%v) = %v, want %v", values, got, want)
		}
	}
}

func TestTrialsTakeTurnsAndTheWarmUpIsDropped(t *testing.T) {
	var order string
	figures := func(name string, values ...float64) trial {
		return func(round int) (float64, error) {
			order += name
			return values[round], nil
		}
	}
	got, err := sampleInTurn(2, figures("a", 1000, 1, 3), figures("b", 0, 10, 30))
	if err != nil || !slices.Equal(got, []float64{2, 20}) || order != "ababab" {
		t.Errorf("medians %v in the order %s, error %v", got, order, err)
	}
	broken := errors.New("broken")
	if _, err := sample(2, func(int) (float64, error) { return 1, broken }); !errors.Is(err, broken) {
		t.Errorf("a failed trial gave %v", err)
	}
}

func TestEachRoundHasNewParametersAroundThePeers(t *testing.T) {
	var got []int
	for round := range 5 {
		got = append(got, nudge(round))
	}
	if !slices.Equal(got, []int{0, 1, -1, 2, -2}) {
		t.Errorf("nudges = %v", got)
	}
}

func TestResultsAgreeOnlyWithinTheTolerance(t *testing.T) {
	for _, c := range []struct {
		ours, theirs float64
		same         bool
	}{
		{0, 0, true}, {1e6, 1e6 + 9e-4, true}, {1e6, 1e6 + 11e-4, false}, {1e-12, 2e-12, false}, {1, -1, false},
		{math.NaN(), 1, false}, {1, math.NaN(), false}, {math.Inf(1), 1, false}, {math.Inf(1), math.Inf(-1), false},
	} {
		if err := agree(results{"sharpe": c.ours}, results{"sharpe": c.theirs}); (err == nil) != c.same {
			t.Errorf("%v against %v: %v", c.ours, c.theirs, err)
		}
	}
	if agree(results{"orders": 0}, results{"sharpe": 0}) == nil || agree(nil, results{"sharpe": 0}) == nil {
		t.Error("results agreed although nothing was compared")
	}
}

func TestSharpeIsRestatedForThePeersYear(t *testing.T) {
	if got := (metrics{Sharpe: 3}).results(9 * peerPeriods)["sharpe"]; math.Abs(got-1) > 1e-15 {
		t.Errorf("Sharpe = %v, want 1", got)
	}
}

func TestEngineOutputIsRead(t *testing.T) {
	const out = "BenchmarkLong/engine-2 \t 50\t 4000000 ns/op\n" +
		"    bench_test.go:36: 12 orders, equity 1.5e+06, Sharpe -0.25, drawdown -0.5\n" +
		"BenchmarkLong/engine-2 \t 9\t 9000000 ns/op\nBenchmarkLong/engine-2 \t 99\t 2000000 ns/op\nPASS\n"
	seconds, found, err := longWorkload.engine.read(out)
	want := results{"orders": 12, "final_equity": 1.5e6, "sharpe": -0.25, "max_drawdown": -0.5}
	if err := errors.Join(err, agree(want, found)); err != nil || seconds != 0.004 {
		t.Errorf("%v seconds, error %v", seconds, err)
	}
	if _, _, err := longWorkload.engine.read("PASS\n"); err == nil {
		t.Error("a benchmark that did not run was read")
	}
}

func TestTableJudgesFiguresBeforeRoundingThem(t *testing.T) {
	got := table([]section{{name: "long", load: "0.50", rows: []row{
		faster("Call", 0.025, peer{Name: "other", Seconds: 0.05}, atLeast(2)),
		faster("Engine", 1, peer{Name: "other", Seconds: 7.999}, atLeast(8)),
		beside("Memory", megabytes, 300, "other", 1200, atMost(0.25)),
		alone("Start", duration, 0.0501, atMost(0.05)),
		alone("Rate", perSecond, 12345.6, target{}),
	}}})
	const want = "| Case | Measure | Assay | Against | Its figure | Ratio | Target | Result | Load |\n" +
		"|-|-|-:|-|-:|-:|-:|-|-:|\n" +
		"| `long` | Call | 25.0 ms | other | 50.0 ms | 2.00× as fast | ≥ 2.00× | met | 0.50 |\n" +
		"|  | Engine | 1.00 s | other | 8.00 s | 8.00× as fast | ≥ 8.00× | **missed** |  |\n" +
		"|  | Memory | 300 MB | other | 1200 MB | 0.250× | ≤ 0.250× | met |  |\n" +
		"|  | Start | 50.1 ms |  |  |  | ≤ 50.0 ms | **missed** |  |\n" +
		"|  | Rate | 12346/s |  |  |  |  |  |  |\n"
	if got != want {
		t.Errorf("table:\n%s\nwant:\n%s", got, want)
	}
}

func TestOnlyTheTextBetweenTheMarkersIsReplaced(t *testing.T) {
	path := filepath.Join(t.TempDir(), "page.md")
	for page, want := range map[string]string{
		"Intro\n" + beginMarker + "old\n" + endMarker + "End\n": "Intro\n" + beginMarker + "\nnew\n\n" + endMarker + "End\n",
		"Intro\n" + beginMarker:                                 "",
		endMarker + beginMarker:                                 "",
		endMarker:                                               "",
	} {
		if err := os.WriteFile(path, []byte(page), 0o600); err != nil {
			t.Fatal(err)
		}
		if got, err := withTable(path, "new\n"); got != want || (err != nil) != (want == "") {
			t.Errorf("%q became %q, error %v", page, got, err)
		}
	}
}

func TestCasesAreChosenByName(t *testing.T) {
	if got, err := choose([]string{"audit", "cold"}); err != nil || len(got) != 2 || got[0].name != "cold" {
		t.Errorf("chose %v, error %v", got, err)
	}
	if got, err := choose(nil); err != nil || len(got) != len(cases) {
		t.Errorf("chose %d cases by default, error %v", len(got), err)
	}
	if _, err := choose([]string{"lnog"}); err == nil {
		t.Error("an unknown case was accepted")
	}
}

func TestCommandsDoNotInheritTheUsersInstall(t *testing.T) {
	t.Setenv("ASSAY_URL", "https://assay.example.com")
	for _, entry := range command(t.Context(), nil, "assay").Env {
		if strings.HasPrefix(entry, "ASSAY_") {
			t.Errorf("a command inherits %s", entry)
		}
	}
}

func TestTheManualDescribesEveryCase(t *testing.T) {
	page, err := withTable("../docs/performance.md", "")
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range cases {
		if !strings.Contains(page, "| `"+c.name+"` |") {
			t.Errorf("docs/performance.md does not describe the case %s", c.name)
		}
	}
}
