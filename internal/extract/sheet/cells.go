package sheet

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"unicode/utf8"

	"assay/internal/platform/fault"
)

// appendCell appends text as a cell of comma-separated text, and the comma after it.
func appendCell[T string | []byte](dst []byte, text T) []byte {
	start := len(dst)
	dst = append(dst, text...)
	if cell := dst[start:]; bytes.ContainsAny(cell, ",\"\r\n") || !utf8.Valid(cell) {
		quoted := bytes.ReplaceAll(asCell(cell), []byte(`"`), []byte(`""`))
		dst = append(append(append(dst[:start], '"'), quoted...), '"')
	}
	return append(dst, ',')
}

// quote puts quotes around the cell that appendCell added at start, unless it has them or is empty.
func quote(text []byte, start int) []byte {
	if text[start] == '"' || start == len(text)-1 {
		return text
	}
	return append(slices.Insert(text[:len(text)-1], start, '"'), '"', ',')
}

// endRow ends a row whose cells were added by appendCell.
func endRow(dst []byte) []byte { return append(bytes.TrimSuffix(dst, []byte(",")), '\n') }

// cells is a list of texts in one buffer.
type cells struct {
	text []byte
	ends []uint32
}

// end closes the cell that was last appended to text.
func (c *cells) end() { c.ends = append(c.ends, uint32(len(c.text))) }

func (c *cells) at(i int) []byte {
	if i == 0 {
		return c.text[:c.ends[0]]
	}
	return c.text[c.ends[i-1]:c.ends[i]]
}

const (
	// A compressed file may expand to freeBytes and maxExpansion times its size,
	// so a small crafted one is refused before it takes much time or memory.
	freeBytes    = 64 << 20
	maxExpansion = 200
)

// budget counts the bytes that a file has expanded to. It is safe for concurrent use.
type budget struct {
	limit int
	spent atomic.Int64
}

func newBudget(file []byte, most int) *budget {
	return &budget{limit: int(min(int64(most), freeBytes+maxExpansion*int64(len(file))))}
}

// spend counts more bytes, and refuses the file once they pass the limit.
func (b *budget) spend(size int) error {
	if size < 0 || size > b.limit || b.spent.Add(int64(size)) > int64(b.limit) {
		return tooLarge(b.limit)
	}
	return nil
}

// refuseDamage turns an error or panic on a malformed file into a refusal.
func refuseDamage(format string, err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("panic: %v", cause)
	}
	if _, isRefusal := errors.AsType[*fault.Error](*err); *err != nil && !isRefusal {
		*err = unreadable("The %s file is damaged or cut short; export it again.", format).Because(*err)
	}
}
