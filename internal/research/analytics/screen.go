package analytics

import (
	"cmp"
	"context"
	"math"
	"slices"

	"assay/internal/engine/formula"
	"assay/internal/engine/series"
	"assay/internal/platform/dataset"
	"assay/internal/platform/fault"
	"assay/internal/platform/run"
	"assay/internal/platform/verb"
	"assay/internal/research/market"
	"assay/internal/research/skill"
)

const screenManifest = `
id: analytics.screen
summary: Filter and rank a universe of symbols by formulas on their prices, or any dataset by its columns.
description: >-
  where, score and show are formulas of the strategy language (see strategy.spec), taken at the last bar.
  The universe is symbols, a dataset's symbol column, or else every stored symbol. filter and sort work on a
  dataset's own columns first; with no formula, the result is those rows. Its dataset_id can be a strategy's universe.
asset_classes: [equity, fund, index, crypto, fx]
intents: [screening, analytics]
keywords: [screen, screener, scan, scanner, filter, rank, ranking, sort, shortlist, watchlist, top, best, worst, strongest, weakest, leaders, laggards,
  momentum, relative strength, breakout, 52 week high, criteria, candidates, universe, stock picks]
questions:
  - Which of these stocks have the strongest momentum?
  - Find names that are oversold but above their long-term average.
  - Rank my watchlist by six-month return.
  - Which stocks are making new highs on heavy volume?
  - Give me the ten calmest stocks in the index.
  - Narrow this list down to those that meet my conditions.
latency: milliseconds
columns:
  - {name: symbol}
  - {name: date, type: date, doc: Of the symbol's last bar.}
  - {name: rank, type: number, unit: count, doc: From 1; null without a score.}
  - {name: score, type: number, unit: the formula's}
  - {name: close, type: number, unit: price, doc: A column for each formula of show follows.}
example: {symbols: [SPY, QQQ, TLT], where: "close > sma(close, 200)", score: "roc(close, 126)", top: 2}
`

type screenInput struct {
	Symbols   []string `json:"symbols,omitempty" max:"5000"`
	DatasetID string   `json:"dataset_id,omitempty" max:"300"`
	Filter    string   `json:"filter,omitempty" max:"2000" doc:"On the dataset's columns, such as: market_cap > 1e10 and sector == \"Energy\""`
	Sort      string   `json:"sort,omitempty" max:"500" doc:"The dataset's columns; a minus sorts downwards."`
	Where     string   `json:"where,omitempty" max:"4000" doc:"A condition on bars, such as rsi(close, 14) < 30."`
	Score     string   `json:"score,omitempty" max:"4000" doc:"A formula to rank by, highest first; negate it for the lowest."`
	Show      []string `json:"show,omitempty" max:"30" doc:"More formulas to give as columns."`
	Top       int      `json:"top,omitempty" min:"1" max:"100000" doc:"The most rows; all by default."`
	Interval  string   `json:"interval,omitempty" max:"20"`
	End       verb.Day `json:"end,omitempty" doc:"The day to screen on; by default the latest."`
}

// staleSeconds is how far a symbol's last bar may trail the universe's: a long weekend.
const staleSeconds = 4 * series.DaySeconds

func (s *service) screen(ctx context.Context, job *run.Job, in screenInput) (*skill.Output, error) {
	l := s.loader(job, Source{Symbols: in.Symbols, DatasetID: in.DatasetID, Interval: in.Interval, End: in.End}, maxSeries)
	byFormula := in.Where != "" || in.Score != "" || len(in.Show) > 0
	switch {
	case in.DatasetID == "" && (!byFormula || in.Filter != "" || in.Sort != ""):
		return nil, invalid("where", "Give where, score or show to screen by prices; filter and sort need a dataset_id.")
	case in.DatasetID == "" && len(in.Symbols) == 0:
		l.DatasetID = dataset.ID(market.DatasetKind, "stored")
	case in.DatasetID != "":
		t, err := s.open(ctx, job, in.DatasetID)
		if err != nil {
			return nil, err
		}
		total := t.Rows
		if t.Table, err = (dataset.Query{Where: in.Filter, Sort: in.Sort}).Apply(ctx, t.Table); err != nil {
			return nil, err
		}
		if t.Rows == 0 {
			return nil, fault.NotFound("None of the dataset's %d rows passes the filter.", total)
		}
		if !byFormula {
			return l.copyRows(t, cmp.Or(in.Top, t.Rows))
		}
		l.narrowed = t
	}
	return l.rank(ctx, in)
}

func (l *loader) copyRows(t table, most int) (*skill.Output, error) {
	rows := min(most, t.Rows)
	if err := checkSize(rows, len(t.Columns)); err != nil {
		return nil, err
	}
	for r := range rows {
		cells := make([]any, len(t.Columns))
		for column := range cells {
			cells[column] = t.Cell(r, column)
		}
		l.add(cells...)
	}
	l.out.Columns, l.out.Meta["passed"] = t.Columns, t.Rows
	return l.out, nil
}

func (l *loader) rank(ctx context.Context, in screenInput) (*skill.Output, error) {
	sh := &sheet{columns: []dataset.Column{
		{Name: "symbol", Type: dataset.Text}, {Name: "date", Type: dataset.Date}, {Name: "rank", Type: dataset.Number, Unit: "count"},
		{Name: "score", Type: dataset.Number}, {Name: "close", Type: dataset.Number, Unit: "price"},
	}}
	sh.show("show", in.Show)
	score := sh.add("score", cmp.Or(in.Score, "close"), formula.Number)
	where := sh.add("where", cmp.Or(in.Where, "close > 0"), formula.Condition)
	program, err := l.compile(sh, true)
	if err != nil {
		return nil, err
	}
	assets, err := l.assets(ctx)
	if err != nil {
		return nil, err
	}
	assets = l.current(assets)
	e, err := l.evaluate(ctx, program, assets, true)
	if err != nil {
		return nil, err
	}
	defer e.Close()
	var passed []int
	var young []string
	for i, a := range assets {
		if e.Bits(i, where).Has(0) && !math.IsNaN(e.Numbers(i, score)[0]) {
			passed = append(passed, i)
		} else if a.Len() <= program.Needs.Warmup {
			young = append(young, a.name)
		}
	}
	switch {
	case len(young) == len(assets):
		return nil, tooLittle("The formulas need %d bars, and no symbol has so many.", program.Needs.Warmup+1)
	case passed == nil:
		return nil, fault.NotFound("None of the %d symbols passes the screen.", len(assets))
	case young != nil:
		note(l.out, "These did not pass, and have fewer than the %d bars that the formulas need: %s.", program.Needs.Warmup+1, fault.Some(young, 20))
	}
	if in.Score != "" {
		slices.SortStableFunc(passed, func(a, b int) int { return cmp.Compare(e.Numbers(b, score)[0], e.Numbers(a, score)[0]) })
	}
	for place, i := range passed[:min(len(passed), cmp.Or(in.Top, len(passed)))] {
		a := assets[i]
		cells := []any{a.name, a.Date(a.Len() - 1), nil, nil, a.Close[a.Len()-1]}
		if in.Score != "" {
			cells[2], cells[3] = place+1, e.Numbers(i, score)[0]
		}
		for slot := range in.Show {
			cells = append(cells, e.Numbers(i, slot)[0])
		}
		l.add(cells...)
	}
	l.out.Columns, l.out.Meta["screened"], l.out.Meta["passed"] = sh.columns, len(assets), len(passed)
	return l.out, nil
}

// current leaves out the series that have ended, whose last values would pass for today's.
func (l *loader) current(assets []asset) []asset {
	last := func(a asset) int64 { return key(a.Series, a.Len()-1) }
	latest := last(slices.MaxFunc(assets, func(a, b asset) int { return cmp.Compare(last(a), last(b)) }))
	var stale []string
	assets = slices.DeleteFunc(assets, func(a asset) bool {
		if latest-last(a) <= staleSeconds {
			return false
		}
		stale = append(stale, a.name)
		return true
	})
	if stale != nil {
		note(l.out, "Left out because their bars end early: %s.", fault.Some(stale, 20))
	}
	return assets
}
