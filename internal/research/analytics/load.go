package analytics

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"assay/internal/engine/series"
	"assay/internal/platform/dataset"
	"assay/internal/platform/fault"
	"assay/internal/platform/run"
	"assay/internal/platform/verb"
	"assay/internal/research/market"
	"assay/internal/research/skill"
)

// Source is the part of an input that names series.
type Source struct {
	Symbols   []string `json:"symbols,omitempty" max:"5000" doc:"Tickers, whose adjusted bars are used, and fetched if need be. A dataset_id may stand among them."`
	DatasetID string   `json:"dataset_id,omitempty" max:"300" doc:"A dated series, such as bars or a backtest's equity, or a list with a symbol column, which is a universe."`
	Column    string   `json:"column,omitempty" max:"100" doc:"The dataset's column of values, read for each symbol it has. By default equity, adj_close, close or value."`
	Values    string   `json:"values,omitempty" enum:"levels,returns" doc:"What the dataset's column holds; levels by default. Returns are fractions."`
	Interval  string   `json:"interval,omitempty" max:"20" doc:"Of the stored bars, such as 1d or 1h. By default the one stored."`
	Start     verb.Day `json:"start,omitempty" doc:"Returns run from the first close on or after it, so for a calendar year give the last session of the year before."`
	End       verb.Day `json:"end,omitempty"`
}

// asset is a named series that has at least its closes.
type asset struct {
	*series.Series
	name string
	// ref is zero for a series that is not stored.
	ref market.Ref
}

// refsOf gives each asset's Ref, under its name.
func refsOf(assets []asset) []market.Ref {
	refs := make([]market.Ref, len(assets))
	for i, a := range assets {
		refs[i] = a.ref
		refs[i].Symbol = a.name
	}
	return refs
}

// loader reads the series of one run, and notes on its output what a reader should know of them.
type loader struct {
	*service
	Source
	job *run.Job
	out *skill.Output
	// columns are read besides the close, and most bounds the series of one request.
	columns series.Columns
	most    int
	// warm keeps the bars before Start, for the work that looks back.
	warm bool
	// narrowed, if set, is the part of the source's dataset that stands for it.
	narrowed table
}

func (s *service) loader(job *run.Job, source Source, most int) *loader {
	return &loader{service: s, Source: source, job: job, most: most, out: &skill.Output{Meta: map[string]any{}}}
}

func isDataset(name string) bool { return strings.HasPrefix(name, "ds_") }

// assets returns the source's series, the dataset's first.
func (l *loader) assets(ctx context.Context) ([]asset, error) {
	names := l.Symbols
	if l.DatasetID != "" {
		names = append([]string{l.DatasetID}, names...)
	}
	if len(names) == 0 {
		return nil, invalid("symbols", "Give symbols or a dataset_id.")
	}
	return l.named(ctx, names)
}

// one returns the single series that an argument names.
func (l *loader) one(ctx context.Context, field, name string) (asset, error) {
	found, err := l.named(ctx, []string{name})
	if err != nil {
		return asset{}, err
	}
	if len(found) != 1 {
		return asset{}, invalid(field, "%s holds %d series, and %s takes one.", name, len(found), field)
	}
	return found[0], nil
}

// benchmark returns the one series to measure against, or none if no name is given.
func (l *loader) benchmark(ctx context.Context, name string) ([]asset, error) {
	if name == "" {
		return nil, nil
	}
	a, err := l.one(ctx, "benchmark", name)
	if err != nil {
		return nil, err
	}
	return []asset{a}, nil
}

// named returns the series of symbols and datasets in their order, each once.
func (l *loader) named(ctx context.Context, names []string) ([]asset, error) {
	if l.Start != "" && l.End.Hides(l.Start) {
		return nil, invalid("start", "The start, %s, is after the end, %s.", l.Start, l.End)
	}
	var all []asset
	var symbols []string
	// optional holds the symbols of a universe, which may lack bars. The others must have them.
	optional, seen := map[string]bool{}, map[string]bool{}
	add := func(a asset, ofUniverse bool) {
		if seen[a.name] {
			optional[a.name] = optional[a.name] && ofUniverse
			return
		}
		if all, seen[a.name], optional[a.name] = append(all, a), true, ofUniverse; a.Series == nil {
			symbols = append(symbols, a.name)
		}
	}
	for _, name := range names {
		if !isDataset(name) {
			add(asset{name: market.Symbol(name)}, false)
			continue
		}
		found, err := l.fromDataset(ctx, name)
		if err != nil {
			return nil, err
		}
		for _, a := range found {
			if a.Series != nil && (seen[a.name] || slices.ContainsFunc(names, func(other string) bool { return market.Symbol(other) == a.name })) {
				a.name += " of " + name
			}
			add(a, true)
		}
		if len(all) > l.most {
			break
		}
	}
	if len(all) > l.most {
		return nil, fault.TooLarge("run_too_large", "This skill takes at most %d series; name fewer.", l.most)
	}
	notes := l.out.Notes
	stored, err := market.Reread(func() (map[string]asset, error) {
		l.out.Notes = notes
		return l.stored(ctx, symbols, optional)
	})
	if err != nil {
		return nil, err
	}
	var kept []asset
	var absent []string
	for _, a := range all {
		if a.Series == nil {
			a.Series, a.ref = stored[a.name].Series, stored[a.name].ref
		}
		if a.Series != nil {
			a.Series = l.within(a.Series)
		}
		switch {
		case a.Series != nil && a.Len() > 0:
			kept = append(kept, a)
		case optional[a.name] && len(all) > 1:
			absent = append(absent, a.name)
		default:
			return nil, tooLittle("%s has no bars in the period; check start, end and the as_of in force.", a.name)
		}
	}
	if len(kept) == 0 {
		return nil, tooLittle("No series has a bar in the period; check start, end and the as_of in force.")
	}
	if absent != nil {
		note(l.out, "Left out for want of bars: %s.", fault.Some(absent, 20))
	}
	return kept, nil
}

// stored returns the adjusted bars of symbols, as they were known at the call's as_of. It fetches those that are missing or stale.
func (l *loader) stored(ctx context.Context, symbols []string, optional map[string]bool) (map[string]asset, error) {
	assets := map[string]asset{}
	if len(symbols) == 0 {
		return assets, nil
	}
	var interval series.Interval
	var err error
	if l.Interval != "" {
		if interval, err = series.ParseInterval(l.Interval); err != nil {
			return nil, invalid("interval", "%s is not an interval; write one such as 1d, 1w or 1h.", fault.Quote(l.Interval))
		}
	}
	call := l.job.Call
	want := market.Want{Interval: interval, Start: l.Start, End: l.End}
	found, err := l.prices.FetchUnpinned(ctx, call, symbols, want, l.job.Report)
	if err != nil {
		return nil, err
	}
	failure := found.Failure()
	needed := len(found.Refs) == 0 || slices.ContainsFunc(found.Missing, func(symbol string) bool { return !optional[symbol] })
	switch {
	case needed && failure != nil:
		return nil, failure.At("input.symbols")
	case needed:
		return nil, l.prices.UnknownTo(ctx, call, "input.symbols", found.Missing, found.Interval)
	case failure != nil:
		note(l.out, "%.600s", failure.Message)
	}
	l.out.Notes = append(l.out.Notes, found.Notes...)
	if err := market.CheckSize(found.Refs, maxBars); err != nil {
		return nil, err
	}
	var synthetic []string
	for _, ref := range found.Refs {
		if ref.Source == market.Synthetic {
			synthetic = append(synthetic, ref.Symbol)
		}
	}
	if synthetic != nil {
		note(l.out, "These prices are synthetic, and say nothing of any market: %s.", fault.Some(synthetic, 10))
	}
	bars, err := l.prices.LoadAll(ctx, call.Org, found.Refs, l.columns|series.Close, call.AsOf)
	if err != nil {
		return nil, err
	}
	for i, ref := range found.Refs {
		assets[ref.Symbol] = asset{bars[i], ref.Symbol, ref}
	}
	return assets, nil
}

// within cuts a series to the period and the as_of.
func (l *loader) within(s *series.Series) *series.Series {
	if end := l.End.Earlier(l.job.Call.AsOf); end != "" {
		s = s.Slice(0, s.Search(end.Add(1).Start().Unix()))
	}
	if l.warm {
		return s
	}
	return s.Slice(l.first(s), s.Len())
}

// first returns a series' first bar on or after Start.
func (l *loader) first(s *series.Series) int {
	if l.Start == "" {
		return 0
	}
	return s.Search(l.Start.Start().Unix())
}

func (s *service) open(ctx context.Context, job *run.Job, id string) (table, error) {
	t, err := s.datasets.Open(ctx, job.Call, id)
	if err != nil {
		return table{}, err
	}
	if t.Rows > maxRows {
		return table{}, fault.TooLarge("run_too_large", "That dataset has over %d rows.", maxRows)
	}
	if t.Rows == 0 {
		return table{}, tooLittle("The dataset %s has no rows.", id)
	}
	return table{t}, nil
}

// fromDataset returns a dataset's series, or for a universe only the names.
func (l *loader) fromDataset(ctx context.Context, id string) ([]asset, error) {
	t := l.narrowed
	if t.Table == nil || id != l.DatasetID {
		var err error
		if t, err = l.open(ctx, l.job, id); err != nil {
			return nil, err
		}
	}
	names, groups := market.BySymbol(t.Table)
	assets := make([]asset, len(names))
	named, returns := l.Column, l.Values == "returns"
	if l.DatasetID != "" && id != l.DatasetID {
		named, returns = "", false
	}
	if market.SymbolColumn(t.Table) >= 0 && named == "" && !t.isBars() {
		for i, name := range names {
			assets[i].name = name
		}
		return assets, nil
	}
	candidates := slices.DeleteFunc([]string{"equity", "adj_close", "close", "value"}, t.isBlank)
	if named != "" {
		candidates = []string{named}
	}
	column, err := t.need(dataset.Number, candidates...)
	if err != nil {
		return nil, err
	}
	for i, name := range names {
		if assets[i].name = cmp.Or(name, id); name == "" && id == l.DatasetID {
			assets[i].name = t.Columns[column].Name
		}
		if assets[i].Series, err = t.prices(groups[name], column, returns); err != nil {
			return nil, err
		}
	}
	return assets, nil
}

// enough refuses a series with fewer returns than a method needs.
func (a asset) enough(returns int) error {
	if a.Len() <= returns {
		return tooLittle("%s has %d returns in the period, and this needs %d; choose a longer period.", a.name, max(0, a.Len()-1), returns)
	}
	return nil
}

func (l *loader) add(cells ...any) { l.out.Rows = append(l.out.Rows, row(cells...)) }
