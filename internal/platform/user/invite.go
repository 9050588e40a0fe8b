package user

import (
	"cmp"
	"context"
	"time"

	"github.com/pquerna/otp"
	"github.com/pquerna/otp/totp"

	"assay/internal/platform/access"
	"assay/internal/platform/fault"
	"assay/internal/platform/store"
)

// InvitationLifetime is how long a link that sets up an account works.
const InvitationLifetime = 72 * time.Hour

var errNoInvitation = fault.New(410, "invitation_ended",
	"This set-up link has been used, has expired or was not copied whole. An admin can send a new one; for the first admin, run `assay console`.")

// FirstAdmin returns the path of a link that creates an organisation's first admin, or "" if it has one who can get in.
func (s *Service) FirstAdmin(ctx context.Context, org string) (path string, err error) {
	found, err := s.identities.Org(ctx, org)
	if err != nil {
		return "", err
	}
	if exists, err := s.adminCanEnter(ctx, s.db, found.Name); exists || err != nil {
		return "", err
	}
	err = s.db.Write(ctx, func(tx *store.Tx) error {
		path, err = s.invite(ctx, tx, User{Org: found.Name})
		return err
	})
	return path, err
}

// adminCanEnter reports whether an organisation has an admin who has a password, or who has been
// reset and whose link still works. Without one, a lost link would shut it for good. One who has
// never signed in protects nothing yet, and so does not count.
func (s *Service) adminCanEnter(ctx context.Context, r store.Reader, org string) (bool, error) {
	return store.Get[bool](ctx, r, `SELECT EXISTS (SELECT 1 FROM users u WHERE org = $1 AND role = $2 AND removed_at = 0 AND (password_hash <> ''
		OR totp_step > 0 AND EXISTS (SELECT 1 FROM invitations i WHERE i.user_id = u.id AND i.expires_at > $3)))`, org, access.Admin, store.At(s.now()))
}

// claimFirstAdmin returns the account that a first admin's link sets up: that of an admin of the name who is shut out, or a new one.
func (s *Service) claimFirstAdmin(ctx context.Context, tx *store.Tx, org, name string) (User, error) {
	u, err := store.Get[User](ctx, tx, selectUser+`org = $1 AND role = $2 AND name = $3`, org, access.Admin, fold(name))
	if store.IsNoRows(err) {
		return s.insert(ctx, tx, org, name, access.Admin)
	}
	if err == nil {
		err = s.disarm(ctx, tx, u.ID)
	}
	return u, err
}

// Recover resets the account of a person who has lost their password but holds
// a recovery code, and returns the path of their new set-up link. It is for
// whoever can open the database, since the code alone is only one factor.
func (s *Service) Recover(ctx context.Context, claim Claim) (u User, path string, err error) {
	u, err = s.prove(ctx, claim, func(u User, _ string) error { return s.spendRecoveryCode(ctx, u.ID, claim.Code) })
	if err == nil {
		err = s.db.Write(ctx, func(tx *store.Tx) error {
			path, err = s.reset(ctx, tx, u)
			return err
		})
	}
	return u, path, err
}

func (s *Service) invite(ctx context.Context, tx *store.Tx, u User) (path string, err error) {
	secret, hash := access.NewSecret("")
	_, err = tx.Exec(ctx, `INSERT INTO invitations (hash, org, user_id, expires_at) VALUES ($1, $2, $3, $4)`,
		hash, u.Org, u.ID, store.At(s.now().Add(InvitationLifetime)))
	return access.SetUpPrefix + secret, err
}

// reset ends all that a user could sign in with, and invites them again.
func (s *Service) reset(ctx context.Context, tx *store.Tx, u User) (path string, err error) {
	if err := s.disarm(ctx, tx, u.ID); err != nil {
		return "", err
	}
	return s.invite(ctx, tx, u)
}

func (s *Service) disarm(ctx context.Context, tx *store.Tx, id string) error {
	for _, statement := range []string{
		`UPDATE users SET password_hash = '', totp_secret = NULL WHERE id = $1`,
		`DELETE FROM sign_ins WHERE user_id = $1`, `DELETE FROM recovery_codes WHERE user_id = $1`, `DELETE FROM invitations WHERE user_id = $1`,
	} {
		if _, err := tx.Exec(ctx, statement, id); err != nil {
			return err
		}
	}
	for _, write := range s.disarmers {
		if err := write(ctx, tx, id); err != nil {
			return err
		}
	}
	return nil
}

// Invitation is an open link to set up an account.
type Invitation struct {
	// User has no id or name in the link that creates the first admin.
	User User
	// Key is what the person adds to their authenticator app.
	Key *otp.Key
}

// Invitation opens the link that ends in a secret.
func (s *Service) Invitation(ctx context.Context, secret string) (Invitation, error) {
	return s.invitation(ctx, s.db, secret)
}

func (s *Service) invitation(ctx context.Context, r store.Reader, secret string) (Invitation, error) {
	u := User{Role: access.Admin}
	err := r.QueryRow(ctx, `SELECT org, user_id FROM invitations WHERE hash = $1 AND expires_at > $2`, access.Hash(secret), store.At(s.now())).Scan(&u.Org, &u.ID)
	var overtaken bool
	if err == nil && u.ID != "" {
		u, err = store.Get[User](ctx, r, selectUser+`id = $1`, u.ID)
	} else if err == nil {
		overtaken, err = s.adminCanEnter(ctx, r, u.Org)
	}
	if store.IsNoRows(err) || overtaken {
		return Invitation{}, errNoInvitation
	}
	// The key follows from the link, so the page shows the same one after a mistyped code.
	seed, underived := s.signer.Derive("totp " + secret)
	if err := cmp.Or(err, underived); err != nil {
		return Invitation{}, err
	}
	key, err := totp.Generate(totp.GenerateOpts{Issuer: "Assay", AccountName: cmp.Or(u.Name, u.Org+" admin"), Secret: seed[:20]})
	return Invitation{User: u, Key: key}, err
}

// Accept sets up the account of an invitation, once, and returns its recovery
// codes. The claim's code shows that the authenticator app has the key.
func (s *Service) Accept(ctx context.Context, secret string, claim Claim) (u User, recovery []string, err error) {
	open, err := s.Invitation(ctx, secret)
	if err != nil {
		return u, nil, err
	}
	hash, err := s.hashPassword(claim.Password)
	if err != nil {
		return u, nil, err
	}
	step := stepOf(claim.Code, open.Key.Secret(), s.now())
	if step == 0 {
		return u, nil, errWrongCode
	}
	err = s.db.Write(ctx, func(tx *store.Tx) error {
		if err := tx.Lock(ctx, "users "+open.User.Org); err != nil {
			return err
		}
		if open, err = s.invitation(ctx, tx, secret); err != nil {
			return err
		}
		if u = open.User; u.ID == "" {
			if u, err = s.claimFirstAdmin(ctx, tx, u.Org, claim.Name); err != nil {
				return err
			}
		}
		if _, err := tx.Exec(ctx, `DELETE FROM invitations WHERE hash = $1`, access.Hash(secret)); err != nil {
			return err
		}
		if _, err := tx.Exec(ctx, `UPDATE users SET password_hash = $1, totp_secret = $2, totp_step = $3 WHERE id = $4`,
			hash, s.secrets.Seal(nil, nil, []byte(open.Key.Secret()), []byte(u.ID)), step, u.ID); err != nil {
			return err
		}
		recovery, err = renewRecoveryCodes(ctx, tx, u.ID)
		return err
	})
	return u, recovery, err
}
