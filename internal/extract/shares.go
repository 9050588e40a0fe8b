package extract

import (
	"math"
	"slices"
	"strings"
)

// maxShareDigits is the most digits that any company's count of shares has.
const maxShareDigits = 11

// scaleOfShares returns the power of ten that a count of shares is printed in. Notes of scale often leave shares in doubt.
func (in *inference) scaleOfShares(t *table, r *row, f *figure, note scaleNote) int {
	c := f.column
	if len(c.names) > 0 && c.note.general {
		note.shares = c.note.ofShares()
	}
	if note.ofDollars {
		note.shares = note.shares.or(in.shareScale)
	}
	scale := r.label.note.ofShares().or(note.ofShares()).or(t.standing.shares).or(in.shareScale).or(t.standing.ofShares()).of
	digits, most := f.whole(), maxShareDigits
	if len(c.names) > 0 || c.currency == "" && t.statement == "" && !r.label.note.said() {
		digits = c.largest
	}
	if in.shareDigits > 0 && (!note.shares.said || note.ofDollars) {
		// Options and awards are fewer than the shares, unless the table's own note says otherwise.
		if most = in.shareDigits; note.ofShares().said || t.statement != "" {
			most++
		}
	}
	if digits+scale > most || c.unscaled && r.moving {
		scale, c.unscaled = 0, true
	}
	if t.byEarnings.said && len(c.names) == 0 && !r.label.note.said() {
		scale = t.byEarnings.of
	}
	if t.statement == Income && !in.shareScale.said {
		in.shareScale, in.shareDigits = power{scale, true}, digits+scale
	}
	return scale
}

// scaleByEarnings returns the scale of shares at which a table's net income over its average shares gives its earnings per share.
func (t *table) scaleByEarnings() power {
	var income, each, shares float64
	for i := range t.rows {
		r := &t.rows[i]
		if len(r.figures) == 0 || r.figures[0].column != t.columns[0] || r.figures[0].Pure {
			continue
		}
		f, said := &r.figures[0], r.label.traits
		for _, p := range r.sections {
			said |= p.traits
		}
		averaged := slices.ContainsFunc(append(slices.Clip(r.sections), r.label), func(p *phrase) bool { return strings.Contains(p.words, " weighted ") })
		switch n := math.Abs(f.number()); {
		case f.Places() == 2 && f.whole() < 4 && said.any(perShare) && !strings.Contains(r.label.words, " dividend"):
			each = max(each, n)
		case averaged && said.any(shareCount) && f.Currency == "":
			shares = max(shares, n)
		case lineTerms.of(r.label.words).any(lineProfit) && !said.any(perShare) && income == 0:
			income = n * math.Pow10(t.note.or(t.standing).money.of)
		}
	}
	// Minorities, preferred dividends and classes of shares keep the two apart, but by far less than a scale does.
	const tolerance = 3
	for _, scale := range [...]int{0, 3, 6} {
		if ratio := shares * math.Pow10(scale) * each / income; ratio > 1.0/tolerance && ratio < tolerance && t.note.or(t.standing).money.said {
			return power{scale, true}
		}
	}
	return power{}
}
