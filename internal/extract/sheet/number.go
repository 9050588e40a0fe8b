package sheet

import (
	"bytes"
	"math"
	"strconv"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Mark is the character between a number's whole part and its fraction.
type Mark byte

// The decimal marks.
const (
	Point Mark = '.'
	Comma Mark = ','
)

// maxValueBytes bounds a cell that can be a number or a date.
const maxValueBytes = 80

// missingWords are what programs and people write for no value, in lower case.
var missingWords = map[string]bool{
	"null": true, "nan": true, "na": true, "n/a": true, "n.a.": true, "none": true, "nil": true, "nat": true, "<na>": true,
	"-": true, "--": true, "–": true, "—": true, ".": true, "#n/a": true, "#n/a n/a": true, `\n`: true, "n/d": true,
}

// Missing reports whether a cell is empty or says that it has no value.
func Missing(cell []byte) bool {
	cell = bytes.TrimSpace(cell)
	var lower [8]byte
	if len(cell) > len(lower) {
		return false
	}
	for i, c := range cell {
		if lower[i] = c; isLetter(c) {
			lower[i] |= 0x20
		}
	}
	return len(cell) == 0 || missingWords[string(lower[:len(cell)])]
}

func isLetter(c byte) bool { return (c|0x20)-'a' < 26 }

// scales are the suffixes that multiply a number, as powers of ten.
var scales = map[string]int{
	"K": 3, "k": 3, "M": 6, "m": 6, "mn": 6, "Mn": 6, "Mio": 6, "B": 9, "b": 9, "bn": 9, "Bn": 9, "Mrd": 9, "T": 12,
	"万": 4, "亿": 8, "億": 8,
}

// Number reads a finite number with this decimal mark. It takes thousands
// marks, an exponent, a currency's sign or code, a scale such as K or M, and a
// minus before, after or as brackets. The result is correctly rounded.
func (m Mark) Number(cell []byte) (float64, bool) {
	if value, n := plainNumber(cell, m); n > 0 && n == len(cell) {
		return value, true
	}
	if len(cell) > maxValueBytes {
		return 0, false
	}
	body, negative, scale, ok := undress(narrow(cell))
	if !ok {
		return 0, false
	}
	var buffer [maxValueBytes + 8]byte
	digits, rest, ok := m.ungroup(buffer[:0], body)
	if !ok {
		return 0, false
	}
	if len(rest) > 0 && rest[0] == byte(m) {
		digits, rest = append(digits, '.'), rest[1:]
		for ; len(rest) > 0 && isDigit(rest[0]); rest = rest[1:] {
			digits = append(digits, rest[0])
		}
	}
	switch {
	case len(rest) > 0 && (rest[0]|0x20 != 'e' || scale != 0 || bytes.IndexByte(rest, '_') >= 0):
		return 0, false
	case scale != 0:
		digits = strconv.AppendInt(append(digits, 'e'), int64(scale), 10)
	}
	digits = append(digits, rest...)
	value, n := plainNumber(digits, Point)
	if n != len(digits) {
		value, ok = parseFloat(digits)
	}
	if negative {
		value = -value
	}
	return value, ok
}

func parseFloat(text []byte) (float64, bool) {
	value, err := strconv.ParseFloat(string(text), 64)
	return value, err == nil && !math.IsInf(value, 0)
}

// narrow turns full-width digits, no-break spaces and their like into ASCII.
func narrow(cell []byte) []byte {
	for _, c := range cell {
		if c >= utf8.RuneSelf {
			return bytes.TrimSpace(bytes.Map(func(r rune) rune {
				switch {
				case r == '−' || r == '–':
					return '-'
				case r == '’':
					return '\''
				case unicode.Is(unicode.Cf, r):
					return -1
				}
				return r
			}, norm.NFKC.Bytes(cell)))
		}
	}
	return cell
}

// undress splits a cell into its digits with their marks, and what the text around them says.
func undress(cell []byte) (body []byte, negative bool, scale int, ok bool) {
	start, end := 0, len(cell)
	for start < end && !isDigit(cell[start]) {
		start++
	}
	for end > start && !isDigit(cell[end-1]) {
		end--
	}
	if start == end {
		return nil, false, 0, false
	}
	before := cell[:start]
	if n := len(before); n > 0 && (before[n-1] == '.' || before[n-1] == ',') && !bytes.HasSuffix(before, []byte("Rs.")) {
		start--
	}
	if end < len(cell) && cell[end] == '.' {
		end++
	}
	before, body, after := cell[:start], cell[start:end], cell[end:]
	if len(before)+len(after) == 0 {
		return body, false, 0, true
	}
	const signs = "-+() "
	minus := bytes.Count(before, []byte("-")) + bytes.Count(after, []byte("-"))
	opened, closed := bytes.Count(before, []byte("(")), bytes.Count(after, []byte(")"))
	before, after = bytes.Trim(before, signs), bytes.Trim(after, signs)
	if scale = scales[string(after)]; scale != 0 {
		after = nil
	}
	return body, minus+opened == 1, scale, opened == closed && minus+opened <= 1 && isCurrency(before) && isCurrency(after)
}

// isCurrency reports whether text is empty, a code such as EUR, or a sign such as $ or HK$.
func isCurrency(text []byte) bool {
	capitals := 0
	for capitals < len(text) && text[capitals]-'A' < 26 {
		capitals++
	}
	sign, size := utf8.DecodeRune(text[capitals:])
	switch {
	case size == 0:
		return capitals == 0 || capitals == 3
	case capitals <= 2 && capitals+size == len(text) && unicode.Is(unicode.Sc, sign):
		return true
	}
	return string(text) == "Rs" || string(text) == "Rs." || string(text) == "kr" || string(text) == "zł"
}

// ungroup appends the whole part of a number without its thousands marks, which
// must stand before groups of three, or of two and lastly three as in India.
func (m Mark) ungroup(dst, text []byte) (digits, rest []byte, ok bool) {
	group, groups := 0, 0
	for ; len(text) > 0; text = text[1:] {
		c := text[0]
		if isDigit(c) {
			dst, group = append(dst, c), group+1
			continue
		}
		if c == byte(m) || (c != '.' && c != ',' && c != ' ' && c != '\'') {
			break
		}
		if group == 0 || group > 3 || dst[0] == '0' || (groups > 0 && group == 1) {
			return nil, nil, false
		}
		group, groups = 0, groups+1
	}
	return dst, text, groups == 0 || group == 3
}

// NumberColumn settles a decimal mark from cells, most of which may fit either.
// The zero value has seen none.
type NumberColumn struct {
	// Mark is the only mark that some cell fits, or zero.
	Mark Mark
	// Doubt is the first cell, such as 1,234, whose value depends on the mark, and DoubtLine its line.
	Doubt     string
	DoubtLine int
	// Ungrouped is true once a whole number of four digits or more had no thousands mark.
	Ungrouped bool
}

// Observe takes in a cell. One that is not a number says nothing.
func (c *NumberColumn) Observe(cell []byte, line int) {
	if c.Mark != 0 {
		return
	}
	if !bytes.ContainsAny(cell, ".,") {
		_, n := longNumber(cell, Point)
		c.Ungrouped = c.Ungrouped || (n >= 4 && n == len(cell))
		return
	}
	_, point := Point.Number(cell)
	_, comma := Comma.Number(cell)
	switch {
	case point && !comma:
		c.Mark = Point
	case comma && !point:
		c.Mark = Comma
	case point && c.Doubt == "":
		c.Doubt, c.DoubtLine = string(cell), line
	}
}
