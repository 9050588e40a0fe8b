package backtest

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"slices"
	"time"

	"assay/internal/engine/calendar"
	"assay/internal/engine/formula"
	"assay/internal/engine/series"
	"assay/internal/engine/simulate"
	"assay/internal/platform/fault"
	"assay/internal/platform/run"
	"assay/internal/platform/verb"
	"assay/internal/research/fundamental"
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
	// Facts names the facts that the formulas read, if they read any.
	Facts *fundamental.Ref `json:"facts,omitempty"`
	// Notes say how series were fetched, and why any could not be.
	Notes []string `json:"notes,omitempty"`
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

// notesBytes bounds the notes on fetching, so that a result still fits in a reply.
const notesBytes = 5000

// finder finds the series of symbols. It is the market's Stored, or its Fetch.
type finder func(ctx context.Context, call *verb.Call, symbols []string, want market.Want) (market.Resolved, error)

// supplied returns a job that has its inputs, fetching them if the call could not find them stored.
// It leaves j alone, which the call may be recording meanwhile, and does not copy its Strategy.
func (s *Service) supplied(ctx context.Context, running *run.Job, j *job) (ready *job, err error) {
	ready = &job{Period: j.Period, Inputs: j.Inputs}
	if ready.content, err = j.spec(); err != nil || ready.Inputs != nil {
		return ready, err
	}
	ready.Inputs, err = s.resolve(ctx, running.Call, ready, func(ctx context.Context, call *verb.Call, symbols []string, want market.Want) (market.Resolved, error) {
		return s.parts.Market.Fetch(ctx, call, symbols, want, running.Report)
	})
	return ready, err
}

// missing returns the refusal for symbols that have no bars.
func (s *Service) missing(ctx context.Context, call *verb.Call, field string, found market.Resolved) *fault.Error {
	if failure := found.Failure(); failure != nil {
		return failure.At(field)
	}
	return fault.From(s.parts.Market.UnknownTo(ctx, call, field, found.Missing, found.Interval))
}

// resolve finds the series that a job's symbols now stand for.
func (s *Service) resolve(ctx context.Context, call *verb.Call, j *job, find finder) (*inputs, error) {
	content := j.content
	needs, err := content.Needs()
	if err != nil {
		return nil, err
	}
	want := market.Want{Interval: series.Interval(content.Interval), Start: j.Period.Start, End: j.Period.End}
	found, err := find(ctx, call, content.Universe, want)
	if err != nil {
		return nil, err
	}
	if len(found.Refs) == 0 || (len(found.Missing) > 0 && content.OnMissing != spec.DropOnMissing) {
		refusal := *s.missing(ctx, call, "spec.universe", found)
		if len(found.Refs) > 0 && refusal.Status != http.StatusInternalServerError {
			refusal.Message += ` To run without them, set "on_missing": "drop".`
		}
		return nil, &refusal
	}
	in := &inputs{Universe: found.Refs, Dropped: found.Missing, Notes: found.Notes}
	if failure := found.Failure(); failure != nil {
		in.Notes = slices.Insert(in.Notes, 0, failure.Message)
	}

	var others []string
	for _, name := range append(slices.Sorted(maps.Keys(needs.Of)), content.Benchmark) {
		if name = market.Symbol(name); name != "" && in.index(name) < 0 && !slices.Contains(others, name) {
			others = append(others, name)
		}
	}
	if len(others) > 0 {
		want.Interval = found.Interval
		extra, err := find(ctx, call, others, want)
		if err != nil {
			return nil, err
		}
		if len(extra.Missing) > 0 {
			field := "spec." + content.Kind()
			if slices.Contains(extra.Missing, content.Benchmark) {
				field = "spec.benchmark"
			}
			return nil, s.missing(ctx, call, field, extra)
		}
		in.Others, in.Notes = extra.Refs, append(in.Notes, extra.Notes...)
	}
	if err := market.CheckSize(in.all(), simulate.MaxSymbolBars); err != nil {
		return nil, err
	}
	if err := s.pinFacts(ctx, call, in, needs, j.Period); err != nil {
		return nil, err
	}
	if len(in.Notes) > 0 {
		in.Notes = verb.Fit(in.Notes, notesBytes)
	}
	return in, in.checkCurrencies(content.Benchmark)
}

// checkCurrencies refuses to add up, or to compare, money of different kinds. A
// symbol that only a formula reads may be in any.
func (in *inputs) checkCurrencies(benchmark string) error {
	err := market.OneCurrency("spec.universe", in.Universe)
	if i := in.index(benchmark); err == nil && i >= len(in.Universe) {
		err = market.OneCurrency("spec.benchmark", append(slices.Clip(in.Universe), in.all()[i]))
	}
	return err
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
	if needs.Facts != nil {
		if err := s.attachFacts(ctx, org, in, bars); err != nil {
			return nil, simulate.Input{}, err
		}
	}
	for i, b := range bars {
		if b.Clock != bars[0].Clock {
			return nil, simulate.Input{}, fault.Invalid("mixed_clocks",
				"%s has %s and %s has %s, so their bars cannot be lined up; import the one without a zone again with time_zone and replace.",
				refs[0].Symbol, clockPhrases[bars[0].Clock], refs[i].Symbol, clockPhrases[b.Clock]).At("spec.universe")
		}
	}
	if err := calendar.Restamp(bars, len(in.Universe)); err != nil {
		return nil, simulate.Input{}, err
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
