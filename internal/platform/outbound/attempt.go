package outbound

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"assay/internal/platform/access"
	"assay/internal/platform/fault"
)

const (
	// Attempts is how often a request is tried while its failure may pass.
	Attempts     = 3
	maxRedirects = 5
)

func (c *Client) retry(ctx context.Context, r *route, request Request, target *url.URL) (*Response, error) {
	if err := c.allowed(r, request, target); err != nil {
		return nil, err
	}
	account := r.account(request)
	for attempt := 1; ; attempt++ {
		if err := c.pace(ctx, r, account); err != nil {
			return nil, err
		}
		response, err := c.attempt(ctx, r, request, target)
		if refusal, ok := errors.AsType[*fault.Error](err); ok {
			return nil, refusal
		}
		failure := c.judge(request, response, err)
		if failure == nil {
			return response, nil
		}
		if failure.RetryAfter > 0 {
			if err := c.pause(ctx, account, failure.RetryAfter); err != nil {
				return nil, err
			}
		}
		if attempt == Attempts || !failure.passing || failure.RetryAfter > MaxWait {
			failure.Cause = r.scrub(failure.Cause)
			return nil, failure.refusal(r)
		}
		if err := sleep(ctx, c.settings.Backoff<<(attempt-1)); err != nil {
			return nil, err
		}
	}
}

func (c *Client) attempt(ctx context.Context, r *route, request Request, target *url.URL) (*Response, error) {
	ctx, cancel := context.WithTimeout(ctx, c.settings.Timeout)
	defer cancel()
	out, err := http.NewRequestWithContext(ctx, cmp.Or(request.Method, http.MethodGet), target.String(), bytes.NewReader(request.Body))
	if err != nil {
		return nil, err
	}
	if request.Private != nil {
		out.URL.RawQuery = strings.TrimPrefix(out.URL.RawQuery+"&"+request.Private.Encode(), "&")
	}
	out.Header.Set("User-Agent", c.settings.UserAgent)
	if request.Body != nil {
		out.Header.Set("Content-Type", "application/json")
	}
	for _, headers := range []map[string]string{r.Headers, request.Header} {
		for name, value := range headers {
			out.Header.Set(name, value)
		}
	}
	transport := c.open
	if request.Guarded {
		transport = c.guarded
	}
	client := http.Client{Transport: keyed{r, transport}, CheckRedirect: func(next *http.Request, via []*http.Request) error {
		if len(via) > maxRedirects || !r.trusted(next.URL) && r.scrub(next.URL.String()) != next.URL.String() {
			return http.ErrUseLastResponse
		}
		next.Header.Del("Referer")
		return c.allowed(r, request, next.URL)
	}}
	in, err := client.Do(out)
	if err != nil {
		return nil, err
	}
	defer in.Body.Close()
	body, err := io.ReadAll(io.LimitReader(in.Body, MaxBodyBytes+1))
	if err != nil {
		return nil, err
	}
	if len(body) > MaxBodyBytes {
		return nil, (&Failure{Kind: Broken, Cause: fmt.Sprintf("sent more than %d MiB, the limit", MaxBodyBytes>>20)}).refusal(r)
	}
	// Some providers quote the key back, in errors and in links to the next page.
	if r.key != "" {
		body = []byte(r.scrub(string(body)))
	}
	return &Response{Status: in.StatusCode, Header: in.Header, Body: body, URL: target.Redacted(), FetchedAt: c.now()}, nil
}

// minSecretBytes keeps a key so short that it occurs in data, such as "1", from corrupting that data.
const minSecretBytes = 8

func (r *route) scrub(text string) string {
	if len(r.key) < minSecretBytes {
		return text
	}
	return strings.NewReplacer(r.key, access.Redacted, url.QueryEscape(r.key), access.Redacted).Replace(text)
}

// keyed adds the key beneath the redirects, to each request for the provider's own host and to no other.
type keyed struct {
	*route
	next http.RoundTripper
}

func (k keyed) RoundTrip(request *http.Request) (*http.Response, error) {
	if k.Key == nil || k.key == "" || !k.trusted(request.URL) {
		return k.next.RoundTrip(request)
	}
	request = request.Clone(request.Context())
	switch {
	case k.Key.Header != "":
		request.Header.Set(k.Key.Header, k.Key.Prefix+k.key)
	case k.Key.Body != "":
		if err := addMember(request, k.Key.Body, k.key); err != nil {
			return nil, err
		}
	default:
		query := request.URL.Query()
		query.Set(k.Key.Query, k.key)
		request.URL.RawQuery = strings.ReplaceAll(query.Encode(), "+", "%20")
	}
	return k.next.RoundTrip(request)
}

// addMember adds to the JSON object that a request posts. One with no body goes as it is.
func addMember(request *http.Request, name, value string) error {
	if request.ContentLength == 0 {
		return nil
	}
	var members map[string]any
	decoder := json.NewDecoder(request.Body)
	decoder.UseNumber()
	if err := decoder.Decode(&members); err != nil || members == nil {
		return fault.Invalid("invalid_manifest", "The provider's key goes in the body, which must then be an object.")
	}
	members[name] = value
	body, err := json.Marshal(members)
	request.Body, request.ContentLength, request.GetBody = io.NopCloser(bytes.NewReader(body)), int64(len(body)), nil
	return err
}

func (c *Client) judge(request Request, response *Response, err error) *Failure {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		// A second wait as long would outlast the caller.
		return &Failure{Kind: Down, Cause: fmt.Sprintf("did not answer within %s", c.settings.Timeout)}
	case err != nil:
		return &Failure{Kind: Down, Cause: "could not be reached (" + err.Error() + ")", passing: true}
	case request.AnyStatus:
		return nil
	}
	failure := byStatus(response.Status)
	if request.Judge != nil {
		if own := request.Judge(response); own != nil {
			if failure == nil {
				failure = &Failure{Kind: Rejected}
			}
			failure.Kind, failure.Cause = cmp.Or(own.Kind, failure.Kind), strings.TrimSpace(failure.Cause+" "+own.Cause)
		}
	}
	if failure != nil && failure.passing {
		failure.RetryAfter = retryAfter(response.Header.Get("Retry-After"), c.now())
	}
	return failure
}

func retryAfter(header string, now time.Time) time.Duration {
	if seconds, err := strconv.ParseUint(header, 10, 31); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if at, err := http.ParseTime(header); err == nil {
		return max(0, at.Sub(now))
	}
	return 0
}
