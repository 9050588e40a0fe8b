package app

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"assay/internal/surface/cli"
	"assay/internal/surface/door"
	"assay/internal/surface/mcp"
	"assay/internal/surface/monitor"
	"assay/internal/surface/oauth"
	"assay/internal/surface/rest"
)

// drainLimit is how long a stopping server waits for calls in flight.
const drainLimit = 20 * time.Second

// Serve serves MCP, REST and the console, and works in the background, until ctx ends. It
// calls ready with the server's URL once it listens.
func (a *App) Serve(ctx context.Context, addr string, role cli.Role, ready func(url string) error) error {
	a.settings.Role = role
	listener, err := net.Listen("tcp", addr)
	if err != nil {
		return fmt.Errorf("%w; choose another address with --addr", err)
	}
	defer listener.Close()
	host, _, _ := net.SplitHostPort(addr) // Listen has accepted it.
	return a.ServeOn(ctx, listener, host, ready)
}

// ServeOn is Serve on a listener, which requests may also call by the name host.
func (a *App) ServeOn(ctx context.Context, listener net.Listener, host string, ready func(url string) error) error {
	if err := a.settings.gateProblems(); err != nil {
		return err
	}
	listener, err := a.withTLS(listener)
	if err != nil {
		return err
	}
	switch a.settings.Role {
	case cli.Worker:
		return a.serveWorker(ctx, listener, host, ready)
	case cli.API:
		a.runs.Delegate(delegated...)
	}
	tools, err := a.mcp(ctx, a.settings.Menu)
	if err != nil {
		return err
	}
	// A copy with the wrong secret could neither sign nor open the others' links, so it must not start.
	if _, err := a.signer.Key(ctx); err != nil {
		return err
	}
	d, mux := a.door(host), http.NewServeMux()
	mux.Handle("/mcp", tools.Handler(d))
	if a.grants.Open() {
		if err := a.grants.TurnKeys(ctx, a.now()); err != nil {
			return err
		}
		d.Grants = a.grants
		oauth.Mount(mux, d)
		mux.Handle("/sse", tools.SSEHandler(d))
		a.warnOfLooseGate()
	}
	(&rest.API{Door: d, Version: Version}).Mount(mux)
	monitor.Mount(mux, d, Version)
	if err := a.mountConsole(mux, d, true); err != nil {
		return err
	}

	url := a.urlOf(listener)
	withdraw, err := a.announce(serverFile, url)
	if err != nil {
		return err
	}
	defer withdraw()
	a.log.Info("serving", "listening", listener.Addr().String(), "url", url, "version", Version,
		"data_dir", a.settings.DataDir, "postgres", a.db.Postgres())
	if err := ready(url); err != nil {
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	a.work(ctx)
	return a.serveHTTP(ctx, listener, d, mux)
}

func (a *App) mcp(ctx context.Context, menu string) (*mcp.Server, error) {
	server, err := mcp.New(ctx, a.dispatcher, a.skills, menu, Version)
	if err != nil {
		return nil, fmt.Errorf("ASSAY_MCP_TOOLS: %w", err)
	}
	return server, nil
}

func (a *App) door(listenHost string) *door.Door {
	return &door.Door{
		Dispatcher: a.dispatcher, PublicURL: a.settings.PublicURL, ListenHost: listenHost, MaxBodyBytes: a.settings.MaxBodyBytes,
		Proxies: a.settings.Proxies, Allowed: a.settings.Allowed, SharedWith: a.settings.SharedWith,
	}
}

func (a *App) urlOf(listener net.Listener) string {
	if a.settings.PublicURL != nil {
		return a.settings.PublicURL.String()
	}
	return a.ownURL(listener)
}

func (a *App) ownURL(listener net.Listener) string {
	addr := *listener.Addr().(*net.TCPAddr)
	if addr.IP.IsUnspecified() {
		addr.IP = net.IPv4(127, 0, 0, 1)
	}
	if a.settings.CertFile != "" {
		return "https://" + addr.String()
	}
	return "http://" + addr.String()
}

// serveHTTP serves until ctx ends, then drains: new calls get 503 while those in flight finish.
func (a *App) serveHTTP(ctx context.Context, listener net.Listener, d *door.Door, handler http.Handler) error {
	if a.tracer != nil {
		handler = a.tracer.Continue(handler)
	}
	server := &http.Server{
		Handler: d.Track(d.Shed(handler)), ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 64 << 10,
		ErrorLog: slog.NewLogLogger(a.log.Handler(), slog.LevelWarn),
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}

	d.Close()
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainLimit)
	defer cancel()
	// Calls that wait for runs get half the time. Then the runs are handed back, which answers them.
	if !d.Drain(drainLimit / 2) {
		a.log.Info("handing unfinished runs back")
	}
	a.runs.Close()
	if err := server.Shutdown(grace); errors.Is(err, context.DeadlineExceeded) {
		return server.Close()
	}
	return nil
}
