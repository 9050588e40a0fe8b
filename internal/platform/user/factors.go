package user

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/alexedwards/argon2id"
	"github.com/pquerna/otp/hotp"

	"assay/internal/platform/access"
	"assay/internal/platform/fault"
	"assay/internal/platform/store"
)

const (
	// MinPassword is the fewest characters of a password.
	MinPassword = 12
	// MaxPassword is its most bytes.
	MaxPassword = 1024
	// CodePeriod is how often a TOTP code changes. A code of the period before or after is accepted too.
	CodePeriod = 30 * time.Second
	// RecoveryCodes is how many a person is given. Each stands in for a TOTP code at one sign-in.
	RecoveryCodes = 10
)

// passwordCost is the least that OWASP's Password Storage Cheat Sheet gives for Argon2id.
var passwordCost = &argon2id.Params{Memory: 19 << 10, Iterations: 2, Parallelism: 1, SaltLength: 16, KeyLength: 32}

func (s *Service) hashPassword(password string) (string, error) {
	if utf8.RuneCountInString(password) < MinPassword || len(password) > MaxPassword {
		return "", fault.Invalid("weak_password", "A password has at least %d characters and at most %d bytes. A few unrelated words make a good one.",
			MinPassword, MaxPassword).At("password")
	}
	s.hashing <- struct{}{}
	defer func() { <-s.hashing }()
	return argon2id.CreateHash(password, passwordCost)
}

// passwordMatches takes as long without a hash as with one, so that its time does not tell which names exist.
func (s *Service) passwordMatches(password, hash string) (bool, error) {
	s.hashing <- struct{}{}
	defer func() { <-s.hashing }()
	if hash == "" || len(password) > MaxPassword {
		_, err := argon2id.CreateHash("", passwordCost)
		return false, err
	}
	return argon2id.ComparePasswordAndHash(password, hash)
}

// tidyCode drops the spaces and hyphens with which codes are shown.
func tidyCode(code string) string {
	return strings.ReplaceAll(strings.ToLower(strings.Join(strings.Fields(code), "")), "-", "")
}

// stepOf returns the period in which a TOTP code is right, or 0 if none is near.
func stepOf(code, secret string, now time.Time) int64 {
	present := now.Unix() / int64(CodePeriod.Seconds())
	for _, step := range []int64{present, present - 1, present + 1} {
		if hotp.Validate(tidyCode(code), uint64(step), secret) {
			return step
		}
	}
	return 0
}

var (
	errWrongCode = fault.Forbidden("wrong_code", "That code is not right. Type the six digits that your authenticator app shows now.").At("code")
	errUsedCode  = fault.Forbidden("used_code", "That code has been used. Wait for your authenticator app to show the next one.").At("code")
)

// spendCode accepts a user's TOTP code once, however many requests bring it.
func (s *Service) spendCode(ctx context.Context, id, code string) error {
	sealed, err := store.Get[[]byte](ctx, s.db, `SELECT totp_secret FROM users WHERE id = $1`, id)
	if err != nil {
		return fmt.Errorf("read the TOTP secret: %w", err)
	}
	secret, err := s.secrets.Open(nil, nil, sealed, []byte(id))
	if err != nil {
		return fmt.Errorf("decrypt the TOTP secret: %w", err)
	}
	step := stepOf(code, string(secret), s.now())
	if step == 0 {
		return errWrongCode
	}
	spent, err := s.db.Exec(ctx, `UPDATE users SET totp_step = $1 WHERE id = $2 AND totp_step < $1`, step, id)
	if err == nil && spent == 0 {
		return errUsedCode
	}
	return err
}

func (s *Service) spendRecoveryCode(ctx context.Context, id, code string) error {
	spent, err := s.db.Exec(ctx, `DELETE FROM recovery_codes WHERE user_id = $1 AND hash = $2`, id, access.Hash(tidyCode(code)))
	if err == nil && spent == 0 {
		return errWrongCode
	}
	return err
}

// renewRecoveryCodes replaces a user's recovery codes. Each has 80 random bits.
func renewRecoveryCodes(ctx context.Context, tx *store.Tx, id string) ([]string, error) {
	_, err := tx.Exec(ctx, `DELETE FROM recovery_codes WHERE user_id = $1`, id)
	codes := make([]string, RecoveryCodes)
	for i := 0; i < len(codes) && err == nil; i++ {
		text := strings.ToLower(rand.Text())
		codes[i] = text[:4] + "-" + text[4:8] + "-" + text[8:12] + "-" + text[12:16]
		_, err = tx.Exec(ctx, `INSERT INTO recovery_codes (user_id, hash) VALUES ($1, $2)`, id, access.Hash(tidyCode(codes[i])))
	}
	return codes, err
}
