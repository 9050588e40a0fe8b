package run

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"
	"time"

	"assay/internal/platform/fault"
	"assay/internal/platform/identity"
	"assay/internal/platform/store"
	"assay/internal/platform/verb"
)

// MaxCrashes is how often a run may die with its process before it is failed, so
// that one which exhausts memory cannot take down each process that starts.
const MaxCrashes = 3

// Work takes up runs that wait or whose lease has lapsed, and parts of other processes' runs, until ctx ends.
func (s *Service) Work(ctx context.Context) {
	var others sync.WaitGroup
	defer others.Wait()
	look := s.timing.Heartbeat
	if s.db.Postgres() {
		look /= 10
		others.Go(func() { s.repeat(ctx, look, nil, "help with a run", s.help) })
	}
	others.Go(func() { s.repeat(ctx, look, s.freed, "take up waiting runs", s.claim) })
	s.repeat(ctx, s.timing.Heartbeat, nil, "take up lapsed runs", s.rescue)
}

// repeat calls do after each period, and when woken. After a failure it waits for a heartbeat, which spares the log.
func (s *Service) repeat(ctx context.Context, period time.Duration, wake <-chan struct{}, doing string, do func(context.Context) error) {
	for wait := period; ; {
		select {
		case <-ctx.Done():
			return
		case <-time.After(wait):
		case <-wake:
		}
		wait = period
		if err := do(ctx); err != nil && ctx.Err() == nil {
			s.log.Error("could not "+doing, "error", fault.Cause(err))
			wait = s.timing.Heartbeat
		}
	}
}

type lapsed struct {
	ID, Org, Kind    string
	Attempt, Crashes int
	LeaseUntil       store.Time
}

// rescue takes up as many lapsed runs as there is room for, and leaves the rest to other workers or for later.
// It reads them all, or those without room could hide one that has it. Each process that died held at most twice MaxPending.
func (s *Service) rescue(ctx context.Context) error {
	runs, err := store.Select[lapsed](ctx, s.db, `SELECT id, org, kind, attempt, crashes, lease_until FROM runs
		WHERE finished_at = 0 AND attempt > 0 AND lease_until < $1 ORDER BY id`, store.At(s.now()))
	if err != nil {
		return fmt.Errorf("find lapsed runs: %w", err)
	}
	for _, run := range runs {
		// After a sleep this process's own leases have lapsed, though their work goes on.
		if s.kinds[run.Kind] == nil || s.holding(run.ID) != nil {
			continue
		}
		if fits, _ := s.slots[run.Kind].room(run.Org); !fits {
			continue
		}
		var ours bool
		err := s.db.Write(ctx, func(tx *store.Tx) (err error) {
			ours, err = s.reopen(ctx, tx, run)
			return err
		})
		if err == nil && ours {
			err = s.takeUp(ctx, run.ID, run.Attempt+1)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// reopen begins a lapsed run's next attempt, under a lease of its own. It reports
// false if another process has done so first, or the run has crashed too often.
func (s *Service) reopen(ctx context.Context, tx *store.Tx, run lapsed) (bool, error) {
	if run.LeaseUntil != 0 {
		run.Crashes++
	}
	changed, err := tx.Exec(ctx, `UPDATE runs SET attempt = attempt + 1, state = $4, done = 0, crashes = $5, lease_until = $6
		WHERE `+held+` AND lease_until = $3`, run.ID, run.Attempt, run.LeaseUntil, Queued, run.Crashes, store.At(s.now().Add(s.timing.Lease)))
	if err != nil || changed == 0 {
		return false, err
	}
	if run.Crashes > MaxCrashes {
		return false, s.finish(ctx, tx, &attempt{job: &Job{ID: run.ID}, number: run.Attempt + 1, err: fault.Invalid("run_crashed",
			"The process working on this run died %d times, perhaps for lack of memory; make the run smaller.", run.Crashes)})
	}
	return true, addEvent(ctx, tx, run.ID, s.now())
}

// takeUp launches a recorded attempt, unless it has been overtaken. It is handed back if ctx ends.
func (s *Service) takeUp(ctx context.Context, id string, number int) error {
	if err := s.enter(); err != nil {
		return err
	}
	defer s.working.Done()
	job := &Job{ID: id, Call: &verb.Call{}}
	call := job.Call
	var created store.Time
	var input, caller []byte
	var org identity.Org
	err := s.db.QueryRow(ctx, `SELECT org, workspace_id, caller, session_id, as_of, kind, r.created_at, input, trace, frozen, quotas
		FROM runs r JOIN organisations o ON o.name = r.org WHERE `+held, id, number).
		Scan(&call.Org, &call.Workspace, &caller, &call.Session, &call.AsOf, &job.kind, &created, &input, &job.origin, &org.Frozen, &org.Quotas)
	if store.IsNoRows(err) || err == nil && s.kinds[job.kind] == nil {
		return nil
	}
	if err == nil {
		err = json.Unmarshal(caller, &call.Caller)
	}
	if err != nil {
		return fmt.Errorf("read a queued run: %w", err)
	}
	call.Now, call.Caller.Frozen, call.Caller.Quotas, call.Caller.Generation = created.Time(), org.Frozen, org.Quotas, 0

	a, err := s.launch(job, number, func(ctx context.Context) (Outcome, error) { return s.kinds[job.kind](ctx, job, input) })
	if err != nil {
		return err
	}
	s.working.Go(func() {
		defer context.AfterFunc(ctx, func() { a.cancel(errStopping) })()
		<-a.ended
	})
	s.supervise(a)
	return nil
}
