// Package report renders a backtest as one page of HTML that needs no script
// and loads nothing. Its size is bounded whatever the number of bars, symbols
// and orders, and the same input always gives the same bytes.
package report

import (
	_ "embed" // The page's template and style sheet are part of the binary.
	"html/template"
	"io"
	"math"
	"strings"
	"sync"

	"assay/internal/research/backtest/attest"
	"assay/internal/research/backtest/figure"
)

// The most rows that the page lists. The bundle's other files have them all.
const (
	MaxOrders  = 50
	maxSources = 30
)

// Report is what the page shows.
type Report struct {
	Name, Description string
	Version           int
	// Subject names what was traded, such as "AAPL" or "500 symbols".
	Subject  string
	Interval string
	// Currency is empty where it is unknown.
	Currency string
	// BenchmarkName says what the strategy is compared with.
	BenchmarkName string

	Curve Curve
	// Metrics and BenchmarkMetrics leave out what is undefined.
	Metrics, BenchmarkMetrics map[string]float64
	Attestation               attest.Attestation
	Rules                     []Fact
	Sources                   []Source
	// Orders are the last MaxOrders of OrderCount orders, oldest first.
	Orders     []Order
	OrderCount int
	// Identity holds the run's id and hashes.
	Identity []Fact
}

// Curve is the account's and the benchmark's value at every close. It has at least one point.
type Curve struct {
	Equity, Benchmark []float64
	// Local returns a point's time on its market's clock, in seconds since 1970.
	Local func(i int) int64
	// Date returns a point's time as the bundle's other files write it.
	Date func(i int) string
}

// Fact is a labelled piece of text.
type Fact struct{ Label, Text string }

// Source is one series that the run read.
type Source struct {
	Symbol, Source, Adjustment, First, Last, Hash string
	Bars                                          int
}

// Order is one fill.
type Order struct {
	Date, Symbol, Side, Reason string
	Shares, Price, Fee         float64
}

var (
	//go:embed report.html
	pageText string
	//go:embed report.css
	styleText string
)

// page is parsed on first use, since most processes never render a report.
var page = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("report").Funcs(template.FuncMap{
		"fixed": figure.Fixed,
		"count": figure.Count,
		"whole": func(n int) string { return figure.Whole(float64(n)) },
		"words": func(name string) string { return strings.ReplaceAll(name, "_", " ") },
	}).Parse(pageText))
})

// view is a report with everything that the template shows worked out.
type view struct {
	*Report
	Periods
	Style                        template.CSS
	From, To                     string
	Headline                     figure.Group
	Groups                       []figure.Group
	Growth, Underwater           chart
	Concerns                     []attest.Check
	ListedSources                []Source
	ShareDecimals, PriceDecimals int
}

// Write renders the report.
func (r *Report) Write(w io.Writer) error {
	v := view{
		Report:        r,
		Style:         template.CSS(styleText),
		From:          r.Curve.Date(0),
		To:            r.Curve.Date(len(r.Curve.Equity) - 1),
		Headline:      figure.Headline,
		Groups:        []figure.Group{figure.Risk, figure.Trading, figure.Relative},
		Growth:        r.Curve.growth(),
		Underwater:    r.Curve.underwater(),
		Periods:       r.Curve.Periods(),
		ListedSources: r.Sources[:min(len(r.Sources), maxSources)],
		ShareDecimals: decimals(r.Orders, func(o Order) float64 { return o.Shares }),
		PriceDecimals: decimals(r.Orders, func(o Order) float64 { return o.Price }),
	}
	for _, check := range r.Attestation.Checks {
		if check.Status != attest.Pass {
			v.Concerns = append(v.Concerns, check)
		}
	}
	return page().Execute(w, v)
}

// decimals returns one number of decimals for a column of orders, so that its
// points line up and its smallest value keeps three digits.
func decimals(orders []Order, column func(Order) float64) int {
	least := math.Inf(1)
	for _, order := range orders {
		least = min(least, column(order))
	}
	places := 2
	for ; least < 1 && places < 10; least *= 10 {
		places++
	}
	return places
}
