// Package layout is the one model that every format is read into: paragraphs
// and grids of cells, whose text remembers the bytes it came from.
package layout

import (
	"context"

	"assay/internal/platform/fault"
)

const (
	// MaxBytes bounds a file, and what it unpacks to.
	MaxBytes = 200 << 20
	// MaxPages bounds a document's pages.
	MaxPages = 5000
	// MaxPieces bounds a document's paragraphs and cells together.
	MaxPieces = 2_000_000
	// freePieces is how many any file may have. Past those it may have one for each of its bytes, so
	// that a small file that unpacks to a vast one is refused before it takes much memory.
	freePieces = 200_000
	// MaxColumns bounds how far right a cell can reach.
	MaxColumns = 16_384
)

// Document is what a reader found, in reading order.
type Document struct {
	// Source is the bytes in which offsets count.
	Source []byte
	Blocks []Block
	// Pages is empty for a document without page breaks.
	Pages []Page
	// Tags are the Inline XBRL numbers, and Details the cover's tagged texts by their element's local name.
	Tags    []Tag
	Details map[string]string
	// Boxes place the numbers of a PDF, in the order of their offsets.
	Boxes []Box

	// Limit bounds its paragraphs and cells, and also the facts that are read from it.
	Limit int

	ctx    context.Context
	pieces int
	err    error
}

// New returns an empty document, whose reading ends when ctx does. The size is that of its file before unpacking.
func New(ctx context.Context, source []byte, size int) *Document {
	return &Document{Source: source, Limit: min(MaxPieces, freePieces+size), ctx: ctx}
}

// Page is the start of a page, which runs to the start of the next.
type Page struct {
	Offset        int
	Sheet         string
	Width, Height float32
	Unread        bool
}

// Block is a paragraph, a heading or a grid.
type Block struct {
	// From and To enclose its source.
	From, To int
	Text     Text
	Heading  bool
	Grid     *Grid
}

// Grid is a table as it is laid out, before anything is known of its meaning.
type Grid struct {
	Rows []Row
	// Loose is true if the format cannot say how many columns a heading spans.
	Loose bool
	// Sheet is true for a worksheet or CSV file, whose cells have names and which may hold several tables.
	Sheet bool
}

// Row holds the cells that are not empty, from left to right.
type Row struct {
	From, To int
	// Line is a sheet's row number.
	Line  int
	Cells []Cell
}

// Cell covers the columns from Left up to but not including Right.
type Cell struct {
	Text
	Left, Right int32
	// Indent is how far the text is set in, in points.
	Indent float32
	Bold   bool
	// Stored is true for a number that a workbook holds as such, whose decimal mark is always a point.
	Stored bool
	// Shift is the power of ten that the workbook's format has divided that number by.
	Shift int8
}

// Box is where the bytes From to To are printed: left, top, right and bottom.
type Box struct {
	From, To int32
	Edges    [4]float32
}

// Tag is a number marked up with Inline XBRL.
type Tag struct {
	// From and To enclose the number as printed.
	From, To              int
	Concept, Format, Unit string
	Scale                 int
	Negative              bool
	// Start and End are ISO 8601. An instant has no Start.
	Start, End string
	// Members are the members of its dimensions, such as us-gaap:ProductMember.
	Members []string
}

// Add appends a block, unless it is empty.
func (d *Document) Add(block Block) {
	if block.Text.S != "" || (block.Grid != nil && len(block.Grid.Rows) > 0) {
		d.Blocks = append(d.Blocks, block)
		d.Count(1)
	}
}

// AddGrid appends a grid.
func (d *Document) AddGrid(grid Grid) {
	if n := len(grid.Rows); n > 0 {
		d.Add(Block{From: grid.Rows[0].From, To: grid.Rows[n-1].To, Grid: &grid})
	}
}

// AddPage starts a page.
func (d *Document) AddPage(page Page) {
	if d.Pages = append(d.Pages, page); len(d.Pages) > MaxPages {
		d.err = TooManyPages()
	}
}

// Break starts a page at offset, unless the last has nothing on it.
func (d *Document) Break(offset int) {
	if len(d.Blocks) == 0 {
		return
	}
	if len(d.Pages) == 0 {
		d.AddPage(Page{})
	}
	if d.Blocks[len(d.Blocks)-1].To > d.Pages[len(d.Pages)-1].Offset {
		d.AddPage(Page{Offset: offset})
	}
}

// Count notes that a reader holds more paragraphs or cells.
func (d *Document) Count(pieces int) {
	if d.pieces += pieces; d.pieces > d.Limit && d.err == nil {
		d.err = d.TooMany("paragraphs and cells")
	}
}

// TooMany returns the refusal of a document that has more of something than its Limit.
func (d *Document) TooMany(what string) error {
	if d.Limit < MaxPieces {
		return fault.TooLarge("file_too_large", "The document has more than %d %s, the limit for a file of its size; send it unpacked, or as several files.", d.Limit, what)
	}
	return fault.TooLarge("file_too_large", "The document has more than the limit of %d %s; split it into smaller files.", MaxPieces, what)
}

// Err returns why reading must stop, if it must. A reader asks as it goes.
func (d *Document) Err() error {
	if d.err != nil {
		return d.err
	}
	return d.ctx.Err()
}

// TooManyPages returns the refusal of a document past MaxPages.
func TooManyPages() error {
	return fault.TooLarge("too_many_pages", "The document has more than the limit of %d pages; split it into smaller files.", MaxPages)
}

// TooLarge returns the refusal of a file that is, or unpacks to, more than MaxBytes.
func TooLarge() error {
	return fault.TooLarge("file_too_large", "The file holds more than the limit of %d MB; split it into smaller files.", MaxBytes>>20)
}

// Damaged returns the refusal of a file that its format's library cannot read.
func Damaged(format string, cause error) error {
	return fault.Invalid("unreadable_file", "The %s file is damaged or cut short; fetch or export it again.", format).Because(cause)
}
