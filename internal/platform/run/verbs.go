package run

import (
	"context"
	"fmt"

	"assay/internal/platform/access"
	"assay/internal/platform/dataset"
	"assay/internal/platform/store"
	"assay/internal/platform/verb"
)

// recentRuns is how many runs session_context shows.
const recentRuns = 5

// Verbs returns the verbs about runs of any kind.
func (s *Service) Verbs() []verb.Verb {
	return []verb.Verb{
		verb.New(verb.Spec{
			Name: "get_run", Title: "Read a run", Tier: verb.Research,
			Summary:    "Read a run's state, progress, and result or error. With limit or cursor, a page of its rows in place of the result.",
			Permission: access.Read,
		}, s.get),
		s.subscribeVerb(),
		verb.New(verb.Spec{
			Name: "cancel_run", Title: "Cancel a run", Tier: verb.Research,
			Summary:    "Stop a run that has not ended. One that has is returned as it stands.",
			Permission: access.Write, Writes: true, AllowedWhenFrozen: true, Urgent: true, Idempotent: true,
		}, s.cancel),
		verb.New(verb.Spec{
			Name: "list_runs", Title: "List runs", Tier: verb.ResearchAdmin,
			Summary:    "List the workspace's runs, newest first.",
			Permission: access.Read,
		}, s.list),
	}
}

type runInput struct {
	RunID string `json:"run_id" required:"true" max:"200"`
}

type getInput struct {
	runInput
	verb.Page
}

type getOutput struct {
	Run
	*dataset.Rows
}

func (s *Service) get(ctx context.Context, call *verb.Call, in getInput) (out getOutput, err error) {
	if out.Run, err = s.Get(ctx, call, in.RunID); err != nil || in.Page == (verb.Page{}) || out.DatasetID == "" {
		return out, err
	}
	table, err := s.datasets.Open(ctx, call, out.DatasetID)
	if err != nil {
		return out, err
	}
	rows, err := table.Page(in.Page, verb.PageBytes)
	out.Rows, out.Result = &rows, nil
	return out, err
}

// cancel ends the run at once. Another process that works on it learns so at its next heartbeat.
func (s *Service) cancel(ctx context.Context, call *verb.Call, in runInput) (Summary, error) {
	out, err := verb.Commit(ctx, call, func(tx *store.Tx) (Summary, error) {
		if err := s.markCancelled(ctx, tx, call.Workspace, in.RunID); err != nil {
			return Summary{}, err
		}
		run, err := s.visible(ctx, tx, call, in.RunID)
		return run.Summary, err
	})
	if a := s.holding(in.RunID); a != nil && err == nil {
		a.cancel(errNotOurs)
	}
	return out, err
}

// abort cancels the run of one of this process's attempts.
func (s *Service) abort(ctx context.Context, a *attempt) error {
	defer a.cancel(errNotOurs)
	return s.db.Write(ctx, func(tx *store.Tx) error { return s.markCancelled(ctx, tx, a.job.Call.Workspace, a.job.ID) })
}

func (s *Service) markCancelled(ctx context.Context, tx *store.Tx, workspace, id string) error {
	changed, err := tx.Exec(ctx, `UPDATE runs SET state = $1, finished_at = $2, input = NULL, caller = NULL
		WHERE id = $3 AND workspace_id = $4 AND finished_at = 0`, Cancelled, store.At(s.now()), id, workspace)
	if err != nil || changed == 0 {
		return err
	}
	return addEvent(ctx, tx, id, s.now())
}

type listInput struct {
	State string `json:"state" enum:"queued,running,succeeded,failed,timeout,cancelled"`
	Kind  string `json:"kind" max:"200" doc:"Such as backtest."`
	verb.Page
}

type runList struct {
	Runs       []Summary `json:"runs"`
	NextCursor *string   `json:"next_cursor"`
}

func (s *Service) list(ctx context.Context, call *verb.Call, in listInput) (out runList, err error) {
	if err := in.CheckID("run"); err != nil {
		return out, err
	}
	size := in.Size(50)
	args, hidden := store.Args{call.Workspace, in.Before(), in.State, in.Kind, size + 1}, []any{""}
	for kind, scopes := range s.scopes {
		if !call.Caller.Has(scopes[0]) {
			hidden = append(hidden, kind)
		}
	}
	query := `SELECT ` + summaryColumns + ` FROM runs WHERE workspace_id = $1 AND id < $2 AND $3 IN ('', state) AND $4 IN ('', kind)
		AND kind NOT IN ` + args.List(hidden...) + ` ORDER BY id DESC LIMIT $5`
	runs, err := store.Select[Summary](ctx, s.db, query, args...)
	if err != nil {
		return out, fmt.Errorf("list runs: %w", err)
	}
	out.Runs, out.NextCursor = verb.Cut(in.Page, runs, size, func(run Summary) string { return run.ID })
	return out, nil
}

// Describe is the session.Part that lists the caller's recent runs.
func (s *Service) Describe(ctx context.Context, call *verb.Call) (map[string]any, error) {
	runs, err := store.Select[Summary](ctx, s.db, `SELECT `+summaryColumns+` FROM runs
		WHERE workspace_id = $1 AND owner = $2 ORDER BY id DESC LIMIT $3`, call.Workspace, call.Caller.Owner(), recentRuns)
	return map[string]any{"recent_runs": runs}, err
}
