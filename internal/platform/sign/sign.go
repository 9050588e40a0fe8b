// Package sign holds the install's secret and its Ed25519 signing key.
//
// The signing key lives in the database, encrypted with the secret, so every
// process of an install signs as one.
package sign

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/ed25519"
	"crypto/hkdf"
	"crypto/sha256"
	"fmt"
	"sync/atomic"

	"assay/internal/platform/fault"
	"assay/internal/platform/store"
)

// Signer signs for the install.
type Signer struct {
	db   *store.DB
	root []byte
	key  atomic.Pointer[ed25519.PrivateKey]
}

// New returns the signer of an install.
func New(db *store.DB, secret string) (*Signer, error) {
	if len(secret) < MinSecretLength {
		return nil, fmt.Errorf("the secret key needs at least %d characters; `openssl rand -hex 32` makes one", MinSecretLength)
	}
	root, err := hkdf.Extract(sha256.New, []byte(secret), []byte("assay"))
	return &Signer{db: db, root: root}, err
}

// Derive returns 32 bytes that only this install can compute from a label.
func (s *Signer) Derive(label string) ([]byte, error) {
	return hkdf.Expand(sha256.New, s.root, label, 32)
}

// Cipher returns authenticated encryption under a key derived from the secret
// for one purpose. It makes its own nonces: pass nil.
func (s *Signer) Cipher(purpose string) (cipher.AEAD, error) {
	key, err := s.Derive(purpose)
	if err != nil {
		return nil, err
	}
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}

// Key returns the install's signing key, making it the first time. Call it
// outside any transaction. Begin each signed message with what it is, so that
// one kind cannot pass for another.
func (s *Signer) Key(ctx context.Context) (ed25519.PrivateKey, error) {
	if key := s.key.Load(); key != nil {
		return *key, nil
	}
	wrapper, err := s.Cipher("signing key")
	if err != nil {
		return nil, err
	}
	const query = `SELECT wrapped FROM signing_keys WHERE purpose = 'install'`
	var wrapped []byte
	if err = s.db.QueryRow(ctx, query).Scan(&wrapped); store.IsNoRows(err) {
		if err = s.create(ctx, wrapper); err == nil {
			err = s.db.QueryRow(ctx, query).Scan(&wrapped)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("load the signing key: %w", err)
	}
	seed, err := wrapper.Open(nil, nil, wrapped, nil)
	if err != nil {
		return nil, fault.Unavailable("wrong_secret_key",
			"The secret key is not the one this database was made with; restore ASSAY_SECRET_KEY or the file secret.key.")
	}
	key := ed25519.NewKeyFromSeed(seed)
	s.key.Store(&key)
	return key, nil
}

// PublicKey returns the key that checks this install's signatures.
func (s *Signer) PublicKey(ctx context.Context) (ed25519.PublicKey, error) {
	key, err := s.Key(ctx)
	if err != nil {
		return nil, err
	}
	return key.Public().(ed25519.PublicKey), nil
}

func (s *Signer) create(ctx context.Context, wrapper cipher.AEAD) error {
	public, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		return err
	}
	_, err = s.db.Exec(ctx, `INSERT INTO signing_keys (purpose, public_key, wrapped) VALUES ('install', $1, $2)
		ON CONFLICT DO NOTHING`, []byte(public), wrapper.Seal(nil, nil, private.Seed(), nil))
	return err
}
