// Package attest judges how far a backtest's result can be trusted.
package attest

import (
	"fmt"
	"math"
	"time"

	"assay/internal/engine/formula"
	"assay/internal/engine/metrics"
	"assay/internal/engine/series"
	"assay/internal/engine/simulate"
)

// Status is the outcome of one check, or the verdict on all of them.
type Status string

// The statuses, best first.
const (
	Pass Status = "pass"
	Warn Status = "warn"
	Fail Status = "fail"
)

// Check is one question asked of a backtest, and its answer.
type Check struct {
	Name   string `json:"name"`
	Status Status `json:"status"`
	// Value is what was measured, or nil where it is undefined.
	Value *float64 `json:"value"`
	// Message is one plain sentence.
	Message string `json:"message"`
}

// Attestation is every check of a run and the worst status among them.
type Attestation struct {
	Verdict Status `json:"verdict"`
	// Trials counts the distinct variants tried on the same prices when the run
	// ended, itself included, and DeflatedSharpe discounts for them.
	Trials         int      `json:"trials"`
	DeflatedSharpe *float64 `json:"deflated_sharpe"`
	Checks         []Check  `json:"checks"`
}

// Evidence is what the checks look at.
type Evidence struct {
	Strategy simulate.Strategy
	// MaxDrawdown is the spec's limit, or 0 for none.
	MaxDrawdown float64
	// Needs says what the strategy's formulas read.
	Needs   formula.Needs
	Result  *simulate.Result
	Metrics metrics.Report
	// Sources holds the universe in the order of Result.Symbols, and then any other series read.
	Sources []Source
	// Dropped names the symbols that were left out for want of data.
	Dropped []string
	// Start and End are the period asked for; the zero time is no bound.
	Start, End time.Time
}

// Source is one series that a run read.
type Source struct {
	Symbol    string
	Synthetic bool
	Basis     series.Basis
	// Bars are those within the run's period.
	Bars   *series.Series
	Survey Survey
}

func (e *Evidence) universe() []Source { return e.Sources[:len(e.Result.Symbols)] }

// Judge runs every check that needs only the run itself. Counting adds the last.
func Judge(e *Evidence) Attestation {
	risk, peaks := e.Strategy.Risk, e.Result.Peaks
	a := Attestation{Verdict: Pass, Checks: []Check{
		e.drawdown(),
		exposure("max_gross", "Gross exposure", peaks.Gross, risk.MaxGross),
		exposure("max_net", "Net exposure", peaks.Net, risk.MaxNet),
		exposure("max_name_weight", "The largest position", peaks.NameWeight, risk.MaxNameWeight),
		e.ruin(),
		e.gaps(), e.stale(), e.coverage(), e.synthetic(), e.splits(), e.survivors(), e.dropped(), e.adjustment(),
		e.priceLevel(), e.trades(), e.volume(), e.costs(), e.benchmark(),
	}}
	for _, c := range a.Checks {
		a.Verdict = worse(a.Verdict, c.Status)
	}
	return a
}

func worse(a, b Status) Status {
	if a == Fail || b == Pass {
		return a
	}
	return b
}

// check builds a Check. A value that is not finite is undefined.
func check[V int | float64](name string, status Status, value V, format string, args ...any) Check {
	c := Check{Name: name, Status: status, Message: fmt.Sprintf(format, args...)}
	if v := float64(value); !math.IsNaN(v) && !math.IsInf(v, 0) {
		c.Value = &v
	}
	return c
}
