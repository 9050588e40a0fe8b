package deploy

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"assay/internal/engine/simulate"
	"assay/internal/platform/store"
	"assay/internal/platform/verb"
	"assay/internal/trading/broker"
	"assay/internal/trading/desk"
	"assay/internal/trading/ledger"
)

// trader is a deployment at work in one Sitting.
type trader struct {
	*deployment
	s *desk.Sitting
	// scales holds how many shares as traded make one of the engine's, where that is not 1.
	scales map[string]float64
	// sent, if set, is given each market order as it is placed, so that a replay can fill it at the open.
	sent func(*ledger.Order)

	slots map[string]ledger.Slot
}

func (d *deployment) at(s *desk.Sitting) *trader {
	t := &trader{deployment: d, s: s, scales: map[string]float64{}, slots: map[string]ledger.Slot{}}
	for _, source := range d.terms.universe() {
		t.slots[source.Symbol] = ledger.Slot{Key: source.Instrument.Key, Product: broker.Delivery, Deployment: d.ID}
	}
	return t
}

func (t *trader) sleeve() *ledger.Sleeve { return t.s.Sleeves[t.ID] }

func (t *trader) scale(symbol string) float64 {
	if scale, ok := t.scales[symbol]; ok {
		return scale
	}
	return 1
}

func (t *trader) instrument(symbol string) broker.Instrument {
	universe := t.terms.universe()
	i, _ := slices.BinarySearchFunc(universe, symbol, func(s Source, symbol string) int { return strings.Compare(s.Symbol, symbol) })
	return universe[i].Instrument
}

// working returns the deployment's open orders in a symbol.
func (t *trader) working(symbol string) []*ledger.Order {
	return t.s.Working(func(o *ledger.Order) bool { return o.Deployment == t.ID && o.Slot() == t.slots[symbol] })
}

// The engine's floats and the ledger's decimals differ by rounding. Within these bounds the engine keeps
// its own, or it would trade the difference, in orders that no backtest has.
const (
	cashRounding  = 0.01
	shareRounding = 4e-9
	priceRounding = 1e-7
)

// adopt tells the engine what the deployment really holds.
func (t *trader) adopt() {
	if cash := t.sleeve().Cash.Float(); math.Abs(cash-t.State.Cash) > cashRounding {
		t.State.Cash = cash
	}
	for symbol, slot := range t.slots {
		// A split or a fill that comes after the exit leaves shares that the strategy does not want.
		if _, known := t.State.Positions[symbol]; !known && t.s.Position(slot) != nil {
			t.State.Positions[symbol] = simulate.Position{Working: simulate.Exit}
		}
	}
	for symbol, p := range t.State.Positions {
		held, scale := t.s.Position(t.slots[symbol]), t.scale(symbol)
		if held == nil {
			if p.Shares != 0 {
				p = simulate.Position{Pending: p.Pending}
			}
			t.keep(symbol, p)
			continue
		}
		if shares := held.Quantity.Float(); math.Abs(shares-p.Shares*scale) > shareRounding+1e-10*math.Abs(shares) {
			p.Shares = shares / scale
		}
		t.keep(symbol, enteredAt(p, held.AveragePrice().Float()*scale))
	}
}

// enteredAt returns a position with its real mean price, which follows the fills and any split. The best price since keeps its distance.
func enteredAt(p simulate.Position, entry float64) simulate.Position {
	if p.Entry != 0 && math.Abs(entry/p.Entry-1) > priceRounding {
		p.Entry, p.Best = entry, p.Best*entry/p.Entry
	}
	return p
}

func (t *trader) keep(symbol string, p simulate.Position) {
	if t.State.Positions[symbol] = p; p.Shares == 0 && p.Pending.Reason == 0 && p.Working == 0 {
		delete(t.State.Positions, symbol)
	}
}

// waiting reports whether any intent waits for an open.
func (d *deployment) waiting() bool {
	for _, p := range d.State.Positions {
		if p.Pending.Reason != 0 || p.Working != 0 {
			return true
		}
	}
	return false
}

// Signal is what a deployment saw at the close that led to an order.
type Signal struct {
	Bar string `json:"bar"`
	// Weight is the target that it decided on, as a fraction of the deployment's equity.
	Weight float64 `json:"target_weight"`
	// CaughtUp says that the target is the backtest's present one, taken on starting or after missed bars.
	CaughtUp bool               `json:"caught_up,omitempty"`
	Values   []simulate.Reading `json:"values"`
}

func (s *Signal) day() verb.Day { return verb.Day(s.Bar[:len(time.DateOnly)]) }

// closing is a bar that has just been completed.
type closing struct {
	in simulate.Input
	// stamp and date name the bar, and next is when the one after it starts.
	stamp int64
	date  string
	next  time.Time
	// seen returns the input as it stood on that day.
	seen func() simulate.Input
}

// decide runs the backtest's decision step on a bar, and records the bar as acted on.
func (t *trader) decide(ctx context.Context, c closing) error {
	t.adopt()
	before := maps.Clone(t.State.Positions)
	if _, err := t.State.Decide(ctx, c.in, c.next); err != nil {
		return err
	}
	if t.Behind {
		if err := t.State.CatchUp(ctx, c.in, c.next); err != nil {
			return err
		}
	}
	if err := t.note(ctx, c, before); err != nil {
		return err
	}
	equity := t.s.SleeveEquity(t.ID).Float()
	if _, err := t.s.Tx.Exec(ctx, `INSERT INTO deployment_bars (deployment_id, at, date, equity) VALUES ($1, $2, $3, $4)
		ON CONFLICT DO NOTHING`, t.ID, c.stamp, c.date, equity); err != nil {
		return fmt.Errorf("record a bar: %w", err)
	}
	t.Unrecorded = t.Missed
	t.Bar, t.LastBar, t.EvaluatedAt, t.Behind, t.Peak = c.stamp, c.date, store.At(t.s.At), false, max(t.Peak, equity)
	if limit, fall := t.spec.Risk.MaxDrawdown, 1-equity/t.Peak; limit > 0 && fall > limit && t.sleeve().ReduceOnly == "" {
		t.sleeve().ReduceOnly = fmt.Sprintf("on %s the deployment was %.1f%% below its peak, and its spec's max_drawdown is %.4g%%", c.date, 100*fall, 100*limit)
		t.s.Tell("deployment.reduce_only", map[string]string{"deployment_id": t.ID}, "%s is now reduce-only: %s.", t.terms.Backtest.Name, t.sleeve().ReduceOnly)
	}
	return t.protect(ctx)
}

// note keeps the values behind each intent that is new.
func (t *trader) note(ctx context.Context, c closing, before map[string]simulate.Position) error {
	maps.DeleteFunc(t.Signals, func(symbol string, _ json.RawMessage) bool { _, kept := t.State.Positions[symbol]; return !kept })
	var changed []string
	for symbol, p := range t.State.Positions {
		if p.Pending.Reason != 0 && p.Pending != before[symbol].Pending {
			changed = append(changed, symbol)
		}
	}
	if len(changed) == 0 {
		return nil
	}
	readings, err := simulate.Read(ctx, c.seen(), changed)
	if err != nil {
		return err
	}
	if t.Signals == nil {
		t.Signals = map[string]json.RawMessage{}
	}
	for _, symbol := range changed {
		signal := Signal{Bar: c.date, Weight: t.State.Positions[symbol].Pending.Weight, CaughtUp: t.Behind, Values: verb.Fit(readings[symbol], readingsBytes)}
		if t.Signals[symbol], err = json.Marshal(signal); err != nil {
			return err
		}
	}
	return nil
}

// readingsBytes bounds the values kept with an order.
const readingsBytes = 3000
