package extract

import (
	"cmp"
	"strings"

	"assay/internal/extract/amount"
	"assay/internal/extract/layout"
	"assay/internal/platform/fault"
)

var dollars = map[string]string{"in Canadian dollars": "CAD", "in Australian dollars": "AUD", "in New Zealand dollars": "NZD", "in Singapore dollars": "SGD", "in Hong Kong dollars": "HKD"}

// findCurrency finds the currency of most of the tables, and which country's dollar is meant.
func (in *inference) findCurrency() {
	votes := map[string]int{}
	for _, t := range in.tables {
		for _, c := range t.columns {
			t.currency = cmp.Or(t.currency, c.currency, c.note.currency)
		}
		if t.currency = cmp.Or(t.note.currency, t.currency); t.currency != "" {
			if votes[t.currency]++; votes[t.currency] > votes[in.currency] {
				in.currency = t.currency
			}
		}
		if code := t.note.currency; in.dollar == "" && t.statement != "" && code != amount.Dollar && strings.HasSuffix(code, "D") {
			in.dollar = code
		}
	}
	for _, b := range in.laid.Blocks {
		if text := b.Text.S; in.dollar == "" && strings.Contains(text, " dollars") {
			for words, code := range dollars {
				if strings.Contains(text, "presented "+words) || strings.Contains(text, "expressed "+words) {
					in.dollar = max(in.dollar, code)
				}
			}
		}
	}
	in.dollar = cmp.Or(in.dollar, "USD")
}

// markVotes counts the cells that fit only one decimal mark.
type markVotes struct {
	points, commas int
	// doubt is the first cell, such as 1.250, whose point could be either mark.
	doubt string
}

// observe takes in a cell, and reports whether it is an amount.
func (v *markVotes) observe(cell layout.Cell) bool {
	_, point := amount.Point.Parse(cell.S)
	if cell.Stored || !strings.ContainsAny(cell.S, ".,") {
		return point
	}
	_, comma := amount.Comma.Parse(cell.S)
	switch {
	case point && !comma:
		v.points++
	case comma && !point:
		v.commas++
	case point && v.doubt == "" && strings.Contains(cell.S, "."):
		v.doubt = cell.S
	}
	return point || comma
}

// settle returns the decimal mark that most cells need. It refuses a file parted by semicolons whose
// numbers could all have either, as such files often come from where a point parts thousands.
func (v *markVotes) settle(separator byte) (amount.Mark, error) {
	switch {
	case v.commas > v.points:
		return amount.Comma, nil
	case separator == ';' && v.points == 0 && v.doubt != "":
		return 0, fault.Invalid("ambiguous_numbers", "The point in %q could mark decimals or thousands; save the file without thousands marks.", v.doubt)
	}
	return amount.Point, nil
}

// settleMark finds the decimal mark of the document's grids.
func (in *inference) settleMark() (err error) {
	var votes markVotes
	for _, b := range in.laid.Blocks {
		if b.Grid == nil {
			continue
		}
		for _, r := range b.Grid.Rows {
			for _, cell := range r.Cells {
				if strings.ContainsAny(cell.S, ".,") {
					votes.observe(cell)
				}
			}
		}
	}
	in.mark, err = votes.settle(in.separator)
	return err
}
