package app

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"sync"

	"github.com/gofrs/flock"

	"assay/internal/platform/dispatch"
	"assay/internal/platform/link"
	"assay/internal/platform/verb"
	"assay/internal/surface/cli"
	"assay/internal/surface/rest"
)

// LocalRequest returns a call, without its verb, by whoever shares this machine.
func (a *App) LocalRequest(ctx context.Context, org string, surface verb.Surface) (dispatch.Request, error) {
	caller, err := a.dispatcher.Identity.Local(ctx, org)
	return dispatch.Request{Caller: caller, Transport: verb.Transport{Surface: surface, Local: true, Origin: a.localOrigin}}, err
}

// ServeStdio serves MCP to one client, and works in the background, until its input ends.
func (a *App) ServeStdio(ctx context.Context, org, workspace, tools string, in io.Reader, out io.Writer) error {
	server, err := a.mcp(ctx, cmp.Or(tools, a.settings.Menu))
	if err != nil {
		return err
	}
	request := func(ctx context.Context) (dispatch.Request, error) {
		request, err := a.LocalRequest(ctx, org, verb.MCP)
		request.Workspace = workspace
		return request, err
	}
	if _, err := request(ctx); err != nil {
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	a.loopback = sync.OnceValues(func() (string, error) { return a.serveLinks(ctx) })
	a.work(ctx)
	return server.ServeStdio(ctx, in, out, a.settings.MaxBodyBytes, request)
}

// Follow makes the call inside a download link, without a server.
func (a *App) Follow(ctx context.Context, url string) (*verb.Download, error) {
	request, err := a.dispatcher.OpenLink(ctx, link.Token(url))
	if err != nil {
		return nil, err
	}
	request.Surface, request.Local = verb.CLI, true
	reply := a.dispatcher.Do(ctx, request)
	if reply.Refusal != nil {
		return nil, reply.Refusal
	}
	return reply.Download, nil
}

// localOrigin returns where a local caller can follow a link. A running server
// is best, since it outlasts this process. A command cannot serve its own
// links, so without a server it names the place where one would start.
func (a *App) localOrigin() (string, error) {
	if url := a.announced(); url != "" {
		return url, nil
	}
	if a.loopback != nil {
		return a.loopback()
	}
	return defaultURL(a.settings), nil
}

func defaultURL(settings Settings) string {
	if url := cmp.Or(settings.RemoteURL, settings.PublicURL); url != nil {
		return url.String()
	}
	return "http://" + cli.DefaultAddr
}

// serveLinks serves links, and nothing else, on a loopback port until ctx ends.
func (a *App) serveLinks(ctx context.Context) (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", fmt.Errorf("listen for links: %w", err)
	}
	d, mux := a.door(""), http.NewServeMux()
	(&rest.API{Door: d}).MountLinks(mux)
	a.background.Go(func() {
		if err := a.serveHTTP(ctx, listener, d, mux); err != nil {
			a.log.Error("could not serve links", "error", err)
		}
	})
	return "http://" + listener.Addr().String(), nil
}

func (a *App) announcement() (path string, lock *flock.Flock) {
	path = filepath.Join(a.settings.DataDir, "server.url")
	return path, flock.New(path + ".lock")
}

// announce tells the data directory's other processes where this server is,
// unless another has. The lock ends with the process, however that dies.
func (a *App) announce(url string) (withdraw func(), err error) {
	path, lock := a.announcement()
	held, err := lock.TryLock()
	if held {
		err = os.WriteFile(path, []byte(url), 0o600)
	}
	return func() { _ = lock.Close() }, err
}

// announced returns the URL of a server running on this data directory, or "".
func (a *App) announced() string {
	path, lock := a.announcement()
	defer lock.Close()
	if free, err := lock.TryRLock(); free || err != nil {
		return ""
	}
	url, _ := os.ReadFile(path) // A server that has not written it yet is not serving yet.
	return string(url)
}
