// Package upload brings files to a verb: as text in the call, by a path on
// this machine, through a one-time link, or attached by the command line.
package upload

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"time"

	"assay/internal/platform/blob"
	"assay/internal/platform/fault"
	"assay/internal/platform/link"
	"assay/internal/platform/quota"
	"assay/internal/platform/store"
	"assay/internal/platform/verb"
)

const (
	// MaxBytes bounds all the files of one upload together.
	MaxBytes = 2 << 30
	// MaxFiles bounds the files of one upload or one folder.
	MaxFiles = 10_000
	// Retention is how long uploaded files wait to be used.
	Retention = 24 * time.Hour
)

// Service receives and finds files.
type Service struct {
	db         *store.DB
	blobs      *blob.Store
	links      *link.Maker
	quotas     *quota.Service
	importDirs []string
}

// New returns the service. A path may be read only inside importDirs.
func New(db *store.DB, blobs *blob.Store, links *link.Maker, quotas *quota.Service, importDirs []string) *Service {
	return &Service{db: db, blobs: blobs, links: links, quotas: quotas, importDirs: importDirs}
}

// Source is where a call says its content is. At most one of Text, Path and UploadID is set.
type Source struct {
	Text, Path, UploadID string
}

// Files returns a source's files. For an empty source it returns those that
// the command line attached, which may be none: the verb then offers a Ticket.
func (s *Service) Files(ctx context.Context, call *verb.Call, source Source) ([]verb.File, error) {
	switch source {
	case Source{}:
		return call.Files, nil
	case Source{Text: source.Text}:
		open := func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(source.Text)), nil }
		return []verb.File{{Size: int64(len(source.Text)), Open: open}}, nil
	case Source{Path: source.Path}:
		return s.atPath(call, source.Path)
	case Source{UploadID: source.UploadID}:
		return s.uploaded(ctx, call, source.UploadID)
	}
	return nil, fault.Invalid("invalid_arguments", "Give only one of text, path and upload_id.")
}

// stored is a file of an upload.
type stored struct {
	Name   string `json:"name"`
	Size   int64  `json:"bytes"`
	SHA256 string `json:"sha256"`
}

// manifest says where an upload's files are. Each attempt has a space of its
// own, so that one which loses a race removes only what it wrote.
type manifest struct {
	Space string   `json:"space"`
	Files []stored `json:"files"`
}

func (s *Service) uploaded(ctx context.Context, call *verb.Call, id string) ([]verb.File, error) {
	encoded, err := store.Get[string](ctx, s.db, `SELECT files FROM uploads
		WHERE id = $1 AND workspace_id = $2 AND owner = $3 AND created_at > $4`,
		id, call.Workspace, call.Caller.Owner(), store.At(call.Now.Add(-Retention)))
	if store.IsNoRows(err) {
		return nil, fault.NotFound("Upload %s holds no file. Send one to its link first; a file then waits %.0f hours.",
			fault.Quote(id), Retention.Hours()).At("upload_id")
	}
	var m manifest
	if err == nil {
		err = json.Unmarshal([]byte(encoded), &m)
	}
	if err != nil {
		return nil, fmt.Errorf("read upload: %w", err)
	}
	files := make([]verb.File, len(m.Files))
	for i, file := range m.Files {
		files[i] = verb.File{Name: file.Name, Size: file.Size, Open: func() (io.ReadCloser, error) {
			return s.blobs.Reader(ctx, m.Space, file.SHA256)
		}}
	}
	return files, nil
}

// Expire removes uploads that are past their retention.
func (s *Service) Expire(ctx context.Context, now time.Time) error {
	type row struct{ ID, Files string }
	rows, err := store.Select[row](ctx, s.db, `SELECT id, files FROM uploads WHERE created_at <= $1 LIMIT 1000`, store.At(now.Add(-Retention)))
	if err != nil {
		return fmt.Errorf("find expired uploads: %w", err)
	}
	for _, expired := range rows {
		var m manifest
		if err := json.Unmarshal([]byte(expired.Files), &m); err != nil {
			return fmt.Errorf("read upload: %w", err)
		}
		if err := s.blobs.Drop(ctx, m.Space); err != nil {
			return fmt.Errorf("remove upload: %w", err)
		}
		if _, err := s.db.Exec(ctx, `DELETE FROM uploads WHERE id = $1`, expired.ID); err != nil {
			return err
		}
	}
	return nil
}
