package simulate

import (
	"context"
	"fmt"
	"slices"
	"time"

	"assay/internal/engine/internal/work"
)

// State is all that a strategy carries from one bar to the next. It survives
// JSON exactly, so a deployment can store it between bars.
//
// On each new bar, a deployment brings the state up to date with that bar's
// fills, from its broker or with Fill, and then calls Decide. Fill and Decide act
// on the last date of their Input, whose Start and history stay the same.
type State struct {
	Cash float64 `json:"cash"`
	// Positions has an entry for each symbol that is held or has an order.
	Positions map[string]Position `json:"positions"`
	// NetTarget is the sum of the latest target weights.
	NetTarget float64 `json:"net_target"`
}

// Decide runs the backtest's decision step at the last close. It records its
// intents in the state, and returns all that wait for the next open, by symbol.
// Next is when the next bar will start, read as Input.Start is; it tells a
// rebalancing strategy whether a period has ended.
func (s *State) Decide(ctx context.Context, in Input, next time.Time) (map[string]Intent, error) {
	plan, err := Prepare(ctx, in)
	if err != nil {
		return nil, err
	}
	m := plan.market
	plan.endPeriod(next)
	plan.data.Rows = slices.DeleteFunc(plan.data.Rows, func(row int32) bool { return int(row) != m.last() })
	err = s.step(plan, func(r *Runner) error {
		if in.Strategy.Signals == nil && len(plan.data.Rows) == 0 {
			return nil
		}
		if err := r.evaluate(ctx, plan.Params, 0); err != nil {
			return err
		}
		r.decide(m.last())
		return nil
	})
	if err != nil {
		return nil, err
	}
	intents := map[string]Intent{}
	for symbol, p := range s.Positions {
		if p.Pending.Reason != 0 {
			intents[symbol] = p.Pending
		}
	}
	return intents, nil
}

// endPeriod makes the last date one that decides a rebalance, if the next bar is in another period.
func (p *Plan) endPeriod(next time.Time) {
	m := p.market
	if _, period := p.strategy.rebalance(); p.strategy.Signals == nil && next.Unix() >= period.Next(m.Dates.Local(m.last())) {
		p.data.Rows = slices.Compact(append(p.data.Rows, int32(m.last())))
	}
}

// CatchUp replaces the waiting intents with those that lead to what a backtest of
// the whole input holds, or is about to. It follows Decide, for a deployment that is
// new or has missed bars. A position that is on the backtest's side already is left alone.
func (s *State) CatchUp(ctx context.Context, in Input, next time.Time) error {
	plan, err := Prepare(ctx, in)
	if err != nil {
		return err
	}
	plan.endPeriod(next)
	model, err := plan.NewRunner(nil, work.Cores())
	if err != nil {
		return err
	}
	defer model.Close()
	equity, _, err := model.Run(ctx, plan.Params, 0)
	if err != nil {
		return err
	}
	s.NetTarget = model.netTarget
	for symbol, name := range model.symbols {
		theirs, ours := &model.positions[symbol], s.Positions[name]
		ours.Pending = Intent{}
		switch side, final := theirs.side(), equity[len(equity)-1]; {
		case in.Strategy.Signals == nil && theirs.Pending.Reason != 0:
			ours.Pending = theirs.Pending
		case in.Strategy.Signals == nil && theirs.Shares != 0 && final > 0:
			ours.Pending = Intent{Weight: theirs.Shares * model.bars[symbol].Close[model.bars[symbol].Len()-1] / final, Reason: Rebalance}
		case in.Strategy.Signals == nil:
			ours.Pending = Intent{Reason: Rebalance}
		case side == ours.side():
		case side == 0:
			ours.Pending = Intent{Reason: Exit}
		default:
			model.enter(&ours, side)
		}
		if delete(s.Positions, name); ours.Shares != 0 || ours.side() != 0 {
			s.Positions[name] = ours
		}
	}
	return nil
}

// Fill simulates the last bar as a backtest does: it charges for borrowing, fills
// the waiting intents, and applies stops, targets and delistings. The orders are
// indexed as Run's would be.
func (s *State) Fill(ctx context.Context, in Input) ([]Order, error) {
	orders, _, err := s.fill(ctx, in, false)
	return orders, err
}

// Open is Fill as far as the last bar's open, and reads only that bar's opens and
// volumes. It leaves stops and targets to a broker. It also returns the charge for borrowing.
func (s *State) Open(ctx context.Context, in Input) (orders []Order, borrow float64, err error) {
	return s.fill(ctx, in, true)
}

func (s *State) fill(ctx context.Context, in Input, openOnly bool) (orders []Order, borrow float64, err error) {
	plan, err := Prepare(ctx, in)
	if err != nil {
		return nil, 0, err
	}
	err = s.step(plan, func(r *Runner) error {
		r.orders, r.marked, r.openOnly = []Order{}, max(r.from, r.last()-1), openOnly
		r.markTo(r.last())
		r.fill(r.last())
		orders, borrow = r.orders, r.trading.BorrowCost
		return nil
	})
	return orders, borrow, err
}

// step loads the state into a runner that visits every symbol, and stores it
// again if do succeeds.
func (s *State) step(plan *Plan, do func(*Runner) error) error {
	r, err := plan.NewRunner(nil, work.Cores())
	if err != nil {
		return err
	}
	defer r.Close()
	if err := r.Bind(plan.Params); err != nil {
		return err
	}
	r.reset()
	r.cash, r.netTarget = s.Cash, s.NetTarget
	for name, p := range s.Positions {
		symbol, found := slices.BinarySearch(r.symbols, name)
		if !found || p.Shares != 0 && r.bars[symbol].Len() == 0 {
			return fmt.Errorf("step: the state holds %s, which has no bars in the universe", name)
		}
		r.setShares(symbol, p.Shares)
		p.openedBar, _ = slices.BinarySearch(r.bars[symbol].Time, p.OpenedAt)
		r.positions[symbol] = p
	}
	for symbol := range r.symbols {
		r.due = append(r.due, symbol)
	}
	if err := do(r); err != nil {
		return err
	}
	*s = State{Cash: r.cash, NetTarget: r.netTarget, Positions: map[string]Position{}}
	for symbol, p := range r.positions {
		if p.Shares != 0 && p.Entry != 0 {
			p.OpenedAt = r.bars[symbol].Time[min(p.openedBar, r.bars[symbol].Len()-1)]
		}
		if p.Shares != 0 || p.hasOrder() {
			s.Positions[r.symbols[symbol]] = p
		}
	}
	return nil
}
