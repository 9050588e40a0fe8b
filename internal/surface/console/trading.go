package console

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"assay/internal/platform/access"
	"assay/internal/platform/fault"
	"assay/internal/platform/identity"
	"assay/internal/surface/console/view"
)

// bookRows is the orders of a page, and positionRows the most positions that one shows.
const bookRows, positionRows = 25, 500

// switchActions are the kill switch and what goes with it, which several pages have.
var switchActions = actions{
	"halt":    does("halt_trading", "The kill switch holds from the next order.", "account_id", "state", "cancel_orders", "reason", "organisation"),
	"resume":  does("resume_trading", "The kill switch was loosened.", "account_id", "organisation"),
	"resolve": does("resolve_incident", "The incident was resolved.", "incident_id", "note", "broker_order_id", "not_working"),
}

var cancelOrder = does("cancel_order", "The order is being cancelled.", "order_id")

var tradingRoutes = []route{
	{section: "trading", path: "trading", show: tradingPage, actions: switchActions},
	{section: "trading", path: "accounts/new", show: newAccountPage, actions: actions{"create": createAccount}},
	{section: "trading", path: "accounts/{id}", show: tradingAccountPage, actions: merged(switchActions, actions{
		"cancel":    cancelOrder,
		"close":     does("close_all_positions", "Orders to close every position were placed.", "account_id"),
		"advance":   does("advance_clock", "The replay has moved on.", "account_id", "bars", "to"),
		"reconcile": does("reconcile_account", "The books were compared with the broker’s.", "account_id"),
		"grant":     does("configure_account", "The grants were changed.", "account_id", "grant", "revoke"),
		"login":     brokerLogin, "limits": setLimits, "credentials": setCredentials,
	})},
	{section: "trading", path: "orders/{id}", show: orderPage, actions: actions{"cancel": cancelOrder}},
	{section: "trading", path: "deployments/{id}", show: deploymentPage, actions: actions{
		"pause":  does("pause_deployment", "The deployment is paused.", "deployment_id"),
		"resume": does("resume_deployment", "The deployment has resumed.", "deployment_id"),
		"stop":   does("stop_deployment", "The deployment has stopped.", "deployment_id", "close_positions"),
	}},
}

func merged(a, b actions) actions {
	maps.Copy(b, a)
	return b
}

// The kill switch must be reachable whatever else is down, so this page needs no call to succeed but the frame's.
func tradingPage(p *page) error {
	deployments, failure := p.try("list_deployments", p.paged())
	incidents, _ := p.try("list_incidents", record{"limit": listRows})
	return p.show("trading", "Trading", record{"deployments": deployments, "failure": failure, "incidents": incidents["incidents"]})
}

// limit describes one of an account's limits. Its unit is empty for the account's currency.
type limit struct{ Name, Label, Unit string }

var limits = []limit{
	{"max_order_value", "One order", ""}, {"max_order_quantity", "One order", "units"}, {"max_position_value", "One position", ""},
	{"max_gross_exposure", "Gross exposure", "× equity"}, {"max_daily_turnover", "Turnover in a day", ""}, {"max_daily_loss", "Loss in a day", ""},
	{"approval_threshold", "A person approves above", ""}, {"price_collar", "Price collar", "of the quote"},
	{"max_quote_age_s", "Age of a quote", "s"}, {"max_orders_per_minute", "Orders", "a minute"},
}

// Limits describes an account's limits, in the order in which they are shown.
func (*page) Limits() []limit { return limits }

func tradingAccountPage(p *page) error {
	id := p.r.PathValue("id")
	data := record{}
	// A feed or a broker that is down takes away its own part of the page, and leaves the limits and the switch.
	read := func(part, name string, arguments record) {
		arguments["account_id"] = id
		reply, err := p.try(name, arguments)
		if data[part] = reply; err != nil {
			data["failure"] = err
		}
	}
	orders := p.asked("status", "cursor")
	orders["limit"] = bookRows
	read("funds", "get_funds", record{})
	read("positions", "get_position_book", record{"limit": positionRows})
	read("orders", "get_order_book", orders)
	read("trades", "get_trade_book", record{"limit": orderRows})
	read("incidents", "list_incidents", record{"limit": listRows})
	p.loading.Wait()
	account := p.Shell.Account(id)
	if len(account) == 0 {
		return fault.NotFound("There is no account %s that you can reach. A live one must be granted by an admin.", fault.Quote(id))
	}
	data["account"] = account
	if account["mode"] == "live" && p.Can(access.Administer) {
		data["credentials"] = p.credentials()
	}
	return p.show("trading-account", view.Text(account["name"]), data)
}

// credentials returns the names of all that a live account can be granted to, by their ids.
func (p *page) credentials() record {
	names := record{identity.LocalKeyID: "Agents and commands on this machine"}
	for _, key := range view.Records(p.call("list_keys", nil)["keys"]) {
		if key["revoked_at"] == nil {
			names[view.Text(key["key_id"])] = "The key " + cmp.Or(view.Text(key["name"]), view.Text(key["key_id"]))
		}
	}
	for _, u := range view.Records(p.call("list_users", nil)["users"]) {
		names[view.Text(u["user_id"])] = u["name"]
	}
	for _, g := range view.Records(p.call("list_grants", record{"limit": maxListed})["grants"]) {
		names[view.Text(g["grant_id"])] = "The app " + view.Text(g["client_name"]) + ", for " + view.Text(g["user_name"])
	}
	return names
}

// changedLimits returns the limits that the person has changed, and the names of those emptied.
// The rest are not sent, so a form that has stood open does not undo what someone else has done since.
func (p *page) changedLimits() (set record, reset []string) {
	set = record{}
	for _, l := range append(slices.Clone(limits), limit{Name: "allowed_symbols"}) {
		switch typed := strings.TrimSpace(p.Typed(l.Name)); {
		case typed == p.Typed("was."+l.Name):
		case typed == "":
			reset = append(reset, l.Name)
		case l.Name == "allowed_symbols":
			set[l.Name] = strings.FieldsFunc(typed, func(r rune) bool { return r == ',' || r == ' ' })
		default:
			set[l.Name] = typed
		}
	}
	return set, reset
}

func (p *page) configure(arguments record, notice string) error {
	arguments["account_id"] = p.r.PathValue("id")
	if _, err := p.submit("configure_account", arguments); err != nil {
		return err
	}
	return p.done(p.Path(), notice)
}

func setLimits(p *page) error {
	set, reset := p.changedLimits()
	return p.configure(record{"limits": set, "reset_limits": reset}, "The limits hold from the next order.")
}

func (p *page) typedCredentials() record {
	return p.fields("api_key", "api_secret", "proxy", "proxy_password")
}

func setCredentials(p *page) error {
	return p.configure(record{"credentials": p.typedCredentials()}, "The broker’s credentials were replaced.")
}

// brokerLogin first gives the address at which to sign in, and then takes what the broker sent back.
func brokerLogin(p *page) (err error) {
	if p.Outcome, err = p.submit("broker_login", p.fields("account_id", "token")); p.Outcome["signed_in"] == true {
		return p.done(p.Path(), "Signed in to the broker for today.")
	}
	return err
}

func newAccountPage(p *page) error {
	p.failure = p.Caller.Require(access.Administer)
	return p.show("new-account", "New account", nil)
}

func createAccount(p *page) error {
	arguments := p.fields("name", "broker", "currency", "cash", "feed", "start", "url", "real_money")
	arguments["limits"], _ = p.changedLimits()
	arguments["credentials"] = p.typedCredentials()
	created, err := p.submit("create_account", arguments)
	if err != nil {
		return err
	}
	return p.done(p.Base()+"accounts/"+view.Text(created["account_id"]), "The account was created.")
}

func orderPage(p *page) error {
	why := p.call("explain_order", record{"order_id": p.r.PathValue("id")})
	data := record{"why": why, "spec": view.YAML(view.Member(p.latest, "spec")), "receipts": view.Draw(view.Member(p.latest, "facts"))}
	data["names"] = p.names([]record{why, view.Object(why["approval"])}, "placed_by", "requested_by", "decided_by")
	return p.show("order", "Order", data)
}

func deploymentPage(p *page) error {
	id := p.r.PathValue("id")
	deployment := p.call("get_deployment", record{"deployment_id": id})
	orders := p.asked("cursor")
	orders["account_id"], orders["deployment_id"], orders["limit"] = deployment["account_id"], id, bookRows
	return p.show("deployment", view.Text(deployment["name"]), record{"deployment": deployment, "orders": p.call("get_order_book", orders)})
}
