package backtest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"

	"assay/internal/engine/metrics"
	"assay/internal/engine/simulate"
	"assay/internal/engine/sweep"
	"assay/internal/platform/access"
	"assay/internal/platform/run"
	"assay/internal/platform/store"
	"assay/internal/platform/verb"
	"assay/internal/research/backtest/attest"
	"assay/internal/research/internal/parallel"
	"assay/internal/research/strategy/spec"
	"assay/internal/research/trial"
)

// usualFolds is the number of folds when a walk-forward test is asked for without one.
const usualFolds = 5

type sweepInput struct {
	subject
	Grid        json.RawMessage `json:"grid" required:"true" doc:"Each param's list, or range with both ends: {\"fast\":[10,20],\"slow\":{\"from\":50,\"to\":200,\"step\":10}}."`
	Objective   string          `json:"objective" default:"sharpe" enum:"sharpe,sortino,calmar,total_return,annual_return,final_equity,max_drawdown"`
	WalkForward folds           `json:"walk_forward" doc:"Folds, such as 5, each chosen on earlier bars and tested on the next. Also gives pbo."`
	PBO         bool            `json:"pbo" doc:"Probability of backtest overfitting."`
	run.Wait
}

// folds is the argument walk_forward: a count, true for the usual one, or {"folds": count}.
type folds int

// JSONType names the type in schemas.
func (folds) JSONType() string { return "integer" }

// UnmarshalJSON implements json.Unmarshaler.
func (f *folds) UnmarshalJSON(text []byte) error {
	var (
		asked   bool
		members map[string]int
	)
	switch {
	case json.Unmarshal(text, (*int)(f)) == nil:
	case json.Unmarshal(text, &asked) == nil:
		if asked {
			*f = usualFolds
		}
	case json.Unmarshal(text, &members) == nil && len(members) == 0:
		*f = usualFolds
	case len(members) == 1 && members["folds"] != 0:
		*f = folds(members["folds"])
	default:
		return errors.New("it is not a number of folds")
	}
	return nil
}

// SweepReply is the reply of backtest_sweep. It has a SweepResult once the run has succeeded.
type SweepReply struct {
	Standing
	*SweepResult
}

// sweepJob is a job with what to vary.
type sweepJob struct {
	Job       *job            `json:"job"`
	Grid      json.RawMessage `json:"grid"`
	Objective sweep.Objective `json:"objective"`
	Folds     int             `json:"folds"`
	PBO       bool            `json:"pbo"`
}

func (s *Service) sweepVerb() verb.Verb {
	return verb.New(verb.Spec{
		Name:  "backtest_sweep",
		Title: "Sweep a strategy's parameters",
		Summary: "Backtest every combination of a strategy's params. Returns the best ten, a dataset of all, and how likely the best is luck: " +
			"pass overfitting on with the figures. Each counts as a trial against later results on these prices.",
		Tier:       verb.Research,
		Permission: access.Write,
		Writes:     true,
		Fetches:    true,
	}, s.startSweep)
}

func (s *Service) startSweep(ctx context.Context, call *verb.Call, in sweepInput) (SweepReply, error) {
	planned, err := s.plan(ctx, call, in.subject, nil)
	if err != nil {
		return SweepReply{}, err
	}
	j := &sweepJob{Job: planned, Grid: in.Grid, Objective: sweep.Objective(in.Objective), Folds: int(in.WalkForward), PBO: in.PBO}
	if err := s.check(ctx, call.Org, j); err != nil {
		return SweepReply{}, err
	}
	request := run.Request[*sweepJob]{Input: j, Subject: planned.content.Name, Wait: in.Wait, Prepare: planned.saveSpec(call)}
	return run.Start(ctx, call, s.sweeps, request, func(r run.Run) (reply SweepReply, err error) {
		reply.Standing, err = standing(r, &reply.SweepResult)
		return reply, err
	})
}

// check refuses a sweep that is too large or has a bad value, so that it makes no run.
// Of one whose bars are still to be fetched, only the grid can be checked.
func (s *Service) check(ctx context.Context, org string, j *sweepJob) error {
	if j.Job.Inputs == nil {
		_, err := j.Job.content.Grid(j.Grid)
		return err
	}
	input, options, err := s.setUp(ctx, org, j, j.Job.content)
	if err != nil {
		return err
	}
	return sweep.Check(ctx, input, options)
}

// setUp turns a job into what the engine takes.
func (s *Service) setUp(ctx context.Context, org string, j *sweepJob, content *spec.Spec) (input simulate.Input, options sweep.Options, err error) {
	options = sweep.Options{Objective: j.Objective, Folds: j.Folds, Overfitting: j.PBO}
	if options.Grid, err = content.Grid(j.Grid); err != nil {
		return input, options, err
	}
	needs, err := content.Needs()
	if err == nil {
		_, input, err = s.load(ctx, org, content, j.Job.Inputs, j.Job.Period, needs)
	}
	return input, options, err
}

func (s *Service) workSweep(ctx context.Context, running *run.Job, asked *sweepJob) (run.Outcome, error) {
	ready, err := s.supplied(ctx, running, asked.Job)
	if err != nil {
		return run.Outcome{}, err
	}
	call, content, j := running.Call, ready.content, *asked
	j.Job = ready
	input, options, err := s.setUp(ctx, call.Org, &j, content)
	if err != nil {
		return run.Outcome{}, err
	}
	total := int64(options.Grid.Cells())
	running.Report(0, total)
	options.Progress = func(done int) { running.Report(int64(done), total) }
	swept, err := s.runSweep(ctx, running, &j, input, options)
	if err != nil {
		return run.Outcome{}, err
	}

	found, err := newCells(options.Grid, swept, content.Execution.Cash, j.Job.Inputs.currency())
	if err != nil {
		return run.Outcome{}, err
	}
	result := newSweepResult(running.ID, newScope(j.Job.Inputs, j.Job.Period, swept.Dates), &j, found, swept)
	var (
		kept  []part
		entry *trial.Entry
		best  metrics.Metrics
	)
	tasks := []func() error{
		func() (err error) {
			if kept, err = s.keep(ctx, call.Org, found.encoded); err == nil && len(swept.Best) > 0 {
				best, err = measure(ctx, input, options.Grid.Params(swept.Best[0]))
			}
			return err
		},
		func() (err error) {
			entry, err = s.tried(ctx, call, j.Job.Inputs, &input.Strategy, &result.Scope, options.Grid, swept.Cells)
			return err
		},
	}
	if err := parallel.Each(ctx, len(tasks), func(i int) error { return tasks[i]() }); err != nil {
		return run.Outcome{}, err
	}
	if err := result.seal(content, j.Job.Inputs, kept[0].hash, j.Objective); err != nil {
		return run.Outcome{}, err
	}
	return run.Outcome{
		Result: result, Through: result.through(), DatasetID: result.DatasetID,
		Save: func(ctx context.Context, tx *store.Tx) error {
			trials, err := entry.Record(ctx, tx, call.AsOf)
			if err != nil {
				return err
			}
			check, o := attest.Overfitting(&best, trials), &result.Overfitting
			result.Ref, o.Status, o.Message, o.Trials, o.DeflatedSharpe = asked.Job.Strategy, check.Status, check.Message, trials.Count, check.Value
			if _, err := tx.Exec(ctx, `INSERT INTO sweeps (run_id, org, bytes, cells_hash, cells, facts_hash) VALUES ($1, $2, $3, $4, $5, $6)`,
				running.ID, call.Org, kept[0].size, kept[0].hash, kept[0].inline, ready.Inputs.Facts.Stored()); err != nil {
				return fmt.Errorf("insert sweep: %w", err)
			}
			return nil
		},
	}, nil
}

// runSweep runs every cell. Other workers may take parts of a large sweep, which changes no bit of the result.
func (s *Service) runSweep(ctx context.Context, running *run.Job, j *sweepJob, input simulate.Input, options sweep.Options) (*sweep.Result, error) {
	if !s.parts.Runs.CanShare() {
		return sweep.Run(ctx, input, options)
	}
	open, err := sweep.Open(ctx, input, options)
	if err != nil {
		return nil, err
	}
	defer open.Close()
	shared := *j
	shared.Job = &job{Spec: j.Job.content.Canonical(), Period: j.Job.Period, Inputs: j.Job.Inputs}
	if err := s.parts.Runs.Share(ctx, running, shared, open); err != nil {
		return nil, err
	}
	return open.Finish(ctx)
}

// HelpSweeps lets this process take parts of the sweeps that others hold.
func (s *Service) HelpSweeps() {
	s.parts.Runs.Help(sweepKind, func(ctx context.Context, org string, shared []byte) (run.Divisible, error) {
		var j sweepJob
		if err := json.Unmarshal(shared, &j); err != nil {
			return nil, fmt.Errorf("read a shared sweep: %w", err)
		}
		content, err := j.Job.spec()
		if err != nil {
			return nil, err
		}
		input, options, err := s.setUp(ctx, org, &j, content)
		if err != nil {
			return nil, err
		}
		return sweep.Open(ctx, input, options)
	})
}

// measure runs one cell again for all of its metrics, since deflating a Sharpe
// ratio takes the skewness and kurtosis that a sweep does not keep.
func measure(ctx context.Context, input simulate.Input, params map[string]float64) (metrics.Metrics, error) {
	input.Strategy.Params = maps.Clone(input.Strategy.Params)
	maps.Copy(input.Strategy.Params, params)
	result, err := simulate.Run(ctx, input)
	if err != nil {
		return metrics.Metrics{}, err
	}
	defer result.Release()
	report, err := result.Measure(ctx)
	return report.Metrics, err
}
