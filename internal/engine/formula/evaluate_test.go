package formula_test

import (
	"context"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"assay/internal/engine/calendar"
	"assay/internal/engine/formula"
	"assay/internal/engine/internal/enginetest"
	"assay/internal/engine/series"
	"assay/internal/platform/fault"
	"assay/internal/testenv"
)

// newData names the series A, B, C and so on, in the universe and for of().
func newData(t testing.TB, all ...*series.Series) *formula.Data {
	t.Helper()
	union, err := calendar.Join(t.Context(), all, math.MaxInt)
	if err != nil {
		t.Fatal(err)
	}
	data := &formula.Data{Universe: all, Calendar: union, Of: map[string]*series.Series{}}
	for i, s := range all {
		data.Symbols = append(data.Symbols, string(rune('A'+i)))
		data.Of[data.Symbols[i]] = s
	}
	return data
}

func newEvaluator(t testing.TB, text string, data *formula.Data) (*formula.Evaluator, error) {
	t.Helper()
	program, faults := formula.Compile([]formula.Formula{{Text: text, Want: formula.Number}}, nil, data.Rows != nil)
	if len(faults) > 0 {
		t.Fatalf("%s: %v", text, faults)
	}
	return formula.NewEvaluator(program, data, nil, 2)
}

// evaluate returns each symbol's values of a number.
func evaluate(t testing.TB, text string, data *formula.Data) (columns [][]float64) {
	t.Helper()
	e, err := newEvaluator(t, text, data)
	if err != nil {
		t.Fatal(err)
	}
	defer e.Close()
	if err := e.Evaluate(t.Context(), nil, 0); err != nil {
		t.Fatal(err)
	}
	for symbol := range data.Universe {
		columns = append(columns, slices.Clone(e.Numbers(symbol, 0)))
	}
	return columns
}

func values(t testing.TB, text string, s *series.Series) []float64 {
	t.Helper()
	return evaluate(t, text, newData(t, s))[0]
}

func show(values any) string { return strings.ReplaceAll(fmt.Sprintf("%.4g", values), "NaN", "_") }

func identical(a, b []float64) bool {
	return slices.EqualFunc(a, b, func(x, y float64) bool { return x == y || math.IsNaN(x) && math.IsNaN(y) })
}

var indicators = map[string]string{
	"sma_20": "sma(close, 20)", "ema_20": "ema(close, 20)", "wma_20": "wma(close, 20)", "dema_20": "dema(close, 20)",
	"tema_20": "tema(close, 20)", "kama_30": "kama(close, 30)", "rsi_14": "rsi(close, 14)",
	"macd_12_26_9": "macd(close, 12, 26, 9)", "macd_signal": "macd_signal(close, 12, 26, 9)", "macd_hist": "macd_hist(close, 12, 26, 9)",
	"bb_upper_20_2": "bb_upper(close, 20, 2)", "bb_middle": "bb_middle(close, 20, 2)", "bb_lower": "bb_lower(close, 20, 2)",
	"trange": "trange()", "atr_14": "atr(14)", "natr_14": "natr(14)", "adx_14": "adx(14)", "plus_di_14": "plus_di(14)",
	"minus_di_14": "minus_di(14)", "stoch_k_14_3_3": "stoch_k(14, 3, 3)", "stoch_d": "stoch_d(14, 3, 3)", "willr_14": "willr(14)",
	"cci_20": "cci(20)", "mfi_14": "mfi(14)", "obv": "obv", "ad": "ad()", "roc_10": "roc(close, 10)", "mom_10": "mom(close, 10)",
	"stddev_20": "stddev(close, 20)", "max_high_55": "highest(high, 55)", "min_low_20": "lowest(low, 20)",
	"aroon_down_25": "aroon_down(25)", "aroon_up_25": "aroon_up(25)", "sar_002_02": "sar(0.02, 0.2)",
	"linearreg_slope_20": "linearreg_slope(close, 20)", "correl_close_volume_30": "correl(close, volume, 30)",
}

func TestIndicatorsMatchTALib(t *testing.T) {
	data := os.DirFS(testenv.Shared(t, "data"))
	spy, table := enginetest.ReadBars(t, data, "prices/clean/SPY.csv"), enginetest.ReadTable(t, data, "reference/talib_SPY.csv")
	delete(table, "date")
	for column := range table {
		got := values(t, indicators[column], spy)
		for i, want := range table.Numbers(column) {
			if !enginetest.Close(got[i], want) {
				t.Errorf("%s on bar %d = %v, want %v", column, i, got[i], want)
				break
			}
		}
	}
}

func TestIndicatorsStartAfterTheirWarmupAndReadNoLaterBar(t *testing.T) {
	s := enginetest.Walk(1, 150)
	for _, text := range indicators {
		all := values(t, text, s)
		needs, _ := formula.Check("", text, nil, formula.Number)
		if first := slices.IndexFunc(all, func(v float64) bool { return !math.IsNaN(v) }); first != needs.Warmup {
			t.Errorf("%s starts on bar %d, but its warm-up is %d", text, first, needs.Warmup)
		}
		for bars := 1; bars < s.Len(); bars++ {
			if !identical(values(t, text, s.Slice(0, bars)), all[:bars]) {
				t.Fatalf("%s changes when bars after %d are added", text, bars)
			}
		}
	}
}

func TestNumbers(t *testing.T) {
	s := enginetest.Prices(2, 4, 4, 1, 8)
	s.Volume[2] = math.NaN()
	for text, want := range map[string]string{
		"7":                              "[7 7 7 7 7]",
		"-close ^ 2 + 1":                 "[-3 -15 -15 0 -63]",
		"min(close, 3, 9) * max(1, 0.5)": "[2 3 3 1 3]",
		"1 / (close - 4)":                "[-0.5 _ _ -0.3333 0.25]",
		"sqrt(close - 4) + log(1)":       "[_ 0 0 _ 2]",
		"floor(exp(log(close)) / 3)":     "[0 1 1 0 2]",
		"sign(mom(raw_close, 1))":        "[_ 1 0 -1 1]",
		"lag(close, 0) - lag(close, 2)":  "[_ _ 2 -3 4]",
		"lag(close, 9)":                  "[_ _ _ _ _]",
		"sum(close, 2)":                  "[_ 6 8 5 9]",
		"zscore(close, 2)":               "[_ 1 _ -1 1]",
		"rsi(close, 2)":                  "[_ _ 100 25 83.33]",
		"sma(volume, 2)":                 "[_ 1000 _ _ 1000]",
		"ema(close * volume / 1000, 1)":  "[2 4 _ 1 8]",
		"obv()":                          "[1000 2000 _ 1000 2000]",
		"close > 3 ? close : -1":         "[-1 4 4 -1 8]",
	} {
		if got := show(values(t, text, s)); got != want {
			t.Errorf("%s = %s, want %s", text, got, want)
		}
	}
}

func TestConditionsAreUndefinedUnlessSettled(t *testing.T) {
	s := enginetest.Prices(2, 4, 4, 1, 8)
	const rose = "close > lag(close, 1)"
	for text, want := range map[string]string{
		rose:                                     "[_ 1 0 0 1]",
		"not (" + rose + ")":                     "[_ 0 1 1 0]",
		"close != lag(close, 1)":                 "[_ 1 0 1 1]",
		"close >= lag(close, 1)":                 "[_ 1 1 0 1]",
		rose + " or close == 2":                  "[1 1 0 0 1]",
		rose + " || close == 1":                  "[_ 1 0 1 1]",
		"!(" + rose + " && close > 3)":           "[1 0 1 1 0]",
		"not (" + rose + " and true)":            "[_ 0 1 1 0]",
		"lag(" + rose + ", 2)":                   "[_ _ _ 1 0]",
		"1 < close <= 4":                         "[1 1 1 0 0]",
		"cross_above(close, 4)":                  "[0 0 0 0 1]",
		"cross_below(close, 4)":                  "[_ 0 0 1 0]",
		"(" + rose + " ? close > 5 : close > 3)": "[_ 0 1 0 1]",
		"close * 0.1 * 3 == close * 0.3":         "[1 1 1 1 1]",
	} {
		if got := show(values(t, text+" ? 1 : 0", s)); got != want {
			t.Errorf("%s = %s, want %s", text, got, want)
		}
	}
}

func TestLagOfAConditionEqualsAConditionOfLags(t *testing.T) {
	s := enginetest.Walk(2, 300)
	for _, n := range []int{0, 1, 63, 64, 65, 128, 200, 400} {
		got := values(t, fmt.Sprintf("lag(close > open, %d) ? 1 : 0", n), s)
		if !identical(got, values(t, fmt.Sprintf("lag(close, %d) > lag(open, %[1]d) ? 1 : 0", n), s)) {
			t.Errorf("a lag of %d differs", n)
		}
	}
}

func TestFlatAndRepeatingPricesNeverCross(t *testing.T) {
	for _, pattern := range [][]float64{{0.1}, {101.37}, {10.1, 10.2, 10.7, 10.3, 10.2}} {
		prices := slices.Concat(enginetest.Walk(3, 500).Close, slices.Repeat(pattern, 140_000/len(pattern)))
		averages := []string{"sma", "ema", "wma", "dema", "tema", "kama"}
		if len(pattern) > 1 {
			averages = averages[:1]
		}
		s := enginetest.Prices(prices...)
		for _, f := range averages {
			text := fmt.Sprintf("cross_above(%s(close, 20), %[1]s(close, 50)) or cross_below(%[1]s(close, 20), %[1]s(close, 50)) ? 1 : 0", f)
			if i := slices.Index(values(t, text, s)[1500:], 1); i >= 0 {
				t.Errorf("%s crosses on bar %d of %v", f, 1500+i, pattern)
			}
		}
	}
}

func TestOtherSymbolsCountTheirOwnBars(t *testing.T) {
	a := enginetest.Prices(1, 2, 3, 4, 5)
	b := enginetest.Keep(enginetest.Prices(9, 2, 1, 9, 7), func(bar int) bool { return bar != 0 && bar != 3 })
	data := newData(t, a, b, enginetest.Prices(5, 5, 5, 5, 5))
	for text, want := range map[string]string{
		`of("B", lag(close, 1))`:          "[[_ _ 2 2 1] [_ 2 1] [_ _ 2 2 1]]",
		`of("A", close > 2) ? 1 : 0`:      "[[0 0 1 1 1] [0 1 1] [0 0 1 1 1]]",
		`of("A", close + of("B", close))`: "[[_ 4 4 5 12] [4 4 12] [_ 4 4 5 12]]",
		"cs_rank(close)":                  "[[0.5 0.5 0.6667 0.5 0.5] [0.5 0.3333 1] [1 1 1 1 0.5]]",
		"cs_zscore(close)":                "[[-1 -0.7071 0 -1 -0.7071] [-0.7071 -1.225 1.414] [1 1.414 1.225 1 -0.7071]]",
	} {
		if got := show(evaluate(t, text, data)); got != want {
			t.Errorf("%s = %s, want %s", text, got, want)
		}
	}
}

func TestOfAnEndedSymbolGoesStale(t *testing.T) {
	long := enginetest.Walk(1, 40)
	got := evaluate(t, `of("B", close)`, newData(t, long, long.Slice(0, 3), long.Slice(30, 40)))
	if last := 2 + formula.MaxStaleBars; got[0][last] != long.Close[2] || !math.IsNaN(got[0][last+1]) || !math.IsNaN(got[2][0]) {
		t.Errorf("values = %s", show(got))
	}
}

func TestSampledValuesAreTheSameBits(t *testing.T) {
	ragged := enginetest.Keep(enginetest.Walk(2, 200), func(bar int) bool { return bar > 20 && bar%7 != 0 })
	all := newData(t, enginetest.Walk(1, 200), ragged, enginetest.Walk(3, 150))
	some := *all
	for date := int32(0); date < 200; date += 2 {
		some.Rows = append(some.Rows, date)
	}
	for _, text := range []string{
		"close / lag(close, 20) - 1", "cs_rank(roc(close, 5)) + cs_zscore(lag(cs_rank(volume), 2))",
		`cross_above(close, sma(close, 3)) and 1 < 2 ? of("B", close) : rsi(close, 4)`,
	} {
		dense := evaluate(t, text, all)
		for symbol, got := range evaluate(t, text, &some) {
			want := slices.Repeat([]float64{math.NaN()}, len(some.Rows))
			for i, date := range some.Rows {
				if bar := all.Calendar.Members[symbol].At(int(date)); bar >= 0 {
					want[i] = dense[symbol][bar]
				}
			}
			if !identical(got, want) {
				t.Errorf("%s differs for symbol %d", text, symbol)
			}
		}
	}
}

func TestEvaluationStopsWhenCancelled(t *testing.T) {
	e, err := newEvaluator(t, "cs_rank(adx(14))", newData(t, enginetest.Walk(1, 100)))
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := e.Evaluate(ctx, nil, 0); fault.Code(err) != "interrupted" {
		t.Errorf("err = %v", err)
	}
}

func TestFormulasThatWouldHoldTooMuchAreRefused(t *testing.T) {
	var terms []string
	for n := range 60 {
		terms = append(terms, fmt.Sprintf("sma(close, %d)", n+2))
	}
	long, once := newData(t, &series.Series{Time: enginetest.Weekdays(4_000_000)}), strings.Join(terms, " + ")
	for text, want := range map[string]string{once: "", once + " - " + strings.Join(terms, " * "): "run_too_large"} {
		if _, err := newEvaluator(t, text, long); fault.Code(err) != want {
			t.Errorf("err = %v, want %q", err, want)
		}
	}
	data := newData(t, slices.Repeat([]*series.Series{enginetest.Walk(1, 100_000)}, 700)...)
	if _, err := newEvaluator(t, "cs_rank(close) + cs_rank(open) + cs_rank(high)", data); fault.Code(err) != "run_too_large" {
		t.Errorf("err = %v", err)
	}
}
