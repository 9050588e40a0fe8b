package deploy_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"assay/internal/platform/access"
	"assay/internal/trading/tradingtest"
)

func TestAnAgentCannotApproveAndAnApprovalIsDecidedOnce(t *testing.T) {
	t.Parallel()
	tradingtest.EachDatabase(t, func(t *testing.T, w *world) {
		run := backtest(t, stocked(t, w), args{"spec": args{"universe": "AAA", "signals": cross(3, 8, nil)}})
		account := w.Account(t, args{"start": "2020-02-03"})
		ask := args{"run_id": run.Text("run_id"), "account_id": account, "capital": 1000, "reason": "It looks good."}
		asked := w.Agent.Call(t, "request_promotion", ask)
		if link := asked.Text("console_url"); !strings.HasSuffix(link, "/approvals/"+asked.Text("approval_id")) {
			t.Errorf("the link is %q", link)
		}
		approve := args{"approval_id": asked.Text("approval_id"), "decision": "approve", "note": "Why not."}
		expect(t, w.Agent.Try(t, "decide_approval", approve), "detail", "Insufficient permissions. Required: approve, role: analyst")
		token := &access.Caller{KeyID: "grt_1", Org: "local", Role: access.Admin, Token: true, Accounts: []string{account}, Scopes: []access.Scope{access.WriteOrders, access.WriteResearch}}
		if reply := w.CallAs(t, token, "decide_approval", approve); reply.Status != http.StatusForbidden {
			t.Errorf("a token was answered %s", reply.Body)
		}
		own := w.Admin.Call(t, "request_promotion", ask).Text("approval_id")
		w.Admin.Refused(t, "decide_approval", args{"approval_id": own, "decision": "approve", "note": "Mine."}, 403, "own_request")
		expect(t, w.Agent.Call(t, "list_deployments", nil), "deployments", []any{})

		var all sync.WaitGroup
		var decided atomic.Int64
		for range 4 {
			all.Go(func() {
				if reply := w.Admin.Try(t, "decide_approval", approve); reply.Status == http.StatusOK {
					decided.Add(1)
				} else {
					expect(t, reply, "detail.type", "already_decided")
				}
			})
		}
		if all.Wait(); decided.Load() != 1 || w.Agent.Call(t, "list_deployments", nil).Len("deployments") != 1 {
			t.Errorf("it was decided %d times", decided.Load())
		}
		w.Pass(8 * 24 * time.Hour)
		expect(t, w.Agent.Call(t, "list_approvals", args{"state": "expired"}), "approvals.0.approval_id", own, "approvals.1", nil)
		expect(t, w.CallAs(t, tradingtest.Person(), "decide_approval", args{"approval_id": own, "decision": "approve"}), "detail.type", "approval_expired")
	})
}

func TestAPromotionIsCheckedAgainWhenItIsApproved(t *testing.T) {
	t.Parallel()
	w := stocked(t, tradingtest.New(t))
	ask := args{"run_id": backtest(t, w, args{"spec": args{"universe": "AAA", "signals": cross(3, 8, nil)}}).Text("run_id"), "account_id": w.Account(t, args{"start": "2020-02-03"})}
	first, second := w.Agent.Call(t, "request_promotion", ask).Text("approval_id"), w.Agent.Call(t, "request_promotion", ask).Text("approval_id")
	w.Agent.Call(t, "halt_trading", nil)
	w.Admin.Refused(t, "decide_approval", args{"approval_id": first, "decision": "approve", "note": "Yes."}, 409, "trading_halted")
	w.Admin.Call(t, "resume_trading", nil)
	w.Approve(t, first)
	w.Admin.Refused(t, "decide_approval", args{"approval_id": second, "decision": "approve", "note": "Yes."}, 422, "insufficient_capital")
	w.Agent.Call(t, "import_bars", args{"symbol": "EUR", "text": walk(1, 0, 50), "currency": "EUR"})
	ask["run_id"] = backtest(t, w, args{"spec": args{"universe": "EUR", "signals": cross(3, 8, nil)}}).Text("run_id")
	w.Agent.Refused(t, "request_promotion", ask, 422, "mixed_currencies")
}

func TestAnApproverSeesTheTrialsOfTheWholeOrganisation(t *testing.T) {
	t.Parallel()
	tradingtest.EachDatabase(t, func(t *testing.T, w *world) {
		spec := func(symbol string) args {
			return args{"universe": symbol, "params": args{"n": 5}, "signals": args{"enter_long": "close > sma(close, n)", "exit_long": "close < sma(close, n)"}}
		}
		run := backtest(t, stocked(t, w), args{"spec": spec("AAA")})
		named := args{"approval_id": w.Agent.Call(t, "request_promotion", args{"run_id": run.Text("run_id"), "account_id": w.Account(t, args{"feed": "replay"})}).Text("approval_id")}
		// One workspace repeats the variant among ten, one hides the series under another name and length, and one tries something unrelated.
		for i, c := range []struct {
			org, symbol, text string
		}{{"local", "AAA", walk(0, 0, 300)}, {"local", "ALIAS", walk(0, 0, 280)}, {"local", "OTHER", walk(77, 0, 300)}, {"rival", "AAA", walk(0, 0, 300)}} {
			agent := w.As(t, c.org)
			workspace := agent.Do(t, http.MethodPost, "/v1/workspaces", args{"name": fmt.Sprint("side-", i)}).Text("workspace_id")
			agent.Call(t, "import_bars", args{"workspace_id": workspace, "symbol": c.symbol, "text": c.text})
			agent.Call(t, "backtest_sweep", args{"workspace_id": workspace, "spec": spec(c.symbol), "grid": args{"n": args{"from": 2, "to": 11, "step": 1}}})
		}
		expect(t, w.Agent.Call(t, "get_approval", named), "subject.trials", 1)
		expect(t, w.Admin.Call(t, "get_approval", named), "subject.trials", 20, "subject.verdict", "fail", "subject.needs_note", true,
			"subject.rules.2.text", "close > sma(close, n)", "account.limits.max_gross_exposure", "1")
		named["decision"] = "approve"
		w.Admin.Refused(t, "decide_approval", named, 422, "note_required")
	})
}

func TestNoCallShowsAnAgentTheHoldout(t *testing.T) {
	t.Parallel()
	w := stocked(t, tradingtest.New(t))
	w.Admin.Call(t, "configure_workspace", args{"holdout_from": "2020-09-01"})
	run := backtest(t, w, args{"spec": args{"name": "held", "universe": "AAA", "signals": cross(3, 8, nil)}})
	account := w.Account(t, args{"start": "2020-06-01"})
	on, ask := args{"account_id": account}, args{"run_id": run.Text("run_id"), "account_id": account, "capital": 1000}
	w.Agent.Call(t, "request_promotion", ask)
	asked := w.Agent.Call(t, "request_promotion", ask)
	named := args{"approval_id": asked.Text("approval_id")}
	hidden := w.Admin.Call(t, "backtest_run", args{"strategy_id": run.Text("strategy_id"), "start": "2020-09-01"})
	expect(t, w.Admin.Call(t, "get_approval", named), "subject.holdout.runs", 2, "subject.holdout.start", "2020-09-01",
		"subject.holdout.metrics.final_equity", hidden.Number("metrics.final_equity"))
	for _, reply := range []string{string(asked.Body), string(w.Agent.Call(t, "get_approval", named).Body), string(w.Agent.Call(t, "get_strategy", args{"name": "held"}).Body)} {
		if strings.Contains(reply, "holdout") || strings.Contains(reply, "2021-") {
			t.Errorf("the agent sees %s", reply)
		}
	}
	w.Agent.Refused(t, "request_promotion", args{"run_id": hidden.Text("run_id"), "account_id": account}, 403, "hidden_by_as_of")

	deployment := args{"deployment_id": w.Approve(t, asked.Text("approval_id")).Text("deployment_id")}
	w.Agent.Refused(t, "advance_clock", args{"account_id": account, "to": "2020-09-01"}, 403, "hidden_by_as_of")
	expect(t, w.Agent.Call(t, "advance_clock", args{"account_id": account, "bars": 1000}), "clock", "2020-08-31", "ended", true)
	waiting := args{"order_id": w.Agent.Call(t, "place_order", tradingtest.Order(account, "BUY", 1, "BBB")).Text("order_id")}

	// Once an admin has taken the replay into the holdout, only stopping it is left.
	w.Admin.Call(t, "advance_clock", args{"account_id": account, "bars": 30})
	for verb, a := range map[string]args{
		"get_funds": on, "get_position_book": on, "get_holdings": on, "get_order_book": on, "get_trade_book": on, "advance_clock": on, "close_all_positions": on,
		"cancel_all_orders": on, "get_order_status": waiting, "explain_order": waiting, "cancel_order": waiting, "get_deployment": deployment, "request_promotion": ask,
		"place_order": tradingtest.Order(account, "BUY", 1, "AAA"), "get_quote": {"account_id": account, "symbol": "AAA"},
	} {
		w.Agent.Refused(t, verb, a, 403, "hidden_by_as_of")
	}
	expect(t, w.Agent.Call(t, "list_accounts", nil), "accounts.1.account_id", account, "accounts.1.equity", nil)
	expect(t, w.Agent.Call(t, "list_deployments", nil), "deployments.0.metrics", nil, "deployments.0.last_bar", nil)
	expect(t, w.Agent.Call(t, "stop_deployment", args{"deployment_id": deployment["deployment_id"], "close_positions": true}), "state", "stopped", "orders", nil, "metrics", nil)

	// Today's price is in the hidden period too.
	w.Quote("AAA", tradingtest.Quote{Last: 77})
	w.Agent.Refused(t, "get_quote", args{"symbol": "AAA"}, 403, "hidden_by_as_of")
	w.Agent.Refused(t, "place_order", tradingtest.Order("", "BUY", 1, "AAA"), 403, "hidden_by_as_of")
}

func TestATokenReachesOnlyTheAccountsOfItsConsent(t *testing.T) {
	t.Parallel()
	w, account, deployment, _ := holding(t, nil)
	given := w.Account(t, args{"start": "2020-02-03"})
	token := &access.Caller{KeyID: "grt_1", Org: "local", Role: access.Admin, Token: true, Accounts: []string{given}, Scopes: []access.Scope{access.WriteOrders, access.ReadAccount, access.ReadMarket}}
	id := w.Trades(t, account, false)[0].OrderID
	for verb, a := range map[string]args{
		"get_funds": {"account_id": account}, "place_order": tradingtest.Order(account, "BUY", 1, "BBB"), "halt_trading": {"account_id": account},
		"explain_order": {"order_id": id}, "cancel_order": {"order_id": id}, "stop_deployment": {"deployment_id": deployment}, "get_order_book": {"account_id": "paper"},
	} {
		expect(t, w.CallAs(t, token, verb, a), "detail.type", "not_found")
	}
	expect(t, w.CallAs(t, token, "list_deployments", nil), "deployments", []any{})
	expect(t, w.CallAs(t, token, "list_approvals", nil), "approvals", []any{})
	expect(t, w.CallAs(t, token, "get_funds", nil), "account_id", given)
	expect(t, w.CallAs(t, token, "halt_trading", nil), "account_count", 1)
}
