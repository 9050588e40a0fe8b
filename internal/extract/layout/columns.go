package layout

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"assay/internal/extract/period"
)

// extent is the width that a column takes up.
type extent struct{ left, right float32 }

func (e extent) middle() float32 { return (e.left + e.right) / 2 }

// grid rebuilds a table from its lines. Column 0 holds the labels.
func (p *page) grid(lines []Line) Grid {
	if slices.ContainsFunc(lines, func(l Line) bool { return l.hasFigures() && l.Pieces[len(l.Pieces)-1].Tabs > 0 }) && tabsAgree(lines) {
		return p.tabbed(lines)
	}
	columns := columnsOf(lines)
	var grid Grid
	for i, line := range lines {
		row := Row{From: line.Pieces[0].From, To: line.Pieces[len(line.Pieces)-1].To}
		pieces, figures := line.Pieces, line.hasFigures()
		n := 0
		for n < len(pieces) && isLabel(pieces[n], columns[0], n == 0 && figures) {
			n++
		}
		if n > 0 {
			// A short first piece is the label's number or bullet.
			own := 1
			if len(pieces[0].text) <= len("(10)") && !pieces[0].figure {
				own = min(n, 2)
			}
			label := Cell{Text: p.textOf(pieces[0].From, pieces[own-1].To), Right: 1, Indent: pieces[0].Left}
			if last := len(grid.Rows) - 1; last >= 0 && len(grid.Rows[last].Cells) == 1 && wraps(lines[i-1], line, columns[0]) {
				above := grid.Rows[last]
				label.Text, label.Indent = p.textOf(above.From, pieces[own-1].To), above.Cells[0].Indent
				row.From, grid.Rows = above.From, grid.Rows[:last]
			}
			row.Cells = append(row.Cells, label)
			for _, piece := range pieces[own:n] {
				row.Cells = append(row.Cells, Cell{Text: p.textOf(piece.From, piece.To), Right: 1})
			}
		}
		pieces = pieces[n:]
		for k, span := range place(pieces, columns, !figures) {
			row.Cells = append(row.Cells, Cell{Text: p.textOf(pieces[k].From, pieces[k].To), Left: span[0] + 1, Right: span[1] + 2})
		}
		grid.Rows = append(grid.Rows, row)
	}
	return grid
}

// tabsAgree reports whether one tab parts each cell from the next, so that tabs count columns and do not line them up.
func tabsAgree(lines []Line) bool {
	most := 0
	for _, line := range lines {
		tabs := line.Pieces[len(line.Pieces)-1].Tabs
		if line.hasFigures() && most != 0 && tabs != most && tabs >= len(line.Pieces) {
			return false
		}
		if line.hasFigures() {
			most = max(most, tabs)
		}
	}
	return true
}

func (p *page) tabbed(lines []Line) Grid {
	grid := Grid{Loose: true}
	for _, line := range lines {
		row := Row{From: line.Pieces[0].From, To: line.Pieces[len(line.Pieces)-1].To}
		for _, piece := range line.Pieces {
			column := int32(min(piece.Tabs, MaxColumns-1))
			row.Cells = append(row.Cells, Cell{Text: p.textOf(piece.From, piece.To), Left: column, Right: column + 1})
		}
		grid.Rows = append(grid.Rows, row)
	}
	return grid
}

// columnsOf returns the columns that the figures line up in, from left to right.
func columnsOf(lines []Line) []extent {
	var figures []extent
	for _, line := range lines {
		if !line.hasFigures() {
			continue
		}
		edge := line.firstFigure()
		for _, piece := range line.Pieces {
			if piece.figure && piece.Left >= edge {
				figures = append(figures, extent{piece.Left, piece.Right})
			}
		}
	}
	slices.SortFunc(figures, func(a, b extent) int { return cmp.Compare(a.left, b.left) })
	columns := []extent{figures[0]}
	for _, figure := range figures[1:] {
		if last := &columns[len(columns)-1]; figure.left <= last.right+1 {
			last.right = max(last.right, figure.right)
		} else {
			columns = append(columns, figure)
		}
	}
	return columns
}

// isLabel reports whether a piece lies among the labels, to the left of the first column.
func isLabel(piece Piece, first extent, opensRow bool) bool {
	if opensRow {
		return piece.Left < first.left-1
	}
	return piece.Right < first.left-30 || (piece.Left < first.left/2 && piece.Right < first.right)
}

// wraps reports whether a label began on the line above.
func wraps(above, line Line, first extent) bool {
	start, rest := above.Pieces[0], line.Pieces[0]
	if len(above.Pieces) > 1 || start.Left >= first.left || strings.HasSuffix(start.text, ":") || line.Top-above.Bottom > line.height()*0.6 {
		return false
	}
	lastWord := start.text[strings.LastIndexByte(start.text, ' ')+1:]
	if unicode.IsLower(firstLetter(rest.text[:min(len(rest.text), 2)])) && !unicode.IsUpper(firstLetter(rest.text[1:min(len(rest.text), 2)])) {
		return true
	}
	switch strings.ToLower(lastWord) {
	case "and", "of", "to", "for", "in", "from", "the", "on", "by", "with", "before", "at", "or", "&", "-", "–", "—":
		return true
	}
	full := start.Right > start.Left+(first.left-start.Left)*0.75 && len(start.text) > 35
	return strings.HasSuffix(lastWord, ",") && !above.namesYears() || strings.HasSuffix(lastWord, ";") || (full && rest.Left >= start.Left)
}

// place returns the first and last column of each piece. A heading spreads over the columns that it is centred on.
func place(pieces []Piece, columns []extent, heading bool) [][2]int32 {
	spans := make([][2]int32, len(pieces))
	for i, piece := range pieces {
		// The first column that does not end before the piece begins.
		first, _ := slices.BinarySearchFunc(columns, piece.Left, func(c extent, left float32) int { return cmp.Compare(c.right, left) })
		last := first - 1
		for last+1 < len(columns) && columns[last+1].left < piece.Right {
			last++
		}
		if last < first {
			// It lies between two columns. Figures are set to the right, so a narrow heading belongs to the next.
			if first == len(columns) || (first > 0 && (piece.Left-columns[last].right)*3 < columns[first].left-piece.Right) {
				first = last
			}
			last = first
		}
		spans[i] = [2]int32{int32(first), int32(last)}
	}
	if heading && len(pieces) > 0 && len(pieces) < len(columns) && len(columns) <= maxSpread {
		spread(pieces, columns, spans)
	}
	return spans
}

// isDated reports whether a heading names a period, and not a comparison of two.
func isDated(piece Piece) bool {
	return len(period.Scan(piece.text)) > 0 && !strings.Contains(piece.text, " vs") && !strings.Contains(piece.text, " versus")
}

// maxSpread bounds the columns of a table whose headings are spread.
const maxSpread = 64

// spread widens each heading over the run of free columns whose middle is nearest its own.
func spread(pieces []Piece, columns []extent, spans [][2]int32) {
	pitch := (columns[len(columns)-1].right - columns[0].right) / float32(len(columns)-1)
	share := len(columns) / len(pieces)
	even := len(columns)%len(pieces) == 0
	for i, piece := range pieces {
		at := int(extent{piece.Left, piece.Right}.middle()-(columns[0].right-pitch)) / max(int(pitch), 1)
		even = even && (at/share == i || int(spans[i][1])/share == i && int(spans[i][0])/share == i) &&
			(isDated(piece) || spans[i][1] > spans[i][0])
	}
	for i, piece := range pieces {
		if even && (len(pieces) > 1 || isDated(piece)) {
			spans[i] = [2]int32{int32(i * share), int32(i*share + share - 1)}
			continue
		}
		low, high := int32(0), int32(len(columns)-1)
		if i > 0 {
			low = spans[i-1][1] + 1
		}
		if i+1 < len(pieces) {
			high = spans[i+1][0] - 1
		}
		middle, dated := extent{piece.Left, piece.Right}.middle(), isDated(piece)
		best, bestMiss := spans[i], pitch
		for first := low; first <= min(spans[i][1], high); first++ {
			for last := max(spans[i][0], first); last <= high; last++ {
				// A column's cell reaches further left than its figures do.
				left := min(columns[first].left, columns[first].right-pitch*0.8)
				miss := extent{left, columns[last].right}.middle() - middle
				miss = max(miss, -miss)
				if width := float32(last - first); dated || spans[i][1] > spans[i][0] {
					miss -= min(width, 8) * pitch / 12
				} else {
					miss += min(width, 1) * pitch / 5
				}
				if miss < bestMiss {
					best, bestMiss = [2]int32{first, last}, miss
				}
			}
		}
		spans[i] = best
	}
}
