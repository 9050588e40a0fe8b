package kite

import (
	"bytes"
	"cmp"
	"context"
	"encoding/csv"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"assay/internal/engine/calendar"
	"assay/internal/engine/series"
	"assay/internal/platform/fault"
	"assay/internal/platform/lazy"
	"assay/internal/platform/verb"
	"assay/internal/trading/broker"
	"assay/internal/trading/money"
)

var india = calendar.Mumbai.Zone

// list is one of Kite's exchanges.
type list struct {
	all []broker.Instrument
	// byName finds an instrument under its symbol and under Kite's spelling.
	byName map[broker.Key]*broker.Instrument
}

// venue returns Kite's name for an exchange. It lists indices with the shares.
func venue(exchange string) string { return strings.TrimSuffix(exchange, "_INDEX") }

var venues = []string{"NSE", "BSE", "NFO", "BFO", "CDS", "BCD", "MCX"}

func (c *client) list(ctx context.Context, exchange string) (*list, error) {
	if !slices.Contains(venues, venue(exchange)) {
		return nil, broker.Unsupported(who, "trade on "+fault.Quote(exchange))
	} else if c.AccessToken == "" {
		return nil, errSignedOut
	}
	return c.lists.Get(venue(exchange), c.Now(), func() (*list, error) {
		body, err := c.Send(ctx, c.request(c.others, http.MethodGet, "/instruments/"+venue(exchange), nil))
		if err != nil {
			return nil, err
		}
		l, err := readList(body)
		if err != nil {
			return nil, c.Unreadable(err)
		}
		return l, nil
	})
}

// indexSymbols gives the symbols of the indices whose derivatives go by another name. Any other loses its spaces.
var indexSymbols = map[string]string{
	"NIFTY 50": "NIFTY", "NIFTY BANK": "BANKNIFTY", "NIFTY FIN SERVICE": "FINNIFTY", "NIFTY MID SELECT": "MIDCPNIFTY", "NIFTY NEXT 50": "NIFTYNXT50", "SNSX50": "SENSEX50",
}

// monthly matches the name at the start of a monthly contract's symbol.
var monthly = lazy.Regexp(`^(.+?)\d\d[A-Z]{3}(FUT|[\d.]+[CP]E)$`)

func readList(body []byte) (*list, error) {
	rows, err := csv.NewReader(bytes.NewReader(body)).ReadAll()
	if err != nil || len(rows) == 0 {
		return nil, cmp.Or(err, errors.New("the list is empty"))
	}
	at := map[string]int{}
	for _, name := range []string{"instrument_token", "tradingsymbol", "name", "expiry", "strike", "tick_size", "lot_size", "instrument_type", "segment", "exchange"} {
		if at[name] = slices.Index(rows[0], name); at[name] < 0 {
			return nil, errors.New("the list has no column " + name)
		}
	}
	l := &list{all: make([]broker.Instrument, len(rows)-1), byName: map[broker.Key]*broker.Instrument{}}
	for n, row := range rows[1:] {
		text := func(column string) string { return row[at[column]] }
		number := func(column string) money.Decimal {
			value, _ := money.Parse(text(column)) // What is blank is zero.
			return value
		}
		spelling, name, kind := text("tradingsymbol"), text("name"), broker.IndianKinds[text("instrument_type")]
		key, expiry := broker.Key{Symbol: spelling, Exchange: text("exchange")}, verb.Day(text("expiry"))
		if text("segment") == "INDICES" {
			key = broker.Key{Symbol: cmp.Or(indexSymbols[spelling], strings.ToUpper(strings.ReplaceAll(spelling, " ", ""))), Exchange: key.Exchange + "_INDEX"}
		} else if kind != "" {
			name = cmp.Or(name, monthly().ReplaceAllString(spelling, "$1"))
			if key.Symbol = name + broker.ExpiryCode(expiry) + text("instrument_type"); kind.IsOption() {
				key.Symbol = name + broker.ExpiryCode(expiry) + number("strike").String() + text("instrument_type")
			}
		}
		i := &l.all[n]
		*i = broker.Indian(key, kind, name, expiry, number("strike"))
		i.Spelling, i.Token, i.Tick, i.Lot = spelling, text("instrument_token"), number("tick_size"), number("lot_size").Or(money.One)
		l.byName[key], l.byName[broker.Key{Symbol: spelling, Exchange: key.Exchange}] = i, i
	}
	return l, nil
}

// Instrument implements broker.Feed. It takes a symbol as OpenAlgo spells it, or as Kite does.
func (c *client) Instrument(ctx context.Context, symbol, exchange string) (broker.Instrument, error) {
	key := broker.Key{Symbol: symbol, Exchange: exchange}
	l, err := c.list(ctx, exchange)
	if err != nil {
		return broker.Instrument{}, err
	} else if l.byName[key] == nil {
		return broker.Instrument{}, broker.NoInstrument(who, key)
	}
	return *l.byName[key], nil
}

// resolve returns the instrument of a row. One that is no longer listed, such as a suspended share, keeps Kite's name.
func (c *client) resolve(ctx context.Context, row named) (broker.Instrument, error) {
	i, err := c.Instrument(ctx, row.Symbol, row.Exchange)
	if code := fault.Code(err); code == "not_found" || code == "not_supported" {
		i = broker.Indian(broker.Key{Symbol: row.Symbol, Exchange: row.Exchange}, "", "", "", money.Decimal{})
		i.Spelling, i.Unvalued, err = row.Symbol, true, nil
	}
	return i, err
}

// Instruments implements broker.Feed.
func (c *client) Instruments(ctx context.Context, exchange string) ([]broker.Instrument, error) {
	l, err := c.list(ctx, exchange)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(slices.Clone(l.all), func(i broker.Instrument) bool { return i.Exchange != exchange }), nil
}

// Derivatives implements broker.Feed.
func (c *client) Derivatives(ctx context.Context, underlying broker.Key) ([]broker.Instrument, error) {
	l, err := c.list(ctx, broker.DerivativesExchange(underlying.Exchange))
	if err != nil {
		return nil, err
	}
	return broker.On(l.all, underlying), nil
}

type quote struct {
	Timestamp  string
	Last       money.Number `json:"last_price"`
	Volume, OI money.Number
	OHLC       struct{ Open, High, Low, Close money.Number }
	Depth      struct{ Buy, Sell []broker.Level }
}

// quotesPerRequest is the most that Kite takes.
const quotesPerRequest = 500

func nameOf(i broker.Instrument) string { return venue(i.Exchange) + ":" + i.Spelling }

func (c *client) quote(ctx context.Context, instruments []broker.Instrument) (map[string]quote, error) {
	query := url.Values{}
	for _, i := range instruments {
		query.Add("i", nameOf(i))
	}
	return data[map[string]quote](ctx, c, c.request(c.quotes, http.MethodGet, "/quote", query))
}

// Quotes implements broker.Feed.
func (c *client) Quotes(ctx context.Context, instruments []broker.Instrument) (map[broker.Key]broker.Quote, error) {
	quotes := map[broker.Key]broker.Quote{}
	for some := range slices.Chunk(instruments, quotesPerRequest) {
		found, err := c.quote(ctx, some)
		if err != nil {
			return quotes, err
		}
		for _, i := range some {
			theirs := found[nameOf(i)]
			at, _ := time.ParseInLocation(time.DateTime, theirs.Timestamp, india()) // A quote without a time is stale.
			// What Kite calls the close is yesterday's.
			q := broker.Quote{
				Last: theirs.Last.Decimal, At: at.UTC(), Open: theirs.OHLC.Open.Decimal, High: theirs.OHLC.High.Decimal, Low: theirs.OHLC.Low.Decimal,
				PreviousClose: theirs.OHLC.Close.Decimal, Volume: theirs.Volume.Decimal, OpenInterest: theirs.OI.Decimal, Currency: "INR",
			}
			if book := theirs.Depth; len(book.Buy) > 0 && len(book.Sell) > 0 {
				q.Bid, q.Ask = book.Buy[0].Price.Decimal, book.Sell[0].Price.Decimal
			}
			quotes[i.Key] = q
		}
	}
	return quotes, nil
}

// Depth implements broker.Feed.
func (c *client) Depth(ctx context.Context, i broker.Instrument) (broker.Depth, error) {
	found, err := c.quote(ctx, []broker.Instrument{i})
	return broker.Depth{Bids: found[nameOf(i)].Depth.Buy, Asks: found[nameOf(i)].Depth.Sell}, err
}

// spans gives Kite's name for each interval, and the most days that one request may cover.
var spans = map[series.Interval]struct {
	name string
	days int
}{
	"1m": {"minute", 60}, "3m": {"3minute", 100}, "5m": {"5minute", 100}, "10m": {"10minute", 100}, "15m": {"15minute", 200},
	"30m": {"30minute", 200}, "1h": {"60minute", 400}, series.Daily: {"day", 2000},
}

// Intervals implements broker.Feed.
func (*client) Intervals() []series.Interval { return broker.SortedIntervals(spans) }

// mostRequests bounds the requests for one series.
const mostRequests = 40

// Bars implements broker.Feed.
func (c *client) Bars(ctx context.Context, i broker.Instrument, interval series.Interval, from, to time.Time) (*series.Series, error) {
	span, ok := spans[interval]
	if from = broker.Since(from, to, interval); !ok {
		return nil, broker.Unsupported(who, "give "+string(interval)+" bars")
	} else if to.After(from.AddDate(0, 0, span.days*mostRequests)) {
		return nil, fault.TooLarge("too_many_pages", "%s gives %d days of %s bars at a time, and this would take more than %d requests; ask for less.", who, span.days, interval, mostRequests)
	}
	if !interval.Intraday() {
		// A day's candle is dated at midnight in India, which is before that day begins in UTC.
		year, month, day := from.In(india()).Date()
		from = time.Date(year, month, day, 0, 0, 0, 0, india())
	}
	var candles []broker.Candle
	for ; from.Before(to); from = from.AddDate(0, 0, span.days-1) {
		until := slices.MinFunc([]time.Time{from.AddDate(0, 0, span.days-1), to}, time.Time.Compare)
		query := url.Values{"from": {from.In(india()).Format(time.DateTime)}, "to": {until.In(india()).Format(time.DateTime)}}
		page, err := data[struct{ Candles []candle }](ctx, c, c.request(c.history, http.MethodGet, "/instruments/historical/"+url.PathEscape(i.Token)+"/"+span.name, query))
		if err != nil {
			return nil, err
		}
		for _, one := range page.Candles {
			candles = append(candles, broker.Candle(one))
		}
	}
	return broker.Series(who, i, interval, series.SplitsApplied, candles)
}

// candle is a list of a time, four prices and a volume.
type candle broker.Candle

// UnmarshalJSON implements json.Unmarshaler.
func (c *candle) UnmarshalJSON(text []byte) (err error) {
	var start string
	if err = json.Unmarshal(text, &[]any{&start, &c.Open, &c.High, &c.Low, &c.Close, &c.Volume}); err == nil {
		c.Start, err = time.Parse("2006-01-02T15:04:05-0700", start)
	}
	return err
}
