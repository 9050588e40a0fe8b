package option

import (
	"cmp"
	"context"

	"assay/internal/platform/verb"
	"assay/internal/trading/broker"
	"assay/internal/trading/desk"
	"assay/internal/trading/ledger"
	"assay/internal/trading/money"
	"assay/internal/trading/quote"
)

type expiriesInput struct {
	quote.Named
	quote.Typed
	desk.Choice
}

type expiries struct {
	Underlying broker.Key `json:"underlying"`
	Dates      []string   `json:"expiry_dates"`
}

func (s Service) expiries(ctx context.Context, call *verb.Call, in expiriesInput) (expiries, error) {
	a, err := s.quotes.Feeding(ctx, call, in.Choice)
	if err != nil {
		return expiries{}, err
	}
	key, all, err := s.derivatives(ctx, a, in.Symbol, in.Exchange)
	return expiries{key, append([]string{}, days(all, cmp.Or(in.Type, "OPTIONS"))...)}, err
}

// Around is what every reply about a chain says of it.
type Around struct {
	Underlying string        `json:"underlying"`
	Spot       money.Decimal `json:"underlying_ltp"`
	Expiry     verb.Day      `json:"expiry_date"`
	ATM        money.Decimal `json:"atm_strike"`
}

func (c *chain) around() Around {
	return Around{c.underlying.Symbol, c.spot, c.expiry, c.strikes[c.atm]}
}

type seriesInput struct {
	Series
	desk.Choice
}

func (s Service) open(ctx context.Context, call *verb.Call, in seriesInput) (*ledger.Account, *chain, error) {
	a, err := s.quotes.Present(ctx, call, in.Choice)
	if err != nil {
		return nil, nil, err
	}
	c, err := s.chain(ctx, a, in.Series)
	return a, c, err
}

type chainInput struct {
	seriesInput
	Count int `json:"strike_count" min:"1" max:"100" default:"10" doc:"How many strikes on each side of the money."`
}

type contract struct {
	Symbol string `json:"symbol"`
	Offset string `json:"label"`
	// The prices are absent for one that has no quote.
	Last         money.Decimal `json:"ltp,omitzero"`
	Bid          money.Decimal `json:"bid,omitzero"`
	Ask          money.Decimal `json:"ask,omitzero"`
	Volume       money.Decimal `json:"volume,omitzero"`
	OpenInterest money.Decimal `json:"oi,omitzero"`
	Lot          money.Decimal `json:"lot_size"`
}

type strike struct {
	Strike money.Decimal `json:"strike"`
	Call   *contract     `json:"ce"`
	Put    *contract     `json:"pe"`
}

type chainOutput struct {
	Around
	Chain []strike `json:"chain"`
	// Strikes counts those that are listed, in the chain or beyond it.
	Strikes int `json:"strikes_listed"`
}

func (s Service) show(ctx context.Context, call *verb.Call, in chainInput) (out chainOutput, err error) {
	a, c, err := s.open(ctx, call, in.seriesInput)
	if err != nil {
		return out, err
	}
	out = chainOutput{Around: c.around(), Strikes: len(c.strikes)}
	var instruments []broker.Instrument
	var shown []*contract
	describe := func(place int, kind broker.Kind) *contract {
		i, listed := c.at(place, kind)
		if !listed {
			return nil
		}
		instruments, shown = append(instruments, i), append(shown, &contract{Symbol: i.Symbol, Offset: c.offset(place, kind), Lot: i.Lot})
		return shown[len(shown)-1]
	}
	for place := max(c.atm-in.Count, 0); place <= min(c.atm+in.Count, len(c.strikes)-1); place++ {
		out.Chain = append(out.Chain, strike{c.strikes[place], describe(place, broker.Call), describe(place, broker.Put)})
	}
	quoted, err := s.quotes.Latest(ctx, a, instruments)
	for n, q := range quoted {
		if one := shown[n]; q.Quote != nil {
			one.Last, one.Bid, one.Ask, one.Volume, one.OpenInterest = q.Last, q.Bid, q.Ask, q.Volume, q.OpenInterest
		}
	}
	return out, err
}

type symbolInput struct {
	seriesInput
	Pick
}

type symbolOutput struct {
	broker.Instrument
	Spot money.Decimal `json:"underlying_ltp"`
}

func (s Service) symbol(ctx context.Context, call *verb.Call, in symbolInput) (out symbolOutput, err error) {
	_, c, err := s.open(ctx, call, in.seriesInput)
	if err != nil {
		return out, err
	}
	out.Spot = c.spot
	out.Instrument, err = c.pick(in.Pick)
	return out, err
}

type syntheticOutput struct {
	Around
	Price money.Decimal `json:"synthetic_future_price"`
}

func (s Service) synthetic(ctx context.Context, call *verb.Call, in seriesInput) (out syntheticOutput, err error) {
	a, c, err := s.open(ctx, call, in)
	if err != nil {
		return out, err
	}
	pair := make([]broker.Instrument, 2)
	for n, kind := range []string{"CE", "PE"} {
		if pair[n], err = c.pick(Pick{"ATM", kind}); err != nil {
			return out, err
		}
	}
	quoted, err := s.quotes.All(ctx, a, pair...)
	if err != nil {
		return out, err
	}
	return syntheticOutput{c.around(), c.strikes[c.atm].Add(quoted[0].Last).Sub(quoted[1].Last)}, nil
}
