package pricefile

import (
	"slices"
	"strings"
	"unicode"
)

const (
	// maxTickerBytes bounds a heading that can be a ticker.
	maxTickerBytes = 20
	// manyTickers is more headings than any table of one symbol has. Among so many, O, C and LOW are companies.
	manyTickers = 50
	// widestBar is the most that a high is taken to be of its low, in telling a bar from four closes.
	widestBar = 1.2
)

// priceCodes are short headings in capitals that name a price and not a company.
var priceCodes = []string{"NAV", "LTP", "BID", "ASK", "MID", "VOL", "ADJ"}

// isTicker reports whether a heading is written as a symbol is, such as BRK.B, ^GSPC or 7203.T.
func isTicker(heading string) bool {
	return len(heading) <= maxTickerBytes && strings.ContainsFunc(heading, unicode.IsUpper) &&
		!strings.ContainsFunc(heading, func(r rune) bool { return r > unicode.MaxASCII || unicode.IsLower(r) || !inSymbol(r) })
}

// mayHeadMatrix reports whether a row is the header of a matrix, with or without a cell for its dates.
func (t *table) mayHeadMatrix(r row) bool {
	return slices.ContainsFunc(r.cells, isTicker) && t.matrix(t.withRowNames(r)) != nil
}

// matrix returns the columns of a header such as "Date,AAPL,MSFT", which has a
// close for each symbol, and nil for any other row.
func (t *table) matrix(header row) []column {
	if filled(header.cells) < 2 || !slices.ContainsFunc(header.cells, isTicker) {
		return nil
	}
	rows := sample(header.after)
	if len(rows) == 0 {
		return nil
	}
	date := slices.IndexFunc(header.cells, func(cell string) bool { return fold(cell) == "date" })
	if date == absent {
		date, _ = t.firstDate(rows[0])
	}
	// Bars must follow, perhaps after a row of units, or this row is a title above the header.
	next, _ := nextRow(header.after.Clone())
	if date == absent || !t.holdsDates(rows, date) || (next.cell(date) != "" && !t.holdsDates([]row{next}, date)) ||
		priceRoles(readHeader(next.cells)) > 0 {
		return nil
	}
	// Codes above rows of another width are a title too.
	if slices.ContainsFunc(rows, func(r row) bool { return filled(r.cells[min(len(header.cells), len(r.cells)):]) > 0 }) {
		return nil
	}
	columns, plain := make([]column, len(header.cells)), make([]column, 0, len(header.cells))
	for i, cell := range header.cells {
		m := meaningOf(cell)
		switch {
		case i == date:
			columns[i] = column{meaning: meaning{role: dateRole}, index: i}
		case i < date && m.role == symbolRole && len(cell) > 3:
			return nil
		case cell == "" || (i < date && !isTicker(cell) && m.role >= dateRole):
			columns[i] = column{meaning: meaning{role: otherRole}, index: i}
		case !isTicker(cell):
			return nil
		default:
			columns[i], plain = column{meaning: meaning{role: closeRole}, index: i, label: cell}, append(plain, column{meaning: m, index: i})
		}
	}
	if len(plain) < 2 {
		return nil
	}
	unknown := len(ranked(plain, unknownRole))
	named := func(c column) bool {
		cell := header.cells[c.index]
		labelled, _ := qualified(cell, true)
		return (c.role != unknownRole && len(cell) > 3) || slices.Contains(priceCodes, cell) || labelled.role != unknownRole
	}
	if unknown < manyTickers && (2*unknown < len(plain) || priceRoles(plain) >= 3 || slices.ContainsFunc(plain, named) || t.holdsBars(rows, plain[0].index)) {
		return nil
	}
	// A table of many symbols may still name each price, as in AAPL.CLOSE.
	if priceRoles(readHeader(header.cells)) >= 3 && priceRoles(plain) < 3 {
		return nil
	}
	return columns
}

// holdsBars reports whether four columns, from one on, look like an open, high, low and close in every row.
func (t *table) holdsBars(rows []row, from int) bool {
	numbers := t.numbersFrom(rows, from)
	if len(numbers) < 4 {
		return false
	}
	for k := range rows {
		if prices := []float64{numbers[0][k], numbers[1][k], numbers[2][k], numbers[3][k]}; slices.Max(prices) > widestBar*slices.Min(prices) {
			return false
		}
	}
	return slices.ContainsFunc(priceOrders, func(order [4]role) bool { return misfits(numbers, order) == 0 })
}

// withRowNames returns a header with an empty heading put first, if its rows
// start with a name that it has no cell for, as R's write.table and a printed
// data frame have them. The dates must show it: they stand one column after
// their heading, or first where no heading is theirs.
func (t *table) withRowNames(header row) row {
	rows := sample(header.after)
	longer := func(r row) bool { return len(r.cells) == len(header.cells)+1 }
	if len(rows) == 0 || slices.ContainsFunc(rows, func(r row) bool { return !longer(r) }) {
		return header
	}
	shifted := header
	shifted.cells = slices.Concat([]string{""}, header.cells)
	columns := readHeader(header.cells)
	if date := slices.Concat(ranked(columns, dateRole), ranked(columns, clockRole)); len(date) > 0 && len(header.cells[date[0]]) > 1 {
		if !t.holdsDates(rows, date[0]) && t.holdsDates(rows, date[0]+1) {
			return shifted
		}
		return header
	}
	// An empty last cell is a closing separator, and no sign of a name.
	full := slices.ContainsFunc(rows, func(r row) bool { return r.cells[len(header.cells)] != "" })
	if full && header.cells[0] != "" && t.holdsDates(rows, 0) && (columns[0].role < dateRole || t.matrix(shifted) != nil) {
		return shifted
	}
	return header
}
