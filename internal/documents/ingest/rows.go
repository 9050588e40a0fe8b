package ingest

import (
	"context"
	"slices"
	"strconv"

	"assay/internal/documents/library"
	"assay/internal/extract"
	"assay/internal/extract/sheet"
	"assay/internal/platform/access"
	"assay/internal/platform/dataset"
	"assay/internal/platform/fault"
	"assay/internal/platform/verb"
)

// rowsKind is the kind of dataset that holds a CSV file's or a workbook's rows.
const rowsKind = "doc"

// maxRowCells bounds the cells of a sheet that is read as rows.
const maxRowCells = 20_000_000

// rows is the dataset.Source of rowsKind.
func (s *Service) rows(ctx context.Context, call *verb.Call, ref string) (*dataset.Table, error) {
	if err := call.Caller.RequireScope(access.ReadDocuments); err != nil {
		return nil, err
	}
	view, err := s.Library.Open(ctx, call, library.Moment{})
	if err != nil {
		return nil, err
	}
	d, err := view.Readable("doc_" + ref)
	if err != nil {
		return nil, err
	}
	original, err := view.Reader(call).Original(ctx, d)
	if err != nil {
		return nil, err
	}
	sheets, err := sheet.Open(original, sheet.Options{})
	if err != nil {
		return nil, err
	}
	first := max(0, slices.IndexFunc(sheets, func(s *sheet.Sheet) bool { return !s.Hidden }))
	var cells [][]string
	rows, held := sheets[first].Rows(), 0
	for rows.Next() {
		if held += len(rows.Cells); held > maxRowCells {
			return nil, fault.TooLarge("too_many_rows", "A sheet is read as rows up to %d cells; doc_facts has its figures.", maxRowCells)
		}
		if !rows.Blank() {
			row := make([]string, len(rows.Cells))
			for i, cell := range rows.Cells {
				row[i] = string(cell)
			}
			cells = append(cells, row)
		}
	}
	return tableOf(cells), rows.Err()
}

// tableOf takes the first nearly full row as the header, and a column as numbers if all its cells are, with one decimal mark.
func tableOf(cells [][]string) *dataset.Table {
	filled := func(row []string) int {
		return len(slices.DeleteFunc(slices.Clone(row), func(cell string) bool { return cell == "" }))
	}
	width, fullest := 0, 0
	for i, row := range cells {
		if width = max(width, len(row)); i <= extract.MaxTitleRows {
			fullest = max(fullest, filled(row))
		}
	}
	if len(cells) == 0 {
		return &dataset.Table{}
	}
	top := slices.IndexFunc(cells, func(row []string) bool { return 3*filled(row) >= 2*fullest })
	header, body := cells[top], cells[top+1:]
	at := func(row []string, column int) []byte {
		if column >= len(row) {
			return nil
		}
		return []byte(row[column])
	}
	table, marks := &dataset.Table{Rows: len(body)}, make([]sheet.Mark, width)
	for column := range width {
		var numbers sheet.NumberColumn
		for i, row := range body {
			numbers.Observe(at(row, column), i)
		}
		if marks[column] = numbers.Mark; numbers.Mark == 0 {
			marks[column] = sheet.Point
		}
		c := dataset.Column{Name: string(at(header, column)), Type: dataset.Number}
		if c.Name == "" || table.Index(c.Name) >= 0 {
			c.Name += "column_" + strconv.Itoa(column+1)
		}
		// A column whose decimal mark is in doubt stays text, as it was written.
		if numbers.Mark == 0 && numbers.Doubt != "" || slices.ContainsFunc(body, func(row []string) bool {
			_, ok := marks[column].Number(at(row, column))
			return !ok && !sheet.Missing(at(row, column))
		}) {
			c.Type = dataset.Text
		}
		table.Columns = append(table.Columns, c)
	}
	table.Cell = func(row, column int) any {
		cell := at(body[row], column)
		if table.Columns[column].Type == dataset.Text && len(cell) > 0 {
			return string(cell)
		}
		if n, ok := marks[column].Number(cell); ok {
			return n
		}
		return nil
	}
	return table
}
