package door

import (
	"net/http"
	"slices"
	"strings"
)

// sharedPaths begin the routes that pages of the listed origins may call. None
// of them reads a cookie. The console and the authorization endpoint are not among them.
var sharedPaths = []string{
	"/mcp", "/sse", "/v1/", "/openapi.json", "/.well-known/", "/oauth/token", "/oauth/register", "/oauth/revoke", "/oauth/jwks.json", "/token", "/register",
}

func (d *Door) shares(r *http.Request) bool {
	return len(d.SharedWith) > 0 && slices.Contains(d.SharedWith, r.Header.Get("Origin")) &&
		slices.ContainsFunc(sharedPaths, func(prefix string) bool { return strings.HasPrefix(r.URL.Path, prefix) })
}

// share adds the headers that let a listed origin read the answer, and reports whether it has answered a preflight.
func (d *Door) share(w http.ResponseWriter, r *http.Request) bool {
	if !d.shares(r) {
		return false
	}
	header := w.Header()
	header.Set("Access-Control-Allow-Origin", r.Header.Get("Origin"))
	header.Set("Access-Control-Expose-Headers", "WWW-Authenticate, Retry-After, X-Request-Id")
	header.Set("Vary", "Origin")
	if r.Method != http.MethodOptions {
		return false
	}
	header.Set("Access-Control-Allow-Methods", "GET, POST, PUT")
	header.Set("Access-Control-Allow-Headers", r.Header.Get("Access-Control-Request-Headers"))
	header.Set("Access-Control-Max-Age", "600")
	w.WriteHeader(http.StatusNoContent)
	return true
}
