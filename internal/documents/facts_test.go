package documents_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"assay/internal/apptest"
	"assay/internal/platform/verb"
)

func TestTheContractsExample(t *testing.T) {
	apptest.EachDatabase(t, func(t *testing.T, app *apptest.App) {
		c := app.As(t, "acme")
		add(t, c, "report.md", table("Report", "Metric | FY2022 | FY2023 | Q1 2024", "Revenue | 1,100 | 1,250 | 312", "Net income | 90 | 120 | 31"))
		for _, surface := range []verb.Surface{verb.MCP, verb.REST} {
			var reply struct {
				Facts []struct {
					Period   string
					Token    string `json:"value_token"`
					Verified bool   `json:"byte_verified"`
				}
				Enumeration json.RawMessage
			}
			c.Over(surface).Call(t, "doc_facts", args{"question": "revenue", "mode": "enumerate", "coordinate": args{"attribute": "revenue"}, "output_mode": "compact"}).Into(t, &reply)
			expect(t, "the facts", fmt.Sprint(reply.Facts), "[{FY2022 1,100 true} {FY2023 1,250 true} {Q1 2024 312 true}]")
			expect(t, "the enumeration", string(reply.Enumeration), `{"coordinate":{"attribute":"revenue"},"exist":3,"delivered":3,"truncated":false,"bound":true}`)
		}
	})
}

func TestCoordinates(t *testing.T) {
	apptest.EachDatabase(t, func(t *testing.T, app *apptest.App) {
		c := withReport(t, app)
		for want, coordinate := range map[string]args{
			"1250000000 800000000 450000000":   {"attribute": "sales", "period": "FY2023"},
			"1250000000 1100000000 1000000000": {"attribute": "us-gaap:Revenues", "qualifier": "none", "entity": "harbor lantern"},
			"450000000 400000000":              {"attribute": "revenue", "qualifier": "europe"},
			"140000000":                        {"attribute": "inventories", "period": "2022-12-31"},
			"160000000":                        {"attribute": "inventory", "period": "Q4 2023"},
			"-15000000":                        {"attribute": "change in inventories", "period": "2022-01-01/2022-12-31"},
			"0.4 0.38 0.36":                    {"attribute": "gross_margin"},
			"3.84":                             {"attribute": "EPS", "period": "latest"},
			"":                                 {"attribute": "revenue", "period": "FY2019"},
		} {
			expect(t, fmt.Sprint(coordinate), values(factsAt(t, c, coordinate)), want)
		}
		best := factsAt(t, c, args{"attribute": "revenue"}, "mode", "best")
		encoded, _ := json.Marshal([]any{len(best), best[0].Label, best[0].Period, best[0].PeriodStart, best[0].Unit, best[0].Scale, best[0].CalendarYear, best[0].Basis, best[0].AvailableAt})
		expect(t, "the best", string(encoded), `[1,"Net sales","FY2023","2023-01-01","USD",6,2023,"inferred","2024-02-15"]`)
		expect(t, "its bytes", report[best[0].Receipt.Offset:][:best[0].Receipt.Length], "1,250")
		margin := factsAt(t, c, args{"attribute": "gross margin", "period": "2023"})[0]
		if margin.Basis != "derived" || !strings.Contains(margin.Working, "gross_profit / revenue") || values(margin.Inputs) != "500000000 1250000000" || !margin.ByteVerified {
			t.Errorf("the margin has no working: %+v", margin)
		}
		expect(t, "before it was public", len(factsAt(t, c, args{"attribute": "revenue"}, "as_of", "2024-02-14")), 0)
		c.Refused(t, "doc_facts", args{"coordinate": args{"period": "soon"}}, 422, "invalid_period")
		c.Refused(t, "doc_facts", args{"generation": "gen_none"}, 404, "not_found")

		asked := c.Call(t, "doc_facts", args{"question": "What was Harbor Lantern's net income in 2022?"})
		expect(t, "a question", asked.Text("facts.0.value")+" "+asked.Text("enumeration.coordinate.attribute"), "152000000 net_income")
		for _, call := range []args{{"question": "revenu"}, {"coordinate": args{"attribute": "reveneus"}}, {"question": "Globex revenue"}} {
			lost := c.Call(t, "doc_facts", call)
			if lost.Get("enumeration.bound") != false || lost.Len("facts") != 0 || lost.Text("nearest.0.attribute") != "revenue" {
				t.Errorf("%v: %s", call, lost.Body)
			}
		}

		// Default pages stay small and reach every fact.
		var total float64
		seen := map[string]bool{}
		for cursor := ""; ; {
			page := c.Call(t, "doc_facts", args{"cursor": cursor, "output_mode": "full"})
			for i := range page.Len("facts") {
				seen[page.Text(fmt.Sprintf("facts.%d.fact_id", i))] = true
			}
			if total, cursor = page.Number("enumeration.exist"), page.Text("next_cursor"); len(page.Body) > verb.MaxReplyBytes || page.Get("enumeration.truncated") != (cursor != "") {
				t.Fatalf("a page of %d bytes: %v", len(page.Body), page.Get("enumeration"))
			} else if cursor == "" {
				break
			}
		}
		expect(t, "the facts paged through", len(seen) == int(total) && total > 80, true)
	})
}

func TestAccentsMatchHoweverTheyAreComposed(t *testing.T) {
	c := apptest.New(t).As(t, "acme")
	add(t, c, "a.md", table("Costs", "Item | FY2023", "Cafe\u0301 rent | 7"), "entity", "Socie\u0301te\u0301 Lampe")
	expect(t, "the answer", c.Call(t, "doc_ask", args{"question": "Société Lampe café rent in 2023"}).Text("value"), "7")
	expect(t, "the pages", c.Call(t, "doc_search", args{"query": "café"}).Number("total"), 1)
}

func TestRegion(t *testing.T) {
	c := withReport(t, apptest.New(t))
	id := add(t, c, "a.html", `<html><body><h2>Costs</h2><table><tr><td></td><td>2023</td><td>2022</td></tr>`+
		`<tr><td>Rent</td><td>7</td><td><b>7</b></td></tr><tr><td>Fines</td><td>&#8212;</td><td>3</td></tr></table></body></html>`)
	rent := factsAt(t, c, args{"attribute": "rent", "period": "FY2022"})[0]
	region := c.Call(t, "doc_region", args{"fact_id": rent.FactID})
	if region.Text("text") != "7" || !strings.HasSuffix(region.Text("before"), "Rent | 7 | ") || !strings.Contains(region.Text("after"), "Fines") || region.Get("byte_verified") != true {
		t.Errorf("the region: %s", region.Body)
	}
	page := c.Over(verb.REST).Call(t, "get_source_page", args{"fact_id": rent.FactID})
	expect(t, "the marked line", page.Text("lines.2.text")+"["+page.Text("lines.2.mark")+"]", "Rent | 7 | [7]")
	dash := c.Call(t, "doc_region", args{"receipt": factsAt(t, c, args{"attribute": "fines", "period": "FY2023"})[0].Receipt})
	expect(t, "a dash", dash.Text("text")+dash.Text("bytes"), "—&#8212;")
	rent.Receipt.Offset = 1 << 40
	c.Refused(t, "doc_region", args{"receipt": rent.Receipt}, 422, "invalid_receipt")
	c.Refused(t, "doc_region", args{"document_id": id, "page": 2}, 404, "not_found")

	var text, read strings.Builder
	for i := range 900 {
		fmt.Fprintf(&text, "Paragraph n%d is about éclairs and nothing else at all.\n\n", i)
	}
	id = add(t, c, "long.txt", text.String())
	for cursor := ""; ; {
		piece := c.Call(t, "doc_region", args{"document_id": id, "cursor": cursor})
		if read.WriteString(piece.Text("text")); len(piece.Body) > verb.MaxReplyBytes {
			t.Fatalf("a piece of %d bytes", len(piece.Body))
		}
		if cursor = piece.Text("next_cursor"); cursor == "" {
			break
		}
	}
	expect(t, "the paragraphs read", strings.Count(read.String(), "is about éclairs and nothing else at all."), 900)
}
