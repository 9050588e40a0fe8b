package dataset

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/semaphore"

	"assay/internal/platform/fault"
)

// Query narrows and orders a dataset.
type Query struct {
	Columns []string `json:"columns,omitempty" max:"1000" doc:"The columns to return; all by default."`
	Where   string   `json:"where,omitempty" max:"2000" doc:"A filter, such as: close > 100 and date >= \"2020-01-01\" and symbol in [\"A\", \"B\"]"`
	Sort    string   `json:"sort,omitempty" max:"500" doc:"Columns to sort by, such as: -close, date (a minus sorts downwards)."`
}

// largeTable is the rows above which filters and sorts take turns. More at
// once than there are cores would finish no sooner, and each holds its own memory.
const largeTable = 100_000

var scans = semaphore.NewWeighted(int64(runtime.GOMAXPROCS(0)))

// Apply returns the part of a table that a query asks for. Rows with no value sort last.
func (q Query) Apply(ctx context.Context, t *Table) (*Table, error) {
	var faults fault.List
	columns := pickColumns(t, q.Columns, &faults)
	keep := parseWhere(t, q.Where, &faults)
	order := parseSort(t, q.Sort, &faults)
	if err := faults.Err("invalid_query"); err != nil {
		return nil, err
	}

	out := &Table{Rows: t.Rows, Cell: func(row, column int) any { return t.value(row, columns[column]) }}
	for _, column := range columns {
		out.Columns = append(out.Columns, t.Columns[column])
	}
	if keep == nil && order == nil {
		return out, nil
	}
	if t.Rows > largeTable {
		if err := scans.Acquire(ctx, 1); err != nil {
			return nil, err
		}
		defer scans.Release(1)
	}
	rows := make([]int, 0, t.Rows)
	for row := range t.Rows {
		if row%65536 == 0 && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if keep == nil || keep(row) == yes {
			rows = append(rows, row)
		}
	}
	for _, key := range slices.Backward(order) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if t.Columns[key.column].Type == Number {
			sortBy[float64](key, t, rows)
		} else {
			sortBy[string](key, t, rows)
		}
	}
	out.Rows, out.Cell = len(rows), func(row, column int) any { return t.value(rows[row], columns[column]) }
	return out, nil
}

func findColumn(t *Table, name, field string, faults *fault.List) int {
	column := t.Index(name)
	if column < 0 {
		faults.Add(field, "There is no column "+fault.Quote(name)+".", fault.Suggest(name, t.names()))
	}
	return column
}

func pickColumns(t *Table, names []string, faults *fault.List) []int {
	if len(names) == 0 {
		names = t.names()
	} else if len(names) == 1 && t.Index(names[0]) < 0 {
		names = strings.Split(names[0], ",")
	}
	var columns []int
	for _, name := range names {
		if column := findColumn(t, name, "columns", faults); !slices.Contains(columns, column) {
			columns = append(columns, column)
		}
	}
	return columns
}

type sortKey struct {
	column     int
	descending bool
}

func parseSort(t *Table, text string, faults *fault.List) []sortKey {
	var keys []sortKey
	for term := range strings.SplitSeq(strings.ToLower(text), ",") {
		if term = strings.TrimSpace(term); term == "" {
			continue
		}
		term, minus := strings.CutPrefix(term, "-")
		term, desc := strings.CutSuffix(strings.TrimSuffix(term, " asc"), " desc")
		// A column that is named again can break no tie.
		if column := findColumn(t, term, "sort", faults); !slices.ContainsFunc(keys, func(k sortKey) bool { return k.column == column }) {
			keys = append(keys, sortKey{column, minus || desc})
		}
	}
	return keys
}

// sortBy orders rows by one column, keeping the order of ties. Each cell is read once.
func sortBy[T cmp.Ordered](k sortKey, t *Table, rows []int) {
	type entry struct {
		value      T
		row, place int
	}
	entries, missing := make([]entry, 0, len(rows)), []int{}
	for i, row := range rows {
		if value, ok := t.value(row, k.column).(T); ok {
			entries = append(entries, entry{value, row, i})
		} else {
			missing = append(missing, row)
		}
	}
	slices.SortFunc(entries, func(a, b entry) int {
		if a.value == b.value {
			return a.place - b.place
		}
		if (a.value < b.value) != k.descending {
			return -1
		}
		return 1
	})
	for i, e := range entries {
		rows[i] = e.row
	}
	copy(rows[len(entries):], missing)
}

// compare orders two cells, and reports false unless both have a value of one type.
func compare(a, b any) (order int, both bool) {
	switch x := a.(type) {
	case float64:
		if y, ok := b.(float64); ok {
			return cmp.Compare(x, y), true
		}
	case string:
		if y, ok := b.(string); ok {
			return strings.Compare(x, y), true
		}
	}
	return 0, false
}
