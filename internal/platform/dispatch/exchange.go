package dispatch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"assay/internal/platform/audit"
	"assay/internal/platform/fault"
	"assay/internal/platform/verb"
)

// exchange is one call on its way through the dispatcher.
type exchange struct {
	d       *Dispatcher
	request Request
	call    *verb.Call
	event   *audit.Event
	began   time.Time

	// key is set for a writing call with an idempotency key.
	key *idempotency
	// committed is the reply that the call's write was stored with, if it has written.
	committed []byte
	// open is true while the committed event waits for the call's final reply.
	open bool
}

func (d *Dispatcher) begin(request Request) *exchange {
	now := d.Now()
	x := &exchange{d: d, request: request, began: time.Now(), event: d.newEvent(now, request.Surface, request.RequestID, request.Caller)}
	x.event.Verb, x.event.Path = request.Verb.Name, request.Verb.Path()
	x.event.SetArguments(request.Arguments)
	x.call = &verb.Call{
		Transport: request.Transport, Caller: request.Caller, Org: request.Caller.Org, AsOf: request.AsOf, Now: now, Committer: x.commit, Completer: x.commitLast,
	}
	return x
}

func (x *exchange) serve(ctx context.Context) (body []byte, err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("panic: %v\n%s", r, debug.Stack())
		}
	}()
	v := x.request.Verb
	args := v.Parse(x.request.Arguments)
	err = x.admit(ctx, args)
	if in, ok := args.Input().(verb.Quoter); ok && x.call.Workspace != "" {
		for _, id := range in.Quotes(x.call.Workspace) {
			x.call.Quote(id)
		}
	}
	if err != nil {
		return nil, err
	}
	malformed := args.Faults.Err("invalid_arguments")
	// A repeat joins its session too: it is part of that trace, and bound by that as_of.
	if err := x.join(ctx, cmp.Or(args.SessionID, x.request.Session)); err != nil && malformed == nil {
		return nil, err
	}
	if v.Writes && args.IdempotencyKey != "" && malformed == nil {
		x.call.Keyed = true
		if x.key, err = newIdempotency(x.call, v, args); err != nil {
			return nil, err
		}
		if first, err := x.key.firstReply(ctx, x.d.DB); first != nil || err != nil {
			return first, err
		}
	}
	if x.call.Caller.Frozen && v.Writes && !v.AllowedWhenFrozen {
		return nil, errFrozen
	}
	if malformed != nil {
		return nil, malformed
	}
	return x.run(ctx, args)
}

var errFrozen = fault.New(402, "account_read_only",
	"The operator has frozen this organisation. Reading, deleting and cancelling still work; ask the operator to lift it.")

// admit finds the call's workspace and decides whether the caller may call the verb there.
func (x *exchange) admit(ctx context.Context, args *verb.Arguments) error {
	v, caller := x.request.Verb, x.call.Caller
	var refusal error
	if name := cmp.Or(args.WorkspaceID, x.request.Workspace); name != "" || !v.OrgWide {
		workspace, err := x.d.Identity.Resolve(ctx, caller, name)
		x.call.Workspace, x.call.AsOf, refusal = workspace.ID, x.call.AsOf.Earlier(workspace.Cut(caller)), err
	}
	// A refused call counts too, or refusals would be free. Whoever shares this machine has no key to limit.
	if !x.request.Local {
		if err := x.d.Rate.Take(caller.KeyID, x.call.Now); err != nil {
			return err
		}
	}
	if refusal != nil {
		return refusal
	}
	return Allowed(caller, v)
}

func (x *exchange) join(ctx context.Context, sessionID string) error {
	switch v := x.request.Verb; {
	case v.OrgWide:
		x.call.Session = sessionID
		return nil
	case sessionID == "" && (v.OpensSession || v.ByLink):
		return nil
	}
	return x.d.Sessions.Join(ctx, x.call, sessionID)
}

func (x *exchange) run(ctx context.Context, args *verb.Arguments) ([]byte, error) {
	out, err := x.request.Verb.Run(ctx, x.call, args)
	if err == nil && x.key != nil && x.committed == nil {
		// The verb had nothing to write, but a repeat must still get this reply.
		err = x.commit(ctx, false, constant(out))
	}
	switch {
	case errors.Is(err, errRepeat):
		return x.key.firstReply(ctx, x.d.DB)
	case x.committed != nil && !x.open:
		return x.committed, nil
	case err != nil:
		return nil, err
	}
	return x.encode(out)
}

// encode returns a handler's output with the workspace, session and as_of that served it, and its page.
func (x *exchange) encode(out any) ([]byte, error) {
	body, err := verb.Marshal(out)
	if err != nil {
		return nil, fmt.Errorf("encode the reply: %w", err)
	}
	if body[0] != '{' {
		return nil, fmt.Errorf("the reply is not an object but %.20s", body)
	}
	body = body[:len(body)-1]
	// The values are ids, a day and an escaped URL, which JSON takes as they are.
	for _, member := range [...][2]string{
		{"workspace_id", x.call.Workspace}, {"session_id", x.session()}, {"as_of", string(x.call.AsOf)}, {verb.PageMember, x.page(out)},
	} {
		if member[1] != "" && !x.request.Verb.Replies(member[0]) {
			if len(body) > 1 {
				body = append(body, ',')
			}
			body = append(body, `"`+member[0]+`":"`+member[1]+`"`...)
		}
	}
	return append(body, '}'), nil
}

// session returns the session in force. For a verb about the organisation it is only a filter.
func (x *exchange) session() string {
	if x.request.Verb.OrgWide {
		return ""
	}
	return x.call.Session
}
