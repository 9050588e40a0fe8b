package extract

import (
	"math"
	"slices"
	"sort"
	"strconv"
	"strings"
	"unicode"

	"assay/internal/extract/amount"
	"assay/internal/extract/layout"
	"assay/internal/extract/period"
)

// signReach is how many bytes of markup can lie between a tagged number and its sign.
const signReach = 600

// applyTags replaces what was inferred of each tagged number with what its tag says, keeping the printed label.
func (in *inference) applyTags() {
	if len(in.laid.Tags) == 0 {
		return
	}
	inferred := in.doc.Facts
	sortFacts(inferred)
	replaced := make([]bool, len(inferred))
	tagged := make([]Fact, 0, len(inferred)+len(in.laid.Tags)/4)
	for _, tag := range in.laid.Tags {
		token := Plain(HTML, in.laid.Source[tag.From:tag.To])
		a, ok := taggedAmount(token, tag.Format)
		if !ok {
			continue
		}
		fact := Fact{Label: spellOut(tag.Concept), Page: in.pageAt(tag.From)}
		first := sort.Search(len(inferred), func(i int) bool { return inferred[i].Offset+inferred[i].Length > tag.From })
		for i := first; i < len(inferred) && inferred[i].Offset < tag.To; i++ {
			replaced[i] = true
		}
		if first < len(inferred) && inferred[first].Offset < tag.To {
			fact = inferred[first]
			a.Negative = strings.HasPrefix(fact.Value, "-")
		} else {
			a.Negative = in.printedNegative(tag)
		}
		p := in.calendar.At(period.ParseDay(tag.End))
		if start := period.ParseDay(tag.Start); start != 0 && p.End != 0 {
			p = in.calendar.Between(start, p.End)
		}
		fact.Period, fact.Start, fact.End = p.Label, in.iso(p.Start), in.iso(p.End)
		fact.Concept, fact.Tagged, fact.Unit, fact.Scale = tag.Concept, true, tag.Unit, tag.Scale
		fact.Value, fact.Token, fact.Span = a.Value(tag.Scale), token, Span{tag.From, tag.To - tag.From}
		fact.Negated, fact.Qualifiers = fact.Value != "0" && a.Negative != tag.Negative, nil
		for _, member := range tag.Members {
			fact.Qualifiers = append(fact.Qualifiers, spellOut(strings.TrimSuffix(member, "Member")))
		}
		tagged = append(tagged, fact)
	}
	for i, fact := range inferred {
		if !replaced[i] {
			tagged = append(tagged, fact)
		}
	}
	in.doc.Facts = tagged
}

var (
	smallNumbers = strings.Fields("zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen")
	tens         = strings.Fields("twenty thirty forty fifty sixty seventy eighty ninety")
)

// maxNumberWords bounds a number in words, so that it cannot overflow.
const maxNumberWords = 7

// inDigits returns a number in English words, such as "two hundred and twenty-one", in digits, or "" for anything else.
func inDigits(words []string) string {
	total, group := 0, 0
	for _, word := range words {
		if scale, ok := amount.ScaleOf(word, false); ok && group < 1000 {
			total, group = total+group*int(math.Pow10(scale)), 0
		} else if n := slices.Index(smallNumbers, word); n >= 0 {
			group += n
		} else if n := slices.Index(tens, word); n >= 0 {
			group += 20 + 10*n
		} else if word == "hundred" {
			group *= 100
		} else if word != "and" && word != "no" && word != "none" && word != "nil" {
			return ""
		}
	}
	return strconv.Itoa(total + group)
}

// taggedAmount reads a tagged number in the format that its tag names.
func taggedAmount(token, format string) (amount.Amount, bool) {
	format = strings.ReplaceAll(format, "-", "")
	mark := amount.Point
	switch words := strings.Fields(wordsOf(token)); {
	case format == "fixedzero" || format == "zerodash" || format == "numdash":
		return amount.Amount{Digits: "0"}, true
	case format == "numwordsen" && len(words) <= maxNumberWords:
		token = inDigits(words)
	case strings.HasPrefix(format, "numcommadecimal") || format == "numdotcomma" || format == "numspacecomma" || format == "numcomma":
		mark = amount.Comma
	}
	return mark.Parse(token)
}

// printedNegative reports whether a tagged number is in brackets or after a minus sign.
func (in *inference) printedNegative(tag layout.Tag) bool {
	source := in.laid.Source
	before := strings.TrimRight(Plain(HTML, source[max(0, tag.From-signReach):tag.From]), " $€£")
	after := strings.TrimLeft(Plain(HTML, source[tag.To:min(len(source), tag.To+signReach)]), " %")
	return strings.HasSuffix(before, "(") && strings.HasPrefix(after, ")") || strings.HasSuffix(before, "−")
}

// spellOut turns an element's name, such as us-gaap:NetIncomeLoss, into words.
func spellOut(name string) string {
	name = name[strings.IndexByte(name, ':')+1:]
	var words strings.Builder
	letters := []rune(name)
	for i, r := range letters {
		if i > 1 && unicode.IsUpper(r) && (unicode.IsLower(letters[i-1]) || (i+1 < len(letters) && unicode.IsLower(letters[i+1]) && letters[i-1] != ' ')) {
			words.WriteByte(' ')
		}
		words.WriteRune(r)
	}
	return words.String()
}
