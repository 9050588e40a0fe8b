package backtest

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"assay/internal/engine/metrics"
	"assay/internal/engine/series"
	"assay/internal/engine/simulate"
	"assay/internal/platform/verb"
	"assay/internal/research/backtest/attest"
	"assay/internal/research/backtest/figure"
	"assay/internal/research/internal/parallel"
	"assay/internal/research/market"
	"assay/internal/research/strategy/spec"
)

// EngineVersion enters every result_hash. It must change whenever the same spec
// and data could give other orders or metrics.
const EngineVersion = "1"

// curvePoints bounds the equity curve in a reply.
const curvePoints = 100

// Point is the account's value at one close.
type Point struct {
	Date   string  `json:"date"`
	Equity float64 `json:"equity"`
}

// Findings are what a backtest found.
type Findings struct {
	Scope
	Metrics     metrics.Report     `json:"metrics"`
	Attestation attest.Attestation `json:"attestation"`
}

// Scope says what a backtest or a sweep covered.
type Scope struct {
	ResultHash    string `json:"result_hash"`
	EngineVersion string `json:"engine_version"`
	// Start and End are the first and last bar traded, of Bars in all.
	Start    string          `json:"start"`
	End      string          `json:"end"`
	Bars     int             `json:"bars"`
	Interval series.Interval `json:"interval"`
	Currency string          `json:"currency,omitempty"`
	// Notes say what the run could not do as asked.
	Notes []string `json:"notes,omitempty"`
}

func newScope(in *inputs, p period, dates *series.Series) Scope {
	return Scope{
		EngineVersion: EngineVersion,
		Start:         dates.Date(0), End: dates.Date(dates.Len() - 1), Bars: dates.Len(),
		Interval: in.Universe[0].Interval, Currency: in.currency(), Notes: caveats(in, p),
	}
}

// through returns the last day of history that the result reveals.
func (s *Scope) through() verb.Day {
	stamped := verb.Day(s.End[:len(time.DateOnly)]).Start()
	return verb.DayOf(time.Unix(s.Interval.LastDay(stamped.Unix()), 0).UTC())
}

// outcome is a computed backtest whose orders have been given to its keeper.
type outcome struct {
	Findings
	curve          []Point
	inputs, orders part
	// strategy is the rules as they were run.
	strategy simulate.Strategy
}

// compute runs a spec over its inputs, and measures and judges the result.
func (s *Service) compute(ctx context.Context, org string, content *spec.Spec, in *inputs, p period, keep keeper) (*outcome, error) {
	needs, err := content.Needs()
	if err != nil {
		return nil, err
	}
	evidence := &attest.Evidence{MaxDrawdown: content.Risk.MaxDrawdown, Needs: needs, Dropped: in.Dropped}
	needs.Columns |= series.Open | series.Volume // The checks read these.
	bars, input, err := s.load(ctx, org, content, in, p, needs)
	if err != nil {
		return nil, err
	}
	evidence.Strategy, evidence.Start, evidence.End = input.Strategy, input.Start, input.End

	// The bars are surveyed beside the run, and it is measured and judged while its orders are stored.
	out := &outcome{strategy: input.Strategy}
	group, ctx := errgroup.WithContext(ctx)
	start := func(task func() error) { group.Go(func() error { return parallel.Contain(task) }) }
	survey := sync.OnceFunc(func() { evidence.Sources = s.sources(in.all(), bars, p) })
	start(func() error {
		survey()
		return nil
	})
	start(func() error {
		result, err := simulate.RunStressed(ctx, input)
		if err != nil {
			return err
		}
		evidence.Result = result
		start(func() (err error) {
			if evidence.Metrics, err = result.Measure(ctx); err == nil {
				survey()
				out.Metrics, out.Attestation = evidence.Metrics, attest.Judge(evidence)
			}
			return err
		})
		out.curve = outline(result.Curve)
		described, err := json.Marshal(in)
		if err != nil {
			return fmt.Errorf("encode inputs: %w", err)
		}
		kept, err := keep(ctx, org, described, encodeOrders(result.Orders))
		out.inputs, out.orders = kept[0], kept[1]
		return err
	})
	if err := group.Wait(); err != nil {
		return nil, err
	}
	defer evidence.Result.Release()

	out.Scope = newScope(in, p, evidence.Result.Dates)
	if part := out.Metrics.Overlap; part != nil {
		out.Notes = append(out.Notes, fmt.Sprintf("The figures of the benchmark %s, and those measured against it, are for %s to %s, where it has bars. "+
			"The strategy returned %s in that time.", content.Benchmark, part.Start, part.End, figure.Percent(figure.OrNaN(part.TotalReturn))))
	}
	return out, out.seal(content, in, out.orders.hash, out.Metrics)
}

// stretch names some bars of a stored series, adjusted as of a day.
type stretch struct {
	hash     string
	asOf     verb.Day
	from, to int
}

// sources describes each series within the period. A stretch is surveyed once, however many runs read it.
func (s *Service) sources(refs []market.Ref, bars []*series.Series, p period) []attest.Source {
	var surveyor attest.Surveyor
	sources := make([]attest.Source, len(refs))
	for i, ref := range refs {
		from, to := p.span(bars[i])
		key, part := stretch{ref.Hash, p.AsOf, from, to}, bars[i].Slice(from, to)
		survey, ok := s.surveys.Get(key)
		if !ok {
			survey = surveyor.Inspect(part)
			s.surveys.Add(key, survey)
		}
		sources[i] = attest.Source{Symbol: ref.Symbol, Synthetic: ref.Source == market.Synthetic, Basis: ref.Adjustment, Bars: part, Survey: survey}
	}
	return sources
}

func outline(curve simulate.Curve) []Point {
	var points []Point
	for _, i := range figure.Outline(curve.Equity, curvePoints) {
		points = append(points, Point{Date: curve.Dates.Date(i), Equity: curve.Equity[i]})
	}
	return points
}

// caveats says how prices were fetched, and where they could not be adjusted as of the day asked for.
func caveats(in *inputs, p period) []string {
	notes := slices.Clone(in.Notes)
	if p.AsOf == "" {
		return notes
	}
	seen := map[string]bool{"": true}
	for _, ref := range in.all() {
		if caveat := ref.Adjustment.AsOfCaveat(); !seen[caveat] {
			seen[caveat] = true
			notes = append(notes, fmt.Sprintf("As of %s, for %s and any series like it: %s", p.AsOf, ref.Symbol, caveat))
		}
	}
	return notes
}

// seal sets ResultHash, which binds a result's rows and figures to all that produced
// them. It leaves out what differs between two runs of the same thing: ids, times,
// and whatever depends on earlier trials.
func (s *Scope) seal(content *spec.Spec, in *inputs, rowsHash string, measured any) error {
	figures, err := json.Marshal(measured)
	if err != nil {
		return fmt.Errorf("encode metrics: %w", err)
	}
	text := fmt.Appendf(nil, "assay-result/1\nengine %s\nspec %s\nperiod %s %s\norders %s\nmetrics %s\n",
		s.EngineVersion, spec.Hash(content.Canonical()), s.Start, s.End, rowsHash, figures)
	for _, ref := range in.all() {
		text = append(text, "series "+ref.Hash+" "+ref.Symbol+"\n"...)
	}
	if in.Facts != nil {
		text = append(text, "facts "+in.Facts.Hash+"\n"...)
	}
	sum := sha256.Sum256(text)
	s.ResultHash = hex.EncodeToString(sum[:])
	return nil
}
