package door

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"sync"
	"time"

	"assay/internal/platform/dispatch"
	"assay/internal/platform/fault"
	"assay/internal/platform/verb"
)

// Limits on what one process takes on at once. One credential may have three quarters of each.
const (
	// MaxRequests bounds the requests being served, those that only wait too.
	MaxRequests = 512
	// MaxHeldBytes bounds their bodies together. One above MaxBodyBytes is streamed or refused, and counts for little.
	MaxHeldBytes  = 64 << 20
	streamedBytes = 256 << 10
	// spareRequests is the size of each lane that is kept for when those are reached.
	spareRequests = 64
	// urgentBytes is the largest body in a spare lane, and urgentPatience how long it may take to arrive.
	urgentBytes    = 8 << 10
	urgentPatience = time.Second
)

// load is what is being served, in all and for each credential.
type load struct {
	mu           sync.Mutex
	all          usage
	byCredential map[string]usage
}

type usage struct{ requests, bytes int64 }

// within reports whether a request fits in so many quarters of the limits. A lone body always does, whatever the setting allows.
func (u usage) within(quarters, bytes int64) bool {
	return u.requests < MaxRequests*quarters/4 && (u.bytes == 0 || bytes <= urgentBytes || u.bytes+bytes <= MaxHeldBytes*quarters/4)
}

func (l *load) enter(credential string, bytes int64) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	own := l.byCredential[credential]
	if !l.all.within(4, bytes) || !own.within(3, bytes) {
		return false
	}
	l.all, l.byCredential[credential] = usage{l.all.requests + 1, l.all.bytes + bytes}, usage{own.requests + 1, own.bytes + bytes}
	return true
}

func (l *load) leave(credential string, bytes int64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.all = usage{l.all.requests - 1, l.all.bytes - bytes}
	if own := l.byCredential[credential]; own.requests == 1 {
		delete(l.byCredential, credential)
	} else {
		l.byCredential[credential] = usage{own.requests - 1, own.bytes - bytes}
	}
}

// lane bounds a kind of work without making any wait.
type lane chan struct{}

// try calls do if there is room, and reports whether there was.
func (l lane) try(do func()) bool {
	select {
	case l <- struct{}{}:
		defer func() { <-l }()
		do()
		return true
	default:
		return false
	}
}

var errOverloaded = func() *fault.Error {
	refusal := fault.Unavailable("overloaded", "The server has as many requests as it can take; nothing was done. Try again shortly. Cancels and halts still get through.")
	refusal.RetryAfter = time.Second
	return refusal
}()

// Shed refuses at once the requests that would overload the process. Those that
// stop something have a lane of their own, and so have the console and the probes.
func (d *Door) Shed(next http.Handler) http.Handler {
	served := &load{byCredential: map[string]usage{}}
	urgent, pages, recording := make(lane, spareRequests), make(lane, spareRequests), make(lane, spareRequests)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		credential, size := presentedKey(r.Header), r.ContentLength
		if size < 0 {
			size = d.MaxBodyBytes
		} else if size > d.MaxBodyBytes {
			size = streamedBytes
		}
		if served.enter(credential, size) {
			defer served.leave(credential, size)
			next.ServeHTTP(w, r)
			return
		}
		var spare lane
		switch path := r.URL.Path; {
		case size > urgentBytes:
		case d.isUrgent(w, r):
			spare = urgent
		case path != "/mcp" && path != "/sse" && !strings.HasPrefix(path, "/v1/"):
			spare = pages
		}
		if spare.try(func() { next.ServeHTTP(w, r) }) {
			return
		}
		// Its credential has not been checked, and its path may hold a link's secret.
		visit := d.Visit(w, r, verb.REST, "", "/")
		visit.Send(0, dispatch.Refused(errOverloaded))
		// The answer does not wait for a database that may be the very cause. Past its lane, a flood goes uncounted.
		_ = http.NewResponseController(w).Flush() // A client that has gone cannot be told.
		recording.try(func() { visit.Record(errOverloaded) })
	})
}

// isUrgent reports whether a small request calls a verb that stops something.
func (d *Door) isUrgent(w http.ResponseWriter, r *http.Request) bool {
	name, named := strings.CutPrefix(r.URL.Path, "/v1/public/")
	if r.URL.Path == "/mcp" {
		control := http.NewResponseController(w)
		_ = control.SetReadDeadline(time.Now().Add(urgentPatience)) // It fails only on a closed connection, as the read then will.
		body, err := io.ReadAll(r.Body)
		var message struct{ Params struct{ Name string } }
		if named = err == nil && json.Unmarshal(body, &message) == nil; named {
			_ = control.SetReadDeadline(time.Time{})
			name, r.Body = message.Params.Name, io.NopCloser(bytes.NewReader(body))
		}
	}
	for _, v := range d.Dispatcher.Verbs() {
		if named && v.Urgent && (v.Name == name || v.Tool() == name) {
			return true
		}
	}
	return false
}
