package console

import (
	"errors"
	"net/http"
	"strings"

	"assay/internal/platform/access"
	"assay/internal/platform/dispatch"
	"assay/internal/platform/fault"
	"assay/internal/platform/grant"
	"assay/internal/platform/user"
	"assay/internal/surface/console/view"
)

// authorizePaths are the authorization endpoint, and the place where clients look that ignore the metadata.
var authorizePaths = []string{"/oauth/authorize", "/authorize"}

// ConsentsPerMinute bounds the requests for access that one person is shown, each of which may fetch a metadata document.
const ConsentsPerMinute = 30

// offeredWorkspaces bounds the workspaces whose accounts the consent page lists.
const offeredWorkspaces = 100

// scopeWords says in plain words what each scope allows.
var scopeWords = map[access.Scope]string{
	access.ReadMarket:     "Read quotes, prices and skills, and your strategies and backtests",
	access.WriteResearch:  "Import prices, save strategies, run backtests and ask for promotions",
	access.ReadDocuments:  "Read and search your documents and their facts",
	access.WriteDocuments: "Add, correct and delete documents",
	access.ReadAccount:    "See orders, trades, positions, funds and deployments",
	access.WriteOrders:    "Place, change and cancel orders, and close positions",
}

var consentRoute = route{show: consentPage, actions: actions{"allow": allow, "deny": deny}, before: checkRequest}

// leavesSite lets a page's forms end in a redirect to a client, which form-action would block.
func (p *page) leavesSite() {
	p.w.Header().Set("Content-Security-Policy", strings.TrimSuffix(policy, "; form-action 'self'"))
}

// checkRequest refuses a bad request before anyone is asked to sign in. Only a person
// who has signed in makes the server fetch a document, or is sent on with an error,
// and that only to a client that their admins trust (RFC 9700, 4.11.2).
func checkRequest(p *page) error {
	p.leavesSite()
	grants, clientID := p.c.Door.Grants, p.Query("client_id")
	unknown := p.recognise()
	if unknown != nil && (!errors.Is(unknown, user.ErrSignedOut) || grant.IsDocument(clientID)) {
		return unknown
	}
	var err error
	if unknown == nil {
		err = p.c.consents.Take(p.User.ID, p.Now())
	}
	if err == nil && grant.IsDocument(clientID) && p.r.Method != http.MethodPost {
		err = grants.Learn(p.ctx, clientID)
	}
	var request grant.Request
	if err == nil {
		request, err = grants.ReadRequest(p.ctx, p.visit.Query)
	}
	if err == nil {
		return unknown
	}
	p.recordRefusal("oauth.authorize", p.Caller, err)
	if request.RedirectURI != "" && unknown == nil && grants.Trusts(p.ctx, p.User.Org, clientID) {
		return p.redirect(request.Answer("", fault.From(err)))
	}
	return err
}

func consentPage(p *page) error {
	offer := p.call("review_request", record{"request": p.r.URL.RawQuery})
	_, _ = p.try("list_strategies", record{"limit": 1}) // This creates the default workspace, for those who may.
	workspaces := view.Records(p.call("list_workspaces", record{"limit": offeredWorkspaces})["workspaces"])
	asked, _ := offer["scopes"].([]any)
	var scopes []record
	trades := false
	for _, name := range asked {
		scope := access.Scope(view.Text(name))
		scopes = append(scopes, record{"name": string(scope), "words": scopeWords[scope]})
		trades = trades || scope == access.ReadAccount || scope == access.WriteOrders
	}
	for i := 0; i < len(workspaces) && trades; i++ {
		accounts, _ := p.try("list_accounts", nil, func(r *dispatch.Request) { r.Workspace = view.Text(workspaces[i]["workspace_id"]) })
		workspaces[i]["accounts"] = accounts["accounts"]
	}
	return p.show("consent", "Allow access", record{"offer": offer, "scopes": scopes, "workspaces": workspaces})
}

func allow(p *page) error {
	arguments := p.fields("scopes[]", "workspaces[]", "accounts[]", "approve_client")
	arguments["request"] = p.r.URL.RawQuery
	granted, err := p.submit("grant_access", arguments)
	if err != nil {
		return err
	}
	return p.redirect(view.Text(granted["redirect"]))
}

// deny tells only an approved client. Any other could be a lure that gets its visitor whichever button is pressed (RFC 9700, 4.11.2).
func deny(p *page) error {
	request, err := p.c.Door.Grants.ReadRequest(p.ctx, p.visit.Query)
	if err != nil {
		return err
	}
	denial := fault.Forbidden("access_denied", "The person did not allow access.")
	p.recordRefusal("oauth.authorize", p.Caller, denial)
	if !p.c.Door.Grants.Trusts(p.ctx, p.User.Org, request.Client.ID) {
		return p.show("denied", "Access denied", nil)
	}
	return p.redirect(request.Answer("", denial))
}

var revokeGrant = does("revoke_grant", "The grant was revoked, with its tokens and streams.", "grant_id")

var remoteRoute = route{section: "admin", path: "admin/remote", show: remotePage, actions: actions{
	"revoke": revokeGrant,
	"review": does("review_client", "The client’s review was saved.", "client_id", "state"),
	"halt":   does("halt_remote_access", "Every grant has ended, and no new one can be made."),
	"resume": does("resume_remote_access", "Clients can be granted access again."),
	"rotate": does("rotate_token_key", "New tokens are signed with a new key."),
}}

func remotePage(p *page) error {
	return p.show("remote", "Remote access", record{"status": p.call("get_remote_access", nil), "grants": p.call("list_grants", p.paged())})
}
