package audit

import (
	"context"
	"crypto/ed25519"
	"crypto/sha256"
	"database/sql"
	"encoding/binary"
	"fmt"
	"slices"
	"time"

	"assay/internal/platform/sign"
	"assay/internal/platform/store"
)

const (
	// sealSize is the most events that one seal covers.
	sealSize = 2000
	// clockSlack allows for the clocks of processes that complete open events.
	clockSlack = 10 * time.Second
)

// seal signs the events after the previous seal's, up to ThroughSeq.
type seal struct {
	Number, ThroughSeq int64
	SealedAt           store.Time
	Hash, Signature    []byte
	// Entries holds, for each event in order, its id's length in a byte, its id and its digest.
	Entries []byte
}

// digest hashes all of an event that never changes, its bodies by their hash.
func (e *Event) digest() [sha256.Size]byte {
	var scratch [512]byte
	out := scratch[:0]
	for _, number := range [...]int64{e.Seq, int64(e.At), int64(e.StatusCode), int64(e.Duration), e.Repeats, int64(e.OpenUntil)} {
		out = binary.BigEndian.AppendUint64(out, uint64(number))
	}
	for _, text := range [...]string{e.ID, e.Org, string(e.WorkspaceID), e.Verb, e.Path, e.Surface, e.RequestID,
		string(e.SessionID), string(e.CallerKeyID), e.Principals, string(e.BodyHash)} {
		out = append(binary.BigEndian.AppendUint32(out, uint32(len(text))), text...)
	}
	return sha256.Sum256(out)
}

func (e *Event) appendEntry(entries []byte) []byte {
	digest := e.digest()
	return append(append(append(entries, byte(len(e.ID))), e.ID...), digest[:]...)
}

// chain returns a seal's hash, which covers the one before it.
func (s *seal) chain(previous []byte) []byte {
	sum := sha256.New()
	fmt.Fprintf(sum, "%x %d %d\n", previous, s.ThroughSeq, s.SealedAt)
	sum.Write(s.Entries)
	return sum.Sum(nil)
}

func signedText(number int64, hash []byte) []byte {
	return fmt.Appendf(nil, "assay audit seal 1\n%d\n%x", number, hash)
}

// lastSeal returns the newest seal without its entries, or a zero one.
func lastSeal(ctx context.Context, r store.Reader) (seal, error) {
	last, err := store.Get[seal](ctx, r, `SELECT number, through_seq, sealed_at, hash, signature FROM audit_seals ORDER BY number DESC LIMIT 1`)
	if store.IsNoRows(err) {
		return seal{}, nil
	}
	return last, err
}

// each calls visit with the events that a clause selects, until it returns false.
// The event is reused. More names further columns, which fill what into returns.
func (l *Log) each(ctx context.Context, more, clause string, args []any, into func(*Event) []any, visit func(*Event) bool) error {
	rows, err := l.db.Query(ctx, `SELECT seq, `+Columns+`, `+more+` FROM audit_events `+clause, args...)
	if err != nil {
		return fmt.Errorf("read audit events: %w", err)
	}
	defer rows.Close()
	var e Event
	targets := append([]any{&e.Seq, &e.ID, &e.Org, (*string)(&e.WorkspaceID), (*int64)(&e.At), &e.Verb, &e.Path, &e.Surface,
		&e.StatusCode, (*int64)(&e.Duration), &e.RequestID, (*string)(&e.SessionID), (*string)(&e.CallerKeyID), &e.Principals,
		&e.Repeats, (*int64)(&e.OpenUntil), &e.BodyHash}, into(&e)...)
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return fmt.Errorf("read an audit event: %w", err)
		}
		if !visit(&e) {
			break
		}
	}
	return rows.Err()
}

// Seal adds every settled event to the signed chain. Any number of processes may call it at once.
func (l *Log) Seal(ctx context.Context, signer *sign.Signer, now time.Time) error {
	last, err := lastSeal(ctx, l.db)
	if err != nil {
		return err
	}
	const newest = `SELECT COALESCE(MAX(seq), 0) FROM audit_events`
	horizon, err := store.Get[int64](ctx, l.db, newest)
	if err != nil || horizon <= last.ThroughSeq {
		return err
	}
	// PostgreSQL commits out of order. Once this lock has been had, no lower number can still appear.
	if err := l.db.Write(ctx, func(tx *store.Tx) error { return tx.Lock(ctx, sequenceLock) }); err != nil {
		return err
	}
	key, err := signer.Key(ctx)
	for more := true; more && err == nil; {
		more, err = l.sealNext(ctx, key, &last, horizon, now)
	}
	return err
}

// bodies sums an organisation's part of a seal.
type bodies struct {
	bytes   int64
	firstID string
}

func (l *Log) sealNext(ctx context.Context, key ed25519.PrivateKey, last *seal, horizon int64, now time.Time) (more bool, err error) {
	next := seal{Number: last.Number + 1, SealedAt: store.At(now)}
	byOrg := map[string]bodies{}
	var size sql.NullInt64
	err = l.each(ctx, bodySize, `WHERE seq > $1 AND seq <= $2 ORDER BY seq LIMIT $3`, []any{last.ThroughSeq, horizon, sealSize},
		func(*Event) []any { return []any{&size} }, func(e *Event) bool {
			if e.OpenUntil > store.At(now.Add(-clockSlack)) {
				return false
			}
			next.ThroughSeq, next.Entries = e.Seq, e.appendEntry(next.Entries)
			if slices.Contains(l.kept, any(e.Verb)) {
				size.Int64 = 0
			}
			sum, seen := byOrg[e.Org]
			if sum.bytes += size.Int64; !seen || e.ID < sum.firstID {
				sum.firstID = e.ID
			}
			byOrg[e.Org] = sum
			return true
		})
	if err != nil || next.Entries == nil {
		return false, err
	}
	next.Hash = next.chain(last.Hash)
	next.Signature = ed25519.Sign(key, signedText(next.Number, next.Hash))
	err = l.db.Write(ctx, func(tx *store.Tx) error {
		inserted, err := tx.Exec(ctx, `INSERT INTO audit_seals (number, through_seq, sealed_at, hash, signature, entries)
			VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT DO NOTHING`, next.Number, next.ThroughSeq, next.SealedAt, next.Hash, next.Signature, next.Entries)
		if err != nil || inserted == 0 {
			return err
		}
		return countBodies(ctx, tx, byOrg)
	})
	if err == nil {
		// Another process may have made this seal first, and ended it elsewhere.
		*last, err = lastSeal(ctx, l.db)
	}
	return true, err
}
