package grant

import (
	"cmp"
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/base64"
	"encoding/hex"
	"net/url"

	"assay/internal/platform/access"
	"assay/internal/platform/store"
)

// Tokens is the token endpoint's answer.
type Tokens struct {
	Access    string `json:"access_token"`
	Type      string `json:"token_type"`
	ExpiresIn int    `json:"expires_in"`
	Refresh   string `json:"refresh_token"`
	Scope     string `json:"scope"`
}

// ticket is a code or a refresh token, as stored.
type ticket struct {
	GrantID, ClientID, Org, RedirectURI, Challenge string
	ExpiresAt, UsedAt                              store.Time
}

func findTicket(ctx context.Context, r store.Reader, secret string) (ticket, error) {
	return store.Get[ticket](ctx, r, `SELECT t.grant_id, g.client_id, g.org, t.redirect_uri, t.challenge, t.expires_at, t.used_at
		FROM oauth_tickets t JOIN oauth_grants g ON g.id = t.grant_id WHERE t.hash = $1`, access.Hash(secret))
}

var (
	errBadGrant = refuse("invalid_grant", "The code or refresh token is unknown, has expired, was revoked or is another client's. Sign in again.")
	errReused   = refuse("invalid_grant", "The code or refresh token had been used before, so everything that came from it is revoked. Sign in again.")
)

// Exchange answers a token request of an authenticated client. The caller names
// the grant wherever it is known, with a refusal too, for the audit trail.
func (s *Service) Exchange(ctx context.Context, c Client, form url.Values) (Tokens, *access.Caller, error) {
	kind := form.Get("grant_type")
	secret := form.Get(map[string]string{"authorization_code": "code", "refresh_token": "refresh_token"}[kind])
	switch {
	case kind != "authorization_code" && kind != "refresh_token":
		return Tokens{}, nil, refuse("unsupported_grant_type", "The grant_type must be authorization_code or refresh_token.")
	case secret == "":
		return Tokens{}, nil, refuse("invalid_request", "The code or the refresh_token is missing.")
	}
	if err := s.checkResources(form["resource"]); err != nil {
		return Tokens{}, nil, err
	}
	t, err := findTicket(ctx, s.parts.DB, secret)
	if store.IsNoRows(err) {
		return Tokens{}, nil, errBadGrant
	}
	if err != nil {
		return Tokens{}, nil, err
	}
	known := &access.Caller{Org: t.Org, KeyID: t.GrantID}
	if isCode := t.Challenge != ""; t.ClientID != c.ID || isCode != (kind == "authorization_code") {
		return Tokens{}, known, errBadGrant
	} else if isCode && !t.provedBy(form) {
		return Tokens{}, known, refuse("invalid_grant", "The code_verifier or the redirect_uri is not the one that this code was asked for with.")
	}
	tokens, err := s.redeem(ctx, t, secret, form.Get("scope"))
	return tokens, known, err
}

// minVerifier is the fewest characters of a PKCE verifier (RFC 7636, 4.1).
const minVerifier = 43

func (t ticket) provedBy(form url.Values) bool {
	verifier, uri := form.Get("code_verifier"), form.Get("redirect_uri")
	sum := sha256.Sum256([]byte(verifier))
	return len(verifier) >= minVerifier && (uri == "" || uri == t.RedirectURI) &&
		subtle.ConstantTimeCompare([]byte(base64.RawURLEncoding.EncodeToString(sum[:])), []byte(t.Challenge)) == 1
}

func (s *Service) redeem(ctx context.Context, t ticket, secret, scope string) (Tokens, error) {
	now := s.parts.Now()
	caller, err := s.callerOf(ctx, t.GrantID)
	if ended(err) {
		return Tokens{}, errBadGrant
	}
	if err != nil {
		return Tokens{}, err
	}
	if t.Challenge == "" {
		// A refresh may narrow the access token. The refresh token keeps the grant's scopes (RFC 6749, 6).
		if caller.Scopes, err = narrow(caller.Scopes, scope); err != nil {
			return Tokens{}, err
		}
	}
	// The successor follows from the secret, so refreshes made at once all get the same one and the family never forks.
	derived, err := s.parts.Signer.Derive("refresh " + secret)
	if err != nil {
		return Tokens{}, err
	}
	tokens := Tokens{Type: "Bearer", ExpiresIn: int(AccessLifetime.Seconds()), Refresh: hex.EncodeToString(derived), Scope: Join(caller.Scopes)}
	if tokens.Access, err = s.issue(ctx, t, tokens.Scope, now); err != nil {
		return Tokens{}, err
	}
	var refusal error
	err = s.parts.DB.Write(ctx, func(tx *store.Tx) error {
		refusal, err = s.spend(ctx, tx, secret, tokens.Refresh)
		return err
	})
	if err := cmp.Or(err, refusal); err != nil {
		return Tokens{}, err
	}
	return tokens, nil
}

// spend uses a ticket up and stores its successor. Its refusal is apart from its error, since a revocation must commit.
func (s *Service) spend(ctx context.Context, tx *store.Tx, secret, successor string) (refusal, err error) {
	if err := tx.Lock(ctx, "oauth ticket "+access.Hash(secret)); err != nil {
		return nil, err
	}
	now := s.parts.Now()
	t, err := findTicket(ctx, tx, secret)
	switch {
	case err != nil:
		return nil, err
	case t.UsedAt != 0:
		next, err := findTicket(ctx, tx, successor)
		if err == nil && t.Challenge == "" && next.UsedAt == 0 && now.Sub(t.UsedAt.Time()) <= Grace {
			return nil, nil
		}
		return errReused, s.revoke(ctx, tx, `id = $2`, t.GrantID)
	case t.ExpiresAt <= store.At(now):
		return errBadGrant, nil
	}
	ends := store.At(now.Add(RefreshLifetime))
	if _, err := tx.Exec(ctx, `UPDATE oauth_tickets SET used_at = $1 WHERE hash = $2`, store.At(now), access.Hash(secret)); err != nil {
		return nil, err
	}
	if _, err := tx.Exec(ctx, `INSERT INTO oauth_tickets (hash, grant_id, expires_at) VALUES ($1, $2, $3)`, access.Hash(successor), t.GrantID, ends); err != nil {
		return nil, err
	}
	_, err = tx.Exec(ctx, `UPDATE oauth_grants SET renewed_at = $1, expires_at = $2 WHERE id = $3`, store.At(now), ends, t.GrantID)
	return nil, err
}

// Revoke ends the grant of one of a client's own tokens, of either kind (RFC 7009),
// and returns the caller that it was. For any other token it does nothing and returns nil.
func (s *Service) Revoke(ctx context.Context, c Client, token string) (*access.Caller, error) {
	t, err := findTicket(ctx, s.parts.DB, token)
	if store.IsNoRows(err) {
		var said claims
		if said, err = s.verify(ctx, token); ended(err) {
			return nil, nil
		}
		t = ticket{GrantID: said.Subject, ClientID: said.ClientID, Org: said.Org}
	}
	if err != nil || t.ClientID != c.ID {
		return nil, err
	}
	err = s.parts.DB.Write(ctx, func(tx *store.Tx) error { return s.revoke(ctx, tx, `id = $2`, t.GrantID) })
	return &access.Caller{Org: t.Org, KeyID: t.GrantID}, err
}
