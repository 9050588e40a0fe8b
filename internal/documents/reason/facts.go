package reason

import (
	"context"
	"slices"
	"strings"

	"assay/internal/documents/exact"
	"assay/internal/documents/library"
	"assay/internal/platform/access"
	"assay/internal/platform/verb"
)

type factsInput struct {
	Question   string     `json:"question" max:"2000" doc:"Such as: Acme and Globex margins in FY2023."`
	Coordinate Coordinate `json:"coordinate" doc:"Any part of an address. It wins over the question."`
	Mode       string     `json:"mode" enum:"enumerate,best" default:"enumerate"`
	OutputMode string     `json:"output_mode" enum:"compact,full" default:"compact" doc:"full adds receipt, scale and available_at."`
	library.Moment
	verb.Page
}

// Enumeration says how many facts there are at a coordinate, so that a caller knows when it has all.
type Enumeration struct {
	Coordinate Coordinate `json:"coordinate"`
	Exist      int        `json:"exist"`
	Delivered  int        `json:"delivered"`
	Truncated  bool       `json:"truncated"`
	Bound      bool       `json:"bound" doc:"False if the question could not be tied to an address."`
}

type factsOutput struct {
	Facts       []library.Shown `json:"facts"`
	Enumeration Enumeration     `json:"enumeration"`
	NextCursor  *string         `json:"next_cursor"`
	// Message says why there are no facts, and Nearest where there are some.
	Message string       `json:"message,omitempty"`
	Nearest []Coordinate `json:"nearest,omitempty"`
	Notes   []string     `json:"notes,omitempty"`
	// Unread lists the first of the UnreadTotal documents in scope that could not be read whole.
	Unread      []library.Unread `json:"unread,omitempty"`
	UnreadTotal int              `json:"unread_total,omitempty"`
	Generation  string           `json:"generation,omitempty"`
	Notice      string           `json:"notice"`
}

func (s *Service) factsVerb() verb.Verb {
	return verb.New(verb.Spec{
		Name: "facts", Title: "Look up facts", Tier: verb.Documents,
		Summary: "Get the figures in documents at an address (entity, attribute, period), each checked against its source bytes. " +
			"enumeration says if you have all. A fact with qualifiers is a segment's, not the company's. Ratios such as gross_margin come with their working.",
		Permission: access.Read, Scope: access.ReadDocuments, NarrowsToDocuments: true,
	}, s.facts)
}

// usualFacts is about as many as fit in a reply.
const usualFacts = 40

func (s *Service) facts(ctx context.Context, call *verb.Call, in factsInput) (out factsOutput, err error) {
	offset, err := in.Offset()
	if err != nil {
		return out, err
	}
	r, err := Open(ctx, s.Library, call, in.Moment, in.Coordinate.DocumentID)
	if err != nil {
		return out, err
	}
	out = factsOutput{Facts: []library.Shown{}, Generation: r.View.Generation, Notice: library.Notice}
	b, err := r.bind(ctx, in.Question, in.Coordinate)
	if err != nil && AsGap(err) == nil {
		return out, err
	}
	out.Enumeration = Enumeration{Coordinate: b.echo, Bound: err == nil}
	out.Unread, out.UnreadTotal = library.UnreadIn(r.View.DocumentsOf(b.query))
	var rows []row
	if err != nil {
		out.Message = err.Error()
	} else if rows, out.Enumeration.Exist, err = r.enumerateEach(ctx, b, in.Mode == "best", offset, in.Size(usualFacts)); err != nil {
		return out, err
	}
	if out.Enumeration.Exist == 0 {
		return out, r.explainNone(ctx, b, &out)
	}

	reader, budget := r.View.Reader(call), verb.PageBytes
	defer reader.Close()
	var notes []string
	for _, row := range rows {
		shown := row.show(ctx, reader, in.OutputMode == "full")
		if in.Limit == 0 {
			encoded, _ := verb.Marshal(shown) // One that cannot be encoded fails with the reply.
			if budget -= len(encoded); budget < 0 && len(out.Facts) > 0 {
				break
			}
		}
		if out.Facts = append(out.Facts, shown); row.address != nil && row.address.Earlier != nil && len(notes) < maxCited {
			for _, f := range append([]*library.Fact{row.address.Best}, row.address.Earlier...) {
				call.Quote(f.Document.ID)
			}
			notes = append(notes, keep(Remarks(printedFigure(Slot{}, row.address)), func(note string) bool { return !slices.Contains(notes, note) })...)
		}
	}
	if len(b.query.Entities) > 1 && len(b.periods) == 1 {
		notes = append(notes, r.comparisonNotes(b, rows, len(rows) == out.Enumeration.Exist)...)
	}
	if b.broad == "debt" {
		notes = append(notes, otherDebt)
	}
	out.Enumeration.Delivered, out.Notes = len(out.Facts), notes
	if in.Mode != "best" || len(out.Facts) < len(rows) || len(rows) == in.Size(usualFacts) {
		out.NextCursor = verb.NextOffset(offset+len(out.Facts), out.Enumeration.Exist)
	}
	out.Enumeration.Truncated = out.NextCursor != nil
	return out, nil
}

// comparisonNotes says which entities' periods do not line up with the first row's, and, given all the rows, which entities have none.
func (r *Reasoner) comparisonNotes(b binding, rows []row, all bool) (notes []string) {
	for _, e := range b.query.Entities[:min(len(b.query.Entities), maxCited)] {
		switch i := slices.IndexFunc(rows, func(w row) bool { return w.entity() == e }); {
		case i >= 0:
			notes = append(notes, misalignment(rows[0].entity(), rows[0].period(), e, rows[i].period()))
		case all && b.periods[0].Calendar:
			notes = append(notes, r.called(e)+" has no fact here. "+byCalendar)
		case all:
			notes = append(notes, r.called(e)+" has no fact here.")
		}
	}
	return keep(notes, func(note string) bool { return note != "" })
}

// row is a stored fact at its address, or a figure that is worked out.
type row struct {
	fact    *library.Fact
	address *library.Address
	figure  *Figure
}

func (w row) show(ctx context.Context, reader *library.Reader, full bool) library.Shown {
	if w.figure == nil {
		return reader.Show(ctx, w.fact, w.address.Mark(w.fact), full)
	}
	f, p := w.figure, w.figure.Period()
	s := library.Shown{
		Entity: library.Nullable(f.Entity.String()), Attribute: f.Metric.Name, Qualifiers: append([]string{}, f.Metric.Within...),
		Period: library.Nullable(p.Label), PeriodStart: library.Nullable(p.Start), PeriodEnd: library.Nullable(p.End),
		Value: exact.String(f.Value), Unit: library.Nullable(f.Unit.String()), Basis: library.Derived,
		Working: strings.Join(f.steps(false), "; "), Inputs: cited(ctx, reader, f.Addresses()),
	}
	s.ByteVerified = !slices.ContainsFunc(s.Inputs, func(in library.Shown) bool { return !in.ByteVerified })
	return s
}
