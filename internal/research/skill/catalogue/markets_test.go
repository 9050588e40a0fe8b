package catalogue_test

import (
	"testing"

	"assay/internal/research/skill/skilltest"
)

func TestMarketCompanyAndCryptoSkills(t *testing.T) {
	const summary, aapl = "yahoo/summary_all.json.gz", "/v10/finance/quoteSummary/AAPL"
	apple := args{"symbol": "aapl"}
	for _, c := range []struct {
		skill, path, recording string
		input, row             args
		sent                   []string
	}{
		{"market.quote", "/v7/finance/quote", "yahoo/quote.json", args{"symbols": []string{"aapl", "BABA"}},
			args{"symbol": "AAPL", "price": 244.6, "change": 0.012710667, "time": "2025-02-14T21:00:00Z"}, []string{"symbols", "AAPL,BABA", "crumb", "crumb1"}},
		{"market.quote", "/api/v1/quote", "finnhub/quote.json", args{"symbols": "AAPL", "provider": "finnhub"},
			args{"price": 146.36, "change": -0.025501}, []string{"symbol", "AAPL", "token", skilltest.Key}},
		{"market.symbol_search", "/v1/finance/search", "yahoo/search.json", args{"query": "Apple & Co"},
			args{"symbol": "AAPL", "name": "Apple Inc.", "exchange": "NASDAQ"}, []string{"q", "Apple & Co"}},
		{"market.index_members", "/data/constituents.csv", "../filings/office/sp500-financials.csv", nil, args{"symbol": "BRK-B"}, nil},
		{"market.movers", "/screener/predefined/saved", "yahoo/screener_gainers.json", args{"count": 5},
			args{"price": 28, "market_cap": 11279519744}, []string{"scrIds", "day_gainers", "count", "5"}},
		{"market.trending", "/trending/US", "yahoo/trending.json", nil, args{"symbol": "BTC-USD", "rank": 1}, []string{"count", "20"}},
		{"market.holidays", "/v1/marketstatus/upcoming", "polygon/holidays.json", nil, args{"date": "2022-06-20", "exchange": "NYSE", "status": "closed"}, nil},
		{"company.profile", aapl, summary, apple, args{"name": "Apple Inc.", "employees": 150000, "sector": "Technology"}, []string{"modules", "assetProfile,price"}},
		{"company.key_stats", aapl, summary, apple,
			args{"market_cap": 3688676720640, "dividend_yield": 0.0041, "debt_to_equity": 1.45, "float_shares": 14998187904}, []string{"formatted", "false"}},
		{"company.peers", "/stock/peers", "finnhub/peers.json", args{"symbol": "TSLA"}, args{"symbol": "RIVN"}, []string{"symbol", "TSLA"}},
		{"company.earnings_surprises", "/query", "alphavantage/earnings.json", args{"symbol": "TSLA"},
			args{"date": "2022-04-20", "eps": 3.22, "eps_expected": 2.26, "surprise": 0.424779}, []string{"function", "EARNINGS", "apikey", skilltest.Key}},
		{"company.estimates", aapl, summary, apple, args{"period": "0q", "eps": 1.60796, "revenue": 94076168920, "analysts": 27}, []string{"modules", "earningsTrend"}},
		{"company.analyst_ratings", aapl, summary, apple, args{"date": "2025-01-31", "firm": "Citigroup", "action": "maintain", "rating": "Buy"}, []string{"crumb", "crumb1"}},
		{"company.holders", aapl, summary, apple,
			args{"holder": "Vanguard Group Inc", "shares": 1395785512, "share_of_company": 0.0929, "date": "2024-12-31"}, []string{"crumb", "crumb1"}},
		{"calendar.earnings", aapl, summary, apple, args{"date": "2025-04-30", "latest_date": "2025-05-05", "status": "estimated"}, []string{"modules", "calendarEvents"}},
		{"fund.profile", "/quoteSummary/QQQ", "yahoo/fund_profile_QQQ.json", args{"symbol": "QQQ"}, args{"family": "Invesco", "expense_ratio": 0.002}, []string{"crumb", "crumb1"}},
		{"calendar.dividends", "/api/calendar/dividends", "nasdaq/dividend_calendar.json", args{"start": "2022-01-10", "days": 2},
			args{"symbol": "FOF", "ex_date": "2022-01-11", "amount": 0.087, "payment_date": "2022-01-31"}, []string{"date", "2022-01-11"}},
		{"calendar.ipos", "/calendar/ipo", "finnhub/ipo_calendar.json", args{"start": "2021-12-01", "end": "2021-12-02"},
			args{"symbol": "UTAAU", "price_low": 10, "value": 200000000}, []string{"from", "2021-12-01", "to", "2021-12-02"}},
		{"calendar.economic", "/calendar/economicevents", "nasdaq/economic_calendar.json", args{"start": "2022-10-20", "days": 1},
			args{"date": "2022-10-20", "country": "Switzerland", "actual": "4.003B", "consensus": nil}, []string{"date", "2022-10-20"}},
		{"calendar.economic", "/fred/releases/dates", "fred/releases_dates.json", args{"start": "2024-11-01", "provider": "fred"},
			args{"date": "2024-11-03", "event": "FOMC Press Release"}, []string{"realtime_end", "2024-11-07", "offset", "1000"}},
		{"options.chain", "/options/_RUT.json", "cboe/options_RUT.json.gz", args{"symbol": "^RUT", "expiry": "2023-10-20"},
			args{"contract": "RUT231020C01000000", "type": "call", "strike": 1000, "bid": 809.5, "iv": nil, "underlying_price": 1806.1193}, nil},
		{"options.chain", "/finance/options/AAPL", "yahoo/options.json", args{"symbol": "AAPL", "expiry": "2025-02-28"},
			args{"contract": "AAPL250228P00100000", "type": "put", "expiry": "2025-02-28", "iv": 0.500005}, []string{"date", "1740700800"}},
		{"options.put_call", "/market_statistics/daily/", "cboe/daily_statistics.html.gz", args{"date": "2026-06-08"},
			args{"date": "2026-06-08", "market": "equity", "ratio": 0.52}, []string{"dt", "2026-06-08"}},
		{"options.vix", "/VIX_History.csv", "cboe/VIX_History.csv.gz", nil, args{"date": "2023-08-25", "close": 15.68}, nil},
		{"futures.positioning", "/resource/jun7-fc8e.json", "cftc/cot_legacy_combined.json", args{"market": "russell", "start": "2024-08-01", "end": "2024-08-31"},
			args{"date": "2024-08-20", "code": "239747", "speculators_spread": 258, "speculators_net": -5459},
			[]string{"$where", "(upper(market_and_exchange_names) like '%RUSSELL%' OR cftc_contract_market_code = 'RUSSELL') " +
				"AND report_date_as_yyyy_mm_dd between '2024-08-01' and '2024-08-31'"}},
		{"crypto.order_book", "/products/ETH-USDT/book", "coinbase/book.json", args{"symbol": "eth/usdt"}, args{"side": "bid", "price": 1124.64, "size": 0.399}, []string{"level", "2"}},
		{"crypto.markets", "/coins/markets", "coingecko/markets.json", args{"count": 20},
			args{"id": "ticoex-token", "symbol": "TICO-USD", "change_24h": 0.0032173}, []string{"per_page", "20", "vs_currency", "usd"}},
		{"crypto.global", "/api/v3/global", "coingecko/global.json", nil, args{"market_cap": 2114966447287.8857, "bitcoin_share": 0.39437194139609666}, nil},
		{"crypto.funding", "/derivatives", "coingecko/derivatives.json.gz", args{"coin": "btc"},
			args{"exchange": "Binance (Futures)", "contract": "BTCUSDT", "funding_rate": 0.0001, "open_interest": 3560662859.04}, nil},
		{"crypto.treasuries", "/public_treasury/bitcoin", "coingecko/public_treasury.json", nil, args{"listing": "NASDAQ:MSTR", "coins": 121044, "share_of_supply": 0.00576}, nil},
		{"crypto.defi_tvl", "/protocols", "defillama/protocols.json", args{"chain": "polygon"}, args{"protocol": "Curve", "chain": "Polygon", "tvl": 289910021.99}, nil},
		{"crypto.onchain", "/charts/n-transactions", "blockchaininfo/transactions.json", nil, args{"date": "2009-01-17", "value": 109}, []string{"timespan", "all"}},
	} {
		t.Run(c.skill, func(t *testing.T) {
			w := skilltest.New(t)
			w.Answer("/v1/test/getcrumb", 200, "crumb1")
			w.Replay(t, c.path, c.recording)
			w.Run(t, c.skill, c.input).Has(t, c.row)
			w.Expect(t, c.path, c.sent...)

			// The same request, answered in another shape, must not pass for data.
			w = skilltest.New(t)
			w.Answer(c.path, 200, `{"renamed": [{"x": 1}]}`)
			if reply := w.Client.Call(t, "run_skill", args{"skill_id": c.skill, "input": c.input}); reply.Text("error.type") != "provider_reply_unreadable" {
				t.Errorf("a changed shape gave %.400s", reply.Body)
			}
		})
	}
}

func TestQuotesInPenceArePoundsAndUnknownSymbolsAreNamed(t *testing.T) {
	w := skilltest.New(t)
	w.Answer("/v7/finance/quote", 200, `{"quoteResponse": {"result": [{"symbol": "X.L", "currency": "GBp", "regularMarketPrice": 433.1, "bid": 0}]}}`)
	result := w.Run(t, "market.quote", args{"symbols": []string{"X.L", "NONE"}})
	if result.Has(t, args{"price": 4.331, "currency": "GBP", "bid": nil}); result.Text("notes.0") != "No quote for NONE." {
		t.Errorf("%s", result.Body)
	}
	w.Answer("/stock/peers", 200, "[]")
	w.Fails(t, "company.peers", args{"symbol": "NONE"}, "not_found", "Finnhub")
}

func TestErrorsInProvidersOwnWords(t *testing.T) {
	w := skilltest.New(t)
	w.Replay(t, "/query", "alphavantage/error_rate_limit.json")
	w.Fails(t, "company.earnings_surprises", args{"symbol": "A"}, "provider_rate_limited", "Alpha Vantage")
	w.Replay(t, "/query", "alphavantage/error_premium.json")
	w.Fails(t, "company.earnings_surprises", args{"symbol": "B"}, "provider_denied", "premium")
	w.Answer("/marketstatus/upcoming", 429, skilltest.Recording(t, "polygon/error_429.json"))
	w.Fails(t, "market.holidays", nil, "provider_rate_limited", "maximum requests")
	w.Answer("/stock/peers", 401, skilltest.Recording(t, "finnhub/error_401.json"))
	w.Fails(t, "company.peers", args{"symbol": "A"}, "provider_denied", "Invalid API key", "ASSAY_PROVIDER_FINNHUB_KEY")
	w.Answer("/quoteSummary/ADH", 404, skilltest.Recording(t, "yahoo/error_404_summary.json"))
	w.Fails(t, "company.profile", args{"symbol": "ADH"}, "not_found", "Yahoo")
}
