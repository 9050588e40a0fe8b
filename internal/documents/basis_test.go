package documents_test

import (
	"math"
	"testing"

	"assay/internal/apptest"
)

func answers(t *testing.T, c *apptest.Client, wanted map[string]string) {
	t.Helper()
	for question, want := range wanted {
		if reply := c.Call(t, "doc_ask", args{"question": question}); reply.Text("answer") != want {
			t.Errorf("%s\n got %q, want %q: %s", question, reply.Text("answer"), want, reply.Text("reason"))
		}
	}
}

func TestALossRisesAndIsLargeByItsSize(t *testing.T) {
	c := apptest.New(t).As(t, "acme")
	add(t, c, "a.md", table("Income statement (in millions)", "Year ended December 31, | 2024 | 2023 | 2022 | 2021",
		"Revenue | $ 400 | $ 300 | $ 200 | $ 100", "Net income (loss) | 5 | (30) | (80) | (50)"), "entity", "Tidewater Glass")
	answers(t, c, map[string]string{
		"What was the net loss in 2022?":                                           "-80,000,000 USD",
		"How much did the net loss increase in 2022?":                              "30,000,000 USD",
		"What was the percentage increase in the net loss in 2022?":                "60%",
		"How much did the net loss fall in 2023?":                                  "-50,000,000 USD",
		"How much did the net loss fall in 2022?":                                  "",
		"How much did the net loss fall in 2024?":                                  "",
		"Which year had the largest net loss, 2021, 2022 or 2023?":                 "FY2022, at 80,000,000 USD",
		"Which year had the smallest net loss, 2021, 2022 or 2023?":                "FY2023, at 30,000,000 USD",
		"Which year had the smallest net loss?":                                    "",
		"Which year had the lowest net income?":                                    "FY2022, at -80,000,000 USD",
		"How much larger was the net loss in 2022 than in 2021?":                   "30,000,000 USD",
		"How much higher was revenue in 2024 than in 2022?":                        "200,000,000 USD",
		"How much higher was revenue in 2022 than in 2024?":                        "-200,000,000 USD",
		"How much lower was revenue in 2022 than in 2024?":                         "200,000,000 USD",
		"Which had the highest net loss as a percentage of revenue, 2021 or 2022?": "FY2021, at 50%",
	})
}

func TestSharesAreNotComparedAcrossASplit(t *testing.T) {
	app := apptest.New(t)
	file := func(c *apptest.Client, day, years, income, eps, shares string) {
		add(t, c, day+".md", table("Income statement (in millions, except per share amounts)", "Year ended December 31, | "+years,
			"Net income | "+income, "Diluted earnings per share | "+eps, "Diluted weighted average shares | "+shares), "entity", "Tidewater Glass", "available_at", day)
	}
	c := app.As(t, "restated")
	file(c, "2023-02-01", "2022 | 2021", "$ 600 | $ 400", "$ 6.00 | $ 4.00", "100 | 100")
	file(c, "2024-02-01", "2023 | 2022", "$ 800 | $ 600", "$ 2.00 | $ 1.50", "400 | 400")
	answers(t, c, map[string]string{
		"diluted EPS in 2021": "4 USD/shares", "change in diluted EPS from 2022 to 2023": "0.5 USD/shares", "net income growth from 2021 to 2023": "100%",
		"change in diluted EPS from 2021 to 2023": "", "diluted EPS growth in 2022": "", "Which year had the highest diluted EPS?": "", "change in diluted shares from 2021 to 2023": "",
	})
	claim := args{"claims": []args{{"text": "Diluted EPS fell from $4.00 in 2021 to $2.00 in 2023."}}}
	expect(t, "a claim", c.Call(t, "doc_verify", claim).Text("claims.0.verdict"), "unverifiable")
	refusal := c.Call(t, "doc_ask", args{"question": "change in diluted EPS from 2021 to 2023"})
	eps := func(period string) args { return args{"attribute": "eps_diluted", "period": period} }
	c.Refused(t, "doc_derive", args{"formula": "b - a", "inputs": args{"a": eps("FY2021"), "b": eps("FY2023")}}, 422, "input_ambiguous")
	adjusted := c.Call(t, "doc_derive", args{"formula": "b - a / 4", "inputs": args{"a": refusal.Text("facts.0.fact_id"), "b": refusal.Text("facts.1.fact_id")}})
	expect(t, "adjusted by the caller", adjusted.Text("value"), "1")

	for org, later := range map[string][3]string{"leap": {"$ 2.00 | $ 1.50", "400 | 400", ""}, "steady": {"$ 8.00 | $ 6.00", "100 | 100", "4 USD/shares"}} {
		c = app.As(t, org)
		file(c, "2020-02-01", "2019 | 2018", "$ 400 | $ 300", "$ 4.00 | $ 3.00", "100 | 100")
		file(c, "2024-02-01", "2023 | 2022", "$ 800 | $ 600", later[0], later[1])
		answers(t, c, map[string]string{"change in diluted EPS from 2019 to 2023": later[2]})
	}

	c = app.As(t, "issued")
	file(c, "2023-02-01", "2022 | 2021", "$ 600 | $ 400", "$ 6.00 | $ 4.00", "100 | 100")
	file(c, "2024-02-01", "2023 | 2022", "$ 800 | $ 600", "$ 2.00 | $ 6.00", "400 | 100")
	answers(t, c, map[string]string{"change in diluted EPS from 2021 to 2023": "-2 USD/shares"})
}

func TestFiguresThatWouldMisleadAreWithheld(t *testing.T) {
	c := apptest.New(t).As(t, "acme")
	add(t, c, "a.md", table("Income statement (in millions)", "Year ended December 31, | 2023 | 2022", "Revenue | $ 400 | $ 300",
		"Net loss | (55) | (30)", "Net loss attributable to noncontrolling interests | (5) | (2)", "Net loss attributable to Tidewater Glass | (50) | (28)")+
		table("Balance sheet (in millions)", "December 31, | 2023 | 2022", "Total liabilities | $ 900 | $ 800", "Total shareholders' equity | (150) | (100)")+
		table("Statement of cash flows (in millions)", "Year ended December 31, | 2023 | 2022", "Dividends paid | $ (10) | $ (10)", "Net cash used in financing activities | (40) | (25)"),
		"entity", "Tidewater Glass")
	answers(t, c, map[string]string{
		"return on equity in 2023": "", "liabilities to equity ratio in 2023": "", "payout ratio in 2023": "", "net margin in 2023": "-12.5%",
		"How much did the net cash outflow from financing activities increase in 2023?": "15,000,000 USD",
	})
	for claim, want := range map[string]string{"$50": "supported", "$55": "unverifiable", "$60": "contradicted"} {
		reply := c.Call(t, "doc_verify", args{"claims": []args{{"text": "The net loss was " + claim + " million in 2023."}}})
		expect(t, claim, reply.Text("claims.0.verdict"), want)
	}
	add(t, c, "b.md", table("Income statement (in millions)", "Three months ended March 31, | 2024 | 2023", "Revenue | $ 200 | $ 150"), "entity", "Moorland Paper")
	answers(t, c, map[string]string{"Which had the higher latest revenue, Tidewater Glass or Moorland Paper?": ""})
}

func TestACashFlowAdjustmentIsNotTheFigureThatItNames(t *testing.T) {
	c := apptest.New(t).As(t, "acme")
	add(t, c, "a.md", table("Statement of cash flows (in millions)", "Year ended December 31, | 2023 | 2022", "Net income | $ 90 | $ 70",
		"Adjustments to reconcile net income to net cash provided by operating activities: | | ", "Barter revenue | (12) | (9)", "Other | (5) | (4)",
		"Net cash provided by operating activities | 73 | 57")+
		table("Segment results (in millions)", "Year ended December 31, | 2023 | 2022", "Revenue by segment: | | ", "Barter | $ 12 | $ 9", "Kilns | 300 | 200", "Total revenue | $ 312 | $ 209"),
		"entity", "Tidewater Glass")
	answers(t, c, map[string]string{"What was barter revenue in 2023?": "12,000,000 USD", "What was other income in 2023?": ""})
}

func TestANotesLineDoesNotStandInForTheBalanceSheets(t *testing.T) {
	c := apptest.New(t).As(t, "acme")
	const days, years = "December 31, | 2023 | 2022", "Year ended December 31, | 2023 | 2022"
	add(t, c, "a.md", table("Balance sheet (in millions)", days, "Receivables | $ 70 | $ 60", "Raw materials | 90 | 80", "Total current assets | 400 | 300", "Total assets | 900 | 800",
		"Short-term debt and current portion of long-term debt | 50 | 40", "Total current liabilities | 200 | 100", "Long-term debt | 250 | 260", "Total equity | 300 | 200")+
		table("Income statement (in millions)", years, "Revenue | $ 700 | $ 600", "Operating income | 80 | 70", "Interest (income) expense | (4) | 2")+
		table("Working capital movements (in millions)", years, "Receivables | $ (10) | $ (5)")+
		table("Taxes (in millions)", days, "Deferred tax assets: | | ", "Inventories | $ 2 | $ 1")+
		table("Joint venture (in millions)", days, "Total assets | $ 30 | $ 20", "Goodwill | 7 | 7")+
		table("Marketable securities (in millions)", days, "Commercial paper | $ 35 | $ 25")+
		table("Selected data (in millions)", years, "Total assets | $ 900 | $ 800", "Accounts payable | 45 | 44"),
		"entity", "Tidewater Glass", "available_at", "2024-02-01")
	answers(t, c, map[string]string{
		"inventory in 2023": "", "quick ratio in 2023": "", "goodwill in 2023": "", "commercial paper in 2023": "", "accounts payable in 2023": "45,000,000 USD",
		"interest expense in 2023": "-4,000,000 USD", "interest coverage in 2023": "", "interest coverage in 2022": "35",
	})
	expect(t, "the whole company's receivables", values(factsAt(t, c, args{"attribute": "receivables", "period": "FY2023", "qualifier": "none"})), "70000000")
	ratios := c.Call(t, "run_skill", args{"skill_id": "fundamentals.ratios", "input": args{"company": "Tidewater Glass", "periods": 1}})
	expect(t, "debt to equity", ratios.Number("result.rows.0.debt_to_equity"), 1.0)
}

func TestDiscontinuedOperationsDoNotTurnTheSignOfTax(t *testing.T) {
	c := apptest.New(t).As(t, "acme")
	add(t, c, "a.md", table("Income statement (in millions)", "Year ended December 31, | 2023", "Revenue | $ 900", "Income before income taxes | 100", "Provision for income taxes | 10",
		"Income from continuing operations | 90", "Income from discontinued operations | 21", "Net income | 111"), "entity", "Tidewater Glass")
	answers(t, c, map[string]string{"effective tax rate in 2023": "10%"})
}

func TestOneOfAYearsPaymentsIsNotTheYears(t *testing.T) {
	c := apptest.New(t).As(t, "acme")
	add(t, c, "a.md", table("Dividends", "Declared on | March 14, 2023 | June 14, 2023", "Dividends per share | $ 0.62 | $ 0.62"), "entity", "Tidewater Glass")
	answers(t, c, map[string]string{"dividends per share in 2023": "", "dividends per share on June 14, 2023": "0.62 USD/shares"})
}

func TestStatementsLaidOutAsIFRSHasThem(t *testing.T) {
	const days, years = "December 31, | 2023 | 2022", "Year ended December 31, | 2023 | 2022"
	for _, heading := range []string{"Attributable to:", "Profit attributable to:"} {
		c := apptest.New(t).As(t, "acme")
		add(t, c, "a.md", table("Consolidated income statement (€ million)", years, "Revenue | 900 | 800", "Finance costs | 12 | 11", "Profit for the year | 100 | 90",
			heading+" | | ", "Owners of the parent | 92 | 85", "Non-controlling interests | 8 | 5", "Total comprehensive income | 110 | 95",
			"Attributable to: | | ", "Owners of the parent | 101 | 89", "Non-controlling interests | 9 | 6",
			"Earnings per share (cents) | | ", "Basic | 256 | 236", "Diluted | 254.5 | 235.1")+
			table("Consolidated balance sheet (€ million)", days, "Total assets | 1,000 | 900", "Total equity | 400 | 350", "Non-current liabilities | | ", "Borrowings | 250 | 260",
				"Current liabilities | | ", "Loans and borrowings | 50 | 40", "Trade and other payables | 300 | 250"),
			"entity", "Tidewater Glass", "available_at", "2024-02-01")
		answers(t, c, map[string]string{"net income in 2023": "92,000,000 EUR", "basic EPS in 2023": "2.56 EUR/shares", "diluted EPS in 2023": "2.545 EUR/shares"})
		ratios := c.Call(t, "run_skill", args{"skill_id": "fundamentals.ratios", "input": args{"company": "Tidewater Glass", "periods": 1}})
		expect(t, "debt to equity", ratios.Number("result.rows.0.debt_to_equity"), 0.75)
	}
}

func TestAValuationTakesNeitherLaterSecuritiesForCashNorUnknownDebtForNone(t *testing.T) {
	c := apptest.New(t).As(t, "acme")
	add(t, c, "a.md", table("Balance sheet (in millions)", "December 31, | 2023", "Cash and cash equivalents | $ 20", "Marketable securities | 30", "Total current assets | 50",
		"Marketable securities | 100", "Total assets | 150", "Senior debentures | 60", "Total equity | 90")+
		table("Income statement (in millions)", "Year ended December 31, | 2023", "Revenue | $ 700", "Interest expense | 4", "Net income | 50"),
		"entity", "Tidewater Glass", "available_at", "2024-02-01")
	input := args{"company": "Tidewater Glass", "free_cash_flow": 1e7}
	expect(t, "without debt", c.Call(t, "run_skill", args{"skill_id": "valuation.dcf", "input": input}).Text("error.type"), "no_debt")
	input["debt"] = 6e7
	value := c.Call(t, "run_skill", args{"skill_id": "valuation.dcf", "input": input})
	expect(t, "cash less debt", math.Round(value.Number("result.rows.0.equity_value")-value.Number("result.rows.0.enterprise_value")), -1e7)
}
