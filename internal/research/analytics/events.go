package analytics

import (
	"cmp"
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"assay/internal/engine/series"
	"assay/internal/engine/stats"
	"assay/internal/platform/dataset"
	"assay/internal/platform/fault"
	"assay/internal/platform/run"
	"assay/internal/platform/verb"
	"assay/internal/research/market"
	"assay/internal/research/skill"
)

const eventsManifest = `
id: analytics.event_study
summary: Abnormal returns before and after dates, such as earnings, filings or Fed meetings, averaged over the events.
description: >-
  Day 0 is the first bar on or after an event's date, so news after the close shows on day 1. A normal return is that
  of a market model on the benchmark, or without one the mean, fitted on the bars just before the window.
  Events come from dates, or from a dataset; if that has a symbol column, each event is that symbol's.
asset_classes: [equity, fund, index, crypto, fx, commodity]
intents: [analytics, events]
keywords: [event study, abnormal return, cumulative abnormal return, CAR, reaction, response, impact, announcement, before and after, around,
  post earnings drift, PEAD, run-up, market model, catalyst, FOMC days, window]
questions:
  - How does the stock usually react to earnings?
  - What happens to prices in the days after a Fed decision?
  - Did the announcement move the share price?
  - Do shares drift up after insiders buy?
  - Is there a run-up ahead of product launches?
  - Measure the effect of these dates on returns.
latency: milliseconds
columns:
  - {name: day, type: number, unit: bars, doc: From the event.}
  - {name: symbol, doc: Only with each_event.}
  - {name: date, type: date, doc: "Only with each_event, the date of day 0."}
  - {name: abnormal, type: number, unit: fraction, doc: The mean over the events.}
  - {name: cumulative, type: number, unit: fraction, doc: Summed from the first day of the window.}
  - {name: t_stat, type: number, unit: ratio, doc: Of cumulative across the events; null for one.}
  - {name: p_value, type: number, unit: probability}
example: {symbols: [AAPL], benchmark: SPY, dates: [2024-02-02, 2024-05-03, 2024-08-02]}
`

type eventsInput struct {
	Source
	Dates           []verb.Day `json:"dates,omitempty" max:"5000"`
	EventsDatasetID string     `json:"events_dataset_id,omitempty" max:"300"`
	DateColumn      string     `json:"date_column,omitempty" max:"100" doc:"Of the events' dataset; by default date, or its only column of dates."`
	Benchmark       string     `json:"benchmark,omitempty" max:"300"`
	Before          int        `json:"before" default:"5" min:"0" max:"250" doc:"Days of the window before the event."`
	After           int        `json:"after" default:"5" min:"0" max:"250"`
	Estimation      int        `json:"estimation" default:"120" min:"30" max:"1000" doc:"The returns that normal ones are fitted on."`
	EachEvent       bool       `json:"each_event,omitempty" doc:"Give every event's own rows, not the means."`
}

const maxEvents = 20_000

// event is what happened around one date.
type event struct {
	symbol, date         string
	abnormal, cumulative []float64
}

func (s *service) eventStudy(ctx context.Context, job *run.Job, in eventsInput) (*skill.Output, error) {
	l := s.loader(job, in.Source, maxSeries)
	l.warm = true
	days, err := l.eventDays(ctx, in)
	if err != nil {
		return nil, err
	}
	assets, err := l.assets(ctx)
	if err != nil {
		return nil, err
	}
	benchmark, err := l.benchmark(ctx, in.Benchmark)
	if err != nil {
		return nil, err
	}
	var events []event
	asked := 0
	for _, a := range assets {
		own := slices.Compact(slices.Sorted(slices.Values(slices.Concat(days[""], days[a.name]))))
		if asked += len(own); asked > maxEvents {
			return nil, fault.TooLarge("run_too_large", "There are over %d events; use fewer symbols or dates.", maxEvents)
		}
		found, err := study(append([]asset{a}, benchmark...), own, in)
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		events = append(events, found...)
	}
	if len(events) == 0 {
		return nil, tooLittle("None of the %d events of these symbols has %d daily bars before it and %d after.", asked, in.Estimation+in.Before+1, in.After)
	}
	if len(events) < asked {
		note(l.out, "%d of %d events are left out: they lack bars before or after, or share a day 0 with another.", asked-len(events), asked)
	}
	l.out.Meta["events"] = len(events)
	return l.out, l.addEvents(events, in)
}

// eventDays returns the events' midnights by symbol, with those of every symbol under "".
// If the source names no series, it becomes the events' symbols.
func (l *loader) eventDays(ctx context.Context, in eventsInput) (map[string][]int64, error) {
	days := map[string][]int64{}
	keep := func(symbol string, day int64) {
		if in.Start == "" || day >= in.Start.Start().Unix() {
			days[symbol] = append(days[symbol], day)
		}
	}
	for _, day := range in.Dates {
		keep("", day.Start().Unix())
	}
	if in.EventsDatasetID != "" {
		t, err := l.open(ctx, l.job, in.EventsDatasetID)
		if err != nil {
			return nil, err
		}
		column, err := t.dateColumn()
		if in.DateColumn != "" {
			column, err = t.need(dataset.Date, in.DateColumn)
		}
		if err != nil {
			return nil, err
		}
		names, rows := market.BySymbol(t.Table)
		for _, name := range names {
			for _, row := range slices.DeleteFunc(rows[name], func(row int) bool { return t.text(row, column) == "" }) {
				at, err := t.moment(row, column)
				if err != nil {
					return nil, err
				}
				keep(name, at.day())
			}
		}
		if len(l.Symbols) == 0 && l.DatasetID == "" && market.SymbolColumn(t.Table) >= 0 {
			l.DatasetID, l.narrowed = in.EventsDatasetID, t
		}
	}
	if len(days) == 0 {
		return nil, invalid("dates", "Give dates or an events_dataset_id, with an event on or after start.")
	}
	return days, nil
}

// study measures the first series around each of some rising days. A second series is the benchmark.
func study(assets []asset, days []int64, in eventsInput) ([]event, error) {
	p, err := align(assets, series.Daily)
	if err != nil || p[0].Len() == 0 {
		return nil, err
	}
	a, returns := p[0], p.returns()
	if a.Interval != series.Daily {
		return nil, fault.Invalid("mixed_intervals", "An event study needs daily bars, and %s or the benchmark has bars of %s.", a.name, a.Interval)
	}
	var events []event
	previous := -1
	for _, day := range days {
		// The return of a bar has the index before it.
		bar := a.Search(day)
		from, to := bar-1-in.Before, bar+in.After
		if from < in.Estimation || to >= a.Len() || bar == previous || a.Time[bar]-day >= maxClosedSeconds {
			continue
		}
		previous = bar
		var regressors [][]float64
		for _, market := range returns[1:] {
			regressors = append(regressors, market[from-in.Estimation:from])
		}
		fit, err := stats.Regress(returns[0][from-in.Estimation:from], regressors...)
		if err != nil {
			return nil, err
		}
		abnormal := slices.Clone(returns[0][from:to])
		floats.AddConst(-fit.Coefficients[0], abnormal)
		for _, market := range returns[1:] {
			floats.AddScaled(abnormal, -fit.Coefficients[1], market[from:to])
		}
		events = append(events, event{a.name, a.Date(bar), abnormal, floats.CumSum(slices.Clone(abnormal), abnormal)})
	}
	return events, nil
}

func (l *loader) addEvents(events []event, in eventsInput) error {
	length := in.Before + in.After + 1
	if in.EachEvent {
		if err := checkSize(len(events)*length, 7); err != nil {
			return err
		}
		for _, e := range events {
			for i := range length {
				l.add(i-in.Before, e.symbol, e.date, e.abnormal[i], e.cumulative[i], nil, nil)
			}
		}
		return nil
	}
	for i := range length {
		abnormal, cumulative := 0.0, make([]float64, len(events))
		for j, e := range events {
			abnormal, cumulative[j] = abnormal+e.abnormal[i], e.cumulative[i]
		}
		mean, t := stats.MeanTest(cumulative)
		l.add(i-in.Before, nil, nil, abnormal/float64(len(events)), mean, t, stats.PValue(t, float64(len(events)-1)))
	}
	return nil
}
