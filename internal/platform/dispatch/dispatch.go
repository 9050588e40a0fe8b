// Package dispatch is the one path from any surface to a verb:
// workspace, permission, limits, arguments, session, the verb, and its audit event.
package dispatch

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"assay/internal/platform/access"
	"assay/internal/platform/audit"
	"assay/internal/platform/fault"
	"assay/internal/platform/identity"
	"assay/internal/platform/link"
	"assay/internal/platform/quota"
	"assay/internal/platform/session"
	"assay/internal/platform/store"
	"assay/internal/platform/verb"
)

// Dispatcher serves verbs. Fill its fields, then call Register.
type Dispatcher struct {
	DB       *store.DB
	Identity *identity.Service
	Sessions *session.Service
	Audit    *audit.Log
	Links    *link.Maker
	Rate     *quota.Rate
	Log      *slog.Logger
	Now      func() time.Time
	// Observe, if set, is told of every event, for metrics and the log.
	Observe func(event *audit.Event)
	// Trace, if set, is told when a call begins, and returns what to tell of its event.
	Trace func(ctx context.Context, verb string) (context.Context, func(*audit.Event))

	verbs  []*verb.Verb
	byName map[string]*verb.Verb
}

// Register adds verbs. Call it before serving.
func (d *Dispatcher) Register(verbs ...verb.Verb) {
	if d.byName == nil {
		d.byName = map[string]*verb.Verb{}
	}
	for _, v := range verbs {
		if d.byName[v.Name] != nil {
			panic("verb " + v.Name + " is declared twice")
		}
		d.verbs, d.byName[v.Name] = append(d.verbs, &v), &v
		d.byName[v.Tool()] = &v
	}
}

// Verbs returns every verb, in the order of registration.
func (d *Dispatcher) Verbs() []*verb.Verb { return d.verbs }

// Find returns a verb that can be called, by its own name or its tool's, or a refusal that suggests one.
func (d *Dispatcher) Find(name string) (*verb.Verb, error) {
	if v := d.byName[name]; v != nil && !v.ByLink {
		return v, nil
	}
	var names []string
	for _, v := range d.verbs {
		if !v.ByLink {
			names = append(names, v.Tool())
		}
	}
	return nil, fault.NotFound("There is no verb %s. %s", fault.Quote(name), fault.Suggest(name, names))
}

// Request is a call whose credential a surface has checked.
type Request struct {
	verb.Transport
	Verb      *verb.Verb
	Arguments json.RawMessage
	Caller    *access.Caller
	// RequestID is generated when empty.
	RequestID string
	// Workspace and Session serve a call whose arguments name none.
	Workspace, Session string
	// AsOf is the cut that a link was made under.
	AsOf verb.Day
}

// Reply is the answer to a call. By the time it is returned, the call's event is durable.
type Reply struct {
	// Body is the verb's JSON, or for a refusal the JSON of its detail.
	Body []byte
	// Refusal is nil for a call that succeeded.
	Refusal *fault.Error
	// Download is the file to send in place of Body, if any.
	Download *verb.Download
}

// Do serves one call.
func (d *Dispatcher) Do(ctx context.Context, request Request) Reply {
	if request.Verb.Urgent {
		ctx = store.Urgently(ctx)
	}
	if err := d.DB.CheckRoom(ctx); err != nil {
		// A call that cannot be recorded is not served.
		return Refused(fault.From(err))
	}
	x := d.begin(request)
	if d.Trace != nil {
		var end func(*audit.Event)
		ctx, end = d.Trace(ctx, request.Verb.Name)
		defer end(x.event)
	}
	body, err := x.serve(ctx)
	reply := x.end(context.WithoutCancel(ctx), body, err)
	if d.Observe != nil {
		d.Observe(x.event)
	}
	return reply
}

// Explain returns what a caller may be told of an error. If that hides the server's own failure, the cause goes
// to the log with some attributes, and no further. A refusal that states its cause needs no line in the log.
func (d *Dispatcher) Explain(err error, attributes ...any) *fault.Error {
	refusal := fault.From(store.Outage(err))
	if !refusal.HidesFailure() {
		return refusal
	}
	if !errors.Is(err, context.Canceled) {
		d.Log.Error("a call failed", append(attributes, "error", fault.Cause(refusal))...)
	}
	return refusal.Because(nil)
}

// Refusal describes a request that was turned away before any verb ran.
type Refusal struct {
	Surface verb.Surface
	// Verb is the verb asked for, if that is known, and Path its path or else the request's.
	Verb, Path, RequestID string
	// Workspace is the one that the URL names, if any.
	Workspace string
	// Caller is set where the credential is known, even if it has ended.
	Caller *access.Caller
	Fault  *fault.Error
}

// Refuse records a refusal at the door, and returns the reply to send.
func (d *Dispatcher) Refuse(ctx context.Context, r Refusal) Reply {
	event := d.newEvent(d.Now(), r.Surface, r.RequestID, r.Caller)
	event.Verb, event.Path = r.Verb, r.Path
	if workspace := d.Identity.Locate(ctx, event.Org, r.Workspace); workspace.ID != "" {
		event.Org, event.WorkspaceID = workspace.Org, audit.Optional(workspace.ID)
	}
	reply := Refused(r.Fault)
	event.SetArguments(nil)
	event.SetResult(r.Fault.Status, reply.Wrapped())
	if err := d.Audit.RecordRefusal(ctx, event); err != nil {
		d.Log.Error("could not record a refusal", "request_id", event.RequestID, "error", fault.Cause(err))
	}
	if d.Observe != nil {
		d.Observe(event)
	}
	return reply
}

// Note records what an operator has done to an organisation from the command line.
func (d *Dispatcher) Note(ctx context.Context, org, action string, result any) error {
	return d.NoteBy(ctx, &access.Caller{Org: org, KeyID: access.OperatorKeyID}, verb.CLI, action, "assay "+strings.ReplaceAll(action, ".", " "), result)
}

// NoteBy records something done outside any verb, such as signing in.
func (d *Dispatcher) NoteBy(ctx context.Context, caller *access.Caller, surface verb.Surface, action, path string, result any) error {
	body, err := verb.Marshal(result)
	if err != nil {
		return err
	}
	event := d.newEvent(d.Now(), surface, "", caller)
	event.Verb, event.Path = action, path
	event.SetArguments(nil)
	event.SetResult(200, body)
	return d.Audit.Record(ctx, event)
}

// NewRequestID returns an id for a request that came without one.
func NewRequestID(now time.Time) string { return store.NewID("req", now) }

func (d *Dispatcher) newEvent(now time.Time, surface verb.Surface, requestID string, caller *access.Caller) *audit.Event {
	event := audit.NewEvent(now)
	event.Surface, event.RequestID = string(surface), requestID
	if requestID == "" {
		event.RequestID = NewRequestID(now)
	}
	if caller != nil {
		event.Org, event.CallerKeyID, event.Principals = caller.Org, audit.Optional(caller.KeyID), caller.PrincipalList()
	}
	return event
}

// Refused returns the reply that carries a refusal.
func Refused(refusal *fault.Error) Reply {
	detail, err := verb.Marshal(refusal.Detail())
	if err != nil {
		return Refused(fault.From(fmt.Errorf("encode a refusal: %w", err)))
	}
	return Reply{Body: detail, Refusal: refusal}
}

// Wrapped returns the reply as REST and the command line show it: a refusal is {"detail": …}.
func (r Reply) Wrapped() []byte {
	if r.Refusal == nil {
		return r.Body
	}
	return fmt.Appendf(nil, `{"detail":%s}`, r.Body)
}
