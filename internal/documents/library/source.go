package library

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/go-json-experiment/json"

	"assay/internal/extract"
	"assay/internal/platform/blob"
	"assay/internal/platform/verb"
)

// Passage is a heading, a paragraph or a row of a table. Its JSON is how it is stored.
type Passage struct {
	Offset  int    `json:"o"`
	Length  int    `json:"z"`
	Text    string `json:"t"`
	Heading bool   `json:"h,omitzero"`
	Table   int    `json:"g,omitzero"`
}

// PassageAt returns the place of the passage that holds an offset, or -1.
func PassageAt(passages []Passage, offset int) int {
	return slices.IndexFunc(passages, func(p Passage) bool { return p.Offset <= offset && offset < p.Offset+p.Length })
}

// Reader reads the bytes of documents for one call. Close it when the reply is made.
type Reader struct {
	call  *verb.Call
	blobs *blob.Store
	open  map[[2]string]blob.Source
}

// maxOpen bounds the files that a Reader holds open.
const maxOpen = 32

// Reader returns a reader for a call.
func (v *View) Reader(call *verb.Call) *Reader {
	return &Reader{call: call, blobs: v.library.blobs, open: map[[2]string]blob.Source{}}
}

// Close closes the reader's files.
func (r *Reader) Close() {
	for key, source := range r.open {
		_ = source.Close() // Nothing was written to it.
		delete(r.open, key)
	}
}

// Quote declares to the audit trail that the reply draws on a document. Reading its bytes does so too, but reading its passages does not.
func (r *Reader) Quote(d *Document) { r.call.Quote(d.ID) }

func (r *Reader) part(ctx context.Context, d *Document, hash string, offset int64, length int) ([]byte, error) {
	key := [2]string{d.ID, hash}
	if r.open[key] == nil {
		if len(r.open) == maxOpen {
			r.Close()
		}
		source, err := r.blobs.Source(ctx, d.space(), hash)
		if err != nil {
			return nil, err
		}
		r.open[key] = source
	}
	part := make([]byte, length)
	n, err := r.open[key].ReadAt(part, offset)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("read a document: %w", err)
	}
	return part[:n], nil
}

// Bytes returns some of the bytes in which a document's receipts count. It stops at their end.
func (r *Reader) Bytes(ctx context.Context, d *Document, offset, length int) ([]byte, error) {
	r.Quote(d)
	return r.part(ctx, d, d.Text, int64(offset), length)
}

// Original returns a document's whole file, checked against its hash.
func (r *Reader) Original(ctx context.Context, d *Document) ([]byte, error) {
	r.Quote(d)
	return r.blobs.Get(ctx, d.space(), d.SHA256)
}

// Passages returns the passages of a page, counted from 1.
func (r *Reader) Passages(ctx context.Context, d *Document, page int) (passages []Passage, err error) {
	var start int64
	if page > 1 {
		start = d.Pages[page-2].End
	}
	record, err := r.part(ctx, d, d.Passages, start, int(d.Pages[page-1].End-start))
	if err == nil {
		err = json.Unmarshal(record, &passages)
	}
	return passages, err
}

// Verified reports whether the stored bytes of a fact's receipt, read now, spell its token.
// A corrected fact's value is not the document's, and so never is.
func (r *Reader) Verified(ctx context.Context, f *Fact) bool {
	source, err := r.Bytes(ctx, f.Document, f.Offset, f.Length)
	return err == nil && f.Correction == nil && extract.Plain(f.Document.Format, source) == f.Token
}
