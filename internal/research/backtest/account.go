package backtest

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"sort"
	"sync"

	"assay/internal/engine/formula"
	"assay/internal/engine/series"
	"assay/internal/engine/simulate"
	"assay/internal/platform/fault"
	"assay/internal/platform/run"
	"assay/internal/platform/verb"
	"assay/internal/research/backtest/bundle"
	"assay/internal/research/fundamental"
	"assay/internal/research/strategy/spec"
)

// account is a finished run, rebuilt from its orders and bars. It never changes.
type account struct {
	record
	run    run.Summary
	result Result
	spec   *spec.Spec
	ledger *simulate.Ledger
	// bars holds the closes of each input, in the order of inputs.all.
	bars  []*series.Series
	facts *fundamental.Pinned

	// These are worked out on first use, as most readers want only the curve or the orders.
	positions func() []simulate.Holding
	files     func() ([]bundle.File, error)
	bundle    func() (*bundle.Bundle, error)
}

// account returns a run of the caller's. The database decides each time whether
// the caller may see it; only the rebuilding is remembered.
func (s *Service) account(ctx context.Context, call *verb.Call, runID string) (*account, error) {
	r, err := s.succeeded(ctx, call, runID, runKind)
	if err != nil {
		return nil, err
	}
	a, ok := s.accounts.Get(r.ID)
	if !ok {
		if a, err = s.rebuild(ctx, call, r); err != nil {
			return nil, fmt.Errorf("rebuild %s: %w", r.ID, err)
		}
		s.accounts.Add(r.ID, a)
	}
	return a, nil
}

// succeeded returns a run of one kind that has a result, if the caller may see it.
func (s *Service) succeeded(ctx context.Context, call *verb.Call, runID, kind string) (run.Run, error) {
	r, err := s.parts.Runs.Get(ctx, call, runID)
	switch {
	case err != nil:
	case r.Kind != kind:
		err = fault.Invalid("not_a_"+kind, "%s is a %s run, and only a %s has this; backtest_run makes files, and backtest_sweep trials.", r.ID, r.Kind, kind).At("run_id")
	case !r.State.Final():
		err = fault.Conflict("run_not_finished", "%s is still %s; wait for it with subscribe_run.", r.ID, r.State).At("run_id")
	case r.State != run.Succeeded:
		err = fault.Conflict("run_not_succeeded", "%s ended as %s and has no result; get_run gives the cause.", r.ID, r.State).At("run_id")
	}
	return r, err
}

// recall returns an account with only what was stored: the result, the record and the spec.
func (s *Service) recall(ctx context.Context, call *verb.Call, r run.Run) (_ *account, err error) {
	a := &account{run: r.Summary}
	if err := json.Unmarshal(r.Result, &a.result); err != nil {
		return nil, err
	}
	if a.record, err = s.read(ctx, call.Org, r.ID); err != nil {
		return nil, err
	}
	stored, err := s.parts.Strategies.Find(ctx, call.Workspace, a.result.StrategyID, a.result.Version)
	if err != nil {
		return nil, err
	}
	a.spec = stored.Spec
	return a, nil
}

func (s *Service) rebuild(ctx context.Context, call *verb.Call, r run.Run) (*account, error) {
	a, err := s.recall(ctx, call, r)
	if err != nil {
		return nil, err
	}
	var input simulate.Input
	if a.bars, input, err = s.load(ctx, call.Org, a.spec, &a.inputs, a.period, formula.Needs{}); err != nil {
		return nil, err
	}
	if a.facts, err = s.parts.Facts.Load(ctx, call.Org, a.inputs.Facts); err != nil {
		return nil, err
	}
	if a.ledger, err = simulate.Replay(ctx, input, a.orders); err != nil {
		return nil, err
	}
	// Nothing is signed that disagrees with what the run reported.
	if equity, want := a.ledger.Equity, a.result.Metrics.FinalEquity; len(equity) != a.result.Bars || equity[len(equity)-1] != want {
		return nil, fault.Conflict("engine_changed", "This run was made by engine %s, and engine %s cannot rebuild it exactly; run it again.",
			a.result.EngineVersion, EngineVersion).At("run_id")
	}
	key, err := s.parts.Signer.Key(ctx)
	if err != nil {
		return nil, err
	}
	a.positions, a.files = sync.OnceValue(a.changes), sync.OnceValues(a.render)
	a.bundle = sync.OnceValues(func() (*bundle.Bundle, error) { return a.seal(key) })
	return a, nil
}

// changes returns each position at every close on which it traded, and at the
// last close. Listing every close would take bars times symbols rows to say no more.
func (a *account) changes() []simulate.Holding {
	var rows []simulate.Holding
	for _, order := range a.orders {
		rows = append(rows, simulate.Holding{Bar: int(order.Bar), Symbol: int(order.Symbol)})
	}
	order := func(x, y simulate.Holding) int {
		if x.Bar != y.Bar {
			return x.Bar - y.Bar
		}
		return x.Symbol - y.Symbol
	}
	slices.SortFunc(rows, order)
	rows = slices.Compact(rows)

	var untouched []simulate.Holding
	next := 0
	for held := range a.ledger.Holdings() {
		for next < len(rows) && order(rows[next], held) < 0 {
			next++
		}
		if next < len(rows) && order(rows[next], held) == 0 {
			rows[next] = held
		} else if held.Bar == len(a.ledger.Equity)-1 {
			untouched = append(untouched, held)
		}
	}
	for i, row := range rows {
		if row.Shares == 0 {
			bars, at := a.bars[row.Symbol], a.ledger.Dates.Time[row.Bar]
			rows[i].Close = bars.Close[sort.Search(bars.Len(), func(k int) bool { return bars.Time[k] > at })-1]
		}
	}
	rows = append(rows, untouched...)
	slices.SortFunc(rows, order)
	return rows
}
