package extract

import (
	"slices"
	"strings"

	"assay/internal/extract/amount"
	"assay/internal/extract/layout"
	"assay/internal/extract/period"
)

// rowKind is the part that a row plays in its table.
type rowKind uint8

const (
	// A sectionRow has only a label, which heads the rows below.
	sectionRow rowKind = iota
	// A headerRow has headings over the columns.
	headerRow
	// A dataRow has figures, or words in their place.
	dataRow
)

type row struct {
	kind   rowKind
	source *layout.Row
	// stub is the cell of the label, if there is one.
	stub  *layout.Cell
	label *phrase
	// texts are the other cells that hold words.
	texts   []*layout.Cell
	figures []figure
	// sections are the headings that it stands under, outermost first.
	sections []*phrase
	// banner is the period and scale that rows above give it.
	banner period.Ref
	note   scaleNote
	// moving is true between an opening balance and a closing one, which are then from and to.
	moving bool
	// leads is true for a balance that a movement starts from.
	leads bool
	// afterClose is true below a closing balance, until the next balance or period.
	afterClose bool
	from, to   *row
}

// figure is an amount in a cell.
type figure struct {
	amount.Amount
	cell   *layout.Cell
	column *column
	// bound is Minimum or Maximum for an end of a range.
	bound string
}

// table is a grid that holds figures.
type table struct {
	rows []row
	// edge is the first column that holds a figure.
	edge int32
	// columns are those under each set of headings, and last those under the last.
	columns, last []*column
	// currency is that of any figure in it.
	currency string
	// digits and places count those before and after the decimal mark of its largest figure.
	digits, places int
	loose          bool
	sheet          bool
	block          int
	page           int
	// number is its place in Document.Tables counted from 1.
	number int
	// foresees is true if its words speak of what falls due, and schedule if it also lists years to come.
	foresees, schedule bool
	// vintages is true if its columns are the years in which loans were made, and threeYears if they are the three of an annual report.
	vintages, threeYears bool
	// lean is above 0 if it suggests amounts over time, and below if balances.
	lean int
	// mixed is true if it has rows of both kinds, as a segment's revenue and assets are.
	mixed bool
	// byEarnings is the scale of shares that its earnings per share imply, if it has them.
	byEarnings power
	caption
}

// shape sorts the rows of a grid. It returns nil if no row has figures.
func (in *inference) shape(rows []layout.Row, grid *layout.Grid) *table {
	t := &table{rows: make([]row, len(rows)), edge: layout.MaxColumns, loose: grid.Loose, sheet: grid.Sheet}
	first := int32(layout.MaxColumns)
	for i := range rows {
		first = min(first, rows[i].Cells[0].Left)
	}
	if grid.Loose {
		first = in.leadWithLabels(rows, first)
	}
	// dated is the most columns that one row of headings has given a year.
	headed, dated := true, 0
	for i := range rows {
		r := &t.rows[i]
		in.split(r, &rows[i], first)
		switch {
		case in.headsColumns(r, headed && dated < len(r.figures)):
			for _, f := range r.figures {
				r.texts = append(r.texts, f.cell)
			}
			slices.SortFunc(r.texts, func(a, b *layout.Cell) int { return int(a.Left - b.Left) })
			r.kind, r.figures = headerRow, nil
		case headed && r.stub == nil && len(r.texts) == 0 && !slices.ContainsFunc(r.figures, func(f figure) bool { return !f.Dash }):
			// Dashes under the headings are a rule, or stand for no unit.
			r.figures = nil
		case len(r.figures) > 0:
			r.kind, t.edge, headed = dataRow, min(t.edge, r.figures[0].cell.Left), false
		}
		if headed {
			dated = max(dated, len(slices.DeleteFunc(slices.Clone(rows[i].Cells), func(c layout.Cell) bool { return !in.phrase(c.S).when.HasYear() })))
		}
	}
	if headed {
		return nil
	}
	headed = true
	for i := range t.rows {
		r := &t.rows[i]
		// A first cell that lies over the figures is a heading or a remark, and no label.
		if r.stub != nil && r.stub.Left > first && (r.stub.Left >= t.edge || (r.stub.Right > t.edge && len(r.figures) == 0)) {
			r.texts, r.stub = slices.Insert(r.texts, 0, r.stub), nil
		}
		if r.label = noPhrase; r.stub != nil {
			r.label = in.phrase(r.stub.S)
		}
		switch {
		case r.kind == dataRow:
			headed = false
		case len(r.texts) == 0 && !headed && (strings.HasPrefix(r.label.words, " commitments and contingen") || r.label.holdsAmount() && !strings.HasSuffix(r.stub.S, ":")):
			r.kind = dataRow
		case r.kind == headerRow || len(r.texts) == 0:
		case r.label.traits.any(lifespan|rate) && r.texts[0].S[0] <= '9' && in.phrase(r.texts[0].S).when.Empty():
			r.kind = dataRow
		case headed || in.headsAgain(r):
			r.kind = headerRow
		default:
			r.kind = dataRow
		}
	}
	return t
}

// headsColumns reports whether a row's figures are years that head columns. Below the
// top of a table, amounts can look like years, so its label or their order must agree.
func (in *inference) headsColumns(r *row, atTop bool) bool {
	years, inOrder := 0, true
	for i, f := range r.figures {
		switch {
		case isYear(f.cell.S) && len(f.Digits) == 4 && f.Currency == "" && !f.Pure:
			years++
			inOrder = inOrder && (i == 0 || strings.HasPrefix(r.figures[i-1].Digits, f.Digits[:3]) || f.Digits[3] == '9' || f.Digits[3] == '0')
		case f.Digits != "000" && amount.TrimNote(f.cell.S) != "":
			return false
		}
	}
	if years == 0 {
		return len(r.figures) > 0 && (r.figures[0].Digits == "000" || atTop && r.figures[0].cell.S == "(1)" && (r.stub == nil || r.stub.Bold) && len(r.figures) > 1 && r.figures[1].cell.S == "(2)")
	}
	return r.stub == nil || in.phrase(r.stub.S).bare() || (atTop && inOrder) ||
		(years > 1 && inOrder && r.figures[0].Digits != r.figures[1].Digits && !in.phrase(r.stub.S).traits.any(lifespan) && r.stub.Bold)
}

// headsAgain reports whether a row of words below some figures is a new set of headings.
func (in *inference) headsAgain(r *row) bool {
	periods, words := 0, 0
	for _, cell := range r.texts {
		if p := in.phrase(cell.S); p.note.said() || (!p.when.Empty() && p.bare()) {
			periods++
		} else if len(p.words) > len(" n m ") && p.words[1] > '9' {
			words++
		}
	}
	if r.label.bare() {
		return periods+words > 0
	}
	return periods == len(r.texts) || (words+periods == len(r.texts) && r.texts[0].Bold && len(r.texts) > 1)
}
