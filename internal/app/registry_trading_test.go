package app_test

import (
	"fmt"
	"maps"
	"testing"

	"assay/internal/apptest"
	"assay/internal/platform/fault"
)

// stockTrading makes a replay account with an order and a deployment. The agent asks for what the owner then approves.
func (h *holdings) stockTrading(t *testing.T, agent *apptest.Client) {
	call := func(t *testing.T, c *apptest.Client, name string, a args) apptest.Reply {
		t.Helper()
		a["workspace_id"] = h.workspace
		return c.Over("rest").Call(t, name, a)
	}
	account := func(name string) string {
		return call(t, h.owner, "create_account", args{"name": name, "start": "2020-02-03", "cash": 1e9}).Text("account_id")
	}
	main, spare, keys := account("main"), account("spare"), 0
	resting := args{"account_id": main, "symbol": "HELD", "action": "BUY", "quantity": 1}
	// fresh returns arguments under a new key, so that no call is taken for a repeat of the one before.
	fresh := func(a args) args {
		keys++
		a = maps.Clone(a)
		a["idempotency_key"] = fmt.Sprint("key-", keys)
		return a
	}
	order := func(t *testing.T) args {
		return args{"order_id": call(t, agent, "place_order", fresh(resting)).Text("order_id")}
	}
	ask := func(t *testing.T) args {
		request := call(t, agent, "request_promotion", args{"run_id": h.values["run_id"], "account_id": main, "capital": 100})
		return args{"approval_id": request.Text("approval_id"), "decision": "approve", "note": "A test."}
	}
	maps.Copy(h.values, args{
		"account_id": main, "action": "BUY", "quantity": 1, "split_size": 1, "position_size": 1, "mode": true, "incident_id": "inc_none",
		"symbols": []args{{"symbol": "HELD"}},
		"symbol1": "HELD", "symbol2": "HELD", "date": "2020-02-04", "underlying": "HELD", "offset": "ATM", "option_type": "CE", "message": "Hello.",
		"positions": []args{{"symbol": "HELD", "action": "BUY", "quantity": 1}}, "legs": []args{{"offset": "ATM", "option_type": "CE", "action": "BUY", "quantity": 1}},
		"orders": []args{{"symbol": "HELD", "action": "BUY", "quantity": 1}}, "order_id": order(t)["order_id"],
	})
	decided := call(t, h.owner, "decide_approval", ask(t))
	h.values["approval_id"], h.values["deployment_id"] = decided.Text("approval_id"), decided.Text("deployment_id")

	for _, name := range []string{"cancel_order", "modify_order"} {
		h.prepared[name] = order
	}
	for _, name := range []string{"halt_trading", "resume_trading"} {
		h.prepared[name] = func(*testing.T) args { return args{"account_id": spare} }
	}
	// The other verbs leave orders working, and a smart order will not trade against those.
	h.prepared["place_smart_order"] = func(t *testing.T) args {
		call(t, h.owner, "cancel_all_orders", args{"account_id": main})
		return args{}
	}
	// Each call is denied and made anew, or they would pile up past the limit on what may wait.
	var waiting args
	h.prepared["decide_approval"] = func(t *testing.T) args {
		if waiting != nil {
			h.owner.Try(t, "decide_approval", waiting)
		}
		waiting = ask(t)
		waiting["decision"], waiting["workspace_id"] = "deny", h.workspace
		return args{"approval_id": waiting["approval_id"], "decision": "deny"}
	}
	h.prepared["search_instruments"] = func(*testing.T) args { return args{"query": "held"} }
	h.prepared["advance_clock"] = func(*testing.T) args { return args{"to": "2020-02-04"} }
	h.prepared["multi_timeframe_analysis"] = func(*testing.T) args { return args{"intervals": "D"} }
	// A replay has only bars, and there is no broker to ask.
	for _, name := range []string{
		"get_available_intervals", "get_symbol_info", "search_instruments", "get_instruments", "get_index_symbols", "get_market_depth", "import_broker_bars", "broker_login",
		"get_expiry_dates", "get_option_chain", "get_option_symbol", "get_synthetic_future", "get_option_greeks", "place_options_order", "place_options_multi_order",
	} {
		h.refused[name] = fault.Invalid("not_supported", "")
	}
	for _, name := range []string{"get_version", "validate_order_constants", "send_telegram_alert"} {
		h.prepared[name] = func(*testing.T) args { return args{"account_id": ""} }
	}
	h.refused["send_telegram_alert"] = fault.Unavailable("telegram_not_configured", "")
	h.refused["resolve_incident"] = fault.NotFound("")
}
