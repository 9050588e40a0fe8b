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
	if !request.Guarded || len(r.Hosts) > 0 || r.base != nil {
		return r.Name
	}
	return r.Name + " " + request.Org
}

// Rate is the most requests in any span of a period, among those that share its name.
type Rate struct {
	Name   string
	Count  int
	Period time.Duration
}

// spacing returns how many requests may go at once and the gap between the
// rest, chosen so that no span of the period holds more than the count.
func (r Rate) spacing() (burst int, gap time.Duration) {
	burst = 1
	if r.Period > time.Second {
		burst = min((r.Count+1)/2, 10)
	}
	return burst, r.Period / time.Duration(r.Count-burst+1)
}

// pace waits for the provider's next free turn.
func (c *Client) pace(ctx context.Context, r *route, account string) error {
	return c.take(ctx, []Rate{{account, r.rate.count, r.rate.period}}, func(wait time.Duration, paused bool) error {
		cause := fmt.Sprintf("allows %s requests (%s), and those are used up", r.rate.text, r.Setting("RATE"))
		if paused {
			cause = "has asked for a pause"
		}
		return (&Failure{Kind: Limited, Cause: cause, RetryAfter: wait}).refusal(r)
	})
}

// turn is when a request may go, and whether the other side has asked for a pause.
type turn struct {
	at     store.Time
	paused bool
}

func (t turn) after(now time.Time) time.Duration { return t.at.Time().Sub(now) }

// take waits for the first moment that every rate allows, or returns refuse's error if that is too far off.
func (c *Client) take(ctx context.Context, rates []Rate, refuse func(wait time.Duration, paused bool) error) error {
	var next turn
	err := c.db.Write(ctx, func(tx *store.Tx) (err error) {
		var given bool
		if next, given, err = c.reserve(ctx, tx, rates); err == nil && !given {
			return refuse(next.after(c.now()), next.paused)
		}
		return err
	})
	if err != nil {
		return err
	}
	return sleep(ctx, next.after(c.now()))
}

// reserve finds the first turn that every rate allows, and gives it out unless it is more
// than MaxWait off. A rate's row holds when the turn after those already given out is due.
func (c *Client) reserve(ctx context.Context, tx *store.Tx, rates []Rate) (next turn, given bool, err error) {
	now, due := store.At(c.now()), make([]store.Time, len(rates))
	next.at = now
	for i, rate := range rates {
		var pausedUntil store.Time
		err := tx.QueryRow(ctx, `INSERT INTO provider_turns (account, due, paused_until) VALUES ($1, $2, 0)
			ON CONFLICT (account) DO UPDATE SET due = provider_turns.due RETURNING due, paused_until`, rate.Name, now).Scan(&due[i], &pausedUntil)
		if err != nil {
			return next, false, err
		}
		burst, gap := rate.spacing()
		next = turn{max(next.at, pausedUntil, store.At(due[i].Time().Add(-time.Duration(burst-1)*gap))), next.paused || pausedUntil > now}
	}
	if next.after(now.Time()) > MaxWait {
		return next, false, nil
	}
	for i, rate := range rates {
		_, gap := rate.spacing()
		if _, err := tx.Exec(ctx, `UPDATE provider_turns SET due = $1 WHERE account = $2`, store.At(max(due[i], next.at).Time().Add(gap)), rate.Name); err != nil {
			return next, false, err
		}
	}
	return next, true, nil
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
	if length <= 0 {
		return nil
	}
	select {
	case <-time.After(length):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
