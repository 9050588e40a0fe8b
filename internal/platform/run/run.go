// Package run does work that may outlast a call, and keeps its outcome.
//
// A run starts at once in the process that took the call. One that ends within
// a second is stored by the call's single commit. A longer one is recorded as
// running and held by a lease that its process renews; when a lease lapses, a
// worker in any process runs it again. Only the holder of the latest attempt
// can finish a run, so its outcome is stored once.
//
// A process that only serves calls records some kinds of run as waiting, and
// workers with room take them, the least served organisation's first.
package run

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"assay/internal/platform/access"
	"assay/internal/platform/blob"
	"assay/internal/platform/dataset"
	"assay/internal/platform/fault"
	"assay/internal/platform/quota"
	"assay/internal/platform/store"
	"assay/internal/platform/verb"
)

// State is where a run stands.
type State string

// The states. The last four are final.
const (
	Queued    State = "queued"
	Running   State = "running"
	Succeeded State = "succeeded"
	Failed    State = "failed"
	TimedOut  State = "timeout"
	Cancelled State = "cancelled"
)

// Final reports whether a run in this state has ended.
func (s State) Final() bool { return s != Queued && s != Running }

// Progress counts a run's work in units of its own choosing.
type Progress struct {
	Done  int64 `json:"done"`
	Total int64 `json:"total"`
}

// Summary is a run without its outcome.
type Summary struct {
	ID         string `json:"run_id"`
	Kind       string `json:"kind"`
	Subject    string `json:"subject,omitempty" doc:"What was run, such as a strategy's name."`
	State      State  `json:"state"`
	Progress   `json:"progress" db:""`
	CreatedAt  store.Time `json:"created_at"`
	FinishedAt store.Time `json:"finished_at"`
}

// Run is a run with its outcome, once it has one.
type Run struct {
	Summary
	// Result is the Outcome's result as JSON, and Error a refusal's detail.
	Result    json.RawMessage `json:"result,omitempty"`
	Error     json.RawMessage `json:"error,omitempty"`
	DatasetID string          `json:"dataset_id,omitempty"`
	Through   verb.Day        `json:"-"`
}

// Outcome is what a run's work produced.
type Outcome struct {
	// Result is stored as JSON. It must leave a reply within verb.MaxReplyBytes.
	Result any
	// Through is the last day of history that the result reveals. A caller whose as_of is earlier is refused it.
	Through verb.Day
	// DatasetID names the run's main rows, which get_run pages through.
	DatasetID string
	// Save, if set, writes the kind's own rows in the transaction that ends the
	// run, after the run's row exists. It may fill in what Result points to.
	Save func(ctx context.Context, tx *store.Tx) error
}

// Job is a run at work.
type Job struct {
	ID string
	// Call has the organisation, workspace, session and as_of that the run was started under. It cannot commit.
	Call *verb.Call

	kind        string
	attempt     int
	origin      string
	started     atomic.Bool
	done, total atomic.Int64
}

// Report notes how far the work has come. It is cheap and safe for concurrent use.
func (j *Job) Report(done, total int64) {
	j.done.Store(done)
	j.total.Store(total)
}

func (j *Job) status() (State, Progress) {
	progress := Progress{Done: j.done.Load(), Total: j.total.Load()}
	if j.started.Load() {
		return Running, progress
	}
	return Queued, progress
}

// Kind is a kind of run whose input is In.
type Kind[In any] struct {
	service *Service
	name    string
	work    func(ctx context.Context, job *Job, in In) (Outcome, error)
}

// Register adds a kind of run. Its input must survive JSON, and its work must
// stop when its context ends and be safe to repeat. Call it before serving.
func Register[In any](s *Service, name string, work func(ctx context.Context, job *Job, in In) (Outcome, error)) *Kind[In] {
	s.slots[name] = newSlots(max(4, runtime.GOMAXPROCS(0)))
	s.kinds[name] = func(ctx context.Context, job *Job, input []byte) (Outcome, error) {
		var in In
		if err := json.Unmarshal(input, &in); err != nil {
			return Outcome{}, fmt.Errorf("read the run's input: %w", err)
		}
		return work(ctx, job, in)
	}
	return &Kind[In]{service: s, name: name, work: work}
}

// Timing holds the durations that govern runs.
type Timing struct {
	// Inline is how long a run may take and still be stored by one commit.
	Inline time.Duration
	// Heartbeat is how often a lease is renewed, and Lease how long it then lasts.
	Heartbeat, Lease time.Duration
	// Timeout is how long a run may work.
	Timeout time.Duration
}

// DefaultTiming lets another process take over a killed run within 15 seconds.
var DefaultTiming = Timing{Inline: time.Second, Heartbeat: time.Second, Lease: 8 * time.Second, Timeout: time.Hour}

const (
	// MaxPending bounds the runs of one organisation that a process holds, working or waiting
	// for their turn. All organisations together may have twice as many.
	MaxPending = 256
	// MaxWaiting bounds the runs of one organisation and kind that wait for a worker.
	MaxWaiting = 1000
)

// Tracer follows a run from its call to the process that works on it.
type Tracer interface {
	// Origin names the call under way.
	Origin(ctx context.Context) string
	// Attempt is told when work begins, and returns what to tell of its end.
	Attempt(ctx context.Context, origin, kind string, job *Job) (context.Context, func(error))
}

// Service starts and keeps runs.
type Service struct {
	// Tracer may be set before serving.
	Tracer Tracer

	db       *store.DB
	blobs    *blob.Store
	quotas   *quota.Service
	datasets *dataset.Service
	log      *slog.Logger
	now      func() time.Time
	timing   Timing
	kinds    map[string]func(ctx context.Context, job *Job, input []byte) (Outcome, error)

	// slots bounds the runs of each kind that work at once, and so their memory. A slow provider then holds up no sweep.
	slots map[string]*slots
	// delegated holds the kinds that this process leaves to workers, and helpers those that it can do parts of.
	delegated map[string]bool
	helpers   map[string]Helper
	// scopes holds the kinds that an OAuth token sees only with one of some scopes.
	scopes map[string][]access.Scope
	// freed is signalled when a slot is.
	freed chan struct{}
	// attempts holds this process's unfinished attempts, by their run's id.
	attempts map[string]*attempt
	mu       sync.Mutex

	// life ends when the process stops, which hands every unfinished run back.
	life    context.Context
	stop    context.CancelCauseFunc
	working sync.WaitGroup
}

// New returns the service, and adds its meters to the quotas.
func New(db *store.DB, blobs *blob.Store, quotas *quota.Service, datasets *dataset.Service, log *slog.Logger, now func() time.Time, timing Timing) *Service {
	s := &Service{
		db: db, blobs: blobs, quotas: quotas, datasets: datasets, log: log, now: now, timing: timing,
		kinds:    map[string]func(context.Context, *Job, []byte) (Outcome, error){},
		attempts: map[string]*attempt{},
		slots:    map[string]*slots{}, freed: make(chan struct{}, 1),
		delegated: map[string]bool{}, helpers: map[string]Helper{}, scopes: map[string][]access.Scope{},
	}
	s.life, s.stop = context.WithCancelCause(context.Background())
	quotas.Measure(quota.RunsPerDay, func(ctx context.Context, r store.Reader, org string, now time.Time) (int64, error) {
		return store.Get[int64](ctx, r, `SELECT COUNT(*) FROM runs WHERE org = $1 AND created_at >= $2`,
			org, store.At(verb.DayOf(now.UTC()).Start()))
	})
	quotas.Measure(quota.ConcurrentRuns, func(ctx context.Context, r store.Reader, org string, _ time.Time) (int64, error) {
		return store.Get[int64](ctx, r, `SELECT COUNT(*) FROM runs WHERE org = $1 AND finished_at = 0`, org)
	})
	return s
}

// Close stops this process's runs and hands them back, for any worker to take up at once.
func (s *Service) Close() {
	s.mu.Lock()
	s.stop(errStopping)
	s.mu.Unlock()
	s.working.Wait()
}

// enter makes Close wait until s.working.Done is called, or refuses if Close has begun.
func (s *Service) enter() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.life.Err() != nil {
		return errStopping
	}
	s.working.Add(1)
	return nil
}

const summaryColumns = `id, kind, subject, state, done, total, created_at, finished_at`

// Get returns a run of the call's workspace. It refuses one whose result
// reveals history that the call's as_of hides.
func (s *Service) Get(ctx context.Context, call *verb.Call, id string) (Run, error) {
	run, err := s.visible(ctx, s.db, call, id)
	if err == nil && call.AsOf.Hides(run.Through) {
		return Run{}, fault.Forbidden("hidden_by_as_of",
			"This run used history after %s, the as_of in force. Run it again to see it up to that day.", call.AsOf).At("run_id")
	}
	return run, err
}

// Confine hides a kind's runs from an OAuth token without the scope to read them.
// One that has the scope to write can still wait for and cancel its own. Call it before serving.
func (s *Service) Confine(kind string, read, write access.Scope) {
	s.scopes[kind] = []access.Scope{read, write}
}

// visible returns a run of the call's workspace, unless the caller lacks its kind's scope.
func (s *Service) visible(ctx context.Context, r store.Reader, call *verb.Call, id string) (Run, error) {
	run, err := read(ctx, r, call.Workspace, id)
	scopes := s.scopes[run.Kind]
	if err != nil || scopes == nil || call.Caller.Has(scopes[0]) {
		return run, err
	}
	own, err := store.Get[bool](ctx, r, `SELECT owner = $2 FROM runs WHERE id = $1`, id, call.Caller.Owner())
	if err != nil || own && call.Caller.Has(scopes[1]) {
		return run, err
	}
	return Run{}, call.Caller.RequireScope(scopes[0])
}

func read(ctx context.Context, r store.Reader, workspace, id string) (Run, error) {
	var run Run
	err := r.QueryRow(ctx, `SELECT `+summaryColumns+`, dataset_id, through, result, error FROM runs WHERE id = $1 AND workspace_id = $2`,
		id, workspace).Scan(&run.ID, &run.Kind, &run.Subject, &run.State, &run.Done, &run.Total, &run.CreatedAt, &run.FinishedAt,
		&run.DatasetID, &run.Through, (*[]byte)(&run.Result), (*[]byte)(&run.Error))
	if store.IsNoRows(err) {
		return run, fault.NotFound("There is no run %s in this workspace; session_context lists recent ones.", fault.Quote(id)).At("run_id")
	}
	return run, err
}
