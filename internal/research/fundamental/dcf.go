package fundamental

import (
	"context"
	"math"
	"strings"

	"assay/internal/documents/history"
	"assay/internal/platform/fault"
	"assay/internal/platform/run"
	"assay/internal/research/skill"
)

const dcfManifest = `
id: valuation.dcf
summary: A company's value by discounted free cash flow, for each share too, under a range of discount rates and growth.
description: >-
  The latest year's operating cash flow less capex grows for some years and then at terminal_growth for ever, discounted from each year's end.
  Cash and short-term investments are added and borrowings taken off; interest is not added back. The first row is the case asked for, and the rest
  move the rate and the growth. The value for each share is in the diluted shares of that filing. The assumptions decide the result: they are not forecasts.
asset_classes: [equity]
intents: [fundamentals, analytics]
keywords: [DCF, discounted cash flow, intrinsic value, fair value, valuation, worth, undervalued, overvalued, price target, WACC, discount rate,
  terminal value, free cash flow, enterprise value, equity value, margin of safety, sensitivity, present value]
questions:
  - What is this company really worth?
  - Is Apple overvalued on its cash flows?
  - Work out a fair price for the shares.
  - Value the business at a 10% discount rate.
  - How much does the valuation change if growth is slower?
  - Build a quick discounted cash flow model.
latency: milliseconds
columns:
  - {name: discount_rate, type: number, unit: fraction}
  - {name: growth, type: number, unit: fraction}
  - {name: enterprise_value, type: number, unit: currency}
  - {name: equity_value, type: number, unit: currency}
  - {name: value_per_share, type: number, unit: currency}
  - {name: terminal_share, type: number, unit: fraction, doc: The part of the enterprise value that lies beyond the years of growth.}
example: {company: AAPL, growth: 0.05}
`

type dcfInput struct {
	subject
	DiscountRate   float64  `json:"discount_rate" default:"0.09" min:"0.02" max:"0.5" doc:"A fraction."`
	Growth         float64  `json:"growth" default:"0.05" min:"-0.5" max:"1" doc:"Of free cash flow each year, as a fraction."`
	Years          int      `json:"years" default:"5" min:"1" max:"30"`
	TerminalGrowth float64  `json:"terminal_growth" default:"0.025" min:"-0.1" max:"0.06"`
	FreeCashFlow   *float64 `json:"free_cash_flow,omitempty" doc:"A starting figure of your own, in whole units."`
	Debt           *float64 `json:"debt,omitempty" min:"0" doc:"Borrowings in whole units, in place of the balance sheet's."`
}

// The steps by which the other rows move the discount rate and the growth, and the least gap between the rate and terminal growth.
const rateStep, growthStep, leastSpread = 0.01, 0.02, 0.005

func (k skills) dcf(ctx context.Context, job *run.Job, in dcfInput) (*skill.Output, error) {
	if in.DiscountRate-in.TerminalGrowth < leastSpread {
		return nil, fault.Invalid("invalid_input", "The discount rate must be above the terminal growth, or the value has no end.").At("input.discount_rate")
	}
	b, err := k.books(ctx, job, in.Company)
	if err != nil {
		return nil, err
	}
	periods, err := b.periods(history.Annual, 1)
	if err != nil {
		return nil, err
	}
	p := periods[0]
	flow := b.get(p, "free_cash_flow")
	if in.FreeCashFlow != nil {
		flow = *in.FreeCashFlow
	}
	if !(flow > 0) {
		return nil, fault.Invalid("no_cash_flow", "The year to %s has no positive free cash flow to grow; give free_cash_flow.", p.End).At("input.free_cash_flow")
	}
	cash, debt, shares := b.get(p, "cash")+orZero(b.get(p, "short_term_investments")), b.debtOrNone(p), b.get(p, "shares_diluted", "shares_basic")
	switch {
	case in.Debt != nil:
		debt = *in.Debt
	case math.IsNaN(debt):
		return nil, fault.Invalid("no_debt", "The year to %s has no line of borrowings that the vocabulary knows, and does not show that there are none; give debt.", p.End).At("input.debt")
	case debt == 0:
		b.out.Notes = append(b.out.Notes, "The statements show no borrowings, so debt is taken as nothing.")
	}
	for _, rateMove := range []float64{0, -rateStep, rateStep} {
		for _, growthMove := range []float64{0, -growthStep, growthStep} {
			rate, growth := math.Round((in.DiscountRate+rateMove)*1e9)/1e9, math.Round((in.Growth+growthMove)*1e9)/1e9
			if rate-in.TerminalGrowth < leastSpread {
				continue
			}
			present, sum := flow, 0.0
			for range in.Years {
				present *= (1 + growth) / (1 + rate)
				sum += present
			}
			terminal := present * (1 + in.TerminalGrowth) / (rate - in.TerminalGrowth)
			equity := sum + terminal + cash - debt
			b.out.Rows = append(b.out.Rows, []any{rate, growth, sum + terminal, equity, over(equity, shares), terminal / (sum + terminal)})
		}
	}
	for name, value := range map[string]float64{"free_cash_flow": flow, "cash": cash, "debt": debt, "shares": shares} {
		if !math.IsNaN(value) {
			b.out.Meta[name] = value
		}
	}
	b.out.Meta["period"], b.out.Meta["currency"], b.out.Meta["fact_ids"] = p.End, b.currency, strings.Join(b.used, " ")
	return b.out, b.err
}
