package backtest

import (
	"context"

	"assay/internal/platform/access"
	"assay/internal/platform/verb"
)

// Rerun is the reply of verify_run.
type Rerun struct {
	RunID string `json:"run_id"`
	// ResultHash is what the run gives now, and StoredHash what it gave when it was made.
	ResultHash    string `json:"result_hash"`
	StoredHash    string `json:"stored_hash"`
	Matches       bool   `json:"matches"`
	EngineVersion string `json:"engine_version"`
}

func (s *Service) rerunVerb() verb.Verb {
	return verb.New(verb.Spec{
		Name:       "verify_run",
		Title:      "Recompute a backtest",
		Summary:    "Compute a finished backtest again from its stored spec and bars, and compare the result_hash. It stores nothing and is not a trial.",
		Permission: access.Verify,
	}, s.rerun)
}

func (s *Service) rerun(ctx context.Context, call *verb.Call, in runRef) (Rerun, error) {
	r, err := s.succeeded(ctx, call, in.RunID, runKind)
	if err != nil {
		return Rerun{}, err
	}
	// A rerun holds as much memory as a run, but takes none of their places.
	select {
	case s.rerunning <- struct{}{}:
		defer func() { <-s.rerunning }()
	case <-ctx.Done():
		return Rerun{}, ctx.Err()
	}
	a, err := s.recall(ctx, call, r)
	if err != nil {
		return Rerun{}, err
	}
	out, err := s.compute(ctx, call.Org, a.spec, &a.inputs, a.period, hashOnly)
	if err != nil {
		return Rerun{}, err
	}
	return Rerun{
		RunID: r.ID, ResultHash: out.ResultHash, StoredHash: a.result.ResultHash,
		Matches: out.ResultHash == a.result.ResultHash, EngineVersion: EngineVersion,
	}, nil
}
