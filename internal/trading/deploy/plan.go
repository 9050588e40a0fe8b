package deploy

import (
	"context"
	"maps"
	"math"
	"net/http"
	"slices"
	"time"

	"assay/internal/engine/simulate"
	"assay/internal/platform/store"
	"assay/internal/trading/broker"
	"assay/internal/trading/desk"
	"assay/internal/trading/ledger"
	"assay/internal/trading/money"
)

// plan is the orders of one open. Those that reduce a position go first, and the rest once those have been filled.
type plan struct {
	Legs []*leg `json:"legs"`
	// Before holds the positions as they were, with their intents, in case a leg fails.
	Before map[string]simulate.Position `json:"before"`
}

// leg takes one position to a quantity.
type leg struct {
	Symbol  string        `json:"symbol"`
	Target  money.Decimal `json:"target"`
	Reason  string        `json:"reason"`
	Reduces bool          `json:"reduces,omitempty"`
	// Order is its order, once there is one. Ended says that nothing more will come of it.
	Order string `json:"order,omitempty"`
	Ended bool   `json:"ended,omitempty"`
	// Failed says that it was not filled whole, and Refused that trying again would not help.
	Failed  bool `json:"failed,omitempty"`
	Refused bool `json:"refused,omitempty"`

	// lightens says that the position ends up smaller, even if on the other side.
	lightens bool
}

// open has the engine size the waiting intents at the last bar's opens, and makes a plan of what it would have filled.
func (t *trader) open(ctx context.Context, in simulate.Input) error {
	p := &plan{Before: maps.Clone(t.State.Positions)}
	orders, borrow, err := t.State.Open(ctx, in)
	if err != nil {
		return err
	}
	if borrow > 0 && t.s.Replays() {
		t.s.Book.Book(broker.Instrument{}, ledger.Slot{Deployment: t.ID}, ledger.Fill{Kind: ledger.Borrow, Cash: money.Shares(-borrow).Round(money.CashPlaces)})
	}
	shares := map[string]float64{}
	for _, o := range orders {
		symbol := t.terms.Sources[o.Symbol].Symbol
		from, traded := shares[symbol]
		if !traded {
			from = p.Before[symbol].Shares
		}
		to := from + o.Shares
		if o.Side == simulate.Sell {
			to = from - o.Shares
		}
		// Brokers take a sale that closes a position, or one that opens a short, but not one that does both.
		if shares[symbol] = to; from*to < 0 && !t.s.Replays() {
			p.Legs, from = append(p.Legs, &leg{Symbol: symbol, Reason: o.Reason.String(), Reduces: true}), 0
		}
		lightens := math.Abs(to) < math.Abs(from)
		p.Legs = append(p.Legs, &leg{Symbol: symbol, Target: t.quantity(symbol, to), Reason: o.Reason.String(), Reduces: lightens && from*to >= 0, lightens: lightens})
	}
	// In this order, exposure on the way is never above where it starts or ends.
	slices.SortStableFunc(p.Legs, func(a, b *leg) int { return a.turn() - b.turn() })
	t.Plan = p
	return t.pursue(ctx)
}

func (l *leg) turn() int {
	switch {
	case l.Reduces:
		return 0
	case l.lightens:
		return 1
	}
	return 2
}

// quantity returns some of the engine's shares as an order may state them. A broker
// lends no fraction of a share, and holds no stop on one beyond the day.
func (t *trader) quantity(symbol string, shares float64) money.Decimal {
	i := t.instrument(symbol)
	if t.s.Mode() == ledger.Live && i.Kind == broker.Equity && (shares < 0 || guarded(t.spec)) {
		i.Lot = i.Lot.Max(money.One)
	}
	return money.Shares(shares * t.scale(symbol)).Cut(i.Lot)
}

// pursue takes the plan as far as it can go now, and then sees that each position has its stop and target.
func (t *trader) pursue(ctx context.Context) error {
	if t.Plan == nil {
		return t.protect(ctx)
	}
	selling, short := false, false
	for _, l := range t.Plan.Legs {
		switch {
		case l.Ended, l.Order != "":
		case t.sleeve().Paused != "", short && !l.Reduces:
			// The money that it was sized on has not come in.
			l.Ended, l.Failed = true, true
		case l.Reduces || !selling:
			if err := t.send(ctx, l); err != nil {
				return err
			}
		}
		if err := t.check(ctx, l); err != nil {
			return err
		}
		selling, short = selling || l.Reduces && !l.Ended, short || l.Reduces && l.Failed
	}
	if !slices.ContainsFunc(t.Plan.Legs, func(l *leg) bool { return !l.Ended }) {
		t.conclude()
	}
	return t.protect(ctx)
}

// leastValue is the smallest order, other than one that closes a position, that is worth sending to a market.
var leastValue = money.One

func (t *trader) send(ctx context.Context, l *leg) error {
	slot := t.slots[l.Symbol]
	o := t.order(l.Symbol, l.Target.Sub(t.s.Quantity(slot)), l.Reason)
	q, unquoted := t.s.Quote(slot.Key)
	if o.Closes = l.Target.IsZero(); o.Quantity.IsZero() || !t.s.Replays() && !o.Closes && unquoted == nil && leastValue.Above(o.Instrument.Value(o.Quantity, q.Last)) {
		l.Ended = true
		return nil
	}
	o.Type = broker.Market
	// The stop and the target must be gone first, or both they and this order could be filled.
	brackets := t.working(l.Symbol)
	if refusal := t.s.PlaceOwn(o); refusal != nil {
		l.Ended, l.Failed, l.Refused, t.Problem = true, true, refusal.Status < http.StatusInternalServerError && !l.Reduces, refusal.Message
		t.s.Tell("order.refused", desk.Show(t.s.Account, o), "an order of %s was refused. %s", t.terms.Backtest.Name, refusal.Message)
		return nil
	}
	l.Order, o.After = o.ID, desk.IDs(brackets)
	for _, bracket := range brackets {
		if err := t.s.Cancel(ctx, bracket, "The deployment is trading its position."); err != nil {
			return err
		}
	}
	if err := t.s.Release(ctx); err != nil {
		return err
	}
	if t.sent != nil {
		t.sent(o)
	}
	return nil
}

// order returns an order of the deployment that changes a position, without its type.
func (t *trader) order(symbol string, change money.Decimal, reason string) *ledger.Order {
	o := &ledger.Order{Deployment: t.ID, Strategy: t.terms.Backtest.Name, Reason: reason, Signal: t.Signals[symbol], Order: broker.Order{
		Instrument: t.instrument(symbol), Product: broker.Delivery, Side: broker.SideOf(change), Terms: broker.Terms{Quantity: change.Abs()},
	}}
	if e := t.spec.Execution; t.s.Replays() {
		o.Costs = &ledger.Costs{FeeBps: money.Float(e.CostBps), SlippageBps: money.Float(e.SlippageBps)}
	}
	return o
}

// check notes whether a leg's order has ended.
func (t *trader) check(ctx context.Context, l *leg) error {
	if l.Ended || l.Order == "" {
		return nil
	}
	o, err := t.s.Order(ctx, l.Order)
	if err != nil {
		return err
	}
	// An exit that found its position closed by the stop has done its work.
	if l.Ended = o.Status.Final(); l.Ended && o.Status != broker.Filled && !t.s.Quantity(o.Slot()).Equal(l.Target) {
		l.Failed, t.Problem = true, "The order "+o.ID+" was "+string(o.Status)+". "+o.Message
	}
	return nil
}

// tryAgainAfter is how long an intent waits after its order has failed. On a replay it waits for the next bar.
const tryAgainAfter = 15 * time.Minute

// conclude ends the plan. An intent that was not carried out is tried again later, unless a guard refused it.
func (t *trader) conclude() {
	for _, l := range t.Plan.Legs {
		if !l.Failed {
			continue
		}
		was, now := t.Plan.Before[l.Symbol], t.State.Positions[l.Symbol]
		switch held := t.s.Quantity(t.slots[l.Symbol]).Float(); {
		case held == 0:
			now = simulate.Position{Pending: was.Pending}
		case held*was.Shares > 0:
			now = was
		}
		if l.Refused {
			now.Pending, now.Working, now.Goal = simulate.Intent{}, 0, 0
		}
		t.State.Positions[l.Symbol], t.NotBefore = now, store.At(t.s.Now.Add(tryAgainAfter))
	}
	t.Plan = nil
	t.adopt()
}
