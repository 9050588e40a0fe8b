package run

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"assay/internal/platform/fault"
	"assay/internal/platform/store"
	"assay/internal/platform/verb"
)

// Reasons for which work is stopped.
var (
	errStopping = fault.Unavailable("mcp_not_running", "The server is stopping; try again shortly.")
	errNotOurs  = errors.New("the run was cancelled or taken over")
	errTimeout  = errors.New("the run took too long")
)

// attempt is one try at a run's work, in this process.
type attempt struct {
	job    *Job
	number int
	cancel context.CancelCauseFunc
	// The outcome and the error are set when ended closes.
	ended   chan struct{}
	outcome Outcome
	err     error
}

// abandoned reports whether ended work was stopped for a reason that is not the run's own outcome.
func (a *attempt) abandoned() bool {
	return errors.Is(a.err, errStopping) || errors.Is(a.err, errNotOurs)
}

// Passing reports whether work failed only because the database or the blob storage
// is out of reach. Such a run is tried again, so its inputs must be left in place.
func Passing(err error) bool {
	code := fault.Code(store.Outage(err))
	return code == "storage_unavailable" || code == "database_unavailable" || code == "disk_full"
}

// launch starts work in the background, as soon as a slot is free. The caller has entered.
func (s *Service) launch(job *Job, number int, work func(context.Context) (Outcome, error)) (*attempt, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.attempts) >= 2*MaxPending || len(s.attempts) >= MaxPending && s.pending(job.Call.Org) >= MaxPending {
		return nil, overloaded("This process holds as many unfinished runs as it may, %d for one organisation; try again shortly.", MaxPending)
	}
	turn := s.slots[job.kind].ask(job.Call.Org)
	ctx, cancel := context.WithCancelCause(s.life)
	a := &attempt{job: job, number: number, cancel: cancel, ended: make(chan struct{})}
	s.attempts[job.ID], job.attempt = a, number
	s.working.Go(func() {
		defer close(a.ended)
		defer cancel(nil)
		a.outcome, a.err = s.work(ctx, job, turn, work)
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.attempts[job.ID] == a {
			delete(s.attempts, job.ID)
		}
	})
	return a, nil
}

// holding returns this process's attempt at a run, or nil.
func (s *Service) holding(id string) *attempt {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.attempts[id]
}

// pending counts an organisation's attempts. The caller holds the lock.
func (s *Service) pending(org string) (count int) {
	for _, a := range s.attempts {
		if a.job.Call.Org == org {
			count++
		}
	}
	return count
}

func (s *Service) work(ctx context.Context, job *Job, turn *turn, work func(context.Context) (Outcome, error)) (outcome Outcome, err error) {
	defer func() {
		turn.end()
		select {
		case s.freed <- struct{}{}:
		default:
		}
	}()
	select {
	case <-turn.begun:
	case <-ctx.Done():
		return outcome, context.Cause(ctx)
	}
	job.started.Store(true)
	if s.Tracer != nil {
		var end func(error)
		ctx, end = s.Tracer.Attempt(ctx, job.origin, job.kind, job)
		defer func() { end(err) }()
	}
	ctx, cancel := context.WithTimeoutCause(ctx, s.timing.Timeout, errTimeout)
	defer cancel()
	return contain(ctx, work)
}

// contain runs work, and returns its panic or the reason for which it was stopped as its error.
func contain(ctx context.Context, work func(context.Context) (Outcome, error)) (outcome Outcome, err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("panic: %v\n%s", r, debug.Stack())
		} else if err != nil && ctx.Err() != nil {
			err = context.Cause(ctx)
		}
		err = store.Outage(err)
	}()
	return work(ctx)
}

// supervise renews a recorded attempt's lease until it ends, then stores its
// outcome. The channel closes when there is nothing more to store.
func (s *Service) supervise(a *attempt) <-chan struct{} {
	stored := make(chan struct{})
	s.working.Go(func() {
		defer close(stored)
		ctx := context.WithoutCancel(s.life)
		tick := time.NewTicker(s.timing.Heartbeat)
		defer tick.Stop()
		for {
			select {
			case <-tick.C:
				s.logged(a, "renew a run's lease", s.renew(ctx, a))
			case <-a.ended:
				// If this fails the lease lapses, and a worker runs it again.
				s.logged(a, "store a run's outcome", s.settle(ctx, a))
				return
			}
		}
	})
	return stored
}

func (s *Service) logged(a *attempt, doing string, err error) {
	if err != nil {
		s.log.Error("could not "+doing, "run_id", a.job.ID, "error", fault.Cause(err))
	}
}

// held is the condition under which an attempt may change its run, given as $1 and $2.
const held = `id = $1 AND attempt = $2 AND finished_at = 0`

func (s *Service) renew(ctx context.Context, a *attempt) error {
	state, progress := a.job.status()
	return s.db.Write(ctx, func(tx *store.Tx) error {
		changed, err := tx.Exec(ctx, `UPDATE runs SET lease_until = $3, state = $4, done = $5, total = $6 WHERE `+held,
			a.job.ID, a.number, store.At(s.now().Add(s.timing.Lease)), state, progress.Done, progress.Total)
		if err != nil {
			return err
		}
		if changed == 0 {
			a.cancel(errNotOurs)
			return nil
		}
		return addEvent(ctx, tx, a.job.ID, s.now())
	})
}

func (s *Service) settle(ctx context.Context, a *attempt) error {
	if a.abandoned() {
		_, err := s.db.Exec(ctx, `UPDATE runs SET lease_until = 0 WHERE `+held, a.job.ID, a.number)
		return err
	}
	if now := s.now(); Passing(a.err) && now.Sub(a.job.Call.Now) < s.timing.Timeout {
		// The lease is left to lapse, which is the pause before the next try. That will be counted as a crash, and is none.
		_, err := s.db.Exec(ctx, `UPDATE runs SET state = $3, crashes = crashes - 1, lease_until = $4 WHERE `+held,
			a.job.ID, a.number, Queued, store.At(now.Add(s.timing.Lease/2)))
		return errors.Join(a.err, err)
	}
	finish := func(tx *store.Tx) error { return s.finish(ctx, tx, a) }
	err := s.db.Write(ctx, finish)
	if err != nil && a.err == nil && fault.From(err).Status != 503 {
		// Saving was refused, by a quota for one, and would be again.
		a.err = err
		return s.db.Write(ctx, finish)
	}
	return err
}

// finish stores an ended attempt's outcome, unless the run is no longer the attempt's.
func (s *Service) finish(ctx context.Context, tx *store.Tx, a *attempt) error {
	_, progress := a.job.status()
	state, failure := Succeeded, a.err
	switch {
	case a.err == nil:
		progress.Total = max(progress.Total, 1)
		progress.Done = progress.Total
	case errors.Is(a.err, errTimeout):
		state, failure = TimedOut, fault.New(504, "run_timeout", "The run was stopped after %s (ASSAY_RUN_TIMEOUT); make it smaller.", s.timing.Timeout)
	default:
		if state = Failed; fault.From(a.err).HidesFailure() {
			s.logged(a, "finish a run", a.err)
		}
	}
	changed, err := tx.Exec(ctx, `UPDATE runs SET state = $3, done = $4, total = $5, finished_at = $6, input = NULL, caller = NULL WHERE `+held,
		a.job.ID, a.number, state, progress.Done, progress.Total, store.At(s.now()))
	if err != nil || changed == 0 {
		return err
	}
	if failure != nil {
		err = saveError(ctx, tx, a.job.ID, verb.DayOf(s.now().UTC()), failure)
	} else {
		err = saveOutcome(ctx, tx, a.job.ID, a.outcome)
	}
	if err != nil {
		return err
	}
	return addEvent(ctx, tx, a.job.ID, s.now())
}

// saveError keeps a failure, which may quote any history that the run could see.
func saveError(ctx context.Context, tx *store.Tx, id string, today verb.Day, failure error) error {
	detail, err := verb.Marshal(fault.From(failure).Detail())
	if err == nil {
		_, err = tx.Exec(ctx, `UPDATE runs SET error = $1, through = CASE WHEN as_of = '' THEN $3 ELSE as_of END WHERE id = $2`, detail, id, today)
	}
	return err
}

func saveOutcome(ctx context.Context, tx *store.Tx, id string, outcome Outcome) error {
	if outcome.Save != nil {
		if err := outcome.Save(ctx, tx); err != nil {
			return err
		}
	}
	result, err := verb.Marshal(outcome.Result)
	if err == nil {
		_, err = tx.Exec(ctx, `UPDATE runs SET result = $1, through = $2, dataset_id = $3 WHERE id = $4`,
			result, outcome.Through, outcome.DatasetID, id)
	}
	return err
}
