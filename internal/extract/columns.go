package extract

import (
	"cmp"
	"maps"
	"slices"
	"sort"

	"assay/internal/extract/layout"
	"assay/internal/extract/period"
)

// maxHeaderRows bounds the rows of headings that describe a column.
const maxHeaderRows = 12

// column is what the headings above some figures say.
type column struct {
	left, right int32
	// when is its period, and stated the date in its headings before any year under that.
	when, stated period.Ref
	note         scaleNote
	// names are its own headings, less periods and scales, and shared are those that all columns have.
	names, shared []*phrase
	// name is all of those as one, and qualifiers are those that narrow its figures.
	name       string
	qualifiers []string
	// traits are those of its names, and lowest those of the last alone.
	traits, lowest traits
	// currency is that of any figure in it, and percent is true while its last sign was a per cent sign.
	currency string
	percent  bool
	// moving is true between a column of opening balances and one of closing, which are then from and to.
	moving   bool
	from, to *column
	// counted is what its last balance counted.
	counted quantity
	// places and sections are those of the last percentage in it.
	places   int
	sections []*phrase
	// largest is the most whole digits of any figure in it.
	largest int
	// first is its first figure.
	first *figure
	// unscaled is true once a count of shares in it was too long for its scale.
	unscaled bool
}

// heading is a cell of a header row, with the columns that it speaks for.
type heading struct {
	text        string
	left, right int32
}

// head gives each figure its column. Headings hold until the next set, which keeps whatever it does not replace.
func (in *inference) head(t *table) {
	var above []*column
	for start := 0; start < len(t.rows); {
		end, header := start, []*row(nil)
		for ; end < len(t.rows) && t.rows[end].kind != dataRow; end++ {
			if t.rows[end].kind == headerRow {
				header = append(header, &t.rows[end])
			}
		}
		for end < len(t.rows) && t.rows[end].kind != headerRow {
			end++
		}
		columns := gatherColumns(t.rows[start:end])
		in.describe(t, columns, header[max(0, len(header)-maxHeaderRows):])
		if above == nil && t.follows != nil {
			carryOn(columns, t.follows.last)
		}
		inherit(columns, above)
		for _, c := range columns {
			c.name, c.qualifiers = nameOf(slices.Concat(c.shared, c.names), " "), qualifiersOf(c.names)
		}
		pairColumns(columns)
		markMovingColumns(columns)
		if t.columns = append(t.columns, columns...); len(columns) > 0 {
			above, t.last = columns, columns
		}
		start = end
	}
}

// gatherColumns groups the figures whose cells overlap, as a figure's cell may or may not take in those of its signs.
func gatherColumns(rows []row) (columns []*column) {
	lefts, byRight := map[int32]int32{}, map[int32]*column{}
	for i := range rows {
		for _, f := range rows[i].figures {
			lefts[f.cell.Right] = max(lefts[f.cell.Right], f.cell.Left)
		}
	}
	for _, right := range slices.Sorted(maps.Keys(lefts)) {
		if n := len(columns); n == 0 || lefts[right] >= columns[n-1].right {
			columns = append(columns, &column{left: lefts[right], right: right})
		}
		byRight[right] = columns[len(columns)-1]
	}
	for i := range rows {
		for k := range rows[i].figures {
			f := &rows[i].figures[k]
			c := byRight[f.cell.Right]
			f.column, c.first, c.largest = c, cmp.Or(c.first, f), max(c.largest, f.whole())
			if f.Currency != "" {
				c.currency = f.Currency
			}
		}
	}
	return columns
}

// describe reads each column's headings from the top down.
func (in *inference) describe(t *table, columns []*column, header []*row) {
	if len(columns) == 0 {
		return
	}
	levels := make([][]heading, len(header))
	var stub period.Ref
	for i, r := range header {
		levels[i] = in.headingsOf(r, columns, t.loose, i == len(header)-1)
		if r.label.bare() || r.label.when.HasLength() || r.label.when.Instant {
			stub = r.label.when.Or(stub)
			t.lead |= r.label.traits & either
		}
	}
	for _, c := range columns {
		var stack []heading
		for _, level := range levels {
			h, ok := over(level, c)
			switch n := len(stack); {
			case !ok:
			case n > 0 && stack[n-1].left == h.left && stack[n-1].right == h.right && !in.phrase(stack[n-1].text).when.HasYear():
				stack[n-1].text += " " + h.text
			default:
				stack = append(stack, h)
			}
		}
		var parts []period.Ref
		for _, h := range stack {
			p := in.phrase(h.text)
			if c.note = p.note.or(c.note); p.traits.any(change) && len(p.parts) > 1 && p.parts[0].HasYear() {
				parts = append(parts, p.parts[0])
			} else {
				parts = append(parts, p.parts...)
			}
			if len(p.parts) == 2 && p.parts[0].Year > 0 && p.parts[1].Year > 0 && !p.parts[1].HasLength() {
				p = &phrase{text: p.text, rest: p.text, words: wordsOf(p.text), traits: p.traits, speaks: true}
			}
			if c.traits |= p.traits & either; p.bare() {
				continue
			}
			c.traits, c.lowest = c.traits|p.traits, p.traits
			if h.left < columns[0].right && h.right > columns[len(columns)-1].left && !p.traits.any(scenario|change|place) {
				c.shared = append(c.shared, p)
			} else {
				c.names = append(c.names, p)
			}
		}
		c.when, c.stated = period.Fold(parts), period.Fold(slices.DeleteFunc(parts, func(r period.Ref) bool { return !r.HasDate() })).Or(stub)
		if c.when.HasDate() && stub.HasDate() && len(c.names) > 0 {
			// A column with a day of its own is a balance within the period.
			c.when.Instant = !c.when.HasLength()
		}
		c.when = c.when.Or(stub)
	}
}

// over returns the heading in a row that lies over a column.
func over(level []heading, c *column) (heading, bool) {
	i := sort.Search(len(level), func(i int) bool { return level[i].right > c.left })
	if i < len(level) && level[i].left < c.right {
		return level[i], true
	}
	return heading{}, false
}

// headingsOf returns a header row's cells, each stretched over the columns that it is meant for.
func (in *inference) headingsOf(r *row, columns []*column, loose, lowest bool) []heading {
	var level []heading
	for _, cell := range r.texts {
		level = append(level, heading{cell.S, cell.Left, cell.Right})
	}
	if len(level) == 0 {
		return nil
	}
	first, last := columns[0], columns[len(columns)-1]
	// A heading that lies over no figures is for the next column, whose currency sign it is over.
	for i := range level {
		h := &level[i]
		k := sort.Search(len(columns), func(k int) bool { return columns[k].right > h.left })
		if k < len(columns) && columns[k].left == h.right && (i+1 == len(level) || level[i+1].left >= columns[k].right) && (!loose || columns[k].currency != "") {
			h.right = columns[k].right
		}
	}
	if p := in.phrase(level[0].text); len(level) == 1 && p.bare() && (!p.when.HasYear() || (loose && !lowest)) && (!p.when.Empty() || (p.note.said() && loose)) {
		level[0].left, level[0].right = min(level[0].left, first.left), max(level[0].right, last.right)
		return level
	}
	if !loose || len(level) >= len(columns) {
		return level
	}
	share, even := len(columns)/len(level), len(columns)%len(level) == 0 && !lowest
	for i := 0; even && i < len(level); i++ {
		even = level[i].left < columns[i*share+share-1].right && (i == 0 || level[i].left >= columns[i*share-1].right)
	}
	for i := range level {
		switch p := in.phrase(level[i].text); {
		case even && (len(level) > 1 || !p.when.Empty()):
			level[i].left, level[i].right = columns[i*share].left, columns[i*share+share-1].right
		case lowest && !p.when.HasYear():
		case i+1 < len(level):
			level[i].right = max(level[i].right, level[i+1].left)
		default:
			level[i].right = layout.MaxColumns
		}
	}
	return level
}
