package series

import (
	"math"
	"slices"
)

// Basis says how a stored series comes to be adjusted for splits and dividends.
type Basis string

// The bases. They are stored and shown, so they never change.
const (
	// AsGiven prices came with no adjusted close and no actions, and are used as they are.
	AsGiven Basis = "none"
	// FromActions prices are as traded, and are adjusted by their known actions.
	FromActions Basis = "actions"
	// FromAdjClose prices are scaled by the vendor's adjusted close.
	FromAdjClose Basis = "adjusted_close"
	// ByVendor prices were adjusted before they arrived.
	ByVendor Basis = "vendor"
)

// Basis returns how a series as stored is adjusted.
func (s *Series) Basis() Basis {
	switch {
	case s.AdjClose != nil:
		return FromAdjClose
	case s.Applied != 0:
		return ByVendor
	case len(s.Actions) > 0:
		return FromActions
	}
	return AsGiven
}

// AsOfCaveat returns why prices on this basis cannot be shown exactly as they
// stood on an earlier day, or "" if they can.
func (b Basis) AsOfCaveat() string {
	switch b {
	case FromActions:
		return ""
	case AsGiven:
		return "The prices came without splits and dividends, so they cannot be adjusted as of that day; " +
			"if their vendor adjusted them, their level reflects later actions."
	}
	return "The prices were adjusted by their vendor, so they cannot be adjusted as of that day; " +
		"returns are right, but their level may reflect later actions."
}

// Adjusted returns the bars of a stored series that were known by the end of a
// day (or Latest), adjusted for the splits and dividends up to the last of them.
// It holds the wanted columns only, and shares those that need no change.
//
// The series must have been decoded with at least the wanted columns.
func (s *Series) Adjusted(want Columns, day int64) *Series {
	n := s.KnownBy(day)
	known := s.Slice(0, n)
	out := &Series{Interval: s.Interval, Clock: s.Clock, Time: known.Time, Offset: known.Offset}
	out.HasActions = len(s.Actions) > 0
	for _, a := range s.Actions {
		if a.Type == Split && n > 0 && a.Day <= s.Local(n-1) {
			out.Splits = append(out.Splits, a)
		}
	}
	price, volume := s.factors(n, day != Latest)
	pick := func(column Columns, values, factors []float64) []float64 {
		if want&column == 0 {
			return nil
		}
		return scaled(values, factors)
	}
	out.Open, out.High = pick(Open, known.Open, price), pick(High, known.High, price)
	out.Low, out.Close = pick(Low, known.Low, price), pick(Close, known.Close, price)
	if s.AdjClose != nil && day == Latest && want&Close != 0 {
		out.Close = s.AdjClose
	}
	if out.Volume = pick(Volume, known.Volume, volume); volume != nil {
		// Whole shares stay whole; fractions of a coin stay fractions. The first
		// rounding keeps the error of the factors from deciding a tie.
		for i, v := range out.Volume {
			if known.Volume[i] == math.Trunc(known.Volume[i]) {
				out.Volume[i] = math.RoundToEven(math.Round(v*0x1p20) / 0x1p20)
			}
		}
	}
	if want&RawClose != 0 {
		out.RawClose = known.Close
		if s.Applied&SplitsApplied != 0 {
			out.RawClose = scaled(known.Close, s.cumulative(s.Len(), splitRatio))
		}
	}
	return out
}

// Unadjusted returns the bars known by the end of a day with their prices as stored.
func (s *Series) Unadjusted(day int64) *Series {
	known := s.Slice(0, s.KnownBy(day))
	known.AdjClose, known.Actions, known.Applied = nil, nil, 0
	return known
}

// factors returns what the prices and volumes of the first n bars are multiplied
// by. Nil stands for all ones.
func (s *Series) factors(n int, asOf bool) (price, volume []float64) {
	if n == 0 {
		return nil, nil
	}
	if s.Applied&SplitsApplied == 0 {
		volume = s.cumulative(n, splitRatio)
	}
	if s.AdjClose == nil {
		price = s.cumulative(n, s.priceFactor)
	} else {
		// As of a day, the last known bar stands at its own close.
		last := 1.0
		if asOf {
			last = s.AdjClose[n-1] / s.Close[n-1]
		}
		price = make([]float64, n)
		for i := range price {
			price[i] = s.AdjClose[i] / s.Close[i] / last
		}
	}
	if s.Applied&SplitsApplied != 0 && n < s.Len() {
		// Splits that the vendor applied but that were still to come are taken out again.
		if later := s.cumulative(s.Len(), splitRatio); later != nil && later[n-1] != 1 {
			price, volume = times(price, n, later[n-1]), times(nil, n, 1/later[n-1])
		}
	}
	return price, volume
}

func splitRatio(a Action, _ int) float64 {
	if a.Type == Split {
		return a.Value
	}
	return 1
}

// priceFactor returns what an action that goes ex on bar i does to earlier prices.
func (s *Series) priceFactor(a Action, i int) float64 {
	switch {
	case a.Type == Split && s.Applied&SplitsApplied == 0:
		return 1 / a.Value
	case a.Type == Dividend && s.Applied&DividendsApplied == 0:
		return 1 - a.Value/s.Close[i-1]
	}
	return 1
}

// cumulative returns, for each of the first n bars, the product of the factors
// of the actions that go ex after it and by bar n-1. It is nil if all are one.
func (s *Series) cumulative(n int, factor func(a Action, bar int) float64) []float64 {
	var out []float64
	product := 1.0
	next := n
	fill := func(from int) {
		for i := from; i < next; i++ {
			out[i] = product
		}
		next = from
	}
	for k := len(s.Actions) - 1; k >= 0; k-- {
		i := s.exBar(s.Actions[k])
		if i == 0 || i >= n {
			continue
		}
		f := factor(s.Actions[k], i)
		if f == 1 {
			continue
		}
		if out == nil {
			out = make([]float64, n)
		}
		fill(i)
		product *= f
	}
	if out != nil {
		fill(0)
	}
	return out
}

// times multiplies n factors by a constant, in place unless they are nil.
func times(factors []float64, n int, by float64) []float64 {
	if factors == nil {
		return slices.Repeat([]float64{by}, n)
	}
	for i := range factors {
		factors[i] *= by
	}
	return factors
}

func scaled(values, factors []float64) []float64 {
	if factors == nil {
		return values
	}
	out := make([]float64, len(values))
	for i, v := range values {
		out[i] = v * factors[i]
	}
	return out
}
