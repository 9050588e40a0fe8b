// Package strategy stores strategies as immutable, numbered versions of a spec.
package strategy

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"assay/internal/platform/dataset"
	"assay/internal/platform/fault"
	"assay/internal/platform/store"
	"assay/internal/platform/verb"
	"assay/internal/research/strategy/spec"
)

// Service holds the strategies of every workspace.
type Service struct {
	db         *store.DB
	datasets   *dataset.Service
	history    History
	promotions Promotions
}

// New returns the service.
func New(db *store.DB, datasets *dataset.Service, history History) *Service {
	return &Service{db: db, datasets: datasets, history: history}
}

// Verbs returns the verbs on strategies.
func (s *Service) Verbs() []verb.Verb {
	return []verb.Verb{s.proposeVerb(), s.getVerb(), s.listVerb()}
}

// Ref names one version of a strategy.
type Ref struct {
	StrategyID string `json:"strategy_id"`
	Name       string `json:"name"`
	Version    int    `json:"version"`
	SpecHash   string `json:"spec_hash"`
}

// Stored is a version with its spec.
type Stored struct {
	Ref
	// Canonical is the spec's JSON, exactly as it was hashed.
	Canonical json.RawMessage
	Spec      *spec.Spec
}

// Parse checks a spec for a caller, freezing a dataset's symbols into it. A spec
// without a name takes defaultName, unless that is empty.
func (s *Service) Parse(ctx context.Context, call *verb.Call, text json.RawMessage, defaultName string) (*spec.Spec, error) {
	return spec.Parse(text, spec.Options{
		DefaultName: defaultName,
		Symbols:     func(id string) ([]string, error) { return s.symbols(ctx, call, id) },
	})
}

// Save stores a spec as the next version of its name, unless the same content is
// already stored. It reports whether the version is new.
func Save(ctx context.Context, tx *store.Tx, workspace string, content *spec.Spec, now time.Time) (Ref, bool, error) {
	canonical := content.Canonical()
	ref := Ref{Name: content.Name, SpecHash: spec.Hash(canonical)}
	if err := tx.Lock(ctx, "strategy "+workspace+" "+ref.Name); err != nil {
		return Ref{}, false, fmt.Errorf("lock strategy: %w", err)
	}
	err := tx.QueryRow(ctx, `SELECT strategy_id, version FROM strategy_versions WHERE workspace_id = $1 AND spec_hash = $2`,
		workspace, ref.SpecHash).Scan(&ref.StrategyID, &ref.Version)
	if !store.IsNoRows(err) {
		return ref, false, err
	}
	err = tx.QueryRow(ctx, `INSERT INTO strategies (id, workspace_id, name, version) VALUES ($1, $2, $3, 1)
		ON CONFLICT (workspace_id, name) DO UPDATE SET version = strategies.version + 1 RETURNING id, version`,
		store.NewID("stg", now), workspace, ref.Name).Scan(&ref.StrategyID, &ref.Version)
	if err != nil {
		return Ref{}, false, fmt.Errorf("number a version: %w", err)
	}
	_, err = tx.Exec(ctx, `INSERT INTO strategy_versions (strategy_id, version, workspace_id, spec_hash, kind, subject, created_at, spec)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8)`,
		ref.StrategyID, ref.Version, workspace, ref.SpecHash, content.Kind(), content.Subject(), store.At(now), []byte(canonical))
	if err != nil {
		return Ref{}, false, fmt.Errorf("insert a version: %w", err)
	}
	return ref, true, nil
}

// Find returns a version of the strategy with the given id or name. Version 0 is the newest.
func (s *Service) Find(ctx context.Context, workspace, idOrName string, version int) (*Stored, error) {
	var (
		found  Stored
		newest int
	)
	err := s.db.QueryRow(ctx, `SELECT id, name, version FROM strategies WHERE workspace_id = $1 AND id = $2
		UNION ALL SELECT id, name, version FROM strategies WHERE workspace_id = $1 AND name = $2`,
		workspace, spec.Tidy(idOrName)).Scan(&found.StrategyID, &found.Name, &newest)
	switch {
	case store.IsNoRows(err):
		return nil, s.unknown(ctx, workspace, idOrName)
	case err != nil:
		return nil, fmt.Errorf("select a strategy: %w", err)
	case version > newest:
		return nil, fault.NotFound("%s has no version %d; its newest is %d.", fault.Quote(found.Name), version, newest).At("version")
	}
	if found.Version = version; version == 0 {
		found.Version = newest
	}
	err = s.db.QueryRow(ctx, `SELECT spec_hash, spec FROM strategy_versions WHERE strategy_id = $1 AND version = $2`,
		found.StrategyID, found.Version).Scan(&found.SpecHash, (*[]byte)(&found.Canonical))
	if err != nil {
		return nil, fmt.Errorf("select a version: %w", err)
	}
	if found.Spec, err = spec.Load(found.Canonical); err != nil {
		return nil, fmt.Errorf("strategy %s: %w", found.StrategyID, err)
	}
	return &found, nil
}

// The most names that are searched for a near miss, and that a refusal lists.
const (
	comparedNames = 1000
	listedNames   = 20
)

func (s *Service) unknown(ctx context.Context, workspace, idOrName string) error {
	names, err := store.Select[string](ctx, s.db, `SELECT name FROM strategies WHERE workspace_id = $1 ORDER BY id DESC LIMIT $2`,
		workspace, comparedNames)
	if err != nil {
		return fmt.Errorf("select names: %w", err)
	}
	advice := "None is stored yet; add one with propose_strategy."
	if near := fault.Nearest(idOrName, names); near != "" {
		advice = fmt.Sprintf("Did you mean %q?", near)
	} else if len(names) > 0 {
		advice = "Stored: " + fault.Some(names, listedNames) + "."
	}
	return fault.NotFound("There is no strategy %s in this workspace. %s", fault.Quote(idOrName), advice)
}
