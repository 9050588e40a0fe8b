package dataset

import (
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/parquet-go/parquet-go"
)

// rowsPerGroup bounds what the Parquet writer holds in memory.
const rowsPerGroup = 100_000

// WriteParquet writes a table with its columns in order, all optional. A date
// column of plain days is a Parquet DATE; one with times stays ISO 8601 text, which keeps each offset.
func (t *Table) WriteParquet(w io.Writer) error {
	group, days := orderedGroup{Group: parquet.Group{}}, make([]bool, len(t.Columns))
	for i, column := range t.Columns {
		node := parquet.String()
		if days[i] = column.Type == Date && t.holdsOnlyDays(i); days[i] {
			node = parquet.Date()
		} else if column.Type == Number {
			node = parquet.Leaf(parquet.DoubleType)
		}
		group.Group[column.Name], group.order = parquet.Optional(node), append(group.order, column.Name)
	}
	out := parquet.NewWriter(w, parquet.NewSchema("dataset", group), parquet.Compression(&parquet.Snappy), parquet.MaxRowsPerRowGroup(rowsPerGroup))
	rows := []parquet.Row{make(parquet.Row, len(t.Columns))}
	for row := range t.Rows {
		for i := range t.Columns {
			value, defined := parquet.NullValue(), 1
			switch cell := t.value(row, i).(type) {
			case float64:
				value = parquet.DoubleValue(cell)
			case string:
				if value = parquet.ByteArrayValue([]byte(cell)); days[i] {
					day, err := time.Parse(time.DateOnly, cell)
					if err != nil {
						return fmt.Errorf("write row %d: %w", row+1, err)
					}
					value = parquet.Int32Value(int32(day.Unix() / 86400))
				}
			default:
				defined = 0
			}
			rows[0][i] = value.Level(0, defined, i)
		}
		if _, err := out.WriteRows(rows); err != nil {
			return err
		}
	}
	return out.Close()
}

func (t *Table) holdsOnlyDays(column int) bool {
	for row := range t.Rows {
		if date, ok := t.value(row, column).(string); ok && len(date) != len(time.DateOnly) {
			return false
		}
	}
	return true
}

// orderedGroup keeps the columns' own order, where parquet.Group sorts them by name.
type orderedGroup struct {
	parquet.Group
	order []string
}

func (g orderedGroup) Fields() []parquet.Field {
	fields := g.Group.Fields()
	slices.SortFunc(fields, func(a, b parquet.Field) int { return slices.Index(g.order, a.Name()) - slices.Index(g.order, b.Name()) })
	return fields
}
