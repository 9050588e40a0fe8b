package strategy

import (
	"context"

	"assay/internal/platform/fault"
	"assay/internal/platform/verb"
	"assay/internal/research/strategy/spec"
)

// symbols returns the distinct values of a dataset's symbol column.
func (s *Service) symbols(ctx context.Context, call *verb.Call, datasetID string) ([]string, error) {
	table, err := s.datasets.Open(ctx, call, datasetID)
	if err != nil {
		return nil, err
	}
	column := table.Index("symbol")
	if column < 0 {
		column = table.Index("ticker")
	}
	if column < 0 {
		return nil, fault.Invalid("invalid_spec", "That dataset has no column named symbol or ticker.")
	}
	var symbols []string
	seen := map[string]bool{"": true}
	for row := range table.Rows {
		if symbol, _ := table.Cell(row, column).(string); !seen[symbol] {
			seen[symbol], symbols = true, append(symbols, symbol)
		}
		if len(symbols) > spec.MaxSymbols {
			return nil, fault.Invalid("invalid_spec", "That dataset has more than %d symbols, the limit of a universe.", spec.MaxSymbols)
		}
	}
	if len(symbols) == 0 {
		return nil, fault.Invalid("invalid_spec", "That dataset has no symbols.")
	}
	return symbols, nil
}
