package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"time"
)

// protocolVersion is the revision of MCP that the harness speaks.
const protocolVersion = "2025-11-25"

// object is JSON on its way to a server.
type object = map[string]any

// client calls one server with one key. It sends plain HTTP, so that a time is
// the server's and not a client library's.
type client struct {
	*server
	key key
	// header is added to each request.
	header http.Header
}

// reply is a successful answer, and the seconds from sending the request to its last byte.
type reply struct {
	body    json.RawMessage
	seconds float64
}

// decode reads the answer that a call returned, or passes its error on.
func decode[T any](r reply, err error) (value T, _ error) {
	if err == nil {
		err = json.Unmarshal(r.body, &value)
	}
	return value, err
}

// send makes one request, with a body unless it is nil. A refusal is an error.
func (c client) send(ctx context.Context, method, path string, body object) (reply, error) {
	var encoded bytes.Buffer
	if body != nil {
		if err := json.NewEncoder(&encoded).Encode(body); err != nil {
			return reply{}, err
		}
	}
	return c.exchange(ctx, method, path, "application/json", &encoded)
}

// exchange is send for a body of any type.
func (c client) exchange(ctx context.Context, method, path, contentType string, body io.Reader) (reply, error) {
	request, err := http.NewRequestWithContext(ctx, method, c.url+path, body)
	if err != nil {
		return reply{}, err
	}
	request.Header.Set("Content-Type", contentType)
	request.Header.Set("Accept", "application/json")
	request.Header.Set("Mcp-Protocol-Version", protocolVersion)
	request.Header.Set("X-Api-Key", c.key.Secret)
	maps.Copy(request.Header, c.header)

	began := time.Now()
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return reply{}, err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode >= http.StatusMultipleChoices {
		err = fmt.Errorf("%s %s: %s: %.1000s", method, path, response.Status, answer)
	}
	return reply{answer, time.Since(began).Seconds()}, err
}

// rest calls a verb over REST.
func (c client) rest(ctx context.Context, verb string, args object) (reply, error) {
	return c.send(ctx, http.MethodPost, "/v1/public/"+verb, args)
}

// tool calls a verb over MCP, and returns the verb's own JSON.
func (c client) tool(ctx context.Context, name string, args object) (reply, error) {
	r, err := c.send(ctx, http.MethodPost, "/mcp", rpc("tools/call", object{"name": name, "arguments": args}))
	answer, err := decode[struct {
		Result struct {
			IsError           bool
			StructuredContent json.RawMessage
		}
	}](r, err)
	if err == nil && (answer.Result.IsError || answer.Result.StructuredContent == nil) {
		err = fmt.Errorf("%s: %.1000s", name, r.body)
	}
	return reply{answer.Result.StructuredContent, r.seconds}, err
}

// rpc returns a JSON-RPC request.
func rpc(method string, params object) object {
	return object{"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
}

// succeeded refuses the answer of a run that failed or is still going, whose time would mean nothing.
func succeeded(r reply, err error) (reply, error) {
	run, err := decode[struct{ State string }](r, err)
	if err == nil && run.State != "succeeded" {
		err = fmt.Errorf("the run has not succeeded: %.1000s", r.body)
	}
	return r, err
}
