// Package extract reads a document as passages and facts, each with the bytes it came from.
//
// Each format's reader yields text and grids of cells with their positions.
// Headings, scale, period and entity are worked out once, above them.
package extract

// Version names the readers' behaviour on receipts. It changes when the same bytes would give other facts.
const Version = "assay-extract/1"

// Format is the kind of file that a document is.
type Format string

// The formats. Inline XBRL is HTML whose facts are Tagged.
const (
	HTML     Format = "html"
	PDF      Format = "pdf"
	Workbook Format = "xlsx"
	Word     Format = "docx"
	CSV      Format = "csv"
	Markdown Format = "markdown"
	Text     Format = "text"
)

// Document is all that was read from one file.
type Document struct {
	Format Format
	// Original is the file's bytes, unpacked if they were gzipped.
	Original []byte
	// Stored is the text in which spans count, for PDF, xlsx, docx and any
	// text in UTF-16. It is nil for the rest, whose spans count in Original.
	Stored []byte

	Cover        Cover
	Pages        []Page
	Tables       []Table
	Facts        []Fact
	Completeness Completeness
}

// Source returns the bytes in which spans count.
func (d *Document) Source() []byte {
	if d.Stored != nil {
		return d.Stored
	}
	return d.Original
}

// Cover is what a document says about itself. What it does not say is empty. Dates are ISO 8601.
type Cover struct {
	Entity, Ticker string
	// CIK has no leading zeros.
	CIK string
	// Form is such as 10-K or 10-Q.
	Form string
	// Period is the filer's label of the period reported on, and PeriodEnd its last day.
	Period, PeriodEnd string
	// FiscalYearEnd is the last day of any one of the filer's fiscal years.
	FiscalYearEnd string
	// FiledOn is the latest date on which the document was signed or released.
	FiledOn string
}

// Span is a run of bytes.
type Span struct{ Offset, Length int }

// Page is a page of a PDF, a worksheet, or the part between two page breaks.
// Text without breaks is cut into pages of a few thousand characters.
type Page struct {
	// Number counts from 1.
	Number int
	Span
	// Sheet is a worksheet's name.
	Sheet string
	// Width and Height are a PDF page's, in points.
	Width, Height float32
	// Unread is true for a page that shows something but holds no text, as a scan does.
	Unread bool
	// Statements are the primary statements printed on the page.
	Statements []Statement
	Passages   []Passage
}

// Passage is a heading, a paragraph or a row of a table, in reading order.
type Passage struct {
	// Span covers its source, markup included.
	Span
	// Text is plain, with single spaces, and " | " between a row's cells.
	Text    string
	Heading bool
	// Table is the row's place in Document.Tables counted from 1, or 0 for other text.
	Table int
}

// Statement is one of the primary financial statements of the whole entity.
type Statement string

// The statements. Tables of the notes and of management's discussion have none.
const (
	Income        Statement = "income"
	Comprehensive Statement = "comprehensive_income"
	Balance       Statement = "balance_sheet"
	CashFlow      Statement = "cash_flow"
	Equity        Statement = "equity"
)

// Table describes a table that holds numbers.
type Table struct {
	Page int
	// Title is the heading or sentence that introduces it.
	Title     string
	Statement Statement
	// Unread is true if none of its numbers could be given a label.
	Unread bool
}

// Fact is one printed number and what the document says it is.
type Fact struct {
	// Entity is set only where a row or column names a subject other than the cover's.
	Entity string
	// Ticker, CIK and FiledOn are set only by a record's own columns.
	Ticker, CIK, FiledOn string
	// Label is as printed. An unlabelled total takes the heading of the rows that it sums.
	Label string
	// Section is the headings of the group of rows that it stands in, such as
	// "Earnings per share" above "Diluted", outermost first and joined by " > ".
	Section string
	// Qualifiers narrow it to a segment, a class, a scenario or the like. A fact
	// without any is about the whole entity. A row that names a segment has it as
	// both Label and qualifier, with what is measured in Section.
	Qualifiers []string
	// Concept is the XBRL element of a Tagged fact, such as us-gaap:Revenues, or the one that a row of an export names.
	Concept string
	Tagged  bool
	// Negated is true for a Tagged fact whose tagged sign is not the printed one.
	Negated bool

	// Period is the filer's own label: FY2023, Q1 2024, H1 2024 or 9M 2024. A balance
	// has that of the year or quarter that it closes. A label may be known without dates.
	Period string
	// Start and End are ISO 8601 and inclusive. A balance has no Start.
	Start, End string

	// Value is an exact decimal, scaled, with the printed sign.
	Value string
	// Token is the number as printed, without currency sign, brackets or per cent sign.
	Token string
	// Unit is such as USD, shares, USD/shares or pure, and empty if the document does not say.
	Unit string
	// Scale is the power of ten from Token to Value.
	Scale int

	// Span is where Token is.
	Span
	Page int
	// Box is a PDF token's left, top, right and bottom, in points from the page's top left corner.
	Box [4]float32
	// Cell is a worksheet's or a CSV file's cell, such as B7.
	Cell string
	// Table is its place in Document.Tables counted from 1, or 0 for a number in a sentence.
	Table int
}

// Completeness says how much of a document became facts.
type Completeness struct {
	// Numbers counts the amounts printed, and Addressed those with a label and a period.
	Numbers, Addressed int
}
