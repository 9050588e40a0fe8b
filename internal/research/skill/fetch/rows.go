package fetch

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/itchyny/gojq"

	"assay/internal/platform/dataset"
	"assay/internal/platform/verb"
	"assay/internal/research/skill/manifest"
)

// maxCellBytes bounds a text value, so that a row always fits in a reply. A longer one is cut, visibly.
const maxCellBytes = 4000

// typedRows checks each output against the columns, and drops what was not known by asOf.
func typedRows(m *manifest.Manifest, outputs []any, asOf verb.Day) ([][]any, error) {
	rows, filled := make([][]any, 0, len(outputs)), false
	known, lastDay := -1, ""
	if asOf != "" && m.AsOf.Column != "" {
		known = slices.IndexFunc(m.Columns, func(c manifest.Column) bool { return c.Name == m.AsOf.Column })
		lastDay = string(asOf.Add(-m.AsOf.LagDays))
	}
	for i, output := range outputs {
		row, err := typedRow(m.Columns, output)
		if err != nil {
			return nil, fmt.Errorf("in row %d, %w", i+1, err)
		}
		filled = filled || len(row) == 1 || slices.ContainsFunc(row[1:], func(cell any) bool { return cell != nil })
		if known >= 0 {
			// A row without a date cannot be shown to have been known.
			if date, ok := row[known].(string); !ok || date[:len(time.DateOnly)] > lastDay {
				continue
			}
		}
		rows = append(rows, row)
	}
	if len(outputs) > 0 && !filled {
		return nil, fmt.Errorf("every column but %s is empty", m.Columns[0].Name)
	}
	return rows, nil
}

func typedRow(columns []manifest.Column, output any) ([]any, error) {
	object, ok := output.(map[string]any)
	if !ok {
		return nil, fmt.Errorf("%s is not an object", gojq.Preview(output))
	}
	row, used := make([]any, len(columns)), 0
	for i, column := range columns {
		value, given := object[column.Name]
		if given {
			used++
		}
		if row[i], ok = typedCell(column.Type, value); !ok {
			return nil, fmt.Errorf("%s is %s, not a %s", column.Name, gojq.Preview(value), column.Type)
		}
		if row[i] == nil && (column.Required || i == 0) {
			return nil, fmt.Errorf("%s is missing", column.Name)
		}
	}
	for name := range object {
		if used < len(object) && !slices.ContainsFunc(columns, func(c manifest.Column) bool { return c.Name == name }) {
			return nil, fmt.Errorf("%s is not one of the columns", name)
		}
	}
	return row, nil
}

func typedCell(kind dataset.Type, value any) (any, bool) {
	if value == nil || value == "" {
		return nil, true
	}
	switch text, isText := value.(string); kind {
	case dataset.Number:
		value, err := readNumber(value)
		n, ok := asFloat(value)
		// jq writes infinity as the largest number.
		if !ok || math.IsNaN(n) || math.Abs(n) >= math.MaxFloat64 {
			return nil, err == nil
		}
		return n, true
	case dataset.Date:
		layouts := []string{time.DateOnly, time.RFC3339, "2006-01-02T15:04:05"}
		return text, isText && slices.ContainsFunc(layouts, func(layout string) bool { _, err := time.Parse(layout, text); return err == nil })
	}
	text, ok := asText(value)
	if len(text) > maxCellBytes {
		text = fmt.Sprintf("%s… [%d bytes in all]", strings.ToValidUTF8(text[:maxCellBytes], ""), len(text))
	}
	return text, ok
}
