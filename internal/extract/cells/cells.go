// Package cells reads CSV files and workbooks as grids.
package cells

import (
	"bytes"
	"strings"

	"assay/internal/extract/amount"
	"assay/internal/extract/layout"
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
