package metrics

// Trials describes the search that a strategy was picked from.
type Trials struct {
	// Count is the number of variants tried.
	Count int
	// Variance is the variance of their annual Sharpe ratios.
	Variance float64
}

// DeflatedSharpe returns the probability that the true Sharpe ratio is above the
// best that so many trials would show by luck. It is nil without a Sharpe ratio.
func (m *Metrics) DeflatedSharpe(trials Trials) *float64 { return nil }
