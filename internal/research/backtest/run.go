package backtest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"assay/internal/engine/metrics"
	"assay/internal/engine/sweep"
	"assay/internal/platform/access"
	"assay/internal/platform/dataset"
	"assay/internal/platform/fault"
	"assay/internal/platform/quota"
	"assay/internal/platform/run"
	"assay/internal/platform/store"
	"assay/internal/platform/verb"
	"assay/internal/research/backtest/figure"
	"assay/internal/research/market"
	"assay/internal/research/strategy"
	"assay/internal/research/strategy/spec"
)

// unnamed is the name under which a spec that has none is stored when it is run directly.
const unnamed = "unnamed"

// subject is the arguments that say what to run, and over which days.
type subject struct {
	StrategyID string          `json:"strategy_id" max:"400" doc:"Or its name."`
	Version    int             `json:"version" min:"1" max:"1000000000" doc:"Default: the newest."`
	Spec       json.RawMessage `json:"spec" doc:"In place of strategy_id: a spec as for propose_strategy, stored too."`
	Start      verb.Day        `json:"start" doc:"First day traded, YYYY-MM-DD. Earlier bars only warm up."`
	End        verb.Day        `json:"end" doc:"Last day traded."`
}

type runInput struct {
	subject
	Params json.RawMessage `json:"params" doc:"Other values for its params, such as a sweep's best."`
	run.Wait
}

// Result is a finished backtest, as get_run shows it too.
type Result struct {
	strategy.Ref
	Findings
	// EquityCurve has at most 100 points, among them the extremes and the deepest fall.
	EquityCurve []Point  `json:"equity_curve"`
	Datasets    Datasets `json:"datasets"`
}

// Datasets holds the ids under which get_dataset serves a run's rows.
type Datasets struct {
	Equity    string `json:"equity"`
	Orders    string `json:"orders"`
	Positions string `json:"positions"`
}

// Reply is the reply of backtest_run. It has a Result once the run has
// succeeded, and an Error if it has failed.
type Reply struct {
	Standing
	*Result
}

// Standing is where a run stands when its call returns.
type Standing struct {
	RunID string          `json:"run_id"`
	State run.State       `json:"state"`
	Error json.RawMessage `json:"error,omitempty"`
}

// standing describes a run, and reads its result if it has one.
func standing(r run.Run, result any) (_ Standing, err error) {
	if r.Result != nil {
		err = json.Unmarshal(r.Result, result)
	}
	return Standing{RunID: r.ID, State: r.State, Error: r.Error}, err
}

// job is all that a run needs, in a form that another process can take over.
type job struct {
	Spec json.RawMessage `json:"spec"`
	// Strategy is filled in by the run's first commit where the spec came with the call.
	Strategy strategy.Ref `json:"strategy"`
	Period   period       `json:"period"`
	// Inputs is nil where the run must fetch some of them first.
	Inputs *inputs `json:"inputs"`

	// content is Spec as parsed, in the process that took the call.
	content *spec.Spec
}

func (s *Service) runVerb() verb.Verb {
	return verb.New(verb.Spec{
		Name:  "backtest_run",
		Title: "Run a backtest",
		Summary: "Backtest a strategy after costs, fetching any bars not stored. Returns metrics beside the benchmark's, an equity curve, " +
			"and an attestation: pass on its warnings with the figures. get_artifact has the report and orders.",
		Tier:       verb.Research,
		Permission: access.Write,
		Writes:     true,
		Fetches:    true,
	}, s.start)
}

func (s *Service) start(ctx context.Context, call *verb.Call, in runInput) (Reply, error) {
	j, err := s.plan(ctx, call, in.subject, in.Params)
	if err != nil {
		return Reply{}, err
	}
	request := run.Request[*job]{Input: j, Subject: j.content.Name, Wait: in.Wait, Prepare: j.saveSpec(call)}
	return run.Start(ctx, call, s.kind, request, func(r run.Run) (reply Reply, err error) {
		reply.Standing, err = standing(r, &reply.Result)
		return reply, err
	})
}

// saveSpec returns the write that stores a spec that came with the call or was changed by it, or nil.
func (j *job) saveSpec(call *verb.Call) func(context.Context, *store.Tx) error {
	if j.Strategy.StrategyID != "" {
		return nil
	}
	return func(ctx context.Context, tx *store.Tx) (err error) {
		j.Strategy, _, err = strategy.Save(ctx, tx, call.Workspace, j.content, call.Now)
		return err
	}
}

// spec returns the job's spec, which a process that takes the job over must read again.
func (j *job) spec() (*spec.Spec, error) {
	if j.content != nil {
		return j.content, nil
	}
	return spec.Load(j.Spec)
}

// plan refuses all that can be refused before any bars are read, and fixes the series that the run will use if all are stored.
func (s *Service) plan(ctx context.Context, call *verb.Call, in subject, params json.RawMessage) (*job, error) {
	var faults fault.List
	id := strings.TrimSpace(in.StrategyID)
	switch {
	case id == "" && in.Spec == nil:
		faults.Add("strategy_id", "There is nothing to run.", "Give the strategy_id from propose_strategy, or a spec.")
	case in.Spec != nil && (id != "" || in.Version != 0):
		faults.Add("spec", "A spec comes in place of strategy_id and version.", "Give one or the other.")
	}
	if in.End.Hides(in.Start) {
		faults.Add("start", fmt.Sprintf("%s is after the end, %s.", in.Start, in.End), "Swap them.")
	} else if call.AsOf.Hides(in.Start) {
		faults.Add("start", fmt.Sprintf("%s is after %s, the as_of in force.", in.Start, call.AsOf), "Choose an earlier start.")
	}
	if err := faults.Err("invalid_arguments"); err != nil {
		return nil, err
	}

	j := &job{Period: period{Start: in.Start, End: in.End, AsOf: call.AsOf}}
	if in.Spec != nil {
		content, err := s.parts.Strategies.Parse(ctx, call, in.Spec, unnamed)
		if err != nil {
			return nil, err
		}
		j.content, j.Spec = content, content.Canonical()
	} else {
		stored, err := s.parts.Strategies.Find(ctx, call.Workspace, id, in.Version)
		if err != nil {
			return nil, err
		}
		j.content, j.Spec, j.Strategy = stored.Spec, stored.Canonical, stored.Ref
	}
	if params != nil {
		content, err := j.content.With(params)
		if err != nil {
			return nil, err
		}
		j.content, j.Spec, j.Strategy = content, content.Canonical(), strategy.Ref{}
	}
	// The size of a result is not known yet, so a run needs only some room to be left.
	err := s.parts.Quotas.Check(ctx, s.parts.DB, call, quota.StoredBytes, 1)
	if err != nil {
		return nil, err
	}
	if j.Inputs, err = s.resolve(ctx, call, j, s.parts.Market.Stored); errors.Is(err, market.ErrFetchDue) {
		return j, nil
	}
	return j, err
}

func (s *Service) work(ctx context.Context, running *run.Job, j *job) (run.Outcome, error) {
	call := running.Call
	ready, err := s.supplied(ctx, running, j)
	if err != nil {
		return run.Outcome{}, err
	}
	out, err := s.compute(ctx, call.Org, ready.content, ready.Inputs, j.Period, s.keep)
	if err != nil {
		return run.Outcome{}, err
	}
	cell := sweep.Cell{Summary: metrics.Summary{Sharpe: figure.OrNaN(out.Metrics.Sharpe)}}
	entry, err := s.tried(ctx, call, ready.Inputs, &out.strategy, &out.Scope, nil, []sweep.Cell{cell})
	if err != nil {
		return run.Outcome{}, err
	}
	result := &Result{Findings: out.Findings, EquityCurve: out.curve, Datasets: Datasets{
		Equity:    dataset.ID(equityKind, running.ID),
		Orders:    dataset.ID(ordersKind, running.ID),
		Positions: dataset.ID(positionsKind, running.ID),
	}}
	return run.Outcome{
		Result: result, Through: out.through(), DatasetID: result.Datasets.Orders,
		Save: func(ctx context.Context, tx *store.Tx) error {
			trials, err := entry.Record(ctx, tx, call.AsOf)
			if err != nil {
				return err
			}
			result.Ref, result.Attestation = j.Strategy, out.Attestation.Counting(&out.Metrics.Metrics, trials)
			return insert(ctx, tx, running, j, ready.Inputs, out, result.Attestation.Verdict)
		},
	}, nil
}
