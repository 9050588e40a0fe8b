// Package sweep backtests a strategy for every combination of parameter values,
// and measures how much of the best result is luck. docs/engine.md gives the methods.
package sweep

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync/atomic"

	"assay/internal/engine/formula"
	"assay/internal/engine/internal/work"
	"assay/internal/engine/metrics"
	"assay/internal/engine/series"
	"assay/internal/engine/simulate"
	"assay/internal/platform/fault"
)

// Options say what to vary and what to measure.
type Options struct {
	Grid Grid
	// Objective is Sharpe by default.
	Objective Objective
	// Folds asks for a walk-forward test with so many out-of-sample periods, and
	// for the probability of overfitting too if there is enough to test.
	Folds int
	// Overfitting asks for the probability of backtest overfitting.
	Overfitting bool
	// Progress, if set, is called now and then with the cells done, from any goroutine.
	Progress func(done int)
}

// Cell is the outcome of one combination. Its figures are, to the bit, those of a
// single backtest with the same values.
type Cell struct {
	metrics.Summary
	Orders int
	Fees   float64
	// Skipped marks a combination that puts a number out of range. It was not run.
	Skipped bool
}

// Result is the outcome of a sweep. It does not depend on the number of cores.
type Result struct {
	// Dates are the closes in range.
	Dates *series.Series
	// Cells are in the grid's order.
	Cells []Cell
	// Best numbers the top cells, best first. Cells that were ruined, never traded
	// or have no value of the objective are left out.
	Best []int
	// Skipped counts the cells that were not run, and WhySkipped is the first one's fault.
	Skipped    int
	WhySkipped error
	// WalkForward and Overfitting are nil unless they were asked for.
	WalkForward *WalkForward
	Overfitting *Overfitting
}

// Sweep is a sweep under way. It is not safe for concurrent use.
type Sweep struct {
	Options
	plan           *simulate.Plan
	periodsPerYear float64
	// places gives each axis's place among the plan's parameters.
	places  []int
	workers []worker
	cells   []Cell
	// skipped marks the cells that cannot be run, and whySkipped is the first one's fault.
	skipped    []bool
	whySkipped error
	walk       *walk
	blocks     *blocks
	done       atomic.Int64
}

type worker struct {
	runner *simulate.Runner
	params []float64
}

// Check returns the refusal that Run would give before its first cell, if any.
func Check(ctx context.Context, in simulate.Input, options Options) error {
	_, err := prepare(ctx, in, options)
	return err
}

// Run backtests every cell of a grid on all cores. Its refusals are faults.
func Run(ctx context.Context, in simulate.Input, options Options) (*Result, error) {
	s, err := Open(ctx, in, options)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	if err := s.eachCell(ctx, 0, len(s.cells)); err != nil {
		return nil, err
	}
	return s.Finish(ctx)
}

// Open readies a sweep to be run part by part.
func Open(ctx context.Context, in simulate.Input, options Options) (*Sweep, error) {
	s, err := prepare(ctx, in, options)
	if err != nil {
		return nil, err
	}
	cache := formula.NewCache(s.plan.Program, s.Grid.shape(), CacheBytes)
	for i := range s.workers {
		if s.workers[i].runner, err = s.plan.NewRunner(cache, 1); err != nil {
			s.Close()
			return nil, err
		}
	}
	if s.cells = make([]Cell, len(s.skipped)); s.blocks != nil {
		s.blocks.sums = make([][blockCount]moments, len(s.cells))
	}
	return s, nil
}

// Close gives the sweep's working memory back.
func (s *Sweep) Close() {
	for _, w := range s.workers {
		if w.runner != nil {
			w.runner.Close()
		}
	}
}

// Finish returns the result, once every part has been run or imported.
func (s *Sweep) Finish(ctx context.Context) (_ *Result, err error) {
	result := &Result{Dates: s.plan.Curve().Dates, Cells: s.cells, Best: best(s.cells, s.Objective), Skipped: count(s.skipped), WhySkipped: s.whySkipped}
	if s.walk != nil {
		if result.WalkForward, err = s.walkForward(ctx); err != nil {
			return nil, err
		}
	}
	if s.blocks != nil {
		s.blocks.drop(s.skipped)
		if result.Overfitting, err = s.blocks.overfitting(ctx); err != nil {
			return nil, err
		}
	}
	return result, nil
}

func prepare(ctx context.Context, in simulate.Input, options Options) (*Sweep, error) {
	s := &Sweep{Options: options}
	if s.Objective = cmp.Or(s.Objective, Sharpe); !slices.Contains(Objectives(), s.Objective) {
		return nil, fault.Invalid("invalid_objective", "%s is not an objective; use one of %v.", fault.Quote(string(s.Objective)), Objectives()).At("objective")
	}
	var err error
	if s.plan, err = simulate.Prepare(ctx, in); err != nil {
		return nil, err
	}
	needs, _ := in.Strategy.Check("")
	if err := s.Grid.check(s.plan.Program.Params, needs.Params); err != nil {
		return nil, err
	}
	cells := s.Grid.Cells()
	if size := s.plan.Size(); cells*size > MaxWork {
		return nil, fault.TooLarge("sweep_too_large",
			"%d cells times %d symbols-by-dates is %d; the limit is %d. Use at most %d cells, or fewer symbols or bars.",
			cells, size, cells*size, MaxWork, MaxWork/size).With("cells", cells).With("size", cells*size).With("limit", MaxWork)
	}
	for _, axis := range s.Grid {
		s.places = append(s.places, slices.Index(s.plan.Program.Params, axis.Param))
	}
	s.periodsPerYear, s.workers = s.plan.PeriodsPerYear(), make([]worker, min(work.Cores(), cells, s.plan.MostRunners()))
	for i := range s.workers {
		s.workers[i].params = append(work.Private[float64](0), s.plan.Params...)
	}
	if err := s.screen(ctx); err != nil {
		return nil, err
	}
	closes := s.plan.Curve().Dates.Len()
	if s.Folds != 0 {
		if s.walk, err = newWalk(s.Folds, closes, len(s.workers)); err != nil {
			return nil, err
		}
	}
	if s.Overfitting || s.Folds != 0 {
		if s.blocks, err = newBlocks(cells-count(s.skipped), closes); err != nil && s.Overfitting {
			return nil, err
		}
	}
	return s, nil
}

// params returns a cell's value of every parameter, in a worker's own memory.
func (s *Sweep) params(w, cell int) []float64 {
	params := s.workers[w].params
	s.Grid.Each(cell, func(axis, index int) { params[s.places[axis]] = s.Grid[axis].Values[index] })
	return params
}

func (s *Sweep) measure(ctx context.Context, w, cell int) error {
	if s.skipped[cell] {
		s.cells[cell].Skipped = true
		return nil
	}
	equity, trading, err := s.workers[w].runner.Run(ctx, s.params(w, cell), cell)
	if err != nil {
		return err
	}
	s.cells[cell] = Cell{Summary: metrics.Summarize(equity, s.periodsPerYear), Orders: trading.Orders, Fees: trading.Fees}
	if s.walk != nil {
		s.train(w, cell, equity)
	}
	if s.blocks != nil {
		s.blocks.record(cell, equity)
	}
	return nil
}

// eachCell gives some cells to the workers in batches. Of several failures it
// returns the lowest cell's, whichever worker met one first.
func (s *Sweep) eachCell(ctx context.Context, first, end int) error {
	batch := min(max((end-first)/(64*len(s.workers)), 1), 256)
	failures := make([]error, (end-first+batch-1)/batch)
	var failed atomic.Int64
	failed.Store(int64(len(failures)))
	err := work.Each(ctx, len(s.workers), len(failures), func(w, task int) {
		if int64(task) > failed.Load() {
			return
		}
		from, to := first+task*batch, min(first+(task+1)*batch, end)
		for cell := from; cell < to; cell++ {
			if err := s.measure(ctx, w, cell); err != nil {
				failures[task] = s.naming(cell, err)
				failed.Store(int64(task))
				return
			}
		}
		s.advance(to - from)
	})
	return cmp.Or(err, cmp.Or(failures...))
}

func (s *Sweep) advance(cells int) {
	if s.Progress != nil {
		s.Progress(int(s.done.Add(int64(cells))))
	}
}

// naming says in a refusal which cell it is about.
func (s *Sweep) naming(cell int, err error) error {
	params := s.Grid.Params(cell)
	var values []string
	for _, name := range slices.Sorted(maps.Keys(params)) {
		values = append(values, fmt.Sprintf("%s=%v", name, params[name]))
	}
	named := fault.From(err).With("params", params)
	named.Message = "With " + strings.Join(values, ", ") + ": " + named.Message
	return named
}
