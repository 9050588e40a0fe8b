package fetch

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"assay/internal/platform/fault"
	"assay/internal/platform/lazy"
	"assay/internal/platform/outbound"
	"assay/internal/platform/verb"
)

func (t *try) request(ctx context.Context, step step, s scope) (any, error) {
	if t.requests >= MaxRequests {
		return nil, errTooManyRequests
	}
	request, err := t.build(ctx, step, s)
	if err != nil {
		return nil, err
	}
	response, err := t.send(ctx, request, step.Handshake)
	if t.requests++; t.Report != nil {
		t.Report(t.requests, max(t.requests, t.expected))
	}
	if err != nil {
		return nil, err
	}
	receipt := *response
	receipt.Body = nil
	t.own, t.result.Replies = append(t.own, &receipt), append(t.result.Replies, &receipt)
	value, err := decode(ctx, response.Body, step.Format, step.Zipped)
	if err != nil {
		return nil, (&outbound.Failure{Kind: outbound.Broken, Cause: fmt.Sprintf("sent %.300s", err)}).Refusal(request.Provider)
	}
	return value, nil
}

// pathSegment escapes a value so that it cannot leave its place in a path.
func pathSegment(text string) string {
	if strings.Trim(text, ".") == "" {
		return strings.ReplaceAll(text, ".", "%252E")
	}
	return url.PathEscape(text)
}

func verbatim(text string) string { return text }

func (t *try) plain(target string, age time.Duration) outbound.Request {
	return outbound.Request{Provider: &t.source.provider.Provider, URL: target, Header: map[string]string{}, MaxAge: age, Org: t.Org, Guarded: t.program.Published}
}

func (t *try) build(ctx context.Context, step step, s scope) (outbound.Request, error) {
	target, whole, err := step.url.fill(ctx, s, pathSegment)
	request := t.plain(target, t.program.MaxAge())
	request.Judge = func(response *outbound.Response) *outbound.Failure { return t.judge(ctx, response, s) }
	if err == nil && !whole {
		err = errors.New("a value in its URL is null")
	}
	if err != nil {
		return request, err
	}
	// A parameter or a header with a null in it is left out.
	query := url.Values{}
	for _, part := range []struct {
		templates map[string]template
		set       func(name, value string)
	}{{step.query, query.Set}, {step.headers, func(name, value string) { request.Header[name] = value }}} {
		for name, t := range part.templates {
			value, whole, err := t.fill(ctx, s, verbatim)
			if err != nil {
				return request, err
			}
			if whole {
				part.set(name, value)
			}
		}
	}
	if len(query) > 0 {
		request.URL += "?" + strings.ReplaceAll(query.Encode(), "+", "%20")
	}
	if step.body != nil {
		body, err := step.body.first(ctx, s.input, s)
		if err != nil {
			return request, err
		}
		request.Method = http.MethodPost
		request.Body, err = verb.Marshal(body)
		return request, err
	}
	return request, nil
}

// judgedBytes bounds the replies that are searched for an error message. No error is longer.
const judgedBytes = 64 << 10

var kinds = map[any]outbound.Kind{"limited": outbound.Limited, "denied": outbound.Denied, "missing": outbound.Missing, "down": outbound.Down}

// judge asks the provider's error expression about a reply. One that fails on it has found no error.
func (t *try) judge(ctx context.Context, response *outbound.Response, s scope) *outbound.Failure {
	if t.source.errors == nil || len(response.Body) > judgedBytes {
		return nil
	}
	var decoded any
	_ = json.Unmarshal(response.Body, &decoded) // It stays null for anything else.
	found, _ := t.source.errors.first(ctx, map[string]any{"status": response.Status, "text": string(response.Body), "json": decoded}, s)
	if !truthy(found) {
		return nil
	}
	var failure outbound.Failure
	if object, ok := found.(map[string]any); ok {
		found, failure.Kind = object["message"], kinds[object["kind"]]
	}
	failure.Cause = fmt.Sprintf("saying %.300q", fmt.Sprint(found))
	if response.Status/100 == 2 {
		failure.Cause = "reported an error, " + failure.Cause
	}
	return &failure
}

// handshakeAge is how long a cookie and its token are reused.
const handshakeAge = time.Hour

var tokenPattern = lazy.Regexp(`^[^\s<>{}]{1,200}$`)

func (t *try) send(ctx context.Context, request outbound.Request, handshake bool) (*outbound.Response, error) {
	if !handshake {
		return t.Client.Do(ctx, request)
	}
	response, err := t.shaken(ctx, request, handshakeAge)
	if fault.Code(err) == string(outbound.Denied) {
		return t.shaken(ctx, request, time.Nanosecond)
	}
	return response, err
}

// shaken sends a request with a cookie and a token of at most some age. Where
// those cannot be had it goes without, and the provider's answer says what is wrong.
func (t *try) shaken(ctx context.Context, request outbound.Request, age time.Duration) (*outbound.Response, error) {
	handshake := t.source.provider.Handshake
	first := t.plain(handshake.CookieURL, age)
	first.AnyStatus = true
	second := t.plain(handshake.TokenURL, age)
	if response, err := t.Client.Do(ctx, first); err == nil {
		var pairs []string
		for _, cookie := range (&http.Response{Header: response.Header}).Cookies() {
			pairs = append(pairs, cookie.Name+"="+cookie.Value)
		}
		second.Header["Cookie"] = strings.Join(pairs, "; ")
	}
	if response, err := t.Client.Do(ctx, second); err == nil && tokenPattern().Match(response.Body) {
		request.Header["Cookie"] = second.Header["Cookie"]
		request.Private = url.Values{handshake.Query: {string(response.Body)}}
	}
	return t.Client.Do(ctx, request)
}
