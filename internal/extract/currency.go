package extract

import (
	"cmp"
	"slices"
	"strings"

	"assay/internal/extract/amount"
	"assay/internal/platform/lazy"
)

var (
	currencyWords = map[string]string{
		"dollars": amount.Dollar, "euro": "EUR", "euros": "EUR", "sterling": "GBP", "yen": "JPY", "rupees": "INR", "renminbi": "CNY", "yuan": "CNY",
		"francs": "CHF", "won": "KRW", "reais": "BRL", "rand": "ZAR",
	}
	// sharedNames are those of several countries' currencies, which the word before tells apart.
	sharedNames = lazy.Words("dollar dollars $ peso pesos krona kronor krone kroner")
	countries   = map[string]string{
		"canadian": "CAD", "australian": "AUD", "zealand": "NZD", "singapore": "SGD", "kong": "HKD", "taiwan": "TWD",
		"mexican": "MXN", "chilean": "CLP", "colombian": "COP", "argentine": "ARS", "philippine": "PHP", "swedish": "SEK", "norwegian": "NOK", "danish": "DKK",
	}
)

// currencyNamed returns the currency that a word names after another, or "".
func currencyNamed(before, word string) string {
	if code := countries[before]; code != "" && sharedNames.Has(word) {
		return code
	}
	return currencyWords[word]
}

// findCurrency finds the currency of most of the tables, and which country's dollar is meant.
func (in *inference) findCurrency() {
	votes := map[string]int{}
	for _, t := range in.tables {
		for _, c := range t.columns {
			t.currency = cmp.Or(t.currency, c.currency, c.note.currency)
		}
		if t.currency = cmp.Or(t.note.currency, t.currency); t.currency != "" {
			if votes[t.currency]++; votes[t.currency] > votes[in.currency] {
				in.currency = t.currency
			}
		}
		if in.dollar == "" && t.statement != "" && amount.HasDollarSign(t.note.currency) {
			in.dollar = t.note.currency
		}
	}
	for _, b := range in.laid.Blocks {
		if text := b.Text.S; in.dollar == "" && (strings.Contains(text, " dollars") || strings.Contains(text, " pesos")) {
			in.dollar = presentedIn(strings.Fields(wordsOf(text)))
		}
	}
	in.dollar = cmp.Or(in.dollar, "USD")
}

// presentedIn returns the currency of a $ that some words name, as in "presented in New Zealand dollars", or "".
func presentedIn(words []string) string {
	for i := 3; i < len(words); i++ {
		code, lead := currencyNamed(words[i-1], words[i]), words[max(0, i-4):i]
		if amount.HasDollarSign(code) && slices.Contains(lead, "in") && (slices.Contains(lead, "presented") || slices.Contains(lead, "expressed")) {
			return code
		}
	}
	return ""
}

// currencyOf returns the code of a sign, or else of a note's currency or the document's usual one. A $ or a ¥ is that of the note where it can be.
func (in *inference) currencyOf(sign string, note scaleNote) string {
	switch sign = cmp.Or(sign, note.currency, in.currency); {
	case sign == amount.Dollar && amount.HasDollarSign(note.currency):
		return note.currency
	case sign == amount.Dollar:
		return in.dollar
	case sign == "JPY" && cmp.Or(note.currency, in.currency) == "CNY":
		return "CNY"
	}
	return sign
}
