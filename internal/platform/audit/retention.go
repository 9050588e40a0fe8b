package audit

import (
	"context"
	"fmt"
	"slices"
	"time"

	"assay/internal/platform/store"
)

// Retention says how long, and how much, of an organisation's bodies are kept.
// The events themselves are kept for good, as are the bodies of verbs declared KeepsBodies.
type Retention struct {
	Days  int
	Bytes int64
}

const (
	bodySize = `LENGTH(arguments) + LENGTH(result)`
	// eraseSize keeps each transaction short, so that calls are not held up.
	eraseSize = 500
)

// countBodies adds newly sealed bodies to their organisations' totals. A slow
// call's event can arrive behind the erasing cursor, which then steps back.
func countBodies(ctx context.Context, tx *store.Tx, byOrg map[string]bodies) error {
	for org, sum := range byOrg {
		_, err := tx.Exec(ctx, `INSERT INTO audit_bodies (org, bytes) VALUES ($1, $2) ON CONFLICT (org) DO UPDATE SET
			bytes = audit_bodies.bytes + $2,
			erased_through = CASE WHEN audit_bodies.erased_through > $3 THEN $3 ELSE audit_bodies.erased_through END`,
			org, sum.bytes, sum.firstID[:len(sum.firstID)-1])
		if err != nil {
			return fmt.Errorf("count audit bodies: %w", err)
		}
	}
	return nil
}

// Retain erases each organisation's sealed bodies, oldest first, until the rest are within the retention.
func (l *Log) Retain(ctx context.Context, keep Retention, now time.Time) error {
	oldest := store.FirstID("evt", now.AddDate(0, 0, -keep.Days))
	orgs, err := store.Select[string](ctx, l.db, `SELECT org FROM audit_bodies b WHERE bytes > $1 OR EXISTS (
		SELECT 1 FROM audit_events e WHERE e.org = b.org AND e.id > b.erased_through AND e.id < $2)`, keep.Bytes, oldest)
	if err != nil {
		return fmt.Errorf("find old audit bodies: %w", err)
	}
	for _, org := range orgs {
		for erased := eraseSize; erased == eraseSize; {
			if err := l.db.Write(ctx, func(tx *store.Tx) (err error) {
				erased, err = l.eraseSome(ctx, tx, org, oldest, keep.Bytes)
				return err
			}); err != nil {
				return fmt.Errorf("erase audit bodies: %w", err)
			}
		}
	}
	return nil
}

func (l *Log) eraseSome(ctx context.Context, tx *store.Tx, org, oldest string, limit int64) (int, error) {
	// Writing the row first locks out the sealer and other erasers.
	var total int64
	var from string
	err := tx.QueryRow(ctx, `UPDATE audit_bodies SET bytes = bytes WHERE org = $1 RETURNING bytes, erased_through`, org).Scan(&total, &from)
	if err != nil {
		return 0, err
	}
	last, err := lastSeal(ctx, tx)
	if err != nil {
		return 0, err
	}
	type body struct {
		ID   string
		Verb string
		Size int64
	}
	candidates, err := store.Select[body](ctx, tx, `SELECT id, verb, COALESCE(`+bodySize+`, 0) AS size FROM audit_events
		WHERE org = $1 AND id > $2 AND seq + 0 <= $3 ORDER BY id LIMIT $4`, org, from, last.ThroughSeq, eraseSize)
	if err != nil {
		return 0, err
	}
	erased, through := 0, from
	for _, candidate := range candidates {
		if candidate.ID >= oldest && total <= limit {
			break
		}
		if erased, through = erased+1, candidate.ID; !slices.Contains(l.kept, any(candidate.Verb)) {
			total -= candidate.Size
		}
	}
	args := store.Args{org, from, through, last.ThroughSeq}
	kept := args.List(l.kept...)
	_, err = tx.Exec(ctx, `UPDATE audit_events SET arguments = NULL, result = NULL WHERE org = $1 AND id > $2 AND id <= $3 AND seq + 0 <= $4
		AND verb NOT IN `+kept, args...)
	if err == nil {
		_, err = tx.Exec(ctx, `UPDATE audit_bodies SET bytes = $1, erased_through = $2 WHERE org = $3`, total, through, org)
	}
	return erased, err
}
