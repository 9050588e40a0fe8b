package main

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"assay/internal/trading/broker"
	"assay/internal/trading/broker/brokertest"
	"assay/internal/trading/money"
)

// A usual workspace has this many daily bars in a series, and this many filings. It has usualItems
// each of symbols, strategies, runs, sessions, positions and deployments, and ten times as many orders.
const (
	usualBars    = 2500
	usualFilings = 4
	usualItems   = 10
)

// desk is a served workspace in which research and trading have been done.
// Once one of its calls has failed it makes no more, and err says why.
type desk struct {
	ctx          context.Context
	install      *install
	agent, admin client
	// host stands in for the live account's broker.
	host *brokertest.Server
	// staff is nil until a verb of the console is timed.
	staff *staff
	// times is its size, as a multiple of the usual.
	times int
	// symbols are the stored series, and days the dates of their bars.
	symbols, days []string
	// known holds one of everything, by the name of the argument that takes it.
	known object
	// serial makes names and parameters that the server has not seen.
	serial int
	err    error
}

// newDesk returns a workspace that is some times the usual size.
func (l *lab) newDesk(ctx context.Context, times int) (d *desk, err error) {
	d = &desk{ctx: ctx, times: times, known: maps.Clone(constants)}
	if d.install, err = l.install(ctx, sqlite); err != nil {
		return nil, err
	}
	chat := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `{"ok":true}`) }))
	l.later(func() error { chat.Close(); return nil })
	// A broker's stand-in cannot be reached offline, so every provider is led to loopback instead.
	settings, quotes := []string{
		"ASSAY_MCP_TOOLS=all", "ASSAY_OFFLINE=false", "ASSAY_PROVIDER_YAHOO_RATE=1000/s",
		"ASSAY_TELEGRAM_URL=" + chat.URL, "ASSAY_TELEGRAM_TOKEN=1:token", "ASSAY_TELEGRAM_CHAT_ID=1",
	}, l.serveQuotes()
	for _, provider := range texts(d.operate("call", "check_providers").Get("providers.#.provider")) {
		settings = append(settings, "ASSAY_PROVIDER_"+strings.ToUpper(provider)+"_URL="+quotes)
	}
	if d.install.settings = settings; d.err != nil {
		return nil, d.err
	}
	if d.agent, err = d.install.serve(ctx, "analyst"); err != nil {
		return nil, err
	}
	d.admin.server = d.agent.server
	d.admin.key, d.err = d.install.createKey(ctx, "admin")
	d.research()
	d.file()
	d.trade()
	return d, d.err
}

// call makes a call that is not timed, as the agent.
func (d *desk) call(verb string, args object) gjson.Result { return d.callAs(d.agent, verb, args) }

func (d *desk) callAs(c client, verb string, args object) gjson.Result {
	var r reply
	if d.err == nil {
		r, d.err = c.rest(d.ctx, verb, args)
	}
	return gjson.ParseBytes(r.body)
}

// next returns a number that it has not returned before.
func (d *desk) next() int {
	d.serial++
	return d.serial
}

func (d *desk) newName() string { return fmt.Sprint("N", d.next()) }

func (d *desk) research() {
	for day := time.Date(1925, 1, 1, 0, 0, 0, 0, time.UTC); len(d.days) < d.times*usualBars; day = day.AddDate(0, 0, 1) {
		if day.Weekday() != time.Saturday && day.Weekday() != time.Sunday {
			d.days = append(d.days, day.Format(time.DateOnly))
		}
	}
	for i := range d.times * usualItems {
		symbol := fmt.Sprint("S", i)
		d.symbols = append(d.symbols, symbol)
		strategy := crossSpec([]string{symbol}, 0)
		strategy["name"] = symbol
		d.known["session"] = d.call("session_context", object{"prompt": "Try a cross on " + symbol}).Get("session_id").Str
		d.call("import_bars", object{"symbol": symbol, "text": d.newPrices()})
		run := d.call("backtest_run", object{"spec": strategy})
		d.known["run_id"], d.known["dataset_id"] = run.Get("run_id").Str, run.Get("datasets.equity").Str
	}
	d.known["symbol"], d.known["symbol1"], d.known["symbol2"] = "S0", "S0", "S1"
	d.known["skill_id"], d.known["id"] = "market.quote", d.callAs(d.admin, "list_audit_events", object{}).Get("events.0.id").Str
}

// newPrices returns a random walk that the server has not seen, as a price file.
func (d *desk) newPrices() string {
	random := rand.New(rand.NewPCG(uint64(d.install.seed), uint64(d.next())))
	text, level := new(strings.Builder), 0.0
	text.WriteString("date,open,high,low,close,volume\n")
	for _, day := range d.days {
		open := 100 * math.Exp(level)
		level = 0.999*level + 0.01*random.NormFloat64()
		last := 100 * math.Exp(level)
		fmt.Fprintf(text, "%s,%.2f,%.2f,%.2f,%.2f,1000000\n", day, open, max(open, last)+0.1, min(open, last)-0.1, last)
	}
	return text.String()
}

// newSpec returns a strategy that the server has not seen. Only its cash is
// new, so that the work is the same however many have gone before.
func (d *desk) newSpec() object {
	strategy := crossSpec([]string{"S0"}, 0)
	strategy["execution"] = execution(d.next())
	return strategy
}

// file stores the sample annual reports, each time under a new company's name.
func (d *desk) file() {
	annual, err := d.install.filings("html/*10k*.html.gz")
	d.err = cmp.Or(d.err, err)
	workspace := d.call("documents", object{}).Get("workspace_id").Str
	for i := 0; i < d.times*usualFilings && d.err == nil; i++ {
		_, _, d.err = d.agent.ingest(d.ctx, workspace, annual[i%usualFilings], firm(i), url.Values{"entity": {firm(i)}, "external_id": {firm(i)}})
		if i == 0 {
			d.known["from"] = d.callAs(d.admin, "state", object{}).Get("generation").Str
		}
	}
	d.known["question"] = "What was the net margin of " + firm(0) + " in fiscal 2023?"
	d.known["claims"] = []object{{"text": firm(0) + "'s revenue was $1.5 million in FY2023."}}
	d.known["fact_id"] = d.call("facts", object{"question": firm(0) + " revenue FY2023"}).Get("facts.0.fact_id").Str
}

// newReport returns the arguments that store a new company's report, of ten lines for each item.
func (d *desk) newReport() object {
	text := new(strings.Builder)
	text.WriteString("In millions of US dollars.\n\n| | FY2023 | FY2022 |\n|-|-|-|\n")
	for i := range 10 * d.times * usualItems {
		fmt.Fprintf(text, "| Sales to %s | %d | %d |\n", firm(i), d.next(), d.next())
	}
	return object{"name": "report.md", "entity": firm(1000 + d.next()%10_000), "text": text.String()}
}

// The desk's accounts. Orders go to a replay, and deployments run on another.
// A stand-in for an OpenAlgo host serves a live account, and feeds a paper one. Another account is at a stand-in for Kite.
const (
	replayAccount, deployedAccount = "replay", "deployed"
	liveAccount, fedAccount        = "live", "fed"
	kiteAccount                    = "kite"
)

func (d *desk) trade() {
	d.newLiveAccount(kiteAccount, "kite", object{"api_key": brokertest.Key, "api_secret": brokertest.Secret})
	d.host = d.newLiveAccount(liveAccount, "openalgo", object{"api_key": brokertest.Key})
	d.newAccount(fedAccount, object{"feed_account_id": liveAccount})
	start := d.days[len(d.days)-usualBars/2]
	d.newAccount(replayAccount, object{"start": start})
	d.newAccount(deployedAccount, object{"start": start})
	d.known["account_id"], d.known["action"], d.known["quantity"], d.known["date"] = replayAccount, "BUY", 1, "2026-01-26"
	for range 10 {
		d.buyEverything(replayAccount)
		d.call("advance_clock", object{"account_id": replayAccount, "bars": 1})
	}
	for range d.symbols {
		d.known["approval_id"], d.known["deployment_id"] = d.newDeployment()
	}
	d.call("advance_clock", object{"account_id": deployedAccount, "bars": 200})
	d.known["order_id"] = d.call("get_order_book", object{"account_id": deployedAccount}).Get("orders.0.order_id").Str
}

func (d *desk) newAccount(name string, args object) string {
	args["name"], args["cash"], args["limits"] = name, 1e9, object{"max_orders_per_minute": 1e6}
	d.callAs(d.admin, "create_account", args)
	return name
}

// newLiveAccount returns the stand-in at which it is held.
func (d *desk) newLiveAccount(name, vendor string, credentials object) *brokertest.Server {
	standIn := brokertest.Open(vendor, time.Now)
	d.install.later(func() error { standIn.Close(); return nil })
	d.callAs(d.admin, "create_account", object{
		"name": name, "broker": vendor, "url": standIn.URL, "credentials": credentials,
		"limits": object{"max_order_value": 1e6, "max_daily_loss": 1e6}, "grant": []string{d.agent.key.ID},
	})
	return standIn
}

// newIncident places an order at the broker behind the server's back, and returns the arguments that resolve it.
func (d *desk) newIncident() object {
	d.host.Do(func(s *brokertest.State) {
		s.Accept(broker.Order{Instrument: d.host.Listed[0], Side: broker.Buy, Terms: broker.Terms{Type: broker.Limit, Quantity: money.One, Price: money.One}}, time.Now())
	})
	d.callAs(d.admin, "reconcile_account", object{"account_id": liveAccount})
	found := d.callAs(d.admin, "list_incidents", object{"account_id": liveAccount})
	return object{"incident_id": found.Get("incidents.0.incident_id").Str, "note": "To be timed."}
}

// basket returns an order for each of the first symbols.
func (d *desk) basket(size int) (orders []object) {
	for _, symbol := range d.symbols[:size] {
		orders = append(orders, object{"symbol": symbol, "action": "BUY", "quantity": 1})
	}
	return orders
}

func (d *desk) buyEverything(account string) {
	d.call("place_basket_order", object{"account_id": account, "orders": d.basket(len(d.symbols)), "idempotency_key": d.newName()})
}

// newOrder returns the id of an order that is working.
func (d *desk) newOrder() string {
	order := object{"account_id": replayAccount, "symbol": "S0", "action": "BUY", "quantity": 1, "idempotency_key": d.newName()}
	return d.call("place_order", order).Get("order_id").Str
}

// newPromotion returns the arguments that ask to deploy a new run.
func (d *desk) newPromotion() object {
	strategy := d.newSpec()
	strategy["name"], strategy["universe"] = d.newName(), []string{d.symbols[d.serial%len(d.symbols)]}
	return object{"run_id": d.call("backtest_run", object{"spec": strategy}).Get("run_id").Str, "account_id": deployedAccount, "capital": 10_000}
}

// newDecision returns the arguments that approve a new request.
func (d *desk) newDecision() object {
	return object{"approval_id": d.call("request_promotion", d.newPromotion()).Get("approval_id").Str, "decision": "approve", "note": "To be timed."}
}

func (d *desk) newDeployment() (approval, deployment string) {
	decided := d.callAs(d.admin, "decide_approval", d.newDecision())
	return decided.Get("approval_id").Str, decided.Get("deployment_id").Str
}
