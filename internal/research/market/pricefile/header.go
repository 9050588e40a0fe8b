package pricefile

import (
	"slices"
	"strings"

	"assay/internal/platform/fault"
)

// readHeader gives each cell of a row its meaning as a heading. Labels, as in
// "AAPL.Open", are looked for only where plain names do not make a bar.
func readHeader(cells []string) []column {
	columns := make([]column, len(cells))
	for i, cell := range cells {
		columns[i] = column{meaning: meaningOf(cell), index: i}
	}
	if priceRoles(columns) >= 3 {
		return columns
	}
	plain := columns
	for _, labelFirst := range []bool{true, false} {
		labelled := slices.Clone(plain)
		for i := range labelled {
			if labelled[i].role == unknownRole {
				labelled[i].meaning, labelled[i].label = qualified(cells[i], labelFirst)
			}
		}
		if priceRoles(labelled) > priceRoles(columns) && (priceRoles(labelled) >= 3 || priceRoles(plain) == 0) {
			columns = labelled
			labelVolumes(columns, cells, labelFirst)
		}
	}
	return columns
}

// labelVolumes tells "Volume AAPL", whose label some price has too, from "Volume BTC".
func labelVolumes(columns []column, cells []string, labelFirst bool) {
	labels := map[string]bool{}
	for _, c := range columns {
		labels[c.label] = true
	}
	for i, c := range columns {
		if c.role == volumeRole || c.role == otherRole {
			if m, label := qualified(cells[i], labelFirst); label != "" && labels[label] {
				columns[i].meaning, columns[i].label = m, label
			}
		}
	}
}

// priceRoles counts the different prices that columns hold.
func priceRoles(columns []column) int {
	var seen [unknownRole + 1]int
	for _, c := range columns {
		seen[c.role] = 1
	}
	return seen[openRole] + seen[highRole] + seen[lowRole] + seen[closeRole] +
		seen[adjOpenRole] + seen[adjHighRole] + seen[adjLowRole] + seen[adjCloseRole]
}

func isHeader(columns []column) bool {
	prices, closes := priceRoles(columns), ranked(columns, closeRole)
	return prices >= 3 || len(closes) >= 3 ||
		(prices > 0 && best(columns, dateRole) != absent && !slices.ContainsFunc(columns, func(c column) bool { return c.label != "" }))
}

// useHeader lays the table out by its header. The rows above and below it may name each column's symbol.
func (t *table) useHeader(header row, above []row) error {
	header = t.withRowNames(header)
	columns := t.matrix(header)
	if columns == nil {
		columns = readHeader(header.cells)
	} else {
		t.note("Each column was read as the closes of the symbol that heads it.")
	}
	if remark := encodingRemark(header); remark != "" {
		t.note(remark[1:])
	}
	t.header, t.width, t.body = header.cells, len(header.cells), header.after
	rows := sample(t.body)
	for _, i := range ranked(columns, symbolRole) {
		// A number under "name" is a vendor's own key, and no symbol.
		names := func(r row) bool { return r.cell(i) != "" && (fold(header.cells[i]) != "name" || !isNumber(r.cell(i))) }
		if t.symbol == absent && slices.ContainsFunc(rows, names) {
			t.symbol = i
		}
	}
	t.series, t.currency = best(columns, seriesRole), best(columns, currencyRole)
	if err := t.findDates(columns, rows, header.line); err != nil {
		return err
	}
	columns[t.date].role = dateRole
	var neighbours []row
	if len(above) > 0 {
		neighbours = append(neighbours, above[len(above)-1])
	}
	// pandas writes a row for each level of its headings, and then one that names the index.
	for rows := t.body.Clone(); len(neighbours) < 4; {
		r, ok := nextRow(rows)
		if !ok || !isLevel(r, r.cell(t.date)) {
			break
		}
		neighbours, t.body = append(neighbours, r), r.after
	}
	for _, r := range neighbours {
		label(columns, r, r.cell(t.date))
	}
	return t.findGroups(columns, header)
}

// isLevel reports whether a row under the header belongs to it. Its title is its cell among the dates.
func isLevel(r row, title string) bool {
	switch meaningOf(title).role {
	case dateRole, clockRole:
		return !slices.ContainsFunc(r.cells, isNumber)
	case symbolRole:
		return true
	}
	return title == "" && !slices.ContainsFunc(r.cells, isNumber)
}

// repeats reports whether two columns with one label hold the same price under the same name.
func repeats(columns []column) bool {
	seen := map[column]bool{}
	for _, c := range columns {
		if c.index = 0; c.role <= adjCloseRole && seen[c] {
			return true
		}
		seen[c] = true
	}
	return false
}

// label takes the columns' symbols from a row beside the header, if the row is
// titled as symbols or the prices cannot be told apart without it.
func label(columns []column, r row, title string) {
	needed := repeats(columns)
	if !needed && meaningOf(title).role != symbolRole {
		return
	}
	labelled, last := slices.Clone(columns), ""
	for i := range labelled {
		// A merged cell has its text in its first column only.
		if r.cell(i) != "" || !needed {
			last = r.cell(i)
		}
		if labelled[i].role < dateRole {
			if labelled[i].label = last; last == "" {
				return
			}
		}
	}
	if !repeats(labelled) {
		copy(columns, labelled)
	}
}

func (t *table) findGroups(columns []column, header row) error {
	var labels []string
	byLabel := map[string][]column{}
	for _, c := range columns {
		if c.role < dateRole {
			if byLabel[c.label] == nil {
				labels = append(labels, c.label)
			}
			byLabel[c.label] = append(byLabel[c.label], c)
		}
	}
	labels = slices.DeleteFunc(labels, func(label string) bool { return priceRoles(byLabel[label]) == 0 })
	unknown := ranked(columns, unknownRole)
	unknown = slices.DeleteFunc(unknown, func(i int) bool { return header.cells[i] == "" })
	if len(labels) == 0 && len(unknown) == 1 && filled(header.cells) <= 2 {
		// A date and one value, such as an index's level.
		labels, byLabel[""] = []string{""}, []column{{meaning: meaning{role: closeRole}, index: unknown[0]}}
	}
	switch {
	case len(labels) == 0:
		return noColumns(header)
	case repeats(columns), len(labels) > 1 && len(ranked(columns, dateRole)) >= len(labels):
		return badLine(header.line, "the header names a price or the date more than once. Keep one table to a file or sheet.")
	}
	for _, label := range labels {
		own := byLabel[label]
		if len(labels) == 1 && label != "" {
			own = append(own, byLabel[""]...)
		}
		g, err := t.groupOf(own, header, len(unknown))
		if err != nil {
			return err
		}
		// The "USD" of "Close USD" is no symbol; the "AAPL" of "AAPL.Close" or of a row of symbols is.
		if heading := header.cells[g.columns[closeRole]]; len(labels) > 1 || !strings.Contains(heading, label) || strings.ContainsAny(heading, ".'") {
			g.symbol = symbolFrom(label)
		}
		t.groups = append(t.groups, g)
	}
	if len(t.groups) > 1 {
		t.symbol, t.series = absent, absent
	}
	return nil
}

// groupOf picks one symbol's columns. Unknown counts the header's names that mean nothing to us.
func (t *table) groupOf(columns []column, header row, unknown int) (group, error) {
	g := newGroup("")
	for r := range valueRoles {
		g.columns[r] = best(columns, r)
	}
	at := &g.columns
	if at[openRole] == absent && best(columns, adjOpenRole) != absent {
		at[openRole], at[highRole], at[lowRole] = best(columns, adjOpenRole), best(columns, adjHighRole), best(columns, adjLowRole)
		at[closeRole] = absent
	}
	closeOnly := at[openRole] == absent && at[highRole] == absent && at[lowRole] == absent
	if at[closeRole] == absent {
		at[closeRole], at[adjCloseRole], t.adjusted = at[adjCloseRole], absent, true
	}
	// The K of "Volume K" may be a symbol, and then it is no unit.
	if at[volumeRole] != absent && !slices.ContainsFunc(columns, func(c column) bool { return c.index == at[volumeRole] && c.label != "" }) {
		t.volumeScale = volumeScale(header.cell(at[volumeRole]))
	}
	t.adjustedByDefault = fold(header.cell(at[splitRole])) == "stocksplits"
	// Three unknown names beside a close are more likely an open, a high and a low than not.
	// Beside any, a lone C is as likely a ticker as a close.
	if closeOnly && at[closeRole] != absent && unknown < 3 && (unknown == 0 || len(header.cell(at[closeRole])) > 1) {
		at[openRole], at[highRole], at[lowRole] = at[closeRole], at[closeRole], at[closeRole]
		t.note(closeOnlyNote)
	}
	for r := range adjCloseRole {
		if at[r] == absent {
			return g, fault.Invalid("missing_column", "Line %d: none of the columns %s is the %s. "+
				"Head the prices open, high, low and close, give the close alone, or head each close by its ticker in capitals.%s",
				header.line, fault.Quote(strings.Join(header.cells, ", ")), roleNames[r], encodingRemark(header)).With("line", header.line)
		}
	}
	return g, nil
}

const closeOnlyNote = "The file has closes only, so each bar's open, high and low are its close."

func (t *table) note(text string) {
	if !slices.Contains(t.notes, text) {
		t.notes = append(t.notes, text)
	}
}
