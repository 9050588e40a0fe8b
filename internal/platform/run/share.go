package run

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"assay/internal/platform/fault"
	"assay/internal/platform/store"
)

// Divisible is work in numbered parts, whose result does not depend on who does which.
type Divisible interface {
	Parts() int
	Do(ctx context.Context, part int) error
	// Export returns the outcome of a part that has been done, and Import takes one in place of doing it.
	Export(part int) []byte
	Import(part int, outcome []byte) error
	Close()
}

// minSharedParts is the fewest parts for which another process's setting up can pay.
const minSharedParts = 8

// CanShare reports whether there may be workers on other machines. On SQLite there is one machine, whose cores a run has already.
func (s *Service) CanShare() bool { return s.db.Postgres() }

// share is an attempt whose parts any process may take. Parts need no lease: the
// run's holder does for itself whatever has not come back when it has nothing else left.
type share struct {
	ID, Org, Kind string
	Input         []byte
}

func (sh *share) space() string { return sh.Org + "+" + sh.ID }

// Share does all the parts of some work, with the help of any idle workers. The kind's
// Helper is given input as JSON. Of several parts that fail, the error is the first one's.
func (s *Service) Share(ctx context.Context, job *Job, input any, work Divisible) (err error) {
	done := make([]bool, work.Parts())
	if len(done) >= minSharedParts {
		sh := &share{ID: store.NewID("shr", s.now()), Org: job.Call.Org, Kind: job.kind}
		if sh.Input, err = json.Marshal(input); err != nil {
			return fmt.Errorf("encode shared work: %w", err)
		}
		defer s.withdraw(context.WithoutCancel(ctx), sh)
		// Whatever goes wrong here, what is left is done below, where a part that fails does so again.
		if err := s.lead(ctx, job, sh, work, done); err != nil && ctx.Err() == nil && fault.From(err).Status >= 500 {
			s.log.Warn("a run goes on without help", "run_id", job.ID, "error", fault.Cause(err))
		}
	}
	for part := 0; part < len(done) && err == nil; part++ {
		if !done[part] {
			err = work.Do(ctx, part)
		}
	}
	return err
}

// lead offers the parts, takes them as a helper does, and gathers those of the helpers.
func (s *Service) lead(ctx context.Context, job *Job, sh *share, work Divisible, done []bool) error {
	_, err := s.db.Exec(ctx, `INSERT INTO run_shares (id, run_id, attempt, org, kind, parts, taken, offered_at, input) VALUES ($1, $2, $3, $4, $5, $6, 0, $7, $8)`,
		sh.ID, job.ID, job.attempt, sh.Org, sh.Kind, len(done), store.At(s.now()), sh.Input)
	var longest time.Duration
	for err == nil {
		var part int
		if part, err = s.take(ctx, sh); err != nil || part < 0 {
			break
		}
		began := time.Now()
		if err = work.Do(ctx, part); err == nil {
			done[part], longest = true, max(longest, time.Since(began))
			err = s.gather(ctx, sh, work, done)
		}
	}
	// A helper that is alive is about done with its last part by now.
	for deadline := time.Now().Add(2 * longest); err == nil && slices.Contains(done, false) && time.Now().Before(deadline); {
		time.Sleep(s.timing.Heartbeat / 200)
		err = s.gather(ctx, sh, work, done)
	}
	return err
}

// take returns the number of a part that nobody has taken, or -1.
func (s *Service) take(ctx context.Context, sh *share) (part int, err error) {
	err = s.db.Write(ctx, func(tx *store.Tx) error {
		return tx.QueryRow(ctx, `UPDATE run_shares SET taken = taken + 1 WHERE id = $1 AND taken < parts RETURNING taken - 1`, sh.ID).Scan(&part)
	})
	if store.IsNoRows(err) {
		return -1, nil
	}
	return part, err
}

func (s *Service) gather(ctx context.Context, sh *share, work Divisible, done []bool) error {
	type row struct {
		Number int
		Hash   string
	}
	parts, err := store.Select[row](ctx, s.db, `SELECT number, hash FROM run_parts WHERE share_id = $1`, sh.ID)
	if err != nil {
		return err
	}
	for _, part := range parts {
		if done[part.Number] {
			continue
		}
		outcome, err := s.blobs.Get(ctx, sh.space(), part.Hash)
		if err == nil {
			err = work.Import(part.Number, outcome)
		}
		if err != nil {
			return err
		}
		done[part.Number] = true
	}
	return nil
}

// withdraw ends a share in the background. What it cannot remove, ExpireShares does.
func (s *Service) withdraw(ctx context.Context, sh *share) {
	s.working.Go(func() {
		if _, err := s.db.Exec(ctx, `DELETE FROM run_shares WHERE id = $1`, sh.ID); err == nil {
			_ = s.blobs.Drop(ctx, sh.space()) // No row names them now, so the collector finds them.
		}
	})
}

// ExpireShares forgets the shares of processes that have died.
func (s *Service) ExpireShares(ctx context.Context, now time.Time) error {
	if !s.CanShare() {
		return nil
	}
	_, err := s.db.Exec(ctx, `DELETE FROM run_shares WHERE offered_at < $1`, store.At(now.Add(-2*s.timing.Timeout)))
	return err
}

// Helper sets up, from the input given to Share, the same work in this process.
type Helper func(ctx context.Context, org string, input []byte) (Divisible, error)

// Help lets this process do parts of a kind's runs while it has none of its own. Call it before serving.
func (s *Service) Help(kind string, helper Helper) { s.helpers[kind] = helper }

// help works on one of the shares that have parts left. Each organisation's is as likely to be chosen, however many it has.
func (s *Service) help(ctx context.Context) error {
	// A run that is not recorded yet began a moment ago. One that is must still be this attempt's, under its lease.
	shares, err := store.Select[share](ctx, s.db, `SELECT id, org, kind, input FROM (
		SELECT DISTINCT ON (s.org) s.* FROM run_shares s LEFT JOIN runs r ON r.id = s.run_id
		WHERE s.taken < s.parts AND COALESCE(r.attempt = s.attempt AND r.finished_at = 0 AND r.lease_until > $1, s.offered_at > $2)
		ORDER BY s.org, s.id) oldest ORDER BY random() LIMIT 1`, store.At(s.now()), store.At(s.now().Add(-s.timing.Lease)))
	if err != nil || len(shares) == 0 {
		return err
	}
	sh := &shares[0]
	idle := func() bool {
		_, busy := s.slots[sh.Kind].room(sh.Org)
		return busy == 0
	}
	if s.helpers[sh.Kind] == nil || !idle() {
		return nil
	}
	_, err = contain(ctx, func(ctx context.Context) (Outcome, error) { return Outcome{}, s.doParts(ctx, sh, idle) })
	return err
}

func (s *Service) doParts(ctx context.Context, sh *share, idle func() bool) error {
	work, err := s.helpers[sh.Kind](ctx, sh.Org, sh.Input)
	if err != nil {
		return err
	}
	defer work.Close()
	// After a while the helper chooses again, so that it goes round the organisations.
	for until := time.Now().Add(30 * s.timing.Heartbeat); idle() && time.Now().Before(until); {
		part, err := s.take(ctx, sh)
		if err != nil || part < 0 {
			return err
		}
		if err := work.Do(ctx, part); err != nil {
			// The holder meets the same failure, and tells of it. Nobody need take another part.
			_, closing := s.db.Exec(ctx, `UPDATE run_shares SET taken = parts WHERE id = $1`, sh.ID)
			if fault.From(err).Status < 500 {
				return closing
			}
			return errors.Join(err, closing)
		}
		hash, err := s.blobs.Put(ctx, sh.space(), work.Export(part))
		if err == nil {
			_, err = s.db.Exec(ctx, `INSERT INTO run_parts (share_id, number, hash) SELECT id, $2, $3 FROM run_shares WHERE id = $1 FOR SHARE`, sh.ID, part, hash)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
