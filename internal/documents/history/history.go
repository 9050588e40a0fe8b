// Package history tells what a company's figures were known to be on each past day.
//
// A figure counts from the day of its filing, and a restatement from its own. Fourth
// quarters and trailing years are worked out from the periods that had been filed by then.
package history

import (
	"cmp"
	"context"
	"slices"

	"assay/internal/documents/library"
	"assay/internal/documents/vocabulary"
	"assay/internal/platform/verb"
)

// Company is the filed figures of one entity. It is not safe for concurrent use.
type Company struct {
	view   *library.View
	entity *library.Entity
	lines  map[string]*line
}

// Of returns an entity's history in a view.
func Of(view *library.View, entity *library.Entity) *Company {
	return &Company{view: view, entity: entity, lines: map[string]*line{}}
}

// SharesIn returns -1 if the vocabulary says that an attribute is for each share, 1 if it is a count of shares, and otherwise 0.
func (c *Company) SharesIn(attribute string) int {
	a, _ := c.view.Vocabulary.Find(attribute)
	return map[vocabulary.Measure]int{vocabulary.PerShare: -1, vocabulary.Shares: 1}[a.Measure]
}

// Frequency is the kind of period that is asked for.
type Frequency uint8

// The frequencies. A trailing year ends with any quarter.
const (
	Annual Frequency = iota
	Quarterly
	Trailing
)

// line is the figures of one attribute.
type line struct {
	*vocabulary.Attribute
	// cells are latest period first.
	cells []*cell
	// inputs are the lines of its formulas, by name.
	inputs map[string]*line
}

// cell is one period's figure, with each value that it has had.
type cell struct {
	// start and end count days. A balance has no months.
	start, end, months int
	// closesYear is true for a year, and for the balance at its end.
	closesYear bool
	// unplaced is true for a balance whose document does not say where in the year it falls.
	unplaced bool
	versions []version
}

// version is the fact that held from a day on. It is nil while sources conflict.
type version struct {
	day  verb.Day
	fact *library.Fact
}

func dayNumber(day string) int { return library.DaysBetween("1970-01-01", day) }

// load reads an attribute's facts and those of its formulas.
func (c *Company) load(ctx context.Context, name string) (*line, error) {
	a, _ := c.view.Vocabulary.Find(name)
	if l := c.lines[a.Name]; l != nil {
		return l, nil
	}
	l := &line{Attribute: a, inputs: map[string]*line{}}
	c.lines[a.Name] = l
	if len(a.Terms()) > 0 {
		facts, err := c.view.All(ctx, library.Query{Entities: []*library.Entity{c.entity}, Terms: a.Terms(), Whole: true})
		if err != nil {
			return nil, err
		}
		// A passing mention is too easily of something else, and a period that had not ended is a forecast.
		facts = slices.DeleteFunc(facts, func(f *library.Fact) bool {
			return f.Standing == vocabulary.InSentence && f.Correction == nil || f.Period.End > string(f.AvailableOn)
		})
		slices.SortFunc(facts, func(x, y *library.Fact) int {
			return cmp.Or(cmp.Compare(x.AvailableOn, y.AvailableOn), cmp.Compare(x.Key, y.Key))
		})
		for _, address := range library.Addresses(facts) {
			if cell := newCell(a, address.Facts); cell != nil {
				l.cells = append(l.cells, cell)
			}
		}
		slices.SortStableFunc(l.cells, func(x, y *cell) int { return y.end - x.end })
	}
	if err := c.place(ctx, l); err != nil {
		return nil, err
	}
	for _, formula := range a.Definitions() {
		for _, input := range formula.Names() {
			var err error
			if l.inputs[input], err = c.load(ctx, input); err != nil {
				return nil, err
			}
		}
	}
	return l, nil
}

// place finds which of a line's unplaced balances close a year: those that fall when the years of revenue end, or all if those are unknown.
func (c *Company) place(ctx context.Context, l *line) error {
	const anchor = "revenue"
	if l.Name == anchor || !slices.ContainsFunc(l.cells, func(c *cell) bool { return c.unplaced }) {
		return nil
	}
	years, err := c.Periods(ctx, anchor, Annual)
	for _, balance := range l.cells {
		if balance.unplaced {
			balance.closesYear = len(years) == 0 || slices.ContainsFunc(years, func(year Period) bool {
				apart := balance.end - dayNumber(string(year.End))
				return near((max(apart, -apart)+slack)%365, slack)
			})
		}
	}
	return err
}

// calendarMonths holds the first month and the length of each part of a year, for a figure that has a label and no dates.
var calendarMonths = map[string][2]int{"FY": {0, 12}, "Q1": {0, 3}, "Q2": {3, 3}, "Q3": {6, 3}, "Q4": {9, 3}, "H1": {0, 6}, "H2": {6, 6}, "9M": {0, 9}}

// newCell returns the cell of an address's facts, which are in the order of their days, or nil if their period is unknown.
func newCell(a *vocabulary.Attribute, facts []*library.Fact) *cell {
	p := slices.MaxFunc(facts, func(x, y *library.Fact) int {
		return len(x.Period.Start+x.Period.End+x.Period.Label) - len(y.Period.Start+y.Period.End+y.Period.Label)
	}).Period
	part, labelled := calendarMonths[p.Part()]
	if p.End == "" && labelled {
		p.End = string(verb.DayOf(verb.Day(p.Label[len(p.Label)-4:]+"-01-01").Start().AddDate(0, part[0]+part[1], -1)))
		if !a.Balance() {
			p.Start = string(verb.DayOf(verb.Day(p.End).Add(1).Start().AddDate(0, -part[1], 0)))
		}
	}
	if p.End == "" {
		return nil
	}
	c := &cell{end: dayNumber(p.End), months: p.Months()}
	switch flow := a.Statement != "" && !a.Balance(); {
	case a.Balance():
		c.months = 0
	case flow && p.Start == "" && labelled:
		c.months = part[1]
	case flow && c.months == 0:
		return nil
	}
	if c.start = c.end - c.months*365/12 + 1; p.Start != "" {
		c.start = dayNumber(p.Start)
	}
	c.closesYear = p.Part() == "FY" || p.Part() == "Q4" && c.months == 0 || p.Label == "" && c.months == 12
	c.unplaced = p.Label == "" && c.months == 0
	for i, f := range facts {
		if i+1 < len(facts) && facts[i+1].AvailableOn == f.AvailableOn {
			continue
		}
		settled := library.Settle(facts[:i+1])
		next := version{f.AvailableOn, settled.Best}
		if settled.Rivals != nil {
			next.fact = nil
		}
		if n := len(c.versions); n == 0 || next.fact == nil || c.versions[n-1].fact == nil || next.fact.Value != c.versions[n-1].fact.Value {
			c.versions = append(c.versions, next)
		}
	}
	return c
}

// on returns the fact that held at the end of a day, or nil.
func (c *cell) on(day verb.Day) *library.Fact {
	for _, v := range slices.Backward(c.versions) {
		if v.day <= day {
			return v.fact
		}
	}
	return nil
}

// each calls visit for the line's cells and those of its inputs.
func (l *line) each(visit func(*cell)) {
	for _, c := range l.cells {
		visit(c)
	}
	for _, input := range l.inputs {
		input.each(visit)
	}
}
