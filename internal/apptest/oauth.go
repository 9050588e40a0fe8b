package apptest

import (
	"crypto/sha256"
	"encoding/base64"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"assay/internal/platform/verb"
)

// Remote starts a server whose gate is open, on PostgreSQL if a URL is given. Overrides are pairs of a setting and its value.
func Remote(t testing.TB, postgresURL string, overrides ...string) *App {
	t.Helper()
	listener := Listen(t)
	return StartOn(t, listener, NewEnv(t, postgresURL, "ASSAY_REMOTE", "true", "ASSAY_PUBLIC_URL", "http://"+listener.Addr().String()).With(overrides...))
}

// The redirect URI and the PKCE verifier of every OAuthClient.
const (
	Redirect = "https://client.example/callback"
	Verifier = "a-verifier-of-more-than-forty-three-characters"
)

// OAuthClient is a hosted client. Nothing is ever sent to its redirect URI.
type OAuthClient struct {
	ID, Secret string
	App        *App
}

// Register registers a public client, or one with other metadata.
func (a *App) Register(t testing.TB, metadata Args) *OAuthClient {
	t.Helper()
	all := Args{"client_name": "Hosted agent", "redirect_uris": []string{Redirect}, "token_endpoint_auth_method": "none"}
	for name, value := range metadata {
		all[name] = value
	}
	reply := (&Client{URL: a.Address}).Do(t, http.MethodPost, "/oauth/register", all)
	if reply.Status != http.StatusCreated {
		t.Fatalf("register: %d %s", reply.Status, reply.Body)
	}
	return &OAuthClient{ID: reply.Text("client_id"), Secret: reply.Text("client_secret"), App: a}
}

// withPairs sets pairs of a name and a value. An empty value removes the name.
func withPairs(values url.Values, pairs []string) string {
	for i := 0; i < len(pairs); i += 2 {
		if values.Set(pairs[i], pairs[i+1]); pairs[i+1] == "" {
			values.Del(pairs[i])
		}
	}
	return values.Encode()
}

// Authorize returns the path of a good authorization request, changed by pairs of a parameter and its value.
func (c *OAuthClient) Authorize(pairs ...string) string {
	challenge := sha256.Sum256([]byte(Verifier))
	return "/oauth/authorize?" + withPairs(url.Values{
		"response_type": {"code"}, "client_id": {c.ID}, "redirect_uri": {Redirect}, "state": {"the state"}, "resource": {c.App.URL + "/mcp"},
		"code_challenge": {base64.RawURLEncoding.EncodeToString(challenge[:])}, "code_challenge_method": {"S256"},
	}, pairs)
}

// Post sends a form to an endpoint as the client.
func (c *OAuthClient) Post(t testing.TB, path string, pairs ...string) Reply {
	t.Helper()
	form := withPairs(url.Values{"client_id": {c.ID}}, append([]string{"client_secret", c.Secret}, pairs...))
	return (&Client{URL: c.App.Address}).With("Content-Type", "application/x-www-form-urlencoded").Do(t, http.MethodPost, path, form)
}

// Redeem exchanges a code.
func (c *OAuthClient) Redeem(t testing.TB, code string, pairs ...string) Reply {
	t.Helper()
	return c.Post(t, "/oauth/token", append([]string{"grant_type", "authorization_code", "code", code, "code_verifier", Verifier, "redirect_uri", Redirect}, pairs...)...)
}

// Refresh exchanges the refresh token of a reply of the token endpoint.
func (c *OAuthClient) Refresh(t testing.TB, tokens Reply, pairs ...string) Reply {
	t.Helper()
	return c.Post(t, "/oauth/token", append([]string{"grant_type", "refresh_token", "refresh_token", tokens.Text("refresh_token")}, pairs...)...)
}

// Code has an admin, or anyone for an approved client, allow some scopes, and returns the code.
// Without pairs of further fields of the consent form, it is for the default workspace.
func (c *OAuthClient) Code(t testing.TB, p *Person, scopes string, pairs ...string) string {
	t.Helper()
	if pairs == nil {
		pairs = []string{"workspaces", "default"}
	}
	for scope := range strings.FieldsSeq(scopes) {
		pairs = append(pairs, "scopes", scope)
	}
	if strings.Contains(scopes, "write:orders") {
		pairs = append(pairs, "code", p.Code(t))
	}
	if strings.Contains(string(p.Get(t, c.Authorize()).Body), "approve_client") {
		pairs = append(pairs, "approve_client", "true")
	}
	answer, err := url.Parse(p.Post(t, c.Authorize(), append(pairs, "do", "allow")...).Says(t, http.StatusSeeOther).Header.Get("Location"))
	if err != nil {
		t.Fatal(err)
	}
	return answer.Query().Get("code")
}

// Grant is Code followed by Redeem.
func (c *OAuthClient) Grant(t testing.TB, p *Person, scopes string, pairs ...string) Reply {
	t.Helper()
	tokens := c.Redeem(t, c.Code(t, p, scopes, pairs...))
	if tokens.Status != http.StatusOK {
		t.Fatalf("redeem: %d %s", tokens.Status, tokens.Body)
	}
	return tokens
}

// Bearing returns an MCP client with the access token of a reply of the token endpoint.
func (a *App) Bearing(tokens Reply) *Client {
	return Client{URL: a.Address, Surface: verb.MCP}.With("Authorization", "Bearer "+tokens.Text("access_token"))
}
