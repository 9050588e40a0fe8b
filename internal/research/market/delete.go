package market

import (
	"context"
	"fmt"
	"slices"

	"assay/internal/engine/series"
	"assay/internal/platform/access"
	"assay/internal/platform/fault"
	"assay/internal/platform/store"
	"assay/internal/platform/verb"
)

type deleteInput struct {
	Symbol   string `json:"symbol" required:"true" max:"200"`
	Interval string `json:"interval" doc:"By default every interval of the symbol."`
}

type deleteOutput struct {
	Symbol  string            `json:"symbol"`
	Deleted []series.Interval `json:"deleted" doc:"The intervals removed."`
}

func (s *Service) deleteVerb() verb.Verb {
	return verb.New(verb.Spec{
		Name: "delete_bars", Title: "Delete prices", Tier: verb.ResearchAdmin,
		Summary:    "Remove a symbol's stored bars and free their storage. Earlier runs keep the versions they used.",
		Permission: access.Write, Writes: true, Destructive: true, AllowedWhenFrozen: true,
	}, s.delete)
}

func (s *Service) delete(ctx context.Context, call *verb.Call, in deleteInput) (deleteOutput, error) {
	ref, err := s.Find(ctx, call, in.Symbol, in.Interval)
	if err != nil {
		return deleteOutput{}, err
	}
	args := store.Args{call.Workspace, ref.Symbol}
	query := `DELETE FROM series WHERE workspace_id = $1 AND symbol = $2`
	if in.Interval != "" {
		query += ` AND bar_interval = ` + args.Add(string(ref.Interval))
	}
	defer s.sweep(ctx, call.Org)
	return verb.Commit(ctx, call, func(tx *store.Tx) (out deleteOutput, err error) {
		if err := lock(ctx, tx, call.Org); err != nil {
			return out, err
		}
		if out.Deleted, err = store.Select[series.Interval](ctx, tx, query+` RETURNING bar_interval`, args...); err != nil {
			return out, fmt.Errorf("delete series: %w", err)
		}
		if len(out.Deleted) == 0 {
			return out, fault.NotFound("Another call has just deleted %s.", ref.Symbol).At("symbol")
		}
		out.Symbol = ref.Symbol
		slices.Sort(out.Deleted)
		return out, release(ctx, tx, call.Workspace)
	})
}
