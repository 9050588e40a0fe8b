package sheet

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"
)

// Field says what NextPlain expects of a column.
type Field uint8

// The fields.
const (
	// PlainText is any text on one line, without quotes in it or spaces around it.
	PlainText Field = iota
	// PlainNumber is digits, with or without the decimal mark.
	PlainNumber
	// PlainStamp is an ISO 8601 date or time.
	PlainStamp
	// PlainUnused is like PlainText, but its cell need not be set.
	PlainUnused
)

// NextPlain reads the next row in one pass if it has exactly these fields,
// written as programs write them, in quotes or not. It puts each number at its
// column's index, and sets Line and the Cells of text. Otherwise it returns
// false having read nothing, and Next reads that row.
func (r *Rows) NextPlain(fields []Field, mark Mark, numbers []float64) (stamp Stamp, ok bool) {
	if r.sheet.columns != nil {
		return r.plainOfColumns(fields, mark, numbers)
	}
	text, separator, i := r.text, r.sheet.Separator, r.pos
	if r.shown != nil || separator == ' ' || separator == byte(mark) {
		return stamp, false
	}
	if len(r.Cells) != len(fields) {
		r.Cells = slices.Grow(r.Cells[:0], len(fields))[:len(fields)]
	}
	numbers = numbers[:len(fields)]
	for column, field := range fields {
		if column > 0 {
			if text[i] != separator {
				return stamp, false
			}
			i++
		}
		var n int
		quoted := i < len(text) && text[i] == '"'
		if quoted {
			i++
		}
		switch field {
		case PlainNumber:
			if numbers[column], n = plainNumber(text[i:], mark); n == 0 {
				return stamp, false
			}
		case PlainStamp:
			if stamp, n = plainStamp(text[i:]); n == 0 {
				return stamp, false
			}
		default:
			n = plainText(text[i:], separator, quoted)
			r.Cells[column] = text[i : i+n]
		}
		if i += n; quoted {
			if i == len(text) || text[i] != '"' {
				return stamp, false
			}
			i++
		}
		if i == len(text) {
			return stamp, false
		}
	}
	if text[i] != '\n' && text[i] != '\r' {
		return stamp, false
	}
	r.Line, r.plainStart = r.nextLine, r.pos
	r.finish(i)
	return stamp, true
}

// Unread steps back before the row that NextPlain has just read.
func (r *Rows) Unread() { r.pos, r.nextLine = r.plainStart, r.Line }

// plainText returns the length of the text at the start of a cell, or 0 if it may need trimming.
func plainText(text []byte, separator byte, quoted bool) int {
	n := 0
	for n < len(text) && (text[n] != separator || quoted) && text[n] >= ' ' && text[n] != '"' {
		n++
	}
	if n > 0 && len(bytes.TrimSpace(text[:n])) < n {
		return 0
	}
	return n
}

// maxExactDigits is the most digits that always fit a float exactly.
const maxExactDigits = 15

var powersOfTen = [16]uint64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15}

// plainNumber returns the unsigned decimal at the start of text and its length, which is 0 if there is none.
func plainNumber(text []byte, mark Mark) (float64, int) {
	// Two words cover up to seven digits on each side of the mark.
	if len(text) >= 16 {
		word := binary.LittleEndian.Uint64(text)
		if n := leadingDigits(word); n > 0 && n < 8 {
			whole := wordValue(word, n)
			if text[n] != byte(mark) {
				return float64(int64(whole)), n
			}
			word = binary.LittleEndian.Uint64(text[n+1:])
			if places := leadingDigits(word); places < 8 {
				power := powersOfTen[places]
				// Both are exact as floats, so their quotient is correctly rounded.
				return float64(int64(whole*power+wordValue(word, places))) / float64(int64(power)), n + 1 + places
			}
		}
	}
	return longNumber(text, mark)
}

// leadingDigits counts the digits at the start of eight bytes.
func leadingDigits(word uint64) int {
	values := word ^ 0x3030303030303030
	return bits.TrailingZeros64((values|(values+0x7676767676767676))&0x8080808080808080) >> 3
}

// wordValue returns the number in the first n of eight bytes, by summing pairs, then fours, then all.
func wordValue(word uint64, n int) uint64 {
	word = (word & 0x0f0f0f0f0f0f0f0f) << (64 - 8*uint(n))
	word = (word * (10<<8 + 1) >> 8) & 0x00ff00ff00ff00ff
	word = (word * (100<<16 + 1) >> 16) & 0x0000ffff0000ffff
	return word * (10000<<32 + 1) >> 32
}

func longNumber(text []byte, mark Mark) (float64, int) {
	var digits uint64
	n, count, point := 0, 0, -1
	for ; n < len(text); n++ {
		if c := text[n]; isDigit(c) {
			digits, count = digits*10+uint64(c-'0'), count+1
		} else if c == byte(mark) && point < 0 {
			point = count
		} else {
			break
		}
	}
	switch {
	case count == 0:
		return 0, 0
	case count > maxExactDigits:
		var buffer [32]byte
		copied := append(buffer[:0], text[:n]...)
		if point >= 0 {
			copied[point] = '.'
		}
		if value, ok := parseFloat(copied); ok {
			return value, n
		}
		return 0, 0
	case point < 0:
		return float64(digits), n
	}
	return float64(digits) / float64(powersOfTen[count-point]), n
}

func isDigit(c byte) bool { return c-'0' <= 9 }

// pair returns the number in two digits, or one too large for any field of a date.
func pair(a, b byte) int {
	if !isDigit(a) || !isDigit(b) {
		return 1 << 16
	}
	return int(a-'0')*10 + int(b-'0')
}

// plainStamp returns the ISO 8601 date or time at the start of text and its length, which is 0 if there is none.
func plainStamp(text []byte) (Stamp, int) {
	if len(text) < 10 || text[4] != '-' || text[7] != '-' {
		return Stamp{}, 0
	}
	day, ok := midnight(pair(text[0], text[1])*100+pair(text[2], text[3]), pair(text[5], text[6]), pair(text[8], text[9]))
	if !ok {
		return Stamp{}, 0
	}
	if len(text) < 19 || (text[10] != 'T' && text[10] != ' ') || text[13] != ':' || text[16] != ':' {
		return Stamp{Local: day}, 10
	}
	hour, minute, second := pair(text[11], text[12]), pair(text[14], text[15]), pair(text[17], text[18])
	if hour > 23 || minute > 59 || second > 59 {
		return Stamp{}, 0
	}
	stamp := Stamp{Local: day + int64(hour*3600+minute*60+second), Kind: WallTime}
	if len(text) > 19 && text[19] == 'Z' {
		stamp.Kind = ZonedTime
		return stamp, 20
	}
	if len(text) < 25 || (text[19] != '+' && text[19] != '-') || text[22] != ':' {
		return stamp, 19
	}
	if stamp.Offset, ok = offset(text[19], pair(text[20], text[21]), pair(text[23], text[24])); !ok {
		return Stamp{}, 0
	}
	stamp.Kind = ZonedTime
	return stamp, 25
}
