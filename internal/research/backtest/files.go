package backtest

import (
	"bytes"
	"cmp"
	"crypto/ed25519"
	"fmt"
	"time"

	"assay/internal/engine/series"
	"assay/internal/research/backtest/bundle"
	"assay/internal/research/backtest/figure"
	"assay/internal/research/backtest/report"
	"assay/internal/research/fundamental"
	"assay/internal/research/market"
)

// provenance is the content of data.json.
type provenance struct {
	// Period is what was asked for.
	Period period `json:"period"`
	// Series describes the bars read, warm-up included, and none after the period.
	Series []source `json:"series"`
	// Facts holds each value that a call of fact() had on those bars, with its receipts.
	Facts   []fundamental.Use `json:"facts,omitempty"`
	Dropped []string          `json:"dropped"`
	Notes   []string          `json:"notes,omitempty"`
}

type source struct {
	market.Ref
	// Role is "universe", "benchmark", or "formula" for a symbol that only of() reads.
	Role string `json:"role"`
}

func (a *account) provenance() provenance {
	p := provenance{Period: a.period, Dropped: append([]string{}, a.inputs.Dropped...), Notes: a.result.Notes}
	p.Facts = a.facts.Used("", "", a.result.through())
	for i, ref := range a.inputs.all() {
		role := "universe"
		if outside := i >= len(a.inputs.Universe); outside && ref.Symbol == a.spec.Benchmark {
			role = "benchmark"
		} else if outside {
			role = "formula"
		}
		_, ref.Count = a.period.span(a.bars[i])
		if ref.Count == 0 {
			ref.First, ref.Last = "", ""
		} else {
			ref.Last = a.bars[i].Date(ref.Count - 1)
		}
		p.Series = append(p.Series, source{ref, role})
	}
	return p
}

// render returns the seven files that attestation.json signs.
func (a *account) render() ([]bundle.File, error) {
	var files []bundle.File
	data := a.provenance()
	for i, value := range []any{a.spec, data, a.result.Metrics} {
		content, err := bundle.JSON(value)
		if err != nil {
			return nil, err
		}
		files = append(files, bundle.Text(bundle.Names[i], content))
	}
	var page bytes.Buffer
	if err := a.report(data).Write(&page); err != nil {
		return nil, fmt.Errorf("render the report: %w", err)
	}
	return append(files,
		csvFile(bundle.Equity, a.equityTable()),
		csvFile(bundle.Orders, a.ordersTable()),
		csvFile(bundle.Positions, a.positionsTable()),
		bundle.Text(bundle.Report, page.Bytes())), nil
}

func (a *account) seal(key ed25519.PrivateKey) (*bundle.Bundle, error) {
	files, err := a.files()
	if err != nil {
		return nil, err
	}
	return bundle.Seal(files, bundle.Statement{
		RunID: a.run.ID, CreatedAt: a.run.CreatedAt.Time(), SpecHash: a.result.SpecHash,
		ResultHash: a.result.ResultHash, EngineVersion: a.result.EngineVersion, Attestation: a.result.Attestation,
	}, key)
}

var adjustmentLabels = map[series.Basis]string{
	series.AsGiven:      "as given",
	series.FromActions:  "splits and dividends",
	series.FromAdjClose: "adjusted close",
	series.ByVendor:     "by the vendor",
}

func (a *account) report(data provenance) *report.Report {
	result, l := &a.result, a.ledger
	subject, held := l.Symbols[0], l.Symbols[0]+", bought and held"
	if len(l.Symbols) > 1 {
		subject, held = figure.Count(len(l.Symbols), "symbol"), "the universe, held in equal parts"
	}
	r := &report.Report{
		Name: result.Name, Description: a.spec.Description, Version: result.Version,
		Subject: subject, Interval: string(result.Interval), Currency: result.Currency, BenchmarkName: cmp.Or(a.spec.Benchmark, held),
		Curve:   report.Curve{Equity: l.Equity, Benchmark: l.Benchmark, Local: l.Dates.Local, Date: l.Dates.Date},
		Metrics: figure.Values(result.Metrics.Metrics), BenchmarkMetrics: figure.Values(result.Metrics.Benchmark),
		Attestation: result.Attestation, Rules: Rules(a.spec), OrderCount: len(a.orders),
	}
	for _, s := range data.Series {
		r.Sources = append(r.Sources, report.Source{
			Symbol: s.Symbol, Source: s.Source, Adjustment: adjustmentLabels[s.Adjustment], First: s.First, Last: s.Last, Hash: s.Hash, Bars: s.Count,
		})
	}
	for _, o := range a.orders[max(0, len(a.orders)-report.MaxOrders):] {
		r.Orders = append(r.Orders, report.Order{
			Date: l.Dates.Date(int(o.Bar)), Symbol: l.Symbols[o.Symbol], Side: o.Side.String(), Reason: o.Reason.String(),
			Shares: o.Shares, Price: o.Price, Fee: o.Fee,
		})
	}
	var identity facts
	identity.add("Run", a.run.ID+", "+a.run.CreatedAt.Time().Format(time.DateTime)+" UTC")
	identity.add("As of", string(a.period.AsOf))
	for _, note := range result.Notes {
		identity.add("Note", note)
	}
	identity.add("Engine version", result.EngineVersion)
	identity.add("Spec hash", result.SpecHash)
	identity.add("Result hash", result.ResultHash)
	r.Identity = identity
	return r
}
