package analytics

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"time"

	"assay/internal/engine/options"
	"assay/internal/engine/series"
	"assay/internal/platform/dataset"
	"assay/internal/platform/run"
	"assay/internal/platform/verb"
	"assay/internal/research/skill"
)

const daysPerYear = 365

// today is the day on which a call takes place: its as_of, if that is earlier.
func today(job *run.Job) verb.Day { return job.Call.AsOf.Earlier(verb.DayOf(job.Call.Now.UTC())) }

func daysBetween(from, to verb.Day) float64 {
	return float64(to.Start().Unix()-from.Start().Unix()) / series.DaySeconds
}

const greeksManifest = `
id: options.greeks
summary: Black-Scholes price and greeks of a call or put, or its implied volatility from a price.
description: >-
  European exercise, for one share; an American put or a call before a dividend can be worth more. Give spot or symbol,
  days or expiry, and volatility or price. For an option on a future, set dividend_yield to the rate.
asset_classes: [option]
intents: [analytics, risk]
keywords: [Black-Scholes, BSM, option pricing, calculator, greeks, delta, gamma, theta, vega, rho, implied volatility, IV, fair value, premium,
  theoretical price, time decay, call, put, strike, in the money, breakeven, delta hedge]
questions:
  - What should this call option be worth?
  - How much does my put lose each day?
  - What volatility is this premium implying?
  - How much will the option move if the stock rises a dollar?
  - What are the odds that it expires in the money?
  - How many shares hedge my calls?
latency: milliseconds
columns:
  - {name: type}
  - {name: price, type: number, unit: price}
  - {name: volatility, type: number, unit: fraction, doc: Implied if a price was given.}
  - {name: delta, type: number, unit: per 1 of spot}
  - {name: gamma, type: number, unit: delta per 1 of spot}
  - {name: vega, type: number, unit: per point of volatility}
  - {name: theta, type: number, unit: per calendar day}
  - {name: rho, type: number, unit: per point of rate}
  - {name: in_the_money, type: number, unit: probability, doc: At expiry and risk-neutral.}
  - {name: breakeven, type: number, unit: price, doc: At expiry.}
  - {name: spot, type: number, unit: price}
  - {name: days, type: number, unit: days}
example: {type: call, spot: 100, strike: 105, days: 30, rate: 0.04, volatility: 0.25}
`

type greeksInput struct {
	Type          string   `json:"type" required:"true" enum:"call,put"`
	Strike        float64  `json:"strike" required:"true" min:"1e-9" max:"1e12"`
	Spot          float64  `json:"spot,omitempty" min:"1e-9" max:"1e12"`
	Symbol        string   `json:"symbol,omitempty" max:"100" doc:"Its last close is the spot."`
	Days          float64  `json:"days,omitempty" min:"0.0001" max:"36500" doc:"Calendar days to expiry."`
	Expiry        verb.Day `json:"expiry,omitempty"`
	Rate          float64  `json:"rate" required:"true" min:"-0.1" max:"0.5" doc:"The risk-free rate, as a continuous annual fraction such as 0.04."`
	DividendYield float64  `json:"dividend_yield,omitempty" min:"-0.1" max:"0.5"`
	Volatility    float64  `json:"volatility,omitempty" min:"0.0001" max:"5" doc:"An annual fraction, such as 0.25."`
	Price         float64  `json:"price,omitempty" min:"1e-9" max:"1e12" doc:"The option's, for one share."`
}

// either refuses two arguments unless exactly one is given.
func either(first string, hasFirst bool, second string, hasSecond bool) error {
	if hasFirst == hasSecond {
		return invalid(first, "Give either %s or %s.", first, second)
	}
	return nil
}

func (s *service) greeks(ctx context.Context, job *run.Job, in greeksInput) (*skill.Output, error) {
	if err := cmp.Or(either("spot", in.Spot > 0, "symbol", in.Symbol != ""), either("days", in.Days > 0, "expiry", in.Expiry != ""),
		either("volatility", in.Volatility > 0, "price", in.Price > 0)); err != nil {
		return nil, err
	}
	if in.Expiry != "" {
		if in.Days = daysBetween(today(job), in.Expiry); in.Days <= 0 {
			return nil, invalid("expiry", "The expiry is not after %s; for part of a day, give days.", today(job))
		}
	}
	l := s.loader(job, Source{}, 1)
	if in.Symbol != "" {
		l.columns = series.RawClose
		a, err := l.one(ctx, "symbol", in.Symbol)
		if err != nil {
			return nil, err
		}
		last, traded := a.Len()-1, a.RawClose
		if traded == nil {
			traded = a.Close
		}
		if in.Spot, l.out.Meta["spot_date"] = traded[last], a.Date(last); today(job).Start().Unix()-a.Time[last] > maxClosedSeconds {
			return nil, invalid("symbol", "The last close of %s, on %s, is too old to be the spot; give spot.", a.name, a.Date(last))
		}
	}
	o := options.Option{Put: in.Type == "put", Spot: in.Spot, Strike: in.Strike, Years: in.Days / daysPerYear, Rate: in.Rate, Yield: in.DividendYield}
	if in.Price > 0 {
		var found bool
		if in.Volatility, found = o.Implied(in.Price); !found {
			return nil, invalid("price", "No volatility gives that price: this option is worth more than %.6g and less than %.6g a share.",
				o.Value(options.MinVolatility).Price, o.Value(options.MaxVolatility).Price)
		}
	}
	g := o.Value(in.Volatility)
	breakeven := in.Strike + g.Price
	if o.Put {
		breakeven = in.Strike - g.Price
	}
	l.add(in.Type, g.Price, in.Volatility, g.Delta, g.Gamma, g.Vega/100, g.Theta/daysPerYear, g.Rho/100, g.InTheMoney, breakeven, in.Spot, in.Days)
	return l.out, nil
}

const surfaceManifest = `
id: options.vol_surface
summary: Implied volatility's term structure and skew, and the expected move to each expiry, from an option chain.
description: >-
  Run options.chain and pass its dataset_id. Uses out-of-the-money contracts that have a bid, with the chain's iv or else that of
  the mid. Nothing is extrapolated, so a figure beyond the quoted strikes is null. by strike gives the smile itself:
  expiry, strike, type, moneyness (strike over forward), delta and iv.
asset_classes: [option, equity, index]
intents: [analytics, risk, sentiment]
keywords: [volatility surface, vol surface, implied volatility, IV, skew, smile, smirk, term structure, expected move, implied move, priced in, straddle,
  at the money, ATM, 25 delta, risk reversal, backwardation, contango, crash protection]
questions:
  - How big a move is the options market pricing in?
  - Are puts more expensive than calls?
  - What range do traders expect by Friday?
  - Is short-dated implied vol above long-dated?
  - How far could the stock jump on earnings, going by options?
  - Is downside protection dear right now?
latency: milliseconds
columns:
  - {name: expiry, type: date}
  - {name: days, type: number, unit: days}
  - {name: forward, type: number, unit: price, doc: By put-call parity.}
  - {name: atm_iv, type: number, unit: fraction}
  - {name: put_25d_iv, type: number, unit: fraction}
  - {name: call_25d_iv, type: number, unit: fraction}
  - {name: skew, type: number, unit: fraction, doc: The put's less the call's.}
  - {name: expected_move, type: number, unit: fraction, doc: One standard deviation to expiry.}
  - {name: expected_move_amount, type: number, unit: price}
  - {name: straddle, type: number, unit: price, doc: At the strike nearest the spot.}
example: {dataset_id: ds_skill_r_example}
`

type surfaceInput struct {
	DatasetID string  `json:"dataset_id" required:"true" max:"300" doc:"From options.chain."`
	By        string  `json:"by" default:"expiry" enum:"expiry,strike"`
	Rate      float64 `json:"rate,omitempty" min:"-0.1" max:"0.5" doc:"Discounts the mids of contracts without an iv; 0 by default."`
}

// chain is one underlying's quotes by expiry.
type chain struct {
	spot     float64
	day      verb.Day
	expiries map[verb.Day][]options.Quote
}

func readChain(t table) (chain, error) {
	c := chain{expiries: map[verb.Day][]options.Quote{}}
	if err := t.require(map[dataset.Type][]string{
		dataset.Date: {"expiry", "quoted_at"}, dataset.Text: {"type"}, dataset.Number: {"strike", "bid", "ask", "iv", "underlying_price"},
	}); err != nil {
		return c, err
	}
	for row := range t.Rows {
		number := func(name string) float64 { return t.number(row, t.Index(name)) }
		day := func(name string) verb.Day {
			text := t.text(row, t.Index(name))
			return verb.Day(text[:min(len(text), len(time.DateOnly))])
		}
		if spot := number("underlying_price"); c.spot > 0 && math.Abs(spot/c.spot-1) > 0.02 {
			return c, invalid("dataset_id", "The chain has more than one underlying price; give the chain of one symbol at one time.")
		} else if spot > 0 {
			c.spot = spot
		}
		c.day = max(c.day, day("quoted_at"))
		// An iv beside a bid of zero is only a guess. One from a source without quotes is all there is.
		bid, ask := number("bid"), number("ask")
		q := options.Quote{Put: t.text(row, t.Index("type")) == "put", Strike: number("strike"), Mid: math.NaN(), Volatility: number("iv")}
		if bid > 0 && ask >= bid {
			q.Mid = (bid + ask) / 2
		}
		if q.Strike > 0 && (q.Mid > 0 || math.IsNaN(bid) && math.IsNaN(ask)) {
			c.expiries[day("expiry")] = append(c.expiries[day("expiry")], q)
		}
	}
	if c.spot == 0 || c.day == "" {
		return c, invalid("dataset_id", "The chain has no underlying_price or no quoted_at.")
	}
	return c, nil
}

func (s *service) surface(ctx context.Context, job *run.Job, in surfaceInput) (*skill.Output, error) {
	t, err := s.open(ctx, job, in.DatasetID)
	if err != nil {
		return nil, err
	}
	c, err := readChain(t)
	if err := cmp.Or(err, checkSize(t.Rows, 6)); err != nil {
		return nil, err
	}
	out := &skill.Output{Meta: map[string]any{"underlying_price": c.spot, "quoted_on": c.day}}
	for _, expiry := range slices.Sorted(maps.Keys(c.expiries)) {
		days := daysBetween(c.day, expiry)
		if days <= 0 {
			continue
		}
		smile := options.NewSmile(c.expiries[expiry], c.spot, days/daysPerYear, in.Rate)
		atm, put, call := smile.AtTheMoney(), smile.AtDelta(0.75), smile.AtDelta(0.25)
		move := atm * math.Sqrt(days/daysPerYear)
		switch {
		case in.By == "strike":
			out.Columns, out.Rows = smileColumns, append(out.Rows, smileRows(expiry, smile)...)
		case math.IsNaN(atm):
			note(out, "%s is left out: it has no quotes on both sides of the forward.", expiry)
		default:
			out.Rows = append(out.Rows, row(string(expiry), days, smile.Forward, atm, put, call, put-call, move, move*c.spot, smile.Straddle))
		}
	}
	if len(out.Rows) == 0 {
		return nil, tooLittle("No expiry after %s has bids on both sides of the forward; fetch a wider chain, or one from market hours.", c.day)
	}
	return out, nil
}

var smileColumns = []dataset.Column{
	{Name: "expiry", Type: dataset.Date}, {Name: "strike", Type: dataset.Number, Unit: "price"}, {Name: "type", Type: dataset.Text},
	{Name: "moneyness", Type: dataset.Number, Unit: "ratio"}, {Name: "delta", Type: dataset.Number, Unit: "ratio"},
	{Name: "iv", Type: dataset.Number, Unit: "fraction"},
}

func smileRows(expiry verb.Day, smile options.Smile) (rows [][]any) {
	for _, p := range smile.Points {
		kind, delta := "call", p.CallDelta
		if p.Put {
			kind, delta = "put", delta-1
		}
		rows = append(rows, row(string(expiry), p.Strike, kind, p.Strike/smile.Forward, delta, p.Volatility))
	}
	return rows
}
