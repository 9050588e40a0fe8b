package pricefile

import (
	"bytes"
	"math"
	"slices"
	"strings"

	"assay/internal/engine/series"
	"assay/internal/extract/sheet"
	"assay/internal/platform/fault"
)

// reader reads one part of a table into records.
type reader struct {
	scanned
	table *table
	rows  *sheet.Rows
	// n counts the records filled.
	n int

	known map[string]int32
	key   []byte
	// strayAt is n when the last stray was noted. One stands for all that have no bar between them.
	strayAt int
}

func (t *table) newReader(rows *sheet.Rows, into records) *reader {
	r := &reader{scanned: scanned{records: into}, table: t, rows: rows, known: map[string]int32{}, strayAt: -1}
	if t.oneListing() {
		r.listings, r.skipped = []listing{{symbol: t.groups[0].symbol}}, make([][]Skip, 1)
	}
	return r
}

func (r *reader) run() error {
	plain := r.newPlainReader()
	for {
		if plain != nil {
			if err := plain.run(); err != nil {
				return err
			}
		}
		if !r.rows.Next() {
			return r.rows.Err()
		}
		if err := r.row(); err != nil {
			return err
		}
	}
}

// withClock adds the current row's time of day to its date.
func (r *reader) withClock(stamp sheet.Stamp) (sheet.Stamp, error) {
	if r.table.clock == absent || stamp.Local%series.DaySeconds != 0 {
		return stamp, nil
	}
	cell := r.rows.Cell(r.table.clock)
	clock, ok := sheet.TimeOfDay(cell, r.table.clockSeconds)
	if !ok && !sheet.Missing(cell) {
		return stamp, badLine(r.rows.Line, "%s is not a time of day.", fault.Quote(string(cell)))
	}
	if stamp.Local += clock.Local; clock.Kind > stamp.Kind {
		stamp.Kind, stamp.Offset = clock.Kind, clock.Offset
	}
	return stamp, nil
}

// row reads the current row, whatever it holds.
func (r *reader) row() error {
	t, rows := r.table, r.rows
	stamp, ok := t.dates.Stamp(rows.Cell(t.date))
	if !ok {
		return r.notABar()
	}
	stamp, err := r.withClock(stamp)
	if err != nil {
		return err
	}
	for _, extra := range rows.Cells[min(t.width, len(rows.Cells)):] {
		// A worksheet's cells cannot slip, so a remark beside the table does no harm.
		if len(extra) > 0 && t.sheet.Format == sheet.Delimited {
			return badLine(rows.Line, "it has %d cells where %d are expected. Quote any number that holds the separator.", len(rows.Cells), t.width)
		}
	}
	for g := range t.groups {
		if err := r.bar(stamp, &t.groups[g]); err != nil {
			return err
		}
	}
	return nil
}

// bar reads one symbol's cells of the current row.
func (r *reader) bar(stamp sheet.Stamp, g *group) error {
	owner, err := r.owner(g)
	if err != nil {
		return err
	}
	cutShort := false
	for kept, i := range g.columns {
		if r.values[kept] == nil {
			continue
		}
		cell := r.rows.Cell(i)
		value, ok := r.table.marks[kept].Number(cell)
		if !ok && role(kept) == splitRole {
			value, ok = splitRatio(string(cell), r.table.marks[kept])
		}
		switch {
		case ok:
		case sheet.Missing(cell):
			value, cutShort = math.NaN(), cutShort || i >= len(r.rows.Cells)
		case r.notesAction():
			r.skip(owner, skipAction)
			return nil
		default:
			return badLine(r.rows.Line, "the %s %s is not a number%s.", roleNames[kept], fault.Quote(string(cell)), markRemark(cell))
		}
		r.values[kept][r.n] = value
	}
	if cutShort && r.table.sheet.Format == sheet.Delimited && r.rows.Cell(min(g.columns[openRole], g.columns[closeRole])) != nil {
		return badLine(r.rows.Line, "it has %d cells where %d are expected. The file may be cut short.", len(r.rows.Cells), r.table.width)
	}
	return r.keep(stamp, owner)
}

func markRemark(cell []byte) string {
	if isNumber(string(cell)) {
		return " with the decimal mark of the other rows"
	}
	if digits, inPence := bytes.CutSuffix(cell, []byte("p")); inPence && isNumber(string(digits)) {
		return "; for pence, remove the p and set currency (--currency) to GBX"
	}
	return ""
}

// notesAction reports whether the row is one such as "0.24 Dividend", which some sites put among the bars.
func (r *reader) notesAction() bool {
	numbers, mentioned := 0, false
	for _, cell := range r.rows.Cells {
		lower := strings.ToLower(string(cell))
		mentioned = mentioned || strings.Contains(lower, "dividend") || strings.Contains(lower, "split")
		if isNumber(lower) {
			numbers++
		}
	}
	return mentioned && numbers < 3
}

// owner returns the index of the listing that a group's bar in the current row belongs to.
func (r *reader) owner(g *group) (int32, error) {
	t := r.table
	if r.owners == nil {
		return 0, nil
	}
	symbol, class, currency := r.rows.Cell(t.symbol), r.rows.Cell(t.series), r.rows.Cell(t.currency)
	r.key = append(append(append(r.key[:0], g.symbol...), symbol...), 0)
	r.key = append(append(append(r.key, class...), 0), currency...)
	if owner, ok := r.known[string(r.key)]; ok {
		return owner, nil
	}
	l := listing{symbol: g.symbol, series: symbolFrom(string(class)), currency: string(currency)}
	if t.symbol != absent {
		if l.symbol = symbolFrom(string(symbol)); l.symbol == "" {
			return 0, badLine(r.rows.Line, "the symbol is missing.")
		}
	}
	if slices.Contains(equitySeries, l.series) {
		l.series = ""
	}
	if len(r.listings) == MaxSymbols {
		return 0, tooManySymbols()
	}
	r.known[string(r.key)] = int32(len(r.listings))
	r.listings, r.skipped = append(r.listings, l), append(r.skipped, nil)
	return int32(len(r.listings) - 1), nil
}

// equitySeries are the series between which Indian exchanges move a company's ordinary shares.
var equitySeries = []string{"EQ", "BE", "BZ", "SM", "ST"}

// keep accepts the numbers written at r.n as a bar, if they make one.
func (r *reader) keep(stamp sheet.Stamp, owner int32) error {
	n := r.n
	open, high, low, closing := r.values[openRole][n], r.values[highRole][n], r.values[lowRole][n], r.values[closeRole][n]
	if sound := open > 0 && closing > 0 && low > 0 && high >= low; !sound {
		r.loose = r.looseActions(r.loose, n, owner, stamp)
		return r.unsound(owner, [...]float64{open, high, low, closing})
	}
	r.stamps[n], r.lines[n] = stamp, int32(r.rows.Line)
	if r.owners != nil {
		r.owners[n] = owner
	}
	r.n++
	return nil
}

// unsound skips a row that lacks a price or says there was no trading, and refuses any other whose prices make no bar.
func (r *reader) unsound(owner int32, prices [4]float64) error {
	switch {
	case !slices.ContainsFunc(prices[:], func(p float64) bool { return !math.IsNaN(p) }):
		r.skip(owner, skipNoPrices)
		return nil
	case prices[openRole] == 0 && prices[highRole] == 0 && prices[lowRole] == 0:
		r.skip(owner, skipNoTrades)
		return nil
	}
	for kept, price := range slices.Backward(prices[:]) {
		if err := checkPrice(r.rows.Line, role(kept), price); err != nil {
			return err
		}
	}
	if slices.ContainsFunc(prices[:], math.IsNaN) {
		r.skip(owner, skipPartial)
		return nil
	}
	return badLine(r.rows.Line, "the high, %v, is below the low, %v.", prices[highRole], prices[lowRole])
}

func checkPrice(line int, kept role, price float64) error {
	if price <= 0 {
		return badLine(line, "the %s is %v, and prices must be above zero.", roleNames[kept], price)
	}
	return nil
}

func (r *reader) skip(owner int32, reason string) {
	r.skipped[owner] = addSkip(r.skipped[owner], reason, r.rows.Line)
}

// summaries are the words that head a row of totals.
var summaries = strings.Fields(`total totals grandtotal subtotal sum average avg mean median min max minimum maximum
	highest lowest count summe gesamt mittelwert durchschnitt moyenne totale promedio 合计 合計`)

// notABar deals with a row without a date. One with prices is refused unless it is a total.
func (r *reader) notABar() error {
	t, rows := r.table, r.rows
	if rows.Blank() {
		return nil
	}
	date := string(rows.Cell(t.date))
	// Comments, and the headers of joined files, may stand between bars.
	anywhere := isComment(string(rows.Cells[0])) || (bytes.HasPrefix(rows.Cells[0], []byte("#")) && len(rows.Cells) < t.width) ||
		(date != "" && t.header != nil && strings.EqualFold(date, t.header[t.date]))
	total := slices.ContainsFunc(rows.Cells, func(cell []byte) bool { return slices.Contains(summaries, fold(string(cell))) })
	switch {
	case anywhere:
	case isNumber(string(rows.Cell(t.groups[0].columns[closeRole]))) && !total:
		return badLine(rows.Line, "%s is not a date%s.", fault.Quote(date), t.orderRemark())
	case r.strayAt != r.n:
		r.strays, r.strayAt = append(r.strays, stray{rows.Line, string(bytes.Join(rows.Cells, []byte(", ")))}), r.n
	}
	r.unowned = addSkip(r.unowned, skipNotABar, rows.Line)
	return nil
}

func (t *table) orderRemark() string {
	if t.dates.Order == "" {
		return ""
	}
	return " in the order " + string(t.dates.Order) + " (see date_order)"
}
