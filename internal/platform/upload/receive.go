package upload

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"
	"time"

	"assay/internal/platform/access"
	"assay/internal/platform/fault"
	"assay/internal/platform/quota"
	"assay/internal/platform/store"
	"assay/internal/platform/verb"
)

const (
	receiveVerb  = "receive_upload"
	maxNameBytes = 255
)

// Ticket is a one-time upload link.
type Ticket struct {
	UploadID  string     `json:"upload_id"`
	UploadURL string     `json:"upload_url"`
	ExpiresAt store.Time `json:"expires_at"`
	Next      string     `json:"next"`
}

// Ticket returns a link that takes files once. It writes nothing. The tool is
// the one that the caller should then call with the upload's id.
func (s *Service) Ticket(call *verb.Call, tool string) (*Ticket, error) {
	id := store.NewID("upl", call.Now)
	made, err := s.links.Make(call, receiveVerb, receiveInput{UploadID: id})
	if err != nil {
		return nil, err
	}
	// curl -T appends the file's name to a URL that ends in a slash.
	return &Ticket{UploadID: id, UploadURL: made.URL + "/", ExpiresAt: made.ExpiresAt,
		Next: "Send once, with `curl -T FILE UPLOAD_URL` or for several files `curl -F f=@FILE1 -F f=@FILE2 UPLOAD_URL`, " +
			"or have the person open upload_url in a browser. Then call " + tool + " again with upload_id."}, nil
}

type receiveInput struct {
	UploadID string `json:"upload_id" required:"true"`
}

type receipt struct {
	UploadID string   `json:"upload_id"`
	Count    int      `json:"count"`
	Bytes    int64    `json:"bytes"`
	Files    []stored `json:"files" doc:"The first files, as many as fit."`
}

// Verbs returns the verb behind an upload link.
func (s *Service) Verbs() []verb.Verb {
	return []verb.Verb{verb.New(verb.Spec{
		Name: receiveVerb, Summary: "Receive the files of a one-time upload link.",
		Permission: access.Write, Writes: true, ByLink: true, NarrowsToDocuments: true,
	}, s.receive)}
}

var errUsed = fault.New(410, "link_used", "This upload link has been used. Ask for a new one to send more.")

func (s *Service) receive(ctx context.Context, call *verb.Call, in receiveInput) (out receipt, err error) {
	used, err := store.Get[bool](ctx, s.db, `SELECT EXISTS (SELECT 1 FROM uploads WHERE id = $1)`, in.UploadID)
	if err != nil {
		return out, err
	}
	if used {
		return out, errUsed
	}
	if err := s.quotas.Check(ctx, s.db, call, quota.StoredBytes, 1); err != nil {
		return out, err
	}

	m := manifest{Space: call.Org + "+" + store.NewID("upl", call.Now)}
	defer func() {
		// A commit whose answer was lost may stand, so its files are left to the collector.
		if err != nil && fault.Code(err) != "database_unavailable" {
			err = errors.Join(err, s.blobs.Drop(ctx, m.Space))
		}
	}()
	size, err := s.keep(ctx, call, &m)
	if err != nil {
		return out, err
	}
	encoded, err := json.Marshal(m)
	if err != nil {
		return out, fmt.Errorf("encode upload: %w", err)
	}
	return verb.Commit(ctx, call, func(tx *store.Tx) (receipt, error) {
		if err := s.quotas.Check(ctx, tx, call, quota.StoredBytes, size); err != nil {
			return out, err
		}
		inserted, err := tx.Exec(ctx, `INSERT INTO uploads (id, org, workspace_id, owner, files, bytes, created_at)
			VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT DO NOTHING`,
			in.UploadID, call.Org, call.Workspace, call.Caller.Owner(), string(encoded), size, store.At(call.Now))
		if err == nil && inserted == 0 {
			err = errUsed
		}
		return receipt{UploadID: in.UploadID, Count: len(m.Files), Bytes: size, Files: verb.Fit(m.Files, verb.PageBytes)}, err
	})
}

// keep stores the arriving files durably and returns their size.
func (s *Service) keep(ctx context.Context, call *verb.Call, m *manifest) (total int64, err error) {
	batch := s.blobs.Batch(m.Space)
	defer func() { err = errors.Join(err, batch.Sync()) }()
	for {
		name, content, err := call.NextFile()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return 0, err
		}
		file := stored{Name: baseName(name)}
		if file.SHA256, file.Size, err = batch.Copy(ctx, io.LimitReader(content, MaxBytes-total+1)); err != nil {
			return 0, err
		}
		m.Files, total = append(m.Files, file), total+file.Size
		if total > MaxBytes || len(m.Files) > MaxFiles {
			return 0, ErrTooLarge
		}
	}
	if total == 0 {
		return 0, fault.Invalid("empty_upload", "The upload is empty. Send the file as the body of a PUT; the link still works.")
	}
	return total, nil
}

// ErrTooLarge refuses an upload past its limits.
var ErrTooLarge = fault.TooLarge("upload_too_large", "An upload holds up to %d files and %d GiB; send the rest to another link.", MaxFiles, MaxBytes>>30)

func baseName(name string) string {
	name = strings.Trim(path.Base(strings.ReplaceAll(name, `\`, "/")), "./")
	return strings.ToValidUTF8(name[max(0, len(name)-maxNameBytes):], "")
}

// StoredBytes is the quota.Meter of uploads that are waiting to be used.
func (s *Service) StoredBytes(ctx context.Context, r store.Reader, org string, now time.Time) (int64, error) {
	return store.Get[int64](ctx, r, `SELECT CAST(COALESCE(SUM(bytes), 0) AS BIGINT) FROM uploads WHERE created_at > $1 AND org = $2`,
		store.At(now.Add(-Retention)), org)
}
