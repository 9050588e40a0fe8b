package door_test

import (
	"bufio"
	"fmt"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"assay/internal/apptest"
	"assay/internal/platform/access"
	"assay/internal/platform/audit"
	"assay/internal/platform/identity"
	"assay/internal/platform/store"
	"assay/internal/platform/verb"
	"assay/internal/testenv"
)

const noKey = `{"detail":"API key required. Provide via X-API-Key header."}`

func TestMCPAndRESTRefuseAlike(t *testing.T) {
	apptest.EachDatabase(t, func(t *testing.T, app *apptest.App) {
		good, nobody := app.As(t, "acme"), &apptest.Client{URL: app.URL}
		revoked := app.As(t, "acme")
		app.MustRun(t, "keys", "revoke", revoked.KeyID)
		expired := app.WithKey(t, identity.Key{Org: "acme", Role: access.Admin, ExpiresAt: store.At(app.Now().Add(time.Minute))})
		expired.Call(t, "session_context", nil)
		app.Advance(time.Minute)
		platform := app.WithKey(t, identity.Key{Org: "acme", Role: access.Service, Platform: true})

		for _, c := range []struct {
			name          string
			client        *apptest.Client
			method, query string
			body          any
			status        int
			want          string
		}{
			{name: "no key", client: nobody, status: 401, want: noKey},
			{name: "basic", client: nobody.With("Authorization", "Basic "+good.Key), status: 401, want: noKey},
			{name: "two tokens", client: nobody.With("Authorization", "Bearer "+good.Key+" more"), status: 401, want: noKey},
			{name: "key in URL", client: good, query: "?api_key=x", status: 401, want: `{"detail":"An API key in the query string (?api_key=) is not accepted:`},
			{name: "unknown", client: nobody.With("X-API-Key", "nope"), status: 403, want: `{"detail":"Invalid API key."}`},
			{name: "X-API-Key wins", client: nobody.With("X-API-Key", "nope").With("Authorization", "Bearer "+good.Key), status: 403, want: "Invalid API key."},
			{name: "revoked", client: revoked, status: 403, want: `{"detail":"Invalid API key."}`},
			{name: "expired", client: expired, status: 403, want: `{"detail":"Invalid API key."}`},
			{name: "origin", client: good.With("Origin", "https://elsewhere.example"), status: 403, want: "ASSAY_PUBLIC_URL"},
			{name: "another local site", client: good.With("Origin", "http://localhost:1"), status: 403, want: "ASSAY_PUBLIC_URL"},
			{name: "host", client: good.With("Host", "elsewhere.example"), status: 403, want: "ASSAY_PUBLIC_URL"},
			{name: "principals", client: good.With("X-Assay-Principals", "user:a"), status: 403, want: "platform_key_required"},
			{name: "no principals", client: platform.With("X-Assay-Principals", " "), status: 422, want: "invalid_principals"},
			{name: "GET", client: good, method: http.MethodGet, status: 405},
			{name: "DELETE", client: good, method: http.MethodDelete, status: 405},
			{name: "accept", client: good.With("Accept", "text/event-stream, application/json;q=0"), status: 406},
			{name: "content type", client: good.With("Content-Type", "text/plain"), status: 415},
			{name: "size", client: good, body: strings.Repeat(" ", 2001), status: 413, want: "2000 bytes (ASSAY_MAX_BODY_BYTES)"},
		} {
			if c.method == "" {
				c.method = http.MethodPost
			}
			if c.body == nil {
				c.body = "{}"
			}
			client := c.client.With("X-Request-ID", c.name)
			mcp := client.Do(t, c.method, "/mcp"+c.query, c.body)
			rest := client.Do(t, c.method, "/v1/public/session_context"+c.query, c.body)
			if mcp.Status != c.status || !strings.Contains(string(mcp.Body), c.want) || mcp.Header.Get("X-Request-ID") != c.name {
				t.Errorf("%s: got %d %s", c.name, mcp.Status, mcp.Body)
			}
			if rest.Status != mcp.Status || string(rest.Body) != string(mcp.Body) {
				t.Errorf("%s: REST gave %d %s", c.name, rest.Status, rest.Body)
			}
		}

		for _, path := range []string{"/healthz", "/openapi.json", "/metrics", "/v1/usage", "/v1/links/x", "/nowhere"} {
			if status := good.Do(t, http.MethodGet, path+"?api_key=x", nil).Status; status != 401 {
				t.Errorf("a key in the URL of %s: %d", path, status)
			}
		}
		nobody.With("Authorization", "bearer "+good.Key).With("Origin", app.URL).With("Accept", "application/json").Call(t, "session_context", nil)

		admin := app.WithKey(t, identity.Key{Org: "acme", Role: access.Admin})
		if events := admin.Do(t, http.MethodGet, "/v1/audit/events?request_id=revoked", nil); events.Len("events") != 2 ||
			events.Text("events.0.caller_key_id") != revoked.KeyID || events.Number("events.0.status_code") != 403 {
			t.Errorf("a revoked key's attempts: %s", events.Body)
		}
	}, "ASSAY_MAX_BODY_BYTES", "2000")
}

func TestPublicURLNamesTheHostAndTheLinks(t *testing.T) {
	app := apptest.New(t, "ASSAY_PUBLIC_URL", "https://assay.example:443/")
	app.URL = strings.Split(app.Log.String(), `"listening":"`)[1]
	app.URL = "http://" + app.URL[:strings.IndexByte(app.URL, '"')]
	c := app.As(t, "acme").With("Host", "assay.example")
	if link := c.With("Origin", "https://assay.example").Call(t, "import_bars", nil).Text("upload_url"); !strings.HasPrefix(link, "https://assay.example/v1/links/") {
		t.Errorf("link = %s", link)
	}
	c.With("Origin", "http://assay.example").Refused(t, "import_bars", nil, 403, "foreign_origin")
}

func TestARefusedKeysBodyIsNeverRead(t *testing.T) {
	app := apptest.New(t)
	conn, err := net.Dial("tcp", strings.TrimPrefix(app.URL, "http://"))
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	fmt.Fprint(conn, "POST /mcp HTTP/1.1\r\nHost: localhost\r\nX-API-Key: nope\r\nContent-Type: application/json\r\nContent-Length: 1000\r\n\r\n")
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusForbidden {
		t.Errorf("status = %d", response.StatusCode)
	}
}

func TestAFloodOfRefusalsIsCounted(t *testing.T) {
	apptest.EachDatabase(t, func(t *testing.T, app *apptest.App) {
		admin := app.WithKey(t, identity.Key{Org: "acme", Role: access.Admin})
		workspace := admin.Call(t, "session_context", nil).Text("workspace_id")
		const sent = 3 * audit.DoorEventsPerMinute
		for range sent {
			(&apptest.Client{URL: app.URL}).Do(t, http.MethodPost, "/mcp?workspace_id="+workspace, "{}")
		}
		if err := app.Dispatcher().Audit.FlushFloods(t.Context()); err != nil {
			t.Fatal(err)
		}
		var trail struct {
			Events []struct {
				Path  string
				Count int
			}
		}
		admin.Do(t, http.MethodGet, "/v1/audit/events?limit=1000&workspace_id="+workspace, nil).Into(t, &trail)
		stored, counted := 0, 0
		for _, event := range trail.Events {
			if event.Path == "/mcp" {
				stored, counted = stored+1, counted+max(event.Count, 1)
			}
		}
		if counted != sent || stored > 2*audit.DoorEventsPerMinute {
			t.Errorf("%d events count %d of %d refusals", stored, counted, sent)
		}
	})
}

func TestDrainingFinishesCallsAndRefusesNewOnes(t *testing.T) {
	app := apptest.New(t)
	c := app.As(t, "acme")
	conn, err := net.Dial("tcp", strings.TrimPrefix(app.URL, "http://"))
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	fmt.Fprintf(conn, "POST /v1/public/session_context HTTP/1.1\r\nHost: localhost\r\nX-API-Key: %s\r\n"+
		"Content-Type: application/json\r\nContent-Length: 2\r\nExpect: 100-continue\r\n\r\n", c.Key)
	status := func(reader *bufio.Reader) int {
		response, err := http.ReadResponse(reader, nil)
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		return response.StatusCode
	}
	reader := bufio.NewReader(conn)
	if got := status(reader); got != http.StatusContinue {
		t.Fatalf("status = %d", got)
	}

	go app.Stop()
	apptest.Eventually(t, "the server drains", func() bool { return c.Do(t, http.MethodGet, "/readyz", nil).Text("status") == "draining" })
	c.Refused(t, "session_context", nil, 503, "mcp_not_running")
	c.Over(verb.REST).Refused(t, "session_context", nil, 503, "mcp_not_running")
	fmt.Fprint(conn, "{}")
	if got := status(reader); got != http.StatusOK {
		t.Errorf("the call in flight got %d", got)
	}
}

func TestTheURLNamesAWorkspaceAndASession(t *testing.T) {
	apptest.EachDatabase(t, func(t *testing.T, app *apptest.App) {
		c := app.As(t, "acme").Over(verb.REST)
		past := c.Call(t, "session_context", apptest.Args{"as_of": "2020-06-30"}).Text("session_id")
		c.Call(t, "session_context", nil)
		if reply := c.Do(t, http.MethodPost, "/v1/public/list_runs?session_id="+past, nil); reply.Text("as_of") != "2020-06-30" {
			t.Errorf("the session was not joined: %s", reply.Body)
		}
		c.Call(t, "create_workspace", apptest.Args{"name": "100%"})
		if reply := c.Do(t, http.MethodPost, "/v1/public/list_runs?workspace_id=100%", nil); reply.Text("detail.type") != "invalid_query" {
			t.Errorf("a workspace that cannot be read: %s", reply.Body)
		}
		c.Do(t, http.MethodGet, "/mcp?workspace_id=100%25", nil)
		if reply := c.Do(t, http.MethodGet, "/v1/audit/events?workspace_id=100%25", nil); reply.Text("events.0.path") != "/mcp" {
			t.Errorf("the refusal is not under the workspace named: %s", reply.Body)
		}
	})
}

func TestEverySurfaceTellsOfAnOutageAsOne(t *testing.T) {
	database := testenv.Postgres(t)
	app := apptest.Remote(t, database)
	admin, agent, hosted := app.FirstAdmin(t, identity.LocalOrg, "ada"), app.As(t, "acme").Over(verb.REST), app.Register(t, nil)
	tokens := hosted.Grant(t, admin, "read:market")
	defer testenv.Shut(t, database)()

	agent.Refused(t, "list_runs", nil, http.StatusServiceUnavailable, "database_unavailable")
	admin.Get(t, "/w/default/").Says(t, http.StatusServiceUnavailable)
	app.Stranger().Get(t, "/sign-in").Says(t, http.StatusServiceUnavailable)
	if reply := hosted.Refresh(t, tokens); reply.Status != http.StatusServiceUnavailable || reply.Text("error") != "temporarily_unavailable" {
		t.Errorf("a refresh got %d %s", reply.Status, reply.Body)
	}
}
