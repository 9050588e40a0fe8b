package calendar_test

import (
	"os"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"assay/internal/engine/calendar"
	"assay/internal/engine/internal/enginetest"
	"assay/internal/engine/series"
	"assay/internal/platform/fault"
	"assay/internal/testenv"
)

// sessions returns a market's days of 2024, each with so many hourly bars.
func sessions(m calendar.Market, interval series.Interval, bars int) *series.Series {
	s := &series.Series{Interval: interval}
	for day := enginetest.Day("2024-01-01"); day.Year() == 2024; day = day.AddDate(0, 0, 1) {
		for hour := 0; hour < bars && m.IsSession(day.Unix()); hour++ {
			s.Time = append(s.Time, day.Unix()+int64(hour)*3600)
		}
	}
	return s
}

func TestPeriodsPerYearFollowTheSeriesOwnCalendar(t *testing.T) {
	for want, s := range map[float64]*series.Series{
		252: sessions(calendar.NYSE, "1d", 1), 365: sessions(calendar.EveryDay, "1d", 1),
		252 * 7: sessions(calendar.NYSE, "1h", 7), 365 * 24: sessions(calendar.EveryDay, "1h", 24),
		52: {Interval: "1w"}, 12: {Interval: "1mo"}, 4: {Interval: "3mo"},
		104: {Interval: "1w", Time: []int64{4 * 86400, 8 * 86400, 11 * 86400, 15 * 86400}},
	} {
		if got := calendar.PeriodsPerYear(s); got != want {
			t.Errorf("%s: %v periods, want %v", s.Interval, got, want)
		}
	}
}

func TestPeriodsBeginWhereExpected(t *testing.T) {
	for _, c := range [][3]string{
		{"daily", "1969-12-30", "1969-12-31"}, {"weekly", "2024-03-03", "2024-03-04"}, {"weekly", "2024-03-04", "2024-03-11"},
		{"weekly", "1962-01-02", "1962-01-08"}, {"monthly", "2023-12-31", "2024-01-01"}, {"quarterly", "2024-04-01", "2024-07-01"},
		{"quarterly", "2024-03-31", "2024-04-01"}, {"yearly", "2024-06-15", "2025-01-01"},
	} {
		if got := calendar.Period(c[0]).Next(enginetest.Day(c[1]).Unix() + 5000); got != enginetest.Day(c[2]).Unix() {
			t.Errorf("%v: got %v", c, time.Unix(got, 0).UTC())
		}
	}
}

func TestHolidays(t *testing.T) {
	for day, open := range map[string]bool{
		"2021-12-31": true, "2021-12-24": false, "2022-06-20": false, "2021-06-18": true, "2025-04-18": false, "2038-04-23": false,
		"1997-01-20": true, "2023-01-02": false, "2026-07-03": false, "2025-01-09": false, "2024-11-28": false, "2024-11-29": true,
	} {
		if calendar.NYSE.IsSession(enginetest.Day(day).Unix()) != open {
			t.Errorf("NYSE on %s: want open = %v", day, open)
		}
	}
	if nyse, nse := sessions(calendar.NYSE, "1d", 1).Len(), sessions(calendar.NSE, "1d", 1).Len(); nyse != 252 || nse != 245 {
		t.Errorf("2024 has %d NYSE and %d NSE sessions", nyse, nse)
	}
}

func TestMissingSessionsAreCountedOnTheMarketThatFits(t *testing.T) {
	for _, market := range []calendar.Market{calendar.NYSE, calendar.NSE, calendar.Weekdays, calendar.EveryDay} {
		s := sessions(market, "1d", 1)
		want := calendar.Gaps{Market: market, Sessions: s.Len(), Missing: 7, Longest: 6, LongestFrom: s.Time[160]}
		if market == calendar.Weekdays {
			want.Unsure = 1
		}
		s.Time = slices.Delete(slices.Delete(s.Time, 160, 166), 25, 26)
		if got := calendar.MissingSessions(s); got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
	weekly := &series.Series{Interval: "1w", Time: []int64{0, 8 * 86400, 28 * 86400}}
	if got := calendar.MissingSessions(weekly); got.Sessions != 5 || got.Missing != 2 {
		t.Errorf("weekly: %+v", got)
	}
}

func TestRealSeriesFitTheNYSECalendar(t *testing.T) {
	prices := os.DirFS(testenv.Shared(t, "data/prices"))
	for name, missing := range map[string]int{"SPY": 0, "XLK": 0, "MSFT": 0, "AAA": 27, "EEM": 1, "XOM": 1} {
		s := enginetest.ReadBars(t, prices, "clean/"+name+".csv")
		if got := calendar.MissingSessions(s); got.Market != calendar.NYSE || got.Missing != missing || got.Sessions != s.Len()+missing {
			t.Errorf("%s with %d bars: %+v, want %d missing", name, s.Len(), got, missing)
		}
	}
}

func TestJoinPlacesEveryBar(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		var all []*series.Series
		var dates []int64
		for range rapid.IntRange(1, 4).Draw(rt, "symbols") {
			times := rapid.SliceOfDistinct(rapid.Int64Range(0, 20), rapid.ID).Draw(rt, "times")
			slices.Sort(times)
			all, dates = append(all, &series.Series{Time: times}), append(dates, times...)
		}
		slices.Sort(dates)
		u, err := calendar.Join(t.Context(), all, 1000)
		if err != nil || !slices.Equal(u.Dates.Time, slices.Compact(dates)) {
			rt.Fatalf("union = %+v, %v", u, err)
		}
		for i, s := range all {
			for date, at := range u.Dates.Time {
				after, _ := slices.BinarySearch(s.Time, at+1)
				if m := &u.Members[i]; m.Latest(date) != after-1 || m.At(date) != slices.Index(s.Time, at) {
					rt.Fatalf("series %d on date %d: latest %d, at %d", i, date, m.Latest(date), m.At(date))
				}
			}
		}
	})
}

func TestJoinRefusesACalendarPastItsLimit(t *testing.T) {
	all := []*series.Series{{Time: []int64{1, 2}}, {Time: []int64{3, 4}}}
	for limit, want := range map[int]string{8: "", 7: "run_too_large"} {
		if _, err := calendar.Join(t.Context(), all, limit); fault.Code(err) != want {
			t.Errorf("limit %d: %v", limit, err)
		}
	}
}
