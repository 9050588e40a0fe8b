package browse

import (
	"context"

	"assay/internal/documents/library"
	"assay/internal/extract"
	"assay/internal/platform/access"
	"assay/internal/platform/fault"
	"assay/internal/platform/verb"
)

type sourceInput struct {
	FactID     string `json:"fact_id" max:"200" doc:"Show this fact's page, with the fact marked."`
	DocumentID string `json:"document_id" max:"300"`
	Page       int    `json:"page" min:"1"`
	ImageWidth int    `json:"image_width" min:"200" max:"2400" doc:"For a PDF, also draw the page this many pixels wide."`
}

// Source is a page as a person is shown it.
type Source struct {
	Document Summary        `json:"document"`
	Page     int            `json:"page"`
	Fact     *library.Shown `json:"fact,omitempty"`
	Lines    []Line         `json:"lines"`
	// PNG is a PDF's page. Width and Height are the page's in points, the unit of a receipt's box.
	PNG    []byte  `json:"png,omitempty"`
	Width  float32 `json:"width,omitempty"`
	Height float32 `json:"height,omitempty"`
	Unread bool    `json:"unread,omitempty"`
}

// Line is a heading, a paragraph, or a table's row with " | " between its cells. The one that holds the fact is Text, Mark and Rest.
type Line struct {
	Text    string `json:"text"`
	Mark    string `json:"mark,omitempty"`
	Rest    string `json:"rest,omitempty"`
	Heading bool   `json:"heading,omitempty"`
	// Table is the same for the rows of one table, and 0 for other text.
	Table int `json:"table,omitempty"`
}

func (s *Service) sourceVerb() verb.Verb {
	return verb.New(verb.Spec{
		Name: "get_source_page", Title: "Show a source page",
		Summary:    "Give a page of a document as lines of text with a fact marked, and for a PDF as a picture. The console shows it; agents use doc_region.",
		Permission: access.Read, Scope: access.ReadDocuments, NarrowsToDocuments: true,
	}, s.source)
}

func (s *Service) source(ctx context.Context, call *verb.Call, in sourceInput) (out Source, err error) {
	view, err := s.Library.Open(ctx, call, library.Moment{})
	if err != nil {
		return out, err
	}
	reader := view.Reader(call)
	defer reader.Close()
	var f *library.Fact
	if out.Page = max(in.Page, 1); in.FactID != "" {
		if f, err = view.Fact(ctx, in.FactID); err != nil {
			return out, err
		}
		in.DocumentID, out.Page, out.Fact = f.Document.ID, f.Page, new(reader.Show(ctx, f, "", true))
	}
	d, err := view.Readable(in.DocumentID)
	if err != nil {
		return out, err
	}
	if out.Page > len(d.Pages) {
		return out, fault.NotFound("The document has %d pages.", len(d.Pages)).At("page")
	}
	// The trail notes what was shown. A picture of every page viewed would fill it.
	call.Recorded = map[string]any{"document_id": d.ID, "page": out.Page}
	page := d.Pages[out.Page-1]
	out.Document, out.Width, out.Height, out.Unread = summaryOf(call, view, d), page.Width, page.Height, page.Unread
	passages, err := reader.Passages(ctx, d, out.Page)
	if err != nil {
		return out, err
	}
	out.Lines = make([]Line, len(passages))
	for i, p := range passages {
		out.Lines[i] = Line{Text: p.Text, Heading: p.Heading, Table: p.Table}
	}
	if f != nil {
		if i := library.PassageAt(passages, f.Offset); i >= 0 {
			before, mark, after, err := splitPassage(ctx, reader, d, passages[i], f.Offset, f.Offset+f.Length)
			if err != nil {
				return out, err
			}
			if line := &out.Lines[i]; before+mark+after == line.Text {
				line.Text, line.Mark, line.Rest = before, mark, after
			} else {
				line.Text, line.Mark = "", line.Text
			}
		}
	}
	if d.Format != extract.PDF || in.ImageWidth == 0 {
		return out, nil
	}
	original, err := reader.Original(ctx, d)
	if err == nil {
		out.PNG, err = s.Reader.RenderPage(ctx, original, out.Page, in.ImageWidth)
	}
	return out, err
}
