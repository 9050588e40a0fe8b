// Package amount reads numbers as financial documents print them, exactly.
package amount

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Mark is the character between a number's whole part and its fraction.
type Mark byte

// The decimal marks.
const (
	Point Mark = '.'
	Comma Mark = ','
)

const (
	// maxDigits bounds a number's length. Anything longer is an identifier.
	maxDigits = 40
	// maxCellBytes bounds a text that can be a single amount.
	maxCellBytes = 80
)

// Amount is a number with the signs and words around it.
type Amount struct {
	// At and End enclose the token, which is the number alone. From and To enclose all of it.
	At, End, From, To int
	// Digits is the token without thousands marks, and with a point as its decimal mark.
	Digits string
	// Currency is an ISO 4217 code, or "$" for a dollar of no stated country.
	Currency string
	// Scale is the power of ten that a word or sign after the number gives, if Scaled.
	Scale  int
	Scaled bool
	// Pure is true for a percentage, basis points or a multiple.
	Pure     bool
	Negative bool
	// Dash is true for a dash or "nil" printed in place of zero.
	Dash bool
}

// Places returns the number of digits after the decimal mark.
func (a Amount) Places() int {
	_, fraction, _ := strings.Cut(a.Digits, ".")
	return len(fraction)
}

// Value returns the exact decimal that the amount stands for at a scale.
func (a Amount) Value(scale int) string {
	whole, fraction, _ := strings.Cut(a.Digits, ".")
	digits, point := whole+fraction, len(whole)+scale
	switch {
	case point < 0:
		digits, point = strings.Repeat("0", -point)+digits, 0
	case point > len(digits):
		digits += strings.Repeat("0", point-len(digits))
	}
	value := strings.TrimLeft(digits[:point], "0")
	if value == "" {
		value = "0"
	}
	if fraction = strings.TrimRight(digits[point:], "0"); fraction != "" {
		value += "." + fraction
	}
	if a.Negative && value != "0" {
		return "-" + value
	}
	return value
}

// Parse reads a text that is one amount and nothing else, apart from a footnote's mark.
// A bracket may lack its partner, which tables often set in a cell of its own.
func (m Mark) Parse(text string) (a Amount, ok bool) {
	if len(text) > maxCellBytes {
		return a, false
	}
	at := strings.IndexAny(text, "0123456789")
	if at < 0 {
		return dash(text)
	}
	if a, ok = m.number(text, at, true); !ok {
		return a, false
	}
	opened := a.prefix(text)
	if a.From > 0 {
		return a, false
	}
	a.Negative = a.Negative || opened
	a.suffix(text, opened, true)
	rest := strings.TrimSpace(text[a.To:])
	if rest == "-" && !a.Negative {
		a.Negative, rest = true, ""
	}
	return a, TrimNote(rest) == ""
}

// Next returns the first amount in running text at or after from. Numbers that
// are part of a word, a date or a reference are passed over.
func (m Mark) Next(text string, from int) (Amount, bool) {
	for i := from; i < len(text); i++ {
		if !isDigit(text[i]) {
			continue
		}
		a, ok := m.number(text, i, false)
		if ok {
			opened := a.prefix(text)
			before, _ := utf8.DecodeLastRuneInString(text[:a.From])
			if isWord(before) && a.Negative {
				// The minus sign was a hyphen, as in a range.
				a.Negative, before = false, ' '
			}
			closed := a.suffix(text, opened, false)
			// Prose puts a whole amount in brackets as an aside, but a negative one's sign or scale outside them.
			a.Negative = a.Negative || (closed && (text[a.From] != '(' || text[a.To-1] != ')'))
			after, _ := utf8.DecodeRuneInString(text[a.To:])
			if !isWord(before) && before != '/' && !isWord(after) {
				return a, true
			}
		}
		for i+1 < len(text) && (isDigit(text[i+1]) || text[i+1] == ',' || text[i+1] == '.') {
			i++
		}
	}
	return Amount{}, false
}

func isDigit(c byte) bool { return c-'0' <= 9 }
func isWord(r rune) bool  { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// dash reads a dash that stands for zero, with any currency or per cent sign.
func dash(text string) (a Amount, ok bool) {
	at := strings.IndexAny(text, "-‐‑‒–—―−")
	end := len(text) - len(strings.TrimLeft(text[max(at, 0):], "-‐‑‒–—―−"))
	if strings.EqualFold(text, "nil") {
		at, end = 0, len(text)
	}
	if at < 0 || utf8.RuneCountInString(text[at:end]) > 3 {
		return a, false
	}
	a = Amount{At: at, End: end, Digits: "0", Dash: true}
	a.suffix(text, a.prefix(text), true)
	return a, a.From == 0 && TrimNote(text[a.To:]) == ""
}

// number reads the digits at i. Thousands marks must stand before groups of
// three, or of two and lastly three as in India. Only in a cell may they be spaces.
func (m Mark) number(text string, i int, cell bool) (a Amount, ok bool) {
	a.At = i
	if i > 0 && text[i-1] == byte(m) && (i == 1 || strings.IndexByte(" $(-", text[i-2]) >= 0) {
		i--
		a.At = i
	}
	var buffer [maxDigits + 8]byte
	digits, group, groups := buffer[:0], 0, 0
	for ; i < len(text) && len(digits) <= maxDigits; i++ {
		c := text[i]
		if isDigit(c) {
			digits, group = append(digits, c), group+1
			continue
		}
		size := 1
		if strings.HasPrefix(text[i:], "’") {
			c, size = '\'', len("’")
		}
		isGroupMark := c == ',' || c == '.' || c == '\'' || (c == ' ' && cell)
		if c == byte(m) || !isGroupMark || i+size == len(text) || !isDigit(text[i+size]) {
			break
		}
		if group > 3 || digits[0] == '0' || (groups > 0 && group == 1) {
			return a, false
		}
		group, groups, i = 0, groups+1, i+size-1
	}
	if i+1 < len(text) && text[i] == byte(m) && isDigit(text[i+1]) {
		for digits, i = append(digits, '.'), i+1; i < len(text) && isDigit(text[i]) && len(digits) <= maxDigits; i++ {
			digits = append(digits, text[i])
		}
	}
	if a.End, a.Digits = i, text[a.At:i]; a.Digits != string(digits) {
		a.Digits = string(digits)
	}
	if cell {
		a.exponent(text)
	}
	continues := i+1 < len(text) && (text[i] == '.' || text[i] == ',') && isDigit(text[i+1])
	return a, len(digits) <= maxDigits && (groups == 0 || group == 3) && !continues
}

// exponent takes in an ending such as E+09, as spreadsheets write.
func (a *Amount) exponent(text string) {
	rest := text[a.End:]
	if len(rest) < 2 || rest[0]|0x20 != 'e' {
		return
	}
	digits := strings.TrimLeft(rest[1:], "+-")
	if len(digits) == 0 || len(digits) > 2 || !isDigit(digits[0]) || !isDigit(digits[len(digits)-1]) {
		return
	}
	power := 0
	for _, c := range digits {
		power = power*10 + int(c-'0')
	}
	if rest[1] == '-' {
		power = -power
	}
	a.Digits, a.End = a.Value(power), len(text)
}

// prefix takes in the signs before the token, and reports whether one opens a bracket.
func (a *Amount) prefix(text string) (opened bool) {
	for a.From = a.At; a.From > 0; {
		before := strings.TrimSuffix(text[:a.From], " ")
		r, size := utf8.DecodeLastRuneInString(before)
		touches := len(before) == a.From
		switch {
		case r == '(' && !opened:
			opened = true
		case strings.ContainsRune("-−–‑", r) && !a.Negative && (touches || len(before) <= size+len("$ ")):
			a.Negative = true
		case r == '+' && touches:
		case a.Currency != "":
			return opened
		default:
			if a.Currency, size = currencyBefore(before); size == 0 {
				return opened
			}
		}
		a.From = len(before) - size
	}
	return opened
}

// suffix takes in the signs and words after the token, and reports whether one closes its bracket.
func (a *Amount) suffix(text string, opened, cell bool) (closed bool) {
	for a.To = a.End; a.To < len(text); {
		rest := strings.TrimPrefix(text[a.To:], " ")
		var size int
		if opened && !closed && strings.HasPrefix(rest, ")") {
			closed, size = true, 1
		} else if size = a.scaleAfter(rest, cell); size == 0 && a.Currency == "" && !a.Pure {
			a.Currency, size = currencyAfter(rest, cell)
		}
		if size == 0 {
			break
		}
		a.To = len(text) - len(rest) + size
	}
	return closed
}

// TrimNote removes the marks of footnotes from the end of a text, such as (1), [a] and *.
func TrimNote(text string) string {
	for {
		text = strings.TrimRight(text, " *†‡§¹²³⁴⁵⁶⁷⁸⁹⁰⁽⁾")
		if text == "" || (text[len(text)-1] != ')' && text[len(text)-1] != ']') {
			return text
		}
		open := strings.LastIndexAny(text, "([")
		if open < 0 {
			return text
		}
		for mark := range strings.SplitSeq(text[open+1:len(text)-1], ",") {
			mark = strings.TrimSpace(mark)
			isNumber := len(mark) > 0 && len(mark) <= 2 && isDigit(mark[0]) && isDigit(mark[len(mark)-1])
			if !isNumber && (len(mark) != 1 || !unicode.IsLetter(rune(mark[0]))) {
				return text
			}
		}
		text = strings.TrimSuffix(text[:open], ",")
	}
}

// IsNote reports whether text that is raised above its line is the mark of a footnote.
func IsNote(text string) bool {
	return TrimNote(text) == "" || TrimNote("("+strings.Trim(text, " ,")+")") == ""
}
