package backtest

import (
	"context"
	"slices"

	"assay/internal/engine/formula"
	"assay/internal/engine/series"
	"assay/internal/platform/verb"
	"assay/internal/research/fundamental"
	"assay/internal/research/market"
)

// pinFacts adds to the inputs the facts that the formulas read, as they stand now.
func (s *Service) pinFacts(ctx context.Context, call *verb.Call, in *inputs, needs formula.Needs, p period) error {
	if len(needs.Facts) == 0 {
		return nil
	}
	// The benchmark is among the others, and no formula reads it unless of() names it.
	refs := slices.Clone(in.Universe)
	for name := range needs.Of {
		if i := in.index(market.Symbol(name)); i >= len(in.Universe) {
			refs = append(refs, in.all()[i])
		}
	}
	ref, notes, err := s.parts.Facts.Pin(ctx, call, refs, needs.Facts)
	if err != nil {
		return err
	}
	in.Facts = ref
	pinned, err := s.parts.Facts.Load(ctx, call.Org, ref)
	if err != nil {
		return err
	}
	bars, err := s.parts.Market.LoadAll(ctx, call.Org, refs, needs.Columns|series.Close|series.RawClose, p.AsOf)
	if err != nil {
		return err
	}
	assumed, err := pinned.Attach(ctx, s.parts.Market, call.Org, refs, bars)
	in.Notes = slices.Concat(in.Notes, notes, assumed)
	return err
}

// attachFacts gives each series, in the order of all, its symbol's facts.
func (s *Service) attachFacts(ctx context.Context, org string, in *inputs, bars []*series.Series) error {
	pinned, err := s.parts.Facts.Load(ctx, org, in.Facts)
	if err == nil {
		_, err = pinned.Attach(ctx, s.parts.Market, org, in.all(), bars)
	}
	return err
}

// FactsUsed returns the facts that a backtest's formulas read for a symbol on a day, with their receipts.
func (s *Service) FactsUsed(ctx context.Context, org string, t *Tested, symbol string, day verb.Day) ([]fundamental.Use, error) {
	pinned, err := s.parts.Facts.Load(ctx, org, t.Inputs.Facts)
	return pinned.Used(symbol, day, day), err
}
