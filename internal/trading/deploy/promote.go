package deploy

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"assay/internal/platform/access"
	"assay/internal/platform/fault"
	"assay/internal/platform/store"
	"assay/internal/platform/verb"
	"assay/internal/research/backtest"
	"assay/internal/research/market"
	"assay/internal/research/strategy/spec"
	"assay/internal/trading/approval"
	"assay/internal/trading/broker"
	"assay/internal/trading/desk"
	"assay/internal/trading/guard"
	"assay/internal/trading/ledger"
	"assay/internal/trading/money"
)

// PromotionFor is how long a request for promotion waits for a person.
const PromotionFor = 7 * 24 * time.Hour

type requestInput struct {
	RunID string `json:"run_id" required:"true" max:"200" doc:"A finished backtest."`
	desk.Choice
	Capital *money.Number `json:"capital" doc:"Default: the spec's cash, or what is free."`
	Reason  string        `json:"reason" max:"2000" doc:"Shown to the person who decides."`
}

// Requested is the reply of request_promotion.
type Requested struct {
	*approval.Approval
	Capital money.Decimal `json:"capital"`
	Message string        `json:"message"`
}

func (s *Service) requestVerb() verb.Verb {
	return verb.New(verb.Spec{
		Name: "request_promotion", Title: "Ask to trade a strategy", Tier: verb.Research, Permission: access.Write, Scope: access.WriteResearch,
		Summary: "Ask a person to approve trading a backtested strategy on an account, on paper before live. Give them the link; you cannot approve.",
		Writes:  true, KeepsBodies: true,
	}, s.request)
}

func (s *Service) request(ctx context.Context, call *verb.Call, in requestInput) (Requested, error) {
	tested, err := s.Backtests.Tested(ctx, call, strings.TrimSpace(in.RunID))
	if err != nil {
		return Requested{}, err
	}
	content, err := spec.Load(tested.Spec)
	if err != nil {
		return Requested{}, err
	}
	a, err := s.Account(ctx, call, in.Choice)
	if err == nil && a.Mode() == ledger.Live {
		a, err = s.Refresh(ctx, a)
	}
	if err != nil {
		return Requested{}, err
	}
	t, err := s.draft(ctx, a, tested, content, in.Capital)
	if err != nil {
		return Requested{}, err
	}
	request := &approval.Approval{
		Kind: approval.Promotion, Reason: strings.TrimSpace(in.Reason), StrategyID: tested.StrategyID, Through: tested.Through(),
		Summary: fmt.Sprintf("Trade %s, version %d, with %s %s on %s.", tested.Name, tested.Version, t.Capital, a.Currency, a.Name),
	}
	if request.Holdout, err = s.holdout(ctx, call, tested, content); err != nil {
		return Requested{}, err
	}
	message := "Nothing trades until a person approves this, in the console or with `assay approvals`."
	if first := t.Sources[0]; first.From != fromStored && first.From != first.Origin {
		message += " It will trade the present, on bars from " + first.From + ", and never reads the series that were tested. To trade those, name a replay account."
	}
	return verb.Commit(ctx, call, func(tx *store.Tx) (Requested, error) {
		return Requested{request, t.Capital, message}, s.Approvals.File(ctx, tx, call, a, request, t, PromotionFor)
	})
}

// draft returns the terms of a promotion, or why the account cannot carry the strategy.
func (s *Service) draft(ctx context.Context, a *ledger.Account, tested *backtest.Tested, content *spec.Spec, capital *money.Number) (t terms, err error) {
	if tested.Currency != "" && tested.Currency != a.Currency {
		return t, fault.Invalid("mixed_currencies", "The backtest is in %s and the account in %s; use an account in %s.", tested.Currency, a.Currency, tested.Currency).At("account_id")
	}
	open, err := a.OpenOrders(ctx, s.DB)
	if err != nil {
		return t, err
	}
	if t = (terms{Backtest: tested, Capital: money.Float(content.Execution.Cash).Min(free(a, open).Cut(cent))}); capital != nil {
		if t.Capital = capital.Decimal; t.Capital.Sign() <= 0 {
			return t, fault.Invalid("invalid_arguments", "The capital must be above 0.").At("capital")
		}
	}
	if err := affordable(a, open, t.Capital); err != nil {
		return t, err
	}
	if t.Sources, err = s.sources(ctx, a, tested); err != nil {
		return t, err
	}
	if a.Replays() {
		return t, s.replayable(ctx, a, t, content)
	}
	if err := schedulable(t); err != nil || a.Mode() == ledger.Paper {
		return t, err
	}
	if err := s.protectable(ctx, a, t, content); err != nil {
		return t, err
	}
	t.Paper, err = s.paperOf(ctx, a.Workspace, tested)
	return t, err
}

var cent = money.New(1, -2)

// free returns the equity that no position, order or deployment has a claim on.
func free(a *ledger.Account, open []*ledger.Order) money.Decimal {
	return guard.Measure(a, open).Totals().Free(a.Equity()).Positive()
}

func affordable(a *ledger.Account, open []*ledger.Order, capital money.Decimal) error {
	if a.Mode() == ledger.Live && a.Problem != "" {
		return fault.Unavailable("broker_unavailable", "%s", a.Problem)
	}
	if room := free(a, open); capital.Above(room) || capital.IsZero() {
		advice := ", and this needs " + capital.String() + ". Ask for less, or stop a deployment."
		if cent.Above(room) {
			advice = ". Stop a deployment, close a position, or use another account."
		}
		return fault.Invalid("insufficient_capital", "The account has %s %s free, after its positions, orders and deployments%s", room, a.Currency, advice).
			At("capital").With("guard", "capital").With("limit", room).With("value", capital)
	}
	return nil
}

// sources fixes where each series will come from. An import can never be one on a live feed, as an agent could change it.
func (s *Service) sources(ctx context.Context, a *ledger.Account, tested *backtest.Tested) (sources []Source, err error) {
	var line *desk.Line
	if !a.Replays() {
		if line, err = s.Line(ctx, a); err != nil {
			return nil, err
		}
	}
	for _, ref := range tested.Sources() {
		source := Source{Symbol: ref.Symbol, From: fromStored, Hash: ref.Hash, Origin: ref.Source, Adjustment: ref.Adjustment}
		if line != nil {
			if source.From = line.Name; line.Broker == nil {
				source.From = cmp.Or(ref.Provider(), line.Name)
			}
			if ref.Source == market.Synthetic {
				return nil, fault.Invalid("not_supported", "%s is synthetic, and no live feed has it; use a replay account.", ref.Symbol).At("account_id")
			}
		}
		if source.Instrument, err = s.Instrument(ctx, a, ref.Symbol, ""); err != nil {
			return nil, err
		}
		sources = append(sources, source)
	}
	return sources, nil
}

// replayable refuses intraday series in several time zones, whose bars one clock cannot step through.
func (s *Service) replayable(ctx context.Context, a *ledger.Account, t terms, content *spec.Spec) error {
	in, err := s.Backtests.Input(ctx, a.Org, t.Backtest, content)
	offsets := map[int64]int64{}
	for _, u := range in.Universe {
		for bar := 0; bar < u.Bars.Len() && u.Bars.Interval.Intraday(); bar++ {
			if local, seen := offsets[u.Bars.Time[bar]]; seen && local != u.Bars.Local(bar) {
				return broker.Unsupported("A replay", "trade intraday bars from several time zones together")
			}
			offsets[u.Bars.Time[bar]] = u.Bars.Local(bar)
		}
	}
	return err
}

// schedulable refuses a strategy that has no one calendar to run on.
func schedulable(t terms) error {
	if interval := t.Backtest.Interval; !interval.Intraday() && interval != "1d" {
		return broker.Unsupported("A deployment on a live feed", "trade "+string(interval)+" bars; use daily bars and rebalance less often")
	}
	for _, source := range t.universe() {
		i := source.Instrument
		if i.Kind != broker.Equity && i.Kind != broker.Crypto {
			return broker.Unsupported("A deployment", "trade "+i.Symbol+", which is not a share, a fund or a coin")
		}
		if first := t.Sources[0].Instrument; i.Exchange != first.Exchange {
			return broker.Unsupported("A deployment", "trade "+first.Symbol+" and "+i.Symbol+" together, as they are on different exchanges")
		}
	}
	return nil
}

// protectable refuses stops and targets that the broker cannot hold while Assay is not running.
func (s *Service) protectable(ctx context.Context, a *ledger.Account, t terms, content *spec.Spec) error {
	if !guarded(content) {
		return nil
	}
	line, err := s.Line(ctx, a)
	if err != nil {
		return err
	}
	if _, holds := line.Broker.(broker.Bracketer); !holds {
		return broker.Unsupported("The broker "+a.Broker, "hold a stop and a target that outlast the day and cancel each other; take them out of the spec, or use another broker")
	}
	for _, source := range t.universe() {
		stop := broker.Order{Instrument: source.Instrument, Product: broker.Delivery, Side: broker.Sell, Protective: true}
		stop.Terms = broker.Terms{Type: broker.StopMarket, Quantity: money.One, Trigger: money.One}
		if err := line.Broker.Check(stop); err != nil {
			return err
		}
	}
	return nil
}

// guarded reports whether a strategy's positions have a stop or a target.
func guarded(content *spec.Spec) bool {
	r := content.Signals
	return r != nil && slices.ContainsFunc([]spec.Number{r.StopLoss, r.TakeProfit.Number, r.TrailingStop}, func(n spec.Number) bool { return n != spec.Number{} })
}

// paperOf returns the latest paper deployment of the same spec, without which nothing goes live.
func (s *Service) paperOf(ctx context.Context, workspace string, tested *backtest.Tested) (string, error) {
	earlier, err := s.selectDeployments(ctx, s.DB, `workspace_id = $1 AND strategy_id = $2 ORDER BY id DESC`, workspace, tested.StrategyID)
	if err != nil {
		return "", err
	}
	for _, d := range earlier {
		if d.request.Mode == ledger.Paper && d.terms.Backtest.SpecHash == tested.SpecHash {
			return d.ID, nil
		}
	}
	return "", fault.Conflict("paper_first", "This version of %s has never been deployed on paper. Promote it to a paper account first; going live is a second approval.", tested.Name).At("account_id")
}
