package money_test

import (
	"encoding/json"
	"math/big"
	"testing"

	"pgregory.net/rapid"

	"assay/internal/trading/money"
)

func exactly(t *rapid.T, d money.Decimal) *big.Rat {
	r, ok := new(big.Rat).SetString(d.String())
	if !ok {
		t.Fatalf("%q is not a number", d)
	}
	return r
}

func TestSumsAndProductsAreExact(t *testing.T) {
	numbers := rapid.Custom(func(t *rapid.T) money.Decimal {
		return money.New(rapid.Int64().Draw(t, "digits"), rapid.Int32Range(-20, -1).Draw(t, "exponent"))
	})
	rapid.Check(t, func(t *rapid.T) {
		a, b := numbers.Draw(t, "a"), numbers.Draw(t, "b")
		want := new(big.Rat).Mul(exactly(t, a), exactly(t, b))
		if got := a.Mul(b).Add(a).Sub(b); exactly(t, got).Cmp(want.Add(want, exactly(t, a)).Sub(want, exactly(t, b))) != 0 {
			t.Fatalf("got %s, want %s", got, want.FloatString(40))
		}
		if again, err := money.Parse(a.String()); err != nil || !again.Equal(a) {
			t.Fatalf("%s reads back as %s, %v", a, again, err)
		}
	})
}

func TestRounding(t *testing.T) {
	tick := money.New(5, -2)
	for want, got := range map[string]money.Decimal{
		"0.3": money.Float(0.1 + 0.2), "2": money.New(25, -1).Round(0), "0.33": money.One.Div(money.Int(3), 2), "1000": money.Float(1e3),
		"-1.05": money.New(-109, -2).Cut(tick), "1.1": money.New(108, -2).Nearest(tick), "0": money.New(-1, -12).Round(2), "0.123456789": money.Shares(0.1234567891),
	} {
		if got.String() != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func FuzzNumber(f *testing.F) {
	for _, seed := range []string{`1.5`, `"2e3"`, `""`, `null`, `1e999999999`, `"NaN"`, `"Infinity"`, `-0`, `1e-41`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var n, again money.Number
		if json.Unmarshal([]byte(text), &n) != nil {
			return
		}
		encoded, err := json.Marshal(n)
		if err != nil || len(encoded) > 64 || json.Unmarshal(encoded, &again) != nil || !again.Mul(again.Decimal).Round(2).Equal(n.Mul(n.Decimal).Round(2)) {
			t.Fatalf("%s was written as %s, %v", text, encoded, err)
		}
	})
}

func TestZeroStaysShortHoweverOftenItIsDivided(t *testing.T) {
	var zero money.Decimal
	for range 5 {
		if zero = zero.Div(money.Ratio(1.0/3), money.PricePlaces); zero.TooLong() || !zero.IsZero() {
			t.Fatalf("%s is too long, or not zero", zero)
		}
	}
}

func TestARatioIsTheFractionThatItsFloatStandsFor(t *testing.T) {
	const held = 21_000_000_000
	for want, ratio := range map[int64]float64{
		held / 3: 1.0 / 3, held / 7: 0.142857142857, held / 3000: 1.0 / 3000, held / 3 * 4: 4.0 / 3, held * 20: 20, held + 21_000: 1.000001,
	} {
		if got := money.Int(held).Mul(money.Ratio(ratio)).Round(money.QuantityPlaces); !got.Equal(money.Int(want)) {
			t.Errorf("%v makes %s, want %d", ratio, got, want)
		}
	}
}
