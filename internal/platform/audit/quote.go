package audit

import (
	"context"
	"fmt"

	"assay/internal/platform/store"
)

// noteQuotes records the documents that an event draws on. If one was erased
// while the call was in flight, the event is stored without its bodies.
func (e *Event) noteQuotes(ctx context.Context, tx *store.Tx) error {
	for _, id := range e.Quotes {
		var erased bool
		err := tx.QueryRow(ctx, `SELECT EXISTS (SELECT 1 FROM audit_quotes WHERE document_id = $1 AND event_id = '')`, id).Scan(&erased)
		if err != nil {
			return err
		}
		if erased {
			e.Arguments, e.Result = nil, nil
			return nil
		}
		if _, err := tx.Exec(ctx, `INSERT INTO audit_quotes (document_id, event_id) VALUES ($1, $2) ON CONFLICT DO NOTHING`, id, e.ID); err != nil {
			return err
		}
	}
	return nil
}

// EraseQuoting erases every stored body and reply that draws on a document, and
// those of calls still in flight. The events and their hashes stay, so the chain still verifies.
func EraseQuoting(ctx context.Context, tx *store.Tx, org, documentID string) error {
	if err := tx.Lock(ctx, sequenceLock); err != nil {
		return err
	}
	const quoting = `(SELECT event_id FROM audit_quotes WHERE document_id = $2)`
	for _, statement := range []string{
		`UPDATE audit_bodies SET bytes = bytes - (SELECT COALESCE(SUM(` + bodySize + `), 0) FROM audit_events
			WHERE org = $1 AND id IN ` + quoting + ` AND seq + 0 <= (SELECT MAX(through_seq) FROM audit_seals)) WHERE org = $1`,
		`UPDATE audit_events SET arguments = NULL, result = NULL WHERE org = $1 AND id IN ` + quoting,
		`UPDATE idempotency SET reply = NULL WHERE org = $1 AND event_id IN ` + quoting,
	} {
		if _, err := tx.Exec(ctx, statement, org, documentID); err != nil {
			return fmt.Errorf("erase what quotes a document: %w", err)
		}
	}
	if _, err := tx.Exec(ctx, `DELETE FROM audit_quotes WHERE document_id = $1`, documentID); err != nil {
		return err
	}
	_, err := tx.Exec(ctx, `INSERT INTO audit_quotes (document_id, event_id) VALUES ($1, '')`, documentID)
	return err
}

// AllowQuoting lets events keep what they quote of a document that was erased and has been added again.
func AllowQuoting(ctx context.Context, tx *store.Tx, documentID string) error {
	_, err := tx.Exec(ctx, `DELETE FROM audit_quotes WHERE document_id = $1 AND event_id = ''`, documentID)
	return err
}
