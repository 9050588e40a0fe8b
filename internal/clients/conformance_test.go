package clients_test

import (
	"bytes"
	"io"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"assay/internal/apptest"
)

// needFixtures are the checks that call tools which only the suite's own server has.
var needFixtures = []string{
	"sep-2575-server-rejects-undeclared-capability", "sep-2575-missing-capability-http-400",
	"sep-2575-http-server-no-independent-requests-on-stream", "sep-2575-server-no-log-without-loglevel",
}

func TestConformance(t *testing.T) {
	program := nodeProgram(t, "conformance")
	c := apptest.New(t).As(t, "acme")
	server, _ := url.Parse(c.URL)
	// The suite cannot send a key, so a proxy adds it.
	proxy := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(server)
		r.Out.Host = r.In.Host
		r.Out.Header.Set("X-API-Key", c.Key)
		// Go's server closes a request's body once the answer begins, which breaks a transport that is still reading it.
		if r.Out.Body != nil {
			body, _ := io.ReadAll(r.In.Body)
			r.Out.Body = io.NopCloser(bytes.NewReader(body))
		}
	}})
	defer proxy.Close()

	for _, scenario := range []string{
		"server-initialize", "ping", "logging-set-level", "tools-list", "resources-list", "prompts-list", "dns-rebinding-protection",
		"caching", "http-header-validation", "sep-2164-resource-not-found", "server-sse-multiple-streams", "server-stateless",
	} {
		t.Run(scenario, func(t *testing.T) {
			dir := t.TempDir()
			// Its exit status would count the checks that need fixtures.
			out, _ := exec.CommandContext(t.Context(), program, "server", "--url", proxy.URL+"/mcp", "--scenario", scenario, "-o", dir).CombinedOutput()
			results, _ := filepath.Glob(filepath.Join(dir, "*", "checks.json"))
			if len(results) != 1 {
				t.Fatalf("no results: %s", out)
			}
			encoded, err := os.ReadFile(results[0])
			if err != nil {
				t.Fatal(err)
			}
			var checks []struct{ ID, Status, ErrorMessage string }
			apptest.Reply{Body: encoded}.Into(t, &checks)
			passed := 0
			for _, check := range checks {
				if check.Status == "SUCCESS" {
					passed++
				} else if check.Status == "FAILURE" && !slices.Contains(needFixtures, check.ID) {
					t.Errorf("%s: %s", check.ID, check.ErrorMessage)
				}
			}
			// The scenario of several streams only notes that a stateless server has no session to open them in.
			if t.Logf("%d of %d checks passed", passed, len(checks)); passed == 0 && scenario != "server-sse-multiple-streams" {
				t.Errorf("nothing passed: %s", out)
			}
		})
	}
}
