package extract

import (
	"slices"
	"sort"

	"assay/internal/extract/layout"
)

// pageBytes is how much text makes a page of a document that has no page breaks.
const pageBytes = 4000

// paginate makes the document's pages and their passages.
func (in *inference) paginate() {
	passages := in.streamed
	for _, b := range in.laid.Blocks {
		if b.Grid == nil {
			passages = appendParagraph(passages, b)
			continue
		}
		for _, r := range b.Grid.Rows {
			passages = append(passages, rowPassage(r))
		}
	}
	size := 0
	for _, p := range passages {
		size += len(p.Text)
	}
	starts := in.laid.Pages
	if len(starts) == 0 {
		starts = cutPages(passages, max(pageBytes, size/(MaxPages-1)+1))
	}
	for i, start := range starts {
		end := len(in.laid.Source)
		if i+1 < len(starts) {
			end = starts[i+1].Offset
		}
		n := sort.Search(len(passages), func(k int) bool { return passages[k].Offset >= end })
		if n == 0 && i > 0 && i+1 == len(starts) && in.doc.Stored == nil {
			// A break after the last text opens no page.
			in.doc.Pages[i-1].Length = end - in.doc.Pages[i-1].Offset
			break
		}
		in.doc.Pages = append(in.doc.Pages, Page{
			Number: i + 1, Span: Span{start.Offset, end - start.Offset}, Sheet: start.Sheet,
			Width: start.Width, Height: start.Height, Unread: start.Unread, Passages: passages[:n:n],
		})
		passages = passages[n:]
	}
}

func rowPassage(r layout.Row) Passage {
	return Passage{Span: Span{r.From, r.To - r.From}, Text: joinCells(r.Cells, " | ")}
}

// appendParagraph appends a paragraph as one passage, or as several if it is longer than a page.
func appendParagraph(passages []Passage, b layout.Block) []Passage {
	text := b.Text.S
	if len(text) <= 2*pageBytes {
		return append(passages, Passage{Span: Span{b.From, b.To - b.From}, Text: text, Heading: b.Heading})
	}
	start := 0
	for _, s := range sentences(text) {
		if s[1]-start >= pageBytes || s[1] == len(text) {
			from, to := b.Text.Source(start, s[1])
			passages, start = append(passages, Passage{Span: Span{from, to - from}, Text: text[start:s[1]]}), s[1]+1
		}
	}
	return passages
}

// cutPages starts a page after each run of passages with size bytes of text.
func cutPages(passages []Passage, size int) []layout.Page {
	pages, filled := []layout.Page{{}}, 0
	for _, p := range passages {
		if filled >= size {
			pages, filled = append(pages, layout.Page{Offset: p.Offset}), 0
		}
		filled += len(p.Text)
	}
	return pages
}

// pageAt returns the number of the page that holds an offset.
func (in *inference) pageAt(offset int) int {
	pages := in.doc.Pages
	return max(1, sort.Search(len(pages), func(i int) bool { return pages[i].Offset > offset }))
}

// list adds a table to the document, and marks its pages and its rows, the first and last of which start at from and to.
func (in *inference) list(t Table, from, to int) {
	in.doc.Tables = append(in.doc.Tables, t)
	for n, last := in.pageAt(from), in.pageAt(to); n <= last; n++ {
		page := &in.doc.Pages[n-1]
		if t.Statement != "" && !slices.Contains(page.Statements, t.Statement) {
			page.Statements = append(page.Statements, t.Statement)
		}
		i := sort.Search(len(page.Passages), func(i int) bool { return page.Passages[i].Offset >= from })
		for ; i < len(page.Passages) && page.Passages[i].Offset <= to; i++ {
			page.Passages[i].Table = len(in.doc.Tables)
		}
	}
}

// boxOf returns where a span is printed on a PDF's page.
func (in *inference) boxOf(span Span) (box [4]float32) {
	boxes := in.laid.Boxes
	first := sort.Search(len(boxes), func(i int) bool { return int(boxes[i].To) > span.Offset })
	for i := first; i < len(boxes) && int(boxes[i].From) < span.Offset+span.Length; i++ {
		if e := boxes[i].Edges; i == first {
			box = e
		} else {
			box = [4]float32{min(box[0], e[0]), min(box[1], e[1]), max(box[2], e[2]), max(box[3], e[3])}
		}
	}
	return box
}
