package extract

import (
	"cmp"
	"strings"

	"assay/internal/extract/amount"
	"assay/internal/extract/layout"
	"assay/internal/platform/fault"
	"assay/internal/platform/lazy"
)

var euros = lazy.Regexp(`€|EURO?S?(?:[^A-Z]|$)`)

// markVotes counts the cells that fit only one decimal mark.
type markVotes struct {
	points, commas int
	// doubt is the first cell, such as 1.250, whose point could be either mark.
	doubt string
	// grouped is true once a cell such as 1,250 was seen, and hundreds once one such as 950.
	grouped, hundreds bool
}

// observe takes in a cell, and reports whether it is an amount.
func (v *markVotes) observe(cell layout.Cell) bool {
	_, point := amount.Point.Parse(cell.S)
	if cell.Stored || !strings.ContainsAny(cell.S, ".,") {
		v.hundreds = v.hundreds || len(cell.S) == len("950") && strings.Trim(cell.S, "0123456789") == ""
		return point
	}
	_, comma := amount.Comma.Parse(cell.S)
	switch {
	case point && !comma:
		v.points++
	case comma && !point:
		v.commas++
	case point && strings.Contains(cell.S, "."):
		v.doubt = cmp.Or(v.doubt, cell.S)
	case point:
		v.grouped = true
	}
	return point || comma
}

// settle returns the decimal mark that most cells need. It refuses a file whose numbers could all have either if it may
// come from where a point parts thousands: it is parted by semicolons, or speaks of euros and has whole hundreds too.
func (in *inference) settle(v *markVotes) (amount.Mark, error) {
	switch {
	case v.commas > v.points:
		return amount.Comma, nil
	case v.points == 0 && v.doubt != "" && (in.separator == ';' || !v.grouped && v.hundreds && euros().Match(in.laid.Source)):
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
				if strings.ContainsAny(cell.S, ".,") || !votes.hundreds {
					votes.observe(cell)
				}
			}
		}
	}
	in.mark, err = in.settle(&votes)
	return err
}
