// Package search finds the pages of documents that answer a query, and the documents that meet criteria.
package search

import (
	"context"
	"math"
	"slices"
	"strings"

	"assay/internal/documents/library"
	"assay/internal/documents/reason"
	"assay/internal/platform/access"
	"assay/internal/platform/fault"
	"assay/internal/platform/verb"
)

// Service serves doc_search.
type Service struct {
	Library *library.Library
	// Judge reads free-text criteria. It is nil where no model is configured.
	Judge *Judge
}

type input struct {
	Query      string   `json:"query" max:"2000" doc:"Words or a question. Words in double quotes must all be on the page."`
	Entity     string   `json:"entity" max:"300"`
	DocumentID string   `json:"document_id" max:"300"`
	Period     string   `json:"period" max:"100"`
	Criteria   criteria `json:"criteria" max:"2000" doc:"Such as revenue > 1e9 and net_margin > 10%, evaluated exactly; or free text, if a model is set up."`
	library.Moment
	verb.Page
}

// Match is a place in a document.
type Match struct {
	DocumentID string          `json:"document_id"`
	Name       string          `json:"name"`
	Entity     string          `json:"entity,omitempty"`
	Page       int             `json:"page"`
	Snippet    string          `json:"snippet"`
	Receipt    library.Receipt `json:"receipt"`
	// Period, Working and FactIDs show how structured criteria were met.
	Period  string   `json:"period,omitempty"`
	Working string   `json:"working,omitempty"`
	FactIDs []string `json:"fact_ids,omitempty"`
}

type output struct {
	Matches    []Match `json:"matches"`
	Total      int     `json:"total"`
	NextCursor *string `json:"next_cursor"`
	// Undecided counts the documents for which the criteria could be neither met nor failed.
	Undecided   int              `json:"undecided,omitempty"`
	Unread      []library.Unread `json:"unread,omitempty"`
	UnreadTotal int              `json:"unread_total,omitempty"`
	Generation  string           `json:"generation,omitempty"`
	Notice      string           `json:"notice"`
}

// Verbs returns doc_search.
func (s *Service) Verbs() []verb.Verb {
	return []verb.Verb{verb.New(verb.Spec{
		Name: "search", Title: "Search documents", Tier: verb.Documents,
		Summary:    "Find the pages of documents that answer a query, best first, or the documents that meet criteria. For figures use doc_facts.",
		Permission: access.Read, Scope: access.ReadDocuments, NarrowsToDocuments: true, Fetches: s.Judge != nil,
	}, s.search)}
}

const usualMatches = 10

func (s *Service) search(ctx context.Context, call *verb.Call, in input) (out output, err error) {
	offset, err := in.Offset()
	if err != nil {
		return out, err
	}
	if strings.TrimSpace(in.Query+string(in.Criteria)) == "" {
		return out, fault.Invalid("invalid_arguments", "Give a query or criteria.").At("query")
	}
	when, err := reason.ParseWhen(in.Period)
	if err != nil {
		return out, err
	}
	r, err := reason.Open(ctx, s.Library, call, in.Moment, in.DocumentID)
	if err != nil {
		return out, err
	}
	scope := library.Query{Document: r.Document}
	if in.Entity != "" {
		scope.Entities = append([]*library.Entity{}, r.View.Resolve(in.Entity)...)
	}
	documents := inScope(r.View, scope, when)
	out = output{Matches: []Match{}, Generation: r.View.Generation, Notice: library.Notice}
	out.Unread, out.UnreadTotal = library.UnreadIn(documents)
	reader := r.View.Reader(call)
	defer reader.Close()

	var met []finding
	if in.Criteria != "" {
		if met, out.Undecided, err = s.meeting(ctx, call, r.View, reader, documents, scope.Entities, when, string(in.Criteria)); err != nil {
			return out, err
		}
		documents = slices.DeleteFunc(documents, func(d *library.Document) bool {
			return !slices.ContainsFunc(met, func(f finding) bool { return f.document == d })
		})
	}
	size := in.Size(usualMatches)
	if strings.TrimSpace(in.Query) == "" {
		for _, f := range met[min(offset, len(met)):min(offset+size, len(met))] {
			match, err := f.match(ctx, reader)
			if err != nil {
				return out, err
			}
			out.Matches = append(out.Matches, match)
		}
		out.Total = len(met)
	} else if out.Matches, out.Total, err = find(ctx, r.View, reader, documents, in.Query, offset, size); err != nil {
		return out, err
	}
	if in.Limit == 0 && len(out.Matches) > 0 {
		out.Matches = verb.Fit(out.Matches, verb.PageBytes)
	}
	out.NextCursor = verb.NextOffset(offset+len(out.Matches), out.Total)
	return out, nil
}

// inScope returns the documents of a scope that speak of a period, in the order of their Seq.
func inScope(view *library.View, scope library.Query, when reason.When) []*library.Document {
	return slices.DeleteFunc(slices.Clone(view.DocumentsOf(scope)), func(d *library.Document) bool {
		if scope.Document != nil && scope.Entities != nil && !slices.ContainsFunc(scope.Entities, func(e *library.Entity) bool { return slices.Contains(e.Documents, d) }) {
			return true
		}
		return when.Given() && when.Latest == "" && (when.Label == "" || d.Period != when.Label) && !slices.ContainsFunc(d.Periods, func(p string) bool {
			return p == when.Label || p == when.End || when.Month != "" && strings.HasPrefix(p, when.Month)
		})
	})
}

// find returns some of the ranked pages, and how many there are.
func find(ctx context.Context, view *library.View, reader *library.Reader, documents []*library.Document, text string, offset, size int) ([]Match, int, error) {
	documents = slices.DeleteFunc(slices.Clone(documents), func(d *library.Document) bool { return view.AsOf.Hides(d.CompleteOn) })
	r, err := rank(ctx, view, reader, documents, parseQuery(view, text), min(offset, math.MaxInt32)+size)
	if err != nil {
		return nil, 0, err
	}
	matches := []Match{}
	for _, h := range r.hits[min(offset, len(r.hits)):min(offset+size, len(r.hits))] {
		passages, err := reader.Passages(ctx, h.document, h.page)
		if err != nil {
			return nil, 0, err
		}
		best, _ := r.bestPassage(passages)
		p := passages[best]
		if p.Heading && best+1 < len(passages) {
			// A heading alone says little of what is under it.
			next := passages[best+1]
			p.Text, p.Length = p.Text+" "+next.Text, max(p.Length, next.Offset+next.Length-p.Offset)
		}
		matches = append(matches, newMatch(view, h.document, h.page, p, r.snippet(p.Text)))
		reader.Quote(h.document)
	}
	return matches, r.total, nil
}

func newMatch(view *library.View, d *library.Document, page int, p library.Passage, snippet string) Match {
	m := Match{DocumentID: d.ID, Name: d.Name, Page: page, Snippet: snippet, Receipt: d.Receipt(p.Offset, p.Length, page)}
	if len(d.Subjects) == 1 {
		m.Entity = view.EntityOf(d, 0).String()
	}
	return m
}

// passagesShown is how many passages go with a question that was not answered.
const passagesShown = 3

// Passages is the reason.Passages that searches the reasoner's documents.
func Passages(ctx context.Context, call *verb.Call, r *reason.Reasoner, question string) (any, error) {
	reader := r.View.Reader(call)
	defer reader.Close()
	scope := library.Query{Document: r.Document, Entities: parseQuery(r.View, question).entities}
	matches, _, err := find(ctx, r.View, reader, r.View.DocumentsOf(scope), question, 0, passagesShown)
	return matches, err
}
