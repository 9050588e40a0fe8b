package vocabulary

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"assay/internal/platform/lazy"
)

var (
	bracketed = lazy.Regexp(`[(\[][^()\[\]]*[)\]]`)
	// aside matches what brackets hold that does not change which line a label names:
	// the other sign's word, a footnote, a scale.
	aside = lazy.Regexp(`^[(\[]\s*(?:(?:net )?(?:loss|gain|income|profit|earning|benefit|expense|provision|credit|charge|cost|deficit|equity|` +
		`accumulated deficit|recover[a-z]*|increase|decrease|use|used|provided|generated|inflow|outflow|paid|received|refund[a-z]*)(?:e?s)?(?: in| by| for| from)?|` +
		`(?:see |refer to )?notes? .*|[\d,* ]{1,7}|[a-z]|i{1,3}|iv|unaudited|continued|(?:[a-z$]+ )?in (?:thousands|millions|billions|dollars|shares|usd).*|` +
		`exclu(?:sive of|ding) (?:items|depreciation|amortization).*|[$€£]\s?(?:m|bn|k|'?000)?)\s*[)\]]$`)
	// trailer matches what a balance sheet says after a line's name.
	trailer = lazy.Regexp(`\s*[,;—–(-]*\s*(?:net of|less) (?:an? |the )?(?:allowance|accumulated|reserve|provision|doubtful).*$`)
	marks   = strings.NewReplacer("&", " and ", "’s ", " ", "'s ", " ", "'", "", "’", "", "%", " percent ", "non-", "non", "pre-", "pre")
)

// words returns the words of a label in lower case, without footnotes and asides.
func words(label string) []string {
	text := strings.ToLower(norm.NFC.String(label))
	if strings.Contains(text, "net of ") || strings.Contains(text, "less ") {
		text = trailer().ReplaceAllString(text, " net")
	}
	if strings.ContainsAny(text, "([") {
		text = bracketed().ReplaceAllStringFunc(text, func(inside string) string {
			if aside().MatchString(inside) {
				return " "
			}
			return inside
		})
	}
	return strings.FieldsFunc(marks.Replace(text+" "), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// maxNameWords bounds the name that is made of a label.
const maxNameWords = 24

// Name returns the attribute of a line that the vocabulary does not know: its label's words, joined by underscores.
func Name(label string) string { return nameOf(words(label)) }

func nameOf(words []string) string { return strings.Join(words[:min(len(words), maxNameWords)], "_") }

// Key returns what two spellings of a label or a name have in common.
func Key(label string) string { return keyOf(words(label)) }

// keyOf is Key for a label's words, which it overwrites.
func keyOf(words []string) string {
	kept := words[:0]
	for _, word := range words[:min(len(words), maxNameWords)] {
		if word != "the" && word != "and" {
			kept = append(kept, Singular(word))
		}
	}
	return strings.Join(kept, " ")
}

var respelled = map[string]string{
	"amortisation": "amortization", "stockholder": "shareholder", "shareowner": "shareholder", "taxation": "tax",
	"eps": "eps", "cogs": "cogs", "its": "its", "has": "has", "was": "was", "does": "does", "this": "this",
}

// Singular returns a lower-case word without its plural ending, in one of its spellings.
func Singular(word string) string {
	if same, ok := respelled[word]; ok {
		return same
	}
	switch {
	case strings.HasSuffix(word, "sses"), strings.HasSuffix(word, "xes"):
		word = word[:len(word)-2]
	case len(word) > 4 && strings.HasSuffix(word, "ies"):
		word = word[:len(word)-3] + "y"
	case len(word) > 3 && word[len(word)-1] == 's' && !strings.ContainsRune("sui", rune(word[len(word)-2])):
		word = word[:len(word)-1]
	}
	if same, ok := respelled[word]; ok {
		return same
	}
	return word
}

// expand returns the phrases of a pattern, in which {a|b|} is a choice.
func expand(pattern string) []string {
	before, rest, found := strings.Cut(pattern, "{")
	if !found {
		return []string{pattern}
	}
	choices, after, _ := strings.Cut(rest, "}")
	var phrases []string
	tails := expand(after)
	for choice := range strings.SplitSeq(choices, "|") {
		for _, tail := range tails {
			phrases = append(phrases, before+choice+tail)
		}
	}
	return phrases
}

var capitals = lazy.Regexp(`([a-z0-9])([A-Z])|([A-Z])([A-Z][a-z])`)

// Spaced returns an XBRL element's name as words, without its prefix.
func Spaced(concept string) string { return capitals().ReplaceAllString(element(concept), "$1$3 $2$4") }

func element(concept string) string { return concept[strings.LastIndexAny(concept, ":_")+1:] }
