package documents_test

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"assay/internal/apptest"
	"assay/internal/platform/verb"
)

// TestAnyWordsGetAReply gives jumbles of the words that mean something to every argument that is read as words.
func TestAnyWordsGetAReply(t *testing.T) {
	c := withReport(t, apptest.New(t)).Over(verb.REST)
	add(t, c, "b.md", revenue("7"), "entity", "BBB")
	words := strings.Split(`What is|which|the|revenue|net income|total assets|gross margin|ROA|EPS|(FCF)|Europe|Harbor Lantern|BBB|'s|(formerly X)|2023|FY2021|Q4 2022|`+
		`2023-12-31|calendar|latest|3 year|-|to|from|between|and|or|as a % of|average|change in|growth|CAGR|ratio|sum|highest|less|/|*|(|)|rose|fell|by|14%|$1.25 billion|`+
		`-3|?|.|,|is defined as:|Define|as|in USD millions|Round to two decimal places|>|=|prior|é|"|\n`, "|")
	rapid.Check(t, func(r *rapid.T) {
		text := strings.Join(rapid.SliceOfN(rapid.SampledFrom(words), 1, 12).Draw(r, "words"), " ")
		for tool, call := range map[string]args{
			"doc_ask": {"question": text, "entity": "Harbor"}, "doc_precheck": {"question": text},
			"doc_verify": {"entity": "Harbor", "claims": []args{{"text": text}, {"coordinate": args{"attribute": text}, "value": "1"}}},
			"doc_facts":  {"question": text, "mode": "best"}, "doc_search": {"criteria": text + ">1", "query": text},
		} {
			if reply := c.Try(t, tool, call); reply.Status >= 500 {
				r.Errorf("%s: %s", tool, reply.Body)
			}
		}
	})
}
