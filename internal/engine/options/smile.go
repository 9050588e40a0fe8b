package options

import (
	"cmp"
	"math"
	"slices"
)

// Quote is one contract of an expiry. Mid and Volatility are NaN where unknown.
type Quote struct {
	Put                     bool
	Strike, Mid, Volatility float64
}

// Point is an out-of-the-money contract with a known volatility.
type Point struct {
	Quote
	// CallDelta is the forward delta of a call at this strike. A put's is one less.
	CallDelta float64
}

// Smile is one expiry's volatilities.
type Smile struct {
	// Straddle is the price of a call and a put at Strike, the nearest to the spot
	// at which both are quoted. Without one both are NaN, and Forward is the spot with interest.
	Forward, Strike, Straddle float64
	// Points are in the order of their strikes.
	Points []Point
}

// NewSmile finds the forward by put-call parity, and implies from its mid any volatility that a quote lacks.
func NewSmile(quotes []Quote, spot, years, rate float64) Smile {
	growth := math.Exp(rate * years)
	s := Smile{Forward: spot * growth, Strike: math.NaN(), Straddle: math.NaN()}
	calls := map[float64]float64{}
	for _, q := range quotes {
		if !q.Put && q.Mid > 0 {
			calls[q.Strike] = q.Mid
		}
	}
	// Far from the spot, early exercise and wide quotes would spoil the parity.
	nearest := 0.1 * spot
	for _, q := range quotes {
		if call, distance := calls[q.Strike], math.Abs(q.Strike-spot); q.Put && q.Mid > 0 && call > 0 && distance < nearest {
			nearest, s.Strike, s.Straddle, s.Forward = distance, q.Strike, call+q.Mid, q.Strike+(call-q.Mid)*growth
		}
	}
	for _, q := range quotes {
		if q.Put != (q.Strike < s.Forward) {
			continue
		}
		option := Option{Put: q.Put, Spot: s.Forward, Strike: q.Strike, Years: years}
		known := q.Volatility > MinVolatility
		if !known {
			q.Volatility, known = option.Implied(q.Mid * growth)
		}
		if option.Put = false; known {
			s.Points = append(s.Points, Point{q, option.Value(q.Volatility).Delta})
		}
	}
	slices.SortStableFunc(s.Points, func(a, b Point) int { return cmp.Compare(a.Strike, b.Strike) })
	s.Points = slices.CompactFunc(s.Points, func(a, b Point) bool { return a.Strike == b.Strike })
	return s
}

// AtTheMoney returns the volatility at the forward, or NaN unless strikes lie on both sides.
func (s Smile) AtTheMoney() float64 {
	return s.between(func(p Point) float64 { return p.Strike - s.Forward })
}

// AtDelta is AtTheMoney for the strike at which a call has a delta.
func (s Smile) AtDelta(delta float64) float64 {
	return s.between(func(p Point) float64 { return delta - p.CallDelta })
}

// between interpolates where a measure rises through zero. A stray quote in a
// wing can make it do so twice, and then the crossing nearest the forward counts.
func (s Smile) between(measure func(Point) float64) float64 {
	volatility, nearest := math.NaN(), math.Inf(1)
	for i := 1; i < len(s.Points); i++ {
		a, b := s.Points[i-1], s.Points[i]
		if below, above, distance := measure(a), measure(b), math.Abs(a.Strike-s.Forward); below <= 0 && above >= 0 && distance < nearest {
			volatility, nearest = a.Volatility+(b.Volatility-a.Volatility)*below/(below-above), distance
		}
	}
	return volatility
}
