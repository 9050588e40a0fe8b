package pricefile

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"assay/internal/engine/series"
	"assay/internal/extract/sheet"
	"assay/internal/platform/fault"
)

// MaxActions bounds the rows of a file of actions.
const MaxActions = 1_000_000

// Actions are the splits and dividends in a file, oldest first, by symbol. A
// file without a column of symbols has them all under "".
type Actions map[string][]series.Action

// actionTable says where in a sheet the actions are: a kind and a value, or a column for each kind.
type actionTable struct {
	*table
	kind, value, dividend, split int
}

var (
	kindHeadings  = strings.Fields("type action actiontype event kind typ art")
	valueHeadings = strings.Fields("value amount cashamount ratio factor wert betrag")
)

// ReadActions reads a file of date, type and value, or of dates with a column of
// dividends, of splits or of each. Exact repeats are dropped, and different
// dividends of one day are summed.
func ReadActions(data []byte, options Options) (Actions, error) {
	sheets, err := sheet.Open(data, sheet.Options{})
	if err != nil {
		return nil, err
	}
	for _, s := range sheets {
		if t, ok := findActions(s, options); ok && !s.Hidden {
			return t.read()
		}
	}
	return nil, fault.Invalid("invalid_actions",
		"No actions were found. Give the columns date, type (split or dividend) and value, as in 2020-08-31,split,4.")
}

func findActions(s *sheet.Sheet, options Options) (actionTable, bool) {
	t := actionTable{table: newTable(s, options), dividend: absent, split: absent}
	rows := s.Rows()
	for range maxPreambleRows {
		t.body = rows.Clone()
		r, ok := nextRow(rows)
		if !ok {
			break
		}
		if date, _ := t.firstDate(r); date == 0 && kindOf(r.cell(1)) != 0 {
			t.date, t.kind, t.value, t.width = 0, 1, 2, len(r.cells)
			return t, true
		}
		headed := func(names []string) int {
			return slices.IndexFunc(r.cells, func(cell string) bool { return slices.Contains(names, fold(cell)) })
		}
		columns := make([]column, len(r.cells))
		for i, cell := range r.cells {
			columns[i] = column{meaning: meaningOf(cell), index: i}
		}
		// Of a row's dates, the ex-date is the one that moves prices.
		if t.date = slices.IndexFunc(r.cells, isExDate); t.date == absent {
			t.date = best(columns, dateRole)
		}
		t.kind, t.value, t.symbol = headed(kindHeadings), headed(valueHeadings), best(columns, symbolRole)
		t.dividend, t.split = best(columns, dividendRole), best(columns, splitRole)
		if t.date != absent && ((t.kind != absent && t.value != absent) || t.dividend != absent || t.split != absent) {
			t.body, t.header, t.width = r.after, r.cells, len(r.cells)
			return t, true
		}
		t.symbol, t.dividend, t.split = absent, absent, absent
	}
	return t, false
}

func isExDate(heading string) bool {
	name := fold(heading)
	return strings.HasPrefix(name, "ex") && strings.HasSuffix(name, "date")
}

// kindOf reads an action's type, which is 0 for one that is not understood.
func kindOf(cell string) series.ActionType {
	switch fold(cell) {
	case "split", "splits", "stocksplit", "stocksplits", "forwardsplit", "reversesplit":
		return series.Split
	case "dividend", "dividends", "div", "cash", "cashdividend", "specialdividend", "distribution", "dividende":
		return series.Dividend
	}
	return 0
}

func (t actionTable) read() (Actions, error) {
	if err := t.settleDates(); err != nil {
		return nil, err
	}
	mark, err := t.settleMark([]int{t.value, t.dividend, t.split})
	if err != nil {
		return nil, err
	}
	actions, seen := Actions{}, map[string]map[series.Action]bool{}
	rows := t.body.Clone()
	for rows.Next() {
		if rows.Line > MaxActions {
			return nil, fault.TooLarge("too_many_rows", "The actions have more than the limit of %d rows.", MaxActions)
		}
		found, err := t.row(rows, mark)
		if err != nil {
			return nil, err
		}
		symbol := symbolFrom(string(rows.Cell(t.symbol)))
		for _, a := range found {
			if seen[symbol] == nil {
				seen[symbol] = map[series.Action]bool{}
			}
			if !seen[symbol][a] {
				seen[symbol][a], actions[symbol] = true, append(actions[symbol], a)
			}
		}
	}
	for symbol, list := range actions {
		if actions[symbol], err = oneADay(list); err != nil {
			return nil, err
		}
	}
	return actions, rows.Err()
}

// row returns the actions in the current row.
func (t actionTable) row(rows *sheet.Rows, mark sheet.Mark) ([]series.Action, error) {
	cells := [...]string{series.Split: string(rows.Cell(t.split)), series.Dividend: string(rows.Cell(t.dividend))}
	kind, value := string(rows.Cell(t.kind)), string(rows.Cell(t.value))
	stamp, ok := t.dates.Stamp(rows.Cell(t.date))
	if !ok {
		if kindOf(kind) == 0 && (t.kind != absent || !strings.ContainsAny(cells[series.Split]+cells[series.Dividend], "0123456789")) {
			return nil, nil // A remark or a total.
		}
		return nil, badLine(rows.Line, "%s is not a date%s.", fault.Quote(string(rows.Cell(t.date))), t.orderRemark())
	}
	if len(rows.Cells) > t.width && len(rows.Cells[t.width]) > 0 {
		return nil, badLine(rows.Line, "it has %d cells where %d are expected.", len(rows.Cells), t.width)
	}
	typed := t.kind != absent && t.value != absent
	if typed {
		if kindOf(kind) == 0 {
			return nil, badLine(rows.Line, "the type %s is neither split nor dividend.", fault.Quote(kind))
		}
		if sheet.Missing([]byte(value)) {
			return nil, badLine(rows.Line, "the value is missing.")
		}
		cells = [len(cells)]string{}
		cells[kindOf(kind)] = value
	}
	var found []series.Action
	for _, kept := range []series.ActionType{series.Split, series.Dividend} {
		a := series.Action{Day: series.DayOf(stamp.Local), Type: kept}
		if a.Value, ok = mark.Number([]byte(cells[kept])); !ok && kept == series.Split {
			a.Value, ok = splitRatio(cells[kept], mark)
		}
		switch {
		case sheet.Missing([]byte(cells[kept])), ok && a.Value == 0 && (!typed || kept == series.Dividend):
		case !ok || a.Value <= 0:
			return nil, badLine(rows.Line, "the %s %s is not a number above zero.", kept, fault.Quote(cells[kept]))
		case fold(kind) == "reversesplit" && a.Value > 1:
			return nil, badLine(rows.Line, "a reverse split leaves fewer shares; write one for twenty as 0.05 or 1:20.")
		case kept == series.Dividend || a.Value != 1:
			found = append(found, a)
		}
	}
	return found, nil
}

// oneADay sorts actions and leaves one of each type a day.
func oneADay(list []series.Action) ([]series.Action, error) {
	slices.SortFunc(list, func(a, b series.Action) int {
		return cmp.Or(series.CompareActions(a, b), cmp.Compare(a.Value, b.Value))
	})
	kept := list[:1]
	for _, a := range list[1:] {
		switch before := &kept[len(kept)-1]; {
		case series.CompareActions(a, *before) != 0:
			kept = append(kept, a)
		case a.Type == series.Dividend:
			before.Value += a.Value
		default:
			return nil, fault.Invalid("invalid_actions", "There are two splits on %s, of %v and %v; keep one.", a.Date(), before.Value, a.Value)
		}
	}
	return kept, nil
}

var ratioPattern = regexp.MustCompile(`(?i)^([\d.,]+)[ -]*(?::|/|for)[ -]*([\d.,]+)$`)

// splitRatio reads new shares for old, as in 4:1, 3/2 or 1-for-20.
func splitRatio(cell string, mark sheet.Mark) (float64, bool) {
	parts := ratioPattern.FindStringSubmatch(cell)
	if parts == nil {
		return 0, false
	}
	after, okAfter := mark.Number([]byte(parts[1]))
	before, okBefore := mark.Number([]byte(parts[2]))
	return after / before, okAfter && okBefore && before > 0
}

// InMainUnit returns actions whose dividends were in pence, with them in pounds.
func InMainUnit(actions []series.Action) []series.Action {
	actions = slices.Clone(actions)
	for i, a := range actions {
		if a.Type == series.Dividend {
			actions[i].Value = hundredth(a.Value)
		}
	}
	return actions
}

// actionColumns adds to some actions those in a price file's own columns of splits and dividends.
func actionColumns(s *series.Series, r *records, found []series.Action) ([]series.Action, error) {
	for kept, kind := range actionRoles {
		for i, value := range r.values[kept] {
			if value < 0 {
				return nil, badLine(int(r.lines[i]), "the %s is %v, and cannot be below zero.", kind, value)
			}
			if isAction(kind, value) {
				found = append(found, series.Action{Day: series.DayOf(s.Local(i)), Type: kind, Value: value})
			}
		}
	}
	// Intraday files may repeat a day's action on each of its bars.
	slices.SortStableFunc(found, series.CompareActions)
	return slices.CompactFunc(found, func(a, b series.Action) bool { return series.CompareActions(a, b) == 0 }), nil
}
