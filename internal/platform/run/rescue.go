package run

import (
	"context"
	"fmt"
	"time"

	"assay/internal/platform/access"
	"assay/internal/platform/fault"
	"assay/internal/platform/identity"
	"assay/internal/platform/store"
	"assay/internal/platform/verb"
)

// MaxCrashes is how often a run may die with its process before it is failed, so
// that one which exhausts memory cannot take down each process that starts.
const MaxCrashes = 3

// Work takes up runs whose lease has lapsed, in any process, until ctx ends.
func (s *Service) Work(ctx context.Context) {
	jobs := &queue{service: s}
	defer jobs.stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(s.timing.Heartbeat):
		}
		if err := s.rescue(ctx, jobs); err != nil && ctx.Err() == nil {
			s.log.Error("could not queue lapsed runs", "error", fault.Cause(err))
		}
	}
}

type lapsed struct {
	ID, Kind         string
	Attempt, Crashes int
	LeaseUntil       store.Time
}

func (s *Service) rescue(ctx context.Context, jobs *queue) error {
	runs, err := store.Select[lapsed](ctx, s.db, `SELECT id, kind, attempt, crashes, lease_until FROM runs
		WHERE finished_at = 0 AND lease_until < $1 LIMIT $2`, store.At(s.now()), MaxPending)
	if err != nil {
		return fmt.Errorf("find lapsed runs: %w", err)
	}
	for _, run := range runs {
		// After a sleep this process's own leases have lapsed, though their work goes on.
		if s.kinds[run.Kind] == nil || s.holding(run.ID) != nil {
			continue
		}
		if err := jobs.start(ctx); err != nil {
			return err
		}
		if err := s.db.Write(ctx, func(tx *store.Tx) error { return s.requeue(ctx, tx, jobs, run) }); err != nil {
			return err
		}
	}
	return nil
}

// requeue opens a new attempt under a lease of its own, so that a job which is lost is queued again too.
func (s *Service) requeue(ctx context.Context, tx *store.Tx, jobs *queue, run lapsed) error {
	if run.LeaseUntil != 0 {
		run.Crashes++
	}
	changed, err := tx.Exec(ctx, `UPDATE runs SET attempt = attempt + 1, state = $4, done = 0, crashes = $5, lease_until = $6
		WHERE `+held+` AND lease_until = $3`, run.ID, run.Attempt, run.LeaseUntil, Queued, run.Crashes, store.At(s.now().Add(s.timing.Lease)))
	if err != nil || changed == 0 {
		return err
	}
	if run.Crashes > MaxCrashes {
		return s.finish(ctx, tx, &attempt{job: &Job{ID: run.ID}, number: run.Attempt + 1, err: fault.Invalid("run_crashed",
			"The process working on this run died %d times, perhaps for lack of memory; make the run smaller.", run.Crashes)})
	}
	if err := addEvent(ctx, tx, run.ID, s.now()); err != nil {
		return err
	}
	return jobs.add(ctx, tx, resumeArgs{RunID: run.ID, Attempt: run.Attempt + 1})
}

// resume works on a queued attempt until it ends or ctx does. One that has been overtaken is dropped.
func (s *Service) resume(ctx context.Context, args resumeArgs) error {
	if err := s.enter(); err != nil {
		return err
	}
	defer s.working.Done()
	call := &verb.Call{}
	var owner, kind string
	var created store.Time
	var input []byte
	var org identity.Org
	err := s.db.QueryRow(ctx, `SELECT org, workspace_id, owner, session_id, as_of, kind, r.created_at, input, frozen, quotas
		FROM runs r JOIN organisations o ON o.name = r.org WHERE `+held, args.RunID, args.Attempt).
		Scan(&call.Org, &call.Workspace, &owner, &call.Session, &call.AsOf, &kind, &created, &input, &org.Frozen, &org.Quotas)
	if store.IsNoRows(err) || err == nil && s.kinds[kind] == nil {
		return nil
	}
	if err != nil {
		return fmt.Errorf("read a queued run: %w", err)
	}
	call.Caller, call.Now = access.OwnedBy(call.Org, owner), created.Time()
	call.Caller.Frozen, call.Caller.Quotas = org.Frozen, org.Quotas

	job := &Job{ID: args.RunID, Call: call, kind: kind}
	a, err := s.launch(job, args.Attempt, func(ctx context.Context) (Outcome, error) { return s.kinds[kind](ctx, job, input) })
	if err != nil {
		return err
	}
	defer context.AfterFunc(ctx, func() { a.cancel(errStopping) })()
	<-s.supervise(a)
	return nil
}
