package view

import (
	"regexp"
	"slices"
	"strings"
)

// Piece is text of which one part may be marked.
type Piece struct {
	Before, Mark, After string
	// Numeric is true for a table's cell that holds only a figure.
	Numeric bool
	// Span is the columns that a cell covers, if it is a whole row whose own columns are not known.
	Span int
}

// Block is a heading, a paragraph or a table of a source page.
type Block struct {
	Heading bool
	Text    Piece
	Rows    [][]Piece
}

// shownLines is how many lines are shown around a fact, or from the top, of a page that is a whole sheet.
const shownLines = 400

// SourcePage is a reply of get_source_page, laid out.
type SourcePage struct {
	Blocks []Block
	// Above and Below count the lines left out.
	Above, Below int
}

// Source joins a page's rows into tables.
func Source(reply any) (page SourcePage) {
	lines := Records(Object(reply)["lines"])
	marked := slices.IndexFunc(lines, func(line Record) bool { return line["mark"] != nil })
	page.Above = max(0, min(marked-shownLines/2, len(lines)-shownLines))
	page.Below = max(0, len(lines)-page.Above-shownLines)
	var table any
	for _, line := range lines[page.Above : len(lines)-page.Below] {
		piece := Piece{Before: Text(line["text"]), Mark: Text(line["mark"]), After: Text(line["rest"])}
		if line["table"] == nil || line["table"] != table {
			page.Blocks = append(page.Blocks, Block{Heading: line["heading"] == true, Text: piece})
		}
		if table = line["table"]; table != nil {
			last := &page.Blocks[len(page.Blocks)-1]
			last.Rows = append(last.Rows, cellsOf(piece))
		}
	}
	for _, block := range page.Blocks {
		align(block.Rows)
	}
	return page
}

// align makes a table of rows that arrive without their empty cells. A figure
// under the wrong year would mislead, so a short row gets columns only if it is
// a heading that lacks just the corner. Any other is written across the table.
func align(rows [][]Piece) {
	width := 0
	for _, row := range rows {
		width = max(width, len(row))
	}
	heading := true
	for i, row := range rows {
		switch heading = heading && len(row) < width; {
		case len(row) == width:
		case heading && len(row) == width-1 && len(row) > 1:
			rows[i] = slices.Insert(row, 0, Piece{})
		default:
			across := Piece{Span: width}
			for k, cell := range row {
				across.join(map[bool]string{true: " · "}[k > 0], cell)
			}
			rows[i] = []Piece{across}
		}
		for k := 1; heading && k < len(rows[i]); k++ {
			rows[i][k].Numeric = true // A heading stands over its figures.
		}
	}
}

// join appends a gap and another piece.
func (p *Piece) join(gap string, next Piece) {
	if p.Mark == "" {
		p.Before, p.Mark, p.After = p.Before+p.After+gap+next.Before, next.Mark, next.After
	} else {
		p.After += gap + next.Before + next.Mark + next.After
	}
}

var (
	figureOnly = regexp.MustCompile(`^[\s\d$€£¥₹%(),.\-−–—]+$`)
	opens      = regexp.MustCompile(`^[$€£¥₹(]+$`)
	closes     = regexp.MustCompile(`^[)%]+$`)
)

// cellsOf splits a row at its separators, with the mark in the cell that holds it.
func cellsOf(row Piece) (cells []Piece) {
	const separator = " | "
	before, after := strings.Split(row.Before, separator), strings.Split(row.After, separator)
	for _, text := range before[:len(before)-1] {
		cells = append(cells, Piece{Before: text})
	}
	cells = append(cells, Piece{Before: before[len(before)-1], Mark: row.Mark, After: after[0]})
	for _, text := range after[1:] {
		cells = append(cells, Piece{Before: text})
	}
	// Filings give a currency's sign, a closing bracket and a percent sign cells of their own.
	var joined []Piece
	for _, cell := range cells {
		if last := len(joined) - 1; last >= 0 && (opens.MatchString(joined[last].text()) || closes.MatchString(cell.text())) {
			joined[last].join("", cell)
		} else {
			joined = append(joined, cell)
		}
	}
	for i, cell := range joined {
		joined[i].Numeric = i > 0 && figureOnly.MatchString(cell.text())
	}
	return joined
}

func (p *Piece) text() string { return p.Before + p.Mark + p.After }

// Frame is a rectangle on a PDF's page, in points.
type Frame struct{ X, Y, Width, Height float64 }

// frame returns a rectangle that stands a little clear of a receipt's box, or nil without one.
func frame(box any) *Frame {
	const margin = 2
	sides, _ := box.([]any)
	if len(sides) != 4 {
		return nil
	}
	left, top, right, bottom := Number(sides[0]), Number(sides[1]), Number(sides[2]), Number(sides[3])
	return &Frame{left - margin, top - margin, right - left + 2*margin, bottom - top + 2*margin}
}
