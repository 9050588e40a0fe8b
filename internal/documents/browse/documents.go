// Package browse lists documents, and reads their text again.
package browse

import (
	"context"
	"slices"

	"assay/internal/documents/library"
	"assay/internal/extract"
	"assay/internal/platform/access"
	"assay/internal/platform/verb"
)

// Service serves doc_documents, doc_region and the console's view of a source.
type Service struct {
	Library *library.Library
	Reader  *extract.Reader
}

// Verbs returns the service's verbs.
func (s *Service) Verbs() []verb.Verb {
	return []verb.Verb{s.regionVerb(), s.sourceVerb(), verb.New(verb.Spec{
		Name: "documents", Title: "List documents", Tier: verb.Documents,
		Summary:    "List documents, newest first, each with its entity, period and how completely it was read.",
		Permission: access.Read, Scope: access.ReadDocuments, NarrowsToDocuments: true,
	}, s.list)}
}

// Summary describes a document.
type Summary struct {
	DocumentID string         `json:"document_id"`
	Name       string         `json:"name"`
	Format     extract.Format `json:"format"`
	Entity     *string        `json:"entity"`
	// Entities counts them where there are several.
	Entities     int                  `json:"entities,omitempty"`
	Ticker       string               `json:"ticker,omitempty"`
	CIK          string               `json:"cik,omitempty"`
	Form         string               `json:"form,omitempty"`
	Period       *string              `json:"period"`
	PeriodEnd    *string              `json:"period_end"`
	AvailableAt  string               `json:"available_at"`
	ExternalID   string               `json:"external_id,omitempty"`
	Principals   []string             `json:"principals,omitempty" doc:"Not shown to a restricted caller."`
	SHA256       string               `json:"sha256"`
	Facts        int                  `json:"facts"`
	Completeness library.Completeness `json:"completeness"`
}

func summaryOf(call *verb.Call, view *library.View, d *library.Document) Summary {
	s := Summary{
		DocumentID: d.ID, Name: d.Name, Format: d.Format, Form: d.Form, Period: library.Nullable(d.Period), PeriodEnd: library.Nullable(d.PeriodEnd),
		AvailableAt: d.AvailableAt(view.AsOf.Earlier(d.CompleteOn)), ExternalID: d.ExternalID, SHA256: d.SHA256, Facts: d.Completeness.Facts, Completeness: d.Completeness,
	}
	if len(d.Subjects) == 1 {
		e := view.EntityOf(d, 0)
		s.Entity, s.Ticker, s.CIK = library.Nullable(e.String()), e.Ticker, e.CIK
	} else {
		s.Entities = len(d.Subjects)
	}
	if !call.Caller.SeesOnlyDocuments() {
		s.Principals = d.Principals
	}
	return s
}

type listInput struct {
	Entity     string `json:"entity" max:"300"`
	DocumentID string `json:"document_id" max:"300"`
	library.Moment
	verb.Page
}

type listOutput struct {
	Documents  []Summary `json:"documents"`
	Total      int       `json:"total"`
	NextCursor *string   `json:"next_cursor"`
	Generation string    `json:"generation,omitempty"`
	Notice     string    `json:"notice"`
}

func (s *Service) list(ctx context.Context, call *verb.Call, in listInput) (out listOutput, err error) {
	offset, err := in.Offset()
	if err != nil {
		return out, err
	}
	view, err := s.Library.Open(ctx, call, in.Moment)
	if err != nil {
		return out, err
	}
	var q library.Query
	if in.Entity != "" {
		q.Entities = append([]*library.Entity{}, view.Resolve(in.Entity)...)
	}
	if in.DocumentID != "" {
		if q.Document, err = view.Document(in.DocumentID); err != nil {
			return out, err
		}
	}
	all := slices.Clone(view.DocumentsOf(q))
	slices.Reverse(all)
	out = listOutput{Documents: []Summary{}, Total: len(all), Generation: view.Generation, Notice: library.Notice}
	for _, d := range all[min(offset, len(all)):min(offset+in.Size(25), len(all))] {
		out.Documents = append(out.Documents, summaryOf(call, view, d))
	}
	if in.Limit == 0 && len(out.Documents) > 0 {
		out.Documents = verb.Fit(out.Documents, verb.PageBytes)
	}
	for _, d := range out.Documents {
		call.Quotes = append(call.Quotes, d.DocumentID)
	}
	out.NextCursor = verb.NextOffset(offset+len(out.Documents), len(all))
	return out, nil
}

// listedEntities is how many entities session_context names.
const listedEntities = 15

// Describe is the session.Part that says what documents a workspace holds.
func (s *Service) Describe(ctx context.Context, call *verb.Call) (map[string]any, error) {
	if !call.Caller.Has(access.ReadDocuments) {
		return nil, nil
	}
	view, err := s.Library.Open(ctx, call, library.Moment{})
	if err != nil || len(view.Documents) == 0 {
		return nil, err
	}
	names := []string{}
	for _, e := range view.Entities {
		if e.String() != "" && len(names) < listedEntities {
			call.Quote(e.Documents[0].ID)
			names = append(names, head(e.String(), 80))
		}
	}
	return map[string]any{"documents": map[string]any{"count": len(view.Documents), "entity_count": len(view.Entities), "entities": names}}, nil
}
