package documents_test

import (
	"testing"

	"assay/internal/apptest"
	"assay/internal/platform/verb"
)

// FuzzWords gives any text to every argument that is read as words.
func FuzzWords(f *testing.F) {
	c := apptest.New(f).As(f, "acme").Over(verb.REST)
	add(f, c, "report.md", report)
	for _, seed := range []string{
		"What is the 3 year average of capex as a % of revenue, FY2021 - FY2023?", "ROA in 2023? ROA is defined as: net income / (average total assets).",
		"Revenue rose 14% to $1.25 billion in Q1 2023, from $1.1 billion", "revenue > 1e9 and (net margin < 5% or x = 2)", "(FCF) A (formerly B) 2023-13-45/",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for tool, call := range map[string]args{
			"doc_ask": {"question": text}, "doc_verify": {"claims": []args{{"text": text}, {"coordinate": args{"attribute": text}, "value": text}}},
			"doc_facts": {"question": text, "mode": "best"}, "doc_search": {"criteria": text + ">1", "query": text}, "doc_derive": {"formula": "a", "inputs": args{"a": args{"period": text}}},
		} {
			if reply := c.Try(t, tool, call); reply.Status >= 500 {
				t.Errorf("%s: %s", tool, reply.Body)
			}
		}
	})
}
