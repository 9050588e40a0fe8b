package broker_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/getkin/kin-openapi/openapi3"

	"assay/internal/apptest"
	"assay/internal/testenv"
	"assay/internal/trading/broker"
	"assay/internal/trading/tradingtest"
)

// sampled is an adapter whose vendor answers with its own published samples, which no stand-in has had a hand in.
type sampled struct {
	broker.Broker
	t *testing.T
}

func withSamples(t *testing.T, vendor string, answer func(r *http.Request) []byte) sampled {
	world := tradingtest.New(t)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		world.Pass(2 * time.Second) // So no rate makes the test wait.
		_, _ = w.Write(answer(r))
	}))
	t.Cleanup(server.Close)
	d := world.Desk()
	return sampled{d.Vendors[vendor].Connect(broker.Connection{
		Secrets: broker.Secrets{APIKey: "key", APISecret: "secret", AccessToken: "token"}, URL: server.URL, Now: d.Now, Client: d.Client,
	}), t}
}

func sample(t *testing.T, path string) []byte {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Error(err)
	}
	return text
}

// reads returns a check that a result has some values, as expect does for a reply.
func (s sampled) reads(result any, err error) func(pairs ...any) {
	return func(pairs ...any) {
		s.t.Helper()
		if err != nil {
			s.t.Fatal(err)
		}
		expect(s.t, apptest.Reply{Body: encoded(s.t, result)}, pairs...)
	}
}

func TestKitesSamplesAreRead(t *testing.T) {
	t.Parallel()
	folder := testenv.Shared(t, "data/brokers/kite")
	s, ctx := withSamples(t, "kite", func(r *http.Request) []byte {
		if strings.Count(r.URL.Path, "/") == 2 && strings.HasPrefix(r.URL.Path, "/instruments/") {
			return sample(t, folder+"/instruments_all.csv")
		}
		return sample(t, folder+"/"+map[string]string{
			"/orders": "orders", "/orders/regular": "order_response", "/portfolio/holdings": "holdings", "/portfolio/positions": "positions", "/user/margins": "margins",
			"/quote": "quote", "/instruments/historical/1/minute": "historical_minute", "/margins/basket": "basket_margins", "/session/token": "generate_session",
		}[r.URL.Path]+".json")
	}), t.Context()
	share, day := broker.Instrument{Key: broker.Key{Symbol: "INFY", Exchange: "NSE"}, Spelling: "INFY", Token: "1"}, time.Date(2017, 12, 15, 0, 0, 0, 0, time.UTC)
	s.reads(s.Place(ctx, broker.Order{ID: "ord_0tzkc8xzejnh4h3qyjq8tdke", Instrument: share}))("broker_id", "151220000000000")
	s.reads(s.Orders(ctx, nil, true))("0.Status", "cancelled", "1.Filled", "1", "1.AveragePrice", "109.4", "3.Status", "rejected", "9.Filled", "150", "10", nil)
	s.reads(s.Positions(ctx))("1.Instrument.symbol", "SBIN", "1.Quantity", "16", "2.Instrument.multiplier", "1000", "2.Last", "161.05", "3", nil)
	s.reads(s.Funds(ctx))("available", "200386.75")
	s.reads(s.Instrument(ctx, "BANKNIFTY25JAN1823500CE", "NFO"))("broker_symbol", "BANKNIFTY18JAN23500CE", "lot_size", "40", "underlying.symbol", "BANKNIFTY")
	quotes, err := s.Quotes(ctx, []broker.Instrument{share})
	s.reads(quotes[share.Key], err)("ltp", "1412.95", "bid", nil, "prev_close", "1389.65", "time", "2021-06-08T10:15:56Z")
	s.reads(s.Depth(ctx, share))("asks.0.quantity", 5191)
	bars, err := s.Bars(ctx, share, "1m", day, day.AddDate(0, 0, 1))
	s.reads(args{"close": bars.Close, "date": bars.Date(0)}, err)("close.5", 1696.9, "date", "2017-12-15T09:15:00+05:30")
	margin, err := s.Broker.(broker.Marginer).Margin(ctx, nil)
	s.reads(args{"margin": margin}, err)("margin", "34786.73")
	if token, err := s.Broker.(broker.DailyLogin).Login(ctx, "request"); token == "" {
		t.Errorf("no session: %v", err)
	}
}

func TestAnOpenAlgoHostsSamplesAreRead(t *testing.T) {
	t.Parallel()
	folder := testenv.Shared(t, "data/brokers/openalgo")
	s, ctx := withSamples(t, "openalgo", func(r *http.Request) []byte {
		file := apptest.Reply{Body: sample(t, folder+r.URL.Path[strings.LastIndex(r.URL.Path, "/"):]+".json")}
		if file.Text("0.kind") == "response" {
			return encoded(t, file.Get("0.body"))
		}
		return encoded(t, file.Get("1.body"))
	}), t.Context()
	share, day := broker.Instrument{Key: broker.Key{Symbol: "TCS", Exchange: "NSE"}}, time.Date(2025, 4, 1, 0, 0, 0, 0, time.UTC)
	s.reads(s.Place(ctx, broker.Order{Instrument: share}))("broker_id", "250408000989443")
	s.reads(s.Orders(ctx, nil, true))("0.Status", "filled", "0.Filled", "1", "0.AveragePrice", "1180.1", "1.Status", "cancelled", "1.Filled", "0")
	s.reads(s.Positions(ctx))("0.Last", "1569.9", "2.Quantity", "5", "4.Quantity", "-104", "4.Product", "MIS", "5", nil)
	s.reads(s.Funds(ctx))("available", "320.66", "equity", "2763.48")
	s.reads(s.Instruments(ctx, "NFO"))("0.kind", "call", "0.strike", "25000", "0.expiry", "2026-08-25", "0.lot_size", "65")
	quotes, err := s.Quotes(ctx, []broker.Instrument{share})
	s.reads(quotes[share.Key], err)("ltp", "3162.9", "ask", nil, "prev_close", "3119.2")
	s.reads(s.Depth(ctx, share))("bids.4.price", 769.2)
	bars, err := s.Bars(ctx, share, "5m", day, day.AddDate(0, 0, 7))
	s.reads(args{"close": bars.Close, "date": bars.Date(2)}, err)("close.2", 775.15, "date", "2025-04-01T09:25:00+05:30")
	s.reads(s.Broker.(broker.HolidayLister).Holidays(ctx, "MCX", 2026))("0.description", "Republic Day", "1.date", "2026-08-15")
	margin, err := s.Broker.(broker.Marginer).Margin(ctx, nil)
	s.reads(args{"margin": margin}, err)("margin", "91555.76")
}

func TestAlpacasExamplesAreRead(t *testing.T) {
	t.Parallel()
	folder := testenv.Shared(t, "data/brokers/alpaca")
	var documents [2]*openapi3.T
	for i, name := range []string{"trading", "market-data"} {
		var err error
		if documents[i], err = openapi3.NewLoader().LoadFromData(sample(t, fmt.Sprintf("%s/%s-api.json", folder, name))); err != nil {
			t.Fatal(err)
		}
	}
	content := func(document int, path string) *openapi3.MediaType {
		return documents[document].Paths.Value(path).Get.Responses.Status(http.StatusOK).Value.Content["application/json"]
	}
	s, ctx := withSamples(t, "alpaca", func(r *http.Request) []byte {
		switch path := strings.Replace(r.URL.Path, "/us/", "/{loc}/", 1); {
		case r.URL.Query().Has("page_token"):
			return []byte("{}")
		case path == "/v2/account":
			return encoded(t, content(0, path).Example)
		case path == "/v2/positions":
			return encoded(t, []any{documents[0].Components.Schemas["Position"].Value.Extensions["x-examples"].(args)["example-1"]})
		case strings.HasPrefix(path, "/v2/orders/"):
			return encoded(t, content(0, "/v2/orders/{order_id}").Examples[strings.TrimPrefix(path, "/v2/orders/")].Value.Value)
		default:
			return encoded(t, content(1, path).Examples[path[strings.LastIndex(path, "/")+1:]].Value.Value)
		}
	}), t.Context()
	s.reads(s.Orders(ctx, []broker.Order{{ID: "a", BrokerID: "Equity"}, {ID: "b", BrokerID: "Crypto"}}, false))("0.instrument.kind", "equity", "0.Status", "new", "1.instrument.exchange", "CRYPTO")
	s.reads(s.Orders(ctx, []broker.Order{{ID: "c", BrokerID: "Options"}}, false))("0.instrument.multiplier", "100")
	s.reads(s.Positions(ctx))("0.Instrument.symbol", "AAPL", "0.Quantity", "5", "0.Last", "120")
	s.reads(s.Funds(ctx))("cash", "122086.5", "equity", "123346.11", "available", "245432.61")
	share, coin := broker.Instrument{Key: broker.Key{Symbol: "AAPL", Exchange: broker.US}, Kind: broker.Equity}, broker.Instrument{Key: broker.Key{Symbol: "BTC/USD"}, Kind: broker.Crypto}
	option, _ := broker.ListedOption("AAPL240426C00162500")
	quotes, err := s.Quotes(ctx, []broker.Instrument{share, coin, option})
	s.reads([]broker.Quote{quotes[share.Key], quotes[coin.Key], quotes[option.Key]}, err)("0.ltp", "172.61", "0.prev_close", "173.19", "1.bid", "31741", "2.ask", "4.3")
	s.reads(s.Depth(ctx, coin))("bids.0.quantity", 0.1902)
	day := time.Date(2022, 1, 3, 0, 0, 0, 0, time.UTC)
	bars, err := s.Bars(ctx, share, "1d", day, day.AddDate(0, 0, 1))
	s.reads(bars.Close, err)("0", 178.21)
}
