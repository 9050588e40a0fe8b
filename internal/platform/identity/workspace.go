package identity

import (
	"context"
	"slices"
	"strings"

	"assay/internal/platform/access"
	"assay/internal/platform/fault"
	"assay/internal/platform/store"
	"assay/internal/platform/verb"
)

// DefaultWorkspace is the name of the workspace that serves calls naming none.
const DefaultWorkspace = "default"

// Workspace is where everything stored belongs.
type Workspace struct {
	ID   string `json:"workspace_id"`
	Org  string `json:"-"`
	Name string `json:"name"`
	// HoldoutFrom is the first day of history hidden from all but admins.
	HoldoutFrom verb.Day   `json:"holdout_from,omitempty"`
	CreatedAt   store.Time `json:"created_at"`
}

// Cut returns the last day of history that the workspace lets a caller see, or "".
func (w *Workspace) Cut(caller *access.Caller) verb.Day {
	if w.HoldoutFrom == "" || caller.Can(access.Administer) {
		return ""
	}
	return w.HoldoutFrom.Add(-1)
}

var (
	errOtherOrg = fault.Plain(403, "workspace_forbidden", "Workspace does not belong to your organization")
	errScoped   = fault.Plain(403, "workspace_forbidden", "This API key is scoped to other workspaces; it cannot reach this one")
)

// Resolve returns the workspace that serves a call, which may name one by its id or its name.
func (s *Service) Resolve(ctx context.Context, caller *access.Caller, name string) (Workspace, error) {
	if name != "" {
		return s.named(ctx, caller, name)
	}
	if len(caller.Workspaces) == 1 {
		return s.named(ctx, caller, caller.Workspaces[0])
	}
	workspace, err := s.find(ctx, caller, DefaultWorkspace)
	switch {
	case err != nil && !store.IsNoRows(err):
		return workspace, err
	case err == nil && caller.Reaches(workspace.ID, workspace.Name):
		return workspace, nil
	case len(caller.Workspaces) > 1:
		return Workspace{}, fault.Invalid("workspace_id_required", "This key reaches several workspaces; pass workspace_id as one of: %s.",
			fault.Some(caller.Workspaces, 100)).At("workspace_id").With("workspaces", caller.Workspaces[:min(len(caller.Workspaces), 100)])
	case caller.SeesOnlyDocuments() || !slices.Contains([]access.Role{access.Analyst, access.Admin}, caller.Role):
		return workspace, fault.Forbidden("no_default_workspace", "The organisation has no default workspace yet. Pass workspace_id, "+
			"or have an analyst's or admin's key make any call, which creates it.")
	}
	err = s.db.Write(ctx, func(tx *store.Tx) error {
		_, _, err := s.insertWorkspace(ctx, tx, caller.Org, DefaultWorkspace)
		return err
	})
	if err != nil {
		return workspace, err
	}
	return s.find(ctx, caller, DefaultWorkspace)
}

func (s *Service) named(ctx context.Context, caller *access.Caller, name string) (Workspace, error) {
	workspace, err := s.find(ctx, caller, name)
	switch {
	case store.IsNoRows(err):
		return workspace, fault.NotFound("There is no workspace %s; GET /v1/workspaces lists them, and POST creates one.",
			fault.Quote(name)).At("workspace_id")
	case err != nil:
		return workspace, err
	case workspace.Org != caller.Org:
		return Workspace{}, errOtherOrg
	case !caller.Reaches(workspace.ID, workspace.Name):
		return Workspace{}, errScoped
	}
	return workspace, nil
}

// CutOf is Workspace.Cut for a workspace given by its id.
func (s *Service) CutOf(ctx context.Context, caller *access.Caller, id string) (verb.Day, error) {
	workspace, err := s.find(ctx, caller, id)
	return workspace.Cut(caller), err
}

// Locate returns the workspace under which a refusal is filed, or a zero one. Where the
// caller's organisation is known, a name will do, and another organisation's is never returned.
func (s *Service) Locate(ctx context.Context, org, name string) Workspace {
	if name == "" {
		return Workspace{}
	}
	workspace, err := s.find(ctx, &access.Caller{Org: org}, name)
	if err != nil || org != "" && workspace.Org != org {
		return Workspace{}
	}
	return workspace
}

func isWorkspaceID(name string) bool { return strings.HasPrefix(name, "ws_") }

const selectWorkspace = `SELECT id, org, name, holdout_from, created_at FROM workspaces WHERE `

// find looks an id up in every organisation, and a name in the caller's.
func (s *Service) find(ctx context.Context, caller *access.Caller, name string) (Workspace, error) {
	return s.workspaces.Get(caller.Generation, [2]string{caller.Org, name}, func() (w Workspace, err error) {
		query, args := selectWorkspace+`name = $1 AND org = $2`, []any{name, caller.Org}
		if isWorkspaceID(name) {
			query, args = selectWorkspace+`id = $1`, args[:1]
		}
		err = s.db.QueryRow(ctx, query, args...).Scan(&w.ID, &w.Org, &w.Name, &w.HoldoutFrom, &w.CreatedAt)
		return w, err
	})
}

func (s *Service) insertWorkspace(ctx context.Context, tx *store.Tx, org, name string) (w Workspace, created bool, err error) {
	w = Workspace{ID: store.NewID("ws", s.now()), Org: org, Name: name, CreatedAt: store.At(s.now())}
	rows, err := tx.Exec(ctx, `INSERT INTO workspaces (id, org, name, created_at) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`,
		w.ID, org, name, w.CreatedAt)
	return w, rows == 1, err
}
