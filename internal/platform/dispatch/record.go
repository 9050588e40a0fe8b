package dispatch

import (
	"context"
	"errors"
	"time"

	"assay/internal/platform/audit"
	"assay/internal/platform/dataset"
	"assay/internal/platform/fault"
	"assay/internal/platform/store"
	"assay/internal/platform/verb"
)

// commit runs a call's write together with its event and its idempotency record.
func (x *exchange) commit(ctx context.Context, early bool, write func(tx *store.Tx) (any, error)) error {
	if x.committed != nil {
		return errors.New("a call commits once")
	}
	var body []byte
	// A write may name a new workspace or session, which exist only if it commits.
	workspace, session := x.call.Workspace, x.call.Session
	err := x.d.DB.Write(ctx, func(tx *store.Tx) error {
		// The key is claimed first, so that a racing repeat waits here and changes nothing.
		if err := x.key.claim(ctx, tx, x.event.ID); err != nil {
			return err
		}
		out, err := write(tx)
		if err != nil {
			return err
		}
		if body, err = x.encode(out); err != nil {
			return err
		}
		if err := x.key.save(ctx, tx, body); err != nil {
			return err
		}
		if x.describe(Reply{Body: body}); early {
			x.event.OpenUntil = store.At(x.d.Now().Add(audit.OpenFor))
		}
		return audit.Insert(ctx, tx, x.event)
	})
	if err != nil {
		x.call.Workspace, x.call.Session, x.event.OpenUntil = workspace, session, 0
		return err
	}
	x.committed, x.open = body, early
	return nil
}

func constant(out any) func(*store.Tx) (any, error) {
	return func(*store.Tx) (any, error) { return out, nil }
}

// describe fills in the event from the call's outcome.
func (x *exchange) describe(reply Reply) {
	status, body := 200, reply.Wrapped()
	if reply.Refusal != nil {
		status = reply.Refusal.Status
	} else if x.call.Recorded != nil {
		body, _ = verb.Marshal(x.call.Recorded) // It is a handler's own plain value.
	}
	x.event.WorkspaceID, x.event.SessionID = audit.Optional(x.call.Workspace), audit.Optional(x.session())
	x.event.Duration = audit.Micros(time.Since(x.began).Microseconds())
	x.event.Quotes = x.call.Quotes
	x.event.SetResult(status, body)
}

// end makes the call's event durable, if its write has not already, and returns the reply.
func (x *exchange) end(ctx context.Context, body []byte, err error) Reply {
	var refusal *fault.Error
	if err != nil {
		refusal = x.d.Explain(err, "verb", x.event.Verb, "request_id", x.event.RequestID)
	}
	switch {
	case x.open && err == nil:
		return x.complete(ctx, body)
	case x.committed != nil:
		// The write stands, whatever went wrong after it, so the caller must hear of it.
		return Reply{Body: x.committed}
	}
	reply := Reply{Body: body, Download: x.call.Download}
	if err != nil {
		reply = Refused(refusal)
	}
	x.describe(reply)
	if err := x.d.Audit.Record(ctx, x.event); err != nil {
		x.failed("could not record a call", err)
		return Refused(fault.From(err).Because(nil))
	}
	return x.shortened(reply)
}

// complete replaces the reply that an early commit recorded with the final one.
func (x *exchange) complete(ctx context.Context, body []byte) Reply {
	if err := x.d.DB.Write(ctx, func(tx *store.Tx) error { return x.replace(ctx, tx, body) }); err != nil {
		x.failed("could not complete an audit event", err)
		body = x.committed
	}
	return Reply{Body: body}
}

func (x *exchange) replace(ctx context.Context, tx *store.Tx, body []byte) error {
	x.describe(Reply{Body: body})
	if err := x.key.save(ctx, tx, body); err != nil {
		return err
	}
	return audit.Complete(ctx, tx, x.event, store.At(x.d.Now()))
}

// commitLast runs a write that follows an early commit. The last one completes the event too, which spares a commit.
func (x *exchange) commitLast(ctx context.Context, write func(tx *store.Tx) (out any, last bool, err error)) error {
	if !x.open {
		return errors.New("the call has no open event")
	}
	var body []byte
	err := x.d.DB.Write(ctx, func(tx *store.Tx) error {
		out, last, err := write(tx)
		if body = nil; err != nil || !last {
			return err
		}
		if body, err = x.encode(out); err != nil {
			return err
		}
		return x.replace(ctx, tx, body)
	})
	if err == nil && body != nil {
		x.committed, x.open = body, false
	}
	return err
}

// shortened keeps a refusal with very many faults small. Its event holds them all, as a dataset.
func (x *exchange) shortened(reply Reply) Reply {
	if reply.Refusal == nil || len(reply.Body) < verb.MaxReplyBytes-200 || len(reply.Refusal.Faults) == 0 {
		return reply
	}
	short := reply.Refusal.With("faults_total", len(reply.Refusal.Faults)).With("dataset_id", dataset.ID(audit.FaultsKind, x.event.ID))
	short.Faults = verb.Fit(short.Faults, verb.PageBytes)
	return Refused(short)
}

func (x *exchange) failed(message string, err error) {
	x.d.Log.Error(message, "verb", x.event.Verb, "request_id", x.event.RequestID, "error", fault.Cause(err))
}
