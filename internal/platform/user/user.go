// Package user keeps the people who sign in to the console, with a password
// and a TOTP code. They have the same roles as keys.
//
// All state is in the database, so a removal, a new role or a spent code holds
// from the next request, in every process.
package user

import (
	"context"
	"crypto/cipher"
	"errors"
	"strings"
	"time"
	"unicode/utf8"

	"assay/internal/platform/access"
	"assay/internal/platform/fault"
	"assay/internal/platform/identity"
	"assay/internal/platform/lazy"
	"assay/internal/platform/sign"
	"assay/internal/platform/store"
)

// Prefix begins a user's id, which stands in the audit trail where a key's would.
const Prefix = "usr"

// Service keeps users.
type Service struct {
	db         *store.DB
	identities *identity.Service
	signer     *sign.Signer
	secrets    cipher.AEAD
	now        func() time.Time
	// hashing bounds the passwords being hashed at once, and so their memory.
	hashing chan struct{}
	// disarmers end what else stands on a user's word.
	disarmers []func(ctx context.Context, tx *store.Tx, id string) error
}

// New returns the service, and has identities recognise its users.
func New(db *store.DB, identities *identity.Service, signer *sign.Signer, now func() time.Time) (*Service, error) {
	secrets, err := signer.Cipher("totp secret")
	s := &Service{db: db, identities: identities, signer: signer, secrets: secrets, now: now, hashing: make(chan struct{}, 2)}
	identities.Recognise(Prefix, s.callerByID)
	return s, err
}

// OnDisarm adds a write to every removal and reset of a user. Call it before serving.
func (s *Service) OnDisarm(write func(ctx context.Context, tx *store.Tx, id string) error) {
	s.disarmers = append(s.disarmers, write)
}

// User is a person with an account.
type User struct {
	ID   string      `json:"user_id"`
	Org  string      `json:"-"`
	Name string      `json:"name"`
	Role access.Role `json:"role"`
	// Active is false until the person has followed their invitation.
	Active    bool       `json:"active"`
	CreatedAt store.Time `json:"created_at"`
}

const selectUser = `SELECT id, org, name, role, password_hash <> '' AS active, created_at FROM users WHERE removed_at = 0 AND `

// Caller returns the caller that a person is once they have signed in.
func (s *Service) Caller(ctx context.Context, u User) (*access.Caller, error) {
	return s.identities.WithOrg(ctx, access.Caller{KeyID: u.ID, Org: u.Org, Role: u.Role, Person: true})
}

func (s *Service) callerByID(ctx context.Context, id string) (*access.Caller, error) {
	u, err := store.Get[User](ctx, s.db, selectUser+`id = $1 AND password_hash <> ''`, id)
	switch {
	case store.IsNoRows(err):
		return nil, identity.ErrInvalidKey
	case err != nil:
		return nil, err
	}
	return s.Caller(ctx, u)
}

// HasAdmin reports whether an organisation has an admin. One who has been invited or reset counts.
func (s *Service) HasAdmin(ctx context.Context, org string) (bool, error) {
	return hasAdmin(ctx, s.db, org)
}

func hasAdmin(ctx context.Context, r store.Reader, org string) (bool, error) {
	return store.Get[bool](ctx, r, `SELECT EXISTS (SELECT 1 FROM users WHERE org = $1 AND role = $2 AND removed_at = 0)`, org, access.Admin)
}

var namePattern = lazy.Regexp(`^[\pL\pN][\pL\pN\pM._+@'-]*$`)

const maxName = 200

func fold(name string) string { return strings.ToLower(strings.TrimSpace(name)) }

func (s *Service) insert(ctx context.Context, tx *store.Tx, org, name string, role access.Role) (User, error) {
	u := User{ID: store.NewID(Prefix, s.now()), Org: org, Name: fold(name), Role: role, CreatedAt: store.At(s.now())}
	if !namePattern().MatchString(u.Name) || utf8.RuneCountInString(u.Name) > maxName {
		return u, fault.Invalid("invalid_name", "A name is an email address or one word, of up to %d characters.", maxName).At("name")
	}
	inserted, err := tx.Exec(ctx, `INSERT INTO users (id, org, name, role, created_at) VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING`,
		u.ID, org, u.Name, role, u.CreatedAt)
	if err == nil && inserted == 0 {
		err = fault.Conflict("name_taken", "The name %s is taken; choose another.", fault.Quote(u.Name)).At("name")
	}
	return u, err
}

// Expire forgets sign-ins, invitations and failed attempts that no longer count.
func (s *Service) Expire(ctx context.Context, now time.Time) error {
	_, signIns := s.db.Exec(ctx, `DELETE FROM sign_ins WHERE expires_at < $1`, store.At(now))
	_, invitations := s.db.Exec(ctx, `DELETE FROM invitations WHERE expires_at < $1`, store.At(now))
	_, attempts := s.db.Exec(ctx, `DELETE FROM attempts WHERE last_at < $1`, store.At(now.Add(-forgetAfter)))
	return errors.Join(signIns, invitations, attempts)
}
