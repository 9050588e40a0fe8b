package curate

import (
	"cmp"
	"context"
	"slices"

	"assay/internal/documents/library"
	"assay/internal/platform/access"
	"assay/internal/platform/store"
	"assay/internal/platform/verb"
)

type generation struct {
	Generation  string       `json:"generation"`
	At          store.Time   `json:"at"`
	CallerKeyID string       `json:"caller_key_id"`
	Change      library.Kind `json:"change" enum:"ingested,deleted,access_changed,corrected,resolved,entities_merged,pack_applied"`
	DocumentIDs []string     `json:"document_ids,omitempty"`
	// Name is that of the document or the pack.
	Name   string `json:"name,omitempty"`
	Reason string `json:"reason,omitempty"`
}

type generationsOutput struct {
	Generations []generation `json:"generations"`
	Total       int          `json:"total"`
	NextCursor  *string      `json:"next_cursor"`
}

func (s *Service) generationsVerb() verb.Verb {
	return verb.New(spec("generations", "List generations", access.Read,
		"List the changes to the workspace's documents, newest first. A reading verb takes any one's id as generation."), s.generations)
}

func (s *Service) generations(ctx context.Context, call *verb.Call, in struct {
	library.Moment
	verb.Page
},
) (out generationsOutput, err error) {
	view, err := s.Library.Open(ctx, call, in.Moment)
	if err != nil {
		return out, err
	}
	all := slices.Clone(view.Generations)
	slices.Reverse(all)
	out.Total = len(all)
	out.Generations, out.NextCursor, err = window(in.Page, all, 50, func(g *library.Generation) (generation, error) {
		shown := generation{Generation: g.ID, At: g.At, CallerKeyID: g.Caller, Change: g.Kind, Reason: g.Reason}
		for _, seq := range g.Documents {
			d := view.Known(seq)
			if shown.DocumentIDs, shown.Name = append(shown.DocumentIDs, d.ID), cmp.Or(shown.Name, d.Name); d.Erased != 0 {
				shown.Reason = ""
			} else {
				call.Quote(d.ID)
			}
		}
		if g.Pack != nil {
			shown.Name = g.Pack.Name
		}
		return shown, nil
	})
	return out, err
}
