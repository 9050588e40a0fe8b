package extract

import (
	"maps"
	"slices"
	"strings"

	"assay/internal/extract/amount"
	"assay/internal/extract/layout"
	"assay/internal/extract/period"
)

// leadWithLabels moves the labels to the front of each row, where the first column holds figures under a heading. It returns the labels' column.
func (in *inference) leadWithLabels(rows []layout.Row, first int32) int32 {
	words, headed := map[int32]int{}, false
	for i, r := range rows[:min(len(rows), 100)] {
		for _, cell := range r.Cells {
			if a, ok := in.mark.Parse(cell.S); ok && (cell.Left != first || !isYear(cell.S)) && !a.Dash {
				words[cell.Left]--
			} else if i > 0 {
				words[cell.Left]++
			} else if cell.Left == first {
				headed = in.phrase(cell.S).when.HasYear() || in.phrase(cell.S).traits.any(measure)
			}
		}
	}
	if words[first] >= 0 || (!headed && slices.Max(slices.Collect(maps.Values(words))) <= 0) {
		return first
	}
	for _, r := range rows {
		if at := slices.IndexFunc(r.Cells, func(c layout.Cell) bool { return words[c.Left] > 0 }); at >= 0 {
			label := r.Cells[at]
			label.Left, label.Right = -1, 0
			copy(r.Cells[1:], r.Cells[:at])
			r.Cells[0] = label
		}
	}
	return -1
}

// split sorts a row's cells into its label, its figures and other words. Labels begin in column first.
func (in *inference) split(r *row, source *layout.Row, first int32) {
	r.source, r.figures = source, make([]figure, 0, len(source.Cells))
	currency, opened := "", false
	for i := range source.Cells {
		cell := &source.Cells[i]
		f, ok := in.figureIn(cell)
		a := f.Amount
		// A year or a dash that opens a row is its label, if what follows is not more of the same.
		if ok && i == 0 && cell.Left == first && len(source.Cells) > 1 && a.Currency == "" && !isYear(source.Cells[1].S) && (isYear(cell.S) || !strings.Contains(cell.S, ",")) {
			ok = false
		}
		// So is a scale such as "CHF 1,000".
		ok = ok && (i > 0 || cell.Left != first || a.Currency == "" || !in.phrase(cell.S).note.said())
		if ok {
			if a.Currency == "" {
				a.Currency = currency
			}
			a.Negative = a.Negative || opened
			r.figures, currency, opened = append(r.figures, figure{Amount: a, cell: cell}), "", false
			continue
		}
		signs := strings.Trim(cell.S, "() ")
		if code := amount.Currency(signs); code != "" || cell.S == "(" {
			if i+1 < len(source.Cells) && (code == "" || amount.Currency(source.Cells[i+1].S) == "") && (i > 0 || source.Cells[1].Left <= cell.Right+1) {
				currency, opened = code+currency, strings.Contains(cell.S, "(")
				continue
			}
		}
		if n := len(r.figures); n > 0 && r.figures[n-1].cell == &source.Cells[i-1] && len(signs) <= len("million") {
			last := &r.figures[n-1]
			if signs = amount.TrimNote(strings.TrimLeft(cell.S, ") ")); strings.Trim(signs, ")") == "" {
				continue
			}
			if tail, ok := amount.Point.Parse("1 " + strings.Trim(signs, ")")); ok && tail.Scaled && !last.Scaled && len(signs) != 1 || signs == "%" {
				last.Scale, last.Scaled, last.Pure = tail.Scale, true, tail.Pure
				continue
			}
		}
		switch low, high, isRange := in.readRange(cell.S); {
		case isRange && i > 0:
			r.figures = append(r.figures, figure{low, cell, nil, "Minimum"}, figure{high, cell, nil, "Maximum"})
		case i == 0:
			r.stub = cell
		case signs != "":
			r.texts = append(r.texts, cell)
		}
	}
}

func isYear(text string) bool { return period.IsYear(amount.TrimNote(text)) }

// readRange reads a cell such as "39% - 58%". Whole numbers without a sign, as in "1-3", are more often a heading.
func (in *inference) readRange(text string) (low, high amount.Amount, ok bool) {
	if len(text) > 40 || !strings.ContainsAny(text, "%$.") {
		return low, high, false
	}
	for _, dash := range [...]string{"–", "—", "-", " to "} {
		before, after, found := strings.Cut(text, dash)
		if !found {
			continue
		}
		after = strings.TrimSpace(after)
		low, lowOK := in.mark.Parse(strings.TrimSpace(before))
		high, highOK := in.mark.Parse(after)
		high.At, high.End = high.At+len(text)-len(after), high.End+len(text)-len(after)
		if !low.Scaled {
			low.Scale, low.Scaled, low.Pure = high.Scale, high.Scaled, high.Pure
		}
		return low, high, lowOK && highOK && !low.Dash && !high.Dash
	}
	return low, high, false
}
