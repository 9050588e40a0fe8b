package session

import (
	"context"
	"fmt"

	"assay/internal/platform/access"
	"assay/internal/platform/store"
	"assay/internal/platform/verb"
)

type summary struct {
	ID        string     `json:"session_id"`
	Owner     string     `json:"owner" doc:"The key's id, and any principals."`
	Prompt    string     `json:"prompt" doc:"The start of the first prompt."`
	AsOf      verb.Day   `json:"as_of,omitempty"`
	CreatedAt store.Time `json:"created_at"`
	UsedAt    store.Time `json:"last_used_at"`
}

type list struct {
	Sessions   []summary `json:"sessions"`
	NextCursor *string   `json:"next_cursor"`
}

func (s *Service) listVerb() verb.Verb {
	return verb.New(verb.Spec{
		Name: "list_sessions", Title: "List sessions", Tier: verb.ResearchAdmin,
		Summary:    "List the caller's sessions in the workspace, newest first. An admin sees everyone's.",
		Permission: access.Read,
	}, s.list)
}

func (s *Service) list(ctx context.Context, call *verb.Call, in verb.Page) (out list, err error) {
	if err := in.CheckID("ses"); err != nil {
		return out, err
	}
	size := in.Size(50)
	rows, err := store.Select[summary](ctx, s.db, `SELECT id, owner, as_of, created_at, used_at,
			COALESCE((SELECT SUBSTR(prompt, 1, 300) FROM prompts p WHERE p.session_id = s.id ORDER BY p.id LIMIT 1), '') AS prompt
		FROM sessions s WHERE workspace_id = $1 AND (owner = $2 OR $3) AND id < $4 ORDER BY id DESC LIMIT $5`,
		call.Workspace, call.Caller.Owner(), call.Caller.Can(access.Administer), in.Before(), size+1)
	if err != nil {
		return out, fmt.Errorf("list sessions: %w", err)
	}
	for i := range rows {
		rows[i].Prompt = preview(rows[i].Prompt)
	}
	out.Sessions, out.NextCursor = verb.Cut(in, rows, size, func(row summary) string { return row.ID })
	return out, nil
}
