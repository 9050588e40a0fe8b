package backtest

import (
	"math"
	"strconv"
	"strings"

	"assay/internal/platform/dataset"
	"assay/internal/research/backtest/bundle"
)

// The kinds of dataset that a run has.
const (
	equityKind    = "equity"
	ordersKind    = "orders"
	positionsKind = "positions"
)

// tables makes each kind of dataset. The bundle's CSV files are the same tables.
var tables = map[string]func(*account) *dataset.Table{
	equityKind:    (*account).equityTable,
	ordersKind:    (*account).ordersTable,
	positionsKind: (*account).positionsTable,
}

// column is a column of a table, with the way to its cells.
type column struct {
	dataset.Column
	cell func(row int) any
}

func table(rows int, columns ...column) *dataset.Table {
	t := &dataset.Table{Rows: rows, Cell: func(row, i int) any { return columns[i].cell(row) }}
	for _, c := range columns {
		t.Columns = append(t.Columns, c.Column)
	}
	return t
}

func text(name string, cell func(row int) string) column {
	return column{dataset.Column{Name: name, Type: dataset.Text}, func(row int) any { return cell(row) }}
}

func number(name, unit string, cell func(row int) float64) column {
	return column{dataset.Column{Name: name, Type: dataset.Number, Unit: unit}, func(row int) any { return cell(row) }}
}

func (a *account) date(bar func(row int) int) column {
	return column{dataset.Column{Name: "date", Type: dataset.Date}, func(row int) any { return a.ledger.Dates.Date(bar(row)) }}
}

func (a *account) equityTable() *dataset.Table {
	l, money := a.ledger, a.result.Currency
	return table(len(l.Equity),
		a.date(func(i int) int { return i }),
		number("cash", money, func(i int) float64 { return l.Cash[i] }),
		number("equity", money, func(i int) float64 { return l.Equity[i] }))
}

func (a *account) ordersTable() *dataset.Table {
	orders, money := a.orders, a.result.Currency
	return table(len(orders),
		a.date(func(i int) int { return int(orders[i].Bar) }),
		text("symbol", func(i int) string { return a.ledger.Symbols[orders[i].Symbol] }),
		text("side", func(i int) string { return orders[i].Side.String() }),
		number("shares", "", func(i int) float64 { return orders[i].Shares }),
		number("price", money, func(i int) float64 { return orders[i].Price }),
		number("fee", money, func(i int) float64 { return orders[i].Fee }),
		text("reason", func(i int) string { return orders[i].Reason.String() }))
}

func (a *account) positionsTable() *dataset.Table {
	held, money := a.positions(), a.result.Currency
	value := func(i int) float64 { return held[i].Shares * held[i].Close }
	return table(len(held),
		a.date(func(i int) int { return held[i].Bar }),
		text("symbol", func(i int) string { return a.ledger.Symbols[held[i].Symbol] }),
		number("shares", "", func(i int) float64 { return held[i].Shares }),
		number("close", money, func(i int) float64 { return held[i].Close }),
		number("value", money, value),
		number("weight", "", func(i int) float64 {
			if equity := a.ledger.Equity[held[i].Bar]; equity > 0 {
				return value(i) / equity
			}
			return math.NaN()
		}))
}

// csvFile presents a table as a file whose lines can be made one at a time.
// Numbers keep every digit, and text cannot become a spreadsheet's formula.
func csvFile(name string, t *dataset.Table) bundle.File {
	return bundle.File{Name: name, Lines: 1 + t.Rows, Append: func(dst []byte, line int) []byte {
		for i, c := range t.Columns {
			if i > 0 {
				dst = append(dst, ',')
			}
			if line == 0 {
				dst = append(dst, c.Name...)
				continue
			}
			switch cell := t.Cell(line-1, i).(type) {
			case float64:
				if !math.IsNaN(cell) {
					dst = strconv.AppendFloat(dst, cell, 'f', -1, 64)
				}
			case string:
				// A semicolon or a tab separates cells in some spreadsheets.
				if cell = dataset.SafeCell(cell); c.Type == dataset.Text && strings.ContainsAny(cell, "\",;\t\r\n") {
					cell = `"` + strings.ReplaceAll(cell, `"`, `""`) + `"`
				}
				dst = append(dst, cell...)
			}
		}
		return append(dst, '\n')
	}}
}
