package report

import (
	"math"
	"sort"
	"time"

	"assay/internal/engine/metrics"
	"assay/internal/research/backtest/figure"
)

const (
	maxDateTicks = 7
	maxYears     = 60
	maxFalls     = 5
)

func (c Curve) time(i int) time.Time { return time.Unix(c.Local(i), 0).UTC() }

// search returns the first point at or after t, or the number of points if there is none.
func (c Curve) search(t time.Time) int {
	return sort.Search(len(c.Equity), func(i int) bool { return c.Local(i) >= t.Unix() })
}

// dateSteps are the distances between date labels, shortest first.
var dateSteps = []struct {
	months, minutes int
	layout          string
}{
	{0, 1, "15:04"}, {0, 5, "15:04"}, {0, 15, "15:04"}, {0, 60, "15:04"}, {0, 180, "15:04"}, {0, 360, "15:04"},
	{0, 1440, "2 Jan"}, {0, 2 * 1440, "2 Jan"}, {0, 7 * 1440, "2 Jan"}, {0, 14 * 1440, "2 Jan"},
	{1, 0, "Jan ’06"}, {2, 0, "Jan ’06"}, {3, 0, "Jan ’06"}, {6, 0, "Jan ’06"},
	{12, 0, "2006"}, {24, 0, "2006"}, {48, 0, "2006"}, {60, 0, "2006"}, {120, 0, "2006"}, {300, 0, "2006"}, {1200, 0, "2006"},
}

// dateTicks labels the first point of each round period. Points are evenly
// spaced, so nights and weekends take no room.
func (c Curve) dateTicks() []tick {
	end := len(c.Equity) - 1
	first, last := c.time(0), c.time(end)
	for _, step := range dateSteps {
		if (last.Unix()-first.Unix())/60 > int64(maxDateTicks*(step.months*43830+step.minutes)) {
			continue
		}
		length := time.Duration(step.minutes) * time.Minute
		t := first.Truncate(length)
		if step.months > 0 {
			months := 12*first.Year() + int(first.Month()) - 1
			t = time.Date(0, time.Month(months-months%step.months+1), 1, 0, 0, 0, 0, time.UTC)
		}
		var ticks []tick
		for previous := -1.0; !t.After(last); t = t.AddDate(0, step.months, 0).Add(length) {
			i := c.search(t)
			// A label needs room beside its neighbour, and its own period must have begun in view.
			if at := float64(i) / float64(max(end, 1)); at-previous > 0.1 && !t.Before(first) {
				ticks, previous = append(ticks, tickAt(at, c.time(i).Format(step.layout))), at
			}
		}
		return ticks
	}
	return nil
}

// Periods is the report's tables of a curve over time.
type Periods struct {
	// Years holds the latest calendar years, after EarlierYears that are left out.
	Years        []year `json:"years"`
	EarlierYears int    `json:"earlier_years"`
	Falls        []fall `json:"falls"`
}

// Periods returns the monthly returns and the deepest falls, as the report shows them.
func (c Curve) Periods() Periods {
	years := c.years()
	earlier := max(0, len(years)-maxYears)
	return Periods{Years: years[earlier:], EarlierYears: earlier, Falls: c.falls()}
}

// year is one row of the table of monthly returns.
type year struct {
	Year             int
	Months           [12]cell
	Total, Benchmark cell
}

// cell is a return in percent, with the class that shades it.
type cell struct{ Text, Shade string }

// change is the return between two points. There is none from a ruined account.
func change(values []float64, from, to int) cell {
	if values[from] <= 0 {
		return cell{}
	}
	r := values[to]/values[from] - 1
	c := cell{Text: figure.Fixed(100*r, 1)}
	for level, least := range []float64{0.0005, 0.02, 0.05, 0.1} {
		if math.Abs(r) >= least {
			c.Shade = [...]string{"up1", "up2", "up3", "up4"}[level]
			if r < 0 {
				c.Shade = [...]string{"down1", "down2", "down3", "down4"}[level]
			}
		}
	}
	return c
}

// years measures each calendar month and year from the last close before it.
func (c Curve) years() []year {
	var years []year
	yearBase := 0
	for i := 0; i < len(c.Equity); {
		y, month, _ := c.time(i).Date()
		next := max(i+1, c.search(time.Date(y, month+1, 1, 0, 0, 0, 0, time.UTC)))
		base := max(0, i-1)
		if len(years) == 0 || years[len(years)-1].Year != y {
			years, yearBase = append(years, year{Year: y}), base
		}
		row := &years[len(years)-1]
		row.Months[month-1] = change(c.Equity, base, next-1)
		row.Total, row.Benchmark = change(c.Equity, yearBase, next-1), change(c.Benchmark, yearBase, next-1)
		i = next
	}
	return years
}

// fall is one spell below a peak. Recovered is empty if the peak was never regained.
type fall struct {
	Depth, Peak, Bottom, Recovered string
	Bars                           int
}

// falls returns the deepest spells, deepest first.
func (c Curve) falls() []fall {
	spells, n := metrics.Drawdowns(c.Equity), len(c.Equity)
	var falls []fall
	for _, s := range spells[:min(len(spells), maxFalls)] {
		f := fall{Depth: figure.Percent(s.Depth), Peak: c.Date(s.Peak), Bottom: c.Date(s.Trough), Bars: min(s.End, n-1) - s.Peak}
		if s.End < n {
			f.Recovered = c.Date(s.End)
		}
		falls = append(falls, f)
	}
	return falls
}
