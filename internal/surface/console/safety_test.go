package console_test

import (
	"bytes"
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"assay/internal/apptest"
	"assay/internal/platform/access"
	"assay/internal/platform/identity"
)

// markup would add an element named x-bad, or an attribute, wherever it was not escaped.
const markup = `'"></textarea></title><x-bad x-bad=1>`

func requireText(t *testing.T, name string, page apptest.Page) {
	t.Helper()
	if page.Status != http.StatusOK {
		t.Errorf("%s: status %d: %.500s", name, page.Status, page.Words())
	}
	for tokens := html.NewTokenizer(bytes.NewReader(page.Body)); tokens.Next() != html.ErrorToken; {
		token := tokens.Token()
		bad := token.Type != html.TextToken && strings.EqualFold(token.Data, "x-bad")
		for _, attribute := range token.Attr {
			bad = bad || strings.Contains(attribute.Key, "x-bad") || strings.HasPrefix(attribute.Key, "on") || attribute.Key == "style" && name != "report"
		}
		if bad {
			t.Errorf("%s has %s", name, token)
		}
	}
}

func TestMarkupStaysTextOnEveryPage(t *testing.T) {
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/down" {
			w.WriteHeader(http.StatusBadRequest)
		}
		_ = json.NewEncoder(w).Encode(args{"text": markup, "message": markup})
	}))
	defer provider.Close()
	f := stocked(t, apptest.New(t, "ASSAY_OFFLINE", "false", "ASSAY_SKILL_HOSTS", provider.Listener.Addr().String()), markup)
	for _, path := range []string{"news", "down"} {
		f.WithKey(t, identity.Key{Org: "local", Role: access.Admin}).Call(t, "publish_skill", args{"manifest": args{
			"id": "desk." + path, "summary": markup, "asset_classes": []string{"macro"}, "intents": []string{"news"}, "columns": []args{{"name": "text"}},
			"provider": args{"name": "desk"}, "sources": []args{{"steps": []args{{"url": provider.URL + "/" + path, "map": "{text}"}}}},
		}})
		f.pages[path+" skill"] = home + "skills/desk." + path
		f.link(t, path, f.agent.Call(t, "run_skill", args{"skill_id": "desk." + path}))
	}
	f.admin.Get(t, f.pages["news"]).Says(t, 200, "Text "+markup)
	f.pages["report"] = f.pages["backtest"] + "/report.html"
	for _, call := range regexp.MustCompile(`call=evt_\w+`).FindAllString(string(f.admin.Get(t, home+"calls").Body), -1) {
		f.pages[call] = home + "calls?" + call
	}
	showing := 0
	for name, path := range f.pages {
		page := f.admin.Get(t, path)
		if requireText(t, name, page); strings.Contains(page.Words(), markup) {
			showing++
		}
		if policy := page.Header.Get("Content-Security-Policy"); !strings.Contains(policy, "default-src 'none'") || !strings.Contains(policy, "frame-ancestors 'none'") {
			t.Errorf("%s has the policy %q", name, policy)
		}
	}
	if showing < len(f.pages)/2 {
		t.Errorf("only %d of %d pages show the text at all", showing, len(f.pages))
	}
	f.admin.Get(t, f.pages["report"]).Says(t, 200, "golden-cross"+markup)
	requireText(t, "search", f.admin.Get(t, home+"skills?"+apptest.Form("query", markup)))
}

func TestAClientsNameStaysText(t *testing.T) {
	f := hosting(t, markup)
	for name, path := range f.pages {
		requireText(t, name, f.admin.Get(t, path).Says(t, 200, "</textarea>"))
	}
}

func TestFormsFromOtherSitesDoNothing(t *testing.T) {
	app := apptest.New(t)
	ada := app.FirstAdmin(t, "local", "ada")
	for from, header := range map[string]http.Header{
		"another site":  {"Origin": {"https://example.com"}, "Sec-Fetch-Site": {"cross-site"}},
		"another port":  {"Origin": {"http://127.0.0.1:1"}, "Sec-Fetch-Site": {"same-site"}},
		"a sandbox":     {"Origin": {"null"}},
		"nowhere named": {},
		"a mismatch":    {"Origin": {app.URL}, "Sec-Fetch-Site": {"cross-site"}},
	} {
		header.Set("Content-Type", "application/x-www-form-urlencoded")
		for path, form := range map[string]string{home + "admin/workspaces": "do=create&name=planted", "/sign-in": "do=sign-out"} {
			if page := ada.Send(t, http.MethodPost, path, header, form); page.Status != http.StatusForbidden {
				t.Errorf("a post to %s from %s got %d", path, from, page.Status)
			}
		}
	}
	if words := ada.Get(t, home+"admin/workspaces?do=create&name=planted").Says(t, 200).Words(); strings.Contains(words, "planted") {
		t.Error("a workspace was created")
	}
}

func TestACookieOpensNoAPIAndAKeyOpensNoPage(t *testing.T) {
	f := bare(t, apptest.New(t), "agent")
	for _, path := range []string{"/mcp", "/v1/public/list_runs"} {
		f.admin.Send(t, http.MethodPost, path, http.Header{"Origin": {f.URL}}, "{}").Says(t, 401)
	}
	if reply := f.agent.Do(t, http.MethodGet, home, nil); !strings.HasPrefix(reply.Header.Get("Location"), "/sign-in") {
		t.Errorf("a key got %d", reply.Status)
	}
}

func TestAViewerSeesNoOtherTraceAndDecidesNothing(t *testing.T) {
	apptest.EachDatabase(t, func(t *testing.T, app *apptest.App) {
		f := stocked(t, app, "")
		viewer, rival := f.admin.Invite(t, "vi", access.Viewer), app.FirstAdmin(t, "globex", "rival")
		workspace := f.agent.Call(t, "list_runs", nil).Text("workspace_id")
		pages := maps.Clone(f.pages)
		for name, path := range f.pages {
			pages[name+" as JSON"] = path + map[bool]string{true: "&", false: "?"}[strings.Contains(path, "?")] + "format=json"
		}
		for name, path := range pages {
			page, want := viewer.Get(t, path), http.StatusOK
			switch {
			case strings.HasPrefix(name, "session ") || strings.HasPrefix(name, "session-") || name == "session" || strings.HasPrefix(name, "event"):
				want = http.StatusNotFound
			case strings.HasPrefix(name, "admin-"), strings.HasPrefix(name, "accounts-new"):
				want = http.StatusForbidden
			}
			if body := string(page.Body); page.Status != want || strings.Contains(body, "tell me honestly") || strings.Contains(body, "Research agent") {
				t.Errorf("%s: a viewer got %d, want %d and no trace: %.600s", name, page.Status, want, page.Words())
			}
			if body := string(rival.Get(t, strings.Replace(path, "default", workspace, 1)).Body); regexp.MustCompile(`tell me honestly|golden-cross|ada@example|BOLT`).MatchString(body) {
				t.Errorf("%s shows another organisation's data", name)
			}
		}
		viewer.Post(t, home+"calls", "do", "again", "call", f.event(t, "market_get_ohlcv")).Says(t, 404)
		for _, form := range append(f.forms, [][]string{
			{f.pages["strategy"], "do", "backtest"}, {f.pages["editor"], "do", "save", "spec", "name: x"}, {f.pages["series"], "do", "delete"},
			{f.pages["admin-keys"], "do", "create", "name", "mine"}, {f.pages["admin-keys"], "do", "revoke", "key_id", f.agent.KeyID},
			{f.pages["admin-users"], "do", "role", "name", "vi", "role", "admin"}, {f.pages["admin-workspaces"], "do", "holdout", "workspace_id", workspace},
		}...) {
			viewer.Post(t, form[0], append(form[1:], "code", viewer.Code(t))...).Says(t, 403, "Insufficient permissions")
		}
	})
}
