package app

import (
	"context"
	"net"
	"net/http"

	"assay/internal/surface/cli"
	"assay/internal/surface/monitor"
)

// delegated are the kinds of run that a process whose role is api leaves to workers. A backtest
// takes milliseconds, far less than handing it over would.
var delegated = []string{"sweep", "ingest", "connect", "skill"}

// serveWorker works in the background until ctx ends, and serves only the probes and the metrics.
func (a *App) serveWorker(ctx context.Context, listener net.Listener, host string, ready func(url string) error) error {
	if _, err := a.signer.Key(ctx); err != nil {
		return err
	}
	d, mux := a.door(host), http.NewServeMux()
	monitor.Mount(mux, d, Version)
	a.log.Info("serving", "role", cli.Worker, "listening", listener.Addr().String(), "version", Version, "postgres", a.db.Postgres())
	if err := ready(a.ownURL(listener)); err != nil {
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	a.work(ctx)
	return a.serveHTTP(ctx, listener, d, mux)
}
