// Package market stores price bars, and serves them to callers and to backtests.
//
// A series is an immutable blob named by its hash. A row says which one a
// symbol now stands for, so a run that kept the hash always finds its bars.
package market

import (
	"context"
	"time"

	"assay/internal/engine/series"
	"assay/internal/platform/blob"
	"assay/internal/platform/quota"
	"assay/internal/platform/store"
	"assay/internal/platform/upload"
	"assay/internal/platform/verb"
)

// Service holds the stored bars of every workspace.
type Service struct {
	db      *store.DB
	blobs   *blob.Store
	uploads *upload.Service
	quotas  *quota.Service
	decoder series.Decoder
	cache   *cache
}

// New returns the service. Its Describe, Dataset and StoredBytes are for the
// session, dataset and quota services.
func New(db *store.DB, blobs *blob.Store, uploads *upload.Service, quotas *quota.Service) *Service {
	return &Service{db: db, blobs: blobs, uploads: uploads, quotas: quotas, cache: newCache(cacheBytes)}
}

// Verbs returns the verbs about bars.
func (s *Service) Verbs() []verb.Verb {
	return []verb.Verb{s.ohlcvVerb(), s.importVerb(), s.deleteVerb()}
}

// StoredBytes is the quota.Meter of every version of an organisation's series.
func (s *Service) StoredBytes(ctx context.Context, r store.Reader, org string, _ time.Time) (int64, error) {
	return store.Get[int64](ctx, r, `SELECT CAST(COALESCE(SUM(bytes), 0) AS BIGINT) FROM series_versions WHERE org = $1`, org)
}
