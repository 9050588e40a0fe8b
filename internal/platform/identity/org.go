package identity

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"assay/internal/platform/access"
	"assay/internal/platform/fault"
	"assay/internal/platform/lazy"
	"assay/internal/platform/store"
)

// LocalOrg is the organisation of an install that nobody has configured.
const LocalOrg = "local"

// Org is an organisation.
type Org struct {
	Name      string     `json:"name"`
	Frozen    bool       `json:"frozen"`
	Quotas    Quotas     `json:"quotas"`
	CreatedAt store.Time `json:"created_at"`
}

// Quotas holds the limits that are set, by name.
type Quotas map[string]int64

// Scan implements sql.Scanner.
func (q *Quotas) Scan(value any) error {
	*q = Quotas{}
	if text, _ := value.(string); text != "{}" {
		return json.Unmarshal([]byte(text), q)
	}
	return nil
}

var orgPattern = lazy.Regexp(`^[a-z0-9][a-z0-9_.-]{0,62}$`)

// OrgName checks an organisation's name and returns it in lower case.
func OrgName(name string) (string, error) {
	lower := strings.ToLower(strings.TrimSpace(name))
	if !orgPattern().MatchString(lower) {
		return "", fault.Invalid("invalid_name",
			"%s cannot name an organisation: use up to 63 letters, digits, dots, hyphens and underscores.", fault.Quote(name))
	}
	return lower, nil
}

// CreateOrg creates an organisation, and reports false if it was already there.
func (s *Service) CreateOrg(ctx context.Context, name string) (bool, error) {
	name, err := OrgName(name)
	if err != nil {
		return false, err
	}
	created, err := s.db.Exec(ctx, `INSERT INTO organisations (name, created_at) VALUES ($1, $2) ON CONFLICT DO NOTHING`,
		name, store.At(s.now()))
	return created == 1, err
}

// Orgs lists every organisation.
func (s *Service) Orgs(ctx context.Context) ([]Org, error) {
	return store.Select[Org](ctx, s.db, `SELECT name, frozen, quotas, created_at FROM organisations ORDER BY name`)
}

// Org returns an organisation. The local one is made when first asked for.
func (s *Service) Org(ctx context.Context, name string) (Org, error) {
	org, err := readOrg(ctx, s.db, name)
	if err != nil && name == LocalOrg && fault.Code(err) == "not_found" {
		if _, err = s.CreateOrg(ctx, name); err == nil {
			return readOrg(ctx, s.db, name)
		}
	}
	return org, err
}

func readOrg(ctx context.Context, r store.Reader, name string) (Org, error) {
	var org Org
	err := r.QueryRow(ctx, `SELECT name, frozen, quotas, created_at FROM organisations WHERE name = $1`, strings.ToLower(name)).
		Scan(&org.Name, &org.Frozen, &org.Quotas, &org.CreatedAt)
	if store.IsNoRows(err) {
		return org, fault.NotFound("There is no organisation %s; `assay orgs create` makes one.", fault.Quote(name))
	}
	return org, err
}

// UpdateOrg applies a change to an organisation's frozen state and quotas.
func (s *Service) UpdateOrg(ctx context.Context, name string, change func(*Org)) (Org, error) {
	org, err := s.Org(ctx, name)
	if err != nil {
		return org, err
	}
	err = s.db.Write(ctx, func(tx *store.Tx) error {
		if err := tx.Lock(ctx, "org "+org.Name); err != nil {
			return err
		}
		if org, err = readOrg(ctx, tx, name); err != nil {
			return err
		}
		change(&org)
		quotas, err := json.Marshal(org.Quotas)
		if err != nil {
			return fmt.Errorf("encode quotas: %w", err)
		}
		_, err = tx.Exec(ctx, `UPDATE organisations SET frozen = $1, quotas = $2 WHERE name = $3`, org.Frozen, string(quotas), org.Name)
		return err
	})
	return org, err
}

// WithOrg completes a caller with what holds for its organisation.
func (s *Service) WithOrg(ctx context.Context, caller access.Caller) (*access.Caller, error) {
	var err error
	if caller.Generation, err = s.db.Generation(ctx); err != nil {
		return nil, err
	}
	org, err := s.orgs.Get(caller.Generation, caller.Org, func() (Org, error) { return s.Org(ctx, caller.Org) })
	if err != nil {
		return nil, err
	}
	caller.Org, caller.Frozen, caller.Quotas = org.Name, org.Frozen, org.Quotas
	return &caller, nil
}
