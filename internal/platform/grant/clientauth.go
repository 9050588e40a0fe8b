package grant

import (
	"context"
	"crypto/subtle"
	"encoding/json"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"

	"assay/internal/platform/access"
	"assay/internal/platform/fault"
	"assay/internal/platform/store"
)

// AssertionAlgorithms are those with which a client may sign its assertion.
var AssertionAlgorithms = []jose.SignatureAlgorithm{jose.RS256, jose.PS256, jose.ES256, jose.ES384, jose.EdDSA}

const (
	// longestAssertion is how far ahead a client's assertion may expire.
	longestAssertion = time.Hour
	// keysMaxAge is how long a client's fetched keys are used.
	keysMaxAge = time.Minute
)

// Proof is how a client says who it is.
type Proof struct{ ID, Secret, Assertion string }

// Authenticate returns the client that a proof is from, if it is the kind of proof that the client registered.
func (s *Service) Authenticate(ctx context.Context, proof Proof) (Client, error) {
	var assertion *jwt.JSONWebToken
	if proof.Assertion != "" {
		var said jwt.Claims
		var err error
		if assertion, err = jwt.ParseSigned(proof.Assertion, AssertionAlgorithms); err != nil || assertion.UnsafeClaimsWithoutVerification(&said) != nil {
			return Client{}, errUnknownClient
		}
		if proof.ID == "" {
			proof.ID = said.Subject
		}
	}
	c, err := s.stored(ctx, proof.ID)
	switch {
	case err != nil:
		return c, err
	case (assertion != nil) != (c.AuthMethod == "private_key_jwt"):
		return c, errUnknownClient
	case assertion != nil:
		return c, s.checkAssertion(ctx, c, assertion)
	case c.hasSecret() && subtle.ConstantTimeCompare([]byte(access.Hash(proof.Secret)), []byte(c.secretHash)) != 1:
		return c, errUnknownClient
	}
	return c, nil
}

// checkAssertion accepts a client's signed assertion (RFC 7523), once.
func (s *Service) checkAssertion(ctx context.Context, c Client, assertion *jwt.JSONWebToken) error {
	keys, err := s.keysOf(ctx, c)
	if err != nil {
		return err
	}
	var said jwt.Claims
	signed := false
	for i := 0; i < len(keys.Keys) && !signed; i++ {
		signed = assertion.Claims(keys.Keys[i].Public(), &said) == nil
	}
	now := s.parts.Now()
	expected := jwt.Expected{Issuer: c.ID, Subject: c.ID, AnyAudience: jwt.Audience{s.Issuer, s.Issuer + "/oauth/token"}, Time: now}
	if !signed || said.Validate(expected) != nil || said.ID == "" || said.Expiry == nil || said.Expiry.Time().After(now.Add(longestAssertion+jwt.DefaultLeeway)) {
		return errUnknownClient
	}
	first, err := s.parts.DB.Exec(ctx, `INSERT INTO oauth_assertions (hash, expires_at) VALUES ($1, $2) ON CONFLICT DO NOTHING`,
		access.Hash(c.ID+" "+said.ID), store.At(said.Expiry.Time().Add(2*jwt.DefaultLeeway)))
	if err == nil && first == 0 {
		return errUnknownClient
	}
	return err
}

type fetchedKeys struct {
	body []byte
	at   time.Time
}

// keysOf returns a client's public keys. They are fetched only for a client that
// someone has consented to, so that registering alone makes the server ask nobody anything.
func (s *Service) keysOf(ctx context.Context, c Client) (keys jose.JSONWebKeySet, err error) {
	known := fetchedKeys{body: c.Keys}
	if c.KeysURI != "" {
		if known, _ = s.clientKeys.Get(c.KeysURI); s.parts.Now().Sub(known.at) > keysMaxAge {
			granted, err := store.Get[bool](ctx, s.parts.DB, `SELECT EXISTS (SELECT 1 FROM oauth_grants WHERE client_id = $1)`, c.ID)
			if err != nil || !granted {
				return keys, errUnknownClient.Because(err)
			}
			if known.body, err = s.parts.Fetch(ctx, c.KeysURI); err != nil {
				// A client that is told invalid_client forgets its tokens, and this may pass.
				return keys, fault.Unavailable("temporarily_unavailable", "The client's keys could not be read: %s", fault.From(err).Message).Because(err)
			}
			known.at = s.parts.Now()
			s.clientKeys.Add(c.KeysURI, known)
		}
	}
	if err := json.Unmarshal(known.body, &keys); err != nil {
		return keys, errUnknownClient.Because(err)
	}
	return keys, nil
}
