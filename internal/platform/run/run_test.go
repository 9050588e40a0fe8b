package run_test

import (
	"context"
	"encoding/json"
	"log/slog"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"assay/internal/apptest"
	"assay/internal/platform/access"
	"assay/internal/platform/fault"
	"assay/internal/platform/quota"
	"assay/internal/platform/run"
	"assay/internal/platform/store"
	"assay/internal/platform/verb"
)

type args = apptest.Args

// world is runs of a kind that the test steers, on a real server's database.
type world struct {
	*apptest.App
	c             *apptest.Client
	release       chan struct{}
	starts, saves atomic.Int64
	stopped       atomic.Int64
}

type input struct {
	Do string `json:"do"`
	run.Wait
}

var quick = run.Timing{Inline: 20 * time.Millisecond, Heartbeat: 20 * time.Millisecond, Lease: time.Minute, Timeout: time.Hour}

func (w *world) work(ctx context.Context, job *run.Job, in input) (run.Outcome, error) {
	w.starts.Add(1)
	job.Report(1, 4)
	switch in.Do {
	case "refuse":
		return run.Outcome{}, fault.Invalid("bad_idea", "No.")
	case "panic":
		panic("private")
	case "outage":
		select {
		case <-w.release:
		default:
			return run.Outcome{}, fault.Unavailable("storage_unavailable", "Not now.")
		}
	case "block":
		select {
		case <-w.release:
		case <-ctx.Done():
			w.stopped.Add(1)
			return run.Outcome{}, ctx.Err()
		}
	}
	return run.Outcome{Result: args{"as_of": job.Call.AsOf, "role": job.Call.Caller.Role, "quotas": job.Call.Caller.Quotas}, Save: func(context.Context, *store.Tx) error { w.saves.Add(1); return nil }}, nil
}

// process is one more process's runs. Its verb has the name given.
func (w *world) process(t *testing.T, name string, timing run.Timing) *run.Service {
	db := w.Dispatcher().DB
	service := run.New(db, nil, quota.New(db), nil, slog.New(slog.NewJSONHandler(w.Log, nil)), w.Now, timing)
	t.Cleanup(service.Close)
	kind := run.Register(service, "steered", w.work)
	w.Dispatcher().Register(verb.New(verb.Spec{Name: name, Summary: "Run.", Permission: access.Write, Writes: true},
		func(ctx context.Context, call *verb.Call, in input) (run.Run, error) {
			return run.Start(ctx, call, kind, run.Request[input]{Input: in, Wait: in.Wait}, func(r run.Run) (run.Run, error) { return r, nil })
		}))
	return service
}

func (w *world) worker(t *testing.T, name string) {
	service := w.process(t, name, quick)
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan struct{})
	go func() { service.Work(ctx); close(done) }()
	t.Cleanup(func() { cancel(); <-done })
}

func (w *world) await(t *testing.T, id, state string) (reply apptest.Reply) {
	t.Helper()
	apptest.Eventually(t, "the run is "+state, func() bool {
		reply = w.c.Call(t, "get_run", args{"run_id": id})
		return reply.Text("state") == state
	})
	return reply
}

func eachWorld(t *testing.T, test func(t *testing.T, w *world)) {
	apptest.EachDatabase(t, func(t *testing.T, app *apptest.App) {
		test(t, &world{App: app, c: app.As(t, "acme").Over(verb.REST), release: make(chan struct{})})
	})
}

func TestHowARunEnds(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		timing := quick
		timing.Timeout = 100 * time.Millisecond
		w.process(t, "start", timing)
		for do, want := range map[string]string{"": "succeeded ", "refuse": "failed bad_idea", "panic": "failed internal_error", "block": "timeout run_timeout"} {
			if reply := w.c.Call(t, "start", args{"do": do}); reply.Text("state")+" "+reply.Text("error.type") != want || strings.Contains(string(reply.Body), "private") {
				t.Errorf("%q: %s", do, reply.Body)
			}
		}
		if failed := w.c.Call(t, "list_runs", args{"state": "failed"}).Len("runs"); failed != 2 || w.saves.Load() != 1 {
			t.Errorf("%d failed, %d saved", failed, w.saves.Load())
		}
	})
}

func TestALongCallIsOneEventWithItsFinalReply(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.process(t, "start", quick)
		call, replied := args{"do": "block", "idempotency_key": "k"}, make(chan apptest.Reply)
		go func() { replied <- w.c.Try(t, "start", call) }()
		apptest.Eventually(t, "progress is stored", func() bool { return w.c.Call(t, "list_runs", nil).Number("runs.0.progress.total") == 4 })
		w.MustRun(t, "audit", "checkpoint")
		close(w.release)
		reply := <-replied
		if again := w.c.Call(t, "start", call); reply.Text("state") != "succeeded" || string(again.Body) != string(reply.Body) {
			t.Errorf("%s\n%s", reply.Body, again.Body)
		}
		events := w.c.Do(t, http.MethodGet, "/v1/audit/events?request_id="+reply.Header.Get("X-Request-ID"), nil)
		if detail := w.c.Call(t, "get_audit_event", args{"id": events.Text("events.0.id")}); events.Len("events") != 1 || detail.Text("result.state") != "succeeded" {
			t.Errorf("%s", detail.Body)
		}
		w.MustRun(t, "audit", "checkpoint")
		w.MustRun(t, "audit", "verify")

		var feed run.Feed
		if err := json.Unmarshal(w.c.Call(t, "subscribe_run", args{"run_id": reply.Text("run_id"), "after": 1}).Body, &feed); err != nil ||
			!feed.Ended || feed.Events[0].ID != 2 || feed.Events[len(feed.Events)-1].Done != 4 {
			t.Errorf("%+v %v", feed, err)
		}
	})
}

func TestCancellingStopsWorkInAnotherProcessAndFreesItsQuota(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.process(t, "start", quick)
		w.MustRun(t, "orgs", "quota", "acme", "concurrent_runs=1")
		id := w.c.Call(t, "start", args{"do": "block", "wait_s": 0}).Text("run_id")
		w.await(t, id, "running")
		w.c.Refused(t, "start", nil, 402, "quota_exceeded")
		if state := w.c.Call(t, "cancel_run", args{"run_id": id}).Text("state"); state != "cancelled" {
			t.Errorf("state = %s", state)
		}
		apptest.Eventually(t, "the work stops", func() bool { return w.stopped.Load() == 1 })
		w.c.Call(t, "start", nil)
		w.await(t, id, "cancelled")
	})
}

func TestAStoppingProcessHandsItsRunsBack(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		first := w.process(t, "start", quick)
		w.worker(t, "worker")
		w.c.Call(t, "session_context", args{"as_of": "2020-01-31"})
		w.MustRun(t, "orgs", "quota", "acme", "stored_bytes=7")
		id := w.c.Call(t, "start", args{"do": "block", "wait_s": 0}).Text("run_id")
		w.await(t, id, "running")
		first.Close()
		w.c.Refused(t, "start", nil, 503, "mcp_not_running")
		close(w.release)
		if reply := w.await(t, id, "succeeded"); reply.Text("result.as_of") != "2020-01-31" || reply.Number("result.quotas.stored_bytes") != 7 || w.saves.Load() != 1 {
			t.Errorf("%d saves: %s", w.saves.Load(), reply.Body)
		}
	})
}

func TestARunWhoseLeaseLapsesFinishesOnce(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		// The first process hangs: it works on, and never renews its lease.
		stalled := quick
		stalled.Heartbeat = time.Hour
		w.process(t, "start", stalled)
		w.worker(t, "a")
		w.worker(t, "b")
		id := w.c.Call(t, "start", args{"do": "block", "wait_s": 0}).Text("run_id")
		w.Advance(2 * quick.Lease)
		apptest.Eventually(t, "a worker takes over", func() bool { return w.starts.Load() == 2 })
		close(w.release)
		w.await(t, id, "succeeded")
		time.Sleep(10 * quick.Heartbeat)
		if w.starts.Load() != 2 || w.saves.Load() != 1 {
			t.Errorf("%d starts, %d saves", w.starts.Load(), w.saves.Load())
		}
	})
}

func TestARunThatKeepsKillingItsProcessIsFailed(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		stalled := quick
		stalled.Heartbeat = time.Hour
		w.process(t, "start", stalled)
		w.worker(t, "worker")
		id := w.c.Call(t, "start", args{"do": "block", "wait_s": 0}).Text("run_id")
		if _, err := w.Dispatcher().DB.Exec(t.Context(), `UPDATE runs SET crashes = $1, lease_until = 1`, run.MaxCrashes); err != nil {
			t.Fatal(err)
		}
		if reply := w.await(t, id, "failed"); reply.Text("error.type") != "run_crashed" {
			t.Errorf("%s", reply.Body)
		}
	})
}
