package backtest_test

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"assay/examples"
	"assay/internal/apptest"
	database "assay/internal/platform/store"
	"assay/internal/research/backtest"
	"assay/internal/testenv"
)

func write(t *testing.T, path, content string) string {
	t.Helper()
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func asJSON(t *testing.T, value any) string {
	t.Helper()
	text, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// install returns a new install that holds a wave for each symbol.
func install(t *testing.T, symbols ...string) apptest.Env {
	t.Helper()
	env := apptest.NewEnv(t, "")
	for i, symbol := range symbols {
		env.MustRun(t, "call", "import_bars", asJSON(t, args{"symbol": symbol, "text": prices(wave(900, 150+10*i)...)}))
	}
	return env
}

func fails(t *testing.T, got apptest.Output, want string) {
	t.Helper()
	if got.Status != 1 || !strings.Contains(got.Stdout+got.Stderr, want) {
		t.Errorf("status %d without %q:\n%s%s", got.Status, want, got.Stdout, got.Stderr)
	}
}

func TestTheCommandSavesABundleThatVerifies(t *testing.T) {
	t.Parallel()
	env, dir := install(t, "A"), t.TempDir()
	spec, out := write(t, filepath.Join(dir, "spec.json"), asJSON(t, cross("A"))), filepath.Join(dir, "new", "result")
	for range 2 {
		shown := env.MustRun(t, "backtest", spec, "--start", "2020-02-01", "--out", out)
		for _, want := range []string{"cross, version 1: 2020-02-01 to 2022-06-18", "Sharpe ratio", "Verdict: ", "report.html"} {
			if !strings.Contains(shown, want) {
				t.Errorf("the output lacks %q:\n%s", want, shown)
			}
		}
	}
	key := regexp.MustCompile(`Signer +(\w{64})`).FindStringSubmatch(env.MustRun(t, "verify", out))[1]

	elsewhere := apptest.NewEnv(t, "")
	elsewhere.MustRun(t, "verify", out, "--signer", key)
	fails(t, elsewhere.Run(t, "verify", out), "--signer")
	fails(t, env.Run(t, "verify", spec), "neither")
	write(t, filepath.Join(out, "metrics.json"), "{}")
	fails(t, env.Run(t, "verify", out), "metrics.json was changed")
	fails(t, env.Run(t, "backtest", spec, "--out", dir), "would overwrite spec.json")
}

func TestTheCommandExitsOneUnlessTheRunSucceeds(t *testing.T) {
	t.Parallel()
	env, spec := install(t, "A"), asJSON(t, cross("A"))
	fails(t, env.Pipe(t, spec, "backtest", "-", "--start", "2030-01-01"), "2022-06-18")
	fails(t, env.Pipe(t, spec, "backtest", "-", "--start", "2030-01-01", "--json"), `"state":"failed"`)
	fails(t, env.Pipe(t, "name: [", "backtest", "-", "--json"), `"type":"invalid_spec"`)
	fails(t, env.Pipe(t, "universe: A\nsignals: {enter_long: clse > 1, stop: 5}", "backtest", "-"), "3 faults")
	if never := env.Pipe(t, "universe: A\nsignals: {enter_long: close < 0}", "backtest", "-"); never.Status != 0 || !strings.Contains(never.Stdout, "Verdict: fail") {
		t.Errorf("a run that fails its checks: %+v", never)
	}
}

func TestTheCommandWorksAgainstAServer(t *testing.T) {
	t.Parallel()
	app := apptest.New(t)
	c := app.As(t, "acme")
	store(t, c, "A", wave(300, 20)...)
	env, out := apptest.NewEnv(t, "", "ASSAY_URL", app.URL, "ASSAY_API_KEY", c.Key), t.TempDir()
	var r backtest.Reply
	if got := env.Pipe(t, asJSON(t, cross("A")), "backtest", "-", "--json", "--out", out); json.Unmarshal([]byte(got.Stdout), &r) != nil || got.Status != 0 {
		t.Fatalf("%+v", got)
	}
	key := c.Call(t, "get_artifact", args{"run_id": r.RunID}).Text("public_key")
	for _, path := range []string{out, write(t, filepath.Join(t.TempDir(), "run.zip"), string(zipOf(t, c, r.RunID)))} {
		if shown := env.MustRun(t, "verify", path, "--signer", key); !strings.Contains(shown, r.ResultHash) {
			t.Errorf("verify %s:\n%s", path, shown)
		}
	}
	if shown := env.MustRun(t, "verify", out, "--rerun"); !strings.Contains(shown, "the server signed them, and the stored data gives the same") {
		t.Error(shown)
	}
	fails(t, env.With("ASSAY_API_KEY", app.As(t, "globex").Key).Run(t, "verify", out, "--rerun", "--signer", key), "There is no run")
	if got := env.Pipe(t, asJSON(t, apptest.Cross("A", 3, 8)), "sweep", "-", "--grid", "fast=2..4"); !strings.Contains(got.Stdout, "After 4 variants") {
		t.Errorf("%+v", got)
	}
}

func TestEveryExampleTrades(t *testing.T) {
	t.Parallel()
	env := install(t, "AAPL", "SPY", "XLB", "XLE", "XLF", "XLI", "XLK", "XLP", "XLU", "XLV", "XLY")
	specs := map[string]string{}
	names, err := fs.Glob(examples.Files, "*")
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range names {
		moved, err := examples.Spec(name, "XLE", "XLB")
		if err != nil || !strings.Contains(string(moved), `"universe":["XLE","XLB"]`) {
			t.Fatalf("%s on other symbols: %s, %v", name, moved, err)
		}
		// That one needs filings, and is run where facts are tested.
		if name != examples.Value {
			specs[name] = read(t, examples.Files, name)
		}
	}
	manual := read(t, os.DirFS(testenv.Repo(t, "docs")), "strategies.md")
	for _, block := range regexp.MustCompile("(?s)```(?:json|yaml)\n(.*?)```").FindAllStringSubmatch(manual, -1) {
		specs[block[1]] = block[1]
	}
	if len(specs) != 7 {
		t.Errorf("found %d examples", len(specs))
	}
	for name, spec := range specs {
		var r backtest.Reply
		got := env.Pipe(t, spec, "backtest", "-", "--json")
		if json.Unmarshal([]byte(got.Stdout), &r) != nil || got.Status != 0 || r.Metrics.Orders < 2 {
			t.Errorf("%s: %.1500s%s", name, got.Stdout, got.Stderr)
		}
	}
}

func TestARerunRecomputesFromStoredDataAndIsNoTrial(t *testing.T) {
	t.Parallel()
	env, out := install(t, "A"), t.TempDir()
	spec := write(t, filepath.Join(t.TempDir(), "spec.json"), asJSON(t, cross("A")))
	env.MustRun(t, "backtest", spec, "--start", "2020-03-01", "--out", out)
	env.MustRun(t, "call", "import_bars", asJSON(t, args{"symbol": "A", "text": prices(wave(500, 31)...), "replace": true}))
	if shown := env.MustRun(t, "verify", out, "--rerun"); !strings.Contains(shown, "gives the same result again") {
		t.Error(shown)
	}
	if shown := env.MustRun(t, "backtest", spec); !strings.Contains(shown, "Trials       2 ") {
		t.Error(shown)
	}

	// A stored run that no longer gives the signed hash is found out.
	db, err := database.Open(t.Context(), filepath.Join(env["ASSAY_DATA_DIR"], "assay.db"))
	if err == nil {
		defer db.Close()
		_, err = db.Exec(t.Context(), `UPDATE backtests SET start_day = '2020-04-01'`)
	}
	if err != nil {
		t.Fatal(err)
	}
	fails(t, env.Run(t, "verify", out, "--rerun"), "the result differs")
}

func TestTheSweepCommandReadsEachFormOfGrid(t *testing.T) {
	t.Parallel()
	env := install(t, "A")
	spec := write(t, filepath.Join(t.TempDir(), "spec.json"), asJSON(t, apptest.Cross("A", 3, 8)))
	for want, grid := range map[string][]string{
		"6 trials": {"--grid", "fast=2..4", "--grid", "slow=20, 30"},
		"3 trials": {"--grid", "slow=20..40:10", "--objective", "calmar"},
		"2 folds":  {"--grid", "fast=2,3", "--walk-forward", "2"},
	} {
		if shown := env.MustRun(t, append([]string{"sweep", spec}, grid...)...); !strings.Contains(shown, want) {
			t.Errorf("%v:\n%s", grid, shown)
		}
	}
	fails(t, env.Run(t, "sweep", spec), "nothing to vary")
	fails(t, env.Run(t, "sweep", spec, "--grid", "fast=2...5"), "is not a parameter with its values")
	fails(t, env.Run(t, "sweep", spec, "--grid", "fast=2-5"), "is not a number")
	fails(t, env.Run(t, "sweep", spec, "--grid", "fast=2", "--grid", "fast=3", "--json"), `"type":"invalid_grid"`)
}

func TestTooManyBarsAreRefusedBeforeAnyIsLoaded(t *testing.T) {
	t.Parallel()
	app := apptest.New(t)
	c := app.As(t, "acme")
	store(t, c, "A", wave(30, 7)...)
	store(t, c, "B", wave(30, 9)...)
	db, err := database.Open(t.Context(), filepath.Join(app.Env["ASSAY_DATA_DIR"], "assay.db"))
	if err == nil {
		defer db.Close()
		_, err = db.Exec(t.Context(), `UPDATE series SET bars = 50000001`)
	}
	if err != nil {
		t.Fatal(err)
	}
	if reply := c.Try(t, "backtest_run", args{"spec": cross("A", "B")}); reply.Text("detail.type") != "run_too_large" {
		t.Errorf("%.300s", reply.Body)
	}
}
