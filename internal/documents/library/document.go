package library

import (
	"slices"
	"strings"

	"assay/internal/extract"
	"assay/internal/platform/access"
	"assay/internal/platform/store"
	"assay/internal/platform/verb"
)

// A document's facts, subjects and pages are numbered from its Seq shifted by ordinalBits.
const ordinalBits = 24

// Document is one version of a file.
type Document struct {
	Seq        int64
	ID, Org    string
	Content    string
	ExternalID string
	Principals []string
	Bytes      int64
	CreatedAt  store.Time
	// Added, Replaced and Erased number the generations that did so, or are 0.
	Added, Replaced, Erased int64
	// Detail is empty once the document is erased.
	*Detail
}

// Detail is what was read of a document besides its facts and text.
type Detail struct {
	Name      string         `json:"name"`
	Format    extract.Format `json:"format"`
	Extractor string         `json:"extractor"`
	// SHA256 is the hash of the original, and Sent that of the file as it came, which may be gzipped.
	SHA256 string `json:"sha256"`
	Sent   string `json:"sent"`
	// Text is the blob in which receipts count, TextBytes its length, and Passages the blob of its pages' passages.
	Text      string `json:"text"`
	TextBytes int    `json:"text_bytes"`
	Passages  string `json:"passages"`

	Form      string `json:"form,omitempty"`
	Period    string `json:"period,omitempty"`
	PeriodEnd string `json:"period_end,omitempty"`
	// AvailableOn is the day on which its first fact became public, and CompleteOn that of its last.
	// Only connected rows have days of their own. Dated is false where the day is just that of the ingest.
	AvailableOn verb.Day `json:"available_on"`
	CompleteOn  verb.Day `json:"complete_on"`
	Dated       bool     `json:"dated,omitempty"`

	// Periods holds the labels and last days of the periods that its facts are about.
	Periods      []string     `json:"periods"`
	Subjects     []Subject    `json:"subjects"`
	Pages        []Page       `json:"pages"`
	Completeness Completeness `json:"completeness"`
}

// Page is what ranking and reading need of a page without opening it.
type Page struct {
	// End is where its record ends in the blob of passages.
	End int64 `json:"end"`
	// Offset is where it starts in the bytes that receipts count in.
	Offset int  `json:"offset"`
	Unread bool `json:"unread,omitzero"`
	Words  int  `json:"words"`
	// Statements are the primary statements that it prints.
	Statements []extract.Statement `json:"statements,omitempty"`
	Sheet      string              `json:"sheet,omitempty"`
	Width      float32             `json:"width,omitzero"`
	Height     float32             `json:"height,omitzero"`
}

// Completeness says how much of a document became facts.
type Completeness struct {
	Facts        int `json:"facts"`
	Pages        int `json:"pages"`
	PagesUnread  int `json:"pages_unread" doc:"Pages without text, such as scans."`
	Tables       int `json:"tables"`
	TablesUnread int `json:"tables_unread"`
	// Addressed counts the numbers that have a label and a period.
	Addressed   int `json:"numbers_addressed"`
	Unaddressed int `json:"numbers_unaddressed"`
	// Unread lists the first pages that are unread or hold an unread table.
	Unread []int `json:"unread_on_pages,omitempty"`
}

// Key returns the id of the document's fact, subject or page with a number.
func (d *Document) Key(ordinal int) int64 { return d.Seq<<ordinalBits | int64(ordinal) }

// LastKey returns the greatest id that the document can use.
func (d *Document) LastKey() int64 { return d.Key(1<<ordinalBits - 1) }

// SplitKey undoes Key.
func SplitKey(key int64) (seq int64, ordinal int) {
	return key >> ordinalBits, int(key & (1<<ordinalBits - 1))
}

// Space returns the space of a document's blobs. Each has its own, so that erasing it can take nothing from another.
func Space(org, documentID string) string { return org + "+" + documentID }

func (d *Document) space() string { return Space(d.Org, d.ID) }

// OpenTo reports whether a caller may read the document. One who is confined by both its key and principals must pass both.
func (d *Document) OpenTo(caller *access.Caller) bool {
	named := len(caller.Documents) == 0 || slices.Contains(caller.Documents, d.ID) ||
		d.ExternalID != "" && slices.Contains(caller.Documents, d.ExternalID)
	return named && (len(caller.Principals) == 0 || slices.ContainsFunc(d.Principals, func(p string) bool { return slices.Contains(caller.Principals, p) }))
}

func splitList(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return r == ',' })
}
