package console_test

import (
	"bufio"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"assay/internal/apptest"
)

// An agent over stdio needs no server: its process serves the console that its replies link to.
func TestTheStdioServerServesTheConsole(t *testing.T) {
	env := apptest.NewEnv(t, "")
	session := func() (link string, end func()) {
		cmd := env.Command(t, "mcp")
		in, _ := cmd.StdinPipe()
		out, _ := cmd.StdoutPipe()
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		replies := bufio.NewReader(out)
		var reply []byte
		for i, call := range []string{
			`"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"t","version":"1"}}`,
			`"tools/call","params":{"name":"session_context"}`,
		} {
			fmt.Fprintf(in, `{"jsonrpc":"2.0","id":%d,"method":%s}`+"\n", i+1, call)
			reply, _ = replies.ReadBytes('\n')
		}
		if strings.Contains(string(reply), "set-up") {
			t.Errorf("a reply has a set-up link: %s", reply)
		}
		return apptest.Reply{Body: reply}.Text("result.structuredContent.console_url"), func() { in.Close(); _ = cmd.Wait() }
	}
	link, end := session()
	origin, _, _ := strings.Cut(link, "/w/")
	visitor := &apptest.Client{URL: origin}
	apptest.Page{Reply: visitor.Do(t, http.MethodGet, visitor.Do(t, http.MethodGet, link, nil).Header.Get("Location"), nil)}.Says(t, 200, "Run assay console")
	setUp := strings.TrimSpace(env.MustRun(t, "console", "--no-browser"))
	if (apptest.Page{Reply: visitor.Do(t, http.MethodGet, setUp, nil)}).Says(t, 200, "Create the first admin"); !strings.HasPrefix(setUp, origin) {
		t.Errorf("assay console leads to %s, not %s", setUp, origin)
	}
	if reply := visitor.Do(t, http.MethodPost, "/mcp", "{}"); reply.Status != http.StatusNotFound {
		t.Errorf("/mcp answered %d", reply.Status)
	}
	end()

	// With nothing running, the command serves the console itself, where it was before.
	cmd := env.Command(t, "console", "--no-browser")
	out, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() })
	setUp, _ = bufio.NewReader(out).ReadString('\n')
	apptest.Page{Reply: visitor.Do(t, http.MethodGet, strings.TrimSpace(setUp), nil)}.Says(t, 200, "Create the first admin")
}

func TestOnlyTheFirstStartPrintsTheSetUpLink(t *testing.T) {
	env, link := apptest.NewEnv(t, ""), regexp.MustCompile(`http\S+/set-up/\w+`)
	first := env.Spawn(t)
	apptest.Page{Reply: new(apptest.Client).Do(t, http.MethodGet, link.FindString(first.Banner), nil)}.Says(t, 200, "Create the first admin")
	if second := env.Spawn(t); link.MatchString(second.Banner) {
		t.Errorf("a second start printed %s", second.Banner)
	}
}
