package door

import (
	"context"
	"net/http"
	"time"
)

// Close refuses new calls, while the server drains.
func (d *Door) Close() { d.closed.Store(true) }

// Closed reports whether the server is draining.
func (d *Door) Closed() bool { return d.closed.Load() }

// UntilClosed returns a context that also ends when the server begins to drain,
// for a request that only waits and would otherwise hold the server up.
func (d *Door) UntilClosed(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	go func() {
		defer cancel()
		for ctx.Err() == nil && !d.Closed() {
			time.Sleep(50 * time.Millisecond)
		}
	}()
	return ctx, cancel
}

// Track counts a handler's requests in flight, for Drain, and answers CORS preflights.
func (d *Door) Track(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		d.inFlight.Add(1)
		defer d.inFlight.Add(-1)
		if !d.share(w, r) {
			next.ServeHTTP(w, r)
		}
	})
}

// InFlight returns the number of requests being served.
func (d *Door) InFlight() int64 { return d.inFlight.Load() }

// Drain waits up to limit for the requests in flight, and reports whether all have ended.
func (d *Door) Drain(limit time.Duration) bool {
	for deadline := time.Now().Add(limit); d.InFlight() > 0; time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}
