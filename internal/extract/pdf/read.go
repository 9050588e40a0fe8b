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
	// tailBytes is how far from its end a whole file has its last marker.
	tailBytes = 4096
)

// Read adds a PDF's pages to doc, and makes doc.Source: a line of text for each printed line, with tabs at wide gaps.
func (e *Engine) Read(ctx context.Context, doc *layout.Document, data []byte) error {
	// PDFium would rebuild what it could of a file cut short, and say nothing of the pages lost.
	if whole := bytes.TrimRight(data, "\x00 \r\n"); !bytes.Contains(whole[max(0, len(whole)-tailBytes):], []byte("%%EOF")) {
		return layout.Damaged("PDF", errors.New("it has no end marker"))
	}
	ctx, cancel := context.WithTimeoutCause(ctx, maxFileTime, errSlow)
	defer cancel()
	r := &reading{engine: e, data: data}
	err := e.withRoom(ctx, func(limit uint64) error { return r.readRest(ctx, limit) })
	for i := 0; i < len(r.pages) && err == nil; i++ {
		r.pages[i].addTo(doc)
		r.pages[i], err = nil, doc.Err()
	}
	return err
}

// reading is a file with the pages that have been read of it.
type reading struct {
	engine *Engine
	data   []byte
	pages  []*page
	size   atomic.Int64
}

// readRest reads the pages that are still missing. With little memory it shares them among as many instances as are free.
func (r *reading) readRest(ctx context.Context, limit uint64) error {
	e := r.engine
	group, ctx := errgroup.WithContext(ctx)
	var next atomic.Int64
	work := func(s *session) (err error) {
		for i := int(next.Add(1)) - 1; i < len(r.pages) && err == nil; i = int(next.Add(1)) - 1 {
			if r.pages[i] == nil {
				err = r.readPage(s, i)
			}
		}
		return err
	}
	group.Go(func() error {
		return e.use(ctx, r.data, limit, func(s *session) error {
			if r.pages == nil {
				r.pages = make([]*page, s.pages)
			}
			for n := 1; limit == smallBytes && n < s.pages/pagesPerInstance && e.slots.TryAcquire(1); n++ {
				group.Go(func() error {
					defer e.slots.Release(1)
					return e.use(ctx, r.data, limit, work)
				})
			}
			return work(s)
		})
	})
	return group.Wait()
}

func (r *reading) readPage(s *session, index int) error {
	if err := s.step(); err != nil {
		return err
	}
	p, words, err := s.words(index)
	if err = s.checked(err); err != nil {
		return err
	}
	if r.pages[index] = p.set(words); r.size.Add(p.size()) > layout.MaxBytes {
		return layout.TooLarge()
	}
	return nil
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
