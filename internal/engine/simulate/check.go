package simulate

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"assay/internal/engine/calendar"
	"assay/internal/engine/formula"
	"assay/internal/engine/series"
	"assay/internal/platform/fault"
)

// The slots of a strategy's formulas.
const (
	slotEnterLong = iota
	slotEnterShort
	slotExitLong
	slotExitShort
	slotPriority
)

const (
	slotScore = iota
	slotWhere
	slotVolatility
)

const slotWeight = 0

// volatility is what InverseVolatility divides by: about three months of daily returns.
const volatility = "stddev(roc(close, 1), 63)"

// Check returns what the strategy reads, for its formulas and for its fills, or
// every fault in it: in parameter names, formulas, and the range of each number.
// The prefix, such as "spec.", is put before each fault's field.
func (s *Strategy) Check(prefix string) (formula.Needs, fault.List) {
	program, faults := s.compile()
	if len(faults) == 0 {
		return s.needs(program), nil
	}
	for i := range faults {
		faults[i].Field = prefix + faults[i].Field
	}
	return formula.Needs{}, faults
}

func (s *Strategy) compile() (*formula.Program, fault.List) {
	var faults fault.List
	names := slices.Sorted(maps.Keys(s.Params))
	values := make([]float64, len(names))
	for i, name := range names {
		faults = append(faults, formula.CheckParam("params."+name, name)...)
		if values[i] = s.Params[name]; math.IsNaN(values[i]) || math.IsInf(values[i], 0) {
			faults.Add("params."+name, "The value is not a finite number.", "Give a number.")
		}
	}
	s.checkShape(&faults)
	program, formulaFaults := formula.Compile(s.formulas(), s.Params, s.Signals == nil)
	_, numberFaults := s.settle(names, values)
	return program, slices.Concat(faults, formulaFaults, numberFaults, s.checkAccount())
}

func (s *Strategy) checkShape(faults *fault.List) {
	switch signals, rank, allocate := s.Signals != nil, s.Rank != nil, s.Allocate != nil; {
	case signals == (rank || allocate) || rank && allocate:
		faults.Add("signals", "A strategy has exactly one of signals, rank and allocate.", "Give one of them.")
	case signals && s.Signals.EnterLong == "" && s.Signals.EnterShort == "":
		faults.Add("signals.enter_long", "Nothing ever opens a position.", "Give enter_long or enter_short, such as close > sma(close, 200).")
	case allocate && len(s.Allocate.Weights) == 0:
		faults.Add("allocate.weights", "No symbol has a weight.", `Give weights such as {"SPY": 0.6, "AGG": 0.4}.`)
	case rank && !slices.Contains([]Weighting{"", Equal, ByRank, InverseVolatility}, s.Rank.Weights):
		faults.Add("rank.weights", "Unknown weighting "+fault.Quote(string(s.Rank.Weights))+".", "Use equal, rank or inverse_volatility.")
	}
	if field, period := s.rebalance(); !slices.Contains(calendar.Periods(), period) {
		faults.Add(field, "Unknown period "+fault.Quote(string(period))+".", "Use daily, weekly, monthly, quarterly or yearly.")
	}
}

func (s *Strategy) rebalance() (field string, period calendar.Period) {
	switch {
	case s.Rank != nil:
		field, period = "rank.rebalance", s.Rank.Rebalance
	case s.Allocate != nil:
		field, period = "allocate.rebalance", s.Allocate.Rebalance
	}
	return field, cmp.Or(period, calendar.Monthly)
}

func (s *Strategy) formulas() []formula.Formula {
	var all []formula.Formula
	optional := func(field, text string, want formula.Kind, slot int) {
		if text != "" {
			all = append(all, formula.Formula{Field: field, Text: text, Want: want, Slot: slot})
		}
	}
	if r := s.Signals; r != nil {
		optional("signals.enter_long", r.EnterLong, formula.Condition, slotEnterLong)
		optional("signals.exit_long", r.ExitLong, formula.Condition, slotExitLong)
		optional("signals.enter_short", r.EnterShort, formula.Condition, slotEnterShort)
		optional("signals.exit_short", r.ExitShort, formula.Condition, slotExitShort)
		optional("signals.priority", r.Priority, formula.Number, slotPriority)
	}
	if r := s.Rank; r != nil {
		all = append(all, formula.Formula{Field: "rank.score", Text: r.Score, Want: formula.Number, Slot: slotScore})
		optional("rank.where", r.Where, formula.Condition, slotWhere)
		if r.Weights == InverseVolatility {
			optional("rank.weights", volatility, formula.Number, slotVolatility)
		}
	}
	if r := s.Allocate; r != nil {
		for _, symbol := range slices.Sorted(maps.Keys(r.Weights)) {
			all = append(all, formula.Formula{
				Field: "allocate.weights." + symbol, Text: r.Weights[symbol], Want: formula.Number, Symbol: symbol, Slot: slotWeight,
			})
		}
	}
	return all
}

func (s *Strategy) needs(program *formula.Program) formula.Needs {
	needs := program.Needs
	needs.Columns |= series.Open | series.Close
	if s.Execution.MaxVolumeShare > 0 {
		needs.Columns |= series.Volume
	}
	needs.Params = slices.Clone(needs.Params)
	for i, n := range s.numbers() {
		if n.Param != "" {
			needs.Params = append(needs.Params, n.Param)
		}
		if i <= trailingStop && n != (Number{}) {
			needs.Columns |= series.High | series.Low
		}
	}
	slices.Sort(needs.Params)
	needs.Params = slices.Compact(needs.Params)
	return needs
}

// The numbers that a parameter may stand for.
const (
	stopLoss = iota
	takeProfit
	trailingStop
	maxBars
	maxPositions
	top
	bottom
	numberCount
)

// settings are those numbers' values.
type settings [numberCount]float64

// span is the range of a number: from 0 up to, but not including, below.
type span struct {
	field  string
	below  float64
	whole  bool
	advice string
}

const (
	fractionAdvice = "Use a fraction below 1, such as 0.05 for 5%."
	countAdvice    = "Use a whole number from 1 to 1,000,000."
	countLimit     = 1_000_001
)

var spans = [numberCount]span{
	stopLoss:     {"signals.stop_loss", 1, false, fractionAdvice},
	takeProfit:   {"signals.take_profit", 1000, false, "Use a fraction, such as 0.15 for 15%."},
	trailingStop: {"signals.trailing_stop", 1, false, fractionAdvice},
	maxBars:      {"signals.max_bars", countLimit, true, countAdvice},
	maxPositions: {"signals.max_positions", countLimit, true, countAdvice},
	top:          {"rank.top", countLimit, true, countAdvice},
	bottom:       {"rank.bottom", countLimit, true, countAdvice},
}

func (sp *span) check(value float64, faults *fault.List) {
	if !(value >= 0 && value < sp.below) || sp.whole && value != math.Trunc(value) {
		faults.Add(sp.field, fmt.Sprintf("%v is out of range.", value), sp.advice)
	}
}

func (s *Strategy) numbers() (n [numberCount]Number) {
	if r := s.Signals; r != nil {
		n[stopLoss], n[takeProfit], n[trailingStop] = r.StopLoss, r.TakeProfit, r.TrailingStop
		n[maxBars], n[maxPositions] = r.MaxBars, r.MaxPositions
	}
	if r := s.Rank; r != nil {
		n[top], n[bottom] = r.Top, r.Bottom
	}
	return n
}

// settle returns the strategy's numbers for one set of parameter values, whose
// names are sorted.
func (s *Strategy) settle(names []string, values []float64) (set settings, faults fault.List) {
	for i, n := range s.numbers() {
		if set[i] = n.Value; n.Param != "" {
			index, found := slices.BinarySearch(names, n.Param)
			if !found {
				advice := "Give a number, or add the name to params."
				if near := fault.Nearest(n.Param, names); near != "" {
					advice = fmt.Sprintf("Did you mean %q?", near)
				}
				faults.Add(spans[i].field, fault.Quote(n.Param)+" is not in params.", advice)
				continue
			}
			set[i] = values[index]
		}
		spans[i].check(set[i], &faults)
	}
	if s.Rank != nil && len(faults) == 0 && set[top]+set[bottom] == 0 {
		faults.Add("rank.top", "The ranking holds nothing.", "Give top, the number of symbols to hold, or bottom, the number to short.")
	}
	return set, faults
}

func (s *Strategy) checkAccount() (faults fault.List) {
	check := func(field string, value, below float64, advice string) {
		(&span{field: field, below: below, advice: advice}).check(value, &faults)
	}
	const (
		exposureAdvice = "Use a multiple of equity below 100, such as 1 for all of it."
		bpsAdvice      = "Use basis points below 10,000, such as 5 for 0.05%."
	)
	check("risk.max_gross", s.Risk.MaxGross, 100, exposureAdvice)
	check("risk.max_net", s.Risk.MaxNet, 100, exposureAdvice)
	check("risk.max_name_weight", s.Risk.MaxNameWeight, 100, exposureAdvice)
	const zero = "A limit of 0 lets nothing be held."
	if s.Risk.MaxGross == 0 {
		faults.Add("risk.max_gross", zero, exposureAdvice)
	}
	if s.Risk.MaxNet == 0 && s.Signals != nil {
		faults.Add("risk.max_net", zero, "Signals open one side at a time; for a neutral portfolio use rank with top and bottom.")
	}
	if s.Risk.MaxNameWeight == 0 {
		faults.Add("risk.max_name_weight", zero, exposureAdvice)
	}
	e := s.Execution
	check("execution.cost_bps", e.CostBps, 10_000, bpsAdvice)
	check("execution.slippage_bps", e.SlippageBps, 10_000, bpsAdvice)
	check("execution.borrow_bps", e.BorrowBps, 1_000_000, "Use basis points a year, such as 50 for 0.5%.")
	check("execution.max_volume_share", e.MaxVolumeShare, math.Nextafter(1, 2), "Use a fraction up to 1, such as 0.1 for 10%.")
	if !(e.Cash > 0 && e.Cash <= 1e15) {
		faults.Add("execution.cash", fmt.Sprintf("%v is out of range.", e.Cash), "Use an amount above 0 and up to 1e15, such as 100000.")
	}
	return faults
}
