package browse

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"assay/internal/documents/library"
	"assay/internal/extract"
	"assay/internal/platform/access"
	"assay/internal/platform/fault"
	"assay/internal/platform/verb"
)

const (
	// pieceBytes is how much text one reply holds, and aroundBytes how much of it goes on each side of a receipt.
	pieceBytes, aroundBytes = 9000, 700
	// maxReceiptBytes bounds the source that one receipt covers.
	maxReceiptBytes = 4 << 20
)

// receipt is a library.Receipt whose schema is left to its description.
type receipt struct{ library.Receipt }

// JSONType names the type in schemas.
func (receipt) JSONType() string { return "object" }

// UnmarshalJSON implements json.Unmarshaler.
func (r *receipt) UnmarshalJSON(data []byte) error { return json.Unmarshal(data, &r.Receipt) }

type regionInput struct {
	FactID     string   `json:"fact_id" max:"200"`
	Receipt    *receipt `json:"receipt" doc:"As a fact or a match gave it."`
	DocumentID string   `json:"document_id" max:"300"`
	Page       int      `json:"page" min:"1"`
	Cursor     string   `json:"cursor" max:"200"`
	library.Moment
}

type regionOutput struct {
	DocumentID string `json:"document_id"`
	Name       string `json:"name"`
	Page       int    `json:"page"`
	Pages      int    `json:"pages"`
	// Text is what the receipt's bytes spell, or else a piece of the page or the document.
	Text string `json:"text"`
	// Bytes is the source itself, where markup makes it differ.
	Bytes        string           `json:"bytes,omitempty"`
	Before       string           `json:"before,omitempty"`
	After        string           `json:"after,omitempty"`
	Receipt      *library.Receipt `json:"receipt,omitempty"`
	Fact         *library.Shown   `json:"fact,omitempty"`
	ByteVerified *bool            `json:"byte_verified,omitempty"`
	Truncated    bool             `json:"truncated,omitempty" doc:"The receipt covers more text than fits; read its page."`
	Unread       bool             `json:"unread,omitempty" doc:"The page holds no text, as a scan does."`
	NextCursor   *string          `json:"next_cursor"`
	Notice       string           `json:"notice"`
}

func (s *Service) regionVerb() verb.Verb {
	return verb.New(verb.Spec{
		Name: "region", Title: "Read a document", Tier: verb.Documents,
		Summary:    "Read again the bytes of a fact_id or a receipt, with the text around them; or a page or a whole document, in pieces.",
		Permission: access.Read, Scope: access.ReadDocuments, NarrowsToDocuments: true,
	}, s.region)
}

func (s *Service) region(ctx context.Context, call *verb.Call, in regionInput) (out regionOutput, err error) {
	view, err := s.Library.Open(ctx, call, in.Moment)
	if err != nil {
		return out, err
	}
	reader := view.Reader(call)
	defer reader.Close()
	var d *library.Document
	switch {
	case in.FactID != "":
		f, err := view.Fact(ctx, in.FactID)
		if err != nil {
			return out, err
		}
		out.Fact = new(reader.Show(ctx, f, "", true))
		d, out.Receipt, out.ByteVerified = f.Document, new(f.Receipt()), &out.Fact.ByteVerified
	case in.Receipt != nil:
		if d, err = cited(view, in.Receipt.Receipt); err != nil {
			return out, err
		}
		out.Receipt = &in.Receipt.Receipt
	case in.DocumentID != "":
		if d, err = view.Readable(in.DocumentID); err != nil {
			return out, err
		}
	default:
		return out, fault.Invalid("invalid_arguments", "Give a fact_id, a receipt or a document_id.")
	}
	reader.Quote(d)
	out.DocumentID, out.Name, out.Pages, out.Notice = d.ID, d.Name, len(d.Pages), library.Notice
	if out.Receipt == nil {
		return out, out.readOn(ctx, reader, d, in)
	}
	return out, out.readAround(ctx, reader, d, !view.AsOf.Hides(d.CompleteOn))
}

// cited returns the document that a receipt points into.
func cited(view *library.View, r library.Receipt) (*library.Document, error) {
	d := view.BySHA256(r.SHA256)
	if d == nil {
		return nil, fault.NotFound("No document has the sha256 %s.", fault.Quote(r.SHA256)).At("receipt")
	}
	if r.Offset < 0 || r.Length < 1 || r.Length > min(d.TextBytes-r.Offset, maxReceiptBytes) {
		return nil, fault.Invalid("invalid_receipt", "The receipt must cover from 1 to %d of the document's %d bytes.", maxReceiptBytes, d.TextBytes).At("receipt")
	}
	return view.Readable(d.ID)
}

// readAround reads the receipt's bytes, and if it may, the passages on each side.
func (out *regionOutput) readAround(ctx context.Context, reader *library.Reader, d *library.Document, surroundings bool) error {
	r := out.Receipt
	source, err := reader.Bytes(ctx, d, r.Offset, r.Length)
	if err != nil {
		return err
	}
	whole := extract.Plain(d.Format, source)
	if out.Text = head(whole, pieceBytes); string(source) != whole && len(source) <= aroundBytes {
		out.Bytes = strings.ToValidUTF8(string(source), "\uFFFD")
	}
	out.Truncated, out.Page = len(out.Text) < len(whole), r.Page
	if !surroundings {
		return nil
	}
	var passages []library.Passage
	if out.Page, passages, err = pageAt(ctx, reader, d, *r); err != nil {
		return err
	}
	before, after, err := splitAt(ctx, reader, d, passages, r.Offset, r.Offset+r.Length)
	out.Before, out.After = tail(before, aroundBytes), head(after, aroundBytes)
	return err
}

// pageAt returns the page that holds a receipt, with its passages.
func pageAt(ctx context.Context, reader *library.Reader, d *library.Document, r library.Receipt) (page int, passages []library.Passage, err error) {
	if page = r.Page; page < 1 || page > len(d.Pages) {
		at, _ := slices.BinarySearchFunc(d.Pages, r.Offset+1, func(p library.Page, offset int) int { return p.Offset - offset })
		page = max(at, 1)
	}
	if len(d.Pages) > 0 {
		passages, err = reader.Passages(ctx, d, page)
	}
	return page, passages, err
}

// splitAt returns a page's text before and after some bytes.
func splitAt(ctx context.Context, reader *library.Reader, d *library.Document, passages []library.Passage, from, to int) (before, after string, err error) {
	for _, p := range passages {
		switch end := p.Offset + p.Length; {
		case end <= from:
			before += p.Text + "\n"
		case p.Offset >= to:
			after += "\n" + p.Text
		case p.Offset <= from && to <= end:
			left, _, right, err := splitPassage(ctx, reader, d, p, from, to)
			if err != nil {
				return "", "", err
			}
			before, after = before+left, right+after
		}
	}
	return before, after, nil
}

// splitPassage cuts a passage's text around some of its bytes. Where those spell a number
// that the passage has more than once, the bytes before them say which it is.
func splitPassage(ctx context.Context, reader *library.Reader, d *library.Document, p library.Passage, from, to int) (before, token, after string, err error) {
	source, err := reader.Bytes(ctx, d, p.Offset, to-p.Offset)
	if err != nil || len(source) < to-p.Offset {
		return p.Text, "", "", err
	}
	token = extract.Plain(d.Format, source[from-p.Offset:])
	at := 0
	for skip := strings.Count(extract.Plain(d.Format, source[:from-p.Offset]), token); token != ""; skip-- {
		next := strings.Index(p.Text[at:], token)
		if next < 0 {
			break
		}
		if skip == 0 {
			return p.Text[:at+next], token, p.Text[at+next+len(token):], nil
		}
		at += next + len(token)
	}
	return "", token, "", nil
}

// readOn reads a piece of a page, or of the whole document. The cursor is a page and an offset into its text.
func (out *regionOutput) readOn(ctx context.Context, reader *library.Reader, d *library.Document, in regionInput) error {
	page, last, offset := max(in.Page, 1), in.Page, 0
	if last == 0 {
		last = len(d.Pages)
	}
	if in.Page > len(d.Pages) {
		return fault.NotFound("The document has %d pages.", len(d.Pages)).At("page")
	}
	if _, err := fmt.Sscanf(in.Cursor, "%d.%d", &page, &offset); in.Cursor != "" && (err != nil || page < max(in.Page, 1) || page > last || offset < 0) {
		return fault.Invalid("invalid_cursor", "%s is not a cursor; pass the previous piece's next_cursor.", fault.Quote(in.Cursor)).At("cursor")
	}
	out.Page = page
	for ; page <= last; page, offset = page+1, 0 {
		passages, err := reader.Passages(ctx, d, page)
		if err != nil {
			return err
		}
		var text strings.Builder
		if out.Unread = out.Unread || d.Pages[page-1].Unread; in.Page == 0 && last > 1 {
			fmt.Fprintf(&text, "[page %d]\n", page)
		}
		for _, p := range passages {
			text.WriteString(p.Text + "\n")
		}
		rest := text.String()[min(offset, text.Len()):]
		piece := head(rest, pieceBytes-len(out.Text))
		if out.Text += piece; len(piece) < len(rest) {
			out.NextCursor = new(fmt.Sprintf("%d.%d", page, offset+len(piece)))
			break
		}
	}
	return nil
}

// head returns the start of a text, up to some bytes and in whole characters.
func head(text string, size int) string {
	for size < len(text) && size > 0 && !utf8.RuneStart(text[size]) {
		size--
	}
	return text[:min(size, len(text))]
}

func tail(text string, size int) string {
	return strings.ToValidUTF8(text[max(0, len(text)-size):], "")
}
