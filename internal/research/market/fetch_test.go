package market_test

import (
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"sync"
	"testing"
	"time"

	"assay/internal/apptest"
	"assay/internal/research/skill/skilltest"
	"assay/internal/testenv"
)

// online starts a server without Tiingo's key.
func online(t *testing.T, overrides ...string) *skilltest.World {
	t.Helper()
	t.Parallel()
	return skilltest.New(t, append(overrides, "ASSAY_PROVIDER_TIINGO_KEY", "")...)
}

// opening is that of the first of a chart's days, Monday 4 March 2024.
const opening = 1709562600

// chart is Yahoo's reply for closes on consecutive days. A close of zero is a null bar.
type chart struct {
	closes   []float64
	first    int64
	currency string
	events   apptest.Args
	session  any
}

func (c chart) String() string {
	if c.first == 0 {
		c.first = opening
	}
	if c.currency == "" {
		c.currency = "USD"
	}
	times, closes, volumes := make([]int64, len(c.closes)), make([]any, len(c.closes)), make([]int, len(c.closes))
	for i, value := range c.closes {
		if times[i], volumes[i] = c.first+int64(i)*86400, 1000; value != 0 {
			closes[i] = value
		}
	}
	type object = apptest.Args
	text, _ := json.Marshal(object{"chart": object{"result": []object{{
		"meta":      object{"currency": c.currency, "exchangeTimezoneName": "America/New_York", "currentTradingPeriod": object{"regular": c.session}},
		"timestamp": times, "events": c.events,
		"indicators": object{"quote": []object{{"open": closes, "high": closes, "low": closes, "close": closes, "volume": volumes}}},
	}}}})
	return string(text)
}

func splitOn(day int64) apptest.Args {
	return apptest.Args{"splits": apptest.Args{"1": apptest.Args{"date": opening + day*86400, "numerator": 2, "denominator": 1}}}
}

func wave() string {
	closes := make([]float64, 80)
	for i := range closes {
		closes[i] = 100 + 10*math.Sin(float64(i)/4)
	}
	return chart{closes: closes}.String()
}

// wantCloses reads bars, and requires their closes and some words in the reply.
func wantCloses(t *testing.T, w *skilltest.World, in apptest.Args, want string, words ...string) {
	t.Helper()
	reply := w.Client.Call(t, "market_get_ohlcv", in)
	var out struct{ Bars []struct{ Close float64 } }
	reply.Into(t, &out)
	var closes []float64
	for _, bar := range out.Bars {
		closes = append(closes, bar.Close)
	}
	if fmt.Sprint(closes) != want {
		t.Errorf("%v: closes = %v, want %s", in, closes, want)
	}
	wantWords(t, string(reply.Body), words...)
}

func wantWords(t *testing.T, text string, words ...string) {
	t.Helper()
	for _, word := range words {
		if !strings.Contains(text, word) {
			t.Errorf("no %q in %.3000s", word, text)
		}
	}
}

func wantRequests(t *testing.T, w *skilltest.World, path string, want int) {
	t.Helper()
	if got := len(w.Sent(path)); got != want {
		t.Errorf("%d requests to %q, want %d", got, path, want)
	}
}

func wantStored(t *testing.T, w *skilltest.World, want float64) {
	t.Helper()
	if got := w.Client.Call(t, "session_context", apptest.Args{}).Number("symbol_count"); got != want {
		t.Errorf("%v series are stored, want %v", got, want)
	}
}

func TestAFetchedSeriesIsReplacedWhenStaleAndCutByAsOf(t *testing.T) {
	w, acme := online(t), apptest.Args{"symbol": "acme"}
	w.Answer("/chart/ACME", 200, chart{closes: []float64{10000, 0, 10200}, currency: "GBp"}.String())
	wantCloses(t, w, acme, "[100 102]", `"source":"yahoo"`, `"currency":"GBP"`)

	w.Answer("/chart/ACME", 200, chart{closes: []float64{5000, 0, 5100, 0, 5200}, currency: "GBp", events: splitOn(3)}.String())
	w.Advance(time.Hour)
	wantCloses(t, w, acme, "[100 102]")
	w.Advance(4 * time.Hour)
	wantCloses(t, w, apptest.Args{"symbol": "ACME", "end": "2024-03-06"}, "[100 102]")
	wantRequests(t, w, "", 1)
	wantCloses(t, w, acme, "[50 51 52]", `"adjustment":"actions"`)
	wantCloses(t, w, apptest.Args{"symbol": "ACME", "adjusted": false}, "[100 102 52]")

	w.Answer("/chart/ACME", 500, "")
	w.Advance(5 * time.Hour)
	wantCloses(t, w, acme, "[50 51 52]", "no more could be fetched", "Yahoo Finance answered 500")
	asked := len(w.Sent(""))
	wantCloses(t, w, acme, "[50 51 52]", "no more could be fetched")
	wantRequests(t, w, "", asked)

	w.Client.Call(t, "session_context", apptest.Args{"as_of": "2024-03-06"})
	w.Answer("/chart/NEW", 200, chart{closes: []float64{50, 0, 51, 52}, events: splitOn(3)}.String())
	wantCloses(t, w, apptest.Args{"symbol": "NEW"}, "[100 102]")
	w.Answer("/chart/LATER", 200, chart{closes: []float64{7, 8}, first: opening + 30*86400}.String())
	w.Client.Refused(t, "market_get_ohlcv", apptest.Args{"symbol": "LATER"}, 404, "not_found")
}

func TestAFormingBarIsNotStored(t *testing.T) {
	w := online(t)
	start := w.Now().Unix() - 60
	today := chart{closes: []float64{10, 11, 12}, first: start - 2*86400, session: apptest.Args{"start": start, "end": start + 3600}}
	w.Answer("/chart/ACME", 200, today.String())
	wantCloses(t, w, apptest.Args{"symbol": "ACME", "start": time.Unix(start, 0).AddDate(0, 0, -9).Format(time.DateOnly)}, "[10 11]")
	today.closes[2] = 13
	w.Answer("/chart/ACME", 200, today.String())
	w.Advance(5 * time.Hour)
	wantCloses(t, w, apptest.Args{"symbol": "ACME"}, "[10 11 13]")
}

func TestAnImportIsNeverFetchedOver(t *testing.T) {
	w := online(t)
	w.Answer("/chart/ACME", 200, wave())
	w.Client.Call(t, "market_get_ohlcv", apptest.Args{"symbol": "ACME"})
	w.Client.Call(t, "import_bars", apptest.Args{"symbol": "ACME", "source": "yahoo", "replace": true, "text": "date,close\n2024-03-04,5\n2024-03-05,6\n"})
	w.Advance(48 * time.Hour)
	wantCloses(t, w, apptest.Args{"symbol": "ACME"}, "[5 6]")
	w.Client.Refused(t, "market_get_ohlcv", apptest.Args{"symbol": "ACME", "provider": "nasdaq"}, 422, "unknown_provider")
	w.Client.Refused(t, "market_get_ohlcv", apptest.Args{"symbol": "OTHER", "provider": "nobody"}, 422, "unknown_provider")
	wantRequests(t, w, "", 1)
}

func TestAFallbackIsNamedAndNeverSpliced(t *testing.T) {
	w, acme := online(t), apptest.Args{"symbol": "ACME"}
	w.Answer("/chart/ACME", 429, "")
	wantWords(t, w.Client.Refused(t, "market_get_ohlcv", acme, 503, "provider_rate_limited").Message, "Yahoo Finance", "Try again later", "Nasdaq")
	wantStored(t, w, 0)

	w.Answer("/quote/ACME/historical", 200, `{"status":{"rCode":200},"data":{"tradesTable":{"rows":[
		{"date":"03/01/2024","open":"$9","high":"$9","low":"$9","close":"$9","volume":"1,000"}]}}}`)
	for range 2 {
		wantCloses(t, w, acme, "[9]", "Fell back to nasdaq", "429", "lack dividends", `"adjusted":false`)
	}
	w.Answer("/chart/ACME", 200, chart{closes: []float64{10, 11}}.String())
	wantCloses(t, w, apptest.Args{"symbol": "ACME", "provider": "Yahoo"}, "[10 11]", `"source":"yahoo"`)
	wantWords(t, w.Client.Refused(t, "market_get_ohlcv", apptest.Args{"symbol": "ACMEE"}, 404, "not_found").Message, `Did you mean "ACME"`, "Yahoo")
}

func TestTiingosPricesAreStoredAsTraded(t *testing.T) {
	t.Parallel()
	w := skilltest.New(t)
	row := `{"date":"2024-03-0%dT00:00:00.000Z","open":%[2]v,"high":%[2]v,"low":%[2]v,"close":%[2]v,"volume":10,"adjClose":%v,"divCash":%v,"splitFactor":%v}`
	w.Answer("/daily/ACME/prices", 200, "["+fmt.Sprintf(row, 4, 700.1, 99.014, 0, 1)+","+fmt.Sprintf(row, 5, 693, 99, 7.001, 1)+","+fmt.Sprintf(row, 6, 100, 100, 0, 7)+"]")
	wantCloses(t, w, apptest.Args{"symbol": "ACME", "adjusted": false}, "[700.1 693 100]", `"source":"tiingo"`, `"adjustment":"actions"`)
	// An adjusted close that the actions do not explain, as after a spin-off, is kept.
	w.Answer("/daily/SPUN/prices", 200, "["+fmt.Sprintf(row, 4, 100, 50, 0, 1)+","+fmt.Sprintf(row, 5, 51, 51, 1, 1)+"]")
	wantCloses(t, w, apptest.Args{"symbol": "SPUN"}, "[50 51]", `"adjustment":"adjusted_close"`)
}

func TestKrakensWindowNeverPassesForMore(t *testing.T) {
	w := online(t)
	today, candles := w.Now().Unix()/86400*86400, make([]string, 721)
	for i := range candles {
		candles[i] = fmt.Sprintf(`[%d,"2","4","1","3","0","5",1]`, today-int64(720-i)*86400)
	}
	w.Answer("/OHLC", 200, `{"error":[],"result":{"XXBTZUSD":[`+strings.Join(candles, ",")+`],"last":1}}`)
	long := apptest.Args{"symbol": "BTC-USD", "start": "2020-01-01", "end": "2020-01-02"}
	wantWords(t, w.Client.Refused(t, "market_get_ohlcv", long, 404, "not_found").Message, "latest 720")
	wantCloses(t, w, apptest.Args{"symbol": "BTC-USD", "limit": 1}, "[3]", `"count":720`, `"source":"kraken"`, "latest 720", "only part is stored")
	wantCloses(t, w, long, "[]", "may not cover the range")

	w.Advance(time.Hour)
	w.Answer("/BTC-USD/candles", 200, fmt.Sprintf(`[[%d,1,9,2,8,5],[1577836800,1,9,2,7,5]]`, today-86400))
	wantCloses(t, w, long, "[7]", `"source":"coinbase"`)
}

func TestAWindowOfShortBarsKeepsThoseThatTheProviderForgot(t *testing.T) {
	w := online(t)
	w.Answer("/chart/ACME", 200, chart{closes: []float64{10, 11}}.String())
	wantCloses(t, w, apptest.Args{"symbol": "ACME", "interval": "1h", "start": "2024-03-04"}, "[10 11]", "2024-03-04T09:30:00-05:00")
	for _, window := range []struct {
		what       string
		day        int64
		closes     []float64
		want, word string
	}{
		{"overlaps", 1, []float64{11, 12}, "[10 11 12]", ""},
		{"revises a bar", 2, []float64{12.01, 14}, "[10 11 12.01 14]", ""},
		{"follows a split", 3, []float64{7, 8}, "[5 5.5 6.005 7 8]", `"volume":2000`},
		{"follows a gap", 9, []float64{9}, "[5 5.5 6.005 7 8 9]", ""},
		{"follows a gap that may hold a split", 20, []float64{3}, "[3]", ""},
	} {
		t.Log("a window that", window.what)
		w.Answer("/chart/ACME", 200, chart{closes: window.closes, first: opening + window.day*86400}.String())
		w.Advance(time.Hour)
		wantCloses(t, w, apptest.Args{"symbol": "ACME", "interval": "1h"}, window.want, window.word)
	}
}

func TestFiftyCallersCauseOneFetch(t *testing.T) {
	testenv.EachDatabase(t, func(t *testing.T, postgresURL string) {
		w := skilltest.On(t, postgresURL, "ASSAY_PROVIDER_TIINGO_KEY", "")
		w.Answer("/chart/ACME", 200, chart{closes: []float64{10, 11}}.String())
		var callers sync.WaitGroup
		for range 50 {
			callers.Go(func() { wantCloses(t, w, apptest.Args{"symbol": "ACME"}, "[10 11]") })
		}
		callers.Wait()
		wantRequests(t, w, "", 1)
	})
}

func TestNothingIsStoredWhenFrozenFullOrOffline(t *testing.T) {
	w, acme := online(t), apptest.Args{"symbol": "ACME"}
	w.Answer("/chart/ACME", 200, wave())
	w.MustRun(t, "orgs", "freeze", "local")
	w.Client.Refused(t, "market_get_ohlcv", acme, 402, "account_read_only")
	wantRequests(t, w, "", 0)
	w.MustRun(t, "orgs", "unfreeze", "local")
	w.MustRun(t, "orgs", "quota", "local", "stored_bytes=100")
	w.Client.Refused(t, "market_get_ohlcv", acme, 402, "quota_exceeded")
	wantStored(t, w, 0)

	offline := skilltest.New(t, "ASSAY_OFFLINE", "true")
	wantWords(t, offline.Client.Refused(t, "market_get_ohlcv", acme, 404, "not_found").Message, "Nothing is stored yet")
	offline.Client.Refused(t, "backtest_run", apptest.Args{"spec": apptest.Cross("ACME", 2, 5)}, 404, "not_found")
	wantRequests(t, offline, "", 0)
}

func TestAFetchedHistoryAgreesWithYahoosAdjustedClose(t *testing.T) {
	w := online(t)
	w.Replay(t, "/chart/AAPL", "yahoo/chart_AAPL_max.json.gz")
	reply := w.Client.Call(t, "market_get_ohlcv", apptest.Args{"symbol": "AAPL", "limit": 1})
	if got := reply.Number("bars.0.close"); math.Abs(got/0.10017844289541245-1) > 1e-4 || reply.Text("adjustment") != "actions" {
		t.Errorf("got %s", reply.Body)
	}
}
