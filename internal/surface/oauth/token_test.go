package oauth_test

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"assay/internal/apptest"
	"assay/internal/platform/grant"
	"assay/internal/surface/oauth"
)

func TestACodeIsBoundToItsClientVerifierAndRedirect(t *testing.T) {
	w := open(t)
	c, code := w.client, w.client.Code(t, w.ada, "read:market")
	refused(t, c.Redeem(t, code, "code_verifier", ""), 400, "invalid_grant")
	refused(t, c.Redeem(t, code, "code_verifier", apptest.Verifier+"x"), 400, "invalid_grant")
	refused(t, c.Redeem(t, code, "redirect_uri", apptest.Redirect+"/"), 400, "invalid_grant")
	refused(t, c.Redeem(t, code, "resource", "https://other.example/mcp"), 400, "invalid_target")
	refused(t, w.Register(t, nil).Redeem(t, code), 400, "invalid_grant")
	refused(t, c.Post(t, "/oauth/token", "grant_type", "refresh_token", "refresh_token", code), 400, "invalid_grant")
	refused(t, c.Post(t, "/oauth/token?grant_type=authorization_code&code="+code+"&code_verifier="+apptest.Verifier), 400, "unsupported_grant_type")
	tokens := c.Redeem(t, code)
	if works(t, w.App, tokens); tokens.Header.Get("Cache-Control") != "no-store" || tokens.Number("expires_in") != 900 || tokens.Text("token_type") != "Bearer" {
		t.Errorf("got %v %s", tokens.Header, tokens.Body)
	}
	refused(t, c.Redeem(t, tokens.Text("refresh_token")), 400, "invalid_grant")

	late := c.Code(t, w.ada, "read:market")
	w.Advance(grant.CodeLifetime)
	refused(t, c.Redeem(t, late), 400, "invalid_grant")
}

func TestAReusedCodeRevokesWhatItGave(t *testing.T) {
	eachDatabase(t, func(t *testing.T, w *world) {
		code := w.client.Code(t, w.ada, "read:market")
		// Another process finishes the flow that this one began.
		tokens := (&apptest.OAuthClient{ID: w.client.ID, App: w.another(t)}).Redeem(t, code)
		works(t, w.App, tokens)
		w.Advance(2 * grant.CodeLifetime)
		refused(t, w.client.Redeem(t, code), 400, "invalid_grant")
		ended(t, w.App, tokens)
		refused(t, w.client.Refresh(t, tokens), 400, "invalid_grant")
	})
}

func TestRefreshTokensRotateAndReuseRevokesTheFamily(t *testing.T) {
	eachDatabase(t, func(t *testing.T, w *world) {
		first := w.client.Grant(t, w.ada, "read:market")
		w.Advance(grant.AccessLifetime)
		ended(t, w.App, first)
		clients := []*apptest.OAuthClient{w.client, {ID: w.client.ID, App: w.another(t)}}
		parallel := make([]apptest.Reply, 6)
		var all sync.WaitGroup
		for i := range parallel {
			all.Go(func() { parallel[i] = clients[i%2].Refresh(t, first) })
		}
		all.Wait()
		for _, next := range parallel {
			if works(t, w.App, next); next.Text("refresh_token") != parallel[0].Text("refresh_token") || next.Text("refresh_token") == first.Text("refresh_token") {
				t.Errorf("refreshes made at once gave %s and %s", parallel[0].Body, next.Body)
			}
		}
		w.Advance(grant.Grace + time.Second)
		refused(t, w.client.Refresh(t, first), 400, "invalid_grant")
		ended(t, w.App, parallel[0])
		refused(t, w.client.Refresh(t, parallel[0]), 400, "invalid_grant")

		// There is no grace for a token whose successor has been used.
		first = w.client.Grant(t, w.ada, "read:market")
		third := w.client.Refresh(t, w.client.Refresh(t, first))
		refused(t, w.client.Refresh(t, first), 400, "invalid_grant")
		ended(t, w.App, third)
	})
}

func TestARefreshIsBoundToItsClientScopesAndLifetime(t *testing.T) {
	w := open(t)
	tokens := w.client.Grant(t, w.ada, "read:market read:account")
	refused(t, w.Register(t, nil).Refresh(t, tokens), 400, "invalid_grant")
	refused(t, w.client.Refresh(t, tokens, "scope", "read:market write:research"), 400, "invalid_scope")
	refused(t, w.client.Refresh(t, tokens, "resource", "https://other.example"), 400, "invalid_target")
	narrow := w.client.Refresh(t, tokens, "scope", "read:account")
	w.Bearing(narrow).Refused(t, "list_runs", nil, 403, "insufficient_scope")
	whole := w.client.Refresh(t, narrow)
	works(t, w.App, whole)
	w.Advance(grant.RefreshLifetime)
	refused(t, w.client.Refresh(t, whole), 400, "invalid_grant")
}

func TestOnlyTheCodeFlowIsServed(t *testing.T) {
	w := open(t)
	for _, kind := range []string{"password", "client_credentials", "implicit", ""} {
		refused(t, w.client.Post(t, "/token", "grant_type", kind, "username", "ada", "password", apptest.Password), 400, "unsupported_grant_type")
	}
	refused(t, w.anonymous().Do(t, http.MethodPost, "/oauth/token", args{"grant_type": "refresh_token"}), 400, "invalid_request")
	refused(t, w.anonymous().Do(t, http.MethodGet, "/oauth/token", nil), 405, "method_not_allowed")
}

func TestAClientWithASecretMustSendIt(t *testing.T) {
	w := open(t)
	c := w.Register(t, args{"token_endpoint_auth_method": nil})
	code := c.Code(t, w.ada, "read:market")
	refused(t, c.Redeem(t, code, "client_secret", ""), 401, "invalid_client")
	refused(t, c.Redeem(t, code, "client_secret", "guess"), 401, "invalid_client")
	tokens := c.Redeem(t, code)
	basic := w.anonymous().With("Content-Type", "application/x-www-form-urlencoded").With("Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(c.ID+":"+c.Secret)))
	next := basic.Do(t, http.MethodPost, "/oauth/token", apptest.Form("grant_type", "refresh_token", "refresh_token", tokens.Text("refresh_token")))
	works(t, w.App, next)

	// Nothing that the server keeps or logs would let anyone act as the client or the person.
	w.Stop()
	kept := w.Log.String()
	files, _ := filepath.Glob(filepath.Join(w.Env["ASSAY_DATA_DIR"], "assay.db*"))
	for _, name := range files {
		content, _ := os.ReadFile(name)
		kept += string(content)
	}
	secrets := []string{c.Secret, code, tokens.Text("refresh_token"), next.Text("refresh_token"), next.Text("access_token"), apptest.Password, w.ada.Key, w.ada.Recovery[0]}
	for _, cookie := range w.ada.Cookies {
		secrets = append(secrets, cookie)
	}
	for i, secret := range secrets {
		if strings.Contains(kept, secret) || !strings.Contains(kept, c.ID) {
			t.Errorf("secret %d is stored as it is", i)
		}
	}
}

func TestRevokingEitherTokenEndsTheGrant(t *testing.T) {
	eachDatabase(t, func(t *testing.T, w *world) {
		for _, kind := range []string{"access_token", "refresh_token"} {
			tokens := w.client.Grant(t, w.ada, "read:market")
			for _, ignored := range []apptest.Reply{w.Register(t, nil).Post(t, "/oauth/revoke", "token", tokens.Text(kind)), w.client.Post(t, "/oauth/revoke", "token", "unknown")} {
				if works(t, w.App, tokens); ignored.Status != http.StatusOK {
					t.Errorf("got %d", ignored.Status)
				}
			}
			w.client.Post(t, "/oauth/revoke", "token", tokens.Text(kind), "token_type_hint", "refresh_token")
			ended(t, w.App, tokens)
			refused(t, w.client.Refresh(t, tokens), 400, "invalid_grant")
		}
		w.ada.Get(t, "/w/default/audit").Says(t, 200, "oauth.revoke 200 Hosted agent", "oauth.token 200 Hosted agent", "grant_access 200 ada")
	})
}

func TestRegistrationAndTokensAreRateLimited(t *testing.T) {
	w := open(t, "ASSAY_TRUSTED_PROXIES", "127.0.0.1")
	for path, allowed := range map[string]int{"/oauth/register": oauth.RegistrationsPerHour, "/oauth/token": oauth.TokensPerMinute} {
		// What a visitor writes before the proxy's own entry buys it nothing.
		from := func(claimed, address string) apptest.Reply {
			return w.anonymous().With("X-Forwarded-For", claimed+", "+address).Do(t, http.MethodPost, path, "{}")
		}
		served := 0
		for served < 3*allowed && from(fmt.Sprint("192.0.2.", served%250), "198.51.100.1").Header.Get("Retry-After") == "" {
			served++
		}
		if served < allowed || served == 3*allowed || from("", "198.51.100.2").Status == http.StatusTooManyRequests {
			t.Errorf("%s served %d of one address", path, served)
		}
	}
}
