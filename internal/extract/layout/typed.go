package layout

import (
	"bytes"
	"unicode/utf8"
)

// Writer appends source, which lies at offset, without its format's markup.
type Writer func(text *Builder, source []byte, offset int)

const (
	// characterWidth is that of a typewriter's character, in points.
	characterWidth = 6
	tabStop        = 8
	// lineHeight is that of a typed line, in points.
	lineHeight = 12
)

// AddTyped adds the text at Source[from:to], in which spaces or tabs line up the columns of tables.
func (d *Document) AddTyped(from, to int, write Writer) {
	var lines []Line
	top := float32(0)
	for from < to && d.Err() == nil {
		end := to
		if n := bytes.IndexAny(d.Source[from:to], "\r\n\f"); n >= 0 {
			end = from + n
		}
		line := typedLine(d.Source, from, end)
		if !isRule(d.Source[from:end]) {
			line.Top, line.Bottom, top = top, top+lineHeight, top+lineHeight
			if d.Count(len(line.Pieces)); len(line.Pieces) > 0 {
				lines = append(lines, line)
			}
		}
		if from = end + 1; end < to && d.Source[end] == '\f' {
			d.AddLines(lines, write)
			d.Break(from)
			lines = nil
		} else if from < to && d.Source[end] == '\r' && d.Source[from] == '\n' {
			from++
		}
	}
	d.AddLines(lines, write)
}

// isRule reports whether a line only draws a rule.
func isRule(line []byte) bool {
	return len(bytes.Trim(line, " \t-=_+|")) == 0 && (bytes.Contains(line, []byte("---")) || bytes.ContainsAny(line, "=_"))
}

// typedLine cuts a line wherever there is a tab, a bar, a row of dots or more than one space.
func typedLine(source []byte, from, to int) (line Line) {
	column, blanks, tabs := 0, 2, 0
	for i := from; i < to; {
		r, size := DecodeRune(source[i:to])
		dots := r == '.' && ((i+1 < to && source[i+1] == '.') || (i > from && source[i-1] == '.'))
		switch {
		case r == '\t':
			column, blanks, tabs = column+tabStop-column%tabStop-1, 2, tabs+1
		case r == '|' || dots:
			blanks = 2
		case r == ' ' || r == '\u00a0' || r == '\ufeff' || r == utf8.RuneError:
			blanks++
		default:
			if blanks > 1 {
				line.Pieces = append(line.Pieces, Piece{From: i, Left: float32(column * characterWidth), Tabs: tabs})
			}
			last := &line.Pieces[len(line.Pieces)-1]
			last.To, last.Right, blanks = i+size, float32((column+1)*characterWidth), 0
		}
		if len(line.Pieces) > MaxColumns {
			line.Pieces = []Piece{{From: from, To: to}}
			return line
		}
		i, column = i+size, column+1
	}
	return line
}
