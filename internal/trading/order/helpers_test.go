package order_test

import (
	"strings"
	"testing"

	"assay/internal/trading/tradingtest"
)

type (
	args  = tradingtest.Args
	world = tradingtest.World
	quote = tradingtest.Quote
)

var (
	expect = tradingtest.Expect
	order  = tradingtest.Order
)

// quoted returns a world in which AAA is at 100, between 99.9 and 100.1, and BBB is at 50 without a bid or an ask.
func quoted(w *world) *world {
	w.Market.SetQuote("AAA", quote{Last: 100, Bid: 99.9, Ask: 100.1})
	w.Market.SetQuote("BBB", quote{Last: 50})
	return w
}

func start(t *testing.T) *world {
	t.Parallel()
	return quoted(tradingtest.New(t))
}

// free returns an account without costs, under some limits.
func free(t *testing.T, w *world, limits args) string {
	return w.Account(t, args{"fee_bps": 0, "slippage_bps": 0, "limits": limits})
}

// refusedBy requires that a guard refuses an order, naming itself, its limit and the measured value.
func refusedBy(t *testing.T, w *world, a args, guard, limit, value string) {
	t.Helper()
	reply := w.Agent.Try(t, "place_order", a)
	expect(t, reply, "detail.guard", guard, "detail.limit", limit, "detail.value", value)
	if !strings.Contains(reply.Text("detail.message"), guard) {
		t.Errorf("the message does not name %s: %s", guard, reply.Body)
	}
}

func status(t *testing.T, w *world, id string, pairs ...any) {
	t.Helper()
	expect(t, w.Agent.Call(t, "get_order_status", args{"order_id": id}), pairs...)
}
