package deploy

import (
	"context"
	"maps"
	"math"
	"slices"
	"time"

	"assay/internal/engine/simulate"
	"assay/internal/platform/store"
	"assay/internal/trading/broker"
	"assay/internal/trading/desk"
	"assay/internal/trading/guard"
	"assay/internal/trading/ledger"
	"assay/internal/trading/money"
)

// protectAgainAfter is how long a stop that the broker has refused is left before another is tried.
const protectAgainAfter = 5 * time.Minute

// protect sees that each position has the stop and the target that the engine gives it, and no other.
func (t *trader) protect(ctx context.Context) error {
	if !guarded(t.spec) {
		return nil
	}
	t.Unprotected = false
	for _, symbol := range slices.Sorted(maps.Keys(t.State.Positions)) {
		// A position is protected as soon as its own order has ended, whatever the others do.
		if t.Plan != nil && slices.ContainsFunc(t.Plan.Legs, func(l *leg) bool { return l.Symbol == symbol && (!l.Ended || l.Failed && l.Reduces) }) {
			continue
		}
		if err := t.protectOne(ctx, symbol); err != nil {
			return err
		}
	}
	// The stop of a position that is gone would open another.
	for _, o := range t.s.Working(func(o *ledger.Order) bool { return o.Deployment == t.ID && o.Protective && !o.Cancelling }) {
		if t.s.Quantity(o.Slot()).Sign() != -o.Side.Sign() {
			if err := t.s.Cancel(ctx, o, "The position that it protected is closed."); err != nil {
				return err
			}
		}
	}
	return nil
}

func (t *trader) protectOne(ctx context.Context, symbol string) error {
	wanted, open := t.brackets(symbol), t.working(symbol)
	standing := slices.DeleteFunc(slices.Clone(open), func(o *ledger.Order) bool { return o.Cancelling })
	if slices.ContainsFunc(open, func(o *ledger.Order) bool { return !o.Protective }) {
		return nil
	}
	if slices.EqualFunc(wanted, standing, sameBracket) {
		t.Unprotected = t.Unprotected || slices.ContainsFunc(standing, func(o *ledger.Order) bool { return o.BrokerID == "" && t.s.Mode() == ledger.Live })
		return nil
	}
	if waits, err := t.rested(ctx, symbol, standing); err != nil {
		return err
	} else if waits {
		t.exitIfPast(symbol, wanted)
		return nil
	}
	for _, o := range standing {
		if err := t.s.Cancel(ctx, o, "Replaced, as the position or its stop has moved."); err != nil {
			return err
		}
	}
	if len(wanted) == 0 {
		return nil
	}
	if t.s.Number(wanted); len(wanted) == 2 {
		wanted[0].Partner, wanted[1].Partner = wanted[1].ID, wanted[0].ID
	}
	for _, o := range wanted {
		o.After = desk.IDs(open)
	}
	if t.Guards == nil {
		t.Guards = map[string]string{}
	}
	t.Guards[symbol], t.Unprotected = wanted[0].ID, t.s.Mode() == ledger.Live
	if refusal := t.s.PlaceOwn(wanted...); refusal != nil {
		t.Problem = refusal.Message
	}
	return t.s.Release(ctx)
}

// rested reports whether a symbol's last stop was rejected too lately for another to be tried, and tells people once.
func (t *trader) rested(ctx context.Context, symbol string, standing []*ledger.Order) (bool, error) {
	if len(standing) > 0 || t.Guards[symbol] == "" || t.s.Mode() == ledger.Paper {
		return false, nil
	}
	last, err := t.s.Order(ctx, t.Guards[symbol])
	if err != nil || last.Status != broker.Rejected {
		return false, err
	}
	t.Unprotected = true
	if problem := symbol + " has no stop at the broker, which rejected it. " + last.Message; problem != t.Problem {
		t.Problem = problem
		t.s.Tell("deployment.unprotected", desk.Show(t.s.Account, last), "%s", problem)
	}
	return last.UpdatedAt > store.At(t.s.Now.Add(-protectAgainAfter)), nil
}

// exitIfPast has a position closed at the market if the price is past its stop. A broker rejects such a stop, where a backtest sells.
func (t *trader) exitIfPast(symbol string, brackets []*ledger.Order) {
	if len(brackets) == 0 || !brackets[0].Type.HasTrigger() {
		return
	}
	stop, p := brackets[0], t.State.Positions[symbol]
	q, err := t.s.Quote(stop.Instrument.Key)
	if err == nil && broker.Hours(stop.Instrument.Exchange).IsOpen(t.s.Now) && !guard.Stale(t.s.Account, q, t.s.Now) && stop.Trigger.Cmp(q.Last) != stop.Side.Sign() {
		p.Working, p.Goal = simulate.Stop, 0
		t.State.Positions[symbol] = p
	}
}

// brackets returns the stop and the target that a position should have, in that order.
func (t *trader) brackets(symbol string) (orders []*ledger.Order) {
	p, held, scale := t.State.Positions[symbol], t.s.Position(t.slots[symbol]), t.scale(symbol)
	if held == nil || p.Entry == 0 || p.Shares*held.Quantity.Float() <= 0 || p.Working != 0 && p.Goal == 0 {
		return nil
	}
	p = enteredAt(p, held.AveragePrice().Float()*scale)
	stop, target, trailing := p.Levels()
	price := func(level float64) money.Decimal {
		exact := money.Float(level / scale)
		return exact.Nearest(held.Instrument.TickAt(exact))
	}
	if !math.IsInf(stop, 0) && stop > 0 {
		reason := simulate.Stop
		if trailing {
			reason = simulate.TrailingStop
		}
		o := t.order(symbol, held.Quantity.Neg(), reason.String())
		o.Type, o.Trigger, o.Protective = broker.StopMarket, price(stop), true
		orders = append(orders, o)
	}
	if !math.IsInf(target, 0) && target > 0 {
		o := t.order(symbol, held.Quantity.Neg(), simulate.Target.String())
		o.Type, o.Price, o.Protective = broker.Limit, price(target), true
		orders = append(orders, o)
	}
	return orders
}

func sameBracket(want, have *ledger.Order) bool {
	near := func(a, b money.Decimal) bool { return math.Abs(a.Float()-b.Float()) <= 1e-10*a.Float() }
	return want.Type == have.Type && want.Side == have.Side && want.Quantity.Equal(have.Remaining()) && near(want.Price, have.Price) && near(want.Trigger, have.Trigger)
}
