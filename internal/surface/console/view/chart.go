package view

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"time"
)

// chart is what assets/charts.js draws. Times are seconds since 1970 on the market's own clock.
type chart struct {
	// Format is "number" or "percent".
	Format string   `json:"format"`
	Unit   string   `json:"unit,omitempty"`
	Series []series `json:"series"`
}

type series struct {
	Label string `json:"label"`
	// Style is "line", "area", "buy", "sell", or "open", "high", "low" and "close" in that order for candles.
	Style string `json:"style"`
	// Colour names one of the style sheet's.
	Colour string `json:"colour"`
	Times  any    `json:"times"`
	Values any    `json:"values"`
}

// String returns the chart as JSON, or "" if it has nothing to draw.
func (c chart) String() string {
	c.Series = slices.DeleteFunc(c.Series, func(s series) bool { return s.Times == nil || s.Values == nil })
	encoded, err := json.Marshal(c)
	if err != nil || len(c.Series) == 0 {
		return ""
	}
	return string(encoded)
}

func line(label, style, colour string, points any) series {
	return series{label, style, colour, Object(points)["times"], Object(points)["values"]}
}

// EquityChart draws a reply of chart_run's equity against its benchmark.
func EquityChart(run, currency any) string {
	r := Object(run)
	return chart{"number", Text(currency), []series{line("Benchmark", "line", "muted", r["benchmark"]), line("Strategy", "line", "c0", r["equity"])}}.String()
}

// DrawdownChart draws how far the equity was below its peak.
func DrawdownChart(run any) string {
	return chart{"percent", "", []series{line("Drawdown", "area", "loss", Object(run)["drawdown"])}}.String()
}

// TradesChart draws a symbol's closes with the orders marked at their fills.
func TradesChart(run, currency any) string {
	r := Object(run)
	return chart{"number", Text(currency), []series{
		line("Close", "line", "muted", r["price"]), line("Buy", "buy", "gain", r["buys"]), line("Sell", "sell", "loss", r["sells"]),
	}}.String()
}

// CompareChart draws each run's return since its own start.
func CompareChart(runs []Record) string {
	c := chart{Format: "percent"}
	for i, run := range runs {
		s := line(fmt.Sprintf("%c", 'A'+i), "line", fmt.Sprint("c", i), Object(run["chart"])["equity"])
		values, _ := s.Values.([]any)
		returns := make([]float64, len(values))
		for k, value := range values {
			returns[k] = Number(value)/Number(values[0]) - 1
		}
		s.Values = returns
		c.Series = append(c.Series, s)
	}
	return c.String()
}

var candleParts = []string{"open", "high", "low", "close"}

// CandleChart draws a reply of chart_bars.
func CandleChart(bars any) string {
	r := Object(bars)
	c := chart{Format: "number", Unit: Text(Object(r["series"])["currency"])}
	for _, part := range candleParts {
		c.Series = append(c.Series, series{Label(part), part, "quiet", r["times"], r[part]})
	}
	return c.String()
}

// CurveChart draws a list of dates with the equity on each.
func CurveChart(points, currency any) string {
	times := timesOf(Records(points), "date")
	return chart{"number", Text(currency), []series{{"Equity", "line", "c0", times, columnOf(Records(points), "equity")}}}.String()
}

// DatasetChart draws rows whose dates rise: as candles if they are bars, and else their first column of numbers.
func DatasetChart(page any) string {
	rows, columns := Records(Object(page)["rows"]), Records(Object(page)["columns"])
	times := timesOf(rows, "date")
	if times == nil {
		return ""
	}
	if !slices.ContainsFunc(candleParts, func(part string) bool { return rows[0][part] == nil }) {
		bars := Record{"times": times}
		for _, part := range candleParts {
			bars[part] = columnOf(rows, part)
		}
		return CandleChart(bars)
	}
	// Rows that differ in a text, as orders do in their side, are not points of one line.
	if slices.ContainsFunc(columns, func(c Record) bool {
		return c["type"] == "text" && rows[0][Text(c["name"])] != rows[1][Text(c["name"])]
	}) {
		return ""
	}
	for _, wanted := range []any{"equity", "value", "close", nil} {
		if i := slices.IndexFunc(columns, func(c Record) bool { return c["type"] == "number" && (wanted == nil || c["name"] == wanted) }); i >= 0 {
			name := Text(columns[i]["name"])
			return chart{"number", Text(columns[i]["unit"]), []series{{Label(name), "line", "c0", times, columnOf(rows, name)}}}.String()
		}
	}
	return ""
}

func columnOf(rows []Record, name string) []any {
	values := make([]any, len(rows))
	for i, row := range rows {
		if n := Number(row[name]); !math.IsNaN(n) {
			values[i] = n
		}
	}
	return values
}

// timesOf returns the rows' times on their own clock, or nil unless there are several and they rise.
func timesOf(rows []Record, name string) any {
	var times []int64
	for _, row := range rows {
		text := Text(row[name])
		const layout = "2006-01-02T15:04:05"
		length := min(len(text), len(layout))
		t, err := time.Parse(layout[:length], text[:length])
		if err != nil || length < len(time.DateOnly) || len(times) > 0 && t.Unix() <= times[len(times)-1] {
			return nil
		}
		times = append(times, t.Unix())
	}
	if len(times) < 2 {
		return nil
	}
	return times
}
