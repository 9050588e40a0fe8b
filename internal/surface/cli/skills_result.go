package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"assay/internal/platform/link"
	"assay/internal/research/skill"
)

// shownRows and shownWidth keep a table within a terminal.
const shownRows, shownWidth = 20, 60

func (p *program) showRun(ctx context.Context, ran skill.Ran, printed bool, out string) error {
	if err := runError(ran.ID, ran.State, ran.Error, printed); err != nil {
		return err
	}
	var result skill.Result
	if err := json.Unmarshal(ran.Result, &result); err != nil {
		return fmt.Errorf("read the result: %w", err)
	}
	if !printed {
		if err := p.printResult(result, ran.Deprecated); err != nil {
			return err
		}
	}
	if out == "" {
		return nil
	}
	return p.saveDataset(ctx, result.DatasetID, out)
}

func (p *program) printResult(result skill.Result, deprecated *skill.Deprecation) error {
	rows := [][]string{nil}
	for _, column := range result.Columns {
		rows[0] = append(rows[0], strings.ToUpper(column.Name))
	}
	for _, raw := range result.Rows.Rows[:min(len(result.Rows.Rows), shownRows)] {
		var cells object
		if err := json.Unmarshal(raw, &cells); err != nil {
			return fmt.Errorf("read a row: %w", err)
		}
		var row []string
		for _, column := range result.Columns {
			row = append(row, showCell(cells[column.Name]))
		}
		rows = append(rows, row)
	}
	remarks := append([]string{fmt.Sprintf("%d of %d rows, from %s, in %s.", len(rows)-1, result.Count, result.Provider, result.DatasetID)}, result.Notes...)
	for _, name := range slices.Sorted(maps.Keys(result.Meta)) {
		remarks = append(remarks, name+": "+showCell(result.Meta[name]))
	}
	for _, failure := range result.Fallback {
		remarks = append(remarks, "Tried first: "+failure)
	}
	if deprecated != nil {
		remarks = append(remarks, strings.TrimSpace("This skill is deprecated; its successor is "+cmp.Or(deprecated.Successor, "not named")+". "+deprecated.Reason))
	}
	err := p.table(rows)
	fmt.Fprintf(p.out, "\n%s\n", printable(strings.Join(remarks, "\n")))
	return err
}

func showCell(cell any) string {
	switch cell := cell.(type) {
	case nil:
		return "-"
	case float64:
		rounded, _ := strconv.ParseFloat(strconv.FormatFloat(cell, 'g', 13, 64), 64) // It was a number a moment ago.
		return strconv.FormatFloat(rounded, 'f', -1, 64)
	}
	if text := []rune(fmt.Sprint(cell)); len(text) > shownWidth {
		return string(text[:shownWidth]) + "…"
	}
	return fmt.Sprint(cell)
}

func (p *program) saveDataset(ctx context.Context, id, path string) error {
	var page struct{ Download link.Link }
	format := strings.TrimPrefix(filepath.Ext(path), ".")
	if err := p.callInto(ctx, request{verb: "get_dataset", arguments: object{"dataset_id": id, "limit": 1, "format": format}}, &page); err != nil {
		return err
	}
	download, err := p.follow(ctx, page.Download.URL)
	if err != nil {
		return err
	}
	defer download.Close()
	// Reading it all first leaves an earlier file whole if the download breaks off.
	content, err := io.ReadAll(download)
	if err != nil {
		return err
	}
	return os.WriteFile(path, content, 0o666)
}
