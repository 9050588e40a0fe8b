package app_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"assay/internal/apptest"
	"assay/internal/platform/verb"
	"assay/internal/testenv"
)

var keyPattern = regexp.MustCompile(`assay_sk_\w+`)

func TestFirstStartPrintsAWorkingKeyOnce(t *testing.T) {
	testenv.EachDatabase(t, func(t *testing.T, postgresURL string) {
		dir := filepath.Join(t.TempDir(), "new folder?#")
		env := apptest.NewEnv(t, postgresURL, "ASSAY_DATA_DIR", dir, "ASSAY_LOG_LEVEL", "debug")
		server := env.Spawn(t)
		c := &apptest.Client{URL: server.URL, Key: keyPattern.FindString(server.Banner)}
		if role := c.Call(t, "session_context", nil).Text("role"); role != "analyst" || !strings.Contains(server.Banner, "claude mcp add") {
			t.Fatalf("role %q after:\n%s", role, server.Banner)
		}
		link := c.Call(t, "import_bars", nil).Text("upload_url")
		c.Do(t, http.MethodPut, link, "x")
		if err := server.Process.Signal(syscall.SIGTERM); err != nil {
			t.Fatal(err)
		}
		if err := server.Wait(); err != nil {
			t.Fatalf("%v: %s", err, server.Log)
		}
		for line := range strings.Lines(server.Log.String()) {
			if !json.Valid([]byte(line)) || strings.Contains(line, c.Key) || strings.Contains(line, "/v1/links/") {
				t.Errorf("log line: %s", line)
			}
		}
		if info, err := os.Stat(dir); err != nil || info.Mode().Perm() != 0o700 {
			t.Errorf("data directory: %v, %v", info, err)
		}

		if out := env.With("ASSAY_SECRET_KEY", "not the install's own secret").Run(t, "serve", "--addr", "127.0.0.1:0"); !strings.Contains(out.Stderr, "restore ASSAY_SECRET_KEY") {
			t.Errorf("a start with another secret: %+v", out)
		}
		again := env.Spawn(t)
		if c.URL = again.URL; keyPattern.MatchString(again.Banner) {
			t.Errorf("a second start printed a key:\n%s", again.Banner)
		}
		c.Call(t, "session_context", nil)
	})
}

func TestProcessesShareANewInstall(t *testing.T) {
	testenv.EachDatabase(t, func(t *testing.T, postgresURL string) {
		env := apptest.NewEnv(t, postgresURL, "ASSAY_API_KEYS", "k:local:admin")
		importing := func(who string, i int) args {
			return args{"symbol": fmt.Sprint(who, i), "text": apptest.Prices(30, float64(10+i))}
		}
		const each = 4
		var all sync.WaitGroup
		for _, who := range []string{"CLIA", "CLIB"} {
			all.Go(func() {
				for i := range each {
					body, _ := json.Marshal(importing(who, i))
					if out, err := env.Command(t, "call", "import_bars", string(body)).CombinedOutput(); err != nil {
						t.Errorf("%v: %s", err, out)
					}
				}
			})
		}
		for _, who := range []string{"STDIOA", "STDIOB"} {
			all.Go(func() {
				session, err := sdk.NewClient(&sdk.Implementation{Name: who}, nil).Connect(t.Context(), &sdk.CommandTransport{Command: env.Command(t, "mcp")}, nil)
				if err != nil {
					t.Error(err)
					return
				}
				defer session.Close()
				for i := range each {
					if result, err := session.CallTool(t.Context(), &sdk.CallToolParams{Name: "import_bars", Arguments: importing(who, i)}); err != nil || result.IsError {
						t.Errorf("%v: %+v", err, result)
					}
				}
			})
		}
		server := env.Spawn(t)
		c := &apptest.Client{URL: server.URL, Key: "k", Surface: verb.REST}
		for i := range each {
			c.Call(t, "import_bars", importing("HTTP", i))
		}
		all.Wait()

		// A link from a command leads to the running server, and an acknowledged write survives its death.
		if link := env.MustRun(t, "call", "import_bars"); !strings.Contains(link, server.URL+"/v1/links/") {
			t.Errorf("the link is not the server's: %s", link)
		}
		if err := server.Process.Kill(); err != nil {
			t.Fatal(err)
		}
		c.URL = env.Spawn(t).URL
		if count := c.Call(t, "session_context", nil).Number("symbol_count"); count != 5*each {
			t.Errorf("%v symbols are stored, want %d", count, 5*each)
		}
		if events := c.Do(t, http.MethodGet, "/v1/audit/events?verb=import_bars&limit=100", nil).Len("events"); events != 5*each+1 {
			t.Errorf("%d events, want %d", events, 5*each+1)
		}
		if out := env.MustRun(t, "audit", "verify"); !strings.Contains(out, "intact") {
			t.Error(out)
		}
	})
}

func TestBadSettingsAreAllNamed(t *testing.T) {
	env := apptest.NewEnv(t, "")
	for setting, value := range map[string]string{
		"ASSAY_RATE_LIMIT": "many", "ASSAY_MAX_BODY_BYTES": "0", "ASSAY_PUBLIC_URL": "example.com/assay", "ASSAY_DATABASE_URL": "mysql://x",
		"ASSAY_BLOB_URL": "ftp://x", "ASSAY_LOG_LEVEL": "loud", "ASSAY_RUN_TIMEOUT": "5", "ASSAY_SECRET_KEY": "short",
		"ASSAY_API_KEYS": "hunter2:acme:boss", "ASSAY_MCP_TOOLS": "reserch",
	} {
		if out := env.With(setting, value).Run(t, "mcp"); out.Status != 1 || !strings.Contains(out.Stderr, setting) || strings.Contains(out.Stderr, "hunter2") {
			t.Errorf("%s=%s: %+v", setting, value, out)
		}
	}
	if out := env.With("ASSAY_DATABASE_URL", "postgres://x/y").Run(t, "mcp"); !strings.Contains(out.Stderr, "ASSAY_SECRET_KEY is required") {
		t.Errorf("%+v", out)
	}
}
