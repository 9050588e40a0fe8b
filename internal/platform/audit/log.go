package audit

import (
	"context"
	"fmt"
	"math/bits"
	"strings"
	"sync"
	"time"

	"assay/internal/platform/access"
	"assay/internal/platform/store"
	"assay/internal/platform/verb"
)

// Log is the audit trail.
type Log struct {
	db  *store.DB
	cut Cut
	// readers names the verbs that write nothing, and kept those whose bodies outlast retention.
	readers, kept []any

	commits store.Together[*Event, struct{}]
	floods  floods
}

// Cut returns the last day of history that a caller may see in a workspace, or "".
type Cut func(ctx context.Context, caller *access.Caller, workspace string) (verb.Day, error)

// New returns the trail in a database.
func New(db *store.DB, cut Cut) *Log {
	// SQL has no empty list, so both start with a name that no verb has.
	return &Log{db: db, cut: cut, readers: []any{"-"}, kept: []any{"-"}}
}

// KnowVerbs tells the trail which verbs only read and which keep their bodies. Call it before serving.
func (l *Log) KnowVerbs(verbs []*verb.Verb) {
	for _, v := range verbs {
		if !v.Writes {
			l.readers = append(l.readers, v.Name)
		}
		if v.KeepsBodies {
			l.kept = append(l.kept, v.Name)
		}
	}
}

// Record stores the event of a call that wrote nothing, and returns once it is
// durable. Events that arrive during one commit share the next.
func (l *Log) Record(ctx context.Context, event *Event) error {
	// A caller that has hung up is still recorded, and so are those it leads.
	ctx = context.WithoutCancel(ctx)
	_, err := l.commits.Do(event, func(events []*Event) (struct{}, error) {
		return struct{}{}, l.db.Write(ctx, func(tx *store.Tx) error { return Insert(ctx, tx, events...) })
	})
	return err
}

// sequenceLock lets the sealer wait out every transaction that holds an event's number.
const sequenceLock = "audit sequence"

// Columns are those that fill an Event, without its bodies.
const Columns = `id, org, workspace_id, at, verb, path, surface, status_code, duration_us, request_id,
	session_id, caller_key_id, principals, repeats, open_until, body_hash`

func (e *Event) values() []any {
	return []any{e.ID, e.Org, string(e.WorkspaceID), int64(e.At), e.Verb, e.Path, e.Surface, int64(e.StatusCode), int64(e.Duration), e.RequestID,
		string(e.SessionID), string(e.CallerKeyID), e.Principals, e.Repeats, int64(e.OpenUntil), e.BodyHash, e.Arguments, e.Result}
}

// inserts holds the statements for 1, 2, 4 and up to 32 rows, so that a group
// takes few round trips and few statements are ever prepared.
var inserts = sync.OnceValue(func() (statements [6]string) {
	for power := range statements {
		var args store.Args
		rows := make([]string, 1<<power)
		for i := range rows {
			rows[i] = args.List(new(Event).values()...)
		}
		statements[power] = `INSERT INTO audit_events (` + Columns + `, arguments, result) VALUES ` + strings.Join(rows, ", ")
	}
	return statements
})

// Insert stores events in the transaction of the write they describe.
func Insert(ctx context.Context, tx *store.Tx, events ...*Event) error {
	if err := tx.LockShared(ctx, sequenceLock); err != nil {
		return err
	}
	for _, event := range events {
		if err := event.noteQuotes(ctx, tx); err != nil {
			return store.Unavailable(fmt.Errorf("note quoted documents: %w", err))
		}
	}
	for statements := inserts(); len(events) > 0; {
		power := min(bits.Len(uint(len(events))), len(statements)) - 1
		var args []any
		for _, event := range events[:1<<power] {
			args = append(args, event.values()...)
		}
		if _, err := tx.Exec(ctx, statements[power], args...); err != nil {
			return store.Unavailable(fmt.Errorf("insert audit events: %w", err))
		}
		events = events[1<<power:]
	}
	return nil
}

// OpenFor is how long an event may wait for its call's final outcome: longer than any call waits.
const OpenFor = 150 * time.Second

// Complete gives an open event its call's final outcome. An event that was
// left open too long may have been sealed, and stays as it is.
func Complete(ctx context.Context, tx *store.Tx, e *Event, now store.Time) error {
	if err := tx.LockShared(ctx, sequenceLock); err != nil {
		return err
	}
	if err := e.noteQuotes(ctx, tx); err != nil {
		return err
	}
	_, err := tx.Exec(ctx, `UPDATE audit_events SET status_code = $1, duration_us = $2, body_hash = $3, result = $4, arguments = $5, open_until = 0
		WHERE org = $6 AND id = $7 AND open_until > $8`, e.StatusCode, e.Duration, e.BodyHash, e.Result, e.Arguments, e.Org, e.ID, now)
	return err
}
