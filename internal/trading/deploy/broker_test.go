package deploy_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"assay/internal/trading/broker"
	"assay/internal/trading/broker/brokertest"
	"assay/internal/trading/money"
	"assay/internal/trading/tradingtest"
)

// atBroker backtests holding a broker's share on that broker's bars, and returns a request to promote it there.
func atBroker(t *testing.T, vendor string, signals args) (*trend, *tradingtest.Broker, args) {
	t.Parallel()
	w := &trend{world: tradingtest.New(t)}
	b := w.Live(t, vendor, args{"approval_threshold": 0})
	imported := args{"account_id": b.Account, "symbol": b.Share.Symbol}
	expect(t, w.Agent.Call(t, "import_broker_bars", imported), "source", vendor)
	w.Agent.Call(t, "import_broker_bars", imported)
	signals["enter_long"] = "close > 50"
	run := backtest(t, w.world, args{"spec": args{"universe": b.Share.Symbol, "signals": signals}}).Text("run_id")
	request := args{"run_id": run, "account_id": b.Account, "capital": 10000}
	if vendor == "alpaca" {
		w.Agent.Refused(t, "request_promotion", request, 409, "paper_first")
	}
	w.Deploy(t, run, w.Account(t, args{"feed_account_id": b.Account}))
	return w, b, request
}

func (w *trend) goLive(t *testing.T, request args) {
	asked := w.Agent.Call(t, "request_promotion", request)
	w.Admin.Refused(t, "decide_approval", args{"approval_id": asked.Text("approval_id"), "decision": "approve", "note": "Seen."}, 403, "approval_needs_person")
	w.deployment = args{"deployment_id": w.Approve(t, asked.Text("approval_id")).Text("deployment_id")}
	w.until(t, "position_count", 1)
}

func TestALiveDeploymentsStopAndTargetRestAtTheBroker(t *testing.T) {
	w, b, request := atBroker(t, "alpaca", args{"stop_loss": 0.1, "take_profit": 0.2})
	w.goLive(t, request)
	open := args{"account_id": b.Account, "status": "open"}
	w.Work(t, "both rest", func() bool {
		return b.Count() == 3 && w.Agent.Call(t, "get_order_book", open).Text("orders.1.status") == "new"
	})
	expect(t, w.shown(t), "mode", "live", "positions.0.quantity", "99")
	// The broker acts while no server runs.
	w.Stop()
	b.SetPrice(b.Share, 85)
	w.Restart(t, time.Minute)
	w.until(t, "position_count", 0)
	w.Work(t, "the target is cancelled", func() bool { return w.Agent.Call(t, "get_order_book", open).Len("orders") == 0 })
	w.Pass(time.Minute)
	w.Admin.Call(t, "reconcile_account", args{"account_id": b.Account})
	expect(t, w.Agent.Call(t, "list_incidents", nil), "incidents", []any{})
	if w.CheckBooks(t, b.Account); b.Count() != 3 {
		t.Errorf("the broker had %d orders, want 3", b.Count())
	}
}

func TestStopsAreRefusedWhereTheBrokerCannotHoldThem(t *testing.T) {
	w, _, request := atBroker(t, "kite", args{"stop_loss": 0.1})
	w.Agent.Refused(t, "request_promotion", request, 422, "not_supported")
}

func TestADifferenceInItsHoldingsPausesADeployment(t *testing.T) {
	w, b, request := atBroker(t, "openalgo", args{})
	w.goLive(t, request)
	b.Do(func(s *brokertest.State) {
		outside := s.Last().Order
		outside.Side, outside.Quantity = broker.Sell, money.Int(40)
		s.Accept(outside, w.Now())
	})
	w.Pass(time.Minute)
	w.until(t, "state", "paused")
	expect(t, w.shown(t), "positions.0.quantity", "59")
	if found := w.Agent.Call(t, "list_incidents", nil); !strings.Contains(string(found.Body), "position_difference") {
		t.Errorf("the incidents are %s", found.Body)
	}
	if w.CheckBooks(t, b.Account); b.Count() != 2 {
		t.Errorf("the broker had %d orders, want 2", b.Count())
	}
}

func TestAPositionIsSoldOnceThePriceIsPastAStopThatTheBrokerWillNotTake(t *testing.T) {
	w, b, request := atBroker(t, "alpaca", args{"stop_loss": 0.1})
	b.Inject(brokertest.Fault{Action: "place", Acts: true, Then: func(s *brokertest.Server, w http.ResponseWriter, r *http.Request) {
		s.SetPrice(b.Share, 85)
		brokertest.Drop(s, w, r)
	}})
	w.deployment = args{"deployment_id": w.Deploy(t, request["run_id"].(string), b.Account)}
	w.Work(t, "it is sold", func() bool {
		w.Pass(10 * time.Second)
		return b.Count() == 2 && w.shown(t).Number("position_count") == 0
	})
	expect(t, w.Agent.Call(t, "get_order_book", args{"account_id": b.Account}), "orders.0.price_type", "MARKET", "orders.0.reason", "stop", "orders.1.status", "rejected")
}

func TestALiveDeploymentIsChargedItsCostsAndPaidItsDividends(t *testing.T) {
	w, b, request := atBroker(t, "alpaca", args{"stop_loss": 0.1})
	w.goLive(t, request)
	// 99 shares at 100.05 cost 9,904.95, and five basis points of that are 4.952475.
	expect(t, w.shown(t), "cash", "90.097525", "metrics.fees", 4.952475)
	// It bought too late for the first, and has been stopped out by the time that the second is known.
	tomorrow := tradingtest.Session(w.Now().AddDate(0, 0, 1))
	w.Market.AddDividend(b.Share.Symbol, tradingtest.Session(w.Now()).Open, 7)
	w.Market.AddDividend(b.Share.Symbol, tomorrow.Open, 2)
	w.PassTo(tradingtest.Session(w.Now()).Close.Add(time.Hour))
	w.until(t, "last_bar", "2030-03-06")
	w.PassTo(tomorrow.Open.Add(time.Hour))
	b.SetPrice(b.Share, 40)
	w.until(t, "position_count", 0)
	expect(t, w.shown(t), "cash", "4043.17")
	w.PassTo(tomorrow.Close.Add(time.Hour))
	w.until(t, "last_bar", "2030-03-07")
	expect(t, w.shown(t), "metrics.final_equity", 4043.17+2*99)
	w.CheckBooks(t, b.Account)
}

func TestALiveDeploymentBuysNoMoreThanTheAccountStillHas(t *testing.T) {
	w, b, request := atBroker(t, "kite", args{})
	b.Do(func(s *brokertest.State) { s.Cash = money.Int(10_000) })
	w.PassTo(broker.Hours("NSE").Next(w.Now()).Close.Add(time.Hour))
	w.deployment = args{"deployment_id": w.Approve(t, w.Agent.Call(t, "request_promotion", request).Text("approval_id")).Text("deployment_id")}
	w.until(t, "intents.INFY", 1)
	b.Do(func(s *brokertest.State) { s.Cash = money.Int(9_700) })
	w.PassTo(broker.Hours("NSE").Next(w.Now()).Open.Add(time.Minute))
	w.until(t, "positions.0.quantity", "96")
}

func TestADeploymentThatBeginsAtTheCloseWaitsForThatBarToBeFinal(t *testing.T) {
	w, _, request := atBroker(t, "alpaca", args{})
	w.PassTo(tradingtest.Session(w.Now()).Close.Add(time.Minute))
	w.deployment = args{"deployment_id": w.Approve(t, w.Agent.Call(t, "request_promotion", request).Text("approval_id")).Text("deployment_id")}
	w.until(t, "last_bar", "2030-03-05")
	w.Pass(16 * time.Minute)
	w.until(t, "last_bar", "2030-03-06")
	expect(t, w.shown(t), "intents.AAPL", 1, "missed_bars", 0)
}

func TestDeploymentsShareWhatTheAccountLacks(t *testing.T) {
	w, b, request := atBroker(t, "kite", args{})
	b.Do(func(s *brokertest.State) { s.Cash = money.Int(11_000) })
	w.PassTo(broker.Hours("NSE").Next(w.Now()).Close.Add(time.Hour))
	var deployments []args
	for _, capital := range []int{10_000, 1_000} {
		request["capital"] = capital
		w.deployment = args{"deployment_id": w.Approve(t, w.Agent.Call(t, "request_promotion", request).Text("approval_id")).Text("deployment_id")}
		w.until(t, "intents.INFY", 1)
		deployments = append(deployments, w.deployment)
	}
	// The account lacks more than the small one has, and a tenth of what both have.
	b.Do(func(s *brokertest.State) { s.Cash = money.Int(9_900) })
	w.PassTo(broker.Hours("NSE").Next(w.Now()).Open.Add(time.Minute))
	for i, quantity := range []string{"89", "8"} {
		w.deployment = deployments[i]
		w.until(t, "positions.0.quantity", quantity)
	}
}
