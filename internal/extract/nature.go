package extract

import (
	"slices"
	"strings"

	"assay/internal/extract/period"
)

// leanOf returns how far some words suggest an amount over time, if above 0, or a balance, if below.
func leanOf(t traits) (lean int) {
	switch {
	case t.any(sureFlow):
		return 2
	case t.any(sureStock):
		return -2
	case t.any(flow):
		lean++
	}
	if t.any(stock) {
		lean--
	}
	return lean
}

// weighNature sets how far a table leans towards amounts over time, from its words, its
// figures that the statements also have, and the way in which it heads its columns.
func (in *inference) weighNature(t *table) {
	size := 2 + len(t.rows)/3
	t.lean = (leanOf(t.columns[0].traits) + leanOf(t.lead&^(sureFlow|sureStock))) * size
	var all traits
	for i := range t.rows {
		label := t.rows[i].label
		all |= label.traits
		if t.lean += leanOf(label.traits); label.traits.any(rate) && strings.Contains(label.words, " statutory ") {
			t.lean += 4 * size
		}
	}
	t.mixed = all.any(sureStock) && all.any(sureFlow)
	for digits := range t.telling {
		if other := in.stated[digits]; other != nil && other.statement == Balance {
			t.lean -= 2
		} else if other != nil && other.statement == Income {
			t.lean += 2
		}
	}
	over := slices.ContainsFunc(t.periods, period.Ref.HasLength)
	at := slices.ContainsFunc(t.periods, func(r period.Ref) bool { return r.Instant || (r.HasDate() && !r.HasLength()) })
	switch {
	case over && !at:
		t.lean += size
	case at && !over:
		t.lean -= 2 * size
	}
	years := map[int]bool{}
	for _, c := range t.columns {
		if c.when.HasYear() {
			years[yearIn(c.when)] = true
		}
	}
	// An annual report has three years of income, and two of balances.
	if t.threeYears = in.annual && len(years) == 3; t.threeYears {
		t.lean += 2 * size
	}
	if first := t.columns[0].when; in.datesBalances && first.Year > 0 && !first.HasDate() {
		t.lean += size
	}
}

// isBalance reports whether a figure stands at a date, where its row does not call it a balance outright,
// and whether that is only a guess.
func (t *table) isBalance(r *row, c *column, ref period.Ref) (balance, guessed bool) {
	if balance, told := t.toldNature(r, c, ref); told {
		return balance, false
	}
	own := r.label.traits
	switch {
	case ref.HasLength():
		return false, false
	case ref.Instant:
		// Some filers head three years of income "as of" their ends.
		return !t.threeYears || t.lean <= 2*len(t.rows)/3+6, false
	}
	for _, p := range slices.Backward(r.sections) {
		if p.traits.any(sureStock|sureFlow) && !p.traits.any(holds) {
			return !p.traits.any(sureFlow), false
		}
	}
	switch {
	case t.mixed && leanOf(own) != 0:
		return leanOf(own) < 0, false
	case ref.HasDate() && !slices.ContainsFunc(t.periods, period.Ref.HasLength):
		return (t.lean <= 2 && !strings.Contains(r.label.words, " during the ")) || leanOf(own) < 0 && !t.threeYears, false
	}
	return t.lean < 0 && (!own.any(sureFlow) || t.lean < -6), leanOf(own) == 0 && max(t.lean, -t.lean) <= 1 && !ref.HasDate()
}

// toldNature reports whether a figure is a balance, if something tells that outweighs the heading of its period.
func (t *table) toldNature(r *row, c *column, ref period.Ref) (balance, told bool) {
	own := r.label.traits
	under := func(of traits) bool {
		return slices.ContainsFunc(r.sections, func(p *phrase) bool { return p.traits.any(of) })
	}
	switch {
	case t.statement != "":
		return t.statement == Balance || (t.statement == Equity && own.any(sureStock) && !r.moving), true
	case r.moving || c.moving:
		return false, true
	case c.traits.any(opens|closes) || c.lowest.any(holds):
		return true, true
	case own.any(sureStock) && !own.any(sureFlow) && !t.lead.any(change):
		return !ref.HasLength() || !under(flow), true
	case (c.traits | t.lead).any(either):
		for _, p := range slices.Backward(append(slices.Clip(r.sections), r.label)) {
			if p.traits.any(stock | flow) {
				return !p.traits.any(flow) && !strings.Contains(p.words, " average "), true
			}
		}
		return t.lean < 0, true
	case len(c.names) > 0 && c.traits.any(sureStock) != c.traits.any(sureFlow) && !own.any(sureFlow):
		return c.traits.any(sureStock), true
	case (under(stockTable) || t.lead.any(stockTable) && !(t.lead|c.traits).any(flowTable|sureFlow)) && !under(sureFlow|flowTable):
		return true, true
	case t.lead.any(excluded):
		// What is left out of earnings per share belongs to that period, though it is counted at its end.
		return false, true
	case t.lead.any(flowTable) && !t.lead.any(stockTable) && !under(sureStock|holds) && !ref.Instant && !r.afterClose:
		// An introduction that also names a balance, as "investment income by asset" does, settles only rows that nothing dates.
		dated := ref.HasDate() || r.from != nil || slices.ContainsFunc(t.periods, period.Ref.HasDate)
		return false, !t.lead.any(stock) || t.lead.any(flow) && !dated
	}
	// What follows a closing balance is a part of it, unless its words say otherwise.
	return true, r.afterClose && !own.any(flow|sureFlow) && !under(flow|sureFlow)
}
