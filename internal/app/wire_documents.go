package app

import (
	"context"
	"path/filepath"

	"assay/internal/documents/browse"
	"assay/internal/documents/curate"
	"assay/internal/documents/ingest"
	"assay/internal/documents/library"
	"assay/internal/documents/reason"
	"assay/internal/documents/search"
	"assay/internal/extract"
	"assay/internal/platform/quota"
	"assay/internal/platform/run"
)

type documentParts struct {
	library  *library.Library
	reader   *extract.Reader
	ingester *ingest.Service
}

func (a *App) wireDocuments() {
	d := a.dispatcher
	a.library, a.reader = library.New(a.db, a.blobs), extract.NewReader(filepath.Join(a.settings.DataDir, "cache"))
	a.quotas.Measure(quota.Documents, library.CountDocuments)
	a.quotas.Measure(quota.StoredBytes, library.StoredBytes)

	judge := search.NewJudge(a.db, a.settings.Outbound, a.now)
	browser := &browse.Service{Library: a.library, Reader: a.reader}
	d.Sessions.Describe(browser.Describe)
	d.Register((&search.Service{Library: a.library, Judge: judge}).Verbs()...)
	d.Register((&reason.Service{DB: a.db, Library: a.library, Signer: a.signer, Links: d.Links, Passages: search.Passages}).Verbs()...)
	d.Register(browser.Verbs()...)
	a.ingester = ingest.New(ingest.Parts{
		DB: a.db, Blobs: a.blobs, Library: a.library, Reader: a.reader, Uploads: a.uploads, Datasets: a.datasets, Quotas: a.quotas, Runs: a.runs,
	})
	d.Register(a.ingester.Verbs()...)
	d.Register((&curate.Service{Library: a.library, Uploads: a.uploads}).Verbs()...)
}

// connectStatements is the fundamental.Connector that runs company.statements.
func (a *App) connectStatements(ctx context.Context, job *run.Job, company string) (ticker string, err error) {
	out, err := a.skills.Fetch(ctx, job.Call, "company.statements", map[string]string{"company": company, "periods": "10"})
	if err != nil {
		return "", err
	}
	return a.ingester.Connect(ctx, job, "company.statements.csv", out.Table())
}

func (a *App) closeDocuments() { a.reader.Close() }
