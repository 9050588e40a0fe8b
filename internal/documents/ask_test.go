package documents_test

import (
	"strings"
	"testing"

	"assay/internal/apptest"
)

func withReport(t *testing.T, app *apptest.App) *apptest.Client {
	c := app.As(t, "acme")
	add(t, c, "report.md", report, "entity", "Harbor Lantern Corp", "available_at", "2024-02-15")
	return c
}

func TestAskAnswers(t *testing.T) {
	c := withReport(t, apptest.New(t))
	for question, want := range map[string]string{
		"revenue FY2023": "1,250,000,000 USD",
		"Tell us how much revenue it generated in financial year 2023.":                                                               "1,250,000,000 USD",
		"How much was revenue up in 2023?":                                                                                            "150,000,000 USD",
		"What was the annual revenue growth rate from 2022 to 2023?":                                                                  "13.64%",
		"What was the gross margin in dollars in 2023?":                                                                               "500,000,000 USD",
		"How much cash did it hold in December 2023?":                                                                                 "300,000,000 USD",
		"What was Harbor Lantern's top line in fiscal 2022?":                                                                          "1,100,000,000 USD",
		"What was the latest annual net income?":                                                                                      "192,000,000 USD",
		"What were net sales in Europe in 2023?":                                                                                      "450,000,000 USD",
		"Americas operating income for FY22":                                                                                          "140,000,000 USD",
		"What were inventories as of December 31, 2023?":                                                                              "160,000,000 USD",
		"What was revenue for the year ended December 31, 2021?":                                                                      "1,000,000,000 USD",
		"How much did revenue grow in 2023?":                                                                                          "13.64%",
		"What was the increase / (decrease) in revenue from 2022 to 2023?":                                                            "150,000,000 USD",
		"What is the percentage change in net income in 2023 from 2022?":                                                              "26.32%",
		"What was the gross margin in 2023?":                                                                                          "40%",
		"How did the operating margin change between 2022 and 2023?":                                                                  "1.82 percentage points",
		"By how many basis points did the gross margin expand in 2023?":                                                               "200 basis points",
		"How much did Harbor Lantern pay in dividends in 2023?":                                                                       "30,000,000 USD",
		"How much did it earn per share in 2023?":                                                                                     "3.84 USD/shares",
		"What is the effective tax rate for FY2023?":                                                                                  "20%",
		"R&D as a percentage of sales in 2023":                                                                                        "8%",
		"What percentage of total assets is cash in 2023?":                                                                            "30%",
		"What is the ratio of total assets to total liabilities in 2023?":                                                             "2.5",
		"What is the sum of revenue in 2021 and 2022?":                                                                                "2,100,000,000 USD",
		"What was the average revenue for 2021-2023?":                                                                                 "1,116,666,666.67 USD",
		"In which year was net income the highest?":                                                                                   "FY2023, at 192,000,000 USD",
		"What is the difference between gross profit and net income, 2022?":                                                           "266,000,000 USD",
		"What is the FY2023 capex (in USD millions)? Use only the cash flow statement.":                                               "100 million USD",
		"How much (in USD billions) did Harbor Lantern pay out in cash dividends for FY2023?":                                         "0.03 billion USD",
		"You are an equities analyst. Going by the balance sheet, what is the year end FY2023 net PP&E?":                              "400,000,000 USD",
		"What is the FY2021 - FY2023 3 year average of capex as a % of revenue? Round to one decimal place.":                          "7%",
		"What is the 2 year total revenue CAGR from FY2021 to FY2023 (in units of percents and round to one decimal place)?":          "11.8%",
		"What is the year-over-year change in operating income from FY2022 to FY2023 (in units of percents)?":                         "25%",
		"What is the FY2022 - FY2023 total revenue growth rate for Beacon (formerly known as Harbor Lantern)?":                        "13.64%",
		"What is Harbor Lantern's (formerly known as Beacon) FY2023 COGS % margin?":                                                   "60%",
		"What is the FY2023 depreciation and amortization (D&A from cash flow statement) % margin?":                                   "4%",
		"What is the FY2023 dividend payout ratio (using total cash dividends paid and net income attributable to shareholders)?":     "0.15625",
		"What is the FY2021 - FY2023 3 year average net profit margin (as a %)?":                                                      "13.63%",
		"What is FY2023 unadjusted EBITDA less capex? Define unadjusted EBITDA as operating income + D&A [from cash flow statement].": "200,000,000 USD",
		"What is the FY2023 ROA? ROA is defined as: FY2023 net income / FY2022 total assets.":                                         "24%",
		"What is the FY2023 lamp index? Define lamp index as inventories divided by accounts payable. Round to two decimal places.":   "1.78",
		"What is the FY2023 cash conversion cycle (CCC)? CCC is defined as: DIO + DSO - DPO. DPO is defined as: 365 * (average accounts payable " +
			"between FY2022 and FY2023) / (FY2023 COGS + change in inventory between FY2022 and FY2023). Round your answer to two decimal places.": "71.58",
	} {
		reply := c.Call(t, "doc_ask", args{"question": question})
		if reply.Text("answer") != want || reply.Get("facts.0.byte_verified") != true {
			t.Errorf("%s\n got %q, want %q: %s %v", question, reply.Text("answer"), want, reply.Text("reason"), reply.Get("working"))
		}
	}
	growth := c.Call(t, "doc_ask", args{"question": "revenue growth from 2021 to 2022"})
	expect(t, "a rate", growth.Text("value")+" "+growth.Text("unit"), "0.1 pure")
}

func TestAskAbstainsOnAnyWordThatItCannotPlace(t *testing.T) {
	c := withReport(t, apptest.New(t))
	for _, question := range []string{
		"What was revenue?", "What was revenue in 2024?", "What was revenue in Q3 2023?", "What was Globex's revenue in 2023?",
		"What was adjusted net income in 2023?", "What was revenue excluding Europe in 2023?", "What was revenue per employee in 2023?",
		"What was deferred revenue in 2023?", "What was revenue in Asia in 2023?", "What was revenue in 2023 in euros?",
		"Did revenue rise in 2023?", "Why did revenue rise in 2023?", "What will revenue be after 2023?",
		"What was revenue in 2022 and 2023?", "What was the change in revenue from 2023 to 2022?", "What was the average revenue in 2023?",
		"What was the percentage change in gross margin from 2022 to 2023?", "What was revenue in 2023? Exclude Europe.",
		"What was revenue in 2023? Use the 2022 figure.", "What was the 3 year average revenue for 2022 and 2023?",
		"What is the FY2023 ROA? ROA is defined as: net income / tangible assets.", "What is FY2023 gross profit? Gross profit is defined as: gross margin * revenue.",
		"What was revenue plus diluted EPS in 2023?", "What was revenue on 01/02/2023?", "?", "(((",
		"What was US revenue in 2023?", "What was IT revenue in 2023?", "What was state income tax expense in 2023?", "What was financial revenue in 2023?",
		"What was like-for-like revenue growth in 2023?", "What was revenue by segment in 2023?", "What would revenue be in 2023?",
		"How much cash did it generate in 2023?", "How much did it spend on inventory in 2023?", "How much income tax did it pay in 2023?",
		"What was the interest expense rate in 2023?", "What was the number of sales in 2023?", "What was revenue in December 2023?",
		"What was the annual revenue growth from 2021 to 2023?", "What was the year-over-year change in revenue from 2021 to 2023?", "What was revenue up to 2023?",
		"By how much was revenue up from 2022?", "How much did revenue fall in 2023?", "What was the current ratio in 2023 in millions?",
		"What was revenue last year?", "By how many basis points did revenue rise in 2023?", "What was the gross margin in 2023 in basis points?",
	} {
		if reply := c.Call(t, "doc_ask", args{"question": question}); reply.Text("status") != "abstained" || reply.Text("reason") == "" || reply.Get("value") != nil {
			t.Errorf("%s: %s", question, reply.Text("answer"))
		}
	}
	reply := c.Call(t, "doc_ask", args{"question": "Who is the largest customer?"})
	if !strings.Contains(reply.Text("passages.0.snippet"), "Quillhaven") {
		t.Errorf("no passage goes with the abstention: %s", reply.Body)
	}
}

func TestComparisonsLineYearsUpByTheCalendar(t *testing.T) {
	c := withReport(t, apptest.New(t))
	add(t, c, "b.md", table("Income statement (in millions)", "Year ended March 31, | 2024 | 2023", "Revenue | $ 1,300 | $ 900"), "entity", "Tidewater Glass")
	reply := c.Call(t, "doc_ask", args{"question": "Which had higher revenue in 2023, Harbor Lantern or Tidewater Glass?"})
	expect(t, "the winner", reply.Text("answer"), "Tidewater Glass, at 1,300,000,000 USD in FY2024; then Harbor Lantern Corp, at 1,250,000,000 USD in FY2023")
	if !strings.Contains(reply.Text("notes.0"), "91 days apart") {
		t.Errorf("the gap is not mentioned: %s", reply.Body)
	}
	add(t, c, "c.md", table("Income statement (in millions)", "Year ended January 31, | 2024 | 2023", "Revenue | $ 700 | $ 600"), "entity", "Moorland Paper")
	reply = c.Call(t, "doc_ask", args{"question": "Which had higher revenue in 2023, Harbor Lantern or Moorland Paper?"})
	if !strings.Contains(reply.Text("notes.0"), "FY2024 on 2024-01-31") {
		t.Errorf("the other year's name is not mentioned: %s", reply.Body)
	}
	expect(t, "with no entity", c.Call(t, "doc_ask", args{"question": "revenue in 2023"}).Text("cause"), "ambiguous")
}

func TestASegmentsRowOutranksASentenceThatRoundsIt(t *testing.T) {
	c := apptest.New(t).As(t, "acme")
	add(t, c, "a.md", "Kilns revenue for fiscal year 2023 was $1.2 billion.\n\n"+
		table("Segment results (in millions)", "Year ended December 31, | 2023 | 2022", "Revenue by segment: | | ", "Kilns | $ 1,247 | $ 1,031", "Glazes | 300 | 200", "Total revenue | $ 1,547 | $ 1,231"),
		"entity", "Tidewater Glass")
	expect(t, "the year of the sentence", c.Call(t, "doc_ask", args{"question": "What was kilns revenue in 2023?"}).Text("value"), "1247000000")
	expect(t, "the other year", c.Call(t, "doc_ask", args{"question": "What was kilns revenue in 2022?"}).Text("value"), "1031000000")
}

func TestPlanAndPrecheck(t *testing.T) {
	c := withReport(t, apptest.New(t))
	question := args{"question": "How did the gross margin change from 2023 to 2024?"}
	plan := c.Call(t, "doc_plan", question)
	expect(t, "the plan", plan.Text("formula")+"; "+plan.Text("addresses.1.coordinate.period")+"; "+plan.Text("definitions.gross_margin"), "b - a; FY2024; gross_profit / revenue")
	check := c.Call(t, "doc_precheck", question)
	if check.Get("answerable") != false || check.Text("found.0.period") != "FY2023" || check.Text("missing.0.coordinate.period") != "FY2024" {
		t.Errorf("precheck: %s", check.Body)
	}
	expect(t, "answerable", c.Call(t, "doc_precheck", args{"question": "current ratio 2023"}).Get("answerable"), true)
}

func TestVerify(t *testing.T) {
	c := withReport(t, apptest.New(t))
	at := func(attribute, period, value string) args {
		return args{"coordinate": args{"attribute": attribute, "period": period}, "value": value}
	}
	for verdict, claims := range map[string][]any{
		"supported": {
			"Harbor Lantern's revenue was $1.25 billion in FY2023.", "Revenue in 2023 was about $1.3 billion.", "In fiscal 2022 the company reported net income of $152 million.",
			"Diluted EPS was $3.84 per share in 2023.", "Gross margin was 40% in 2023.", "Gross margin was $500 million in 2023", "Capex was $100 million in 2023.",
			"Revenue rose 14% to $1,250 million in 2023, from $1,100 million.", "Net income increased by $40 million in 2023.", "Net sales in Europe were $450 million in 2023.",
			"Revenue was up $150 million in 2023.", "Revenue rose from $1,100 million in 2022 to $1,250 million in 2023.",
			"Net cash used in investing activities was $100 million in 2023.", "Total assets were $1.0 billion as of December 31, 2023.",
			at("revenue", "FY2023", "1250000000"), at("revenue", "2023-01-01/2023-12-31", "1.25 billion"), at("capex", "FY2023", "-100000000"), at("net margin", "FY2023", "15.4%"),
		},
		"contradicted": {
			"Revenue was $1.25 million in 2023.", "Revenue was $1,250 in 2023.", "Revenue was $1.25 billion in 2022.", "Revenue was $1.26 billion in 2023.",
			"Revenue was €1.25 billion in 2023.", "Net loss was $192 million in 2023.", "Net income was -$192 million in 2023.", "Revenue was $450 million in 2023.",
			"Revenue fell 14% in 2023.", "Revenue fell to $1.25 billion in 2023.", "Revenue rose 20% to $1.25 billion in 2023.", "Gross margin was 0.4% in 2023.",
			"Revenue rose from $1,100 million in 2023 to $1,250 million in 2022.",
			at("revenue", "FY2023", "1250"), at("cost of sales", "FY2023", "-750000000"),
		},
		"unverifiable": {
			"Globex's revenue was $1.25 billion in 2023.", "Revenue was $1.25 billion.", "Revenue was not $1.25 billion in 2023.", "Revenue was over $1.25 billion in 2023.",
			"Revenue was under $2 billion in 2023.", "Revenue was < $1.25 billion in 2023.", "US revenue was $1.25 billion in 2023.", "Three-year revenue was $1.25 billion in 2023.",
			"It paid $48 million in income tax in 2023.", "It generated $300 million in cash in 2023.", "Revenue grew 25% annually from 2021 to 2023.",
			"Revenue rose from $1,000 million in 2022.", "Revenue rose 10% from 2022.",
			"Revenue was $1.25 billion in Q4 2023.", "The company is well run.", "Revenue was $1,250,300,000 in 2023.", at("revenue", "FY2019", "1"), at("capex", "FY2023", "100000000"),
		},
	} {
		for _, claim := range claims {
			if text, ok := claim.(string); ok {
				claim = args{"text": text}
			}
			if reply := c.Call(t, "doc_verify", args{"claims": []any{claim}}); reply.Text("claims.0.verdict") != verdict {
				t.Errorf("%v is %s, not %s: %s", claim, reply.Text("claims.0.verdict"), verdict, reply.Text("claims.0.reason"))
			}
		}
	}
	c.Refused(t, "doc_verify", args{"claims": []args{{"value": "1"}}}, 422, "invalid_arguments")
}

func TestDerive(t *testing.T) {
	c := withReport(t, apptest.New(t))
	at := func(attribute string) args { return args{"attribute": attribute, "period": "FY2023"} }
	capex := factsAt(t, c, at("capex"), "mode", "best")[0].FactID
	derive := func(formula string, inputs args) args { return args{"formula": formula, "inputs": inputs} }
	for want, call := range map[string]args{
		"130000000 USD":       derive("cash - spent", args{"cash": at("operating cash flow"), "spent": at("capex")}),
		"-200000000 USD":      derive("2 * spent", args{"spent": capex}),
		"0.213333333333 pure": derive("income / average(assets)", args{"income": at("net income"), "assets": args{"coordinate": at("total assets")}}),
		"50000000 shares":     derive("income / eps", args{"income": at("net income"), "eps": at("eps")}),
		"0.3 pure":            derive("0.1 + 0.2 + 0 * (a / a)", args{"a": at("revenue")}),
	} {
		reply := c.Call(t, "doc_derive", call)
		expect(t, call["formula"].(string), reply.Text("value")+" "+reply.Text("unit"), want)
		expect(t, "its first fact", reply.Get("proof.facts.0.byte_verified"), true)
	}
	c.Refused(t, "doc_derive", derive("a + b", args{"a": at("revenue"), "b": at("eps")}), 422, "unit_mismatch")
	c.Refused(t, "doc_derive", derive("a / (a - a)", args{"a": at("revenue")}), 422, "division_by_zero")
	c.Refused(t, "doc_derive", derive("a + b", args{"a": at("revenue")}), 422, "invalid_formula")
	c.Refused(t, "doc_derive", derive("a", args{"a": at("goodwill")}), 422, "input_missing")
	c.Refused(t, "doc_derive", derive("a", args{"a": "fact_none_1"}), 404, "not_found")
}
