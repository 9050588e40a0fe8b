package openalgo

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"assay/internal/engine/calendar"
	"assay/internal/engine/series"
	"assay/internal/platform/fault"
	"assay/internal/platform/lazy"
	"assay/internal/platform/outbound"
	"assay/internal/platform/verb"
	"assay/internal/trading/broker"
	"assay/internal/trading/money"
)

type listed struct {
	broker.Key
	Name, Expiry    string
	Strike, LotSize money.Number
	Tick            money.Number `json:"tick_size"`
}

// contract matches the symbol of a future or an option. Brokers differ in what they give as its name and type, and never in this.
var contract = lazy.Regexp(`^(.+?)(\d\d[A-Z]{3}\d\d)(?:(FUT)|([\d.]+)([CP]E))$`)

func (l listed) instrument() broker.Instrument {
	i := broker.Indian(l.Key, "", l.Name, "", money.Decimal{})
	if parts := contract().FindStringSubmatch(l.Symbol); parts != nil {
		expiry, err := time.Parse("02Jan06", parts[2])
		if strike, _ := money.Parse(parts[4]); err == nil { // A future has none.
			i = broker.Indian(l.Key, broker.IndianKinds[parts[3]+parts[5]], parts[1], verb.DayOf(expiry), strike)
		}
	}
	i.Lot, i.Unvalued = l.LotSize.Positive().Or(money.One), i.Unvalued || i.Kind == broker.Equity && l.Exchange != "NSE" && l.Exchange != "BSE"
	// Some of its brokers give the tick in paise. Such a tick is left for the broker to check.
	if money.One.Above(l.Tick.Decimal) {
		i.Tick = l.Tick.Positive()
	}
	return i
}

// Instrument implements broker.Feed.
func (c *client) Instrument(ctx context.Context, symbol, exchange string) (broker.Instrument, error) {
	key := broker.Key{Symbol: symbol, Exchange: exchange}
	return c.symbols.Get(key, c.Now(), func() (broker.Instrument, error) {
		l, err := data[listed](ctx, c, "symbol", object{"symbol": symbol, "exchange": exchange})
		if l.Key = key; fault.Code(err) == "not_found" {
			err = broker.NoInstrument(who, key)
		}
		return l.instrument(), err
	})
}

// resolve returns the instrument of a row. One that is no longer listed is known by its symbol alone.
func (c *client) resolve(ctx context.Context, key broker.Key) (broker.Instrument, error) {
	i, err := c.Instrument(ctx, key.Symbol, key.Exchange)
	if code := fault.Code(err); code == "not_found" || code == "broker_refused" {
		return listed{Key: key}.instrument(), nil
	}
	return i, err
}

// Instruments implements broker.Feed. This one endpoint takes the key in its address.
func (c *client) Instruments(ctx context.Context, exchange string) ([]broker.Instrument, error) {
	return c.lists.Get(exchange, c.Now(), func() (list []broker.Instrument, err error) {
		var reply struct{ Data []listed }
		query := url.Values{"apikey": {c.APIKey}, "exchange": {exchange}}
		err = c.Read(ctx, outbound.Attempt{Method: http.MethodGet, URL: c.URL + "/api/v1/instruments?" + query.Encode(), Rates: []outbound.Rate{c.others}}, &reply)
		for _, l := range reply.Data {
			list = append(list, l.instrument())
		}
		return list, err
	})
}

// Derivatives implements broker.Feed.
func (c *client) Derivatives(ctx context.Context, underlying broker.Key) ([]broker.Instrument, error) {
	all, err := c.Instruments(ctx, broker.DerivativesExchange(underlying.Exchange))
	return broker.On(all, underlying), err
}

// quotesPerRequest keeps a request within what its brokers take.
const quotesPerRequest = 100

// Quotes implements broker.Feed. A host does not say when a quote was made, so it is taken for the latest that the session allows.
func (c *client) Quotes(ctx context.Context, instruments []broker.Instrument) (map[broker.Key]broker.Quote, error) {
	quotes := map[broker.Key]broker.Quote{}
	for some := range slices.Chunk(instruments, quotesPerRequest) {
		keys := make([]broker.Key, len(some))
		for n, i := range some {
			keys[n] = i.Key
		}
		var reply struct {
			Results []struct {
				broker.Key
				Data struct {
					LTP, Bid, Ask, Open, High, Low, Volume, OI money.Number
					Previous                                   money.Number `json:"prev_close"`
				}
			}
		}
		if err := c.post(ctx, c.others, "multiquotes", object{"symbols": keys}, &reply); err != nil {
			return quotes, err
		}
		open := map[string]time.Time{}
		for _, r := range reply.Results {
			if _, known := open[r.Exchange]; !known {
				open[r.Exchange] = c.lastOpen(ctx, r.Exchange, some)
			}
			d := r.Data
			quotes[r.Key] = broker.Quote{
				Last: d.LTP.Decimal, Bid: d.Bid.Decimal, Ask: d.Ask.Decimal, Open: d.Open.Decimal, High: d.High.Decimal, Low: d.Low.Decimal, PreviousClose: d.Previous.Decimal,
				Volume: d.Volume.Decimal, OpenInterest: d.OI.Decimal, Currency: "INR", At: open[r.Exchange],
			}
		}
	}
	return quotes, nil
}

// Depth implements broker.Feed.
func (c *client) Depth(ctx context.Context, i broker.Instrument) (broker.Depth, error) {
	return data[broker.Depth](ctx, c, "depth", object{"symbol": i.Symbol, "exchange": i.Exchange})
}

var intervals = map[series.Interval]string{"1m": "1m", "3m": "3m", "5m": "5m", "10m": "10m", "15m": "15m", "30m": "30m", "1h": "1h", series.Daily: "D"}

// Intervals implements broker.Feed.
func (*client) Intervals() []series.Interval { return broker.SortedIntervals(intervals) }

// moment is a bar's start, which hosts write as seconds since 1970 or as text.
type moment struct{ time.Time }

// UnmarshalJSON implements json.Unmarshaler.
func (m *moment) UnmarshalJSON(raw []byte) (err error) {
	text := strings.Trim(string(raw), `"`)
	if seconds, err := strconv.ParseFloat(text, 64); err == nil {
		m.Time = time.Unix(int64(seconds), 0)
		return nil
	}
	for _, layout := range []string{"2006-01-02 15:04:05Z07:00", time.RFC3339, time.DateTime, time.DateOnly} {
		if m.Time, err = time.ParseInLocation(layout, text, calendar.Mumbai.Zone()); err == nil {
			break
		}
	}
	return err
}

// Bars implements broker.Feed.
func (c *client) Bars(ctx context.Context, i broker.Instrument, interval series.Interval, from, to time.Time) (*series.Series, error) {
	if intervals[interval] == "" {
		return nil, broker.Unsupported(who, "give "+string(interval)+" bars here")
	}
	day := func(t time.Time) verb.Day { return verb.DayOf(t.In(calendar.Mumbai.Zone())) }
	rows, err := data[[]struct {
		Timestamp moment
		broker.Candle
	}](ctx, c, "history", object{
		"symbol": i.Symbol, "exchange": i.Exchange, "interval": intervals[interval], "start_date": day(broker.Since(from, to, interval)), "end_date": day(to),
	})
	if err != nil {
		return nil, err
	}
	candles := make([]broker.Candle, len(rows))
	for n, r := range rows {
		candles[n], candles[n].Start = r.Candle, r.Timestamp.Time
	}
	return broker.Series(who, i, interval, series.SplitsApplied, candles)
}
