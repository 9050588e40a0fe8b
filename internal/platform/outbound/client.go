// Package outbound is the one way out of Assay: every request to a provider
// goes through its rate limit, retries, cache, and limits of size, time and address.
package outbound

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"

	"assay/internal/platform/blob"
	"assay/internal/platform/fault"
	"assay/internal/platform/store"
)

// MaxBodyBytes bounds a reply, after decompression.
const MaxBodyBytes = 64 << 20

// Settings configure the client.
type Settings struct {
	// Lookup returns a provider's setting by its name.
	Lookup  func(name string) string
	Offline bool
	// Hosts are those that a Guarded request may reach, each with or without a port.
	Hosts []string
	// Timeout bounds one attempt, and Backoff is the wait before the first retry.
	Timeout, Backoff time.Duration
	UserAgent        string
}

// Client makes requests of providers.
type Client struct {
	db            *store.DB
	settings      Settings
	now           func() time.Time
	open, guarded http.RoundTripper
	cache         *cache
	flights       singleflight.Group
	// routes holds a pool of connections for each way out that an Attempt has taken.
	routes sync.Map
}

// New returns a client. Rates are kept in the database, so they hold across an install's processes.
func New(db *store.DB, settings Settings, now func() time.Time) *Client {
	c := &Client{db: db, settings: settings, now: now, cache: newCache()}
	c.open, c.guarded = http.DefaultTransport.(*http.Transport).Clone(), c.guardedTransport()
	return c
}

// Request is a request that is safe to repeat. Its URL holds no key.
type Request struct {
	Provider    *Provider
	Method, URL string
	Header      map[string]string
	Body        []byte
	// Private holds query parameters that are left out of Response.URL.
	Private url.Values
	// AnyStatus makes every answer a success, for a request made only for its headers.
	AnyStatus bool
	// MaxAge is how old a cached reply may be.
	MaxAge time.Duration
	// Org is the organisation that asks. A reply is shared only within it, since
	// a quick answer or an early FetchedAt would tell what another is researching.
	Org string
	// Guarded is true for a request of a published skill's, which reaches only Settings.Hosts.
	Guarded bool
	// Judge, if set, reads a reply of any status for the provider's own account of a failure.
	Judge func(*Response) *Failure
}

// Response is a provider's reply. It is shared, and must not be changed.
type Response struct {
	Status int
	Header http.Header
	Body   []byte
	// URL is the address asked, without any key.
	URL       string
	FetchedAt time.Time

	cacheKey string
}

// Lacks returns the setting without which a provider cannot be called, or "".
func (c *Client) Lacks(p *Provider) string {
	r, _ := c.route(p) // A malformed setting is reported when the provider is called.
	return r.lacks()
}

// Ready refuses a provider that cannot be called at all.
func (c *Client) Ready(p *Provider) error {
	_, err := c.ready(p)
	return err
}

func (c *Client) ready(p *Provider) (route, error) {
	r, err := c.route(p)
	switch {
	case err != nil:
		return r, err
	case c.settings.Offline:
		return r, fault.Unavailable("offline", "ASSAY_OFFLINE forbids fetching from %s. Import the data, or unset it.", p).With("provider", p.Name)
	case r.lacks() != "":
		return r, fault.Unavailable("provider_key_missing", "%s", strings.TrimSpace(fmt.Sprintf("%s needs %s to be set where Assay runs. %s", p, r.lacks(), p.Key.Hint))).
			With("provider", p.Name).With("setting", r.lacks())
	}
	return r, nil
}

// Do returns a successful reply, or a refusal that names the provider, the
// cause and the remedy. Callers who ask the same at once share one request.
func (c *Client) Do(ctx context.Context, request Request) (*Response, error) {
	r, err := c.ready(request.Provider)
	if err != nil {
		return nil, err
	}
	target, err := url.Parse(request.URL)
	if err != nil || target.Host == "" {
		return nil, fault.Invalid("invalid_url", "%s is not a URL.", fault.Quote(request.URL))
	}
	key := blob.Hash(fmt.Appendf(nil, "%q %t %q %q %q %q %q %q", request.Org, request.Guarded, r.Name, request.Method, request.URL, request.Private, request.Header, request.Body))
	for {
		if response := c.cache.get(key); response != nil && c.now().Sub(response.FetchedAt) < request.MaxAge {
			return response, nil
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case result := <-c.flights.DoChan(key, func() (any, error) { return c.fetch(ctx, &r, request, target, key) }):
			// The caller who led the request may have left, and then another leads.
			if result.Err != errLeft || ctx.Err() != nil { //nolint:errorlint // It is never wrapped.
				response, _ := result.Val.(*Response)
				return response, result.Err
			}
		}
	}
}

var errLeft = fmt.Errorf("the caller left: %w", context.Canceled)

func (c *Client) fetch(ctx context.Context, r *route, request Request, target *url.URL, key string) (*Response, error) {
	// A flight may have landed between the caller's look at the cache and this one's start.
	if response := c.cache.get(key); response != nil && c.now().Sub(response.FetchedAt) < request.MaxAge {
		return response, nil
	}
	response, err := c.retry(ctx, r, request, r.place(target))
	if ctx.Err() != nil {
		return nil, errLeft
	}
	if err != nil {
		return nil, err
	}
	if response.cacheKey = key; request.MaxAge > 0 {
		c.cache.put(key, response)
	}
	return response, nil
}

// Forget drops a reply from the cache, because it has turned out to be of no use.
func (c *Client) Forget(response *Response) { c.cache.remove(response.cacheKey) }

func misconfigured(format string, args ...any) error {
	return fault.Unavailable("provider_misconfigured", format, args...)
}
