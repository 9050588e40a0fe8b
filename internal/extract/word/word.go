// Package word reads the paragraphs and tables of a docx file.
package word

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/klauspost/compress/zip"

	"assay/internal/extract/amount"
	"assay/internal/extract/layout"
	"assay/internal/platform/fault"
)

const (
	// maxDepth bounds how deeply elements nest.
	maxDepth = 1000
	// twipsPerPoint is the unit of an indent.
	twipsPerPoint = 20
	// maxHeadingBytes bounds a bold paragraph that counts as a heading.
	maxHeadingBytes = 200
)

type reader struct {
	doc  *layout.Document
	text layout.Builder
	// from is where the paragraph or cell being read starts, and runFrom the run.
	from, runFrom int
	// These describe the run.
	inText, bold, raised, hidden bool
	// These describe the paragraph or cell.
	heading, plain bool
	indent         float32

	// tables counts the tables that are open. The cells of inner ones are text of the outermost.
	tables       int
	grid         layout.Grid
	row          layout.Row
	column, span int
	// breaks is true if a page starts after the paragraph or row.
	breaks bool
}

// Read adds a document's body to doc, and makes doc.Source: a line to a paragraph or row, with tabs between cells.
func Read(doc *layout.Document, data []byte) error {
	err := read(doc, data)
	if _, named := errors.AsType[*fault.Error](err); err != nil && !named && doc.Err() == nil {
		return layout.Damaged("docx", err)
	}
	return err
}

func read(doc *layout.Document, data []byte) error {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return err
	}
	at := slices.IndexFunc(archive.File, func(f *zip.File) bool {
		return strings.HasPrefix(f.Name, "word/document") && strings.HasSuffix(f.Name, ".xml")
	})
	if at < 0 {
		return errors.New("it has no body")
	}
	// The zip reader holds a part to the size that it declares.
	if archive.File[at].UncompressedSize64 > layout.MaxBytes {
		return layout.TooLarge()
	}
	body, err := archive.File[at].Open()
	if err != nil {
		return err
	}
	defer body.Close()
	r, decoder := reader{doc: doc}, xml.NewDecoder(body)
	// skipped is the depth of an element whose content is not shown, or 0.
	for depth, skipped := 0, 0; doc.Err() == nil; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		switch token := token.(type) {
		case xml.StartElement:
			if depth++; depth > maxDepth {
				return errors.New("its elements nest too deeply")
			}
			switch name := token.Name.Local; {
			case skipped > 0:
			case name == "del" || name == "moveFrom" || name == "Fallback" || name == "tabs" || strings.HasSuffix(name, "PrChange"):
				skipped = depth
			default:
				r.start(token)
			}
		case xml.EndElement:
			switch skipped {
			case 0:
				r.end(token.Name.Local)
			case depth:
				skipped = 0
			}
			depth--
		case xml.CharData:
			if r.inText && !r.hidden {
				doc.Source = append(doc.Source, token...)
				r.plain = r.plain || (!r.bold && len(bytes.TrimSpace(token)) > 0)
			}
		}
	}
	return doc.Err()
}

func attribute(e xml.StartElement, name string) string {
	for _, a := range e.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

func number(e xml.StartElement, name string) int {
	n, _ := strconv.Atoi(attribute(e, name)) // An absent measure is 0.
	return max(-layout.MaxColumns, min(n, layout.MaxColumns))
}

func (r *reader) start(e xml.StartElement) {
	value := attribute(e, "val")
	on := value != "0" && value != "false"
	switch e.Name.Local {
	case "t":
		r.inText = true
	case "r":
		r.runFrom, r.bold, r.raised, r.hidden = len(r.doc.Source), false, false, false
	case "b":
		r.bold = on
	case "vanish":
		r.hidden = on
	case "vertAlign":
		r.raised = value == "superscript"
	case "pStyle":
		r.heading = strings.HasPrefix(value, "Heading") || value == "Title"
	case "ind":
		r.indent = float32(number(e, "left")+number(e, "start")+number(e, "firstLine")-number(e, "hanging")) / twipsPerPoint
	case "noBreakHyphen":
		r.doc.Source = append(r.doc.Source, '-')
	case "tab", "br", "cr":
		r.doc.Source = append(r.doc.Source, ' ')
		r.breaks = r.breaks || attribute(e, "type") == "page"
	case "lastRenderedPageBreak", "pageBreakBefore":
		if r.breaks = on; on && r.tables == 0 && len(r.doc.Source) == r.from {
			r.endPage()
		}
	case "tbl":
		r.tables++
	case "gridSpan":
		if r.tables == 1 {
			r.span = max(1, number(e, "val"))
		}
	case "gridBefore":
		if r.tables == 1 {
			r.column = max(0, number(e, "val"))
		}
	}
}

func (r *reader) end(name string) {
	source := &r.doc.Source
	switch {
	case name == "t":
		r.inText = false
	case name == "r" && r.raised && r.runFrom >= r.from && r.runFrom <= len(*source) && amount.IsNote(string((*source)[r.runFrom:])):
		*source = append((*source)[:r.runFrom], ' ')
	case name == "p" && r.tables > 0:
		*source = append(*source, ' ')
	case name == "p":
		from, to, heading := r.from, len(*source), r.heading || (!r.plain && len(*source)-r.from <= maxHeadingBytes)
		r.doc.Add(layout.Block{From: from, To: to, Heading: heading, Text: r.take('\n')})
		r.endPage()
	case name == "tc" && r.tables == 1:
		left := min(r.column, layout.MaxColumns-1)
		r.column, r.span = min(left+max(r.span, 1), layout.MaxColumns), 1
		cell, from, to := layout.Cell{Left: int32(left), Right: int32(r.column), Indent: r.indent, Bold: !r.plain}, r.from, len(*source)
		if cell.Text = r.take('\t'); cell.S != "" {
			if len(r.row.Cells) == 0 {
				r.row.From = from
			}
			r.row.Cells, r.row.To = append(r.row.Cells, cell), to
			r.doc.Count(1)
		}
	case name == "tr" && r.tables == 1:
		if len(r.row.Cells) > 0 {
			r.grid.Rows = append(r.grid.Rows, r.row)
		}
		r.take('\n')
		r.row, r.column = layout.Row{}, 0
	case name == "tbl":
		if r.tables--; r.tables == 0 {
			r.doc.AddGrid(r.grid)
			r.grid = layout.Grid{}
			r.endPage()
		}
	}
}

// take returns the text of the paragraph or cell, and ends it with a byte.
func (r *reader) take(end byte) layout.Text {
	text := r.text.Of(r.doc.Source, r.from, len(r.doc.Source))
	r.doc.Source = append(r.doc.Source, end)
	r.from, r.heading, r.plain, r.indent = len(r.doc.Source), false, false, 0
	return text
}

func (r *reader) endPage() {
	if r.breaks {
		r.doc.Break(len(r.doc.Source))
	}
	r.breaks = false
}
