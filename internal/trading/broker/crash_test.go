package broker_test

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"testing"
	"time"

	"assay/internal/apptest"
	"assay/internal/trading/broker/brokertest"
	"assay/internal/trading/money"
	"assay/internal/trading/tradingtest"
)

func TestKillingAProcessAtEachStepOfAnOrderLosesNothing(t *testing.T) {
	t.Parallel()
	for step, c := range map[string]struct {
		action string
		acts   bool
		// want is what the order ends as once its call has been made again.
		want string
	}{
		"before it is judged":      {"/v1beta3/crypto/us/snapshots", false, "filled"},
		"journalled, not received": {"place", false, "rejected"},
		"received, not answered":   {"place", true, "filled"},
		"answered, not filled":     {"", false, "filled"},
		"cancel not received":      {"cancel", false, "cancelled"},
		"cancel not answered":      {"cancel", true, "cancelled"},
	} {
		t.Run(step, func(t *testing.T) {
			w := tradingtest.New(t)
			w.PassTo(time.Now())
			v := &venue{World: w, Broker: w.Live(t, "alpaca", nil), t: t, vendor: "alpaca", pause: func() { w.Pass(2 * time.Second) }}
			v.Share = brokertest.Bitcoin
			v.Do(slow)
			w.Stop()
			process := w.Spawn(t)
			kill := func() { _, _ = process.Process.Kill(), process.Wait() }
			v.Inject(brokertest.Fault{Action: c.action, Acts: c.acts, Then: func(s *brokertest.Server, w http.ResponseWriter, r *http.Request) {
				kill()
				brokertest.Drop(s, w, r)
			}})
			order := v.order("BUY", 2)
			if id := post(t, process.URL, w.Agent.Key, "place_order", order); c.action == "cancel" {
				post(t, process.URL, w.Agent.Key, "cancel_order", args{"order_id": id})
			} else if c.action == "" {
				kill()
			}

			w.Restart(t, 3*time.Minute)
			id := v.call("place_order", order).Text("order_id")
			if c.want == "filled" {
				v.Do(func(s *brokertest.State) { s.Fill(s.Last(), money.Int(2), money.Int(100)) })
			}
			v.until(id, "status", c.want)
			expect(t, v.call("get_order_book", nil), "orders.1", nil)
			v.agrees(map[bool]int{true: 0, false: 1}[c.want == "rejected"], map[bool]string{true: "2", false: "0"}[c.want == "filled"])
		})
	}
}

func TestKillingAProcessAmongPaperOrdersLosesNoneThatWasAnswered(t *testing.T) {
	t.Parallel()
	w := tradingtest.New(t)
	w.PassTo(time.Now())
	w.Market.SetQuote("AAA", tradingtest.Quote{Last: 1})
	account, answered := w.Account(t, args{}), 0
	var orders []args
	for round := range 5 {
		process := w.Spawn(t)
		for n := 0; ; n++ {
			if n == 5 {
				time.AfterFunc(time.Duration(round)*370*time.Microsecond, func() { _ = process.Process.Kill() })
			}
			if orders = append(orders, tradingtest.Order(account, "BUY", 1, "AAA")); post(t, process.URL, w.Agent.Key, "place_order", orders[len(orders)-1]) == "" {
				break
			}
			answered++
		}
	}
	if fills := len(w.Trades(t, account, true)); fills < answered {
		t.Errorf("%d orders were answered, and %d are filled", answered, fills)
	}
	for _, order := range orders {
		w.Agent.Call(t, "place_order", order)
	}
	expect(t, w.Agent.Call(t, "get_position_book", args{"account_id": account}), "positions.0.quantity", money.Int(int64(len(orders))))
	w.CheckBooks(t, account)
}

// post calls a process that may die, and returns the order's id if it answered.
func post(t *testing.T, url, key, verb string, a args) string {
	body, _ := json.Marshal(a)
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, url+"/v1/public/"+verb, bytes.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	request.Header = http.Header{"X-Api-Key": {key}, "Content-Type": {"application/json"}}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return ""
	}
	defer response.Body.Close()
	body, _ = io.ReadAll(response.Body)
	return apptest.Reply{Body: body}.Text("order_id")
}
