package sheet

import (
	"bytes"
	"strconv"

	"assay/internal/platform/fault"
)

// Rows scans a sheet a row at a time, without allocating. Rows end in LF, CRLF
// or CR. A quote that does not enclose a whole cell is ordinary text.
type Rows struct {
	// Line is where the current row starts, counted from 1: a line of a
	// delimited file, a worksheet's row, or a Parquet row after the names in line 1.
	Line int
	// Cells are the current row's, without quotes and the spaces around them.
	// They are valid until the next row is read.
	Cells [][]byte

	sheet *Sheet
	// text ends where this scanner does; pos is the start of the next row, which is on nextLine.
	text     []byte
	pos      int
	nextLine int
	// end is the row after the last, in a sheet held by column.
	end int
	// plainStart is where the row that NextPlain read last begins.
	plainStart int
	spans      [][2]int
	unquoted   []byte
	shown      *Rows
	err        error
}

// Rows returns a scanner before the first row.
func (s *Sheet) Rows() *Rows {
	r := &Rows{sheet: s, text: s.Text, nextLine: 1}
	if s.columns != nil {
		r.end = s.columns.rows + 1
	}
	if s.shown != nil {
		r.shown = (&Sheet{Format: s.Format, Separator: s.Separator, Text: s.shown}).Rows()
	}
	return r
}

// Clone returns a scanner of the rows that r has yet to read.
func (r *Rows) Clone() *Rows {
	c := &Rows{sheet: r.sheet, text: r.text, pos: r.pos, end: r.end, nextLine: r.nextLine}
	if r.shown != nil {
		c.shown = r.shown.Clone()
	}
	return c
}

// Err returns the refusal that ended the scan early, if one did.
func (r *Rows) Err() error { return r.err }

// Next reads the next row, and reports whether there is one. An empty line is a row of one empty cell.
func (r *Rows) Next() bool {
	if r.sheet.columns != nil {
		return r.nextOfColumns()
	}
	if r.pos >= len(r.text) || r.err != nil {
		return false
	}
	r.Line, r.Cells, r.spans, r.unquoted = r.nextLine, r.Cells[:0], r.spans[:0], r.unquoted[:0]
	text, separator, i := r.text, r.sheet.Separator, r.pos
	for ; ; i++ {
		if len(r.Cells) == MaxColumns {
			r.err = fault.TooLarge("too_many_columns", "Line %d has more than the limit of %d cells.", r.Line, MaxColumns)
			return false
		}
		i = r.skipBlanks(i)
		if end, ok := r.quoted(i); ok {
			i = end
		} else {
			start := i
			for i < len(text) && text[i] != separator && text[i] != '\n' && text[i] != '\r' {
				i++
			}
			end := i
			for end > start && (text[end-1] == ' ' || text[end-1] == '\t') {
				end--
			}
			r.Cells, r.spans = append(r.Cells, text[start:end]), append(r.spans, [2]int{start, end})
		}
		if i == len(text) || text[i] != separator {
			break
		}
	}
	r.finish(i)
	if r.shown != nil {
		r.shown.Next()
	}
	return true
}

// finish moves past the line end at i.
func (r *Rows) finish(i int) {
	if i+1 < len(r.text) && r.text[i] == '\r' && r.text[i+1] == '\n' {
		i++
	}
	r.pos = min(i+1, len(r.text))
	r.nextLine++
}

func (r *Rows) skipBlanks(i int) int {
	for i < len(r.text) && (r.text[i] == ' ' || (r.text[i] == '\t' && r.sheet.Separator != '\t')) {
		i++
	}
	return i
}

// quoted adds the cell at i if it is in quotes, and returns where it ends.
func (r *Rows) quoted(i int) (end int, ok bool) {
	text := r.text
	// Some exports write ="0012" so that a spreadsheet leaves the text alone.
	if i+1 < len(text) && text[i] == '=' && r.sheet.Format == Delimited {
		i++
	}
	if i >= len(text) || text[i] != '"' {
		return 0, false
	}
	closing, doubled := i+1, false
	for ; ; closing, doubled = closing+2, true {
		n := bytes.IndexByte(text[closing:], '"')
		if n < 0 {
			return 0, false
		}
		if closing += n; closing+1 == len(text) || text[closing+1] != '"' {
			break
		}
	}
	if end = closing + 1; r.sheet.Separator != ' ' {
		end = r.skipBlanks(end)
	}
	if end < len(text) && text[end] != r.sheet.Separator && text[end] != '\n' && text[end] != '\r' {
		return 0, false
	}
	cell := text[i+1 : closing]
	if r.sheet.Format == Delimited {
		r.nextLine += lineEnds(cell)
	}
	if doubled {
		start := len(r.unquoted)
		for k := 0; k < len(cell); k++ {
			if r.unquoted = append(r.unquoted, cell[k]); cell[k] == '"' {
				k++
			}
		}
		cell = r.unquoted[start:]
	}
	r.Cells, r.spans = append(r.Cells, bytes.TrimSpace(cell)), append(r.spans, [2]int{i + 1, closing})
	return end, true
}

func lineEnds(text []byte) int {
	n := bytes.Count(text, []byte("\n"))
	if bytes.IndexByte(text, '\r') >= 0 {
		n += bytes.Count(text, []byte("\r")) - bytes.Count(text, []byte("\r\n"))
	}
	return n
}

// Cell returns cell i of the current row, or nil if the row has no such cell.
func (r *Rows) Cell(i int) []byte {
	if i < 0 || i >= len(r.Cells) {
		return nil
	}
	return r.Cells[i]
}

// Shown returns cell i as a workbook displays it, if Options.Shown was set, and otherwise as stored.
func (r *Rows) Shown(i int) []byte {
	if r.shown != nil {
		return r.shown.Cell(i)
	}
	return r.Cell(i)
}

// Span returns where cell i of the current row lies in the sheet's Text, inside any quotes.
// Both are 0 for Parquet, which has no Text.
func (r *Rows) Span(i int) (start, end int) {
	if r.sheet.columns != nil {
		return 0, 0
	}
	return r.spans[i][0], r.spans[i][1]
}

// Quoted reports whether cell i of the current row is in quotes. In a workbook read with Options.Shown, any text is and no number.
func (r *Rows) Quoted(i int) bool {
	start, _ := r.Span(i)
	return start > 0 && r.text[start-1] == '"'
}

// CellName returns the spreadsheet name of the cell in column i, counted from 0, of a row.
func CellName(i, row int) string {
	name := strconv.Itoa(row)
	for i++; i > 0; i = (i - 1) / 26 {
		name = string(rune('A'+(i-1)%26)) + name
	}
	return name
}

// Blank reports whether every cell of the current row is empty.
func (r *Rows) Blank() bool {
	for _, cell := range r.Cells {
		if len(bytes.TrimSpace(cell)) > 0 {
			return false
		}
	}
	return true
}

// Part is a share of a sheet's rows.
type Part struct {
	*Rows
	// Most is the most rows that it can hold.
	Most int
}

// Split shares the unread rows among scanners of about size bytes each, which
// may run side by side. Text with a quote stays whole, as its line ends may lie inside cells.
func (r *Rows) Split(size int) []Part {
	if r.sheet.columns != nil {
		return r.splitColumns(size)
	}
	if r.shown != nil || bytes.IndexByte(r.text[r.pos:], '"') >= 0 {
		size = len(r.text)
	}
	var parts []Part
	for next := r.Clone(); next.pos < len(r.text); {
		part, end := next.Clone(), len(r.text)
		if from := part.pos + size; from < end {
			if n := bytes.IndexByte(r.text[from:], '\n'); n >= 0 {
				end = from + n + 1
			}
		}
		part.text = r.text[:end]
		lines := lineEnds(part.text[part.pos:])
		next.pos, next.nextLine = end, next.nextLine+lines
		if last := r.text[end-1]; last != '\n' && last != '\r' {
			lines++
		}
		parts = append(parts, Part{part, lines})
	}
	return parts
}
