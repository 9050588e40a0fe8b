// Package tradingtest runs the product for a test of trading, with a stand-in for the providers and a clock that the test moves.
package tradingtest

import (
	"cmp"
	"context"
	"encoding/json"
	"math"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"assay/internal/app"
	"assay/internal/apptest"
	"assay/internal/engine/calendar"
	"assay/internal/platform/access"
	"assay/internal/platform/dispatch"
	"assay/internal/platform/identity"
	"assay/internal/platform/store"
	"assay/internal/platform/verb"
	"assay/internal/research/skill/catalogue"
	"assay/internal/testenv"
	"assay/internal/trading/ledger"
	"assay/internal/trading/money"
	"assay/internal/trading/order"
)

// Args is a call's arguments.
type Args = apptest.Args

// Wednesday is when every world begins: 10:00 in New York, in a week without a holiday.
var Wednesday = time.Date(2030, 3, 6, 15, 0, 0, 0, time.UTC)

// Session returns New York's session on the day of a time.
func Session(t time.Time) calendar.Session {
	session, _ := calendar.NewYork.On(calendar.NewYork.Local(t))
	return session
}

// World is a server of the organisation local, with an agent's key and an admin's.
type World struct {
	*apptest.App
	Market *Market
	// Agent calls over MCP, and Admin over REST.
	Agent, Admin *apptest.Client
	Workspace    string

	ahead atomic.Int64
	// db is that of the server which was started last.
	db atomic.Pointer[store.DB]
}

// New starts a world on SQLite. Overrides are pairs of a setting's name and its value.
func New(t testing.TB, overrides ...string) *World { return On(t, "", overrides...) }

// EachDatabase runs a test in a new world on each database.
func EachDatabase(t *testing.T, test func(t *testing.T, w *World), overrides ...string) {
	t.Helper()
	testenv.EachDatabase(t, func(t *testing.T, postgresURL string) { test(t, On(t, postgresURL, overrides...)) })
}

// On is New on PostgreSQL, if a URL is given.
func On(t testing.TB, postgresURL string, overrides ...string) *World {
	t.Helper()
	w := new(World)
	w.ahead.Store(int64(time.Until(Wednesday)))
	w.Market = &Market{now: w.Now, quotes: map[string]Quote{}, bars: map[string][]Bar{}, events: map[string]map[string]map[string]any{}}
	server := httptest.NewServer(w.Market)
	t.Cleanup(server.Close)
	env := apptest.NewEnv(t, postgresURL, "ASSAY_OFFLINE", "false")
	for _, provider := range catalogue.Providers() {
		env = env.With(provider.Setting("URL"), server.URL, provider.Setting("RATE"), "100000/s")
	}
	w.App = w.Another(t, env.With(overrides...))
	w.Agent, w.Admin = w.As(t, "local"), w.WithKey(t, identity.Key{Org: "local", Role: access.Admin}).Over(verb.REST)
	w.Workspace = w.Agent.Call(t, "list_accounts", nil).Text("workspace_id")
	return w
}

// Another starts a server with some settings, on the world's clock as it is now.
func (w *World) Another(t testing.TB, env apptest.Env) *apptest.App {
	a := apptest.Start(t, env, func(s *app.Settings) { s.Outbound.Backoff = time.Millisecond })
	a.Advance(time.Duration(w.ahead.Load()))
	w.db.Store(a.Desk().DB)
	return a
}

// Restart stops the server, lets some time pass, and starts it again.
func (w *World) Restart(t testing.TB, down time.Duration) {
	w.Stop()
	w.ahead.Add(int64(down))
	w.App = w.Another(t, w.Env)
	w.Agent.URL, w.Admin.URL = w.URL, w.URL
}

// Now is the world's clock.
func (w *World) Now() time.Time { return time.Now().Add(time.Duration(w.ahead.Load())) }

// Pass moves the clock on.
func (w *World) Pass(d time.Duration) {
	w.ahead.Add(int64(d))
	w.Advance(d)
}

// PassTo moves the clock on to a time.
func (w *World) PassTo(t time.Time) { w.Pass(t.Sub(w.Now())) }

// quoteLife outlasts every cache of a quote.
const quoteLife = 16 * time.Second

// Quote sets a symbol's quote, and lets enough time pass for it to be seen.
func (w *World) Quote(symbol string, q Quote) {
	w.Market.SetQuote(symbol, q)
	w.Pass(quoteLife)
}

// Work runs the background chores until a condition holds.
func (w *World) Work(t testing.TB, what string, condition func() bool) {
	t.Helper()
	for range 200 {
		if err := cmp.Or(w.Desk().Work(t.Context(), w.Now()), w.Deployments().Work(t.Context(), w.Now())); err != nil {
			t.Fatal(err)
		}
		if condition() {
			return
		}
		w.Pass(500 * time.Millisecond)
		time.Sleep(5 * time.Millisecond) // The server's own worker may hold the turn.
	}
	t.Fatal("gave up waiting until " + what)
}

// Person returns an admin who is signed in to the console, and has just given a code.
func Person() *access.Caller {
	return &access.Caller{KeyID: "usr_ada", Org: "local", Role: access.Admin, Person: true, FreshCode: true}
}

// CallAs calls a verb as a caller whom no key stands for.
func (w *World) CallAs(t testing.TB, caller *access.Caller, name string, arguments Args) apptest.Reply {
	t.Helper()
	return w.CallOn(t.Context(), t, w.App, caller, name, arguments)
}

// CallOn is CallAs on any of the world's servers.
func (w *World) CallOn(ctx context.Context, t testing.TB, on *apptest.App, caller *access.Caller, name string, arguments Args) apptest.Reply {
	t.Helper()
	v, err := on.Dispatcher().Find(name)
	if err != nil {
		t.Fatal(err)
	}
	encoded, err := json.Marshal(arguments)
	if err != nil {
		t.Fatal(err)
	}
	reply := on.Dispatcher().Do(ctx, dispatch.Request{
		Transport: verb.Transport{Surface: verb.REST, Origin: func() (string, error) { return on.URL, nil }},
		Verb:      v, Arguments: encoded, Caller: caller, Workspace: w.Workspace,
	})
	if reply.Refusal != nil {
		return apptest.Reply{Status: reply.Refusal.Status, Body: reply.Wrapped()}
	}
	return apptest.Reply{Status: http.StatusOK, Body: reply.Body}
}

// Approve has a person approve a request.
func (w *World) Approve(t testing.TB, approvalID string) apptest.Reply {
	t.Helper()
	reply := w.CallAs(t, Person(), "decide_approval", Args{"approval_id": approvalID, "decision": "approve", "note": "Seen."})
	if reply.Status != http.StatusOK {
		t.Fatalf("decide_approval: %s", reply.Body)
	}
	return reply
}

// Account creates an account, and returns its id.
func (w *World) Account(t testing.TB, arguments Args) string {
	t.Helper()
	if arguments["name"] == nil {
		arguments["name"] = "account " + Key()
	}
	return w.Admin.Call(t, "create_account", arguments).Text("account_id")
}

// Deploy has the agent ask to promote a backtest and a person approve, and returns the deployment's id.
func (w *World) Deploy(t testing.TB, runID, accountID string) string {
	t.Helper()
	return w.Approve(t, w.Agent.Call(t, "request_promotion", Args{"run_id": runID, "account_id": accountID}).Text("approval_id")).Text("deployment_id")
}

var keys atomic.Int64

// Key returns an idempotency key that has not been used.
func Key() string { return strconv.FormatInt(keys.Add(1), 10) }

// Order returns the arguments of a market order under a new key. More is pairs of a name and a value.
func Order(account, action string, quantity any, symbol string, more ...any) Args {
	a := Args{"account_id": account, "action": action, "quantity": quantity, "symbol": symbol, "idempotency_key": Key()}
	for i := 0; i < len(more); i += 2 {
		a[more[i].(string)] = more[i+1]
	}
	return a
}

// Near is a number that Expect requires to within a thousandth of itself.
type Near float64

// Expect requires that a reply has some values. Pairs are of a path and what is there.
func Expect(t testing.TB, r apptest.Reply, pairs ...any) {
	t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		if want, ok := pairs[i+1].(Near); ok && math.Abs(r.Number(pairs[i].(string))/float64(want)-1) < 1e-3 {
			continue
		}
		got, _ := json.Marshal(r.Get(pairs[i].(string)))
		if want, _ := json.Marshal(pairs[i+1]); string(got) != string(want) {
			t.Errorf("%s = %s, want %s in %.1500s", pairs[i], got, want, r.Body)
		}
	}
}

// Trades returns every fill of an account, oldest first.
func (w *World) Trades(t testing.TB, account string, everything bool) (all []order.Trade) {
	t.Helper()
	for cursor := new(""); cursor != nil; {
		var page order.Trades
		w.Admin.Call(t, "get_trade_book", Args{"account_id": account, "everything": everything, "limit": 10000, "cursor": *cursor}).Into(t, &page)
		all, cursor = append(all, page.Trades...), page.NextCursor
	}
	slices.Reverse(all)
	return all
}

// CheckBooks requires that an account's cash and positions equal the sum of its fills.
func (w *World) CheckBooks(t testing.TB, account string) {
	t.Helper()
	a, err := ledger.Get(t.Context(), w.Desk().DB, account)
	if err != nil {
		t.Fatal(err)
	}
	fills, err := ledger.SelectFills(t.Context(), w.Desk().DB, `account_id = $1 AND id <= $2`, account, a.LastFill)
	if err != nil {
		t.Fatal(err)
	}
	cash, held := a.Deposit, map[string]money.Decimal{}
	for _, f := range fills {
		cash, held[f.Symbol] = cash.Add(f.Cash), held[f.Symbol].Add(f.Change)
	}
	if !cash.Equal(a.Cash) {
		t.Errorf("cash is %s, and the fills give %s", a.Cash, cash)
	}
	for _, p := range a.Positions {
		held[p.Instrument.Symbol] = held[p.Instrument.Symbol].Sub(p.Quantity)
	}
	for symbol, left := range held {
		if !left.IsZero() {
			t.Errorf("the fills give %s more of %s than the positions", left, symbol)
		}
	}
}
