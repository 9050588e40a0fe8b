package extract

import (
	"math"
	"strconv"
)

// maxTerms bounds the rows that are tried as the terms of one total.
const maxTerms = 40

// signTerms gives the currency sign of a sum to all its terms. Filers print it only on the first and on the total,
// and the words of a row between them, such as "Life insurance" or "Stores", can suggest years or a count.
func (t *table) signTerms() {
	above := map[*column][]*figure{}
	for i := range t.rows {
		r := &t.rows[i]
		for k := range r.figures {
			f := &r.figures[k]
			if f.column.currency == "" || f.Pure {
				continue
			}
			if terms := above[f.column]; f.Currency != "" || r.stub == nil || r.label.traits.any(total|closes|holds) {
				signSum(terms[max(0, len(terms)-maxTerms):], f)
			}
			above[f.column] = append(above[f.column], f)
		}
	}
}

// signSum finds the last of some figures that add up to a total, and signs them if it or the first of them has a sign.
func signSum(terms []*figure, total *figure) {
	want, sum, counted := total.number(), 0.0, 0
	for i := len(terms) - 1; i >= 0 && want != 0; i-- {
		if n := terms[i].number(); n != 0 {
			sum, counted = sum+n, counted+1
		}
		// Two small numbers add up to a third too often by chance.
		if math.Abs(sum-want) > 1e-6 || counted < 2 || counted+len(total.Digits) < 5 {
			continue
		}
		if total.Currency == "" {
			total.Currency = terms[i].Currency
		}
		for _, f := range terms[i:] {
			if f.Currency == "" {
				f.Currency = total.Currency
			}
		}
		return
	}
}

// number returns a figure as it is printed, unscaled.
func (f *figure) number() float64 {
	n, _ := strconv.ParseFloat(f.Digits, 64) // Digits is always a plain decimal.
	if f.Negative {
		return -n
	}
	return n
}
