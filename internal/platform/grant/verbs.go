package grant

import (
	"cmp"
	"context"

	"assay/internal/platform/access"
	"assay/internal/platform/fault"
	"assay/internal/platform/identity"
	"assay/internal/platform/store"
	"assay/internal/platform/verb"
)

// listed bounds the clients and the grants of a reply.
const listed = 500

// Verbs returns the verbs about remote access, all of them for people alone.
func (s *Service) Verbs() []verb.Verb {
	reads := func(name, title, summary string, permission access.Permission) verb.Spec {
		return verb.Spec{Name: name, Title: title, Summary: summary, Permission: permission, OrgWide: true, PersonOnly: true}
	}
	writes := func(spec verb.Spec) verb.Spec {
		spec.Writes, spec.AllowedWhenFrozen = true, true
		return spec
	}
	stops := func(spec verb.Spec) verb.Spec {
		spec.Urgent = true
		return writes(spec)
	}
	return []verb.Verb{
		verb.New(writes(reads("review_request", "Read a request for access", "Check an OAuth request, and put its client before the admins if it is new.", access.Read)), s.offer),
		verb.New(writes(reads("grant_access", "Grant access", "Consent to an OAuth request. write:orders takes a fresh code.", access.Read)), s.consent),
		verb.New(reads("list_grants", "List grants", "List the grants in force: the caller's own, or for an admin the organisation's.", access.Read), s.listGrants),
		verb.New(stops(reads("revoke_grant", "Revoke a grant", "End a grant with its tokens and streams. An admin may end anyone's.", access.Read)), s.revokeGrant),
		verb.New(reads("get_remote_access", "Read remote access", "Show the gate, the remote kill switch and the OAuth clients.", access.Administer), s.status),
		verb.New(stops(reads("review_client", "Review a client", "Approve an OAuth client, or revoke it with all of its grants.", access.Administer)), s.review),
		verb.New(stops(reads("halt_remote_access", "Engage the remote kill switch", "End every grant, and refuse new ones.", access.Administer)), s.halt),
		verb.New(writes(reads("resume_remote_access", "Lift the remote kill switch", "Allow new grants. It takes a fresh code.", access.Administer)), s.resume),
		verb.New(writes(reads("rotate_token_key", "Rotate the token key", "Sign with a new key from now on. Nobody is signed out.", access.Administer)), s.rotate),
	}
}

// Listed is a grant in force.
type Listed struct {
	ID         string        `json:"grant_id"`
	UserID     string        `json:"user_id"`
	UserName   string        `json:"user_name"`
	ClientID   string        `json:"client_id"`
	Name       string        `json:"client_name"`
	Scopes     identity.List `json:"scopes"`
	Workspaces identity.List `json:"workspaces"`
	Accounts   identity.List `json:"accounts"`
	CreatedAt  store.Time    `json:"created_at"`
	RenewedAt  store.Time    `json:"renewed_at"`
}

type grantsInput struct {
	Own bool `json:"own" doc:"Only the caller's own."`
	verb.Page
}

// List is the reply of list_grants.
type List struct {
	Grants     []Listed `json:"grants"`
	NextCursor *string  `json:"next_cursor"`
}

func (s *Service) listGrants(ctx context.Context, call *verb.Call, in grantsInput) (out List, err error) {
	if err := in.CheckID(Prefix); err != nil {
		return out, err
	}
	size := in.Size(listed)
	rows, err := store.Select[Listed](ctx, s.parts.DB, `SELECT g.id, g.user_id, u.name AS user_name, g.client_id, g.name, g.scopes, g.workspaces, g.accounts,
		g.created_at, g.renewed_at FROM oauth_grants g JOIN users u ON u.id = g.user_id
		WHERE g.org = $1 AND g.expires_at > $2 AND g.revoked_at = 0 AND (g.user_id = $3 OR $4) AND g.id < $5 ORDER BY g.id DESC LIMIT $6`,
		call.Org, store.At(call.Now), call.Caller.KeyID, call.Caller.Can(access.Administer) && !in.Own, in.Before(), size+1)
	out.Grants, out.NextCursor = verb.Cut(in.Page, rows, size, func(g Listed) string { return g.ID })
	return out, err
}

type grantRef struct {
	GrantID string `json:"grant_id" required:"true" max:"200"`
}

func (s *Service) revokeGrant(ctx context.Context, call *verb.Call, in grantRef) (grantRef, error) {
	return verb.Commit(ctx, call, func(tx *store.Tx) (grantRef, error) {
		found, err := store.Get[bool](ctx, tx, `SELECT EXISTS (SELECT 1 FROM oauth_grants WHERE id = $1 AND org = $2 AND (user_id = $3 OR $4))`,
			in.GrantID, call.Org, call.Caller.KeyID, call.Caller.Can(access.Administer))
		if err != nil || !found {
			return in, cmp.Or[error](err, fault.NotFound("There is no grant %s that you may revoke.", fault.Quote(in.GrantID)).At("grant_id"))
		}
		return in, s.revoke(ctx, tx, `id = $2`, in.GrantID)
	})
}

// Reviewed is a client as an organisation's admins see it.
type Reviewed struct {
	ID        string     `json:"client_id"`
	Metadata  Metadata   `json:"metadata"`
	State     string     `json:"state" enum:"pending,approved,revoked"`
	CreatedAt store.Time `json:"created_at"`
}

// Status is the reply of get_remote_access.
type Status struct {
	Open            bool           `json:"open"`
	URL             string         `json:"url,omitempty"`
	Scopes          []access.Scope `json:"scopes"`
	RequireApproval bool           `json:"require_approval"`
	HaltedAt        store.Time     `json:"halted_at"`
	Clients         []Reviewed     `json:"clients" doc:"The newest 500, those that the organisation has met first."`
}

// reviewable selects the clients that the organisation $1 has met. A registration belongs to no
// organisation, so those that nobody has met are added only for the operator's own, where $2 is true.
const reviewable = `oauth_clients LEFT JOIN oauth_reviews ours ON ours.client_id = oauth_clients.id AND ours.org = $1
	WHERE (ours.state IS NOT NULL OR ($2 AND ` + unmet + `))`

func (s *Service) status(ctx context.Context, call *verb.Call, _ struct{}) (out Status, err error) {
	if out = (Status{Open: s.Open(), Scopes: s.Scopes(), RequireApproval: s.RequireApproval}); out.Open {
		out.URL = s.Audience()
	}
	if out.HaltedAt, err = store.Get[store.Time](ctx, s.parts.DB, `SELECT COALESCE(MAX(at), 0) FROM oauth_halts WHERE org = $1`, call.Org); err != nil {
		return out, err
	}
	out.Clients, err = store.Select[Reviewed](ctx, s.parts.DB, `SELECT oauth_clients.id, metadata, COALESCE(ours.state, 'pending') AS state, created_at
		FROM `+reviewable+` ORDER BY ours.state IS NULL, created_at DESC LIMIT $3`, call.Org, call.Org == identity.LocalOrg, listed)
	return out, err
}

type reviewInput struct {
	ClientID string `json:"client_id" required:"true" max:"2000"`
	State    string `json:"state" required:"true" enum:"approved,revoked"`
}

func (s *Service) review(ctx context.Context, call *verb.Call, in reviewInput) (reviewInput, error) {
	return verb.Commit(ctx, call, func(tx *store.Tx) (reviewInput, error) {
		// An admin reviews only the clients that their page lists, and so learns of no other organisation's.
		known, err := store.Get[bool](ctx, tx, `SELECT EXISTS (SELECT 1 FROM `+reviewable+` AND oauth_clients.id = $3)`,
			call.Org, call.Org == identity.LocalOrg, in.ClientID)
		if err != nil || !known {
			return in, cmp.Or[error](err, fault.NotFound("There is no client %s to review. One is listed once a user of yours has opened its consent page.",
				fault.Quote(in.ClientID)).At("client_id"))
		}
		_, _, err = meet(ctx, tx, call.Org, in.ClientID)
		if err == nil && in.State == Revoked {
			err = s.revoke(ctx, tx, `org = $2 AND client_id = $3`, call.Org, in.ClientID)
		}
		if err != nil {
			return in, err
		}
		return in, setReview(ctx, tx, call.Org, in.ClientID, in.State)
	})
}

func setReview(ctx context.Context, tx *store.Tx, org, clientID, state string) error {
	_, err := tx.Exec(ctx, `UPDATE oauth_reviews SET state = $1 WHERE org = $2 AND client_id = $3`, state, org, clientID)
	return err
}

type switched struct {
	Halted bool `json:"halted"`
}

func (s *Service) halt(ctx context.Context, call *verb.Call, _ struct{}) (switched, error) {
	return verb.Commit(ctx, call, func(tx *store.Tx) (switched, error) {
		err := tx.Lock(ctx, "oauth "+call.Org)
		if err == nil {
			_, err = tx.Exec(ctx, `INSERT INTO oauth_halts (org, at) VALUES ($1, $2) ON CONFLICT DO NOTHING`, call.Org, store.At(call.Now))
		}
		if err == nil {
			err = s.revoke(ctx, tx, `org = $2`, call.Org)
		}
		return switched{Halted: true}, err
	})
}

func (s *Service) resume(ctx context.Context, call *verb.Call, _ struct{}) (switched, error) {
	if err := call.RequireCode(); err != nil {
		return switched{}, err
	}
	return verb.Commit(ctx, call, func(tx *store.Tx) (switched, error) {
		_, err := tx.Exec(ctx, `DELETE FROM oauth_halts WHERE org = $1`, call.Org)
		return switched{}, err
	})
}

type rotated struct {
	KeyID string `json:"kid"`
}

func (s *Service) rotate(ctx context.Context, call *verb.Call, _ struct{}) (rotated, error) {
	if call.Org != identity.LocalOrg {
		return rotated{}, fault.Forbidden("operator_required", "The key is the whole server's, so only an admin of %s rotates it.", identity.LocalOrg)
	}
	return verb.Commit(ctx, call, func(tx *store.Tx) (out rotated, err error) {
		out.KeyID, err = s.addKey(ctx, tx, call.Now)
		return out, err
	})
}
