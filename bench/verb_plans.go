package main

import (
	"fmt"
	"maps"
	"time"

	"assay/internal/trading/broker/brokertest"
)

// plan is how to call a verb, where the arguments that a desk knows are not enough.
type plan struct {
	// grows says that the job is larger in a larger workspace.
	grows bool
	// args may make calls of its own, which are not timed.
	args func(*desk) object
	// command is the operator's command for a verb that only a person may call.
	command func(*desk) []string
}

func fixed(args object) func(*desk) object { return func(*desk) object { return args } }

// rested is fixed for a verb that asks the broker each time, and would otherwise be timed waiting for its turn.
func rested(args object) func(*desk) object {
	return func(*desk) object {
		time.Sleep(50 * time.Millisecond)
		return args
	}
}

// named returns plans that are all the same.
func named(p plan, verbs ...string) map[string]plan {
	plans := map[string]plan{}
	for _, verb := range verbs {
		plans[verb] = p
	}
	return plans
}

// plans holds a verb's plan by its REST name.
var plans = func() map[string]plan {
	all := map[string]plan{}
	for _, some := range []map[string]plan{
		researchPlans, documentPlans, tradingPlans, operatorPlans,
		named(plan{args: fixed(object{"limit": usualItems})}, "list_sessions", "list_strategies", "list_runs", "list_approvals", "list_deployments", "get_order_book", "get_trade_book"),
		named(plan{grows: true}, "session_context", "get_usage", "verify_run", "chart_run", "chart_bars", "state", "diff", "documents", "get_funds", "get_position_book", "get_holdings", "list_accounts", "get_remote_access"),
		named(plan{args: fixed(object{"account_id": fedAccount, "symbol": brokertest.Infosys.Symbol, "query": "INF", "exchange": "NSE"})}, "get_symbol_info", "search_instruments", "get_instruments", "get_index_symbols", "get_available_intervals", "get_holidays", "check_holiday", "get_timings"),
		named(plan{args: fixed(object{"account_id": fedAccount, "underlying": "NIFTY", "exchange": "NSE_INDEX"})}, "get_option_chain", "get_option_symbol", "get_synthetic_future", "place_options_multi_order"),
	} {
		maps.Copy(all, some)
	}
	return all
}()

// constants are arguments that are the same on every desk.
var constants = object{
	"offset": "ATM", "option_type": "CE", "message": "Hello.", "split_size": 1, "mode": true, "formula": "a / 2",
	"legs": []object{{"offset": "ATM", "option_type": "CE", "action": "BUY", "quantity": 25, "price_type": "LIMIT", "price": 395}, {"offset": "OTM1", "option_type": "CE", "action": "SELL", "quantity": 25, "price_type": "LIMIT", "price": 355}},
}

func (d *desk) newSkill() object {
	return object{"manifest": fmt.Sprintf(`{id: desk.note%d, summary: A note., asset_classes: [macro], intents: [news], columns: [{name: text}],
provider: {name: desk}, sources: [{steps: [{map: '{text: "hello"}'}]}]}`, d.next())}
}

func (d *desk) newSweep() object {
	return object{"spec": d.newSpec(), "grid": object{"fast": span(2, 20, 2), "slow": span(30, 120, 10)}}
}

func (d *desk) newRun() object {
	return object{"run_id": d.call("backtest_run", object{"spec": d.newSpec()}).Get("run_id").Str}
}

var researchPlans = map[string]plan{
	"search_skills":   {args: fixed(object{"query": "insider trades of a company"})},
	"check_providers": {args: fixed(object{"providers": []string{"yahoo"}})},
	"run_skill": {grows: true, args: func(d *desk) object {
		return object{"skill_id": "analytics.performance", "input": object{"symbols": []string{"S0"}, "start": d.days[d.next()%100]}}
	}},
	"publish_skill": {args: (*desk).newSkill},
	"deprecate_skill": {args: func(d *desk) object {
		return object{"skill_id": d.callAs(d.admin, "publish_skill", d.newSkill()).Get("skill_id").Str}
	}},
	"import_bars":      {grows: true, args: func(d *desk) object { return object{"symbol": d.newName(), "text": d.newPrices()} }},
	"propose_strategy": {args: func(d *desk) object { return object{"spec": d.newSpec()} }},
	"get_strategy":     {args: fixed(object{"name": "S0"})},
	"backtest_run":     {grows: true, args: func(d *desk) object { return object{"spec": d.newSpec()} }},
	"backtest_sweep":   {grows: true, args: (*desk).newSweep},
	"get_artifact":     {grows: true, args: (*desk).newRun},
	"get_dataset":      {grows: true, args: fixed(object{"sort": "equity"})},
	"chart_sweep": {args: func(d *desk) object {
		return object{"run_id": d.call("backtest_sweep", d.newSweep()).Get("run_id").Str}
	}},
	"delete_bars": {args: func(d *desk) object {
		symbol := d.newName()
		d.call("import_bars", object{"symbol": symbol, "text": d.newPrices()})
		return object{"symbol": symbol}
	}},
	"create_workspace":   {args: func(d *desk) object { return object{"name": d.newName()} }},
	"get_trace":          {args: func(d *desk) object { return object{"id": d.known["session"]} }},
	"summarise_sessions": {args: func(d *desk) object { return object{"ids": []any{d.known["session"]}} }},
	"name_callers":       {args: func(d *desk) object { return object{"ids": []string{d.agent.key.ID}} }},
}

func theFact(d *desk) object { return object{"fact_id": d.known["fact_id"]} }

// newFact stores a company's revenue, and returns the arguments that name that fact.
func (d *desk) newFact(company string) object {
	text := fmt.Sprintf("| Item | FY2023 |\n|-|-|\n| Revenue | %d |\n", d.next())
	document := d.call("ingest", object{"name": "note.md", "entity": company, "text": text}).Get("document_id").Str
	return object{"fact_id": d.call("facts", object{"coordinate": object{"document_id": document}}).Get("facts.0.fact_id").Str}
}

var documentPlans = map[string]plan{
	"search":          {grows: true, args: func(d *desk) object { return object{"query": queries[d.next()%len(queries)]} }},
	"facts":           {args: fixed(object{"question": firm(1) + " revenue"})},
	"region":          {args: theFact},
	"get_source_page": {args: theFact},
	"derive":          {args: func(d *desk) object { return object{"inputs": object{"a": d.known["fact_id"]}} }},
	"attest":          {args: func(d *desk) object { return object{"fact_ids": []any{d.known["fact_id"]}} }},
	"ingest":          {grows: true, args: (*desk).newReport},
	"delete_document": {grows: true, args: func(d *desk) object {
		return object{"document_id": d.call("ingest", d.newReport()).Get("document_id").Str}
	}},
	"apply_pack": {args: func(d *desk) object {
		return object{"pack": object{"name": "desk", "attributes": []object{{"name": "backlog", "aliases": []string{"Backlog of " + firm(d.next()%1000)}}}}}
	}},
	"connect": {grows: true, args: func(d *desk) object {
		var rows []object
		for i := range 10 * d.times * usualItems {
			rows = append(rows, object{"entity": firm(12_000 + i/10), "attribute": "revenue", "period": fmt.Sprint("FY", 2010+i%10), "value": d.serial, "unit": "USD"})
		}
		return object{"rows": rows, "external_id": "table", "name": d.newName()}
	}},
	"correct": {args: func(d *desk) object {
		args := d.newFact(firm(11_000 + d.next()%1000))
		args["value"], args["reason"] = "11", "To be timed."
		return args
	}},
	"resolve": {args: func(d *desk) object {
		company := firm(11_000 + d.next()%1000)
		d.newFact(company)
		return d.newFact(company)
	}},
	"reconcile": {grows: true, args: func(d *desk) object {
		var listed []object
		for i := range d.times * usualFilings {
			listed = append(listed, object{"external_id": firm(i)})
		}
		return object{"documents": listed}
	}},
}

// watchlist returns a symbol for each two items, which is as many as one call takes on the large desk.
func watchlist(d *desk) object {
	var symbols []object
	for _, symbol := range d.symbols[:len(d.symbols)/2] {
		symbols = append(symbols, object{"symbol": symbol})
	}
	return object{"symbols": symbols}
}

// deployment returns arguments that name a new deployment, after some calls on it.
func deployment(first ...string) func(*desk) object {
	return func(d *desk) object {
		_, id := d.newDeployment()
		for _, verb := range first {
			d.call(verb, object{"deployment_id": id})
		}
		return object{"deployment_id": id}
	}
}

// idle returns arguments that name a new account, after some calls on it.
func idle(first ...string) func(*desk) object {
	return func(d *desk) object {
		args := object{"account_id": d.newAccount(d.newName(), object{"start": d.days[0]})}
		for _, verb := range first {
			d.call(verb, args)
		}
		return args
	}
}

var tradingPlans = map[string]plan{
	"request_promotion": {grows: true, args: (*desk).newPromotion},
	"decide_approval":   {grows: true, args: (*desk).newDecision},
	"stop_deployment":   {args: deployment()},
	"pause_deployment":  {args: deployment()},
	"resume_deployment": {args: deployment("pause_deployment")},
	"advance_clock":     {grows: true, args: fixed(object{"account_id": deployedAccount, "bars": 5})},
	"get_order_status":  {args: fixed(object{"account_id": deployedAccount})},
	"place_smart_order": {args: func(d *desk) object {
		d.call("cancel_all_orders", object{"account_id": replayAccount})
		return object{"position_size": 100}
	}},
	"place_split_order":  {grows: true, args: func(d *desk) object { return object{"quantity": len(d.symbols) / 2} }},
	"place_basket_order": {grows: true, args: func(d *desk) object { return object{"orders": d.basket(len(d.symbols) / 2)} }},
	"modify_order":       {args: func(d *desk) object { return object{"order_id": d.newOrder(), "quantity": 2} }},
	"cancel_order":       {args: func(d *desk) object { return object{"order_id": d.newOrder()} }},
	"cancel_all_orders":  {grows: true, args: func(d *desk) object { d.buyEverything(replayAccount); return nil }},
	"close_all_positions": {grows: true, args: func(d *desk) object {
		d.call("advance_clock", object{"account_id": replayAccount, "bars": 1})
		d.buyEverything(replayAccount)
		d.call("advance_clock", object{"account_id": replayAccount, "bars": 1})
		return nil
	}},
	"calculate_margin":         {grows: true, args: func(d *desk) object { return object{"positions": d.basket(len(d.symbols) / 2)} }},
	"get_multi_quotes":         {grows: true, args: watchlist},
	"screen_instruments":       {grows: true, args: watchlist},
	"multi_timeframe_analysis": {args: fixed(object{"intervals": []string{"D"}})},
	"halt_trading":             {args: idle()},
	"resume_trading":           {args: idle("halt_trading")},
	"create_account":           {args: func(d *desk) object { return object{"name": d.newName()} }},
	"configure_account":        {args: func(d *desk) object { return object{"limits": object{"max_order_value": 1e6 + d.next()}} }},
	"reconcile_account":        {args: fixed(object{"account_id": liveAccount})},
	"broker_login":             {args: rested(object{"account_id": kiteAccount, "token": brokertest.RequestToken})},
	"resolve_incident":         {args: (*desk).newIncident},
	"get_expiry_dates":         {args: fixed(object{"account_id": fedAccount, "symbol": "NIFTY", "exchange": "NFO"})},
	"get_option_greeks":        {args: fixed(object{"account_id": fedAccount, "symbol": "NIFTY28MAR3020000CE", "exchange": "NFO"})},
	"place_options_order":      {args: fixed(object{"account_id": fedAccount, "underlying": "NIFTY", "exchange": "NSE_INDEX", "quantity": 25, "price_type": "LIMIT", "price": 395})},
	"import_broker_bars":       {args: rested(object{"account_id": fedAccount, "symbol": brokertest.Infosys.Symbol, "exchange": "NSE", "replace": true})},
	"get_market_depth":         {args: rested(object{"account_id": fedAccount, "symbol": brokertest.Infosys.Symbol, "exchange": "NSE"})},
}

func words(words ...string) func(*desk) []string { return func(*desk) []string { return words } }

// onNewUser returns a command of `assay users` on a user who has just been added.
func onNewUser(action string, more ...string) func(*desk) []string {
	return func(d *desk) []string {
		name := d.newName()
		d.operate("users", "add", name)
		return append([]string{"users", action, name}, more...)
	}
}

var operatorPlans = map[string]plan{
	"list_keys":  {command: words("keys", "list")},
	"create_key": {command: words("keys", "create")},
	"revoke_key": {command: func(d *desk) []string {
		return []string{"keys", "revoke", d.operate("keys", "create", "--json").Get("key_id").Str}
	}},
	"list_users":           {command: words("users", "list")},
	"invite_user":          {command: func(d *desk) []string { return []string{"users", "add", d.newName()} }},
	"set_user_role":        {command: onNewUser("role", "viewer")},
	"reset_user":           {command: onNewUser("reset")},
	"remove_user":          {command: onNewUser("remove")},
	"halt_remote_access":   {command: words("remote", "halt")},
	"resume_remote_access": {command: words("remote", "resume")},
}
