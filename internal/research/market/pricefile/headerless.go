package pricefile

import (
	"math"
	"slices"
	"strings"

	"assay/internal/extract/sheet"
)

// priceOrders are the orders of the four prices in files without a header, the usual one first.
var priceOrders = [][4]role{
	{openRole, highRole, lowRole, closeRole},
	{lowRole, highRole, openRole, closeRole},
	{openRole, closeRole, highRole, lowRole},
}

// guessColumns lays out a table without a header: perhaps a symbol, a date,
// perhaps a time, and then the prices in the order that makes them bars.
func (t *table) guessColumns() error {
	rows := sample(t.body)
	if len(rows) == 0 {
		return empty()
	}
	// The row with the most numbers is the least likely to have a gap or a slip in it.
	first := slices.MaxFunc(rows, func(a, b row) int {
		_, inA := t.firstDate(a)
		_, inB := t.firstDate(b)
		return inA - inB
	})
	t.width = len(first.cells)
	var most int
	if t.date, most = t.firstDate(first); t.date == absent {
		return noColumns(first)
	}
	rows = slices.DeleteFunc(rows, func(r row) bool {
		date, n := t.firstDate(r)
		return date != t.date || n != most
	})
	next := t.date + 1
	if clock := first.cell(next); holdsTimes(rows, next) && (strings.Contains(clock, ":") || t.isBareClock(rows, next)) {
		t.clock, next = next, next+1
	}
	isSymbol := func(cell string) bool { return cell != "" && !isNumber(cell) }
	if t.date > 0 && isSymbol(first.cells[0]) {
		t.symbol = 0
	} else if isSymbol(first.cell(next)) {
		t.symbol, next = next, next+1
	}
	numbers := t.numbersFrom(rows, next)
	g, names := newGroup(""), []string{}
	use := func(r role, i int) { g.columns[r], names = next+i, append(names, roleNames[r]) }
	switch {
	case len(numbers) == 1 && filled(first.cells[next:]) == 1:
		g.columns[openRole], g.columns[highRole], g.columns[lowRole] = next, next, next
		use(closeRole, 0)
		t.note(closeOnlyNote)
	case len(numbers) < 4:
		return noColumns(first)
	default:
		order := slices.MinFunc(priceOrders, func(a, b [4]role) int { return misfits(numbers, a) - misfits(numbers, b) })
		for i, r := range order {
			use(r, i)
		}
		guessVolume(numbers, order, use)
	}
	t.groups = []group{g}
	t.note("The file has no header; its numbers were read as " + strings.Join(names, ", ") + ".")
	return nil
}

// isBareClock reports whether a column of plain numbers is a time such as 0930, and not the first price.
func (t *table) isBareClock(rows []row, column int) bool {
	with, without := t.numbersFrom(rows, column), t.numbersFrom(rows, column+1)
	return len(without) >= 4 && len(with) >= 4 && misfits(without, priceOrders[0]) < misfits(with, priceOrders[0]) &&
		!slices.ContainsFunc(priceOrders, func(order [4]role) bool { return misfits(with, order) == 0 })
}

// numbersFrom returns the run of columns, from one on, that have a number in the first row.
func (t *table) numbersFrom(rows []row, from int) [][]float64 {
	var marks sheet.NumberColumn
	for _, r := range rows {
		for _, cell := range r.cells[min(from, len(r.cells)):] {
			marks.Observe([]byte(cell), r.line)
		}
	}
	if marks.Mark == 0 {
		marks.Mark = sheet.Point
	}
	var columns [][]float64
	for i := from; isNumber(rows[0].cell(i)); i++ {
		values := make([]float64, len(rows))
		for k, r := range rows {
			values[k], _ = marks.Mark.Number([]byte(r.cell(i))) // A bad cell is refused when its row is read.
		}
		columns = append(columns, values)
	}
	return columns
}

// misfits counts the rows that are not bars with their first four numbers in an order.
func misfits(numbers [][]float64, order [4]role) int {
	n := 0
	for k := range numbers[0] {
		var price [4]float64
		for i, r := range order {
			price[r] = numbers[i][k]
		}
		if price[highRole] < slices.Max(price[:]) || price[lowRole] > slices.Min(price[:]) {
			n++
		}
	}
	return n
}

// guessVolume finds the volume, which follows the prices unless an adjusted close or an average price comes first.
func guessVolume(numbers [][]float64, order [4]role, use func(role, int)) {
	if len(numbers) < 5 {
		return
	}
	at := func(r role) []float64 { return numbers[slices.Index(order[:], r)] }
	inRange, follows := true, len(numbers[4]) > 1
	for k, value := range numbers[4] {
		inRange = inRange && value >= at(lowRole)[k] && value <= at(highRole)[k]
		// Between actions an adjusted close is a steady fraction of the close.
		ratio, before := value/at(closeRole)[k], numbers[4][max(k-1, 0)]/at(closeRole)[max(k-1, 0)]
		follows = follows && ratio > 0 && ratio <= 1.001 && math.Abs(ratio/before-1) < 0.05
	}
	constant := slices.Min(numbers[4]) == slices.Max(numbers[4])
	switch {
	case len(numbers) > 6 && inRange:
		use(volumeRole, 5)
	case len(numbers) == 6 && follows && !constant:
		use(adjCloseRole, 4)
		use(volumeRole, 5)
	default:
		use(volumeRole, 4)
	}
}
