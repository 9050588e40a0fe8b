package deploy

import (
	"context"
	"encoding/json"
	"net/http"

	"assay/internal/platform/fault"
	"assay/internal/platform/store"
	"assay/internal/platform/verb"
	"assay/internal/research/backtest"
	"assay/internal/research/strategy/spec"
)

// Holdout is a strategy's result over the period that its author could not see.
type Holdout struct {
	From verb.Day `json:"from"`
	// Runs is how often the workspace's holdout has been run by now. Each look makes it less of a test.
	Runs    int      `json:"runs"`
	Start   string   `json:"start,omitempty"`
	End     string   `json:"end,omitempty"`
	Metrics *Metrics `json:"metrics,omitempty"`
	// Benchmark is the same for holding the benchmark.
	Benchmark *Metrics `json:"benchmark,omitempty"`
	// Error says why there is no result.
	Error string `json:"error,omitempty"`
}

// holdout runs the workspace's hidden period, if it has one. Even its failure is kept from the caller.
func (s *Service) holdout(ctx context.Context, call *verb.Call, tested *backtest.Tested, content *spec.Spec) ([]byte, error) {
	from, err := store.Get[verb.Day](ctx, s.DB, `SELECT holdout_from FROM workspaces WHERE id = $1`, call.Workspace)
	if err != nil || from == "" {
		return nil, err
	}
	h := Holdout{From: from}
	switch found, err := s.Backtests.Holdout(ctx, call.Org, tested, content, from); {
	case err == nil:
		h.Start, h.End, h.Metrics, h.Benchmark = found.Start, found.End, new(metricsOf(found.Metrics.Metrics)), new(metricsOf(found.Metrics.Benchmark))
	case fault.From(err).Status >= http.StatusInternalServerError:
		return nil, err
	default:
		h.Error = fault.From(err).Message
	}
	return json.Marshal(h)
}
