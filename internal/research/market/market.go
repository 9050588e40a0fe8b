// Package market imports, fetches and stores price bars, and serves them to callers and to backtests.
//
// A series is an immutable blob named by its hash. A row says which one a
// symbol now stands for, and a run pins those it reads, so it always finds them.
package market

import (
	"context"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/singleflight"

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
	pins    *lru.Cache[pin, struct{}]
	// known holds look-ups by workspace, symbol and interval. It does not show a call its own writes.
	known     store.Memo[[3]string, Resolved]
	universes *lru.Cache[universe, Resolved]

	// fetcher is nil where nothing may be fetched.
	fetcher  Fetcher
	flights  singleflight.Group
	setbacks *lru.Cache[flight, setback]
}

// New returns the service. Its Describe, Dataset and StoredBytes are for the
// session, dataset and quota services.
func New(db *store.DB, blobs *blob.Store, uploads *upload.Service, quotas *quota.Service) *Service {
	pins, _ := lru.New[pin, struct{}](rememberedPins) // New refuses only a size below one.
	setbacks, _ := lru.New[flight, setback](rememberedSetbacks)
	universes, _ := lru.New[universe, Resolved](rememberedUniverses)
	return &Service{db: db, blobs: blobs, uploads: uploads, quotas: quotas, cache: newCache(cacheBytes), pins: pins, setbacks: setbacks, universes: universes}
}

// Verbs returns the verbs about bars.
func (s *Service) Verbs() []verb.Verb {
	return []verb.Verb{s.ohlcvVerb(), s.importVerb(), s.deleteVerb()}
}

// StoredBytes is the quota.Meter of the versions that an organisation holds.
func (s *Service) StoredBytes(ctx context.Context, r store.Reader, org string, _ time.Time) (int64, error) {
	return store.Get[int64](ctx, r, `SELECT CAST(COALESCE(SUM(bytes), 0) AS BIGINT) FROM series_versions WHERE org = $1`, org)
}
