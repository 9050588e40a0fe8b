package mcp

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// Post sends a body to a server's /mcp with its key and some more headers.
type Post func(ctx context.Context, body []byte, header http.Header) (*http.Response, error)

// Relay serves stdio by passing each message to a remote server, which alone decides the answer.
func Relay(ctx context.Context, in io.Reader, out io.Writer, maxLineBytes int64, post Post) error {
	r := &relay{lines: newLines(in, out, maxLineBytes), post: post}
	ended := make(chan error, 1)
	go func() { ended <- r.run(ctx) }()
	select {
	case err := <-ended:
		return err
	case <-ctx.Done():
		return nil
	}
}

type relay struct {
	lines *lines
	post  Post
	// revision is the one that initialize agreed, which later requests must name.
	revision atomic.Value
	// cancels holds a function for each call in flight, by its id.
	cancels sync.Map
}

func (r *relay) run(ctx context.Context) error {
	var calls sync.WaitGroup
	defer calls.Wait()
	listening, stopListening := context.WithCancel(ctx)
	defer stopListening()
	for {
		line, err := r.lines.next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		switch message := peek(line); message.Method {
		case "initialize":
			r.forward(ctx, line, message)
		case "notifications/cancelled":
			r.cancel(line)
		case "subscriptions/listen":
			calls.Go(func() { r.forward(listening, line, message) })
		default:
			calls.Go(func() { r.forward(ctx, line, message) })
		}
	}
}

// cancel hangs up on a call, which is how a stateless server learns of it.
func (r *relay) cancel(line []byte) {
	var notice struct {
		Params struct{ RequestID json.RawMessage }
	}
	if json.Unmarshal(line, &notice) == nil {
		if cancel, ok := r.cancels.Load(string(notice.Params.RequestID)); ok {
			cancel.(context.CancelFunc)()
		}
	}
}

func (r *relay) forward(ctx context.Context, line []byte, message envelope) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	if message.isCall() {
		r.cancels.Store(string(message.ID), cancel)
		defer r.cancels.Delete(string(message.ID))
	}
	if err := r.exchange(ctx, line, message); err != nil && ctx.Err() == nil && (message.isCall() || message.Method == "") {
		_ = r.lines.write(rpcError(message.ID, jsonrpc.CodeInternalError, err.Error())) // A closed output ends the session.
	}
}

func (r *relay) exchange(ctx context.Context, line []byte, message envelope) error {
	header := http.Header{"Accept": {"application/json, text/event-stream"}}
	agreed, _ := r.revision.Load().(string)
	for name, value := range map[string]string{
		versionHeader: cmp.Or(message.Params.Meta.Revision, agreed),
		"Mcp-Method":  message.Method, "Mcp-Name": cmp.Or(message.Params.Name, message.Params.URI),
	} {
		if value != "" {
			header.Set(name, value)
		}
	}
	response, err := r.post(ctx, line, header)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream") {
		return r.stream(response.Body)
	}
	body, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode == http.StatusAccepted {
		return err
	}
	if body = bytes.TrimSpace(body); peek(body).Version == "" && (response.StatusCode != http.StatusOK || !json.Valid(body)) {
		return fmt.Errorf("the server refused the request (%s): %.1000s", response.Status, body)
	}
	var initialized struct {
		Result struct{ ProtocolVersion string }
	}
	if message.Method == "initialize" && json.Unmarshal(body, &initialized) == nil {
		r.revision.Store(initialized.Result.ProtocolVersion)
	}
	return r.lines.write(body)
}

// stream passes on an event stream's messages, each of which the server writes on one line.
func (r *relay) stream(body io.Reader) error {
	for reader := bufio.NewReader(body); ; {
		line, err := reader.ReadBytes('\n')
		if err != nil {
			return fmt.Errorf("the server's stream ended before the answer: %w", err)
		}
		data, ok := bytes.CutPrefix(line, []byte("data:"))
		if data = bytes.TrimSpace(data); !ok || len(data) == 0 {
			continue
		}
		if err := r.lines.write(data); err != nil || peek(data).Method == "" {
			return err
		}
	}
}
