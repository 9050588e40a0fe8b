package oauth_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"assay/internal/apptest"
	"assay/internal/testenv"
)

type args = apptest.Args

const remotePage = "/w/default/admin/remote"

// world is a server with its gate open, an admin and a registered client.
type world struct {
	*apptest.App
	ada    *apptest.Person
	client *apptest.OAuthClient
}

func open(t *testing.T, overrides ...string) *world { return on(t, "", overrides...) }

func on(t *testing.T, postgresURL string, overrides ...string) *world {
	app := apptest.Remote(t, postgresURL, overrides...)
	return &world{App: app, ada: app.FirstAdmin(t, "local", "ada"), client: app.Register(t, nil)}
}

func eachDatabase(t *testing.T, test func(t *testing.T, w *world)) {
	testenv.EachDatabase(t, func(t *testing.T, postgresURL string) { test(t, on(t, postgresURL)) })
}

// another starts a second process of the install, with the same time.
func (w *world) another(t *testing.T, overrides ...string) *apptest.App {
	other := apptest.Start(t, w.With(overrides...))
	other.Advance(w.Now().Sub(other.Now()))
	return other
}

func (w *world) anonymous() *apptest.Client { return &apptest.Client{URL: w.Address} }

func (w *world) approve(t *testing.T, c *apptest.OAuthClient) {
	w.ada.Post(t, remotePage, "do", "review", "client_id", c.ID, "state", "approved").Says(t, 303)
}

func refused(t *testing.T, reply apptest.Reply, status int, code string) {
	t.Helper()
	if reply.Status != status || reply.Text("error") != code || reply.Text("access_token") != "" {
		t.Errorf("got %d %s, want %d %s", reply.Status, reply.Body, status, code)
	}
}

func works(t *testing.T, app *apptest.App, tokens apptest.Reply) {
	t.Helper()
	app.Bearing(tokens).Call(t, "list_runs", nil)
}

func ended(t *testing.T, app *apptest.App, tokens apptest.Reply) {
	t.Helper()
	reply := app.Bearing(tokens).Try(t, "list_runs", nil)
	if reply.Status != http.StatusUnauthorized || !strings.Contains(reply.Header.Get("WWW-Authenticate"), `error="invalid_token"`) {
		t.Errorf("the token got %d %.200s", reply.Status, reply.Body)
	}
}

func bearer(token string) apptest.Reply {
	return apptest.Reply{Body: []byte(`{"access_token":"` + token + `"}`)}
}

// answer returns what a redirect tells the client.
func answer(t *testing.T, page apptest.Page) url.Values {
	t.Helper()
	to, query, _ := strings.Cut(page.Says(t, http.StatusSeeOther).Header.Get("Location"), "?")
	values, err := url.ParseQuery(query)
	if err != nil || to != apptest.Redirect {
		t.Fatalf("sent to %s: %v", to, err)
	}
	return values
}
