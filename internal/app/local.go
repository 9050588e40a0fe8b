package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"assay/internal/platform/dispatch"
	"assay/internal/platform/link"
	"assay/internal/platform/verb"
	"assay/internal/surface/cli"
	"assay/internal/surface/door"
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
	a.loopback = sync.OnceValues(func() (string, error) { return a.serveLoopback(ctx) })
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
// links, so without a server it names the place where one is or would start.
func (a *App) localOrigin() (string, error) {
	// Every reply asks, and looking takes several system calls.
	if known := a.origin.Load(); known != nil && time.Since(known.at) < originMemory {
		return known.url, nil
	}
	url := a.announced(serverFile)
	var err error
	switch {
	case url != "":
	case a.loopback != nil:
		url, err = a.loopback()
	default:
		url, _ = a.ConsoleURL()
	}
	if err == nil {
		a.origin.Store(&knownOrigin{url, time.Now()})
	}
	return url, err
}

// originMemory is how long a local process goes without looking for a server that has started or stopped.
const originMemory = 20 * time.Millisecond

type knownOrigin struct {
	url string
	at  time.Time
}

// ConsoleURL returns the origin at which the console is served, or else at which a server would start.
func (a *App) ConsoleURL() (origin string, running bool) {
	origin = cmp.Or(a.announced(serverFile), a.announced(loopbackFile))
	return cmp.Or(origin, defaultURL(a.settings)), origin != ""
}

func defaultURL(settings Settings) string {
	if url := cmp.Or(settings.RemoteURL, settings.PublicURL); url != nil {
		return url.String()
	}
	return "http://" + cli.DefaultAddr
}

// ServeConsole serves the console on loopback, and works in the background, until ctx ends.
func (a *App) ServeConsole(ctx context.Context, ready func(origin string) error) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	origin, err := a.serveLoopback(ctx)
	if err != nil {
		return err
	}
	a.work(ctx)
	if err := ready(origin); err != nil {
		return err
	}
	<-ctx.Done()
	return nil
}

// serveLoopback serves the console and links, and nothing else, until ctx ends.
// It takes the port of the last time if that is free, so that earlier links still work.
func (a *App) serveLoopback(ctx context.Context) (string, error) {
	path, _ := a.announcement(loopbackFile)
	last, _ := os.ReadFile(path) // The first time there is none.
	port := strings.TrimPrefix(string(last), "http://127.0.0.1:")
	listener, err := net.Listen("tcp", "127.0.0.1:"+cmp.Or(port, "0"))
	if err != nil {
		if listener, err = net.Listen("tcp", "127.0.0.1:0"); err != nil {
			return "", fmt.Errorf("listen for the console: %w", err)
		}
	}
	origin := "http://" + listener.Addr().String()
	withdraw, err := a.announce(loopbackFile, origin)
	if err != nil {
		return "", errors.Join(err, listener.Close())
	}
	a.background.Go(func() {
		defer withdraw()
		d, mux := &door.Door{Dispatcher: a.dispatcher, MaxBodyBytes: a.settings.MaxBodyBytes}, http.NewServeMux()
		(&rest.API{Door: d}).MountLinks(mux)
		err := a.mountConsole(mux, d, false)
		if err == nil {
			err = a.serveHTTP(ctx, listener, d, mux)
		}
		if err != nil {
			a.log.Error("could not serve the console", "error", err)
		}
	})
	return origin, nil
}

// The files in which a server, and a process that serves only the console, say where they are.
const (
	serverFile   = "server.url"
	loopbackFile = "console.url"
)

func (a *App) announcement(name string) (path string, lock *flock.Flock) {
	path = filepath.Join(a.settings.DataDir, name)
	return path, flock.New(path + ".lock")
}

// announce tells the data directory's other processes where this one is,
// unless another has. The lock ends with the process, however that dies.
func (a *App) announce(name, url string) (withdraw func(), err error) {
	path, lock := a.announcement(name)
	// Another process holds the lock for an instant whenever it looks.
	held, err := lock.TryLock()
	for try := 0; try < 3 && !held && err == nil; try++ {
		time.Sleep(time.Millisecond)
		held, err = lock.TryLock()
	}
	if held {
		err = os.WriteFile(path, []byte(url), 0o600)
	}
	return func() { _ = lock.Close() }, err
}

// announced returns the URL of a process that is running on this data directory, or "".
func (a *App) announced(name string) string {
	path, lock := a.announcement(name)
	defer lock.Close()
	if free, err := lock.TryRLock(); free || err != nil {
		return ""
	}
	url, _ := os.ReadFile(path) // A server that has not written it yet is not serving yet.
	return string(url)
}
