package pricefile

import (
	"slices"

	"assay/internal/extract/sheet"
)

// plainReader reads the rows whose numbers are as programs write them, which is
// nearly all, in one pass each. It gives what its reader would.
type plainReader struct {
	*reader
	fields  []sheet.Field
	numbers []float64
	moves   []move
}

// move takes a number from its place in a row to its column.
type move struct {
	from int
	to   []float64
}

// newPlainReader returns nil for a table whose rows cannot be plain.
func (r *reader) newPlainReader() *plainReader {
	t := r.table
	if len(t.groups) > 1 || (slices.Contains(t.marks[:], sheet.Comma) && slices.Contains(t.marks[:], sheet.Point)) {
		return nil
	}
	p := &plainReader{reader: r, fields: slices.Repeat([]sheet.Field{sheet.PlainUnused}, t.width), numbers: make([]float64, t.width)}
	for _, i := range []int{t.clock, t.symbol, t.series, t.currency} {
		if i != absent {
			p.fields[i] = sheet.PlainText
		}
	}
	for kept, i := range t.groups[0].columns {
		if i != absent {
			p.fields[i], p.moves = sheet.PlainNumber, append(p.moves, move{i, r.values[kept]})
		}
	}
	// Dates in any form but ISO 8601 are taken as text, and then read by their format.
	p.fields[t.date] = sheet.PlainStamp
	if _, ok := r.rows.Clone().NextPlain(p.fields, t.marks[closeRole], p.numbers); !ok || !t.dates.Written() {
		p.fields[t.date] = sheet.PlainText
	}
	return p
}

// run reads rows for as long as they are plain.
func (p *plainReader) run() (err error) {
	t, rows := p.table, p.rows
	mark, dateIsText := t.marks[closeRole], p.fields[t.date] == sheet.PlainText
	for {
		stamp, ok := rows.NextPlain(p.fields, mark, p.numbers)
		if ok && dateIsText {
			if stamp, ok = t.dates.Stamp(rows.Cells[t.date]); !ok {
				rows.Unread()
			}
		}
		if !ok {
			return nil
		}
		if t.clock != absent {
			if stamp, err = p.withClock(stamp); err != nil {
				return err
			}
		}
		var owner int32
		if p.owners != nil {
			if owner, err = p.owner(&t.groups[0]); err != nil {
				return err
			}
		}
		for _, m := range p.moves {
			m.to[p.n] = p.numbers[m.from]
		}
		if err := p.keep(stamp, owner); err != nil {
			return err
		}
	}
}
