package period_test

import (
	"cmp"
	"slices"
	"testing"

	"assay/internal/extract/period"
)

type named struct{ Label, Start, End string }

// periodsIn returns the periods that a text names, knowing nothing else of the fiscal year.
func periodsIn(text string) (found []named) {
	var calendar period.Calendar
	for _, ref := range period.List(text, period.Scan(text)) {
		calendar.Observe(ref)
		if p := calendar.Flow(ref); p != (period.Period{}) {
			found = append(found, named{p.Label, p.Start.String(), p.End.String()})
		}
	}
	return found
}

func TestPeriodsAsPeopleWriteThem(t *testing.T) {
	for want, texts := range map[named][]string{
		{Label: "FY2023"}:   {"FY2023", "fy23", "FY 2023", "fiscal 2023", "fiscal year 2023", "2023", "2022/23", "full year 2023"},
		{Label: "Q1 2024"}:  {"Q1 2024", "q1 fy24", "1Q24", "Q1'24", "2024 Q1", "2024Q1", "2024-Q1", "FY24Q1", "first quarter of fiscal 2024", "1st quarter 2024"},
		{Label: "H1 2024"}:  {"H1 2024", "first half of 2024", "first six months of 2024"},
		{Label: "9M 2024"}:  {"9M 2024"},
		{End: "2024-03-31"}: {"2024-03-31", "as of March 31, 2024", "31 Mar 2024", "Mar. 31, 2024", "31-Mar-24", "3/31/2024", "31.03.2024", "March 2024", "2024-03-31 00:00:00"},
		{Start: "2024-01-01", End: "2024-03-31"}: {
			"three months ended March 31, 2024", "2024-01-01/2024-03-31", "for the quarter ended 31 March 2024", "January 1 to March 31, 2024", "13 weeks ended March 31, 2024",
		},
		{Label: "FY2023", Start: "2022-07-01", End: "2023-06-30"}: {"year ended June 30, 2023"},
		{}: {"revenue", "02/03/2024", "February 30, 2024", "less than 12 months"},
	} {
		for _, text := range texts {
			if got := cmp.Or(periodsIn(text)...); got != want || len(periodsIn(text)) > 1 {
				t.Errorf("%q names %+v; want %+v", text, periodsIn(text), want)
			}
		}
	}
}

func TestEachPeriodOfASentenceIsFound(t *testing.T) {
	got := periodsIn("Was revenue above $2000 in Q1 2024 and Q2 2024, or between FY2021 and 2022?")
	if want := []named{{Label: "Q1 2024"}, {Label: "Q2 2024"}, {Label: "FY2021"}, {Label: "FY2022"}}; !slices.Equal(got, want) {
		t.Errorf("found %v", got)
	}
}

func TestAnAmountIsNoYear(t *testing.T) {
	for text, want := range map[string]bool{"2023": true, "1950": true, "2.03": false, "2,50": false, "2100": false} {
		if period.IsYear(text) != want {
			t.Errorf("IsYear(%q) = %v", text, !want)
		}
	}
}

func TestAStubOfWholeWeeksIsNoQuarter(t *testing.T) {
	calendar := period.Calendar{YearEnd: period.ParseDay("2022-12-31")}
	for start, want := range map[string]string{"2023-07-23": "", "2023-07-09": "Q3 2023", "2023-06-11": "Q3 2023", "2023-01-22": "9M 2023"} {
		if got := calendar.Between(period.ParseDay(start), period.ParseDay("2023-09-30")).Label; got != want {
			t.Errorf("from %s: %q, want %q", start, got, want)
		}
	}
}
