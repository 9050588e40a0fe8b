// Package html reads HTML, and the Inline XBRL in it, keeping the byte offset of every character.
package html

import (
	"bytes"
	stdhtml "html"
	"io"
	"slices"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"assay/internal/extract/amount"
	"assay/internal/extract/layout"
)

const (
	// maxDepth bounds the open elements that are remembered. Text keeps its place however deep it is.
	maxDepth = 256
	// maxHeadingBytes bounds a bold paragraph that counts as a heading.
	maxHeadingBytes = 200
	// maxCellBytes is the text past which a cell is taken to frame paragraphs of the page.
	maxCellBytes = 2000
)

// element is an open element, with the style that its text has.
type element struct {
	name                atom.Atom
	hidden, bold, typed bool
	raised, breaksAfter bool
	heading             bool
	indent              float32
	// textAt is the length of the text when the element opened.
	textAt int
}

type reader struct {
	doc *layout.Document
	// from and to enclose the current token.
	from, to int
	open     []element

	// text is the paragraph or cell being read, and the rest describes it.
	text           layout.Builder
	textFrom       int
	textTo         int
	indent         float32
	plain, heading bool

	// began and ended are true once the tags that enclose a whole page have been seen.
	began, ended bool

	tables []*table
	xbrl   xbrl
}

// minWholeBytes is the size past which a page that opens its html element is expected to close it or its body.
const minWholeBytes = 4096

// Read adds the HTML at doc.Source[from:to] to doc. It refuses HTML that was cut short, whose last number could be.
func Read(doc *layout.Document, from, to int) error {
	r := &reader{doc: doc, to: from, open: []element{{}}}
	tokenize(doc.Source[from:to], func(batch []token) bool {
		for _, t := range batch {
			r.take(t)
		}
		return doc.Err() == nil
	})
	if doc.Err() == nil && !r.ended && (len(r.tables) > 0 || (r.began && to-from > minWholeBytes)) {
		return layout.Damaged("HTML", io.ErrUnexpectedEOF)
	}
	r.closeTo(1)
	r.endParagraph()
	r.xbrl.finish(doc)
	return nil
}

func (r *reader) take(t token) {
	r.from, r.to = r.to, r.to+t.length
	switch {
	case t.kind == html.TextToken:
		r.write()
	case t.kind == html.CommentToken && bytes.HasPrefix(r.doc.Source[r.from:r.to], []byte("<!-- Field: /Page")):
		// Some filing software marks its pages only so.
		r.pageBreak(r.to)
	case t.tag == nil:
	case t.kind == html.EndTagToken && t.prefixed != "":
		r.endXBRL(t.prefixed)
	case t.kind == html.EndTagToken:
		r.ended = r.ended || t.name == atom.Html || t.name == atom.Body
		r.end(t.name)
	case t.prefixed != "":
		r.startXBRL(t.tag, t.kind == html.SelfClosingTagToken)
	default:
		r.start(t.name, t.style, t.kind == html.SelfClosingTagToken)
	}
}

func (r *reader) top() *element { return &r.open[len(r.open)-1] }

func (r *reader) write() {
	source, top := r.doc.Source[r.from:r.to], r.top()
	r.xbrl.write(source, r.from)
	if top.hidden || r.xbrl.inHeader {
		return
	}
	if top.typed && r.cell() == nil {
		r.endParagraph()
		r.doc.AddTyped(r.from, r.to, WriteText)
		return
	}
	if len(source) > maxCellBytes {
		// Each character reference is remembered, to find its bytes again.
		if r.doc.Count(bytes.Count(source, []byte("&")) / 8); r.doc.Err() != nil {
			return
		}
	}
	before := r.text.Len()
	if WriteText(&r.text, source, r.from); before == 0 {
		r.indent += 2 * float32(leadingSpaces(source))
	}
	if r.text.Len() == before {
		return
	}
	if before == 0 {
		r.textFrom, r.indent, r.plain, r.heading = r.from, r.indent+top.indent, false, top.heading
	}
	r.textTo, r.plain = r.to, r.plain || (!top.bold && !top.raised)
}

// leadingSpaces counts the no-break spaces that set a text in.
func leadingSpaces(source []byte) (n int) {
	for _, space := range [...]string{"&#160;", "&nbsp;", "\u00a0"} {
		for ; len(source) >= len(space) && string(source[:len(space)]) == space; n++ {
			source = source[len(space):]
		}
	}
	return n
}

// maxEntityBytes is the length of the longest character reference.
const maxEntityBytes = len("&CounterClockwiseContourIntegral;")

// WriteText appends text that may hold character references.
func WriteText(text *layout.Builder, source []byte, offset int) {
	for len(source) > 0 {
		at := bytes.IndexByte(source, '&')
		if at < 0 {
			text.Write(source, offset)
			return
		}
		text.Write(source[:at], offset)
		source, offset = source[at:], offset+at
		r, size := entity(source)
		text.WriteRune(r, offset, size)
		source, offset = source[size:], offset+size
	}
}

// entity returns the character that source begins with, which is & itself if it begins no reference.
func entity(source []byte) (r rune, size int) {
	size = bytes.IndexByte(source[:min(len(source), maxEntityBytes)], ';') + 1
	if string(source[:size]) == "&#160;" {
		return ' ', size
	}
	decoded := stdhtml.UnescapeString(string(source[:size]))
	if r, n := utf8.DecodeRuneInString(decoded); size > 0 && n == len(decoded) {
		return r, size
	}
	return '&', 1
}

// isBlock reports whether an element sets its text apart from what is around it.
func isBlock(name atom.Atom) bool {
	switch name {
	case atom.P, atom.Div, atom.Li, atom.Ul, atom.Ol, atom.Dd, atom.Dt, atom.Blockquote, atom.Pre, atom.Center, atom.Hr,
		atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6, atom.Section, atom.Article, atom.Header, atom.Footer,
		atom.Title, atom.Caption, atom.Figcaption, atom.Table, atom.Tr, atom.Td, atom.Th:
		return true
	}
	return false
}

func (r *reader) start(name atom.Atom, own style, empty bool) {
	r.closeImplied(name)
	e := *r.top()
	e.name, e.textAt, e.breaksAfter = name, r.text.Len(), own.breaksAfter
	e.hidden, e.raised = e.hidden || own.hidden, own.raised || name == atom.Sup || name == atom.Sub && r.text.EndsInDigit()
	switch name {
	case atom.Script, atom.Style, atom.Template, atom.Noscript, atom.Svg, atom.Del, atom.Strike:
		e.hidden = true
	case atom.S:
		// In a table without cells, it is EDGAR's mark for the column of labels.
		e.hidden = e.hidden || len(r.tables) == 0 || r.cell() != nil
	case atom.B, atom.Strong, atom.Th:
		e.bold = true
	case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6, atom.Title, atom.Caption:
		e.heading = true
	case atom.Html:
		r.began = true
	case atom.Pre:
		e.typed = true
	case atom.Br:
		r.text.Space()
	}
	if own.weight != 0 {
		e.bold = own.weight > 0
	}
	if name == atom.Td || name == atom.Th {
		e.indent = 0
	}
	if e.indent += own.indent; own.indent > 2 && !isBlock(name) {
		r.text.Space()
	}
	if own.breaksBefore {
		r.pageBreak(r.from)
	}
	if isBlock(name) && !e.hidden {
		r.boundary()
	}
	if len(r.open) == maxDepth && !r.forget() {
		return
	}
	r.startTablePart(e, own)
	r.open = append(r.open, e)
	switch name {
	case atom.Br, atom.Hr, atom.Img, atom.Meta, atom.Link, atom.Input, atom.Col, atom.Wbr, atom.Base:
		empty = true
	}
	if empty {
		r.closeTo(len(r.open) - 1)
	}
}

// closeImplied ends the elements whose end tags HTML lets an author leave out.
func (r *reader) closeImplied(name atom.Atom) {
	switch name {
	case atom.Td, atom.Th:
		r.end(atom.Td)
	case atom.Tr:
		r.end(atom.Td)
		r.end(atom.Tr)
	case atom.P, atom.Li, atom.Div, atom.Table:
		i := len(r.open) - 1
		for i > 0 && !isBlock(r.open[i].name) {
			i--
		}
		if open := r.open[i].name; open == atom.P && name != atom.Li || open == name && name == atom.Li {
			r.closeTo(i)
		}
	}
}

// forget makes room by dropping the outermost element that is no part of a table, and reports whether there was one.
func (r *reader) forget() bool {
	for i := 1; i < len(r.open); i++ {
		if name := r.open[i].name; name != atom.Table && name != atom.Tr && name != atom.Td && name != atom.Th {
			r.open = slices.Delete(r.open, i, i+1)
			return true
		}
	}
	return false
}

// end closes the innermost element of a name, unless it lies outside the current table.
func (r *reader) end(name atom.Atom) {
	isCell := name == atom.Td || name == atom.Th
	for i := len(r.open) - 1; i > 0; i-- {
		switch found := r.open[i].name; {
		case found == name || (isCell && (found == atom.Td || found == atom.Th)):
			r.closeTo(i)
			return
		case found == atom.Table:
			return
		}
	}
}

// closeTo closes elements until depth are left.
func (r *reader) closeTo(depth int) {
	for len(r.open) > depth {
		e := *r.top()
		r.open = r.open[:len(r.open)-1]
		if e.raised && e.textAt < r.text.Len() && amount.IsNote(string(r.text.Since(e.textAt))) {
			r.text.Truncate(e.textAt)
			r.text.Space()
		}
		if r.endTablePart(e); isBlock(e.name) && !e.hidden {
			r.boundary()
		}
		if e.breaksAfter {
			r.pageBreak(r.to)
		}
	}
}

// boundary parts two blocks of text.
func (r *reader) boundary() {
	if cell := r.cell(); cell != nil && !cell.frames && r.text.Len() <= maxCellBytes {
		r.text.Space()
		return
	}
	r.endParagraph()
}

func (r *reader) endParagraph() {
	if r.text.Len() == 0 {
		r.indent = 0
		return
	}
	if n := len(r.tables); n > 0 {
		r.tables[n-1].flush(r.doc)
	}
	if cell := r.cell(); cell != nil {
		cell.frames = true
	}
	heading := r.heading || (!r.plain && r.text.Len() <= maxHeadingBytes)
	r.doc.Add(layout.Block{From: r.textFrom, To: r.textTo, Text: r.text.Take(), Heading: heading})
	r.indent = 0
}

// pageBreak starts a page, unless that would cut a row.
func (r *reader) pageBreak(offset int) {
	if cell := r.cell(); cell != nil && !cell.frames {
		return
	}
	if r.endParagraph(); len(r.tables) > 0 {
		r.tables[len(r.tables)-1].flush(r.doc)
	}
	r.doc.Break(offset)
}
