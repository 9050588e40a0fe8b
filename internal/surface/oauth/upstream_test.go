package oauth_test

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"strings"
	"sync/atomic"
	"testing"

	"assay/internal/apptest"
	"assay/internal/research/skill/catalogue"
)

func TestATokenIsNotPassedOnToAProvider(t *testing.T) {
	var sent atomic.Value
	provider := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		request, _ := httputil.DumpRequest(r, true)
		before, _ := sent.Load().(string)
		sent.Store(before + string(request))
		http.NotFound(out, r)
	}))
	defer provider.Close()
	settings := []string{"ASSAY_OFFLINE", "false"}
	for _, p := range catalogue.Providers() {
		settings = append(settings, p.Setting("URL"), provider.URL)
	}
	w := open(t, settings...)
	c := w.Bearing(w.client.Grant(t, w.ada, "read:market"))
	token := strings.TrimPrefix(c.Header.Get("Authorization"), "Bearer ")
	c.Try(t, "get_quote", apptest.Args{"symbol": "ACME"})
	if requests, _ := sent.Load().(string); token == "" || !strings.Contains(requests, "ACME") || strings.Contains(requests, token) {
		t.Errorf("the provider was sent %q", requests)
	}
}
