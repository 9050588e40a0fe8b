package curate

import (
	"context"
	"slices"
	"strings"

	"assay/internal/documents/exact"
	"assay/internal/documents/library"
	"assay/internal/extract"
	"assay/internal/platform/access"
	"assay/internal/platform/fault"
	"assay/internal/platform/store"
	"assay/internal/platform/verb"
)

type correctInput struct {
	FactID string `json:"fact_id" required:"true" max:"200"`
	Value  string `json:"value" required:"true" max:"100" doc:"In whole units and with the printed sign, or as 1.25 billion or 5%. The printed value withdraws a correction."`
	Reason string `json:"reason" required:"true" max:"1000"`
}

// Correction is an override that is in force.
type Correction struct {
	FactID        string        `json:"fact_id"`
	Value         string        `json:"value"`
	OriginalValue string        `json:"original_value"`
	Reason        string        `json:"reason"`
	CallerKeyID   string        `json:"caller_key_id"`
	At            store.Time    `json:"at"`
	Generation    string        `json:"generation"`
	Fact          library.Shown `json:"fact"`
}

func correctionOf(ctx context.Context, reader *library.Reader, f *library.Fact, g *library.Generation) Correction {
	shown := reader.Show(ctx, f, "", false)
	c := Correction{FactID: f.ID(), Value: f.Value, OriginalValue: f.Value, Reason: g.Reason, CallerKeyID: g.Caller, At: g.At, Generation: g.ID, Fact: shown}
	if f.Correction != nil {
		c.OriginalValue = f.Original
	}
	return c
}

func (s *Service) correctVerb() verb.Verb {
	return verb.New(spec("correct", "Correct a fact", access.Write,
		"Override a fact's value, with a reason. The original is kept, and the correction carries over to a new version of the document that still prints it."), s.correct)
}

func (s *Service) correct(ctx context.Context, call *verb.Call, in correctInput) (out Correction, err error) {
	amount, ok := extract.ParseAmount(in.Value)
	value, valid := exact.Parse(amount.Value)
	if !ok || !valid {
		return out, fault.Invalid("invalid_arguments", "%s is not a number.", fault.Quote(in.Value)).At("value")
	}
	if strings.TrimSpace(in.Reason) == "" {
		return out, fault.Invalid("invalid_arguments", "Say why.").At("reason")
	}
	view, err := s.Library.Open(ctx, call, library.Moment{})
	if err != nil {
		return out, err
	}
	f, err := view.Fact(ctx, in.FactID)
	if err != nil {
		return out, err
	}
	if f.Document.Replaced != 0 {
		return out, fault.Conflict("document_replaced", "This fact's document has a newer version; correct the fact there.").At("fact_id")
	}
	reader := view.Reader(call)
	defer reader.Close()
	return verb.Commit(ctx, call, func(tx *store.Tx) (Correction, error) {
		g, err := library.Record(ctx, tx, call, library.Corrected,
			library.Change{Documents: []int64{f.Document.Seq}, Fact: f.Key, Value: exact.String(value), Reason: in.Reason})
		if err != nil {
			return out, err
		}
		view.Correct(f, g)
		return correctionOf(ctx, reader, f, g), nil
	})
}

type correctionsOutput struct {
	Corrections []Correction `json:"corrections"`
	Total       int          `json:"total"`
	NextCursor  *string      `json:"next_cursor"`
	Notice      string       `json:"notice"`
}

func (s *Service) correctionsVerb() verb.Verb {
	return verb.New(spec("corrections", "List corrections", access.Read, "List the corrections in force, newest first."), s.corrections)
}

func (s *Service) corrections(ctx context.Context, call *verb.Call, in struct {
	library.Moment
	verb.Page
},
) (out correctionsOutput, err error) {
	view, err := s.Library.Open(ctx, call, in.Moment)
	if err != nil {
		return out, err
	}
	var keys []int64
	for _, g := range view.Corrections() {
		keys = append(keys, g.Fact)
	}
	facts, err := view.ByKeys(ctx, keys)
	if err != nil {
		return out, err
	}
	facts = slices.DeleteFunc(facts, func(f *library.Fact) bool { return f.Correction == nil })
	slices.SortFunc(facts, func(a, b *library.Fact) int { return int(b.Correction.Seq - a.Correction.Seq) })
	reader := view.Reader(call)
	defer reader.Close()
	out.Total, out.Notice = len(facts), library.Notice
	out.Corrections, out.NextCursor, err = window(in.Page, facts, 20, func(f *library.Fact) (Correction, error) {
		return correctionOf(ctx, reader, f, f.Correction), nil
	})
	return out, err
}
