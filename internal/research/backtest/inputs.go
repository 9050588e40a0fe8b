package backtest

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"assay/internal/engine/formula"
	"assay/internal/engine/series"
	"assay/internal/engine/simulate"
	"assay/internal/platform/fault"
	"assay/internal/platform/verb"
	"assay/internal/research/market"
	"assay/internal/research/strategy/spec"
)

// period is the history that a run may use. An empty day sets no bound.
type period struct {
	Start verb.Day `json:"start,omitempty"`
	End   verb.Day `json:"end,omitempty"`
	AsOf  verb.Day `json:"as_of,omitempty"`
}

// bounds returns the first and last second of the period; the zero time is no bound.
func (p period) bounds() (start, end time.Time) {
	if p.Start != "" {
		start = p.Start.Start()
	}
	if last := p.End.Earlier(p.AsOf); last != "" {
		end = last.Start().Add(24*time.Hour - time.Second)
	}
	return start, end
}

// span returns the indices between which a series lies in the period.
func (p period) span(bars *series.Series) (from, to int) {
	start, end := p.bounds()
	if to = bars.Len(); !end.IsZero() {
		to = bars.Search(end.Unix() + 1)
	}
	if !start.IsZero() {
		from = min(to, bars.Search(start.Unix()))
	}
	return from, to
}

// reaches refuses a period in which no series has a bar, and says when they do.
func (p period) reaches(universe []*series.Series) error {
	first, last := "", ""
	for _, bars := range universe {
		if from, to := p.span(bars); from < to {
			return nil
		}
		if n := bars.Len(); n > 0 {
			first, last = min(cmp.Or(first, bars.Date(0)), bars.Date(0)), max(last, bars.Date(n-1))
		}
	}
	if first == "" {
		return fault.Invalid("no_bars_in_range", "No symbol has a bar by %s, the as_of in force.", p.AsOf)
	}
	return fault.Invalid("no_bars_in_range", "No symbol has a bar between start and end; the bars run from %s to %s.", first, last)
}

// inputs names the exact series that a run reads, so that it finds them again
// whatever is imported later.
type inputs struct {
	// Universe is in alphabetical order.
	Universe []market.Ref `json:"universe"`
	// Others are the symbols outside it that are the benchmark or are named in of().
	Others []market.Ref `json:"others,omitempty"`
	// Dropped are the symbols of the spec that have no data.
	Dropped []string `json:"dropped,omitempty"`
}

func (in *inputs) all() []market.Ref { return slices.Concat(in.Universe, in.Others) }

// index returns a symbol's place in all, or -1.
func (in *inputs) index(symbol string) int {
	is := func(ref market.Ref) bool { return ref.Symbol == symbol }
	if i := slices.IndexFunc(in.Others, is); i >= 0 {
		return len(in.Universe) + i
	}
	return slices.IndexFunc(in.Universe, is)
}

// currency returns the universe's currency, or "" if no series states one.
func (in *inputs) currency() string {
	for _, ref := range in.Universe {
		if ref.Currency != "" {
			return ref.Currency
		}
	}
	return ""
}

// resolve finds the series that a spec's symbols now stand for.
func (s *Service) resolve(ctx context.Context, workspace string, content *spec.Spec) (*inputs, error) {
	needs, err := content.Needs()
	if err != nil {
		return nil, err
	}
	found, err := s.parts.Market.Resolve(ctx, workspace, content.Universe, series.Interval(content.Interval))
	if err != nil {
		return nil, err
	}
	if len(found.Refs) == 0 || (len(found.Missing) > 0 && content.OnMissing != spec.DropOnMissing) {
		refusal := *fault.From(s.parts.Market.Unknown(ctx, workspace, "spec.universe", found.Missing, found.Interval))
		if len(found.Refs) > 0 && refusal.Status < 500 {
			refusal.Message += ` To run without them, set "on_missing": "drop".`
		}
		return nil, &refusal
	}
	in := &inputs{Universe: found.Refs, Dropped: found.Missing}

	var others []string
	for _, name := range append(slices.Sorted(maps.Keys(needs.Of)), content.Benchmark) {
		if name = market.Symbol(name); name != "" && in.index(name) < 0 && !slices.Contains(others, name) {
			others = append(others, name)
		}
	}
	if len(others) > 0 {
		extra, err := s.parts.Market.Resolve(ctx, workspace, others, found.Interval)
		if err != nil {
			return nil, err
		}
		if len(extra.Missing) > 0 {
			field := "spec." + content.Kind()
			if slices.Contains(extra.Missing, content.Benchmark) {
				field = "spec.benchmark"
			}
			return nil, s.parts.Market.Unknown(ctx, workspace, field, extra.Missing, found.Interval)
		}
		in.Others = extra.Refs
	}
	return in, in.checkCurrencies(content.Benchmark)
}

// checkCurrencies refuses to add up, or to compare, money of different kinds. A
// symbol that only a formula reads may be in any.
func (in *inputs) checkCurrencies(benchmark string) error {
	var first market.Ref
	for i, ref := range in.all() {
		field := "spec.universe"
		if i >= len(in.Universe) {
			field = "spec.benchmark"
		}
		switch {
		case ref.Currency == "" || (i >= len(in.Universe) && ref.Symbol != benchmark):
		case first.Currency == "":
			first = ref
		case ref.Currency != first.Currency:
			return fault.Invalid("mixed_currencies", "%s is in %s and %s in %s, and a backtest converts nothing; use symbols of one currency.",
				first.Symbol, first.Currency, ref.Symbol, ref.Currency).At(field)
		}
	}
	return nil
}

var clockPhrases = [...]string{series.Day: "plain days", series.Wall: "times without a zone", series.Instant: "times with a zone"}

// load reads the inputs' bars with the given columns, and returns them in the
// order of all and arranged for the engine.
func (s *Service) load(ctx context.Context, org string, content *spec.Spec, in *inputs, p period, needs formula.Needs) ([]*series.Series, simulate.Input, error) {
	columns := needs.Columns | series.Close
	for _, wanted := range needs.Of {
		columns |= wanted
	}
	refs := in.all()
	bars, err := s.parts.Market.LoadAll(ctx, org, refs, columns, p.AsOf)
	if err != nil {
		return nil, simulate.Input{}, err
	}
	for i, b := range bars {
		if b.Clock != bars[0].Clock {
			return nil, simulate.Input{}, fault.Invalid("mixed_clocks",
				"%s has %s and %s has %s, so their bars cannot be lined up; import the one without a zone again with time_zone and replace.",
				refs[0].Symbol, clockPhrases[bars[0].Clock], refs[i].Symbol, clockPhrases[b.Clock]).At("spec.universe")
		}
	}
	if err := p.reaches(bars[:len(in.Universe)]); err != nil {
		return nil, simulate.Input{}, err
	}

	input := simulate.Input{Strategy: content.Strategy(), Universe: make([]simulate.Instrument, len(in.Universe)), Of: map[string]*series.Series{}}
	input.Start, input.End = p.bounds()
	for i, ref := range in.Universe {
		// A series that as_of cuts short goes on; only the stored one's own end is an end.
		input.Universe[i] = simulate.Instrument{Symbol: ref.Symbol, Bars: bars[i], Ended: bars[i].Len() == ref.Count}
	}
	for name := range needs.Of {
		input.Of[name] = bars[in.index(market.Symbol(name))]
	}
	if content.Benchmark != "" {
		input.Benchmark = bars[in.index(content.Benchmark)]
	}
	if allocate := input.Strategy.Allocate; allocate != nil {
		for _, symbol := range in.Dropped {
			delete(allocate.Weights, symbol)
		}
	}
	return bars, input, nil
}
