package strategy

import (
	"context"
	"fmt"

	"assay/internal/platform/access"
	"assay/internal/platform/session"
	"assay/internal/platform/store"
	"assay/internal/platform/verb"
)

// How many strategies list_strategies shows unasked, and session_context.
const (
	usualPage    = 50
	contextShown = 10
)

// Summary is a strategy's newest version in brief.
type Summary struct {
	StrategyID string `json:"strategy_id"`
	Name       string `json:"name"`
	Version    int    `json:"version"`
	// Kind is "signals", "rank" or "allocate".
	Kind      string     `json:"kind"`
	Universe  string     `json:"universe"`
	UpdatedAt store.Time `json:"updated_at"`
}

// List is the reply of list_strategies.
type List struct {
	Strategies []Summary `json:"strategies"`
	// Total counts the workspace's strategies.
	Total      int     `json:"total"`
	NextCursor *string `json:"next_cursor"`
}

func (s *Service) listVerb() verb.Verb {
	return verb.New(verb.Spec{
		Name:       "list_strategies",
		Title:      "List strategies",
		Summary:    "List the workspace's strategies, newest first, each at its newest version.",
		Tier:       verb.ResearchAdmin,
		Permission: access.Read,
	}, s.list)
}

func (s *Service) list(ctx context.Context, call *verb.Call, page verb.Page) (list List, err error) {
	if err := page.CheckID("stg"); err != nil {
		return List{}, err
	}
	size := page.Size(usualPage)
	rows, err := store.Select[Summary](ctx, s.db, `SELECT v.strategy_id, s.name, s.version, v.kind, v.subject AS universe, v.created_at AS updated_at
		FROM strategies s JOIN strategy_versions v ON v.strategy_id = s.id AND v.version = s.version
		WHERE s.workspace_id = $1 AND s.id < $2 ORDER BY s.id DESC LIMIT $3`, call.Workspace, page.Before(), size+1)
	if err == nil {
		err = s.db.QueryRow(ctx, `SELECT count(*) FROM strategies WHERE workspace_id = $1`, call.Workspace).Scan(&list.Total)
	}
	if err != nil {
		return List{}, fmt.Errorf("select strategies: %w", err)
	}
	list.Strategies, list.NextCursor = verb.Cut(page, rows, size, func(row Summary) string { return row.StrategyID })
	return list, nil
}

// Describe is the session.Part that lists the newest strategies.
func (s *Service) Describe(ctx context.Context, call *verb.Call) (map[string]any, error) {
	list, err := s.list(ctx, call, verb.Page{Limit: contextShown})
	return map[string]any{"strategies": verb.Fit(list.Strategies, session.PartBytes), "strategy_count": list.Total}, err
}
