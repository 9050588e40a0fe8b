package market

import "assay/internal/platform/dataset"

// SymbolColumn returns a table's column of text named symbol, or else ticker, or -1.
func SymbolColumn(t *dataset.Table) int {
	for _, name := range []string{"symbol", "ticker"} {
		if i := t.Index(name); i >= 0 && t.Columns[i].Type == dataset.Text {
			return i
		}
	}
	return -1
}

// BySymbol groups a table's rows by symbol, in the order of first appearance, and leaves out those
// that have none. A table without a column of symbols is one group with an empty name.
func BySymbol(t *dataset.Table) (symbols []string, rows map[string][]int) {
	column := SymbolColumn(t)
	rows = map[string][]int{}
	for row := range t.Rows {
		var symbol string
		if column >= 0 {
			text, _ := t.Cell(row, column).(string)
			if symbol = Symbol(text); symbol == "" {
				continue
			}
		}
		if rows[symbol] == nil {
			symbols = append(symbols, symbol)
		}
		rows[symbol] = append(rows[symbol], row)
	}
	return symbols, rows
}
