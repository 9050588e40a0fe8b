package trace

import (
	"context"
	"slices"

	"assay/internal/platform/access"
	"assay/internal/platform/fault"
	"assay/internal/platform/identity"
	"assay/internal/platform/store"
	"assay/internal/platform/verb"
)

type idsInput struct {
	IDs []string `json:"ids" max:"200"`
}

func (s Service) totals(ctx context.Context, org, session string) (t Totals, err error) {
	err = s.DB.QueryRow(ctx, `SELECT COUNT(*), COUNT(*) FILTER (WHERE status_code >= 400), CAST(COALESCE(SUM(duration_us), 0) AS BIGINT)
		FROM audit_events WHERE org = $1 AND session_id <> '' AND session_id = $2`, org, session).Scan(&t.Calls, &t.Refused, &t.Duration)
	return t, err
}

type summaries struct {
	Sessions map[string]Totals `json:"sessions"`
}

func (s Service) summarise(ctx context.Context, call *verb.Call, in idsInput) (summaries, error) {
	out := summaries{Sessions: map[string]Totals{}}
	for _, id := range in.IDs {
		_, err := s.session(ctx, call, id)
		if err == nil {
			out.Sessions[id], err = s.totals(ctx, call.Org, id)
		}
		if err != nil && fault.Code(err) != "not_found" {
			return out, err
		}
	}
	return out, nil
}

type names struct {
	Names map[string]string `json:"names"`
}

func (s Service) name(ctx context.Context, call *verb.Call, in idsInput) (names, error) {
	out := names{Names: map[string]string{identity.LocalKeyID: "This machine", access.OperatorKeyID: "The operator"}}
	wanted := []any{call.Caller.KeyID}
	if call.Caller.Can(access.Administer) {
		for _, id := range slices.Compact(slices.Sorted(slices.Values(in.IDs))) {
			wanted = append(wanted, id)
		}
	}
	args := store.Args{call.Org}
	among := ` WHERE org = $1 AND name <> '' AND id IN ` + args.List(wanted...)
	found, err := store.Select[struct{ ID, Name string }](ctx, s.DB,
		`SELECT id, name FROM api_keys`+among+` UNION ALL SELECT id, name FROM users`+among+` UNION ALL SELECT id, name FROM oauth_grants`+among, args...)
	for _, caller := range found {
		out.Names[caller.ID] = caller.Name
	}
	return out, err
}
