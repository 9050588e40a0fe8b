// Package cells reads CSV files and workbooks as grids.
package cells

import (
	"bytes"
	"slices"
	"strings"

	"assay/internal/extract/amount"
	"assay/internal/extract/layout"
	"assay/internal/extract/period"
	"assay/internal/extract/sheet"
	"assay/internal/platform/fault"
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
	for line, widest := 1, 0; rows.Next(); line++ {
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
		if d.Separator() == ',' && widest > 1 && overruns(row, widest) {
			d.err = fault.Invalid("invalid_row", "Line %d has %d cells, and the rows above it have %d; put quotes around any number or name with a comma in it.", rows.Line, len(rows.Cells), widest)
			return
		}
		if widest = max(widest, len(rows.Cells)); len(row.Cells) > 0 && !yield(row) {
			return
		}
	}
	d.err = rows.Err()
}

// overruns reports whether a row of figures runs past some columns, so that they may be under the wrong headings.
func overruns(row layout.Row, columns int) bool {
	return len(row.Cells) > 0 && int(row.Cells[len(row.Cells)-1].Right) > columns && slices.ContainsFunc(row.Cells, func(cell layout.Cell) bool {
		_, isAmount := amount.Point.Parse(cell.S)
		return isAmount && !period.IsYear(cell.S)
	})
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
