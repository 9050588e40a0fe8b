package deploy

import (
	"context"
	"encoding/json"
	"slices"

	"assay/internal/engine/simulate"
	"assay/internal/platform/fault"
	"assay/internal/platform/store"
	"assay/internal/platform/verb"
	"assay/internal/research/backtest"
	"assay/internal/research/backtest/attest"
	"assay/internal/research/strategy"
	"assay/internal/trading/approval"
	"assay/internal/trading/desk"
	"assay/internal/trading/ledger"
	"assay/internal/trading/money"
)

// Promotion is the subject of a promotion, as get_approval shows it.
type Promotion struct {
	strategy.Ref
	RunID   string        `json:"run_id"`
	Capital money.Decimal `json:"capital"`
	// Rules is the spec in words.
	Rules     []Rule  `json:"rules"`
	Start     string  `json:"start"`
	End       string  `json:"end"`
	Metrics   Metrics `json:"metrics"`
	Benchmark Metrics `json:"benchmark"`
	// Verdict, Trials and DeflatedSharpe are recounted for an approver: today, across the organisation.
	Verdict        attest.Status `json:"verdict"`
	Trials         int           `json:"trials"`
	DeflatedSharpe *float64      `json:"deflated_sharpe"`
	// Warnings are the checks that did not pass.
	Warnings []attest.Check `json:"warnings"`
	// NeedsNote says that approving takes a written reason.
	NeedsNote bool     `json:"needs_note"`
	Holdout   *Holdout `json:"holdout,omitempty"`
	// Sources are the first of SourceCount.
	Sources     []Source `json:"sources"`
	SourceCount int      `json:"source_count"`
	// Paper is how the strategy has done on paper, for a promotion to a live account.
	Paper *Summary `json:"paper_deployment,omitempty"`
}

// Rule is one line of a spec in words.
type Rule struct {
	Label string `json:"label"`
	Text  string `json:"text"`
}

// sourcesBytes bounds the sources that a reply lists.
const sourcesBytes = 3000

func (s *Service) describe(ctx context.Context, call *verb.Call, request *approval.Approval) (any, error) {
	t, content, err := readTerms(request)
	if err != nil {
		return nil, err
	}
	b, attestation := t.Backtest, t.Backtest.Attestation
	if approval.IsApprover(call.Caller) {
		if attestation, err = s.Backtests.Recount(ctx, call.Org, b); err != nil {
			return nil, err
		}
	}
	p := &Promotion{
		Ref: b.Ref, RunID: b.RunID, Capital: t.Capital, Start: b.Start, End: b.End, Metrics: metricsOf(b.Metrics.Metrics), Benchmark: metricsOf(b.Metrics.Benchmark),
		Verdict: attestation.Verdict, Trials: attestation.Trials, DeflatedSharpe: attestation.DeflatedSharpe, NeedsNote: failed(b, attestation),
		Warnings: slices.DeleteFunc(slices.Clone(attestation.Checks), func(c attest.Check) bool { return c.Status == attest.Pass }),
		Sources:  verb.Fit(t.Sources, sourcesBytes), SourceCount: len(t.Sources),
	}
	for _, fact := range backtest.Rules(content) {
		p.Rules = append(p.Rules, Rule(fact))
	}
	if request.Holdout != nil {
		if err := json.Unmarshal(request.Holdout, &p.Holdout); err != nil {
			return nil, err
		}
		if p.Holdout.Runs, err = store.Get[int](ctx, s.DB, `SELECT COUNT(*) FROM approvals WHERE workspace_id = $1 AND LENGTH(holdout) > 0`, call.Workspace); err != nil {
			return nil, err
		}
	}
	// A token may reach the live account and not the paper one.
	if d, a, err := s.find(ctx, call, t.Paper); err == nil {
		p.Paper, err = s.summary(ctx, call, d, a)
		return p, err
	}
	return p, nil
}

func failed(b *backtest.Tested, recounted attest.Attestation) bool {
	return b.Attestation.Verdict == attest.Fail || recounted.Verdict == attest.Fail
}

func (s *Service) decide(ctx context.Context, call *verb.Call, request *approval.Approval) (action approval.Action, err error) {
	if request.State != approval.Approved {
		return action, nil
	}
	d := &deployment{ID: store.NewID("dep", call.Now), WorkspaceID: request.WorkspaceID, AccountID: request.AccountID, ApprovalID: request.ID, StrategyID: request.StrategyID}
	if d.terms, d.spec, err = readTerms(request); err != nil {
		return action, err
	}
	recounted, err := s.Backtests.Recount(ctx, call.Org, d.terms.Backtest)
	if err != nil {
		return action, err
	}
	if failed(d.terms.Backtest, recounted) && request.Note == "" {
		return action, fault.Invalid("note_required", "This backtest failed its attestation, counting the %d variants that the organisation has tried. To approve it all the same, say why in note.",
			recounted.Trials).At("note")
	}
	a, err := ledger.Get(ctx, s.DB, request.AccountID)
	if err != nil {
		return action, err
	}
	a, prices, err := s.Ready(ctx, a)
	if err != nil {
		return action, err
	}
	var r *replay
	if a.Replays() {
		if r, err = s.loadReplay(ctx, a, d); err != nil {
			return action, err
		}
	}
	var sitting *desk.Sitting
	action.After = func(ctx context.Context) { sitting.Deliver(ctx) }
	action.Commit = func(tx *store.Tx) (err error) {
		sitting, err = s.Sit(ctx, tx, a, prices, func(s *desk.Sitting) error { return d.begin(ctx, s, r) })
		request.DeploymentID = d.ID
		return err
	}
	return action, nil
}

// begin gives a new deployment its capital. On a replay it decides at once on the bar that the clock stands at.
func (d *deployment) begin(ctx context.Context, s *desk.Sitting, r *replay) error {
	if state := s.InForce().State; state != ledger.Active {
		return fault.Conflict("trading_halted", "The account is %s, so nothing new is deployed on it; resume trading first.", state).With("guard", "kill_switch")
	}
	if err := affordable(s.Account, s.Open, d.terms.Capital); err != nil {
		return err
	}
	if s.Sleeves == nil {
		s.Sleeves = map[string]*ledger.Sleeve{}
	}
	if s.Sleeves[d.ID] = (&ledger.Sleeve{Cash: d.terms.Capital}); s.Mode() == ledger.Live {
		s.Sleeves[d.ID].Assumed.FeeBps, d.PaidThrough = money.Float(d.spec.Execution.CostBps), s.Day()
	}
	d.State, d.Peak = simulate.State{Cash: d.terms.Capital.Float(), Positions: map[string]simulate.Position{}}, d.terms.Capital.Float()
	if r == nil {
		d.Behind, d.DueAt = true, store.At(s.Now)
		return d.save(ctx, s.Tx)
	}
	if err := d.save(ctx, s.Tx); err != nil {
		return err
	}
	if err := r.begin(ctx, s); err != nil {
		return err
	}
	return d.save(ctx, s.Tx)
}
