package period

import "strings"

// token is a run of letters or of digits.
type token struct {
	from, to int
	// word is in lower case, and empty for digits and for words that say nothing of time.
	word string
	// number is what the digits or a number word count, and digits is how many there are.
	number, digits int
	month, ordinal int
}

var vocabulary = func() map[string]token {
	words := map[string]token{}
	for i, names := range strings.Split("january jan,february feb,march mar,april apr,may,june jun,july jul,august aug,"+
		"september sep sept,october oct,november nov,december dec", ",") {
		for name := range strings.FieldsSeq(names) {
			words[name] = token{word: name, month: i + 1}
		}
	}
	for i, name := range strings.Fields("one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen") {
		words[name] = token{word: name, number: i + 1}
	}
	for i, name := range strings.Fields("twenty thirty forty fifty") {
		words[name] = token{word: name, number: 20 + 10*i}
	}
	for i, name := range strings.Fields("first second third fourth") {
		words[name] = token{word: name, ordinal: i + 1}
	}
	for name := range strings.FieldsSeq("year years month months mos week weeks quarter quarters qtr quarterly half fiscal financial calendar " +
		"fy cy f q h m a t ytd ttm ltm ended ending end period periods as of at to through thru and date st nd rd th full the " +
		"than within over next after due last past trailing") {
		words[name] = token{word: name}
	}
	return words
}()

// tokenize appends the tokens of text.
func tokenize(tokens []token, text string) []token {
	var lower [len("september") + 1]byte
	for i := 0; i < len(text); {
		var t token
		from := i
		switch {
		case isDigit(text[i]):
			for ; i < len(text) && isDigit(text[i]); i++ {
				t.number, t.digits = min(t.number*10+int(text[i]-'0'), 1e8), t.digits+1
			}
		case isLetter(text[i]):
			for ; i < len(text) && isLetter(text[i]); i++ {
				if i-from < len(lower) {
					lower[i-from] = text[i] | 0x20
				}
			}
			if i-from < len(lower) {
				t = vocabulary[string(lower[:i-from])]
			}
		default:
			i++
			continue
		}
		t.from, t.to = from, i
		tokens = append(tokens, t)
	}
	return tokens
}

func isDigit(c byte) bool  { return c-'0' <= 9 }
func isLetter(c byte) bool { return (c|0x20)-'a' < 26 }

// scanner reads the tokens of a text. Those past either end are zero.
type scanner struct {
	text   string
	tokens []token
}

func (s *scanner) at(i int) token {
	if i < 0 || i >= len(s.tokens) {
		return token{}
	}
	return s.tokens[i]
}

// is reports whether token i is one of some words.
func (s *scanner) is(i int, words ...string) bool {
	if i < 0 || i >= len(s.tokens) || s.tokens[i].word == "" {
		return false
	}
	for _, word := range words {
		if s.tokens[i].word == word {
			return true
		}
	}
	return false
}

// skip returns the place after token i if that is one of some words, and otherwise i.
func (s *scanner) skip(i int, words ...string) int {
	if s.is(i, words...) {
		return i + 1
	}
	return i
}

// gap returns the text before token i, back to the one before.
func (s *scanner) gap(i int) string {
	if i >= len(s.tokens) {
		return s.text[s.at(len(s.tokens)-1).to:]
	}
	return s.text[s.at(i-1).to:s.tokens[i].from]
}

// follows reports whether token i exists and only some characters part it from the one before.
func (s *scanner) follows(i int, between string) bool {
	return i < len(s.tokens) && strings.Trim(s.gap(i), between) == ""
}
