package market_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"testing"

	"assay/internal/apptest"
)

func TestBacktestsFetchWhatTheyLack(t *testing.T) {
	w := online(t)
	for _, symbol := range []string{"SPY", "QQQ", "IWM"} {
		w.Answer("/chart/"+symbol, 200, wave())
	}
	spec := apptest.Cross("SPY", 2, 5)
	spec["benchmark"] = "QQQ"
	first := w.Client.Call(t, "backtest_run", apptest.Args{"spec": spec})
	second := w.Client.Call(t, "backtest_run", apptest.Args{"spec": spec})
	if first.Text("state") != "succeeded" || first.Text("strategy_id") == "" || first.Text("result_hash") != second.Text("result_hash") {
		t.Errorf("got %s\nthen %s", first.Body, second.Body)
	}
	w.Client.Call(t, "get_artifact", apptest.Args{"run_id": first.Text("run_id")})
	swept := w.Client.Call(t, "backtest_sweep", apptest.Args{"spec": apptest.Cross("IWM", 2, 5), "grid": apptest.Args{"fast": []int{2, 3}}})
	if swept.Text("state") != "succeeded" || swept.Text("strategy_id") == "" {
		t.Errorf("got %s", swept.Body)
	}
	wantRequests(t, w, "", 3)
}

func universe(size int) (spec apptest.Args, symbols []string) {
	for i := range size {
		symbols = append(symbols, fmt.Sprintf("S%03d", i))
	}
	spec = apptest.Cross("", 2, 5)
	spec["universe"] = symbols
	return spec, symbols
}

func TestALargeUniverseReportsProgressListsFailuresAndResumes(t *testing.T) {
	w, bars, release := online(t), wave(), make(chan struct{})
	spec, symbols := universe(500)
	for _, symbol := range symbols[3:] {
		w.Answer("/chart/"+symbol, 200, bars)
	}
	w.Answer("/chart/S002", 403, "")
	w.Handle("/chart/S499", func(out http.ResponseWriter, _ *http.Request) {
		<-release
		fmt.Fprint(out, bars)
	})
	run := apptest.Args{"run_id": w.Client.Call(t, "backtest_run", apptest.Args{"spec": spec, "wait_s": 0}).Text("run_id")}
	apptest.Eventually(t, "progress", func() bool {
		reply := w.Client.Call(t, "get_run", run)
		return reply.Number("progress.done") == 499 && reply.Number("progress.total") == 500
	})
	wantStored(t, w, 496)
	close(release)
	apptest.Eventually(t, "failure", func() bool { return w.Client.Call(t, "get_run", run).Text("state") == "failed" })
	wantWords(t, w.Client.Call(t, "get_run", run).Text("error.message"), "S000, S001: Yahoo Finance answered 404", "S002: Yahoo Finance answered 403", "on_missing")

	w.Answer("/chart/S002", 200, bars)
	spec["on_missing"] = "drop"
	wantWords(t, string(w.Client.Call(t, "backtest_run", apptest.Args{"spec": spec}).Body), `"state":"succeeded"`, "S000, S001: Yahoo Finance answered 404")
	wantRequests(t, w, "", 503)
}

func TestAProviderThatIsDownIsNotAskedForEverySymbol(t *testing.T) {
	w := online(t)
	spec, _ := universe(100)
	spec["on_missing"] = "drop"
	w.Answer("", 403, "")
	w.Answer("/chart/S000", 200, wave())
	// The one good symbol is stored first: a success among the failures would restart their count, whenever it landed.
	w.Client.Call(t, "backtest_run", apptest.Args{"spec": apptest.Cross("S000", 2, 5)})
	wantStored(t, w, 1)
	wantWords(t, string(w.Client.Call(t, "backtest_run", apptest.Args{"spec": spec}).Body), `"state":"failed"`, "provider_denied", "Not tried", `"missing_count":99`)
	if asked := len(w.Sent("")); asked > 20 {
		t.Errorf("%d requests", asked)
	}
}

func TestTheCommandLineBacktestsWithNoKeyAndNoFile(t *testing.T) {
	w := online(t)
	w.Answer("/chart/SPY", 200, wave())
	spec, _ := json.Marshal(apptest.Cross("SPY", 2, 5))
	wantWords(t, fmt.Sprint(w.Pipe(t, string(spec), "backtest", "-")), "80 bars of 1d", "Verdict")
	wantRequests(t, w, "/chart/SPY", 1)
}

func TestAUniverseKeepsToTheProvidersRate(t *testing.T) {
	// Five of a day's nine requests may go at once, and the rest are hours apart.
	w := online(t, "ASSAY_PROVIDER_YAHOO_RATE", "9/d")
	spec, _ := universe(8)
	w.Answer("", 200, wave())
	wantWords(t, string(w.Client.Call(t, "backtest_run", apptest.Args{"spec": spec}).Body), `"missing_count":3`, "ASSAY_PROVIDER_YAHOO_RATE")
	wantRequests(t, w, "", 5)
	wantStored(t, w, 5)
}
