// Package identity keeps organisations, their workspaces and their keys, and
// turns a credential into a caller.
//
// Each call asks the database, so a revocation or a freeze holds from the next call, in every process.
package identity

import (
	"time"

	"assay/internal/platform/access"
	"assay/internal/platform/store"
	"assay/internal/platform/verb"
)

// Service answers who a caller is and where it may work.
type Service struct {
	db  *store.DB
	now func() time.Time
	// configured holds the keys given as a setting, by their hash.
	configured map[string]access.Caller

	others     map[string]Resolver
	keys       store.Memo[string, keyWithOrg]
	orgs       store.Memo[string, Org]
	workspaces store.Memo[[2]string, Workspace]
}

// New returns the service.
func New(db *store.DB, now func() time.Time) *Service {
	return &Service{db: db, now: now, configured: map[string]access.Caller{}, others: map[string]Resolver{}}
}

// Verbs returns the verbs about workspaces and keys.
func (s *Service) Verbs() []verb.Verb {
	return append([]verb.Verb{s.createWorkspaceVerb(), s.listWorkspacesVerb(), s.configureWorkspaceVerb()}, s.keyVerbs()...)
}
