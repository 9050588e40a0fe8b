package simulate

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"

	"assay/internal/engine/internal/work"
	"assay/internal/engine/metrics"
	"assay/internal/engine/series"
)

// Curve is an account's value at each close in range.
type Curve struct {
	// Symbols is the universe in alphabetical order.
	Symbols []string
	// Dates is the joint calendar in range: a series with times and no prices.
	Dates  *series.Series
	Equity []float64
}

// Peaks are the largest exposures at any close, as fractions of equity.
type Peaks struct {
	Gross      float64 `json:"gross"`
	Net        float64 `json:"net"`
	NameWeight float64 `json:"name_weight"`
}

// Result is the outcome of a run. Replay gives the cash and positions at each close.
type Result struct {
	Curve
	// Orders are in the order of execution.
	Orders []Order
	// Cash is the cash at the last close.
	Cash  float64
	Peaks Peaks
	// Ruin is the first bar that closed with no equity left, or -1.
	Ruin int
	// EquityAtTwiceTheCosts is where a second run ended, with every cost doubled. RunStressed sets it.
	EquityAtTwiceTheCosts float64

	market  *market
	trading metrics.Trading
	// benchmark is its value at each close, once that is worked out.
	benchmark []float64
}

var orderPool = sync.Pool{New: func() any { return new(make([]Order, 0, 256)) }}

// Run backtests a strategy. Its refusals are faults.
func Run(ctx context.Context, in Input) (*Result, error) { return run(ctx, in, false) }

// RunStressed is Run, and also sets the result's EquityAtTwiceTheCosts.
func RunStressed(ctx context.Context, in Input) (*Result, error) { return run(ctx, in, true) }

func run(ctx context.Context, in Input, stressed bool) (*Result, error) {
	plan, err := Prepare(ctx, in)
	if err != nil {
		return nil, err
	}
	r, err := plan.NewRunner(nil, work.Cores())
	if err != nil {
		return nil, err
	}
	defer r.Close()
	if err := r.evaluate(ctx, plan.Params, 0); err != nil {
		return nil, err
	}
	result := &Result{market: plan.market, Ruin: -1}
	r.peaks, r.orders = &result.Peaks, (*orderPool.Get().(*[]Order))[:0]
	var equity []float64
	tasks := []func(){func() { equity, result.trading, err = r.trade(ctx) }}
	if stressed {
		r.shareTargets()
		tasks = append(tasks,
			func() { result.EquityAtTwiceTheCosts = plan.atTwiceTheCosts(ctx, r) },
			func() { _ = result.holdBenchmark(ctx) }) // It fails only when ctx ends, which Each reports.
	}
	stopped := work.Each(ctx, work.Cores(), len(tasks), func(_, i int) { tasks[i]() })
	if err = cmp.Or(stopped, err); err != nil {
		return nil, err
	}
	result.Curve, result.Orders, result.Cash = plan.market.curve(equity), r.orders, r.cash
	r.equity = nil
	if r.ruined {
		result.Ruin = slices.IndexFunc(equity, func(value float64) bool { return value <= 0 })
	}
	return result, nil
}

// atTwiceTheCosts trades on the values that another runner has evaluated, and returns
// the final equity, or NaN if such a run is refused. Scaling the first run's costs
// would not do: dearer fills move its stops and change every later size.
func (p *Plan) atTwiceTheCosts(ctx context.Context, first *Runner) float64 {
	dearer, m := *p, *p.market
	costs := &dearer.strategy.Execution
	costs.CostBps, costs.SlippageBps, costs.BorrowBps = 2*costs.CostBps, 2*costs.SlippageBps, 2*costs.BorrowBps
	if len(dearer.strategy.checkAccount()) > 0 {
		return math.NaN()
	}
	dearer.market, m.execution = &m, *costs
	r := dearer.newRunner(first.values)
	defer work.Floats.Put(r.equity)
	r.settings, r.places, r.shared, r.lastOnly = first.settings, first.places, first.shared, true
	r.readSignals()
	equity, _, err := r.trade(ctx)
	if err != nil {
		return math.NaN()
	}
	return equity[len(equity)-1]
}

func (r *Result) holdBenchmark(ctx context.Context) error {
	if r.benchmark != nil {
		return nil
	}
	values := work.Floats.Get(r.market.closes())
	err := r.market.holdBenchmark(ctx, values)
	if err == nil {
		r.benchmark = values
	}
	return err
}

// Measure returns every metric of the run and of its benchmark.
func (r *Result) Measure(ctx context.Context) (metrics.Report, error) {
	if err := r.holdBenchmark(ctx); err != nil {
		return metrics.Report{}, err
	}
	periods := r.market.periodsPerYear()
	report, err := metrics.Measure(ctx, r.Equity, r.benchmark, periods, r.trading)
	from, to := r.market.benchmarked()
	if err != nil || to-from == len(r.Equity) {
		return report, err
	}
	// Outside its bars the benchmark stands still, which would flatter the strategy and dilute beta.
	equity := r.Equity[from:to]
	if !(equity[0] > 0) {
		equity = make([]float64, len(equity)) // An account that is already ruined has no returns.
	}
	part, err := metrics.Measure(ctx, equity, r.benchmark[from:to], periods, metrics.Trading{})
	report.Narrow(part, r.Dates.Date(from), r.Dates.Date(to-1))
	return report, err
}

// Release lets later runs reuse the memory of Equity and Orders, which must not
// be read again. Calling it is optional.
func (r *Result) Release() {
	if r.Orders != nil {
		work.Floats.Put(r.Equity)
		work.Floats.Put(r.benchmark)
		orderPool.Put(new(r.Orders))
		r.Equity, r.Orders, r.benchmark = nil, nil, nil
	}
}
