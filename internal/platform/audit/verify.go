package audit

import (
	"bytes"
	"context"
	"crypto/ed25519"
	"crypto/sha256"
	"fmt"

	"assay/internal/platform/fault"
	"assay/internal/platform/store"
)

// Checkpoint is the signed head of the chain. Kept elsewhere, it shows later
// that the chain still reaches this far, which the database alone cannot.
type Checkpoint struct {
	Seal      int64      `json:"seal"`
	SealedAt  store.Time `json:"sealed_at"`
	Hash      []byte     `json:"hash"`
	Signature []byte     `json:"signature"`
}

// Head returns the chain's newest checkpoint.
func (l *Log) Head(ctx context.Context) (Checkpoint, error) {
	last, err := lastSeal(ctx, l.db)
	return Checkpoint{Seal: last.Number, SealedAt: last.SealedAt, Hash: last.Hash, Signature: last.Signature}, err
}

// Report says what a verification covered.
type Report struct {
	Seals    int64 `json:"seals"`
	Events   int64 `json:"events"`
	Erased   int64 `json:"bodies_erased"`
	Unsealed int64 `json:"unsealed"`
}

func tampered(format string, args ...any) error {
	return fault.Conflict("audit_tampered", format, args...)
}

// Verify checks the whole chain against the install's key, and that it reaches
// the checkpoint if one is given. Its error names the first thing that is wrong.
func (l *Log) Verify(ctx context.Context, key ed25519.PublicKey, checkpoint *Checkpoint) (Report, error) {
	var report Report
	if checkpoint != nil && checkpoint.Seal > 0 && !ed25519.Verify(key, signedText(checkpoint.Seal, checkpoint.Hash), checkpoint.Signature) {
		return report, fault.Invalid("invalid_checkpoint", "The checkpoint was not signed by this install, or has been changed.")
	}
	var previous seal
	for {
		next, err := store.Get[seal](ctx, l.db, `SELECT * FROM audit_seals WHERE number > $1 ORDER BY number LIMIT 1`, previous.Number)
		switch {
		case store.IsNoRows(err):
			return l.verifyEnd(ctx, previous, checkpoint, report)
		case err != nil:
			return report, fmt.Errorf("read a seal: %w", err)
		case next.Number != previous.Number+1:
			return report, tampered("Seal %d was removed, with the record of the events it covered.", previous.Number+1)
		case !bytes.Equal(next.Hash, next.chain(previous.Hash)) || !ed25519.Verify(key, signedText(next.Number, next.Hash), next.Signature):
			return report, tampered("Seal %d was edited, or is not this install's.", next.Number)
		case checkpoint != nil && checkpoint.Seal == next.Number && !bytes.Equal(checkpoint.Hash, next.Hash):
			return report, tampered("The trail was cut off and continued: seal %d is not the one in the checkpoint.", next.Number)
		}
		if err := l.verifyEvents(ctx, previous.ThroughSeq, next, &report); err != nil {
			return report, err
		}
		previous, report.Seals = next, next.Number
	}
}

func (l *Log) verifyEnd(ctx context.Context, last seal, checkpoint *Checkpoint, report Report) (Report, error) {
	if checkpoint != nil && checkpoint.Seal > last.Number {
		return report, tampered("The end of the trail was cut off: it stops at seal %d, and the checkpoint is of seal %d.", last.Number, checkpoint.Seal)
	}
	var err error
	report.Unsealed, err = store.Get[int64](ctx, l.db, `SELECT COUNT(*) FROM audit_events WHERE seq > $1`, last.ThroughSeq)
	return report, err
}

func withBodies(e *Event) []any { return []any{&e.Arguments, &e.Result} }

// verifyEvents compares the stored events with a seal's entries, whose signature has been checked.
func (l *Log) verifyEvents(ctx context.Context, after int64, s seal, report *Report) error {
	if s.Number == 1 {
		after = -1 << 63 // Nothing may hide before the first seal either.
	}
	entries := s.Entries
	var problem error
	err := l.each(ctx, `arguments, result`, `WHERE seq > $1 AND seq <= $2 ORDER BY seq`, []any{after, s.ThroughSeq}, withBodies, func(e *Event) bool {
		entry, erased := e.appendEntry(nil), e.Arguments == nil && e.Result == nil
		switch {
		case bytes.HasPrefix(entries, entry) && (erased || bytes.Equal(e.BodyHash, hashBodies(e.Arguments, e.Result))):
			if entries, report.Events = entries[len(entry):], report.Events+1; erased {
				report.Erased++
			}
		case firstID(entries) == e.ID:
			problem = tampered("Event %s was edited.", e.ID)
		case bytes.Contains(entries, entry[:len(entry)-sha256.Size]):
			problem = tampered("Event %s was removed.", firstID(entries))
		case len(entries) > 0:
			problem = tampered("Event %s was put in, before or in place of %s.", fault.Quote(e.ID), firstID(entries))
		default:
			problem = tampered("Event %s was put in after sealing.", fault.Quote(e.ID))
		}
		return problem == nil
	})
	switch {
	case err != nil:
		return err
	case problem == nil && len(entries) > 0:
		return tampered("Event %s was removed.", firstID(entries))
	}
	return problem
}

func firstID(entries []byte) string {
	if len(entries) == 0 {
		return ""
	}
	return string(entries[1 : 1+int(entries[0])])
}
