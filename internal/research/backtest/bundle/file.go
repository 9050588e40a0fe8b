// Package bundle defines the eight signed files that carry a backtest's result,
// and verifies them without a server.
package bundle

import (
	"io"
	"unicode/utf8"
)

// The files of a bundle.
const (
	Spec        = "spec.json"
	Data        = "data.json"
	Metrics     = "metrics.json"
	Equity      = "equity.csv"
	Orders      = "orders.csv"
	Positions   = "positions.csv"
	Report      = "report.html"
	Attestation = "attestation.json"
)

// Names lists the files in their usual order. The last one signs the others.
var Names = []string{Spec, Data, Metrics, Equity, Orders, Positions, Report, Attestation}

// File is one of a bundle's files, made line by line on demand, so that a page
// from the middle of a large one costs only that page.
type File struct {
	Name  string
	Lines int
	// Append appends line i, with its line ending. It is safe for concurrent use.
	Append func(dst []byte, i int) []byte
}

// maxLineBytes is the length at which Text breaks a line for paging.
const maxLineBytes = 1000

// Text returns a file with the given content.
func Text(name string, content []byte) File {
	starts := []int{0}
	for i, b := range content {
		next := i + 1
		if next == len(content) || b == '\n' || (next-starts[len(starts)-1] >= maxLineBytes && utf8.RuneStart(content[next])) {
			starts = append(starts, next)
		}
	}
	return File{Name: name, Lines: len(starts) - 1, Append: func(dst []byte, i int) []byte {
		return append(dst, content[starts[i]:starts[i+1]]...)
	}}
}

// WriteTo writes the whole file.
func (f File) WriteTo(w io.Writer) (int64, error) {
	const chunkBytes = 64 << 10
	var (
		chunk   []byte
		written int64
	)
	for i := range f.Lines {
		chunk = f.Append(chunk, i)
		if len(chunk) >= chunkBytes || i == f.Lines-1 {
			n, err := w.Write(chunk)
			if written += int64(n); err != nil {
				return written, err
			}
			chunk = chunk[:0]
		}
	}
	return written, nil
}
