// Package quote holds the verbs that read an account's market: quotes, history, instruments and calendars.
package quote

import (
	"cmp"
	"context"
	"net/http"
	"slices"

	"assay/internal/platform/access"
	"assay/internal/platform/fault"
	"assay/internal/platform/verb"
	"assay/internal/trading/broker"
	"assay/internal/trading/desk"
	"assay/internal/trading/guard"
	"assay/internal/trading/ledger"
)

// Service serves the verbs about markets.
type Service struct{ *desk.Desk }

// Verbs returns the verbs about markets.
func (s Service) Verbs() []verb.Verb {
	return slices.Concat([]verb.Verb{
		verb.New(Reading("get_quote", "Read a quote", "Return an instrument's latest price (ltp), bid and ask from an account's feed. On a replay it is the last close.", verb.Trading), s.quote),
		verb.New(Reading("get_multi_quotes", "Read several quotes", "Return the latest prices of up to 50 instruments. One that has none carries an error in its place."), s.quotes),
		verb.New(Reading("get_historical_data", "Read an account's bars", "Return an instrument's latest bars from an account's feed, oldest first. It stores nothing; to backtest on them, use import_broker_bars."), s.history),
		verb.New(Reading("get_available_intervals", "List intervals", "List the intervals at which an account's feed gives bars."), s.intervals),
		verb.New(verb.Spec{
			Name: "import_broker_bars", Title: "Store a broker's bars", Tier: verb.ResearchAdmin, Permission: access.Write, Scope: access.WriteResearch, Writes: true, Fetches: true,
			Summary: "Store an instrument's finished bars from a live account's broker, for backtests. It extends a stored series as import_bars does.",
		}, s.importBars),
	}, s.instrumentVerbs(), s.calendarVerbs())
}

// Reading returns the spec of a verb that reads a market, and is among OpenAlgo's tools.
func Reading(name, title, summary string, more ...verb.Tier) verb.Spec {
	spec := desk.Reading(name, title, summary, more...)
	spec.Tier, spec.Scope = verb.Market, access.ReadMarket
	return spec
}

// Named is the arguments that name an instrument.
type Named struct {
	Symbol   string `json:"symbol" required:"true" max:"60"`
	Exchange string `json:"exchange" max:"20" doc:"Default: the account's."`
}

// Feeding returns the account whose feed serves a call. A token that was given no account reads the providers'.
func (s Service) Feeding(ctx context.Context, call *verb.Call, c desk.Choice) (*ledger.Account, error) {
	if c.AccountID == "" && call.Caller.Token && len(call.Caller.Accounts) == 0 {
		return ledger.NewPaper(call.Org, call.Workspace, ""), nil
	}
	return s.Account(ctx, call, c)
}

// Present is Feeding for a verb that shows the prices of now, which an as_of hides unless the account is a replay.
func (s Service) Present(ctx context.Context, call *verb.Call, c desk.Choice) (*ledger.Account, error) {
	a, err := s.Feeding(ctx, call, c)
	if err == nil && !a.Replays() && call.AsOf.Hides(a.DayOf(call.Now)) {
		return nil, desk.HiddenPresent(call)
	}
	return a, err
}

// Quoted is a quote as replies show it.
type Quoted struct {
	broker.Key
	*broker.Quote
	// Stale says that the quote is too old for an order to be judged by: the market is closed, or the feed has stalled.
	Stale bool   `json:"stale,omitempty"`
	Error string `json:"error,omitempty"`

	err error
}

// Latest returns the quotes of some instruments, in their order.
func (s Service) Latest(ctx context.Context, a *ledger.Account, instruments []broker.Instrument) ([]Quoted, error) {
	// The account's own positions and orders are not asked about.
	bare := *a
	bare.Positions, bare.Claims, bare.DueAt = nil, nil, 0
	prices, err := s.Prices(ctx, &bare, instruments...)
	if err != nil {
		return nil, err
	}
	quoted, now := make([]Quoted, len(instruments)), s.Now()
	for i, instrument := range instruments {
		q, err := prices.Quote(instrument.Key, a.Time(now))
		if err != nil && q.Last.IsZero() && fault.Code(err) != "not_found" {
			return nil, err // An outage is an error, and never a list of blanks.
		}
		if quoted[i] = (Quoted{Key: instrument.Key, Quote: &q, Stale: err != nil || guard.Stale(a, q, now)}); q.Last.IsZero() {
			quoted[i] = Quoted{Key: instrument.Key, Error: fault.From(err).Message, err: err}
		}
	}
	return quoted, nil
}

// All is Latest for instruments that must each have a quote.
func (s Service) All(ctx context.Context, a *ledger.Account, instruments ...broker.Instrument) ([]Quoted, error) {
	quoted, err := s.Latest(ctx, a, instruments)
	for _, q := range quoted {
		err = cmp.Or(err, q.err)
	}
	return quoted, err
}

// One is All for one instrument.
func (s Service) One(ctx context.Context, a *ledger.Account, i broker.Instrument) (Quoted, error) {
	quoted, err := s.All(ctx, a, i)
	if err != nil {
		return Quoted{}, err
	}
	return quoted[0], nil
}

type quoteInput struct {
	Named
	desk.Choice
}

type quoteOutput struct {
	Quoted
	ledger.Label
}

func (s Service) quote(ctx context.Context, call *verb.Call, in quoteInput) (out quoteOutput, err error) {
	a, err := s.Present(ctx, call, in.Choice)
	if err != nil {
		return out, err
	}
	i, err := s.Instrument(ctx, a, in.Symbol, in.Exchange)
	if err != nil {
		return out, err
	}
	out.Label = a.Label()
	out.Quoted, err = s.One(ctx, a, i)
	return out, err
}

type quotesInput struct {
	Symbols []Named `json:"symbols" required:"true" min:"1" max:"50"`
	desk.Choice
}

type quotesOutput struct {
	Quotes []Quoted `json:"quotes"`
	ledger.Label
}

func (s Service) quotes(ctx context.Context, call *verb.Call, in quotesInput) (out quotesOutput, err error) {
	a, err := s.Present(ctx, call, in.Choice)
	if err != nil {
		return out, err
	}
	out = quotesOutput{Quotes: make([]Quoted, len(in.Symbols)), Label: a.Label()}
	var instruments []broker.Instrument
	var places []int
	for place, named := range in.Symbols {
		if i, err := s.Instrument(ctx, a, named.Symbol, named.Exchange); err != nil && fault.From(err).Status >= http.StatusTooManyRequests {
			return out, err
		} else if err != nil {
			out.Quotes[place] = Quoted{Key: broker.Key(named), Error: fault.From(err).Message}
		} else {
			instruments, places = append(instruments, i), append(places, place)
		}
	}
	quoted, err := s.Latest(ctx, a, instruments)
	for i, q := range quoted {
		out.Quotes[places[i]] = q
	}
	return out, err
}
