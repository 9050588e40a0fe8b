package oauth_test

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"

	"assay/internal/apptest"
	"assay/internal/platform/access"
)

// hold posts a request's head and waits until the server, having checked its credential, asks for the body. The function returned sends it.
func hold(t *testing.T, w *world, path string, header http.Header, body string) (finish func() apptest.Reply) {
	t.Helper()
	host := strings.TrimPrefix(w.Address, "http://")
	conn, err := (&net.Dialer{}).DialContext(t.Context(), "tcp", host)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close() })
	var head strings.Builder
	_ = header.Write(&head)
	replies := bufio.NewReader(conn)
	send := func(text string) apptest.Reply {
		_, _ = io.WriteString(conn, text) // The read fails if this did.
		response, err := http.ReadResponse(replies, nil)
		if err != nil {
			t.Fatal(err)
		}
		response.Body.Close()
		return apptest.Reply{Status: response.StatusCode, Header: response.Header}
	}
	if first := send(fmt.Sprintf("POST %s HTTP/1.1\r\nHost: %s\r\nExpect: 100-continue\r\nContent-Length: %d\r\n%s\r\n", path, host, len(body), &head)); first.Status != http.StatusContinue {
		t.Fatalf("the head alone got %d", first.Status)
	}
	return func() apptest.Reply { return send(body) }
}

func holdForm(t *testing.T, w *world, p *apptest.Person, path string, pairs ...string) (finish func() apptest.Reply) {
	t.Helper()
	header := http.Header{"Origin": {w.URL}, "Content-Type": {"application/x-www-form-urlencoded"}}
	for name, value := range p.Cookies {
		header.Add("Cookie", name+"="+value)
	}
	return hold(t, w, path, header, apptest.Form(pairs...))
}

func TestAFormIsJudgedWhenItHasArrived(t *testing.T) {
	const users = "/w/default/admin/users"
	w := open(t)
	w.approve(t, w.client)
	bo := w.ada.Invite(t, "bo", access.Admin)

	finish := holdForm(t, w, bo, users, "do", "role", "name", "bo", "role", "admin", "code", bo.Code(t))
	w.ada.Post(t, users, "do", "role", "name", "bo", "role", "viewer", "code", w.ada.Code(t)).Says(t, 303)
	if got := finish(); got.Status != http.StatusForbidden {
		t.Errorf("a demoted admin restored their role: %d", got.Status)
	}

	finish = holdForm(t, w, bo, w.client.Authorize(), "do", "allow", "workspaces", "default", "scopes", "read:market")
	w.ada.Post(t, users, "do", "reset", "name", "bo", "code", w.ada.Code(t)).Says(t, 200)
	if to := finish().Header.Get("Location"); !strings.HasPrefix(to, "/sign-in") {
		t.Errorf("a user who had been reset was sent to %s", to)
	}
}

func TestACallIsJudgedWhenItHasArrived(t *testing.T) {
	w := open(t)
	header := w.Bearing(w.client.Grant(t, w.ada, "read:market write:research")).Header.Clone()
	header.Set("Content-Type", "application/json")
	finishes := map[string]func() apptest.Reply{
		"MCP":  hold(t, w, "/mcp", header, `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"import_bars"}}`),
		"REST": hold(t, w, "/v1/public/list_runs", header, `{}`),
	}
	w.ada.Post(t, remotePage, "do", "halt").Says(t, 303)
	for surface, finish := range finishes {
		if got := finish(); got.Status != http.StatusUnauthorized {
			t.Errorf("%s answered %d after the kill switch", surface, got.Status)
		}
	}
}

func TestAnUploadIsJudgedWhenItHasArrived(t *testing.T) {
	w := open(t)
	c, other := w.As(t, "local"), w.As(t, "local")
	ticket := c.Call(t, "import_bars", nil)
	header := http.Header{"X-Api-Key": {c.Key}, "Content-Type": {"text/plain"}}
	finishes := map[string]func() apptest.Reply{
		"A link":     hold(t, w, strings.TrimPrefix(ticket.Text("upload_url"), w.URL), http.Header{}, apptest.Prices(5, 100)),
		"A document": hold(t, w, "/v1/workspaces/"+ticket.Text("workspace_id")+"/documents?name=late.txt", header, "Revenue was $5 million."),
	}
	w.MustRun(t, "keys", "revoke", c.Key)
	for route, finish := range finishes {
		if got := finish(); got.Status != http.StatusForbidden {
			t.Errorf("%s answered %d after its key was revoked", route, got.Status)
		}
	}
	if reply := other.Call(t, "session_context", nil); strings.Contains(string(reply.Body), "late.txt") {
		t.Errorf("the document was kept: %s", reply.Body)
	}
}
