package order_test

import (
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"assay/internal/apptest"
	"assay/internal/testenv"
	"assay/internal/trading/tradingtest"
)

func TestEachLimitAdmitsItsEdgeAndRefusesPastIt(t *testing.T) {
	w := start(t)
	// Each account first buys 10 at 50 and rests an order for 10 more. Then 20 is the most that fits.
	for guard, c := range map[string]struct {
		limits       args
		limit, value string
	}{
		"max_order_value":    {args{"max_order_value": 1000}, "1000", "1050"},
		"max_order_quantity": {args{"max_order_quantity": 20}, "20", "21"},
		"max_position_value": {args{"max_position_value": 1990}, "1990", "2040"},
		"max_daily_turnover": {args{"max_daily_turnover": 1990}, "1990", "2040"},
		"max_gross_exposure": {args{"max_gross_exposure": 0.0199}, "1990", "2040"},
	} {
		account := free(t, w, c.limits)
		w.Agent.Call(t, "place_order", order(account, "BUY", 10, "BBB"))
		resting := w.Agent.Call(t, "place_order", order(account, "BUY", 10, "BBB", "price_type", "LIMIT", "price", 49))
		refusedBy(t, w, order(account, "BUY", 21, "BBB"), guard, c.limit, c.value)
		expect(t, w.Agent.Try(t, "modify_order", args{"order_id": resting.Text("order_id"), "quantity": 31}), "detail.guard", guard)
		expect(t, w.Agent.Try(t, "place_split_order", order(account, "BUY", 42, "BBB", "split_size", 21)), "detail.guard", guard)
		expect(t, w.Agent.Try(t, "place_basket_order", args{"account_id": account, "orders": []args{
			{"symbol": "AAA", "action": "BUY", "quantity": 0.001}, {"symbol": "BBB", "action": "BUY", "quantity": 21},
		}}), "detail.guard", guard)
		expect(t, w.Agent.Call(t, "place_order", order(account, "BUY", 20, "BBB")), "status", "filled")
		if orders := w.Agent.Call(t, "get_order_book", args{"account_id": account}); orders.Len("orders") != 3 {
			t.Errorf("%s: a refusal left an order: %s", guard, orders.Body)
		}
	}
}

func TestTheDefaultsHold(t *testing.T) {
	w := start(t)
	refusedBy(t, w, order("", "BUY", 2000, "BBB"), "buying_power", "100000", "100050")
	refusedBy(t, w, order("", "SELL", 2001, "BBB"), "buying_power", "100000", "100100.025")
	refusedBy(t, w, order("", "BUY", 2001, "BBB", "product", "MIS"), "max_gross_exposure", "100000", "100050")
	refusedBy(t, w, order("", "BUY", 1, "BBB", "price_type", "LIMIT", "price", 55.01), "price_collar", "0.1", "0.1002")
	refusedBy(t, w, order("", "BUY", 1, "BBB", "price_type", "SL", "trigger_price", 70, "price", 80), "price_collar", "0.1", "0.142857")
	w.Agent.Call(t, "place_order", order("", "BUY", 1, "BBB", "price_type", "LIMIT", "price", 45))
	w.Quote("^GSPC", quote{Last: 5000})
	refusedBy(t, w, order("", "BUY", 1, "^GSPC"), "tradable", "", "^GSPC")
}

func TestNoGuardTrapsAPosition(t *testing.T) {
	w := start(t)
	account := free(t, w, nil)
	w.Agent.Call(t, "place_order", order(account, "BUY", 1000, "BBB"))
	w.Agent.Call(t, "place_order", order(account, "SELL", 10, "AAA"))
	w.Agent.Call(t, "place_order", order(account, "SELL", 1000, "BBB", "price_type", "SL-M", "trigger_price", 20))
	w.Agent.Call(t, "place_order", order(account, "SELL", 1000, "BBB", "price_type", "LIMIT", "price", 70))
	w.Agent.Call(t, "cancel_all_orders", args{"account_id": account})

	w.Quote("BBB", quote{Last: 40})
	w.Admin.Call(t, "configure_account", args{"account_id": account, "limits": args{"max_daily_loss": 10000}})
	refusedBy(t, w, order(account, "BUY", 1, "BBB"), "max_daily_loss", "10000", "10001")
	w.Admin.Call(t, "configure_account", args{"account_id": account, "limits": args{
		"max_order_value": 0, "max_order_quantity": 0, "max_position_value": 0, "max_gross_exposure": 0, "max_daily_turnover": 0, "price_collar": 0,
		"max_orders_per_minute": 0, "approval_threshold": 0, "allowed_symbols": "ZZZ",
	}})
	refusedBy(t, w, order(account, "SELL", 1001, "BBB"), "allowed_symbols", "ZZZ", "BBB")
	w.Agent.Call(t, "halt_trading", args{"state": "reduce_only"})
	w.MustRun(t, "orgs", "freeze", "local")
	expect(t, w.Agent.Call(t, "place_order", order(account, "SELL", 400, "BBB")), "status", "filled")
	expect(t, w.Agent.Call(t, "place_order", order(account, "SELL", 600, "BBB", "price_type", "LIMIT", "price", 90)), "status", "new")
	expect(t, w.Agent.Call(t, "close_all_positions", args{"account_id": account}), "status", "filled", "count", 2)
	expect(t, w.Agent.Call(t, "get_position_book", args{"account_id": account}), "count", 0)
}

func TestALossMadeOnEarlierDaysIsNotTodays(t *testing.T) {
	w := start(t)
	account := free(t, w, args{"max_daily_loss": 100})
	w.Agent.Call(t, "place_order", order(account, "BUY", 100, "BBB"))
	w.Market.SetQuote("BBB", quote{Last: 44.5, PreviousClose: 45})
	w.Pass(48 * time.Hour)
	expect(t, w.Agent.Call(t, "get_funds", args{"account_id": account}), "day_pnl", "-50")
	w.Agent.Call(t, "place_order", order(account, "BUY", 1, "BBB"))
}

func TestARepeatedOrderIsPlacedOnce(t *testing.T) {
	tradingtest.EachDatabase(t, func(t *testing.T, w *world) {
		plain, ids := args{"symbol": "AAA", "action": "BUY", "quantity": 3}, sync.Map{}
		quoted(w)
		var all sync.WaitGroup
		var firsts atomic.Int64
		for range 6 {
			all.Go(func() {
				reply := w.Agent.Call(t, "place_order", plain)
				if ids.Store(reply.Text("order_id"), true); reply.Get("duplicate") == nil {
					firsts.Add(1)
				} else if !strings.Contains(reply.Text("message"), "idempotency_key") {
					t.Errorf("the repeat does not say how to place a second: %s", reply.Body)
				}
			})
		}
		all.Wait()
		held := func(want string) {
			t.Helper()
			expect(t, w.Agent.Call(t, "get_open_position", args{"symbol": "AAA"}), "quantity", want)
		}
		if held("3"); firsts.Load() != 1 {
			t.Errorf("%d calls placed an order", firsts.Load())
		}
		expect(t, w.Agent.Call(t, "place_order", args{"symbol": "aaa", "action": "buy", "quantity": "3.0", "price_type": "MARKET", "strategy": "again"}), "duplicate", true)

		keyed := order("", "BUY", 3, "AAA")
		first := w.Agent.Call(t, "place_order", keyed)
		w.Restart(t, time.Second)
		expect(t, w.Agent.Call(t, "place_order", keyed), "order_id", first.Text("order_id"))
		keyed["quantity"] = 4
		w.Agent.Refused(t, "place_order", keyed, 409, "idempotency_key_reused")
		held("6")
		w.As(t, "local").Call(t, "place_order", plain)
		w.Pass(121 * time.Second)
		w.Agent.Call(t, "place_order", plain)
		held("12")

		slices := args{"symbol": "AAA", "action": "BUY", "quantity": 4, "split_size": 2}
		expect(t, w.Agent.Call(t, "place_split_order", slices), "count", 2)
		expect(t, w.Agent.Call(t, "place_split_order", slices), "count", 2, "duplicate", true)
		held("16")
	})
}

func TestTheThrottleIsForEachCredential(t *testing.T) {
	w := start(t)
	account := free(t, w, args{"max_orders_per_minute": 2})
	w.Agent.Call(t, "place_split_order", order(account, "BUY", 2, "BBB", "split_size", 1))
	w.Agent.Refused(t, "place_order", order(account, "BUY", 1, "BBB"), 429, "rate_limited")
	w.As(t, "local").Call(t, "place_order", order(account, "BUY", 1, "BBB"))
	w.Pass(time.Minute)
	w.Agent.Call(t, "place_order", order(account, "BUY", 1, "BBB"))
}

func TestTheKillSwitchHoldsEverywhereAndOnlyAnAdminLiftsIt(t *testing.T) {
	tradingtest.EachDatabase(t, func(t *testing.T, w *world) {
		quoted(w).Agent.Call(t, "place_order", order("", "BUY", 5, "BBB"))
		resting := w.Agent.Call(t, "place_order", order("", "BUY", 1, "BBB", "price_type", "LIMIT", "price", 49)).Text("order_id")
		elsewhere := *w.Agent
		elsewhere.URL = w.Another(t, w.Env).URL
		expect(t, w.Agent.Call(t, "halt_trading", args{"reason": "Odd fills.", "cancel_orders": true}), "state", "halted", "cancelled_orders", 1)
		elsewhere.Refused(t, "place_order", order("", "SELL", 1, "BBB"), 409, "trading_halted")
		status(t, w, resting, "status", "cancelled")

		w.Restart(t, time.Minute)
		expect(t, w.Agent.Call(t, "halt_trading", args{"state": "reduce_only"}), "state", "halted")
		w.Agent.Refused(t, "close_all_positions", nil, 409, "trading_halted")
		for verb, a := range map[string]args{"resume_trading": nil, "halt_trading": {"organisation": true}, "configure_account": nil, "create_account": {"name": "x"}} {
			if reply := w.Agent.Over("rest").Try(t, verb, a); reply.Status != 403 {
				t.Errorf("%s: %s", verb, reply.Body)
			}
		}
		expect(t, w.Admin.Call(t, "close_all_positions", nil), "status", "filled")
		expect(t, w.Admin.Call(t, "resume_trading", nil), "state", "active")
		w.Agent.Call(t, "place_order", order("", "BUY", 5, "BBB"))

		// The organisation's switch covers an account that is made after it, and an account's own does not lift it.
		w.MustRun(t, "halt", "--reduce-only")
		later := free(t, w, nil)
		expect(t, w.Admin.Call(t, "resume_trading", args{"account_id": later}), "state", "reduce_only")
		refusedBy(t, w, order(later, "BUY", 1, "BBB"), "kill_switch", "reduce_only", "BUY")
		w.Agent.Call(t, "place_order", order("", "SELL", 5, "BBB"))
		w.MustRun(t, "accounts", "resume")
		w.Agent.Call(t, "place_order", order(later, "BUY", 1, "BBB"))
	})
}

func TestTwoProcessesRacingForTheLastOfALimitAdmitOne(t *testing.T) {
	testenv.EachDatabase(t, func(t *testing.T, postgresURL string) {
		w := tradingtest.On(t, postgresURL)
		w.Agent.Call(t, "import_bars", args{"symbol": "OLD", "text": apptest.Prices(5, 100)})
		urls := []string{w.Spawn(t).URL, w.Spawn(t).URL}
		for range 15 {
			account := w.Account(t, args{"start": "2020-01-01", "limits": args{"max_position_value": 1500}})
			var all sync.WaitGroup
			var admitted atomic.Int64
			for _, url := range urls {
				c := *w.Agent
				c.URL = url
				all.Go(func() {
					if c.Try(t, "place_order", order(account, "BUY", 10, "OLD")).Status == 200 {
						admitted.Add(1)
					}
				})
			}
			if all.Wait(); admitted.Load() != 1 {
				t.Fatalf("%d orders were admitted", admitted.Load())
			}
		}
	})
}

func TestAHeldOrderWaitsForAPersonAndFacesTheGuardsAgain(t *testing.T) {
	w := start(t)
	account := free(t, w, args{"approval_threshold": 500, "max_position_value": 2000})
	expect(t, w.Agent.Call(t, "place_order", order(account, "BUY", 10, "BBB")), "status", "filled")
	hold := func(quantity int) (id, approval string) {
		held := w.Agent.Call(t, "place_split_order", order(account, "BUY", quantity, "BBB", "split_size", 10))
		expect(t, held, "status", "held")
		return held.Text("order_id"), held.Text("approval_id")
	}
	first, approval := hold(20)
	second, late := hold(21)
	expect(t, w.Admin.Call(t, "get_approval", args{"approval_id": approval}), "kind", "order", "subject.value", "1000", "subject.orders.1.quantity", "10")
	w.Approve(t, approval)
	status(t, w, first, "status", "filled")
	w.Admin.Refused(t, "decide_approval", args{"approval_id": approval, "decision": "deny"}, 409, "already_decided")
	expect(t, w.Admin.Try(t, "decide_approval", args{"approval_id": late, "decision": "approve"}), "detail.guard", "max_position_value")
	w.Pass(16 * time.Minute)
	w.Admin.Refused(t, "decide_approval", args{"approval_id": late, "decision": "approve"}, 409, "approval_expired")
	status(t, w, second, "status", "expired")

	w.Agent.Call(t, "close_all_positions", args{"account_id": account})
	denied, approval := hold(12)
	w.Admin.Call(t, "decide_approval", args{"approval_id": approval, "decision": "deny"})
	status(t, w, denied, "status", "rejected")
	withdrawn, approval := hold(13)
	w.Agent.Call(t, "cancel_order", args{"order_id": withdrawn})
	expect(t, w.Agent.Call(t, "get_approval", args{"approval_id": approval}), "state", "expired")

	// An order under the threshold cannot be grown past it.
	small := w.Agent.Call(t, "place_order", order(account, "BUY", 1, "BBB", "price_type", "LIMIT", "price", 49)).Text("order_id")
	w.Agent.Refused(t, "modify_order", args{"order_id": small, "quantity": 11}, 409, "approval_required")
}

func TestALongListOfAllowedSymbolsFitsInAnAgentsReply(t *testing.T) {
	w, symbols := start(t), make([]string, 5000)
	for i := range symbols {
		symbols[i] = fmt.Sprint("S", i)
	}
	expect(t, w.Admin.Call(t, "configure_account", args{"limits": args{"allowed_symbols": symbols}}), "limits.allowed_symbols.4999", "S999")
	listed := w.Agent.Call(t, "list_accounts", nil)
	if expect(t, listed, "accounts.0.allowed_symbol_count", 5000); len(listed.Body) > 16_000 {
		t.Errorf("the reply has %d bytes", len(listed.Body))
	}
}

func TestABlankAmongTheAllowedSymbolsAllowsNothingMore(t *testing.T) {
	w := start(t)
	account := free(t, w, args{"allowed_symbols": []string{"AAA", " "}})
	refusedBy(t, w, order(account, "BUY", 1, "BBB"), "allowed_symbols", "AAA", "BBB")
	w.Admin.Refused(t, "configure_account", args{"account_id": account, "limits": args{"allowed_symbols": []string{""}}}, 422, "invalid_arguments")
}

func TestAPriceThatCannotBeStoredLeavesTheAccountReadable(t *testing.T) {
	w := start(t)
	for _, price := range []string{"1.23456789012e-35", "1e25", "1e300"} {
		w.Agent.Call(t, "import_bars", args{"symbol": "ODD", "replace": true, "text": "date,close\n2020-01-02,1\n2020-01-03,1\n2020-01-06," + price})
		held, late := w.Account(t, args{"start": "2020-01-02"}), w.Account(t, args{"start": "2020-01-06"})
		w.Agent.Call(t, "place_order", order(held, "BUY", 1e-9, "ODD"))
		if moved := w.Agent.Call(t, "advance_clock", args{"account_id": held, "bars": 2}); !strings.Contains(moved.Text("warning"), "18 digits") {
			t.Errorf("at %s the clock went on: %s", price, moved.Body)
		}
		if refusal := w.Agent.Try(t, "place_order", order(late, "BUY", 1, "ODD")); refusal.Status != 422 {
			t.Errorf("at %s an order got %s", price, refusal.Body)
		}
	}
	expect(t, w.Admin.Call(t, "halt_trading", args{"organisation": true}), "state", "halted", "account_count", 7)
}

func TestPartialExitsAreBoundedAndAWholeOneIsNot(t *testing.T) {
	w := start(t)
	w.Agent.Call(t, "place_order", order("", "BUY", 10, "AAA"))
	slices := func() args {
		return order("", "SELL", 0.1, "AAA", "split_size", 0.001, "price_type", "LIMIT", "price", 105)
	}
	for range 40 {
		w.Agent.Call(t, "place_split_order", slices())
	}
	refusedBy(t, w, order("", "SELL", 1, "AAA"), "max_open_orders", "4000", "4001")
	expect(t, w.Agent.Call(t, "place_order", order("", "SELL", 6, "AAA")), "status", "filled")
	expect(t, w.Agent.Call(t, "close_all_positions", nil), "filled_quantity", "4")
}
