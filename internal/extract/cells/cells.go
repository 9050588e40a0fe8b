// Package cells reads CSV files and workbooks as grids.
package cells

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"assay/internal/extract/amount"
	"assay/internal/extract/layout"
	"assay/internal/extract/period"
	"assay/internal/extract/sheet"
)

// Delimited is an open CSV file.
type Delimited struct {
	source []byte
	sheet  *sheet.Sheet
	err    error
}

// OpenDelimited opens a CSV file, whose separator it tells from the content.
func OpenDelimited(source []byte) *Delimited {
	return &Delimited{source: source, sheet: sheet.OpenText(bytes.TrimPrefix(source, []byte("\ufeff")))}
}

// Separator returns the byte between cells.
func (d *Delimited) Separator() byte { return d.sheet.Separator }

// Err returns the refusal that ended Rows early, if one did.
func (d *Delimited) Err() error { return d.err }

// Rows yields the rows that are not empty.
func (d *Delimited) Rows(yield func(layout.Row) bool) {
	var builder layout.Builder
	rows, skipped := d.sheet.Rows(), len(d.source)-len(d.sheet.Text)
	for line := 1; rows.Next(); line++ {
		row := layout.Row{Line: line, Cells: make([]layout.Cell, 0, min(len(rows.Cells), 32))}
		for i := range min(len(rows.Cells), layout.MaxColumns) {
			from, to := rows.Span(i)
			from, to = from+skipped, to+skipped
			// A quote within a quoted cell is written twice.
			for at := from; at < to; {
				part, _, doubled := bytes.Cut(d.source[at:to], []byte(`""`))
				size := len(part)
				if doubled {
					size++
				}
				builder.Write(d.source[at:at+size], at)
				at += size + 1
			}
			if builder.Len() > 0 {
				add(&row, layout.Cell{Text: builder.Take(), Indent: indentOf(d.source[from:to])}, i, from, to)
			}
		}
		if len(row.Cells) > 0 && !yield(row) {
			return
		}
	}
	d.err = rows.Err()
}

// AddTo adds the rows to a document as one grid.
func (d *Delimited) AddTo(doc *layout.Document) error {
	grid := layout.Grid{Loose: true, Sheet: true}
	for row := range d.Rows {
		if doc.Count(len(row.Cells)); doc.Err() != nil {
			break
		}
		grid.Rows = append(grid.Rows, row)
	}
	doc.AddGrid(grid)
	return d.err
}

func add(row *layout.Row, cell layout.Cell, column, from, to int) {
	if len(row.Cells) == 0 {
		row.From = from
	}
	cell.Left, cell.Right = int32(column), int32(column+1)
	row.Cells, row.To = append(row.Cells, cell), to
}

func indentOf(text []byte) float32 { return 3 * float32(len(text)-len(bytes.TrimLeft(text, " "))) }

// ReadWorkbook adds each visible worksheet to doc as a page, and makes doc.Source: a line to a row, with tabs between cells.
func ReadWorkbook(doc *layout.Document, data []byte) error {
	sheets, err := sheet.Open(data, sheet.Options{Shown: true, MaxBytes: layout.MaxBytes, MaxCells: doc.Limit})
	if err != nil {
		return err
	}
	var builder layout.Builder
	for _, s := range slices.DeleteFunc(sheets, func(s *sheet.Sheet) bool { return s.Hidden }) {
		doc.AddPage(layout.Page{Offset: len(doc.Source), Sheet: s.Name})
		grid, rows := layout.Grid{Loose: true, Sheet: true}, s.Rows()
		for doc.Err() == nil && rows.Next() {
			row, tabs := layout.Row{Line: rows.Line}, 0
			for i := range rows.Cells {
				printed, stored := printed(string(rows.Cell(i)), string(rows.Shown(i)))
				if rows.Quoted(i) {
					printed, stored = strings.Join(strings.Fields(string(rows.Cell(i))), " "), false
				}
				if printed == "" {
					continue
				}
				doc.Source = append(doc.Source, strings.Repeat("\t", i-tabs)...)
				from := len(doc.Source)
				doc.Source, tabs = append(doc.Source, printed...), i
				if text := builder.Of(doc.Source, from, len(doc.Source)); text.S != "" {
					add(&row, layout.Cell{Text: text, Stored: stored}, i, from, len(doc.Source))
				}
			}
			if doc.Count(len(row.Cells)); len(row.Cells) > 0 {
				grid.Rows, doc.Source = append(grid.Rows, row), append(doc.Source, '\n')
			}
			if len(doc.Source) > layout.MaxBytes {
				return layout.TooLarge()
			}
		}
		if err := rows.Err(); err != nil {
			return err
		}
		doc.AddGrid(grid)
	}
	return nil
}

// printed returns a cell as it is displayed, unless the display rounds or rescales its
// number. Then it returns the stored number, with the display's currency or per cent sign.
func printed(stored, shown string) (text string, isNumber bool) {
	shown = strings.Join(strings.Fields(shown), " ")
	exact, ok := amount.Point.Parse(stored)
	if !ok || strings.Trim(stored, "0123456789.-+Ee") != "" || exact.Dash {
		return shown, false
	}
	seen, ok := amount.Point.Parse(shown)
	if !ok {
		if day := serialDay(stored, shown); day != "" {
			return day, false
		}
		return shown, false
	}
	value := significant(exact)
	if seen.Value(seen.Scale) == value.Value(0) {
		return shown, true
	}
	if seen.Pure && seen.Scale == -2 {
		return value.Value(2) + "%", true
	}
	if sign := strings.Trim(shown[:seen.At], "(- "); amount.Currency(sign) != "" {
		return sign + value.Value(0), true
	}
	return value.Value(0), true
}

// serialDay returns in ISO 8601 a date that is displayed in digits whose order is in doubt, or with two for its year.
func serialDay(stored, shown string) string {
	serial, err := strconv.ParseFloat(stored, 64)
	if err != nil || serial < 1 || serial > 1e6 || !strings.ContainsAny(shown, "/-") {
		return ""
	}
	// Serials count from 1900, or in old Mac workbooks from 1904. The displayed year tells which.
	for _, epoch := range [...]period.Day{period.SerialEpoch, period.ParseDay("1904-01-01")} {
		if day := (epoch + period.Day(serial)).String(); strings.Contains(shown, day[2:4]) {
			return day
		}
	}
	return ""
}

// significant rounds to the 15 digits that a spreadsheet keeps, which drops the noise of binary fractions.
func significant(a amount.Amount) amount.Amount {
	if len(a.Digits) > 15 {
		n, _ := strconv.ParseFloat(a.Digits, 64) // Digits is always a plain decimal.
		if rounded, ok := amount.Point.Parse(strconv.FormatFloat(n, 'e', 14, 64)); ok {
			a.Digits = rounded.Digits
		}
	}
	return a
}

// IsDelimited reports whether the start of a text is rows of cells: most of its lines have as many as each other, and some cells are numbers.
func IsDelimited(start []byte) bool {
	s := sheet.OpenText(start)
	widths, lines, most, numbers := map[int]int{}, 0, 0, 0
	for rows := s.Rows(); rows.Next(); {
		if rows.Blank() {
			continue
		}
		if lines++; len(rows.Cells) > 1 {
			widths[len(rows.Cells)]++
			most = max(most, widths[len(rows.Cells)])
		}
		for _, cell := range rows.Cells {
			// Spaces that line up columns, around a comma within a number, make no cell.
			if bytes.Contains(cell, []byte("  ")) {
				numbers--
			} else if _, ok := amount.Point.Parse(string(cell)); ok {
				numbers++
			}
		}
	}
	return strings.IndexByte(",;", s.Separator) >= 0 && most > 1 && 3*most >= 2*lines && numbers >= most-1
}
