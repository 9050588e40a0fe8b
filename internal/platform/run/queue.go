package run

import (
	"context"
	"database/sql"
	"fmt"
	"log/slog"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	"github.com/riverqueue/river/rivermigrate"

	"assay/internal/platform/store"
)

// queue hands lapsed runs to workers through River. It starts when there is
// first something to queue: River's polls and elections write to the database,
// which an idle process on a laptop should not.
type queue struct {
	service *Service
	client  *river.Client[*sql.Tx]
}

// resumeArgs is River's job: one attempt at a run.
type resumeArgs struct {
	RunID   string `json:"run_id"`
	Attempt int    `json:"attempt"`
}

func (resumeArgs) Kind() string { return "resume_run" }

func (q *queue) start(ctx context.Context) error {
	if q.client != nil {
		return nil
	}
	s := q.service
	var driver riverdriver.Driver[*sql.Tx] = riversqlite.New(s.db.Pool())
	if s.db.Postgres() {
		driver = riverdatabasesql.New(s.db.Pool())
	}
	log := slog.New(warningsOnly{s.log.Handler()})
	// Of two processes that migrate at once, one fails and tries again at its next heartbeat.
	migrator, err := rivermigrate.New(driver, &rivermigrate.Config{Logger: log})
	if err == nil {
		_, err = migrator.Migrate(ctx, rivermigrate.DirectionUp, nil)
	}
	if err != nil {
		return fmt.Errorf("migrate the job queue: %w", err)
	}

	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(func(ctx context.Context, job *river.Job[resumeArgs]) error { return s.resume(ctx, job.Args) }))
	// River never retries: it would notice a killed job only after the job's timeout, and the lease does within seconds.
	client, err := river.NewClient(driver, &river.Config{
		Workers: workers, Queues: map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: MaxPending}},
		MaxAttempts: 1, JobTimeout: longestJob, RescueStuckJobsAfter: longestJob + time.Hour,
		PollOnly: true, FetchPollInterval: max(s.timing.Heartbeat/2, river.FetchCooldownDefault), Logger: log,
	})
	if err == nil {
		err = client.Start(ctx)
	}
	if err != nil {
		return fmt.Errorf("start the job queue: %w", err)
	}
	q.client = client
	return nil
}

// longestJob bounds a job's wait for a slot together with its work. Past it the run is handed back.
const longestJob = 7 * 24 * time.Hour

func (q *queue) add(ctx context.Context, tx *store.Tx, args resumeArgs) error {
	_, err := q.client.InsertTx(ctx, tx.SQL(), args, nil)
	return err
}

// stop waits for the client, which the end of its context has told to stop.
func (q *queue) stop() {
	if q.client != nil {
		<-q.client.Stopped()
	}
}

// warningsOnly keeps River's running commentary out of the log.
type warningsOnly struct{ slog.Handler }

func (h warningsOnly) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && h.Handler.Enabled(ctx, level)
}
