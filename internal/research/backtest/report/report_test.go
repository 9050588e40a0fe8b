package report

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"assay/internal/research/backtest/attest"
)

// curve spaces values evenly from the last day of 2019, and holds the benchmark at the first value.
func curve(step time.Duration, equity ...float64) Curve {
	at := func(i int) time.Time {
		return time.Date(2019, 12, 31, 0, 0, 0, 0, time.UTC).Add(time.Duration(i) * step)
	}
	return Curve{
		Equity: equity, Benchmark: slices.Repeat(equity[:1], len(equity)),
		Local: func(i int) int64 { return at(i).Unix() },
		Date:  func(i int) string { return at(i).Format(time.DateOnly) },
	}
}

const day = 24 * time.Hour

func render(t *testing.T, r Report) string {
	t.Helper()
	var page strings.Builder
	if err := r.Write(&page); err != nil {
		t.Fatal(err)
	}
	return page.String()
}

func TestMonthsAndYearsAreMeasuredFromTheCloseBefore(t *testing.T) {
	// The points fall on 31 December, 15 and 30 January, and 14 and 29 February.
	years := curve(15*day, 100, 150, 110, 90, 99).years()
	if len(years) != 2 || years[1].Year != 2020 {
		t.Fatalf("years = %+v", years)
	}
	got := []cell{years[1].Months[0], years[1].Months[1], years[1].Months[2], years[1].Total}
	if got[0].Text != "10.0" || got[0].Shade != "up4" || got[1].Text != "-10.0" || got[2] != (cell{}) || got[3] != (cell{"-1.0", "down1"}) {
		t.Errorf("January, February, March and the year = %+v", got)
	}
}

func TestFallsAreListedDeepestFirst(t *testing.T) {
	got := curve(day, 100, 90, 100, 120, 60, 80).falls()
	want := []fall{
		{Depth: "-50.0%", Peak: "2020-01-03", Bottom: "2020-01-04", Bars: 2},
		{Depth: "-10.0%", Peak: "2019-12-31", Bottom: "2020-01-01", Recovered: "2020-01-02", Bars: 2},
	}
	if !slices.Equal(got, want) {
		t.Errorf("falls = %+v", got)
	}
}

func TestTheScaleSuitsTheCurve(t *testing.T) {
	for _, c := range []struct {
		equity []float64
		log    bool
		labels string
	}{
		{[]float64{1e5, 1.4e5}, false, "100k 110k 120k 130k 140k"},
		{[]float64{1e5, 8e6}, true, "100k 200k 500k 1M 2M 5M"},
		{[]float64{1000, -500}, false, "-500 0 500 1k"},
	} {
		drawn := curve(day, c.equity...).growth()
		var labels []string
		for _, tick := range drawn.Values {
			labels = append(labels, tick.Label)
		}
		if got := strings.Join(labels, " "); drawn.Log != c.log || got != c.labels {
			t.Errorf("%v: log %v, labels %q", c.equity, drawn.Log, got)
		}
	}
}

func TestOddCurvesStillDraw(t *testing.T) {
	for _, equity := range [][]float64{{100}, {100, 100}, {100, 0, -50, -50}, {100, 1e-30}, {100, 1e300}} {
		page := render(t, Report{Curve: curve(40*day, equity...)})
		if bad := regexp.MustCompile(`NaN|Inf|ZgotmplZ|[ M]\d+,-?\d{5}`).FindString(page); bad != "" {
			t.Errorf("%v: the page has %q", equity, bad)
		}
	}
}

func TestUsersTextStaysTextAndNothingIsLoaded(t *testing.T) {
	const text = `"><script src=//x>alert(1)</script>`
	page := render(t, Report{
		Name: text, Description: text, Subject: text, Currency: text, BenchmarkName: text, Curve: curve(day, 1, 2),
		Attestation: attest.Attestation{Verdict: attest.Warn, Checks: []attest.Check{{Name: "gaps", Status: attest.Warn, Message: text}}},
		Rules:       []Fact{{text, text}},
		Sources:     []Source{{Symbol: text, Source: text, Hash: text}},
		Orders:      []Order{{Symbol: text, Shares: 1, Price: 0.001234}},
	})
	if bad := regexp.MustCompile(`<script|<link|<img|url\(|@import|href="[^#]`).FindString(page); bad != "" {
		t.Errorf("the page has %q", bad)
	}
	for _, want := range []string{"&lt;script", "0.00123"} {
		if !strings.Contains(page, want) {
			t.Errorf("the page lacks %q", want)
		}
	}
}

func TestThePageStaysSmall(t *testing.T) {
	equity := make([]float64, 1_000_000)
	for i := range equity {
		equity[i] = 1000 + 500*math.Sin(float64(i)/300)
	}
	r := Report{Curve: curve(time.Hour, equity...), OrderCount: 1e6, Orders: slices.Repeat([]Order{{Shares: 1, Price: 1}}, MaxOrders)}
	for i := range 5000 {
		r.Sources = append(r.Sources, Source{Symbol: fmt.Sprint("S", i)})
	}
	page := render(t, r)
	if len(page) > 150_000 {
		t.Errorf("the page has %d bytes", len(page))
	}
	for _, want := range []string{"the first 30 of 5,000 series", "the last 50 of 1,000,000", "leaving out the first 56 years"} {
		if !strings.Contains(page, want) {
			t.Errorf("the page does not say %q", want)
		}
	}
}
