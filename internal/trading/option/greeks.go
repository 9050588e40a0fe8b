package option

import (
	"cmp"
	"context"
	"math"
	"time"

	"assay/internal/engine/options"
	"assay/internal/platform/fault"
	"assay/internal/platform/verb"
	"assay/internal/research/market"
	"assay/internal/trading/broker"
	"assay/internal/trading/desk"
	"assay/internal/trading/ledger"
	"assay/internal/trading/money"
	"assay/internal/trading/quote"
)

type greeksInput struct {
	quote.Named
	Rate               float64      `json:"interest_rate" min:"-20" max:"100" doc:"In percent a year. Default 0."`
	Forward            money.Number `json:"forward_price" doc:"Default: the underlying's last price."`
	Underlying         string       `json:"underlying_symbol" max:"60" doc:"Whose price to take for the forward, such as a future."`
	UnderlyingExchange string       `json:"underlying_exchange" max:"20"`
	ExpiryTime         string       `json:"expiry_time" pattern:"^([01][0-9]|2[0-3]):[0-5][0-9]$" doc:"HH:MM on the exchange's clock. Default: its close."`
	desk.Choice
}

type greeks struct {
	Delta float64 `json:"delta"`
	Gamma float64 `json:"gamma"`
	Theta float64 `json:"theta"`
	Vega  float64 `json:"vega"`
	Rho   float64 `json:"rho"`
}

type greeksOutput struct {
	broker.Key
	Kind       broker.Kind   `json:"kind"`
	Strike     money.Decimal `json:"strike"`
	Expiry     verb.Day      `json:"expiry_date"`
	Days       float64       `json:"days_to_expiry"`
	Forward    money.Decimal `json:"forward_price"`
	Price      money.Decimal `json:"option_price"`
	Rate       float64       `json:"interest_rate"`
	Volatility float64       `json:"implied_volatility" doc:"In percent a year."`
	Greeks     greeks        `json:"greeks"`
}

const daysPerYear = 365

func (s Service) greeks(ctx context.Context, call *verb.Call, in greeksInput) (out greeksOutput, err error) {
	a, err := s.quotes.Present(ctx, call, in.Choice)
	if err != nil {
		return out, err
	}
	_, i, err := s.quotes.Find(ctx, a, in.Named)
	if err != nil {
		return out, err
	} else if !i.Kind.IsOption() {
		return out, fault.Invalid("not_an_option", "%s is of the kind %s; get_option_symbol finds an option.", i.Symbol, i.Kind).At("symbol")
	}
	expires := i.Expires()
	if at, err := time.ParseInLocation("2006-01-02 15:04", string(i.Expiry)+" "+in.ExpiryTime, expires.Location()); err == nil {
		expires = at
	}
	out = greeksOutput{Key: i.Key, Kind: i.Kind, Strike: i.Strike, Expiry: i.Expiry, Days: expires.Sub(call.Now).Hours() / 24, Rate: in.Rate}
	if out.Days <= 0 {
		return out, fault.Invalid("expired", "%s has expired.", i.Symbol).At("symbol")
	}
	q, err := s.quotes.One(ctx, a, i)
	if err != nil {
		return out, err
	}
	if out.Forward, err = s.forward(ctx, a, i, in); err != nil {
		return out, err
	}
	out.Price = q.Last
	return out, out.solve()
}

func (s Service) forward(ctx context.Context, a *ledger.Account, i broker.Instrument, in greeksInput) (money.Decimal, error) {
	if in.Forward.Sign() < 0 {
		return money.Decimal{}, fault.Invalid("invalid_arguments", "A forward price is above 0.").At("forward_price")
	} else if !in.Forward.IsZero() {
		return in.Forward.Decimal, nil
	}
	key := broker.Key{Symbol: cmp.Or(market.Symbol(in.Underlying), i.Underlying.Symbol), Exchange: cmp.Or(broker.ExchangeNamed(in.UnderlyingExchange), i.Underlying.Exchange)}
	if future().MatchString(key.Symbol) && in.UnderlyingExchange == "" {
		key.Exchange = i.Exchange
	}
	var contracts []broker.Instrument
	if key == i.Underlying && key.Exchange == i.Exchange && key.Exchange != broker.US {
		_, contracts, _ = s.derivatives(ctx, a, key.Symbol, key.Exchange) // Without them the underlying is not found, which is then said.
	}
	return s.spot(ctx, a, key, contracts, i.Expiry)
}

// solve finds the volatility and the Greeks. Black's model is that of Black and Scholes for an asset whose yield is the rate.
func (out *greeksOutput) solve() error {
	o := options.Option{Put: out.Kind == broker.Put, Spot: out.Forward.Float(), Strike: out.Strike.Float(), Years: out.Days / daysPerYear, Rate: out.Rate / 100, Yield: out.Rate / 100}
	volatility, found := o.Implied(out.Price.Float())
	if !found {
		return fault.Invalid("no_implied_volatility", "No volatility gives a price of %s at a forward of %s; the option's last trade may be old. Give forward_price, or try a nearer strike.",
			out.Price, out.Forward)
	}
	const digits = 1e8
	round := func(value float64) float64 { return math.Round(value*digits) / digits }
	g := o.Value(volatility)
	// The forward is held still as the rate moves, so only the discount changes.
	out.Days, out.Volatility = round(out.Days), round(100*volatility)
	out.Greeks = greeks{round(g.Delta), round(g.Gamma), round(g.Theta / daysPerYear), round(g.Vega / 100), round(-o.Years * g.Price / 100)}
	return nil
}
