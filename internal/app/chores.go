package app

import (
	"context"
	"time"

	"assay/internal/platform/fault"
	"assay/internal/surface/cli"
)

// work starts the background jobs, which end with ctx. Each is safe to run in every process at once.
func (a *App) work(ctx context.Context) {
	trail := a.dispatcher.Audit
	a.every(ctx, 2*time.Second, "hold disk room back", func(context.Context, time.Time) error { return a.db.KeepReserve() })
	a.every(ctx, 10*time.Second, "record floods of refusals", func(ctx context.Context, _ time.Time) error { return trail.FlushFloods(ctx) })
	if a.settings.Role == cli.API {
		return
	}
	a.background.Go(func() { a.runs.Work(ctx) })
	a.every(ctx, sealEvery, "seal the audit trail", func(ctx context.Context, now time.Time) error { return trail.Seal(ctx, a.signer, now) })
	a.every(ctx, time.Minute, "erase old audit bodies", func(ctx context.Context, now time.Time) error {
		return trail.Retain(ctx, a.settings.Bodies, now)
	})
	a.every(ctx, 10*time.Minute, "remove expired uploads", a.uploads.Expire)
	a.every(ctx, 10*time.Minute, "forget old idempotency keys", a.dispatcher.ExpireIdempotency)
	a.every(ctx, 10*time.Minute, "remove what is left of unfinished and erased documents", a.library.Tidy)
	a.every(ctx, 10*time.Minute, "remove what was deleted during a backup that died", func(ctx context.Context, _ time.Time) error { return a.blobs.DropWithheld(ctx) })
	a.every(ctx, time.Hour, "collect unnamed blobs", a.CollectBlobs)
	a.every(ctx, time.Hour, "forget abandoned parts of runs", a.runs.ExpireShares)
	a.workTrading(ctx)
	a.workConsole(ctx)
}

// sealEvery is how long an event stays unsealed while a server runs.
const sealEvery = 2 * time.Second

// settleTime holds chores back at start, so that the first calls have the process to themselves.
const settleTime = time.Second

func (a *App) every(ctx context.Context, period time.Duration, doing string, chore func(context.Context, time.Time) error) {
	a.background.Go(func() {
		for wait := min(settleTime, period); ; wait = period {
			select {
			case <-ctx.Done():
				return
			case <-time.After(wait):
			}
			if err := chore(ctx, a.now()); err != nil && ctx.Err() == nil {
				a.log.Error("could not "+doing, "error", fault.Cause(err))
			}
		}
	})
}
