package oauth_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"

	"assay/internal/apptest"
	"assay/internal/platform/store"
	"assay/internal/platform/verb"
)

func TestAClientFindsItsWayFromTheURLAlone(t *testing.T) {
	w := open(t)
	// Whatever a request says of its host, the answers name the public URL.
	c := w.anonymous().With("Host", "localhost").With("X-Forwarded-Host", "other.example").With("X-Forwarded-Proto", "https")
	const scopes = "read:market write:research read:documents write:documents read:account"
	for path, resource := range map[string]string{"/mcp": "/mcp", "/sse": "/sse", "/v1/public/list_runs": ""} {
		reply := c.Do(t, http.MethodPost, path, "{}")
		want := fmt.Sprintf(`Bearer realm="assay", resource_metadata="%s/.well-known/oauth-protected-resource%s", scope="%s"`, w.URL, resource, scopes)
		if got := reply.Header.Get("WWW-Authenticate"); reply.Status != 401 || got != want {
			t.Errorf("%s: %d %s", path, reply.Status, got)
		}
		metadata := c.Do(t, http.MethodGet, "/.well-known/oauth-protected-resource"+resource, nil)
		if metadata.Text("resource") != w.URL+resource || metadata.Text("authorization_servers.0") != w.URL {
			t.Errorf("%s: %s", path, metadata.Body)
		}
		server := c.Do(t, http.MethodGet, "/.well-known/oauth-authorization-server"+resource, nil)
		for member, want := range map[string]string{
			"issuer": w.URL, "token_endpoint": w.URL + "/oauth/token", "authorization_endpoint": w.URL + "/oauth/authorize", "scopes_supported": "[" + scopes + "]",
			"code_challenge_methods_supported": "[S256]", "response_types_supported": "[code]",
			"authorization_response_iss_parameter_supported": "true", "client_id_metadata_document_supported": "true",
		} {
			if got := fmt.Sprint(server.Get(member)); got != want {
				t.Errorf("%s = %s", member, got)
			}
		}
	}
}

// serversKey returns the key that signs tokens, as only someone with the install's secret could.
func serversKey(t *testing.T, w *world) jose.JSONWebKey {
	row, err := store.Get[struct {
		ID      string
		Wrapped []byte
	}](t.Context(), w.Dispatcher().DB, `SELECT id, wrapped FROM oauth_keys`)
	if err != nil {
		t.Fatal(err)
	}
	cipher, _ := w.Signer().Cipher("oauth key")
	raw, _ := cipher.Open(nil, nil, row.Wrapped, []byte(row.ID))
	key, err := ecdsa.ParseRawPrivateKey(elliptic.P256(), raw)
	if err != nil {
		t.Fatal(err)
	}
	return jose.JSONWebKey{Key: key, KeyID: row.ID}
}

func signed(t *testing.T, algorithm jose.SignatureAlgorithm, key any, kind jose.ContentType, claims ...any) string {
	signer, err := jose.NewSigner(jose.SigningKey{Algorithm: algorithm, Key: key}, (&jose.SignerOptions{}).WithType(kind))
	if err != nil {
		t.Fatal(err)
	}
	builder := jwt.Signed(signer)
	for _, part := range claims {
		builder = builder.Claims(part)
	}
	token, err := builder.Serialize()
	if err != nil {
		t.Fatal(err)
	}
	return token
}

func TestOnlyThisServersTokensForThisServerAreAccepted(t *testing.T) {
	w := open(t)
	tokens := w.client.Grant(t, w.ada, "read:market")
	var published jose.JSONWebKeySet
	w.anonymous().Do(t, http.MethodGet, "/oauth/jwks.json", nil).Into(t, &published)
	var claims args
	parsed, err := jwt.ParseSigned(tokens.Text("access_token"), []jose.SignatureAlgorithm{jose.ES256})
	if err != nil || parsed.Claims(published, &claims) != nil || !published.Keys[0].IsPublic() || claims["aud"] != w.URL+"/mcp" || claims["iss"] != w.URL {
		t.Fatalf("the token says %v: %v", claims, err)
	}
	key := serversKey(t, w)
	works(t, w.App, bearer(signed(t, jose.ES256, key, "at+jwt", claims)))
	stranger, _ := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	public, _ := published.Keys[0].MarshalJSON()
	parts := strings.Split(tokens.Text("access_token"), ".")
	for name, token := range map[string]string{
		"a wrong audience":   signed(t, jose.ES256, key, "at+jwt", claims, args{"aud": "https://other.example/mcp"}),
		"a wrong issuer":     signed(t, jose.ES256, key, "at+jwt", claims, args{"iss": "https://other.example"}),
		"no expiry":          signed(t, jose.ES256, key, "at+jwt", claims, args{"exp": nil}),
		"another kind":       signed(t, jose.ES256, key, "JWT", claims),
		"another key":        signed(t, jose.ES256, jose.JSONWebKey{Key: stranger, KeyID: key.KeyID}, "at+jwt", claims),
		"the public key":     signed(t, jose.HS256, public, "at+jwt", claims),
		"alg none":           base64.RawURLEncoding.EncodeToString([]byte(`{"alg":"none","typ":"at+jwt"}`)) + "." + parts[1] + ".",
		"a refresh token":    tokens.Text("refresh_token"),
		"a key that is none": "assay_sk_unknown",
	} {
		t.Run(name, func(t *testing.T) { ended(t, w.App, bearer(token)) })
	}
	w.Bearing(bearer(signed(t, jose.ES256, key, "at+jwt", claims, args{"scope": "read:market write:research"}))).Refused(t, "import_bars", nil, 403, "insufficient_scope")
	ended(t, w.another(t, "ASSAY_PUBLIC_URL", "https://moved.example"), tokens)
}

func TestATokenIsTakenOnlyFromItsHeaderAndOpensNoPage(t *testing.T) {
	w := open(t)
	tokens := w.client.Grant(t, w.ada, "read:market")
	for name, reply := range map[string]apptest.Reply{
		"in the query":     w.anonymous().Do(t, http.MethodPost, "/mcp?access_token="+tokens.Text("access_token"), "{}"),
		"a cookie":         w.ada.Send(t, http.MethodPost, "/mcp", http.Header{"Origin": {w.URL}}, "{}").Reply,
		"a cookie at /sse": w.ada.Get(t, "/sse").Reply,
	} {
		if reply.Status != http.StatusUnauthorized {
			t.Errorf("%s got %d", name, reply.Status)
		}
	}
	for _, path := range []string{"/w/default/", w.client.Authorize()} {
		if reply := w.Bearing(tokens).Do(t, http.MethodGet, path, nil); !strings.HasPrefix(reply.Header.Get("Location"), "/sign-in") {
			t.Errorf("a token got %d at %s", reply.Status, path)
		}
	}
	if reply := w.Bearing(tokens).Do(t, http.MethodGet, "/metrics", nil); reply.Status != http.StatusForbidden {
		t.Errorf("a token got %d at /metrics", reply.Status)
	}

	// Keys work as before, in either header.
	key := w.As(t, "local")
	key.Call(t, "list_runs", nil)
	works(t, w.App, bearer(key.Key))
	if reply := (&apptest.Client{URL: w.URL, Key: tokens.Text("access_token")}).Try(t, "list_runs", nil); reply.Status != 403 || reply.Text("detail") != "Invalid API key." {
		t.Errorf("a token as a key got %d %s", reply.Status, reply.Body)
	}
}

func TestACallWithoutItsScopeIsChallenged(t *testing.T) {
	w := open(t)
	c := w.Bearing(w.client.Grant(t, w.ada, "read:market"))
	for surface, resource := range map[verb.Surface]string{verb.MCP: "/mcp", verb.REST: ""} {
		reply := c.Over(surface).Try(t, "import_bars", nil)
		want := `Bearer realm="assay", error="insufficient_scope", resource_metadata="` + w.URL + `/.well-known/oauth-protected-resource` + resource + `", scope="read:market write:research"`
		if got := reply.Header.Get("WWW-Authenticate"); reply.Status != 403 || got != want {
			t.Errorf("%s: %d %s", surface, reply.Status, got)
		}
	}
	call := args{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": args{"name": "import_bars"}}
	if batch := c.Do(t, http.MethodPost, "/mcp", []args{call}); !strings.Contains(string(batch.Body), "insufficient_scope") {
		t.Errorf("a batch got %s", batch.Body)
	}
	w.ada.Get(t, "/w/default/calls").Says(t, 200, "import_bars 403", "Hosted agent")
}

func TestATokenKeepsToItsWorkspacesAndItsLinksEndWithIt(t *testing.T) {
	w := open(t)
	w.ada.Post(t, "/w/default/admin/workspaces", "do", "create", "name", "lab")
	tokens := w.client.Grant(t, w.ada, "read:market write:research", "workspaces", "lab")
	c := w.Bearing(tokens)
	if reply := c.Try(t, "list_runs", args{"workspace_id": "default"}); reply.Status != http.StatusForbidden {
		t.Errorf("another workspace: %d", reply.Status)
	}
	c.Call(t, "import_bars", args{"symbol": "A", "text": apptest.Prices(5, 10)})
	link := c.Call(t, "get_dataset", args{"dataset_id": "ds_bars_stored"}).Text("download.url")
	before := w.anonymous().Do(t, http.MethodGet, link, nil)
	w.client.Post(t, "/oauth/revoke", "token", tokens.Text("access_token"))
	if after := w.anonymous().Do(t, http.MethodGet, link, nil); before.Status != 200 || after.Status != 403 {
		t.Errorf("the link gave %d, then %d", before.Status, after.Status)
	}
}

func TestKeysRotateWithoutSigningAnyoneOut(t *testing.T) {
	eachDatabase(t, func(t *testing.T, w *world) {
		kids := func() int { return w.anonymous().Do(t, http.MethodGet, "/oauth/jwks.json", nil).Len("keys") }
		header := func(tokens apptest.Reply) string { return strings.Split(tokens.Text("access_token"), ".")[0] }
		old := w.client.Grant(t, w.ada, "read:market")
		w.ada.Post(t, remotePage, "do", "rotate").Says(t, 303)
		other, fresh := w.another(t), w.client.Refresh(t, old)
		works(t, other, old)
		if works(t, other, fresh); header(old) == header(fresh) || kids() != 2 {
			t.Errorf("%d keys, and the headers %s and %s", kids(), header(old), header(fresh))
		}
		// The chore drops the old key once its tokens have expired, and makes a new one when that is due.
		for _, step := range []struct {
			wait time.Duration
			keys int
		}{{29 * 24 * time.Hour, 1}, {2 * 24 * time.Hour, 2}} {
			w.Advance(step.wait)
			if err := w.Grants().Expire(t.Context(), w.Now()); err != nil || kids() != step.keys {
				t.Errorf("%d keys, want %d: %v", kids(), step.keys, err)
			}
			fresh = w.client.Refresh(t, fresh)
			works(t, w.App, fresh)
		}
	})
}
