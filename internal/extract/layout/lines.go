package layout

import (
	"bytes"
	"slices"
	"strings"
	"unicode"

	"assay/internal/extract/amount"
	"assay/internal/extract/period"
)

// Line is a line of a page that has positions but no structure, as in a PDF or in typed text.
type Line struct {
	// Top and Bottom are in points from the top of the page.
	Top, Bottom float32
	Pieces      []Piece
}

// Piece is words with no wide gap between them.
type Piece struct {
	From, To    int
	Left, Right float32
	// Tabs counts the tabs before it on its line.
	Tabs int

	text string
	// figure is true for an amount, and sign for a currency or per cent sign set apart from one.
	figure, sign bool
}

const (
	// maxGapLines bounds the lines without figures that can part two rows of one table.
	maxGapLines = 7
	// maxHeaderLines bounds the lines of headings above a table's first figures.
	maxHeaderLines = 12
	// maxTitleBytes bounds a line that can be a heading.
	maxTitleBytes = 80
)

// page turns lines into blocks.
type page struct {
	doc   *Document
	write Writer
	text  Builder
	lines []Line
}

// AddLines adds the paragraphs and tables that a page's lines make up.
func (d *Document) AddLines(lines []Line, write Writer) {
	p := page{doc: d, write: write}
	for i := range lines {
		p.classify(&lines[i])
	}
	lines = slices.DeleteFunc(lines, func(l Line) bool { return len(l.Pieces) == 0 })
	p.lines = lines
	done := 0
	for i := 0; i < len(lines) && d.Err() == nil; i++ {
		if !lines[i].hasFigures() {
			continue
		}
		start, end := p.tableAround(i, done)
		p.addParagraphs(lines[done:start])
		d.AddGrid(p.grid(lines[start:end]))
		done, i = end, end-1
	}
	p.addParagraphs(lines[done:])
}

// classify marks a line's figures, and joins to each the signs that stand apart from it.
func (p *page) classify(line *Line) {
	kept := line.Pieces[:0]
	for _, piece := range line.Pieces {
		if piece.text = p.textOf(piece.From, piece.To).S; piece.text == "" {
			continue
		}
		if n := len(kept); n > 0 {
			last := &kept[n-1]
			closes := last.figure && strings.Trim(piece.text, ")% ") == ""
			if _, isAmount := amount.Point.Parse(piece.text); closes || (last.sign && isAmount) {
				last.To, last.text, last.figure, last.sign = piece.To, last.text+" "+piece.text, true, false
				if !closes {
					last.Left, last.Right = piece.Left, piece.Right
				}
				continue
			}
		}
		if _, piece.figure = amount.Point.Parse(piece.text); !piece.figure {
			_, piece.figure = amount.Comma.Parse(piece.text)
		}
		piece.sign = amount.Currency(piece.text) != ""
		kept = append(kept, piece)
	}
	line.Pieces = kept
}

func (p *page) textOf(from, to int) Text {
	p.write(&p.text, p.doc.Source[from:to], from)
	return p.text.Take()
}

// hasFigures reports whether a line has an amount set apart from what comes before it. Years alone are a heading.
func (l Line) hasFigures() bool {
	for _, piece := range l.Pieces[1:] {
		if piece.figure && !period.IsYear(amount.TrimNote(piece.text)) {
			return true
		}
	}
	return false
}

// firstFigure returns the left edge of a line's first amount after its label.
func (l Line) firstFigure() float32 {
	for i, piece := range l.Pieces {
		if piece.figure && (i > 0 || (piece.Left > 200 && !period.IsYear(piece.text))) {
			return piece.Left
		}
	}
	return 0
}

func (l Line) height() float32 { return l.Bottom - l.Top }

// isProse reports whether a line is running text that reaches past edge, where a table's figures begin.
func (l Line) isProse(margin, edge float32) bool {
	first := l.Pieces[0]
	if len(l.Pieces) == 2 && len(first.text) <= len("(10)") {
		first.Right, first.text = l.Pieces[1].Right, l.Pieces[1].text
	} else if len(l.Pieces) > 1 {
		return false
	}
	return first.Left < margin+(edge-margin)/3 && first.Right > edge+2*l.height() && len(first.text) > 40
}

// introduces reports whether a line is a sentence's end, which no table has within it.
func (l Line) introduces() bool {
	text := l.Pieces[len(l.Pieces)-1].text
	return len(l.Pieces) == 1 && (strings.HasSuffix(text, "follows:") || strings.HasSuffix(text, "following:") ||
		strings.HasPrefix(text, "The following") || (strings.HasSuffix(text, ".") && strings.Count(text, " ") > 7 && !strings.HasSuffix(text, "U.S.")))
}

// tableAround returns the lines of the table whose first figures are on line first. It begins no earlier than floor.
func (p *page) tableAround(first, floor int) (start, end int) {
	lines := p.lines
	margin, edge := lines[first].Pieces[0].Left, lines[first].firstFigure()
	end = first + 1
	for i := end; i < len(lines) && i-end <= maxGapLines; i++ {
		line := lines[i]
		if line.Top-lines[i-1].Bottom > 4*line.height() || line.Top < lines[i-1].Top {
			break
		}
		if line.hasFigures() {
			end, margin, edge = i+1, min(margin, line.Pieces[0].Left), min(edge, line.firstFigure())
			continue
		}
		// Headings over the figures after a gap begin another table.
		heads := line.Pieces[len(line.Pieces)-1].Left > edge-4*line.height() && (line.Pieces[0].Left > edge/2 || line.namesYears())
		// A long heading of rows is told from prose by the figures close on both sides of it.
		within := i == end && i+1 < len(lines) && lines[i+1].hasFigures() && !strings.HasSuffix(line.Pieces[0].text, ".") &&
			lines[i+1].Top-lines[i-1].Bottom < 3*line.height()
		if (line.isProse(margin, edge) && !within) || line.introduces() || (heads && line.Top-lines[i-1].Bottom > line.height()/2) {
			break
		}
		if line.Pieces[0].figure && line.Pieces[0].Left >= edge && i == end && line.Top-lines[i-1].Bottom < line.height() {
			end++
		}
	}
	start = first
	for i, headed := first-1, false; i >= floor && first-i <= maxHeaderLines; i-- {
		line := lines[i]
		last := line.Pieces[len(line.Pieces)-1]
		if line.isProse(margin, edge) || line.introduces() || lines[i+1].Top-line.Bottom > 3*line.height() || line.Top > lines[i+1].Top {
			break
		}
		over := last.Right > edge-line.height() && (len(line.Pieces) > 1 || last.Left > margin+(edge-margin)*0.7 || (last.Left+last.Right)/2 >= edge)
		apart := lines[i+1].Top-line.Bottom > line.height()/2
		if headed && (line.isTitle() || (!over && (apart || start > i+2)) || (start != i+1 && (apart || len(line.Pieces) == 1 && len(period.Scan(last.text)) == 0))) {
			break
		}
		if over {
			start, headed = i, true
		} else if !headed && first-i <= 2 && last.Right < edge && lines[i+1].Top-line.Bottom < line.height() {
			start = i
		}
	}
	return start, end
}

// isTitle reports whether a line is the title of a statement, which may be centred over its columns.
func (l Line) isTitle() bool {
	text := strings.ToLower(l.Pieces[0].text)
	return len(l.Pieces) == 1 && (strings.Contains(text, "statements of") || strings.Contains(text, "statement of") && l.Pieces[0].Right-l.Pieces[0].Left > 130 ||
		strings.HasSuffix(text, "balance sheets") || strings.HasSuffix(text, "subsidiaries"))
}

func (l Line) namesYears() bool {
	for _, part := range period.Scan(l.Pieces[len(l.Pieces)-1].text) {
		if part.HasYear() || part.HasDate() {
			return true
		}
	}
	return false
}

// addParagraphs joins the lines that run on from each other.
func (p *page) addParagraphs(lines []Line) {
	widest := float32(0)
	for _, line := range lines {
		widest = max(widest, line.Pieces[len(line.Pieces)-1].Right)
	}
	for start := 0; start < len(lines); {
		end := start + 1
		for end < len(lines) && runsOn(lines[end-1], lines[end], widest) {
			end++
		}
		first, last := lines[start].Pieces[0], lines[end-1].Pieces[len(lines[end-1].Pieces)-1]
		text := p.textOf(first.From, last.To)
		heading := end == start+1 && len(text.S) <= maxTitleBytes && !bytes.ContainsAny(p.doc.Source[last.To-1:last.To], ".,;:") &&
			unicode.IsUpper(firstLetter(text.S)) && len(lines[start].Pieces) <= 2
		p.doc.Add(Block{From: first.From, To: last.To, Text: text, Heading: heading})
		start = end
	}
}

// runsOn reports whether a line continues the paragraph of the one above, which was then full.
func runsOn(above, line Line, widest float32) bool {
	last, next := above.Pieces[len(above.Pieces)-1], line.Pieces[0]
	if gap := line.Top - above.Bottom; gap > 0.7*line.height() || line.Top < above.Top {
		return false
	}
	if unicode.IsLower(firstLetter(next.text[:min(len(next.text), 2)])) {
		return true
	}
	return last.Right > 0.8*widest && len(last.text) > 55 && next.Left <= last.Left+2*line.height() && len(line.Pieces) == 1
}

func firstLetter(text string) rune {
	for _, r := range text {
		if unicode.IsLetter(r) {
			return r
		}
	}
	return 0
}
