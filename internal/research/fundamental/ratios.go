package fundamental

import (
	"context"
	"strings"

	"assay/internal/documents/history"
	"assay/internal/platform/run"
	"assay/internal/research/skill"
)

const ratiosManifest = `
id: fundamentals.ratios
summary: A company's margins, growth, returns on capital, liquidity and leverage, by year, from the facts of its filings.
description: >-
  One row a period, oldest first, with restatements. Returns and turnover are over the mean of the opening and closing balance.
  A ratio is null where a line is not filed or its base is not positive. Debt is the borrowings on the balance sheet, without leases.
  doc_region reads any of fact_ids again.
asset_classes: [equity]
intents: [fundamentals, analytics]
keywords: [financial ratios, margins, gross margin, operating margin, net margin, profitability, ROE, ROA, ROIC, return on equity, return on capital,
  leverage, debt to equity, gearing, liquidity, current ratio, quick ratio, interest coverage, solvency, efficiency, asset turnover, free cash flow margin]
questions:
  - How profitable is this business, and is it getting better?
  - What are Apple's margins?
  - Is the company carrying too much debt for its size?
  - What return does it earn on shareholders' money?
  - Can it cover its interest and short-term bills?
  - Show the key financial ratios over five years.
latency: milliseconds
columns:
  - {name: period, type: date, doc: The period's last day.}
  - {name: revenue, type: number, unit: currency}
  - {name: revenue_growth, type: number, unit: fraction}
  - {name: gross_margin, type: number, unit: fraction}
  - {name: operating_margin, type: number, unit: fraction}
  - {name: net_margin, type: number, unit: fraction}
  - {name: free_cash_flow_margin, type: number, unit: fraction}
  - {name: return_on_assets, type: number, unit: fraction}
  - {name: return_on_equity, type: number, unit: fraction}
  - {name: return_on_invested_capital, type: number, unit: fraction, doc: Operating income after tax over equity and debt.}
  - {name: asset_turnover, type: number, unit: ratio}
  - {name: current_ratio, type: number, unit: ratio}
  - {name: quick_ratio, type: number, unit: ratio}
  - {name: debt_to_equity, type: number, unit: ratio}
  - {name: liabilities_to_equity, type: number, unit: ratio}
  - {name: interest_coverage, type: number, unit: ratio}
  - {name: fact_ids, doc: The facts that the row comes from.}
example: {company: AAPL}
`

type ratiosInput struct {
	subject
	Frequency string `json:"frequency" default:"annual" enum:"annual,ttm" doc:"ttm gives the year to each quarter's end, and needs quarterly facts."`
	Periods   int    `json:"periods" default:"5" min:"1" max:"80" doc:"How many of the latest."`
}

func (k skills) ratios(ctx context.Context, job *run.Job, in ratiosInput) (*skill.Output, error) {
	b, err := k.books(ctx, job, in.Company)
	if err != nil {
		return nil, err
	}
	periods, err := b.periods(frequencies[in.Frequency], in.Periods)
	if err != nil {
		return nil, err
	}
	for _, p := range periods {
		b.used = nil
		before, revenue, equity := p.YearBefore(), b.get(p, "revenue"), b.get(p, "equity")
		// positive withholds a figure whose base is not.
		positive := func(attribute string, base float64) float64 { return b.get(p, attribute) * over(base, base) }
		afterTax := b.get(p, "operating_income") * (1 - positive("effective_tax_rate", b.get(p, "pretax_income")))
		row := []any{
			string(p.End), revenue, over(revenue, b.get(before, "revenue")) - 1,
			positive("gross_margin", revenue), positive("operating_margin", revenue), positive("net_margin", revenue), positive("free_cash_flow_margin", revenue),
			b.get(p, "return_on_assets"), b.get(p, "return_on_equity"), over(afterTax, (b.capital(p)+b.capital(before))/2),
			b.get(p, "asset_turnover"), b.get(p, "current_ratio"), b.get(p, "quick_ratio"),
			over(b.debt(p), equity), b.get(p, "liabilities_to_equity"), b.get(p, "interest_coverage"),
		}
		b.out.Rows = append(b.out.Rows, append(row, strings.Join(b.used, " ")))
	}
	b.out.Meta["currency"] = b.currency
	return b.out, b.err
}

// capital returns equity and debt.
func (b *books) capital(p history.Period) float64 { return b.get(p, "equity") + b.debtOrNone(p) }
