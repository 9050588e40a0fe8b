// Package feed gives paper accounts their prices: the catalogue's providers for a
// live feed, and stored series for a replay.
package feed

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"time"

	"assay/internal/engine/series"
	"assay/internal/platform/access"
	"assay/internal/platform/dataset"
	"assay/internal/platform/fault"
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

// suffixes are what providers add to the symbols of an exchange.
var suffixes = map[string]string{"NSE": ".NS", "BSE": ".BO"}

// indices gives the providers' names for Indian indices.
var indices = map[broker.Key]string{
	{Symbol: "NIFTY", Exchange: "NSE_INDEX"}: "^NSEI", {Symbol: "BANKNIFTY", Exchange: "NSE_INDEX"}: "^NSEBANK",
	{Symbol: "INDIAVIX", Exchange: "NSE_INDEX"}: "^INDIAVIX", {Symbol: "SENSEX", Exchange: "BSE_INDEX"}: "^BSESN",
}

var ticker = regexp.MustCompile(`^[A-Z0-9^][A-Z0-9.^=&-]{0,39}$`)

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
	case !ticker.MatchString(symbol):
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
		out, err := p.Skills.Fetch(ctx, p.call(), "market.quote", map[string]any{"symbols": symbols})
		if fault.Code(err) == "not_found" {
			continue
		} else if err != nil {
			return quotes, err
		}
		for _, row := range Rows(out.Table()) {
			at, _ := time.Parse(time.RFC3339, row.Text("time")) // A quote without a time is stale.
			if key, asked := keys[row.Text("symbol")]; asked {
				quotes[key] = broker.Quote{
					Last: row.Number("price"), Bid: row.Number("bid"), Ask: row.Number("ask"), Open: row.Number("open"), High: row.Number("high"),
					Low: row.Number("low"), PreviousClose: row.Number("previous_close"), Volume: row.Number("volume"), Currency: row.Text("currency"), At: at,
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
	return p.Market.Download(ctx, p.call(), spelled(i), want)
}

// Actions returns an instrument's splits and dividends from a day on, oldest first. Unlike bars, they include today's.
func (p Providers) Actions(ctx context.Context, i broker.Instrument, from verb.Day) (actions []series.Action, err error) {
	out, err := p.Skills.Fetch(ctx, p.call(), "market.corporate_actions", map[string]any{"symbol": spelled(i), "start": from})
	if fault.Code(err) == "not_found" {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	for _, row := range Rows(out.Table()) {
		action := series.Action{Day: verb.Day(row.Text("date")).Start().Unix(), Type: series.Dividend, Value: row.Number("value").Float()}
		if row.Text("type") == "split" {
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
	out, err := p.Skills.Fetch(ctx, p.call(), "crypto.order_book", map[string]any{"symbol": spelled(i)})
	if err != nil {
		return depth, err
	}
	for _, row := range Rows(out.Table()) {
		side := &depth.Asks
		if row.Text("side") == "bid" {
			side = &depth.Bids
		}
		*side = append(*side, broker.Level{Price: money.Number{Decimal: row.Number("price")}, Quantity: money.Number{Decimal: row.Number("size")}})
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
	out, err := p.Skills.Fetch(ctx, p.call(), "market.symbol_search", map[string]any{"query": query})
	if err != nil {
		return nil, err
	}
	for _, row := range Rows(out.Table()) {
		exchange := broker.US
		if strings.Contains(row.Text("symbol"), ".") {
			exchange = broker.Elsewhere
		}
		if i, err := p.Instrument(ctx, row.Text("symbol"), exchange); err == nil {
			i.Name = row.Text("name")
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
	out, err := p.Skills.Fetch(ctx, p.call(), "options.chain", map[string]any{"symbol": underlying.Symbol})
	if err != nil {
		return nil, err
	}
	for _, row := range Rows(out.Table()) {
		if option, ok := broker.ListedOption(row.Text("contract")); ok {
			found = append(found, option)
		}
	}
	return found, nil
}

// who names this feed in refusals.
const who = "The providers' feed"

// Row is one row of a skill's result.
type Row struct {
	table *dataset.Table
	index int
}

// Rows returns the rows of a table.
func Rows(t *dataset.Table) []Row {
	rows := make([]Row, t.Rows)
	for i := range rows {
		rows[i] = Row{t, i}
	}
	return rows
}

// Text returns a cell, or "" if it has no text.
func (r Row) Text(column string) string {
	text, _ := r.table.Cell(r.index, r.table.Index(column)).(string)
	return text
}

// Number returns a cell, or 0 if it has no number.
func (r Row) Number(column string) money.Decimal {
	number, _ := r.table.Cell(r.index, r.table.Index(column)).(float64)
	return money.Float(number)
}
