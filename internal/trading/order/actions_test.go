package order_test

import (
	"testing"
	"time"

	"assay/internal/trading/tradingtest"
)

// lateActions returns an account that holds 10 of BBB at 50, whose splits and dividends cannot be fetched until settled is called.
func lateActions(t *testing.T) (w *world, account string, settled func()) {
	w = start(t)
	account = free(t, w, nil)
	w.Agent.Call(t, "place_order", order(account, "BUY", 10, "BBB"))
	w.Market.SetActionsDown(true)
	w.Pass(24 * time.Hour)
	return w, account, func() {
		w.Market.SetActionsDown(false)
		w.Pass(11 * time.Minute)
		w.Agent.Call(t, "get_funds", args{"account_id": account})
		w.CheckBooks(t, account)
	}
}

func TestSharesSoldBeforeTheirDividendIsKnownAreStillPaidIt(t *testing.T) {
	w, account, settled := lateActions(t)
	w.Market.AddDividend("BBB", w.Now(), 2)
	w.Agent.Call(t, "place_order", order(account, "SELL", 10, "BBB"))
	w.Pass(24 * time.Hour)
	w.Market.AddDividend("BBB", w.Now(), 7)
	for range 2 {
		settled()
		expect(t, w.Agent.Call(t, "get_funds", args{"account_id": account}), "cash", "100020")
	}
}

func TestSharesSoldBeforeTheirSplitIsKnownLeaveTheRest(t *testing.T) {
	w, account, settled := lateActions(t)
	w.Market.AddSplit("BBB", w.Now(), 5)
	w.Quote("BBB", quote{Last: 10})
	w.Agent.Call(t, "place_order", order(account, "SELL", 10, "BBB"))
	settled()
	expect(t, w.Agent.Call(t, "get_position_book", args{"account_id": account}), "positions.0.quantity", "40", "positions.0.average_price", "10", "positions.0.pnl", "0")
	expect(t, w.Agent.Call(t, "get_funds", args{"account_id": account}), "equity", "100000")
}

func TestATradeBetweenTwoLateSplitsHasOnlyTheSecond(t *testing.T) {
	w, account, settled := lateActions(t)
	w.Market.AddSplit("BBB", w.Now(), 2)
	w.Quote("BBB", quote{Last: 25})
	w.Agent.Call(t, "place_order", order(account, "BUY", 4, "BBB"))
	w.Pass(24 * time.Hour)
	w.Market.AddSplit("BBB", w.Now(), 5)
	w.Quote("BBB", quote{Last: 5})
	w.Agent.Call(t, "place_order", order(account, "BUY", 3, "BBB"))
	settled()
	expect(t, w.Agent.Call(t, "get_position_book", args{"account_id": account}), "positions.0.quantity", "123", "positions.0.average_price", "5")
	expect(t, w.Agent.Call(t, "get_funds", args{"account_id": account}), "equity", "100000")
}

func TestAPurchaseOnAMissedBarIsNotSplitTwice(t *testing.T) {
	w := start(t)
	account := free(t, w, nil)
	id := w.Agent.Call(t, "place_order", order(account, "BUY", 10, "BBB", "price_type", "LIMIT", "price", 48)).Text("order_id")
	w.Stop()
	// The provider restates its bars for the split.
	w.Market.AddBars("BBB", "1m", tradingtest.Flat(w.Now().Add(time.Hour).Truncate(time.Minute), 9.5))
	w.Market.AddSplit("BBB", w.Now().Add(24*time.Hour), 5)
	w.Market.SetQuote("BBB", quote{Last: 10, PreviousClose: 10})
	w.Restart(t, 25*time.Hour)
	status(t, w, id, "status", "filled", "filled_quantity", "50", "average_price", "9.5")
	expect(t, w.Agent.Call(t, "get_position_book", args{"account_id": account}), "positions.0.quantity", "50")
}

func TestASplitByThirdsLeavesWholeShares(t *testing.T) {
	for name, c := range map[string]struct {
		ratio, last         float64
		held                int
		after, mean, target string
	}{
		"four for three": {4.0 / 3, 37.5, 300, "400", "37.5", "45"},
		"one for three":  {1.0 / 3, 150, 1800, "600", "150", "180"},
		"one for seven":  {1.0 / 7, 350, 1981, "283", "350", "420"},
	} {
		t.Run(name, func(t *testing.T) {
			w := start(t)
			account := free(t, w, nil)
			w.Agent.Call(t, "place_order", order(account, "BUY", c.held, "BBB"))
			id := w.Agent.Call(t, "place_order", order(account, "SELL", c.held, "BBB", "price_type", "LIMIT", "price", 60)).Text("order_id")
			w.Stop()
			w.Market.AddSplit("BBB", w.Now().Add(24*time.Hour), c.ratio)
			w.Market.SetQuote("BBB", quote{Last: c.last, PreviousClose: c.last})
			w.Restart(t, 25*time.Hour)
			expect(t, w.Agent.Call(t, "get_position_book", args{"account_id": account}), "positions.0.quantity", c.after, "positions.0.average_price", c.mean)
			status(t, w, id, "status", "new", "quantity", c.after, "price", c.target)
			expect(t, w.Agent.Call(t, "get_funds", args{"account_id": account}), "equity", "100000")
			w.CheckBooks(t, account)
		})
	}
}
