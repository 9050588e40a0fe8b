package desk

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"assay/internal/platform/store"
	"assay/internal/trading/broker"
	"assay/internal/trading/ledger"
)

// Restored makes the rows of a backup safe to start on, in the transaction that loads them. The install that was lost may
// have traded since, so every organisation is halted, and nothing that waited to go to a live broker will now be sent.
func Restored(ctx context.Context, tx *store.Tx, now time.Time) error {
	accounts, err := ledger.Select(ctx, tx, `TRUE ORDER BY a.org, a.id`)
	if err != nil {
		return err
	}
	halt := ledger.Switch{State: ledger.Halted, Reason: "Restored from a backup.", By: "restore", At: store.At(now)}
	for i, a := range accounts {
		if i == 0 || accounts[i-1].Org != a.Org {
			if _, err := ledger.MoveOrgSwitch(ctx, tx, a.Org, func(ledger.Switch) ledger.Switch { return halt }); err != nil {
				return err
			}
		}
		if a.Mode() == ledger.Live {
			if err := restoreLive(ctx, tx, a, now); err != nil {
				return fmt.Errorf("restore the account %s: %w", a.ID, err)
			}
		}
	}
	return nil
}

func restoreLive(ctx context.Context, tx *store.Tx, a *ledger.Account, now time.Time) error {
	b, err := ledger.Lock(ctx, tx, a.Org, a.ID, now)
	if err != nil {
		return err
	}
	for _, o := range b.Open {
		if o.SentAt == 0 {
			b.Set(o, broker.Cancelled, "It had not been sent when the backup was made. If it was afterwards, reconciliation finds it.")
		}
	}
	for _, sleeve := range b.Sleeves {
		sleeve.Paused = cmp.Or(sleeve.Paused, "Restored from a backup. Look at the account's incidents before resuming it.")
	}
	b.SyncedAt, b.DueAt = min(b.SyncedAt, store.At(now.Add(-2*trustedFor))), 1
	if _, err := tx.Exec(ctx, `UPDATE approvals SET expires_at = $1 WHERE account_id = $2 AND state = 'pending' AND expires_at > $1`, store.At(now), a.ID); err != nil {
		return err
	}
	return b.Save(ctx)
}
