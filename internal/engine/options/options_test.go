package options

import (
	"math"
	"testing"

	"pgregory.net/rapid"
)

func TestParityHoldsAndAPriceImpliesItsVolatility(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		draw := func(name string, low, high float64) float64 { return rapid.Float64Range(low, high).Draw(t, name) }
		call := Option{Spot: 100, Strike: draw("strike", 70, 140), Years: draw("years", 0.2, 5), Rate: draw("rate", -0.01, 0.1), Yield: draw("yield", 0, 0.05)}
		put, volatility := call, draw("volatility", 0.2, 2)
		put.Put = true
		forward := 100*math.Exp(-call.Yield*call.Years) - call.Strike*math.Exp(-call.Rate*call.Years)
		if gap := call.Value(volatility).Price - put.Value(volatility).Price - forward; math.Abs(gap) > 1e-9 {
			t.Errorf("parity is off by %g", gap)
		}
		if implied, ok := put.Implied(put.Value(volatility).Price); !ok || math.Abs(implied-volatility) > 1e-7 {
			t.Errorf("implied %g, want %g", implied, volatility)
		}
	})
}
