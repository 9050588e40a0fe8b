package backtest

import (
	"fmt"
	"math"

	"assay/internal/engine/metrics"
	"assay/internal/engine/sweep"
	"assay/internal/platform/dataset"
	"assay/internal/platform/fault"
	"assay/internal/platform/verb"
	"assay/internal/research/backtest/attest"
	"assay/internal/research/backtest/figure"
	"assay/internal/research/strategy"
)

// The room in a reply for the best cells and for the folds. Only a grid of many
// long names, or very many folds, fills it; the datasets have the rest.
const (
	bestBytes  = 8 << 10
	foldsBytes = 3 << 10
)

// SweepResult is a finished sweep, as get_run shows it too.
type SweepResult struct {
	strategy.Ref
	Scope
	Objective sweep.Objective `json:"objective"`
	// Trials counts the cells that were run, and Skipped those that could not be.
	Trials      int         `json:"trials"`
	Skipped     int         `json:"skipped,omitempty"`
	Best        []Trial     `json:"best"`
	Overfitting Overfitting `json:"overfitting"`
	// DatasetID names a row for each trial.
	DatasetID string `json:"dataset_id"`
}

// Trial is one cell of a sweep. A metric that is undefined is nil.
type Trial struct {
	Params  map[string]float64  `json:"params"`
	Metrics map[string]*float64 `json:"metrics"`
}

// Overfitting says how much of a sweep's best result is luck.
type Overfitting struct {
	// Status and Message are those of the overfitting check on the best cell.
	Status  attest.Status `json:"status"`
	Message string        `json:"message"`
	// Trials counts the sweep's own and all earlier ones on the same prices.
	Trials         int      `json:"trials"`
	DeflatedSharpe *float64 `json:"deflated_sharpe"`
	// PBO is the probability of backtest overfitting.
	PBO         *float64     `json:"pbo,omitempty"`
	WalkForward *WalkForward `json:"walk_forward,omitempty"`
}

// WalkForward is what choosing the best cell so far, again and again, would have earned.
type WalkForward struct {
	// OutOfSample measures the test periods joined end to end.
	OutOfSample Brief `json:"out_of_sample"`
	// Folds are the first of FoldCount, and DatasetID names them all.
	Folds     []Fold `json:"folds"`
	FoldCount int    `json:"fold_count"`
	DatasetID string `json:"dataset_id"`
}

// Fold is a choice made at the close of From, and its result up to the close of To.
type Fold struct {
	From string `json:"from"`
	To   string `json:"to"`
	// Params is nil if no cell could be chosen, and the period was spent in cash.
	Params      map[string]float64 `json:"params"`
	InSample    Brief              `json:"in_sample"`
	OutOfSample Brief              `json:"out_of_sample"`
}

// Brief measures part of an equity curve.
type Brief struct {
	TotalReturn  *float64 `json:"total_return"`
	AnnualReturn *float64 `json:"annual_return"`
	Sharpe       *float64 `json:"sharpe"`
	MaxDrawdown  *float64 `json:"max_drawdown"`
}

func brief(s metrics.Summary) Brief {
	return Brief{defined(s.TotalReturn), defined(s.AnnualReturn), defined(s.Sharpe), defined(s.MaxDrawdown)}
}

// defined returns nil for a figure that has no value.
func defined(value float64) *float64 {
	if math.IsNaN(value) || math.IsInf(value, 0) {
		return nil
	}
	return new(value + 0) // Adding zero turns a negative zero positive.
}

func newSweepResult(runID string, scope Scope, j *sweepJob, found *cells, swept *sweep.Result) *SweepResult {
	r := &SweepResult{
		Scope: scope, Objective: j.Objective, Trials: len(swept.Cells) - swept.Skipped, Skipped: swept.Skipped,
		Best: []Trial{}, DatasetID: dataset.ID(trialsKind, runID),
	}
	for _, cell := range swept.Best {
		r.Best = append(r.Best, found.trial(cell))
	}
	if r.Best = verb.Fit(r.Best, bestBytes); len(r.Best) < len(swept.Best) {
		r.Notes = append(r.Notes, fmt.Sprintf("Only the best %d fit here; sort the dataset for more.", len(r.Best)))
	}
	if len(swept.Best) == 0 {
		r.Notes = append(r.Notes, "No cell is ranked: each was ruined, never traded, or has no value of the objective.")
	}
	if swept.Skipped > 0 {
		r.Notes = append(r.Notes, fmt.Sprintf("Skipped %s with a number out of range. %.500s",
			figure.Count(swept.Skipped, "combination"), fault.From(swept.WhySkipped).Message))
	}
	if dropped := j.Job.Inputs.Dropped; len(dropped) > 0 {
		r.Notes = append(r.Notes, "Dropped for want of data: "+fault.Some(dropped, 5)+".")
	}
	if swept.Overfitting != nil {
		r.Overfitting.PBO = &swept.Overfitting.Probability
	}
	if swept.WalkForward != nil {
		r.Overfitting.WalkForward = &WalkForward{
			OutOfSample: brief(swept.WalkForward.OutOfSample),
			Folds:       verb.Fit(found.Folds, foldsBytes), FoldCount: len(found.Folds), DatasetID: dataset.ID(foldsKind, runID),
		}
	}
	return r
}
