package mcp

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"assay/internal/platform/dispatch"
)

// lingerLimit bounds the wait for calls that are in flight when the input ends.
const lingerLimit = 130 * time.Second

// ServeStdio serves one client until its input ends and its calls are answered.
// Request returns the session's credential, and is asked anew for each call.
func (s *Server) ServeStdio(ctx context.Context, in io.Reader, out io.Writer, maxLineBytes int64,
	request func(context.Context) (dispatch.Request, error),
) error {
	return s.serveLines(ctx, in, out, maxLineBytes, &peer{request: request})
}

func (s *Server) serveLines(ctx context.Context, in io.Reader, out io.Writer, maxLineBytes int64, p *peer) error {
	conn := &stdioConn{
		lines: newLines(in, out, maxLineBytes), incoming: make(chan jsonrpc.Message), closed: make(chan struct{}),
		waiting: map[jsonrpc.ID]*batch{},
	}
	go conn.pump()
	err := s.protocol().Run(context.WithValue(ctx, peerKey{}, p), conn)
	if errors.Is(err, io.EOF) || errors.Is(err, context.Canceled) {
		return nil
	}
	return err
}

// stdioConn replaces the SDK's, which ends the session at the first malformed
// line and drops the answers that are due when the input ends.
type stdioConn struct {
	lines    *lines
	incoming chan jsonrpc.Message
	closed   chan struct{}
	close    sync.Once

	mu sync.Mutex
	// waiting holds the calls not yet answered, each with its batch if it came in one.
	waiting map[jsonrpc.ID]*batch
}

// batch gathers the answers that go back as one array.
type batch struct {
	due     int
	answers [][]byte
}

func (c *stdioConn) Connect(context.Context) (sdk.Connection, error) { return c, nil }

func (c *stdioConn) SessionID() string { return "" }

func (c *stdioConn) Close() error {
	c.close.Do(func() { close(c.closed) })
	return nil
}

func (c *stdioConn) Read(ctx context.Context) (jsonrpc.Message, error) {
	select {
	case message := <-c.incoming:
		return message, nil
	case <-c.closed:
		return nil, io.EOF
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (c *stdioConn) pump() {
	defer c.Close()
	for {
		line, err := c.lines.next()
		if err != nil {
			break
		}
		messages, err := c.decode(line)
		if err != nil {
			_ = c.lines.write(rpcError(peek(line).ID, jsonrpc.CodeInvalidRequest, "This is not a JSON-RPC request: "+err.Error()+".")) // A closed output ends the session.
		}
		for _, message := range messages {
			select {
			case c.incoming <- message:
			case <-c.closed:
				return
			}
		}
	}
	for deadline := time.Now().Add(lingerLimit); c.busy() && time.Now().Before(deadline); {
		time.Sleep(2 * time.Millisecond)
	}
}

func (c *stdioConn) busy() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.waiting) > 0
}

// decode reads a line's messages and notes which of them await an answer.
func (c *stdioConn) decode(line []byte) ([]jsonrpc.Message, error) {
	var group *batch
	items := []json.RawMessage{line}
	if line[0] == '[' {
		if group, items = new(batch), nil; json.Unmarshal(line, &items) != nil || len(items) == 0 || len(items) > MaxBatch {
			return nil, errBatchSize
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	var messages []jsonrpc.Message
	var calls []jsonrpc.ID
	for _, item := range items {
		message, err := jsonrpc.DecodeMessage(item)
		if err != nil {
			return nil, err
		}
		// A subscription is answered only when it ends, so nothing waits for it.
		if call, ok := message.(*jsonrpc.Request); ok && call.IsCall() && call.Method != "subscriptions/listen" {
			if _, repeated := c.waiting[call.ID]; repeated || slices.Contains(calls, call.ID) {
				return nil, errors.New("its id is that of a call still in flight")
			}
			calls = append(calls, call.ID)
		}
		messages = append(messages, message)
	}
	for _, id := range calls {
		c.waiting[id] = group
	}
	if group != nil {
		group.due = len(calls)
	}
	return messages, nil
}

func (c *stdioConn) Write(_ context.Context, message jsonrpc.Message) error {
	encoded, err := jsonrpc.EncodeMessage(message)
	if err != nil {
		return err
	}
	response, ok := message.(*jsonrpc.Response)
	if !ok {
		return c.lines.write(encoded)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	group := c.waiting[response.ID]
	delete(c.waiting, response.ID)
	if group != nil {
		if group.answers = append(group.answers, encoded); len(group.answers) < group.due {
			return nil
		}
		encoded = slices.Concat([]byte("["), bytes.Join(group.answers, []byte(",")), []byte("]"))
	}
	return c.lines.write(encoded)
}
