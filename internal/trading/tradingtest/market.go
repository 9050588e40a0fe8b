package tradingtest

import (
	"encoding/json"
	"net/http"
	"path"
	"strconv"
	"strings"
	"sync"
	"time"
)

// Quote is what the stand-in provider says of a symbol. Only Last is needed.
type Quote struct {
	Last, Bid, Ask, PreviousClose float64
	Currency                      string
	// At is the time of the quote. If it is zero, the quote is always fresh.
	At time.Time
}

// Bar is a bar that starts at a time.
type Bar struct {
	At                     time.Time
	Open, High, Low, Close float64
}

// Flat returns a bar at one price.
func Flat(at time.Time, price float64) Bar { return Bar{at, price, price, price, price} }

// Market stands in for Yahoo Finance, with prices that a test sets.
type Market struct {
	now func() time.Time

	mu     sync.Mutex
	quotes map[string]Quote
	bars   map[string][]Bar
	events map[string]map[string]map[string]any
	// down fails every request, and actionsDown those for a few days' splits and dividends.
	down, actionsDown bool
}

// SetDown makes the provider fail every request, or work again.
func (m *Market) SetDown(down bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.down = down
}

// SetActionsDown makes the provider fail the requests for recent splits and dividends, or answer them again.
func (m *Market) SetActionsDown(down bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.actionsDown = down
}

// SetQuote sets a symbol's quote.
func (m *Market) SetQuote(symbol string, q Quote) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.quotes[symbol] = q
}

// AddBars adds to a symbol's bars at an interval as Yahoo names it, such as 1d or 1m.
func (m *Market) AddBars(symbol, interval string, bars ...Bar) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.bars[symbol+" "+interval] = append(m.bars[symbol+" "+interval], bars...)
}

// AddSplit adds a split that goes ex at a time.
func (m *Market) AddSplit(symbol string, at time.Time, ratio float64) {
	m.addEvent(symbol, "splits", map[string]any{"date": at.Unix(), "numerator": ratio, "denominator": 1})
}

// AddDividend adds a dividend that goes ex at a time.
func (m *Market) AddDividend(symbol string, at time.Time, amount float64) {
	m.addEvent(symbol, "dividends", map[string]any{"date": at.Unix(), "amount": amount})
}

func (m *Market) addEvent(symbol, kind string, event map[string]any) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.events[symbol] == nil {
		m.events[symbol] = map[string]map[string]any{"splits": {}, "dividends": {}}
	}
	m.events[symbol][kind][time.Unix(event["date"].(int64), 0).String()] = event
}

type object = map[string]any

// ServeHTTP answers requests for quotes and charts.
func (m *Market) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	m.mu.Lock()
	defer m.mu.Unlock()
	var reply object
	from, _ := strconv.ParseInt(r.URL.Query().Get("period1"), 10, 64) // A request for quotes has none.
	switch {
	case m.down, m.actionsDown && time.Unix(from, 0).After(m.now().AddDate(0, -1, 0)):
		w.WriteHeader(http.StatusBadGateway)
		return
	case strings.HasSuffix(r.URL.Path, "/finance/quote"):
		reply = m.quoteReply(strings.Split(r.URL.Query().Get("symbols"), ","))
	case strings.Contains(r.URL.Path, "/finance/chart/"):
		reply = m.chartReply(path.Base(r.URL.Path), r.URL.Query().Get("interval"))
	default:
		http.NotFound(w, r)
		return
	}
	_ = json.NewEncoder(w).Encode(reply) // A client that has gone has failed its test.
}

func (m *Market) quoteReply(symbols []string) object {
	results := []object{}
	for _, symbol := range symbols {
		q, ok := m.quotes[symbol]
		if !ok {
			continue
		}
		if q.At.IsZero() {
			q.At = m.now()
		}
		if q.Currency == "" {
			q.Currency = "USD"
		}
		results = append(results, object{
			"symbol": symbol, "regularMarketPrice": q.Last, "bid": q.Bid, "ask": q.Ask, "regularMarketPreviousClose": q.PreviousClose,
			"currency": q.Currency, "regularMarketTime": q.At.Unix(),
		})
	}
	return object{"quoteResponse": object{"result": results}}
}

func (m *Market) chartReply(symbol, interval string) object {
	times, columns := []int64{}, map[string][]float64{}
	for _, b := range m.bars[symbol+" "+interval] {
		if b.At.Before(m.now()) {
			times = append(times, b.At.Unix())
			for name, value := range map[string]float64{"open": b.Open, "high": b.High, "low": b.Low, "close": b.Close, "volume": 1e6} {
				columns[name] = append(columns[name], value)
			}
		}
	}
	session := Session(m.now())
	meta := object{
		"exchangeTimezoneName": "America/New_York", "currency": "USD", "regularMarketTime": m.now().Unix(),
		"currentTradingPeriod": object{"regular": object{"start": session.Open.Unix(), "end": session.Close.Unix()}},
	}
	return object{"chart": object{"result": []object{{"meta": meta, "timestamp": times, "events": m.events[symbol], "indicators": object{"quote": []any{columns}}}}}}
}
