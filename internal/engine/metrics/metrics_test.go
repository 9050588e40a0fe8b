package metrics_test

import (
	"encoding/json"
	"io/fs"
	"math"
	"os"
	"slices"
	"testing"

	"assay/internal/engine/internal/enginetest"
	"assay/internal/engine/metrics"
	"assay/internal/testenv"
)

var null = math.NaN()

func grow(returns ...float64) []float64 {
	equity := []float64{100}
	for i, r := range returns {
		equity = append(equity, equity[i]*(1+r))
	}
	return equity
}

func measure(t *testing.T, equity, benchmark []float64) metrics.Report {
	t.Helper()
	report, err := metrics.Measure(t.Context(), equity, benchmark, 252, metrics.Trading{})
	if err != nil {
		t.Fatal(err)
	}
	return report
}

// wantFigures compares figures by their names in JSON.
func wantFigures(t *testing.T, m metrics.Metrics, want map[string]float64) {
	t.Helper()
	text, err := json.Marshal(m)
	if err != nil {
		t.Fatal(err)
	}
	var figures map[string]*float64
	if err := json.Unmarshal(text, &figures); err != nil {
		t.Fatal(err)
	}
	for name, value := range want {
		got, present := figures[name]
		if got == nil {
			got = &null
		}
		if !present || !enginetest.Close(*got, value) {
			t.Errorf("%s = %v, want %v", name, *got, value)
		}
	}
}

func TestMetricsMatchEmpyrical(t *testing.T) {
	reference := os.DirFS(testenv.Shared(t, "data/reference"))
	text, err := fs.ReadFile(reference, "empyrical.json")
	if err != nil {
		t.Fatal(err)
	}
	var want map[string]float64
	if err := json.Unmarshal(text, &want); err != nil || len(want) != 20 {
		t.Fatalf("%d figures, %v", len(want), err)
	}
	table := enginetest.ReadTable(t, reference, "returns.csv")
	wantFigures(t, measure(t, grow(table.Numbers("return")...), grow(table.Numbers("benchmark")...)).Metrics, want)
}

func TestMetricsOfASmallCurve(t *testing.T) {
	report := measure(t, grow(0.02, -0.02, 0.04, 0), grow(0.01, -0.01, 0.02, 0))
	deviation := math.Sqrt(0.002 / 3)
	wantFigures(t, report.Metrics, map[string]float64{
		"total_return": 0.039584, "annual_return": math.Pow(1.039584, 63) - 1, "annual_volatility": deviation * math.Sqrt(252),
		"sharpe": 0.01 / deviation * math.Sqrt(252), "downside_risk": 0.01 * math.Sqrt(252), "sortino": math.Sqrt(252),
		"max_drawdown": -0.02, "omega": 3, "value_at_risk_5": -0.017, "conditional_value_at_risk_5": -0.02, "tail_ratio": 37.0 / 17,
		"beta": 2, "alpha": 0, "excess_sharpe": 0.01 / deviation, "skewness": 0, "kurtosis": 1.64,
		"down_capture": (math.Pow(0.98, 252) - 1) / (math.Pow(0.99, 252) - 1),
		"up_capture":   (math.Pow(1.02*1.04, 126) - 1) / (math.Pow(1.01*1.02, 126) - 1),
	})
	wantFigures(t, report.Benchmark, map[string]float64{"max_drawdown": -0.01, "beta": 1, "up_capture": 1, "excess_sharpe": null, "exposure": 1})
}

func TestTheStartingValueIsAPeak(t *testing.T) {
	equity := []float64{100, 80, 90, 95}
	wantFigures(t, measure(t, equity, equity).Metrics, map[string]float64{"max_drawdown": -0.2})
}

func TestUndefinedFiguresAreNull(t *testing.T) {
	moving := enginetest.Walk(1, 501).Close
	for _, c := range []struct {
		equity []float64
		want   map[string]float64
	}{
		{grow(make([]float64, 500)...), map[string]float64{
			"total_return": 0, "annual_volatility": 0, "max_drawdown": 0, "beta": 0, "sharpe": null, "sharpe_rf_1bp_per_bar": null,
			"sortino": null, "calmar": null, "omega": null, "tail_ratio": null, "stability": null, "skewness": null, "win_rate": null,
		}},
		{grow(slices.Repeat([]float64{0.001}, 500)...), map[string]float64{"sharpe": null, "sortino": null, "stability": 1}},
		{[]float64{100}, map[string]float64{"total_return": 0, "annual_return": null, "sharpe": null, "value_at_risk_5": null, "turnover": null}},
		{[]float64{100, 101}, map[string]float64{"sharpe": null, "value_at_risk_5": 0.01, "beta": null}},
		{[]float64{100, -50, -100, 20}, map[string]float64{"total_return": -0.8, "max_drawdown": -2, "sharpe": null, "annual_return": null, "omega": null}},
	} {
		wantFigures(t, measure(t, c.equity, moving[:len(c.equity)]).Metrics, c.want)
	}
}

func TestPercentilesOfLongCurvesEqualThoseOfASort(t *testing.T) {
	// In the second curve, every return that a regular sample sees is a crash.
	misleading := make([]float64, 4096*21)
	for i := range misleading {
		if misleading[i] = 0.001 + float64(i)*1e-10; i%21 == 0 {
			misleading[i] = -0.02 - float64(i)*1e-10
		}
	}
	for _, equity := range [][]float64{enginetest.Walk(1, 50_002).Close, grow(misleading...)} {
		var returns []float64
		for i, value := range equity[1:] {
			returns = append(returns, value/equity[i]-1)
		}
		slices.Sort(returns)
		percentile := func(p float64) float64 {
			whole, part := math.Modf(p * float64(len(returns)-1))
			return returns[int(whole)]*(1-part) + returns[int(whole)+1]*part
		}
		wantFigures(t, measure(t, equity, equity).Metrics, map[string]float64{
			"value_at_risk_5": percentile(0.05), "tail_ratio": math.Abs(percentile(0.95) / percentile(0.05)),
		})
	}
}

func TestDeflatedSharpeMatchesItsPaper(t *testing.T) {
	m := metrics.Metrics{Sharpe: new(2.5), Skewness: new(-3.0), Kurtosis: new(10.0), Returns: 1250, PeriodsPerYear: 250}
	deflated := func(count int, variance float64) float64 {
		return *m.DeflatedSharpe(metrics.Trials{Count: count, Variance: variance})
	}
	if a, b := deflated(100, 0.5), deflated(46, 0.5); math.Abs(a-0.9004) > 5e-5 || math.Abs(b-0.9505) > 5e-5 {
		t.Errorf("got %v and %v, want 0.9004 and 0.9505", a, b)
	}
	if alike, floor := deflated(100, 0), deflated(100, 0.2); !enginetest.Close(alike, floor) || deflated(1, 9) <= alike {
		t.Errorf("look-alikes give %v, the floor %v and one trial %v", alike, floor, deflated(1, 9))
	}
	if new(metrics.Metrics).DeflatedSharpe(metrics.Trials{Count: 5}) != nil {
		t.Error("a curve without a Sharpe ratio has a deflated one")
	}
}
