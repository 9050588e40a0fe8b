// Package apptest runs the whole product for a test: a real database, a real
// server on loopback, and the real command.
package apptest

import (
	"bytes"
	"context"
	"log/slog"
	"maps"
	"net"
	"os"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"assay/internal/app"
	"assay/internal/testenv"
)

// asCommand makes a test binary behave as the assay command, so that tests of
// real processes need no second build.
const asCommand = "ASSAY_TEST_AS_COMMAND"

func init() {
	if os.Getenv(asCommand) != "" {
		os.Exit(app.Main())
	}
}

// Env is a set of settings, by their names in the environment.
type Env map[string]string

// NewEnv returns the settings of a new install, on PostgreSQL if a URL is
// given. It is offline, so that no test reaches a real provider. Overrides are pairs of a name and a value.
func NewEnv(t testing.TB, postgresURL string, overrides ...string) Env {
	env := Env{"ASSAY_DATA_DIR": t.TempDir(), "ASSAY_MCP_TOOLS": "all", "ASSAY_RATE_LIMIT": "0", "ASSAY_OFFLINE": "true"}
	if postgresURL != "" {
		env["ASSAY_DATABASE_URL"], env["ASSAY_SECRET_KEY"] = postgresURL, "a secret for tests alone"
	}
	return env.With(overrides...)
}

// With returns a copy with pairs of a name and a value set.
func (e Env) With(pairs ...string) Env {
	out := maps.Clone(e)
	for i := 0; i < len(pairs); i += 2 {
		out[pairs[i]] = pairs[i+1]
	}
	return out
}

// Output is what a command did.
type Output struct {
	Status         int
	Stdout, Stderr string
}

// Run runs the assay command in this process.
func (e Env) Run(t testing.TB, args ...string) Output { return e.Pipe(t, "", args...) }

// Pipe is Run with standard input.
func (e Env) Pipe(t testing.TB, input string, args ...string) Output {
	var stdout, stderr Buffer
	status := app.Run(t.Context(), args, func(name string) string { return e[name] }, strings.NewReader(input), &stdout, &stderr)
	return Output{Status: status, Stdout: stdout.String(), Stderr: stderr.String()}
}

// MustRun is Run for a command that must succeed. It returns standard output.
func (e Env) MustRun(t testing.TB, args ...string) string {
	t.Helper()
	output := e.Run(t, args...)
	if output.Status != 0 {
		t.Fatalf("assay %s: status %d\n%s%s", strings.Join(args, " "), output.Status, output.Stdout, output.Stderr)
	}
	return output.Stdout
}

// Environ returns the environment of a process in which the test binary is the assay command.
func (e Env) Environ() []string {
	environ := []string{asCommand + "=1", "PATH=" + os.Getenv("PATH")}
	for name, value := range e {
		environ = append(environ, name+"="+value)
	}
	return environ
}

// Command returns the assay command as a process of its own, which is killed when the test ends.
func (e Env) Command(t testing.TB, args ...string) *exec.Cmd {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), self, args...)
	cmd.Env = e.Environ()
	return cmd
}

// App is a running server.
type App struct {
	*app.App
	Env
	// URL is the origin in links, and Address the one listened on. They differ under ASSAY_PUBLIC_URL.
	URL, Address string
	// Log is what the server has logged.
	Log *Buffer
	// Stop drains the server and closes it. The end of the test does so too.
	Stop func()

	ahead atomic.Int64
}

// New starts a server on a new SQLite install. Overrides are pairs of a setting's name and its value.
func New(t testing.TB, overrides ...string) *App { return Start(t, NewEnv(t, "", overrides...)) }

// EachDatabase runs a test against a new server on each database.
func EachDatabase(t *testing.T, test func(t *testing.T, app *App), overrides ...string) {
	t.Helper()
	testenv.EachDatabase(t, func(t *testing.T, postgresURL string) { test(t, Start(t, NewEnv(t, postgresURL, overrides...))) })
}

// Start starts a server with some settings. Several may share one install.
// Adjustments change what the environment cannot.
func Start(t testing.TB, env Env, adjustments ...func(*app.Settings)) *App {
	t.Helper()
	return StartOn(t, Listen(t), env, adjustments...)
}

// Listen takes a free port on loopback, for a server whose settings must name it.
func Listen(t testing.TB) net.Listener {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	return listener
}

// StartOn is Start on a given port.
func StartOn(t testing.TB, listener net.Listener, env Env, adjustments ...func(*app.Settings)) *App {
	t.Helper()
	settings, err := app.ReadSettings(func(name string) string { return env[name] })
	if err != nil {
		t.Fatal(err)
	}
	for _, adjust := range adjustments {
		adjust(&settings)
	}
	a := &App{Env: env, Address: "http://" + listener.Addr().String(), Log: new(Buffer)}
	log := slog.New(slog.NewJSONHandler(a.Log, &slog.HandlerOptions{Level: settings.LogLevel}))
	if a.App, err = app.Open(t.Context(), settings, log, a.Now); err != nil {
		t.Fatal(err)
	}

	ctx, cancel := context.WithCancel(context.Background())
	ready, ended := make(chan string, 1), make(chan error, 1)
	go func() {
		ended <- a.ServeOn(ctx, listener, "", func(url string) error { ready <- url; return nil })
		close(ready)
	}()
	a.Stop = sync.OnceFunc(func() {
		cancel()
		for _, err := range []error{<-ended, a.Close()} {
			if err != nil {
				t.Error(err)
			}
		}
		if t.Failed() {
			t.Log("the server's log:\n" + a.Log.String())
		}
	})
	t.Cleanup(a.Stop)
	if a.URL = <-ready; a.URL == "" {
		t.Fatal("the server did not start")
	}
	return a
}

// Now is the server's clock.
func (a *App) Now() time.Time { return time.Now().Add(time.Duration(a.ahead.Load())) }

// Advance moves the server's clock forward.
func (a *App) Advance(d time.Duration) { a.ahead.Add(int64(d)) }

// Buffer is a bytes.Buffer that is safe for concurrent use.
type Buffer struct {
	mu     sync.Mutex
	buffer bytes.Buffer
}

// Write implements io.Writer.
func (b *Buffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.Write(p)
}

func (b *Buffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.String()
}
