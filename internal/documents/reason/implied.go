package reason

import (
	"assay/internal/documents/exact"
	"assay/internal/documents/vocabulary"
	"assay/internal/extract"
	"assay/internal/platform/lazy"
)

// Some fillers add nothing to one figure, and turn another into something else. Revenue that was
// generated is the revenue, but cash that was generated is not the cash on the balance sheet.

var (
	payingWords = lazy.Words(`pay paid`)
	flowWords   = lazy.Words(`pay paid generate generated earn earned make made spend spent incurred provided`)
)

// implied returns the sentence's fillers that suit only some figures.
func (s *sentence) implied() (words []string) {
	grows := hasAny(s.senses(), "growth", "cagr", "percent")
	for i, t := range s.tokens {
		next := ""
		if i+1 < len(s.tokens) {
			next = s.tokens[i+1].word
		}
		switch {
		case t.role != unknown, t.word == "provided" && (next == "in" || next == "within"):
		case flowWords.Has(t.word), t.word == "rate" && !grows, t.word == "number" && next == "of":
			words = append(words, t.word)
		}
	}
	return words
}

// suits refuses a figure that is not what the words around its metric imply.
func (f *Figure) suits() error {
	m := f.Metric
	for _, word := range m.implied {
		switch {
		case flowWords.Has(word) && (m.Balance() || m.Statement == "" && f.Period().Balance()):
			return gap(undefined, "%s is a balance on one day, which %q does not fit. Ask for its change, or for a line of the cash flow statement.", m, word)
		case payingWords.Has(word) && m.Statement == extract.Income && m.Measure == vocabulary.Money:
			return gap(undefined, "%s is what the period was charged, which may not be what was paid. Ask without %q, or by the label of the payment.", m, word)
		case (word == "rate" || word == "number") && exact.IsCurrency(f.Unit.String()):
			return gap(undefined, "%s is an amount in %s, and not a %s.", m, f.Unit, word)
		}
	}
	return nil
}
