package html

import (
	"slices"

	"golang.org/x/net/html/atom"

	"assay/internal/extract/layout"
)

// The spans past which a browser too takes no notice.
const (
	maxColumnSpan = 1000
	maxRowSpan    = 65_534
)

// table is a table being read.
type table struct {
	rows []layout.Row
	// row is the one being read, number its place from 1, and column its next free one.
	row            layout.Row
	number, column int
	cell           *openCell
	current        openCell
	// takenTo holds, by column, the last row that a cell from above reaches.
	takenTo []int
}

type openCell struct {
	left, right int
	// frames is true once the cell has turned out to hold paragraphs or tables of its own.
	frames bool
}

// cell returns the cell being read, if there is one.
func (r *reader) cell() *openCell {
	if len(r.tables) == 0 {
		return nil
	}
	return r.tables[len(r.tables)-1].cell
}

func (r *reader) startTablePart(e element, own style) {
	if e.hidden {
		return
	}
	if e.name == atom.Table {
		if r.endParagraph(); len(r.tables) > 0 {
			r.tables[len(r.tables)-1].flush(r.doc)
		}
		r.tables = append(r.tables, &table{row: layout.Row{From: r.from}})
		return
	}
	if len(r.tables) == 0 {
		return
	}
	switch t := r.tables[len(r.tables)-1]; e.name {
	case atom.Tr:
		t.endRow(r.from)
		t.number, t.column = t.number+1, 0
	case atom.Td, atom.Th:
		start := t.column
		for t.column < len(t.takenTo) && t.takenTo[t.column] >= max(t.number, 1) {
			t.column++
		}
		left := min(t.column, layout.MaxColumns-1)
		t.column = min(left+own.columns, layout.MaxColumns)
		t.current, t.cell, r.indent = openCell{left: left, right: t.column}, &t.current, 0
		// Stepping over columns is work too, which vast spans could make endless.
		r.doc.Count((t.column - start) / 64)
		if own.rows > 1 {
			t.takenTo = append(t.takenTo, make([]int, max(0, t.column-len(t.takenTo)))...)
			for i := left; i < t.column; i++ {
				t.takenTo[i] = t.number + own.rows - 1
			}
		}
	}
}

func (r *reader) endTablePart(e element) {
	if e.hidden || len(r.tables) == 0 {
		return
	}
	switch t := r.tables[len(r.tables)-1]; e.name {
	case atom.Td, atom.Th:
		if t.cell != nil && !t.cell.frames && r.text.Len() > 0 {
			t.row.Cells = append(t.row.Cells, layout.Cell{
				Text: r.text.Take(), Left: int32(t.cell.left), Right: int32(t.cell.right), Indent: r.indent, Bold: !r.plain,
			})
			t.row.To = r.to
			r.doc.Count(1)
		}
		t.cell = nil
	case atom.Tr:
		t.endRow(r.to)
	case atom.Table:
		t.flush(r.doc)
		r.tables = r.tables[:len(r.tables)-1]
	}
}

// endRow keeps the row if it has text, and starts the next at offset.
func (t *table) endRow(offset int) {
	if len(t.row.Cells) > 0 {
		t.rows = append(t.rows, layout.Row{From: t.row.From, To: max(offset, t.row.To), Cells: slices.Clone(t.row.Cells)})
	}
	t.row = layout.Row{From: offset, Cells: t.row.Cells[:0]}
}

// flush adds the rows so far to the document, so that whatever follows comes after them.
func (t *table) flush(doc *layout.Document) {
	t.endRow(max(t.row.From, t.row.To))
	doc.AddGrid(layout.Grid{Rows: t.rows})
	t.rows = nil
}
