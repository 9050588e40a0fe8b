package html

import (
	"bytes"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"assay/internal/extract/layout"
)

// Plain returns the text of any run of HTML, which may begin or end inside a tag.
// Blocks and rows are on lines of their own.
func Plain(source []byte) string {
	if !bytes.ContainsAny(source, "<>") {
		var text layout.Builder
		WriteText(&text, source, 0)
		return text.Take().S
	}
	if end := bytes.IndexByte(source, '>'); end >= 0 && bytes.IndexByte(source[:end], '<') < 0 {
		source = source[end+1:]
	}
	var (
		lines  []byte
		line   layout.Builder
		cells  int
		hidden bool
	)
	endLine := func() {
		if text := line.Take().S; text != "" {
			lines = append(append(lines, text...), '\n')
		}
	}
	for tokens := html.NewTokenizer(bytes.NewReader(source)); ; {
		switch kind := tokens.Next(); kind {
		case html.ErrorToken:
			endLine()
			return string(bytes.TrimSuffix(lines, []byte("\n")))
		case html.TextToken:
			if !hidden {
				WriteText(&line, tokens.Raw(), 0)
			}
		case html.StartTagToken, html.EndTagToken, html.SelfClosingTagToken:
			tag, _ := tokens.TagName()
			if kind == html.SelfClosingTagToken {
				tokens.NextIsNotRawText()
			}
			switch name := atom.Lookup(tag); {
			case name == atom.Script || name == atom.Style || string(tag) == "ix:header":
				hidden = kind == html.StartTagToken
			case name == atom.Td || name == atom.Th:
				cells++
				line.Space()
			case name == atom.Tr || name == atom.Table || (isBlock(name) && cells == 0):
				cells = 0
				endLine()
			case isBlock(name) || name == atom.Br:
				line.Space()
			}
		}
	}
}
