package fundamental_test

import (
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"assay/examples"
	"assay/internal/apptest"
	"assay/internal/research/skill/skilltest"
)

type args = apptest.Args

// weekdays returns a price file with a bar on each weekday of some years, and on the days around them.
func weekdays(first, last int, price func(day string) float64) string {
	text := "date,open,high,low,close,volume\n"
	for day := time.Date(first, 1, 1, 0, 0, 0, 0, time.UTC); day.Year() <= last; day = day.AddDate(0, 0, 1) {
		if date := day.Format(time.DateOnly); day.Weekday()%6 != 0 {
			text += fmt.Sprintf("%s,%[2]g,%[2]g,%[2]g,%[2]g,1000000\n", date, price(date))
		}
	}
	return text
}

func flat(string) float64 { return 100 }

// file connects rows of line, start, end, value, unit and filing day.
func file(t *testing.T, c *apptest.Client, ticker string, rows ...string) string {
	t.Helper()
	text := "ticker,line,start,end,value,unit,filed\n" + ticker + "," + strings.Join(rows, "\n"+ticker+",")
	return c.Call(t, "doc_connect", args{"text": text}).Text("document_id")
}

// seen returns each value that a formula takes for a symbol, from the day on which it first has it.
func seen(t *testing.T, c *apptest.Client, symbol, formula string) string {
	t.Helper()
	run := c.Call(t, "run_skill", args{"skill_id": "analytics.indicators", "input": args{"symbols": []string{symbol}, "last": 5000, "formulas": []string{"x = " + formula}}})
	if run.Text("state") != "succeeded" {
		t.Fatalf("%s: %s", formula, run.Body)
	}
	var page struct {
		Rows []struct {
			Date string
			X    *float64
		}
	}
	c.Call(t, "get_run", args{"run_id": run.Text("run_id"), "limit": 10000}).Into(t, &page)
	var steps []string
	last := "none"
	for _, row := range page.Rows {
		now := "none"
		if row.X != nil {
			now = fmt.Sprintf("%.6g", *row.X)
		}
		if now != last {
			steps, last = append(steps, row.Date+" "+now), now
		}
	}
	return strings.Join(steps, ", ")
}

func TestFactsCountFromTheDayAfterTheirFiling(t *testing.T) {
	apptest.EachDatabase(t, func(t *testing.T, app *apptest.App) {
		c := app.As(t, "acme")
		c.Call(t, "import_bars", args{"symbol": "LAMP", "text": weekdays(2022, 2024, flat)})
		file(t, c, "LAMP",
			"revenue,2021-01-01,2021-12-31,400,USD,2022-02-10", "revenue,2021-01-01,2021-03-31,90,USD,2022-05-02", "revenue,2022-01-01,2022-03-31,100,USD,2022-05-02",
			"revenue,2022-01-01,2022-06-30,210,USD,2022-08-01", "revenue,2022-01-01,2022-09-30,330,USD,2022-11-01", "revenue,2022-01-01,2022-12-31,460,USD,2023-02-10",
			"revenue,2022-01-01,2022-12-31,450,USD,2023-06-01", "gross_profit,2022-01-01,2022-12-31,225,USD,2023-02-10",
			"total_assets,,2022-09-30,700,USD,2022-11-01", "total_assets,,2022-12-31,800,USD,2023-02-10")
		for formula, want := range map[string]string{
			`fact("revenue")`:                  "2022-02-11 400, 2023-02-13 460, 2023-06-02 450",
			`fact("Net sales", "annual", 1)`:   "2023-02-13 400",
			`fact("revenue", "quarter")`:       "2022-05-03 100, 2022-08-02 110, 2022-11-02 120, 2023-02-13 130, 2023-06-02 120",
			`fact("revenue", "quarter", 4)`:    "2022-05-03 90, 2022-08-02 none",
			`fact("revenue", "ttm")`:           "2022-02-11 400, 2022-05-03 410, 2023-02-13 460, 2023-06-02 450",
			`fact("gross_margin")`:             "2023-02-13 0.48913, 2023-06-02 0.5",
			`fact("total_assets")`:             "2023-02-13 800",
			`fact("total_assets", "quarter")`:  "2022-11-02 700, 2023-02-13 800",
			`of("LAMP", fact("gross_profit"))`: "2023-02-13 225",
		} {
			if got := seen(t, c, "LAMP", formula); got != want {
				t.Errorf("%s\n got %s\nwant %s", formula, got, want)
			}
		}
	})
}

func TestTheRatioToThePriceIsTheOneSeenThatDay(t *testing.T) {
	c := apptest.New(t).As(t, "acme")
	const split = "2023-06-01"
	traded := weekdays(2022, 2024, func(day string) float64 { return map[bool]float64{true: 100, false: 25}[day < split] })
	c.Call(t, "import_bars", args{"symbol": "KNOWN", "text": traded, "actions": "date,type,value\n" + split + ",split,4\n2023-09-01,dividend,0.001\n"})
	c.Call(t, "import_bars", args{"symbol": "RAW", "text": traded})
	c.Call(t, "import_bars", args{"symbol": "ADJ", "text": weekdays(2022, 2024, func(string) float64 { return 25 })})
	for _, symbol := range []string{"KNOWN", "RAW", "ADJ"} {
		file(t, c, symbol, "eps_diluted,2022-01-01,2022-12-31,10.00,USD/shares,2023-02-10", "shares_diluted,2022-01-01,2022-12-31,1000,shares,2023-02-10",
			"eps_diluted,2022-01-01,2022-12-31,2.50,USD/shares,2024-02-09", "eps_diluted,2023-01-01,2023-12-31,5.00,USD/shares,2024-02-09")
		if got := seen(t, c, symbol, `close / fact("eps_diluted")`); got != "2023-02-13 10, 2024-02-12 5" {
			t.Errorf("%s: the price over earnings is %s", symbol, got)
		}
		if got := seen(t, c, symbol, `close * fact("shares_diluted")`); got != "2023-02-13 100000" {
			t.Errorf("%s: the market value is %s", symbol, got)
		}
	}
	c.Call(t, "session_context", args{"as_of": "2023-04-28"})
	for _, symbol := range []string{"KNOWN", "RAW", "ADJ"} {
		if got := seen(t, c, symbol, `close / fact("eps_diluted")`); got != "2023-02-13 10" {
			t.Errorf("%s: before the split, the price over earnings is %s", symbol, got)
		}
		run := c.Call(t, "backtest_run", args{"spec": rule(symbol, `close / fact("eps_diluted") < 11`)})
		if run.Number("metrics.orders") != 1 || strings.Contains(string(run.Body), "filings show a split") {
			t.Errorf("%s: before the split: %.1500s", symbol, run.Body)
		}
	}
}

func rule(symbol, enter string) args {
	return args{"spec_version": "1.0", "name": "facts", "universe": []string{symbol}, "signals": args{"enter_long": enter, "exit_long": "not (" + enter + ")"}}
}

func TestABacktestRefusesFactsThatItCannotUse(t *testing.T) {
	c := apptest.New(t).As(t, "acme")
	c.Call(t, "import_bars", args{"symbol": "LAMP", "text": weekdays(2022, 2023, flat), "currency": "USD"})
	file(t, c, "LAMP", "revenue,2021-01-01,2021-12-31,400,EUR,2022-02-10")
	c.Refused(t, "backtest_run", args{"spec": rule("LAMP", `fact("revenu") > 0`)}, 422, "no_facts")
	c.Refused(t, "backtest_run", args{"spec": rule("LAMP", `fact("revenue") > 0`)}, 422, "mixed_currencies")
	c.Refused(t, "backtest_run", args{"spec": rule("LAMP", `fact("revenue", "weekly") > 0`)}, 422, "invalid_spec")
}

func apple(t *testing.T) *skilltest.World {
	w := skilltest.New(t)
	w.Answer("/company_tickers_exchange.json", 200, `{"fields": ["cik", "name", "ticker", "exchange"], "data": [[320193, "Apple Inc.", "AAPL", "Nasdaq"]]}`)
	w.Replay(t, "/api/xbrl/companyfacts/CIK0000320193.json", "sec/companyfacts_AAPL.json.gz")
	return w
}

func TestABacktestOnApplesStatements(t *testing.T) {
	w := apple(t)
	c := w.Client
	c.Call(t, "import_bars", args{"symbol": "AAPL", "text": weekdays(2015, 2026, flat)})
	for _, frequency := range []string{"annual", "quarterly"} {
		run := c.Call(t, "run_skill", args{"skill_id": "company.statements", "input": args{"company": "AAPL", "frequency": frequency, "periods": 30}})
		c.Call(t, "doc_connect", args{"dataset_id": run.Text("dataset_id")})
	}
	// The days and figures are those of Apple's annual reports, and of its report for the quarter to December 2022.
	if got := seen(t, c, "AAPL", `fact("revenue") / 1e6`); !strings.Contains(got, "2021-11-01 365817, 2022-10-31 394328, 2023-11-06 383285") {
		t.Errorf("revenue: %s", got)
	}
	if got := seen(t, c, "AAPL", `fact("revenue", "ttm") / 1e6`); !strings.Contains(got, "2022-10-31 394328, 2023-02-06 387537") {
		t.Errorf("trailing revenue: %s", got)
	}
	if answer := c.Call(t, "doc_ask", args{"question": "AAPL revenue in Q4 2022"}); answer.Text("value") != "90146000000" {
		t.Errorf("a fourth quarter: %s", answer.Body)
	}

	backtest := func() (apptest.Reply, string) {
		run := c.Call(t, "backtest_run", args{"spec": rule("AAPL", `fact("revenue") > fact("revenue", "annual", 1)`), "start": "2021-01-01"})
		var orders struct{ Rows []struct{ Date, Side string } }
		c.Call(t, "get_run", args{"run_id": run.Text("run_id"), "limit": 100}).Into(t, &orders)
		return run, fmt.Sprint(orders.Rows)
	}
	run, orders := backtest()
	if !strings.HasPrefix(orders, "[{2021-01-04 buy} {2023-11-07 sell} {2024-11-05 buy}") {
		t.Errorf("orders: %s", orders)
	}
	later := file(t, c, "AAPL", "revenue,2025-09-28,2026-09-26,1,USD,2026-10-30", "revenue,2021-09-26,2022-09-24,2,USD,2026-10-30")
	if _, after := backtest(); after != strings.TrimSuffix(orders, "]")+" {2026-11-03 sell}]" {
		t.Errorf("a later filing changed earlier orders:\n%s\n%s", orders, after)
	}
	c.Call(t, "doc_delete_document", args{"document_id": later})
	if again := c.Over("rest").Call(t, "verify_run", args{"run_id": run.Text("run_id")}); again.Text("result_hash") != run.Text("result_hash") {
		t.Errorf("the run does not repeat: %s", again.Body)
	}

	var data struct {
		Facts []struct {
			Facts []struct {
				Value   string
				Receipt json.RawMessage
			}
		}
	}
	text := ""
	for cursor := "0"; cursor != ""; {
		page := c.Call(t, "get_artifact", args{"run_id": run.Text("run_id"), "name": "data.json", "cursor": cursor})
		text, cursor = text+page.Text("content"), page.Text("next_cursor")
	}
	if err := json.Unmarshal([]byte(text), &data); err != nil || len(data.Facts) < 10 {
		t.Fatalf("data.json: %v: %.500s", err, text)
	}
	for _, use := range data.Facts {
		if got := c.Call(t, "doc_region", args{"receipt": use.Facts[0].Receipt}).Text("text"); got != use.Facts[0].Value {
			t.Errorf("a receipt reads %s, not %s", got, use.Facts[0].Value)
		}
	}
}

func TestTheValueExampleRuns(t *testing.T) {
	c := apptest.New(t).As(t, "acme")
	symbols := []string{"A", "B", "C", "D", "E"}
	for i, symbol := range symbols {
		c.Call(t, "import_bars", args{"symbol": symbol, "text": weekdays(2022, 2022, flat)})
		file(t, c, symbol, fmt.Sprintf("eps_diluted,2021-01-01,2021-12-31,%d,USD/shares,2022-02-10", i+1),
			"operating_cash_flow,2021-01-01,2021-12-31,35,USD,2022-02-10", fmt.Sprintf("capex,2021-01-01,2021-12-31,%d,USD,2022-02-10", 10*i))
	}
	spec, err := examples.Spec(examples.Value, symbols...)
	if err != nil {
		t.Fatal(err)
	}
	var orders struct {
		Rows []struct{ Date, Symbol string }
	}
	c.Call(t, "get_run", args{"run_id": c.Call(t, "backtest_run", args{"spec": spec}).Text("run_id"), "limit": 3}).Into(t, &orders)
	if got := fmt.Sprint(orders.Rows); got != "[{2022-04-01 B} {2022-04-01 C} {2022-04-01 D}]" {
		t.Errorf("the first orders are %s", got)
	}
}

func TestSkillsFetchACompanyThatHasNoDocuments(t *testing.T) {
	w := apple(t)
	// The figures are those of Apple's annual report for 2023, in millions.
	w.Run(t, "fundamentals.ratios", args{"company": "AAPL"}).Has(t, args{
		"period": "2023-09-30", "gross_margin": 169148.0 / 383285, "revenue_growth": 383285.0/394328 - 1, "return_on_equity": 96995 / ((62146.0 + 50672) / 2),
		"current_ratio": 143566.0 / 145308, "debt_to_equity": (95281.0 + 9822 + 5985) / 62146,
	})
	w.Run(t, "fundamentals.quality_scores", args{"company": "AAPL", "periods": 4}).Has(t, args{
		"period": "2023-09-30", "piotroski_f": 7.0, "altman_z2": (6.56*(143566-145308)+3.26*-214+6.72*114301)/352583 + 1.05*62146/290437,
	})
	if fetched := len(w.Sent("/CIK0000320193.json")); fetched != 1 {
		t.Errorf("the statements were fetched %d times", fetched)
	}
}

func TestScoresAndValueOfASteadyCompany(t *testing.T) {
	w := skilltest.New(t)
	var rows []string
	for year := 2021; year <= 2023; year++ {
		for line, value := range map[string]int{
			"revenue": 1000, "gross_profit": 400, "selling_general_admin": 100, "operating_income": 200, "net_income": 150, "operating_cash_flow": 150,
			"capex": 50, "depreciation_amortization": 40, "shares_diluted": 10,
		} {
			rows = append(rows, fmt.Sprintf("%s,%[2]d-01-01,%[2]d-12-31,%d,%s,%d-02-10", line, year, value, map[bool]string{true: "shares", false: "USD"}[value == 10], year+1))
		}
		for line, value := range map[string]int{
			"cash": 100, "receivables": 100, "current_assets": 400, "property_plant_equipment": 300, "total_assets": 1000, "current_liabilities": 200,
			"long_term_debt_noncurrent": 300, "retained_earnings": 250, "equity": 500,
		} {
			rows = append(rows, fmt.Sprintf("%s,,%d-12-31,%d,USD,%d-02-10", line, year, value, year+1))
		}
	}
	file(t, w.Client, "LAMP", rows...)
	// With every index at one and no accruals, M is the sum of its coefficients.
	w.Run(t, "fundamentals.quality_scores", args{"company": "LAMP", "market_cap": 2000}).Has(t, args{
		"period": "2023-12-31", "piotroski_f": 3.0, "beneish_m": -2.48, "altman_z": 0.24 + 0.35 + 0.66 + 2.4 + 1,
	})
	// A flow that grows at one rate for ever is worth its next year's over the spread.
	value := 100 * 1.02 / 0.08
	w.Run(t, "valuation.dcf", args{"company": "LAMP", "discount_rate": 0.1, "growth": 0.02, "terminal_growth": 0.02}).Has(t, args{
		"discount_rate": 0.1, "growth": 0.02, "enterprise_value": value, "value_per_share": (value + 100 - 300) / 10, "terminal_share": math.Pow(1.02/1.1, 5),
	})
	w.Fails(t, "valuation.dcf", args{"company": "LAMP", "discount_rate": 0.02}, "invalid_input", "terminal growth")
}

func TestCapitalNeedsTheBalanceSheetOfBothYears(t *testing.T) {
	w := skilltest.New(t)
	rows := []string{"equity,,2022-12-31,100,USD,2024-02-10"}
	for line, value := range map[string]int{"revenue": 1000, "operating_income": 200, "pretax_income": 200, "income_tax": 50} {
		rows = append(rows, fmt.Sprintf("%s,2023-01-01,2023-12-31,%d,USD,2024-02-10", line, value))
	}
	for line, value := range map[string]int{"equity": 100, "total_assets": 900, "long_term_debt_noncurrent": 400} {
		rows = append(rows, fmt.Sprintf("%s,,2023-12-31,%d,USD,2024-02-10", line, value))
	}
	file(t, w.Client, "HALF", rows...)
	file(t, w.Client, "WHOLE", append(rows, "total_assets,,2022-12-31,300,USD,2024-02-10")...)
	w.Run(t, "fundamentals.ratios", args{"company": "HALF"}).Has(t, args{"period": "2023-12-31", "return_on_invested_capital": nil})
	w.Run(t, "fundamentals.ratios", args{"company": "WHOLE"}).Has(t, args{"period": "2023-12-31", "return_on_invested_capital": 0.5})
}
