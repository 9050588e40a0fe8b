package app

import (
	"context"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"
	_ "time/tzdata" // Time zones must not depend on the machine.

	"assay/internal/platform/backup"
	"assay/internal/surface/cli"
)

// Version is the product's version. A release sets it with -ldflags.
var Version = "0.1.0-dev"

// Main runs the assay command as a process and returns its exit status.
func Main() int {
	if os.Getenv("GOGC") == "" {
		paceCollector()
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// The first signal asks for a clean stop, and a second ends the process.
	context.AfterFunc(ctx, stop)
	return Run(ctx, os.Args[1:], os.Getenv, os.Stdin, os.Stdout, os.Stderr)
}

// Run runs the assay command in a given environment and returns its exit status.
func Run(ctx context.Context, args []string, getenv func(string) string, in io.Reader, out, errOut io.Writer) int {
	settings, err := ReadSettings(getenv)
	host := cli.Host{Version: Version, Misconfigured: err, URL: defaultURL(settings), OAuth: settings.Remote}
	host.Setting = func(name string) string {
		// Paths are given in full, for processes that start elsewhere.
		switch {
		case getenv(name) == "":
			return ""
		case name == "ASSAY_DATA_DIR":
			return settings.DataDir
		case name == "ASSAY_IMPORT_DIRS":
			return strings.Join(settings.ImportDirs, string(os.PathListSeparator))
		}
		return getenv(name)
	}
	if settings.RemoteURL != nil {
		host.Remote = &cli.Remote{URL: settings.RemoteURL.String(), Key: settings.RemoteKey, MaxBodyBytes: settings.MaxBodyBytes}
	}
	host.Open = func(ctx context.Context) (cli.Install, error) {
		log := slog.New(slog.NewJSONHandler(errOut, &slog.HandlerOptions{Level: settings.LogLevel}))
		return Open(ctx, settings, log, time.Now)
	}
	host.Restore = func(ctx context.Context, path string) (backup.Manifest, error) {
		return restore(ctx, settings, path, time.Now())
	}
	return cli.Run(ctx, host, args, in, out, errOut)
}
