package extract

import (
	"strings"

	"assay/internal/extract/amount"
	"assay/internal/extract/period"
)

// phrase is a label, a heading or a caption, taken apart.
type phrase struct {
	// text is as printed, less the marks of footnotes.
	text  string
	parts []period.Ref
	when  period.Ref
	note  scaleNote
	// rest is the text less its period and its note of scale, and words are the words of that.
	rest, words string
	traits      traits
}

var noPhrase = &phrase{words: " "}

// bare reports whether the phrase says nothing beyond a period or a scale.
func (p *phrase) bare() bool { return onlyFiller(p.words) }

// phrase returns a text taken apart. Tables repeat their labels, so each is read once.
func (in *inference) phrase(text string) *phrase {
	if p := in.phrases[text]; p != nil {
		return p
	}
	p := &phrase{text: cleanLabel(text)}
	p.parts = period.Scan(p.text)
	p.when = period.Fold(p.parts)
	p.note, p.rest = cutScaleNote(period.Without(p.text, p.parts))
	p.rest = strings.Trim(strings.ReplaceAll(p.rest, "( )", ""), " ,:;-–—")
	p.words = wordsOf(p.rest)
	p.traits = tableTerms.of(p.words)
	in.phrases[text] = p
	return p
}

// cleanLabel removes what ends a label without being part of it: leaders, a colon, and pointers to notes.
func cleanLabel(text string) string {
	for {
		before := text
		if text = strings.TrimRight(text, " :…$"); strings.HasSuffix(text, "..") || strings.HasSuffix(text, " .") {
			text = strings.TrimRight(text, " .")
		}
		if trimmed := amount.TrimNote(text); trimmed != "" && !strings.HasSuffix(text, "(k)") {
			text = trimmed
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
