package extract

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"assay/internal/extract/amount"
	"assay/internal/platform/lazy"
)

// wholeWords are the words of a heading that does not narrow what is under it.
var wholeWords = lazy.Words(`total totals consolidated group amount amounts shares share number of the company value values unaudited audited actual
	for as at in and to from fiscal year years period quarter ended ending gaap reported successor worldwide balance $ usd`)

// blanks are the words that stand in a cell for no figure, or mark a footnote.
var blanks = lazy.Words("n a m na nm nil ii iii iv vi vii")

// qualifiersOf returns those of a column's headings that narrow it.
func qualifiersOf(names []*phrase) (found []string) {
	for _, p := range names {
		if (!only(p.words, wholeWords) || p.traits.any(scenario)) && (!strings.HasPrefix(p.words, " total ") || p.traits.any(scenario|change|breakdown|place)) {
			found = append(found, p.qualifier())
		}
	}
	return found
}

// strayWords are those that a period leaves behind when it is taken out of a heading.
var strayWords = lazy.Words("period from for the fiscal year years ended at of unaudited")

// qualifier returns a heading as it narrows a fact.
func (p *phrase) qualifier() string {
	name := trimWords(p.rest, strayWords)
	if strings.HasPrefix(name, "(") && strings.HasSuffix(name, ")") && strings.Count(name, "(") == 1 {
		name = strings.Trim(name, "()")
	}
	if strings.HasSuffix(p.rest, name+".") {
		name += "."
	}
	return shorten(cmp.Or(name, p.rest))
}

// members says which of a table's words name parts of the entity.
type members struct {
	// sections are the headings over rows that other headings have too.
	sections map[*phrase]bool
	// rows is true if its rows break one amount down.
	rows bool
	// sum is the label of the revenue that they add up to, if they do.
	sum string
	// ofSegment is true if its title names the one segment that it is about, and repeats if two rows have one label.
	ofSegment, repeats bool
}

// findMembers finds the headings of rows that name segments or classes: those under which the same labels return.
func (t *table) findMembers() members {
	m := members{sections: map[*phrase]bool{}, ofSegment: segmentPattern().MatchString(t.title)}
	m.rows = t.lead.any(breakdown) && !m.ofSegment
	under := map[*phrase]*phrase{}
	for i := range t.rows {
		r := &t.rows[i]
		if len(r.figures) == 0 || r.stub == nil {
			continue
		}
		if r.label.traits.any(total) && addressOf(r.label, &Fact{}).label == " revenue " && i+3 > len(t.rows) {
			m.rows, m.sum = true, r.label.text
		}
		inner := noPhrase
		if len(r.sections) > 0 {
			inner = r.sections[len(r.sections)-1]
		}
		if first := under[r.label]; first == nil {
			under[r.label] = inner
		} else if first == inner {
			m.repeats = true
		} else if (r.label.traits.any(measure|place) || r.isBalance()) && !only(r.label.words, wholeWords) {
			m.sections[first], m.sections[inner] = true, true
		}
	}
	return m
}

// rowQualifiers returns what narrows a row: its table's subject, the headings above it, or its own label.
func (in *inference) rowQualifiers(t *table, r *row, m members) (found []string) {
	if t.statement == "" && (t.lead.any(apart) && !t.lead.any(together) || m.ofSegment) {
		found = append(found, t.subject())
	}
	measured := false
	for _, p := range r.sections {
		whole := p.traits.any(total) && !p.traits.any(breakdown|place) || (t.statement == Equity && !r.moving && strings.HasPrefix(r.label.words, " total "))
		named := m.sections[p] && !only(p.words, wholeWords) && (!p.traits.any(measure) || r.isBalance() || t.statement == Equity)
		if t.statement != "" && t.statement != Equity {
			named = named && !p.traits.any(measure) && t.statement == Income
		} else if !whole && (named || p.traits.any(place|apart) || (m.rows && !p.traits.any(measure))) {
			named = true
		}
		if (named && !whole) || (p.traits.any(scenario) && len(p.words) < 30 && !p.traits.any(measure)) {
			found = append(found, p.qualifier())
		}
		measured = measured || p.traits.any(sureFlow)
	}
	own := r.label
	if open := strings.LastIndexByte(own.rest, '('); open > 0 && r.dated() && in.phrase(own.rest[open:]).traits.any(scenario) {
		found = append(found, strings.Trim(own.rest[open:], "()"))
	}
	if t.statement == "" && r.stub != nil && !own.traits.any(total) && !own.bare() && !r.moving && !r.isBalance() &&
		(own.traits.any(place) || (borrowings.of(own.words) != 0 && strings.Contains(own.words, " % ")) || (!own.traits.any(measure) && (m.rows || measured))) {
		found = append(found, own.rest)
	}
	for _, cell := range r.texts {
		if p := in.phrase(cell.S); (m.repeats || r.stub == nil) && cell.Right <= t.edge && !p.bare() && len(p.words) > len(" a ") && !only(p.words, blanks) && !strings.HasPrefix(p.words, " note") {
			found = append(found, shorten(p.rest))
		}
	}
	return found
}

var (
	segmentPattern = lazy.Regexp(`(?:the|our) ((?:(?:[A-Z][\w.-]*|&|and) )+)segment\b`)
	commonTitles   = lazy.Words("results of operations operating financial selected summary data highlights information overview")
)

// subject returns the words that best say what a table is about.
func (t *table) subject() string {
	if found := segmentPattern().FindStringSubmatch(t.title); found != nil {
		return strings.TrimSpace(found[1])
	}
	if t.title == "" || isSentence(t.title) || (only(wordsOf(t.title), commonTitles) && t.heading != "") {
		return cmp.Or(t.heading, shorten(t.title), "Detail")
	}
	return shorten(t.title)
}

// address is a line of the primary statements in one period.
type address struct{ label, start, end, unit string }

// synonyms map the usual names of a statement's chief lines to one, so that a note's "Sales" meets the statement's "Total revenues".
var synonyms = strings.NewReplacer(" total ", " ", " net revenues ", " revenue ", " net revenue ", " revenue ", " net sales ", " revenue ", " revenues ", " revenue ",
	" sales to customers ", " revenue ", " sales ", " revenue ", " earnings ", " income ", " profit ", " income ", " expenses ", " expense ")

func addressOf(label *phrase, f *Fact) address {
	words := strings.TrimPrefix(label.words, " total")
	words = strings.Replace(strings.Replace(words, " income loss ", " income ", 1), " loss income ", " income ", 1)
	return address{synonyms.Replace(words), f.Start, f.End, f.Unit}
}

// qualifyParts qualifies each figure that has the label and period of a statement's line but another
// value, and the rows grouped with it. They are some part of the whole, named by what heads them.
func (in *inference) qualifyParts() {
	facts, whole := in.doc.Facts, map[address][]float64{}
	magnitude := func(f *Fact) float64 {
		n, _ := strconv.ParseFloat(f.Value, 64) // Value is always a plain decimal.
		return math.Abs(n)
	}
	for i := range facts {
		if f := &facts[i]; f.Table > 0 && len(f.Qualifiers) == 0 && f.End != "" && in.tables[f.Table-1].statement != "" && in.tables[f.Table-1].statement != Equity {
			at := addressOf(in.phrase(f.Label), f)
			whole[at] = append(whole[at], magnitude(f))
		}
	}
	if len(whole) == 0 {
		return
	}
	type part struct {
		table   int
		section string
	}
	agree, differ := map[part]int{}, map[part]int{}
	differs := make([]bool, len(facts))
	for i := range facts {
		f := &facts[i]
		if len(f.Qualifiers) > 0 || f.Tagged || f.End == "" || (f.Table > 0 && in.tables[f.Table-1].statement != "") {
			continue
		}
		at := addressOf(in.phrase(f.Label), f)
		values := whole[at]
		if len(values) == 0 || at.label == " other " || at.label == " " {
			continue
		}
		a, _ := amount.Point.Parse(f.Token)
		rounding := math.Pow10(f.Scale - a.Places())
		if differs[i] = !slices.ContainsFunc(values, func(v float64) bool { return math.Abs(v-magnitude(f)) <= max(rounding, v/2000) }); !differs[i] {
			agree[part{f.Table, f.Section}]++
			agree[part{f.Table, "*"}]++
		} else if in.phrase(f.Label).traits.any(sureFlow | sureStock) {
			differ[part{f.Table, f.Section}]++
			differ[part{f.Table, "*"}]++
		}
	}
	for i := range facts {
		f := &facts[i]
		of := part{f.Table, f.Section}
		if all := (part{f.Table, "*"}); differ[of] == 0 && agree[all] == 0 {
			of = all
		}
		if !differs[i] && (f.Table == 0 || f.Tagged || differ[of] == 0 || agree[of] > 0) {
			continue
		}
		name := cmp.Or(in.headingAt(f.Offset), "Detail")
		if f.Table > 0 {
			if name = in.tables[f.Table-1].subject(); f.Section != "" && of.section != "*" && !in.phrase(f.Section).traits.any(measure) {
				name = f.Section
			}
		}
		if !slices.Contains(f.Qualifiers, name) {
			f.Qualifiers = slices.Insert(f.Qualifiers, 0, name)
		}
	}
}
