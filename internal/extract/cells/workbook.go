package cells

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"assay/internal/extract/amount"
	"assay/internal/extract/layout"
	"assay/internal/extract/period"
	"assay/internal/extract/sheet"
)

// ReadWorkbook adds each visible worksheet to doc as a page, and makes doc.Source: a line to a row, with tabs between cells.
func ReadWorkbook(doc *layout.Document, data []byte) error {
	sheets, err := sheet.Open(data, sheet.Options{Shown: true, MaxBytes: layout.MaxBytes, MaxCells: doc.Limit})
	if err != nil {
		return err
	}
	var builder layout.Builder
	for _, s := range slices.DeleteFunc(sheets, func(s *sheet.Sheet) bool { return s.Hidden }) {
		doc.AddPage(layout.Page{Offset: len(doc.Source), Sheet: s.Name})
		grid, rows := layout.Grid{Loose: true, Sheet: true}, s.Rows()
		for doc.Err() == nil && rows.Next() {
			row, tabs := layout.Row{Line: rows.Line}, 0
			for i := range rows.Cells {
				cell := displayOf(string(rows.Cell(i)), string(rows.Shown(i)))
				if rows.Quoted(i) {
					cell = display{text: strings.Join(strings.Fields(string(rows.Cell(i))), " ")}
				}
				if cell.text == "" {
					continue
				}
				doc.Source = append(doc.Source, strings.Repeat("\t", i-tabs)...)
				from := len(doc.Source)
				doc.Source, tabs = append(doc.Source, cell.text...), i
				if text := builder.Of(doc.Source, from, len(doc.Source)); text.S != "" {
					add(&row, layout.Cell{Text: text, Stored: cell.number, Shift: cell.shift}, i, from, len(doc.Source))
				}
			}
			if doc.Count(len(row.Cells)); len(row.Cells) > 0 {
				grid.Rows, doc.Source = append(grid.Rows, row), append(doc.Source, '\n')
			}
			if len(doc.Source) > layout.MaxBytes {
				return layout.TooLarge()
			}
		}
		if err := rows.Err(); err != nil {
			return err
		}
		doc.AddGrid(grid)
	}
	return nil
}

// display is a cell as a workbook shows it.
type display struct {
	text   string
	number bool
	// shift is the power of ten that its format has divided it by.
	shift int8
}

// shifts are those of formats: none, a percentage's, and one to three commas at the end.
var shifts = [...]int{0, -2, 3, 6, 9}

// displayOf returns a cell as it is shown, but with all the digits and the sign of its stored number.
func displayOf(stored, shown string) display {
	shown = strings.Join(strings.Fields(shown), " ")
	exact, ok := amount.Point.Parse(stored)
	if !ok || strings.Trim(stored, "0123456789.-+Ee") != "" || exact.Dash {
		return display{text: shown}
	}
	seen, ok := amount.Point.Parse(shown)
	if !ok {
		return display{text: cmp.Or(serialDay(stored, shown), shown)}
	}
	value := significant(exact)
	whole, _ := strconv.ParseFloat(value.Digits, 64) // Digits is always a plain decimal.
	rounded, _ := strconv.ParseFloat(seen.Digits, 64)
	at := slices.IndexFunc(shifts[:], func(shift int) bool {
		// A percentage near zero rounds to the same with and without its shift.
		return math.Abs(whole/math.Pow10(shift)-rounded) <= 0.501*math.Pow10(-seen.Places()) && (shift != 0 || rounded != 0 || !seen.Pure)
	})
	if at < 0 {
		return display{text: value.Value(0), number: true}
	}
	d := display{text: shown, number: true, shift: int8(max(shifts[at], 0))}
	// A figure that is shown as zero does not tell how far it was divided.
	if digits := value.Value(-shifts[at]); digits != seen.Value(0) && (rounded != 0 || d.shift == 0) {
		if seen.Dash {
			seen.At, seen.End = 0, len(shown)
		}
		d.text = strings.Trim(shown[:seen.At], "(- ") + digits + strings.TrimRight(strings.ReplaceAll(shown[seen.End:], ")", ""), "- ")
	}
	return d
}

// serialDay returns in ISO 8601 a date that is displayed in digits whose order is in doubt, or with two for its year.
func serialDay(stored, shown string) string {
	serial, err := strconv.ParseFloat(stored, 64)
	if err != nil || serial < 1 || serial > 1e6 || !strings.ContainsAny(shown, "/-") {
		return ""
	}
	// Serials count from 1900, or in old Mac workbooks from 1904. The displayed year tells which.
	for _, epoch := range [...]period.Day{period.SerialEpoch, period.ParseDay("1904-01-01")} {
		if day := (epoch + period.Day(serial)).String(); strings.Contains(shown, day[2:4]) {
			return day
		}
	}
	return ""
}

// significant rounds to the 15 digits that a spreadsheet keeps, which drops the noise of binary fractions.
func significant(a amount.Amount) amount.Amount {
	if len(a.Digits) > 15 {
		n, _ := strconv.ParseFloat(a.Digits, 64) // Digits is always a plain decimal.
		if rounded, ok := amount.Point.Parse(strconv.FormatFloat(n, 'e', 14, 64)); ok {
			a.Digits = rounded.Digits
		}
	}
	return a
}
