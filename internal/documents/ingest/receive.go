package ingest

import (
	"cmp"
	"context"
	"errors"
	"io"
	"path"
	"strings"
	"sync"

	"assay/internal/documents/library"
	"assay/internal/extract"
	"assay/internal/platform/audit"
	"assay/internal/platform/blob"
	"assay/internal/platform/fault"
	"assay/internal/platform/quota"
	"assay/internal/platform/store"
	"assay/internal/platform/upload"
	"assay/internal/platform/verb"
)

// job is the input of a run.
type job struct {
	About
	Files []file `json:"files"`
	// Skipped counts the files of a folder that are not documents.
	Skipped int `json:"skipped,omitempty"`
	// Connect is set for a table that is read by a mapping.
	Connect *Reading `json:"connect,omitempty"`

	// The rest is known only to the process that did the work.
	documents sync.Map
	failure   error
}

// file is one that waits in the space of the document that it is to become.
type file struct {
	Name       string `json:"name"`
	DocumentID string `json:"document_id"`
	SHA256     string `json:"sha256"`
	Size       int64  `json:"size"`
}

func (j *job) described(id string) *library.Document {
	d, _ := j.documents.Load(id)
	document, _ := d.(*library.Document)
	return document
}

// document returns what is known of a file's document before it is read.
func (j *job) document(call *verb.Call, f file) *library.Document {
	content := f.SHA256
	if j.Connect != nil {
		// The same table read in another way is another document.
		reading, _ := verb.Marshal(j.Connect) // It holds only text and numbers.
		content = blob.Hash(append(reading, j.Entity+" "+f.SHA256...))
	}
	return &library.Document{
		ID: f.DocumentID, Org: call.Org, Content: content, ExternalID: j.ExternalID, Principals: j.Principals, CreatedAt: store.At(call.Now),
		Detail: &library.Detail{Name: f.Name, Sent: f.SHA256},
	}
}

// receive copies the call's files, attached or arriving, to blobs.
func (s *Service) receive(ctx context.Context, call *verb.Call, j *job, files []verb.File) error {
	for _, f := range files {
		if f.Size > extract.MaxBytes {
			// It is refused when its turn comes, and stops no other.
			j.add(call, f.Name).Size = f.Size
			continue
		}
		content, err := f.Open()
		if err != nil {
			return err
		}
		if err := errors.Join(s.keep(ctx, call, j, f.Name, content), content.Close()); err != nil {
			return err
		}
	}
	for total := int64(0); len(files) == 0; {
		name, content, err := call.NextFile()
		if errors.Is(err, io.EOF) {
			break
		}
		if err == nil {
			err = s.keep(ctx, call, j, name, content)
		}
		if err != nil {
			return err
		}
		if total += j.Files[len(j.Files)-1].Size; total > upload.MaxBytes || len(j.Files) > upload.MaxFiles {
			return upload.ErrTooLarge
		}
	}
	switch {
	case len(j.Files) == 0:
		return fault.Invalid("empty_upload", "The request holds no file.")
	case len(j.Files) == 1:
		given := j.Name
		if path.Ext(given) == "" && given != "" {
			// The extension helps to tell the format.
			given += path.Ext(j.Files[0].Name)
		}
		j.Files[0].Name = cmp.Or(given, j.Files[0].Name, "untitled")
	case j.ExternalID != "":
		return fault.Invalid("invalid_arguments", "An external_id names one document, and there are %d files.", len(j.Files)).At("external_id")
	case j.Connect != nil:
		return fault.Invalid("invalid_arguments", "A table is connected one file at a time, and there are %d.", len(j.Files))
	}
	return nil
}

const maxNameBytes = 255

func (j *job) add(call *verb.Call, name string) *file {
	name = strings.Trim(path.Base(strings.ReplaceAll(name, `\`, "/")), "./")
	j.Files = append(j.Files, file{Name: strings.ToValidUTF8(name[max(0, len(name)-maxNameBytes):], ""), DocumentID: store.NewID("doc", call.Now)})
	return &j.Files[len(j.Files)-1]
}

// keep copies a file, or as much as shows that it is too large.
func (s *Service) keep(ctx context.Context, call *verb.Call, j *job, name string, content io.Reader) (err error) {
	f := j.add(call, name)
	batch := s.Blobs.Batch(library.Space(call.Org, f.DocumentID))
	f.SHA256, f.Size, err = batch.Copy(ctx, io.LimitReader(content, extract.MaxBytes+1))
	return errors.Join(err, batch.Sync())
}

// admit refuses at once a call that is sure to pass a quota. A file that is stored already, or replaces another, adds no document.
func (s *Service) admit(ctx context.Context, call *verb.Call, j *job) error {
	if len(call.Caller.Quotas) == 0 {
		return nil
	}
	var documents, bytes int64
	for _, f := range j.Files {
		twin, err := library.Twin(ctx, s.DB, call.Workspace, j.document(call, f))
		if err != nil {
			return err
		}
		if twin == nil && f.Size <= extract.MaxBytes {
			documents, bytes = documents+1, bytes+f.Size
		}
	}
	replaced, err := library.Predecessors(ctx, s.DB, call.Caller, call.Workspace, j.ExternalID)
	if err != nil || documents == 0 {
		return err
	}
	return cmp.Or(s.Quotas.Check(ctx, s.DB, call, quota.Documents, documents-int64(len(replaced))), s.Quotas.Check(ctx, s.DB, call, quota.StoredBytes, bytes))
}

// allowQuoting lets the audit trail keep arguments whose content was once erased, now that it is being added again.
func (j *job) allowQuoting(call *verb.Call) func(context.Context, *store.Tx) error {
	return func(ctx context.Context, tx *store.Tx) error {
		return audit.AllowQuoting(ctx, tx, library.SentKey(call.Workspace, j.Files[0].SHA256))
	}
}

// discard removes whatever is stored of the job's files that have not been published.
func (s *Service) discard(ctx context.Context, call *verb.Call, j *job) error {
	ids := make([]string, len(j.Files))
	for i, f := range j.Files {
		ids[i] = f.DocumentID
	}
	return s.Library.Discard(context.WithoutCancel(ctx), call.Org, ids...)
}
