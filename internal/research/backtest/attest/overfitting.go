package attest

import (
	"math"
	"slices"

	"assay/internal/engine/metrics"
	"assay/internal/research/backtest/figure"
)

// The deflated Sharpe ratios below which a result earns a warning, and fails.
const (
	convincing = 0.95
	evenOdds   = 0.5
)

// Overfitting judges a result by the search that it came from. Its value is the deflated Sharpe ratio.
func Overfitting(m *metrics.Metrics, trials metrics.Trials) Check {
	const name = "overfitting"
	value, tried := figure.OrNaN(m.DeflatedSharpe(trials)), figure.Count(trials.Count, "variant")
	status, reading := Pass, "unlikely to be luck"
	switch {
	case math.IsNaN(value):
		return check(name, Warn, value, "There is no Sharpe ratio to hold against the %s tried on these prices.", tried)
	case value < evenOdds:
		status, reading = Fail, "no better than luck"
	case value < convincing:
		status, reading = Warn, "not clearly more than luck"
	}
	// Rounding down keeps 0.9499 from reading as the 0.95 that passes.
	return check(name, status, value, "After %s tried on these prices, a Sharpe ratio of %s is %s: its deflated Sharpe ratio is %s, and %v passes.",
		tried, figure.Ratio(*m.Sharpe), reading, figure.Ratio(math.Floor(100*value)/100), convincing)
}

// Counting returns the attestation with its trials, and the check that rests on them.
func (a Attestation) Counting(m *metrics.Metrics, trials metrics.Trials) Attestation {
	c := Overfitting(m, trials)
	a.Trials, a.DeflatedSharpe, a.Checks = trials.Count, c.Value, append(slices.Clip(a.Checks), c)
	a.Verdict = worse(a.Verdict, c.Status)
	return a
}

// Recounting returns an attestation that has been counted once, counted against other trials.
func (a Attestation) Recounting(m *metrics.Metrics, trials metrics.Trials) Attestation {
	before := Attestation{Verdict: Pass, Checks: a.Checks[:len(a.Checks)-1]}
	for _, c := range before.Checks {
		before.Verdict = worse(before.Verdict, c.Status)
	}
	return before.Counting(m, trials)
}
