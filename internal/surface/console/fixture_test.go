package console_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"path"
	"strings"
	"testing"
	"time"

	"assay/internal/apptest"
	"assay/internal/platform/access"
	"assay/internal/platform/identity"
)

type args = apptest.Args

const home = "/w/default/"

// fund is an install in which an agent has worked.
type fund struct {
	*apptest.App
	admin *apptest.Person
	agent *apptest.Client
	// pages holds the path of every kind of page, by a name.
	pages map[string]string
	// forms holds decisions that wait to be made, each a path and pairs of a name and a value.
	forms [][]string
}

// walk returns CSV of weekday bars that drift upwards at random.
func walk(seed uint64, bars int) string {
	random, last := rand.New(rand.NewPCG(seed, 7)), 60.0
	out := []string{"date,open,high,low,close,volume"}
	for day := time.Date(2019, 1, 2, 0, 0, 0, 0, time.UTC); len(out) <= bars; day = day.AddDate(0, 0, 1) {
		if day.Weekday() == time.Saturday || day.Weekday() == time.Sunday {
			continue
		}
		open := last * (1 + 0.003*random.NormFloat64())
		last = open * (1 + 0.0006 + 0.002*math.Sin(float64(len(out))/45) + 0.011*random.NormFloat64())
		out = append(out, fmt.Sprintf("%s,%.2f,%.2f,%.2f,%.2f,%d", day.Format(time.DateOnly), open, max(open, last)*1.004, min(open, last)*0.996, last, 2e6+random.IntN(3e6)))
	}
	return strings.Join(out, "\n")
}

// bare returns an install with an admin and an agent's key, in which nothing has been done.
func bare(t *testing.T, app *apptest.App, agentName string) *fund {
	f := &fund{App: app, admin: app.FirstAdmin(t, "local", "ada@example.com"), pages: map[string]string{"home": home}}
	f.agent = app.WithKey(t, identity.Key{Org: "local", Role: access.Analyst, Name: agentName})
	for _, address := range strings.Fields("sessions approvals trading accounts/new calls strategies strategies/new runs prices documents skills audit account admin/users admin/keys admin/workspaces admin/remote admin/settings") {
		f.pages[strings.ReplaceAll(address, "/", "-")] = home + address
	}
	return f
}

// stocked returns an install with one of everything. Every text that a caller chooses ends in the suffix.
func stocked(t *testing.T, app *apptest.App, suffix string) *fund {
	f := bare(t, app, "Research agent"+suffix)
	agent := f.agent
	f.link(t, "session", agent.Call(t, "session_context", args{
		"prompt": "Test a moving-average cross on ACME, try a few window lengths, and tell me honestly whether it is worth paper trading." + suffix,
	}))
	for i, symbol := range []string{"ACME", "BOLT"} {
		agent.Call(t, "import_bars", args{"symbol": symbol, "text": walk(uint64(i+3), 1500), "currency": "USD"})
	}
	agent.Try(t, "import_bars", args{"symbol": "X" + suffix, "text": walk(9, 30)})
	agent.Call(t, "search_skills", args{"query": "volatility" + suffix, "limit": 4})
	f.link(t, "skill", agent.Call(t, "describe_skill", args{"skill_id": "market.quote"}))
	f.link(t, "dataset", agent.Call(t, "market_get_ohlcv", args{"symbol": "ACME", "start": "2024-06-01"}))
	spec := apptest.Cross("ACME", 10, 40)
	spec["name"], spec["description"] = "golden-cross"+suffix, "Long while the fast average is above the slow one."+suffix
	agent.Try(t, "propose_strategy", args{"spec": args{"name": "bad" + suffix, "universe": []string{"ACME"}, "signals": args{"enter_long": "smaa(close, 5)" + suffix}}})
	first := agent.Call(t, "backtest_run", args{"spec": spec})
	spec["params"], spec["universe"] = args{"fast": 15, "slow": 60}, []string{"ACME", "BOLT"}
	f.link(t, "strategy", agent.Call(t, "propose_strategy", args{"spec": spec}))
	f.link(t, "sweep", agent.Call(t, "backtest_sweep", args{"spec": spec, "grid": args{"fast": args{"from": 4, "to": 26, "step": 2}, "slow": args{"from": 30, "to": 100, "step": 10}}}))
	f.link(t, "skill-run", agent.Call(t, "run_skill", args{"skill_id": "analytics.volatility", "input": args{"symbols": []string{"ACME", "BOLT"}}}))
	second := f.link(t, "backtest", agent.Call(t, "backtest_run", args{"strategy_id": first.Text("strategy_id"), "version": 2}))
	f.pages["session-backtest"] = f.pages["session"] + "?from=evt_&call=" + f.event(t, "backtest_run")
	f.pages["bundle"] = f.pages["backtest"] + "/bundle"
	f.pages["editor"] = f.pages["strategy"] + "/edit"
	f.pages["compare"] = home + "compare?run=" + first.Text("run_id") + "&run=" + second.Text("run_id")
	f.pages["series"] = home + "series?symbol=ACME"
	f.pages["event"] = home + "audit/" + f.event(t, "market_get_ohlcv")
	f.pages["session-refusal"] = f.pages["session"] + "?refused=true"
	f.file(t, suffix)
	f.trade(t, second.Text("run_id"), suffix)
	return f
}

// link notes the page that a reply links to.
func (f *fund) link(t *testing.T, name string, reply apptest.Reply) apptest.Reply {
	t.Helper()
	if f.pages[name] = strings.TrimPrefix(reply.Text("console_url"), f.URL); f.pages[name] == "" {
		t.Fatalf("%s has no console_url: %s", name, reply.Body)
	}
	return reply
}

// replay has the admin make an account that replays the stored prices, and returns its id.
func (f *fund) replay(t *testing.T, name string) string {
	created := f.admin.Post(t, home+"accounts/new", "do", "create", "broker", "paper", "name", name, "start", "2023-10-02", "cash", "250000").Says(t, 303)
	f.pages["trading-account"] = created.Header.Get("Location")
	return path.Base(f.pages["trading-account"])
}

// trade deploys a backtest and lets it run, and leaves a promotion and an order waiting.
func (f *fund) trade(t *testing.T, runID, suffix string) {
	account := f.replay(t, "Replay")
	ask := func(name string, capital int) {
		f.link(t, name, f.agent.Call(t, "request_promotion", args{
			"run_id": runID, "account_id": account, "capital": capital, "reason": "It kept most of the return with half the drawdown." + suffix,
		}))
	}
	ask("approval-decided", 100_000)
	decided := f.admin.Post(t, f.pages["approval-decided"], "do", "approve", "note", "Paper only, for a quarter."+suffix)
	f.pages["deployment"] = home + f.admin.Follow(t, decided).Find(t, `href="(deployments/\w+)`)
	f.agent.Call(t, "advance_clock", args{"account_id": account, "bars": 240})
	f.pages["order"] = home + "orders/" + f.agent.Call(t, "get_order_book", args{"account_id": account}).Text("orders.0.order_id")
	f.admin.Post(t, f.pages["trading-account"], "do", "limits", "approval_threshold", "5000", "max_daily_loss", "7500").Says(t, 303)
	order := args{"account_id": account, "symbol": "BOLT", "action": "BUY", "quantity": 2, "strategy": "hedge" + suffix}
	f.link(t, "order-direct", f.agent.Call(t, "place_order", order))
	order["quantity"] = 150
	f.link(t, "approval-order", f.agent.Call(t, "place_order", order))
	ask("approval", 50_000)
	f.forms = [][]string{
		{f.pages["approval"], "do", "approve"}, {f.pages["approval-order"], "do", "deny"}, {f.pages["trading"], "do", "halt"}, {f.pages["trading"], "do", "resume"},
		{f.pages["trading-account"], "do", "limits", "max_daily_loss", "1"}, {f.pages["deployment"], "do", "stop"}, {f.pages["order"], "do", "cancel"},
	}
}

// event returns the id of the agent's latest call of a verb.
func (f *fund) event(t *testing.T, verb string) string {
	return f.agent.Do(t, "GET", "/v1/audit/events?verb="+verb, nil).Text("events.0.id")
}

// hosting returns an install whose gate is open, with one client allowed and one waiting. Their names end in the suffix.
func hosting(t *testing.T, suffix string) *fund {
	app := apptest.Remote(t, "", "ASSAY_OAUTH_WRITE_ORDERS", "true")
	f := &fund{App: app, admin: app.FirstAdmin(t, "local", "ada@example.com")}
	allowed := app.Register(t, args{"client_name": "Hosted assistant" + suffix})
	app.Bearing(allowed.Grant(t, f.admin, "read:market write:research")).Call(t, "list_runs", nil)
	f.pages = map[string]string{
		"admin-remote": home + "admin/remote", "account": home + "account", "calls": home + "calls",
		"consent": app.Register(t, args{"client_name": "Desktop app" + suffix}).Authorize(),
	}
	return f
}
