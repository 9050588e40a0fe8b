package app_test

import (
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"assay/internal/apptest"
	"assay/internal/platform/access"
	"assay/internal/platform/fault"
	"assay/internal/platform/identity"
	"assay/internal/platform/verb"
)

type args = apptest.Args

// holdings is one of everything in a workspace. Its values serve as any verb's
// arguments, by name, so that a new verb is tried without being listed here.
type holdings struct {
	owner     *apptest.Client
	workspace string
	values    args
	// level makes the prices its own, since the id of a series' dataset follows from its content.
	level float64
	// prepared gives a verb's arguments where values cannot, afresh before each call.
	prepared map[string]func(t *testing.T) args
	// refused gives the answer of a verb that cannot succeed without an outside service.
	refused map[string]*fault.Error
}

// references are the arguments that name something stored.
var references = []string{"run_id", "dataset_id", "strategy_id", "id", "account_id", "order_id", "approval_id", "deployment_id", "incident_id"}

// note is a skill that makes no request.
const note = `{id: desk.note, summary: A note., asset_classes: [macro], intents: [news], columns: [{name: text}],
provider: {name: desk}, sources: [{steps: [{map: '{text: "hello"}'}]}]}`

func stock(t *testing.T, app *apptest.App, org string, owner *apptest.Client, workspace string, level float64) *holdings {
	h := &holdings{owner: owner, level: level, prepared: map[string]func(*testing.T) args{}, refused: map[string]*fault.Error{}}
	h.workspace = owner.Do(t, http.MethodPost, "/v1/workspaces", args{"name": workspace}).Text("workspace_id")
	h.restock(t)
	call := func(name string, a args) apptest.Reply {
		a["workspace_id"] = h.workspace
		return owner.With("X-Request-ID", "stock-"+workspace).Call(t, name, a)
	}
	call("publish_skill", args{"manifest": note})
	spec := apptest.Cross("HELD", 3, 8)
	h.values = args{
		"skill_id": "desk.note", "manifest": note,
		"symbol": "HELD", "spec": spec, "grid": args{"fast": []int{3, 4}},
		"strategy_id": call("propose_strategy", args{"spec": spec}).Text("strategy_id"),
		"run_id":      call("backtest_run", args{"spec": spec}).Text("run_id"),
		"dataset_id":  call("market_get_ohlcv", args{"symbol": "HELD"}).Text("dataset_id"),
		"id":          owner.Do(t, http.MethodGet, "/v1/audit/events?request_id=stock-"+workspace, nil).Text("events.0.id"),
	}
	h.stockDocuments(t)
	h.stockTrading(t, app.As(t, org))
	h.stockConsole(t)
	return h
}

func (h *holdings) restock(t *testing.T) {
	h.owner.Call(t, "import_bars", args{"workspace_id": h.workspace, "symbol": "HELD", "text": apptest.Prices(80, h.level)})
}

var names = 0

// arguments fills in what a verb requires, and a stored strategy or account where it takes one.
func (h *holdings) arguments(t *testing.T, v *verb.Verb, workspace string) args {
	schema := v.InputSchema()
	a := args{"workspace_id": workspace}
	if prepare := h.prepared[v.Name]; prepare != nil {
		maps.Copy(a, prepare(t))
	}
	for name := range schema.Properties {
		if a[name] != nil {
			continue
		}
		if name == "strategy_id" || name == "account_id" || slices.Contains(schema.Required, name) {
			if a[name] = h.values[name]; name == "name" {
				names++
				a[name] = fmt.Sprint("name-", names)
			}
			if a[name] == nil {
				t.Fatalf("%s requires %s: give holdings a value for it", v.Name, name)
			}
		}
	}
	return a
}

var changing = regexp.MustCompile(`[a-z]+_[0-9a-z]{24}|\d{4}-\d\d-\d\dT[\d:.]+Z|/v1/links/[\w-]+`)

// try calls a verb over REST and, if it is a tool, over MCP, and requires the same answer of both.
func (h *holdings) try(t *testing.T, c *apptest.Client, v *verb.Verb, arguments func() args) apptest.Reply {
	t.Helper()
	once := func(surface verb.Surface) apptest.Reply {
		reply := c.Over(surface).Try(t, v.Tool(), arguments())
		if v.Destructive {
			h.restock(t)
		}
		return reply
	}
	rest := once(verb.REST)
	if v.Tier == "" {
		return rest
	}
	if v.Writes && rest.Status == 200 {
		rest = once(verb.REST) // The first call may have changed what the next two see.
	}
	mcp := once(verb.MCP)
	if got, want := changing.ReplaceAll(mcp.Body, nil), changing.ReplaceAll(rest.Body, nil); mcp.Status != rest.Status || string(got) != string(want) {
		t.Errorf("%s differs:\n MCP %d %s\nREST %d %s", v.Name, mcp.Status, got, rest.Status, want)
	}
	return rest
}

func TestEveryVerbKeepsToRolesAndTenants(t *testing.T) {
	// The table is the contract's, written out so that it checks the code's.
	may := map[access.Role]string{
		access.Viewer: "read", access.Service: "read write verify", access.Analyst: "read write verify manage_catalogue trade",
		access.Admin: "read write verify manage_catalogue trade approve admin",
	}
	apptest.EachDatabase(t, func(t *testing.T, app *apptest.App) {
		key := func(key identity.Key) *apptest.Client { return app.WithKey(t, key) }
		admin := key(identity.Key{Org: "acme", Role: access.Admin})
		ours, next := stock(t, app, "acme", admin, "ours", 100), stock(t, app, "acme", admin, "next-door", 200)
		rival := key(identity.Key{Org: "globex", Role: access.Admin})
		theirs := stock(t, app, "globex", rival, "theirs", 300)
		scoped := key(identity.Key{Org: "acme", Role: access.Admin, Workspaces: identity.List{next.workspace}})
		confined := map[string]*apptest.Client{
			"documents":  key(identity.Key{Org: "acme", Role: access.Admin, Documents: identity.List{"doc_1"}}),
			"principals": key(identity.Key{Org: "acme", Role: access.Admin, Platform: true}).With("X-Assay-Principals", "user:a@example.com"),
		}
		byRole := map[access.Role]*apptest.Client{}
		for role := range may {
			byRole[role] = key(identity.Key{Org: "acme", Role: role})
		}

		for _, v := range app.Dispatcher().Verbs() {
			t.Run(v.Name, func(t *testing.T) {
				expect := func(who string, reply apptest.Reply, status int, text string) {
					t.Helper()
					if reply.Status != status || !strings.Contains(string(reply.Body), text) {
						t.Errorf("%s: got %d %.300s, want %d %s", who, reply.Status, reply.Body, status, text)
					}
				}
				if v.ByLink {
					expect("by name", admin.Over(verb.REST).Try(t, v.Name, nil), 404, "not_found")
					return
				}
				if v.PersonOnly {
					expect("an admin's key", admin.Over(verb.REST).Try(t, v.Name, nil), 403, "person_required")
					return
				}
				try := func(c *apptest.Client, workspace string) apptest.Reply {
					t.Helper()
					return ours.try(t, c, v, func() args { return ours.arguments(t, v, workspace) })
				}
				for role, permissions := range may {
					listed := strings.Contains(string(byRole[role].RPC(t, "tools/list", nil).Body), `"name":"`+v.Tool()+`"`)
					allowed := slices.Contains(strings.Fields(permissions), string(v.Permission))
					if listed != (allowed && v.Tier != "") {
						t.Errorf("%s: listed = %v", role, listed)
					}
					switch reply := try(byRole[role], ours.workspace); {
					case !allowed:
						expect(string(role), reply, 403, fmt.Sprintf(`{"detail":"Insufficient permissions. Required: %s, role: %s"}`, v.Permission, role))
					case v.Name == "get_audit_event" && role != access.Admin:
						expect(string(role), reply, 404, "not_found")
					case ours.refused[v.Name] != nil:
						expect(string(role), reply, ours.refused[v.Name].Status, ours.refused[v.Name].Type)
					default:
						expect(string(role), reply, 200, `"workspace_id":"ws_`)
					}
				}

				expect("another organisation", try(rival, ours.workspace), 403, `{"detail":"Workspace does not belong to your organization"}`)
				expect("a scoped key", try(scoped, ours.workspace), 403, `{"detail":"This API key is scoped to other workspaces; it cannot reach this one"}`)
				expect("no such workspace", try(admin, "ws_none"), 404, "not_found")
				for how, c := range confined {
					if reply := try(c, ours.workspace); !v.NarrowsToDocuments {
						expect(how, reply, 403, "document_scoped_key_refused")
					}
				}

				a := ours.arguments(t, v, "")
				if slices.ContainsFunc(references, func(name string) bool { return a[name] != nil && a[name] != "" }) {
					expect("another organisation's ids", try(rival, theirs.workspace), 404, "not_found")
					expect("another workspace's ids", try(scoped, ""), 404, "not_found")
				}
			})
		}
	})
}

func TestTwoOrganisationsCallingAtOnceNeverCross(t *testing.T) {
	apptest.EachDatabase(t, func(t *testing.T, app *apptest.App) {
		var all sync.WaitGroup
		for org, level := range map[string]float64{"acme": 100, "globex": 7000} {
			c := app.WithKey(t, identity.Key{Org: org, Role: access.Admin}).With("X-Request-ID", org)
			var workspaces sync.Map
			for worker := range 6 {
				c := c.Over([]verb.Surface{verb.MCP, verb.REST}[worker%2])
				all.Go(func() {
					// Both use the same symbol, strategy name and idempotency key.
					imported := c.Call(t, "import_bars", args{"symbol": "SAME", "text": apptest.Prices(60, level), "idempotency_key": "first"})
					workspace := imported.Text("workspace_id")
					if first, _ := workspaces.LoadOrStore("default", workspace); first != workspace {
						t.Errorf("%s got two default workspaces", org)
					}
					for round := range 5 {
						if open := c.Call(t, "market_get_ohlcv", args{"symbol": "SAME", "end": "2020-01-01"}).Number("bars.0.open"); open != level {
							t.Errorf("%s read an open of %v", org, open)
						}
						run := c.Call(t, "backtest_run", args{"spec": apptest.Cross("SAME", 2+round, 9+worker)})
						price := c.Call(t, "get_run", args{"run_id": run.Text("run_id"), "limit": 1}).Number("rows.0.price")
						if run.Text("workspace_id") != workspace || price < level/2 || price > level*2 {
							t.Errorf("%s traded at %v in %s", org, price, run.Text("workspace_id"))
						}
					}
					var trail struct {
						Events []struct {
							RequestID string `json:"request_id"`
						}
					}
					c.Do(t, http.MethodGet, "/v1/audit/events?limit=1000", nil).Into(t, &trail)
					for _, event := range trail.Events {
						if event.RequestID != org {
							t.Errorf("%s sees an event of %s", org, event.RequestID)
						}
					}
				})
			}
		}
		all.Wait()
	})
}
