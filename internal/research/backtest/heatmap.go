package backtest

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"assay/internal/engine/sweep"
	"assay/internal/platform/dataset"
	"assay/internal/platform/fault"
	"assay/internal/platform/verb"
)

// heatSide is the most rows, and columns, of a heat map.
const heatSide = 20

type heatInput struct {
	runRef
	Across string `json:"across" max:"200" doc:"The parameter of the columns. Default: the grid's first."`
	Down   string `json:"down" max:"200" doc:"The parameter of the rows. Default: the next."`
}

// Span is the values of a parameter that share a row or a column.
type Span struct {
	From float64 `json:"from"`
	To   float64 `json:"to"`
}

// HeatMap is the reply of chart_sweep. A sweep of one parameter has one row, and no Down.
type HeatMap struct {
	Objective string   `json:"objective"`
	Params    []string `json:"params"`
	Across    string   `json:"across"`
	Down      string   `json:"down"`
	Columns   []Span   `json:"columns"`
	Rows      []Span   `json:"rows"`
	// Cells holds the best objective of each row and column, or nil where no trial traded.
	Cells [][]*float64 `json:"cells"`
}

func (s *Service) heatMap(ctx context.Context, call *verb.Call, in heatInput) (out HeatMap, err error) {
	r, err := s.succeeded(ctx, call, in.RunID, sweepKind)
	if err != nil {
		return out, err
	}
	var result SweepResult
	if err := json.Unmarshal(r.Result, &result); err != nil {
		return out, err
	}
	out.Objective = string(result.Objective)
	_, unread := s.sweepDataset(func(c *cells) *dataset.Table {
		err = c.fill(&out, in)
		return nil
	})(ctx, call, in.RunID)
	return out, cmp.Or(unread, err)
}

func (c *cells) fill(m *HeatMap, in heatInput) error {
	for _, axis := range c.Grid {
		m.Params = append(m.Params, axis.Param)
	}
	if len(m.Params) == 0 {
		return nil
	}
	m.Across, m.Down = cmp.Or(in.Across, m.Params[0]), in.Down
	if others := slices.DeleteFunc(slices.Clone(m.Params), func(name string) bool { return name == m.Across }); m.Down == "" || m.Down == m.Across {
		m.Down = append(others, "")[0]
	}
	var columnOf, rowOf func(cell int) int
	var err error
	if m.Columns, columnOf, err = bands(c.Grid, m.Params, m.Across); err != nil {
		return err
	}
	if m.Rows, rowOf, err = bands(c.Grid, m.Params, m.Down); err != nil {
		return err
	}
	for range m.Rows {
		m.Cells = append(m.Cells, make([]*float64, len(m.Columns)))
	}
	metrics := c.metrics(func(cell int) int { return cell })
	objective := metrics[slices.IndexFunc(metrics, func(metric column) bool { return metric.Name == m.Objective })]
	for _, ran := range c.ran {
		cell := int(ran)
		value, _ := objective.cell(cell).(float64)
		if best := &m.Cells[rowOf(cell)][columnOf(cell)]; c.orders(cell) > 0 && (*best == nil || value > **best) {
			*best = defined(value)
		}
	}
	return nil
}

// bands groups a parameter's values, in rising order, and returns the way from a cell to its group.
func bands(grid sweep.Grid, params []string, name string) ([]Span, func(cell int) int, error) {
	axis := slices.Index(params, name)
	switch {
	case name == "":
		return []Span{{}}, func(int) int { return 0 }, nil
	case axis < 0:
		return nil, nil, fault.Invalid("unknown_param", "This sweep did not vary %s. %s", fault.Quote(name), fault.Suggest(name, params))
	}
	values := grid[axis].Values
	sorted := slices.Sorted(slices.Values(values))
	width := (len(sorted) + heatSide - 1) / heatSide
	var spans []Span
	for group := range slices.Chunk(sorted, width) {
		spans = append(spans, Span{group[0], group[len(group)-1]})
	}
	band, stride := make([]int, len(values)), grid[axis+1:].Cells()
	for i, value := range values {
		at, _ := slices.BinarySearch(sorted, value)
		band[i] = at / width
	}
	return spans, func(cell int) int { return band[cell/stride%len(values)] }, nil
}
