package reason

import (
	"slices"
	"strings"

	"assay/internal/platform/lazy"
)

var (
	margins  = []string{"gross_margin", "operating_margin", "net_margin"}
	earnings = []string{"net_income", "operating_income", "eps_diluted"}
)

// broadWords holds the attributes that people mean by a word that names no one line.
// doc_facts lists them all, and doc_ask chooses none.
var broadWords = map[string][]string{
	"margin": margins, "profitable": margins, "profitability": margins,
	"earn": earnings, "earned": earnings, "earning": earnings, "lose": earnings,
	"profit":   {"gross_profit", "operating_income", "net_income"},
	"ebit":     {"operating_income", "pretax_income", "interest_expense"},
	"dividend": {"dividends_paid", "dividends_per_share"},
	"debt":     {"long_term_debt_noncurrent", "debt_current", "long_term_debt_current", "short_term_borrowings", "commercial_paper"},
}

// listedMargins matches several margins that share their noun.
var listedMargins = lazy.Regexp(`(?i)\b(?:(?:gross|operating|net)(?:, and|,| and) ){1,2}(?:gross|operating|net) margins?\b`)

// findBroad notes the first broad word that is no part of a metric, preferring one that is not also a word of grammar.
func (s *sentence) findBroad() {
	for _, t := range s.tokens {
		if t.role == unknown && broadWords[t.word] != nil && (s.broad == "" || ordinary(s.broad) && !ordinary(t.word)) {
			s.broad = t.word
		}
	}
}

// onlyBroad reports whether a broad word is all that the sentence asks for.
func (s *sentence) onlyBroad() bool {
	return s.broad != "" && len(s.metrics) == 0 && !slices.ContainsFunc(s.residue(), func(i int) bool { return s.tokens[i].word != s.broad })
}

const otherDebt = "Notes, loans or leases on other lines of the balance sheet may count as debt too; doc_search finds that page."

// broadAdvice says what to ask in place of a broad word.
func broadAdvice(word string) string {
	advice := `"` + word + `" names no one line. Ask for one of ` + strings.Join(broadWords[word], ", ") + "; doc_facts lists them together."
	if word == "debt" {
		advice += " " + otherDebt
	}
	return advice
}
