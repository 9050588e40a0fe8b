package extract

import (
	"cmp"
	"slices"
	"strings"

	"assay/internal/extract/amount"
	"assay/internal/extract/period"
)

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
	if subject == "" && !mentions[0].Pure {
		return
	}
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
			// Without words of its own, the amount would pass for the row's.
			if strings.EqualFold(detail, subject) || detail == "" {
				detail = "amount in label"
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
		if at := strings.Index(text+" ", words) + 1; at > 0 {
			end := at + strings.IndexByte(words[1:], ' ')
			mentions = append(mentions, mention{Amount: amount.Amount{At: at, End: end, From: at, To: end, Digits: "0"}, quantity: ofShares, end: end})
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
	for _, less := range [...]string{"net of ", "less "} {
		if at := strings.LastIndex(strings.ToLower(before), less); at >= 0 && at < len(before) {
			before = before[min(at+len(less), len(before)):]
		}
	}
	if after = trimWords(after, edgeWords); onlyFiller(wordsOf(after)) || (after == unitShares && q == ofShares) {
		return strings.TrimSpace(trimWords(before, edgeWords) + " " + after)
	}
	return cmp.Or(after, before)
}
