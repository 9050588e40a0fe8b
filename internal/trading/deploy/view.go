package deploy

import (
	"cmp"
	"context"
	"slices"

	"assay/internal/engine/metrics"
	"assay/internal/platform/access"
	"assay/internal/platform/store"
	"assay/internal/platform/verb"
	"assay/internal/research/backtest"
	"assay/internal/research/backtest/attest"
	"assay/internal/research/backtest/figure"
	"assay/internal/research/strategy"
	"assay/internal/trading/approval"
	"assay/internal/trading/desk"
	"assay/internal/trading/ledger"
	"assay/internal/trading/money"
	"assay/internal/trading/quote"
)

const (
	usualRows = 20
	// curvePoints bounds an equity curve in a reply.
	curvePoints = 60
	// positionsBytes bounds the positions in one.
	positionsBytes = 4000
	// promotionsListed is how many approvals and deployments get_strategy shows.
	promotionsListed = 3
)

func reading(name, title, summary string) verb.Spec {
	return verb.Spec{Name: name, Title: title, Summary: summary, Tier: verb.Trading, AlsoIn: []verb.Tier{verb.Account}, Permission: access.Read, Scope: access.ReadAccount}
}

func (s *Service) viewVerbs() []verb.Verb {
	return []verb.Verb{
		verb.New(reading("list_deployments", "List deployments", "List the approved strategies that trade, newest first."), s.list),
		verb.New(reading("get_deployment", "Read a deployment", "Return a deployment's metrics beside its backtest's, its positions, and when it next acts."), s.get),
	}
}

// Metrics are the figures by which a deployment, its backtest and its holdout are compared. An undefined one is nil.
type Metrics struct {
	FinalEquity      float64  `json:"final_equity"`
	TotalReturn      *float64 `json:"total_return"`
	AnnualReturn     *float64 `json:"annual_return"`
	AnnualVolatility *float64 `json:"annual_volatility"`
	Sharpe           *float64 `json:"sharpe"`
	MaxDrawdown      *float64 `json:"max_drawdown"`
	Orders           int      `json:"orders"`
	Fees             float64  `json:"fees"`
}

func metricsOf(m metrics.Metrics) Metrics {
	return Metrics{m.FinalEquity, m.TotalReturn, m.AnnualReturn, m.AnnualVolatility, m.Sharpe, m.MaxDrawdown, m.Orders, m.Fees}
}

// Summary is a deployment in brief.
type Summary struct {
	ID    string `json:"deployment_id" about:"true"`
	State string `json:"state" enum:"active,reduce_only,paused,stopped"`
	// Why says what made it reduce-only or paused.
	Why string `json:"why,omitempty"`
	ledger.Label
	strategy.Ref
	RunID      string        `json:"run_id"`
	ApprovalID string        `json:"approval_id"`
	Capital    money.Decimal `json:"capital"`
	// Metrics run to the last bar acted on. They and the times are absent for a replay that the as_of hides.
	Metrics *Metrics `json:"metrics,omitempty"`
	LastBar string   `json:"last_bar,omitempty"`
	// LastEvaluatedAt is on the account's clock. A replay has no NextActionAt: it acts when advance_clock is called.
	LastEvaluatedAt store.Time `json:"last_evaluated_at"`
	NextActionAt    store.Time `json:"next_action_at"`
	MissedBars      int        `json:"missed_bars"`
	StoppedAt       store.Time `json:"stopped_at,omitzero"`
	// Message says what a replay waits for.
	Message string `json:"message,omitempty"`
	// Warning says what keeps it from trading, such as that no server is running.
	Warning string `json:"warning,omitempty"`

	curve []backtest.Point
}

func (d *deployment) brief(a *ledger.Account) *Summary {
	out := &Summary{
		ID: d.ID, State: "active", Label: a.Label(), Ref: d.terms.Backtest.Ref, RunID: d.terms.Backtest.RunID, ApprovalID: d.ApprovalID,
		Capital: d.terms.Capital, StoppedAt: d.StoppedAt,
	}
	switch sleeve := a.Sleeves[d.ID]; {
	case sleeve == nil:
		out.State = "stopped"
	case sleeve.Paused != "":
		out.State, out.Why = "paused", sleeve.Paused
	case sleeve.ReduceOnly != "":
		out.State, out.Why = "reduce_only", sleeve.ReduceOnly
	}
	return out
}

// shown is brief, without what a replay has made of the deployment after the call's as_of.
func (d *deployment) shown(call *verb.Call, a *ledger.Account) *Summary {
	out := d.brief(a)
	if a.HiddenBy(call.AsOf) {
		if out.Why, out.Warning = "", "Its replay has gone past the as_of in force, so its results are hidden."; out.State == "reduce_only" {
			out.State = "active"
		}
		return out
	}
	out.LastBar, out.LastEvaluatedAt, out.NextActionAt, out.MissedBars = d.LastBar, d.EvaluatedAt, d.DueAt, d.Missed
	if a.Replays() && !d.Stopped {
		out.Message = "It acts as the replay's clock moves on from " + desk.ShowClock(a.Clock) + ". Use advance_clock, of the tier orders, or ask a person to run `assay call advance_clock`."
	}
	if state := a.InForce().State; state != ledger.Active && !d.Stopped {
		out.Warning = "The account is " + string(state) + "."
	} else if !d.Stopped {
		out.Warning = d.Problem
	}
	return out
}

func (s *Service) summary(ctx context.Context, call *verb.Call, d *deployment, a *ledger.Account) (out *Summary, err error) {
	if out = d.shown(call, a); a.HiddenBy(call.AsOf) {
		return out, nil
	}
	if attended, err := s.attended(ctx, call.Now); err != nil {
		return nil, err
	} else if !attended && d.DueAt != 0 {
		out.Warning = "No server is running to keep it going. Start `assay serve`, or keep `assay mcp` open; it then moves to its present target."
	}
	if out.curve, err = store.Select[backtest.Point](ctx, s.DB, `SELECT date, equity FROM deployment_bars WHERE deployment_id = $1 ORDER BY at`, d.ID); err != nil {
		return nil, err
	}
	equity := out.equity()
	if len(equity) == 0 {
		equity = []float64{d.terms.Capital.Float()}
	}
	// A step of the curve that spans missed bars is longer than a bar, so fewer steps make a year.
	steps := float64(max(len(equity)-1, 1))
	perYear := d.terms.Backtest.Metrics.PeriodsPerYear * (steps / (steps + float64(d.Unrecorded)))
	sum, sleeve := metrics.Summarize(equity, perYear), cmp.Or(a.Sleeves[d.ID], d.Final, new(ledger.Sleeve))
	out.Metrics = &Metrics{
		equity[len(equity)-1], quote.Defined(sum.TotalReturn), quote.Defined(sum.AnnualReturn), quote.Defined(sum.AnnualVolatility),
		quote.Defined(sum.Sharpe), quote.Defined(sum.MaxDrawdown), sleeve.Orders, sleeve.Fees.Float(),
	}
	return out, nil
}

func (s *Summary) equity() []float64 {
	equity := make([]float64, len(s.curve))
	for i, p := range s.curve {
		equity[i] = p.Equity
	}
	return equity
}

type listInput struct {
	AccountID string `json:"account_id" max:"200"`
	verb.Page
}

// List is the reply of list_deployments.
type List struct {
	Deployments []*Summary `json:"deployments"`
	NextCursor  *string    `json:"next_cursor"`
}

func (s *Service) list(ctx context.Context, call *verb.Call, in listInput) (List, error) {
	if err := in.CheckID("dep"); err != nil {
		return List{}, err
	}
	return s.listOf(ctx, call, in, "")
}

func (s *Service) listOf(ctx context.Context, call *verb.Call, in listInput, strategyID string) (out List, err error) {
	accounts, err := ledger.NamedOrReached(ctx, s.DB, call, in.AccountID)
	if err != nil {
		return out, err
	}
	size := in.Size(usualRows)
	args := store.Args{call.Workspace, in.Before(), strategyID, size + 1}
	where := `workspace_id = $1 AND id < $2 AND (strategy_id = $3 OR $3 = '') AND account_id IN ` + args.List(ledger.IDs(accounts)...) + ` ORDER BY id DESC LIMIT $4`
	found, err := s.selectDeployments(ctx, s.DB, where, args...)
	rows := make([]*Summary, len(found))
	for i := 0; i < len(found) && err == nil; i++ {
		rows[i], err = s.summary(ctx, call, found[i], accounts[slices.IndexFunc(accounts, func(a *ledger.Account) bool { return a.ID == found[i].AccountID })])
	}
	if err != nil {
		return out, err
	}
	out.Deployments, out.NextCursor = verb.Cut(in.Page, rows, size, func(d *Summary) string { return d.ID })
	return out, nil
}

// Promotions is the strategy.Promotions of get_strategy.
func (s *Service) Promotions(ctx context.Context, call *verb.Call, strategyID string) (approvals, deployments any, err error) {
	const budget = 1500
	page := verb.Page{Limit: promotionsListed}
	asked, err := s.Approvals.List(ctx, call, approval.Query{StrategyID: strategyID, Page: page})
	if err != nil {
		return nil, nil, err
	}
	for i := range asked.Approvals {
		asked.Approvals[i].Reason, asked.Approvals[i].Note = "", ""
	}
	if !call.Caller.Has(access.ReadAccount) {
		return verb.Fit(asked.Approvals, budget), []*Summary{}, nil
	}
	trading, err := s.listOf(ctx, call, listInput{Page: page}, strategyID)
	return verb.Fit(asked.Approvals, budget), verb.Fit(trading.Deployments, budget), err
}

type reference struct {
	DeploymentID string `json:"deployment_id" required:"true" max:"200"`
}

// Detail is the reply of get_deployment.
type Detail struct {
	*Summary
	// Backtest is absent if the as_of hides it.
	Backtest *Backtest        `json:"backtest,omitempty"`
	Curve    []backtest.Point `json:"equity_curve"`
	// Equity and Cash are as last seen, and absent once it is stopped.
	Equity *money.Decimal `json:"equity,omitempty"`
	Cash   *money.Decimal `json:"cash,omitempty"`
	// Positions may be only the first of PositionCount; get_position_book has them all.
	Positions     []desk.Holding `json:"positions"`
	PositionCount int            `json:"position_count"`
	// Intents are the target weights that wait for the next open, by symbol: the first 50.
	Intents map[string]float64 `json:"intents,omitempty"`
}

// Backtest is the run that a deployment was approved on.
type Backtest struct {
	RunID      string        `json:"run_id"`
	ResultHash string        `json:"result_hash"`
	Start      string        `json:"start"`
	End        string        `json:"end"`
	Verdict    attest.Status `json:"verdict"`
	Metrics    Metrics       `json:"metrics"`
}

func (d *deployment) backtest(call *verb.Call) *Backtest {
	b := d.terms.Backtest
	if call.AsOf.Hides(b.Through()) {
		return nil
	}
	return &Backtest{b.RunID, b.ResultHash, b.Start, b.End, b.Attestation.Verdict, metricsOf(b.Metrics.Metrics)}
}

func (s *Service) get(ctx context.Context, call *verb.Call, in reference) (out Detail, err error) {
	d, a, err := s.find(ctx, call, in.DeploymentID)
	if err == nil {
		err = a.Visible(call)
	}
	if err != nil {
		return out, err
	}
	if out.Summary, err = s.summary(ctx, call, d, a); err != nil {
		return out, err
	}
	held := desk.Holdings(a, func(p *ledger.Position) bool { return p.Deployment == d.ID })
	out.Backtest, out.Positions, out.PositionCount, out.Curve = d.backtest(call), verb.Fit(held, positionsBytes), len(held), []backtest.Point{}
	if len(out.curve) > 0 {
		for _, i := range figure.Outline(out.equity(), curvePoints) {
			out.Curve = append(out.Curve, out.curve[i])
		}
	}
	if sleeve := a.Sleeves[d.ID]; sleeve != nil {
		out.Equity, out.Cash, out.Intents = new(a.SleeveEquity(d.ID)), &sleeve.Cash, map[string]float64{}
		const listed = 50
		for _, source := range d.terms.universe() {
			if intent := d.State.Positions[source.Symbol].Pending; intent.Reason != 0 && len(out.Intents) < listed {
				out.Intents[source.Symbol] = intent.Weight
			}
		}
	}
	return out, nil
}
