package dispatch

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"assay/internal/platform/blob"
	"assay/internal/platform/fault"
	"assay/internal/platform/store"
	"assay/internal/platform/verb"
)

// IdempotencyRetention is how long a repeat returns the first reply.
const IdempotencyRetention = 30 * 24 * time.Hour

// errRepeat rolls back a write whose key another call has just used.
var errRepeat = errors.New("the idempotency key was used meanwhile")

// idempotency is a call's key. A nil one stands for a call without, and does nothing.
type idempotency struct {
	call            *verb.Call
	owner, key, sum string
}

func newIdempotency(call *verb.Call, v *verb.Verb, args *verb.Arguments) (*idempotency, error) {
	// Going through a map puts the members of a free-form argument in one order.
	encoded, err := json.Marshal([]any{v.Name, call.Workspace, args.Input()})
	var canonical any
	if err == nil {
		decoder := json.NewDecoder(bytes.NewReader(encoded))
		decoder.UseNumber()
		err = decoder.Decode(&canonical)
	}
	if err == nil {
		encoded, err = json.Marshal(canonical)
	}
	if err != nil {
		return nil, fmt.Errorf("hash the arguments: %w", err)
	}
	return &idempotency{call: call, owner: call.Caller.Owner(), key: args.IdempotencyKey, sum: blob.Hash(encoded)}, nil
}

// firstReply returns the reply that the key was first given, or nil if it is new.
func (k *idempotency) firstReply(ctx context.Context, r store.Reader) ([]byte, error) {
	var sum, quotes string
	var reply []byte
	err := r.QueryRow(ctx, `SELECT arguments_hash, reply, quotes FROM idempotency WHERE org = $1 AND owner = $2 AND key = $3`,
		k.call.Org, k.owner, k.key).Scan(&sum, &reply, &quotes)
	for id := range strings.FieldsSeq(quotes) {
		k.call.Quote(id)
	}
	switch {
	case store.IsNoRows(err):
		return nil, nil
	case err != nil:
		return nil, fmt.Errorf("look up the idempotency key: %w", err)
	case sum != k.sum:
		return nil, fault.Conflict("idempotency_key_reused",
			"This idempotency_key was used with other arguments; send the same ones, or a new key.").At("idempotency_key")
	case reply == nil:
		return nil, fault.New(410, "reply_erased", "This call was made, but its reply was erased with a document that it quoted.")
	case !k.call.AsOf.Covers(reply):
		return nil, fault.Forbidden("hidden_by_as_of",
			"This call was made, but its reply may hold history after %s, the as_of in force. To make it anew, send a new idempotency_key.", k.call.AsOf)
	}
	return reply, nil
}

func (k *idempotency) claim(ctx context.Context, tx *store.Tx, eventID string) error {
	if k == nil {
		return nil
	}
	claimed, err := tx.Exec(ctx, `INSERT INTO idempotency (org, owner, key, workspace_id, arguments_hash, reply, created_at, event_id)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8) ON CONFLICT DO NOTHING`,
		k.call.Org, k.owner, k.key, k.call.Workspace, k.sum, []byte("{}"), store.At(k.call.Now), eventID)
	if err == nil && claimed == 0 {
		return errRepeat
	}
	return err
}

func (k *idempotency) save(ctx context.Context, tx *store.Tx, reply []byte) error {
	if k == nil {
		return nil
	}
	_, err := tx.Exec(ctx, `UPDATE idempotency SET reply = $1, quotes = $2 WHERE org = $3 AND owner = $4 AND key = $5`,
		reply, strings.Join(k.call.Quotes, " "), k.call.Org, k.owner, k.key)
	return err
}

// ExpireIdempotency forgets keys that are past their retention.
func (d *Dispatcher) ExpireIdempotency(ctx context.Context, now time.Time) error {
	_, err := d.DB.Exec(ctx, `DELETE FROM idempotency WHERE created_at < $1`, store.At(now.Add(-IdempotencyRetention)))
	return err
}
