package view

import (
	"fmt"
	"math"
	"slices"

	"assay/internal/research/backtest/figure"
)

var groups = []figure.Group{figure.Headline, figure.Risk, figure.Trading, figure.Relative}

// metricGroups returns the report's groups of metrics, the headline first.
func metricGroups() []figure.Group { return groups }

// metric writes one of a set of metrics as the report does.
func metric(name, values any) string {
	known := map[string]float64{Text(name): Number(Object(values)[Text(name)])}
	for _, group := range groups {
		if i := slices.IndexFunc(group.Metrics, func(m figure.Metric) bool { return m.Name == name }); i >= 0 {
			return minus(group.Metrics[i].Of(known))
		}
	}
	return minus(figure.Ratio(known[Text(name)]))
}

// concerns returns the checks of an attestation that did not pass, the failures first.
func concerns(attestation any) (found []Record) {
	for _, status := range []string{"fail", "warn"} {
		for _, check := range Records(Object(attestation)["checks"]) {
			if check["status"] == status {
				found = append(found, check)
			}
		}
	}
	return found
}

// Shaded is a cell of a heat map.
type Shaded struct{ Text, Shade string }

// HeatRow is a row of a heat map under its heading.
type HeatRow struct {
	Heading string
	Cells   []Shaded
}

// HeatMap is a reply of chart_sweep, laid out.
type HeatMap struct {
	Columns []string
	Rows    []HeatRow
}

// shades is the number of classes that run from a heat map's worst cell to its best.
const shades = 8

// Heat shades each cell by where it lies between the worst and the best, so a plateau shows as one and a spike as one.
func Heat(reply any) (m HeatMap) {
	r := Object(reply)
	rows, _ := r["cells"].([]any)
	worst, best := math.Inf(1), math.Inf(-1)
	for _, row := range rows {
		for _, value := range row.([]any) {
			if value != nil {
				worst, best = min(worst, Number(value)), max(best, Number(value))
			}
		}
	}
	for _, span := range Records(r["columns"]) {
		m.Columns = append(m.Columns, spanText(span))
	}
	for i, span := range Records(r["rows"]) {
		row := HeatRow{Heading: spanText(span)}
		for _, value := range rows[i].([]any) {
			cell := Shaded{Text: metric(r["objective"], Record{Text(r["objective"]): value})}
			if value == best {
				cell.Shade = fmt.Sprint("best heat", shades-1)
			} else if value != nil {
				cell.Shade = fmt.Sprint("heat", int((Number(value)-worst)/(best-worst)*shades))
			}
			row.Cells = append(row.Cells, cell)
		}
		m.Rows = append(m.Rows, row)
	}
	return m
}

func spanText(span Record) string {
	if span["from"] == span["to"] {
		return Text(span["from"])
	}
	return Text(span["from"]) + "–" + Text(span["to"])
}
