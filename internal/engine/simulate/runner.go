package simulate

import (
	"context"
	"maps"
	"math"
	"slices"

	"assay/internal/engine/formula"
	"assay/internal/engine/internal/work"
	"assay/internal/engine/metrics"
	"assay/internal/platform/fault"
)

// Plan is a strategy compiled against its bars, ready to run with any parameter
// values. It never changes, so any number of Runners can share it.
type Plan struct {
	// Program is the compiled formulas, which also gives the order of parameters.
	Program *formula.Program
	// Params holds the strategy's own values, in that order.
	Params []float64

	market   *market
	strategy Strategy
	data     formula.Data
}

// Prepare checks an input and lines up its bars.
func Prepare(ctx context.Context, in Input) (*Plan, error) {
	program, faults := in.Strategy.compile()
	if err := faults.Err(formula.FaultCode); err != nil {
		return nil, err
	}
	m, err := newMarket(ctx, in)
	if err != nil {
		return nil, err
	}
	needs := in.Strategy.needs(program)
	for _, u := range in.Universe {
		if err := m.admit(u.Symbol, u.Bars, needs.Columns); err != nil {
			return nil, err
		}
	}
	p := &Plan{Program: program, market: m, strategy: in.Strategy}
	p.data = formula.Data{Symbols: m.symbols, Universe: m.bars, Calendar: m.Union, Latest: in.Strategy.Allocate != nil}
	if p.data.Of, err = m.others(in, needs.Of); err != nil {
		return nil, err
	}
	for _, name := range program.Params {
		p.Params = append(p.Params, in.Strategy.Params[name])
	}
	if in.Strategy.Signals == nil {
		m.FindSessions(m.bars)
		p.scheduleRebalances()
	}
	return p, p.checkWeighted()
}

// scheduleRebalances finds the last date of each period, whose close decides the
// trades at the next one's first open.
func (p *Plan) scheduleRebalances() {
	m := p.market
	_, period := p.strategy.rebalance()
	if p.strategy.Allocate != nil {
		p.data.Rows = append(p.data.Rows, int32(m.from))
	}
	for date := period.End(m.Dates, m.from); date <= m.last(); date = period.End(m.Dates, date) {
		p.data.Rows = append(p.data.Rows, int32(date-1))
	}
	p.data.Rows = slices.Compact(p.data.Rows)
}

func (p *Plan) checkWeighted() error {
	if p.strategy.Allocate == nil {
		return nil
	}
	var faults fault.List
	for _, symbol := range slices.Sorted(maps.Keys(p.strategy.Allocate.Weights)) {
		if _, found := slices.BinarySearch(p.market.symbols, symbol); !found {
			faults.Add("allocate.weights."+symbol, fault.Quote(symbol)+" is not in the universe.", fault.Suggest(symbol, p.market.symbols))
		}
	}
	return faults.Err(formula.FaultCode)
}

// Curve returns the symbols and dates of every run of the plan, without equity.
func (p *Plan) Curve() Curve { return p.market.curve(nil) }

// Size returns the symbols times the dates, warm-up included, that a run covers.
func (p *Plan) Size() int { return len(p.market.symbols) * p.market.Dates.Len() }

// MostRunners returns how many runners can work at once and together keep to the limit on values in memory.
func (p *Plan) MostRunners() int {
	return max(1, formula.MaxHeldValues/(p.Program.Held(&p.data)+p.market.closes()))
}

// PeriodsPerYear returns the number of dates that make a year.
func (p *Plan) PeriodsPerYear() float64 { return p.market.periodsPerYear() }

// Runner simulates a plan for one set of parameter values after another, and
// allocates nothing after the first. It is not safe for concurrent use.
type Runner struct {
	account
	strategy *Strategy
	names    []string
	data     *formula.Data
	values   *formula.Evaluator
	// fee and slippage are fractions.
	fee, slippage float64

	settings settings
	// places is the number of equal parts of a signals strategy.
	places int
	// row is the next of data.Rows to decide on.
	row int
	// netTarget is the sum of the latest target weights. Where it is above 1,
	// purchases may overdraw cash by credit.
	netTarget, credit float64
	// orders are kept only if this is not nil.
	orders []Order
	// openOnly leaves stops and targets untouched.
	openOnly bool

	// due lists the symbols visited on the present date.
	due        []int
	open       []symbolBar
	candidates []candidate
	weights    []candidate
	// shared, if not nil, holds the targets of each of data.Rows.
	shared []targets

	// The rest have an element for each symbol.
	wakes               []int32
	signals             []signals
	used                []usage
	scores, spareScores []float64
}

// NewRunner returns a runner that evaluates formulas on up to so many cores. The
// cache may be nil.
func (p *Plan) NewRunner(cache *formula.Cache, cores int) (*Runner, error) {
	values, err := formula.NewEvaluator(p.Program, &p.data, cache, cores)
	if err != nil {
		return nil, err
	}
	return p.newRunner(values), nil
}

func (p *Plan) newRunner(values *formula.Evaluator) *Runner {
	count, execution := len(p.market.symbols), p.strategy.Execution
	r := &Runner{
		strategy: &p.strategy, names: p.Program.Params, data: &p.data, values: values,
		fee: execution.CostBps / bps, slippage: execution.SlippageBps / bps,
		wakes: work.Private[int32](count), signals: work.Private[signals](count), used: work.Private[usage](count),
		scores: work.Private[float64](count), spareScores: work.Private[float64](count),
		due: work.Private[int](0), open: work.Private[symbolBar](0), candidates: work.Private[candidate](0), weights: work.Private[candidate](0),
	}
	r.market, r.equity = p.market, work.Floats.Get(p.market.closes())
	return r
}

// Close lets other runners reuse this one's memory.
func (r *Runner) Close() {
	r.values.Close()
	work.Floats.Put(r.equity)
	r.equity = nil
}

// Bind refuses parameter values that put a number of the strategy out of range.
func (r *Runner) Bind(params []float64) error {
	var faults fault.List
	if r.settings, faults = r.strategy.settle(r.names, params); len(faults) > 0 {
		return faults.Err(formula.FaultCode)
	}
	if r.places = int(r.settings[maxPositions]); r.places == 0 {
		r.places = len(r.symbols)
	}
	return r.values.Bind(params)
}

// evaluate computes the formulas for a set of parameter values.
func (r *Runner) evaluate(ctx context.Context, params []float64, cell int) error {
	if err := r.Bind(params); err != nil {
		return err
	}
	if err := r.values.Evaluate(ctx, params, cell); err != nil {
		return err
	}
	r.readSignals()
	return nil
}

func (r *Runner) readSignals() {
	if r.strategy.Signals == nil {
		return
	}
	for symbol := range r.signals {
		s := &r.signals[symbol]
		for slot := range s.bits {
			s.bits[slot], s.next[slot] = r.values.Bits(symbol, slot), -1
		}
	}
}

// Run simulates one set of parameter values, which is the given cell of the
// cache's grid. The equity at each close is good until the next call.
func (r *Runner) Run(ctx context.Context, params []float64, cell int) (equity []float64, trading metrics.Trading, err error) {
	if err := r.evaluate(ctx, params, cell); err != nil {
		return nil, trading, err
	}
	return r.trade(ctx)
}

// trade simulates the formulas' present values.
func (r *Runner) trade(ctx context.Context) (equity []float64, trading metrics.Trading, err error) {
	r.reset()
	r.row, r.netTarget, r.credit = 0, 0, 0
	clear(r.used)
	for symbol := range r.wakes {
		r.wakes[symbol] = int32(r.wake(symbol, r.from-1))
	}
	for visits := 1; ; visits++ {
		date := r.nextDate()
		if date > r.last() {
			break
		}
		r.fill(date)
		r.decide(date)
		for _, symbol := range r.due {
			r.wakes[symbol] = int32(r.wake(symbol, date))
		}
		if r.trading.Orders > MaxOrders {
			return nil, trading, fault.TooLarge("too_many_orders",
				"The strategy makes more than %d orders by %s; trade less often, fewer symbols or a shorter period.", MaxOrders, r.Dates.Date(date))
		}
		if visits%256 == 0 && ctx.Err() != nil {
			return nil, trading, ctx.Err()
		}
	}
	r.markTo(r.last() + 1)
	if final := r.equity[len(r.equity)-1]; !(math.Abs(final) <= maxEquity) {
		return nil, trading, fault.Invalid("equity_overflow", "Equity grows past %g; check the prices for errors.", maxEquity)
	}
	return r.equity, r.trading, nil
}

// nextDate returns the next date on which anything can happen, and lists the
// symbols concerned in r.due.
func (r *Runner) nextDate() int {
	next := int32(never)
	if r.row < len(r.data.Rows) {
		next = r.data.Rows[r.row]
	}
	next = min(next, slices.Min(r.wakes))
	r.due = r.due[:0]
	for symbol, wake := range r.wakes {
		if wake == next {
			r.due = append(r.due, symbol)
		}
	}
	return int(next)
}
