package catalogue_test

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"assay/internal/research/skill/skilltest"
)

func TestDailyBarsFromYahoo(t *testing.T) {
	w := skilltest.New(t, "ASSAY_PROVIDER_TIINGO_KEY", "")
	w.Replay(t, "/chart/AAPL", "yahoo/chart_AAPL_max.json.gz")
	result := w.Run(t, "market.daily_bars", args{"symbol": "aapl", "start": "2020-08-01"})
	sent := w.Expect(t, "/v8/finance/chart/AAPL", "interval", "1d", "events", "div,splits", "period1", "1596153600")
	if !strings.HasPrefix(sent.Header.Get("User-Agent"), "Mozilla/") {
		t.Errorf("User-Agent = %q", sent.Header.Get("User-Agent"))
	}
	result.Has(t, args{"date": "2020-08-31", "symbol": "AAPL", "close": 129.0399932861328, "volume": 225702700, "split": 4})
	result.Has(t, args{"date": "2020-08-07", "dividend": 0.205, "split": nil})
	result.Has(t, args{"date": "2022-07-15", "close": 150.1699981689453, "adj_close": 150.1699981689453})

	w.Replay(t, "/chart/OCDO.L", "yahoo/chart_pence.json")
	result = w.Run(t, "market.daily_bars", args{"symbol": "OCDO.L"})
	result.Has(t, args{"date": "2020-01-02", "open": 12.795, "close": 12.595, "volume": 728520})
	if result.Text("meta.currency") != "GBP" {
		t.Errorf("meta = %v", result.Get("meta"))
	}
	w.Replay(t, "/chart/BRK-B", "yahoo/chart_SPY.json")
	w.Run(t, "market.daily_bars", args{"symbol": "BRK.B"})

	for symbol, want := range map[string][3]string{
		"VFINX": {"chart_fund_VFINX.json", "provider_reply_unreadable", "3mo"},
		"GME":   {"chart_GME_60m.json", "provider_reply_unreadable", "not daily"},
	} {
		w.Replay(t, "/chart/"+symbol, "yahoo/"+want[0])
		w.Fails(t, "market.daily_bars", args{"symbol": symbol, "provider": "yahoo"}, want[1], "Yahoo", want[2])
	}
	w.Answer("/chart/GONE", 404, skilltest.Recording(t, "yahoo/error_404_chart.json"))
	w.Fails(t, "market.daily_bars", args{"symbol": "GONE"}, "not_found", "delisted", "Nasdaq")

	// Before the split, Apple traded at four times the price and paid four times the dividend.
	w.Client.Call(t, "session_context", args{"as_of": "2020-08-28"})
	result = w.Run(t, "market.daily_bars", args{"symbol": "AAPL", "start": "2020-08-01"})
	result.Has(t, args{"date": "2020-08-07", "dividend": 0.82})
	result.Has(t, args{"date": "2020-08-28", "close": 499.2300109863281, "adj_close": 499.2300109863281, "volume": 46907500})
	if len(result.Rows) != 20 {
		t.Errorf("%d rows", len(result.Rows))
	}
}

func TestDailyBarsFromTiingoAndNasdaq(t *testing.T) {
	w := skilltest.New(t)
	w.Replay(t, "/tiingo/daily/GOOGL/prices", "tiingo/prices.json")
	w.Run(t, "market.daily_bars", args{"symbol": "GOOGL", "start": "2015-01-01"}).
		Has(t, args{"date": "2015-01-05", "open": 527.15, "close": 519.46, "adj_close": 519.46, "volume": 2059119, "dividend": nil})
	if got := w.Expect(t, "/GOOGL/prices", "startDate", "2015-01-01").Header.Get("Authorization"); got != "Token "+skilltest.Key {
		t.Errorf("Authorization = %q", got)
	}

	w.Answer("/chart/CAPR", 429, "Too Many Requests")
	recording := skilltest.Recording(t, "nasdaq/historical.json")
	w.Handle("/api/quote/CAPR/historical", func(out http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Get("assetclass") == "etf" {
			fmt.Fprint(out, recording)
		} else {
			fmt.Fprint(out, `{"data":null,"status":{"rCode":400,"bCodeMessage":[{"code":1001,"errorMessage":"Symbol not exists."}]}}`)
		}
	})
	w.Advance(max(0, time.Until(time.Date(2026, 8, 20, 0, 0, 0, 0, time.UTC))))
	result := w.Run(t, "market.daily_bars", args{"symbol": "CAPR", "start": "2026-08-01"})
	w.Expect(t, "/CAPR/historical", "fromdate", "2026-08-01", "limit", "9999")
	result.Has(t, args{"date": "2026-08-14", "open": 7.66, "close": 6.65, "volume": 66333880, "adj_close": nil})
	if body := string(result.Body); result.Rows[0]["date"] != "2026-08-03" || !strings.Contains(body, "lack dividends") || !strings.Contains(body, "429") {
		t.Errorf("got %s", body)
	}
}

func TestIntradayBarsActionsAndFutures(t *testing.T) {
	w := skilltest.New(t)
	w.Replay(t, "/chart/GME", "yahoo/chart_GME_60m.json")
	result := w.Run(t, "market.intraday_bars", args{"symbol": "GME"})
	w.Expect(t, "/chart/GME", "interval", "60m", "includePrePost", "false")
	result.Has(t, args{"date": "2021-12-01T09:30:00-05:00", "open": 49.75, "volume": 290211})
	if last := result.Rows[len(result.Rows)-1]["date"]; last != "2022-09-02T15:30:00-04:00" {
		t.Errorf("the closing trade was taken for a bar: %v", last)
	}
	w.Replay(t, "/chart/NONE", "yahoo/chart_empty.json")
	w.Fails(t, "market.intraday_bars", args{"symbol": "NONE", "interval": "1m"}, "not_found", "Yahoo", "no rows")

	w.Replay(t, "/chart/AAPL", "yahoo/chart_AAPL_max.json.gz")
	result = w.Run(t, "market.corporate_actions", args{"symbol": "AAPL"})
	w.Expect(t, "/chart/AAPL", "events", "div,splits,capitalGains")
	result.Has(t, args{"date": "2014-06-09", "type": "split", "value": 7})
	result.Has(t, args{"date": "2020-08-07", "type": "dividend", "value": 0.82})
	result.Has(t, args{"date": "2020-11-06", "type": "dividend", "value": 0.205})

	w.Replay(t, "/chart/ES=F", "yahoo/chart_ES_future.json.gz")
	result = w.Run(t, "futures.bars", args{"symbol": "ES"})
	w.Expect(t, "/chart/ES=F", "interval", "1d")
	result.Has(t, args{"date": "2000-09-18", "symbol": "ES=F", "open": 1485.25, "close": 1467.5, "volume": 104794})
	result.Has(t, args{"date": "2022-10-21", "close": 3764})

	w.Client.Call(t, "session_context", args{"as_of": "2021-12-01"})
	result = w.Run(t, "market.intraday_bars", args{"symbol": "GME"})
	if result.Has(t, args{"date": "2021-12-01T09:30:00-05:00", "open": 199}); len(result.Rows) != 7 {
		t.Errorf("%d bars by the as_of", len(result.Rows))
	}
}

func TestCryptoBars(t *testing.T) {
	w := skilltest.New(t)
	w.Replay(t, "/0/public/OHLC", "kraken/ohlc.json")
	result := w.Run(t, "crypto.bars", args{"symbol": "BTCUSDT", "interval": "1m"})
	w.Expect(t, "/OHLC", "pair", "XBTUSDT", "interval", "1")
	result.Has(t, args{"date": "2025-11-10T12:20:00Z", "symbol": "BTC-USDT", "open": 106038.1, "high": 106044.3, "close": 106040.1, "volume": 0.08317981})
	if last := result.Rows[len(result.Rows)-1]["date"]; last != "2025-11-11T00:16:00Z" {
		t.Errorf("the forming candle was kept: %v", last)
	}

	long := args{"symbol": "BTC/EUR", "start": "2020-01-01", "end": "2020-12-31"}
	w.Replay(t, "/products/BTC-EUR/candles", "coinbase/candles.json")
	result = w.Run(t, "crypto.bars", long)
	w.Expect(t, "/candles", "granularity", "86400", "start", "2020-10-27T00:00:00Z", "end", "2020-12-31T00:00:00Z")
	result.Has(t, args{"date": "2020-10-16", "open": 9828.84, "high": 9860, "low": 9588, "close": 9672.41})
	if len(w.Sent("/candles")) != 2 || result.Rows[0]["date"] != "2020-01-01" || !strings.Contains(string(result.Body), "latest 720") {
		t.Errorf("got %s", result.Body)
	}
	long["provider"] = "kraken"
	w.Fails(t, "crypto.bars", long, "not_found", "Kraken", "latest 720", "coinbase")

	w.Replay(t, "/api/v3/klines", "binance/klines.json")
	w.Run(t, "crypto.bars", args{"symbol": "BTC-USDT", "start": "2021-05-11", "provider": "binance"}).
		Has(t, args{"date": "2021-05-11", "open": 55816.14, "high": 56862.43, "low": 54370, "close": 56670.02, "volume": 64329.54055})
	w.Expect(t, "/klines", "symbol", "BTCUSDT", "interval", "1d", "startTime", "1620691200000")

	w.Answer("/OHLC", 200, `{"error":["EQuery:Unknown asset pair"]}`)
	w.Answer("/klines", 451, `{"code":0,"msg":"Service unavailable from a restricted location"}`)
	w.Fails(t, "crypto.bars", args{"symbol": "NONE"}, "provider_denied", "Unknown asset pair", "Coinbase", "restricted location")
}

func TestBinanceIsPaged(t *testing.T) {
	w := skilltest.New(t)
	w.Handle("/klines", func(out http.ResponseWriter, r *http.Request) {
		const day = 86_400_000
		from, _ := strconv.ParseInt(r.URL.Query().Get("startTime"), 10, 64)
		to, _ := strconv.ParseInt(r.URL.Query().Get("endTime"), 10, 64)
		var candles []string
		for at := (from + day - 1) / day * day; at <= to && len(candles) < 1000; at += day {
			candles = append(candles, fmt.Sprintf(`[%d,"2","4","1","3","5"]`, at))
		}
		fmt.Fprintf(out, "[%s]", strings.Join(candles, ","))
	})
	result := w.Run(t, "crypto.bars", args{"symbol": "ETHUSDT", "start": "2018-01-01", "end": "2023-12-31", "provider": "binance"})
	if len(result.Rows) != 2191 || len(w.Sent("/klines")) != 3 {
		t.Errorf("%d candles in %d requests", len(result.Rows), len(w.Sent("/klines")))
	}
}
