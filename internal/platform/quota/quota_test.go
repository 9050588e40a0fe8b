package quota_test

import (
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"assay/internal/apptest"
	"assay/internal/platform/verb"
)

type args = apptest.Args

func TestRacingCallsCannotShareTheLastOfAQuota(t *testing.T) {
	apptest.EachDatabase(t, func(t *testing.T, app *apptest.App) {
		c := app.As(t, "acme")
		c.Call(t, "import_bars", args{"symbol": "A", "text": apptest.Prices(40, 10)})
		app.MustRun(t, "orgs", "quota", "acme", "runs_per_day=3")
		run := args{"spec": apptest.Cross("A", 2, 5)}
		var admitted atomic.Int64
		var all sync.WaitGroup
		for range 8 {
			all.Go(func() {
				if c.Try(t, "backtest_run", run).Status == 200 {
					admitted.Add(1)
				}
			})
		}
		all.Wait()
		refusal := c.Refused(t, "backtest_run", run, 402, "quota_exceeded")
		if admitted.Load() != 3 || refusal.Extra["limit"] != "runs_per_day" || refusal.Extra["count"] != 3.0 || refusal.Extra["allowed"] != 3.0 ||
			!strings.Contains(refusal.Message, "assay orgs quota acme") {
			t.Errorf("%d admitted; %+v", admitted.Load(), refusal)
		}
		usage := c.Do(t, http.MethodGet, "/v1/usage", nil)
		if usage.Number("quotas.runs_per_day.count") != 3 || usage.Number("quotas.stored_bytes.count") == 0 || usage.Get("quotas.stored_bytes.allowed") != nil {
			t.Errorf("%s", usage.Body)
		}
		app.Advance(24 * time.Hour)
		c.Call(t, "backtest_run", run)
	})
}

func TestReadsGoOnWhenStorageIsSpent(t *testing.T) {
	apptest.EachDatabase(t, func(t *testing.T, app *apptest.App) {
		c := app.As(t, "acme")
		c.Call(t, "import_bars", args{"symbol": "A", "text": apptest.Prices(40, 10)})
		app.MustRun(t, "orgs", "quota", "acme", "stored_bytes=1")
		more := args{"symbol": "B", "text": apptest.Prices(40, 20)}
		c.Refused(t, "import_bars", more, 402, "quota_exceeded")
		if status := c.Do(t, http.MethodPut, c.Call(t, "import_bars", nil).Text("upload_url"), "x").Status; status != 402 {
			t.Errorf("an upload got %d", status)
		}
		c.Call(t, "market_get_ohlcv", args{"symbol": "A"})
		app.As(t, "globex").Call(t, "import_bars", more)
		app.MustRun(t, "orgs", "quota", "acme", "stored_bytes=unlimited")
		c.Call(t, "import_bars", more)
	})
}

func TestAFrozenOrganisationReadsDeletesAndCancels(t *testing.T) {
	apptest.EachDatabase(t, func(t *testing.T, app *apptest.App) {
		c := app.As(t, "acme")
		prices, spec := args{"symbol": "A", "text": apptest.Prices(40, 10)}, args{"spec": apptest.Cross("A", 2, 5)}
		c.Call(t, "import_bars", prices)
		run := args{"run_id": c.Call(t, "backtest_run", spec).Text("run_id")}
		app.MustRun(t, "orgs", "freeze", "acme")
		c.Refused(t, "import_bars", prices, 402, "account_read_only")
		c.Refused(t, "backtest_run", spec, 402, "account_read_only")
		c.Call(t, "session_context", nil)
		c.Call(t, "cancel_run", run)
		c.Call(t, "delete_bars", args{"symbol": "A"})
		c.Call(t, "get_artifact", run)
		app.MustRun(t, "orgs", "unfreeze", "acme")
		c.Call(t, "import_bars", prices)
	})
}

func TestEachKeyHasOneRateAcrossSurfaces(t *testing.T) {
	app := apptest.New(t, "ASSAY_RATE_LIMIT", "2")
	c := app.As(t, "acme")
	c.RPC(t, "tools/list", nil)
	c.Call(t, "list_runs", nil)
	c.Over(verb.REST).Refused(t, "get_run", nil, 422, "invalid_arguments")
	c.Refused(t, "list_runs", nil, 429, "rate_limited")
	wait, err := time.ParseDuration(c.Over(verb.REST).Try(t, "list_runs", nil).Header.Get("Retry-After") + "s")
	if err != nil || wait > 30*time.Second {
		t.Fatalf("Retry-After: %v, %v", wait, err)
	}
	app.As(t, "acme").Call(t, "list_runs", nil)
	app.Advance(wait)
	c.Call(t, "list_runs", nil)
}
