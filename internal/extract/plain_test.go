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

func TestParsePeriod(t *testing.T) {
	for want, texts := range map[extract.Period][]string{
		{Label: "FY2023"}:   {"FY2023", "fy23", "FY 2023", "fiscal 2023", "fiscal year 2023", "2023", "2022/23", "full year 2023"},
		{Label: "Q1 2024"}:  {"Q1 2024", "q1 fy24", "1Q24", "Q1'24", "2024 Q1", "2024Q1", "2024-Q1", "FY24Q1", "first quarter of fiscal 2024", "1st quarter 2024"},
		{Label: "H1 2024"}:  {"H1 2024", "first half of 2024", "first six months of 2024"},
		{Label: "9M 2024"}:  {"9M 2024"},
		{End: "2024-03-31"}: {"2024-03-31", "as of March 31, 2024", "31 Mar 2024", "Mar. 31, 2024", "31-Mar-24", "3/31/2024", "31.03.2024", "March 2024", "2024-03-31 00:00:00"},
		{Start: "2024-01-01", End: "2024-03-31"}: {
			"three months ended March 31, 2024", "2024-01-01/2024-03-31", "for the quarter ended 31 March 2024", "January 1 to March 31, 2024", "13 weeks ended March 31, 2024",
		},
		{Label: "FY2023", Start: "2022-07-01", End: "2023-06-30"}: {"year ended June 30, 2023"},
		{}: {"revenue", "2022 and 2023", "revenue in 2023", "02/03/2024", "February 30, 2024", "Q5 2024", "less than 12 months"},
	} {
		for _, text := range texts {
			if got, ok := extract.ParsePeriod(text); got != want || ok == (want == extract.Period{}) {
				t.Errorf("ParsePeriod(%q) = %+v, %v; want %+v", text, got, ok, want)
			}
		}
	}
}

func TestFindPeriods(t *testing.T) {
	const question = "Was revenue above $2000 in Q1 2024 and Q2 2024, or between FY2021 and 2022?"
	var labels []string
	for _, m := range extract.FindPeriods(question) {
		labels = append(labels, m.Label+"="+question[m.Offset:m.Offset+m.Length])
	}
	if got := strings.Join(labels, "; "); got != "Q1 2024=Q1 2024; Q2 2024=Q2 2024; FY2021=FY2021 and 2022; FY2022=FY2021 and 2022" {
		t.Errorf("found %s", got)
	}
}
