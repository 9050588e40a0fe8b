package console_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"mime/multipart"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"assay/internal/apptest"
	"assay/internal/platform/identity"
)

func upload(t *testing.T, f *fund, path, name, content string, pairs ...string) apptest.Page {
	t.Helper()
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	for i := 0; i < len(pairs); i += 2 {
		_ = form.WriteField(pairs[i], pairs[i+1])
	}
	file, _ := form.CreateFormFile("file", name)
	fmt.Fprint(file, content)
	form.Close()
	return f.admin.Send(t, http.MethodPost, path, http.Header{"Origin": {f.URL}, "Content-Type": {form.FormDataContentType()}}, body.Bytes())
}

func TestAPersonWorksWithoutAnAgent(t *testing.T) {
	f := bare(t, apptest.New(t), "agent")
	ada := f.admin
	ada.Get(t, home).Says(t, 200, "Connect an agent", "assay connect claude-code", f.URL+"/mcp")
	const ambiguous = "date,close\n01/02/2020,1\n02/03/2020,2\n03/04/2020,3\n"
	upload(t, f, home+"prices", "odd.csv", ambiguous, "do", "import").Says(t, 422, "date_order")
	upload(t, f, home+"prices", "odd.csv", ambiguous, "do", "import", "date_order", "dmy").Says(t, 200, "Imported 3 bars", "2020-02-01 2020-04-03")
	upload(t, f, home+"prices", "acme.csv", walk(3, 600), "do", "import").Says(t, 200, "Imported 600 bars")
	if words := ada.Get(t, home+"prices?symbol=ac").Says(t, 200, "ACME").Words(); strings.Contains(words, "ODD") {
		t.Error("the search did not narrow the list")
	}

	const spec = "name: mine\nuniverse: [ACME]\nparams: {fast: 5}\nsignals:\n  enter_long: close > smaa(close, fast)\n  exit_lng: close < 1\n"
	page := ada.Post(t, home+"strategies/new", "do", "save", "spec", spec).Says(t, 422, "2 faults", `Did you mean "exit_long"?`)
	page.Find(t, `data-line="5">.*close &gt; <mark>(smaa)</mark>`)
	page.Find(t, `data-line="6">.*<mark>(exit_lng)</mark>`)
	if kept := page.Find(t, `(?s)<textarea[^>]*>(.*)</textarea>`); kept != spec {
		t.Errorf("the editor lost the text: %q", kept)
	}
	fixed := strings.NewReplacer("smaa", "sma", "lng: close < 1", "long: close < sma(close, fast)").Replace(spec)
	saved := ada.Post(t, home+"strategies/new", "do", "save", "spec", fixed)
	strategy, _, _ := strings.Cut(saved.Header.Get("Location"), "?")
	ada.Follow(t, saved).Says(t, 200, "Saved as version 1.", "has not been backtested")

	// What the editor shows reads back as the same spec.
	shown := ada.Get(t, strategy+"/edit").Find(t, `(?s)<textarea[^>]*>(.*)</textarea>`)
	ada.Follow(t, ada.Post(t, strategy+"/edit", "do", "save", "spec", shown)).Says(t, 200, "Nothing has changed from version 1.")
	first := ada.Post(t, strategy, "do", "backtest", "version", "1").Header.Get("Location")
	second := ada.Post(t, strategy+"/edit", "do", "backtest", "spec", strings.Replace(shown, "fast: 5", "fast: 9", 1)).Header.Get("Location")
	ada.Get(t, strategy).Find(t, `<del>  fast: 5</del><ins>  (fast: 9)</ins>`)

	ids := []string{strings.TrimPrefix(first, home+"runs/"), strings.TrimPrefix(second, home+"runs/")}
	var sharpes []any
	for _, id := range ids {
		sharpes = append(sharpes, f.agent.Call(t, "get_run", args{"run_id": id}).Number("result.metrics.sharpe"))
	}
	want := strings.ReplaceAll(fmt.Sprintf("Sharpe ratio %.2f %.2f", sharpes...), "-", "−")
	ada.Get(t, home+"compare?run="+ids[0]+"&run="+ids[1]).Says(t, 200, want)
	ada.Get(t, home+"compare?run="+ids[0]).Says(t, 422, "Tick from 2 to 6")
	ada.Follow(t, ada.Post(t, strategy, "do", "sweep", "param", "fast", "from.fast", "3", "to.fast", "62", "step.fast", "1")).Says(t, 200, "Trials in this sweep 60", "3–5")
	ada.Post(t, strategy, "do", "sweep", "param", "fast", "from.fast", "three", "to.fast", "9").Says(t, 422, "grid")

	if zip := ada.Follow(t, ada.Get(t, first+"/bundle?download=zip")); !bytes.HasPrefix(zip.Body, []byte("PK")) {
		t.Errorf("the bundle is %.100s", zip.Body)
	}
	ada.Follow(t, ada.Get(t, home+"datasets/ds_orders_"+ids[0]+"?download=csv")).Says(t, 200, "date,symbol,side")
	ada.Get(t, home+"datasets/ds_orders_"+ids[0]+"?where=sid+%3D+1").Says(t, 422, `Did you mean "side"?`, "Apply")
	ada.Follow(t, ada.Post(t, home+"skills/analytics.volatility", "do", "run", "input", `{"symbols": ["ACME"]}`)).Says(t, 200, "succeeded", "ACME")
	ada.Follow(t, ada.Post(t, home+"series?symbol=ODD", "do", "delete")).Says(t, 200, "was deleted", "1 series")
}

func TestAnAdminManagesKeysAndWorkspaces(t *testing.T) {
	f := bare(t, apptest.New(t), "agent")
	ada := f.admin
	workspace := ada.Follow(t, ada.Post(t, home+"admin/workspaces", "do", "create", "name", "lab")).Find(t, `>lab</a><td class="wide-only code">(\w+)`)
	ada.Post(t, home+"admin/workspaces", "do", "holdout", "workspace_id", workspace, "holdout_from", "2024-01-01").Says(t, 303)
	ada.Post(t, home+"admin/keys", "do", "create", "name", "root", "role", "admin").Says(t, 403, "fresh code")
	bot := &apptest.Client{URL: f.URL, Key: ada.Post(t, home+"admin/keys", "do", "create", "name", "bot", "role", "viewer", "workspaces", workspace).Find(t, `(assay_sk_\w+)`)}
	if reply := bot.Call(t, "list_runs", nil); reply.Text("workspace_id") != workspace || reply.Text("as_of") != "2023-12-31" {
		t.Errorf("the new key got %s", reply.Body)
	}
	id := ada.Get(t, home+"admin/keys").Says(t, 200, "bot viewer lab active").Find(t, `caller_key_id=(\w+)">bot`)
	rival := f.FirstAdmin(t, "globex", "rival")
	rival.Post(t, home+"admin/keys", "do", "revoke", "key_id", id).Says(t, 404)
	ada.Follow(t, ada.Post(t, home+"admin/keys", "do", "revoke", "key_id", id)).Says(t, 200, "bot viewer lab revoked")
	if reply := bot.Try(t, "list_runs", nil); reply.Status != http.StatusForbidden {
		t.Errorf("a revoked key got %d", reply.Status)
	}
	ada.Get(t, home+"admin/settings").Says(t, 200, f.Env["ASSAY_DATA_DIR"])
	if strings.Contains(rival.Get(t, home+"admin/settings").Says(t, 200, "ASSAY_RATE_LIMIT").Words(), "ASSAY_DATA_DIR") {
		t.Error("a tenant sees the server's paths")
	}
	ada.Get(t, home+"nowhere").Says(t, 404, "no page at this address")
	ada.Get(t, "/w/nowhere/runs").Says(t, 404, "There is no workspace")
}

func TestReplayRepeatsReadsAndBacktestsAndNothingElse(t *testing.T) {
	f := stocked(t, apptest.New(t), "")
	again := func(verb string) apptest.Page {
		return f.admin.Post(t, f.pages["session"], "do", "again", "call", f.event(t, verb))
	}
	written := func() string {
		return fmt.Sprint(f.agent.Call(t, "list_runs", args{"kind": "backtest"}).Len("runs"), f.agent.Call(t, "list_sessions", nil).Len("sessions"))
	}
	before := written()
	again("market_get_ohlcv").Says(t, 200, "the answer is the same")
	again("run_skill").Says(t, 200, "the answer is the same")
	again("backtest_run").Says(t, 200, "the same to the last bit")
	for _, verb := range []string{"import_bars", "propose_strategy", "backtest_sweep", "session_context"} {
		again(verb).Says(t, 422, "never repeats a write or an order")
	}
	if after := written(); after != before {
		t.Errorf("replay stored something: %s, then %s", before, after)
	}
	f.agent.Call(t, "import_bars", args{"symbol": "ACME", "text": walk(3, 1501), "currency": "USD"})
	again("market_get_ohlcv").Says(t, 200, "the answer differs", "count: 87 count: 88")

	// A read made under an as_of is repeated under it, so later bars are no difference.
	f.agent = f.WithKey(t, identity.Key{Org: "local", Role: "analyst"})
	f.agent.Call(t, "session_context", args{"as_of": "2019-01-10"})
	f.agent.Call(t, "market_get_ohlcv", args{"symbol": "ACME"})
	f.admin.Post(t, home+"calls", "do", "again", "call", f.event(t, "market_get_ohlcv")).Says(t, 200, "the answer is the same")
}

func TestSteppingVisitsEveryCallOfALongSessionInOrder(t *testing.T) {
	apptest.EachDatabase(t, func(t *testing.T, app *apptest.App) {
		f := bare(t, app, "agent")
		session := f.agent.Call(t, "session_context", nil).Text("console_url")
		const calls = 104
		for i := range calls {
			f.agent.Call(t, "list_runs", args{"limit": i + 1})
		}
		walk := func(page apptest.Page, direction string) (limits []string) {
			for link := regexp.MustCompile(`rel="` + direction + `" data-swap href="([^"]+)`); link.Match(page.Body); {
				if page = f.admin.Get(t, page.Find(t, link.String())); strings.Contains(page.Words(), "Arguments limit") {
					limits = append(limits, page.Find(t, `&#34;limit&#34;: (\d+)`))
				}
			}
			return limits
		}
		var want []string
		for i := range calls {
			want = append(want, fmt.Sprint(i+1))
		}
		newest := f.admin.Get(t, session).Says(t, 200, "105 calls, 0 refused")
		if got := walk(f.admin.Get(t, newest.Find(t, `data-play href="([^"]+)`)), "next"); !slices.Equal(got, want) {
			t.Errorf("forwards: %v", got)
		}
		slices.Reverse(want)
		if got := walk(newest, "prev"); !slices.Equal(got, want[1:]) {
			t.Errorf("backwards: %v", got)
		}
	})
}

func TestALivePageWaitsForNewsAndDoesNotHoldUpAStop(t *testing.T) {
	f := bare(t, apptest.New(t), "agent")
	live := func() chan apptest.Page {
		waiting, answer := f.admin.Get(t, home+"calls").Find(t, `data-live="([^"]+)`), make(chan apptest.Page)
		go func() { answer <- f.admin.Get(t, waiting) }()
		select {
		case page := <-answer:
			t.Fatalf("with no news it answered %d", page.Status)
		case <-time.After(300 * time.Millisecond):
		}
		return answer
	}
	answer := live()
	f.agent.Call(t, "list_strategies", nil)
	f.admin.Follow(t, <-answer).Says(t, 200, "list_strategies")
	answer = live()
	go f.Stop()
	(<-answer).Says(t, http.StatusNoContent)
}

func TestChartsKeepTheExtremes(t *testing.T) {
	f := bare(t, apptest.New(t), "agent")
	rows := strings.Split(apptest.Prices(9000, 100), "\n")
	for row, price := range map[int]string{3001: "900", 6007: "3"} {
		day, _, _ := strings.Cut(rows[row], ",")
		rows[row] = day + strings.Repeat(","+price, 4) + ",1000000"
	}
	f.agent.Call(t, "import_bars", args{"symbol": "SPIKE", "text": strings.Join(rows, "\n")})
	run := f.agent.Call(t, "backtest_run", args{"spec": args{"universe": []string{"SPIKE"}, "signals": args{"enter_long": "close > 0"}}})
	drawn := func(path, label string) (least, most float64) {
		for _, found := range regexp.MustCompile(`data-chart="[^"]+`).FindAll(f.admin.Get(t, path).Body, -1) {
			var chart struct {
				Series []struct {
					Label  string
					Values []float64
				}
			}
			_ = json.Unmarshal([]byte(apptest.Page{Reply: apptest.Reply{Body: found}}.Find(t, `"(.*)`)), &chart)
			for _, s := range chart.Series {
				if s.Label == label && len(s.Values) < 2000 {
					return slices.Min(s.Values), slices.Max(s.Values)
				}
			}
		}
		t.Fatalf("%s has no thinned %s", path, label)
		return 0, 0
	}
	extreme := func(sort string) float64 {
		return f.agent.Call(t, "get_dataset", args{"dataset_id": run.Text("datasets.equity"), "sort": sort, "limit": 1}).Number("rows.0.equity")
	}
	if least, most := drawn(run.Text("console_url"), "Strategy"); least != extreme("equity") || most != extreme("-equity") {
		t.Errorf("equity is drawn from %v to %v", least, most)
	}
	if least, _ := drawn(run.Text("console_url"), "Drawdown"); fmt.Sprintf("%.9f", least) != fmt.Sprintf("%.9f", run.Number("metrics.max_drawdown")) {
		t.Errorf("the deepest drawdown drawn is %v", least)
	}
	low, _ := drawn(home+"series?symbol=SPIKE", "Low")
	if _, high := drawn(home+"series?symbol=SPIKE", "High"); low != 3 || high != 900 {
		t.Errorf("candles run from %v to %v", low, high)
	}
}
