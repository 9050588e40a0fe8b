package identity

import (
	"context"
	"fmt"
	"strings"
	"time"

	"assay/internal/platform/access"
	"assay/internal/platform/fault"
	"assay/internal/platform/store"
)

// Key describes a stored key. The key itself is kept only as a hash.
type Key struct {
	ID         string      `json:"key_id"`
	Org        string      `json:"org"`
	Name       string      `json:"name"`
	Role       access.Role `json:"role"`
	Workspaces List        `json:"workspaces"`
	Documents  List        `json:"documents"`
	Trade      bool        `json:"trade"`
	Platform   bool        `json:"platform"`
	CreatedAt  store.Time  `json:"created_at"`
	ExpiresAt  store.Time  `json:"expires_at"`
	RevokedAt  store.Time  `json:"revoked_at"`
}

// List is a list of ids, stored and configured joined by "+".
type List []string

func splitList(text string) List {
	return strings.FieldsFunc(text, func(r rune) bool { return r == '+' || r == ' ' })
}

// Scan implements sql.Scanner.
func (l *List) Scan(value any) error {
	text, _ := value.(string)
	*l = splitList(text)
	return nil
}

// Live reports whether the key works at a time.
func (k *Key) Live(now time.Time) bool {
	return k.RevokedAt == 0 && (k.ExpiresAt == 0 || store.At(now) < k.ExpiresAt)
}

// CreateKey stores a key as described, and returns it with its secret, which is never shown again.
func (s *Service) CreateKey(ctx context.Context, key Key) (Key, string, error) {
	org, err := s.Org(ctx, key.Org)
	if err != nil {
		return key, "", err
	}
	key.Org = org.Name
	if key.Role, err = access.ParseRole(string(key.Role)); err != nil {
		return key, "", err
	}
	if err := s.checkScope(ctx, &key); err != nil {
		return key, "", err
	}
	var secret string
	err = s.db.Write(ctx, func(tx *store.Tx) error {
		secret, err = s.insertKey(ctx, tx, &key)
		return err
	})
	return key, secret, err
}

// checkScope refuses a scope that would not mean what was asked, and replaces workspace names by ids.
func (s *Service) checkScope(ctx context.Context, key *Key) error {
	if key.Trade && key.Role == access.Viewer {
		return fault.Invalid("invalid_scope", "A viewer cannot trade; use the role service.")
	}
	if key.ExpiresAt != 0 && !key.Live(s.now()) {
		return fault.Invalid("invalid_scope", "The expiry is in the past.")
	}
	for _, document := range key.Documents {
		if document == "" || strings.ContainsAny(document, "+ ") {
			return fault.Invalid("invalid_scope", "%s is not a document's id.", fault.Quote(document))
		}
	}
	ids := List{}
	for _, name := range key.Workspaces {
		workspace, err := s.named(ctx, &access.Caller{Org: key.Org}, name)
		if err != nil {
			return err
		}
		ids = append(ids, workspace.ID)
	}
	key.Workspaces, key.Documents = ids, append(List{}, key.Documents...)
	return nil
}

func (s *Service) insertKey(ctx context.Context, tx *store.Tx, key *Key) (string, error) {
	secret, hash := access.NewSecret(access.KeyPrefix)
	key.ID, key.CreatedAt = store.NewID("key", s.now()), store.At(s.now())
	_, err := tx.Exec(ctx, `INSERT INTO api_keys (id, hash, org, name, role, workspaces, documents, trade, platform, created_at, expires_at)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)`,
		key.ID, hash, key.Org, key.Name, key.Role, strings.Join(key.Workspaces, "+"), strings.Join(key.Documents, "+"),
		key.Trade, key.Platform, key.CreatedAt, key.ExpiresAt)
	if err != nil {
		return "", fmt.Errorf("insert key: %w", err)
	}
	return secret, nil
}

// FirstKey makes an analyst key for the local organisation if the install has
// never had a key, and otherwise returns "". Of several first starts, one gets it.
func (s *Service) FirstKey(ctx context.Context) (secret string, err error) {
	if _, err := s.Org(ctx, LocalOrg); err != nil {
		return "", err
	}
	err = s.db.Write(ctx, func(tx *store.Tx) error {
		if err := tx.Lock(ctx, "first key"); err != nil {
			return err
		}
		var exists bool
		if err := tx.QueryRow(ctx, `SELECT EXISTS (SELECT 1 FROM api_keys)`).Scan(&exists); err != nil || exists {
			return err
		}
		secret, err = s.insertKey(ctx, tx, &Key{Org: LocalOrg, Name: "first start", Role: access.Analyst})
		return err
	})
	return secret, err
}

// Keys lists an organisation's stored keys, oldest first.
func (s *Service) Keys(ctx context.Context, org string) ([]Key, error) {
	found, err := s.Org(ctx, org)
	if err != nil {
		return nil, err
	}
	return store.Select[Key](ctx, s.db, `SELECT id, org, name, role, workspaces, documents, trade, platform,
		created_at, expires_at, revoked_at FROM api_keys WHERE org = $1 ORDER BY id`, found.Name)
}

const revokeKeys = `UPDATE api_keys SET revoked_at = CASE WHEN revoked_at = 0 THEN $1 ELSE revoked_at END WHERE `

// RevokeKey ends a key, given by its id or as itself, and returns its organisation and id.
func (s *Service) RevokeKey(ctx context.Context, idOrKey string) (org, id string, err error) {
	err = s.db.Write(ctx, func(tx *store.Tx) error {
		return tx.QueryRow(ctx, revokeKeys+`id = $2 OR hash = $3 RETURNING org, id`, store.At(s.now()), idOrKey, access.Hash(idOrKey)).Scan(&org, &id)
	})
	if store.IsNoRows(err) {
		err = fault.NotFound("There is no such stored key; `assay keys list` shows their ids. A key in ASSAY_API_KEYS is revoked by removing it there.")
	}
	return org, id, err
}
