package extract

import (
	"slices"
	"strings"

	"assay/internal/extract/amount"
	"assay/internal/extract/layout"
	"assay/internal/extract/period"
	"assay/internal/platform/lazy"
)

const (
	// maxSentenceBytes bounds a sentence. Longer runs of text are cut.
	maxSentenceBytes = 2000
	// maxListed bounds the periods that one number can be for.
	maxListed = 4
)

var abbreviations = lazy.Words("inc corp co ltd no nos vs mr ms mrs dr st approx jan feb mar apr jun jul aug sep sept oct nov dec rs")

// sentences returns where each sentence of a text starts and ends.
func sentences(text string) (found [][2]int) {
	start := 0
	for i := 0; i+2 < len(text); i++ {
		if text[i+1] != ' ' {
			continue
		}
		ends := i-start > maxSentenceBytes
		if text[i] == '.' && (text[i+2] < 'a' || text[i+2] > 'z' || i+3 < len(text) && text[i+3] < 'a' && text[i+3] >= 'A') {
			word := text[start+strings.LastIndexAny(text[start:i], " .")+1 : i]
			ends = ends || len(word) > len("approx") || (len(word) != 1 || word[0] <= '9') && !abbreviations.Has(strings.ToLower(word))
		}
		if ends {
			found, start = append(found, [2]int{start, i + 1}), i+2
		}
	}
	return append(found, [2]int{start, len(text)})
}

// mention is an amount in running text.
type mention struct {
	amount.Amount
	quantity quantity
	// end is past the words that give its unit.
	end int
	// unsure is true for the ends of a range such as "$8 to $9 million", of which the first may or may not share the scale.
	unsure bool
}

// mentionsIn returns the amounts of a sentence: the numbers with a currency, a scale or a unit, or with thousands marks.
func (in *inference) mentionsIn(text string) (found []mention) {
	for a, ok := in.mark.Next(text, 0); ok; a, ok = in.mark.Next(text, a.To) {
		m := mention{Amount: a, end: a.To}
		after := text[a.To:min(len(text), a.To+40)]
		each, shares := unitAfter(after, eachShare), unitAfter(after, sharesAfter)
		switch {
		case a.Pure:
			m.quantity = ofHundred
		case each > 0 && (a.Currency != "" || a.Places() > 0 || a.Scaled):
			m.quantity, m.end = ofEachShare, a.To+each
		case a.Currency != "":
		case shares > 0 && !period.IsYear(a.Digits):
			m.quantity, m.end = ofShares, a.To+shares
		case a.Scaled || len(a.Digits) < a.End-a.At:
			m.quantity = ofOther
		default:
			continue
		}
		if n := len(found); n > 0 && found[n-1].end <= m.From && !m.Pure && found[n-1].quantity != ofEachShare {
			switch last := &found[n-1]; strings.TrimSpace(text[last.end:m.From]) {
			case "", "-", "–", "to", "and":
				m.unsure = m.Scaled && !last.Scaled
				last.unsure = last.unsure || m.unsure
			}
		}
		found = append(found, m)
	}
	return found
}

var (
	eachShare   = []string{" per share", " per diluted share", " per basic share", " per common share", " per ordinary share", " a share"}
	sharesAfter = []string{" shares", " common shares", " ordinary shares"}
)

func unitAfter(text string, units []string) int {
	for _, unit := range units {
		if strings.HasPrefix(text, unit) {
			return len(unit)
		}
	}
	return 0
}

// listed returns how many mentions at the start make one list, as in "$5, $4 and $3".
func listed(text string, mentions []mention) int {
	n := 1
	for ; n < len(mentions) && mentions[n].From >= mentions[n-1].end && mentions[n].Pure == mentions[0].Pure; n++ {
		if gap := strings.Trim(text[mentions[n-1].end:mentions[n].From], ", "); gap != "" && gap != "and" && gap != "and approximately" {
			break
		}
	}
	for i := range n - 1 {
		if last := mentions[n-1]; mentions[i].quantity == ofOther || last.quantity == ofEachShare {
			mentions[i].quantity = last.quantity
		}
	}
	return n
}

// readProse adds the facts in a paragraph. Amounts of money without a scale of their own are in note's.
func (in *inference) readProse(text layout.Text, note scaleNote) {
	if !strings.ContainsAny(text.S, "0123456789") {
		return
	}
	for _, s := range sentences(text.S) {
		sentence := text.S[s[0]:s[1]]
		if len(sentence) > 2*maxSentenceBytes || in.err() != nil {
			continue
		}
		mentions := in.mentionsIn(sentence)
		if len(mentions) == 0 {
			continue
		}
		in.doc.Completeness.Numbers += len(mentions)
		for _, c := range readClaims(sentence, mentions) {
			if c.unsure {
				continue
			}
			fact := Fact{Label: c.label, Qualifiers: c.qualifiers}
			traits := in.phrase(c.label).traits
			if c.quantity == ofMoney && !c.Scaled && traits.any(perShare|price) {
				c.quantity = ofEachShare
			} else if c.quantity == ofOther && traits.any(shareCount) {
				c.quantity = ofShares
			}
			fact.Unit, fact.Scale = in.measureMention(c.mention, note)
			p := in.flowOf(c.when)
			if c.when.Instant || (!c.when.HasLength() && (c.when.HasDate() || traits.any(sureStock))) {
				p = in.calendar.Balance(c.when)
			}
			if in.periodEnd != 0 && p.Start > in.periodEnd+maxQuarterDays && !slices.Contains(fact.Qualifiers, forecast) {
				fact.Qualifiers = append(slices.Clip(fact.Qualifiers), forecast)
			}
			c.At, c.End = c.At+s[0], c.End+s[0]
			in.add(fact, text, c.Amount, p)
		}
	}
}

func (in *inference) measureMention(m mention, note scaleNote) (unit string, scale int) {
	switch m.quantity {
	case ofHundred:
		unit = unitPure
	case ofShares:
		unit = unitShares
	case ofEachShare:
		if unit = in.currencyOf(m.Currency, note); unit != "" {
			unit += "/" + unitShares
		}
	case ofMoney:
		if unit = in.currencyOf(m.Currency, note); !m.Scaled && m.Places() < 2 {
			return unit, note.money.of
		}
	}
	return unit, m.Scale
}
