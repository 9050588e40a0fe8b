package mcp

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"assay/internal/platform/access"
	"assay/internal/platform/dispatch"
	"assay/internal/platform/fault"
	"assay/internal/platform/verb"
	"assay/internal/surface/door"
)

const versionHeader = "Mcp-Protocol-Version"

// plainRevisions are those in which a tool call is one message that stands alone, with nothing to check in its headers.
var plainRevisions = []string{"", "2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"}

// envelope is as much of a message as decides how it is served.
type envelope struct {
	Version string         `json:"jsonrpc"`
	ID      jsontext.Value `json:"id"`
	Method  string         `json:"method"`
	Params  struct {
		Name      string         `json:"name"`
		URI       string         `json:"uri"`
		Arguments jsontext.Value `json:"arguments"`
		Meta      struct {
			ProgressToken jsontext.Value `json:"progressToken"`
			Revision      string         `json:"io.modelcontextprotocol/protocolVersion"`
		} `json:"_meta"`
	} `json:"params"`
}

// peek reads a single message. A batch or a malformed one gives an empty envelope.
func peek(message []byte) envelope {
	var e envelope
	if json.Unmarshal(message, &e) != nil {
		return envelope{}
	}
	return e
}

func (e *envelope) isCall() bool { return e.ID.Kind() == '0' || e.ID.Kind() == '"' }

// Handler serves POST /mcp, stateless, so that any process answers any request.
func (s *Server) Handler(d *door.Door) http.Handler {
	protocol := func(asJSON bool) http.Handler {
		return sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return s.protocol() }, &sdk.StreamableHTTPOptions{
			Stateless: true, JSONResponse: asJSON, PropagateRequestCancellation: true,
			// The door has checked the host and the size.
			DisableLocalhostProtection: true, MaxRequestBodyBytes: d.MaxBodyBytes + 1,
		})
	}
	asJSON, asStream := protocol(true), protocol(false)

	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		visit := d.Visit(w, r, verb.MCP, "", "/mcp")
		p := &peer{request: func(context.Context) (dispatch.Request, error) { return visit.Request(nil, nil), nil }}
		if !visit.Admit(http.MethodPost) || !visit.Pass(func() error { return s.narrow(r.Context(), p, visit) }) {
			return
		}
		if visit.Caller.Token {
			var stop func()
			p.valid, stop = visit.WhileValid()
			defer stop()
		}
		message := peek(visit.Body)
		streams := message.Params.Meta.ProgressToken != nil && visit.Accepts("text/event-stream")
		switch {
		case s.refuseScope(r.Context(), visit, p, &message):
		case !streams && s.servePlainCall(r, visit, p, &message):
		case message.Method == "" && !jsontext.Value(visit.Body).IsValid(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)):
			visit.Write(http.StatusBadRequest, "application/json", parseError("The body is not valid JSON."))
		case message.Method == "" && batchSize(visit.Body) > MaxBatch:
			visit.Write(http.StatusBadRequest, "application/json", rpcError(nil, jsonrpc.CodeInvalidRequest, errBatchSize.Error()))
		case streams:
			delegate(asStream, w, r, visit, p, &message)
		default:
			delegate(asJSON, w, r, visit, p, &message)
		}
	})
}

// narrow applies the client's own menu, if its address has one.
func (s *Server) narrow(ctx context.Context, p *peer, visit *door.Visit) (err error) {
	if list := visit.Query.Get("tools"); list != "" {
		p.narrowed, err = s.parseMenu(ctx, list)
	}
	return err
}

// refuseScope answers a tool call whose token lacks the scope with the HTTP status
// and challenge on which a client asks the person for more, and reports whether it did.
func (s *Server) refuseScope(ctx context.Context, visit *door.Visit, p *peer, message *envelope) bool {
	if !visit.Caller.Token || message.Method != "tools/call" {
		return false
	}
	v, err := s.dispatcher.Find(message.Params.Name)
	if err != nil && s.lists(p, message.Params.Name) {
		v, err = s.dispatcher.Find("run_skill") // What is listed and is no verb is a skill.
	} else if err == nil && !s.onMenu(p, v) {
		return false
	}
	if err != nil || fault.Code(dispatch.LacksScope(visit.Caller, v)) != access.InsufficientScope {
		return false
	}
	// The dispatcher refuses it, and records that as it does any call.
	visit.Send(http.StatusOK, s.dispatcher.Do(ctx, visit.Request(v, message.Params.Arguments)))
	return true
}

// MaxBatch bounds the messages of a JSON-RPC batch, which are all served at once.
const MaxBatch = 16

var errBatchSize = fmt.Errorf("a batch holds 1 to %d messages", MaxBatch)

func batchSize(body []byte) int {
	var messages []jsontext.Value
	_ = json.Unmarshal(body, &messages, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)) // Anything else is no batch.
	return len(messages)
}

func delegate(protocol http.Handler, w http.ResponseWriter, r *http.Request, visit *door.Visit, p *peer, message *envelope) {
	r = r.Clone(context.WithValue(cmp.Or(p.valid, r.Context()), peerKey{}, p))
	r.Body = io.NopCloser(bytes.NewReader(visit.Body))
	// The SDK insists on both types, though it answers with JSON unless told to stream.
	r.Header.Set("Accept", "application/json, text/event-stream")
	out := &rejectionCatcher{PatientWriter: door.PatientWriter{ResponseWriter: w}}
	if protocol.ServeHTTP(out, r); out.rejection != nil {
		status, body := rejectionAsRPC(strings.TrimSpace(out.rejection.String()), message)
		visit.Write(status, "application/json", body)
	}
}

// servePlainCall answers the commonest message, a lone tool call, without the
// session that the SDK would build and tear down around it. It reports false for any other.
func (s *Server) servePlainCall(r *http.Request, visit *door.Visit, p *peer, message *envelope) bool {
	if message.Method != "tools/call" || message.Version != "2.0" || !message.isCall() ||
		message.Params.Meta.Revision != "" || !slices.Contains(plainRevisions, r.Header.Get(versionHeader)) {
		return false
	}
	v, err := s.dispatcher.Find(message.Params.Name)
	if err != nil || v.Tool() != message.Params.Name || !s.onMenu(p, v) {
		return false
	}
	reply := s.call(cmp.Or(p.valid, r.Context()), p, v, message.Params.Arguments, nil)
	out := make([]byte, 0, 3*len(reply.Body)+256)
	out = append(append(append(out, `{"jsonrpc":"2.0","id":`...), message.ID...), `,"result":{"content":[{"type":"text","text":`...)
	out, _ = jsontext.AppendQuote(out, resultText(v.Tool(), v, reply)) // Its one error is for bad UTF-8, which it replaces.
	if reply.Refusal != nil {
		out = append(out, `}],"isError":true}}`...)
	} else {
		out = append(append(append(out, `}],"structuredContent":`...), reply.Body...), `}}`...)
	}
	visit.Write(http.StatusOK, "application/json", out)
	return true
}
