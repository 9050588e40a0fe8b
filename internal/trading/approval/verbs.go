package approval

import (
	"context"
	"fmt"
	"strings"

	"assay/internal/platform/access"
	"assay/internal/platform/fault"
	"assay/internal/platform/store"
	"assay/internal/platform/verb"
	"assay/internal/trading/ledger"
)

// usualRows is the size of a page of approvals.
const usualRows = 20

// Verbs returns the verbs about approvals.
func (s *Service) Verbs() []verb.Verb {
	return []verb.Verb{
		verb.New(verb.Spec{
			Name: "list_approvals", Title: "List approvals", Tier: verb.Research, Permission: access.Read, Scope: access.ReadMarket,
			Summary: "List promotions, held orders and requests to go live, newest first, with what a person decided.",
		}, s.list),
		verb.New(verb.Spec{
			Name: "get_approval", Title: "Read an approval", Tier: verb.ResearchAdmin, Permission: access.Read, Scope: access.ReadMarket,
			Summary: "Return an approval with all that its decision needs. Only an approver sees the holdout result and the organisation's count of trials.",
		}, s.get),
		verb.New(verb.Spec{
			Name: "decide_approval", Title: "Decide an approval", Tier: verb.Research, Permission: access.Approve, Writes: true, KeepsBodies: true,
			Summary: "Approve or deny a request. Whoever asked may not, and anything live takes a person in the console with a fresh code.",
		}, s.decide),
	}
}

// Query chooses approvals.
type Query struct {
	State      State  `json:"state" enum:"pending,approved,denied,expired"`
	StrategyID string `json:"-"`
	verb.Page
}

// List is the reply of list_approvals.
type List struct {
	Approvals  []Approval `json:"approvals"`
	NextCursor *string    `json:"next_cursor"`
}

func (s *Service) list(ctx context.Context, call *verb.Call, in Query) (List, error) {
	if err := in.CheckID("apr"); err != nil {
		return List{}, err
	}
	return s.List(ctx, call, in)
}

// List returns the caller's own requests, and those about accounts that it reaches.
func (s *Service) List(ctx context.Context, call *verb.Call, in Query) (out List, err error) {
	accounts, err := ledger.Reached(ctx, s.DB, call)
	if err != nil {
		return out, err
	}
	var args store.Args
	where := `workspace_id = ` + args.Add(call.Workspace) + ` AND id < ` + args.Add(in.Before()) + ` AND through <= ` + args.Add(string(call.AsOf.Earlier("9999-12-31"))) +
		` AND (requested_by = ` + args.Add(call.Caller.KeyID) + ` OR account_id IN ` + args.List(ledger.IDs(accounts)...) + `)`
	if in.StrategyID != "" {
		where += ` AND strategy_id = ` + args.Add(in.StrategyID)
	}
	if in.State != "" {
		where += ` AND CASE WHEN state = 'pending' AND expires_at <= ` + args.Add(store.At(call.Now)) + ` THEN 'expired' ELSE state END = ` + args.Add(string(in.State))
	}
	size := in.Size(usualRows)
	query := `SELECT ` + columns + ` FROM approvals WHERE ` + where + ` ORDER BY id DESC LIMIT ` + args.Add(size+1)
	rows, err := store.Select[Approval](ctx, s.DB, query, args...)
	if err != nil {
		return out, fmt.Errorf("select approvals: %w", err)
	}
	for i := range rows {
		rows[i].lapse(call.Now)
	}
	out.Approvals, out.NextCursor = verb.Cut(in.Page, rows, size, func(a Approval) string { return a.ID })
	return out, nil
}

type reference struct {
	ApprovalID string `json:"approval_id" required:"true" max:"200"`
}

// Detail is the reply of get_approval.
type Detail struct {
	Approval
	// Account is absent for a caller who has asked for an account that it does not yet reach.
	Account *Standing `json:"account,omitempty"`
	// Subject depends on the kind.
	Subject any `json:"subject"`
}

// Standing is an account as a decision needs it.
type Standing struct {
	Name     string        `json:"name"`
	Broker   string        `json:"broker"`
	Feed     string        `json:"feed,omitempty"`
	Currency string        `json:"currency"`
	State    ledger.State  `json:"state"`
	Limits   ledger.Limits `json:"limits"`
}

// find returns an approval that the caller may see, and its account if the caller reaches that.
func (s *Service) find(ctx context.Context, call *verb.Call, id string) (*Approval, *ledger.Account, error) {
	a, err := Get(ctx, s.DB, strings.TrimSpace(id), call.Now)
	if err != nil {
		return nil, nil, err
	}
	account, err := ledger.Get(ctx, s.DB, a.AccountID)
	switch {
	case err != nil:
		return nil, nil, err
	case a.WorkspaceID != call.Workspace || !account.Reaches(call.Caller) && a.RequestedBy != call.Caller.KeyID:
		return nil, nil, noApproval(id)
	case call.AsOf.Hides(a.Through):
		return nil, nil, fault.Forbidden("hidden_by_as_of", "This approval holds results after %s, the as_of in force.", call.AsOf)
	case !account.Reaches(call.Caller):
		account = nil
	}
	return a, account, nil
}

func (s *Service) get(ctx context.Context, call *verb.Call, in reference) (Detail, error) {
	a, account, err := s.find(ctx, call, in.ApprovalID)
	if err != nil {
		return Detail{}, err
	}
	out := Detail{Approval: *a}
	if account != nil {
		out.Account = &Standing{account.Name, account.Broker, account.Feed, account.Currency, account.InForce().State, account.Limits}
	}
	if !IsApprover(call.Caller) {
		a.Holdout = nil
	}
	out.Subject, err = s.handlers[a.Kind].Describe(ctx, call, a)
	return out, err
}

// IsApprover reports whether a caller may see what is kept for those who decide.
func IsApprover(c *access.Caller) bool { return c.Can(access.Approve) && !c.Token }

type decision struct {
	reference
	Decision string `json:"decision" required:"true" enum:"approve,deny"`
	Note     string `json:"note" max:"2000" doc:"Required to approve a backtest that failed its attestation."`
}

func (s *Service) decide(ctx context.Context, call *verb.Call, in decision) (*Approval, error) {
	a, _, err := s.find(ctx, call, in.ApprovalID)
	if err != nil {
		return nil, err
	}
	if err := a.decidable(call.Caller, in.Decision == "approve"); err != nil {
		return nil, err
	}
	a.State, a.Note, a.DecidedBy, a.DecidedAt = Denied, strings.TrimSpace(in.Note), call.Caller.KeyID, store.At(call.Now)
	if in.Decision == "approve" {
		a.State = Approved
	}
	action, err := s.handlers[a.Kind].Decide(ctx, call, a)
	if err != nil {
		return nil, err
	}
	if _, err := verb.Commit(ctx, call, func(tx *store.Tx) (*Approval, error) { return a, record(ctx, tx, call, a, action) }); err != nil {
		return nil, err
	}
	if action.After != nil {
		action.After(ctx)
	}
	return a, nil
}

// decidable refuses a decision that this caller may not make, or that nobody can any more.
func (a *Approval) decidable(c *access.Caller, approving bool) error {
	switch {
	case c.Token:
		return fault.Forbidden("approval_needs_person", "An OAuth token never decides an approval; a person does, in the console.")
	case approving && c.KeyID == a.RequestedBy:
		return fault.Forbidden("own_request", "The credential that asked may not approve; give a person the approval's link.")
	case a.State == Expired:
		return expired()
	case a.State != Pending:
		return fault.Conflict("already_decided", "This request was %s by %s, and is decided only once.", a.State, a.DecidedBy)
	case !approving || a.Mode != ledger.Live:
		return nil
	case !c.Person || c.Operator:
		return fault.Forbidden("approval_needs_person", "Anything live is approved by a person signed in to the console, with a fresh code.")
	case !c.FreshCode:
		return verb.ErrCodeRequired
	}
	return nil
}

func expired() error {
	return fault.Conflict("approval_expired", "This request has expired; ask again.")
}

func record(ctx context.Context, tx *store.Tx, call *verb.Call, a *Approval, action Action) error {
	if err := tx.Lock(ctx, "approval "+a.ID); err != nil {
		return err
	}
	stored, err := Get(ctx, tx, a.ID, call.Now)
	if err == nil {
		err = stored.decidable(call.Caller, a.State == Approved)
	}
	if err == nil && action.Commit != nil {
		err = action.Commit(tx)
	}
	if err != nil {
		return err
	}
	// It may have been withdrawn while the action waited for its account's lock.
	decided, err := tx.Exec(ctx, `UPDATE approvals SET state = $1, note = $2, decided_by = $3, decided_at = $4, deployment_id = $5 WHERE id = $6 AND state = 'pending'`,
		string(a.State), a.Note, a.DecidedBy, a.DecidedAt, a.DeploymentID, a.ID)
	if err == nil && decided == 0 {
		return expired()
	}
	return err
}
