package market

import (
	"context"
	"fmt"
	"math"
	"strconv"
	"strings"

	"assay/internal/platform/dataset"
	"assay/internal/platform/fault"
	"assay/internal/platform/store"
	"assay/internal/platform/verb"
)

// DatasetKind is the kind under which Dataset is registered.
const DatasetKind = "bars"

// catalogueRef names the dataset that lists a workspace's series.
const catalogueRef = "stored"

// barsID names bars from to to-1 of a view. The id holds all that is needed to
// find them again, so handing it out writes nothing.
func barsID(v view, from, to int) string {
	prices := "raw"
	if v.adjusted {
		prices = "adj"
	}
	ref := v.hash + "." + prices + "." + strconv.Itoa(from) + "." + strconv.Itoa(to)
	if v.asOf != "" {
		ref += "." + string(v.asOf)
	}
	return dataset.ID(DatasetKind, ref)
}

func parseBarsRef(ref string) (v view, from, to int, ok bool) {
	parts := append(strings.SplitN(ref, ".", 5), "")
	if len(parts) < 5 || v.asOf.UnmarshalText([]byte(parts[4])) != nil {
		return v, 0, 0, false
	}
	v.hash, v.adjusted = parts[0], parts[1] == "adj"
	from, badFrom := strconv.Atoi(parts[2])
	to, badTo := strconv.Atoi(parts[3])
	return v, from, to, badFrom == nil && badTo == nil && from >= 0 && from <= to
}

// Dataset is the dataset.Source of ranges of bars, and of the list of stored series.
func (s *Service) Dataset(ctx context.Context, call *verb.Call, ref string) (*dataset.Table, error) {
	if ref == catalogueRef {
		return s.catalogue(ctx, call)
	}
	v, from, to, ok := parseBarsRef(ref)
	held, err := store.Get[bool](ctx, s.db,
		`SELECT EXISTS (SELECT 1 FROM series_versions WHERE workspace_id = $1 AND hash = $2)`, call.Workspace, v.hash)
	if err != nil {
		return nil, fmt.Errorf("find series version: %w", err)
	}
	if !ok || !held {
		return nil, fault.NotFound("There is no such dataset of bars in this workspace, or its series has since changed; call market_get_ohlcv for one.").At("dataset_id")
	}
	v.org, v.asOf = call.Org, v.asOf.Earlier(call.AsOf)
	all, err := s.view(ctx, v, barColumns)
	if err != nil {
		return nil, err
	}
	bars := all.Slice(min(from, all.Len()), min(to, all.Len()))
	values := [...][]float64{bars.Open, bars.High, bars.Low, bars.Close, bars.Volume}
	table := &dataset.Table{Columns: []dataset.Column{{Name: "date", Type: dataset.Date}}, Rows: bars.Len()}
	for _, name := range []string{"open", "high", "low", "close", "volume"} {
		table.Columns = append(table.Columns, dataset.Column{Name: name, Type: dataset.Number})
	}
	table.Cell = func(row, column int) any {
		if column == 0 {
			return bars.Date(row)
		}
		return values[column-1][row]
	}
	return table, nil
}

func (s *Service) catalogue(ctx context.Context, call *verb.Call) (*dataset.Table, error) {
	held, err := s.holdings(ctx, call, math.MaxInt32)
	table := &dataset.Table{Rows: len(held), Columns: []dataset.Column{
		{Name: "symbol", Type: dataset.Text}, {Name: "interval", Type: dataset.Text},
		{Name: "first", Type: dataset.Date}, {Name: "last", Type: dataset.Date}, {Name: "count", Type: dataset.Number},
		{Name: "source", Type: dataset.Text}, {Name: "adjustment", Type: dataset.Text}, {Name: "currency", Type: dataset.Text},
	}}
	table.Cell = func(row, column int) any {
		h := held[row]
		cells := [...]any{h.Symbol, string(h.Interval), h.First, h.Last, nil, h.Source, string(h.Adjustment), h.Currency}
		if h.Count > 0 {
			cells[4] = float64(h.Count)
		}
		return cells[column]
	}
	return table, err
}
