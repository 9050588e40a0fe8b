package deploy

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"

	"assay/internal/platform/fault"
	"assay/internal/platform/store"
	"assay/internal/trading/ledger"
)

const (
	// settleFor is how long after a bar's end its prices are taken for final: this for a day, and a thirtieth of a shorter bar.
	settleFor = 16 * time.Minute
	// followEvery is how often orders in hand are looked at, and retryEvery how often a missing bar or quote is asked for.
	followEvery = time.Second
	retryEvery  = time.Minute
	// watchEvery is how often a live position's stop is checked.
	watchEvery = 5 * time.Minute
	// turnLease keeps other workers off a deployment while one fetches its bars. The account's lock is what makes a turn safe.
	turnLease = 2 * time.Minute
	// workers is how many deployments one process attends to at once.
	workers = 4
	// heartbeat is how often a worker shows that it is alive, while any deployment needs one.
	heartbeat = 30 * time.Second
)

// due returns when a deployment's next turn is.
func (l *live) due(t *trader) store.Time {
	now := t.s.Now
	retry := now.Add(min(retryEvery, l.length()/12))
	at, paused := l.settled().Time(), t.sleeve().Paused != ""
	switch {
	case t.Plan != nil, t.Unprotected && t.Problem == "":
		at = now.Add(followEvery)
	case paused:
		at = now.Add(watchEvery)
	case t.Behind:
		at = retry
	case !at.After(now):
		// The bar is late. The longer that lasts, the less often it is asked for.
		at = retry.Add(min(now.Sub(at)/10, watchEvery))
	}
	if opens := l.hours.Next(now).Open; t.waiting() && !paused {
		if opens.After(now) {
			retry = opens
		} else if l.decided {
			retry = now
		}
		at = earlier(at, max(store.At(retry), t.NotBefore).Time())
	}
	if t.s.Mode() == ledger.Live && guarded(t.spec) && len(t.State.Positions) > 0 {
		at = earlier(at, now.Add(watchEvery))
	}
	return store.At(at)
}

// Work gives a turn to each deployment that is due. Any number of processes may run it at once.
func (s *Service) Work(ctx context.Context, now time.Time) error {
	due, err := s.selectDeployments(ctx, s.DB, `due_at > 0 AND due_at <= $1`, store.At(now))
	if err != nil {
		return err
	}
	var group errgroup.Group
	group.SetLimit(workers)
	for _, d := range due {
		group.Go(func() error {
			claimed, err := s.DB.Exec(ctx, `UPDATE deployments SET due_at = $1 WHERE id = $2 AND due_at = $3`, store.At(s.Now().Add(turnLease)), d.ID, d.DueAt)
			if err == nil && claimed > 0 {
				if err = s.act(ctx, d); err != nil && ctx.Err() == nil {
					err = cmp.Or(s.blame(ctx, d, err), err)
				}
			}
			if err != nil {
				return fmt.Errorf("deployment %s: %w", d.ID, err)
			}
			return nil
		})
	}
	return group.Wait()
}

// blame says on a deployment why its turn failed. The lease has it tried again.
func (s *Service) blame(ctx context.Context, d *deployment, cause error) error {
	return s.DB.Write(ctx, func(tx *store.Tx) error {
		if _, err := ledger.Lock(ctx, tx, d.request.Org, d.AccountID, s.Now()); err != nil {
			return err
		}
		if err := d.reload(ctx, tx); err != nil || d.Stopped {
			return err
		}
		d.Problem, d.DueAt = "Its last turn failed, and will be tried again. "+fault.From(cause).Message, store.At(s.Now().Add(turnLease))
		return d.save(ctx, tx)
	})
}

// Beat records that a worker is alive, if any deployment needs one and no other has said so lately.
func (s *Service) Beat(ctx context.Context, now time.Time) error {
	needed, err := store.Get[bool](ctx, s.DB, `SELECT EXISTS (SELECT 1 FROM deployments WHERE due_at > 0)`)
	if err != nil || !needed {
		return err
	}
	seen, err := s.seen(ctx, now, heartbeat)
	if err == nil && !seen {
		_, err = s.DB.Exec(ctx, `INSERT INTO trading_workers (id, seen_at) VALUES (1, $1) ON CONFLICT (id) DO UPDATE SET seen_at = excluded.seen_at`, store.At(now))
	}
	return err
}

// seen reports whether a worker was alive within some time of now. A beat from far ahead, made before a clock was set back, shows nothing.
func (s *Service) seen(ctx context.Context, now time.Time, within time.Duration) (bool, error) {
	return store.Get[bool](ctx, s.DB, `SELECT EXISTS (SELECT 1 FROM trading_workers WHERE seen_at > $1 AND seen_at < $2)`, store.At(now.Add(-within)), store.At(now.Add(within)))
}

// attended reports whether a process is keeping deployments going: this one, or one that has lately said so.
func (s *Service) attended(ctx context.Context, now time.Time) (bool, error) {
	if s.Working.Load() {
		return true, nil
	}
	return s.seen(ctx, now, 2*heartbeat)
}
