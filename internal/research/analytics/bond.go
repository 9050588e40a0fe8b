package analytics

import (
	"cmp"
	"context"
	"math"

	"assay/internal/engine/bond"
	"assay/internal/platform/run"
	"assay/internal/platform/verb"
	"assay/internal/research/skill"
)

const bondManifest = `
id: rates.bond_math
summary: A fixed-coupon bond's price or yield to maturity, with accrued interest, duration, convexity and DV01.
description: >-
  Give maturity or years, and yield or price. Prices are for 100 of face value. Coupons are regular, counted back from
  maturity, and the bond has no call and no default.
asset_classes: [bond]
intents: [analytics, risk]
keywords: [bond calculator, bond price, yield to maturity, YTM, duration, modified duration, Macaulay, convexity, DV01, PV01, basis point value,
  accrued interest, clean price, dirty price, coupon, zero coupon, fixed income, interest rate risk, par]
questions:
  - How much will my bond lose if rates rise by one percent?
  - What is a ten-year 4% bond worth at a 5% yield?
  - What yield do I get buying this note at 96?
  - How sensitive is a thirty-year Treasury to interest rates?
  - How much interest has built up since the last coupon?
  - What is one basis point worth on this position?
latency: milliseconds
columns:
  - {name: price, type: number, unit: per 100 of face, doc: Clean.}
  - {name: accrued, type: number, unit: per 100 of face}
  - {name: dirty_price, type: number, unit: per 100 of face}
  - {name: yield, type: number, unit: fraction}
  - {name: current_yield, type: number, unit: fraction}
  - {name: macaulay_duration, type: number, unit: years}
  - {name: modified_duration, type: number, unit: years}
  - {name: convexity, type: number, unit: years squared}
  - {name: dv01, type: number, unit: per 100 of face, doc: The fall in price for a basis point more of yield.}
  - {name: shifted_price, type: number, unit: per 100 of face, doc: Clean and at the yield plus shift_bps.}
  - {name: shifted_return, type: number, unit: fraction, doc: The change in the dirty price.}
example: {coupon: 0.04, years: 10, yield: 0.05}
`

type bondInput struct {
	Coupon     float64  `json:"coupon" required:"true" min:"0" max:"0.4" doc:"The annual rate as a fraction, such as 0.04."`
	Maturity   verb.Day `json:"maturity,omitempty"`
	Years      float64  `json:"years,omitempty" min:"0.08" max:"100" doc:"To maturity, rounded to whole months."`
	Settlement verb.Day `json:"settlement,omitempty" doc:"Today by default."`
	Yield      *float64 `json:"yield,omitempty" min:"-0.1" max:"0.99" doc:"An annual fraction, compounded as coupons are paid."`
	Price      float64  `json:"price,omitempty" min:"0.01" max:"500" doc:"Clean, for 100 of face value."`
	Frequency  int      `json:"frequency" default:"2" min:"1" max:"12" doc:"Coupons a year."`
	DayCount   string   `json:"day_count" default:"actual/actual" enum:"actual/actual,30/360" doc:"Treasuries use the first, and US corporate bonds the second."`
	ShiftBps   float64  `json:"shift_bps" default:"100" min:"-2000" max:"2000"`
}

const maxBondYears = 100

func bondMath(_ context.Context, job *run.Job, in bondInput) (*skill.Output, error) {
	if err := cmp.Or(either("maturity", in.Maturity != "", "years", in.Years > 0), either("yield", in.Yield != nil, "price", in.Price > 0)); err != nil {
		return nil, err
	}
	b := bond.Bond{
		Settlement: cmp.Or(in.Settlement, today(job)).Start(), Maturity: in.Maturity.Start(),
		Coupon: in.Coupon, Frequency: in.Frequency, Thirty360: in.DayCount == "30/360",
	}
	if in.Years > 0 {
		// Every month has the days up to the 27th and ends on none, so a term in years starts exactly on a coupon date.
		b.Settlement = b.Settlement.AddDate(0, 0, min(0, 27-b.Settlement.Day()))
		b.Maturity = bond.AddMonths(b.Settlement, int(math.Round(12*in.Years)))
	}
	switch {
	case 12%in.Frequency != 0:
		return nil, invalid("frequency", "Coupons come 1, 2, 3, 4, 6 or 12 times a year.")
	case !b.Maturity.After(b.Settlement) || b.Maturity.After(b.Settlement.AddDate(maxBondYears, 0, 0)):
		return nil, invalid("maturity", "The maturity must be after the settlement, %s, by at most %d years.", verb.DayOf(b.Settlement), maxBondYears)
	case in.Yield == nil:
		yield, found := b.Yield(in.Price)
		if !found {
			return nil, invalid("price", "No yield from %g to %d gives that price; it is for 100 of face value.", bond.MinYield, bond.MaxYield)
		}
		in.Yield = &yield
	}
	v, shifted := b.Value(*in.Yield), b.Value(*in.Yield+in.ShiftBps/1e4)
	return &skill.Output{Rows: [][]any{row(
		v.Clean, v.Accrued, v.Dirty, in.Yield, 100*in.Coupon/v.Clean, v.Macaulay, v.Modified, v.Convexity,
		v.Modified*v.Dirty/1e4, shifted.Clean, shifted.Dirty/v.Dirty-1,
	)}}, nil
}
