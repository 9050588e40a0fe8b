package deploy

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"assay/internal/platform/access"
	"assay/internal/platform/store"
	"assay/internal/platform/verb"
	"assay/internal/research/fundamental"
	"assay/internal/research/strategy"
	"assay/internal/trading/approval"
	"assay/internal/trading/desk"
	"assay/internal/trading/ledger"
	"assay/internal/trading/order"
)

// The parts of an explanation are bounded, so that the whole fits in a reply.
const (
	fillsBytes   = 2000
	historyBytes = 2000
	specBytes    = 2500
	promptBytes  = 1500
	factsBytes   = 3000
)

// Explanation is the reply of explain_order. A part that does not apply, or that the caller may not see, is absent.
type Explanation struct {
	ID string `json:"order_id"`
	ledger.Label
	Order desk.View `json:"order"`
	// PlacedBy is the credential that asked, or the deployment.
	PlacedBy string `json:"placed_by"`
	// Fills may be only the first of FillCount.
	Fills     []order.Trade  `json:"fills"`
	FillCount int            `json:"fill_count"`
	Guards    []ledger.Check `json:"guards"`
	// History has each status, with the broker's words.
	History      []ledger.Event     `json:"history"`
	Signal       *Signal            `json:"signal,omitempty"`
	Approval     *approval.Approval `json:"approval,omitempty"`
	DeploymentID string             `json:"deployment_id,omitempty"`
	Backtest     *Backtest          `json:"backtest,omitempty"`
	Strategy     *strategy.Ref      `json:"strategy,omitempty"`
	// Spec is absent if it is long; get_strategy has it.
	Spec json.RawMessage `json:"spec,omitempty"`
	// Data has the order's own symbol first, and may be only the first of DataCount.
	Data      []Source `json:"data,omitempty"`
	DataCount int      `json:"data_count,omitempty"`
	// Facts are the filed figures that the formulas read on the signal's bar, with their receipts. They may be only the first of FactCount.
	Facts     []fundamental.Use `json:"facts,omitempty"`
	FactCount int               `json:"fact_count,omitempty"`
	// Prompt is the latest of the session, PromptSession, in which the order or its promotion was asked for.
	Prompt        string `json:"prompt,omitempty"`
	PromptSession string `json:"prompt_session_id,omitempty"`
}

func (s *Service) explainVerb() verb.Verb {
	return verb.New(reading("explain_order", "Explain an order",
		"Follow an order back: its fills, the guards' findings, the signal, the approver, the backtest, the spec, the data and the prompt."), s.explain)
}

type explainInput struct {
	OrderID string `json:"order_id" required:"true" max:"200"`
}

func (s *Service) explain(ctx context.Context, call *verb.Call, in explainInput) (out Explanation, err error) {
	o, a, err := ledger.FindOrder(ctx, s.DB, call, in.OrderID)
	if err != nil {
		return out, err
	}
	out = Explanation{
		ID: o.ID, Label: a.Label(), Order: desk.Show(a, o), Guards: append([]ledger.Check{}, o.Checks...), History: verb.Fit(o.History, historyBytes),
		DeploymentID: cmp.Or(o.Deployment, o.Former), FillCount: len(o.Fills),
	}
	out.PlacedBy = cmp.Or(access.OwnedBy(call.Org, o.Owner).KeyID, out.DeploymentID, "assay")
	if out.Fills, err = s.fills(ctx, a, o); err != nil {
		return out, err
	}
	if o.Signal != nil {
		if err := json.Unmarshal(o.Signal, &out.Signal); err != nil {
			return out, err
		}
		// An average over a year tells of that year's prices.
		if call.AsOf.Hides(out.Signal.day()) {
			out.Signal = nil
		}
	}
	session, asked := o.Session, o.CreatedAt
	if o.Approval != "" {
		if out.Approval, err = approval.Get(ctx, s.DB, o.Approval, call.Now); err != nil {
			return out, err
		}
	}
	if out.DeploymentID != "" {
		d, _, err := s.find(ctx, call, out.DeploymentID)
		if err != nil {
			return out, err
		}
		if out.trace(call, d, o); o.Owner == "" {
			session, asked = d.request.SessionID, d.request.CreatedAt
		}
		if out.Signal != nil && call.Caller.Has(access.ReadDocuments) {
			// The order's own symbol is first among the data.
			used, err := s.Backtests.FactsUsed(ctx, call.Org, d.terms.Backtest, out.Data[0].Symbol, out.Signal.day())
			if err != nil {
				return out, err
			}
			out.Facts, out.FactCount = verb.Fit(used, factsBytes), len(used)
		}
	}
	if out.Prompt, err = s.prompt(ctx, call, session, asked); out.Prompt != "" {
		out.PromptSession = session
	}
	return out, err
}

func (s *Service) fills(ctx context.Context, a *ledger.Account, o *ledger.Order) ([]order.Trade, error) {
	if len(o.Fills) == 0 {
		return []order.Trade{}, nil
	}
	fills, err := ledger.SelectFills(ctx, s.DB, `account_id = $1 AND id >= $2 AND id <= $3 AND order_id = $4 ORDER BY id`, a.ID, o.Fills[0], o.Fills[len(o.Fills)-1], o.ID)
	return verb.Fit(order.ShowTrades(a, fills), fillsBytes), err
}

// trace adds what a deployment's order was approved on.
func (out *Explanation) trace(call *verb.Call, d *deployment, o *ledger.Order) {
	b := d.terms.Backtest
	out.Approval, out.Backtest, out.Strategy, out.DataCount = d.request, d.backtest(call), &b.Ref, len(d.terms.Sources)
	if len(b.Spec) <= specBytes {
		out.Spec = b.Spec
	}
	for _, source := range d.terms.Sources {
		if out.Data = append(out.Data, source); source.Instrument.Key == o.Instrument.Key {
			out.Data[0], out.Data[len(out.Data)-1] = source, out.Data[0]
		}
	}
	out.Data = verb.Fit(out.Data, sourcesBytes/2)
}

// prompt returns a session's latest prompt by a time, if the caller may read its trace: it is their own, or they are an admin.
func (s *Service) prompt(ctx context.Context, call *verb.Call, session string, by store.Time) (string, error) {
	var owner, text string
	err := s.DB.QueryRow(ctx, `SELECT owner, prompt FROM prompts WHERE session_id = $1 AND workspace_id = $2 AND created_at <= $3 ORDER BY id DESC LIMIT 1`,
		session, call.Workspace, by).Scan(&owner, &text)
	switch {
	case store.IsNoRows(err):
		return "", nil
	case err != nil:
		return "", fmt.Errorf("select a prompt: %w", err)
	case owner != call.Caller.Owner() && !approval.IsApprover(call.Caller):
		return "", nil
	case len(text) > promptBytes:
		return strings.ToValidUTF8(text[:promptBytes], "") + "…", nil
	}
	return text, nil
}
