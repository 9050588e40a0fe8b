package app

import (
	"context"
	"encoding/hex"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"assay/internal/platform/access"
	"assay/internal/platform/fault"
	"assay/internal/platform/grant"
	"assay/internal/platform/trace"
	"assay/internal/platform/user"
	"assay/internal/platform/verb"
	"assay/internal/surface/console"
	"assay/internal/surface/door"
	"assay/internal/trading/ledger"
)

type consoleParts struct {
	users  *user.Service
	grants *grant.Service
	origin atomic.Pointer[knownOrigin]
}

// wireConsole adds people, and the verbs that only pages need. It comes last, since the trail must know every verb.
func (a *App) wireConsole(context.Context) (err error) {
	d := a.dispatcher
	if a.users, err = user.New(a.db, d.Identity, a.signer, a.now); err != nil {
		return err
	}
	if a.grants, err = grant.New(grant.Parts{
		DB: a.db, Signer: a.signer, Identities: d.Identity, Users: a.users, Fetch: a.client.Document, CheckAccount: a.checkAccount, Now: a.now,
	}, a.settings.oauth()); err != nil {
		return err
	}
	d.Register(a.users.Verbs()...)
	d.Register(a.grants.Verbs()...)
	d.Register(trace.Service{DB: a.db}.Verbs()...)
	d.Register(a.backtests.ChartVerbs()...)
	d.Register(a.prices.ChartVerb(), a.settingsVerb())
	d.Audit.KnowVerbs(d.Verbs())
	return nil
}

func (a *App) workConsole(ctx context.Context) {
	a.every(ctx, 10*time.Minute, "forget ended sign-ins", a.users.Expire)
	a.every(ctx, 10*time.Minute, "forget ended OAuth tokens", a.grants.Expire)
}

// Grants returns the OAuth clients and their grants.
func (a *App) Grants() *grant.Service { return a.grants }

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

// checkAccount refuses a trading account that a person cannot reach in any of some workspaces.
func (a *App) checkAccount(ctx context.Context, caller *access.Caller, workspaces []string, id string) error {
	for _, workspace := range workspaces {
		reached, err := ledger.Reached(ctx, a.db, &verb.Call{Caller: caller, Org: caller.Org, Workspace: workspace})
		if err != nil || slices.ContainsFunc(reached, func(account *ledger.Account) bool { return account.ID == id }) {
			return err
		}
	}
	return fault.Invalid("invalid_arguments", "An account that you ticked is not one that you reach in the workspaces that you ticked.").At("accounts")
}
