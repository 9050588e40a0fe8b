package extract_test

import (
	"fmt"
	"math/big"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"assay/internal/extract"
)

func TestPlainCopesWithCutMarkup(t *testing.T) {
	for _, test := range []struct {
		format       extract.Format
		source, want string
	}{
		{extract.HTML, `lor:red">Net&#160;<b>sa</b>les</td><td><p>1,250</p></td></tr><tr><td>AT&amp;T</td><td style="wi`, "Net sales 1,250\nAT&T"},
		{extract.HTML, "<style>p{}</style><p>One</p><p>Two", "One\nTwo"},
		{extract.Markdown, "| **Revenue** | [1,250](#note) |", "| Revenue | [1,250] |"},
		{extract.Text, "\x82\xac of sales in the café \xe2\x82", " of sales in the café "},
		{extract.CSV, "caf\xe9,\x97", "café,—"},
	} {
		if got := extract.Plain(test.format, []byte(test.source)); got != test.want {
			t.Errorf("Plain(%q) = %q, want %q", test.source, got, test.want)
		}
	}
}

func TestParseAmount(t *testing.T) {
	for text, want := range map[string]string{
		"$1.25 billion": "1250000000 USD", "(54)": "-54", "5%": "0.05 pure", "1e9": "1000000000", "−€3.5m": "-3500000 EUR", "—": "0",
		"12,34,567": "1234567", "1 250.50 CHF": "1250.5 CHF", "25 bps": "0.0025 pure", "$(.05)": "-0.05 USD", "7-": "-7", "1,250 (2)": "1250",
		"123456789012345678901234.5": "123456789012345678901234.5",
		"1,25":                       "", "1.2.3": "", "10-K": "", "": "", "five": "", "2023-12-31": "",
	} {
		if a, _ := extract.ParseAmount(text); strings.TrimSpace(a.Value+" "+a.Unit) != want {
			t.Errorf("ParseAmount(%q) = %+v, want %s", text, a, want)
		}
	}
}

func TestPrintedAmountsAreExact(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		whole, cents := rapid.Int64Min(0).Draw(t, "whole"), rapid.IntRange(0, 99).Draw(t, "cents")
		scale := rapid.SampledFrom([][2]string{{"", "1"}, {" thousand", "1e3"}, {"bn", "1e9"}, {"%", "1e-2"}}).Draw(t, "scale")
		digits := fmt.Sprint(whole)
		for at := len(digits) - 3; at > 0; at -= 3 {
			digits = digits[:at] + "," + digits[at:]
		}
		a, _ := extract.ParseAmount(fmt.Sprintf("(%s.%02d)%s", digits, cents, scale[0]))
		got, ok := new(big.Rat).SetString(a.Value)
		want, _ := new(big.Rat).SetString(fmt.Sprintf("-%d.%02d", whole, cents))
		factor, _ := new(big.Rat).SetString(scale[1])
		if !ok || got.Cmp(want.Mul(want, factor)) != 0 || a.Places != 2 {
			t.Fatalf("got %+v, want %s", a, want.FloatString(4))
		}
	})
}
