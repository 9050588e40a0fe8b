package strategy

import (
	"cmp"
	"context"
	"fmt"

	"assay/internal/platform/access"
	"assay/internal/platform/fault"
	"assay/internal/platform/store"
	"assay/internal/platform/verb"
	"assay/internal/research/strategy/spec"
)

// usualRows is how many versions, and how many runs, get_strategy lists unasked.
const usualRows = 10

// History knows the backtests of a strategy.
type History interface {
	// Runs returns the newest of those that the caller may see, and how many there are.
	Runs(ctx context.Context, call *verb.Call, strategyID string, limit int) ([]Run, int, error)
}

// Run is a finished backtest in brief.
type Run struct {
	RunID     string     `json:"run_id"`
	Version   int        `json:"version"`
	CreatedAt store.Time `json:"created_at"`
	// Start and End are the first and last bar traded.
	Start   string   `json:"start"`
	End     string   `json:"end"`
	Verdict string   `json:"verdict"`
	Metrics Headline `json:"metrics"`
}

// Headline holds the metrics by which runs are first compared. An undefined one is nil.
type Headline struct {
	TotalReturn  *float64 `json:"total_return"`
	AnnualReturn *float64 `json:"annual_return"`
	Sharpe       *float64 `json:"sharpe"`
	MaxDrawdown  *float64 `json:"max_drawdown"`
	FinalEquity  float64  `json:"final_equity"`
	Orders       int      `json:"orders"`
}

// Version is one line of a strategy's history.
type Version struct {
	Version   int        `json:"version"`
	SpecHash  string     `json:"spec_hash"`
	CreatedAt store.Time `json:"created_at"`
}

type getInput struct {
	StrategyID string `json:"strategy_id" max:"400"`
	Name       string `json:"name" max:"400" doc:"In place of strategy_id."`
	Version    int    `json:"version" min:"1" max:"1000000000" doc:"Default: the newest."`
	Limit      int    `json:"limit" min:"1" max:"10000" doc:"How many versions and runs to list. Default 10."`
	Full       bool   `json:"full" doc:"Never shorten a long spec."`
}

// Detail is the reply of get_strategy. Its lists are newest first.
type Detail struct {
	Ref
	Shown
	Versions     []Version `json:"versions"`
	VersionCount int       `json:"version_count"`
	Runs         []Run     `json:"runs"`
	RunCount     int       `json:"run_count"`
	Approvals    any       `json:"approvals" doc:"The latest, as list_approvals shows them."`
	Deployments  any       `json:"deployments" doc:"The latest, as list_deployments shows them."`
}

// Promotions returns the latest approvals and deployments of a strategy that the caller may see, as lists for JSON.
type Promotions func(ctx context.Context, call *verb.Call, strategyID string) (approvals, deployments any, err error)

// PromotedBy has get_strategy list what has become of a strategy. Call it before serving.
func (s *Service) PromotedBy(promotions Promotions) { s.promotions = promotions }

func (s *Service) getVerb() verb.Verb {
	return verb.New(verb.Spec{
		Name:       "get_strategy",
		Title:      "Read a strategy",
		Summary:    "Return a stored strategy's spec, versions, backtests with their dates and main metrics, approvals and deployments.",
		Tier:       verb.Research,
		Permission: access.Read,
	}, s.get)
}

func (s *Service) get(ctx context.Context, call *verb.Call, in getInput) (Detail, error) {
	key := spec.Tidy(cmp.Or(in.StrategyID, in.Name))
	if key == "" {
		return Detail{}, fault.Invalid("invalid_arguments", "Give strategy_id or name; session_context lists the stored strategies.").At("strategy_id")
	}
	found, err := s.Find(ctx, call.Workspace, key, in.Version)
	if err != nil {
		return Detail{}, err
	}
	if name := spec.Tidy(in.Name); name != "" && name != key && name != found.Name {
		return Detail{}, fault.Invalid("invalid_arguments", "%s is named %s and not %s; give only one of strategy_id and name.",
			found.StrategyID, fault.Quote(found.Name), fault.Quote(name)).At("name")
	}
	detail := Detail{Ref: found.Ref, Shown: preview(found.Spec)}
	if in.Full {
		detail.Shown = whole(found.Spec)
	}
	limit := cmp.Or(in.Limit, usualRows)
	detail.Versions, err = store.Select[Version](ctx, s.db, `SELECT version, spec_hash, created_at FROM strategy_versions
		WHERE strategy_id = $1 ORDER BY version DESC LIMIT $2`, found.StrategyID, limit)
	if err != nil {
		return Detail{}, fmt.Errorf("select versions: %w", err)
	}
	detail.VersionCount = detail.Versions[0].Version
	detail.Runs, detail.RunCount, err = s.history.Runs(ctx, call, found.StrategyID, limit)
	if err == nil && s.promotions != nil {
		detail.Approvals, detail.Deployments, err = s.promotions(ctx, call, found.StrategyID)
	}
	return detail, err
}
