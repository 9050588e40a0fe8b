package pricefile

import (
	"slices"
	"strings"

	"assay/internal/extract/sheet"
	"assay/internal/platform/fault"
)

// findDates picks the column of dates, by name or else by content, and any column of times beside it.
func (t *table) findDates(columns []column, rows []row, line int) error {
	candidates := slices.Concat(ranked(columns, dateRole), ranked(columns, clockRole))
	if len(candidates) > 0 {
		// If none holds dates, reading the rows will name the first that is wrong.
		t.date = candidates[0]
	} else {
		candidates = unnamedDates(columns, rows)
	}
	candidates = slices.DeleteFunc(candidates, func(i int) bool { return !t.holdsDates(rows, i) })
	if len(candidates) > 0 {
		t.date = candidates[0]
	}
	if t.date == absent {
		return fault.Invalid("missing_column", "Line %d: no column holds dates; head it date.", line).With("line", line)
	}
	for _, i := range ranked(columns, clockRole) {
		if t.clock == absent && i != t.date && holdsTimes(rows, i) {
			t.clock = i
		}
	}
	// Beside a column of days that repeat, a full timestamp tells one symbol's bars apart.
	for _, i := range candidates {
		if t.clock == absent && t.symbol == absent && distinct(rows, i) > distinct(rows, t.date) {
			t.date = i
		}
	}
	heading := strings.ToLower(t.header[t.date] + row{cells: t.header}.cell(t.clock))
	t.utc = strings.Contains(heading, "utc") || strings.Contains(heading, "gmt")
	return nil
}

// unnamedDates returns the columns that may hold dates although no heading says so.
func unnamedDates(columns []column, rows []row) []int {
	var indexes []int
	closing := best(columns, closeRole)
	for _, c := range columns {
		// Under several rows of headings, the dates are headed "Price".
		free := c.role == unknownRole || (c.role == closeRole && c.index != closing)
		// A small number could be a spreadsheet's date, but far from the left it is more likely not.
		small := len(rows) > 0 && isNumber(rows[0].cell(c.index)) && len(rows[0].cell(c.index)) < len("20240131")
		if free && (c.index < 2 || !small) {
			indexes = append(indexes, c.index)
		}
	}
	return indexes
}

func distinct(rows []row, column int) int {
	seen := map[string]bool{}
	for _, r := range rows {
		seen[r.cell(column)] = true
	}
	return len(seen)
}

// holdsTimes reports whether a column has a time of day in most of these rows.
func holdsTimes(rows []row, column int) bool {
	times := 0
	for _, r := range rows {
		if _, ok := sheet.TimeOfDay([]byte(r.cell(column)), true); ok {
			times++
		}
	}
	return 2*times > len(rows)
}
