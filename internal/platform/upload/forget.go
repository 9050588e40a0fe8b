package upload

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"assay/internal/platform/store"
)

// Forget removes a file from a workspace's waiting uploads, so that erasing a document leaves no copy.
func (s *Service) Forget(ctx context.Context, workspace, sha256 string) error {
	type row struct{ ID, Files string }
	rows, err := store.Select[row](ctx, s.db, `SELECT id, files FROM uploads WHERE workspace_id = $1 AND files LIKE $2`, workspace, "%"+sha256+"%")
	if err != nil {
		return fmt.Errorf("find uploads: %w", err)
	}
	for _, upload := range rows {
		var m manifest
		if err := json.Unmarshal([]byte(upload.Files), &m); err != nil {
			return fmt.Errorf("read upload: %w", err)
		}
		if err := s.blobs.Delete(ctx, m.Space, sha256); err != nil {
			return fmt.Errorf("remove an uploaded file: %w", err)
		}
		m.Files = slices.DeleteFunc(m.Files, func(file stored) bool { return file.SHA256 == sha256 })
		encoded, _ := json.Marshal(m) // It was JSON a moment ago.
		if _, err := s.db.Exec(ctx, `UPDATE uploads SET files = $1 WHERE id = $2`, string(encoded), upload.ID); err != nil {
			return err
		}
	}
	return nil
}
