package curate

import (
	"context"

	"assay/internal/documents/library"
	"assay/internal/documents/vocabulary"
	"assay/internal/platform/access"
	"assay/internal/platform/store"
	"assay/internal/platform/verb"
)

type packInput struct {
	Pack vocabulary.Pack `json:"pack" required:"true"`
}

type packOutput struct {
	Generation string `json:"generation"`
	Name       string `json:"name"`
	Attributes int    `json:"attributes"`
}

func (s *Service) packVerb() verb.Verb {
	about := spec("apply_pack", "Add to the vocabulary", access.ManageCatalogue,
		"Install attributes, aliases and named formulas for the workspace, beside the built-in ones for US GAAP and IFRS. "+
			"They apply at once to the documents already stored. A pack with no attributes removes one of that name.")
	about.NarrowsToDocuments, about.Idempotent = false, true
	return verb.New(about, s.applyPack)
}

func (s *Service) applyPack(ctx context.Context, call *verb.Call, in packInput) (out packOutput, err error) {
	view, err := s.Library.Open(ctx, call, library.Moment{})
	if err != nil {
		return out, err
	}
	if _, faults := view.WithPack(&in.Pack); len(faults) > 0 {
		return out, faults.Err("invalid_pack")
	}
	return verb.Commit(ctx, call, func(tx *store.Tx) (packOutput, error) {
		g, err := library.RecordPack(ctx, tx, call, view, &in.Pack)
		if err != nil {
			return out, err
		}
		return packOutput{Generation: g.ID, Name: in.Pack.Name, Attributes: len(in.Pack.Attributes)}, nil
	})
}
