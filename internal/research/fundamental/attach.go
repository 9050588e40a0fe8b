package fundamental

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"

	"assay/internal/engine/series"
	"assay/internal/platform/verb"
	"assay/internal/research/market"
)

// Pinned is a snapshot of facts. A nil one has none.
type Pinned struct{ *snapshot }

// Load returns the snapshot that a Ref names, or nil for none.
func (s *Service) Load(ctx context.Context, org string, ref *Ref) (*Pinned, error) {
	if ref == nil {
		return nil, nil
	}
	key := [2]string{org, ref.Blob}
	if held, ok := s.snapshots.Get(key); ok {
		return &Pinned{held}, nil
	}
	data, err := s.blobs.Get(ctx, org, ref.Blob)
	if err != nil {
		return nil, err
	}
	taken := new(snapshot)
	if err := json.Unmarshal(data, taken); err != nil {
		return nil, fmt.Errorf("decode facts %s: %w", ref.Blob, err)
	}
	s.snapshots.Add(key, taken)
	return &Pinned{taken}, nil
}

// Attach gives each of some series, in place, the facts of its Ref's symbol. It returns a note on each whose
// figures had to be put on the prices' footing. A Ref without a hash stands for no more than its series.
func (p *Pinned) Attach(ctx context.Context, prices *market.Service, org string, refs []market.Ref, bars []*series.Series) (notes []string, err error) {
	for i := 0; p != nil && i < len(refs); i++ {
		ref, c, whole := refs[i], p.Companies[refs[i].Symbol], bars[i]
		if c == nil || whole.RawClose == nil {
			continue
		}
		// Only the prices around a split show whether they are adjusted for it, and those may come after these.
		if c.Splits != nil && whole.Len() < ref.Count {
			if whole, err = prices.Load(ctx, org, ref, series.Close|series.RawClose, ""); err != nil {
				return nil, err
			}
		}
		whole, assumed := whole.Reconciled(c.Facts, c.Splits)
		part := *bars[i]
		part.Facts, part.Splits, part.HasActions = whole.Facts, whole.Splits, whole.HasActions
		// A note on a later filing would tell of its split.
		if bars[i] = &part; slices.ContainsFunc(assumed, func(r series.Restatement) bool { return part.Len() == whole.Len() || part.Search(r.By) < part.Len() }) {
			notes = append(notes, ref.Symbol+"'s filings show a split that its prices neither record nor drop on, so the prices are taken to be adjusted for it, "+
				"and earlier figures for each share are too. Prices with their splits make this exact.")
		}
	}
	return notes, nil
}

// Use is a value that a call of fact() had from the day after its filing, with the facts that it came from.
type Use struct {
	Symbol string   `json:"symbol"`
	Call   string   `json:"call"`
	After  verb.Day `json:"after"`
	Facts  []Source `json:"facts"`
}

// Used returns the values that formulas could read between two days, either of which may be empty.
// Those of one symbol are returned if it is given.
func (p *Pinned) Used(symbol string, first, last verb.Day) (uses []Use) {
	if p == nil {
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(p.Companies)) {
		c := p.Companies[name]
		for _, key := range slices.Sorted(maps.Keys(c.Facts)) {
			h := c.Facts[key]
			from, to := 0, len(h.Steps)
			if first != "" {
				from = max(0, h.StepOn(first.Start().Unix()))
			}
			if last != "" {
				to = h.StepOn(last.Start().Unix()) + 1
			}
			for i := from; i < to && (symbol == "" || symbol == name); i++ {
				if sources := c.sources(c.Sources[key][i]); len(sources) > 0 {
					uses = append(uses, Use{name, key, verb.Day(series.Day.Append(nil, h.Steps[i].Day, 0)), sources})
				}
			}
		}
	}
	return uses
}
