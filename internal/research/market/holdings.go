package market

import (
	"context"
	"fmt"
	"time"

	"assay/internal/engine/series"
	"assay/internal/platform/dataset"
	"assay/internal/platform/session"
	"assay/internal/platform/store"
	"assay/internal/platform/verb"
)

// describedSeries is more than can fit in session_context.
const describedSeries = 40

// holding is a stored series as a caller may see it. Where as_of hides its end,
// Last is that day and Count is left out.
type holding struct {
	Symbol     string          `json:"symbol"`
	Interval   series.Interval `json:"interval"`
	First      string          `json:"first"`
	Last       string          `json:"last"`
	Count      int             `json:"count,omitempty"`
	Source     string          `json:"source"`
	Adjustment series.Basis    `json:"adjustment"`
	Currency   string          `json:"currency,omitempty"`
}

func dayOf(stamp string) verb.Day { return verb.Day(stamp[:min(len(stamp), len(time.DateOnly))]) }

// firstHidden returns a text that sorts after the time of every bar that the call may see.
func firstHidden(call *verb.Call) string {
	if call.AsOf == "" {
		return "9999"
	}
	return string(call.AsOf.Add(1))
}

// visible returns the series that had begun by the call's as_of.
func (s *Service) visible(ctx context.Context, call *verb.Call, limit int) ([]Ref, error) {
	return queryRefs(ctx, s.db, `first_bar < $2 ORDER BY symbol, bar_interval LIMIT $3`, call.Workspace, firstHidden(call), limit)
}

func (s *Service) holdings(ctx context.Context, call *verb.Call, limit int) ([]holding, error) {
	refs, err := s.visible(ctx, call, limit)
	held := make([]holding, len(refs))
	for i, r := range refs {
		held[i] = holding{r.Symbol, r.Interval, r.First, r.Last, r.Count, r.Source, r.Adjustment, r.Currency}
		if call.AsOf.Hides(dayOf(r.Last)) {
			held[i].Last, held[i].Count = string(call.AsOf), 0
		}
	}
	return held, err
}

// Describe is the session.Part that lists the stored symbols with their ranges.
func (s *Service) Describe(ctx context.Context, call *verb.Call) (map[string]any, error) {
	held, err := s.holdings(ctx, call, describedSeries)
	if err != nil {
		return nil, err
	}
	total, err := store.Get[int](ctx, s.db, `SELECT COUNT(*) FROM series WHERE workspace_id = $1 AND first_bar < $2`, call.Workspace, firstHidden(call))
	if err != nil {
		return nil, fmt.Errorf("count series: %w", err)
	}
	const otherMembers = 100
	held = verb.Fit(held, session.PartBytes-otherMembers)
	part := map[string]any{"symbols": held, "symbol_count": total}
	if len(held) < total {
		part["symbols_dataset_id"] = dataset.ID(DatasetKind, catalogueRef)
	}
	return part, nil
}
