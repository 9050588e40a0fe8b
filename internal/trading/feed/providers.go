// Package feed gives paper accounts their prices: the catalogue's providers for a
// live feed, and stored series for a replay.
package feed

import (
	"context"
	"slices"
	"strings"
	"time"

	"assay/internal/engine/series"
	"assay/internal/platform/access"
	"assay/internal/platform/dataset"
	"assay/internal/platform/fault"
	"assay/internal/platform/lazy"
	"assay/internal/platform/verb"
	"assay/internal/research/market"
	"assay/internal/research/skill"
	"assay/internal/trading/broker"
	"assay/internal/trading/money"
)

// quotesPerRequest is the most symbols that market.quote takes.
const quotesPerRequest = 50

// Providers is the broker.Feed of the built-in providers. It reads nothing that a caller can change.
type Providers struct {
	Skills *skill.Service
	Market *market.Service
	Now    func() time.Time
	// Provider, if set, is the only one that bars come from.
	Provider string
}

func (p Providers) call() *verb.Call { return &verb.Call{Caller: &access.Caller{}, Now: p.Now()} }

// fetch runs a skill, and returns the rows of its result.
func (p Providers) fetch(ctx context.Context, id string, arguments map[string]any) ([]row, error) {
	out, err := p.Skills.Fetch(ctx, p.call(), id, arguments)
	if err != nil {
		return nil, explained(err)
	}
	table := out.Table()
	rows := make([]row, table.Rows)
	for i := range rows {
		rows[i] = row{table, i}
	}
	return rows, nil
}

// explained replaces the advice to import data, which a live feed never reads.
func explained(err error) error {
	if fault.Code(err) != "offline" {
		return err
	}
	return fault.Unavailable("offline", "ASSAY_OFFLINE forbids fetching present prices, and this account does not read imported ones. Unset it, "+
		"or trade stored bars on a replay account, which an admin makes with `assay accounts create NAME --start DAY`.")
}

// suffixes are what providers add to the symbols of an exchange.
var suffixes = map[string]string{"NSE": ".NS", "BSE": ".BO"}

// indices gives the providers' names for Indian indices.
var indices = map[broker.Key]string{
	{Symbol: "NIFTY", Exchange: "NSE_INDEX"}: "^NSEI", {Symbol: "BANKNIFTY", Exchange: "NSE_INDEX"}: "^NSEBANK",
	{Symbol: "INDIAVIX", Exchange: "NSE_INDEX"}: "^INDIAVIX", {Symbol: "SENSEX", Exchange: "BSE_INDEX"}: "^BSESN",
}

var ticker = lazy.Regexp(`^[A-Z0-9^][A-Z0-9.^=&-]{0,39}$`)

// Instrument implements broker.Feed. It goes by the symbol's form, and asks nobody.
func (Providers) Instrument(_ context.Context, symbol, exchange string) (broker.Instrument, error) {
	if pair, ok := broker.Pair(symbol); ok {
		return broker.Instrument{Key: broker.Key{Symbol: pair, Exchange: broker.Coins}, Kind: broker.Crypto}, nil
	}
	if option, ok := broker.ListedOption(symbol); ok {
		return option, nil
	}
	i := broker.Instrument{Key: broker.Key{Symbol: symbol, Exchange: exchange}, Kind: broker.Equity}
	for name, suffix := range suffixes {
		if bare, ok := strings.CutSuffix(symbol, suffix); ok {
			i.Key = broker.Key{Symbol: bare, Exchange: name}
		}
	}
	switch {
	case !ticker().MatchString(symbol):
		return i, fault.Invalid("invalid_symbol", "%s is not a symbol; write one such as AAPL or BTC/USD.", fault.Quote(symbol)).At("symbol")
	case indices[i.Key] != "", symbol[0] == '^':
		i.Kind = broker.Index
	case strings.HasSuffix(symbol, "=F"):
		return i, broker.Unsupported(who, "trade "+symbol+", as it does not give a future's multiplier")
	case !slices.Contains([]string{broker.US, broker.Elsewhere, "NSE", "BSE"}, i.Exchange):
		return i, broker.Unsupported(who, "quote "+symbol+" on "+fault.Quote(i.Exchange)+"; a paper account can take a broker's feed instead")
	}
	return i, nil
}

// spelled returns an instrument as providers write it.
func spelled(i broker.Instrument) string {
	if index := indices[i.Key]; index != "" {
		return index
	}
	return strings.ReplaceAll(i.Symbol, "/", "-") + suffixes[i.Exchange]
}

// Quotes implements broker.Feed.
func (p Providers) Quotes(ctx context.Context, instruments []broker.Instrument) (map[broker.Key]broker.Quote, error) {
	quotes := map[broker.Key]broker.Quote{}
	for some := range slices.Chunk(instruments, quotesPerRequest) {
		keys, symbols := map[string]broker.Key{}, []string{}
		for _, i := range some {
			keys[spelled(i)], symbols = i.Key, append(symbols, spelled(i))
		}
		rows, err := p.fetch(ctx, "market.quote", map[string]any{"symbols": symbols})
		if fault.Code(err) == "not_found" {
			continue
		} else if err != nil {
			return quotes, err
		}
		for _, row := range rows {
			at, _ := time.Parse(time.RFC3339, row.text("time")) // A quote without a time is stale.
			if key, asked := keys[row.text("symbol")]; asked {
				quotes[key] = broker.Quote{
					Last: row.number("price"), Bid: row.number("bid"), Ask: row.number("ask"), Open: row.number("open"), High: row.number("high"),
					Low: row.number("low"), PreviousClose: row.number("previous_close"), Volume: row.number("volume"), Currency: row.text("currency"), At: at,
				}
			}
		}
	}
	return quotes, nil
}

// Bars implements broker.Feed.
func (p Providers) Bars(ctx context.Context, i broker.Instrument, interval series.Interval, from, to time.Time) (*series.Series, error) {
	want := market.Want{Interval: interval, Provider: p.Provider, End: verb.DayOf(to.UTC()).Add(1)}
	if !from.IsZero() {
		want.Start = verb.DayOf(from.UTC()).Add(-1)
	}
	bars, err := p.Market.Download(ctx, p.call(), spelled(i), want)
	return bars, explained(err)
}

// Actions returns an instrument's splits and dividends from a day on, oldest first. Unlike bars, they include today's.
func (p Providers) Actions(ctx context.Context, i broker.Instrument, from verb.Day) (actions []series.Action, err error) {
	rows, err := p.fetch(ctx, "market.corporate_actions", map[string]any{"symbol": spelled(i), "start": from})
	if fault.Code(err) == "not_found" {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	for _, row := range rows {
		action := series.Action{Day: verb.Day(row.text("date")).Start().Unix(), Type: series.Dividend, Value: row.number("value").Float()}
		if row.text("type") == "split" {
			action.Type = series.Split
		}
		if action.Value > 0 {
			actions = append(actions, action)
		}
	}
	slices.SortFunc(actions, series.CompareActions)
	return actions, nil
}

// Intervals implements broker.Feed.
func (Providers) Intervals() []series.Interval {
	return []series.Interval{"1m", "5m", "15m", "30m", "1h", series.Daily}
}

// Depth implements broker.Feed.
func (p Providers) Depth(ctx context.Context, i broker.Instrument) (depth broker.Depth, err error) {
	if i.Kind != broker.Crypto {
		return depth, broker.Unsupported(who, "give the depth of anything but a coin")
	}
	rows, err := p.fetch(ctx, "crypto.order_book", map[string]any{"symbol": spelled(i)})
	if err != nil {
		return depth, err
	}
	for _, row := range rows {
		side := &depth.Asks
		if row.text("side") == "bid" {
			side = &depth.Bids
		}
		*side = append(*side, broker.Level{Price: money.Number{Decimal: row.number("price")}, Quantity: money.Number{Decimal: row.number("size")}})
	}
	return depth, nil
}

// Instruments implements broker.Feed. The providers can be searched, but list only the indices that are known here.
func (Providers) Instruments(_ context.Context, exchange string) (list []broker.Instrument, _ error) {
	for key := range indices {
		if key.Exchange == exchange {
			list = append(list, broker.Instrument{Key: key, Kind: broker.Index})
		}
	}
	if len(list) == 0 {
		return nil, broker.Unsupported(who, "list an exchange's instruments; use search_instruments")
	}
	slices.SortFunc(list, func(a, b broker.Instrument) int { return strings.Compare(a.Symbol, b.Symbol) })
	return list, nil
}

// Search finds instruments by a name or a symbol.
func (p Providers) Search(ctx context.Context, query string) (found []broker.Instrument, err error) {
	rows, err := p.fetch(ctx, "market.symbol_search", map[string]any{"query": query})
	if err != nil {
		return nil, err
	}
	for _, row := range rows {
		exchange := broker.US
		if strings.Contains(row.text("symbol"), ".") {
			exchange = broker.Elsewhere
		}
		if i, err := p.Instrument(ctx, row.text("symbol"), exchange); err == nil {
			i.Name = row.text("name")
			found = append(found, i)
		}
	}
	return found, nil
}

// Derivatives implements broker.Feed.
func (p Providers) Derivatives(ctx context.Context, underlying broker.Key) (found []broker.Instrument, err error) {
	if underlying.Exchange != broker.US {
		return nil, broker.Unsupported(who, "list derivatives outside the US; a paper account can take a broker's feed instead")
	}
	rows, err := p.fetch(ctx, "options.chain", map[string]any{"symbol": underlying.Symbol})
	if err != nil {
		return nil, err
	}
	for _, row := range rows {
		if option, ok := broker.ListedOption(row.text("contract")); ok {
			found = append(found, option)
		}
	}
	return found, nil
}

// who names this feed in refusals.
const who = "The providers' feed"

// row is one row of a skill's result.
type row struct {
	table *dataset.Table
	index int
}

// text returns a cell, or "" if it has no text.
func (r row) text(column string) string {
	text, _ := r.table.Cell(r.index, r.table.Index(column)).(string)
	return text
}

// number returns a cell, or 0 if it has no number.
func (r row) number(column string) money.Decimal {
	number, _ := r.table.Cell(r.index, r.table.Index(column)).(float64)
	return money.Float(number)
}
