package sheet

import (
	"bytes"
	"math"
)

// clock reads a time of day and any zone, up to the end of the cell. A zone
// given by name, other than UTC, leaves a wall time: people write EST all year.
func (s *scanner) clock() (Stamp, bool) {
	n := s.digitsAhead()
	if n == 0 || n > 6 {
		return Stamp{}, false
	}
	hour, _ := s.number(2 - n%2)
	var parts [2]int
	for i := range parts {
		if n <= 2 && (len(s.rest) < 2 || !isDigit(s.rest[1]) || !s.take(":.")) {
			break
		}
		parts[i], _ = s.number(2)
	}
	if len(s.rest) > 1 && isDigit(s.rest[1]) && s.take(".,:") {
		s.rest = s.rest[s.digitsAhead():]
	}
	var buffer [32]byte
	if len(s.rest) > 1 && isLetter(s.rest[1]) {
		s.take("-")
	}
	s.take(" ")
	word := s.word(buffer[:0])
	if len(word) == 1 && bytes.HasPrefix(bytes.ToLower(s.rest), []byte(".m.")) {
		word, s.rest = append(word, 'm'), s.rest[3:]
	}
	if half := string(word); half == "am" || half == "pm" {
		if hour > 12 {
			return Stamp{}, false
		}
		if hour %= 12; half == "pm" {
			hour += 12
		}
		s.take(" ")
		word = s.word(buffer[:0])
	}
	stamp := Stamp{Local: int64(hour*3600 + parts[0]*60 + parts[1]), Kind: WallTime}
	if stamp.Local > daySeconds || parts[0] > 59 || parts[1] > 59 {
		return Stamp{}, false
	}
	switch string(word) {
	case "z", "utc", "gmt":
		stamp.Kind = ZonedTime
	case "":
	default:
		named := len(s.rest) > 0 && s.rest[0] == '/'
		return stamp, named || (len(s.rest) == 0 && len(word) <= 4 && word[len(word)-1] == 't')
	}
	return stamp, s.zone(&stamp)
}

// zone reads an offset from UTC, if there is one, up to the end of the cell.
func (s *scanner) zone(stamp *Stamp) (ok bool) {
	if s.take(" "); len(s.rest) == 0 {
		return true
	}
	sign := s.rest[0]
	if !s.take("+-") || s.digitsAhead() == 0 {
		return false
	}
	hours, _ := s.number(2 - s.digitsAhead()%2)
	s.take(":")
	minutes, _ := s.number(2)
	stamp.Kind = ZonedTime
	stamp.Offset, ok = offset(sign, hours, minutes)
	// JavaScript adds the zone's name in brackets.
	return ok && (len(s.rest) == 0 || bytes.HasPrefix(s.rest, []byte(" (")))
}

// TimeOfDay reads a cell that holds a time without a date: 9:30, 09:30:00,
// 4:00 PM, or a spreadsheet's fraction of a day. Bare digits are hours and
// minutes, and seconds too if withSeconds is set, since 500 may be either.
func TimeOfDay(cell []byte, withSeconds bool) (Stamp, bool) {
	s := scanner{narrow(cell)}
	if n := s.digitsAhead(); n > 0 && n == len(s.rest) && n <= 6 {
		value, _ := s.number(n)
		if !withSeconds {
			value *= 100
		}
		hour, minute, second := value/10000, value/100%100, value%100
		return Stamp{Local: int64(hour*3600 + minute*60 + second), Kind: WallTime}, hour < 24 && minute < 60 && second < 60
	}
	if fraction, ok := Point.Number(s.rest); ok && fraction >= 0 && fraction < 1 {
		return Stamp{Local: int64(math.Round(fraction * daySeconds)), Kind: WallTime}, true
	}
	return s.clock()
}
