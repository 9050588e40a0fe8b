package extract

import (
	"strings"

	"assay/internal/extract/amount"
	"assay/internal/extract/period"
)

// maxPhraseBytes bounds what is read of a label, a heading or a caption.
const maxPhraseBytes = 1000

// phrase is a label, a heading or a caption, taken apart.
type phrase struct {
	// text is as printed, less the marks of footnotes.
	text  string
	parts []period.Ref
	when  period.Ref
	// periods are those that it lists.
	periods []period.Ref
	note    scaleNote
	// rest is the text less its period and its note of scale, and words are the words of that.
	rest, words string
	traits      traits
	// speaks is true if some of its words are more than filler.
	speaks bool
}

var noPhrase = &phrase{words: " "}

// bare reports whether the phrase says nothing beyond a period or a scale.
func (p *phrase) bare() bool { return !p.speaks }

// datesSomethingElse reports whether a line has a date that is no period of the figures, as in "Exported: 2024-01-27".
func (p *phrase) datesSomethingElse() bool {
	return p.when.HasDate() && !p.when.HasLength() && !p.when.Instant && !p.bare() && !p.traits.any(measure|scenario)
}

// holdsAmount reports whether the phrase has a sum of money or a long number within it.
func (p *phrase) holdsAmount() bool {
	for i := 1; i < len(p.rest); i++ {
		if p.rest[i]-'0' <= 9 && (p.rest[i-1] == '$' || (i > 1 && (p.rest[i-2:i] == "$ " || p.rest[i-2:i] == "$." || (p.rest[i-1] == ',' && p.rest[i-2]-'0' <= 9)))) {
			return true
		}
	}
	return false
}

// phrase returns a text taken apart. Tables repeat their labels, so each is read once.
func (in *inference) phrase(text string) *phrase {
	if len(text) > maxPhraseBytes {
		text = strings.ToValidUTF8(text[:maxPhraseBytes], "")
	}
	if p := in.phrases[text]; p != nil {
		return p
	}
	p := &phrase{text: cleanLabel(text)}
	p.parts = period.Scan(p.text)
	p.when, p.periods = period.Fold(p.parts), period.List(p.text, p.parts)
	p.note, p.rest = cutScaleNote(period.Without(p.text, p.parts))
	if p.note.said() && len(p.parts) == 0 && p.rest != "" && len(p.text) <= maxTitleBytes {
		p.text = cleanLabel(strings.Join(strings.Fields(p.rest), " "))
	}
	p.rest = strings.Trim(strings.ReplaceAll(p.rest, "( )", ""), " ,:;-–—")
	p.words = wordsOf(p.rest)
	p.traits, p.speaks = tableTerms.of(p.words), !onlyFiller(p.words)
	in.phrases[text] = p
	return p
}

// cleanLabel removes what ends a label without being part of it: leaders, a colon, and pointers to notes.
func cleanLabel(text string) string {
	if amount.Currency(text) != "" {
		return text
	}
	for {
		before := text
		if text = strings.TrimRight(text, " :…$"); strings.HasSuffix(text, "..") || strings.HasSuffix(text, " .") {
			text = strings.TrimRight(text, " .")
		}
		if trimmed := amount.TrimNote(text); trimmed != "" && !strings.HasSuffix(text, "(k)") {
			text = trimmed
		}
		// A footnote's number that was not raised follows the last word, as in "Order intake1".
		if n := len(text); n > 6 && text[n-1]-'1' < 9 && strings.Trim(strings.ToLower(text[n-6:n-1]), "abcdefghijklmnopqrstuvwxyz") == "" && !strings.HasSuffix(text[:n-1], "evel") {
			text = text[:n-1]
		}
		if open := strings.LastIndexAny(text, "(["); open > 0 && strings.ContainsAny(text[len(text)-1:], ")]") {
			if inner := strings.ToLower(text[open+1:]); strings.HasPrefix(inner, "note") || strings.HasPrefix(inner, "see note") {
				text = text[:open]
			}
		}
		if text == "" {
			return before
		}
		if text == before {
			return text
		}
	}
}
