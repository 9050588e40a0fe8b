// Package ingest turns files and tables into documents with facts.
//
// A call first copies its files to blobs, so that its run can start again anywhere.
// The run reads each and stores it unseen, in transactions short enough to hold no
// one up. The commit that ends the run then publishes them all at once.
package ingest

import (
	"golang.org/x/sync/semaphore"

	"assay/internal/documents/library"
	"assay/internal/extract"
	"assay/internal/platform/blob"
	"assay/internal/platform/dataset"
	"assay/internal/platform/quota"
	"assay/internal/platform/run"
	"assay/internal/platform/store"
	"assay/internal/platform/upload"
	"assay/internal/platform/verb"
)

// Parts are what the service is built from.
type Parts struct {
	DB       *store.DB
	Blobs    *blob.Store
	Library  *library.Library
	Reader   *extract.Reader
	Uploads  *upload.Service
	Datasets *dataset.Service
	Quotas   *quota.Service
	Runs     *run.Service
}

// Service serves doc_ingest and doc_connect.
type Service struct {
	Parts
	ingests, connects *run.Kind[*job]
	// reading bounds the bytes of the files that are being read at once, and so their memory.
	reading *semaphore.Weighted
}

// New returns the service.
func New(parts Parts) *Service {
	s := &Service{Parts: parts, reading: semaphore.NewWeighted(extract.MaxBytes)}
	s.ingests, s.connects = run.Register(parts.Runs, "ingest", s.work), run.Register(parts.Runs, "connect", s.work)
	parts.Datasets.Register(rowsKind, s.rows)
	return s
}

// Verbs returns the service's verbs.
func (s *Service) Verbs() []verb.Verb { return []verb.Verb{s.ingestVerb(), s.connectVerb()} }
