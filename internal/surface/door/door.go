// Package door decides whether an HTTP request may reach a verb. MCP and REST
// share it, so for one key they give the same refusals.
package door

import (
	"errors"
	"io"
	"math"
	"mime"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"assay/internal/platform/access"
	"assay/internal/platform/dispatch"
	"assay/internal/platform/fault"
	"assay/internal/platform/grant"
	"assay/internal/platform/verb"
)

// Patience is how long a client may take to send a body or to take a reply,
// or for a stream to make any headway.
const Patience = 30 * time.Second

// Door checks requests.
type Door struct {
	Dispatcher *dispatch.Dispatcher
	// PublicURL is the origin at which the server is reached, or nil.
	PublicURL *url.URL
	// ListenHost is the name the server was told to listen on.
	ListenHost   string
	MaxBodyBytes int64

	// Proxies are those whose X-Forwarded-For is believed. If Allowed is not empty, only its addresses are served.
	Proxies, Allowed []netip.Prefix
	// SharedWith are the other origins whose pages may call the API.
	SharedWith []string
	// Grants is nil while the gate is shut.
	Grants *grant.Service

	closed   atomic.Bool
	inFlight atomic.Int64
}

// Visit is one request at the door.
type Visit struct {
	Caller    *access.Caller
	RequestID string
	Query     url.Values
	Body      []byte

	door       *Door
	w          http.ResponseWriter
	r          *http.Request
	surface    verb.Surface
	verb, path string
	bodyRead   bool
	queryErr   error
}

// Visit begins a request. A refusal is recorded under the verb and the path,
// which must hold no secret.
func (d *Door) Visit(w http.ResponseWriter, r *http.Request, surface verb.Surface, verbName, path string) *Visit {
	v := &Visit{door: d, w: w, r: r, surface: surface, verb: verbName, path: path, RequestID: requestID(r)}
	if r.URL.RawQuery != "" {
		v.Query, v.queryErr = url.ParseQuery(r.URL.RawQuery)
	}
	if v.RequestID == "" {
		v.RequestID = dispatch.NewRequestID(d.Dispatcher.Now())
	}
	w.Header().Set("X-Request-Id", v.RequestID)
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Cache-Control", "no-store")
	return v
}

func requestID(r *http.Request) string {
	id := r.Header.Get("X-Request-Id")
	if len(id) > 200 || strings.ContainsFunc(id, func(r rune) bool { return r < ' ' || r > '~' }) {
		return ""
	}
	return id
}

// Pass runs checks in order. At the first that fails it sends the refusal and reports false.
func (v *Visit) Pass(checks ...func() error) bool {
	for _, check := range checks {
		if err := check(); err != nil {
			v.Refuse(err)
			return false
		}
	}
	return true
}

// Admit runs every check of a keyed request whose method must be one of those given, and reads its body.
func (v *Visit) Admit(methods ...string) bool { return v.AdmitHead(methods...) && v.Pass(v.Read) }

// AdmitHead is Admit without the body.
func (v *Visit) AdmitHead(methods ...string) bool {
	return v.Pass(v.URL, v.Site, v.Open, v.Key, func() error { return v.Method(methods...) }, v.Accept, v.wholeQuery)
}

// Refuse records and sends a refusal that comes before any verb.
func (v *Visit) Refuse(err error) { v.Send(http.StatusOK, v.Record(err)) }

// Explain returns what the visitor may be told of an error, and says in a header when to try again.
func (v *Visit) Explain(err error) *fault.Error {
	refusal := v.door.Dispatcher.Explain(err, "path", v.path, "request_id", v.RequestID)
	if refusal.RetryAfter > 0 {
		v.w.Header().Set("Retry-After", strconv.Itoa(int(math.Ceil(refusal.RetryAfter.Seconds()))))
	}
	return refusal
}

// Record explains and records a refusal that the surface will send in its own form.
func (v *Visit) Record(err error) dispatch.Reply {
	return v.door.Dispatcher.Refuse(v.r.Context(), dispatch.Refusal{
		Surface: v.surface, Verb: v.verb, Path: v.path, RequestID: v.RequestID,
		Workspace: v.Query.Get("workspace_id"), Caller: v.Caller, Fault: v.Explain(err),
	})
}

// Request returns the call that the visit makes of a verb.
func (v *Visit) Request(called *verb.Verb, arguments []byte) dispatch.Request {
	return dispatch.Request{
		Transport: verb.Transport{Surface: v.surface, Origin: v.Origin},
		Verb:      called, Arguments: arguments, Caller: v.Caller, RequestID: v.RequestID,
		Workspace: v.Query.Get("workspace_id"), Session: v.Query.Get("session_id"),
	}
}

// Origin returns the scheme and host at which the visitor reaches this server.
func (v *Visit) Origin() (string, error) {
	if v.door.PublicURL != nil {
		return v.door.PublicURL.String(), nil
	}
	return v.Dialled(), nil
}

// Dialled returns the origin as the request itself names it.
func (v *Visit) Dialled() string {
	if v.r.TLS != nil {
		return "https://" + v.r.Host
	}
	return "http://" + v.r.Host
}

// Send writes a verb's reply with a status, or a refusal with its own.
func (v *Visit) Send(status int, reply dispatch.Reply) {
	if reply.Refusal != nil {
		v.challenge(reply.Refusal)
		status = v.Explain(reply.Refusal).Status
	}
	v.Write(status, "application/json", reply.Wrapped())
}

// Write sends a whole response.
func (v *Visit) Write(status int, contentType string, body []byte) {
	if !v.bodyRead && v.r.ContentLength != 0 {
		// Otherwise the server would read the body, to keep the connection.
		v.w.Header().Set("Connection", "close")
	}
	v.w.Header().Set("Content-Type", contentType)
	v.w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	v.w.WriteHeader(status)
	_, _ = PatientWriter{v.w}.Write(body) // A client that has gone cannot be told.
}

var errDraining = func() *fault.Error {
	refusal := fault.Unavailable("mcp_not_running", "The server is stopping; try again shortly.")
	refusal.RetryAfter = time.Second
	return refusal
}()

// Open refuses a request while the server drains.
func (v *Visit) Open() error {
	if v.door.Closed() {
		return errDraining
	}
	return nil
}

// wholeQuery refuses a query of which a part cannot be read. Without that part, the call could land in another workspace.
func (v *Visit) wholeQuery() error {
	if v.queryErr != nil {
		return fault.Invalid("invalid_query", "The URL's query cannot be read (%v); percent-encode its values.", v.queryErr)
	}
	return nil
}

// Method refuses any method but those given.
func (v *Visit) Method(methods ...string) error {
	if slices.Contains(methods, v.r.Method) {
		return nil
	}
	v.w.Header().Set("Allow", strings.Join(methods, ", "))
	return fault.New(405, "method_not_allowed", "Use %s here.", strings.Join(methods, " or "))
}

// Accept refuses a client that would not take JSON.
func (v *Visit) Accept() error {
	if v.r.Header.Get("Accept") == "" || v.Accepts("application/json", "application/*", "*/*") {
		return nil
	}
	return fault.New(406, "not_acceptable", "Replies are JSON: send Accept: application/json.")
}

// Accepts reports whether the Accept header allows one of some media types.
func (v *Visit) Accepts(types ...string) bool {
	for _, header := range v.r.Header.Values("Accept") {
		for item := range strings.SplitSeq(header, ",") {
			mediaType, params, _ := mime.ParseMediaType(item) // A malformed item allows nothing.
			if weight, err := strconv.ParseFloat(params["q"], 64); slices.Contains(types, mediaType) && (err != nil || weight > 0) {
				return true
			}
		}
	}
	return false
}

// Read reads a JSON body within the limits of size and time.
func (v *Visit) Read() error {
	contentType := v.r.Header.Get("Content-Type")
	if v.r.ContentLength == 0 && v.surface != verb.MCP {
		return nil
	}
	if mediaType, _, _ := mime.ParseMediaType(contentType); mediaType != "application/json" {
		return fault.New(415, "unsupported_media_type", "Send the body as JSON, with Content-Type: application/json.")
	}
	limit := v.door.MaxBodyBytes
	if v.r.ContentLength > limit {
		return TooLarge(limit)
	}
	control := http.NewResponseController(v.w)
	_ = control.SetReadDeadline(time.Now().Add(Patience)) // It fails only on a closed connection, as the read then will.
	began := time.Now()
	body, err := io.ReadAll(io.LimitReader(v.r.Body, limit+1))
	switch {
	case err != nil:
		return BrokenBody(err)
	case int64(len(body)) > limit:
		return TooLarge(limit)
	}
	// Left standing, the deadline would cancel a call that waits for a run.
	_ = control.SetReadDeadline(time.Time{})
	v.Body, v.bodyRead = body, true
	if time.Since(began) > time.Millisecond {
		// The sender chooses when the body ends, and the credential may have been cut off since the head was checked.
		return v.Key()
	}
	return nil
}

// TooLarge refuses a message past the limit.
func TooLarge(limit int64) *fault.Error {
	return fault.TooLarge("body_too_large", "The body is over the limit of %d bytes (ASSAY_MAX_BODY_BYTES). Upload a large file instead: "+
		"call import_bars with no content, and PUT the file to the upload link (/v1/links/…) that it returns.", limit).With("limit", limit)
}

// BrokenBody refuses a body that did not arrive whole.
func BrokenBody(cause error) error {
	if errors.Is(cause, os.ErrDeadlineExceeded) {
		return fault.New(408, "request_timeout", "The body stalled for %s; send it again.", Patience)
	}
	return fault.New(400, "broken_body", "The body did not arrive whole; send it again.").Because(cause)
}
