package outbound

import (
	"context"
	"fmt"
	"time"

	"assay/internal/platform/store"
)

// MaxWait is the longest that a request waits for its turn, or for a Retry-After.
const MaxWait = 30 * time.Second

// account names what a rate is kept for. One organisation's manifest cannot use up another's turns by borrowing a name.
func (r *route) account(request Request) string {
	if len(r.Hosts) > 0 || r.base != nil {
		return r.Name
	}
	return r.Name + " " + request.Guarded
}

// pace waits for the provider's next free turn. The row holds when the turn
// after those already given out is due.
func (c *Client) pace(ctx context.Context, r *route, account string) error {
	burst, gap := r.rate.spacing()
	var turn time.Time
	err := c.db.Write(ctx, func(tx *store.Tx) error {
		now := c.now()
		var due, pausedUntil store.Time
		err := tx.QueryRow(ctx, `INSERT INTO provider_turns (account, due, paused_until) VALUES ($1, $2, 0)
			ON CONFLICT (account) DO UPDATE SET due = provider_turns.due RETURNING due, paused_until`, account, store.At(now)).Scan(&due, &pausedUntil)
		if err != nil {
			return err
		}
		due = max(due, pausedUntil, store.At(now))
		turn = max(store.At(due.Time().Add(-time.Duration(burst-1)*gap)), pausedUntil).Time()
		if wait := turn.Sub(now); wait > MaxWait {
			cause := fmt.Sprintf("allows %s requests (%s), and those are used up", r.rate.text, r.Setting("RATE"))
			if pausedUntil > store.At(now) {
				cause = "has asked for a pause"
			}
			return (&Failure{Kind: Limited, Cause: cause, RetryAfter: wait}).refusal(r)
		}
		_, err = tx.Exec(ctx, `UPDATE provider_turns SET due = $1 WHERE account = $2`, store.At(due.Time().Add(gap)), account)
		return err
	})
	if err != nil {
		return err
	}
	return sleep(ctx, turn.Sub(c.now()))
}

// maxPause bounds what one reply can do to everyone's later requests.
const maxPause = time.Hour

// pause holds every process's requests back, as a provider has asked.
func (c *Client) pause(ctx context.Context, account string, length time.Duration) error {
	_, err := c.db.Exec(ctx, `UPDATE provider_turns SET paused_until = $1 WHERE account = $2 AND paused_until < $1`,
		store.At(c.now().Add(min(length, maxPause))), account)
	return err
}

func sleep(ctx context.Context, length time.Duration) error {
	select {
	case <-time.After(length):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
