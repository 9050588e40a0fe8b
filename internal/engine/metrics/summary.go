package metrics

import (
	"math"

	"assay/internal/engine/portable"
)

// Summary holds the figures that one pass over an equity curve gives, which is
// all that a sweep can afford for each cell. An undefined figure is NaN.
type Summary struct {
	FinalEquity, TotalReturn, AnnualReturn, AnnualVolatility float64
	Sharpe, Sortino, MaxDrawdown, Calmar                     float64
	// Ruined says that equity reached zero. A return from there means nothing, so
	// only FinalEquity, TotalReturn and MaxDrawdown are defined.
	Ruined bool

	returns                                   int
	periodsPerYear, mean, deviation, downside float64
}

// Summarize measures an equity curve that starts above zero. It allocates nothing.
func Summarize(equity []float64, periodsPerYear float64) Summary {
	var t Tally
	t.Add(equity)
	return t.Summary(periodsPerYear)
}

// Tally is Summarize for a curve given in parts. The zero Tally is ready.
type Tally struct {
	closes               int
	first, last          float64
	sum, squares, losses float64
	// worst is the least ratio of equity to its peak so far, and floor the equity
	// below which that would be broken.
	peak, worst, floor float64
}

// Add takes the next closes.
func (t *Tally) Add(equity []float64) {
	if t.closes == 0 {
		*t = Tally{first: equity[0], last: equity[0], peak: equity[0], worst: 1, floor: equity[0]}
	}
	t.closes += len(equity)
	for len(equity) > 0 {
		equity = t.addMoving(skipFlat(equity, t.last))
	}
}

// skipFlat drops the leading closes that stay at a level, as they do while nothing is held.
func skipFlat(equity []float64, level float64) []float64 {
	bits := math.Float64bits(level)
	differs := func(value float64) uint64 { return math.Float64bits(value) ^ bits }
	for len(equity) >= 4 && differs(equity[0])|differs(equity[1])|differs(equity[2])|differs(equity[3]) == 0 {
		equity = equity[4:]
	}
	for len(equity) > 0 && equity[0] == level {
		equity = equity[1:]
	}
	return equity
}

// addMoving takes closes until one repeats the one before, and returns the rest.
func (t *Tally) addMoving(equity []float64) []float64 {
	previous, sum, squares, losses, peak := t.last, t.sum, t.squares, t.losses, t.peak
	i := 0
	for ; i < len(equity) && equity[i] != previous; i++ {
		value := equity[i]
		r := value/previous - 1
		loss := min(r, 0)
		previous, sum, squares, losses = value, sum+r, squares+float64(r*r), losses+float64(loss*loss)
		if value > peak {
			peak, t.floor = value, value*t.worst
		} else if value < t.floor {
			t.floor, t.worst = value, value/peak
		}
	}
	t.last, t.sum, t.squares, t.losses, t.peak = previous, sum, squares, losses, peak
	return equity[i:]
}

// Summary measures the closes so far.
func (t *Tally) Summary(periodsPerYear float64) Summary {
	n, growth := float64(t.closes-1), t.last/t.first
	s := Summary{
		FinalEquity: t.last, TotalReturn: growth - 1, MaxDrawdown: t.worst - 1, Ruined: !(t.worst > 0),
		returns: t.closes - 1, periodsPerYear: periodsPerYear,
	}
	if s.Ruined {
		n = math.NaN()
	}
	s.mean = t.sum / n
	s.deviation = deviation(t.sum, t.squares, n)
	s.downside = math.Sqrt(periodsPerYear * t.losses / n)
	s.AnnualReturn = finite(annualize(portable.Log(growth), periodsPerYear/n))
	s.AnnualVolatility = s.deviation * math.Sqrt(periodsPerYear)
	s.Sharpe = s.sharpe(0)
	s.Sortino = finite(periodsPerYear * s.mean / s.downside)
	s.Calmar = finite(s.AnnualReturn / -s.MaxDrawdown)
	return s
}

func (s Summary) sharpe(riskFree float64) float64 {
	return finite((s.mean - riskFree) / s.deviation * math.Sqrt(s.periodsPerYear))
}

func (s Summary) metrics() Metrics {
	return Metrics{
		FinalEquity:       s.FinalEquity,
		TotalReturn:       figure(s.TotalReturn),
		AnnualReturn:      figure(s.AnnualReturn),
		AnnualVolatility:  figure(s.AnnualVolatility),
		Sharpe:            figure(s.Sharpe),
		SharpeRF1bpPerBar: figure(s.sharpe(0.0001)),
		DownsideRisk:      figure(s.downside),
		Sortino:           figure(s.Sortino),
		MaxDrawdown:       figure(s.MaxDrawdown),
		Calmar:            figure(s.Calmar),
		Returns:           s.returns,
		PeriodsPerYear:    s.periodsPerYear,
	}
}

// deviation returns the standard deviation, dividing by n-1, of returns with
// these sums. What rounding alone could leave counts as none, or steady growth
// would have a Sharpe ratio in the billions.
func deviation(sum, squares, n float64) float64 {
	spread := squares - sum*sum/n
	if spread <= float64(1e-10*squares)+float64(1e-30*n) {
		spread = 0
	}
	return math.Sqrt(spread / (n - 1))
}

// annualize returns the yearly return of a logarithmic growth that fits into a
// year so many times.
func annualize(logGrowth, times float64) float64 {
	return portable.Exp(float64(logGrowth*times)) - 1
}

func finite(value float64) float64 {
	if math.IsInf(value, 0) {
		return math.NaN()
	}
	return value
}
