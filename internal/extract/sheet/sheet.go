// Package sheet reads CSV, TSV, xlsx and Parquet as rows of cells, and the
// numbers and dates in those cells as people write them.
//
// One scanner serves every format. A workbook becomes delimited UTF-8 text, and
// Parquet stays in columns, whose values become text only when asked for.
package sheet

import (
	"bytes"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"assay/internal/platform/fault"
)

const (
	// MaxBytes bounds a file, and what a Parquet file expands to.
	MaxBytes = 1 << 30
	// MaxWorkbookBytes bounds the unzipped parts of an xlsx file, and the text of its cells.
	MaxWorkbookBytes = 512 << 20
	// MaxColumns bounds the cells of a row.
	MaxColumns = 65_536
)

// Format is the kind of file that a sheet came from.
type Format uint8

// The formats.
const (
	Delimited Format = iota
	Workbook
	Parquet
)

// Options say how much of a file to read.
type Options struct {
	// Shown also reads a workbook's cells as they are displayed, which is many times slower.
	Shown bool
	// MaxBytes, if not 0, bounds a workbook in place of MaxWorkbookBytes, and MaxCells the cells of one that is to be shown.
	MaxBytes, MaxCells int
}

// Sheet is one table of cells.
type Sheet struct {
	Format Format
	// Name is a worksheet's name, and otherwise empty.
	Name string
	// Hidden is true for a worksheet that its workbook does not show.
	Hidden bool
	// Date1904 is true if date serials count from 1904, as in old Mac workbooks.
	Date1904 bool
	// Separator is the byte between cells.
	Separator byte
	// Text is the sheet as UTF-8. For a delimited file in UTF-8 it is the
	// file's own bytes, less any byte-order mark. A workbook's numbers and dates
	// appear as stored, and a cell merged downwards in each of its rows. Parquet
	// has no Text; the cells of its dates are ISO 8601.
	Text []byte

	shown   []byte
	columns *columns
}

// Open returns the sheets of a file, which may be gzipped, and whose format it tells from the content.
// Text without a byte-order mark that is not UTF-8 is Windows-1252.
// The sheets may share data, which must not be changed while they are in use.
func Open(data []byte, options Options) ([]*Sheet, error) {
	if len(data) > MaxBytes {
		return nil, TooLarge()
	}
	data, err := Gunzip(data, MaxBytes)
	switch {
	case err != nil:
		return nil, err
	case bytes.HasPrefix(data, []byte("PK\x03\x04")):
		return openWorkbook(data, options)
	case bytes.HasPrefix(data, []byte("PAR1")):
		return openParquet(data)
	case bytes.HasPrefix(data, []byte("\xd0\xcf\x11\xe0")):
		return nil, unreadable("This is an old .xls workbook, or one with a password; save it as a plain .xlsx or as CSV.")
	case isGzipped(data):
		return nil, unreadable("The file is compressed with gzip more than once; unpack it first.")
	}
	text := bytes.TrimPrefix(data, []byte("\ufeff"))
	if !utf8.Valid(text) {
		// The decoder replaces what it cannot read, and so never fails.
		text, _, _ = transform.Bytes(unicode.BOMOverride(charmap.Windows1252.NewDecoder()), data)
	}
	if bytes.IndexByte(text[:min(len(text), 64)], 0) >= 0 {
		return nil, unreadable("The file is not text, xlsx or Parquet; save it as CSV in UTF-8.")
	}
	return []*Sheet{OpenText(text)}, nil
}

// OpenText returns delimited text as a sheet, without decoding it, so that spans count in its own bytes.
func OpenText(text []byte) *Sheet { return &Sheet{Text: text, Separator: separatorOf(text)} }

// TooLarge returns the refusal of a file past MaxBytes.
func TooLarge() error { return tooLarge(MaxBytes) }

func tooLarge(limit int) error {
	return fault.TooLarge("file_too_large", "The file holds more than the limit of %d MiB; split it into smaller files.", limit>>20)
}

func unreadable(format string, args ...any) *fault.Error {
	return fault.Invalid("unreadable_file", format, args...)
}

// The separator is judged on the start of a file.
const (
	sampleRows  = 300
	sampleBytes = 1 << 20
)

// separatorOf returns the byte that splits most rows into the same number of
// cells. Commas also occur inside numbers and spaces inside dates, so each gives
// way to any earlier candidate that does nearly as well.
func separatorOf(text []byte) byte {
	const candidates = "\t;|, "
	var scores [len(candidates)]int
	best := 0
	sample := text[:min(len(text), sampleBytes)]
	for i := range candidates {
		if bytes.IndexByte(sample, candidates[i]) < 0 {
			continue
		}
		rows := (&Sheet{Text: sample, Separator: candidates[i]}).Rows()
		widths := map[int]int{}
		for n := 0; n < sampleRows && rows.Next(); n++ {
			width := len(rows.Cells)
			// Tabs that only lead up to a row's one cell are its indentation.
			indented := candidates[i] == '\t' && width > 1 && len(bytes.Join(rows.Cells[:width-1], nil)) == 0
			if width > 1 && !rows.Blank() && !indented {
				widths[width]++
				scores[i] = max(scores[i], widths[width])
			}
		}
		best = max(best, scores[i])
	}
	for i, score := range scores {
		if score > 0 && (3*score >= 2*best || (candidates[i] == ',' && score > 1)) {
			return candidates[i]
		}
	}
	return ','
}
