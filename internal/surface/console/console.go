// Package console serves the pages in which a person watches agents and decides.
//
// Pages are rendered on the server, from the replies of verbs that are called
// as the person who is signed in, so they can show and do nothing that the
// person's role could not. Only signing in is outside the dispatcher.
package console

import (
	"maps"
	"net/http"
	"slices"
	"time"

	"assay/internal/platform/access"
	"assay/internal/platform/fault"
	"assay/internal/platform/user"
	"assay/internal/platform/verb"
	"assay/internal/surface/door"
)

// Console is the surface for people.
type Console struct {
	Door  *door.Door
	Users *user.Service
	// Install tells this install's cookies from another's, since a browser sends a host's cookies to all of its ports.
	Install string
	// ServesMCP is false in a process that serves only pages and links.
	ServesMCP bool

	consents *door.Pace
}

// handler shows a page, or does what a form asks.
type handler func(p *page) error

// actions holds a page's forms, by the value of their field "do". After one
// that has not answered by itself the page is shown again, with any refusal.
type actions map[string]handler

// route is a page of a workspace.
type route struct {
	// section is the entry of the menu that the page belongs under.
	section, path string
	show          handler
	actions       actions
	// before, if set, runs first, and may answer by itself.
	before handler
}

// Mount adds the console's routes.
func (c *Console) Mount(mux *http.ServeMux) {
	mux.HandleFunc("GET /assets/{version}/{name}", serveAsset)
	mux.Handle("/{$}", c.serve(route{show: enter}, true))
	mux.Handle("/sign-in", c.serve(route{show: signInPage, actions: actions{"sign-in": signIn, "sign-out": signOut}}, false))
	mux.Handle(access.SetUpPrefix+"{secret}", c.serve(route{show: setUpPage, actions: actions{"set-up": setUp}}, false))
	if c.Door.Grants != nil {
		c.consents = door.NewPace(ConsentsPerMinute, time.Minute)
		for _, path := range authorizePaths {
			mux.Handle(path, c.serve(consentRoute, false))
		}
	}
	for _, r := range slices.Concat(homeRoutes, traceRoutes, strategyRoutes, runRoutes, dataRoutes, documentRoutes, approvalRoutes, tradingRoutes, adminRoutes) {
		mux.Handle("/w/{workspace}/"+r.path, c.serve(r, true))
	}
	mux.Handle("/w/{workspace}/", c.serve(route{show: func(*page) error { return errNoPage }}, true))
}

var (
	errNoPage    = fault.NotFound("There is no page at this address. Check that the link was copied whole.")
	errCrossSite = fault.Forbidden("cross_site_request", "This form was not sent from one of the console's own pages, so nothing was done.")
)

// policy lets a page load only this server's own files, and nobody frame it.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; " +
	"base-uri 'self'; frame-ancestors 'none'; form-action 'self'"

func (c *Console) serve(r route, signedIn bool) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		p := &page{c: c, w: w, r: request, ctx: request.Context(), Section: r.section, status: http.StatusOK}
		p.visit = c.Door.Visit(w, request, verb.Console, "", request.Pattern)
		header := w.Header()
		header.Set("Content-Security-Policy", policy)
		header.Set("X-Frame-Options", "DENY")
		header.Set("Referrer-Policy", "same-origin")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		if p.secure() {
			header.Set("Strict-Transport-Security", "max-age=31536000")
		}
		err := p.admit(r)
		if err != nil {
			err = p.visit.Record(err).Refusal
		}
		if err == nil && signedIn {
			err = p.recognise()
		}
		if err == nil && r.before != nil {
			err = r.before(p)
		}
		if err == nil && !p.answered {
			err = p.answer(r)
		}
		if err != nil {
			p.fail(p.visit.Explain(err))
		}
	})
}

// admit refuses a request that is not for this server, or a form that another site made the browser send.
func (p *page) admit(r route) error {
	methods := []string{http.MethodGet, http.MethodHead}
	if r.actions != nil {
		methods = append(methods, http.MethodPost)
	}
	for _, err := range []error{p.visit.URL(), p.visit.Site(), p.visit.Open(), p.visit.Method(methods...)} {
		if err != nil {
			return err
		}
	}
	if p.r.Method != http.MethodPost {
		return nil
	}
	// Every browser names the origin of a form, and a page cannot make it lie.
	origin, _ := p.visit.Origin()
	sender, site := p.r.Header.Get("Origin"), p.r.Header.Get("Sec-Fetch-Site")
	if sender != origin && sender != p.visit.Dialled() || site != "" && site != "same-origin" {
		return errCrossSite
	}
	return nil
}

func (p *page) answer(r route) error {
	if p.r.Method == http.MethodPost {
		forget, err := p.readForm()
		defer forget()
		if err == nil && p.Caller != nil {
			// The sender chooses when a form ends, and may have been demoted or signed out since it began.
			err = p.recognise()
		}
		act := r.actions[p.Typed("do")]
		switch {
		case err != nil:
			return err
		case act == nil:
			return fault.Invalid("unknown_action", "This page has no such form. %s", fault.Suggest(p.Typed("do"), slices.Sorted(maps.Keys(r.actions))))
		}
		if err := act(p); err != nil {
			p.Problem = p.visit.Explain(err)
			p.status = p.Problem.Status
		}
		if p.answered {
			return nil
		}
	}
	if p.Query("seen") != "" && r.section != "" {
		return p.awaitNews()
	}
	if p.loadShell(); r.section == "admin" {
		p.failure = p.Caller.Require(access.Administer)
	}
	return r.show(p)
}
