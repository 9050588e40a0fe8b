package pricefile

import (
	"cmp"
	"slices"
	"strings"

	"assay/internal/extract/sheet"
	"assay/internal/platform/fault"
)

const (
	// maxPreambleRows is how far down a file its header or first bar is looked for.
	maxPreambleRows = 200
	// maxPreambleCells bounds that search in a very wide file.
	maxPreambleCells = 2 * sheet.MaxColumns
	// sampleRows is how many rows show what a column holds.
	sampleRows = 24
	// absent is the index of a column that a table does not have.
	absent = -1
)

// group is the columns of one symbol. Only a wide file has several.
type group struct {
	symbol  string
	columns [valueRoles]int
}

func newGroup(symbol string) group {
	g := group{symbol: symbol}
	for r := range g.columns {
		g.columns[r] = absent
	}
	return g
}

// table says where in a sheet the bars are, and how they are written.
type table struct {
	sheet   *sheet.Sheet
	options Options
	// body is before the first row under the header.
	body *sheet.Rows
	// header is nil in a file without one, and width is the cells in a full row.
	header []string
	width  int

	date, clock, symbol, series, currency int
	groups                                []group
	// adjusted is true if the prices are headed as adjusted, and adjustedByDefault
	// if the action columns are yfinance's, which adjusts unless told not to.
	adjusted, adjustedByDefault bool
	// utc is true if the heading of the dates says so.
	utc bool
	// volumeScale is the power of ten that the volumes are counted in.
	volumeScale int
	notes       []string

	dates        sheet.DateFormat
	clockSeconds bool
	marks        [valueRoles]sheet.Mark
}

// row is a copy of a row that is not blank, with a scanner of those after it.
type row struct {
	cells []string
	line  int
	after *sheet.Rows
}

func (r row) cell(i int) string {
	if i < 0 || i >= len(r.cells) {
		return ""
	}
	return r.cells[i]
}

func nextRow(rows *sheet.Rows) (row, bool) {
	for rows.Next() {
		if rows.Blank() {
			continue
		}
		r := row{cells: make([]string, len(rows.Cells)), line: rows.Line, after: rows.Clone()}
		for i, cell := range rows.Cells {
			r.cells[i] = string(cell)
		}
		return r, true
	}
	return row{}, false
}

// sample returns the first rows that have a number in them.
func sample(rows *sheet.Rows) []row {
	var found []row
	rows = rows.Clone()
	for tried := 0; tried < maxPreambleRows && len(found) < sampleRows; tried++ {
		r, ok := nextRow(rows)
		if !ok {
			break
		}
		if slices.ContainsFunc(r.cells, isNumber) {
			found = append(found, r)
		}
	}
	return found
}

func isNumber(cell string) bool {
	_, ok := sheet.Point.Number([]byte(cell))
	if !ok {
		_, ok = sheet.Comma.Number([]byte(cell))
	}
	return ok
}

func newTable(s *sheet.Sheet, options Options) *table {
	return &table{sheet: s, options: options, date: absent, clock: absent, symbol: absent, series: absent, currency: absent}
}

func (t *table) dateColumn() sheet.DateColumn {
	return sheet.DateColumn{Format: sheet.DateFormat{Order: t.options.DateOrder, ThisYear: t.options.ThisYear, Date1904: t.sheet.Date1904}}
}

// holdsDates reports whether a column has a date in most of these rows.
func (t *table) holdsDates(rows []row, column int) bool {
	dates := t.dateColumn()
	for _, r := range rows {
		dates.Observe([]byte(r.cell(column)), r.line)
	}
	return 2*dates.Dates() > len(rows) || (len(rows) == 2 && dates.Dates() == 1)
}

// firstDate returns the first column of a row that holds a date, and how many numbers follow it.
func (t *table) firstDate(r row) (column, numbers int) {
	for column = range min(len(r.cells), 4) {
		if t.holdsDates([]row{r}, column) {
			for _, cell := range r.cells[column+1:] {
				if isNumber(cell) {
					numbers++
				}
			}
			return column, numbers
		}
	}
	return absent, 0
}

// findTable finds the header, or else the first bar, below any titles and remarks.
func findTable(s *sheet.Sheet, options Options) (*table, error) {
	t, rows := newTable(s, options), s.Rows()
	var above []row
	firstBar := absent
	for cells := 0; len(above) < maxPreambleRows && cells <= maxPreambleCells; {
		r, ok := nextRow(rows)
		if !ok {
			break
		}
		cells += len(r.cells)
		remark := isComment(r.cells[0]) && filled(r.cells) < 5
		_, numbers := t.firstDate(r)
		if !remark && (isHeader(readHeader(r.cells)) || (numbers == 0 && firstBar == absent && t.mayHeadMatrix(r))) {
			return t, t.useHeader(r, above)
		}
		if numbers >= 4 || (numbers > 0 && firstBar == absent) {
			firstBar = len(above)
		}
		if above = append(above, r); numbers >= 4 {
			break
		}
	}
	switch {
	case rows.Err() != nil:
		return nil, rows.Err()
	case len(above) == 0:
		return nil, empty()
	case firstBar == absent && len(above) == maxPreambleRows:
		return nil, fault.Invalid(noPrices, "No header or bar is among the first %d rows, which is as far as one is looked for; remove the rows above the table.", maxPreambleRows)
	case firstBar == absent:
		return nil, noColumns(above[0])
	}
	// Rows with a date in the same place are bars too, however little else they have.
	date, _ := t.firstDate(above[firstBar])
	for firstBar > 0 && 2*filled(above[firstBar-1].cells) > filled(above[firstBar].cells) && t.holdsDates(above[firstBar-1:firstBar], date) {
		firstBar--
	}
	if firstBar == 0 {
		t.body = s.Rows()
		return t, t.guessColumns()
	}
	// The row above the first bar is a header if it is as wide.
	header := above[firstBar-1]
	if t.body = header.after; 3*filled(header.cells) <= 2*filled(above[firstBar].cells) && filled(header.cells) < 4 {
		return t, t.guessColumns()
	}
	return t, t.useHeader(header, above[:firstBar-1])
}

func isComment(cell string) bool {
	return strings.HasPrefix(cell, "# ") || strings.HasPrefix(cell, "//")
}

func filled(cells []string) int {
	n := 0
	for _, cell := range cells {
		if cell != "" {
			n++
		}
	}
	return n
}

func noColumns(r row) error {
	return fault.Invalid(noPrices, "Line %d: no columns of prices were found in %s. "+
		"Head them date, open, high, low, close and volume, or a close for each symbol by its ticker in capitals.%s",
		r.line, fault.Quote(strings.Join(r.cells, ", ")), encodingRemark(r)).With("line", r.line)
}

// encodingRemark explains a header with letters that could not be read, and is otherwise empty.
func encodingRemark(header row) string {
	if !strings.Contains(strings.Join(header.cells, ""), "\ufffd") {
		return ""
	}
	return " The header is not in UTF-8, so names with accents were not understood; save the file as CSV UTF-8."
}

// column is a header's cell as understood.
type column struct {
	meaning
	index int
	label string
}

// ranked returns the indexes of the columns with a role, the most trusted first.
func ranked(columns []column, r role) []int {
	columns = slices.DeleteFunc(slices.Clone(columns), func(c column) bool { return c.role != r })
	slices.SortStableFunc(columns, func(a, b column) int { return cmp.Compare(a.rank, b.rank) })
	indexes := make([]int, len(columns))
	for i, c := range columns {
		indexes[i] = c.index
	}
	return indexes
}

func best(columns []column, r role) int {
	if indexes := ranked(columns, r); len(indexes) > 0 {
		return indexes[0]
	}
	return absent
}
