package search

import "testing"

func TestRanksByStemsRarityAndWeight(t *testing.T) {
	index := New([][]Field{
		{{Texts: []string{"stock prices"}, Weight: 1}},
		{{Texts: []string{"stock filings such as the 10-K"}, Weight: 1}},
		{{Texts: []string{"S&P members"}, Weight: 1}, {Texts: []string{"stock"}, Weight: 3}},
	})
	for query, want := range map[string]int{"Apple's stock pricing": 0, "latest 10K": 1, "the s&p": 2, "stocks": 2} {
		if hits := index.Search(query); len(hits) == 0 || hits[0].Document != want {
			t.Errorf("%q: %v", query, hits)
		}
	}
	if hits := index.Search("what is the"); len(hits) != 0 {
		t.Error(hits)
	}
}
