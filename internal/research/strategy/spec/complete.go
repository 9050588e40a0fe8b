package spec

import (
	"fmt"
	"slices"
	"strings"

	"assay/internal/engine/calendar"
	"assay/internal/engine/formula"
	"assay/internal/engine/simulate"
)

// complete fills in what one field takes from another, and finds the faults
// that lie between fields or inside formulas.
func (p *parser) complete(s *Spec) {
	for _, ref := range p.references {
		if slices.Contains(p.unreadParams, ref.param) {
			p.unread = append(p.unread, ref.path)
		}
	}
	if s.Name == "" {
		s.Name = p.options.DefaultName
	}
	if s.Name == "" && !p.excused(root+".name") {
		p.faults.Add(root+".name", "A strategy needs a name.", `Add one, such as "name": "golden-cross".`)
	}
	if len(s.Universe) == 0 && s.Allocate != nil {
		s.Universe = s.Allocate.symbols()
	} else if len(s.Universe) == 0 && !p.excused(root+".universe") {
		p.faults.Add(root+".universe", "A strategy needs at least one symbol.", `Add them, such as "universe": ["AAPL"].`)
	}
	if s.Allocate != nil && !p.excused(root+".universe") {
		for _, symbol := range s.Allocate.symbols() {
			if _, found := slices.BinarySearch(s.Universe, symbol); !found {
				p.faults.Add(join(root+".allocate.weights", symbol), fmt.Sprintf("%s is not in the universe.", symbol),
					"Add it to universe, or leave universe out to take the symbols weighted.")
			}
		}
	}
	p.slips(s)
	p.oneKind(s)

	strategy := s.Strategy()
	_, faults := strategy.Check(root + ".")
	for _, f := range faults {
		// A fault with a column lies in a formula that was read, whatever else was not.
		// The engine's fault at signals itself is the one that oneKind explains better.
		if f.Column > 0 || (!p.excused(f.Field) && f.Field != root+".signals") {
			p.faults = append(p.faults, f)
		}
	}
	s.trim()
}

func (p *parser) oneKind(s *Spec) {
	switch given := s.kinds(); {
	case len(given) > 1:
		p.faults.Add(root, "A spec has exactly one of signals, rank and allocate, and this has "+strings.Join(given, " and ")+".",
			"Keep one. To rank only the symbols that meet a condition, use rank.where; to choose among entries, signals.priority.")
	case len(given) == 0:
		p.faults.Add(root, "A spec has exactly one of signals, rank and allocate, and this has none.",
			`Add "signals": {"enter_long": "close > sma(close, 200)", "exit_long": "close < sma(close, 200)"}, `+
				`or "rank": {"score": "roc(close, 126)", "top": 3}, or "allocate": {"weights": {"SPY": 0.6}}.`)
	}
}

// trim removes the space around formulas, which YAML's blocks add.
func (s *Spec) trim() {
	var formulas []*string
	if r := s.Signals; r != nil {
		formulas = append(formulas, &r.EnterLong, &r.ExitLong, &r.EnterShort, &r.ExitShort, &r.Priority)
	}
	if r := s.Rank; r != nil {
		formulas = append(formulas, &r.Score, &r.Where)
	}
	for _, text := range formulas {
		*text = strings.TrimSpace(*text)
	}
	if s.Allocate != nil {
		for symbol, w := range s.Allocate.Weights {
			s.Allocate.Weights[symbol] = Weight{Value: w.Value, Formula: strings.TrimSpace(w.Formula)}
		}
	}
}

// Needs returns what the spec's rules read. It refuses a stored spec that breaks a rule added since.
func (s *Spec) Needs() (formula.Needs, error) {
	strategy := s.Strategy()
	needs, faults := strategy.Check(root + ".")
	return needs, faults.Err("invalid_spec")
}

// Strategy returns the spec's rules as the engine takes them. It shares Params.
func (s *Spec) Strategy() simulate.Strategy {
	e := s.Execution
	strategy := simulate.Strategy{
		Params: s.Params,
		Risk:   simulate.Risk{MaxGross: s.Risk.MaxGross, MaxNet: s.Risk.MaxNet, MaxNameWeight: s.Risk.MaxNameWeight},
		Execution: simulate.Execution{
			Cash: e.Cash, CostBps: e.CostBps, SlippageBps: e.SlippageBps, BorrowBps: e.BorrowBps,
			Fractional: e.Fractional, MaxVolumeShare: e.MaxVolumeShare,
		},
	}
	if r := s.Signals; r != nil {
		strategy.Signals = &simulate.Signals{
			EnterLong: r.EnterLong, ExitLong: r.ExitLong, EnterShort: r.EnterShort, ExitShort: r.ExitShort,
			StopLoss: simulate.Number(r.StopLoss), TakeProfit: simulate.Number(r.TakeProfit.Number), TrailingStop: simulate.Number(r.TrailingStop),
			MaxBars: simulate.Number(r.MaxBars), MaxPositions: simulate.Number(r.MaxPositions), Priority: r.Priority,
		}
	}
	if r := s.Rank; r != nil {
		strategy.Rank = &simulate.Rank{
			Score: r.Score, Where: r.Where, Top: simulate.Number(r.Top), Bottom: simulate.Number(r.Bottom),
			Weights: simulate.Weighting(r.Weights), Rebalance: calendar.Period(r.Rebalance),
		}
	}
	if a := s.Allocate; a != nil {
		strategy.Allocate = &simulate.Allocate{Weights: make(map[string]string, len(a.Weights)), Rebalance: calendar.Period(a.Rebalance)}
		for symbol, w := range a.Weights {
			strategy.Allocate.Weights[symbol] = w.Text()
		}
	}
	return strategy
}
