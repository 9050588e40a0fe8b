package outbound

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"time"

	"assay/internal/platform/fault"
	"assay/internal/platform/store"
)

// Attempt is a request that must not be repeated, such as an order. It carries its own credentials.
type Attempt struct {
	// Who names the other side in messages.
	Who, Method, URL string
	Header           map[string]string
	Body             []byte
	// Proxy, if set, is the URL of a proxy to go through.
	Proxy string
	// Rates are kept across the install's processes. A reply of 429 pauses the first.
	Rates []Rate
	// Tenants marks an address that an organisation chose. It, or its proxy, may
	// lie inside the network only if the operator has listed it in BrokerHosts.
	Tenants bool
}

// NotSent is the error of an Attempt of which nothing reached the other side.
type NotSent struct{ Fault *fault.Error }

func (e *NotSent) Error() string { return e.Fault.Message }

// Unwrap returns the fault, so that a caller is shown it.
func (e *NotSent) Unwrap() error { return e.Fault }

// Once makes one request and returns its reply, whatever the status. It follows no redirect and
// never retries. After any error but a NotSent, the other side may have acted. No error holds the URL.
func (c *Client) Once(ctx context.Context, a Attempt) (*Response, error) {
	if c.settings.Offline {
		return nil, &NotSent{fault.Unavailable("offline", "ASSAY_OFFLINE forbids reaching %s; unset it.", a.Who)}
	}
	if err := c.await(ctx, a); err != nil {
		return nil, &NotSent{fault.From(err)}
	}
	ctx, cancel := context.WithTimeout(ctx, c.settings.Timeout)
	defer cancel()
	out, err := http.NewRequestWithContext(ctx, a.Method, a.URL, bytes.NewReader(a.Body))
	if err != nil {
		return nil, &NotSent{fault.Invalid("invalid_url", "The address of %s is not a URL.", a.Who)}
	}
	// net/http sends a request again only if it is idempotent, or if none of it was written.
	out.Header.Set("User-Agent", c.settings.UserAgent)
	for name, value := range a.Header {
		out.Header.Set(name, value)
	}
	in, err := c.transport(way{a.Proxy, a.Tenants}).RoundTrip(out)
	if err != nil {
		return nil, failed(a.Who, err)
	}
	defer in.Body.Close()
	body, err := io.ReadAll(io.LimitReader(in.Body, MaxBodyBytes+1))
	if err == nil && len(body) > MaxBodyBytes {
		err = fmt.Errorf("the reply is over %d MiB", MaxBodyBytes>>20)
	}
	if err != nil {
		return nil, failed(a.Who, err)
	}
	if wait := retryAfter(in.Header.Get("Retry-After"), c.now()); in.StatusCode == http.StatusTooManyRequests && len(a.Rates) > 0 {
		// The reply stands whether or not the pause could be stored.
		_ = c.pause(ctx, a.Rates[0].Name, max(wait, time.Second))
	}
	return &Response{Status: in.StatusCode, Header: in.Header, Body: body, FetchedAt: c.now()}, nil
}

func failed(who string, err error) error {
	if refusal, ok := errors.AsType[*fault.Error](err); ok {
		return &NotSent{refusal}
	}
	if op, ok := errors.AsType[*net.OpError](err); ok && (op.Op == "dial" || op.Op == "proxyconnect") {
		return &NotSent{fault.Unavailable("broker_unavailable", "%s could not be reached (%v).", who, op.Err)}
	}
	return fault.Unavailable("broker_unavailable", "%s did not answer (%v).", who, err)
}

// Reservation is a turn under some rates that has been taken ahead of its attempt. It serves once, and a nil one never.
type Reservation struct {
	rates []Rate
	turn  turn
}

// Reserve takes a turn in a transaction of the caller's, which spares the attempt that follows at
// once a commit of its own. It returns nil if the turn is too far off, which that attempt is then told.
func (c *Client) Reserve(ctx context.Context, tx *store.Tx, rates []Rate) (*Reservation, error) {
	next, given, err := c.reserve(ctx, tx, rates)
	if !given {
		return nil, err
	}
	return &Reservation{rates, next}, nil
}

type reservationKey struct{}

// For returns a context whose first attempt under the same rates has the turn.
func (r *Reservation) For(ctx context.Context) context.Context {
	return context.WithValue(ctx, reservationKey{}, r)
}

// await takes a turn under each of an attempt's rates, and waits for the last of them.
func (c *Client) await(ctx context.Context, a Attempt) error {
	if err := ctx.Err(); err != nil || len(a.Rates) == 0 {
		return err
	}
	if r, _ := ctx.Value(reservationKey{}).(*Reservation); r != nil && slices.Equal(r.rates, a.Rates) {
		r.rates = nil
		return sleep(ctx, r.turn.after(c.now()))
	}
	return c.take(ctx, a.Rates, func(wait time.Duration, _ bool) error {
		limited := fault.New(http.StatusTooManyRequests, "broker_rate_limited", "%s allows no more requests for %s; try again then.", a.Who, wait.Round(time.Second))
		limited.RetryAfter = wait
		return limited
	})
}

// way is a route out of the network.
type way struct {
	proxy   string
	tenants bool
}

func (c *Client) transport(w way) http.RoundTripper {
	if known, ok := c.routes.Load(w); ok {
		return known.(http.RoundTripper)
	}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	if w.tenants {
		transport = checkedTransport(c.brokerReachable)
	}
	if w.proxy != "" {
		transport.Proxy = func(*http.Request) (*url.URL, error) { return url.Parse(w.proxy) }
	}
	known, _ := c.routes.LoadOrStore(w, transport)
	return known.(http.RoundTripper)
}
