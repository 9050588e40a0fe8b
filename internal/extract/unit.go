package extract

import (
	"cmp"
	"slices"
	"strings"

	"assay/internal/extract/amount"
	"assay/internal/platform/lazy"
)

// The units that are not currencies.
const (
	unitPure   = "pure"
	unitShares = "shares"
)

// quantity is the kind of thing that a figure counts.
type quantity uint8

const (
	ofMoney quantity = iota
	ofEachShare
	ofShares
	ofHundred
	// ofOther is years, a ratio or a count, which a note of scale is not about.
	ofOther
)

// maxDollarDigits is the most digits that any sum in dollars has, the notional amounts of banks included.
const maxDollarDigits = 14

// whole returns how many digits a figure has before its decimal mark.
func (f *figure) whole() int { return len(f.Digits) - f.Places() - min(f.Places(), 1) }

// quantityNamed returns what some words say that a figure counts, if they say.
func quantityNamed(p *phrase, f *figure) (q quantity, named bool) {
	t, signed := p.traits, f.Currency != ""
	// A label that holds an amount of its own, such as a par value, describes that amount.
	if p.holdsAmount() {
		return ofMoney, false
	}
	small := f.Places() > 0 || len(f.Digits) < 3
	switch {
	case t.any(shareCount) && !t.any(price) && !signed && (!t.any(perShare) || f.Places() != 2 || len(f.Digits) > 5 || countsFirst(p.words)):
		return ofShares, true
	case t.any(perShare|price) && (small || !t.any(money) || onlyEarningsPerShare(p)):
		return ofEachShare, true
	case signed:
		return ofMoney, false
	case t.any(percentage) && (!strings.ContainsAny(p.rest, "0123456789") || strings.Contains(p.words, " of ")) && f.whole() < 5:
		return ofHundred, true
	case t.any(lifespan) && small && !t.any(stock) || t.any(lifespan) && f.Places() > 0 && len(f.Digits) < 6, t.any(count) && !t.any(party):
		return ofOther, true
	}
	return ofMoney, false
}

// headWords are all that the label of a count of heads is made of.
var headWords = lazy.Words(`customers clients users members staff ftes patients students passengers visitors branches locations outlets offices countries
	vehicles units homes orders delivered shipped served total average active paying registered new daily monthly worldwide full time at end of the year period`)

// countsHeads reports whether a figure's label only names people or things, as "Paying customers" does.
func countsHeads(label *phrase, f *figure) bool {
	return label.traits.any(heads) && f.Currency == "" && only(label.words, headWords)
}

// listsMoney reports whether a row is under words that make it a part of some sum of money, as "Customers" is under "Receivables".
func (t *table) listsMoney(r *row) bool {
	const sums = stock | flow | money
	return t.statement == Balance || t.statement == CashFlow || t.lead.any(sums|breakdown) || r.signed(nil) ||
		slices.ContainsFunc(r.sections, func(p *phrase) bool { return p.traits.any(sums) })
}

var earningsWords = lazy.Words("basic diluted and net earnings income profit loss per common ordinary equity share in cents pence yen won rupees euro us")

// onlyEarningsPerShare reports whether words name earnings per share and nothing else. In cents, yen or won those are large and whole.
func onlyEarningsPerShare(p *phrase) bool {
	return p.traits.any(perShare) && only(p.words, earningsWords)
}

// isEarningsPerShare reports whether a row is the Basic or Diluted just under such words.
func (r *row) isEarningsPerShare() bool {
	return (strings.HasPrefix(r.label.words, " basic ") || strings.HasPrefix(r.label.words, " diluted ")) && only(r.label.words, earningsWords) &&
		!r.label.traits.any(money) && onlyEarningsPerShare(r.sections[len(r.sections)-1])
}

// countsFirst reports whether words speak of shares before they speak of an amount per share.
func countsFirst(words string) bool {
	at := strings.Index(words, " shares ")
	return at >= 0 && at < strings.Index(words+" per ", " per ") || strings.HasPrefix(words, " denominator") || strings.HasPrefix(words, " weighted")
}

// quantityOf works out what a figure counts, from its own sign, its column, its row, the rows above and the table's introduction.
func (t *table) quantityOf(r *row, f *figure) quantity {
	c := f.column
	if f.Currency != "" {
		c.percent = false
	}
	if f.Pure {
		c.percent = true
		return ofHundred
	}
	for _, p := range slices.Backward(c.names) {
		// A column of money may be headed "Treasury shares", or by a segment called "Stores".
		if q, named := quantityNamed(p, f); named && q == ofOther && c.percent && f.Places() == c.places {
			return ofHundred
		} else if named && (c.first.Currency == "" || q == ofEachShare || q == ofHundred) {
			return q
		}
		if p.traits.any(money) {
			break
		}
	}
	carried := r.moving || r.from != nil && r.from.leads && r.isBalance() && f.Currency == "" && c.counted == ofMoney
	if carried && (c.counted == ofShares || c.counted == ofOther || c.counted == ofMoney && c.currency != "") && !r.label.traits.any(perShare) && t.statement != CashFlow {
		return c.counted
	}
	if r.moving && c.counted == ofEachShare {
		return ofEachShare
	}
	inMoney := len(c.names) > 0 && (c.lowest.any(money) || c.first.Currency != "" && r.hasColumnOfShares())
	if q, named := quantityNamed(r.label, f); named && (q != ofShares || t.mayCountShares(r) && !inMoney && !r.signed(c)) {
		return q
	}
	if countsHeads(r.label, f) && !t.listsMoney(r) {
		return ofOther
	}
	if f.Currency == "" && f.whole() < 5 {
		// Only the first of a run of percentages may have the sign, along a row or down a column.
		if first := &r.figures[0]; (first.Pure && slices.Equal(first.column.names, c.names) || first.Pure && !r.signed(nil) && f.Places() == first.Places()) ||
			(c.percent && t.runsOn(r, f)) || (c.lowest.any(rate) && f.Places() > 0 && c.currency == "") {
			c.percent = true
			return ofHundred
		}
	}
	for _, p := range slices.Backward(r.sections) {
		q, named := quantityNamed(p, f)
		if named && (q != ofShares || !r.signed(c) && t.mayCountShares(r)) && (q != ofEachShare || f.Places() > 1 || f.Dash || r.isEarningsPerShare()) && (q != ofOther || c.currency == "") {
			return q
		}
	}
	for _, p := range c.shared {
		if q, named := quantityNamed(p, f); named && !r.signed(c) {
			return q
		}
	}
	// Cents among figures that are rounded to whole millions are not in millions. A workbook's figures are not rounded.
	odd := t.places < 2 && (!f.cell.Stored || f.Places() == 2)
	switch cents := f.Places() >= 2 && f.whole() < 5; {
	case cents && (strings.Contains(r.label.words, " basic ") || strings.Contains(r.label.words, " diluted ")):
		return ofEachShare
	case cents && odd && t.note.or(t.standing).money.said && (r.signed(nil) || (t.statement == Income && leanOf(r.label.traits) == 0)):
		return ofEachShare
	case f.Currency == "" && f.Places() > t.places && !r.signed(c) && (r.label.traits.any(rate) || slices.ContainsFunc(r.sections, func(p *phrase) bool { return p.traits.any(rate) })):
		return ofHundred
	case cents && odd && t.note.money.said && !r.signed(c) && !r.label.traits.any(stock|flow|measure):
		return ofOther
	case t.lead.any(excluded) && t.currency == "" && f.Places() < 2 && !r.label.traits.any(sureFlow):
		return ofShares
	case c.currency == "" && !inMoney && t.statement == "" && f.Places() < 2 && (t.lead.any(shareTable) || c.traits.any(shareWord)) && !t.lead.any(sureFlow) && !r.label.traits.any(money):
		return ofShares
	case r.label.traits.any(shareWord) && !r.label.traits.any(money) && !r.signed(nil) && t.statement == "" && t.lead.any(shareWord|perShare) && !inMoney:
		return ofShares
	}
	return ofMoney
}

// runsOn reports whether a figure without a sign carries on the percentages above it.
func (t *table) runsOn(r *row, f *figure) bool {
	c := f.column
	if c.currency == "" && t.statement == "" && (len(c.names) > 0 || !t.note.money.said || c.first.Pure && t.currency != "") {
		return true
	}
	return (f.Places() > 0 || f.Dash) && (f.Places() == c.places || f.Dash) && slices.Equal(r.sections, c.sections) && !r.signed(nil) && t.statement == ""
}

// signed reports whether a row has a currency sign under the same headings as a column, or anywhere if that is nil.
func (r *row) signed(c *column) bool {
	if len(r.figures) > maxSignedFigures {
		return false
	}
	return slices.ContainsFunc(r.figures, func(f figure) bool { return f.Currency != "" && (c == nil || slices.Equal(f.column.names, c.names)) })
}

// hasColumnOfShares reports whether a row has a figure under a heading of shares, beside which the others are amounts.
func (r *row) hasColumnOfShares() bool {
	return slices.ContainsFunc(r.figures[:min(len(r.figures), maxSignedFigures)], func(f figure) bool {
		return f.column.lowest.any(shareCount) && f.column.first.Currency == ""
	})
}

// maxSignedFigures bounds the width of a row whose figures are compared with each other.
const maxSignedFigures = 64

// mayCountShares reports whether a row can count shares. In most statements, rows that speak of shares are money.
func (t *table) mayCountShares(r *row) bool {
	if t.statement == CashFlow || t.statement == Balance || t.statement == Equity {
		return strings.Contains(r.label.words, " outstanding ") && len(r.label.words) < 60 && !r.label.traits.any(money) ||
			slices.ContainsFunc(r.sections, func(p *phrase) bool { return p.traits.any(shareCount) })
	}
	return true
}

// measureOf returns a figure's unit, and the power of ten that it is printed in.
func (in *inference) measureOf(t *table, r *row, f *figure) (unit string, scale int) {
	c := f.column
	q := t.quantityOf(r, f)
	if q == ofHundred {
		c.places, c.sections = f.Places(), r.sections
	} else if !f.Dash {
		c.percent = c.percent && c.currency == ""
	}
	if r.leads {
		c.counted = q
	}
	near := r.label.note.or(c.note)
	note := near.or(r.note).or(t.note)
	switch q {
	case ofHundred:
		unit, scale = unitPure, -2
	case ofEachShare:
		if unit = in.currencyOf(cmp.Or(f.Currency, c.currency), note); unit != "" {
			unit += "/" + unitShares
		}
		// The label has lost a "(p)", as it would the mark of a footnote.
		if slices.ContainsFunc(slices.Concat(r.sections, c.names, []*phrase{r.label}), inCents) || unit == "GBP/"+unitShares && r.stub != nil && strings.HasSuffix(r.stub.S, "(p)") {
			scale = -2
		}
	case ofShares:
		unit, scale = unitShares, in.scaleOfShares(t, r, f, note)
	case ofOther:
		scale = r.label.note.money.of
	case ofMoney:
		scale = note.or(t.standing).money.of
		unit = cmp.Or(f.Currency, c.currency, note.currency, t.currency)
		if f.whole()+scale > maxDollarDigits && in.currency == amount.Dollar {
			// No company has so much, so the note is not about this figure.
			return strings.Replace(f.Currency, amount.Dollar, in.dollar, 1), 0
		}
		if unit != "" || note.or(t.standing).money.said || t.statement != "" {
			unit = in.currencyOf(unit, note)
		}
	}
	return unit, f.scaled(scale)
}

func inCents(p *phrase) bool {
	return strings.Contains(p.words, " cents ") || strings.Contains(p.words, " pence ")
}

// scaled returns a figure's scale, given the one that the words around it suggest.
func (f *figure) scaled(suggested int) int {
	switch {
	case f.Scaled:
		return f.Scale
	case f.cell.Shift > 0:
		return max(suggested, int(f.cell.Shift))
	}
	return suggested
}
