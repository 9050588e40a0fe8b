package sheet

import (
	"bytes"
	"math"
	"slices"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"
)

// column holds a Parquet column's values. Numbers and times stay binary until a
// cell's text is asked for, which NextPlain seldom needs.
type column struct {
	valueFormat
	// words has the bits of each value, if the format says so, and otherwise text has them all.
	words []uint64
	text  cells
	// nulls marks the rows without a value, and may end at the last of them.
	nulls []bool
}

func (c *column) len() int { return len(c.words) + len(c.text.ends) }

func (c *column) isNull(row int) bool { return c.write == nil || (row < len(c.nulls) && c.nulls[row]) }

func (c *column) addNull() {
	c.nulls = append(append(c.nulls, make([]bool, c.len()-len(c.nulls))...), true)
	if c.inWords {
		c.words = append(c.words, 0)
	} else {
		c.text.end()
	}
}

// addFrom appends a value of another column of the same format.
func (c *column) addFrom(other *column, i int) {
	if c.inWords {
		c.words = append(c.words, other.words[i])
	} else {
		c.text.text = append(c.text.text, other.text.at(i)...)
		c.text.end()
	}
}

// cell returns a row's text, which it may have to append to scratch.
func (c *column) cell(row int, scratch *[]byte) []byte {
	if c.isNull(row) {
		return nil
	}
	if !c.inWords {
		return c.text.at(row)
	}
	value, start := parquet.Int64Value(int64(c.words[row])), len(*scratch)
	switch c.kind {
	case parquet.Int32:
		value = parquet.Int32Value(int32(c.words[row]))
	case parquet.Float:
		value = parquet.FloatValue(math.Float32frombits(uint32(c.words[row])))
	case parquet.Double:
		value = parquet.DoubleValue(math.Float64frombits(c.words[row]))
	}
	*scratch = c.write(*scratch, value)
	return (*scratch)[start:]
}

// columns is a table held by column. Its row 0 is their names.
type columns struct {
	names [][]byte
	all   []column
	rows  int
}

// nextOfColumns is Next for a sheet held by column, where pos and end count rows.
func (r *Rows) nextOfColumns() bool {
	if r.pos >= r.end {
		return false
	}
	table := r.sheet.columns
	if r.Cells, r.unquoted = append(r.Cells[:0], table.names...), r.unquoted[:0]; r.pos > 0 {
		for i := range table.all {
			r.Cells[i] = table.all[i].cell(r.pos-1, &r.unquoted)
		}
	}
	r.pos++
	r.Line = r.pos
	return true
}

// plainOfColumns is NextPlain for a sheet held by column.
func (r *Rows) plainOfColumns(fields []Field, mark Mark, numbers []float64) (stamp Stamp, ok bool) {
	all, row := r.sheet.columns.all, r.pos-1
	if row < 0 || r.pos >= r.end || len(fields) != len(all) {
		return stamp, false
	}
	r.Cells, r.unquoted = slices.Grow(r.Cells[:0], len(all))[:len(all)], r.unquoted[:0]
	for i, field := range fields {
		c := &all[i]
		switch ok = true; {
		case field == PlainUnused:
		case field == PlainText:
			r.Cells[i] = c.cell(row, &r.unquoted)
		case c.isNull(row):
			ok = false
		case field == PlainNumber && c.kind == parquet.Double:
			numbers[i] = math.Float64frombits(c.words[row])
			ok = math.Abs(numbers[i]) <= math.MaxFloat64
		case field == PlainNumber && c.isWhole:
			numbers[i] = float64(int64(c.words[row]))
		case field == PlainNumber:
			numbers[i], ok = mark.Number(c.cell(row, &r.unquoted))
		case c.stamp != nil:
			stamp = c.stamp(int64(c.words[row]))
			ok = stamp.Local >= firstSecond && stamp.Local < endSecond
		default:
			var n int
			cell := c.cell(row, &r.unquoted)
			stamp, n = plainStamp(cell)
			ok = n > 0 && n == len(cell)
		}
		if !ok {
			return stamp, false
		}
	}
	r.plainStart, r.Line = r.pos, r.pos+1
	r.pos++
	return stamp, true
}

// The times from firstSecond up to endSecond are those of firstYear to lastYear.
var (
	firstSecond, _ = midnight(firstYear, 1, 1)
	lastDay, _     = midnight(lastYear, 12, 31)
	endSecond      = lastDay + daySeconds
)

// splitColumns is Split for a sheet held by column.
func (r *Rows) splitColumns(size int) []Part {
	var parts []Part
	step := max(size/wordBytes/len(r.sheet.columns.all), 1)
	for from := r.pos; from < r.end; from += step {
		part := r.Clone()
		part.pos, part.end = from, min(from+step, r.end)
		parts = append(parts, Part{part, part.end - from})
	}
	return parts
}

// asCell returns text as the scanner would give it.
func asCell(text []byte) []byte {
	if !utf8.Valid(text) {
		text = bytes.ToValidUTF8(text, []byte("\ufffd"))
	}
	return bytes.TrimSpace(text)
}
