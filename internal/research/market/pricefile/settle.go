package pricefile

import (
	"bytes"
	"cmp"
	"strings"

	"assay/internal/extract/sheet"
	"assay/internal/platform/fault"
)

// settle finds how the table writes its dates and numbers. It reads only as far
// as it must: a later cell that contradicts the result is refused at its line.
func (t *table) settle() error {
	if err := t.settleDates(); err != nil {
		return err
	}
	var prices, volumes []int
	for _, g := range t.groups {
		prices = append(prices, g.columns[:volumeRole]...)
		volumes = append(volumes, g.columns[volumeRole], g.columns[tickVolumeRole])
	}
	mark, err := t.settleMark(prices)
	for r := range t.marks {
		t.marks[r] = mark
	}
	// A volume such as 1.234.567 or 1,234,567 can be at odds with the prices' mark.
	var own sheet.NumberColumn
	rows := t.body.Clone()
	for n := 0; n < sampleRows && rows.Next(); n++ {
		for _, i := range volumes {
			own.Observe(rows.Cell(i), rows.Line)
		}
	}
	t.marks[volumeRole], t.marks[tickVolumeRole] = cmp.Or(own.Mark, mark), cmp.Or(own.Mark, mark)
	return err
}

func (t *table) settleDates() (err error) {
	dates := t.dateColumn()
	for rows := t.body.Clone(); rows.Next() && dates.Observe(rows.Cell(t.date), rows.Line); {
		continue
	}
	// One time with more than four digits shows that all have seconds.
	for rows := t.body.Clone(); t.clock != absent && !t.clockSeconds && rows.Next(); {
		clock := rows.Cell(t.clock)
		if bytes.IndexByte(clock, ':') > 0 {
			break
		}
		t.clockSeconds = len(clock) > 4 && len(bytes.Trim(clock, "0123456789")) == 0
	}
	t.dates, err = dates.Settle()
	return err
}

// settleMark returns the decimal mark of some columns. Where all their cells fit
// either, as 1,234 does, the rest of the file decides.
func (t *table) settleMark(columns []int) (sheet.Mark, error) {
	if t.options.DecimalMark != 0 {
		return t.options.DecimalMark, nil
	}
	// Between commas, a decimal comma would need quotes.
	if t.sheet.Format != sheet.Parquet && t.sheet.Separator == ',' && bytes.IndexByte(t.sheet.Text, '"') < 0 {
		return sheet.Point, nil
	}
	var own, others sheet.NumberColumn
	// Parquet's numbers are written with a point, unless a column's start shows it to be text with commas.
	typed := func() bool { return t.sheet.Format == sheet.Parquet && !strings.Contains(own.Doubt, ",") }
	for rows := t.body.Clone(); own.Mark == 0 && rows.Next(); {
		if rows.Line > maxPreambleRows && typed() {
			break
		}
		for _, i := range columns {
			own.Observe(rows.Cell(i), rows.Line)
		}
		for i, cell := range rows.Cells {
			if i != t.date && i != t.clock && i != t.symbol {
				others.Observe(bytes.TrimSuffix(cell, []byte("%")), rows.Line)
			}
		}
	}
	if typed() {
		return cmp.Or(own.Mark, sheet.Point), nil
	}
	if own.Mark != 0 || own.Doubt == "" {
		return cmp.Or(own.Mark, others.Mark, sheet.Point), nil
	}
	written, semicolons := sheet.Point, t.sheet.Separator == ';'
	if bytes.IndexByte([]byte(own.Doubt), ',') >= 0 {
		written = sheet.Comma
	}
	switch {
	case others.Mark != 0:
		return others.Mark, nil
	case written == sheet.Point && (!semicolons || others.Ungrouped), written == sheet.Comma && semicolons:
		return written, nil
	}
	return 0, fault.Invalid("ambiguous_numbers",
		"Line %d: the mark in %s may part thousands or decimals, and no other row settles which. "+
			"Set decimal_mark (--decimal-mark) to point or comma.", own.DoubtLine, fault.Quote(own.Doubt)).
		At("decimal_mark").With("line", own.DoubtLine)
}
