package mcp_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"assay/internal/apptest"
	"assay/internal/platform/blob"
)

type args = apptest.Args

func TestInitializeAgreesOnEachRevisionWithoutASession(t *testing.T) {
	c := apptest.New(t).As(t, "acme")
	for _, revision := range []string{"2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"} {
		reply := c.RPC(t, "initialize", args{"protocolVersion": revision, "capabilities": args{}, "clientInfo": args{"name": "t", "version": "1"}})
		if reply.Text("result.protocolVersion") != revision || reply.Text("result.serverInfo.name") != "assay" ||
			!strings.Contains(reply.Text("result.instructions"), "session_context") || reply.Header.Get("Mcp-Session-Id") != "" ||
			reply.Header.Get("Content-Type") != "application/json" {
			t.Errorf("%s: %v %s", revision, reply.Header, reply.Body)
		}
	}
	if status := c.Do(t, http.MethodPost, "/mcp", args{"jsonrpc": "2.0", "method": "notifications/initialized"}).Status; status != 202 {
		t.Errorf("a notification got %d", status)
	}
	if reply := c.Do(t, http.MethodPost, "/mcp", `{"jsonrpc":`); reply.Status != 400 || reply.Number("error.code") != -32700 {
		t.Errorf("malformed JSON got %d %s", reply.Status, reply.Body)
	}
}

func toolNames(t *testing.T, c *apptest.Client, query string) []string {
	var list struct {
		Result struct{ Tools []struct{ Name string } }
	}
	c.Do(t, http.MethodPost, "/mcp"+query, args{"jsonrpc": "2.0", "id": 1, "method": "tools/list"}).Into(t, &list)
	var names []string
	for _, tool := range list.Result.Tools {
		names = append(names, tool.Name)
	}
	return names
}

func TestTheMenuIsTheOperatorsAndAClientOnlyNarrowsIt(t *testing.T) {
	c := apptest.New(t, "ASSAY_MCP_TOOLS", "research, list_runs").As(t, "acme")
	if names := toolNames(t, c, ""); !slices.Contains(names, "backtest_run") || !slices.Contains(names, "list_runs") || slices.Contains(names, "delete_bars") {
		t.Errorf("menu = %v", names)
	}
	if names := toolNames(t, c, "?tools=research-admin,get_run"); !slices.Equal(names, []string{"get_run", "list_runs"}) {
		t.Errorf("narrowed menu = %v", names)
	}
	for _, call := range [][3]string{
		{"", "delete_bars", "research-admin, which the operator can add to ASSAY_MCP_TOOLS"}, {"?tools=all", "delete_bars", "ASSAY_MCP_TOOLS"},
		{"?tools=get_run", "list_runs", "?tools="}, {"", "backtest", `"backtest_`}, {"", "get_usage", "never a tool"}, {"", "receive_upload", "Unknown tool"},
	} {
		reply := c.Do(t, http.MethodPost, "/mcp"+call[0], args{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": args{"name": call[1]}})
		if reply.Number("error.code") != -32602 || !strings.Contains(reply.Text("error.message"), call[2]) {
			t.Errorf("%v: %s", call, reply.Body)
		}
	}
	if events := c.Do(t, http.MethodGet, "/v1/audit/events?verb=delete_bars", nil).Len("events"); events != 2 {
		t.Errorf("%d attempts were recorded, want 2", events)
	}
	if reply := c.Do(t, http.MethodPost, "/mcp?tools=reserch", "{}"); reply.Status != 422 || !strings.Contains(reply.Text("detail.message"), `"research"`) {
		t.Errorf("a misspelt tier: %s", reply.Body)
	}
}

func TestToolListIsSmallPlainAndPrivate(t *testing.T) {
	if size := len(apptest.New(t, "ASSAY_MCP_TOOLS", "").As(t, "acme").RPC(t, "tools/list", nil).Body); size > 32_000 {
		t.Errorf("the default menu takes %d bytes", size)
	}
	reply := apptest.New(t).As(t, "acme").RPC(t, "tools/list", nil)
	for _, banned := range []string{`"oneOf"`, `"anyOf"`, `"$ref"`, `"type":[`, `"outputSchema"`, `"items":true`, `"additionalProperties":true`, `"public"`} {
		if strings.Contains(string(reply.Body), banned) {
			t.Errorf("tools/list has %s", banned)
		}
	}
	var list struct {
		Result struct {
			Tools []struct {
				Name, Title string
				InputSchema struct {
					Properties map[string]struct{ Type string }
				}
			}
		}
	}
	reply.Into(t, &list)
	for _, tool := range list.Result.Tools {
		for name, property := range tool.InputSchema.Properties {
			if property.Type == "" || tool.Title == "" {
				t.Errorf("%s has no title, or %s no type", tool.Name, name)
			}
		}
	}
}

// A lone call skips the SDK and one in a batch does not, so this holds the two paths together.
func TestALoneCallAndABatchedOneGetTheSameAnswer(t *testing.T) {
	c := apptest.New(t).As(t, "acme")
	c.Call(t, "import_bars", args{"symbol": "A", "text": apptest.Prices(5, 10)})
	for _, params := range []string{
		`{"name":"market_get_ohlcv","arguments":{"symbol":"A"}}`, `{"name":"market_get_ohlcv","arguments":{"symbol":"<é\u0000>"}}`,
		`{"name":"list_runs"}`, `{"name":"list_runs","arguments":null,"_meta":{"x":1}}`, `{"name":"list_runs","arguments":"{\"limit\":\"x\"}"}`,
	} {
		message := `{"jsonrpc":"2.0","id":"a\"b","method":"tools/call","params":` + params + `}`
		var lone any
		var batch []any
		c.Do(t, http.MethodPost, "/mcp", message).Into(t, &lone)
		c.With("X-Request-ID", "batch").Do(t, http.MethodPost, "/mcp", "["+message+"]").Into(t, &batch)
		if len(batch) != 1 || !reflect.DeepEqual(lone, batch[0]) {
			t.Errorf("%s:\n lone %v\nbatch %v", params, lone, batch)
		}
	}
	if events := c.Do(t, http.MethodGet, "/v1/audit/events?request_id=batch", nil).Len("events"); events != 5 {
		t.Errorf("%d batched calls were recorded, want 5", events)
	}
}

func TestEachCallOfABatchCountsAgainstTheRate(t *testing.T) {
	c := apptest.New(t, "ASSAY_RATE_LIMIT", "2").As(t, "acme")
	var batch []args
	for id := range 3 {
		batch = append(batch, args{"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": args{"name": "list_runs"}})
	}
	if body := string(c.Do(t, http.MethodPost, "/mcp", batch).Body); strings.Count(body, "rate_limited") != 1 {
		t.Error(body)
	}
	if reply := c.Do(t, http.MethodPost, "/mcp", slices.Repeat(batch, 6)); reply.Status != 400 || !strings.Contains(reply.Text("error.message"), "16") {
		t.Errorf("a batch past the limit: %s", reply.Body)
	}
}

func TestProgressStreamsOnlyToAClientThatAsks(t *testing.T) {
	c := apptest.New(t).As(t, "acme")
	c.Call(t, "import_bars", args{"symbol": "A", "text": apptest.Prices(50, 10)})
	params := args{"name": "subscribe_run", "_meta": args{"progressToken": "p"}, "arguments": args{
		"run_id": c.Call(t, "backtest_run", args{"spec": apptest.Cross("A", 2, 5)}).Text("run_id"),
	}}
	stream := c.With("Accept", "application/json, text/event-stream").RPC(t, "tools/call", params)
	if text := string(stream.Body); stream.Header.Get("Content-Type") != "text/event-stream" ||
		!strings.Contains(text, "notifications/progress") || !strings.Contains(text, "structuredContent") {
		t.Errorf("stream: %s", text)
	}
	if plain := c.With("Accept", "application/json").RPC(t, "tools/call", params); plain.Text("result.structuredContent.state") != "succeeded" {
		t.Errorf("plain: %s", plain.Body)
	}
}

func TestPromptsTeachTheWorkflow(t *testing.T) {
	c := apptest.New(t).As(t, "acme")
	if count := c.RPC(t, "prompts/list", nil).Len("result.prompts"); count != 3 {
		t.Errorf("%d prompts", count)
	}
	text := c.RPC(t, "prompts/get", args{"name": "test_idea", "arguments": args{"idea": "buy {idea} dips"}}).Text("result.messages.0.content.text")
	if !strings.Contains(text, "buy {idea} dips") || !strings.Contains(text, "backtest_run") {
		t.Error(text)
	}
	if reply := c.RPC(t, "prompts/get", args{"name": "test_idea"}); reply.Number("error.code") != -32602 {
		t.Errorf("%s", reply.Body)
	}
}

func TestArtifactsAreResourcesOfTheirOwnWorkspace(t *testing.T) {
	app := apptest.New(t)
	c, rival := app.As(t, "acme"), app.As(t, "globex")
	c.Call(t, "import_bars", args{"symbol": "A", "text": apptest.Prices(12_000, 10)})
	runID := c.Call(t, "backtest_run", args{"spec": apptest.Cross("A", 2, 5)}).Text("run_id")
	list, files := c.RPC(t, "resources/list", nil), c.Call(t, "get_artifact", args{"run_id": runID})
	if list.Len("result.resources") != 8 || rival.RPC(t, "resources/list", nil).Len("result.resources") != 0 {
		t.Fatalf("%s", list.Body)
	}
	for i := range 8 {
		uri := args{"uri": list.Text(fmt.Sprintf("result.resources.%d.uri", i))}
		if text := c.RPC(t, "resources/read", uri).Text("result.contents.0.text"); blob.Hash([]byte(text)) != files.Text(fmt.Sprintf("files.%d.sha256", i)) {
			t.Errorf("%v is not the signed file", uri)
		}
		if reply := rival.RPC(t, "resources/read", uri); !strings.Contains(reply.Text("error.message"), "not found") {
			t.Errorf("a rival read %v: %.200s", uri, reply.Body)
		}
	}
}

const hello = `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-03-26","capabilities":{},"clientInfo":{"name":"t","version":"1"}}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
`

func TestStdioAnswersEveryLineAndGoesOn(t *testing.T) {
	app := apptest.New(t)
	big := `{"name":"import_bars","arguments":{"text":"` + strings.Repeat("x", 200_000) + `"}}`
	for name, env := range map[string]apptest.Env{
		"local": app.Env, "relayed": apptest.NewEnv(t, "", "ASSAY_URL", app.URL, "ASSAY_API_KEY", app.As(t, "acme").Key),
	} {
		out := env.With("ASSAY_MAX_BODY_BYTES", "1000").Pipe(t, hello+"not json\n\n"+`{"id":1,"method":5}
{"jsonrpc":"2.0","id":2,"method":"tools/call","params":`+big+`}
{"method":"tools/call","params":`+big+`,"jsonrpc":"2.0","id":3}
[{"jsonrpc":"2.0","id":4,"method":"ping"},{"jsonrpc":"2.0","id":5,"method":"ping"}]
{"jsonrpc":"2.0","id":6,"method":"tools/call","params":{"name":"session_context"}}`, "mcp")
		lines := strings.Split(strings.TrimSpace(out.Stdout), "\n")
		if out.Status != 0 || len(lines) != 7 {
			t.Fatalf("%s: %+v", name, out)
		}
		for _, want := range [][2]string{
			{`"id":0`, `"assay"`}, {`"id":null`, "-32700"}, {`"id":2`, "ASSAY_MAX_BODY_BYTES"}, {`"id":3`, "ASSAY_MAX_BODY_BYTES"},
			{`"id":4`, `"id":5`}, {`"id":6`, "session_id"},
		} {
			if !slices.ContainsFunc(lines, func(line string) bool {
				return json.Valid([]byte(line)) && strings.Contains(line, want[0]) && strings.Contains(line, want[1])
			}) {
				t.Errorf("%s: no line has %v in:\n%s", name, want, out.Stdout)
			}
		}
	}
}

func TestRelayExplainsARefusedKey(t *testing.T) {
	out := apptest.NewEnv(t, "", "ASSAY_URL", apptest.New(t).URL, "ASSAY_API_KEY", "nope").Pipe(t, hello, "mcp")
	if !strings.Contains(out.Stdout, `"id":0`) || !strings.Contains(out.Stdout, "Invalid API key.") {
		t.Errorf("%+v", out)
	}
}

func TestStdioServesItsOwnLinksAndReadsOnlyOpenedFolders(t *testing.T) {
	open, closed := t.TempDir(), t.TempDir()
	for _, dir := range []string{open, closed} {
		if err := os.WriteFile(filepath.Join(dir, "ABC.csv"), []byte(apptest.Prices(5, 10)), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.Symlink(closed, filepath.Join(open, "out")); err != nil {
		t.Fatal(err)
	}
	transport := &sdk.CommandTransport{Command: apptest.NewEnv(t, "", "ASSAY_IMPORT_DIRS", open).Command(t, "mcp")}
	session, err := sdk.NewClient(&sdk.Implementation{Name: "t"}, nil).Connect(t.Context(), transport, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	importing := func(a args) apptest.Reply {
		result, err := session.CallTool(t.Context(), &sdk.CallToolParams{Name: "import_bars", Arguments: a})
		if err != nil {
			t.Fatal(err)
		}
		return apptest.Reply{Body: []byte(result.Content[0].(*sdk.TextContent).Text)}
	}

	ticket := importing(args{})
	new(apptest.Client).Do(t, http.MethodPut, ticket.Text("upload_url")+"UP.csv", apptest.Prices(7, 10))
	if reply := importing(args{"upload_id": ticket.Text("upload_id")}); reply.Text("series.0.symbol") != "UP" {
		t.Errorf("upload: %s", reply.Body)
	}
	for _, path := range []string{filepath.Join(open, "ABC.csv"), "ABC.csv"} {
		if reply := importing(args{"path": path}); reply.Number("series.0.count") != 5 {
			t.Errorf("%s: %s", path, reply.Body)
		}
	}
	for _, path := range []string{filepath.Join(closed, "ABC.csv"), "out/ABC.csv", "../" + filepath.Base(closed) + "/ABC.csv"} {
		if reply := importing(args{"path": path}); !strings.Contains(string(reply.Body), "ASSAY_IMPORT_DIRS") {
			t.Errorf("%s: %s", path, reply.Body)
		}
	}
	apptest.New(t, "ASSAY_IMPORT_DIRS", open).As(t, "acme").Refused(t, "import_bars", args{"path": "ABC.csv"}, 403, "path_not_allowed")
}
