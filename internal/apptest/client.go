package apptest

import (
	"bytes"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"assay/internal/platform/access"
	"assay/internal/platform/fault"
	"assay/internal/platform/identity"
	"assay/internal/platform/verb"
)

// Args is a call's arguments.
type Args = map[string]any

// Client calls a server with one key.
type Client struct {
	URL, Key, KeyID string
	// Surface is verb.MCP or verb.REST.
	Surface verb.Surface
	Header  http.Header
}

// As returns an MCP client with a new analyst key of an organisation, which it creates if need be.
func (a *App) As(t testing.TB, org string) *Client {
	t.Helper()
	return a.WithKey(t, identity.Key{Org: org, Role: access.Analyst})
}

// WithKey returns an MCP client with a new key as described.
func (a *App) WithKey(t testing.TB, key identity.Key) *Client {
	t.Helper()
	identities := a.Dispatcher().Identity
	if _, err := identities.CreateOrg(t.Context(), key.Org); err != nil {
		t.Fatal(err)
	}
	key, secret, err := identities.CreateKey(t.Context(), key)
	if err != nil {
		t.Fatal(err)
	}
	return &Client{URL: a.URL, Key: secret, KeyID: key.ID, Surface: verb.MCP}
}

// Over returns the same client on another surface.
func (c Client) Over(surface verb.Surface) *Client {
	c.Surface = surface
	return &c
}

// With returns the same client, sending one more header.
func (c Client) With(name, value string) *Client {
	header := http.Header{}
	maps.Copy(header, c.Header)
	header.Set(name, value)
	c.Header = header
	return &c
}

// Reply is a verb's answer, the same on every surface.
type Reply struct {
	Status int
	// Body is the verb's JSON, or {"detail": …}.
	Body   []byte
	Header http.Header
}

// direct follows no redirect, so that a test sees each.
var direct = &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

// Do sends a request with the client's key. The target is a path or a whole URL.
func (c *Client) Do(t testing.TB, method, target string, body any) Reply {
	t.Helper()
	if strings.HasPrefix(target, "/") {
		target = c.URL + target
	}
	request, err := http.NewRequestWithContext(t.Context(), method, target, bytes.NewReader(encode(t, body)))
	if err != nil {
		t.Fatal(err)
	}
	request.Header.Set("Content-Type", "application/json")
	if c.Key != "" {
		request.Header.Set("X-Api-Key", c.Key)
	}
	maps.Copy(request.Header, c.Header)
	if host := c.Header.Get("Host"); host != "" {
		request.Host = host
	}
	response, err := direct.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	reply := Reply{Status: response.StatusCode, Header: response.Header}
	if reply.Body, err = io.ReadAll(response.Body); err != nil {
		t.Fatal(err)
	}
	return reply
}

// encode passes text and bytes as they are, and anything else as JSON.
func encode(t testing.TB, body any) []byte {
	t.Helper()
	switch body := body.(type) {
	case nil:
		return nil
	case string:
		return []byte(body)
	case []byte:
		return body
	}
	encoded, err := json.Marshal(body)
	if err != nil {
		t.Fatal(err)
	}
	return encoded
}

// RPC sends one JSON-RPC request to /mcp.
func (c *Client) RPC(t testing.TB, method string, params any) Reply {
	t.Helper()
	return c.Do(t, http.MethodPost, "/mcp", Args{"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
}

// Try calls a verb and returns its reply, a refusal too. The arguments are Args, a struct, JSON text or nil.
func (c *Client) Try(t testing.TB, name string, arguments any) Reply {
	t.Helper()
	if arguments == nil {
		arguments = Args{}
	}
	if c.Surface == verb.REST {
		return c.Do(t, http.MethodPost, "/v1/public/"+strings.TrimPrefix(name, "doc_"), arguments)
	}
	reply := c.RPC(t, "tools/call", Args{"name": name, "arguments": json.RawMessage(encode(t, arguments))})
	if reply.Status != http.StatusOK {
		return reply
	}
	var message struct {
		Result struct {
			Content           []struct{ Text string }
			StructuredContent json.RawMessage
			IsError           bool
		}
	}
	if reply.Into(t, &message); len(message.Result.Content) != 1 {
		t.Fatalf("%s: not a tool result: %s", name, reply.Body)
	}
	text := message.Result.Content[0].Text
	if !message.Result.IsError {
		if reply.Body = []byte(text); !json.Valid(message.Result.StructuredContent) {
			t.Fatalf("%s: no structuredContent", name)
		}
		return reply
	}
	var refusal struct {
		Status int
		Path   string
		Detail json.RawMessage
	}
	text, ok := strings.CutPrefix(text, "Error executing tool "+name+": ")
	if err := json.Unmarshal([]byte(text), &refusal); err != nil || !ok || refusal.Path != "/v1/public/"+strings.TrimPrefix(name, "doc_") {
		t.Fatalf("%s: malformed refusal: %s", name, text)
	}
	reply.Status, reply.Body = refusal.Status, []byte(`{"detail":`+string(refusal.Detail)+`}`)
	return reply
}

// Call calls a verb that must succeed.
func (c *Client) Call(t testing.TB, name string, arguments any) Reply {
	t.Helper()
	reply := c.Try(t, name, arguments)
	if reply.Status != http.StatusOK {
		t.Fatalf("%s: status %d: %s", name, reply.Status, reply.Body)
	}
	return reply
}

// Refused calls a verb that must be refused with a status and a type, and returns the refusal.
func (c *Client) Refused(t testing.TB, name string, arguments any, status int, code string) *fault.Error {
	t.Helper()
	reply := c.Try(t, name, arguments)
	refusal := reply.Refusal(t)
	if refusal == nil || refusal.Status != status || refusal.Type != code {
		t.Fatalf("%s: got %d %s, want %d %s", name, reply.Status, reply.Body, status, code)
	}
	return refusal
}

// Refusal returns the refusal that the reply is, or nil. One whose detail is bare text has no type.
func (r Reply) Refusal(t testing.TB) *fault.Error {
	t.Helper()
	if r.Status < 300 {
		return nil
	}
	var body struct{ Detail json.RawMessage }
	r.Into(t, &body)
	return fault.FromDetail(r.Status, body.Detail)
}

// Into decodes the reply.
func (r Reply) Into(t testing.TB, out any) {
	t.Helper()
	if err := json.Unmarshal(r.Body, out); err != nil {
		t.Fatalf("decode %.500s: %v", r.Body, err)
	}
}

// Get returns the value at a dotted path such as "series.0.count", or nil.
func (r Reply) Get(path string) any {
	var value any
	if json.Unmarshal(r.Body, &value) != nil {
		return nil
	}
	for step := range strings.SplitSeq(path, ".") {
		object, _ := value.(map[string]any)
		list, _ := value.([]any)
		if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(list) {
			value = list[i]
		} else {
			value = object[step]
		}
	}
	return value
}

// Text returns the string at a path, or "".
func (r Reply) Text(path string) string {
	text, _ := r.Get(path).(string)
	return text
}

// Number returns the number at a path, or 0.
func (r Reply) Number(path string) float64 {
	number, _ := r.Get(path).(float64)
	return number
}

// Len returns the length of the list at a path, or 0.
func (r Reply) Len(path string) int {
	list, _ := r.Get(path).([]any)
	return len(list)
}
