package skill_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"assay/internal/apptest"
	"assay/internal/platform/access"
	"assay/internal/platform/identity"
	"assay/internal/research/skill/skilltest"
	"assay/internal/testenv"
)

type args = apptest.Args

// manual returns the manifest and the provider's reply that docs/manifests.md shows, aimed at the stand-in.
func manual(t *testing.T, w *skilltest.World, replacements ...string) string {
	page, err := os.ReadFile(testenv.Repo(t, "docs/manifests.md"))
	if err != nil {
		t.Fatal(err)
	}
	block := func(kind string) string {
		return regexp.MustCompile("(?s)```" + kind + "\n(.*?)```").FindStringSubmatch(string(page))[1]
	}
	w.Handle("/v1/freight/BALTIC", func(out http.ResponseWriter, r *http.Request) {
		if fmt.Fprint(out, map[bool]string{true: block("json"), false: `{"data": [{"day": "2024-01-04", "rate": 7, "change_pct": 1}]}`}[r.URL.Query().Get("cursor") == ""]); r.Header.Get("Authorization") != "Bearer "+skilltest.Key {
			t.Error("the key was not sent")
		}
	})
	return strings.NewReplacer(append(replacements, "https://api.example.com", w.Provider)...).Replace(block("yaml"))
}

// acme restarts a world with the settings of the manual's provider.
func acme(t *testing.T, postgresURL string) (*skilltest.World, *apptest.Client) {
	w := skilltest.On(t, postgresURL)
	w.App = apptest.Start(t, w.With("ASSAY_PROVIDER_ACME_KEY", skilltest.Key, "ASSAY_PROVIDER_ACME_URL", w.Provider, "ASSAY_PROVIDER_ACME_RATE", "10000/s",
		"ASSAY_MCP_TOOLS", "all,acme.freight,options_vix"))
	w.Client = w.As(t, "local")
	return w, w.WithKey(t, identity.Key{Org: "local", Role: access.Admin})
}

var baltic = args{"route": "BALTIC"}

func TestAPublishedSkillReachesAnAgentConnectedToAnotherProcess(t *testing.T) {
	testenv.EachDatabase(t, func(t *testing.T, postgresURL string) {
		w, _ := acme(t, postgresURL)
		w.Client.Refused(t, "describe_skill", args{"skill_id": "acme.freight"}, 404, "not_found")
		dir := t.TempDir()
		path := filepath.Join(dir, "freight.yaml")
		if err := os.WriteFile(path, []byte(strings.ReplaceAll(manual(t, w), "\n", "\r\n")), 0o600); err != nil {
			t.Fatal(err)
		}
		w.MustRun(t, "skills", "validate", path)
		if out, err := w.Command(t, "skills", "publish", path).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}

		if found := w.Client.Call(t, "search_skills", args{"query": "what does shipping cost"}); found.Text("skills.0.skill_id") != "acme.freight" || found.Get("skills.0.ready") != true {
			t.Errorf("%s", found.Body)
		}
		result := w.Run(t, "acme.freight", baltic)
		if result.Has(t, args{"date": "2024-01-02", "rate": 2093, "change": -0.0433}); len(result.Rows) != 3 || result.Text("provider") != "acme" ||
			!strings.HasSuffix(result.Text("address"), "cursor=c2") || len(result.Text("hash")) != 64 || result.Text("fetched_at") == "" {
			t.Errorf("%s", result.Body)
		}
		if list := string(w.Client.RPC(t, "tools/list", nil).Body); !strings.Contains(list, `"name":"acme_freight"`) || !strings.Contains(list, `"name":"options_vix"`) {
			t.Error("the skills are not on the menu")
		}
		if tool := w.Client.RPC(t, "tools/call", args{"name": "acme_freight", "arguments": baltic}); tool.Text("result.structuredContent.dataset_id") != result.Text("dataset_id") {
			t.Errorf("as a tool: %s", tool.Body)
		}
		saved := filepath.Join(dir, "rows.csv")
		if out := w.MustRun(t, "skills", "run", "acme.freight", "route=BALTIC", "--out", saved); !strings.Contains(out, "3 of 3 rows, from acme") {
			t.Error(out)
		}
		if csv, _ := os.ReadFile(saved); !strings.HasPrefix(string(csv), "date,rate,change\n2024-01-02,2093,-0.0433\n") || len(w.Sent("")) != 2 {
			t.Errorf("%d requests gave %s", len(w.Sent("")), csv)
		}

		rival := w.As(t, "globex")
		rival.Refused(t, "run_skill", args{"skill_id": "acme.freight"}, 404, "not_found")
		rival.Refused(t, "get_dataset", args{"dataset_id": result.Text("dataset_id")}, 404, "not_found")
		w.Client.Call(t, "session_context", args{"as_of": "2024-01-03"})
		w.Client.Refused(t, "get_dataset", args{"dataset_id": result.Text("dataset_id")}, 403, "hidden_by_as_of")
		if rows := w.Run(t, "acme.freight", baltic).Rows; len(rows) != 1 {
			t.Errorf("known by then: %v", rows)
		}
		w.Fails(t, "crypto.global", nil, "as_of_unsupported", "2024-01-03")
	})
}

func TestAVersionNeverChangesAndADeprecatedOneNamesItsSuccessor(t *testing.T) {
	testenv.EachDatabase(t, func(t *testing.T, postgresURL string) {
		w, admin := acme(t, postgresURL)
		publish := func(replacements ...string) args { return args{"manifest": manual(t, w, replacements...)} }
		admin.Call(t, "publish_skill", publish())
		if admin.Call(t, "publish_skill", publish()).Get("created") != false {
			t.Error("the same version was stored twice")
		}
		admin.Refused(t, "publish_skill", publish("cache: 1h", "cache: 2h"), 409, "version_exists")
		admin.Refused(t, "publish_skill", publish("acme.freight", "options.vix"), 409, "skill_exists")
		admin.Call(t, "publish_skill", publish("version: 1", "version: 2"))
		admin.Call(t, "deprecate_skill", args{"skill_id": "acme.freight", "version": 1, "reason": "Old."})
		old := w.Client.Call(t, "run_skill", args{"skill_id": "acme.freight", "version": 1, "input": baltic})
		if old.Text("state") != "succeeded" || old.Text("deprecated.successor") != "acme.freight" {
			t.Errorf("%s", old.Body)
		}
		if now := w.Client.Call(t, "describe_skill", args{"skill_id": "acme.freight"}); now.Number("version") != 2 || now.Get("deprecated") != nil ||
			now.Text("output_schema.properties.rate.unit") != "USD a day" || now.Text("input_schema.required.0") != "route" {
			t.Errorf("%s", now.Body)
		}
	})
}

func TestAPublishedSkillKeepsToListedHostsAndItsOwnKey(t *testing.T) {
	w, admin := acme(t, "")
	var reached atomic.Int64
	unlisted := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { reached.Add(1) }))
	defer unlisted.Close()
	for want, replacements := range map[string][]string{
		"ASSAY_SKILL_HOSTS":        {"https://api.example.com", unlisted.URL},
		"its host and a slash":     {"https://api.example.com/", "http://{{ .route }}/"},
		"is a built-in provider":   {"name: acme", "name: fred"},
		"is not a host of FRED":    {"  - steps:", "  - provider: fred\n    steps:"},
		"say where a key may go":   {"name: acme", "name: acme\n  hosts: [x.example]"},
		"This jq does not compile": {"{{ .route }}", "{{ $KEY }}"},
	} {
		if refusal := admin.Refused(t, "publish_skill", args{"manifest": manual(t, w, replacements...)}, 422, "invalid_manifest"); !strings.Contains(fmt.Sprint(refusal.Faults), want) {
			t.Errorf("want %q in %v", want, refusal.Faults)
		}
	}

	admin.Call(t, "publish_skill", args{"manifest": manual(t, w)})
	w.Handle("/AWAY", func(out http.ResponseWriter, r *http.Request) { http.Redirect(out, r, unlisted.URL, http.StatusFound) })
	if w.Fails(t, "acme.freight", args{"route": "AWAY"}, "host_not_allowed", "ASSAY_SKILL_HOSTS"); reached.Load() != 0 {
		t.Error("the unlisted host was reached")
	}
	w.Fails(t, "acme.freight", args{"route": "../x?y"}, "not_found")
	if sent := w.Expect(t, "/v1/freight/../x?y"); len(sent.Query) != 0 {
		t.Errorf("the input left its place: %+v", sent)
	}

	// Another listed host gets no key, and a mapping sees no environment.
	var header atomic.Value
	listed := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		header.Store(r.Header.Get("Authorization") + r.URL.RawQuery)
		http.NotFound(out, r)
	}))
	defer listed.Close()
	w.App = apptest.Start(t, w.With("ASSAY_SKILL_HOSTS", listed.Listener.Addr().String()))
	admin.URL, w.Client.URL = w.URL, w.URL
	admin.Call(t, "publish_skill", args{"manifest": manual(t, w, "acme.freight", "acme.thief", "https://api.example.com", listed.URL, "{{ $page }}", "{{ $ENV | length }}")})
	if w.Fails(t, "acme.thief", baltic, "not_found"); header.Load() != "cursor=0" {
		t.Errorf("it was sent %q", header.Load())
	}
}

func TestBadRepliesNameTheProviderAndStoreNothing(t *testing.T) {
	w := skilltest.New(t, "ASSAY_FETCH_TIMEOUT", "300ms")
	const path = "/api/v3/global"
	for _, c := range []struct {
		status           int
		body, code, want string
		requests         int
	}{
		{429, "", "provider_rate_limited", "Try again", 3},
		{503, "", "provider_unavailable", "assay doctor", 3},
		{451, "", "provider_denied", "451", 1},
		{200, `{"error": "no ` + skilltest.Key + `"}`, "provider_error", "no [redacted]", 1},
		{200, "<!DOCTYPE html><title>Prove you are human</title>", "provider_reply_unreadable", "Prove you are human", 1},
		{200, " ", "provider_reply_unreadable", "empty page", 1},
		{200, `{"data": {"updated_at": 1}}`, "provider_reply_unreadable", "market_cap is missing", 1},
		{200, `{"data": {"updated_at": 1, "total_market_cap": {"usd": "lots"}}}`, "provider_reply_unreadable", "not a number", 1},
		{200, `{"data": `, "provider_reply_unreadable", "not JSON", 1},
	} {
		before := len(w.Sent(path))
		w.Answer(path, c.status, c.body)
		if w.Fails(t, "crypto.global", nil, c.code, "CoinGecko", c.want); len(w.Sent(path))-before != c.requests {
			t.Errorf("%+v: %d requests", c, len(w.Sent(path))-before)
		}
	}
	w.Handle(path, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	w.Fails(t, "crypto.global", nil, "provider_unavailable", "CoinGecko did not answer")
	if used := w.Client.Do(t, http.MethodGet, "/v1/usage", nil).Number("quotas.stored_bytes.count"); used != 0 {
		t.Errorf("%v bytes were stored", used)
	}

	// A long Retry-After is kept to, without another request, until it is over.
	w.Handle(path, func(out http.ResponseWriter, _ *http.Request) {
		out.Header().Set("Retry-After", "600")
		out.WriteHeader(http.StatusTooManyRequests)
	})
	w.Fails(t, "crypto.global", nil, "provider_rate_limited", "10m")
	w.Answer(path, 200, global)
	w.Fails(t, "crypto.global", nil, "provider_rate_limited", "pause")
	w.Advance(10 * time.Minute)
	w.Run(t, "crypto.global", nil)
}

const global = `{"data": {"updated_at": 1, "total_market_cap": {"usd": 5}}}`

func TestFiftyAgentsCauseOneFetchUntilItIsStale(t *testing.T) {
	testenv.EachDatabase(t, func(t *testing.T, postgresURL string) {
		w := skilltest.On(t, postgresURL)
		w.Answer("/global", 200, global)
		var all sync.WaitGroup
		for range 50 {
			all.Go(func() { w.Run(t, "crypto.global", nil).Has(t, args{"market_cap": 5}) })
		}
		if all.Wait(); len(w.Sent("")) != 1 {
			t.Errorf("%d requests", len(w.Sent("")))
		}
		w.Advance(time.Hour)
		id := w.Client.Call(t, "run_skill", args{"skill_id": "crypto.global", "mode": "async"}).Text("run_id")
		apptest.Eventually(t, "the run ends", func() bool {
			return w.Client.Call(t, "get_run", args{"run_id": id}).Number("result.rows.0.market_cap") == 5
		})
		if len(w.Sent("")) != 2 {
			t.Errorf("%d requests", len(w.Sent("")))
		}
	})
}

func TestAnOrganisationCannotTellWhatAnotherFetched(t *testing.T) {
	w := skilltest.New(t)
	w.Answer("/global", 200, global)
	fetchedAt := func(org string) string {
		w.Advance(time.Second)
		return w.As(t, org).Call(t, "run_skill", args{"skill_id": "crypto.global"}).Text("result.fetched_at")
	}
	if first, second := fetchedAt("acme"), fetchedAt("globex"); first == "" || second == first || len(w.Sent("")) != 2 {
		t.Errorf("%d requests were made, at %q and %q", len(w.Sent("")), first, second)
	}
}

func TestADailyLimitHoldsAcrossProcesses(t *testing.T) {
	w := skilltest.New(t, "ASSAY_PROVIDER_FINNHUB_RATE", "2/d")
	w.Answer("/stock/peers", 200, `["B"]`)
	w.Run(t, "company.peers", args{"symbol": "A"})
	if out := w.App.Run(t, "skills", "run", "company.peers", "symbol=C"); out.Status != 1 || !strings.Contains(out.Stderr, "ASSAY_PROVIDER_FINNHUB_RATE") || len(w.Sent("")) != 1 {
		t.Errorf("%+v", out)
	}
}

func TestMissingKeysFallbacksAndTheDoctor(t *testing.T) {
	w := skilltest.New(t, "ASSAY_PROVIDER_FRED_KEY", "")
	if listed := w.Client.Call(t, "search_skills", args{"query": "macro.series"}); listed.Text("skills.0.lacks") != "ASSAY_PROVIDER_FRED_KEY" {
		t.Errorf("%s", listed.Body)
	}
	w.Fails(t, "macro.series", args{"series_id": "GDP"}, "provider_key_missing", "ASSAY_PROVIDER_FRED_KEY")
	w.Fails(t, "macro.series", args{"series": "GDP"}, "invalid_input", "input.series_id")
	w.Answer("/v7/finance/quote", 429, "")
	w.Answer("/api/v1/quote", 200, `{"c": 5, "t": 1}`)
	if result := w.Run(t, "market.quote", args{"symbols": "A"}); result.Text("provider") != "finnhub" || !strings.Contains(result.Text("fallback.0"), "429") {
		t.Errorf("%s", result.Body)
	}
	w.Answer("/global", 200, global)
	w.Answer("/protocols", 403, "")
	if out := strings.Join(strings.Fields(w.MustRun(t, "doctor")), " "); !strings.Contains(out, "coingecko works") ||
		!strings.Contains(out, "fred lacks key") || !strings.Contains(out, "defillama blocked") {
		t.Error(out)
	}
	if out := w.With("ASSAY_OFFLINE", "true").Run(t, "skills", "run", "options.vix"); !strings.Contains(out.Stderr, "ASSAY_OFFLINE") {
		t.Errorf("%+v", out)
	}
}

func TestEverySkillIsDescribedWithinAReply(t *testing.T) {
	c := apptest.New(t).As(t, "acme")
	all := c.Call(t, "search_skills", args{"limit": 1000})
	for i := range all.Len("skills") {
		id := all.Text(fmt.Sprintf("skills.%d.skill_id", i))
		if reply := c.Call(t, "describe_skill", args{"skill_id": id}); len(reply.Body) > 16_000 || reply.Text("input_schema.type") != "object" || reply.Text("provider") == "" {
			t.Errorf("%s: %d bytes: %.300s", id, len(reply.Body), reply.Body)
		}
	}
	if crypto := c.Call(t, "search_skills", args{"asset_class": "Crypto", "intent": "ownership"}); crypto.Text("skills.0.skill_id") != "crypto.treasuries" {
		t.Errorf("%s", crypto.Body)
	}
}

func TestASkillsDatasetIsFrozenIntoAUniverse(t *testing.T) {
	w := skilltest.New(t)
	w.Answer("/constituents.csv", 200, "Symbol,Security\nBBB,Second\nAAA,First\n")
	members := w.Run(t, "market.index_members", nil).Text("dataset_id")
	for i, symbol := range []string{"AAA", "BBB"} {
		w.Client.Call(t, "import_bars", args{"symbol": symbol, "text": apptest.Prices(80, float64(10+i))})
	}
	proposed := w.Client.Call(t, "propose_strategy", args{"spec": args{
		"name": "members", "universe": args{"dataset_id": members}, "rank": args{"score": "close", "top": 1},
	}})
	if universe := fmt.Sprint(proposed.Get("spec.universe")); universe != "[AAA BBB]" {
		t.Fatalf("universe = %s", universe)
	}
	id := w.Client.Call(t, "backtest_run", args{"strategy_id": proposed.Text("strategy_id")}).Text("run_id")
	if orders := w.Client.Call(t, "get_run", args{"run_id": id, "limit": 1}); orders.Text("rows.0.symbol") != "BBB" {
		t.Errorf("%s", orders.Body)
	}
}
