package fundamental

import (
	"context"
	"math"
	"strings"

	"assay/internal/documents/history"
	"assay/internal/platform/run"
	"assay/internal/research/skill"
)

const scoresManifest = `
id: fundamentals.quality_scores
summary: Piotroski's F-score, Altman's Z-score of bankruptcy risk and Beneish's M-score of earnings manipulation, from a company's filings.
description: >-
  One row a fiscal year, oldest first. A score is null where a line that it needs is not filed, and lacking names those lines. None is meant for banks or insurers.
  altman_z2 is the form for any industrial company, on book equity: under 1.1 is distress and over 2.6 safe. altman_z is the original, for the latest year
  if market_cap is given: under 1.81 and over 2.99. An M-score over -1.78 is a warning. Piotroski's test of new shares uses the weighted count.
asset_classes: [equity]
intents: [fundamentals, risk]
keywords: [Piotroski, F-score, Altman, Z-score, Beneish, M-score, bankruptcy, distress, default risk, going bust, insolvency, financial health,
  financial strength, earnings quality, accruals, manipulation, accounting red flags, fraud, cooking the books, quality screen, value trap]
questions:
  - Could this company go bankrupt?
  - How financially healthy is it?
  - Are they cooking the books?
  - Is this cheap stock a value trap?
  - Can I trust the reported earnings?
  - What is Apple's Piotroski score?
latency: milliseconds
columns:
  - {name: period, type: date, doc: The year's last day.}
  - {name: piotroski_f, type: number, unit: points of 9}
  - {name: altman_z2, type: number, unit: score}
  - {name: altman_z, type: number, unit: score}
  - {name: beneish_m, type: number, unit: score}
  - {name: lacking, doc: The lines that are not filed for this year or those before it.}
  - {name: fact_ids, doc: The facts that the row comes from.}
example: {company: AAPL}
`

type scoresInput struct {
	subject
	Periods   int     `json:"periods" default:"3" min:"1" max:"30" doc:"How many of the latest years."`
	MarketCap float64 `json:"market_cap,omitempty" min:"1" doc:"In whole units of the filings' currency, for altman_z."`
}

func (k skills) scores(ctx context.Context, job *run.Job, in scoresInput) (*skill.Output, error) {
	b, err := k.books(ctx, job, in.Company)
	if err != nil {
		return nil, err
	}
	periods, err := b.periods(history.Annual, in.Periods)
	if err != nil {
		return nil, err
	}
	for i, p := range periods {
		b.used = nil
		y := &years{books: b, last: p}
		original := math.NaN()
		if i == len(periods)-1 && in.MarketCap > 0 {
			original = y.altman(in.MarketCap)
		}
		row := []any{string(p.End), y.piotroski(), y.altmanBook(), original, y.beneish(), nil, strings.Join(b.used, " ")}
		if y.lacking != "" {
			row[5] = strings.TrimSpace(y.lacking)
		}
		b.out.Rows = append(b.out.Rows, row)
	}
	return b.out, b.err
}

// years reads the figures of a year and those before it, and notes the lines that are lacking.
type years struct {
	*books
	last    history.Period
	lacking string
}

func (y *years) period(back int) history.Period {
	p := y.last
	for range back {
		p = p.YearBefore()
	}
	return p
}

func (y *years) at(back int, attributes ...string) float64 {
	value := y.get(y.period(back), attributes...)
	if math.IsNaN(value) && !strings.Contains(y.lacking+" ", " "+attributes[0]+" ") {
		y.lacking += " " + attributes[0]
	}
	return value
}

// longDebt is nothing where a balance sheet lists none.
func (y *years) longDebt(back int) float64 {
	return orZero(y.get(y.period(back), "long_term_debt_noncurrent"))
}

// piotroski counts the nine signals of Piotroski (2000). Flows are over the assets at the year's start.
func (y *years) piotroski() (score float64) {
	onAssets := func(back int, line string) float64 { return over(y.at(back, line), y.at(back+1, "total_assets")) }
	leverage := func(back int) float64 {
		return over(y.longDebt(back), (y.at(back, "total_assets")+y.at(back+1, "total_assets"))/2)
	}
	issued := over(y.at(0, "shares_basic", "shares_diluted"), y.at(1, "shares_basic", "shares_diluted"))
	if issued > history.SplitGrowth && y.restatedLater("shares_basic") {
		issued = math.NaN()
	}
	for _, signal := range [][2]float64{
		{onAssets(0, "net_income"), 0},
		{onAssets(0, "operating_cash_flow"), 0},
		{onAssets(0, "net_income"), onAssets(1, "net_income")},
		{y.at(0, "operating_cash_flow"), y.at(0, "net_income")},
		{leverage(1), leverage(0)},
		{y.at(0, "current_ratio"), y.at(1, "current_ratio")},
		{math.Nextafter(1, 2), issued},
		{y.at(0, "gross_margin"), y.at(1, "gross_margin")},
		{onAssets(0, "revenue"), onAssets(1, "revenue")},
	} {
		if math.IsNaN(signal[0] + signal[1]) {
			return math.NaN()
		} else if signal[0] > signal[1] {
			score++
		}
	}
	return score
}

// restatedLater reports whether this year's figure of a line has been restated by a split that last year's has not.
func (y *years) restatedLater(line string) bool {
	splits, err := y.filed.Splits(y.ctx)
	now, _ := y.filed.Figure(y.ctx, line, y.period(0))
	before, _ := y.filed.Figure(y.ctx, line, y.period(1))
	if err != nil || now == nil || before == nil {
		return false
	}
	for _, split := range splits {
		if before.Terms[0].AvailableOn <= split.After && now.Terms[0].AvailableOn >= split.By {
			y.lacking += " " + line
			return true
		}
	}
	return false
}

// altman is the Z of Altman (1968), and altmanBook his Z” of 1995.
func (y *years) altman(marketCap float64) float64 {
	flows := 1.2*y.at(0, "working_capital") + 1.4*y.at(0, "retained_earnings") + 3.3*y.at(0, "operating_income") + y.at(0, "revenue")
	return over(flows, y.at(0, "total_assets")) + 0.6*over(marketCap, y.liabilities())
}

func (y *years) altmanBook() float64 {
	flows := 6.56*y.at(0, "working_capital") + 3.26*y.at(0, "retained_earnings") + 6.72*y.at(0, "operating_income")
	return over(flows, y.at(0, "total_assets")) + 1.05*over(y.at(0, "equity"), y.liabilities())
}

// liabilities is all that is not equity, where the balance sheet does not add them up.
func (y *years) liabilities() float64 {
	if total := y.get(y.last, "total_liabilities"); !math.IsNaN(total) {
		return total
	}
	return y.at(0, "total_assets") - y.at(0, "equity")
}

// beneish is the eight-variable M of Beneish (1999), with accruals as net income less operating cash flow.
func (y *years) beneish() float64 {
	index := func(of func(back int) float64) float64 { return over(of(0), of(1)) }
	onSales := func(line string) func(int) float64 {
		return func(back int) float64 { return over(y.at(back, line), y.at(back, "revenue")) }
	}
	soft := func(back int) float64 {
		return 1 - over(y.at(back, "current_assets")+y.at(back, "property_plant_equipment"), y.at(back, "total_assets"))
	}
	wear := func(back int) float64 {
		charge := y.at(back, "depreciation_amortization")
		return over(charge, charge+y.at(back, "property_plant_equipment"))
	}
	leverage := func(back int) float64 {
		return over(y.at(back, "current_liabilities")+y.longDebt(back), y.at(back, "total_assets"))
	}
	return -4.84 + 0.92*index(onSales("receivables")) + 0.528*over(y.at(1, "gross_margin"), y.at(0, "gross_margin")) + 0.404*index(soft) +
		0.892*over(y.at(0, "revenue"), y.at(1, "revenue")) + 0.115*over(wear(1), wear(0)) - 0.172*index(onSales("selling_general_admin")) +
		4.679*over(y.at(0, "net_income")-y.at(0, "operating_cash_flow"), y.at(0, "total_assets")) - 0.327*index(leverage)
}
