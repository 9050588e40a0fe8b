package extract

import (
	"slices"
	"strings"

	"assay/internal/extract/period"
	"assay/internal/platform/lazy"
)

// claim is what a sentence says of one amount.
type claim struct {
	mention
	label      string
	qualifiers []string
	when       period.Ref
}

// link is how the words before an amount tie it to its subject.
type link uint8

const (
	unlinked link = iota
	// isLevel is as in "revenue was", isChange as in "revenue rose by", and isEarlier as in "compared with".
	isLevel
	isChange
	isEarlier
	// isAside is as in "or 5% of sales", which gives the amount before in another way.
	isAside
)

// forecast qualifies what is expected and has not yet happened.
const forecast = "Forecast"

// maxLabelWords bounds a subject that can be a label.
const maxLabelWords = 16

var (
	hedges = lazy.Words("approximately about around roughly nearly almost a an record just some over strong another")
	verbs  = lazy.Words("was were is are totaled totalled totaling totalling totals amounted reached came stood remained equaled be been of at to in flat")
	moves  = lazy.Words(`increased decreased rose fell grew declined dropped improved climbed jumped expanded contracted gained lowered reduced
		up down increase decrease decline growth rise drop reduction improvement increases decreases higher lower increasing decreasing`)
	comparisons = lazy.Words("compared versus vs from against")
	// breaks are the words at which a subject cannot reach further back.
	breaks = lazy.Words(`had has have recorded reported recognized recognised incurred generated posted delivered achieved announced includes included including include
		that which while with but whereas although because when we reflecting representing resulting resulted expects expect anticipates paid made received entered completed experienced was were is are`)
	edgeWords = lazy.Words("the our its their a an and or also of in for during at on as to from by with ended respectively company's company’s group's group’s then which that")
	pronouns  = lazy.Words("it this that these those which there they amount amounts total we company")
	foresight = newLexicon(map[traits]string{1: "expect*, will, would, could, may, anticipate*, guidance, outlook, forecast*, target*, if, hypothetical, plan to, plans to, projected"})
	// narrowing are the words that open a phrase such as "in Europe".
	narrowing = lazy.Words("in for within from at excluding on under related attributable relating associated")
)

// trimWords removes some words from both ends of a text.
func trimWords(text string, set lazy.Set) string {
	words := strings.Fields(text)
	drop := func(word string) bool {
		word = strings.ToLower(strings.Trim(word, ",;:.()•·-–—"))
		return word == "" || set.Has(word)
	}
	for len(words) > 0 && drop(words[0]) {
		words = words[1:]
	}
	for len(words) > 0 && drop(words[len(words)-1]) {
		words = words[:len(words)-1]
	}
	return strings.Trim(strings.Join(words, " "), ",;:.•· ")
}

// readLead returns how the words before an amount link it, their subject, and any clause before that.
func readLead(lead string, last link) (l link, subject, before string) {
	words := strings.Fields(lead)
	peek := func() string {
		if len(words) == 0 {
			return ""
		}
		return strings.ToLower(strings.Trim(words[len(words)-1], ",;:()"))
	}
	if n := len(words); n > 0 && strings.HasSuffix(words[n-1], ":") {
		l = isLevel
	}
	to, stated := false, false
	for word := peek(); len(words) > 0; word = peek() {
		switch {
		case comparisons.Has(word):
			l = isEarlier
		case moves.Has(word) && l != isEarlier && !stated:
			if l = isChange; to {
				l = isLevel
			}
		case word == "or" && l == unlinked:
			l = isAside
		case verbs.Has(word):
			to, stated = to || word == "to", stated || (word != "of" && word != "to")
			if l == unlinked && word != "in" && (word != "to" || last == isChange || last == isEarlier) || stated && l == unlinked {
				l = isLevel
			}
		case !hedges.Has(word) && word != "by" && word != "with" && word != "" && (l == unlinked || (word != "has" && word != "have" && !edgeWords.Has(word))):
			start := len(words) - 1
			for start > 0 && !breaks.Has(strings.ToLower(words[start-1])) && !strings.HasSuffix(words[start-1], ";") && !endsClause(words, start-1) {
				start--
			}
			if breaks.Has(word) {
				start = len(words)
			}
			return l, trimWords(strings.Join(words[start:], " "), edgeWords), strings.Join(words[:start], " ")
		}
		words = words[:len(words)-1]
	}
	return l, "", ""
}

// endsClause reports whether word i ends in a comma that is not within a name such as "selling, general and administrative".
func endsClause(words []string, i int) bool {
	if !strings.HasSuffix(words[i], ",") {
		return false
	}
	switch strings.ToLower(words[i]) {
	case "selling,", "property,", "cash,", "depreciation,", "sales,", "research,", "marketing,", "interest,", "taxes,":
		return i > 0 && narrowing.Has(strings.ToLower(words[0]))
	}
	return !strings.HasPrefix(words[i+1], "net") || len(words) > i+2
}

// phraseAfter returns the words that follow an amount, up to the end of their clause.
func phraseAfter(text string) (opener, rest string) {
	words := strings.Fields(text[:strings.IndexAny(text+",", ",;:(")])
	for i, word := range words {
		if word = strings.ToLower(word); breaks.Has(word) || comparisons.Has(word) && i > 0 || moves.Has(word) || word == "and" && i+2 >= len(words) || i == maxLabelWords/2 || word == "due" || word == "driven" || word == "primarily" {
			words = words[:i]
			break
		}
	}
	if len(words) == 0 {
		return "", ""
	}
	return words[0], trimWords(strings.Join(words, " "), edgeWords)
}

// readClaims ties each amount of a sentence to a subject and a period. An amount whose subject is unclear makes no claim.
func readClaims(text string, mentions []mention) (claims []claim) {
	refs := period.List(text, period.Scan(text))
	between := func(from, to int) (found []period.Ref, rest string) {
		var spans []period.Ref
		for _, r := range refs {
			if r.From >= from && r.To <= to {
				if len(found) == 0 || r.From == found[0].From {
					found = append(found, r)
				}
				r.From, r.To = r.From-from, r.To-from
				spans = append(spans, r)
			}
		}
		return found, period.Without(text[from:max(from, to)], spans)
	}
	var (
		subject string
		scope   []string
		current []period.Ref
		last    link
	)
	ahead := foresight.of(wordsOf(strings.ReplaceAll(text, "May ", ""))) != 0
	for from := 0; len(mentions) > 0; {
		n := listed(text, mentions)
		list, until := mentions[:n], len(text)
		if mentions = mentions[n:]; len(mentions) > 0 {
			until = mentions[0].From
		}
		earlier, lead := between(from, list[0].From)
		l, named, before := readLead(lead, last)
		if from > 0 && (l == isEarlier || l == isAside || (last == isChange && strings.HasSuffix(lead, "to"))) {
			named = ""
		}
		end := list[n-1].end
		later, after := between(end, until)
		opener, object := phraseAfter(after)
		if len(later) > 0 && !only(wordsOf(text[end:later[0].From]), edgeWords) &&
			(slices.ContainsFunc(strings.Fields(wordsOf(text[end:later[0].From])), func(w string) bool { return comparisons.Has(w) || w == "and" || w == "over" }) || len(earlier) > 0) {
			later = nil
		}
		compared := l == isLevel && comparatives.Has(strings.Trim(strings.Fields(after + " .")[0], ",."))
		if opener == "from" || opener == "over" {
			later = nil
		}
		switch {
		case l == unlinked && (opener == "of" || opener == "in" || list[0].quantity == ofOther || list[0].quantity == ofShares) && !list[0].Pure:
			subject, scope, l, object = object, nil, isLevel, ""
			if list[0].quantity == ofShares {
				subject = strings.TrimSuffix("shares of "+subject, " of ")
			}
			// In "repurchased $5 million of stock", the amount is not that of the stock.
			if verb := named[strings.LastIndexByte(named, ' ')+1:]; subject != "" && strings.HasSuffix(verb, "ed") {
				subject = verb + " " + subject
			} else if subject != "" && named == "" && strings.HasSuffix(before, "paid") {
				subject += " paid"
			}
		case l == unlinked:
			subject = ""
		case named != "" || (from == 0 && l != isEarlier):
			subject, scope = named, nil
			if first, _, _ := strings.Cut(before, " "); narrowing.Has(strings.ToLower(first)) {
				if clause := trimWords(before[:strings.IndexByte(before+",", ',')], edgeWords); !onlyFiller(wordsOf(clause)) && !only(wordsOf(clause), breaks) {
					scope = []string{shorten(clause)}
				}
			}
		}
		when := later
		if len(when) == 0 && l != isEarlier {
			if len(earlier) > 0 && (from == 0 || named != "" && len(current) == 0) {
				current = earlier
			}
			if when = current; len(when) == 0 && len(refs) > 0 && refs[0].From == refs[len(refs)-1].From && refs[0].From > end &&
				!slices.ContainsFunc(strings.Fields(wordsOf(text[end:refs[0].From])), func(w string) bool { return comparisons.Has(w) || w == "over" }) {
				when = refs
			}
		} else if l != isEarlier && len(current) == 0 {
			current = when
		}
		if compared && strings.Contains(after, " than") && len(earlier) == 0 {
			// The period that follows is the one compared with.
			when = nil
		}
		qualifiers := slices.Clip(scope)
		switch {
		case l == isChange || compared || (l == isAside && last == isChange):
			qualifiers, l = append(qualifiers, "Change"), isChange
		case list[0].Pure && opener == "of":
			qualifiers = append(qualifiers, strings.TrimSuffix("% of "+object, " of "))
		case l == isAside && list[0].quantity != ofEachShare:
			qualifiers = append(qualifiers, "Equivalent")
		case l == isLevel && (opener == "per" || narrowing.Has(opener) && !only(wordsOf(object), looseTime)):
			qualifiers = append(qualifiers, shorten(object))
		}
		if bound := boundOf(lead); bound != "" {
			qualifiers = append(qualifiers, bound)
		}
		if ahead {
			qualifiers = append(qualifiers, forecast)
		}
		claims = appendClaims(claims, list, subject, qualifiers, when)
		from, last = end, l
	}
	return claims
}

// comparatives make the amount before them a difference, as in "was $2 million higher".
var comparatives = lazy.Words("higher lower more less greater above below better worse")

// boundOf returns Minimum or Maximum if the words before an amount make it one.
func boundOf(lead string) string {
	switch lead = strings.TrimSpace(lead); {
	case strings.HasSuffix(lead, " over"):
		return "Minimum"
	case strings.HasSuffix(lead, " up to"):
		return "Maximum"
	}
	return ""
}

// looseTime are the words of a time that names no period, such as "the same quarter last year".
var looseTime = lazy.Words("the same prior previous last this current year years quarter period periods month months fiscal ago earlier of in for a an first full respectively and each total")

// appendClaims gives a list of amounts their periods in order, or else their subjects in order.
func appendClaims(claims []claim, list []mention, subject string, qualifiers []string, when []period.Ref) []claim {
	if words := wordsOf(subject); only(words, pronouns) || strings.Count(words, " ") > maxLabelWords+1 {
		return claims
	}
	subjects := strings.Split(strings.ReplaceAll(strings.ReplaceAll(subject, ", and ", ", "), " and ", ", "), ", ")
	// Two lengths with two dates can be listed in either order.
	crossed := len(when) > 2 && when[0].Months != when[len(when)-1].Months && when[0].Date != when[len(when)-1].Date
	for i, m := range list {
		c := claim{mention: m, label: subject, qualifiers: qualifiers}
		switch {
		case len(when) == len(list) && !crossed:
			c.when = when[i]
		case len(when) == 1 && len(subjects) == len(list):
			c.label, c.when = trimWords(subjects[i], edgeWords), when[0]
		}
		if m.quantity == ofEachShare && !tableTerms.of(wordsOf(c.label)).any(perShare|price) {
			c.label += " per share"
		}
		claims = append(claims, c)
	}
	return claims
}
