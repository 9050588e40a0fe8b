// Package clients_test runs the official MCP clients against Assay.
package clients_test

import (
	"archive/zip"
	"bufio"
	"bytes"
	"encoding/json"
	"math"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"assay/internal/apptest"
	"assay/internal/testenv"
)

type args = apptest.Args

// tools calls a tool and returns its whole result. With no name it lists the tools.
type tools func(name string, arguments args) apptest.Reply

// nodeProgram returns a program that `npm ci` installs in this folder.
func nodeProgram(t *testing.T, name string) string {
	testenv.Program(t, "node")
	path := testenv.Repo(t, "internal/clients/node_modules/.bin/"+name)
	if _, err := os.Stat(path); err != nil {
		testenv.Absent(t, "needs `npm ci` in internal/clients")
	}
	return path
}

func encode(value any) string {
	encoded, _ := json.Marshal(value)
	return string(encoded)
}

func bridge(t *testing.T, program, script string, target args) tools {
	cmd := exec.Command(program, script, encode(target))
	log := new(apptest.Buffer)
	cmd.Stderr = log
	in, _ := cmd.StdinPipe()
	out, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		in.Close()
		if err := cmd.Wait(); err != nil {
			t.Errorf("%v: %s", err, log)
		}
	})
	lines := bufio.NewReader(out)
	return func(name string, arguments args) apptest.Reply {
		_, _ = in.Write([]byte(encode(args{"name": name, "arguments": arguments}) + "\n"))
		line, err := lines.ReadBytes('\n')
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		return apptest.Reply{Body: line}
	}
}

func overHTTP(t *testing.T) (args, *apptest.Client) {
	c := apptest.New(t, "ASSAY_MCP_TOOLS", "").As(t, "acme")
	return args{"url": c.URL + "/mcp", "key": c.Key}, c
}

func overStdio(t *testing.T, env apptest.Env) args {
	cmd := env.Command(t, "mcp")
	variables := args{}
	for _, pair := range cmd.Env {
		name, value, _ := strings.Cut(pair, "=")
		variables[name] = value
	}
	return args{"command": cmd.Path, "args": cmd.Args[1:], "env": variables}
}

// eachTransport gives a client each way of reaching Assay.
func eachTransport(t *testing.T, connect func(t *testing.T, target args) tools) {
	t.Run("http", func(t *testing.T) {
		target, _ := overHTTP(t)
		workflow(t, connect(t, target))
	})
	t.Run("stdio", func(t *testing.T) { workflow(t, connect(t, overStdio(t, apptest.NewEnv(t, "")))) })
	t.Run("stdio relayed", func(t *testing.T) {
		_, c := overHTTP(t)
		workflow(t, connect(t, overStdio(t, apptest.NewEnv(t, "", "ASSAY_URL", c.URL, "ASSAY_API_KEY", c.Key))))
	})
}

// workflow is the research loop on real prices, checked against the reference result.
func workflow(t *testing.T, client tools) {
	prices, err := os.ReadFile(testenv.Shared(t, "data/prices/clean/AAPL.csv"))
	if err != nil {
		t.Fatal(err)
	}
	summary, err := os.ReadFile(testenv.Shared(t, "data/reference/strategies/summary.json"))
	if err != nil {
		t.Fatal(err)
	}
	call := func(name string, arguments args) apptest.Reply {
		t.Helper()
		result := client(name, arguments)
		reply := apptest.Reply{Body: []byte(result.Text("content.0.text"))}
		if result.Get("isError") == true || reply.Text("workspace_id") == "" || result.Text("structuredContent.workspace_id") != reply.Text("workspace_id") {
			t.Fatalf("%s: %s", name, result.Body)
		}
		return reply
	}
	if list := client("", nil); !strings.Contains(string(list.Body), `"backtest_run"`) {
		t.Fatalf("tools: %s", list.Body)
	}
	session := call("session_context", args{"prompt": "Does a golden cross work on Apple?"}).Text("session_id")
	ticket := call("import_bars", args{})
	new(apptest.Client).Do(t, http.MethodPut, ticket.Text("upload_url")+"AAPL.csv", prices)
	call("import_bars", args{"upload_id": ticket.Text("upload_id")})

	refused := client("propose_strategy", args{"spec": args{"universe": []string{"AAPL"}, "signal": args{}}})
	if refused.Get("isError") != true || !strings.HasPrefix(refused.Text("content.0.text"), `Error executing tool propose_strategy: {"status":422,`) {
		t.Fatalf("a bad spec: %s", refused.Body)
	}
	run := call("backtest_run", args{"strategy_id": call("propose_strategy", args{"spec": apptest.Cross("AAPL", 20, 50)}).Text("strategy_id")})
	want := apptest.Reply{Body: summary}.Number("runs.sma_cross.final_equity")
	if got := run.Number("metrics.final_equity"); math.Abs(got/want-1) > 1e-9 || run.Text("session_id") != session {
		t.Fatalf("final equity %v, want %v, in %s", got, want, run.Text("session_id"))
	}
	zipped := new(apptest.Client).Do(t, http.MethodGet, call("get_artifact", args{"run_id": run.Text("run_id")}).Text("download.url"), nil).Body
	if archive, err := zip.NewReader(bytes.NewReader(zipped), int64(len(zipped))); err != nil || len(archive.File) != 8 {
		t.Fatalf("the bundle: %v", err)
	}
}

func TestTypeScriptClients(t *testing.T) {
	nodeProgram(t, "mcp-remote")
	for name, generation := range map[string]int{"sdk": 1, "client": 2} {
		t.Run(name, func(t *testing.T) {
			eachTransport(t, func(t *testing.T, target args) tools {
				target["generation"] = generation
				return bridge(t, "node", "bridge.mjs", target)
			})
		})
	}
}

// python returns an interpreter that has the official client.
func python(t *testing.T) string {
	python := testenv.Program(t, "python3")
	if exec.Command(python, "-c", "import mcp").Run() != nil {
		testenv.Absent(t, "needs the Python package mcp")
	}
	return python
}

func TestPythonClient(t *testing.T) {
	python := python(t)
	eachTransport(t, func(t *testing.T, target args) tools { return bridge(t, python, "bridge.py", target) })
}

// The arguments are those that `assay connect claude-desktop` prints.
func TestMCPRemote(t *testing.T) {
	program := nodeProgram(t, "mcp-remote")
	_, c := overHTTP(t)
	var config struct {
		MCPServers map[string]struct{ Args []string }
	}
	apptest.Reply{Body: []byte(apptest.NewEnv(t, "").MustRun(t, "connect", "claude-desktop", "--url", c.URL))}.Into(t, &config)
	workflow(t, bridge(t, "node", "bridge.mjs", args{
		"generation": 1, "command": program, "args": config.MCPServers["assay"].Args[2:],
		"env": args{"ASSAY_API_KEY": c.Key, "MCP_REMOTE_CONFIG_DIR": t.TempDir(), "PATH": os.Getenv("PATH")},
	}))
}

func TestInspector(t *testing.T) {
	program := nodeProgram(t, "mcp-inspector")
	c := apptest.New(t).As(t, "acme")
	workflow(t, func(name string, arguments args) apptest.Reply {
		words := []string{"--cli", c.URL + "/mcp", "--header", "X-API-Key: " + c.Key, "--method", "tools/list", "--strict"}
		if name != "" {
			words = append(words[:5], "tools/call", "--tool-name", name, "--tool-args-json", encode(arguments))
		}
		cmd := exec.CommandContext(t.Context(), program, words...)
		var log bytes.Buffer
		cmd.Env, cmd.Stderr = append(os.Environ(), "HOME="+filepath.Join(t.TempDir(), "home")), &log
		// It exits with an error for a refused call too, which the workflow judges by the result.
		out, err := cmd.Output()
		if !json.Valid(out) || name == "" && (err != nil || log.Len() > 0) {
			t.Fatalf("%s: %v: %s", name, err, &log)
		}
		return apptest.Reply{Body: out}
	})
}
