package run

import (
	"context"
	"fmt"
	"time"

	"assay/internal/platform/store"
	"assay/internal/platform/verb"
)

// Delegate makes this process leave some kinds of run to workers. Call it before serving.
func (s *Service) Delegate(kinds ...string) {
	for _, kind := range kinds {
		if s.kinds[kind] == nil {
			panic("there is no kind of run " + kind)
		}
		s.delegated[kind] = true
	}
}

// delegate is Start for a run that waits for a worker.
func delegate[In, Out any](ctx context.Context, call *verb.Call, s *Service, job *Job, request Request[In], reply func(Run) (Out, error)) (Out, error) {
	out, err := verb.CommitEarly(ctx, call, func(tx *store.Tx) (none Out, err error) {
		count, err := store.Get[int](ctx, tx, `SELECT COUNT(*) FROM runs WHERE kind = $1 AND org = $2 AND attempt = 0 AND finished_at = 0`, job.kind, call.Org)
		if err == nil && count >= MaxWaiting {
			err = overloaded("%d runs of this kind wait for a worker, which is the limit; try again when some have ended.", MaxWaiting)
		}
		if err == nil {
			err = request.record(ctx, tx, s, job, 0, false)
		}
		if err != nil {
			return none, err
		}
		return replyFrom(ctx, tx, job, reply)
	})
	if err != nil {
		return out, err
	}
	run, err := s.follow(ctx, call, job.ID, request.Wait)
	if err != nil {
		return out, err
	}
	return reply(run)
}

// waiting is the oldest run of an organisation and kind that no worker has taken.
type waiting struct{ ID, Org, Kind string }

// claim takes waiting runs while there is room. The first are those of the
// organisations that have fewest at work, in all processes together.
func (s *Service) claim(ctx context.Context) error {
	for {
		runs, err := store.Select[waiting](ctx, s.db, `SELECT id, org, kind
			FROM (SELECT MIN(id) AS id, org, kind FROM runs WHERE attempt = 0 AND finished_at = 0 GROUP BY kind, org) oldest
			ORDER BY (SELECT COUNT(*) FROM runs WHERE org = oldest.org AND kind = oldest.kind AND finished_at = 0 AND attempt > 0), id`)
		if err != nil {
			return fmt.Errorf("find waiting runs: %w", err)
		}
		if found, err := s.claimFirst(ctx, runs); err != nil || !found {
			return err
		}
	}
}

// claimFirst tries for the first run that there is room for, and reports whether there was one.
func (s *Service) claimFirst(ctx context.Context, runs []waiting) (bool, error) {
	for _, run := range runs {
		if s.slots[run.Kind] == nil {
			continue
		}
		fits, busy := s.slots[run.Kind].room(run.Org)
		if !fits {
			continue
		}
		// A worker with less to do gets there first.
		time.Sleep(time.Duration(busy) * s.timing.Heartbeat / 200)
		changed, err := s.db.Exec(ctx, `UPDATE runs SET attempt = 1, lease_until = $3 WHERE `+held, run.ID, 0, store.At(s.now().Add(s.timing.Lease)))
		if err == nil && changed > 0 {
			err = s.takeUp(ctx, run.ID, 1)
		}
		return true, err
	}
	return false, nil
}
