package documents_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"assay/internal/apptest"
	"assay/internal/platform/access"
	"assay/internal/platform/identity"
)

func namesOf(reply apptest.Reply) (names []string) {
	for i := range reply.Len("matches") {
		names = append(names, reply.Text(fmt.Sprintf("matches.%d.name", i)))
	}
	return names
}

func TestSearch(t *testing.T) {
	apptest.EachDatabase(t, func(t *testing.T, app *apptest.App) {
		c := withReport(t, app)
		add(t, c, "suit.txt", "AT&T filed a lawsuit over the lamps, as the 10-K of BRK.B notes.", "entity", "Globex")
		add(t, c, "small.md", table("Results in USD", "Item | FY2023 | FY2022", "Revenue | 40 | 90", "Net income | 8 | 9", "Research and development | 3 | 2"), "entity", "Initech")
		for query, want := range map[string]string{
			"customers of the harbour": "[report.md]", "AT&T": "[suit.txt]", "10-K": "[suit.txt]", `BRK.B OR NEAR( "*`: "[suit.txt]", "legal battles": "[suit.txt]",
			`"signal lamp"`: "[report.md]", "Globex lamps": "[suit.txt report.md]", "1250": "[report.md]", "zeppelin": "[]", "the": "[]",
		} {
			expect(t, query, fmt.Sprint(namesOf(c.Call(t, "doc_search", args{"query": query}))), want)
		}
		match := c.Call(t, "doc_search", args{"query": "largest customer"})
		expect(t, "the receipt", strings.Contains(c.Call(t, "doc_region", args{"receipt": match.Get("matches.0.receipt")}).Text("text"), "Quillhaven"), true)
		for want, call := range map[string]args{
			"[suit.txt]":           {"query": "lamps", "entity": "globex"},
			"[]":                   {"query": "lamps", "entity": "nobody"},
			"[report.md]":          {"query": "revenue", "period": "FY2021"},
			"[small.md report.md]": {"criteria": "revenue > 50"},
		} {
			expect(t, fmt.Sprint(call), fmt.Sprint(namesOf(c.Call(t, "doc_search", call))), want)
		}
		for criteria, want := range map[any]string{
			"revenue > 1e9": "[report.md]", "revenue >= $1.25 billion": "[report.md]", "revenue > 1250000000": "[]", "net margin > 18%": "[small.md]",
			"research and development < 5 and revenue = 40": "[small.md]", "revenue / prior(revenue) > 1 or (net_income < 0)": "[report.md]",
			[2]string{"revenue > 1", "net income > 100"}: "[report.md]",
		} {
			reply := c.Call(t, "doc_search", args{"criteria": criteria, "period": "FY2023"})
			expect(t, fmt.Sprint(criteria), fmt.Sprint(namesOf(reply)), want)
		}
		c.Refused(t, "doc_search", args{"criteria": "revenue > > 1"}, 422, "invalid_formula")
		c.Refused(t, "doc_search", args{"criteria": "net loss > 1"}, 422, "invalid_formula")
		c.Refused(t, "doc_search", args{"criteria": "mentions a lawsuit"}, 503, "model_not_configured")

		for i := range 30 {
			add(t, c, fmt.Sprint(i, ".txt"), strings.Repeat("beacon ", 1+i%7)+fmt.Sprint("n", i))
		}
		seen := map[string]bool{}
		for cursor := "0"; cursor != ""; {
			page := c.Call(t, "doc_search", args{"query": "beacons", "cursor": cursor, "limit": 7})
			for _, name := range namesOf(page) {
				seen[name] = true
			}
			cursor = page.Text("next_cursor")
			expect(t, "the whole set", page.Number("total"), 30)
		}
		expect(t, "paged to its end", len(seen), 30)
	})
}

func TestAModelsJudgementCountsOnlyWithAQuotation(t *testing.T) {
	model := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if r.URL.Path != "/v1/chat/completions" || r.Header.Get("Authorization") != "Bearer sesame" || !strings.Contains(string(body), `"model":"small"`) {
			http.Error(w, "no", http.StatusUnauthorized)
			return
		}
		answer := `{"meets": false}`
		for word, reply := range map[string]string{
			"honest": `{"meets": true, "quote": "was  sued by a supplier"}`, "invented": `{"meets": true, "quote": "faces a great many lawsuits"}`, "garbled": "Yes!",
		} {
			if strings.Contains(string(body), word) {
				answer = reply
			}
		}
		_ = json.NewEncoder(w).Encode(args{"choices": []args{{"message": args{"role": "assistant", "content": answer}}}})
	}))
	defer model.Close()
	settings := []string{"ASSAY_OFFLINE", "false", "ASSAY_MODEL_URL", model.URL + "/v1", "ASSAY_MODEL_NAME", "small", "ASSAY_MODEL_KEY"}
	app := apptest.New(t, append(settings, "sesame")...)
	c := app.As(t, "acme")
	for _, name := range []string{"honest", "invented", "garbled", "plain"} {
		add(t, c, name, "The "+name+" firm was sued by a supplier last year.")
	}
	call := args{"criteria": "is in a legal dispute"}
	reply := c.Call(t, "doc_search", call)
	expect(t, "the matches", fmt.Sprint(namesOf(reply), reply.Number("undecided"), " ", reply.Text("matches.0.snippet")), "[honest] 2 was sued by a supplier")
	expect(t, "a viewer", app.WithKey(t, identity.Key{Org: "acme", Role: access.Viewer}).Try(t, "doc_search", call).Status, 403)

	locked := apptest.New(t, append(settings, "wrong")...).As(t, "acme")
	add(t, locked, "a", "Some words.")
	locked.Refused(t, "doc_search", call, 503, "model_unavailable")
}
