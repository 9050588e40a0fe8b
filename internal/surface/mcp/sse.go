package mcp

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"sync"
	"time"

	"assay/internal/platform/access"
	"assay/internal/platform/dispatch"
	"assay/internal/platform/fault"
	"assay/internal/platform/verb"
	"assay/internal/surface/door"
)

const (
	// MaxStreams bounds the /sse streams that one credential holds open in one process.
	MaxStreams = 20
	// keepAlive is the longest that a stream stays silent, so that proxies keep it open.
	keepAlive = 15 * time.Second
)

// streams serves the HTTP+SSE transport of 2024-11-05. A stream is a session
// like one over stdio: posted messages are its input, and events its output.
type streams struct {
	server *Server
	door   *door.Door

	mu   sync.Mutex
	open map[string]*stream
}

type stream struct {
	caller *access.Caller
	peer   *peer
	input  *io.PipeWriter
}

// SSEHandler serves /sse: GET opens a stream, and POST sends it a message. Both must reach the same process.
func (s *Server) SSEHandler(d *door.Door) http.Handler {
	all := &streams{server: s, door: d, open: map[string]*stream{}}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		visit := d.Visit(w, r, verb.MCP, "", "/sse")
		switch {
		case !visit.Pass(visit.URL, visit.Site, visit.Open, visit.Key, func() error { return visit.Method(http.MethodGet, http.MethodPost) }):
		case r.Method == http.MethodGet:
			all.listen(w, r, visit)
		default:
			all.post(w, r, visit)
		}
	})
}

func (a *streams) add(id string, added *stream) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	held := 0
	for _, other := range a.open {
		if other.caller.Owner() == added.caller.Owner() {
			held++
		}
	}
	if held >= MaxStreams {
		return fault.New(http.StatusTooManyRequests, "too_many_streams", "A credential may hold %d streams open; close one first.", MaxStreams)
	}
	a.open[id] = added
	return nil
}

func (a *streams) remove(id string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	delete(a.open, id)
}

func (a *streams) listen(w http.ResponseWriter, r *http.Request, visit *door.Visit) {
	id := rand.Text()
	messages, input := io.Pipe()
	defer messages.Close()
	p := &peer{request: func(ctx context.Context) (request dispatch.Request, err error) {
		request = visit.Request(nil, nil)
		request.RequestID = "" // Each call has one of its own.
		request.Caller, err = visit.Current(ctx)
		return request, err
	}}
	if !visit.Pass(func() error { return a.server.narrow(r.Context(), p, visit) }, func() error { return a.add(id, &stream{visit.Caller, p, input}) }) {
		return
	}
	defer a.remove(id)
	ctx, stop := visit.WhileValid()
	defer stop()
	ctx, stop = a.door.UntilClosed(ctx)
	defer stop()
	p.valid = ctx

	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("X-Accel-Buffering", "no")
	answers, output := io.Pipe()
	defer context.AfterFunc(ctx, func() { answers.Close() })()
	go func() {
		output.CloseWithError(a.server.serveLines(ctx, messages, events{output}, a.door.MaxBodyBytes, p))
	}()
	go func() {
		for text := "event: endpoint\ndata: /sse?stream=" + id + "\n\n"; ctx.Err() == nil; text = ": waiting\n\n" {
			_, _ = io.WriteString(output, text) // A closed pipe means that the stream has ended.
			select {
			case <-ctx.Done():
			case <-time.After(keepAlive):
			}
		}
	}()
	_, _ = io.Copy(flusher{door.PatientWriter{ResponseWriter: w}}, answers) // However it ends, the stream is over.
	answers.Close()
}

// events frames each line that a session writes as one event.
type events struct{ out io.Writer }

func (e events) Write(line []byte) (int, error) {
	_, err := fmt.Fprintf(e.out, "event: message\ndata: %s\n", line)
	return len(line), err
}

type flusher struct{ out door.PatientWriter }

func (f flusher) Write(p []byte) (int, error) {
	defer f.out.Flush()
	return f.out.Write(p)
}

// find returns a stream only to the credential that opened it, holding no less than it did then.
func (a *streams) find(id string, caller *access.Caller) (*stream, error) {
	if id == "" {
		// This is how a client that tries the newer transport first learns to fall back.
		return nil, fault.New(http.StatusMethodNotAllowed, "method_not_allowed", "GET /sse opens a stream and names the address to post to. Newer clients use /mcp.")
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	found := a.open[id]
	if found == nil || found.caller.Org != caller.Org || found.caller.Owner() != caller.Owner() ||
		slices.ContainsFunc(found.caller.Scopes, func(scope access.Scope) bool { return !caller.Has(scope) }) {
		return nil, fault.NotFound("This credential has no such stream in this process. Open one again; behind a load balancer, /sse needs affinity.")
	}
	return found, nil
}

func (a *streams) post(w http.ResponseWriter, r *http.Request, visit *door.Visit) {
	to, missing := a.find(visit.Query.Get("stream"), visit.Caller)
	if !visit.Pass(func() error { return missing }, visit.Read) {
		return
	}
	var line bytes.Buffer
	if json.Compact(&line, visit.Body) != nil {
		visit.Write(http.StatusBadRequest, "application/json", parseError("The body is not valid JSON."))
		return
	}
	if message := peek(visit.Body); a.server.refuseScope(r.Context(), visit, to.peer, &message) {
		return
	}
	if _, err := to.input.Write(append(line.Bytes(), '\n')); err != nil {
		visit.Refuse(fault.NotFound("The stream has ended. Open another."))
		return
	}
	w.WriteHeader(http.StatusAccepted)
}
