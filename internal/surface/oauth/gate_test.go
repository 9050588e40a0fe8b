package oauth_test

import (
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"assay/internal/apptest"
	"assay/internal/testenv"
)

func TestEachMissingConditionStopsStartUpByName(t *testing.T) {
	env := apptest.NewEnv(t, "", "ASSAY_REMOTE", "true", "ASSAY_PUBLIC_URL", "https://assay.example.com")
	for want, change := range map[string][]string{
		"needs ASSAY_PUBLIC_URL,":                      {"ASSAY_PUBLIC_URL", ""},
		"needs ASSAY_PUBLIC_URL to be HTTPS":           {"ASSAY_PUBLIC_URL", "http://assay.example.com"},
		"ASSAY_PUBLIC_URL must be an origin":           {"ASSAY_PUBLIC_URL", "https://assay.example.com/assay"},
		"needs ASSAY_DEBUG to be off":                  {"ASSAY_DEBUG", "1"},
		"ASSAY_DEBUG to be off, and ASSAY_PUBLIC_URL":  {"ASSAY_DEBUG", "true", "ASSAY_PUBLIC_URL", ""},
		"ASSAY_REMOTE must be true or false":           {"ASSAY_REMOTE", "sure"},
		"ASSAY_CORS_ORIGINS must be an origin":         {"ASSAY_CORS_ORIGINS", "*"},
		"ASSAY_IP_ALLOWLIST must list":                 {"ASSAY_IP_ALLOWLIST", "office"},
		"ASSAY_TLS_CERT and ASSAY_TLS_KEY must be set": {"ASSAY_TLS_CERT", "cert.pem"},
		"ASSAY_TLS_CERT and ASSAY_TLS_KEY: open":       {"ASSAY_TLS_CERT", "none.pem", "ASSAY_TLS_KEY", "none.pem"},
	} {
		if out := env.With(change...).Run(t, "serve", "--addr", "127.0.0.1:0"); out.Status != 1 || !strings.Contains(out.Stderr, want) || out.Stdout != "" {
			t.Errorf("%v: %+v", change, out)
		}
	}
}

func TestWithTheGateShutItsRoutesDoNotExist(t *testing.T) {
	w := open(t)
	tokens := w.client.Grant(t, w.ada, "read:market")
	shut := w.another(t, "ASSAY_REMOTE", "")
	for path := range strings.FieldsSeq(`/.well-known/oauth-authorization-server /.well-known/oauth-protected-resource /.well-known/oauth-protected-resource/mcp
		/oauth/register /oauth/authorize /oauth/token /oauth/revoke /oauth/jwks.json /register /authorize /token /sse`) {
		for _, method := range []string{http.MethodGet, http.MethodPost} {
			if reply := shut.As(t, "local").Over("rest").Do(t, method, shut.Address+path, nil); reply.Status != http.StatusNotFound {
				t.Errorf("%s %s got %d", method, path, reply.Status)
			}
		}
	}
	if reply := shut.Bearing(tokens).Try(t, "list_runs", nil); reply.Status != 403 || reply.Text("detail") != "Invalid API key." {
		t.Errorf("a token got %d %s", reply.Status, reply.Body)
	}
}

func TestStartUpWarnsOfALooseGate(t *testing.T) {
	if log := open(t).Log.String(); strings.Contains(log, "WARN") {
		t.Error(log)
	}
	log := open(t, "ASSAY_OAUTH_WRITE_ORDERS", "true", "ASSAY_OAUTH_REQUIRE_APPROVAL", "false").Log.String()
	if !strings.Contains(log, `"WARN","msg":"ASSAY_OAUTH_WRITE_ORDERS is on`) || !strings.Contains(log, `"WARN","msg":"ASSAY_OAUTH_REQUIRE_APPROVAL is off`) {
		t.Error(log)
	}
}

func TestOnlyListedOriginsShareAndNeverTheConsentPage(t *testing.T) {
	const listed = "https://app.example"
	w := open(t, "ASSAY_CORS_ORIGINS", listed+"/")
	for _, c := range []struct {
		origin, method, path string
		status               int
		shared               bool
	}{
		{listed, "OPTIONS", "/mcp", 204, true}, {listed, "POST", "/mcp", 401, true}, {listed, "GET", "/.well-known/oauth-authorization-server", 200, true},
		{listed, "POST", "/oauth/token", 400, true}, {listed, "GET", w.client.Authorize(), 403, false}, {listed, "OPTIONS", "/oauth/authorize", 403, false},
		{listed, "GET", "/w/default/", 403, false}, {"https://other.example", "OPTIONS", "/mcp", 403, false}, {"https://other.example", "POST", "/oauth/token", 403, false},
	} {
		reply := w.ada.Send(t, c.method, c.path, http.Header{"Origin": {c.origin}}, nil)
		if reply.Status != c.status || (reply.Header.Get("Access-Control-Allow-Origin") == listed) != c.shared || reply.Header.Get("Access-Control-Allow-Credentials") != "" {
			t.Errorf("%+v got %d %v", c, reply.Status, reply.Header)
		}
	}
}

func TestForwardedAddressesCountOnlyFromTrustedProxies(t *testing.T) {
	w := open(t)
	tokens := w.client.Grant(t, w.ada, "read:market")
	direct, behind := w.another(t, "ASSAY_IP_ALLOWLIST", "192.0.2.0/24"), w.another(t, "ASSAY_IP_ALLOWLIST", "192.0.2.0/24", "ASSAY_TRUSTED_PROXIES", "127.0.0.0/8, 10.0.0.1")
	for _, c := range []struct {
		client    *apptest.Client
		forwarded string
		status    int
	}{
		{direct.Bearing(tokens), "192.0.2.7", 403}, {behind.Bearing(tokens), "192.0.2.7", 200}, {behind.Bearing(tokens), "192.0.2.7, 10.0.0.1", 200},
		{behind.Bearing(tokens), "192.0.2.7, 198.51.100.1", 403}, {behind.Bearing(tokens), "192.0.2.7, unknown", 403}, {behind.Bearing(tokens), "", 403},
		// Being on the list is no credential.
		{&apptest.Client{URL: behind.Address}, "192.0.2.7", 401},
	} {
		if reply := c.client.With("X-Forwarded-For", c.forwarded).Try(t, "list_runs", nil); reply.Status != c.status {
			t.Errorf("from %q: %d, want %d", c.forwarded, reply.Status, c.status)
		}
	}
}

func TestTheManualNamesTestsThatExist(t *testing.T) {
	manual, _ := os.ReadFile(testenv.Repo(t, "docs/oauth.md"))
	var source []byte
	for _, folder := range []string{"surface/oauth", "surface/console", "app", "clients"} {
		files, _ := filepath.Glob(testenv.Repo(t, "internal/"+folder+"/*_test.go"))
		for _, name := range files {
			content, _ := os.ReadFile(name)
			source = append(source, content...)
		}
	}
	named := regexp.MustCompile(`Test[A-Z]\w+`).FindAllString(string(manual), -1)
	for _, name := range named {
		if !strings.Contains(string(source), "func "+name+"(") {
			t.Errorf("there is no %s", name)
		}
	}
	if len(named) == 0 {
		t.Error("the manual names no test")
	}
}
