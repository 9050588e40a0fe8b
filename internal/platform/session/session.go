// Package session groups a credential's calls under the prompt that led to
// them, and holds the as_of day that hides later history from those calls.
package session

import (
	"context"
	"fmt"
	"time"

	"assay/internal/platform/fault"
	"assay/internal/platform/store"
	"assay/internal/platform/verb"
)

const (
	// IdleLimit is how long a session without as_of is joined after its last use.
	IdleLimit = time.Hour
	// touchEvery spares most calls the write that marks a session as used.
	touchEvery = 10 * time.Second
)

// Part describes one domain's holdings for session_context. Its JSON must stay
// within PartBytes, giving a preview and a total where there is more.
type Part func(ctx context.Context, call *verb.Call) (map[string]any, error)

// PartBytes is each Part's share of the reply.
const PartBytes = 3500

// Service keeps sessions.
type Service struct {
	db       *store.DB
	workflow []string
	parts    []Part
	// known holds sessions by workspace, owner and the id asked for.
	known store.Memo[[3]string, found]
}

// New returns the service. The workflow is the list of steps that session_context teaches.
func New(db *store.DB, workflow []string) *Service { return &Service{db: db, workflow: workflow} }

// Describe adds a part, whose members join the reply of session_context. Call it before serving.
func (s *Service) Describe(part Part) { s.parts = append(s.parts, part) }

// Verbs returns the verbs about sessions.
func (s *Service) Verbs() []verb.Verb { return []verb.Verb{s.contextVerb(), s.listVerb()} }

// found is a session as stored, or a zero one.
type found struct {
	id     string
	asOf   verb.Day
	usedAt store.Time
	// rivalUsedAt is when a session of the same owner with another as_of was last used, if that was lately.
	rivalUsedAt store.Time
}

// Join puts a call in the session it names, or else in its owner's latest one, if any.
func (s *Service) Join(ctx context.Context, call *verb.Call, id string) error {
	owner := call.Caller.Owner()
	session, err := s.known.Get(call.Caller.Generation, [3]string{call.Workspace, owner, id}, func() (found, error) {
		return s.find(ctx, call.Workspace, owner, id)
	})
	recent := store.At(call.Now.Add(-IdleLimit))
	switch {
	case err != nil:
		return fmt.Errorf("find the session: %w", err)
	case id != "" && session.id == "":
		return fault.NotFound("This key has no session %s in this workspace; call session_context to start one.", fault.Quote(id)).At("session_id")
	case session.rivalUsedAt >= recent:
		return fault.Invalid("session_id_required",
			"The sessions that this key used in the last hour differ in as_of, so pass session_id. The latest is %s.", session.id).At("session_id")
	case id == "" && session.usedAt < recent && session.asOf == "":
		return nil
	}
	call.Session, call.AsOf = session.id, call.AsOf.Earlier(session.asOf)
	if stale := store.At(call.Now.Add(-touchEvery)); session.usedAt < stale {
		_, err = s.db.Exec(ctx, `UPDATE sessions SET used_at = $1 WHERE id = $2 AND used_at < $3`, store.At(call.Now), session.id, stale)
	}
	return err
}

func (s *Service) find(ctx context.Context, workspace, owner, id string) (session found, err error) {
	query, args := `SELECT id, as_of, used_at, 0 FROM sessions WHERE workspace_id = $1 AND owner = $2 AND id = $3`, []any{workspace, owner, id}
	if id == "" {
		query, args[2] = `SELECT id, as_of, used_at, (SELECT COALESCE(MAX(o.used_at), 0) FROM sessions o
				WHERE o.workspace_id = $1 AND o.owner = $2 AND o.used_at >= s.used_at - $3 AND o.as_of <> s.as_of)
			FROM sessions s WHERE workspace_id = $1 AND owner = $2 ORDER BY used_at DESC LIMIT 1`, IdleLimit.Microseconds()
	}
	err = s.db.QueryRow(ctx, query, args...).Scan(&session.id, &session.asOf, &session.usedAt, &session.rivalUsedAt)
	if store.IsNoRows(err) {
		return found{}, nil
	}
	return session, err
}
