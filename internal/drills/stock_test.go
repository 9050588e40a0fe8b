package drills

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"assay/internal/apptest"
	"assay/internal/platform/access"
	"assay/internal/platform/identity"
	"assay/internal/platform/verb"
	"assay/internal/trading/tradingtest"
)

type args = apptest.Args

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// probe is a call that only reads, and the reply that it had when the install was stocked.
type probe struct {
	Tool      string `json:"tool"`
	Arguments args   `json:"arguments"`
	Reply     any    `json:"reply"`
}

// inventory is what an install must still give after whatever is done to it.
type inventory struct {
	Probes []probe `json:"probes"`
	// Backtests are run ids. Attestation signs facts of the document Report.
	Backtests   []string `json:"backtests"`
	Attestation string   `json:"attestation_id"`
	Report      string   `json:"report"`
}

func report(revenue int) string {
	return fmt.Sprintf("# Acme annual report\n\nThe zeppelin business grew.\n\n| Item | FY2019 | FY2018 |\n|---|---|---|\n| Revenue | %d | 400 |\n| Net income | 46 | 38 |\n", revenue)
}

// rowsSkill makes no request, and has too many rows for them to be kept in the database.
const rowsSkill = `{id: desk.rows, summary: Rows., asset_classes: [macro], intents: [news], columns: [{name: n, type: number}],
provider: {name: desk}, sources: [{steps: [{map: 'range(8000) | {n: (. + 2 | sqrt)}'}]}]}`

// stockResearch stores one of everything that research and documents keep, in the default workspace of local.
func stockResearch(t *testing.T, c, admin *apptest.Client) *inventory {
	v := &inventory{Report: report(460)}
	ask := func(tool string, a args) { v.Probes = append(v.Probes, probe{Tool: tool, Arguments: a}) }
	c.Call(t, "session_context", args{"prompt": "Does the trend pay?"})

	ticket := c.Call(t, "import_bars", nil)
	if sent := c.Do(t, http.MethodPut, ticket.Text("upload_url")+"ACME.csv", apptest.Prices(1700, 50)); sent.Status != http.StatusOK {
		t.Fatalf("upload: %s", sent.Body)
	}
	c.Call(t, "import_bars", args{"upload_id": ticket.Text("upload_id")})
	ingest := func(name, entity, text string) string {
		return c.Call(t, "doc_ingest", args{"name": name, "entity": entity, "text": text, "available_at": "2020-02-14"}).Text("document_id")
	}
	document := ingest("acme.md", "ACME", v.Report)
	admin.Call(t, "doc_delete_document", args{"document_id": ingest("gone.md", "GONE", "# Gone\n\nThe zeppelin business closed.\n")})
	facts := c.Call(t, "doc_facts", args{"coordinate": args{"document_id": document}})
	v.Attestation = c.Call(t, "doc_attest", args{"fact_ids": []string{facts.Text("facts.0.fact_id"), facts.Text("facts.1.fact_id")}}).Text("attestation_id")
	ask("doc_facts", args{"coordinate": args{"document_id": document}, "output_mode": "full"})
	ask("doc_search", args{"query": "zeppelin"})

	cross := apptest.Cross("ACME", 3, 8)
	valued := args{"spec_version": "1.0", "name": "valued", "universe": []string{"ACME"},
		"signals": args{"enter_long": `fact("revenue") > 420 and close < 45`, "exit_long": "close > 55"}}
	// It trades on almost every bar, so that its orders are a blob.
	busy := args{"spec_version": "1.0", "name": "busy", "universe": []string{"ACME"}, "signals": args{"enter_long": "close > 0", "max_bars": 1}}
	for _, spec := range []args{cross, valued, busy} {
		ran := c.Call(t, "backtest_run", args{"spec": spec})
		if ran.Text("state") != "succeeded" {
			t.Fatalf("backtest: %s", ran.Body)
		}
		v.Backtests = append(v.Backtests, ran.Text("run_id"))
		ask("get_run", args{"run_id": ran.Text("run_id")})
		ask("get_strategy", args{"strategy_id": ran.Text("strategy_id")})
	}
	swept := c.Call(t, "backtest_sweep", args{"spec": cross, "walk_forward": 3, "grid": args{"fast": args{"from": 2, "to": 21, "step": 1}, "slow": args{"from": 22, "to": 51, "step": 1}}})
	ask("get_dataset", args{"dataset_id": swept.Text("dataset_id"), "limit": 3})

	admin.Call(t, "publish_skill", args{"manifest": rowsSkill})
	ask("get_dataset", args{"dataset_id": c.Call(t, "run_skill", args{"skill_id": "desk.rows"}).Text("dataset_id"), "limit": 3})
	admin.Call(t, "deprecate_skill", args{"skill_id": "desk.rows", "version": 1, "reason": "It was an example."})

	// The backtests' series is now named by nothing but their pin.
	c.Call(t, "import_bars", args{"symbol": "ACME", "text": apptest.Prices(1701, 50)})
	ask("market_get_ohlcv", args{"symbol": "ACME", "limit": 3})
	return v
}

// stockTrading replays a deployment of the first backtest, and places an order by hand.
func (v *inventory) stockTrading(t *testing.T, c, admin *apptest.Client, approve func(approvalID string) (deploymentID string)) {
	account := admin.Call(t, "create_account", args{"name": "replay", "start": "2020-03-02", "cash": 1e6}).Text("account_id")
	deployment := approve(c.Call(t, "request_promotion", args{"run_id": v.Backtests[0], "account_id": account, "capital": 1e5}).Text("approval_id"))
	c.Call(t, "place_order", tradingtest.Order(account, "BUY", 10, "ACME"))
	c.Call(t, "advance_clock", args{"account_id": account, "to": "2020-07-01"})
	v.Probes = append(v.Probes,
		probe{Tool: "get_trade_book", Arguments: args{"account_id": account}},
		probe{Tool: "get_funds", Arguments: args{"account_id": account}},
		probe{Tool: "get_deployment", Arguments: args{"deployment_id": deployment}})
}

// stock fills a server with research and trading, and records the replies.
func stock(t *testing.T, server *apptest.App) *inventory {
	c, admin := server.As(t, "local"), server.WithKey(t, identity.Key{Org: "local", Role: access.Admin}).Over(verb.REST)
	v := stockResearch(t, c, admin)
	v.stockTrading(t, c, admin, func(id string) string {
		return admin.Call(t, "decide_approval", args{"approval_id": id, "decision": "approve", "note": "Seen."}).Text("deployment_id")
	})
	v.record(t, server.Env)
	return v
}

// inWorkspace is no setting. In an Env it makes this package's commands name a workspace.
const inWorkspace = "workspace"

func keyFor(workspace string) identity.Key {
	return identity.Key{Org: "local", Role: access.Admin, Workspaces: []string{workspace}}
}

// call calls a verb through the command line, which starts no worker.
func call(t *testing.T, env apptest.Env, tool string, a args) apptest.Reply {
	t.Helper()
	encoded, err := json.Marshal(a)
	check(t, err)
	return apptest.Reply{Status: http.StatusOK, Body: []byte(env.MustRun(t, "call", tool, string(encoded), "--workspace", env[inWorkspace]))}
}

func (v *inventory) record(t *testing.T, env apptest.Env) {
	for i, p := range v.Probes {
		call(t, env, p.Tool, p.Arguments).Into(t, &v.Probes[i].Reply)
		v.Probes[i].Reply = lasting(v.Probes[i].Reply)
	}
}

var passing = strings.Fields("session_id expires_at next next_cursor notes notice message warning warnings state why")

// lasting leaves out of a reply its links, its advice and the state of the moment.
func lasting(reply any) any {
	switch reply := reply.(type) {
	case map[string]any:
		for name, value := range reply {
			reply[name] = lasting(value)
			if strings.HasSuffix(name, "url") || slices.Contains(passing, name) {
				delete(reply, name)
			}
		}
	case []any:
		for i := range reply {
			reply[i] = lasting(reply[i])
		}
	}
	return reply
}

// difference names the first value of want that got lacks. A later release may add members.
func difference(path string, want, got any) string {
	switch want := want.(type) {
	case map[string]any:
		members, _ := got.(map[string]any)
		for name, value := range want {
			if d := difference(path+"."+name, value, members[name]); d != "" {
				return d
			}
		}
		return ""
	case []any:
		if items, _ := got.([]any); len(items) == len(want) {
			for i := range want {
				if d := difference(fmt.Sprint(path, ".", i), want[i], items[i]); d != "" {
					return d
				}
			}
			return ""
		}
	}
	if reflect.DeepEqual(want, got) {
		return ""
	}
	return fmt.Sprintf("%s is %.300v, and was %.300v", path, fmt.Sprint(got), fmt.Sprint(want))
}

// verify requires that an install gives the same replies, and that its bundles, receipts and audit trail verify.
func (v *inventory) verify(t *testing.T, env apptest.Env) {
	t.Helper()
	for _, p := range v.Probes {
		var got any
		call(t, env, p.Tool, p.Arguments).Into(t, &got)
		if d := difference(p.Tool, p.Reply, got); d != "" {
			t.Error(d)
		}
	}
	verifyBundles(t, env, v.Backtests)
	dir := t.TempDir()
	var signed struct{ Attestation json.RawMessage }
	call(t, env, "doc_attest", args{"attestation_id": v.Attestation}).Into(t, &signed)
	check(t, os.WriteFile(filepath.Join(dir, "attestation.json"), signed.Attestation, 0o600))
	check(t, os.WriteFile(filepath.Join(dir, "acme.md"), []byte(v.Report), 0o600))
	env.MustRun(t, "verify", filepath.Join(dir, "attestation.json"), filepath.Join(dir, "acme.md"))
	env.MustRun(t, "audit", "verify")
}

// verifyBundles fetches each backtest's bundle, checks its signature, and computes it again.
func verifyBundles(t *testing.T, env apptest.Env, runs []string) {
	t.Helper()
	install := open(t, env)
	for _, id := range runs {
		download, err := install.Follow(t.Context(), call(t, env, "get_artifact", args{"run_id": id}).Text("download.url"))
		check(t, err)
		file, err := os.Create(filepath.Join(t.TempDir(), "bundle.zip"))
		check(t, err)
		check(t, download.Write(file))
		check(t, file.Close())
		env.MustRun(t, "verify", file.Name(), "--rerun", "--workspace", env[inWorkspace])
	}
}
