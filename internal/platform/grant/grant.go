// Package grant is the authorization server's state and rules: OAuth clients,
// the grants that people make them, and the tokens that follow from a grant.
//
// An access token is a signed JWT that names its grant. The grant, its user and
// its client are looked up on every call, so whatever ends one of them holds
// from the next call, in every process.
package grant

import (
	"context"
	"crypto/cipher"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"assay/internal/platform/access"
	"assay/internal/platform/fault"
	"assay/internal/platform/identity"
	"assay/internal/platform/sign"
	"assay/internal/platform/store"
	"assay/internal/platform/user"
)

// Prefix begins a grant's id, which stands in the audit trail where a key's would.
const Prefix = "grt"

// The lifetimes.
const (
	CodeLifetime   = time.Minute
	AccessLifetime = 15 * time.Minute
	// RefreshLifetime is how long a grant lasts without being refreshed.
	RefreshLifetime = 30 * 24 * time.Hour
	// Grace is how long a refresh token may be sent again, as clients that refresh in parallel do.
	Grace = 10 * time.Second
)

// Settings configure the authorization server.
type Settings struct {
	// Issuer is the public origin. While it is empty the gate is shut, and nothing is granted or accepted.
	Issuer string
	// WriteOrders lets write:orders be advertised, granted and used.
	WriteOrders bool
	// RequireApproval keeps a client out of an organisation until an admin has approved it.
	RequireApproval bool
}

// Parts are what the service stands on.
type Parts struct {
	DB         *store.DB
	Signer     *sign.Signer
	Identities *identity.Service
	Users      *user.Service
	// Fetch gets a client's metadata or keys from an address that the client chose.
	Fetch func(ctx context.Context, address string) ([]byte, error)
	// CheckAccount refuses a trading account that a person may not hand on, or that is in none of some workspaces.
	CheckAccount func(ctx context.Context, caller *access.Caller, workspaces []string, id string) error
	Now          func() time.Time
}

// Service keeps clients and grants.
type Service struct {
	Settings
	parts   Parts
	wrapper cipher.AEAD
	// verified spares each call the check of a signature that has been checked before.
	verified   *lru.Cache[string, claims]
	clientKeys *lru.Cache[string, fetchedKeys]
	standings  store.Memo[string, standing]
}

// cachedTokens bounds the access tokens and the clients' key sets that are remembered.
const cachedTokens = 10_000

// New returns the service, and has identities recognise its grants.
func New(parts Parts, settings Settings) (s *Service, err error) {
	s = &Service{Settings: settings, parts: parts}
	// lru.New refuses only a size below one.
	s.verified, _ = lru.New[string, claims](cachedTokens)
	s.clientKeys, _ = lru.New[string, fetchedKeys](cachedTokens / 100)
	parts.Identities.Recognise(Prefix, s.callerOf)
	parts.Users.OnDisarm(func(ctx context.Context, tx *store.Tx, id string) error { return s.revoke(ctx, tx, `user_id = $2`, id) })
	s.wrapper, err = parts.Signer.Cipher("oauth key")
	return s, err
}

// Open reports whether the gate is open.
func (s *Service) Open() bool { return s.Issuer != "" }

// Audience is that of every access token.
func (s *Service) Audience() string { return s.Issuer + "/mcp" }

// Scopes returns the scopes that are advertised, which alone are granted and honoured.
func (s *Service) Scopes() []access.Scope {
	return slices.DeleteFunc(slices.Clone(access.Scopes), func(scope access.Scope) bool { return scope == access.WriteOrders && !s.WriteOrders })
}

// among returns the scopes that some names hold, in their usual order.
func among(scopes []access.Scope, names []string) []access.Scope {
	return slices.DeleteFunc(slices.Clone(scopes), func(scope access.Scope) bool { return !slices.Contains(names, string(scope)) })
}

// Join writes scopes as OAuth does, with spaces between them.
func Join(scopes []access.Scope) string {
	names := make([]string, len(scopes))
	for i, scope := range scopes {
		names[i] = string(scope)
	}
	return strings.Join(names, " ")
}

// refuse returns a refusal whose type is one of OAuth's error codes.
func refuse(code, format string, args ...any) *fault.Error {
	return fault.New(http.StatusBadRequest, code, format, args...)
}

// revoke ends the grants that a condition on $2 and later arguments selects.
func (s *Service) revoke(ctx context.Context, tx *store.Tx, condition string, args ...any) error {
	_, err := tx.Exec(ctx, `UPDATE oauth_grants SET revoked_at = $1 WHERE revoked_at = 0 AND `+condition, append([]any{store.At(s.parts.Now())}, args...)...)
	return err
}

// unusedClients is how long a client is kept that no organisation has met.
const unusedClients = 30 * 24 * time.Hour

// Expire forgets what can no longer be used, and turns the signing key over when it is due.
// A spent code or token is kept for a day past its end, so that its reuse is still noticed.
func (s *Service) Expire(ctx context.Context, now time.Time) error {
	db := s.parts.DB
	_, tickets := db.Exec(ctx, `DELETE FROM oauth_tickets WHERE expires_at < $1`, store.At(now.Add(-24*time.Hour)))
	_, assertions := db.Exec(ctx, `DELETE FROM oauth_assertions WHERE expires_at < $1`, store.At(now))
	_, clients := db.Exec(ctx, `DELETE FROM oauth_clients WHERE created_at < $1 AND `+unmet, store.At(now.Add(-unusedClients)))
	return errors.Join(tickets, assertions, clients, s.TurnKeys(ctx, now))
}
