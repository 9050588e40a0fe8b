// Package skilltest runs skills against a loopback server that stands in for every provider.
package skilltest

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"assay/internal/app"
	"assay/internal/apptest"
	"assay/internal/research/skill/catalogue"
	"assay/internal/testenv"
)

// Key is every provider's key.
const Key = "key-for-tests"

// Request is what the stand-in was sent.
type Request struct {
	Method, Path, Body string
	Query              url.Values
	Header             http.Header
}

// World is a server whose providers all lead to the stand-in, and an analyst's MCP client.
type World struct {
	*apptest.App
	Client *apptest.Client
	// Provider is the stand-in's origin.
	Provider string

	mu       sync.Mutex
	routes   []route
	requests []Request
}

type route struct {
	path    string
	handler http.HandlerFunc
}

// New starts a world on SQLite. Overrides are pairs of a setting's name and its value.
func New(t testing.TB, overrides ...string) *World { return On(t, "", overrides...) }

// On is New on PostgreSQL, if a URL is given.
func On(t testing.TB, postgresURL string, overrides ...string) *World {
	t.Helper()
	w := new(World)
	server := httptest.NewServer(http.HandlerFunc(w.serve))
	t.Cleanup(server.Close)
	w.Provider = server.URL
	env := apptest.NewEnv(t, postgresURL, "ASSAY_OFFLINE", "false", "ASSAY_SKILL_HOSTS", server.Listener.Addr().String())
	for _, provider := range catalogue.Providers() {
		env = env.With(provider.Setting("URL"), server.URL, provider.Setting("KEY"), Key, provider.Setting("RATE"), "100000/s")
	}
	w.App = apptest.Start(t, env.With(overrides...), func(s *app.Settings) { s.Outbound.Backoff = time.Millisecond })
	w.Client = w.As(t, "local")
	return w
}

func (w *World) serve(out http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body) // A request that breaks off fails its test by itself.
	r.Body = io.NopCloser(bytes.NewReader(body))
	w.mu.Lock()
	w.requests = append(w.requests, Request{Method: r.Method, Path: r.URL.Path, Body: string(body), Query: r.URL.Query(), Header: r.Header})
	routes := w.routes
	w.mu.Unlock()
	for _, route := range slices.Backward(routes) {
		if strings.HasSuffix(r.URL.Path, route.path) {
			route.handler(out, r)
			return
		}
	}
	http.NotFound(out, r)
}

// Handle answers the paths that end so. A later route wins, and any other path is 404.
func (w *World) Handle(path string, handler http.HandlerFunc) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.routes = append(w.routes, route{path, handler})
}

// Answer answers a path with a status and a body.
func (w *World) Answer(path string, status int, body string) {
	w.Handle(path, func(out http.ResponseWriter, _ *http.Request) {
		out.WriteHeader(status)
		_, _ = io.WriteString(out, body) // A client that has gone has failed its test.
	})
}

// Replay answers a path with a recording, such as "fred/observations_GDP.json".
func (w *World) Replay(t testing.TB, path, recording string) {
	t.Helper()
	w.Answer(path, http.StatusOK, Recording(t, recording))
}

// Recording returns a provider's recorded reply, unpacked.
func Recording(t testing.TB, name string) string {
	t.Helper()
	data, err := os.ReadFile(testenv.Shared(t, "data/providers/"+name))
	if err == nil && strings.HasSuffix(name, ".gz") {
		var packed io.Reader
		if packed, err = gzip.NewReader(bytes.NewReader(data)); err == nil {
			data, err = io.ReadAll(packed)
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// Sent returns the requests so far to paths that end so.
func (w *World) Sent(path string) []Request {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(w.requests), func(r Request) bool { return !strings.HasSuffix(r.Path, path) })
}

// Expect requires the last request to a path to have had some query parameters, given as pairs, and returns it.
func (w *World) Expect(t testing.TB, path string, pairs ...string) Request {
	t.Helper()
	sent := w.Sent(path)
	if len(sent) == 0 {
		t.Fatalf("no request to %s among %v", path, w.Sent(""))
	}
	last := sent[len(sent)-1]
	for i := 0; i < len(pairs); i += 2 {
		if got := last.Query.Get(pairs[i]); got != pairs[i+1] {
			t.Errorf("%s was sent %s=%q, want %q", path, pairs[i], got, pairs[i+1])
		}
	}
	return last
}

// Result is a run that succeeded. Its paths begin at the run's result.
type Result struct {
	apptest.Reply
	// Rows are all of the dataset's, up to 10,000.
	Rows []map[string]any
}

// Run runs a skill that must succeed.
func (w *World) Run(t testing.TB, id string, input apptest.Args) Result {
	t.Helper()
	reply := w.Client.Call(t, "run_skill", apptest.Args{"skill_id": id, "input": input})
	if reply.Text("state") != "succeeded" || len(reply.Body) > 16_000 || strings.Contains(string(reply.Body), Key) {
		t.Fatalf("%s: %d bytes: %.2000s", id, len(reply.Body), reply.Body)
	}
	var ran struct{ Result json.RawMessage }
	reply.Into(t, &ran)
	result := Result{Reply: apptest.Reply{Status: reply.Status, Body: ran.Result}}
	var all struct{ Rows []map[string]any }
	w.Client.Call(t, "get_dataset", apptest.Args{"dataset_id": reply.Text("dataset_id"), "limit": 10_000}).Into(t, &all)
	result.Rows = all.Rows
	return result
}

// Has requires a row with all these values. Numbers agree to nine digits.
func (r Result) Has(t testing.TB, want apptest.Args) {
	t.Helper()
	nearest, most := map[string]any{}, -1
	for _, row := range r.Rows {
		agreed := 0
		for name, value := range want {
			if got, ok := row[name]; ok && same(got, value) {
				agreed++
			}
		}
		if agreed == len(want) {
			return
		}
		if agreed > most {
			nearest, most = row, agreed
		}
	}
	t.Errorf("%s: none of %d rows has\n%v\nthe nearest is\n%v", r.Text("skill_id"), len(r.Rows), want, nearest)
}

func same(got, want any) bool {
	if n, ok := want.(int); ok {
		want = float64(n)
	}
	a, isNumber := got.(float64)
	b, wantsNumber := want.(float64)
	return got == want || isNumber && wantsNumber && math.Abs(a-b) <= 1e-9*math.Abs(b)
}

// Fails runs a skill that must be refused or fail, with a type and a message that has some words.
func (w *World) Fails(t testing.TB, id string, input apptest.Args, code string, words ...string) {
	t.Helper()
	reply, at := w.Client.Try(t, "run_skill", apptest.Args{"skill_id": id, "input": input}), "detail"
	if reply.Text("state") == "failed" {
		at = "error"
	}
	message := reply.Text(at + ".message")
	if reply.Text(at+".type") != code || reply.Get("dataset_id") != nil || strings.Contains(message, Key) ||
		slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(message, word) }) {
		t.Errorf("%s: got %.1000s\nwant %s with %q", id, reply.Body, code, words)
	}
}
