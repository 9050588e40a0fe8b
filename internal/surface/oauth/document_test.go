package oauth_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/json"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"

	"assay/internal/apptest"
)

func TestMain(m *testing.M) { apptest.TrustTestServers(m) }

func TestAClientCanBeAMetadataDocument(t *testing.T) {
	var asked atomic.Int32
	site := apptest.HTTPS(t, func(w http.ResponseWriter, r *http.Request) {
		asked.Add(1)
		document := args{"client_id": "https://" + r.Host + r.URL.Path, "client_name": "Published agent", "redirect_uris": []string{apptest.Redirect}}
		switch r.URL.Path {
		case "/moved":
			http.Redirect(w, r, "/client.json", http.StatusFound)
			return
		case "/another":
			document["client_id"] = "https://" + r.Host + "/client.json"
		case "/secret":
			document["token_endpoint_auth_method"] = "client_secret_post"
		case "/huge":
			document["client_name"] = strings.Repeat("x", 70_000)
		case "/nameless":
			delete(document, "client_name")
		case "/nowhere":
			delete(document, "redirect_uris")
		case "/list":
			_, _ = w.Write([]byte("[]"))
			return
		case "/text":
			document = nil
		}
		_ = json.NewEncoder(w).Encode(document)
	})
	w := open(t, "ASSAY_OFFLINE", "false", "ASSAY_SKILL_HOSTS", strings.TrimPrefix(site, "https://"))
	c := &apptest.OAuthClient{ID: site + "/client.json", App: w.App}
	if w.Stranger().Get(t, c.Authorize()).Says(t, 303); asked.Load() != 0 {
		t.Error("someone who had not signed in made the server fetch")
	}
	w.ada.Get(t, c.Authorize()).Says(t, 200, "Published agent asks", "published by "+strings.TrimPrefix(site, "https://"))
	w.ada.Get(t, c.Authorize("redirect_uri", "https://other.example/")).Says(t, 400, "not one that this client registered")
	works(t, w.App, c.Refresh(t, c.Grant(t, w.ada, "read:market")))
	for path, problem := range map[string]string{
		"/moved": "answered Found", "/another": "another client_id", "/text": "another client_id", "/secret": "shared secret", "/huge": "over 64 KiB", "": "plain path", "/a/../client.json": "plain path",
		"/nameless": "no client_name", "/nowhere": "redirect_uris", "/list": "not the JSON",
	} {
		w.ada.Get(t, c.Authorize("client_id", site+path)).Says(t, 400, problem)
	}

	// The same server of the test's own is out of reach where the operator has not listed it.
	asked.Store(0)
	guarded := w.ada.At(w.another(t, "ASSAY_SKILL_HOSTS", ""))
	for _, id := range []string{c.ID, strings.Replace(c.ID, "127.0.0.1", "localhost", 1)} {
		if guarded.Get(t, c.Authorize("client_id", id)).Says(t, 400, "is an internal address"); asked.Load() != 0 {
			t.Errorf("%s was fetched", id)
		}
	}
}

func TestAClientCanProveItselfWithAKey(t *testing.T) {
	key, _ := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	stranger, _ := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	keys := jose.JSONWebKeySet{Keys: []jose.JSONWebKey{{Key: key.Public(), KeyID: "one"}}}
	site := apptest.HTTPS(t, func(w http.ResponseWriter, _ *http.Request) { _ = json.NewEncoder(w).Encode(keys) })
	w := open(t, "ASSAY_OFFLINE", "false", "ASSAY_SKILL_HOSTS", strings.TrimPrefix(site, "https://"))
	for member, value := range (args{"jwks": keys, "jwks_uri": site + "/keys"}) {
		c := w.Register(t, args{"token_endpoint_auth_method": "private_key_jwt", member: value})
		assertion := func(key *ecdsa.PrivateKey, changes args) []string {
			good := args{"iss": c.ID, "sub": c.ID, "aud": w.URL, "jti": rand.Text(), "exp": w.Now().Add(time.Minute).Unix()}
			return []string{"client_id", "", "client_assertion_type", "urn:ietf:params:oauth:client-assertion-type:jwt-bearer", "client_assertion", signed(t, jose.ES256, key, "JWT", good, changes)}
		}
		code := c.Code(t, w.ada, "read:market")
		for _, bad := range [][]string{
			nil, assertion(stranger, args{}), assertion(key, args{"aud": "https://other.example"}), assertion(key, args{"iss": "someone"}), assertion(key, args{"jti": ""}),
			assertion(key, args{"exp": w.Now().Add(-time.Hour).Unix()}), assertion(key, args{"exp": w.Now().Add(48 * time.Hour).Unix()}),
		} {
			refused(t, c.Redeem(t, code, bad...), 401, "invalid_client")
		}
		once := assertion(key, args{})
		tokens := c.Redeem(t, code, once...)
		refused(t, c.Refresh(t, tokens, once...), 401, "invalid_client")
		works(t, w.App, c.Refresh(t, tokens, assertion(key, args{"aud": w.URL + "/oauth/token"})...))
	}
}
