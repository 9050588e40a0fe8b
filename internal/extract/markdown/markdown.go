// Package markdown reads Markdown's headings, paragraphs and tables, keeping the byte offset of every character.
package markdown

import (
	"bytes"

	"assay/internal/extract/html"
	"assay/internal/extract/layout"
)

type reader struct {
	doc  *layout.Document
	text layout.Builder
	// loose is where the lines begin that are neither a heading nor a table, and are yet to be added.
	loose int
}

// Read adds the Markdown in doc.Source to doc.
func Read(doc *layout.Document) error {
	r, source := reader{doc: doc}, doc.Source
	for at := 0; at < len(source) && doc.Err() == nil; {
		line, next := lineAt(source, at)
		below, afterBelow := lineAt(source, next)
		trimmed := bytes.TrimLeft(line, " \t\ufeff")
		title := bytes.TrimLeft(trimmed, "#")
		switch {
		case len(title) < len(trimmed) && bytes.HasPrefix(title, []byte(" ")):
			r.flush(at)
			r.addHeading(at+len(line)-len(title), at+len(bytes.TrimRight(line, "# ")))
		case bytes.HasPrefix(trimmed, []byte("|")) || (bytes.ContainsRune(line, '|') && isDivider(below)):
			r.flush(at)
			next = r.addTable(at)
		case len(trimmed) >= 6 && bytes.EqualFold(trimmed[:6], []byte("<table")):
			r.flush(at)
			next = len(source)
			if n := bytes.Index(source[at:], []byte("</"+string(trimmed[1:6])+">")); n >= 0 {
				next = at + n + len("</table>")
			}
			if err := html.Read(doc, at, next); err != nil {
				return err
			}
		case len(trimmed) > 0 && len(below) >= 3 && len(bytes.Trim(below, "= ")) == 0 && !bytes.Contains(trimmed, []byte("  ")):
			r.flush(at)
			r.addHeading(at, at+len(line))
			next = afterBelow
		case bytes.HasPrefix(trimmed, []byte("```")):
			r.flush(at)
		case bytes.HasPrefix(trimmed, []byte("- ")) || bytes.HasPrefix(trimmed, []byte("* ")):
			r.flush(at)
			r.loose, at = at+len(line)-len(trimmed)+2, next
			continue
		default:
			at = next
			continue
		}
		r.loose, at = next, next
	}
	r.flush(len(source))
	return nil
}

// lineAt returns the line that starts at an offset, and where the next starts.
func lineAt(source []byte, at int) (line []byte, next int) {
	n := bytes.IndexAny(source[at:], "\r\n")
	if n < 0 {
		return source[at:], len(source)
	}
	if next = at + n + 1; bytes.HasPrefix(source[at+n:], []byte("\r\n")) {
		next++
	}
	return source[at : at+n], next
}

func (r *reader) flush(to int) { r.doc.AddTyped(r.loose, to, write) }

func (r *reader) textOf(from, to int) layout.Text {
	write(&r.text, r.doc.Source[from:max(from, to)], from)
	return r.text.Take()
}

func (r *reader) addHeading(from, to int) {
	r.doc.Add(layout.Block{From: from, To: to, Text: r.textOf(from, to), Heading: true})
}

// isDivider reports whether a line is the one under a table's headings.
func isDivider(line []byte) bool {
	return bytes.ContainsRune(line, '-') && bytes.ContainsRune(line, '|') && len(bytes.Trim(line, "|-: \t")) == 0
}

// addTable adds the table that starts at an offset, and returns where it ends.
func (r *reader) addTable(at int) int {
	grid, source := layout.Grid{Loose: true}, r.doc.Source
	for n := 0; r.doc.Err() == nil; n++ {
		line, next := lineAt(source, at)
		if !bytes.ContainsRune(line, '|') {
			break
		}
		row := layout.Row{From: at, To: at + len(line)}
		from, column := at, int32(0)
		if trimmed := bytes.TrimLeft(line, " \t\ufeff"); trimmed[0] == '|' {
			from += len(line) - len(trimmed) + 1
		}
		for i := from; i <= row.To && column < layout.MaxColumns; i++ {
			if i < row.To && (source[i] != '|' || (i > 0 && source[i-1] == '\\')) {
				continue
			}
			if text := r.textOf(from, i); text.S != "" {
				bold := bytes.HasPrefix(bytes.TrimSpace(source[from:i]), []byte("**"))
				row.Cells = append(row.Cells, layout.Cell{Text: text, Left: column, Right: column + 1, Bold: bold})
			}
			from, column = i+1, column+1
		}
		if r.doc.Count(len(row.Cells)); len(row.Cells) > 0 && (n > 1 || !isDivider(line)) {
			grid.Rows = append(grid.Rows, row)
		}
		at = next
	}
	r.doc.AddGrid(grid)
	return at
}

// maxMarkupBytes bounds a tag or a link's address.
const maxMarkupBytes = 500

// write appends text without its marks of emphasis, escapes, tags and the addresses of links.
func write(text *layout.Builder, source []byte, offset int) {
	for {
		at := bytes.IndexAny(source, "*`\\<]_")
		if at < 0 {
			html.WriteText(text, source, offset)
			return
		}
		html.WriteText(text, source[:at], offset)
		rest := source[at:min(len(source), at+maxMarkupBytes)]
		keep, skip := 0, 1
		switch {
		case rest[0] == '\\' && len(rest) > 1:
			text.Write(rest[1:2], offset+at+1)
			skip = 2
		case bytes.HasPrefix(rest, []byte("<sup>")) && bytes.Contains(rest, []byte("</sup>")):
			skip = bytes.Index(rest, []byte("</sup>")) + len("</sup>")
			text.Space()
		case rest[0] == '<' && len(rest) > 2 && (rest[1] == '/' || (rest[1]|0x20)-'a' < 26) && bytes.IndexByte(rest, '>') > 0:
			skip = bytes.IndexByte(rest, '>') + 1
			text.Space()
		case bytes.HasPrefix(rest, []byte("](")) && bytes.IndexByte(rest, ')') > 0:
			keep, skip = 1, bytes.IndexByte(rest, ')')+1
		case bytes.HasPrefix(rest, []byte("__")):
			skip = 2
		case rest[0] != '*' && rest[0] != '`':
			keep = 1
		}
		text.Write(rest[:keep], offset+at)
		source, offset = source[at+skip:], offset+at+skip
	}
}

// Plain returns the text of any run of Markdown, line by line.
func Plain(source []byte) string {
	var text layout.Builder
	var lines [][]byte
	for line := range bytes.Lines(source) {
		write(&text, line, 0)
		lines = append(lines, []byte(text.Take().S))
	}
	return string(bytes.Join(lines, []byte("\n")))
}
