package market

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"assay/internal/engine/series"
	"assay/internal/engine/ticker"
	"assay/internal/platform/verb"
	"assay/internal/research/internal/parallel"
)

// Fetcher runs a built-in fetching skill, and stores nothing.
type Fetcher func(ctx context.Context, call *verb.Call, skill string, input map[string]string) (*Fetched, error)

// FetchWith lets the service fetch the series that it lacks. Call it before serving.
func (s *Service) FetchWith(fetcher Fetcher) { s.fetcher = fetcher }

// Want is the bars that a caller needs of a symbol.
type Want struct {
	// Interval may be empty, as for Resolve.
	Interval series.Interval
	// Start and End may be empty, for no bound.
	Start, End verb.Day
	// Provider, if set, is the only one to fetch from.
	Provider string
}

// origin says how a series was fetched. It is stored as JSON.
type origin struct {
	At time.Time `json:"at"`
	// From and To bound what was asked of the provider. Empty is all that it has.
	From verb.Day `json:"from,omitempty"`
	To   verb.Day `json:"to,omitempty"`
	// Chosen says that a caller named the provider, so that a refresh keeps to it.
	Chosen bool `json:"chosen,omitempty"`
	// Notes go with every use of the series. They name no day, as an as_of may hide it.
	Notes []string `json:"notes,omitempty"`
}

// origin returns how a series was fetched, which is zero for an import.
func (r Ref) origin() (o origin) {
	if r.fetched != "" {
		_ = json.Unmarshal([]byte(r.fetched), &o) // Only keep writes it.
	}
	return o
}

// The skills that give bars.
const (
	dailySkill    = "market.daily_bars"
	intradaySkill = "market.intraday_bars"
	cryptoSkill   = "crypto.bars"
)

// offer is what a skill can give.
type offer struct {
	providers []string
	intervals []series.Interval
}

var offers = map[string]offer{
	dailySkill:    {[]string{"tiingo", "yahoo", "nasdaq"}, []series.Interval{series.Daily}},
	intradaySkill: {[]string{"yahoo"}, []series.Interval{"1m", "5m", "15m", "30m", "1h"}},
	cryptoSkill:   {[]string{"kraken", "coinbase", "binance"}, []series.Interval{"1m", "5m", "15m", "1h", series.Daily}},
}

// skillFor returns the skill that gives a series from a provider, or from any. It returns "" if there is none.
func skillFor(k key, provider string) string {
	skill := dailySkill
	_, _, isPair := ticker.Pair(k.symbol)
	if slices.Contains(offers[cryptoSkill].providers, provider) || provider == "" && isPair {
		skill = cryptoSkill
	} else if k.interval.Intraday() {
		skill = intradaySkill
	}
	if o := offers[skill]; !ticker.Valid(k.symbol) || !slices.Contains(o.intervals, k.interval) ||
		provider != "" && !slices.Contains(o.providers, provider) {
		return ""
	}
	return skill
}

// freshFor is the longest that a fetched series is taken as up to date. One of shorter bars is so for a bar's length.
const freshFor = 4 * time.Hour

// due reports whether a series must be fetched. Stored is zero if there is none. An import never is.
func (s *Service) due(call *verb.Call, k key, stored Ref, want Want) bool {
	switch {
	case s.fetcher == nil, stored.Hash != "" && stored.fetched == "":
		return false
	case stored.Hash == "", want.Provider != "" && want.Provider != stored.Source:
		return skillFor(k, want.Provider) != ""
	}
	o, end := stored.origin(), want.End.Earlier(call.AsOf).Earlier("9999-12-31")
	switch {
	case o.From != "" && (want.Start != "" && want.Start < o.From || end < o.From):
		return true
	case o.To != "":
		return end > o.To
	case end < dayOf(stored.Last), end == dayOf(stored.Last) && !k.interval.Intraday():
		return false
	}
	// A day that had ended everywhere before the fetch can gain no bar.
	return end >= verb.DayOf(o.At.UTC()).Add(-1) && call.Now.Sub(o.At) >= min(freshFor, time.Duration(k.interval.Seconds())*time.Second)
}

// flight names a fetch that callers share.
type flight struct {
	workspace string
	key
	want Want
	asOf verb.Day
}

// setback is a refresh that failed.
type setback struct {
	at  time.Time
	err error
}

const (
	// restAfterFailure is how long stored bars are served without asking again a provider that failed to refresh them.
	restAfterFailure = 5 * time.Minute
	// rememberedSetbacks covers the largest universe.
	rememberedSetbacks = 1 << 14
)

// refresh fetches and stores a series if that is still due. Callers who ask the same at once share the work.
func (s *Service) refresh(ctx context.Context, call *verb.Call, k key, want Want) error {
	f := flight{call.Workspace, k, want, call.AsOf}
	fly := func() (any, error) { return nil, parallel.Contain(func() error { return s.fly(ctx, call, f) }) }
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case result := <-s.flights.DoChan(fmt.Sprintf("%q", f), fly):
			// The caller who led may have left, and then another leads.
			if !errors.Is(result.Err, context.Canceled) || ctx.Err() != nil {
				return result.Err
			}
		}
	}
}

func (s *Service) fly(ctx context.Context, call *verb.Call, f flight) error {
	stored, err := selectRefs(ctx, s.db, call.Workspace, []string{f.symbol})
	before := stored[f.key]
	if err != nil || !s.due(call, f.key, before, f.want) {
		return err
	}
	if err := s.mayStore(ctx, s.db, call, 1); err != nil {
		return err
	}
	if last, ok := s.setbacks.Get(f); ok && before.Hash != "" && call.Now.Sub(last.at) < restAfterFailure {
		return last.err
	}
	next, o, err := s.download(ctx, call, f.key, before, f.want)
	if err == nil {
		return s.keep(ctx, call, next, o)
	}
	if before.Hash != "" && ctx.Err() == nil {
		s.setbacks.Add(f, setback{call.Now, err})
	}
	return err
}
