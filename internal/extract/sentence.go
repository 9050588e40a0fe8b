package extract

import (
	"cmp"
	"slices"
	"strings"

	"assay/internal/extract/amount"
	"assay/internal/extract/layout"
	"assay/internal/extract/period"
)

const (
	// maxSentenceBytes bounds a sentence. Longer runs of text are cut.
	maxSentenceBytes = 2000
	// maxListed bounds the periods that one number can be for.
	maxListed = 4
)

var abbreviations = wordSet("inc corp co ltd no nos vs mr ms mrs dr st approx jan feb mar apr jun jul aug sep sept oct nov dec rs")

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
			ends = ends || len(word) > len("approx") || (len(word) != 1 || word[0] <= '9') && !abbreviations[strings.ToLower(word)]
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
		mentions := in.mentionsIn(sentence)
		if len(mentions) == 0 {
			continue
		}
		in.doc.Completeness.Numbers += len(mentions)
		for _, c := range readClaims(sentence, mentions) {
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
		if unit = in.currencyOf(m.Currency); unit != "" {
			unit += "/" + unitShares
		}
	case ofMoney:
		if unit = in.currencyOf(m.Currency); !m.Scaled && m.Places() < 2 {
			return unit, note.money.of
		}
	}
	return unit, m.Scale
}

// readLabel adds the amounts within a row's label, such as shares authorised or an allowance.
// One that is for no period of its own is for each of the row's.
func (in *inference) readLabel(t *table, r *row, periods []period.Period) {
	text := r.stub.S
	if len(text) > maxSentenceBytes || !strings.ContainsAny(text, "0123456789") {
		return
	}
	mentions := slices.DeleteFunc(in.mentionsIn(text), func(m mention) bool { return m.Pure && (m.Scale != -2 || !borrowings.of(r.label.words).any(1)) })
	if r.label.traits.any(shareWord|holds) || strings.Contains(r.label.words, " issued ") {
		mentions = withNone(text, mentions)
	}
	if len(mentions) == 0 {
		return
	}
	in.doc.Completeness.Numbers += len(mentions)
	refs := period.List(text, period.Scan(text))
	subject := strings.TrimRight(text[:strings.IndexAny(text[:mentions[0].From]+",", ",;:(—–")], " -")
	note := r.note.or(t.note).or(t.standing)
	for from := 0; len(mentions) > 0; {
		n := listed(text, mentions)
		until := len(text)
		if n < len(mentions) {
			until = mentions[n].From
		}
		after := text[mentions[n-1].To:max(until, mentions[n-1].To)]
		detail := detailOf(text[min(from, mentions[0].From):mentions[0].From], after, mentions[0].quantity)
		own := in.periodsBeside(text, refs, mentions[0].From, mentions[n-1].end, until, periods)
		traits := in.phrase(detail).traits
		for i, m := range mentions[:n] {
			if m.quantity == ofMoney && !m.Scaled && (m.Places() > 1 || strings.Contains(strings.ToLower(detail), "par value")) {
				m.quantity = ofEachShare
			} else if m.quantity == ofOther && (traits.any(shareWord|holds) || r.label.traits.any(shareWord)) {
				m.quantity = ofShares
			}
			fact := Fact{Label: strings.TrimPrefix(subject+", "+detail, ", "), Section: sectionOf(r.sections), Table: t.number}
			if m.Pure {
				fact.Label, fact.Qualifiers = "Interest rate", []string{shorten(r.label.text)}
			}
			if fact.Unit, fact.Scale = in.measureMention(m, note); m.quantity == ofShares && !m.Scaled && len(m.Digits)+note.ofShares().of <= maxShareDigits {
				fact.Scale = note.ofShares().of
			}
			each := own
			if n == len(own) {
				each = own[i : i+1]
			} else if n > 1 || len(own) == 0 {
				each = []period.Period{{}}
			}
			for _, p := range each {
				in.add(fact, r.stub.Text, m.Amount, p)
			}
		}
		from, mentions = mentions[n-1].end, mentions[n:]
	}
}

// borrowings are the words of a label whose percentage is a coupon.
var borrowings = newLexicon(map[traits]string{1: "notes, note, debenture*, bond*, due, loan*"})

// withNone adds the word that stands for zero in "none issued" or "no shares issued".
func withNone(text string, mentions []mention) []mention {
	for _, words := range [...]string{" none ", " no shares ", " None ", " No shares "} {
		if at := strings.Index(text, words) + 1; at > 0 {
			end := at + strings.IndexByte(words[1:], ' ')
			mentions = append(mentions, mention{amount.Amount{At: at, End: end, From: at, To: end, Digits: "0"}, ofShares, end})
		}
	}
	slices.SortFunc(mentions, func(a, b mention) int { return a.From - b.From })
	return mentions
}

// periodsBeside returns the row's periods that are named for the amounts from start to end: just before them, as in
// "(2022: $169)", or else after them and before the next amount. If none is named, it returns them all.
func (in *inference) periodsBeside(text string, refs []period.Ref, start, end, next int, periods []period.Period) (named []period.Period) {
	leads := func(ref period.Ref, at int) bool {
		return ref.To <= at && at-ref.To <= len(" — ") && at < len(text) && strings.ContainsAny(text[max(ref.From-2, 0):ref.From], "(;:")
	}
	first := -1
	for _, ref := range refs {
		if leads(ref, next) && first < 0 {
			return periods[:min(len(periods), 1)]
		}
		if !leads(ref, start) && (ref.From < end || ref.From >= next) || (first >= 0 && ref.From != first) {
			continue
		}
		first = ref.From
		day := in.calendar.Balance(ref).End
		if i := slices.IndexFunc(periods, func(p period.Period) bool {
			return p.End == day || (!ref.HasDate() && p.End != 0 && in.yearOf(p.End) == ref.Year)
		}); i >= 0 {
			named = append(named, periods[i])
		}
	}
	if len(named) == 0 {
		return periods
	}
	return named
}

// detailOf returns the words that say what an amount in a label is: those after it, or else those before.
func detailOf(before, after string, q quantity) string {
	after = period.Without(after, period.Scan(after))
	after = strings.TrimSpace(after[:strings.IndexAny(after+",", ",;:()")])
	before = strings.TrimSpace(before[strings.LastIndexAny(strings.TrimRight(before, " :("), ",;(")+1:])
	before = strings.TrimSuffix(strings.Trim(before, " :—–-("), " of")
	if after = trimWords(after, edgeWords); onlyFiller(wordsOf(after)) || (after == unitShares && q == ofShares) {
		return strings.TrimSpace(trimWords(before, edgeWords) + " " + after)
	}
	return cmp.Or(after, before)
}
