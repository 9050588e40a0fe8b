package extract

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"runtime/debug"
	"strings"

	"golang.org/x/sync/errgroup"
	"golang.org/x/text/encoding/unicode"

	"assay/internal/extract/cells"
	"assay/internal/extract/html"
	"assay/internal/extract/layout"
	"assay/internal/extract/markdown"
	"assay/internal/extract/pdf"
	"assay/internal/extract/sheet"
	"assay/internal/extract/word"
	"assay/internal/platform/fault"
	"assay/internal/platform/lazy"
)

const (
	// MaxBytes bounds a file, and what it unpacks to.
	MaxBytes = layout.MaxBytes
	// MaxPages bounds a document's pages.
	MaxPages = layout.MaxPages
)

// Reader reads documents. It is safe for concurrent use.
type Reader struct{ pdf *pdf.Engine }

// NewReader returns a reader. It starts nothing: the PDF engine is compiled when
// first needed, and kept in cacheDir for the next process unless that is empty.
func NewReader(cacheDir string) *Reader { return &Reader{pdf.NewEngine(cacheDir)} }

// Close frees the PDF engine.
func (r *Reader) Close() { r.pdf.Close() }

// RenderPage draws a page of a PDF, counted from 1, as a PNG image. A fact's Box, times widthPx over its page's Width, is where it is in the image.
func (r *Reader) RenderPage(ctx context.Context, data []byte, page, widthPx int) ([]byte, error) {
	return r.pdf.Render(ctx, data, page, widthPx)
}

// Read returns all that a file says. Its format is told from its content, and
// for text from its name. The document shares data, which must not be changed.
func (r *Reader) Read(ctx context.Context, name string, data []byte) (*Document, error) {
	doc, _, err := r.ReadWith(ctx, name, data, Options{})
	return doc, err
}

// Options add to a reading.
type Options struct {
	// Mapping gives the roles of the columns of records, as far as it goes.
	Mapping Mapping
	// Index is called with the pages, on another core while their facts are worked out.
	// It may read only the Text and Heading of their passages, and ends before the reading does.
	Index func([]Page)
}

// ReadWith is Read with options. It also returns the mapping that it used.
func (r *Reader) ReadWith(ctx context.Context, name string, data []byte, options Options) (*Document, Mapping, error) {
	in, err := r.read(ctx, name, data, options)
	if err != nil {
		return nil, Mapping{}, err
	}
	return in.doc, in.used, nil
}

func (r *Reader) read(ctx context.Context, name string, data []byte, options Options) (in *inference, err error) {
	defer contain(&err)
	if len(data) > MaxBytes {
		return nil, layout.TooLarge()
	}
	size := len(data)
	if data, err = sheet.Gunzip(data, MaxBytes); err != nil {
		return nil, err
	}
	doc := &Document{Original: data}
	if bytes.HasPrefix(data, []byte("\xff\xfe")) || bytes.HasPrefix(data, []byte("\xfe\xff")) {
		// The decoder replaces what it cannot read, and so never fails.
		doc.Stored, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewDecoder().Bytes(data)
	}
	if doc.Format, err = formatOf(name, doc.Source()); err != nil {
		return nil, err
	}
	laid := layout.New(ctx, doc.Source(), size)
	in = newInference(doc, laid, options.Mapping)
	binary := doc.Format == PDF || doc.Format == Workbook || doc.Format == Word
	if binary {
		laid.Source = []byte{}
	}
	switch doc.Format {
	case HTML:
		err = html.Read(laid, 0, len(laid.Source))
	case Markdown:
		err = markdown.Read(laid)
	case Text:
		laid.AddTyped(0, len(laid.Source), (*layout.Builder).Write)
	case CSV:
		err = in.readDelimited()
	case Workbook:
		err = cells.ReadWorkbook(laid, data)
	case Word:
		err = word.Read(laid, data)
	case PDF:
		err = r.pdf.Read(ctx, laid, data)
	}
	if binary {
		doc.Stored = laid.Source
	}
	if err = cmp.Or(err, laid.Err()); err == nil {
		err = in.settleMark()
	}
	if err != nil {
		return nil, err
	}
	in.paginate()
	if pages := doc.Pages; options.Index != nil {
		var indexing errgroup.Group
		defer func() { err = cmp.Or(err, indexing.Wait()) }()
		indexing.Go(func() (err error) {
			defer contain(&err)
			options.Index(pages)
			return nil
		})
	}
	return in, in.infer()
}

// contain turns a panic into a refusal of the file, since no document may stop the server.
func contain(err *error) {
	if cause := recover(); cause != nil {
		*err = unreadable("The file could not be read; it may be damaged.").Because(fmt.Errorf("panic: %v\n%s", cause, debug.Stack()))
	}
}

func unreadable(message string) *fault.Error { return fault.Invalid("unreadable_file", "%s", message) }

// sniffBytes is how much of a file's start tells its format.
const sniffBytes = 8192

var (
	opensHTML     = lazy.Regexp(`(?i)^\s*<(!doctype html|!--|\?xml|html|head|body|meta|table|div|p[ >]|h[1-6]|document>|sec-document>)`)
	holdsMarkdown = lazy.Regexp(`(?m)^(#{1,6} \S|[ :|-]*(-[ :]*\||\|[ :]*-)[ :|-]*\r?$)`)
)

var formatsByExtension = map[string]Format{
	".html": HTML, ".htm": HTML, ".xhtml": HTML, ".md": Markdown, ".markdown": Markdown, ".csv": CSV, ".tsv": CSV,
	".pdf": PDF, ".xlsx": Workbook, ".docx": Word,
}

func extensionOf(name string) string {
	return path.Ext(strings.TrimSuffix(strings.ToLower(name), ".gz"))
}

// IsDocumentName reports whether a file's name is that of a format that is read. Other files in a folder are passed over.
func IsDocumentName(name string) bool {
	return formatsByExtension[extensionOf(name)] != "" || extensionOf(name) == ".txt"
}

func formatOf(name string, data []byte) (Format, error) {
	start := bytes.TrimPrefix(data[:min(len(data), sniffBytes)], []byte("\ufeff"))
	named := formatsByExtension[extensionOf(name)]
	switch {
	case len(bytes.TrimSpace(data)) == 0:
		return "", fault.Invalid("empty_file", "The file is empty.")
	case bytes.HasPrefix(data, []byte("PK\x03\x04")):
		if named == Word || (named != Workbook && bytes.Contains(data, []byte("word/document"))) {
			return Word, nil
		}
		return Workbook, nil
	case bytes.HasPrefix(bytes.TrimSpace(start), []byte("%PDF-")) || (named == PDF && bytes.Contains(start, []byte("%PDF-"))):
		return PDF, nil
	case bytes.HasPrefix(data, []byte("\xd0\xcf\x11\xe0")):
		return "", unreadable("The file has a password, or is an old .xls or .doc; save it as a plain .xlsx or .docx.")
	case bytes.IndexByte(start, 0) >= 0:
		return "", fault.Invalid("unsupported_format", "The file is not HTML, PDF, xlsx, docx, CSV, Markdown or text.")
	case named != Markdown && opensHTML().Match(start):
		return HTML, nil
	case named == PDF || named == Workbook || named == Word:
		return "", layout.Damaged(string(named), errors.New("it does not start as one"))
	case named != "":
		return named, nil
	case holdsMarkdown().Match(data[:min(len(data), 1<<18)]):
		return Markdown, nil
	case cells.IsDelimited(start):
		return CSV, nil
	}
	return Text, nil
}
