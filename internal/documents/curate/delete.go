package curate

import (
	"context"
	"errors"

	"assay/internal/documents/library"
	"assay/internal/platform/access"
	"assay/internal/platform/store"
	"assay/internal/platform/verb"
)

type deleteInput struct {
	DocumentID string `json:"document_id" required:"true" max:"300"`
}

type deleteOutput struct {
	// Deleted lists the document, and its other versions under the same external id.
	Deleted    []string `json:"deleted"`
	Facts      int      `json:"facts"`
	Generation string   `json:"generation"`
}

func (s *Service) deleteVerb() verb.Verb {
	about := spec("delete_document", "Erase a document", access.Write,
		"Erase a document for good, with its other versions: bytes, text, index entries, facts and corrections in every generation, "+
			"and the stored replies and attestations that quote it.")
	about.Destructive, about.AllowedWhenFrozen = true, true
	return verb.New(about, s.delete)
}

func (s *Service) delete(ctx context.Context, call *verb.Call, in deleteInput) (out deleteOutput, err error) {
	view, err := s.Library.Open(ctx, call, library.Moment{})
	if err != nil {
		return out, err
	}
	d, err := view.Document(in.DocumentID)
	if err != nil {
		return out, err
	}
	versions := view.Versions(d)
	for _, version := range versions {
		out.Deleted, out.Facts = append(out.Deleted, version.ID), out.Facts+version.Completeness.Facts
	}
	return erasing(ctx, s, call, versions, func(_ *store.Tx, generation string) (deleteOutput, error) {
		out.Generation = generation
		return out, nil
	})
}

// erasing commits a call that erases documents, and then removes their files. If that
// fails, or the process dies first, the call has still succeeded, and a chore finishes it.
func erasing[Out any](ctx context.Context, s *Service, call *verb.Call, documents []*library.Document, rest func(tx *store.Tx, generation string) (Out, error)) (Out, error) {
	for _, d := range documents {
		if err := s.Uploads.Forget(ctx, call.Workspace, d.Sent); err != nil {
			var none Out
			return none, err
		}
	}
	out, err := verb.Commit(ctx, call, func(tx *store.Tx) (none Out, _ error) {
		generation := ""
		for _, d := range documents {
			g, err := library.Erase(ctx, tx, call, d)
			if err != nil {
				return none, err
			}
			generation = g.ID
		}
		return rest(tx, generation)
	})
	return out, errors.Join(err, s.Library.DropErased(context.WithoutCancel(ctx)))
}
