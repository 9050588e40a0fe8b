// Package app reads the settings and wires Assay's parts together.
package app

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"sync"
	"time"

	"assay/internal/platform/dispatch"
	"assay/internal/platform/fault"
	"assay/internal/platform/sign"
	"assay/internal/platform/store"
	"assay/internal/platform/telemetry"
)

// App is an opened install. Any number may be open on one data directory at once.
type App struct {
	settings Settings
	log      *slog.Logger
	now      func() time.Time

	db         *store.DB
	signer     *sign.Signer
	dispatcher *dispatch.Dispatcher
	// tracer is nil unless traces are on.
	tracer *telemetry.Tracer
	core
	documentParts
	tradingParts
	consoleParts

	// loopback is the server that a stdio session starts when a reply first needs a link.
	loopback   func() (string, error)
	background sync.WaitGroup
}

// Open opens the install that the settings describe, creating it if it is new.
func Open(ctx context.Context, settings Settings, log *slog.Logger, now func() time.Time) (*App, error) {
	if err := os.MkdirAll(settings.DataDir, 0o700); err != nil {
		return nil, fmt.Errorf("create the data directory (ASSAY_DATA_DIR): %w", err)
	}
	secret := settings.SecretKey
	var err error
	if secret == "" {
		if secret, err = sign.SecretFile(settings.secretFile()); err != nil {
			return nil, err
		}
	}
	a := &App{settings: settings, log: log, now: now}
	if a.db, err = store.Open(ctx, settings.Database); err != nil {
		return nil, err
	}
	if a.signer, err = sign.New(a.db, secret); err != nil {
		return nil, errors.Join(fmt.Errorf("ASSAY_SECRET_KEY: %w", err), a.db.Close())
	}
	if err := a.wire(ctx); err != nil {
		return nil, errors.Join(err, a.db.Close())
	}
	if err := a.wireTraces(ctx); err != nil {
		return nil, errors.Join(err, a.db.Close())
	}
	return a, nil
}

// Dispatcher returns the path to every verb.
func (a *App) Dispatcher() *dispatch.Dispatcher { return a.dispatcher }

// Signer returns the install's signer.
func (a *App) Signer() *sign.Signer { return a.signer }

// Close hands unfinished runs back, seals the audit trail and closes the database.
func (a *App) Close() error {
	a.runs.Close()
	a.background.Wait()
	a.closeDocuments()
	// A command may be the only process that this install ever runs, so it seals what it recorded.
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	trail := a.dispatcher.Audit
	if err := errors.Join(trail.FlushFloods(ctx), trail.Seal(ctx, a.signer, a.now())); err != nil && ctx.Err() == nil {
		a.log.Error("could not seal the audit trail", "error", fault.Cause(err))
	}
	if a.tracer != nil {
		if err := a.tracer.Close(ctx); err != nil {
			a.log.Warn("could not send the last traces", "error", err)
		}
	}
	return a.db.Close()
}
