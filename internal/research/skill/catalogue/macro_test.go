package catalogue_test

import (
	"archive/zip"
	"io"
	"net/http"
	"os"
	"strings"
	"testing"

	"assay/internal/research/skill/skilltest"
	"assay/internal/testenv"
)

// wantBodyParts requires a request to have been a POST whose body has some parts.
func wantBodyParts(t *testing.T, request skilltest.Request, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if request.Method != http.MethodPost || !strings.Contains(request.Body, part) {
			t.Errorf("%s %s lacks %s", request.Method, request.Body, part)
		}
	}
}

func TestMacroLaborPrices(t *testing.T) {
	const path = "/publicAPI/v2/timeseries/data/"
	w := skilltest.New(t)
	w.Replay(t, path, "bls/timeseries.json")
	flour := w.Run(t, "macro.labor_prices", args{"series": "APU0000701111", "start_year": 2022, "end_year": 2022})
	wantBodyParts(t, w.Expect(t, path), `"seriesid":["APU0000701111"]`, `"startyear":2022`, `"registrationkey":"`+skilltest.Key+`"`)
	flour.Has(t, args{"date": "2022-12-01", "value": 0.522})

	w.Run(t, "macro.labor_prices", args{"series": "cpi", "start_year": 2000, "end_year": 2012})
	wantBodyParts(t, w.Expect(t, path), `"startyear":2010`, `"endyear":2012`)

	w.Answer(path, 200, `{"status": "REQUEST_SUCCEEDED", "Results": {"series": [{"data": [{"year": "2021", "period": "M13", "value": "5.3"},
		{"year": "2021", "period": "M12", "value": "3.9"}, {"year": "2021", "period": "M11", "value": "-"}]}]}}`)
	jobless := w.Run(t, "macro.labor_prices", args{})
	wantRowCount(t, jobless, 2)
	jobless.Has(t, args{"date": "2021-12-01", "value": 0.039, "unit": "fraction"})

	w.Answer(path, 200, `{"status": "REQUEST_NOT_PROCESSED", "message": ["The daily threshold has been reached."]}`)
	w.Fails(t, "macro.labor_prices", args{"series": "ppi"}, "provider_rate_limited", "Labor Statistics", "threshold")
}

func TestMacroCountryIndicator(t *testing.T) {
	w := skilltest.New(t)
	w.Replay(t, "/v2/country", "worldbank/countries.json")
	w.Replay(t, "/country/FRA/indicator/NY.GDP.MKTP.CD", "worldbank/indicator_FRA_gdp.json")
	france := w.Run(t, "macro.country_indicator", args{"countries": []string{"france", "FR"}, "end_year": 2023})
	w.Expect(t, "/NY.GDP.MKTP.CD", "format", "json", "date", "1960:2023")
	wantRowCount(t, france, 63)
	france.Has(t, args{"date": "2022-01-01", "code": "FRA", "value": 2779092236505.85})

	pages := map[string]string{"": skilltest.Recording(t, "worldbank/indicator_all_inflation_page1.json.gz"), "2": `[{"page": 2, "pages": 2, "total": 1},
		[{"indicator": {"value": "Inflation (%)"}, "country": {"id": "ZW", "value": "Zimbabwe"}, "date": "2020", "value": 500}]]`}
	w.Handle("/country/all/indicator/FP.CPI.TOTL.ZG", func(out http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(out, pages[r.URL.Query().Get("page")])
	})
	all := w.Run(t, "macro.country_indicator", args{"indicator": "inflation"})
	all.Has(t, args{"date": "2022-01-01", "code": "FRA", "value": 0.0522236748369735})
	all.Has(t, args{"code": "ZWE", "value": 5})
	for _, row := range all.Rows {
		if row["code"] == "EMU" {
			t.Fatalf("a region is among the countries: %v", row)
		}
	}

	w.Answer("/NOPE", 200, `[{"message": [{"id": "120", "key": "Invalid value", "value": "Not valid"}]}]`)
	w.Fails(t, "macro.country_indicator", args{"indicator": "nope"}, "not_found", "World Bank", "Invalid value")
}

func TestRatesYieldCurve(t *testing.T) {
	w := skilltest.New(t)
	w.Replay(t, "/2024/all", "treasury/par_yields_2024.csv")
	w.Answer("/2025/all", 200, "Date,\"1 Mo\",\"30 Yr\"\n01/03/2025,4.5,\n")
	curve := w.Run(t, "rates.yield_curve", args{"start": "2024-12-31", "end": "2025-01-03"})
	w.Expect(t, "/2025/all", "type", "daily_treasury_yield_curve", "field_tdr_date_value", "2025", "_format", "csv")
	wantRowCount(t, curve, 14)
	curve.Has(t, args{"date": "2024-12-31", "tenor": "10y", "years": 10, "yield": 0.0458})
	if last := curve.Rows[13]; last["date"] != "2025-01-03" {
		t.Errorf("the last row is %v", last)
	}

	w.Replay(t, "/2026/all", "treasury/par_yields_2026.csv")
	w.Run(t, "rates.yield_curve", args{"end": "2026-08-05"}).Has(t, args{"date": "2026-08-05", "tenor": "1.5m", "years": 0.125, "yield": 0.0379})
}

func TestRatesOvernight(t *testing.T) {
	w := skilltest.New(t)
	w.Replay(t, "/rates/secured/sofr/search.json", "nyfed/sofr.json")
	w.Replay(t, "/rates/unsecured/effr/search.json", "nyfed/effr.json")
	w.Run(t, "rates.overnight", args{"start": "2026-08-01"}).Has(t, args{"date": "2026-08-05", "rate": 0.0364, "volume": 2989e9})
	w.Expect(t, "/sofr/search.json", "startDate", "2026-08-01")

	w.Client.Call(t, "session_context", args{"as_of": "2026-08-05"})
	known := w.Run(t, "rates.overnight", args{"rate": "effr"})
	wantRowCount(t, known, 1)
	known.Has(t, args{"date": "2026-08-04", "rate": 0.0363, "target_high": 0.0375})
}

func TestRatesDebtCost(t *testing.T) {
	w := skilltest.New(t)
	pages := map[string]string{"1": skilltest.Recording(t, "treasury/avg_interest_rates.json"), "2": `{"links": {"next": null},
		"data": [{"record_date": "2001-01-31", "security_desc": "Treasury Bills", "avg_interest_rate_amt": "null"}]}`}
	w.Handle("/avg_interest_rates", func(out http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(out, pages[r.URL.Query().Get("page[number]")])
	})
	bills := w.Run(t, "rates.debt_cost", args{"security": "Treasury Bills", "start": "2001-01-01"})
	w.Expect(t, "/avg_interest_rates", "filter", "security_desc:eq:Treasury Bills,record_date:gte:2001-01-01")
	bills.Has(t, args{"date": "2022-06-30", "rate": 0.01073})
	bills.Has(t, args{"date": "2001-01-31", "rate": nil})
}

func TestFXRatesAreQuotePerBaseFromEitherBank(t *testing.T) {
	w := skilltest.New(t)
	w.Replay(t, ".EUR.SP00.A", "ecb/exr.csv")
	w.Replay(t, "/FX_RATES_DAILY/json", "boc/fx_rates.json")
	w.Run(t, "fx.rates", args{"start": "2026-02-17"}).Has(t, args{"date": "2026-02-17", "base": "EUR", "quote": "USD", "rate": 1.1826})
	w.Run(t, "fx.rates", args{"base": "usd", "quote": "jpy", "start": "2026-02-17"}).Has(t, args{"date": "2026-02-17", "rate": 181.06 / 1.1826})
	w.Expect(t, "/EXR/D.USD+JPY.EUR.SP00.A", "format", "csvdata", "startPeriod", "2026-02-17")

	w.Run(t, "fx.rates", args{"base": "USD", "quote": "CAD", "provider": "boc"}).Has(t, args{"date": "2026-03-12", "rate": 1.3617})
	// The ECB has no Peruvian sol.
	w.Run(t, "fx.rates", args{"base": "USD", "quote": "PEN", "start": "2026-03-12"}).Has(t, args{"date": "2026-03-12", "rate": 1.3617 / 0.3956})
	w.Expect(t, "/FX_RATES_DAILY/json", "start_date", "2026-03-12")
}

func TestFactorsReturns(t *testing.T) {
	w := skilltest.New(t)
	w.Replay(t, "/F-F_Research_Data_Factors_CSV.zip", "french/factors_monthly.zip")
	monthly := w.Run(t, "factors.returns", args{})
	wantRowCount(t, monthly, 1151)
	monthly.Has(t, args{"date": "1926-07-31", "mkt_rf": 0.0296, "smb": -0.0238, "hml": -0.0273, "rf": 0.0022})
	monthly.Has(t, args{"date": "2022-02-28", "mkt_rf": -0.0229})

	table, err := os.ReadFile(testenv.Shared(t, "data/prices/factors/F-F_Research_Data_Factors_daily.CSV"))
	if err != nil {
		t.Fatal(err)
	}
	w.Handle("/F-F_Research_Data_Factors_daily_CSV.zip", func(out http.ResponseWriter, _ *http.Request) {
		// A broken archive fails the run.
		archive := zip.NewWriter(out)
		file, _ := archive.Create("daily.CSV")
		_, _ = file.Write(table)
		_ = archive.Close()
	})
	daily := w.Run(t, "factors.returns", args{"frequency": "daily", "start": "2023-11-30"})
	wantRowCount(t, daily, 1)
	daily.Has(t, args{"date": "2023-11-30", "mkt_rf": 0.0035, "rf": 0.00021})
}

func TestNewsSearch(t *testing.T) {
	w := skilltest.New(t)
	w.Replay(t, "/rss/search", "news/google_search.rss")
	w.Run(t, "news.search", args{"query": "Apple"}).Has(t, args{"published": "2022-10-24T17:02:08Z", "title": "macOS Ventura is now available", "source": "Apple"})

	w.Client.Call(t, "session_context", args{"as_of": "2022-10-24"})
	newest := w.Run(t, "news.search", args{"query": "Apple"}).Rows[0]
	w.Expect(t, "/rss/search", "q", "Apple before:2022-10-25")
	if published, _ := newest["published"].(string); !strings.HasPrefix(published, "2022-10-24") {
		t.Errorf("the newest headline is %v", newest)
	}
}
