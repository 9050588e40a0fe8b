package extract

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strings"

	"assay/internal/extract/amount"
	"assay/internal/extract/layout"
	"assay/internal/extract/period"
	"assay/internal/extract/sheet"
	"assay/internal/platform/fault"
)

// records describes a table with one record to a row: a company with its figures, or one figure with its label.
type records struct {
	// rows are all of the table's, of which the one at header has the headings. They can be gone through twice.
	rows   iter.Seq[layout.Row]
	header int
	// names and roles are by column, and all is every role.
	names map[int32]*phrase
	roles map[int32]traits
	all   traits
	// figures are the columns that hold figures.
	figures map[int32]bool
	// title and note are from the lines above the headings.
	title   string
	note    scaleNote
	sheet   bool
	mapping Mapping
	// calendar knows only the order in which the dates are written, as each company has a fiscal year of its own.
	calendar period.Calendar
}

// body yields the rows under the headings, until the work must stop.
func (in *inference) body(rec *records) iter.Seq[layout.Row] {
	return func(yield func(layout.Row) bool) {
		n := 0
		for r := range rec.rows {
			if n++; n > rec.header+1 && (in.err() != nil || !yield(r)) {
				return
			}
		}
	}
}

// survey finds the columns of figures, their decimal mark and the order of the dates, and counts the figures.
func (in *inference) survey(rec *records) (count int, err error) {
	// A column that is mostly words holds names, of which some, such as 3M, look like amounts.
	numeric, marks := map[int32]int{}, markVotes{}
	var doubt string
	for r := range in.body(rec) {
		for _, cell := range r.Cells {
			switch role := rec.roles[cell.Left]; {
			case role.any(roleStart | roleEnd | rolePeriod | roleFiled | roleFirstFiled):
				ref := in.dateIn(cell.S)
				if rec.calendar.Observe(ref); ref.Numeric == '?' && ref.Date.Month != ref.Date.Day {
					doubt = cell.S
				}
			case role == roleValue || (role == 0 && !rec.all.any(roleValue)):
				if marks.observe(cell) {
					numeric[cell.Left]++
					count++
				} else if !sheet.Missing([]byte(cell.S)) && role == 0 {
					numeric[cell.Left]--
				}
			}
		}
	}
	if doubt != "" && rec.calendar.Flow(in.dateIn(doubt)).End == 0 {
		return 0, fault.Invalid("ambiguous_dates", "The date %q could have its day or its month first; write the dates as YYYY-MM-DD.", doubt)
	}
	rec.mapping.Layout = Wide
	if rec.all.any(roleValue) {
		rec.mapping.Layout = Long
	}
	if rec.figures == nil {
		rec.figures = map[int32]bool{}
		for _, left := range slices.Sorted(maps.Keys(numeric)) {
			if rec.figures[left] = numeric[left] >= 0 && rec.names[left] != nil; rec.figures[left] && !rec.all.any(roleValue) {
				rec.mapping.Values = append(rec.mapping.Values, rec.names[left].text)
			}
		}
	}
	in.mark, err = in.settle(&marks)
	return count, err
}

// readRecords adds a table of records and its facts.
func (in *inference) readRecords(rec *records) error {
	count, err := in.survey(rec)
	if err != nil {
		return err
	}
	in.findParts(rec)
	before, from, to := len(in.doc.Facts), -1, 0
	in.doc.Facts = slices.Grow(in.doc.Facts, min(count, in.laid.Limit+1))
	for r := range in.body(rec) {
		if to = r.From; from < 0 {
			from = r.From
		}
		record := in.describeRecord(r.Cells, rec)
		for _, cell := range r.Cells {
			if rec.figures[cell.Left] || rec.roles[cell.Left] == roleValue {
				in.readRecord(rec, record, cell, r.Line)
			}
		}
	}
	in.list(Table{Page: in.pageAt(from), Title: rec.title, Unread: len(in.doc.Facts) == before}, from, to)
	if in.used.Layout == ByPeriod {
		in.used = rec.mapping
	}
	return in.err()
}

// readRecord adds the fact in one cell of a record, and the same figure as first published if that was another.
func (in *inference) readRecord(rec *records, record record, cell layout.Cell, line int) {
	f, ok := in.figureIn(&cell)
	// A dash in a row that names nothing stands for no unit.
	if !ok || f.Dash && record.Entity+record.Label == "" && record.dates.Empty() && record.named.Empty() {
		return
	}
	in.doc.Completeness.Numbers++
	name, isValue := rec.names[cell.Left], rec.roles[cell.Left] == roleValue
	fact := record.Fact
	switch {
	case fact.Label == "" && rec.all.any(roleLabel|roleConcept):
		return
	case fact.Label == "" && name.when.HasYear():
		fact.Label = cmp.Or(name.rest, rec.title, name.text)
	case fact.Label == "":
		fact.Label = name.text
	case !isValue && !name.bare():
		fact.Qualifiers = append(slices.Clip(fact.Qualifiers), name.rest)
	}
	label := in.phrase(fact.Label)
	if name.when.HasYear() {
		record.dates, record.named = period.Ref{}, name.when
	}
	p := record.period(rec, label)
	add := func(f figure, filedOn string) {
		fact := fact
		fact.Unit, fact.Scale = in.measureRecord(rec, record, name, label, &f)
		if fact.Table, fact.FiledOn = len(in.doc.Tables)+1, filedOn; rec.sheet {
			fact.Cell = sheet.CellName(int(f.cell.Left), line)
		}
		in.add(fact, f.cell.Text, f.Amount, p)
	}
	first, given := in.figureIn(record.first)
	switch {
	case !isValue || record.firstFiled == "":
	case given && first.Value(0) != f.Value(0):
		add(first, record.firstFiled)
	default:
		fact.FiledOn = record.firstFiled
	}
	add(f, fact.FiledOn)
}

func (in *inference) figureIn(cell *layout.Cell) (f figure, ok bool) {
	if cell == nil {
		return f, false
	}
	mark := in.mark
	if f.cell = cell; cell.Stored {
		mark = amount.Point
	}
	f.Amount, ok = mark.Parse(cell.S)
	return f, ok
}

// measureRecord returns the unit and scale of a record's figure. A currency or a scale that
// its row gives for many figures, or that a heading gives, is only for those that are money.
func (in *inference) measureRecord(rec *records, record record, name, label *phrase, f *figure) (unit string, scale int) {
	q, _ := quantityNamed(label, f)
	if countsHeads(label, f) {
		q = ofOther
	}
	note := record.note.or(name.note).or(label.note).or(rec.note)
	// A unit beside a single figure is that figure's, whatever its label suggests.
	own := rec.all.any(roleValue) && !strings.EqualFold(rec.mapping.Unit, "currency")
	switch unit = record.Unit; {
	case f.Pure:
		return unitPure, f.Scale
	case unit == unitShares:
		return unit, f.scaled(record.note.money.or(note.ofShares()).of)
	case unit == unitPure || strings.Contains(unit, "/"):
		return unit, f.scaled(min(record.note.money.of, 0))
	case unit != "":
		return unit, f.scaled(note.money.of)
	case q != ofEachShare && record.note.currency != "" && (own || q == ofShares && label.traits.any(money)):
		q = ofMoney
	}
	if sign := cmp.Or(f.Currency, note.currency, amount.CurrencyIn(name.text)); sign != "" {
		unit = in.currencyOf(sign, note)
	}
	switch q {
	case ofHundred:
		return unitPure, f.scaled(-2)
	case ofShares:
		return unitShares, f.scaled(note.ofShares().of)
	case ofOther:
		return "", f.scaled(label.note.money.of)
	case ofEachShare:
		if unit != "" && label.traits.any(perShare) {
			unit += "/" + unitShares
		}
		return unit, f.scaled(0)
	}
	return unit, f.scaled(note.money.of)
}
