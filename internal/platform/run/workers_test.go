package run_test

import (
	"context"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"assay/internal/apptest"
	"assay/internal/platform/access"
	"assay/internal/platform/blob"
	"assay/internal/platform/fault"
	"assay/internal/platform/quota"
	"assay/internal/platform/run"
	"assay/internal/platform/verb"
	"assay/internal/testenv"
)

func TestAnOrganisationThatFillsTheWorkersHoldsNoOtherUp(t *testing.T) {
	for _, delegating := range []bool{false, true} {
		eachWorld(t, func(t *testing.T, w *world) {
			if first := w.process(t, "start", quick); delegating {
				first.Delegate("steered")
				w.worker(t, "worker")
			}
			slots := max(4, runtime.GOMAXPROCS(0))
			var ids []string
			for range 2 * slots {
				ids = append(ids, w.c.Call(t, "start", args{"do": "block", "wait_s": 0}).Text("run_id"))
			}
			apptest.Eventually(t, "the slots are full", func() bool { return w.starts.Load() == int64(slots) })
			if reply := w.As(t, "globex").Over(verb.REST).Call(t, "start", nil); reply.Text("state") != "succeeded" || w.starts.Load() != int64(slots)+1 {
				t.Errorf("after %d starts: %s", w.starts.Load(), reply.Body)
			}
			close(w.release)
			for _, id := range ids {
				w.await(t, id, "succeeded")
			}
		})
	}
}

func TestARunOutlastsAnOutageAndKeepsItsCallersReach(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.process(t, "start", quick).Delegate("steered")
		w.worker(t, "worker")
		id := w.c.Call(t, "start", args{"do": "outage", "wait_s": 0}).Text("run_id")
		for try := int64(1); try <= run.MaxCrashes+2; try++ {
			apptest.Eventually(t, "the try has failed", func() bool { return int64(strings.Count(w.Log.String(), "Not now.")) == try })
			if try == run.MaxCrashes+2 {
				close(w.release)
			}
			w.Advance(quick.Lease * 2 / 3)
		}
		if reply := w.await(t, id, "succeeded"); reply.Text("result.role") != "analyst" {
			t.Errorf("%s", reply.Body)
		}
	})
}

// squares is divisible work.
type squares struct {
	values []byte
	do     func(ctx context.Context, part int) error
}

func (s *squares) Parts() int                        { return len(s.values) }
func (s *squares) Export(part int) []byte            { return s.values[part : part+1] }
func (s *squares) Import(part int, out []byte) error { s.values[part] = out[0]; return nil }
func (*squares) Close()                              {}

func (s *squares) Do(ctx context.Context, part int) error {
	s.values[part] = byte(part * part)
	return s.do(ctx, part)
}

func TestSharedWorkSurvivesAHelperThatHangs(t *testing.T) {
	app := apptest.Start(t, apptest.NewEnv(t, testenv.Postgres(t)))
	db := app.Dispatcher().DB
	blobs, err := blob.Open(blob.Location{Folder: t.TempDir()}, func(context.Context) (string, error) { return "one", nil })
	if err != nil {
		t.Fatal(err)
	}
	process := func() *run.Service {
		s := run.New(db, blobs, quota.New(db), nil, app.Dispatcher().Log, app.Now, quick)
		t.Cleanup(s.Close)
		return s
	}
	// The helper does two parts and hangs in its third. The holder waits for that, and so does only the rest.
	var helped, led atomic.Int64
	hanging, helper, holder := make(chan struct{}), process(), process()
	run.Register[input](helper, "squares", nil)
	helper.Help("squares", func(context.Context, string, []byte) (run.Divisible, error) {
		return &squares{make([]byte, 10), func(ctx context.Context, _ int) error {
			if helped.Add(1) == 3 {
				close(hanging)
				<-ctx.Done()
			}
			return ctx.Err()
		}}, nil
	})
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan struct{})
	go func() { helper.Work(ctx); close(done) }()
	t.Cleanup(func() { cancel(); <-done })

	work := &squares{make([]byte, 10), func(context.Context, int) error {
		led.Add(1)
		select {
		case <-hanging:
			return nil
		case <-time.After(time.Minute):
			return fault.Invalid("no_help", "Nobody came.")
		}
	}}
	kind := run.Register(holder, "squares", func(ctx context.Context, job *run.Job, _ input) (run.Outcome, error) {
		return run.Outcome{}, holder.Share(ctx, job, nil, work)
	})
	app.Dispatcher().Register(verb.New(verb.Spec{Name: "start", Summary: "Run.", Permission: access.Write, Writes: true},
		func(ctx context.Context, call *verb.Call, in input) (run.Run, error) {
			return run.Start(ctx, call, kind, run.Request[input]{Wait: in.Wait}, func(r run.Run) (run.Run, error) { return r, nil })
		}))
	reply := app.As(t, "acme").Over(verb.REST).Call(t, "start", nil)
	if reply.Text("state") != "succeeded" || led.Load() != 8 || !slices.Equal(work.values, []byte{0, 1, 4, 9, 16, 25, 36, 49, 64, 81}) {
		t.Errorf("%d parts done by the holder gave %v: %s", led.Load(), work.values, reply.Body)
	}
}
