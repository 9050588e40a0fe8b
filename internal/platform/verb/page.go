package verb

import (
	"strconv"
	"strings"

	"assay/internal/platform/fault"
)

const (
	// MaxReplyBytes bounds a reply to a call with default arguments.
	MaxReplyBytes = 16_000
	// PageBytes is what the rows of a default page may take, leaving room for the rest of the reply.
	PageBytes = 12_000
)

// Page holds the arguments of a list. Embed it in a verb's input.
type Page struct {
	Limit  int    `json:"limit" min:"1" max:"10000"`
	Cursor string `json:"cursor" max:"200" doc:"next_cursor of the previous page."`
}

// Size returns the limit asked for, or else the verb's usual one.
func (p Page) Size(usual int) int {
	if p.Limit > 0 {
		return p.Limit
	}
	return usual
}

// Offset reads a cursor made by NextOffset.
func (p Page) Offset() (int, error) {
	if p.Cursor == "" {
		return 0, nil
	}
	offset, err := strconv.Atoi(p.Cursor)
	if err != nil || offset < 0 {
		return 0, p.invalidCursor()
	}
	return offset, nil
}

// NextOffset returns the cursor of the rows from end on, or nil if there are none.
func NextOffset(end, total int) *string {
	if end >= total {
		return nil
	}
	return new(strconv.Itoa(end))
}

// Fit returns as many of the first rows as encode within a number of bytes, and at least one.
func Fit[T any](rows []T, budget int) []T {
	for i := range rows {
		encoded, _ := Marshal(rows[i]) // A row that cannot be encoded fails with the reply.
		if budget -= len(encoded) + 1; budget < 0 {
			return rows[:max(i, 1)]
		}
	}
	return rows
}

// Cut makes a page from up to size+1 rows in key order. Unless the caller set a
// limit it also keeps the page within PageBytes. The cursor is the last row's key.
func Cut[T any](p Page, rows []T, size int, key func(T) string) (page []T, next *string) {
	page = rows[:min(len(rows), size)]
	if p.Limit == 0 {
		page = Fit(page, PageBytes)
	}
	if len(page) < len(rows) {
		next = new(key(page[len(page)-1]))
	}
	return page, next
}

// Before returns the id that a newest-first page starts below.
func (p Page) Before() string {
	if p.Cursor == "" {
		return "~" // It sorts after every id.
	}
	return p.Cursor
}

// CheckID refuses a cursor that is not an id with a prefix. It would sort before or after every row, and so pass for a page.
func (p Page) CheckID(prefix string) error {
	if p.Cursor == "" || strings.HasPrefix(p.Cursor, prefix+"_") {
		return nil
	}
	return p.invalidCursor()
}

func (p Page) invalidCursor() error {
	return fault.Invalid("invalid_cursor", "%s is not a cursor; pass the previous page's next_cursor, or leave it out.",
		fault.Quote(p.Cursor)).At("cursor")
}
