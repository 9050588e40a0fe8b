package app

import (
	"context"
	"encoding/hex"
	"net/http"
	"sync/atomic"
	"time"

	"assay/internal/platform/trace"
	"assay/internal/platform/user"
	"assay/internal/surface/console"
	"assay/internal/surface/door"
)

type consoleParts struct {
	users  *user.Service
	origin atomic.Pointer[knownOrigin]
}

// wireConsole adds people, and the verbs that only pages need. It comes last, since the trail must know every verb.
func (a *App) wireConsole(context.Context) (err error) {
	d := a.dispatcher
	if a.users, err = user.New(a.db, d.Identity, a.signer, a.now); err != nil {
		return err
	}
	d.Register(a.users.Verbs()...)
	d.Register(trace.Service{DB: a.db}.Verbs()...)
	d.Register(a.backtests.ChartVerbs()...)
	d.Register(a.prices.ChartVerb(), a.settingsVerb())
	d.Audit.KnowVerbs(d.Verbs())
	return nil
}

func (a *App) workConsole(ctx context.Context) {
	a.every(ctx, 10*time.Minute, "forget ended sign-ins", a.users.Expire)
}

// Users returns the people who can sign in.
func (a *App) Users() *user.Service { return a.users }

// mountConsole adds the pages. A process that serves no /mcp tells people to connect over stdio.
func (a *App) mountConsole(mux *http.ServeMux, d *door.Door, servesMCP bool) error {
	install, err := a.signer.Derive("cookie name")
	if err == nil {
		(&console.Console{Door: d, Users: a.users, Install: hex.EncodeToString(install[:4]), ServesMCP: servesMCP}).Mount(mux)
	}
	return err
}
