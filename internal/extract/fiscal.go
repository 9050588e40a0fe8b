package extract

import (
	"slices"
	"strconv"
	"strings"

	"assay/internal/extract/period"
)

// settleCalendar learns the fiscal year from every period that the document names.
func (in *inference) settleCalendar(cover []string, details map[string]string) {
	ends := map[period.Day]int{}
	observe := func(r period.Ref) {
		if in.calendar.Observe(r); r.HasLength() && r.HasDate() && r.Since.Month == 0 {
			ends[(&period.Calendar{}).Flow(r).End]++
		}
	}
	for text := range in.prose {
		if !mayHoldYear(text.S) {
			continue
		}
		for _, s := range sentences(text.S) {
			if sentence := text.S[s[0]:s[1]]; mayHoldYear(sentence) && in.err() == nil {
				for _, r := range period.List(sentence, period.Scan(sentence)) {
					observe(r)
				}
			}
		}
	}
	for _, t := range in.tables {
		for _, c := range t.columns {
			observe(c.when)
		}
		for i := range t.rows {
			observe(t.rows[i].label.when)
		}
	}
	in.periodEnd = firstDay(details["DocumentPeriodEndDate"])
	for i := 0; i < len(cover) && in.periodEnd == 0 && in.doc.Cover.Form != ""; i++ {
		if at := reportPattern().FindStringIndex(cover[i]); at != nil {
			in.periodEnd = firstDay(cover[i][at[1]:] + " " + cover[min(i+1, len(cover)-1)])
		}
	}
	yearEnd := period.Day(0)
	if in.annual {
		yearEnd = in.periodEnd
	}
	if delete(ends, 0); in.periodEnd == 0 {
		in.periodEnd = latestCommon(ends)
	}
	if yearEnd == 0 && in.interim {
		yearEnd = in.comparedWith()
	}
	if yearEnd == 0 && len(ends) == 0 {
		yearEnd = in.yearlyColumns()
	}
	in.calendar.Settle(yearEnd, in.periodEnd)
	if year, err := strconv.Atoi(details["DocumentFiscalYearFocus"]); err == nil && in.periodEnd != 0 {
		in.calendar.Name(in.periodEnd, year)
	}
	c := &in.doc.Cover
	c.Period, c.PeriodEnd, c.FiscalYearEnd = in.calendar.At(in.periodEnd).Label, in.iso(in.periodEnd), in.iso(in.calendar.YearEnd)
}

func mayHoldYear(text string) bool {
	return strings.Contains(text, "20") || strings.Contains(text, "19")
}

func firstDay(text string) period.Day {
	for _, part := range period.Scan(text) {
		if day := part.Day(); day != 0 {
			return day
		}
	}
	return 0
}

// latestCommon returns the latest of the days that often end a period.
func latestCommon(ends map[period.Day]int) (latest period.Day) {
	most := 0
	for _, n := range ends {
		most = max(most, n)
	}
	for day, n := range ends {
		if 2*n > most {
			latest = max(latest, day)
		}
	}
	return latest
}

// comparedWith returns the day that a quarter's balance sheet is set beside, which ends the last fiscal year.
func (in *inference) comparedWith() (latest period.Day) {
	for _, t := range in.tables {
		if t.statement != Balance {
			continue
		}
		for _, c := range t.columns {
			if day := in.calendar.Flow(c.when).End; day < in.periodEnd-60 && day > in.periodEnd-300 {
				latest = max(latest, day)
			}
		}
	}
	return latest
}

// yearlyColumns returns the latest date of a statement whose three or more columns are each a year apart, as only annual ones are.
func (in *inference) yearlyColumns() period.Day {
	for _, t := range in.tables {
		var days []period.Day
		for _, c := range t.columns {
			days = append(days, in.calendar.Flow(c.when).End)
		}
		slices.Sort(days)
		yearly := t.statement != "" && len(days) >= 3 && days[0] != 0
		for i := 1; yearly && i < len(days); i++ {
			yearly = days[i]-days[i-1] >= 364 && days[i]-days[i-1] <= 371
		}
		if yearly {
			in.annual, in.periodEnd = true, days[len(days)-1]
			for _, day := range days {
				in.calendar.Observe(period.Ref{Date: day.Date(), Months: 12})
			}
			return days[len(days)-1]
		}
	}
	return 0
}
