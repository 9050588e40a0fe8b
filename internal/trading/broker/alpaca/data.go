package alpaca

import (
	"context"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"assay/internal/engine/series"
	"assay/internal/platform/fault"
	"assay/internal/trading/broker"
	"assay/internal/trading/money"
)

type asset struct {
	Symbol, Class, Name    string
	Tradable, Fractionable bool

	Step money.Number `json:"min_trade_increment"`
	Tick money.Number `json:"price_increment"`
}

func (a asset) instrument() broker.Instrument {
	i := instrumentOf(a.Symbol, a.Class)
	if i.Name = a.Name; i.Kind == broker.Crypto {
		i.Lot, i.Tick = a.Step.Decimal, a.Tick.Decimal
	} else if !a.Fractionable {
		i.Lot = money.One
	}
	return i
}

// Instrument implements broker.Feed.
func (c *client) Instrument(ctx context.Context, symbol, exchange string) (broker.Instrument, error) {
	if exchange != broker.US && exchange != broker.Coins {
		return broker.Instrument{}, broker.Unsupported(who, "trade on "+fault.Quote(exchange))
	}
	if option, ok := broker.ListedOption(symbol); ok {
		return option, nil
	}
	return c.assets.Get(symbol, c.Now(), func() (broker.Instrument, error) {
		var a asset
		err := c.call(ctx, c.trading, http.MethodGet, "/v2/assets/"+url.PathEscape(symbol), nil, nil, &a)
		if fault.Code(err) == "not_found" || err == nil && a.Symbol == "" {
			err = broker.NoInstrument(who, broker.Key{Symbol: symbol, Exchange: exchange})
		}
		return a.instrument(), err
	})
}

// Instruments implements broker.Feed.
func (c *client) Instruments(ctx context.Context, exchange string) ([]broker.Instrument, error) {
	class, ok := map[string]string{broker.US: "us_equity", broker.Coins: "crypto"}[exchange]
	if !ok {
		return nil, broker.Unsupported(who, "list "+fault.Quote(exchange)+"; it has US and CRYPTO")
	}
	return c.lists.Get(class, c.Now(), func() (list []broker.Instrument, err error) {
		var assets []asset
		err = c.call(ctx, c.trading, http.MethodGet, "/v2/assets", url.Values{"status": {"active"}, "asset_class": {class}}, nil, &assets)
		for _, a := range assets {
			if a.Tradable {
				list = append(list, a.instrument())
			}
		}
		return list, err
	})
}

// paged is what every reply that may go on has.
type paged struct {
	Next string `json:"next_page_token"`
}

// pages gives each page of a reply to take, which returns the token of the next.
func pages[Page any](ctx context.Context, c *client, s service, path string, query url.Values, take func(Page) (next string)) error {
	for range mostPages {
		var page Page
		if err := c.call(ctx, s, http.MethodGet, path, query, nil, &page); err != nil {
			return err
		}
		next := take(page)
		if next == "" {
			return nil
		}
		query.Set("page_token", next)
	}
	return fault.TooLarge("too_many_pages", "%s has more than %d pages of this; ask for less.", who, mostPages)
}

// Derivatives implements broker.Feed.
func (c *client) Derivatives(ctx context.Context, underlying broker.Key) ([]broker.Instrument, error) {
	type page struct {
		paged
		Contracts []struct {
			Symbol   string
			Tradable bool
		} `json:"option_contracts"`
	}
	return c.lists.Get("on "+underlying.Symbol, c.Now(), func() (list []broker.Instrument, err error) {
		// Unless it is told otherwise, Alpaca lists only what expires by the weekend.
		query := url.Values{"underlying_symbols": {underlying.Symbol}, "limit": {"10000"}, "expiration_date_lte": {c.Now().AddDate(5, 0, 0).Format(time.DateOnly)}}
		err = pages(ctx, c, c.trading, "/v2/options/contracts", query, func(p page) string {
			for _, contract := range p.Contracts {
				if option, ok := broker.ListedOption(contract.Symbol); ok && contract.Tradable {
					list = append(list, option)
				}
			}
			return p.Next
		})
		return list, err
	})
}

// root returns where the market data of a kind of instrument is.
func root(kind broker.Kind) string {
	switch {
	case kind == broker.Crypto:
		return "/v1beta3/crypto/us"
	case kind.IsOption():
		return "/v1beta1/options"
	}
	return "/v2/stocks"
}

type bar struct {
	T             time.Time
	O, H, L, C, V money.Number
}

type snapshot struct {
	LatestTrade struct {
		T time.Time
		P money.Number
	}
	LatestQuote struct {
		T      time.Time
		Bp, Ap money.Number
	}
	DailyBar, PrevDailyBar bar
}

func (s snapshot) quote() broker.Quote {
	day, offer := s.DailyBar, s.LatestQuote
	q := broker.Quote{
		Last: s.LatestTrade.P.Decimal, At: s.LatestTrade.T, Bid: offer.Bp.Decimal, Ask: offer.Ap.Decimal, Currency: "USD",
		Open: day.O.Decimal, High: day.H.Decimal, Low: day.L.Decimal, Volume: day.V.Decimal, PreviousClose: s.PrevDailyBar.C.Decimal,
	}
	// Much trades seldom, on one venue's feed above all. A later bid and ask then say where the price is.
	if offer.T.After(q.At) && q.Bid.Sign() > 0 && !q.Bid.Above(q.Ask) {
		q.Last, q.At = q.Last.Max(q.Bid).Min(q.Ask), offer.T
	}
	return q
}

// quotesPerRequest is the most option symbols that Alpaca takes.
const quotesPerRequest = 100

// Quotes implements broker.Feed.
func (c *client) Quotes(ctx context.Context, instruments []broker.Instrument) (map[broker.Key]broker.Quote, error) {
	byRoot, quotes := map[string][]broker.Instrument{}, map[broker.Key]broker.Quote{}
	for _, i := range instruments {
		byRoot[root(i.Kind)] = append(byRoot[root(i.Kind)], i)
	}
	for _, path := range slices.Sorted(maps.Keys(byRoot)) {
		for some := range slices.Chunk(byRoot[path], quotesPerRequest) {
			snapshots, err := c.snapshots(ctx, path, some)
			if err != nil {
				return quotes, err
			}
			for _, i := range some {
				q := snapshots[i.Symbol].quote()
				if _, priced, pair := strings.Cut(i.Symbol, "/"); pair {
					q.Currency = priced
				}
				quotes[i.Key] = q
			}
		}
	}
	return quotes, nil
}

func (c *client) snapshots(ctx context.Context, path string, instruments []broker.Instrument) (all map[string]snapshot, err error) {
	symbols := make([]string, len(instruments))
	for n, i := range instruments {
		symbols[n] = i.Symbol
	}
	query := url.Values{"symbols": {strings.Join(symbols, ",")}}
	if instruments[0].Kind == broker.Equity {
		err = c.call(ctx, c.data, http.MethodGet, path+"/snapshots", query, nil, &all)
		return all, err
	}
	type page struct {
		paged
		Snapshots map[string]snapshot
	}
	all = map[string]snapshot{}
	return all, pages(ctx, c, c.data, path+"/snapshots", query, func(p page) string {
		maps.Copy(all, p.Snapshots)
		return p.Next
	})
}

var timeframes = map[series.Interval]string{
	"1m": "1Min", "3m": "3Min", "5m": "5Min", "10m": "10Min", "15m": "15Min", "30m": "30Min", "1h": "1Hour", series.Daily: "1Day",
}

// Intervals implements broker.Feed.
func (*client) Intervals() []series.Interval { return broker.SortedIntervals(timeframes) }

// embargo is how recent a bar a free plan may not ask for by name. Without an end, each plan gets all that it may have.
const embargo = 16 * time.Minute

// Bars implements broker.Feed.
func (c *client) Bars(ctx context.Context, i broker.Instrument, interval series.Interval, from, to time.Time) (*series.Series, error) {
	if timeframes[interval] == "" {
		return nil, broker.Unsupported(who, "give "+string(interval)+" bars here")
	}
	query := url.Values{"symbols": {i.Symbol}, "timeframe": {timeframes[interval]}, "limit": {"10000"}, "start": {broker.Since(from, to, interval).UTC().Format(time.RFC3339)}}
	if to.Before(c.Now().Add(-embargo)) {
		query.Set("end", to.UTC().Format(time.RFC3339))
	}
	// Alpaca's hours begin on the clock, so its first of a session holds trades from before the open.
	halved := interval == "1h" && i.Exchange == broker.US
	if halved {
		query.Set("timeframe", timeframes["30m"])
	}
	var applied series.Applied
	if i.Kind == broker.Equity {
		applied, query["adjustment"] = series.SplitsApplied|series.DividendsApplied, []string{"all"}
	}
	type page struct {
		paged
		Bars map[string][]bar
	}
	var candles []broker.Candle
	err := pages(ctx, c, c.data, root(i.Kind)+"/bars", query, func(p page) string {
		for _, b := range p.Bars[i.Symbol] {
			candles = append(candles, broker.Candle{Start: b.T, Open: b.O, High: b.H, Low: b.L, Close: b.C, Volume: b.V})
		}
		return p.Next
	})
	if err != nil {
		return nil, err
	}
	if halved {
		candles = sessionHours(candles, broker.Since(from, to, interval))
	}
	return broker.Series(who, i, interval, applied, candles)
}

// sessionHours joins half hours, oldest first, into hours that are counted from each session's open.
// It leaves out what lies outside a session, and an hour that began before from, since it has only a part of that.
func sessionHours(halves []broker.Candle, from time.Time) (hours []broker.Candle) {
	for _, half := range halves {
		open := broker.Hours(broker.US).Next(half.Start).Open
		start := open.Add(half.Start.Sub(open).Truncate(time.Hour))
		if half.Start.Before(open) || start.Before(from) {
			continue
		}
		if len(hours) == 0 || !hours[len(hours)-1].Start.Equal(start) {
			half.Start = start
			hours = append(hours, half)
			continue
		}
		hour := &hours[len(hours)-1]
		hour.High.Decimal, hour.Low.Decimal = hour.High.Max(half.High.Decimal), hour.Low.Min(half.Low.Decimal)
		hour.Close, hour.Volume.Decimal = half.Close, hour.Volume.Add(half.Volume.Decimal)
	}
	return hours
}

// Depth implements broker.Feed.
func (c *client) Depth(ctx context.Context, i broker.Instrument) (depth broker.Depth, err error) {
	if i.Kind != broker.Crypto {
		return depth, broker.Unsupported(who, "give the depth of anything but a coin; get_quote has the best bid and ask")
	}
	type level struct{ P, S money.Number }
	var reply struct {
		Orderbooks map[string]struct{ A, B []level }
	}
	err = c.call(ctx, c.data, http.MethodGet, root(i.Kind)+"/latest/orderbooks", url.Values{"symbols": {i.Symbol}}, nil, &reply)
	levels := func(side []level) (out []broker.Level) {
		for _, l := range side {
			out = append(out, broker.Level{Price: l.P, Quantity: l.S})
		}
		return out
	}
	return broker.Depth{Bids: levels(reply.Orderbooks[i.Symbol].B), Asks: levels(reply.Orderbooks[i.Symbol].A)}, err
}
