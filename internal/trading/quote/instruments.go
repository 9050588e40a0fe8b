package quote

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"assay/internal/platform/fault"
	"assay/internal/platform/verb"
	"assay/internal/trading/broker"
	"assay/internal/trading/desk"
	"assay/internal/trading/feed"
	"assay/internal/trading/ledger"
	"assay/internal/trading/money"
)

func (s Service) instrumentVerbs() []verb.Verb {
	return []verb.Verb{
		verb.New(Reading("get_symbol_info", "Describe an instrument", "Return an instrument's kind, lot size and tick size, and a contract's expiry and strike."), s.info),
		verb.New(Reading("search_instruments", "Search instruments", "Find the instruments whose symbol or name has every word of a query."), s.search),
		verb.New(Reading("get_instruments", "List instruments", "List an exchange's instruments, a page at a time."), s.instruments),
		verb.New(Reading("get_index_symbols", "List indices", "List an exchange's indices, as quotes and option tools name them."), s.indices),
		verb.New(Reading("get_market_depth", "Read the order book of a market", "Return the best bids and asks for an instrument, with its quote."), s.depth),
	}
}

// Type is a class of instruments, as OpenAlgo's tools name one.
type Type string

var types = map[string][]broker.Kind{
	"EQ": {broker.Equity}, "EQUITY": {broker.Equity}, "INDEX": {broker.Index}, "CRYPTO": {broker.Crypto}, "FUT": {broker.Future}, "FUTURES": {broker.Future},
	"CE": {broker.Call}, "PE": {broker.Put}, "OPT": {broker.Call, broker.Put}, "OPTIONS": {broker.Call, broker.Put},
}

// Admits reports whether an instrument is of the type. The empty type admits all.
func (t Type) Admits(i broker.Instrument) bool {
	return t == "" || slices.Contains(types[string(t)], i.Kind)
}

// Typed is the argument that narrows to a class of instruments.
type Typed struct {
	Type Type `json:"instrument_type" enum:"EQ,EQUITY,INDEX,CRYPTO,FUT,FUTURES,CE,PE,OPT,OPTIONS"`
}

// exchange returns where to look for a type. India's indices have exchanges of their own.
func (t Typed) exchange(a *ledger.Account, named string) string {
	exchange := cmp.Or(broker.ExchangeNamed(named), a.Exchange)
	if t.Type == "INDEX" && (exchange == "NSE" || exchange == "BSE") {
		return exchange + "_INDEX"
	}
	return exchange
}

type infoInput struct {
	Named
	Typed
	desk.Choice
}

func (s Service) info(ctx context.Context, call *verb.Call, in infoInput) (broker.Instrument, error) {
	a, err := s.Feeding(ctx, call, in.Choice)
	if err != nil {
		return broker.Instrument{}, err
	}
	in.Exchange = in.exchange(a, in.Exchange)
	line, i, err := s.Find(ctx, a, in.Named)
	if err == nil && line.Broker == nil {
		// The providers take a symbol by its form, and only a quote shows that it exists.
		_, err = s.One(ctx, a, i)
	}
	if err == nil && !in.Type.Admits(i) {
		err = fault.NotFound("%s is of the kind %s, and not %s.", i.Symbol, i.Kind, in.Type).At("instrument_type")
	}
	return i, err
}

// Instruments is a page of instruments.
type Instruments struct {
	Instruments []broker.Instrument `json:"instruments"`
	Count       int                 `json:"count"`
	NextCursor  *string             `json:"next_cursor"`
}

func pageOf(p verb.Page, all []broker.Instrument) (out Instruments, err error) {
	out.Count = len(all)
	out.Instruments, out.NextCursor, err = desk.Page(p, all)
	return out, err
}

type listInput struct {
	Exchange string `json:"exchange" max:"20" doc:"Default: the account's."`
	desk.Choice
	verb.Page
}

func (s Service) list(ctx context.Context, call *verb.Call, in listInput, t Typed) (Instruments, error) {
	a, line, err := s.line(ctx, call, in.Choice)
	if err != nil {
		return Instruments{}, err
	}
	all, err := line.Feed.Instruments(ctx, t.exchange(a, in.Exchange))
	if err != nil {
		return Instruments{}, err
	}
	return pageOf(in.Page, slices.DeleteFunc(slices.Clone(all), func(i broker.Instrument) bool { return !t.Type.Admits(i) }))
}

func (s Service) line(ctx context.Context, call *verb.Call, c desk.Choice) (*ledger.Account, *desk.Line, error) {
	a, err := s.Feeding(ctx, call, c)
	if err != nil {
		return nil, nil, err
	}
	line, err := s.LineOf(ctx, a)
	return a, line, err
}

func (s Service) instruments(ctx context.Context, call *verb.Call, in listInput) (Instruments, error) {
	return s.list(ctx, call, in, Typed{})
}

func (s Service) indices(ctx context.Context, call *verb.Call, in listInput) (Instruments, error) {
	return s.list(ctx, call, in, Typed{"INDEX"})
}

type searchInput struct {
	Query string `json:"query" required:"true" min:"1" max:"100"`
	Typed
	listInput
}

func (s Service) search(ctx context.Context, call *verb.Call, in searchInput) (Instruments, error) {
	a, line, err := s.line(ctx, call, in.Choice)
	if err != nil {
		return Instruments{}, err
	}
	var found []broker.Instrument
	if providers, ok := line.Feed.(feed.Providers); ok {
		found, err = providers.Search(ctx, in.Query)
		found = slices.DeleteFunc(found, func(i broker.Instrument) bool { return in.Exchange != "" && i.Exchange != in.exchange(a, in.Exchange) })
	} else {
		found, err = searchList(ctx, line, a, in)
	}
	if err != nil {
		return Instruments{}, err
	}
	return pageOf(in.Page, slices.DeleteFunc(found, func(i broker.Instrument) bool { return !in.Type.Admits(i) }))
}

// searchList looks through a broker's lists: of the exchange named, or else of the account's with its indices and derivatives. The shortest symbols come first.
func searchList(ctx context.Context, line *desk.Line, a *ledger.Account, in searchInput) (found []broker.Instrument, err error) {
	exchanges, words := []string{in.exchange(a, in.Exchange)}, strings.Fields(strings.ToUpper(in.Query))
	if in.Exchange == "" {
		exchanges = []string{a.Exchange, Typed{"INDEX"}.exchange(a, ""), broker.DerivativesExchange(a.Exchange)}
	}
	for _, exchange := range slices.Compact(exchanges) {
		all, err := line.Feed.Instruments(ctx, exchange)
		if err != nil {
			return nil, err
		}
		for _, i := range all {
			if text := i.Symbol + " " + strings.ToUpper(i.Name); !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) }) {
				found = append(found, i)
			}
		}
	}
	slices.SortStableFunc(found, func(x, y broker.Instrument) int { return len(x.Symbol) - len(y.Symbol) })
	return found, nil
}

type depthOutput struct {
	quoteOutput
	Bids []level `json:"bids"`
	Asks []level `json:"asks"`
}

type level struct {
	Price    money.Decimal `json:"price"`
	Quantity money.Decimal `json:"quantity"`
}

// best returns the first levels of one side at which something is offered.
func best(side []broker.Level) []level {
	const most = 20
	levels := []level{}
	for _, l := range side {
		if !l.Quantity.IsZero() && len(levels) < most {
			levels = append(levels, level{l.Price.Decimal, l.Quantity.Decimal})
		}
	}
	return levels
}

func (s Service) depth(ctx context.Context, call *verb.Call, in quoteInput) (out depthOutput, err error) {
	a, err := s.Present(ctx, call, in.Choice)
	if err != nil {
		return out, err
	}
	line, i, err := s.Find(ctx, a, in.Named)
	if err != nil {
		return out, err
	}
	depth, err := line.Feed.Depth(ctx, i)
	if err != nil {
		return out, err
	}
	out.Label, out.Bids, out.Asks = a.Label(), best(depth.Bids), best(depth.Asks)
	out.Quoted, err = s.One(ctx, a, i)
	return out, err
}
