package oauth_test

import (
	"net/http"
	"regexp"
	"strings"
	"testing"

	"assay/internal/apptest"
	"assay/internal/platform/access"
	"assay/internal/surface/console"
)

func TestRedirectsMatchExactlyButForALoopbackPort(t *testing.T) {
	w := open(t)
	c := w.Register(t, args{"redirect_uris": []string{apptest.Redirect, "http://127.0.0.1:1000/cb?x=1", "http://localhost/cb", "cursor://app/cb"}})
	w.approve(t, c)
	for _, uri := range []string{apptest.Redirect, "http://127.0.0.1:54321/cb?x=1", "http://localhost:8/cb", "cursor://app/cb"} {
		w.ada.Get(t, c.Authorize("redirect_uri", uri)).Says(t, 200, "asks for access")
	}
	for _, uri := range []string{
		"", apptest.Redirect + "/", apptest.Redirect + "?x", apptest.Redirect + "#x", apptest.Redirect + "/../callback", "https://client.example/Callback",
		"https://CLIENT.example/callback", "https://client.example:443/callback", "https://client.example:8443/callback", "http://client.example/callback",
		"https://client.example.other.example/callback", "https://client.example@other.example/callback", "https://client.example/%63allback",
		"http://127.0.0.1:1000/cb", "http://127.0.0.2:1000/cb?x=1", "http://localhost:8@other.example/cb", "http://localhost.other.example/cb",
	} {
		if page := w.ada.Get(t, c.Authorize("redirect_uri", uri)); page.Status != 400 || page.Header.Get("Location") != "" {
			t.Errorf("%q got %d", uri, page.Status)
		}
	}
}

func TestUnsafeRedirectsCannotBeRegistered(t *testing.T) {
	w := open(t)
	for _, uri := range []string{"http://client.example/cb", "https://*.example/cb", "https://a.example/cb#x", "javascript://a/%0Aalert(1)", "data:text/html,x", "/cb", "https://u@a.example/", "https://ａ.example/"} {
		refused(t, w.anonymous().Do(t, http.MethodPost, "/oauth/register", args{"redirect_uris": []string{uri}}), 400, "invalid_redirect_uri")
	}
	for _, body := range []any{"[", args{"redirect_uris": []string{apptest.Redirect}, "grant_types": []string{"password"}}, strings.Repeat(" ", 20_000) + "{}"} {
		refused(t, w.anonymous().Do(t, http.MethodPost, "/oauth/register", body), 400, "invalid_client_metadata")
	}
	// A client cannot choose its id, so it cannot pass for a user or for another client.
	if c := w.Register(t, args{"client_id": w.client.ID}); c.ID == w.client.ID {
		t.Error("a client took another's id")
	}
}

// badRequests are changes to a good request, with the error that each earns.
var badRequests = map[string][]string{
	"no PKCE":                {"invalid_request", "code_challenge", "", "code_challenge_method", ""},
	"plain PKCE":             {"invalid_request", "code_challenge_method", "plain"},
	"no method":              {"invalid_request", "code_challenge_method", ""},
	"a short challenge":      {"invalid_request", "code_challenge", "abc"},
	"the implicit flow":      {"unsupported_response_type", "response_type", "token"},
	"a hybrid flow":          {"unsupported_response_type", "response_type", "code token"},
	"an unknown scope":       {"invalid_scope", "scope", "read:market admin"},
	"a scope that is off":    {"invalid_scope", "scope", "write:orders"},
	"another resource":       {"invalid_target", "resource", "https://other.example/mcp"},
	"a resource's lookalike": {"invalid_target", "resource", "http://127.0.0.1:1/mcp"},
}

func TestBadRequestsGetNoCode(t *testing.T) {
	w := open(t)
	w.approve(t, w.client)
	for name, bad := range badRequests {
		t.Run(name, func(t *testing.T) {
			path := w.client.Authorize(bad[1:]...)
			for _, page := range []apptest.Page{w.ada.Get(t, path), w.ada.Post(t, path, "do", "allow", "scopes", "read:market", "workspaces", "default")} {
				if got := answer(t, page); got.Get("error") != bad[0] || got.Has("code") || got.Get("state") != "the state" || got.Get("iss") != w.URL {
					t.Errorf("answered %v", got)
				}
			}
		})
	}
	w.ada.Get(t, w.client.Authorize()+"&redirect_uri=https://other.example/").Says(t, 400, "given twice")
	w.ada.Get(t, w.client.Authorize("client_id", "cli_unknown")).Says(t, 400, "not known here")
}

func TestAnErrorIsNoOpenRedirect(t *testing.T) {
	w := open(t)
	path := w.client.Authorize("scope", "nonsense")
	w.ada.Get(t, path).Says(t, 400, "not on offer")
	w.approve(t, w.client)
	w.Stranger().Get(t, path).Says(t, 400, "not on offer")
}

func TestADenialReturnsOnlyToAnApprovedClient(t *testing.T) {
	w := open(t)
	path := w.client.Authorize()
	w.ada.Post(t, path, "do", "deny").Says(t, 200, "Nothing was granted")
	w.approve(t, w.client)
	if got := answer(t, w.ada.Post(t, path, "do", "deny")); got.Get("error") != "access_denied" || got.Get("iss") != w.URL || got.Has("code") {
		t.Errorf("denied with %v", got)
	}
}

func TestNoRequestIsAnsweredSilently(t *testing.T) {
	w := open(t)
	works(t, w.App, w.client.Grant(t, w.ada, "read:market"))
	path := w.client.Authorize("prompt", "none")
	w.ada.Get(t, path).Says(t, 200, "asks for access")
	if to := w.Stranger().Get(t, path).Header.Get("Location"); !strings.HasPrefix(to, "/sign-in?") {
		t.Errorf("a stranger was sent to %s", to)
	}
}

func TestNoPageOfTheFlowIsFramedOrNamesAnotherSite(t *testing.T) {
	w := open(t)
	c := w.Register(t, args{"logo_uri": "https://client.example/logo.png", "client_uri": "https://client.example/"})
	visitor, elsewhere := w.Stranger(), regexp.MustCompile(`(?:href|src|action)="(?:\w+:)?//`)
	for name, page := range map[string]apptest.Page{
		"sign-in": visitor.Follow(t, visitor.Get(t, c.Authorize())).Says(t, 200, "Sign in"),
		"consent": w.ada.Get(t, c.Authorize()).Says(t, 200, "asks for access"),
		"error":   w.ada.Get(t, c.Authorize("scope", "nonsense")).Says(t, 400),
	} {
		policy := page.Header.Get("Content-Security-Policy")
		if !strings.Contains(policy, "default-src 'none'") || !strings.Contains(policy, "frame-ancestors 'none'") ||
			page.Header.Get("X-Frame-Options") != "DENY" || page.Header.Get("Referrer-Policy") != "same-origin" || elsewhere.Match(page.Body) {
			t.Errorf("the %s page has %v and %q", name, page.Header, elsewhere.Find(page.Body))
		}
	}
}

func TestConsentWarnsOfARedirectToThisDevice(t *testing.T) {
	const warning = "any program on this device could use its name"
	w := open(t)
	for uri, host := range map[string]string{"http://localhost:8/cb": "localhost:8", "http://127.0.0.1/cb": "127.0.0.1", "cursor://app/cb": "cursor://app"} {
		c := w.Register(t, args{"redirect_uris": []string{uri}})
		w.ada.Get(t, c.Authorize("redirect_uri", uri)).Says(t, 200, "Sends you to "+host, warning)
	}
	if words := w.ada.Get(t, w.client.Authorize()).Says(t, 200).Words(); strings.Contains(words, warning) {
		t.Errorf("a hosted client is called local: %s", words)
	}
}

func TestAResourceMayHaveItsSchemeAndHostInUpperCase(t *testing.T) {
	w := open(t)
	resource := strings.ToUpper(w.URL) + "/mcp"
	w.ada.Get(t, w.client.Authorize("resource", resource)).Says(t, 200, "asks for access")
	works(t, w.App, w.client.Redeem(t, w.client.Code(t, w.ada, "read:market"), "resource", resource))
}

func TestConsentNamesWhatIsAskedAndAnswersWithItsIssuer(t *testing.T) {
	w := open(t)
	c := w.Register(t, args{"client_name": "<b>Agent</b>\u202e \n two"})
	visitor, path := w.Stranger(), strings.TrimPrefix(c.Authorize("scope", "read:market write:documents offline_access"), "/oauth")
	signIn := visitor.Get(t, path).Header.Get("Location")
	page := visitor.Follow(t, visitor.Post(t, signIn, "do", "sign-in", "name", "ada", "password", apptest.Password, "code", w.ada.Code(t)))
	page.Says(t, 200, "<b>Agent</b> two asks for access", "Sends you to client.example", "its own claim", "Read quotes, prices and skills", "Add, correct and delete documents")
	if policy := page.Header.Get("Content-Security-Policy"); !strings.Contains(policy, "frame-ancestors 'none'") || strings.Contains(policy, "form-action") ||
		page.Header.Get("X-Frame-Options") != "DENY" || page.Header.Get("Referrer-Policy") != "same-origin" || strings.Contains(page.Words(), "See orders") {
		t.Errorf("the page has %v", page.Header)
	}
	allow := []string{"do", "allow", "approve_client", "true", "workspaces", "default", "scopes", "read:market"}
	visitor.Post(t, path, append(allow, "scopes", "read:account")...).Says(t, 422, "Only these can be granted")
	visitor.Post(t, path, "do", "allow", "scopes", "read:market").Says(t, 422, "one workspace")
	visitor.Post(t, path, append(allow, "accounts", "acc_none")...).Says(t, 422, "not one that you reach")
	crossSite := http.Header{"Origin": {"https://client.example"}, "Content-Type": {"application/x-www-form-urlencoded"}}
	visitor.Send(t, http.MethodPost, path, crossSite, apptest.Form(allow...)).Says(t, 403)
	got := answer(t, visitor.Post(t, path, allow...))
	if tokens := c.Redeem(t, got.Get("code")); got.Get("iss") != w.URL || got.Get("state") != "the state" || len(got) != 3 || tokens.Text("scope") != "read:market" {
		t.Errorf("allowed with %v, then %s", got, tokens.Body)
	}
	// Consent is asked each time, so no request is answered by itself.
	visitor.Get(t, path).Says(t, 200, "asks for access")
}

func TestAnUnapprovedClientWaitsForAnAdmin(t *testing.T) {
	eachDatabase(t, func(t *testing.T, w *world) {
		bo, path := w.ada.Invite(t, "bo", access.Analyst), w.client.Authorize()
		allow := []string{"do", "allow", "workspaces", "default", "scopes", "read:market"}
		bo.Get(t, path).Says(t, 200, "An admin must approve this client first")
		bo.Post(t, path, allow...).Says(t, 403, "must approve")
		w.ada.Post(t, path, allow...).Says(t, 403, "must approve")
		bo.Post(t, path, append(allow, "approve_client", "true")...).Says(t, 403, "Insufficient permissions")
		w.ada.Get(t, remotePage).Says(t, 200, "Hosted agent", apptest.Redirect+" pending")
		w.approve(t, w.client)
		works(t, w.App, w.client.Grant(t, bo, "read:market"))

		// One organisation's approval is not another's, which sees neither the client nor the grant.
		rival := w.FirstAdmin(t, "globex", "rival")
		rival.Get(t, remotePage).Says(t, 200, "None yet.", "None. A grant")
		rival.Post(t, path, allow...).Says(t, 403, "must approve")
		ours := w.ada.Get(t, "/w/default/admin/workspaces").Find(t, `code">(ws_\w+)`)
		rival.Post(t, path, "do", "allow", "approve_client", "true", "workspaces", ours, "scopes", "read:market").Says(t, 403, "does not belong")
	})
}

func TestWithoutApprovalAClientIsAdmittedUntilThatIsTurnedOn(t *testing.T) {
	w := open(t, "ASSAY_OAUTH_REQUIRE_APPROVAL", "false")
	tokens := w.client.Grant(t, w.ada.Invite(t, "bo", access.Viewer), "read:market")
	works(t, w.App, tokens)
	ended(t, w.another(t, "ASSAY_OAUTH_REQUIRE_APPROVAL", ""), tokens)
}

func TestOrdersTakeAFreshCodeAndTheSetting(t *testing.T) {
	w := open(t, "ASSAY_OAUTH_WRITE_ORDERS", "true")
	w.approve(t, w.client)
	path, allow := w.client.Authorize(), []string{"do", "allow", "workspaces", "default", "scopes", "write:orders", "scopes", "read:market"}
	w.ada.Post(t, path, allow...).Says(t, 403, "takes a fresh code")
	w.ada.Post(t, path, append(allow, "code", w.ada.Recovery[0])...).Says(t, 403, "not right")
	allow = append(allow, "code", w.ada.Code(t))
	tokens := w.client.Redeem(t, answer(t, w.ada.Post(t, path, allow...)).Get("code"))
	w.ada.Post(t, path, allow...).Says(t, 403, "has been used")
	w.Bearing(tokens).Call(t, "halt_trading", nil)

	// Turning the scope off takes it from tokens that have it, and from those refreshed.
	strict := w.another(t, "ASSAY_OAUTH_WRITE_ORDERS", "false")
	strict.Bearing(tokens).Refused(t, "halt_trading", nil, 403, "insufficient_scope")
	if fresh := (&apptest.OAuthClient{ID: w.client.ID, App: strict}).Refresh(t, tokens); fresh.Text("scope") != "read:market" {
		t.Errorf("refreshed to %s", fresh.Body)
	}

	vi := w.ada.Invite(t, "vi", access.Viewer)
	if words := vi.Get(t, path).Says(t, 200, "read:account").Words(); strings.Contains(words, "write:") {
		t.Errorf("a viewer is offered: %s", words)
	}
	vi.Post(t, path, "do", "allow", "workspaces", "default", "scopes", "write:orders", "code", vi.Code(t)).Says(t, 422)
}

func TestConsentIsRateLimited(t *testing.T) {
	w := open(t)
	for range 2 * console.ConsentsPerMinute {
		if w.ada.Get(t, w.client.Authorize()).Status == http.StatusTooManyRequests {
			return
		}
	}
	t.Error("no request was refused")
}
