// Package market stores price bars, and serves them to callers and to backtests.
//
// A series is an immutable blob named by its hash. A row says which one a
// symbol now stands for, so a run that kept the hash always finds its bars.
package market

import (
	"assay/internal/engine/series"
	"assay/internal/platform/blob"
	"assay/internal/platform/store"
)

// Service holds the stored bars of every workspace.
type Service struct {
	db      *store.DB
	blobs   *blob.Store
	decoder series.Decoder
	cache   *cache
}

// New returns the service.
func New(db *store.DB, blobs *blob.Store) *Service {
	return &Service{db: db, blobs: blobs, cache: newCache(cacheBytes)}
}
