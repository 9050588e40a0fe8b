package app_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"assay/internal/apptest"
	"assay/internal/platform/access"
	"assay/internal/platform/identity"
	"assay/internal/platform/store"
	"assay/internal/platform/verb"
)

// scopeOf gives the scope that each tier's tools need, as the manual says it, so that it checks the code's.
func scopeOf(v *verb.Verb) []access.Scope {
	switch writes := v.Permission == access.Write; {
	case v.Permission == access.Trade:
		return []access.Scope{access.WriteOrders}
	case v.Permission != access.Read && v.Permission != access.Verify && !writes:
		return nil
	case strings.HasPrefix(v.Tool(), "doc_") && writes:
		return []access.Scope{access.WriteDocuments}
	case strings.HasPrefix(v.Tool(), "doc_"):
		return []access.Scope{access.ReadDocuments}
	case writes && (v.Tier == verb.Research || v.Tier == verb.ResearchAdmin):
		return []access.Scope{access.WriteResearch}
	case v.InTier(verb.Account):
		return []access.Scope{access.ReadAccount}
	}
	return []access.Scope{access.ReadMarket}
}

func TestEveryVerbKeepsToScopes(t *testing.T) {
	app := apptest.Remote(t, "", "ASSAY_OAUTH_WRITE_ORDERS", "true")
	ada := app.FirstAdmin(t, "acme", "ada")
	h := stock(t, app, "acme", app.WithKey(t, identity.Key{Org: "acme", Role: access.Admin}), "ours", 100)
	choices := []string{"workspaces", h.workspace}
	var accounts struct {
		Accounts []struct {
			ID string `json:"account_id"`
		}
	}
	h.owner.Call(t, "list_accounts", args{"workspace_id": h.workspace}).Into(t, &accounts)
	for _, account := range accounts.Accounts {
		choices = append(choices, "accounts", account.ID)
	}
	// An admin grants each, so only the scopes hold a token back.
	client, tokens := app.Register(t, nil), map[string]apptest.Reply{}
	const allButOrders = "read:market write:research read:documents write:documents read:account"
	for _, scopes := range append(strings.Fields(allButOrders), "write:orders", allButOrders, allButOrders+" write:orders") {
		tokens[scopes] = client.Grant(t, ada, scopes, slices.Clone(choices)...)
	}
	// money sums up all that an order, an approval or a deployment could change.
	money := func() string {
		state, err := store.Get[string](t.Context(), app.Dispatcher().DB, `SELECT (SELECT COUNT(*) FROM orders) || ' ' || (SELECT COUNT(*) FROM deployments)
			|| ' ' || (SELECT COUNT(*) FROM approvals WHERE state = 'approved')`)
		if err != nil {
			t.Fatal(err)
		}
		return state
	}

	for _, scopes := range slices.Sorted(maps.Keys(tokens)) {
		c := app.Bearing(client.Refresh(t, tokens[scopes]))
		menu := string(c.RPC(t, "tools/list", nil).Body)
		for _, v := range app.Dispatcher().Verbs() {
			if v.ByLink {
				continue
			}
			needed := v.TokenScope()
			if v.Tier != "" && !slices.Contains(append(scopeOf(v), ""), needed) {
				t.Errorf("%s needs %s, want %s", v.Name, needed, scopeOf(v))
			}
			allowed := needed != "" && slices.Contains(strings.Fields(scopes), string(needed))
			if listed := strings.Contains(menu, `"name":"`+v.Tool()+`"`); listed != (allowed && v.Tier != "") {
				t.Errorf("%s under %s: listed = %v", v.Name, scopes, listed)
			}
			if !allowed {
				want := map[bool]string{true: "token_not_allowed", false: "insufficient_scope"}[needed == ""]
				if c.Over(verb.REST).Refused(t, v.Tool(), nil, 403, want); v.Tier != "" {
					c.Refused(t, v.Tool(), nil, 403, want)
				}
				continue
			}
			arguments := h.arguments(t, v, h.workspace)
			before := money()
			reply := c.Over(verb.REST).Try(t, v.Tool(), arguments)
			if after := money(); after != before && needed != access.WriteOrders {
				t.Errorf("%s under %s changed orders, deployments and approvals from %s to %s", v.Name, scopes, before, after)
			}
			if reply.Status == 401 || reply.Status == 403 {
				t.Errorf("%s under %s: %d %.200s", v.Name, scopes, reply.Status, reply.Body)
			}
			if v.Destructive {
				h.restock(t)
			}
		}
	}

	reader := app.Bearing(client.Grant(t, ada, allButOrders, choices...))
	before := money()
	var found struct {
		Skills []struct {
			ID string `json:"skill_id"`
		}
	}
	reader.Call(t, "search_skills", args{"limit": 1000}).Into(t, &found)
	for _, skill := range found.Skills {
		reader.Try(t, "run_skill", args{"skill_id": skill.ID, "input": reader.Call(t, "describe_skill", args{"skill_id": skill.ID}).Get("example")})
	}
	if after := money(); after != before || len(found.Skills) < 50 {
		t.Errorf("%d skills changed %s to %s", len(found.Skills), before, after)
	}

	// What one scope guards is not shown through another's verbs.
	market := app.Bearing(client.Grant(t, ada, "read:market", choices...))
	for name, a := range map[string]args{"session_context": nil, "get_strategy": {"strategy_id": h.values["strategy_id"]}, "list_approvals": nil, "list_runs": nil} {
		if body := string(market.Call(t, name, a).Body); strings.Contains(body, "a.md") || strings.Contains(body, `"accounts":[{`) || strings.Contains(body, `"deployments":[{`) {
			t.Errorf("%s shows more than read:market: %s", name, body)
		}
	}
	unticked := app.Bearing(client.Grant(t, ada, "write:orders read:account", "workspaces", h.workspace))
	unticked.Refused(t, "place_order", args{"account_id": h.values["account_id"], "symbol": "HELD", "action": "BUY", "quantity": 1}, 404, "not_found")
}
