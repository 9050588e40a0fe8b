package monitor_test

import (
	"net/http"
	"strings"
	"testing"

	"assay/internal/apptest"
)

func TestProbesNeedNoKey(t *testing.T) {
	apptest.EachDatabase(t, func(t *testing.T, app *apptest.App) {
		probe := (&apptest.Client{URL: app.URL}).With("Host", "pod.internal")
		for _, path := range []string{"/healthz", "/readyz"} {
			if reply := probe.Do(t, http.MethodGet, path, nil); reply.Status != 200 || reply.Text("status") != "ok" {
				t.Errorf("%s: %d %s", path, reply.Status, reply.Body)
			}
		}
	})
}

func TestMetricsShowATenantOnlyItsOwnCalls(t *testing.T) {
	app := apptest.New(t)
	acme, globex, operator := app.As(t, "acme"), app.As(t, "globex"), app.As(t, "local")
	acme.Call(t, "session_context", nil)
	globex.Refused(t, "get_run", nil, 422, "invalid_arguments")
	const ours, theirs = `assay_calls_total{org="acme",status="200",surface="mcp",verb="session_context"} 1`, `org="globex",status="422"`

	if status := (&apptest.Client{URL: app.URL}).Do(t, http.MethodGet, "/metrics", nil).Status; status != 401 {
		t.Errorf("without a key: %d", status)
	}
	if text := string(acme.Do(t, http.MethodGet, "/metrics", nil).Body); !strings.Contains(text, ours) || strings.Contains(text, "globex") || strings.Contains(text, "get_run") {
		t.Errorf("acme sees:\n%s", text)
	}
	text := string(operator.Do(t, http.MethodGet, "/metrics", nil).Body)
	for _, want := range []string{ours, theirs, "assay_call_duration_seconds_bucket", "go_goroutines"} {
		if !strings.Contains(text, want) {
			t.Errorf("the operator does not see %s", want)
		}
	}
}
