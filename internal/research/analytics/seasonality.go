package analytics

import (
	"context"
	"fmt"
	"slices"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"assay/internal/engine/series"
	"assay/internal/engine/stats"
	"assay/internal/platform/run"
	"assay/internal/research/skill"
)

const seasonalityManifest = `
id: analytics.seasonality
summary: Average returns by calendar month, quarter or day of the week, with how often they were positive.
description: >-
  Only whole periods count, each from the close before it. Of twelve months, one will often look significant by chance alone.
asset_classes: [equity, fund, index, crypto, fx, commodity]
intents: [analytics]
keywords: [seasonality, seasonal, calendar effect, month of the year, day of the week, weekday, monthly returns, January effect, sell in May,
  Santa rally, September, Monday, Friday, weekend, summer, winter, time of year, pattern, anomaly]
questions:
  - Which month is usually best for this stock?
  - Is September really bad for the market?
  - Do prices tend to fall on Mondays?
  - Does natural gas rise every winter?
  - Is there a good time of year to buy?
  - How often has December been an up month?
latency: milliseconds
columns:
  - {name: symbol}
  - {name: period, doc: "Such as January, Q1 or Monday."}
  - {name: count, type: number, unit: count}
  - {name: mean, type: number, unit: fraction}
  - {name: median, type: number, unit: fraction}
  - {name: positive, type: number, unit: fraction, doc: The share of returns above zero.}
  - {name: worst, type: number, unit: fraction}
  - {name: best, type: number, unit: fraction}
  - {name: t_stat, type: number, unit: ratio, doc: Of the mean against zero.}
  - {name: p_value, type: number, unit: probability}
example: {symbols: [SPY], by: month}
`

type seasonalityInput struct {
	Source
	By string `json:"by" default:"month" enum:"month,quarter,weekday"`
}

// seasons holds, for each way to divide time, the bars it needs, the fewest returns, and a day's place and name.
var seasons = map[string]struct {
	interval series.Interval
	least    int
	of       func(time.Time) (int, string)
}{
	"month":   {series.Monthly, 24, func(t time.Time) (int, string) { return int(t.Month()) - 1, t.Month().String() }},
	"quarter": {series.Quarterly, 8, func(t time.Time) (int, string) { q := int(t.Month()-1) / 3; return q, fmt.Sprint("Q", q+1) }},
	"weekday": {series.Daily, 30, func(t time.Time) (int, string) { return int(t.Weekday()+6) % 7, t.Weekday().String() }},
}

func (s *service) seasonality(ctx context.Context, job *run.Job, in seasonalityInput) (*skill.Output, error) {
	l, season := s.loader(job, in.Source, maxSeries), seasons[in.By]
	return l.each(ctx, nil, func(a asset) error {
		a, err := a.resample(season.interval)
		if err != nil {
			return err
		}
		var groups [12][]float64
		var names [12]string
		count := 0
		for bar := 1; bar < a.Len(); bar++ {
			if follows(a.Series, bar) || a.Time[bar]-a.Time[bar-1] < maxClosedSeconds {
				place, name := season.of(time.Unix(a.Time[bar], 0).UTC())
				groups[place], names[place] = append(groups[place], a.Close[bar]/a.Close[bar-1]-1), name
				count++
			}
		}
		if count < season.least {
			return tooLittle("%s has %d whole periods, and returns by %s need %d.", a.name, count, in.By, season.least)
		}
		for place, returns := range groups {
			if n := len(returns); n > 0 {
				slices.Sort(returns)
				mean, t := stats.MeanTest(returns)
				positive := floats.Count(func(r float64) bool { return r > 0 }, returns)
				l.add(a.name, names[place], n, mean, stat.Mean(returns[(n-1)/2:n/2+1], nil), float64(positive)/float64(n),
					returns[0], returns[n-1], t, stats.PValue(t, float64(n-1)))
			}
		}
		return nil
	})
}
