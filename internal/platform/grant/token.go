package grant

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"

	"assay/internal/platform/access"
	"assay/internal/platform/identity"
	"assay/internal/platform/store"
)

// tokenType marks a JWT as an access token (RFC 9068), so that no other kind can pass for one.
const tokenType = "at+jwt"

// claims is what an access token says. Its subject is the grant, which stands for the person in one client.
type claims struct {
	jwt.Claims
	ClientID string `json:"client_id"`
	Scope    string `json:"scope"`
	Org      string `json:"org"`

	// scopes is Scope, split once for all of the token's calls.
	scopes []string
}

// ended reports whether an error says that a credential is not good, and not that it could not be checked.
func ended(err error) bool { return errors.Is(err, identity.ErrInvalidKey) }

func (s *Service) issue(ctx context.Context, t ticket, scope string, now time.Time) (string, error) {
	key, err := s.signingKey(ctx)
	if err != nil {
		return "", err
	}
	signer, err := jose.NewSigner(jose.SigningKey{Algorithm: jose.ES256, Key: key}, (&jose.SignerOptions{}).WithType(tokenType))
	if err != nil {
		return "", fmt.Errorf("make a token signer: %w", err)
	}
	return jwt.Signed(signer).Claims(claims{
		Claims: jwt.Claims{
			Issuer: s.Issuer, Subject: t.GrantID, Audience: jwt.Audience{s.Audience()}, ID: rand.Text(),
			IssuedAt: jwt.NewNumericDate(now), Expiry: jwt.NewNumericDate(now.Add(AccessLifetime)),
		},
		ClientID: t.ClientID, Scope: scope, Org: t.Org,
	}).Serialize()
}

// verify returns what a token says if this server signed it for itself, whether or not it has expired.
func (s *Service) verify(ctx context.Context, token string) (said claims, err error) {
	if said, known := s.verified.Peek(token); known {
		return said, nil
	}
	parsed, err := jwt.ParseSigned(token, []jose.SignatureAlgorithm{jose.ES256})
	if err != nil || parsed.Headers[0].ExtraHeaders[jose.HeaderType] != tokenType {
		return said, identity.ErrInvalidKey
	}
	keys, err := s.PublicKeys(ctx)
	if err != nil {
		return said, err
	}
	if parsed.Claims(keys, &said) != nil || said.Issuer != s.Issuer || !said.Audience.Contains(s.Audience()) || said.Expiry == nil {
		return claims{}, identity.ErrInvalidKey
	}
	said.scopes = strings.Fields(said.Scope)
	s.verified.Add(token, said)
	return said, nil
}

// Recognise returns the caller that an access token stands for now, or
// identity.ErrInvalidKey. With that it names an ended grant, for the audit trail.
func (s *Service) Recognise(ctx context.Context, token string) (*access.Caller, error) {
	said, err := s.verify(ctx, token)
	if err != nil {
		return nil, err
	}
	caller, err := s.callerOf(ctx, said.Subject)
	if ended(err) || err == nil && !s.parts.Now().Before(said.Expiry.Time()) {
		return &access.Caller{Org: said.Org, KeyID: said.Subject}, identity.ErrInvalidKey
	}
	if err == nil {
		caller.Scopes = slices.DeleteFunc(caller.Scopes, func(scope access.Scope) bool { return !slices.Contains(said.scopes, string(scope)) })
	}
	return caller, err
}

// standing is a grant that has not been revoked, with its user, its client's review and its organisation.
type standing struct {
	org, review          string
	role                 access.Role
	workspaces, accounts identity.List
	scopes               []access.Scope
	expiresAt            store.Time
	frozen               bool
	quotas               identity.Quotas
}

// callerOf returns the caller of a grant: what its scopes, the settings and its user's role all allow today.
func (s *Service) callerOf(ctx context.Context, id string) (*access.Caller, error) {
	generation, err := s.parts.DB.Generation(ctx)
	if err != nil {
		return nil, err
	}
	g, err := s.standings.Get(generation, id, func() (g standing, err error) {
		var granted identity.List
		err = s.parts.DB.QueryRow(ctx, `SELECT g.org, r.state, u.role, g.scopes, g.workspaces, g.accounts, g.expires_at, o.frozen, o.quotas
			FROM oauth_grants g JOIN users u ON u.id = g.user_id JOIN organisations o ON o.name = g.org
			JOIN oauth_reviews r ON r.client_id = g.client_id AND r.org = g.org WHERE g.id = $1 AND g.revoked_at = 0 AND u.removed_at = 0`, id).
			Scan(&g.org, &g.review, &g.role, &granted, &g.workspaces, &g.accounts, &g.expiresAt, &g.frozen, &g.quotas)
		g.scopes = among(s.Scopes(), granted)
		return g, err
	})
	switch {
	case err != nil && !store.IsNoRows(err):
		return nil, store.Unavailable(err)
	case err != nil || !s.Open() || !s.admits(g.review) || g.expiresAt <= store.At(s.parts.Now()):
		return nil, identity.ErrInvalidKey
	case g.role == access.Admin:
		g.role = access.Analyst
	}
	return &access.Caller{
		KeyID: id, Org: g.org, Role: g.role, Workspaces: g.workspaces, Token: true, Scopes: slices.Clone(g.scopes), Accounts: g.accounts,
		Frozen: g.frozen, Quotas: g.quotas, Generation: generation,
	}, nil
}
