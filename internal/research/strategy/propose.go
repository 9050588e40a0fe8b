package strategy

import (
	"context"
	"encoding/json"

	"assay/internal/platform/access"
	"assay/internal/platform/store"
	"assay/internal/platform/verb"
)

type proposeInput struct {
	// The description is all that a model knows of the format until a fault teaches it more.
	Spec json.RawMessage `json:"spec" required:"true" doc:"A StrategySpec, such as {\"name\":\"golden-cross\",\"universe\":[\"AAPL\"],\"params\":{\"fast\":20,\"slow\":50},\"signals\":{\"enter_long\":\"cross_above(sma(close,fast),sma(close,slow))\",\"exit_long\":\"close<sma(close,slow)\"}}. Give one of: signals {enter_long, exit_long, enter_short, exit_short; stop_loss, take_profit, trailing_stop as fractions; max_bars, max_positions, priority}; rank {score, where, top, bottom, weights: equal|rank|inverse_volatility, rebalance: daily|weekly|monthly|quarterly|yearly}; allocate {weights: {symbol: number or formula}, rebalance}. Optional: description, interval, benchmark (a symbol), on_missing: fail|drop, risk {max_gross, max_net, max_name_weight, max_drawdown}, execution {cash, cost_bps, slippage_bps, fractional, borrow_bps, max_volume_share}. universe may be {dataset_id}. A param's name can stand for any number. Formulas: + - * / < <= > >= == and or not, a ? b : c; open high low close volume raw_close; lag, highest, lowest, sma, ema, rsi, roc, stddev, zscore, all (x,n); cross_above(a,b), cross_below, atr(n), macd(x,12,26,9), bb_upper(x,n,k), abs min max log sqrt, of('SPY',x), cs_rank(x), cs_zscore(x); more in the skill strategy.spec. highest and lowest include this bar. A signal at one close fills at the next open."`
}

// Proposal is the reply of propose_strategy.
type Proposal struct {
	Ref
	// Created is false if the same content was already stored.
	Created bool `json:"created"`
	Shown
}

func (s *Service) proposeVerb() verb.Verb {
	return verb.New(verb.Spec{
		Name:  "propose_strategy",
		Title: "Propose a strategy",
		Summary: "Check a strategy and store it as the next version of its name, unless it is unchanged. " +
			"A refusal lists every fault and its fix.",
		Tier:       verb.Research,
		Permission: access.Write,
		Writes:     true,
		Idempotent: true,
	}, s.propose)
}

func (s *Service) propose(ctx context.Context, call *verb.Call, in proposeInput) (Proposal, error) {
	content, err := s.Parse(ctx, call, in.Spec, "")
	if err != nil {
		return Proposal{}, err
	}
	shown := preview(content)
	return verb.Commit(ctx, call, func(tx *store.Tx) (Proposal, error) {
		ref, created, err := Save(ctx, tx, call.Workspace, content, call.Now)
		return Proposal{Ref: ref, Created: created, Shown: shown}, err
	})
}
