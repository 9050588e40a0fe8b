package user

import (
	"context"

	"assay/internal/platform/access"
	"assay/internal/platform/fault"
	"assay/internal/platform/store"
	"assay/internal/platform/verb"
)

// MaxUsers bounds an organisation's users.
const MaxUsers = 5000

// Verbs returns the verbs about users. No key may call them: one that could
// make a user could also give itself the TOTP code that live trading asks for.
func (s *Service) Verbs() []verb.Verb {
	spec := func(name, title, summary string, permission access.Permission, writes bool) verb.Spec {
		return verb.Spec{
			Name: name, Title: title, Summary: summary, Permission: permission,
			Writes: writes, AllowedWhenFrozen: writes, OrgWide: true, PersonOnly: true,
		}
	}
	return []verb.Verb{
		verb.New(spec("list_users", "List users", "List the people who can sign in to the console.", access.Administer, false), s.list),
		verb.New(spec("invite_user", "Invite a user", "Add a user, and return the one-time link at which they choose a password.", access.Administer, true), s.add),
		verb.New(spec("set_user_role", "Change a user's role", "Change a user's role, from their next call.", access.Administer, true), s.setRole),
		verb.New(spec("reset_user", "Reset a user", "End a user's password, codes, sign-ins and grants, and return a new set-up link.", access.Administer, true), s.resetVerb),
		verb.New(spec("remove_user", "Remove a user", "Remove a user, with their sign-ins and grants.", access.Administer, true), s.remove),
		verb.New(spec("change_password", "Change your password", "Change the caller's password and end their sign-ins.", access.Read, true), s.changePassword),
		verb.New(spec("renew_recovery_codes", "Renew your recovery codes", "Replace the caller's recovery codes.", access.Read, true), s.renewCodes),
	}
}

// Listed is a user in a list.
type Listed struct {
	User
	RecoveryCodes int `json:"recovery_codes_left"`
}

// List is the reply of list_users.
type List struct {
	Users []Listed `json:"users"`
}

func (s *Service) list(ctx context.Context, call *verb.Call, _ struct{}) (out List, err error) {
	out.Users, err = store.Select[Listed](ctx, s.db, `SELECT u.*, (SELECT COUNT(*) FROM recovery_codes c WHERE c.user_id = u.id) AS recovery_codes
		FROM (`+selectUser+`org = $1) AS u ORDER BY name`, call.Org)
	return out, err
}

// Invited is a user with their set-up link, which the audit trail does not keep.
type Invited struct {
	User
	URL string `json:"setup_url"`
}

type userRef struct {
	Name string `json:"name" required:"true" max:"800" doc:"An email address, or one word."`
}

type roleInput struct {
	userRef
	Role access.Role `json:"role" required:"true" enum:"viewer,service,analyst,admin"`
}

// change runs a write to the users of the call's organisation, which must leave it the admin it had.
func change[Out any](ctx context.Context, call *verb.Call, write func(tx *store.Tx) (Out, error)) (out Out, err error) {
	if err := call.RequireCode(); err != nil {
		return out, err
	}
	return verb.Commit(ctx, call, func(tx *store.Tx) (out Out, err error) {
		if err := tx.Lock(ctx, "users "+call.Org); err != nil {
			return out, err
		}
		had, err := hasAdmin(ctx, tx, call.Org)
		if err != nil {
			return out, err
		}
		if out, err = write(tx); err != nil {
			return out, err
		}
		has, err := hasAdmin(ctx, tx, call.Org)
		if err == nil && had && !has {
			err = fault.Conflict("last_admin", "That would leave the organisation without an admin. Make someone else one first.")
		}
		return out, err
	})
}

func find(ctx context.Context, tx *store.Tx, call *verb.Call, name string) (User, error) {
	u, err := store.Get[User](ctx, tx, selectUser+`org = $1 AND name = $2`, call.Org, fold(name))
	if store.IsNoRows(err) {
		return u, fault.NotFound("There is no user %s; `assay users list` shows them.", fault.Quote(name)).At("name")
	}
	return u, err
}

func (s *Service) add(ctx context.Context, call *verb.Call, in roleInput) (Invited, error) {
	origin, err := call.Origin()
	if err != nil {
		return Invited{}, err
	}
	return change(ctx, call, func(tx *store.Tx) (Invited, error) {
		count, err := store.Get[int](ctx, tx, `SELECT COUNT(*) FROM users WHERE org = $1 AND removed_at = 0`, call.Org)
		if err != nil {
			return Invited{}, err
		}
		if count >= MaxUsers {
			return Invited{}, fault.Invalid("too_many_users", "An organisation can have %d users; remove one first.", MaxUsers)
		}
		u, err := s.insert(ctx, tx, call.Org, in.Name, in.Role)
		if err != nil {
			return Invited{}, err
		}
		path, err := s.invite(ctx, tx, u)
		return Invited{User: u, URL: origin + path}, err
	})
}

func (s *Service) resetVerb(ctx context.Context, call *verb.Call, in userRef) (Invited, error) {
	origin, err := call.Origin()
	if err != nil {
		return Invited{}, err
	}
	return change(ctx, call, func(tx *store.Tx) (Invited, error) {
		u, err := find(ctx, tx, call, in.Name)
		if err != nil {
			return Invited{}, err
		}
		path, err := s.reset(ctx, tx, u)
		u.Active = false
		return Invited{User: u, URL: origin + path}, err
	})
}

func (s *Service) setRole(ctx context.Context, call *verb.Call, in roleInput) (User, error) {
	return change(ctx, call, func(tx *store.Tx) (User, error) {
		u, err := find(ctx, tx, call, in.Name)
		if u.Role = in.Role; err == nil {
			_, err = tx.Exec(ctx, `UPDATE users SET role = $1 WHERE id = $2`, u.Role, u.ID)
		}
		return u, err
	})
}

func (s *Service) remove(ctx context.Context, call *verb.Call, in userRef) (User, error) {
	return change(ctx, call, func(tx *store.Tx) (User, error) {
		u, err := find(ctx, tx, call, in.Name)
		if u.Active = false; err == nil {
			_, err = tx.Exec(ctx, `UPDATE users SET removed_at = $1 WHERE id = $2`, store.At(call.Now), u.ID)
		}
		if err == nil {
			err = s.disarm(ctx, tx, u.ID)
		}
		return u, err
	})
}

type passwordInput struct {
	Old string `json:"old_password" required:"true"`
	New string `json:"password" required:"true"`
}

// self returns the caller's own account, for a change that takes a fresh code.
func (s *Service) self(ctx context.Context, call *verb.Call) (User, error) {
	if !call.Caller.FreshCode {
		return User{}, verb.ErrCodeRequired
	}
	return store.Get[User](ctx, s.db, selectUser+`id = $1`, call.Caller.KeyID)
}

func (s *Service) changePassword(ctx context.Context, call *verb.Call, in passwordInput) (User, error) {
	u, err := s.self(ctx, call)
	if err != nil {
		return u, err
	}
	if _, err := s.prove(ctx, Claim{Name: u.Name, From: u.ID}, func(_ User, hash string) error {
		matches, err := s.passwordMatches(in.Old, hash)
		if err == nil && !matches {
			return fault.Forbidden("wrong_password", "That is not your present password.").At("old_password")
		}
		return err
	}); err != nil {
		return u, err
	}
	hash, err := s.hashPassword(in.New)
	if err != nil {
		return u, err
	}
	return verb.Commit(ctx, call, func(tx *store.Tx) (User, error) {
		_, err := tx.Exec(ctx, `UPDATE users SET password_hash = $1 WHERE id = $2`, hash, u.ID)
		if err == nil {
			_, err = tx.Exec(ctx, `DELETE FROM sign_ins WHERE user_id = $1`, u.ID)
		}
		return u, err
	})
}

type recoveryCodes struct {
	Codes []string `json:"recovery_codes"`
}

func (s *Service) renewCodes(ctx context.Context, call *verb.Call, _ struct{}) (recoveryCodes, error) {
	u, err := s.self(ctx, call)
	if err != nil {
		return recoveryCodes{}, err
	}
	call.Recorded = u
	return verb.Commit(ctx, call, func(tx *store.Tx) (out recoveryCodes, err error) {
		out.Codes, err = renewRecoveryCodes(ctx, tx, u.ID)
		return out, err
	})
}
