package formula_test

import (
	"fmt"
	"math"
	"os"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"assay/internal/engine/formula"
	"assay/internal/engine/internal/enginetest"
	"assay/internal/engine/series"
	"assay/internal/testenv"
)

var params = map[string]float64{"fast": 20, "half": 2.5}

// mistakes gives the column of each fault of a condition, and part of its suggestion.
var mistakes = map[string][]string{
	"close > close[1]":                       {"9 lag(close, 1)"},
	"close[-2] > 0":                          {"1 lag(close, 2)"},
	"close > SMA(20)":                        {"9 sma(close, 20)"},
	"close > sma(fast)":                      {"9 sma(close, fast)"},
	"close > sma(20, close)":                 {"13 sma(x, n)", "17 sma(x, n)"},
	"atr(close, 14) > 1":                     {"1 atr(14)"},
	"close > sma_200":                        {"9 sma(close, 200)"},
	"RSI14 < 30":                             {"1 rsi(close, 14)"},
	"crossover(close, open)":                 {"1 cross_above(a, b)"},
	"close crosses above open":               {"7 cross_above(a, b)"},
	"close = open":                           {`7 "=="`},
	"close => open & Close > 1":              {`7 ">="`, `15 "and"`, `17 "close"`},
	"close > 1 AND clse > fsat":              {`11 "and"`, `15 "close"`, `22 "fast"`},
	"close ≥ 1 or entry_z > 1":               {`7 ">="`, `14 params`},
	"roc(close, 5) > 5%":                     {"18 0.05 for 5%"},
	"close // 2 > 1":                         {"7 floor"},
	"rsi(close, 14)":                         {"1 rsi(close, 14) > 0"},
	"not close > open":                       {"1 not (close > open)"},
	"(close > open) * 2 > 1":                 {"2 ? 1 : 0"},
	"cross_above(close, open) == true":       {"29 condition alone"},
	"lag(close, -1) > close":                 {"12 later bar"},
	"sma(close, half) > sma(close, 1000000)": {"12 whole number", "31 from 1 to 100000"},
	"cci(5000) > 0":                          {"5 from 1 to 1000."},
	"sma(close, 20 > 1":                      {"17 1 more )"},
	"close >":                                {"7 Join values"},
	" ":                                      {"1 Write one"},
	"SPY.close > 1":                          {`1 of("SPY", close)`},
	"of(SPY, close) > 1":                     {`4 of("SPY", close)`},
	`of("A", cs_rank(close)) > 1`:            {"9 outside"},
	"close.shift(1) > 1":                     {"1 lag(close, 1)"},
	"close(1) > 1":                           {"1 lag(close, 1)"},
	`fact(revenue) > 0`:                      {"1 Write fact"},
	"smooth(close, 1, 0, 1) > 0":             {"1 Use one of"},
	"close > 1 / 0":                          {"11 divide by zero"},
	"close in [1, 2]":                        {"7 Use + - * /"},
	"0 < entry_z < 1":                        {"5 params"},
	strings.Repeat("-", 200) + "close > 0":   {"1 Simplify"},
	strings.Repeat("(", 5000):                {"4001 Shorten"},
}

func TestEveryFaultHasItsColumnAndASuggestion(t *testing.T) {
	for text, want := range mistakes {
		_, faults := formula.Check("enter", text, params, formula.Condition)
		if len(faults) != len(want) {
			t.Errorf("%.40s: faults = %q, want %q", text, faults, want)
			continue
		}
		for i, f := range faults {
			column, advice, _ := strings.Cut(want[i], " ")
			if f.Field != "enter" || fmt.Sprint(f.Column) != column || !strings.Contains(f.Suggestion, advice) {
				t.Errorf("%.40s: fault = %q, want %q", text, f, want[i])
			}
		}
	}
}

func TestHostileFormulasAreRefusedQuickly(t *testing.T) {
	chains := strings.Repeat("(0 < ", 30) + "close" + strings.Repeat(" < 1 ? 1 : 0)", 30)
	for _, text := range []string{chains, "[" + chains + "][1]", "sma(" + chains + ") > 1"} {
		if _, faults := formula.Check("", text, nil, formula.Condition); len(faults) == 0 {
			t.Errorf("%.30s was accepted", text)
		}
	}
	many := make([]formula.Formula, 5000)
	for i := range many {
		many[i] = formula.Formula{Field: fmt.Sprint(i), Text: "unknown", Want: formula.Number}
	}
	if _, faults := formula.Compile(many, nil, false); len(faults) != formula.MaxFaults+1 {
		t.Errorf("%d faults", len(faults))
	}
}

func TestNeeds(t *testing.T) {
	got, _ := formula.Check("", `cross_above(sma(close, fast), open) and of("SPY", atr(5) / close > 0.1)`, params, formula.Condition)
	want := formula.Needs{
		Columns: series.Open | series.Close, Of: map[string]series.Columns{"SPY": series.High | series.Low | series.Close},
		Params: []string{"fast"}, Warmup: 20,
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("needs = %+v, want %+v", got, want)
	}
}

func TestRulesThatDependOnThePriceLevel(t *testing.T) {
	for text, want := range map[string]bool{
		"close > 5": true, "raw_close > 5": false, "close > raw_close": true, "close > sma(close, 5) + 1": true,
		"close > sma(close, 5) + 2 * atr(5)": false, "macd(close, 12, 26, 9) > 0": false, "macd(close, 12, 26, 9) > 1": true,
		"volume > 1e6": true, "close * volume > 1e6": false, "log(close) > 2": true, "log(close) > 0": true,
		"mom(log(close), 5) > 0.1": false, "linearreg_slope(log(close), 5) > 0.1": false, "cs_rank(close) > 0.5": true,
		"cs_rank(roc(close, 5)) > 0.5": false, `close > of("SPY", close)`: true, `zscore(close / of("SPY", close), 9) > 1`: false,
		"rsi(close, 5) + adx(5) + mfi(5) + cci(5) + stoch_k(5, 3, 3) + natr(5) + aroon_up(5) > 9": false,
		"close > kama(close, 5) and close > sar(0.02, 0.2) and obv > sma(obv, 5) and ad > 0":      false,
		"sqrt(sma(mom(close, 1) ^ 2, 5)) > close / 50":                                            false,
	} {
		if needs, faults := formula.Check("", text, nil, formula.Condition); needs.PriceLevel != want || len(faults) > 0 {
			t.Errorf("%s: level = %v, faults %v", text, needs.PriceLevel, faults)
		}
	}
}

func TestParamNames(t *testing.T) {
	for name, want := range map[string]int{"fast_2": 0, "rsi": 0, "close": 1, "and": 1, "OR": 1, "2x": 1, "a-b": 1, "": 1} {
		if got := formula.CheckParam("params", name); len(got) != want {
			t.Errorf("%q: faults = %v", name, got)
		}
	}
}

func TestTheManualListsEveryFunctionAndItsExamplesCompile(t *testing.T) {
	manual, err := os.ReadFile(testenv.Repo(t, "docs/formulas.md"))
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range formula.Functions() {
		if row := fmt.Sprintf("|`%s`|%s|", f.Signature, f.Description); !strings.Contains(string(manual), row) {
			t.Errorf("docs/formulas.md lacks the row\n%s", row)
		}
	}
	blocks := regexp.MustCompile("(?s)```(condition|number)\n(.*?)\n```").FindAllStringSubmatch(string(manual), -1)
	if len(blocks) == 0 {
		t.Error("docs/formulas.md has no examples")
	}
	for _, block := range blocks {
		kind := map[string]formula.Kind{"condition": formula.Condition, "number": formula.Number}[block[1]]
		for text := range strings.Lines(block[2]) {
			if _, faults := formula.Check("", text, map[string]float64{"fast": 20, "slow": 50}, kind); len(faults) > 0 {
				t.Errorf("%s: %v", text, faults)
			}
		}
	}
}

// FuzzCompile checks that any text is refused with a place and advice, or else
// evaluates to finite or undefined values that no later bar changes.
func FuzzCompile(f *testing.F) {
	for text := range mistakes {
		f.Add("(" + text + ") ? 1 : 0")
	}
	for _, text := range indicators {
		f.Add(text)
	}
	f.Add(`cs_rank(of("A", lag(close > open, 3)) ? sum(low, 4) ^ 1.5 : -cs_zscore(volume))`)
	a, b := enginetest.Walk(1, 70), enginetest.Keep(enginetest.Walk(2, 70), func(bar int) bool { return bar%5 > 0 })
	f.Fuzz(func(t *testing.T, text string) {
		needs, faults := formula.Check("", text, nil, formula.Number)
		for _, item := range faults {
			if item.Column < 1 || item.Column > utf8.RuneCountInString(text)+1 || item.Message == "" || item.Suggestion == "" {
				t.Fatalf("fault = %+v", item)
			}
		}
		if len(faults) > 0 {
			return
		}
		whole, part := newData(t, a, b), newData(t, a.Slice(0, 50), b.Slice(0, 40))
		for symbol := range needs.Of {
			whole.Of[symbol], part.Of[symbol] = whole.Universe[1], part.Universe[1]
		}
		got := evaluate(t, text, whole)[0]
		if !identical(got[:50], evaluate(t, text, part)[0]) {
			t.Fatal("later bars change earlier values")
		}
		whole.Rows = []int32{69}
		if !identical(got[69:], evaluate(t, text, whole)[0]) || math.IsInf(got[69], 0) {
			t.Fatalf("the last value, %v, is infinite or differs when sampled", got[69])
		}
	})
}
