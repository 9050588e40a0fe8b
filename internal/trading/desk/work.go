package desk

import (
	"context"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"

	"assay/internal/platform/store"
	"assay/internal/trading/broker"
	"assay/internal/trading/ledger"
)

// How often a worker looks at an account.
const (
	// pollSoon follows a live order that has just changed, for youngFor. After that it is pollUsually.
	pollSoon    = time.Second
	youngFor    = 10 * time.Second
	pollUsually = 5 * time.Second
	// pollAfterFailure spares a broker or a feed that is down.
	pollAfterFailure = 15 * time.Second
	reconcileEvery   = time.Minute
	// whileClosed is the longest between two looks while the market is shut.
	whileClosed = 15 * time.Minute
	// workLease keeps other workers off an account while one is asking.
	workLease = 30 * time.Second
	// workers is how many accounts one process attends to at once.
	workers = 8
)

// schedule sets when a worker must next look at the account. One with nothing open needs none.
func (s *Sitting) schedule() {
	var due time.Time
	by := func(t time.Time) {
		if due.IsZero() || t.Before(due) {
			due = t
		}
	}
	// after returns a time after the last look, or the next open if the market is shut then.
	after := func(last store.Time, wait time.Duration, exchange string) time.Time {
		if s.Problem != "" {
			last, wait = s.PolledAt, max(wait, pollAfterFailure)
		}
		at := last.Time().Add(wait)
		return at.Add(min(max(broker.Hours(exchange).Next(at).Open.Sub(at), 0), whileClosed))
	}
	for _, o := range s.Open {
		switch {
		case o.Status == broker.Held:
			by(o.CreatedAt.Time().Add(HoldFor))
		case s.Replays():
		case s.Mode() == ledger.Live && s.Problem == "" && s.Now.Sub(o.UpdatedAt.Time()) < youngFor:
			by(max(s.PolledAt, o.UpdatedAt).Time().Add(pollSoon))
		case s.Mode() == ledger.Live && (o.BrokerID == "" || o.Cancelling || o.Change != nil):
			by(after(s.PolledAt, pollUsually, broker.Coins))
		default:
			by(after(s.PolledAt, pollUsually, o.Instrument.Exchange))
		}
	}
	if s.Mode() == ledger.Live {
		by(after(s.SyncedAt, reconcileEvery, s.Exchange))
	} else if !s.Replays() {
		for _, p := range s.Positions {
			if p.Product == broker.Intraday {
				by(max(store.At(squareOffAt(p)), store.At(s.PolledAt.Time().Add(pollAfterFailure))).Time())
			}
		}
	}
	if s.DueAt = 0; !due.IsZero() {
		s.DueAt = max(store.At(due), 1)
	}
}

// Refresh returns an account as it stands now: with its resting paper orders settled and its
// positions marked, or held against its live broker. Whatever could not be read is in its Problem.
func (d *Desk) Refresh(ctx context.Context, a *ledger.Account) (_ *ledger.Account, err error) {
	switch since := d.Now().Sub(a.SyncedAt.Time()); {
	case a.Mode() == ledger.Live && (since > pollUsually || a.Problem != ""):
		a, _, err = d.Reconcile(ctx, a)
		return a, err
	case a.Mode() == ledger.Live:
		a, _, err = d.Poll(ctx, a)
		return a, err
	case a.DueAt == 0 && (a.Replays() || len(a.Positions)+len(a.Claims) == 0 && a.Problem == "" && a.Today.Day == a.DayOf(d.Now())):
		return a, nil
	}
	prices, err := d.Prices(ctx, a)
	if err != nil {
		return nil, err
	}
	s, err := d.Do(ctx, a, prices, func(*Sitting) error { return nil })
	if err != nil {
		return nil, err
	}
	return s.Account, nil
}

// Work attends to the accounts that are due. Any number of processes may run it at once.
func (d *Desk) Work(ctx context.Context, now time.Time) error {
	due, err := ledger.Select(ctx, d.DB, `a.due_at > 0 AND a.due_at <= $1`, store.At(now))
	if err != nil {
		return err
	}
	var group errgroup.Group
	group.SetLimit(workers)
	for _, a := range due {
		group.Go(func() error {
			claimed, err := d.DB.Exec(ctx, `UPDATE accounts SET due_at = $1 WHERE id = $2 AND due_at = $3`, store.At(d.Now().Add(workLease)), a.ID, a.DueAt)
			if err == nil && claimed > 0 {
				if a.Mode() == ledger.Live && a.Problem == "" && now.Sub(a.SyncedAt.Time()) < reconcileEvery {
					_, _, err = d.Poll(ctx, a)
				} else {
					_, err = d.Refresh(ctx, a)
				}
			}
			if err != nil {
				return fmt.Errorf("account %s: %w", a.ID, err)
			}
			return nil
		})
	}
	return group.Wait()
}

// Start reconciles every live account, as a process does when it starts.
func (d *Desk) Start(ctx context.Context) error {
	live, err := ledger.Select(ctx, d.DB, `a.due_at > 0`)
	for i := 0; i < len(live) && err == nil; i++ {
		if live[i].Mode() == ledger.Live {
			_, _, err = d.Reconcile(ctx, live[i])
		}
	}
	return err
}
