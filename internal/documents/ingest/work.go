package ingest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"runtime"
	"runtime/debug"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"assay/internal/documents/library"
	"assay/internal/documents/search"
	"assay/internal/extract"
	"assay/internal/extract/layout"
	"assay/internal/platform/fault"
	"assay/internal/platform/quota"
	"assay/internal/platform/run"
	"assay/internal/platform/store"
	"assay/internal/platform/verb"
)

// outcome is what became of one file.
type outcome struct {
	file
	// document is staged, or else it is the twin that was stored before.
	document  *library.Document
	duplicate bool
	mapping   *extract.Mapping
	refusal   *fault.Error
}

// work reads and stages the job's files. One that cannot be read is reported, and stops no other.
func (s *Service) work(ctx context.Context, running *run.Job, j *job) (done run.Outcome, err error) {
	call := running.Call
	defer func() {
		// A run that is handed back, taken over or stopped by an outage starts again from the same blobs.
		if j.failure = err; err != nil && (ctx.Err() == nil && !run.Passing(err) || s.ended(ctx, running)) {
			err = errors.Join(err, s.discard(ctx, call, j))
		}
	}()
	outcomes, first := make([]outcome, len(j.Files)), map[string]bool{}
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	var finished atomic.Int64
	running.Report(0, int64(len(j.Files)))
	for i, f := range j.Files {
		repeat := first[f.SHA256]
		first[f.SHA256] = true
		group.Go(func() (err error) {
			defer func() {
				if cause := recover(); cause != nil {
					err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
				}
			}()
			if outcomes[i], err = s.stage(groupCtx, call, j, f, repeat); err != nil && fault.From(err).Status < http.StatusInternalServerError {
				outcomes[i].refusal, err = fault.From(err), nil
			}
			if o := outcomes[i]; err == nil && (o.refusal != nil || o.duplicate) {
				err = s.Library.Discard(groupCtx, call.Org, f.DocumentID)
			}
			running.Report(finished.Add(1), int64(len(j.Files)))
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return done, err
	}
	if len(outcomes) == 1 && outcomes[0].refusal != nil {
		return done, outcomes[0].refusal
	}
	result := new(Result)
	return run.Outcome{Result: result, Save: func(ctx context.Context, tx *store.Tx) error { return s.publish(ctx, tx, call, j, outcomes, result) }}, nil
}

// ended reports whether a run that was stopped is over for good.
func (s *Service) ended(ctx context.Context, running *run.Job) bool {
	r, err := s.Runs.Get(context.WithoutCancel(ctx), running.Call, running.ID)
	return err == nil && r.State.Final()
}

// stage reads a file and stores it unseen. A repeat of an earlier file of the job finds its twin when that is published.
func (s *Service) stage(ctx context.Context, call *verb.Call, j *job, f file, repeat bool) (o outcome, err error) {
	if o = (outcome{file: f, duplicate: true}); f.Size > extract.MaxBytes {
		return o, layout.TooLarge()
	}
	d := j.document(call, f)
	if o.document, err = library.Twin(ctx, s.DB, call.Workspace, d); err != nil || o.document != nil || repeat {
		return o, err
	}
	// A small file may unpack to a large one, so no more are read at once than there are cores.
	weight := min(max(f.Size*expansion, extract.MaxBytes/int64(runtime.GOMAXPROCS(0))), extract.MaxBytes)
	if err := s.reading.Acquire(ctx, weight); err != nil {
		return o, err
	}
	defer s.reading.Release(weight)
	data, err := s.Blobs.Get(ctx, library.Space(call.Org, f.DocumentID), f.SHA256)
	if err != nil {
		return o, err
	}
	draft := &library.Draft{Document: d}
	options := extract.Options{Index: func(pages []extract.Page) { draft.Words, draft.WordCounts = search.Words(call.Workspace, pages) }}
	if j.Connect == nil {
		draft.Read, _, err = s.Reader.ReadWith(ctx, f.Name, data, options)
	} else {
		draft.Read, o.mapping, err = s.readTable(ctx, f.Name, data, options, j.Connect)
	}
	if err != nil {
		return o, err
	}
	o.document, o.duplicate = d, false
	describe(call, j, draft)
	return o, s.Library.Stage(ctx, call.Workspace, draft)
}

// expansion is how many times its size a file is reckoned to weigh.
const expansion = 8

// publish makes the staged documents a part of the workspace, and fills in the run's result.
func (s *Service) publish(ctx context.Context, tx *store.Tx, call *verb.Call, j *job, outcomes []outcome, result *Result) (err error) {
	if err := library.Lock(ctx, tx, call.Workspace); err != nil {
		return err
	}
	*result = Result{Skipped: j.Skipped}
	var items, failures []Item
	added := false
	for _, o := range outcomes {
		item := Item{Name: o.Name, Mapping: o.mapping}
		var twin *library.Document
		if o.refusal == nil {
			// Another call may have published or erased the same content meanwhile.
			if twin, err = library.Twin(ctx, tx, call.Workspace, j.document(call, o.file)); err != nil {
				return err
			}
		}
		switch {
		case twin != nil:
			o.document, item.Duplicate = twin, true
		case o.duplicate:
			item.Error = cmp.Or(o.refusal, fault.Conflict("twin_gone", "A document with the same content failed or was deleted meanwhile; send it again.")).Detail()
		case o.refusal != nil:
			item.Error = o.refusal.Detail()
		default:
			var replaced []*library.Document
			if result.Generation, replaced, err = library.Publish(ctx, tx, call, o.document); err != nil {
				return err
			}
			if added = true; len(replaced) > 0 {
				item.Replaced = replaced[0].ID
			}
		}
		if item.Error != nil {
			failures = append(failures, item)
			continue
		}
		j.documents.Store(o.document.ID, o.document)
		item.DocumentID, item.Facts, item.Completeness = o.document.ID, o.document.Completeness.Facts, &o.document.Completeness
		items, result.Facts = append(items, item), result.Facts+item.Facts
	}
	// Failures come first, since doc_documents lists the rest.
	result.Total, result.Failed, result.Documents = len(outcomes), len(failures), verb.Fit(append(failures, items...), verb.PageBytes/2)
	if !added {
		return nil
	}
	return cmp.Or(s.Quotas.Check(ctx, tx, call, quota.Documents, 0), s.Quotas.Check(ctx, tx, call, quota.StoredBytes, 0))
}
