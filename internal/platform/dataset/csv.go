package dataset

import (
	"encoding/csv"
	"io"
	"strconv"
	"strings"
)

// WriteCSV writes a table with a header. Numbers keep every digit, and text cannot become a formula.
func (t *Table) WriteCSV(w io.Writer) error {
	out := csv.NewWriter(w)
	record := t.names()
	for i, name := range record {
		record[i] = SafeCell(name)
	}
	err := out.Write(record)
	for row := 0; row < t.Rows && err == nil; row++ {
		for column := range record {
			switch cell := t.value(row, column).(type) {
			case float64:
				record[column] = strconv.FormatFloat(cell, 'f', -1, 64)
			case string:
				record[column] = SafeCell(cell)
			default:
				record[column] = ""
			}
		}
		err = out.Write(record)
	}
	out.Flush()
	return out.Error()
}

// SafeCell puts an apostrophe before text that a spreadsheet would run as a formula.
func SafeCell(text string) string {
	if trimmed := strings.TrimLeft(text, " "); trimmed != "" && strings.ContainsRune("=+-@\t\r\n", rune(trimmed[0])) {
		return "'" + text
	}
	return text
}
