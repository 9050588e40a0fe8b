package simulate_test

import (
	"testing"

	"pgregory.net/rapid"

	"assay/internal/engine/simulate"
)

func TestVariantsDifferInSubstanceAlone(t *testing.T) {
	key := func(rule string, change func(*simulate.Strategy)) uint64 {
		s := withCosts(&simulate.Signals{EnterLong: rule})
		s.Params = map[string]float64{"n": 14, "level": 30}
		change(&s)
		variants, err := s.Variants(func(symbol string) uint64 { return uint64(len(symbol)) })
		if err != nil {
			t.Fatal(err)
		}
		return variants.Key()
	}
	same := func(*simulate.Strategy) {}
	seen := map[uint64]string{}
	for _, spellings := range [][]string{
		{"rsi(close, n) < level", "rsi(close,14)<30", "level > rsi(close, 7 * 2)"},
		{"rsi(close, n) < 100", "100 > rsi(close, n)", "rsi(close, n) < level + 70"},
		{"rsi(close, n) > level"}, {"rsi(close, n) <= level"}, {"rsi(open, n) < level"}, {"rsi(close, level) < n"},
		{"sma(close, n) < level"}, {"highest(close, n) < level"}, {"close - open > 1"}, {"open - close > 1"},
		{"close + open > 1 and high > 2", "2 < high and open + close > 1"},
		{`of("A", close) > 1`, `of("B", close) > 1`}, {`of("AB", close) > 1`},
	} {
		want := key(spellings[0], same)
		if other, taken := seen[want]; taken {
			t.Errorf("%s is taken for %s", spellings[0], other)
		}
		seen[want] = spellings[0]
		for _, spelling := range spellings {
			if key(spelling, same) != want {
				t.Errorf("%s differs from %s", spelling, spellings[0])
			}
		}
	}
	for name, change := range map[string]func(*simulate.Strategy){
		"a stop":       func(s *simulate.Strategy) { s.Signals.StopLoss = number(0.1) },
		"a target":     func(s *simulate.Strategy) { s.Signals.TakeProfit = number(0.1) },
		"a short":      func(s *simulate.Strategy) { s.Signals.EnterLong, s.Signals.EnterShort = "", s.Signals.EnterLong },
		"other costs":  func(s *simulate.Strategy) { s.Execution.CostBps++ },
		"whole shares": func(s *simulate.Strategy) { s.Execution.Fractional = false },
	} {
		got := key("rsi(close, n) < level", change)
		if other, taken := seen[got]; taken {
			t.Errorf("%s is taken for %s", name, other)
		}
		seen[got] = name
	}
}

func TestAStressedRunEqualsTwoPlainOnes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		in := inputs.Draw(t, "input")
		stressed, err := simulate.RunStressed(t.Context(), in)
		if err != nil {
			t.Fatal(err)
		}
		plain, costs := run(t, in), &in.Strategy.Execution
		costs.CostBps, costs.SlippageBps, costs.BorrowBps = 2*costs.CostBps, 2*costs.SlippageBps, 2*costs.BorrowBps
		last := len(plain.Equity) - 1
		if dearer := run(t, in); stressed.Equity[last] != plain.Equity[last] || stressed.EquityAtTwiceTheCosts != dearer.Equity[last] {
			t.Fatalf("got %v and %v, want %v and %v", stressed.Equity[last], stressed.EquityAtTwiceTheCosts, plain.Equity[last], dearer.Equity[last])
		}
	})
}
