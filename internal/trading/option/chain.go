// Package option holds the verbs about futures and options: chains, symbols by offset, Greeks, and orders of one leg or several.
package option

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"assay/internal/platform/fault"
	"assay/internal/platform/lazy"
	"assay/internal/platform/verb"
	"assay/internal/research/market"
	"assay/internal/trading/broker"
	"assay/internal/trading/desk"
	"assay/internal/trading/ledger"
	"assay/internal/trading/money"
	"assay/internal/trading/order"
	"assay/internal/trading/quote"
)

// Service serves the verbs about options.
type Service struct {
	quotes quote.Service
	orders order.Service
}

// New returns the service.
func New(d *desk.Desk) Service { return Service{quote.Service{Desk: d}, order.Service{Desk: d}} }

// Verbs returns the verbs about options.
func (s Service) Verbs() []verb.Verb {
	return []verb.Verb{
		verb.New(quote.Reading("get_expiry_dates", "List expiries", "List the days on which an underlying's options, or its futures, expire."), s.expiries),
		verb.New(quote.Reading("get_option_chain", "Read an option chain", "Return the calls and puts around the money for one expiry, with their quotes."), s.show),
		verb.New(quote.Reading("get_option_symbol", "Find an option", "Return the option that lies some strikes in or out of the money."), s.symbol),
		verb.New(quote.Reading("get_synthetic_future", "Price a synthetic future", "Return the forward price that the options at the money imply: the strike, plus the call, less the put."), s.synthetic),
		verb.New(quote.Reading("get_option_greeks", "Work out an option's Greeks",
			"Return an option's implied volatility and Greeks by Black's model, from its last price. Theta is for a day, and vega and rho for one point."), s.greeks),
		verb.New(order.Writing("place_options_order", "Place an option order", "Place an order for the option that lies some strikes in or out of the money."), s.place),
		verb.New(order.Writing("place_options_multi_order", "Place an option strategy",
			"Place several option legs, which the guards value together. Purchases go first, and each sale is sent only once they are filled. "+
				"If a leg fails, the reply says what stands; nothing is undone."), s.placeLegs),
	}
}

// Expiry is a day, read as 2026-08-25 or as Indian brokers write it: 25AUG26 or 25-AUG-26.
type Expiry verb.Day

// UnmarshalText implements encoding.TextUnmarshaler.
func (e *Expiry) UnmarshalText(text []byte) error {
	for _, layout := range []string{"02Jan06", "02-Jan-06", "02Jan2006", "02-Jan-2006"} {
		if day, err := time.Parse(layout, strings.TrimSpace(string(text))); err == nil {
			*e = Expiry(verb.DayOf(day))
			return nil
		}
	}
	return (*verb.Day)(e).UnmarshalText(text)
}

// Series is the arguments that name the options on an underlying that expire together.
type Series struct {
	Underlying string `json:"underlying" required:"true" max:"60" doc:"Such as NIFTY or AAPL."`
	Exchange   string `json:"exchange" max:"20" doc:"The underlying's or the options'. Default: the account's."`
	Expiry     Expiry `json:"expiry_date" doc:"Such as 25AUG26 or 2026-08-25. Default: the nearest."`
}

// derivatives returns what a name stands for as an underlying, and its contracts that have not expired, soonest first.
func (s Service) derivatives(ctx context.Context, a *ledger.Account, name, exchange string) (broker.Key, []broker.Instrument, error) {
	key := broker.Underlying(market.Symbol(name), cmp.Or(broker.ExchangeNamed(exchange), a.Exchange))
	line, err := s.quotes.LineOf(ctx, a)
	if err != nil {
		return key, nil, err
	}
	all, err := line.Feed.Derivatives(ctx, key)
	all = slices.DeleteFunc(slices.Clone(all), func(i broker.Instrument) bool { return !s.quotes.Now().Before(i.Expires()) })
	slices.SortStableFunc(all, func(x, y broker.Instrument) int {
		return cmp.Or(cmp.Compare(x.Expiry, y.Expiry), x.Strike.Cmp(y.Strike))
	})
	if err == nil && len(all) == 0 {
		err = fault.NotFound("No future or option on %s is listed for %s.", fault.Quote(name), key.Exchange).At("underlying")
	}
	return key, all, err
}

func days(contracts []broker.Instrument, of quote.Type) (days []string) {
	for _, i := range contracts {
		if of.Admits(i) {
			days = append(days, string(i.Expiry))
		}
	}
	return slices.Compact(days)
}

// chain is the options of one expiry.
type chain struct {
	underlying broker.Key
	spot       money.Decimal
	expiry     verb.Day
	// strikes rise, and atm is the place of the one nearest to the spot.
	strikes []money.Decimal
	atm     int
	options []broker.Instrument
}

// future matches a future's symbol, which names an underlying and an expiry at once.
var future = lazy.Regexp(`^(.+?)(\d\d[A-Z]{3}\d\d)FUT$`)

func (s Service) chain(ctx context.Context, a *ledger.Account, in Series) (*chain, error) {
	if parts := future().FindStringSubmatch(market.Symbol(in.Underlying)); parts != nil {
		if in.Underlying = parts[1]; in.Expiry == "" {
			_ = in.Expiry.UnmarshalText([]byte(parts[2])) // What is no day leaves the nearest expiry.
		}
	}
	key, all, err := s.derivatives(ctx, a, in.Underlying, in.Exchange)
	if err != nil {
		return nil, err
	}
	c, listed := &chain{underlying: key, expiry: verb.Day(in.Expiry)}, days(all, "OPTIONS")
	if c.expiry == "" && len(listed) > 0 {
		c.expiry = verb.Day(listed[0])
	}
	for _, i := range all {
		if i.Kind.IsOption() && i.Expiry == c.expiry {
			c.options, c.strikes = append(c.options, i), append(c.strikes, i.Strike)
		}
	}
	if c.strikes = slices.CompactFunc(c.strikes, money.Decimal.Equal); len(c.strikes) == 0 {
		return nil, fault.NotFound("No option on %s expires on %s. They expire on: %s.", key.Symbol, c.expiry, fault.Some(listed, 12)).At("expiry_date")
	}
	if c.spot, err = s.spot(ctx, a, key, all, c.expiry); err != nil {
		return nil, err
	}
	for n, strike := range c.strikes {
		if c.strikes[c.atm].Sub(c.spot).Abs().Above(strike.Sub(c.spot).Abs()) {
			c.atm = n
		}
	}
	return c, nil
}

// spot returns an underlying's price. A commodity has none of its own, and the future that its options turn into stands in.
func (s Service) spot(ctx context.Context, a *ledger.Account, key broker.Key, contracts []broker.Instrument, expiry verb.Day) (money.Decimal, error) {
	i, err := s.quotes.Instrument(ctx, a, key.Symbol, key.Exchange)
	if n := slices.IndexFunc(contracts, func(i broker.Instrument) bool { return i.Kind == broker.Future && i.Expiry >= expiry }); fault.Code(err) == "not_found" && n >= 0 {
		i, err = contracts[n], nil
	}
	if err != nil {
		return money.Decimal{}, err
	}
	q, err := s.quotes.One(ctx, a, i)
	if err != nil {
		return money.Decimal{}, err
	}
	return q.Last, nil
}

func (c *chain) at(place int, kind broker.Kind) (broker.Instrument, bool) {
	if place >= 0 && place < len(c.strikes) {
		if n := slices.IndexFunc(c.options, func(i broker.Instrument) bool { return i.Kind == kind && i.Strike.Equal(c.strikes[place]) }); n >= 0 {
			return c.options[n], true
		}
	}
	return broker.Instrument{}, false
}

// Pick is the arguments that choose an option of a chain.
type Pick struct {
	Offset string `json:"offset" required:"true" pattern:"^([Aa][Tt][Mm]|[IiOo][Tt][Mm][1-9][0-9]?)$" doc:"ATM, or ITM or OTM and a count of strikes: OTM2."`
	Type   string `json:"option_type" required:"true" enum:"CE,PE" doc:"A call or a put."`
}

func (c *chain) pick(p Pick) (broker.Instrument, error) {
	kind, offset := broker.IndianKinds[p.Type], strings.ToUpper(p.Offset)
	steps, _ := strconv.Atoi(offset[len("ATM"):]) // ATM has none.
	if (offset[0] == 'I') == (kind == broker.Call) {
		steps = -steps
	}
	i, listed := c.at(c.atm+steps, kind)
	if !listed {
		return i, fault.NotFound("No %s of %s is listed at %s for %s; its strikes run from %s to %s, and %s is at the money.",
			kind, c.underlying.Symbol, offset, c.expiry, c.strikes[0], c.strikes[len(c.strikes)-1], c.strikes[c.atm]).At("offset")
	}
	return i, nil
}

// offset is the inverse of pick.
func (c *chain) offset(place int, kind broker.Kind) string {
	steps := place - c.atm
	switch {
	case steps == 0:
		return "ATM"
	case (steps < 0) == (kind == broker.Call):
		return "ITM" + strconv.Itoa(max(steps, -steps))
	}
	return "OTM" + strconv.Itoa(max(steps, -steps))
}
