package oauth_test

import (
	"bufio"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"assay/internal/apptest"
	"assay/internal/platform/access"
	"assay/internal/surface/mcp"
)

// stream is an open /sse stream.
type stream struct {
	lines    *bufio.Reader
	endpoint string
}

func listen(t *testing.T, c *apptest.Client) *stream {
	t.Helper()
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, c.URL+"/sse", nil)
	request.Header = c.Header.Clone()
	response, err := http.DefaultClient.Do(request)
	if err != nil || response.StatusCode != http.StatusOK {
		t.Fatalf("open /sse: %v %v", response, err)
	}
	t.Cleanup(func() { response.Body.Close() })
	s := &stream{lines: bufio.NewReader(response.Body)}
	s.endpoint = s.next(t)
	return s
}

func (s *stream) next(t *testing.T) string {
	t.Helper()
	for {
		line, err := s.lines.ReadString('\n')
		if err != nil {
			t.Fatal(err)
		}
		if data, ok := strings.CutPrefix(line, "data: "); ok {
			return strings.TrimSpace(data)
		}
	}
}

func (s *stream) send(t *testing.T, c *apptest.Client, method string, params args) apptest.Reply {
	return c.Do(t, http.MethodPost, s.endpoint, args{"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
}

func ends(t *testing.T, what string, wait func()) {
	t.Helper()
	done := make(chan struct{})
	go func() { wait(); close(done) }()
	select {
	case <-done:
	case <-time.After(10 * time.Second):
		t.Errorf("%s stayed open", what)
	}
}

func TestAStreamServesOnlyTheCredentialThatOpenedIt(t *testing.T) {
	w := open(t)
	tokens := w.client.Grant(t, w.ada, "read:market read:account")
	c := w.Bearing(tokens)
	s := listen(t, c)
	s.send(t, c, "initialize", args{"protocolVersion": "2024-11-05", "capabilities": args{}, "clientInfo": args{"name": "old", "version": "1"}})
	if reply := s.next(t); !strings.Contains(reply, `"protocolVersion":"2024-11-05"`) {
		t.Fatal(reply)
	}
	narrow := w.client.Refresh(t, tokens, "scope", "read:market")
	for who, want := range map[*apptest.Client]int{
		w.anonymous(): 401, w.As(t, "local"): 404, w.Bearing(w.client.Grant(t, w.ada, "read:market read:account")): 404, w.Bearing(narrow): 404,
	} {
		if reply := s.send(t, who, "ping", nil); reply.Status != want {
			t.Errorf("another credential got %d, want %d", reply.Status, want)
		}
	}
	if reply := s.send(t, c, "tools/call", args{"name": "import_bars"}); reply.Status != 403 || !strings.Contains(reply.Header.Get("WWW-Authenticate"), "insufficient_scope") {
		t.Errorf("without the scope: %d", reply.Status)
	}
	// A refreshed token is the same credential.
	if reply := s.send(t, w.Bearing(w.client.Refresh(t, narrow)), "tools/call", args{"name": "list_runs"}); reply.Status != 202 || !strings.Contains(s.next(t), `"runs":[]`) {
		t.Errorf("a call got %d", reply.Status)
	}
	for range mcp.MaxStreams - 1 {
		listen(t, c)
	}
	c.Over("rest").Call(t, "list_runs", nil)
	if reply := c.Do(t, http.MethodGet, "/sse", nil); reply.Status != http.StatusTooManyRequests {
		t.Errorf("one stream too many got %d", reply.Status)
	}
	ends(t, "the server", w.Stop)
}

func TestWhatCutsATokenOffHoldsAtOnceInEveryProcess(t *testing.T) {
	const users = "/w/default/admin/users"
	for name, cut := range map[string]func(t *testing.T, w *world, bo *apptest.Person, tokens apptest.Reply){
		"the kill switch": func(t *testing.T, w *world, _ *apptest.Person, _ apptest.Reply) {
			w.ada.Post(t, remotePage, "do", "halt")
		},
		"the command": func(t *testing.T, w *world, _ *apptest.Person, _ apptest.Reply) { w.MustRun(t, "remote", "halt") },
		"the client": func(t *testing.T, w *world, _ *apptest.Person, tokens apptest.Reply) {
			w.client.Post(t, "/oauth/revoke", "token", tokens.Text("refresh_token"))
		},
		"its user": func(t *testing.T, _ *world, bo *apptest.Person, _ apptest.Reply) {
			bo.Post(t, "/w/default/account", "do", "revoke", "grant_id", bo.Get(t, "/w/default/account").Find(t, `(grt_\w+)`))
		},
		"an admin": func(t *testing.T, w *world, _ *apptest.Person, _ apptest.Reply) {
			w.ada.Post(t, remotePage, "do", "revoke", "grant_id", w.ada.Get(t, remotePage).Find(t, `(grt_\w+)`))
		},
		"the client's review": func(t *testing.T, w *world, _ *apptest.Person, _ apptest.Reply) {
			w.ada.Post(t, remotePage, "do", "review", "client_id", w.client.ID, "state", "revoked")
			w.approve(t, w.client)
		},
		"a removal": func(t *testing.T, w *world, _ *apptest.Person, _ apptest.Reply) {
			w.ada.Post(t, users, "do", "remove", "name", "bo", "code", w.ada.Code(t))
		},
		"a reset": func(t *testing.T, w *world, _ *apptest.Person, _ apptest.Reply) {
			w.ada.Post(t, users, "do", "reset", "name", "bo", "code", w.ada.Code(t))
		},
		"a demotion": func(t *testing.T, w *world, _ *apptest.Person, _ apptest.Reply) {
			w.ada.Post(t, users, "do", "role", "name", "bo", "role", "viewer", "code", w.ada.Code(t))
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			eachDatabase(t, func(t *testing.T, w *world) {
				w.approve(t, w.client)
				bo, other := w.ada.Invite(t, "bo", access.Analyst), w.another(t)
				tokens := w.client.Grant(t, bo, "read:market write:research")
				c := other.Bearing(tokens)
				c.Call(t, "import_bars", nil)
				s := listen(t, c)
				if cut(t, w, bo, tokens); name == "a demotion" {
					works(t, other, tokens)
					c.Refused(t, "import_bars", nil, 403, "")
				} else {
					ended(t, other, tokens)
					refused(t, w.client.Refresh(t, tokens), 400, "invalid_grant")
				}
				ends(t, "the stream", func() { _, _ = io.Copy(io.Discard, s.lines) })
			})
		})
	}
}

func TestTheKillSwitchEndsCallsThatWait(t *testing.T) {
	w := open(t)
	c := w.Bearing(w.client.Grant(t, w.ada, "read:market"))
	const run = "run_waiting"
	workspace := c.Call(t, "list_runs", nil).Text("workspace_id")
	// A run under a lease that another process seems to hold never ends by itself.
	if _, err := w.Dispatcher().DB.Exec(t.Context(), `INSERT INTO runs (id, org, workspace_id, owner, session_id, as_of, kind, subject, state, attempt, lease_until, created_at)
		VALUES ($1, 'local', $2, '', '', '', 'backtest', '', 'running', 1, $3, 1)`, run, workspace, int64(1)<<60); err != nil {
		t.Fatal(err)
	}
	waits := args{"run_id": run, "wait_s": 100}
	var calls []chan apptest.Reply
	for _, call := range []func() apptest.Reply{
		func() apptest.Reply { return c.Try(t, "subscribe_run", waits) },
		func() apptest.Reply { return c.Over("rest").Try(t, "subscribe_run", waits) },
		func() apptest.Reply { return c.Do(t, http.MethodGet, "/v1/runs/"+run+"/events", nil) },
		func() apptest.Reply {
			return c.With("Accept", "application/json, text/event-stream").RPC(t, "tools/call", args{"name": "subscribe_run", "arguments": waits, "_meta": args{"progressToken": 1}})
		},
	} {
		answered := make(chan apptest.Reply, 1)
		calls = append(calls, answered)
		go func() { answered <- call() }()
	}
	time.Sleep(600 * time.Millisecond)
	for i, answered := range calls {
		if len(answered) > 0 {
			t.Fatalf("call %d did not wait: %s", i, (<-answered).Body)
		}
	}
	w.ada.Post(t, remotePage, "do", "halt")
	for _, answered := range calls {
		ends(t, "a waiting call", func() { <-answered })
	}
}

func TestTheKillSwitchRefusesGrantsUntilItIsLifted(t *testing.T) {
	eachDatabase(t, func(t *testing.T, w *world) {
		theirs := w.client.Grant(t, w.FirstAdmin(t, "globex", "rival"), "read:market")
		key, old, unspent := w.As(t, "local"), w.client.Grant(t, w.ada, "read:market"), w.client.Code(t, w.ada, "read:market")
		w.ada.Follow(t, w.ada.Post(t, remotePage, "do", "halt")).Says(t, 200, "engaged")
		refused(t, w.client.Redeem(t, unspent), 400, "invalid_grant")
		w.ada.Post(t, w.client.Authorize(), "do", "allow", "scopes", "read:market", "workspaces", "default").Says(t, 403, "kill switch is engaged")
		key.Call(t, "list_runs", nil)
		works(t, w.App, theirs)

		w.ada.Post(t, remotePage, "do", "resume").Says(t, 403, "fresh code")
		if out := w.Run(t, "remote", "resume"); out.Status == 0 {
			t.Error("the command lifted it without an admin")
		}
		w.ada.Post(t, remotePage, "do", "resume", "code", w.ada.Code(t)).Says(t, 303)
		ended(t, w.App, old)
		works(t, w.App, w.client.Grant(t, w.ada, "read:market"))
	})
}

func TestAnAdminLearnsNothingOfAnotherOrganisationsClient(t *testing.T) {
	eachDatabase(t, func(t *testing.T, w *world) {
		w.approve(t, w.client)
		grace := w.FirstAdmin(t, "globex", "grace")
		for _, id := range []string{w.client.ID, w.Register(t, nil).ID, "cli_none"} {
			grace.Post(t, remotePage, "do", "review", "client_id", id, "state", "approved").Says(t, 404, "There is no client")
		}
		if page := grace.Get(t, remotePage); strings.Contains(string(page.Body), w.client.ID) {
			t.Error("the client is listed for another organisation")
		}
	})
}
