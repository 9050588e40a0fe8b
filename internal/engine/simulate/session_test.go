package simulate_test

import (
	"slices"
	"testing"

	"assay/internal/engine/calendar"
	"assay/internal/engine/internal/enginetest"
	"assay/internal/engine/series"
	"assay/internal/engine/simulate"
)

// everyDay restamps bars with one day after another, from a day on.
func everyDay(s *series.Series, from string) *series.Series {
	for i := range s.Time {
		s.Time[i] = enginetest.Day(from).Unix() + int64(i)*series.DaySeconds
	}
	return s
}

func TestSharesAreRankedBesideACoinOnTheirLastClose(t *testing.T) {
	share, coin := enginetest.Prices(30, 30, 30, 30, 30, 30), everyDay(enginetest.Prices(10, 10, 10, 10, 10, 10, 10, 10), "2021-01-04")
	for _, score := range []string{"close", "cs_rank(close)", "1"} {
		s := free(&simulate.Rank{Score: score, Top: number(1), Rebalance: calendar.Weekly})
		wantOrders(t, run(t, input(s, share, coin)), "7 A buy 40@30 rebalance")
	}
}

func TestACoinWaitsForTheSharesThatPayForIt(t *testing.T) {
	// The month ends on a Friday, and its weekend belongs to the next.
	share := everyDay(enginetest.Prices(10, 10, 30, 30, 30, 30), "2021-04-28")
	share = enginetest.Keep(share, func(bar int) bool { return bar != 3 && bar != 4 })
	coin := everyDay(enginetest.Prices(10, 10, 10, 10, 10, 10), "2021-04-28")
	s := free(&simulate.Allocate{Weights: map[string]string{"A": "0.5", "B": "0.5"}})
	wantOrders(t, run(t, input(s, share, coin)),
		"1 A buy 60@10 rebalance", "1 B buy 60@10 rebalance", "5 A sell 20@30 rebalance", "5 B buy 60@10 rebalance")
}

func TestACoinTradesOnWeekendsOnceTheSharesHaveEnded(t *testing.T) {
	share, coin := enginetest.Prices(1), everyDay(enginetest.Prices(1, 1, 1, 1, 1, 10, 10, 10), "2021-01-04")
	s := free(&simulate.Rank{Score: "close", Where: "close > 5", Top: number(1), Rebalance: calendar.Daily})
	wantOrders(t, run(t, input(s, share, coin)), "6 B buy 120@10 rebalance")
}

func TestAYearHasTheClosesOfThePeriodTraded(t *testing.T) {
	// Ten years of weekdays, of which the last two have a coin's weekends too.
	share, coin := enginetest.Walk(1, 2610), everyDay(enginetest.Walk(2, 730), "2029-01-06")
	in := input(free(&simulate.Allocate{Weights: map[string]string{"A": "0.5", "B": "0.5"}}), share, coin)
	m := measure(t, run(t, in))
	if years := float64(m.Returns) / m.PeriodsPerYear; years < 10.28 || years > 10.3 {
		t.Errorf("2,090 weekdays and 730 days make %v years", years)
	}
	in.Start = enginetest.Day("2029-06-01")
	wantAll(t, "periods in a year", []float64{measure(t, run(t, in)).PeriodsPerYear}, 365)
}

func TestAnIntradayRankingTakesInAMarketWithShorterHours(t *testing.T) {
	hours := func(price float64, of ...int64) *series.Series {
		s := enginetest.Prices(slices.Repeat([]float64{price}, len(of))...)
		s.Interval, s.Clock = "1h", series.Wall
		for i, hour := range of {
			s.Time[i] = enginetest.Day("2021-01-04").Unix() + hour*3600
		}
		return s
	}
	s := free(&simulate.Rank{Score: "close", Top: number(1), Rebalance: calendar.Daily})
	wantOrders(t, run(t, input(s, hours(10, 9, 10, 11, 33, 34), hours(30, 10, 34))), "4 B buy 40@30 rebalance")
}
