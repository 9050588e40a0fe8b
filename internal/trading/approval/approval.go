// Package approval puts requests before a person, and carries out what they decide.
//
// An approval stores exactly what is to be done, and never changes but to be
// decided, once. Each kind says how its subject is carried out.
package approval

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"assay/internal/platform/fault"
	"assay/internal/platform/link"
	"assay/internal/platform/notify"
	"assay/internal/platform/store"
	"assay/internal/platform/verb"
	"assay/internal/trading/ledger"
)

// Kind is what an approval is for.
type Kind string

// The kinds.
const (
	Promotion Kind = "promotion"
	Order     Kind = "order"
	GoLive    Kind = "go_live"
)

// State is where an approval stands.
type State string

// The states.
const (
	Pending  State = "pending"
	Approved State = "approved"
	Denied   State = "denied"
	Expired  State = "expired"
)

// Approval is a request and its fate.
type Approval struct {
	ID        string      `json:"approval_id"`
	Kind      Kind        `json:"kind"`
	State     State       `json:"state"`
	AccountID string      `json:"account_id"`
	Mode      ledger.Mode `json:"mode"`
	// Summary is Assay's account of the request, and Reason the caller's own words.
	Summary      string     `json:"summary"`
	Reason       string     `json:"reason,omitempty"`
	StrategyID   string     `json:"strategy_id,omitempty"`
	RequestedBy  string     `json:"requested_by"`
	SessionID    string     `json:"requested_in_session,omitempty"`
	CreatedAt    store.Time `json:"created_at"`
	ExpiresAt    store.Time `json:"expires_at"`
	DecidedBy    string     `json:"decided_by,omitempty"`
	DecidedAt    store.Time `json:"decided_at,omitzero"`
	Note         string     `json:"note,omitempty"`
	DeploymentID string     `json:"deployment_id,omitempty"`

	Org         string `json:"-"`
	WorkspaceID string `json:"-"`
	// Through is the last day of history that it reveals.
	Through verb.Day `json:"-"`
	// Subject is exactly what is approved. Holdout is for approvers alone. Lists leave both empty.
	Subject []byte `json:"-"`
	Holdout []byte `json:"-"`
}

// Read decodes the subject.
func (a *Approval) Read(subject any) error {
	if err := json.Unmarshal(a.Subject, subject); err != nil {
		return fmt.Errorf("read approval %s: %w", a.ID, err)
	}
	return nil
}

// Action carries a decision out.
type Action struct {
	// Commit runs in the transaction that records the decision, which its error undoes.
	Commit func(tx *store.Tx) error
	// After, if set, runs once that is durable.
	After func(ctx context.Context)
}

// Handler is what a kind of approval does.
type Handler struct {
	// Describe returns all that a decision needs, as a value for JSON.
	Describe func(ctx context.Context, call *verb.Call, a *Approval) (any, error)
	// Decide prepares to carry out an approval whose State and Note are those to be recorded.
	Decide func(ctx context.Context, call *verb.Call, a *Approval) (Action, error)
}

// Service keeps the approvals of every workspace.
type Service struct {
	DB      *store.DB
	Notices *notify.Service
	// Origin is where people open the console, if that is known.
	Origin string

	handlers map[Kind]Handler
}

// Handle sets a kind's handler. Call it before serving.
func (s *Service) Handle(kind Kind, h Handler) {
	if s.handlers == nil {
		s.handlers = map[Kind]Handler{}
	}
	s.handlers[kind] = h
}

// MaxPending bounds the requests that one credential has waiting in a workspace, so that none can bury a person in them.
const MaxPending = 100

// File stores a new request by the caller about an account, and tells people of it.
func (s *Service) File(ctx context.Context, tx *store.Tx, call *verb.Call, account *ledger.Account, a *Approval, subject any, lifetime time.Duration) (err error) {
	a.ID, a.State, a.Org, a.WorkspaceID = store.NewID("apr", call.Now), Pending, call.Org, call.Workspace
	a.AccountID, a.Mode, a.RequestedBy, a.SessionID = account.ID, account.Mode(), call.Caller.KeyID, call.Session
	a.CreatedAt, a.ExpiresAt = store.At(call.Now), store.At(call.Now.Add(lifetime))
	if a.Subject, err = json.Marshal(subject); err != nil {
		return fmt.Errorf("encode an approval: %w", err)
	}
	waiting, err := store.Get[int](ctx, tx, `SELECT COUNT(*) FROM approvals WHERE workspace_id = $1 AND state = 'pending' AND requested_by = $2 AND expires_at > $3`,
		a.WorkspaceID, a.RequestedBy, a.CreatedAt)
	if err != nil {
		return fmt.Errorf("count approvals: %w", err)
	} else if waiting >= MaxPending {
		return fault.Conflict("too_many_pending", "This credential has %d requests waiting, which is the limit; ask a person to decide them.", waiting)
	}
	_, err = tx.Exec(ctx, `INSERT INTO approvals (id, org, workspace_id, account_id, kind, mode, state, summary, reason, strategy_id, through, requested_by,
		session_id, created_at, expires_at, subject, holdout) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17)`,
		a.ID, a.Org, a.WorkspaceID, a.AccountID, string(a.Kind), string(a.Mode), string(a.State), a.Summary, a.Reason, a.StrategyID, string(a.Through),
		a.RequestedBy, a.SessionID, a.CreatedAt, a.ExpiresAt, a.Subject, a.Holdout)
	if err != nil {
		return fmt.Errorf("insert an approval: %w", err)
	}
	text := fmt.Sprintf("%s: approval needed. %s", strings.ToUpper(string(a.Mode)), a.Summary)
	if s.Origin != "" {
		text += " " + link.Page(s.Origin, a.WorkspaceID, "approvals", a.ID)
	}
	return s.Notices.Send(ctx, tx, notify.Notice{Type: "approval.requested", Org: a.Org, Workspace: a.WorkspaceID, Text: text, Data: a})
}

// Withdraw expires a request whose subject is gone.
func Withdraw(ctx context.Context, tx *store.Tx, id, why string) error {
	_, err := tx.Exec(ctx, `UPDATE approvals SET state = 'expired', note = $1 WHERE id = $2 AND state = 'pending'`, why, id)
	return err
}

// WithdrawAll expires every request that a credential has waiting on an account.
func WithdrawAll(ctx context.Context, tx *store.Tx, account *ledger.Account, keyID, why string) error {
	_, err := tx.Exec(ctx, `UPDATE approvals SET state = 'expired', note = $1 WHERE workspace_id = $2 AND account_id = $3 AND requested_by = $4 AND state = 'pending'`,
		why, account.Workspace, account.ID, keyID)
	return err
}

const columns = `id, org, workspace_id, account_id, kind, mode, state, summary, reason, strategy_id, through, requested_by, session_id,
	created_at, expires_at, decided_by, decided_at, note, deployment_id`

// Get returns an approval by its id, whoever's it is.
func Get(ctx context.Context, r store.Reader, id string, now time.Time) (*Approval, error) {
	a, err := store.Get[Approval](ctx, r, `SELECT `+columns+`, subject, holdout FROM approvals WHERE id = $1`, id)
	if store.IsNoRows(err) {
		return nil, noApproval(id)
	} else if err != nil {
		return nil, fmt.Errorf("select an approval: %w", err)
	}
	a.lapse(now)
	return &a, nil
}

func (a *Approval) lapse(now time.Time) {
	if a.State == Pending && a.ExpiresAt <= store.At(now) {
		a.State = Expired
	}
}

func noApproval(id string) error {
	return fault.NotFound("There is no approval %s; list_approvals shows them.", fault.Quote(id)).At("approval_id")
}
