package audit_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"assay/internal/apptest"
	"assay/internal/platform/access"
	"assay/internal/platform/audit"
	"assay/internal/platform/identity"
	"assay/internal/platform/store"
	"assay/internal/platform/verb"
)

type args = apptest.Args

func events(t *testing.T, c *apptest.Client, query string) apptest.Reply {
	t.Helper()
	reply := c.Do(t, http.MethodGet, "/v1/audit/events"+query, nil)
	if reply.Status != 200 {
		t.Fatalf("%s: %s", query, reply.Body)
	}
	return reply
}

func TestEveryCallOnEverySurfaceIsOneEvent(t *testing.T) {
	apptest.EachDatabase(t, func(t *testing.T, app *apptest.App) {
		c, admin := app.As(t, "local"), app.WithKey(t, identity.Key{Org: "local", Role: access.Admin})
		started := c.With("X-Request-ID", "first").Call(t, "session_context", args{"prompt": "hello"})
		refused := c.Over(verb.REST).Try(t, "get_run", args{"run_id": "x"})
		app.Advance(48 * time.Hour)
		app.Run(t, "call", "get_run", "not JSON")
		c.Call(t, "list_runs", nil)

		first := events(t, c, "?request_id=first")
		for field, want := range map[string]any{
			"verb": "session_context", "path": "/v1/public/session_context", "surface": "mcp", "status_code": 200.0, "caller_key_id": c.KeyID,
			"session_id": started.Text("session_id"), "workspace_id": started.Text("workspace_id"),
		} {
			if got := first.Get("events.0." + field); got != want || first.Len("events") != 1 {
				t.Errorf("%s = %v, want %v", field, got, want)
			}
		}
		detail := events(t, c, "/"+first.Text("events.0.id"))
		if detail.Text("arguments.prompt") != "hello" || detail.Text("result.session_id") != started.Text("session_id") {
			t.Errorf("%s", detail.Body)
		}
		if got := events(t, c, "?request_id="+refused.Header.Get("X-Request-ID")); got.Number("events.0.status_code") != 404 || got.Text("events.0.surface") != "rest" {
			t.Errorf("%s", got.Body)
		}
		if got := events(t, admin, "/"+events(t, admin, "?verb=get_run").Text("events.0.id")); got.Text("surface") != "cli" || got.Text("arguments") != "not JSON" {
			t.Errorf("%s", got.Body)
		}

		tomorrow := string(verb.DayOf(time.Now().UTC()).Add(1))
		for query, want := range map[string]int{
			"?verb=get_run": 1, "?session_id=" + started.Text("session_id"): 2, "?workspace_id=default": 3,
			"?until=" + tomorrow: 2, "?verb=list_runs&since=" + tomorrow + "T00:00:00+02:00": 1, "?verb=list_runs&request_id=first": 0,
		} {
			if got := events(t, c, query).Len("events"); got != want {
				t.Errorf("%s: %d events, want %d", query, got, want)
			}
		}
		cursor := events(t, c, "?workspace_id=default&until="+tomorrow+"&limit=1").Text("next_cursor")
		if page := events(t, c, "?cursor="+cursor); page.Text("events.0.request_id") != "first" || page.Get("next_cursor") != nil {
			t.Errorf("%s", page.Body)
		}
	})
}

func TestAPlatformsUsersCannotReadEachOthersEvents(t *testing.T) {
	apptest.EachDatabase(t, func(t *testing.T, app *apptest.App) {
		platform := app.WithKey(t, identity.Key{Org: "acme", Role: access.Admin, Platform: true})
		as := func(principals string) *apptest.Client { return platform.With("X-Assay-Principals", principals) }
		as("user:a, group:g").Try(t, "list_runs", nil)
		id := events(t, as("group:g,user:a"), "?verb=list_runs").Text("events.0.id")
		events(t, platform, "/"+id)
		if as("user:b").Do(t, http.MethodGet, "/v1/audit/events/"+id, nil).Status != 404 || events(t, as("user:b"), "?verb=list_runs").Len("events") != 0 {
			t.Error("another user can read the event")
		}
	})
}

func TestSecretsAreRemovedFromArguments(t *testing.T) {
	for raw, want := range map[string]string{
		`{"a":{"API_KEY": "s\"1","client_secret":"s2"},"token":"s3"}`: `{"a":{"API_KEY": "[redacted]","client_secret":"[redacted]"},"token":"[redacted]"}`,
		`{"input":"{\"password\":\"s1\"}"}`:                           `{"input":"{\"password\":\"[redacted]\"}"}`,
		`{"idempotency_key":"k","value_token":"1,250"}`:               `{"idempotency_key":"k","value_token":"1,250"}`,
		`{"password":"s1",`:                                           `"{\"password\":\"[redacted]\","`,
	} {
		var e audit.Event
		if e.SetArguments([]byte(raw)); string(e.Arguments) != want {
			t.Errorf("got %s, want %s", e.Arguments, want)
		}
	}
}

func FuzzStoredArgumentsAreJSON(f *testing.F) {
	f.Add(`{"secret":"\\\"","x":"\"token\":\"a\""}`)
	f.Fuzz(func(t *testing.T, raw string) {
		var e audit.Event
		if e.SetArguments([]byte(raw)); !json.Valid(e.Arguments) {
			t.Fatalf("%q", e.Arguments)
		}
	})
}

func seal(t *testing.T, app *apptest.App) {
	t.Helper()
	if err := app.Dispatcher().Audit.Seal(t.Context(), app.Signer(), app.Now()); err != nil {
		t.Error(err)
	}
}

func TestVerifyNamesTheFirstThingTamperedWith(t *testing.T) {
	const second = `(SELECT id FROM audit_events WHERE request_id = '1')`
	for name, c := range map[string]struct{ statement, want string }{
		"a field":      {`UPDATE audit_events SET status_code = 403 WHERE id >= ` + second, "Event ID was edited"},
		"a body":       {`UPDATE audit_events SET arguments = result WHERE id = ` + second, "Event ID was edited"},
		"an event":     {`DELETE FROM audit_events WHERE id = ` + second, "Event ID was removed"},
		"later events": {`DELETE FROM audit_events WHERE id >= ` + second, "Event ID was removed"},
		"a seal":       {`UPDATE audit_seals SET sealed_at = 1 WHERE number = 1`, "Seal 1 was edited"},
		"a lost seal":  {`DELETE FROM audit_seals WHERE number = 1`, "Seal 1 was removed"},
		"the end":      {`DELETE FROM audit_seals WHERE number > 1`, "cut off"},
	} {
		t.Run(name, func(t *testing.T) {
			apptest.EachDatabase(t, func(t *testing.T, app *apptest.App) {
				client := app.As(t, "acme")
				for i := range 5 {
					if client.With("X-Request-ID", fmt.Sprint(i)).Call(t, "list_runs", nil); i == 3 {
						seal(t, app)
					}
				}
				id := events(t, client, "?request_id=1").Text("events.0.id")
				export := filepath.Join(t.TempDir(), "trail.jsonl")
				if err := os.WriteFile(export, []byte(app.MustRun(t, "audit", "export")), 0o600); err != nil {
					t.Fatal(err)
				}
				app.MustRun(t, "audit", "verify", "--checkpoint", export)
				if _, err := app.Dispatcher().DB.Exec(t.Context(), c.statement); err != nil {
					t.Fatal(err)
				}
				if out := app.Run(t, "audit", "verify", "--checkpoint", export); out.Status != 1 || !strings.Contains(out.Stderr, strings.Replace(c.want, "ID", id, 1)) {
					t.Errorf("%+v", out)
				}
			})
		})
	}
}

func TestSealingBesideWritersMissesNothing(t *testing.T) {
	apptest.EachDatabase(t, func(t *testing.T, app *apptest.App) {
		other := apptest.Start(t, app.Env)
		var all sync.WaitGroup
		for _, server := range []*apptest.App{app, other, app, other} {
			c := server.As(t, "acme")
			all.Go(func() {
				for range 15 {
					c.Call(t, "session_context", nil)
					c.Call(t, "list_runs", nil)
					seal(t, server)
				}
			})
		}
		all.Wait()
		seal(t, app)
		if report := (apptest.Reply{Body: []byte(app.MustRun(t, "audit", "verify", "--json"))}); report.Number("events") != 120 {
			t.Errorf("%s", report.Body)
		}
	})
}

func TestRetentionErasesTheOldestBodiesAndKeepsTheChain(t *testing.T) {
	apptest.EachDatabase(t, func(t *testing.T, app *apptest.App) {
		acme, globex := app.As(t, "acme"), app.As(t, "globex")
		globex.Call(t, "list_runs", nil)
		for range 4 {
			acme.Call(t, "session_context", args{"prompt": strings.Repeat("x", 10_000)})
			app.Advance(24 * time.Hour)
		}
		kept := func(keep audit.Retention, want string) {
			t.Helper()
			seal(t, app)
			if err := app.Dispatcher().Audit.Retain(t.Context(), keep, app.Now()); err != nil {
				t.Fatal(err)
			}
			got, err := store.Select[bool](t.Context(), app.Dispatcher().DB, `SELECT result IS NOT NULL FROM audit_events ORDER BY id`)
			if fmt.Sprint(got) != want {
				t.Errorf("%+v kept %v, want %s (%v)", keep, got, want, err)
			}
		}
		kept(audit.Retention{Days: 90, Bytes: 1e9}, "[true true true true true]")
		kept(audit.Retention{Days: 90, Bytes: 29_000}, "[true false false true true]")
		kept(audit.Retention{Days: 2, Bytes: 29_000}, "[false false false false true]")

		if erased := events(t, globex, "/"+events(t, globex, "").Text("events.0.id")); erased.Get("bodies_erased") != true || erased.Get("result") != nil {
			t.Errorf("%s", erased.Body)
		}
		if out := app.MustRun(t, "audit", "verify"); !strings.Contains(out, "4 of them with their bodies erased") {
			t.Error(out)
		}
		if export := app.MustRun(t, "audit", "export", "--org", "globex"); strings.Contains(export, "acme") || !strings.Contains(export, "list_runs") {
			t.Error(export)
		}
	})
}
