// Package backtest runs strategies over stored bars and serves their results.
//
// A run keeps only its orders, its findings and the names of the series that it
// read. Curves, datasets and the signed bundle follow from those when asked for,
// so a run costs little more than the engine does.
package backtest

import (
	"context"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"assay/internal/platform/blob"
	"assay/internal/platform/dataset"
	"assay/internal/platform/link"
	"assay/internal/platform/quota"
	"assay/internal/platform/run"
	"assay/internal/platform/sign"
	"assay/internal/platform/store"
	"assay/internal/platform/verb"
	"assay/internal/research/backtest/attest"
	"assay/internal/research/fundamental"
	"assay/internal/research/market"
	"assay/internal/research/strategy"
)

const (
	// The kinds of run.
	runKind   = "backtest"
	sweepKind = "sweep"
	// cachedSurveys covers a few periods of the largest universe.
	cachedSurveys = 20_000
	// cachedAccounts bounds the runs that stay rebuilt while their files are paged through.
	cachedAccounts = 4
	// cachedSweeps does the same for the cells of sweeps.
	cachedSweeps = 2
)

// Parts are the services that backtests stand on.
type Parts struct {
	DB         *store.DB
	Blobs      *blob.Store
	Signer     *sign.Signer
	Links      *link.Maker
	Quotas     *quota.Service
	Runs       *run.Service
	Datasets   *dataset.Service
	Market     *market.Service
	Strategies *strategy.Service
	Facts      *fundamental.Service
}

// Service runs the backtests of every workspace.
type Service struct {
	parts    Parts
	kind     *run.Kind[*job]
	sweeps   *run.Kind[*sweepJob]
	cells    *lru.Cache[string, *cells]
	surveys  *lru.Cache[stretch, attest.Survey]
	accounts *lru.Cache[string, *account]
	// rerunning is held by the one verify_run that is at work.
	rerunning chan struct{}
}

// New returns the service, and registers its kind of run, its datasets and its use of storage.
func New(parts Parts) *Service {
	s := &Service{parts: parts, rerunning: make(chan struct{}, 1)}
	// lru.New refuses only a size below one.
	s.surveys, _ = lru.New[stretch, attest.Survey](cachedSurveys)
	s.accounts, _ = lru.New[string, *account](cachedAccounts)
	s.cells, _ = lru.New[string, *cells](cachedSweeps)
	s.sweeps = run.Register(parts.Runs, sweepKind, s.workSweep)
	parts.Datasets.Register(trialsKind, s.sweepDataset((*cells).trialsTable))
	parts.Datasets.Register(foldsKind, s.sweepDataset((*cells).foldsTable))
	s.kind = run.Register(parts.Runs, runKind, s.work)
	for kind, table := range tables {
		parts.Datasets.Register(kind, func(ctx context.Context, call *verb.Call, runID string) (*dataset.Table, error) {
			a, err := s.account(ctx, call, runID)
			if err != nil {
				return nil, err
			}
			return table(a), nil
		})
	}
	parts.Quotas.Measure(quota.StoredBytes, func(ctx context.Context, r store.Reader, org string, _ time.Time) (int64, error) {
		return store.Get[int64](ctx, r, `SELECT CAST(COALESCE(SUM(bytes), 0) AS BIGINT)
			FROM (SELECT bytes FROM backtests WHERE org = $1 UNION ALL SELECT bytes FROM sweeps WHERE org = $1) AS results`, org)
	})
	return s
}

// Verbs returns the verbs on backtests.
func (s *Service) Verbs() []verb.Verb {
	return []verb.Verb{s.runVerb(), s.sweepVerb(), s.rerunVerb(), s.artifactVerb(), s.downloadVerb()}
}
