package backtest

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"

	"assay/internal/engine/sweep"
	"assay/internal/platform/dataset"
	"assay/internal/platform/verb"
)

// The kinds of dataset that a sweep has.
const (
	trialsKind = "trials"
	foldsKind  = "folds"
)

// cells is a sweep's outcome, read in place from its stored form: a line of JSON
// with the exported fields, and then a record for each cell in the grid's order.
// Parameters, total return and Calmar ratio follow from the rest, and are not stored.
type cells struct {
	Grid     sweep.Grid `json:"grid"`
	Cash     float64    `json:"cash"`
	Currency string     `json:"currency"`
	Folds    []Fold     `json:"folds"`

	encoded, records []byte
	// ran numbers the cells that were not skipped. It is set when they are read back.
	ran []int32
}

// A record holds these figures in 8 bytes each and then the count of orders in 4,
// all little-endian. The count is -1 for a cell that was skipped.
const (
	finalEquity = iota
	annualReturn
	annualVolatility
	sharpe
	sortino
	maxDrawdown
	fees
	figureCount

	recordBytes = 8*figureCount + 4
)

func newCells(grid sweep.Grid, swept *sweep.Result, cash float64, currency string) (*cells, error) {
	c := &cells{Grid: grid, Cash: cash, Currency: currency}
	if swept.WalkForward != nil {
		for _, f := range swept.WalkForward.Folds {
			fold := Fold{From: f.From, To: f.To, InSample: brief(f.InSample), OutOfSample: brief(f.OutOfSample)}
			if f.Cell >= 0 {
				fold.Params = grid.Params(f.Cell)
			}
			c.Folds = append(c.Folds, fold)
		}
	}
	header, err := json.Marshal(c)
	if err != nil {
		return nil, fmt.Errorf("encode a sweep: %w", err)
	}
	data := append(slices.Grow(header, 1+recordBytes*len(swept.Cells)), '\n')
	for i := range swept.Cells {
		cell := &swept.Cells[i]
		for _, value := range [figureCount]float64{
			cell.FinalEquity, cell.AnnualReturn, cell.AnnualVolatility, cell.Sharpe, cell.Sortino, cell.MaxDrawdown, cell.Fees,
		} {
			if math.IsNaN(value) {
				value = math.NaN() // Processors differ in the bits of the NaN that they make.
			}
			data = binary.LittleEndian.AppendUint64(data, math.Float64bits(value))
		}
		orders := int32(cell.Orders)
		if cell.Skipped {
			orders = -1
		}
		data = binary.LittleEndian.AppendUint32(data, uint32(orders))
	}
	c.encoded, c.records = data, data[len(header)+1:]
	return c, nil
}

func decodeCells(data []byte) (*cells, error) {
	header, records, _ := bytes.Cut(data, []byte{'\n'})
	c := &cells{records: records}
	if err := json.Unmarshal(header, c); err != nil || len(records) != recordBytes*c.Grid.Cells() {
		return nil, fmt.Errorf("stored cells of %d bytes have an unknown layout", len(data))
	}
	for cell := range c.Grid.Cells() {
		if c.orders(cell) >= 0 {
			c.ran = append(c.ran, int32(cell))
		}
	}
	return c, nil
}

func (c *cells) figure(cell, which int) float64 {
	return math.Float64frombits(binary.LittleEndian.Uint64(c.records[cell*recordBytes+8*which:]))
}

func (c *cells) orders(cell int) float64 {
	return float64(int32(binary.LittleEndian.Uint32(c.records[cell*recordBytes+8*figureCount:])))
}

// metrics returns a column for each of a trial's metrics, given the cell of each row.
func (c *cells) metrics(cell func(row int) int) []column {
	stored := func(name, unit string, which int) column {
		return number(name, unit, func(row int) float64 { return c.figure(cell(row), which) })
	}
	return []column{
		stored("sharpe", "", sharpe),
		stored("sortino", "", sortino),
		number("calmar", "", func(row int) float64 { return c.figure(cell(row), annualReturn) / -c.figure(cell(row), maxDrawdown) }),
		number("total_return", "", func(row int) float64 { return c.figure(cell(row), finalEquity)/c.Cash - 1 }),
		stored("annual_return", "", annualReturn),
		stored("annual_volatility", "", annualVolatility),
		stored("max_drawdown", "", maxDrawdown),
		stored("final_equity", c.Currency, finalEquity),
		number("orders", "", func(row int) float64 { return c.orders(cell(row)) }),
		stored("fees", c.Currency, fees),
	}
}

func (c *cells) trial(cell int) Trial {
	t := Trial{Params: c.Grid.Params(cell), Metrics: map[string]*float64{}}
	for _, m := range c.metrics(func(int) int { return cell }) {
		value, _ := m.cell(0).(float64)
		t.Metrics[m.Name] = defined(value)
	}
	return t
}

// withParams puts a column for each parameter before the others. One whose name
// is taken, in any case, is renamed.
func (c *cells) withParams(others []column, value func(row, axis int) float64) []column {
	for i, axis := range slices.Backward(c.Grid) {
		name := axis.Param
		for slices.ContainsFunc(others, func(other column) bool { return strings.EqualFold(other.Name, name) }) {
			name = "param_" + name
		}
		others = slices.Insert(others, 0, number(name, "", func(row int) float64 { return value(row, i) }))
	}
	return others
}

func (c *cells) trialsTable() *dataset.Table {
	cell := func(row int) int { return int(c.ran[row]) }
	return table(len(c.ran), c.withParams(c.metrics(cell), func(row, axis int) float64 {
		values := c.Grid[axis].Values
		return values[cell(row)/c.Grid[axis+1:].Cells()%len(values)]
	})...)
}

func (c *cells) foldsTable() *dataset.Table {
	columns := []column{
		{dataset.Column{Name: "from", Type: dataset.Date}, func(row int) any { return c.Folds[row].From }},
		{dataset.Column{Name: "to", Type: dataset.Date}, func(row int) any { return c.Folds[row].To }},
	}
	for i, name := range []string{"in_sample_sharpe", "sharpe", "total_return", "annual_return", "max_drawdown"} {
		columns = append(columns, column{dataset.Column{Name: name, Type: dataset.Number}, func(row int) any {
			in, out := c.Folds[row].InSample, c.Folds[row].OutOfSample
			if value := []*float64{in.Sharpe, out.Sharpe, out.TotalReturn, out.AnnualReturn, out.MaxDrawdown}[i]; value != nil {
				return *value
			}
			return nil
		}})
	}
	return table(len(c.Folds), c.withParams(columns, func(row, axis int) float64 {
		if value, chosen := c.Folds[row].Params[c.Grid[axis].Param]; chosen {
			return value
		}
		return math.NaN()
	})...)
}

// sweepDataset serves one of a sweep's tables to those who may see its run.
func (s *Service) sweepDataset(view func(*cells) *dataset.Table) dataset.Source {
	return func(ctx context.Context, call *verb.Call, runID string) (*dataset.Table, error) {
		if _, err := s.succeeded(ctx, call, runID, sweepKind); err != nil {
			return nil, err
		}
		if c, ok := s.cells.Get(runID); ok {
			return view(c), nil
		}
		var (
			hash string
			data []byte
		)
		err := s.parts.DB.QueryRow(ctx, `SELECT cells_hash, cells FROM sweeps WHERE run_id = $1`, runID).Scan(&hash, &data)
		if err == nil {
			data, err = s.fetch(ctx, call.Org, hash, data)
		}
		if err != nil {
			return nil, fmt.Errorf("read the cells of %s: %w", runID, err)
		}
		c, err := decodeCells(data)
		if err != nil {
			return nil, err
		}
		s.cells.Add(runID, c)
		return view(c), nil
	}
}
