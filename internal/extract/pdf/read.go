package pdf

import (
	"bytes"
	"context"
	"errors"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"assay/internal/extract/layout"
)

const (
	// pagesPerInstance is how many pages make another instance worth its start.
	pagesPerInstance = 8
	// maxSharedBytes bounds a file that several instances each hold a copy of.
	maxSharedBytes = 32 << 20
	// tailBytes is how far from its end a whole file has its last marker.
	tailBytes = 4096
)

// Read adds a PDF's pages to doc, and makes doc.Source: a line of text for each printed line, with tabs at wide gaps.
func (e *Engine) Read(ctx context.Context, doc *layout.Document, data []byte) error {
	// PDFium would rebuild what it could of a file cut short, and say nothing of the pages lost.
	if whole := bytes.TrimRight(data, "\x00 \r\n"); !bytes.Contains(whole[max(0, len(whole)-tailBytes):], []byte("%%EOF")) {
		return layout.Damaged("PDF", errors.New("it has no end marker"))
	}
	pages, err := e.readPages(ctx, data)
	for i := 0; i < len(pages) && err == nil; i++ {
		pages[i].addTo(doc)
		pages[i], err = nil, doc.Err()
	}
	return err
}

// readPages shares a file's pages among as many instances as are free.
func (e *Engine) readPages(ctx context.Context, data []byte) (pages []*page, err error) {
	if err := e.acquire(ctx); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, maxFileTime, errSlow)
	defer cancel()
	group, ctx := errgroup.WithContext(ctx)
	var next, size atomic.Int64
	work := func(s *session) error {
		for i := int(next.Add(1)) - 1; i < len(pages); i = int(next.Add(1)) - 1 {
			s.step()
			p, words, err := s.words(i)
			if err != nil {
				return err
			}
			if pages[i] = p.set(words); size.Add(p.size()) > layout.MaxBytes {
				return layout.TooLarge()
			}
		}
		return nil
	}
	group.Go(func() error {
		return e.use(ctx, data, func(s *session) error {
			pages = make([]*page, s.pages)
			for n := 1; n < min(cap(e.slots), s.pages/pagesPerInstance) && len(data) <= maxSharedBytes; n++ {
				select {
				case e.slots <- struct{}{}:
					group.Go(func() error { return e.use(ctx, data, work) })
				default:
				}
			}
			return work(s)
		})
	})
	err = group.Wait()
	return pages, err
}

// size returns about how many bytes a page holds.
func (p *page) size() int64 {
	const perPiece, perBox = 64, 24
	size := len(p.text) + perBox*len(p.boxes)
	for _, line := range p.lines {
		size += perPiece * (1 + len(line.Pieces))
	}
	return int64(size)
}

// addTo adds a page, whose offsets count in its own text, to a document.
func (p *page) addTo(doc *layout.Document) {
	base := len(doc.Source)
	doc.AddPage(layout.Page{Offset: base, Width: p.width, Height: p.height, Unread: p.unread})
	doc.Source = append(append(doc.Source, p.text...), '\n')
	for _, box := range p.boxes {
		box.From, box.To = box.From+int32(base), box.To+int32(base)
		doc.Boxes = append(doc.Boxes, box)
	}
	for _, line := range p.lines {
		for i := range line.Pieces {
			line.Pieces[i].From += base
			line.Pieces[i].To += base
		}
		doc.Count(len(line.Pieces))
	}
	doc.AddLines(p.lines, (*layout.Builder).Write)
}
