package identity

import (
	"context"
	"encoding/hex"
	"fmt"
	"strings"

	"assay/internal/platform/access"
	"assay/internal/platform/fault"
	"assay/internal/platform/store"
)

// LocalKeyID names, in the audit trail, whoever opens the data directory themselves.
const LocalKeyID = "key_local"

// ErrInvalidKey refuses a key that is unknown, expired or revoked, without saying which.
var ErrInvalidKey = fault.Plain(403, "invalid_api_key", "Invalid API key.")

// Authenticate returns the caller that a key stands for. For a key that has
// ended it returns ErrInvalidKey with a caller that has no role, so that the
// refusal can be recorded under its organisation.
func (s *Service) Authenticate(ctx context.Context, key string) (*access.Caller, error) {
	hash := access.Hash(key)
	if caller, ok := s.configured[hash]; ok {
		return s.WithOrg(ctx, caller)
	}
	return s.stored(ctx, selectCaller+`k.hash = $1`, hash)
}

// Local returns the caller of stdio and the command line: an analyst of an organisation.
func (s *Service) Local(ctx context.Context, org string) (*access.Caller, error) {
	return s.WithOrg(ctx, access.Caller{KeyID: LocalKeyID, Org: org, Role: access.Analyst})
}

// Resolver returns the caller that an id stands for today, or ErrInvalidKey.
type Resolver func(ctx context.Context, id string) (*access.Caller, error)

// Recognise has ByKeyID find credentials that are not keys, by the prefix of their ids. Call it before serving.
func (s *Service) Recognise(prefix string, resolve Resolver) { s.others[prefix] = resolve }

// ByKeyID returns a key's caller as it stands today, for a link that the key was given.
func (s *Service) ByKeyID(ctx context.Context, org, id string) (*access.Caller, error) {
	if id == LocalKeyID {
		return s.Local(ctx, org)
	}
	if prefix, _, _ := strings.Cut(id, "_"); s.others[prefix] != nil {
		return s.others[prefix](ctx, id)
	}
	for _, caller := range s.configured {
		if caller.KeyID == id && caller.Org == org {
			return s.WithOrg(ctx, caller)
		}
	}
	return s.stored(ctx, selectCaller+`k.id = $1`, id)
}

const selectCaller = `SELECT k.id, k.org, k.role, k.workspaces, k.documents, k.trade, k.platform, k.expires_at, k.revoked_at,
	o.frozen, o.quotas FROM api_keys k JOIN organisations o ON o.name = k.org WHERE `

type keyWithOrg struct {
	Key
	org Org
}

// stored finds a key by its hash or its id, which cannot be mistaken for each other.
func (s *Service) stored(ctx context.Context, query, value string) (*access.Caller, error) {
	generation, err := s.db.Generation(ctx)
	if err != nil {
		return nil, err
	}
	key, err := s.keys.Get(generation, value, func() (key keyWithOrg, err error) {
		err = s.db.QueryRow(ctx, query, value).Scan(&key.ID, &key.Org, &key.Role, &key.Workspaces, &key.Documents,
			&key.Trade, &key.Platform, &key.ExpiresAt, &key.RevokedAt, &key.org.Frozen, &key.org.Quotas)
		return key, err
	})
	switch {
	case store.IsNoRows(err):
		return nil, ErrInvalidKey
	case err != nil:
		return nil, store.Unavailable(err)
	case !key.Live(s.now()):
		return &access.Caller{KeyID: key.ID, Org: key.Org}, ErrInvalidKey
	}
	return &access.Caller{
		KeyID: key.ID, Org: key.Org, Role: key.Role, Workspaces: key.Workspaces, Documents: key.Documents,
		Trade: key.Trade, Platform: key.Platform, Frozen: key.org.Frozen, Quotas: key.org.Quotas, Generation: generation,
	}, nil
}

// Configure adds keys given as comma-separated key:organisation:role[:workspaces[:documents]],
// creating their organisations. Call it before serving. A key's id is derived
// with the install's secret, so the audit trail gives no hold on a weak key.
func (s *Service) Configure(ctx context.Context, setting string, derive func(label string) ([]byte, error)) error {
	for i, entry := range strings.Split(setting, ",") {
		if entry = strings.TrimSpace(entry); entry == "" {
			continue
		}
		if err := s.configure(ctx, entry, derive); err != nil {
			// The entry is named by its place, since it holds a key.
			return fmt.Errorf("entry %d: %w", i+1, err)
		}
	}
	return nil
}

func (s *Service) configure(ctx context.Context, entry string, derive func(string) ([]byte, error)) error {
	parts := strings.Split(entry, ":")
	if len(parts) < 3 || len(parts) > 5 || parts[0] == "" {
		return fault.Invalid("invalid_key", "write key:organisation:role[:workspaces[:documents]]")
	}
	parts = append(parts, "", "")
	hash := access.Hash(parts[0])
	if _, repeated := s.configured[hash]; repeated {
		return fault.Invalid("invalid_key", "the same key is given twice")
	}
	role, err := access.ParseRole(parts[2])
	if err != nil {
		return fault.Invalid("invalid_key", "the role must be one of %s", strings.Join(access.RoleNames, ", "))
	}
	org, err := OrgName(parts[1])
	if err != nil {
		return err
	}
	if _, err = s.Org(ctx, org); fault.Code(err) == "not_found" {
		_, err = s.CreateOrg(ctx, org)
	}
	if err != nil {
		return err
	}
	id, err := derive("key id " + hash)
	if err != nil {
		return err
	}
	s.configured[hash] = access.Caller{
		KeyID: "key_" + hex.EncodeToString(id[:10]), Org: org, Role: role,
		Workspaces: splitList(parts[3]), Documents: splitList(parts[4]),
	}
	return nil
}
