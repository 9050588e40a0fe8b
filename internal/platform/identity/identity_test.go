package identity_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"assay/internal/apptest"
	"assay/internal/platform/access"
	"assay/internal/platform/identity"
)

type args = apptest.Args

func TestDefaultWorkspaceRules(t *testing.T) {
	apptest.EachDatabase(t, func(t *testing.T, app *apptest.App) {
		key := func(role access.Role, workspaces ...string) *apptest.Client {
			return app.WithKey(t, identity.Key{Org: "acme", Role: role, Workspaces: workspaces})
		}
		served := func(c *apptest.Client) string { return c.Call(t, "list_runs", nil).Text("workspace_id") }
		admin := key(access.Admin)
		create := func(name string) string {
			reply := admin.Do(t, http.MethodPost, "/v1/workspaces", args{"name": name})
			if reply.Status != http.StatusCreated {
				t.Fatalf("%s", reply.Body)
			}
			return reply.Text("workspace_id")
		}
		one, two := create("one"), create("two")

		for _, c := range []*apptest.Client{
			key(access.Viewer), key(access.Service),
			app.WithKey(t, identity.Key{Org: "acme", Role: access.Admin, Documents: identity.List{"doc_1"}}),
			app.WithKey(t, identity.Key{Org: "acme", Role: access.Admin, Platform: true}).With("X-Assay-Principals", "user:a"),
		} {
			c.Refused(t, "list_runs", nil, 403, "no_default_workspace")
		}
		if got := served(key(access.Analyst, "one")); got != one {
			t.Errorf("a key with one workspace was served from %s", got)
		}
		several := key(access.Admin, one, two)
		if refusal := several.Refused(t, "list_runs", nil, 422, "workspace_id_required"); !strings.Contains(refusal.Message, one+", "+two) {
			t.Error(refusal)
		}
		if count := admin.Do(t, http.MethodGet, "/v1/workspaces", nil).Len("workspaces"); count != 2 {
			t.Fatalf("%d workspaces before anyone who may has made the default", count)
		}

		var got [8]string
		var all sync.WaitGroup
		for i := range got {
			all.Go(func() { got[i] = served(admin) })
		}
		all.Wait()
		for _, id := range append(got[:], served(key(access.Viewer)), served(key(access.Viewer, one, "default"))) {
			if id != got[0] || id == one {
				t.Errorf("served from %s, not the default %s", id, got[0])
			}
		}
		several.Refused(t, "list_runs", nil, 422, "workspace_id_required")

		if list := several.Do(t, http.MethodGet, "/v1/workspaces?limit=1", nil); list.Text("workspaces.0.name") != "one" || list.Text("next_cursor") != one {
			t.Errorf("%s", list.Body)
		}
		if got := admin.Do(t, http.MethodPost, "/v1/public/list_runs?workspace_id=two", nil).Text("workspace_id"); got != two {
			t.Errorf("the URL's workspace: %s", got)
		}
		for c, status := range map[*apptest.Client]int{admin: 409, several: 403} {
			if reply := c.Do(t, http.MethodPost, "/v1/workspaces", args{"name": "one"}); reply.Status != status {
				t.Errorf("creating again: %s", reply.Body)
			}
		}
	})
}

func TestConfiguredKeysStandBesideStoredOnes(t *testing.T) {
	apptest.EachDatabase(t, func(t *testing.T, app *apptest.App) {
		as := func(key string) *apptest.Client { return &apptest.Client{URL: app.URL, Key: key} }
		desk := as("a").Do(t, http.MethodPost, "/v1/workspaces", args{"name": "desk"}).Text("workspace_id")
		if got := as("b").Call(t, "list_runs", nil).Text("workspace_id"); got != desk {
			t.Errorf("served from %s", got)
		}
		as("c").Refused(t, "list_runs", args{"workspace_id": desk}, 403, "document_scoped_key_refused")
		app.As(t, "acme").Call(t, "list_runs", args{"workspace_id": desk})
	}, "ASSAY_API_KEYS", "a:Acme:admin, b:acme:viewer:desk, c:acme:service::doc_1+doc_2")
}

func TestAHoldoutCutsHistoryForAllButAdmins(t *testing.T) {
	apptest.EachDatabase(t, func(t *testing.T, app *apptest.App) {
		admin, analyst := app.WithKey(t, identity.Key{Org: "acme", Role: access.Admin}), app.As(t, "acme")
		analyst.Call(t, "import_bars", args{"symbol": "A", "text": apptest.Prices(40, 10)})
		backtest := args{"spec": apptest.Cross("A", 2, 5), "idempotency_key": "k"}
		run := args{"run_id": analyst.Call(t, "backtest_run", backtest).Text("run_id")}
		admin.Call(t, "configure_workspace", args{"holdout_from": "2020-01-08"})

		analyst.Call(t, "session_context", args{"as_of": "2030-01-01"})
		if bars := analyst.Call(t, "market_get_ohlcv", args{"symbol": "A"}); bars.Number("count") != 5 || bars.Text("as_of") != "2020-01-07" {
			t.Errorf("%s", bars.Body)
		}
		analyst.Refused(t, "get_run", run, 403, "hidden_by_as_of")
		analyst.Refused(t, "backtest_run", backtest, 403, "hidden_by_as_of")
		for _, c := range []struct {
			reader *apptest.Client
			query  string
			shown  bool
		}{{analyst, "backtest_run&limit=2", false}, {admin, "backtest_run&limit=2", true}, {analyst, "market_get_ohlcv", true}} {
			events := c.reader.Do(t, http.MethodGet, "/v1/audit/events?verb="+c.query, nil)
			oldest := events.Text(fmt.Sprintf("events.%d.id", events.Len("events")-1))
			if event := c.reader.Do(t, http.MethodGet, "/v1/audit/events/"+oldest, nil); (event.Get("result") != nil) != c.shown {
				t.Errorf("%s: %.300s", c.query, event.Body)
			}
		}
		admin.Call(t, "get_run", run)
		admin.Call(t, "configure_workspace", args{"clear_holdout": true})
		analyst.Call(t, "get_run", run)
	})
}
