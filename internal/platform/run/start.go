package run

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"assay/internal/platform/fault"
	"assay/internal/platform/quota"
	"assay/internal/platform/store"
	"assay/internal/platform/verb"
)

// progressEvery is how often a waiting caller is told of progress.
const progressEvery = 200 * time.Millisecond

// Wait is the argument of a verb that starts a run. Embed it in the verb's input.
type Wait struct {
	WaitS float64 `json:"wait_s" min:"0" max:"120" default:"45" doc:"Seconds to wait. After that the reply has a run_id for get_run."`
}

func (w Wait) duration() time.Duration { return time.Duration(w.WaitS * float64(time.Second)) }

// Request describes a run to start.
type Request[In any] struct {
	Input In
	// Subject names what is run, in lists.
	Subject string
	Wait    Wait
	// Prepare, if set, writes what the run depends on, in the transaction that
	// first records the run. It may run after the work has, and may fill in
	// what Input points to; the work must not read that.
	Prepare func(ctx context.Context, tx *store.Tx) error
}

// Start runs a request and commits the call. It returns reply's view of the run
// when that has ended or the wait is over, whichever is first. Work that fails
// makes a failed run and not a refusal, so check what can be checked beforehand.
// Reply may be called inside a transaction, and more than once.
func Start[In, Out any](ctx context.Context, call *verb.Call, kind *Kind[In], request Request[In], reply func(Run) (Out, error)) (Out, error) {
	var none Out
	s := kind.service
	if err := s.enter(); err != nil {
		return none, err
	}
	defer s.working.Done()
	if err := s.admit(ctx, s.db, call); err != nil {
		return none, err
	}
	job := &Job{ID: store.NewID("run", call.Now), kind: kind.name, Call: &verb.Call{
		Caller: call.Caller, Org: call.Org, Workspace: call.Workspace, Session: call.Session, AsOf: call.AsOf, Now: call.Now,
	}}
	if s.Tracer != nil {
		job.origin = s.Tracer.Origin(ctx)
	}
	if s.delegated[kind.name] {
		return delegate(ctx, call, s, job, request, reply)
	}
	a, err := s.launch(job, 1, func(ctx context.Context) (Outcome, error) { return kind.work(ctx, job, request.Input) })
	if err != nil {
		return none, err
	}

	// record writes the run's row, and its outcome if the work has ended.
	record := func(tx *store.Tx, ended bool) (Out, error) {
		err := request.record(ctx, tx, s, job, 1, ended)
		if err == nil && ended {
			err = s.finish(ctx, tx, a)
		}
		if err != nil {
			return none, err
		}
		return replyFrom(ctx, tx, job, reply)
	}

	inline := s.timing.Inline
	if _, limited := call.Caller.Quotas[quota.ConcurrentRuns]; limited {
		inline = 0 // Other processes can count only what is recorded.
	} else if !call.Attended {
		inline = min(inline, request.Wait.duration())
	}
	began := time.Now()
	if inline > 0 && await(ctx, call, job, a.ended, time.After(inline)) && !a.abandoned() {
		if Passing(a.err) {
			return none, a.err
		}
		return verb.Commit(ctx, call, func(tx *store.Tx) (Out, error) { return record(tx, true) })
	}
	out, err := verb.CommitEarly(ctx, call, func(tx *store.Tx) (Out, error) { return record(tx, false) })
	if err != nil {
		a.cancel(errNotOurs)
		return none, err
	}
	stored := s.supervise(a)
	var patience <-chan time.Time
	if !call.Attended {
		patience = time.After(request.Wait.duration() - time.Since(began))
	}
	if await(ctx, call, job, stored, patience); ctx.Err() != nil {
		if call.Attended {
			// A person has interrupted the command, and does not expect the run to come back.
			return out, s.abort(context.WithoutCancel(ctx), a)
		}
		return out, nil // The caller has gone, and the run goes on.
	}
	return replyFrom(ctx, s.db, job, reply)
}

func replyFrom[Out any](ctx context.Context, r store.Reader, job *Job, reply func(Run) (Out, error)) (Out, error) {
	run, err := read(ctx, r, job.Call.Workspace, job.ID)
	if err != nil {
		var none Out
		return none, err
	}
	return reply(run)
}

// await passes on a job's progress until done closes, and then reports true.
func await(ctx context.Context, call *verb.Call, job *Job, done <-chan struct{}, patience <-chan time.Time) bool {
	tick := time.NewTicker(progressEvery)
	defer tick.Stop()
	for {
		select {
		case <-done:
			return true
		case <-patience:
			return false
		case <-ctx.Done():
			return false
		case <-tick.C:
			state, progress := job.status()
			call.Progress(progress.Done, progress.Total, string(state))
		}
	}
}

func (s *Service) admit(ctx context.Context, r store.Reader, call *verb.Call) error {
	if err := s.quotas.Check(ctx, r, call, quota.RunsPerDay, 1); err != nil {
		return err
	}
	return s.quotas.Check(ctx, r, call, quota.ConcurrentRuns, 1)
}

// record writes a run's row under an attempt's number, with all that another process would need unless it has ended.
func (r Request[In]) record(ctx context.Context, tx *store.Tx, s *Service, job *Job, attempt int, ended bool) error {
	call := job.Call
	var input, caller []byte
	err := s.admit(ctx, tx, call)
	if err == nil && r.Prepare != nil {
		err = r.Prepare(ctx, tx)
	}
	if err == nil && !ended {
		if input, err = json.Marshal(r.Input); err == nil {
			caller, err = json.Marshal(call.Caller)
		}
	}
	if err != nil {
		return err
	}
	state, _ := job.status()
	_, err = tx.Exec(ctx, `INSERT INTO runs (id, org, workspace_id, owner, session_id, as_of, kind, subject, state, attempt, lease_until, created_at, input, caller, trace)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15)`,
		job.ID, call.Org, call.Workspace, call.Caller.Owner(), call.Session, call.AsOf, job.kind, r.Subject, state, attempt,
		store.At(s.now().Add(s.timing.Lease)), store.At(call.Now), input, caller, job.origin)
	if err != nil {
		return fmt.Errorf("insert run: %w", err)
	}
	return addEvent(ctx, tx, job.ID, call.Now)
}

func overloaded(format string, args ...any) error {
	refusal := fault.Unavailable("overloaded", format, args...)
	refusal.RetryAfter = 5 * time.Second
	return refusal
}
