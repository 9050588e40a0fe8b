package deploy_test

import (
	"fmt"
	"maps"
	"math"
	"strings"
	"testing"
	"time"

	"assay/internal/apptest"
	"assay/internal/engine/calendar"
	"assay/internal/trading/tradingtest"
)

// trend is a world in which a strategy holds AAA while it is above 100.
type trend struct {
	*world
	deployment args
}

const filing = "ticker,line,start,end,value,unit,filed\n"

// above imports some history that the provider has too, and deploys the strategy on the first paper account.
func above(t *testing.T, last float64, more args) *trend {
	signals := args{"enter_long": "close > 100", "exit_long": "close < 100"}
	maps.Copy(signals, more)
	return deployed(t, last, args{"universe": "AAA", "signals": signals})
}

// deployed is above for any spec.
func deployed(t *testing.T, last float64, spec args) *trend {
	t.Parallel()
	w, text := &trend{world: tradingtest.New(t)}, "date,open,high,low,close\n"
	for day := w.Now().AddDate(0, 0, -20); day.Before(w.Now().Add(-time.Hour)); day = day.AddDate(0, 0, 1) {
		if calendar.NYSE.IsSession(day.Unix()) {
			w.Market.AddBars("AAA", "1d", tradingtest.Flat(tradingtest.Session(day).Open, last))
			text += fmt.Sprintf("%s,%[2]v,%[2]v,%[2]v,%[2]v\n", day.Format(time.DateOnly), last)
		}
	}
	w.Quote("AAA", tradingtest.Quote{Last: last})
	w.Agent.Call(t, "import_bars", args{"symbol": "AAA", "text": text})
	w.Agent.Call(t, "doc_connect", args{"text": filing + "AAA,revenue,2028-01-01,2028-12-31,400,USD,2029-06-01"})
	run := backtest(t, w.world, args{"spec": spec})
	w.deployment = args{"deployment_id": w.Deploy(t, run.Text("run_id"), "")}
	return w
}

func (w *trend) shown(t *testing.T) apptest.Reply {
	return w.Agent.Call(t, "get_deployment", w.deployment)
}

func (w *trend) until(t *testing.T, path string, want any) {
	t.Helper()
	w.Work(t, fmt.Sprint(path, " is ", want), func() bool { return fmt.Sprint(w.shown(t).Get(path)) == fmt.Sprint(want) })
}

// closeAt ends the present session at a price, and waits until its bar is out. It returns the day.
func (w *trend) closeAt(price float64) string {
	session := calendar.NewYork.Next(w.Now())
	w.Market.AddBars("AAA", "1d", tradingtest.Flat(session.Open, price))
	w.Market.SetQuote("AAA", tradingtest.Quote{Last: price, At: session.Close})
	w.PassTo(session.Close.Add(70 * time.Minute))
	return session.Open.Format(time.DateOnly)
}

func (w *trend) openAt(price float64) {
	w.PassTo(calendar.NewYork.Next(w.Now()).Open)
	w.Quote("AAA", tradingtest.Quote{Last: price})
}

func TestADeploymentBuysItsPresentTargetAndThenTradesAtEachOpen(t *testing.T) {
	w := above(t, 110, nil)
	w.until(t, "metrics.orders", 1)
	// Half a percent of the capital is kept back, and the rest pays for the shares and their costs.
	expect(t, w.shown(t), "cash", "500", "positions.0.average_price", "110.055", "next_action_at", "2030-03-06T21:16:00Z")
	expect(t, w.Agent.Call(t, "explain_order", args{"order_id": w.Trades(t, "", false)[0].OrderID}), "signal.caught_up", true, "data.0.from", "providers")

	// What an agent imports is not what the deployment reads.
	w.Agent.Call(t, "import_bars", args{"symbol": "AAA", "replace": true, "text": "date,close\n2030-03-05,1\n2030-03-06,1"})
	w.until(t, "last_bar", w.closeAt(105))
	expect(t, w.shown(t), "intents", nil)
	w.until(t, "last_bar", w.closeAt(95))
	expect(t, w.shown(t), "intents.AAA", 0, "metrics.orders", 1, "next_action_at", "2030-03-08T14:30:00Z")
	w.openAt(96)
	w.until(t, "position_count", 0)
	expect(t, w.Agent.Call(t, "get_order_book", nil), "orders.0.reason", "exit", "orders.0.average_price", "95.952", "orders.2", nil)
	expect(t, w.shown(t), "missed_bars", 0, "warning", nil)
	if page := w.shown(t).Text("console_url"); !strings.Contains(page, "/deployments/") {
		t.Errorf("its page is %s", page)
	}
}

func TestAfterDowntimeADeploymentSaysSoAndMovesToThePresentTarget(t *testing.T) {
	w := above(t, 90, args{"enter_long": "cross_above(close, 100)"})
	w.until(t, "last_bar", "2030-03-05")
	w.Stop()
	alone := apptest.Reply{Body: []byte(w.MustRun(t, "call", "list_deployments"))}
	if warning := alone.Text("deployments.0.warning"); !strings.Contains(warning, "No server is running") {
		t.Errorf("the warning is %q", warning)
	}
	for _, price := range []float64{101, 102, 103} {
		w.closeAt(price)
	}
	w.openAt(104)
	w.Restart(t, 0)
	w.until(t, "position_count", 1)
	expect(t, w.shown(t), "missed_bars", 2, "last_bar", "2030-03-08", "metrics.orders", 1)
}

func TestAStopRestsFromTheFillFollowsASplitAndCancelsTheTarget(t *testing.T) {
	w := above(t, 200, args{"stop_loss": 0.1, "take_profit": 0.2, "exit_long": "close < 1"})
	w.until(t, "position_count", 1)
	open := args{"status": "open"}
	expect(t, w.Agent.Call(t, "get_order_book", open), "orders.0.price", "240.12", "orders.1.trigger_price", "180.09")
	w.until(t, "last_bar", w.closeAt(200))

	w.Market.AddSplit("AAA", calendar.NewYork.Next(w.Now()).Open, 4)
	w.openAt(50)
	expect(t, w.Agent.Call(t, "get_order_book", open), "orders.0.price", "60.03", "orders.1.trigger_price", "45.0225")
	w.until(t, "last_bar", w.closeAt(50))
	expect(t, w.Agent.Call(t, "get_order_book", nil), "orders.1.trigger_price", "45.0225", "orders.1.status", "new", "orders.3", nil)

	w.openAt(44)
	w.until(t, "position_count", 0)
	expect(t, w.Agent.Call(t, "get_order_book", nil), "orders.0.status", "cancelled", "orders.1.status", "filled", "orders.1.average_price", "43.978")
	w.CheckBooks(t, w.shown(t).Text("account_id"))
}

func TestADeploymentWaitsOutAFeedThatIsDown(t *testing.T) {
	w := above(t, 110, nil)
	w.until(t, "position_count", 1)
	w.Market.SetDown(true)
	day := w.closeAt(90)
	w.Work(t, "it says why it waits", func() bool { return strings.Contains(w.shown(t).Text("warning"), "could not get its bars") })
	w.Market.SetDown(false)
	w.Pass(10 * time.Minute)
	w.until(t, "last_bar", day)
	w.PassTo(calendar.NewYork.Next(w.Now()).Open)
	w.Work(t, "it says that the quote is yesterday's", func() bool { return strings.Contains(w.shown(t).Text("warning"), "no fresh quote") })
	expect(t, w.shown(t), "position_count", 1)
	w.Quote("AAA", tradingtest.Quote{Last: 91})
	w.Pass(time.Minute)
	w.until(t, "position_count", 0)
}

func TestALiveFeedIsReadWithTheFactsThatWereApproved(t *testing.T) {
	w := above(t, 110, args{"enter_long": `fact("revenue") > 300`, "exit_long": `fact("revenue") < 300`})
	w.until(t, "metrics.orders", 1)
	expect(t, w.Agent.Call(t, "explain_order", args{"order_id": w.Trades(t, "", false)[0].OrderID}), "fact_count", 1, "facts.0.facts.0.value", "400")
	w.Agent.Call(t, "doc_connect", args{"text": filing + "AAA,revenue,2029-01-01,2029-12-31,1,USD,2030-03-01"})
	w.until(t, "last_bar", w.closeAt(105))
	expect(t, w.shown(t), "intents", nil)
}

func TestMissedBarsCountInTheAnnualReturn(t *testing.T) {
	w := above(t, 110, nil)
	w.until(t, "metrics.orders", 1)
	w.Stop()
	w.closeAt(110)
	w.closeAt(110)
	last := w.closeAt(111)
	w.Restart(t, 0)
	w.until(t, "last_bar", last)
	shown := w.shown(t)
	if bars := math.Log1p(shown.Number("metrics.total_return")) / math.Log1p(shown.Number("metrics.annual_return")) * 252; math.Abs(bars-3) > 0.3 {
		t.Errorf("the return is annualised as that of %.2f bars, want 3: %s", bars, shown.Body)
	}
}

func TestOnAHolidayThatIsNotKnownADeploymentWaitsForTheNextOpen(t *testing.T) {
	w := above(t, 90, nil)
	w.until(t, "last_bar", "2030-03-05")
	w.until(t, "last_bar", w.closeAt(105))
	// The calendar has a session here, and the market stays shut.
	w.PassTo(calendar.NewYork.Next(w.Now()).Open.Add(time.Hour))
	w.until(t, "warning", "The feed has no fresh quote for AAA, so its orders wait.")
	w.PassTo(calendar.NewYork.Next(w.Now()).Close.Add(time.Hour))
	w.openAt(106)
	w.until(t, "metrics.orders", 1)
	expect(t, w.shown(t), "missed_bars", 0, "positions.0.average_price", "106.053")
}

func TestSharesThatALateSplitAddsAfterTheExitAreSoldToo(t *testing.T) {
	w := above(t, 110, nil)
	w.until(t, "metrics.orders", 1)
	w.until(t, "last_bar", w.closeAt(95))
	w.Market.SetActionsDown(true)
	w.Market.AddSplit("AAA", calendar.NewYork.Next(w.Now()).Open, 2)
	w.openAt(48)
	w.until(t, "position_count", 0)
	w.Market.SetActionsDown(false)
	w.Pass(15 * time.Minute)
	w.Agent.Call(t, "get_funds", nil)
	w.until(t, "last_bar", w.closeAt(48))
	w.openAt(48)
	w.until(t, "metrics.orders", 3)
	w.until(t, "last_bar", w.closeAt(48))
	expect(t, w.shown(t), "position_count", 0, "metrics.final_equity", tradingtest.Near(500+99_500*96/110.11*0.999))
}

func TestAHolidayThatIsNotKnownSkipsNoRebalance(t *testing.T) {
	// With downtime, the deployment first learns of the holiday from the bar after it.
	for name, down := range map[string]bool{"attended": false, "after downtime": true} {
		t.Run(name, func(t *testing.T) {
			w := deployed(t, 110, args{"universe": "AAA", "allocate": args{"weights": args{"AAA": "close > 100 ? 1 : 0"}, "rebalance": "weekly"}})
			w.until(t, "metrics.orders", 1)
			w.until(t, "last_bar", w.closeAt(110))
			w.until(t, "last_bar", w.closeAt(95))
			expect(t, w.shown(t), "intents", nil)
			// The calendar has a session on Friday, and the market stays shut.
			w.Stop()
			w.PassTo(calendar.NewYork.Next(w.Now()).Close.Add(time.Hour))
			if down {
				w.closeAt(95)
			}
			w.openAt(96)
			w.Restart(t, 0)
			w.until(t, "position_count", 0)
			expect(t, w.shown(t), "missed_bars", 0)
		})
	}
}
