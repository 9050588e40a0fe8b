package backtest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"assay/internal/engine/simulate"
	"assay/internal/platform/blob"
	"assay/internal/platform/run"
	"assay/internal/platform/store"
	"assay/internal/platform/verb"
	"assay/internal/research/backtest/attest"
	"assay/internal/research/strategy"
)

// inlineBytes is the most of a part that is kept in its row. Up to there, the
// row's own commit is cheaper than flushing a file.
const inlineBytes = 32 << 10

// part is some stored bytes: in the row, or else in the blob named by their hash.
type part struct {
	hash string
	size int
	// inline is the content, or an untyped nil for the row's NULL.
	inline any
}

// record is what a finished run keeps beside its result.
type record struct {
	period period
	inputs inputs
	orders []simulate.Order
}

// keeper names contents by their hashes, and may store them.
type keeper func(ctx context.Context, org string, contents ...[]byte) ([]part, error)

// hashOnly is the keeper that stores nothing.
func hashOnly(_ context.Context, _ string, contents ...[]byte) (parts []part, _ error) {
	for _, data := range contents {
		parts = append(parts, part{hash: blob.Hash(data)})
	}
	return parts, nil
}

// keep makes contents ready for a run's row, and durable if they do not fit there.
func (s *Service) keep(ctx context.Context, org string, contents ...[]byte) (parts []part, err error) {
	var batch *blob.Batch
	for _, data := range contents {
		p := part{size: len(data)}
		if p.size <= inlineBytes {
			p.hash, p.inline = blob.Hash(data), data
		} else if err == nil {
			if batch == nil {
				batch = s.parts.Blobs.Batch(org)
			}
			p.hash, err = batch.Put(ctx, data)
		}
		parts = append(parts, p)
	}
	if batch != nil {
		err = errors.Join(err, batch.Sync())
	}
	return parts, err
}

// fetch returns a part's content, given what its row holds.
func (s *Service) fetch(ctx context.Context, org, hash string, inline []byte) ([]byte, error) {
	if inline != nil {
		return inline, nil
	}
	return s.parts.Blobs.Get(ctx, org, hash)
}

func insert(ctx context.Context, tx *store.Tx, running *run.Job, j *job, in *inputs, out *outcome, verdict attest.Status) error {
	m, call := &out.Metrics, running.Call
	brief, err := json.Marshal(strategy.Run{
		RunID: running.ID, Version: j.Strategy.Version, CreatedAt: store.At(call.Now),
		Start: out.Start, End: out.End, Verdict: string(verdict),
		Metrics: strategy.Headline{
			TotalReturn: m.TotalReturn, AnnualReturn: m.AnnualReturn, Sharpe: m.Sharpe, MaxDrawdown: m.MaxDrawdown,
			FinalEquity: m.FinalEquity, Orders: m.Orders,
		},
	})
	if err == nil {
		_, err = tx.Exec(ctx, `INSERT INTO backtests (run_id, org, workspace_id, strategy_id, version, start_day, end_day, as_of, through,
			bytes, brief, inputs_hash, orders_hash, inputs, orders, facts_hash) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16)`,
			running.ID, call.Org, call.Workspace, j.Strategy.StrategyID, j.Strategy.Version, j.Period.Start, j.Period.End, j.Period.AsOf, out.through(),
			out.orders.size, brief, out.inputs.hash, out.orders.hash, out.inputs.inline, out.orders.inline, in.Facts.Stored())
	}
	if err != nil {
		return fmt.Errorf("insert backtest: %w", err)
	}
	return nil
}

// read returns the record of a run that the caller is known to have access to.
func (s *Service) read(ctx context.Context, org, runID string) (r record, err error) {
	var (
		inputsHash, ordersHash string
		described, orders      []byte
	)
	err = s.parts.DB.QueryRow(ctx, `SELECT start_day, end_day, as_of, inputs_hash, orders_hash, inputs, orders FROM backtests WHERE run_id = $1 AND org = $2`,
		runID, org).Scan(&r.period.Start, &r.period.End, &r.period.AsOf, &inputsHash, &ordersHash, &described, &orders)
	if err == nil {
		described, err = s.fetch(ctx, org, inputsHash, described)
	}
	if err == nil {
		orders, err = s.fetch(ctx, org, ordersHash, orders)
	}
	if err == nil {
		err = json.Unmarshal(described, &r.inputs)
	}
	if err == nil {
		r.orders, err = decodeOrders(orders)
	}
	return r, err
}

// History lists finished backtests for get_strategy. It stands apart from
// Service, which itself needs the strategies.
type History struct{ DB *store.DB }

// Runs implements strategy.History. It leaves out the runs that the call's as_of hides.
func (h History) Runs(ctx context.Context, call *verb.Call, strategyID string, limit int) (runs []strategy.Run, total int, err error) {
	const visible = ` FROM backtests WHERE strategy_id = $1 AND through <= $2`
	through := call.AsOf.Earlier("9999-12-31")
	briefs, err := store.Select[[]byte](ctx, h.DB, `SELECT brief`+visible+` ORDER BY run_id DESC LIMIT $3`, strategyID, through, limit)
	if err == nil {
		err = h.DB.QueryRow(ctx, `SELECT COUNT(*)`+visible, strategyID, through).Scan(&total)
	}
	runs = make([]strategy.Run, len(briefs))
	for i := 0; i < len(briefs) && err == nil; i++ {
		err = json.Unmarshal(briefs[i], &runs[i])
	}
	if err != nil {
		return nil, 0, fmt.Errorf("select backtests: %w", err)
	}
	return runs, total, nil
}
