package identity

import (
	"context"
	"slices"
	"strings"
	"unicode"

	"assay/internal/platform/access"
	"assay/internal/platform/fault"
	"assay/internal/platform/store"
	"assay/internal/platform/verb"
)

// MaxWorkspaces bounds an organisation's workspaces.
const MaxWorkspaces = 10_000

type createWorkspaceInput struct {
	Name string `json:"name" required:"true" max:"100" doc:"Unique in the organisation. It can stand for the id in calls."`
}

func (s *Service) createWorkspaceVerb() verb.Verb {
	return verb.New(verb.Spec{
		Name: "create_workspace", Title: "Create a workspace", Route: "POST /v1/workspaces",
		Summary:    "Create a workspace in the caller's organisation.",
		Permission: access.Write, Writes: true, OrgWide: true,
	}, s.createWorkspace)
}

func (s *Service) createWorkspace(ctx context.Context, call *verb.Call, in createWorkspaceInput) (Workspace, error) {
	if len(call.Caller.Workspaces) > 0 {
		return Workspace{}, errScoped
	}
	name := strings.TrimSpace(in.Name)
	if name == "" || isWorkspaceID(name) || strings.ContainsFunc(name, unicode.IsControl) {
		return Workspace{}, fault.Invalid("invalid_name", "A workspace's name is one line of text that does not begin with ws_.").At("name")
	}
	return verb.Commit(ctx, call, func(tx *store.Tx) (Workspace, error) {
		count, err := store.Get[int](ctx, tx, `SELECT COUNT(*) FROM workspaces WHERE org = $1`, call.Org)
		if err != nil {
			return Workspace{}, err
		}
		if count >= MaxWorkspaces {
			return Workspace{}, fault.Invalid("too_many_workspaces", "An organisation can have %d workspaces; use one of them.", MaxWorkspaces)
		}
		workspace, created, err := s.insertWorkspace(ctx, tx, call.Org, name)
		if err == nil && !created {
			return workspace, fault.Conflict("workspace_exists", "A workspace named %s exists; use it, or choose another name.", fault.Quote(name)).At("name")
		}
		call.Workspace = workspace.ID
		return workspace, err
	})
}

type workspaceList struct {
	Workspaces []Workspace `json:"workspaces"`
	NextCursor *string     `json:"next_cursor"`
}

func (s *Service) listWorkspacesVerb() verb.Verb {
	return verb.New(verb.Spec{
		Name: "list_workspaces", Title: "List workspaces", Route: "GET /v1/workspaces",
		Summary:    "List the workspaces that the caller can reach, oldest first.",
		Permission: access.Read, Scope: access.ReadMarket, OrgWide: true,
	}, s.listWorkspaces)
}

func (s *Service) listWorkspaces(ctx context.Context, call *verb.Call, in verb.Page) (out workspaceList, err error) {
	if err := in.CheckID("ws"); err != nil {
		return out, err
	}
	all, err := store.Select[Workspace](ctx, s.db, selectWorkspace+`org = $1 AND id > $2 ORDER BY id`, call.Org, in.Cursor)
	if err != nil {
		return out, err
	}
	all = slices.DeleteFunc(all, func(w Workspace) bool { return !call.Caller.Reaches(w.ID, w.Name) })
	out.Workspaces, out.NextCursor = verb.Cut(in, all, in.Size(100), func(w Workspace) string { return w.ID })
	return out, nil
}

type configureWorkspaceInput struct {
	HoldoutFrom  verb.Day `json:"holdout_from" doc:"YYYY-MM-DD. History from this day on is hidden from everyone but admins."`
	ClearHoldout bool     `json:"clear_holdout" doc:"Remove the holdout."`
}

func (s *Service) configureWorkspaceVerb() verb.Verb {
	return verb.New(verb.Spec{
		Name: "configure_workspace", Title: "Configure the workspace", Tier: verb.ResearchAdmin,
		Summary:    "Set or clear the workspace's holdout date. With neither argument, show the workspace.",
		Permission: access.Administer, Writes: true, Idempotent: true,
	}, s.configureWorkspace)
}

func (s *Service) configureWorkspace(ctx context.Context, call *verb.Call, in configureWorkspaceInput) (Workspace, error) {
	if in.ClearHoldout && in.HoldoutFrom != "" {
		return Workspace{}, fault.Invalid("invalid_arguments", "Give holdout_from or clear_holdout, not both.").At("clear_holdout")
	}
	return verb.Commit(ctx, call, func(tx *store.Tx) (Workspace, error) {
		if in.ClearHoldout || in.HoldoutFrom != "" {
			if _, err := tx.Exec(ctx, `UPDATE workspaces SET holdout_from = $1 WHERE id = $2`, in.HoldoutFrom, call.Workspace); err != nil {
				return Workspace{}, err
			}
		}
		return store.Get[Workspace](ctx, tx, selectWorkspace+`id = $1`, call.Workspace)
	})
}
