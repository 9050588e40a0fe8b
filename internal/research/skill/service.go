package skill

import (
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"

	"assay/internal/platform/blob"
	"assay/internal/platform/dataset"
	"assay/internal/platform/outbound"
	"assay/internal/platform/quota"
	"assay/internal/platform/run"
	"assay/internal/platform/store"
	"assay/internal/platform/verb"
)

// Parts are what the service is built on.
type Parts struct {
	DB       *store.DB
	Blobs    *blob.Store
	Client   *outbound.Client
	Runs     *run.Service
	Datasets *dataset.Service
	Quotas   *quota.Service
}

// Service serves the catalogue.
type Service struct {
	Parts
	kind     *run.Kind[request]
	declared []func() *Skill
	// builtIn is the catalogue of an organisation that has not changed its own.
	builtIn func() *shelf
	// shelves holds the catalogues of organisations that have changed theirs, by name and revision.
	shelves *lru.Cache[revision, *shelf]
}

const cachedShelves = 64

// New returns the service, and registers its runs, its datasets and its meter.
func New(parts Parts) *Service {
	s := &Service{Parts: parts}
	s.builtIn = sync.OnceValue(func() *shelf { return newShelf(newStock(s.declared), nil, nil) })
	s.shelves, _ = lru.New[revision, *shelf](cachedShelves) // It fails only for a size below one.
	s.kind = run.Register(parts.Runs, "skill", s.work)
	parts.Datasets.Register(datasetKind, s.openResult)
	parts.Quotas.Measure(quota.StoredBytes, storedBytes)
	return s
}

// Add adds computed skills. Call it before serving.
func (s *Service) Add(skills ...func() *Skill) { s.declared = append(s.declared, skills...) }

// Verbs returns the verbs about skills.
func (s *Service) Verbs() []verb.Verb {
	return []verb.Verb{s.searchVerb(), s.describeVerb(), s.runVerb(), s.publishVerb(), s.deprecateVerb(), s.probeVerb()}
}
