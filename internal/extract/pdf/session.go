package pdf

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/klippa-app/go-pdfium"
	pdfiumerrors "github.com/klippa-app/go-pdfium/errors"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"

	"assay/internal/extract/layout"
	"assay/internal/platform/fault"
)

const (
	// maxStepTime bounds opening a file, and reading or drawing one page.
	maxStepTime = 20 * time.Second
	// maxFileTime bounds reading all of a file.
	maxFileTime = 10 * time.Minute
	// reopenBytes is how much PDFium may read of a file before it is opened afresh, since it keeps every picture that it has met.
	reopenBytes = 12 << 20
)

var (
	errSlow = fault.Invalid("unreadable_file",
		"The PDF took longer to read than the limit of %v for a page or %v in all; print it to a new PDF.", maxStepTime, maxFileTime)
	errExhausted = fault.TooLarge("file_too_large", "A page of the PDF expands to more than the limit of %d MiB; print it to a new PDF.", largeBytes>>20)
)

// file gives PDFium the parts of a file that it asks for, so that no instance holds a copy of the whole.
type file struct {
	io.ReadSeeker
	size, read int64
}

func (f *file) Read(into []byte) (int, error) {
	f.read += int64(len(into))
	return f.ReadSeeker.Read(into)
}

// session is one file open in an instance of its own.
type session struct {
	pdfium.Pdfium
	file     *file
	memory   *memory
	watchdog *time.Timer
	document references.FPDF_DOCUMENT
	pages    int
}

// use opens a file in an instance with some bytes of memory, and does some work on it. The
// instance is killed if ctx ends or a step takes too long. The caller holds one of the engine's slots.
func (e *Engine) use(ctx context.Context, data []byte, limit uint64, work func(*session) error) (err error) {
	s := &session{file: &file{ReadSeeker: bytes.NewReader(data), size: int64(len(data))}, memory: &memory{limit: limit}}
	if s.Pdfium, err = e.instance(ctx, s.memory); err != nil {
		return err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	s.watchdog = time.AfterFunc(maxStepTime, func() { cancel(errSlow) })
	killed := make(chan struct{})
	context.AfterFunc(ctx, func() {
		_ = s.Kill() // It fails only if the instance is already gone.
		close(killed)
	})
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v", cause)
		}
		err = refusal(s.checked(err), context.Cause(ctx))
		s.watchdog.Stop()
		cancel(nil)
		<-killed
		// The library remembers for good the reader of a file that was left open.
		s.file.ReadSeeker = nil
	}()
	if err := s.open(); err != nil {
		return err
	}
	if err := work(s); err != nil {
		return err
	}
	return s.close()
}

func (s *session) open() error {
	opened, err := s.OpenDocument(&requests.OpenDocument{FileReader: s.file, FileReaderSize: s.file.size})
	if err != nil {
		return err
	}
	count, err := s.FPDF_GetPageCount(&requests.FPDF_GetPageCount{Document: opened.Document})
	if err != nil {
		return err
	}
	if s.document, s.pages, s.file.read = opened.Document, count.PageCount, 0; s.pages > layout.MaxPages {
		return layout.TooManyPages()
	}
	return s.checked(nil)
}

func (s *session) close() error {
	_, err := s.FPDF_CloseDocument(&requests.FPDF_CloseDocument{Document: s.document})
	return err
}

// step gives the next page its full time, and the memory that earlier ones took.
func (s *session) step() error {
	if s.watchdog.Reset(maxStepTime); s.file.read < reopenBytes {
		return nil
	}
	if err := s.close(); err != nil {
		return err
	}
	return s.open()
}

// checked returns the outcome of some work, which counts for nothing if memory ran out.
func (s *session) checked(err error) error {
	if s.memory.exhausted.Load() {
		return errExhausted
	}
	return err
}

func (s *session) page(index int) requests.Page {
	return requests.Page{ByIndex: &requests.PageByIndex{Document: s.document, Index: index}}
}

// refusal names the cause of a failure, which is stopped if the work was stopped.
func refusal(err, stopped error) error {
	_, named := errors.AsType[*fault.Error](err)
	switch {
	case err == nil || named:
		return err
	case stopped != nil:
		return stopped
	case errors.Is(err, pdfiumerrors.ErrPassword) || errors.Is(err, pdfiumerrors.ErrSecurity):
		return fault.Invalid("password_protected", "The PDF needs a password; save a copy without one.")
	}
	return layout.Damaged("PDF", err)
}
