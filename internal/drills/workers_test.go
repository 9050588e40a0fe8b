package drills

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"assay/internal/apptest"
	"assay/internal/platform/store"
	"assay/internal/platform/verb"
	"assay/internal/surface/cli"
	"assay/internal/surface/door"
	"assay/internal/testenv"
)

func count(t *testing.T, db *store.DB, query string, values ...any) int {
	t.Helper()
	n, err := store.Get[int](t.Context(), db, query, values...)
	check(t, err)
	return n
}

// crosses returns the arguments of a sweep of so many hundred cells.
func crosses(symbol string, hundreds int) args {
	return args{"spec": apptest.Cross(symbol, 3, 8), "grid": args{"fast": args{"from": 2, "to": 101, "step": 1}, "slow": args{"from": 102, "to": 101 + hundreds, "step": 1}}}
}

func TestASweepSharedByWorkersHasTheSameResult(t *testing.T) {
	t.Parallel()
	sweep := func(server *apptest.App) apptest.Reply {
		c, a := server.As(t, "local"), crosses("ACME", 800)
		c.Call(t, "import_bars", args{"symbol": "ACME", "text": apptest.Prices(1700, 50)})
		a["walk_forward"], a["wait_s"] = 3, 120
		return c.Call(t, "backtest_sweep", a)
	}
	env := apptest.NewEnv(t, testenv.Postgres(t))
	api := apptest.Start(t, env, inRole(cli.API))
	db := api.Dispatcher().DB
	// Parts are gone when the sweep ends, so a copy of each row is kept.
	_, err := db.Exec(t.Context(), `CREATE TABLE helped (number INTEGER);
		CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN INSERT INTO helped VALUES (NEW.number); RETURN NEW; END';
		CREATE TRIGGER noted AFTER INSERT ON run_parts FOR EACH ROW EXECUTE FUNCTION note()`)
	check(t, err)
	for range 3 {
		worker := apptest.Start(t, env, inRole(cli.Worker))
		if reply := (&apptest.Client{URL: worker.Address}).Do(t, http.MethodPost, "/mcp", nil); reply.Status != http.StatusNotFound {
			t.Errorf("a worker answers calls: %d", reply.Status)
		}
	}
	shared, alone := sweep(api), sweep(apptest.New(t))
	for _, member := range []string{"result_hash", "best", "overfitting.pbo", "overfitting.walk_forward.folds", "overfitting.deflated_sharpe"} {
		if d := difference(member, alone.Get(member), shared.Get(member)); d != "" || alone.Get(member) == nil {
			t.Errorf("%s in %.300s", d, shared.Body)
		}
	}
	if count(t, db, `SELECT COUNT(*) FROM helped`) == 0 {
		t.Error("no worker helped")
	}
	apptest.Eventually(t, "the parts are gone", func() bool { return count(t, db, `SELECT COUNT(*) FROM run_shares`) == 0 })
}

func TestOverloadIsRefusedWhileHaltsGetThrough(t *testing.T) {
	t.Parallel()
	// Without a worker the sweep never ends, so each subscriber holds its request open.
	server := apptest.Start(t, apptest.NewEnv(t, ""), inRole(cli.API))
	greedy, other, modest := server.As(t, "local").Over(verb.REST), server.As(t, "local").Over(verb.REST), server.As(t, "local").Over(verb.REST)
	greedy.Call(t, "import_bars", args{"symbol": "ACME", "text": apptest.Prices(300, 50)})
	a := crosses("ACME", 1)
	a["wait_s"] = 0
	id := greedy.Call(t, "backtest_sweep", a).Text("run_id")

	var waiting sync.WaitGroup
	var shed atomic.Int64
	flood := func(c *apptest.Client, requests int, wantShed int64) {
		for range requests {
			waiting.Go(func() {
				if reply := c.Try(t, "subscribe_run", args{"run_id": id, "after": 1, "wait_s": 120}); reply.Status != http.StatusOK {
					if shed.Add(1); reply.Text("detail.type") != "overloaded" || reply.Header.Get("Retry-After") == "" {
						t.Errorf("%d %s", reply.Status, reply.Body)
					}
				}
			})
		}
		apptest.Eventually(t, "the excess is refused", func() bool { return shed.Load() >= wantShed })
	}
	flood(greedy, door.MaxRequests*3/4+10, 10)
	modest.Call(t, "list_runs", nil)
	flood(other, door.MaxRequests/4+10, 20)
	modest.Refused(t, "list_runs", nil, http.StatusServiceUnavailable, "overloaded")
	modest.Over(verb.MCP).Refused(t, "list_runs", nil, http.StatusServiceUnavailable, "overloaded")

	server.Stranger().Get(t, "/healthz").Says(t, http.StatusOK)
	server.Stranger().Get(t, "/sign-in").Says(t, http.StatusOK)
	greedy.Over(verb.MCP).Call(t, "halt_trading", nil)
	greedy.Call(t, "cancel_run", args{"run_id": id})
	waiting.Wait()
	modest.Call(t, "list_runs", nil)
	if count(t, server.Dispatcher().DB, `SELECT COUNT(*) FROM audit_events WHERE status_code = 503`) == 0 {
		t.Error("no refusal is in the audit trail")
	}
}

func TestATraceFollowsACallToItsWorker(t *testing.T) {
	t.Parallel()
	var received apptest.Buffer
	collector := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/v1/traces" {
			_, _ = io.Copy(&received, r.Body) // What is cut short is missed below.
		}
	}))
	defer collector.Close()
	env := apptest.NewEnv(t, "", "OTEL_EXPORTER_OTLP_ENDPOINT", collector.URL)
	if call(t, env, "list_runs", args{}); received.String() != "" {
		t.Fatal("traces were sent unasked")
	}
	env = env.With("ASSAY_TRACES", "true")
	refused(t, env.With("OTEL_EXPORTER_OTLP_ENDPOINT", ""), "OTEL_EXPORTER_OTLP_ENDPOINT must be", "serve")

	const trace = "sixteen bytes ID"
	api, worker := apptest.Start(t, env, inRole(cli.API)), apptest.Start(t, env, inRole(cli.Worker))
	c := api.As(t, "local").With("Traceparent", fmt.Sprintf("00-%x-00f067aa0ba902b7-01", trace))
	c.Call(t, "doc_ingest", args{"name": "a.md", "text": report(460)})
	api.Stop()
	worker.Stop()
	if spans := received.String(); strings.Count(spans, trace) != 2 || !strings.Contains(spans, "run ingest") ||
		strings.Contains(spans, "zeppelin") || strings.Contains(spans, c.Key) {
		t.Errorf("%q", spans)
	}
}
