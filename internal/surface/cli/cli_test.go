package cli_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"assay/internal/apptest"
	"assay/internal/testenv"
)

func asReply(text string) apptest.Reply { return apptest.Reply{Body: []byte(text)} }

// localAndRemote runs a test against the data directory and against a server.
func localAndRemote(t *testing.T, test func(t *testing.T, env apptest.Env)) {
	t.Run("local", func(t *testing.T) { test(t, apptest.NewEnv(t, "")) })
	t.Run("remote", func(t *testing.T) {
		app := apptest.New(t)
		env := apptest.NewEnv(t, "", "ASSAY_URL", app.URL+"/", "ASSAY_API_KEY", app.As(t, "acme").Key)
		test(t, env)
		if files, _ := os.ReadDir(env["ASSAY_DATA_DIR"]); len(files) > 0 {
			t.Errorf("a remote command wrote %v", files)
		}
	})
}

func TestCallPrintsTheVerbsJSON(t *testing.T) {
	localAndRemote(t, func(t *testing.T, env apptest.Env) {
		input, _ := json.Marshal(apptest.Args{"symbol": "A", "text": apptest.Prices(5, 10)})
		if out := env.Pipe(t, "\ufeff"+string(input), "call", "import_bars", "-"); asReply(out.Stdout).Number("series.0.count") != 5 {
			t.Errorf("%+v", out)
		}
		for tool, want := range map[string]string{"get_run": "invalid_arguments", "get_runs": "not_found"} {
			if out := env.Run(t, "call", tool); out.Status != 1 || asReply(out.Stdout).Text("detail.type") != want || out.Stderr != "" {
				t.Errorf("%+v", out)
			}
		}
		past := asReply(env.MustRun(t, "call", "session_context", `{"as_of":"2020-01-02"}`)).Text("session_id")
		env.MustRun(t, "call", "session_context")
		if bars := asReply(env.MustRun(t, "call", "market_get_ohlcv", `{"symbol":"A"}`, "--session", past)); bars.Number("count") != 2 {
			t.Errorf("%s", bars.Body)
		}
	})
}

func TestDemoKeepsSyntheticPricesApartAndRunsTwice(t *testing.T) {
	localAndRemote(t, func(t *testing.T, env apptest.Env) {
		dir := t.TempDir()
		for range 2 {
			if out := env.MustRun(t, "demo", "--out", dir); !strings.Contains(out, "synthetic_data") || !strings.Contains(out, "rotation, version 1") {
				t.Fatal(out)
			}
		}
		if files, _ := os.ReadDir(dir); len(files) != 8 {
			t.Errorf("files = %v", files)
		}
		if count := asReply(env.MustRun(t, "call", "session_context")).Number("symbol_count"); count != 0 {
			t.Errorf("the default workspace holds %v symbols", count)
		}
	})
}

func TestDemoOnRealPrices(t *testing.T) {
	out := apptest.NewEnv(t, "").MustRun(t, "demo", testenv.Shared(t, "data/prices/clean/AAPL.csv"), "--out", t.TempDir())
	if !strings.Contains(out, "8,211,639") || !strings.Contains(out, "Verified") {
		t.Error(out)
	}
}

func TestDemoExplainsABadFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "A.csv")
	if err := os.WriteFile(path, []byte(strings.Replace(apptest.Prices(5, 10), "2020-01-03,", "2020-01-03,x", 1)), 0o600); err != nil {
		t.Fatal(err)
	}
	if out := apptest.NewEnv(t, "").Run(t, "demo", path); out.Status != 1 || !strings.Contains(out.Stderr, "Line 4") {
		t.Errorf("%+v", out)
	}
}

func TestOperatorCommands(t *testing.T) {
	apptest.EachDatabase(t, func(t *testing.T, app *apptest.App) {
		app.MustRun(t, "orgs", "create", "Acme")
		app.MustRun(t, "call", "create_workspace", `{"name":"desk"}`, "--org", "acme")
		created := asReply(app.MustRun(t, "keys", "create", "--org", "acme", "--role", "service", "--workspaces", "desk", "--trade", "--expires", "30d", "--json"))
		c := &apptest.Client{URL: app.URL, Key: created.Text("key")}
		if got := c.Call(t, "list_runs", nil).Text("workspace_id"); got != created.Text("workspaces.0") || created.Get("platform") != false {
			t.Errorf("served from %s with %s", got, created.Body)
		}
		app.MustRun(t, "keys", "revoke", created.Text("key_id"))
		if list := app.MustRun(t, "keys", "list", "--org", "acme"); !strings.Contains(list, "revoked") || strings.Contains(list, c.Key) {
			t.Error(list)
		}
		if trail := app.MustRun(t, "audit", "export", "--bodies"); !strings.Contains(trail, "keys.revoke") || strings.Contains(trail, c.Key) {
			t.Error(trail)
		}
		for command, want := range map[string]string{
			"orgs create acme": "exists", "orgs create a/b": "cannot name", "orgs quota acme runs=1": "runs_per_day", "orgs quota acme documents=-1": "whole number",
			"orgs freeze nobody": "no organisation", "keys create --role boss": "analyst", "keys create --expires 2001-01-01": "past",
			"keys create --expires soon": "90d", "keys create --workspaces desk": "no workspace", "keys revoke key_1": "no such", "keys destroy": "unknown command",
			"keys create --workspaces=": "is empty", "keys create --documents=": "is empty", "keys create --expires=": "is empty", `call list_strategies {"cursor":"2"}`: "invalid_cursor",
		} {
			if out := app.Run(t, strings.Fields(command)...); out.Status != 1 || !strings.Contains(out.Stderr+out.Stdout, want) {
				t.Errorf("%s: %+v", command, out)
			}
		}
		if out := app.With("ASSAY_URL", app.URL).Run(t, "keys", "create"); out.Status != 1 || !strings.Contains(out.Stderr, "ASSAY_URL") {
			t.Errorf("%+v", out)
		}
	})
}

func TestVersionAndCompletion(t *testing.T) {
	env := apptest.NewEnv(t, "")
	for command, want := range map[string]string{"version": "assay 0.", "completion zsh": "#compdef assay", "__complete call get_art": "get_artifact"} {
		if out := env.MustRun(t, strings.Fields(command)...); !strings.Contains(out, want) {
			t.Errorf("%s: %s", command, out)
		}
	}
}

func TestWrongSettingsStopEveryCommandButHelp(t *testing.T) {
	env := apptest.NewEnv(t, "", "ASSAY_RATE_LIMIT", "many")
	for _, args := range [][]string{{"--help"}, {"help", "serve"}, {"keys", "create", "--help"}, {"version"}} {
		env.MustRun(t, args...)
	}
	for _, args := range [][]string{{"serve"}, {"keys", "list"}, {"connect", "claude-code"}, {"demo"}, {"restore", "none"}} {
		if out := env.Run(t, args...); out.Status != 1 || !strings.Contains(out.Stderr, "ASSAY_RATE_LIMIT") {
			t.Errorf("%v: %+v", args, out)
		}
	}
}

func TestACommandRefusesWhatItWouldOtherwisePassOver(t *testing.T) {
	app := apptest.New(t)
	remote := app.With("ASSAY_URL", app.URL, "ASSAY_API_KEY", app.As(t, "acme").Key)
	remote.MustRun(t, "call", "list_runs", "--org", "Acme")
	for want, out := range map[string]apptest.Output{
		"is a key of acme":            remote.Run(t, "halt", "--org", "globex"),
		"--allow is empty":            app.Run(t, "accounts", "create", "a", "--allow", ""),
		"max_daily_loss has no value": app.Run(t, "accounts", "create", "a", "--limit", "max_daily_loss="),
	} {
		if out.Status != 1 || !strings.Contains(out.Stderr, want) {
			t.Errorf("wanted %q, got %+v", want, out)
		}
	}
}
