package user

import (
	"context"
	"errors"
	"time"

	"assay/internal/platform/access"
	"assay/internal/platform/fault"
	"assay/internal/platform/store"
)

// SignInLifetime is how long a person stays signed in.
const SignInLifetime = 12 * time.Hour

// Claim is what a person says to prove who they are.
type Claim struct {
	// Code is a TOTP code or a recovery code.
	Name, Password, Code string
	// From is the address that the claim came from.
	From string
}

// recovers reports whether the code is longer than any TOTP code.
func (c Claim) recovers() bool { return len(tidyCode(c.Code)) > 6 }

var (
	errWrongClaim = fault.New(401, "sign_in_failed", "The name, password or code is not right.")
	// ErrSignedOut says that a browser's sign-in is unknown or has ended.
	ErrSignedOut = fault.New(401, "signed_out", "Sign in to go on.")
)

// Check returns the user whom a claim proves. Where the name is known the user is
// returned with a refusal too, so that the attempt is recorded in their organisation.
func (s *Service) Check(ctx context.Context, claim Claim) (User, error) {
	return s.prove(ctx, claim, func(u User, hash string) error {
		switch matches, err := s.passwordMatches(claim.Password, hash); {
		case err != nil:
			return err
		case !matches:
			return errWrongClaim
		case claim.recovers():
			return s.spendRecoveryCode(ctx, u.ID, claim.Code)
		}
		return s.spendCode(ctx, u.ID, claim.Code)
	})
}

// prove runs a check of a claim under the throttle. The check is given a zero user for an unknown name.
func (s *Service) prove(ctx context.Context, claim Claim, check func(u User, passwordHash string) error) (u User, err error) {
	name := fold(claim.Name)
	var hash string
	if u, err = store.Get[User](ctx, s.db, selectUser+`name = $1`, name); err == nil {
		hash, err = store.Get[string](ctx, s.db, `SELECT password_hash FROM users WHERE id = $1`, u.ID)
	}
	if err != nil && !store.IsNoRows(err) {
		return User{}, err
	}
	budgets := []budget{{"pair " + claim.From + " " + name, FreeTries}, {"address " + claim.From, wideTries}}
	if !claim.recovers() {
		// A recovery code cannot be guessed, so it lets its owner in while strangers keep their name waiting.
		budgets = append(budgets, budget{"name " + name, wideTries})
	}
	err = s.throttled(ctx, func() error { return check(u, hash) }, budgets...)
	if errors.Is(err, errWrongCode) {
		// Which factor failed would tell a guesser that the password was right.
		err = errWrongClaim
	}
	return u, err
}

// CheckCode accepts a fresh TOTP code of a user who is signed in. A recovery code will not do.
func (s *Service) CheckCode(ctx context.Context, id, code string) error {
	return s.throttled(ctx, func() error { return s.spendCode(ctx, id, code) }, budget{"code " + id, FreeTries})
}

// SignIn starts a browser's sign-in, and returns the secret for its cookie.
func (s *Service) SignIn(ctx context.Context, u User) (string, error) {
	secret, hash := access.NewSecret("")
	_, err := s.db.Exec(ctx, `INSERT INTO sign_ins (hash, user_id, expires_at) VALUES ($1, $2, $3)`, hash, u.ID, store.At(s.now().Add(SignInLifetime)))
	return secret, err
}

// SignedIn returns the user whose cookie holds a secret, as they stand now, or ErrSignedOut.
func (s *Service) SignedIn(ctx context.Context, secret string) (User, error) {
	u, err := store.Get[User](ctx, s.db, selectUser+`password_hash <> '' AND id = (SELECT user_id FROM sign_ins WHERE hash = $1 AND expires_at > $2)`,
		access.Hash(secret), store.At(s.now()))
	if store.IsNoRows(err) {
		return u, ErrSignedOut
	}
	return u, err
}

// SignOut ends a sign-in.
func (s *Service) SignOut(ctx context.Context, secret string) error {
	_, err := s.db.Exec(ctx, `DELETE FROM sign_ins WHERE hash = $1`, access.Hash(secret))
	return err
}
