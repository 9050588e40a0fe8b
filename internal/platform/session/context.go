package session

import (
	"context"
	"fmt"
	"maps"
	"strings"

	"assay/internal/platform/access"
	"assay/internal/platform/fault"
	"assay/internal/platform/store"
	"assay/internal/platform/verb"
)

const (
	recentPrompts = 5
	// previewBytes is how much of a prompt a list shows. The audit trail has it whole.
	previewBytes = 240
)

type contextInput struct {
	Prompt string   `json:"prompt" max:"100000" doc:"The person's request, in their own words. It heads the trace that they review."`
	AsOf   verb.Day `json:"as_of" doc:"YYYY-MM-DD. Hides everything that became known after this day, for the whole session."`
}

type prompt struct {
	SessionID string     `json:"session_id"`
	Prompt    string     `json:"prompt"`
	CreatedAt store.Time `json:"at"`
}

func (s *Service) contextVerb() verb.Verb {
	return verb.New(verb.Spec{
		Name: "session_context", Title: "Start a session", Tier: verb.Research,
		Summary: "Call this first. Starts a session, which later calls join, and returns what the workspace holds " +
			"(symbols, strategies, recent prompts and runs) and the workflow. With session_id it continues that session.",
		Permission: access.Read, OpensSession: true,
	}, s.open)
}

func (s *Service) open(ctx context.Context, call *verb.Call, in contextInput) (map[string]any, error) {
	continued := call.Session != ""
	if continued && in.AsOf != "" && in.AsOf != call.AsOf {
		return nil, fault.Conflict("as_of_fixed", "A session's as_of never changes; leave out session_id to start another.").At("as_of")
	}
	call.AsOf = call.AsOf.Earlier(in.AsOf)
	reply, err := s.describe(ctx, call)
	if err != nil {
		return nil, err
	}
	return verb.Commit(ctx, call, func(tx *store.Tx) (map[string]any, error) {
		now, owner := store.At(call.Now), call.Caller.Owner()
		if !continued {
			call.Session = store.NewID("ses", call.Now)
			if _, err := tx.Exec(ctx, `INSERT INTO sessions (id, workspace_id, owner, as_of, created_at, used_at)
				VALUES ($1, $2, $3, $4, $5, $5)`, call.Session, call.Workspace, owner, in.AsOf, now); err != nil {
				return nil, fmt.Errorf("insert session: %w", err)
			}
		}
		if text := access.WithoutKeys([]byte(strings.TrimSpace(in.Prompt))); len(text) > 0 {
			if _, err := tx.Exec(ctx, `INSERT INTO prompts (id, workspace_id, session_id, owner, prompt, created_at)
				VALUES ($1, $2, $3, $4, $5, $6)`, store.NewID("pmt", call.Now), call.Workspace, call.Session, owner, string(text), now); err != nil {
				return nil, fmt.Errorf("insert prompt: %w", err)
			}
		}
		return reply, nil
	})
}

func (s *Service) describe(ctx context.Context, call *verb.Call) (map[string]any, error) {
	prompts, err := store.Select[prompt](ctx, s.db, `SELECT session_id, prompt, created_at FROM prompts
		WHERE workspace_id = $1 AND owner = $2 ORDER BY id DESC LIMIT $3`, call.Workspace, call.Caller.Owner(), recentPrompts)
	if err != nil {
		return nil, fmt.Errorf("list prompts: %w", err)
	}
	for i := range prompts {
		prompts[i].Prompt = preview(prompts[i].Prompt)
	}
	reply := map[string]any{"role": call.Caller.Role, "recent_prompts": verb.Fit(prompts, PartBytes/2), "workflow": s.workflow}
	for _, part := range s.parts {
		members, err := part(ctx, call)
		if err != nil {
			return nil, err
		}
		maps.Copy(reply, members)
	}
	return reply, nil
}

func preview(text string) string {
	if len(text) <= previewBytes {
		return text
	}
	return strings.ToValidUTF8(text[:previewBytes], "") + "…"
}
