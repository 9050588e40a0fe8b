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
	m, rows := plan.market, plan.data.Rows
	plan.data.Rows = nil
	_, period := in.Strategy.rebalance()
	if slices.Contains(rows, int32(m.last())) || next.Unix() >= period.Next(m.Dates.Local(m.last())) {
		plan.data.Rows = []int32{int32(m.last())}
	}
	err = s.step(plan, func(r *Runner) error {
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

// Fill simulates the last bar as a backtest does: it charges for borrowing, fills
// the waiting intents, and applies stops, targets and delistings. The orders are
// indexed as Run's would be.
func (s *State) Fill(ctx context.Context, in Input) (orders []Order, err error) {
	plan, err := Prepare(ctx, in)
	if err != nil {
		return nil, err
	}
	err = s.step(plan, func(r *Runner) error {
		r.orders, r.marked = []Order{}, max(r.from, r.last()-1)
		r.markTo(r.last())
		r.fill(r.last())
		orders = r.orders
		return nil
	})
	return orders, err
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
