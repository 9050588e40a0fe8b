package exact_test

import (
	"fmt"
	"math/big"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"assay/internal/documents/exact"
	"assay/internal/platform/fault"
)

// evaluate works a formula out over a few figures, each a tenth smaller for each year back.
func evaluate(text string) (string, error) {
	formula, err := exact.Compile(text)
	if err != nil {
		return "", err
	}
	q, err := formula.Evaluate(func(name string, back int) (exact.Quantity, error) {
		figure, known := map[string][2]string{"usd": {"100", "USD"}, "eur": {"50", "EUR"}, "shares": {"8", "shares"}, "bare": {"4", ""}}[name]
		if !known {
			return exact.Quantity{}, fault.NotFound("no figure")
		}
		value, _ := exact.Parse(figure[0])
		return exact.Quantity{Value: value.Mul(value, big.NewRat(int64(10-back), 10)), Unit: exact.UnitOf(figure[1])}, nil
	})
	if err != nil {
		return "", err
	}
	return strings.TrimSpace(exact.String(q.Value) + " " + q.Unit.String()), nil
}

func TestFormulas(t *testing.T) {
	for text, want := range map[string]string{
		"0.1 + 0.2": "0.3 pure", "usd / shares": "12.5 USD/shares", "usd / shares * shares - 1": "99 USD", "usd / 3": "33.333333333333 USD", "usd / 3 * 3": "100 USD",
		"-usd": "-100 USD", "usd + bare": "104 USD", "bare / bare": "1 pure", "bare * 2": "8", "1 / shares": "0.125 1/shares", "average(usd)": "95 USD",
		"prior(prior(usd))": "80 USD", "sum(usd, usd, 1)": "201 USD", "mean(1, 2)": "1.5 pure", "max(1, 3, 2) - min(4, abs(-3))": "0 pure", "2 ^ -2": "0.25 pure",
		"root(usd / prior(usd) * 3.6, 2)": "2 pure", "usd > 99 and not (shares == 9)": "1 pure", "usd < 1 || eur >= 51": "0 pure",
	} {
		if got, err := evaluate(text); got != want || err != nil {
			t.Errorf("%s = %s, %v; want %s", text, got, err, want)
		}
	}
	for text, code := range map[string]string{
		"usd + shares": "unit_mismatch", "usd / eur": "unit_mismatch", "usd > eur": "unit_mismatch", "usd / 0": "division_by_zero", "0 ^ -1": "division_by_zero",
		"usd +": "invalid_formula", `"text"`: "invalid_formula", "usd.x": "invalid_formula", "log(usd)": "invalid_formula", "abs(1, 2)": "invalid_formula",
		"9 ^ 9 ^ 9": "invalid_formula", "root(usd, 2)": "invalid_formula", "root(-1, 2)": "invalid_formula", "0.12345678901234567891": "invalid_formula",
		strings.Repeat("average(", 30) + "usd" + strings.Repeat(")", 30): "invalid_formula", strings.Repeat("1+", 1001) + "1": "invalid_formula",
	} {
		if got, err := evaluate(text); fault.Code(err) != code {
			t.Errorf("%.40s = %s, %v; want %s", text, got, err, code)
		}
	}
}

func TestADecimalIsWrittenAsItWasRead(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching(`-?[1-9][0-9]{0,30}(\.[0-9]{0,20}[1-9])?`).Draw(t, "text")
		n, ok := exact.Parse(text)
		if !ok || exact.String(n) != text || strings.ReplaceAll(exact.Grouped(text), ",", "") != text {
			t.Fatalf("%s reads as %v", text, n)
		}
		places := rapid.IntRange(0, 8).Draw(t, "places")
		if rounded, _ := exact.Parse(exact.Round(n, places)); !exact.Within(n, rounded, -places) {
			t.Fatalf("%s rounds to %v", text, rounded)
		}
	})
	if got := fmt.Sprint(exact.Grouped("-123456.7891"), " ", exact.Valid("1/3"), exact.Valid("1e999"), exact.Valid("0x10")); got != "-123,456.7891 false false false" {
		t.Error(got)
	}
}

func FuzzFormula(f *testing.F) {
	for _, seed := range []string{"usd / average(shares)", "root(2, 3) ^ 1.5", "min()", "a ? b : c", "sum(1e308, 1e308) * 1e308"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := evaluate(text); err != nil && fault.From(err).Status >= 500 {
			t.Errorf("%q: %v", text, err)
		}
	})
}
