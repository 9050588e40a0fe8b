package run

import (
	"context"
	"time"

	"assay/internal/platform/fault"
	"assay/internal/platform/store"
	"assay/internal/platform/verb"
)

// Await returns a run of this kind that the caller started, once it has ended or the wait is over.
func (k *Kind[In]) Await(ctx context.Context, call *verb.Call, id string, wait Wait) (Run, error) {
	s := k.service
	own, err := store.Get[bool](ctx, s.db, `SELECT EXISTS (SELECT 1 FROM runs WHERE id = $1 AND workspace_id = $2 AND kind = $3 AND owner = $4)`,
		id, call.Workspace, k.name, call.Caller.Owner())
	if err == nil && !own {
		err = fault.NotFound("You have started no %s run %s in this workspace.", k.name, fault.Quote(id)).At("run_id")
	}
	if err != nil {
		return Run{}, err
	}
	return s.follow(ctx, call, id, wait)
}

// follow passes on the progress of a run that any process may hold, until it has ended or the wait is over.
func (s *Service) follow(ctx context.Context, call *verb.Call, id string, wait Wait) (Run, error) {
	patience := time.After(wait.duration())
	for pause := progressEvery / 20; ; pause = min(pause*3/2, progressEvery) {
		run, err := s.Get(ctx, call, id)
		if err != nil || run.State.Final() {
			return run, err
		}
		call.Progress(run.Done, run.Total, string(run.State))
		select {
		case <-patience:
			return run, nil
		case <-s.life.Done():
			return run, nil
		case <-ctx.Done():
			return run, ctx.Err()
		case <-time.After(pause):
		}
	}
}
