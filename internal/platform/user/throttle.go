package user

import (
	"context"
	"time"

	"assay/internal/platform/access"
	"assay/internal/platform/fault"
	"assay/internal/platform/store"
)

const (
	// FreeTries is how many failures in a row go unslowed for one name from one address, and for one person's codes.
	FreeTries = 5
	// wideTries is the same for one name from anywhere, and for one address under any name.
	// It is higher so that a stranger's few guesses do not keep the name's owner waiting.
	wideTries = 30
	// firstWait doubles with each further failure, up to LongestWait.
	firstWait = 5 * time.Second
	// LongestWait is the most that a failure delays the next try.
	LongestWait = 15 * time.Minute
	// forgetAfter is how long failures count after the last of them.
	forgetAfter = 24 * time.Hour
)

// budget is something whose failures are counted, with how many go unslowed.
type budget struct {
	subject string
	free    int
}

// throttled runs a check unless one of the budgets must wait. The failure is
// counted first and taken back after a success, so tries made at once cannot
// share one turn. A success clears the first budget, which is the narrowest, and
// forgives one failure in the others, or an office's typing errors would add up for ever.
func (s *Service) throttled(ctx context.Context, check func() error, budgets ...budget) error {
	if err := s.db.Write(ctx, func(tx *store.Tx) error { return count(ctx, tx, s.now(), budgets) }); err != nil {
		return err
	}
	if err := check(); err != nil {
		return err
	}
	return s.db.Write(ctx, func(tx *store.Tx) error {
		_, err := tx.Exec(ctx, `DELETE FROM attempts WHERE subject = $1`, access.Hash(budgets[0].subject))
		for i := 1; i < len(budgets) && err == nil; i++ {
			_, err = tx.Exec(ctx, `UPDATE attempts SET failures = CASE WHEN failures > 2 THEN failures - 2 ELSE 0 END WHERE subject = $1`, access.Hash(budgets[i].subject))
		}
		return err
	})
}

// count adds a failure to each budget. Subjects are hashed, as a name may be a password typed in the wrong box.
func count(ctx context.Context, tx *store.Tx, now time.Time, budgets []budget) error {
	if err := tx.Lock(ctx, "attempts"); err != nil {
		return err
	}
	for _, b := range budgets {
		var failures int
		var last store.Time
		err := tx.QueryRow(ctx, `SELECT failures, last_at FROM attempts WHERE subject = $1`, access.Hash(b.subject)).Scan(&failures, &last)
		if err != nil && !store.IsNoRows(err) {
			return err
		}
		if failures >= b.free {
			if left := last.Time().Add(min(firstWait<<min(failures-b.free, 10), LongestWait)).Sub(now); left > 0 {
				refusal := fault.New(429, "too_many_tries", "Too many wrong tries. Try again in %s.", left.Truncate(time.Second)+time.Second)
				refusal.RetryAfter = left
				return refusal
			}
		}
		if _, err := tx.Exec(ctx, `INSERT INTO attempts (subject, failures, last_at) VALUES ($1, 1, $2)
			ON CONFLICT (subject) DO UPDATE SET failures = attempts.failures + 1, last_at = $2`, access.Hash(b.subject), store.At(now)); err != nil {
			return err
		}
	}
	return nil
}
