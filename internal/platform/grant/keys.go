package grant

import (
	"cmp"
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"github.com/go-jose/go-jose/v4"

	"assay/internal/platform/store"
)

const (
	// KeyLifetime is how long one key signs.
	KeyLifetime = 30 * 24 * time.Hour
	// keyOverlap is how long a key still verifies after the next was made, which outlasts every token that it signed.
	keyOverlap = time.Hour
)

// keys returns the signing keys, newest first.
func (s *Service) keys(ctx context.Context) ([]jose.JSONWebKey, error) {
	rows, err := store.Select[struct {
		ID      string
		Wrapped []byte
	}](ctx, s.parts.DB, `SELECT id, wrapped FROM oauth_keys ORDER BY id DESC`)
	keys := make([]jose.JSONWebKey, len(rows))
	for i := 0; i < len(rows) && err == nil; i++ {
		var raw []byte
		if raw, err = s.wrapper.Open(nil, nil, rows[i].Wrapped, []byte(rows[i].ID)); err == nil {
			keys[i] = jose.JSONWebKey{KeyID: rows[i].ID, Algorithm: string(jose.ES256), Use: "sig"}
			keys[i].Key, err = ecdsa.ParseRawPrivateKey(elliptic.P256(), raw)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("read the token keys: %w", err)
	}
	return keys, nil
}

// PublicKeys returns the keys that verify access tokens.
func (s *Service) PublicKeys(ctx context.Context) (jose.JSONWebKeySet, error) {
	keys, err := s.keys(ctx)
	for i := range keys {
		keys[i] = keys[i].Public()
	}
	return jose.JSONWebKeySet{Keys: keys}, err
}

func (s *Service) signingKey(ctx context.Context) (jose.JSONWebKey, error) {
	keys, err := s.keys(ctx)
	if err != nil || len(keys) == 0 {
		return jose.JSONWebKey{}, cmp.Or(err, errors.New("there is no token key"))
	}
	return keys[0], nil
}

// TurnKeys makes a signing key if there is none or the newest is due, and drops
// those whose tokens have all expired. Refresh tokens are not signed, so nobody is signed out.
func (s *Service) TurnKeys(ctx context.Context, now time.Time) error {
	if !s.Open() {
		return nil
	}
	return s.parts.DB.Write(ctx, func(tx *store.Tx) error {
		if err := tx.Lock(ctx, "oauth keys"); err != nil {
			return err
		}
		if _, err := tx.Exec(ctx, `DELETE FROM oauth_keys WHERE created_at < (SELECT MAX(created_at) FROM oauth_keys WHERE created_at < $1)`,
			store.At(now.Add(-keyOverlap))); err != nil {
			return err
		}
		fresh, err := store.Get[bool](ctx, tx, `SELECT EXISTS (SELECT 1 FROM oauth_keys WHERE created_at > $1)`, store.At(now.Add(-KeyLifetime)))
		if err != nil || fresh {
			return err
		}
		_, err = s.addKey(ctx, tx, now)
		return err
	})
}

func (s *Service) addKey(ctx context.Context, tx *store.Tx, now time.Time) (id string, err error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return "", err
	}
	raw, err := key.Bytes()
	if id = store.NewID("jwk", now); err == nil {
		_, err = tx.Exec(ctx, `INSERT INTO oauth_keys (id, wrapped, created_at) VALUES ($1, $2, $3)`, id, s.wrapper.Seal(nil, nil, raw, []byte(id)), store.At(now))
	}
	return id, err
}
