package dispatch_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"assay/internal/apptest"
	"assay/internal/platform/access"
	"assay/internal/platform/identity"
	"assay/internal/platform/store"
	"assay/internal/platform/verb"
)

type args = apptest.Args

func TestARepeatedKeyReturnsTheFirstReply(t *testing.T) {
	apptest.EachDatabase(t, func(t *testing.T, app *apptest.App) {
		c := app.WithKey(t, identity.Key{Org: "acme", Role: access.Analyst})
		c.Call(t, "import_bars", args{"symbol": "A", "text": apptest.Prices(40, 10)})
		call := args{"spec": apptest.Cross("A", 2, 5), "idempotency_key": "k"}
		var replies [8]string
		var all sync.WaitGroup
		for i := range replies {
			all.Go(func() {
				replies[i] = c.Over([]verb.Surface{verb.MCP, verb.REST}[i%2]).Call(t, "backtest_run", call).Text("run_id")
			})
		}
		all.Wait()
		if runs := c.Call(t, "list_runs", nil); runs.Len("runs") != 1 || strings.Count(fmt.Sprint(replies), runs.Text("runs.0.run_id")) != len(replies) {
			t.Errorf("%v made %s", replies, runs.Body)
		}
		if events := c.Do(t, http.MethodGet, "/v1/audit/events?verb=backtest_run", nil).Len("events"); events != len(replies) {
			t.Errorf("%d events", events)
		}

		c.Refused(t, "backtest_run", args{"spec": apptest.Cross("A", 3, 5), "idempotency_key": "k"}, 409, "idempotency_key_reused")
		c.Refused(t, "propose_strategy", call, 409, "idempotency_key_reused")
		if other := app.As(t, "acme").Call(t, "backtest_run", call).Text("run_id"); other == replies[0] {
			t.Error("another key got this key's reply")
		}
		ticket := args{"idempotency_key": "writes nothing"}
		if first, second := c.Call(t, "import_bars", ticket), c.Call(t, "import_bars", ticket); string(first.Body) != string(second.Body) {
			t.Errorf("%s\n%s", first.Body, second.Body)
		}
		c.Refused(t, "import_bars", args{"symbol": "B", "text": "nonsense", "idempotency_key": "again"}, 422, c.Try(t, "import_bars", args{"symbol": "B", "text": "nonsense"}).Text("detail.type"))
		c.Call(t, "import_bars", args{"symbol": "B", "text": apptest.Prices(5, 10), "idempotency_key": "again"})
	})
}

type mishap struct {
	How string `json:"how"`
}

func TestAFailedCallWritesNothingButItsEvent(t *testing.T) {
	apptest.EachDatabase(t, func(t *testing.T, app *apptest.App) {
		app.Dispatcher().Register(verb.New(verb.Spec{Name: "mishap", Summary: "Go wrong.", Permission: access.Write, Writes: true},
			func(ctx context.Context, call *verb.Call, in mishap) (mishap, error) {
				return verb.Commit(ctx, call, func(tx *store.Tx) (mishap, error) {
					if _, err := tx.Exec(ctx, `UPDATE workspaces SET name = 'changed'`); err != nil || in.How == "panic" {
						panic("private")
					}
					return in, errors.New("private")
				})
			}))
		c := app.As(t, "acme").Over(verb.REST)
		for _, how := range []string{"panic", "error"} {
			if refusal := c.With("X-Request-ID", how).Refused(t, "mishap", args{"how": how}, 500, "internal_error"); strings.Contains(refusal.Message, "private") {
				t.Error(refusal)
			}
			if events := c.Do(t, http.MethodGet, "/v1/audit/events?request_id="+how, nil); events.Len("events") != 1 || events.Number("events.0.status_code") != 500 {
				t.Errorf("%s", events.Body)
			}
		}
		if name := c.Call(t, "list_workspaces", nil).Text("workspaces.0.name"); name != "default" || !strings.Contains(app.Log.String(), "private") {
			t.Errorf("the workspace is named %q; log: %s", name, app.Log)
		}
	})
}

func TestNothingIsServedOrWrittenWithoutItsEvent(t *testing.T) {
	apptest.EachDatabase(t, func(t *testing.T, app *apptest.App) {
		c := app.As(t, "acme")
		c.Call(t, "import_bars", args{"symbol": "A", "text": apptest.Prices(5, 10)})
		rename := func(from, to string) {
			if _, err := app.Dispatcher().DB.Exec(t.Context(), `ALTER TABLE `+from+` RENAME TO `+to); err != nil {
				t.Fatal(err)
			}
		}
		rename("audit_events", "away")
		c.Refused(t, "market_get_ohlcv", args{"symbol": "A"}, 503, "database_unavailable")
		c.Refused(t, "import_bars", args{"symbol": "B", "text": apptest.Prices(5, 10)}, 503, "database_unavailable")
		rename("away", "audit_events")
		c.Refused(t, "market_get_ohlcv", args{"symbol": "B"}, 404, "not_found")
	})
}

func TestVeryManyFaultsStayOnTheServer(t *testing.T) {
	c, call := apptest.New(t).As(t, "acme"), args{}
	for i := range 500 {
		call[fmt.Sprintf("unknown_%03d", i)] = 1
	}
	reply := c.Try(t, "list_runs", call)
	if len(reply.Body) > verb.MaxReplyBytes || reply.Number("detail.faults_total") != 500 {
		t.Fatalf("%d bytes: %.300s", len(reply.Body), reply.Body)
	}
	if rows := c.Call(t, "get_dataset", args{"dataset_id": reply.Text("detail.dataset_id"), "sort": "-field"}); rows.Text("rows.0.field") != "unknown_499" {
		t.Errorf("%.300s", rows.Body)
	}
}

func TestARepeatIsBoundByItsSession(t *testing.T) {
	apptest.EachDatabase(t, func(t *testing.T, app *apptest.App) {
		c := app.As(t, "acme")
		c.Call(t, "import_bars", args{"symbol": "A", "text": apptest.Prices(40, 10)})
		whole := args{"spec": apptest.Cross("A", 2, 5), "idempotency_key": "whole"}
		c.Call(t, "backtest_run", whole)
		session := c.Call(t, "session_context", args{"as_of": "2020-01-31"}).Text("session_id")
		c.Refused(t, "backtest_run", whole, 403, "hidden_by_as_of")

		cut := args{"spec": apptest.Cross("A", 2, 5), "idempotency_key": "cut"}
		if first, second := c.Call(t, "backtest_run", cut), c.Call(t, "backtest_run", cut); first.Text("run_id") != second.Text("run_id") {
			t.Errorf("%s\n%s", first.Body, second.Body)
		}
		c.Refused(t, "backtest_run", args{"nonsense": 1}, 422, "invalid_arguments")
		if trace := c.Do(t, http.MethodGet, "/v1/audit/events?verb=backtest_run&session_id="+session, nil); trace.Len("events") != 4 {
			t.Errorf("the session's trace lacks a repeat or a refusal: %s", trace.Body)
		}
	})
}

func TestTheTrailNeverKeepsALink(t *testing.T) {
	c := apptest.New(t).As(t, "acme")
	ticket := args{"idempotency_key": "k"}
	c.Call(t, "import_bars", ticket)
	url := c.Call(t, "import_bars", ticket).Text("upload_url")
	c.Call(t, "session_context", args{"prompt": "I sent it to " + url})
	events := c.Do(t, http.MethodGet, "/v1/audit/events", nil)
	for i := range 3 {
		event := c.Do(t, http.MethodGet, "/v1/audit/events/"+events.Text(fmt.Sprintf("events.%d.id", i)), nil)
		if body := string(event.Body); strings.Contains(body, url) || !strings.Contains(body, "/v1/links/[redacted]") {
			t.Error(body)
		}
	}
}

func TestAListRefusesACursorThatItDidNotGive(t *testing.T) {
	c := apptest.New(t).As(t, "acme").Over(verb.REST)
	for _, list := range []string{"list_runs", "list_sessions", "list_workspaces", "list_audit_events"} {
		c.Refused(t, list, args{"cursor": "2"}, 422, "invalid_cursor")
	}
}

func TestARefusalThatGivesItsCauseIsNotLoggedAsAFailure(t *testing.T) {
	app := apptest.New(t)
	app.As(t, "local").Refused(t, "send_telegram_alert", apptest.Args{"message": "Hello."}, 503, "telegram_not_configured")
	if log := app.Log.String(); strings.Contains(log, "ERROR") {
		t.Errorf("the log has %s", log)
	}
}
