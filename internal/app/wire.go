package app

import (
	"context"
	"fmt"

	"assay/internal/platform/access"
	"assay/internal/platform/audit"
	"assay/internal/platform/blob"
	"assay/internal/platform/dataset"
	"assay/internal/platform/dispatch"
	"assay/internal/platform/identity"
	"assay/internal/platform/link"
	"assay/internal/platform/outbound"
	"assay/internal/platform/quota"
	"assay/internal/platform/run"
	"assay/internal/platform/session"
	"assay/internal/platform/store"
	"assay/internal/platform/upload"
	"assay/internal/platform/verb"
	"assay/internal/research/analytics"
	"assay/internal/research/backtest"
	"assay/internal/research/fundamental"
	"assay/internal/research/market"
	"assay/internal/research/skill"
	"assay/internal/research/strategy"
	"assay/internal/surface/mcp"
)

// core holds the services of the platform and of research, on which the other parts build.
type core struct {
	blobs      *blob.Store
	client     *outbound.Client
	quotas     *quota.Service
	datasets   *dataset.Service
	runs       *run.Service
	uploads    *upload.Service
	skills     *skill.Service
	prices     *market.Service
	strategies *strategy.Service
	backtests  *backtest.Service
}

// wire builds every service and registers its verbs.
func (a *App) wire(ctx context.Context) error {
	db := a.db
	links, err := link.New(a.signer)
	if err != nil {
		return err
	}
	identities := identity.New(db, a.now)
	if err := identities.Configure(ctx, a.settings.APIKeys, a.signer.Derive); err != nil {
		return fmt.Errorf("ASSAY_API_KEYS: %w", err)
	}
	blobs, err := blob.Open(a.settings.Blobs, func(ctx context.Context) (string, error) { return store.InstallID(ctx, db) })
	if err != nil {
		return err
	}
	trail := audit.New(db, identities.CutOf)
	quotas := quota.New(db)
	sessions := session.New(db, mcp.Workflow)
	datasets := dataset.New(links)
	a.uploads = upload.New(db, blobs, links, quotas, a.settings.ImportDirs)
	a.runs = run.New(db, blobs, quotas, datasets, a.log, a.now, a.settings.Runs)

	datasets.Register(audit.FaultsKind, trail.Faults)
	quotas.Measure(quota.StoredBytes, a.uploads.StoredBytes)
	sessions.Describe(a.runs.Describe)

	d := &dispatch.Dispatcher{
		DB: db, Identity: identities, Sessions: sessions, Audit: trail, Links: links,
		Rate: quota.NewRate(a.settings.RateLimit), Log: a.log, Now: a.now,
	}
	a.dispatcher = d
	d.Register(sessions.Verbs()...)

	a.blobs, a.quotas, a.datasets, a.client = blobs, quotas, datasets, outbound.New(db, a.settings.Outbound, a.now)
	a.wireDocuments()

	// Research.
	a.skills = skill.New(skill.Parts{
		DB: db, Blobs: blobs, Client: a.client, Runs: a.runs, Datasets: datasets, Quotas: quotas,
	})
	d.Register(a.skills.Verbs()...)
	prices := market.New(db, blobs, a.uploads, quotas)
	if !a.settings.Outbound.Offline {
		prices.FetchWith(a.fetchBars)
	}
	datasets.Register(market.DatasetKind, prices.Dataset)
	quotas.Measure(quota.StoredBytes, prices.StoredBytes)
	sessions.Describe(prices.Describe)
	d.Register(prices.Verbs()...)
	facts := fundamental.New(a.library, blobs)
	a.skills.Add(analytics.Skills(prices, datasets, facts)...)
	a.skills.Add(facts.Skills(a.connectStatements)...)
	strategies := strategy.New(db, datasets, backtest.History{DB: db})
	sessions.Describe(strategies.Describe)
	d.Register(strategies.Verbs()...)
	backtests := backtest.New(backtest.Parts{
		DB: db, Blobs: blobs, Signer: a.signer, Links: links, Quotas: quotas,
		Runs: a.runs, Datasets: datasets, Market: prices, Strategies: strategies, Facts: facts,
	})
	d.Register(backtests.Verbs()...)
	a.prices, a.strategies, a.backtests = prices, strategies, backtests

	if err := a.wireTrading(ctx); err != nil {
		return err
	}

	backtests.HelpSweeps()
	a.runs.Confine("ingest", access.ReadDocuments, access.WriteDocuments)
	a.runs.Confine("connect", access.ReadDocuments, access.WriteDocuments)
	d.Register(a.runs.Verbs()...)
	d.Register(datasets.Verbs()...)
	d.Register(a.uploads.Verbs()...)
	d.Register(identities.Verbs()...)
	d.Register(quotas.Verbs()...)
	d.Register(trail.Verbs()...)
	return a.wireConsole(ctx)
}

// fetchBars is the market.Fetcher that runs the catalogue's skills.
func (a *App) fetchBars(ctx context.Context, call *verb.Call, id string, input map[string]string) (*market.Fetched, error) {
	out, err := a.skills.Fetch(ctx, call, id, input)
	if err != nil {
		return nil, err
	}
	currency, _ := out.Meta["currency"].(string)
	return &market.Fetched{
		Rows: out.Table(), Provider: out.Provider, Currency: currency, LacksDividends: out.Meta["lacks_dividends"] == true,
		Fallback: out.Fallback, Notes: out.Notes,
	}, nil
}
