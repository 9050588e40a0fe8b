package strategy

import (
	"context"

	"assay/internal/platform/fault"
	"assay/internal/platform/verb"
	"assay/internal/research/market"
	"assay/internal/research/strategy/spec"
)

// symbols returns the distinct values of a dataset's symbol column.
func (s *Service) symbols(ctx context.Context, call *verb.Call, datasetID string) ([]string, error) {
	table, err := s.datasets.Open(ctx, call, datasetID)
	if err != nil {
		return nil, err
	}
	if market.SymbolColumn(table) < 0 {
		return nil, fault.Invalid("invalid_spec", "That dataset has no column named symbol or ticker.")
	}
	symbols, _ := market.BySymbol(table)
	if len(symbols) > spec.MaxSymbols {
		return nil, fault.Invalid("invalid_spec", "That dataset has more than %d symbols, the limit of a universe.", spec.MaxSymbols)
	}
	if len(symbols) == 0 {
		return nil, fault.Invalid("invalid_spec", "That dataset has no symbols.")
	}
	return symbols, nil
}
