// Package library stores documents and their facts, and shows each caller the part that it may see.
//
// Every change to a workspace's documents is a generation. What a workspace
// holds apart from its facts and text is small, and is kept in memory for as
// long as its latest generation stays the same. A View of it names the documents
// and subjects that a caller may read, and every query is confined to those.
package library

import (
	"context"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"assay/internal/platform/blob"
	"assay/internal/platform/store"
)

// cachedWorkspaces bounds the workspaces whose catalogues a process keeps.
const cachedWorkspaces = 256

// Library is the store of documents.
type Library struct {
	db         *store.DB
	blobs      *blob.Store
	catalogues *lru.Cache[string, *catalogue]
}

// New returns the library.
func New(db *store.DB, blobs *blob.Store) *Library {
	catalogues, _ := lru.New[string, *catalogue](cachedWorkspaces) // It refuses only a size below 1.
	return &Library{db: db, blobs: blobs, catalogues: catalogues}
}

// CountDocuments is the quota.Meter of documents. One that has been replaced does not count.
func CountDocuments(ctx context.Context, r store.Reader, org string, _ time.Time) (int64, error) {
	return store.Get[int64](ctx, r, `SELECT COUNT(*) FROM documents WHERE org = $1 AND erased = 0 AND replaced = 0 AND added > 0`, org)
}

// StoredBytes is the quota.Meter of the documents' files, those of earlier generations included.
func StoredBytes(ctx context.Context, r store.Reader, org string, _ time.Time) (int64, error) {
	return store.Get[int64](ctx, r, `SELECT CAST(COALESCE(SUM(bytes), 0) AS BIGINT) FROM documents WHERE org = $1 AND erased = 0 AND added > 0`, org)
}
