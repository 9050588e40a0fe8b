package option

import (
	"math"
	"testing"

	"assay/internal/platform/fault"
	"assay/internal/trading/broker"
	"assay/internal/trading/money"
)

func TestGreeksMatchPublishedExamples(t *testing.T) {
	for _, c := range []struct {
		source                             string
		kind                               broker.Kind
		forward, strike, days, rate, price float64
		// want is the volatility and then the Greeks, as far as they are published, each to within its tolerance.
		want, within []float64
	}{
		{"OpenAlgo's optiongreeks", broker.Call, 25966.05, 26000, 28.5071, 0, 435,
			[]float64{15.6, 0.4967, 0.000352, -7.919, 28.9489, -0.339742}, []float64{5e-3, 5e-5, 5e-7, 5e-4, 5e-4, 5e-6}},
		{"Haug, on Brent futures", broker.Call, 19, 19, 0.75 * 365, 10, 1.7011, []float64{28}, []float64{2e-3}},
		{"Haug's call on a future", broker.Call, 105, 100, 0.5 * 365, 10, 12.4328, []float64{36, 0.5946}, []float64{2e-3, 5e-5}},
		{"Haug's put on a future", broker.Put, 105, 100, 0.5 * 365, 10, 7.6767, []float64{36, -0.3566}, []float64{2e-3, 5e-5}},
		{"Hull, on crude oil futures", broker.Put, 20, 20, 365.0 / 3, 9, 1.12, []float64{25}, []float64{0.12}},
	} {
		out := greeksOutput{Kind: c.kind, Forward: money.Float(c.forward), Strike: money.Float(c.strike), Days: c.days, Rate: c.rate, Price: money.Float(c.price)}
		if err := out.solve(); err != nil {
			t.Fatal(err)
		}
		got := []float64{out.Volatility, out.Greeks.Delta, out.Greeks.Gamma, out.Greeks.Theta, out.Greeks.Vega, out.Greeks.Rho}
		for i, want := range c.want {
			if math.Abs(got[i]-want) > c.within[i] {
				t.Errorf("%s: got %v, want %v", c.source, got, c.want)
			}
		}
	}
}

func TestAPriceBelowTheIntrinsicValueHasNoVolatility(t *testing.T) {
	out := greeksOutput{Kind: broker.Call, Forward: money.Int(120), Strike: money.Int(100), Days: 30, Price: money.Int(19)}
	if code := fault.Code(out.solve()); code != "no_implied_volatility" {
		t.Errorf("got %q", code)
	}
}
