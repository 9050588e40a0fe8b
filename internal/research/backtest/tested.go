package backtest

import (
	"context"
	"encoding/json"
	"slices"

	"assay/internal/engine/series"
	"assay/internal/engine/simulate"
	"assay/internal/platform/fault"
	"assay/internal/platform/verb"
	"assay/internal/research/backtest/attest"
	"assay/internal/research/market"
	"assay/internal/research/strategy"
	"assay/internal/research/strategy/spec"
	"assay/internal/research/trial"
)

// Tested is a finished backtest in a form that can be stored: its spec, the exact
// series that it read, and what it found. A promotion is bound to one.
type Tested struct {
	RunID string `json:"run_id"`
	strategy.Ref
	Findings
	Curve  []Point         `json:"equity_curve"`
	Spec   json.RawMessage `json:"spec"`
	Period period          `json:"period"`
	Inputs inputs          `json:"inputs"`
}

// Tested returns a backtest that the caller may see.
func (s *Service) Tested(ctx context.Context, call *verb.Call, runID string) (*Tested, error) {
	r, err := s.succeeded(ctx, call, runID, runKind)
	if err != nil {
		return nil, err
	}
	a, err := s.recall(ctx, call, r)
	if err != nil {
		return nil, err
	}
	return &Tested{RunID: r.ID, Ref: a.result.Ref, Findings: a.result.Findings, Curve: a.result.EquityCurve, Spec: a.spec.Canonical(), Period: a.period, Inputs: a.inputs}, nil
}

// Through returns the last day of history that the backtest reveals.
func (t *Tested) Through() verb.Day { return t.through() }

// Sources returns every series that the backtest read, with its universe first.
func (t *Tested) Sources() []market.Ref { return t.Inputs.all() }

// Input returns what the engine reads for a backtest, as the backtest itself loaded it but without an end.
func (s *Service) Input(ctx context.Context, org string, t *Tested, content *spec.Spec) (simulate.Input, error) {
	needs, err := content.Needs()
	if err != nil {
		return simulate.Input{}, err
	}
	needs.Columns = series.AllColumns
	_, input, err := s.load(ctx, org, content, &t.Inputs, period{Start: t.Period.Start}, needs)
	input.Benchmark = nil
	if err != nil || t.Interval.Seconds() <= series.DaySeconds {
		return input, err
	}
	stored, err := s.parts.Market.LoadAll(ctx, org, t.Inputs.Universe, series.Close, "")
	for i := 0; i < len(stored) && err == nil; i++ {
		if u := input.Universe[i]; !slices.Equal(u.Bars.Time, stored[i].Time) {
			err = fault.Invalid("mixed_intervals", "%s stamps its bars of %s with other days than the rest of the universe, "+
				"and a deployment acts on each bar's own day; use daily bars.", u.Symbol, t.Interval)
		}
	}
	return input, err
}

// Holdout runs a backtest's spec on its own series from a day on, whatever any as_of hides. It stores nothing and is no trial.
func (s *Service) Holdout(ctx context.Context, org string, t *Tested, content *spec.Spec, from verb.Day) (*Findings, error) {
	out, err := s.compute(ctx, org, content, &t.Inputs, period{Start: from}, hashOnly)
	if err != nil {
		return nil, err
	}
	return &out.Findings, nil
}

// Recount returns a backtest's attestation against all that the organisation has tried on its prices by now.
func (s *Service) Recount(ctx context.Context, org string, t *Tested) (attest.Attestation, error) {
	universe := make([]trial.Series, len(t.Inputs.Universe))
	for i, ref := range t.Inputs.Universe {
		universe[i] = trial.Series{Symbol: ref.Symbol, Hash: ref.Hash}
	}
	trials, err := trial.Recount(ctx, s.parts.DB, org, universe)
	return t.Attestation.Recounting(&t.Metrics.Metrics, trials), err
}
