// Package deploy turns an approved backtest into a deployment, and keeps it trading.
//
// The engine decides and sizes, by the same step as in a backtest. This package
// turns what the engine would have filled into orders on the desk, and tells the
// engine what was really filled. Each step is one transaction with the orders
// that it makes, so a bar is acted on once whatever crashes.
package deploy

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"sync/atomic"

	"assay/internal/engine/series"
	"assay/internal/engine/simulate"
	"assay/internal/platform/fault"
	"assay/internal/platform/store"
	"assay/internal/platform/verb"
	"assay/internal/research/backtest"
	"assay/internal/research/strategy/spec"
	"assay/internal/trading/approval"
	"assay/internal/trading/broker"
	"assay/internal/trading/desk"
	"assay/internal/trading/ledger"
	"assay/internal/trading/money"
)

// Service keeps the deployments of every workspace.
type Service struct {
	*desk.Desk
	Backtests *backtest.Service
	// Working is true in a process that calls Work.
	Working atomic.Bool
}

// New returns the service, and has it carry out decisions on promotions.
func New(d *desk.Desk, backtests *backtest.Service) *Service {
	s := &Service{Desk: d, Backtests: backtests}
	d.Approvals.Handle(approval.Promotion, approval.Handler{Describe: s.describe, Decide: s.decide})
	return s
}

// Verbs returns the verbs about deployments.
func (s *Service) Verbs() []verb.Verb {
	return append(append(s.viewVerbs(), s.controlVerbs()...), s.requestVerb(), s.advanceVerb(), s.explainVerb())
}

// terms is what a person approves. It never changes.
type terms struct {
	Backtest *backtest.Tested `json:"backtest"`
	Capital  money.Decimal    `json:"capital"`
	// Sources says where the bars of each series come from, with the universe first.
	Sources []Source `json:"sources"`
	// Paper is the paper deployment that a live one follows.
	Paper string `json:"paper,omitempty"`
}

// Source is one series that a deployment reads.
type Source struct {
	Symbol string `json:"symbol"`
	// From is "stored" on a replay, which reads the series named by Hash. Otherwise
	// it is a provider, "providers" for the built-in ones in their order, or a broker.
	From       string            `json:"from"`
	Hash       string            `json:"backtest_hash" doc:"Of the series that the backtest read."`
	Origin     string            `json:"backtest_source"`
	Adjustment series.Basis      `json:"adjustment"`
	Instrument broker.Instrument `json:"instrument"`
}

// fromStored is the source of a replay's series.
const fromStored = "stored"

// deployment is a row of deployments with its terms.
type deployment struct {
	ID, WorkspaceID, AccountID, ApprovalID, StrategyID string
	Stopped                                            bool
	DueAt                                              store.Time
	progress

	terms   terms
	spec    *spec.Spec
	request *approval.Approval
}

// progress is all that changes from bar to bar.
type progress struct {
	// State is in the backtest's units, which differ from the account's only on a replay of prices as traded.
	State simulate.State `json:"state"`
	// Start is a replay's first moment, and Bar the stamp of the last bar acted on. Both are on the market's clock.
	Start int64 `json:"start,omitempty"`
	Bar   int64 `json:"bar,omitempty"`
	// LastBar is that bar's date. NextBar is when the one after it will be complete, on a live feed.
	LastBar     string     `json:"last_bar,omitempty"`
	NextBar     store.Time `json:"next_bar,omitzero"`
	EvaluatedAt store.Time `json:"evaluated_at,omitzero"`
	Missed      int        `json:"missed,omitempty"`
	// Unrecorded is how many of those lie before LastBar, and so are gaps in the equity curve.
	Unrecorded int `json:"unrecorded,omitempty"`
	// Behind says that the next decision must catch up with the backtest's present target.
	Behind bool    `json:"behind,omitempty"`
	Peak   float64 `json:"peak"`
	// Signals holds what each symbol's latest intent was decided on.
	Signals map[string]json.RawMessage `json:"signals,omitempty"`
	// Plan is the orders of one open, until they have all ended.
	Plan *plan `json:"plan,omitempty"`
	// NotBefore keeps the waiting intents from being traded until then.
	NotBefore store.Time `json:"not_before,omitzero"`
	Problem   string     `json:"problem,omitempty"`
	// Guards holds the id of each symbol's latest stop. Unprotected says that a live broker has yet to accept one.
	Guards      map[string]string `json:"guards,omitempty"`
	Unprotected bool              `json:"unprotected,omitempty"`
	// PaidThrough is the last day whose dividends it has had at a live broker.
	PaidThrough verb.Day `json:"paid_through,omitempty"`
	// Final is its sleeve as it was stopped.
	Final     *ledger.Sleeve `json:"final,omitempty"`
	StoppedAt store.Time     `json:"stopped_at,omitzero"`
}

func (s *Service) selectDeployments(ctx context.Context, r store.Reader, where string, args ...any) ([]*deployment, error) {
	type row struct {
		ID, WorkspaceID, AccountID, ApprovalID, StrategyID string
		Stopped                                            bool
		DueAt                                              store.Time
		Progress                                           []byte
	}
	rows, err := store.Select[row](ctx, r, `SELECT id, workspace_id, account_id, approval_id, strategy_id, stopped, due_at, progress FROM deployments WHERE `+where, args...)
	all := make([]*deployment, len(rows))
	for i := 0; i < len(rows) && err == nil; i++ {
		w := rows[i]
		all[i] = &deployment{ID: w.ID, WorkspaceID: w.WorkspaceID, AccountID: w.AccountID, ApprovalID: w.ApprovalID, StrategyID: w.StrategyID, Stopped: w.Stopped, DueAt: w.DueAt}
		if err = json.Unmarshal(w.Progress, &all[i].progress); err == nil {
			all[i].request, err = approval.Get(ctx, r, w.ApprovalID, s.Now())
		}
		if err == nil {
			all[i].terms, all[i].spec, err = readTerms(all[i].request)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("select deployments: %w", err)
	}
	return all, nil
}

func readTerms(request *approval.Approval) (t terms, content *spec.Spec, err error) {
	if err := request.Read(&t); err != nil {
		return t, nil, err
	}
	content, err = spec.Load(t.Backtest.Spec)
	return t, content, err
}

// find returns a deployment on an account that the caller reaches, and that account.
func (s *Service) find(ctx context.Context, call *verb.Call, id string) (*deployment, *ledger.Account, error) {
	found, err := s.selectDeployments(ctx, s.DB, `id = $1 AND workspace_id = $2`, strings.TrimSpace(id), call.Workspace)
	if err != nil {
		return nil, nil, err
	}
	if len(found) > 0 {
		if a, err := ledger.Get(ctx, s.DB, found[0].AccountID); err != nil || a.Reaches(call.Caller) {
			return found[0], a, err
		}
	}
	return nil, nil, fault.NotFound("There is no deployment %s; list_deployments shows them.", fault.Quote(id)).At("deployment_id")
}

// reload reads the progress again, under the account's lock.
func (d *deployment) reload(ctx context.Context, tx *store.Tx) error {
	var stored []byte
	if err := tx.QueryRow(ctx, `SELECT stopped, progress FROM deployments WHERE id = $1`, d.ID).Scan(&d.Stopped, &stored); err != nil {
		return fmt.Errorf("select a deployment: %w", err)
	}
	d.progress = progress{}
	return json.Unmarshal(stored, &d.progress)
}

func (d *deployment) save(ctx context.Context, tx *store.Tx) error {
	encoded, err := json.Marshal(d.progress)
	if err == nil {
		_, err = tx.Exec(ctx, `INSERT INTO deployments (id, workspace_id, account_id, approval_id, strategy_id, stopped, due_at, progress) VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
			ON CONFLICT (id) DO UPDATE SET stopped = excluded.stopped, due_at = excluded.due_at, progress = excluded.progress`,
			d.ID, d.WorkspaceID, d.AccountID, d.ApprovalID, d.StrategyID, d.Stopped, d.DueAt, string(encoded))
	}
	if err != nil {
		return fmt.Errorf("store a deployment: %w", err)
	}
	return nil
}

// universe returns the sources of the symbols that it trades.
func (t *terms) universe() []Source { return t.Sources[:len(t.Backtest.Inputs.Universe)] }
