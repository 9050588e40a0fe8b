package broker_test

import (
	"context"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"assay/internal/apptest"
	"assay/internal/platform/store"
	"assay/internal/trading/broker"
	"assay/internal/trading/broker/brokertest"
	"assay/internal/trading/ledger"
	"assay/internal/trading/money"
)

type answer = func(*brokertest.Server, http.ResponseWriter, *http.Request)

// identify does what a person must where the broker cannot say which order is ours.
func (v *venue) identify(id string, how args) {
	v.t.Helper()
	if v.vendor != "openalgo" {
		return
	}
	v.reconcile()
	expect(v.t, v.call("get_order_status", args{"order_id": id}), "status", "unknown")
	var found struct{ Incidents []args }
	v.call("list_incidents", nil).Into(v.t, &found)
	for _, incident := range found.Incidents {
		if incident["subject"] == id {
			how["incident_id"] = incident["incident_id"]
		}
	}
	v.Admin.Call(v.t, "resolve_incident", how)
}

func (v *venue) lastAtBroker() (id string) {
	v.Do(func(s *brokertest.State) { id = s.Last().BrokerID })
	return id
}

func TestAnOrderWhoseAnswerIsLostIsFoundAndNeverSentAgain(t *testing.T) {
	eachVendor(t, func(t *testing.T, v *venue) {
		for i, then := range []answer{brokertest.Drop, brokertest.Status(408), brokertest.Status(500), brokertest.Status(504), brokertest.Garble} {
			v.Inject(brokertest.Fault{Action: "place", Acts: true, Then: then})
			order := v.order("BUY", i+1)
			id := v.call("place_order", order).Text("order_id")
			expect(t, v.call("place_order", order), "order_id", id)
			v.identify(id, args{"broker_order_id": v.lastAtBroker()})
			expect(t, v.until(id, "status", "filled"), "average_price", "100.05")
		}
		if v.agrees(5, "15"); len(v.Requests("place")) != 5 {
			t.Errorf("%d orders were sent", len(v.Requests("place")))
		}
	})
}

func TestGivingUpOnAnAnswerIsNoRefusal(t *testing.T) {
	eachVendor(t, func(t *testing.T, v *venue) {
		a, err := ledger.Get(t.Context(), v.Desk().DB, v.Broker.Account)
		if err != nil {
			t.Fatal(err)
		}
		line, err := v.Desk().Line(t.Context(), a)
		if err != nil {
			t.Fatal(err)
		}
		// The time runs out once the broker has the order, however long that takes.
		ctx, expire := context.WithCancelCause(t.Context())
		v.Inject(brokertest.Fault{Action: "place", Acts: true, Then: func(_ *brokertest.Server, _ http.ResponseWriter, r *http.Request) {
			expire(context.DeadlineExceeded)
			<-r.Context().Done()
		}})
		o := broker.Order{ID: store.NewID("ord", v.Now()), Instrument: v.Listed[0], Product: broker.Delivery, Side: broker.Buy, Terms: broker.Terms{Type: broker.Market, Quantity: money.One}}
		o.Instrument.Spelling = v.Share.Symbol
		if _, err := line.Broker.Place(ctx, o); err == nil || broker.Refused(err) || len(v.Requests("place")) != 1 || v.Count() != 1 {
			t.Errorf("after %d requests the broker has %d orders, and the error is %v", len(v.Requests("place")), v.Count(), err)
		}
	})
}

func TestAnOrderThatNeverArrivedCountsAgainstTheLimitsUntilThatIsKnown(t *testing.T) {
	eachVendor(t, func(t *testing.T, v *venue) {
		v.Admin.Call(t, "configure_account", args{"account_id": v.Broker.Account, "limits": args{"max_position_value": 1500}})
		v.Inject(brokertest.Fault{Action: "place", Then: brokertest.Status(502)})
		lost := v.call("place_order", v.order("BUY", 10))
		expect(t, lost, "status", "unknown")
		expect(t, v.Agent.Try(t, "place_order", v.order("BUY", 6)), "detail.guard", "max_position_value")
		v.Restart(t, 3*time.Minute)
		v.identify(lost.Text("order_id"), args{"not_working": true})
		v.until(lost.Text("order_id"), "status", map[bool]string{true: "cancelled", false: "rejected"}[v.vendor == "openalgo"])
		v.until(v.place("BUY", 6), "status", "filled")
		if v.agrees(1, "6"); len(v.Requests("place")) != 2 {
			t.Errorf("%d orders were sent", len(v.Requests("place")))
		}
	})
}

func TestARefusalIsFinalAndSaysWhy(t *testing.T) {
	eachVendor(t, func(t *testing.T, v *venue) {
		for quantity, status := range []int{429, 400} {
			v.Inject(brokertest.Fault{Action: "place", Then: brokertest.Status(status)})
			reply := v.call("place_order", v.order("BUY", quantity+1))
			if expect(t, reply, "status", "rejected"); !strings.Contains(reply.Text("message"), http.StatusText(status)) {
				t.Errorf("the message is %q", reply.Text("message"))
			}
		}
		v.Do(func(s *brokertest.State) { s.Reject = func(*brokertest.Order) bool { return true } })
		v.until(v.place("BUY", 3), "status", "rejected")
		v.agrees(1, "0")
	})
}

func TestPartialFillsAreWeighedAndAFillDuringACancelIsKept(t *testing.T) {
	eachVendor(t, func(t *testing.T, v *venue) {
		v.Do(slow)
		id := v.place("BUY", 10)
		for _, fill := range [][2]int64{{1, 100}, {3, 104}} {
			v.Do(func(s *brokertest.State) { s.Fill(s.Last(), money.Int(fill[0]), money.Int(fill[1])) })
			v.until(id, "status", "partially_filled")
		}
		expect(t, v.until(id, "filled_quantity", "4"), "average_price", "103")
		v.Do(func(s *brokertest.State) {
			s.OnCancel = func(s *brokertest.State, o *brokertest.Order) { s.Fill(o, money.Int(4), money.Int(101)) }
		})
		v.Inject(brokertest.Fault{Action: "cancel", Then: brokertest.Drop})
		expect(t, v.call("cancel_order", args{"order_id": id}), "status", "pending_cancel")
		expect(t, v.until(id, "status", "cancelled"), "filled_quantity", "8", "average_price", "102")

		// This one is filled whole before the cancel can act.
		id = v.place("BUY", 4)
		expect(t, v.call("cancel_order", args{"order_id": id}), "status", "filled")
		v.agrees(2, "12")
	})
}

func TestAChangeWhoseAnswerIsLostCountsAtItsLargerSize(t *testing.T) {
	eachVendor(t, func(t *testing.T, v *venue) {
		v.Admin.Call(t, "configure_account", args{"account_id": v.Broker.Account, "limits": args{"max_position_value": 1000}})
		id := v.place("BUY", 1, "price_type", "LIMIT", "price", 99)
		v.Inject(brokertest.Fault{Action: "modify", Then: brokertest.Drop})
		expect(t, v.call("modify_order", args{"order_id": id, "quantity": 9}), "status", "pending_replace")
		expect(t, v.Agent.Try(t, "place_order", v.order("BUY", 2)), "detail.guard", "max_position_value")
		v.Pass(3 * time.Minute)
		expect(t, v.until(id, "status", "new"), "quantity", "1")
		v.Inject(brokertest.Fault{Action: "modify", Acts: true, Then: brokertest.Status(503)})
		v.call("modify_order", args{"order_id": id, "quantity": 8})
		v.SetPrice(v.Share, 98)
		expect(t, v.until(id, "status", "filled"), "filled_quantity", "8")
		v.agrees(1, "8")
	})
}

func TestAnExpiredLoginFailsClosedAndNeverReadsAsFlat(t *testing.T) {
	eachVendor(t, func(t *testing.T, v *venue) {
		v.until(v.place("BUY", 3), "status", "filled")
		v.SignOut(true)
		v.Pass(5 * time.Minute)
		book := v.call("get_position_book", nil)
		if expect(t, book, "positions.0.quantity", "3"); !strings.Contains(book.Text("warning"), "refuses the account's credentials") {
			t.Errorf("the warning is %q", book.Text("warning"))
		}
		on := args{"account_id": v.Broker.Account, "symbol": v.Share.Symbol}
		v.Agent.Refused(t, "get_open_position", on, 503, "broker_unavailable")
		expect(t, v.Agent.Try(t, "place_order", v.order("BUY", 1)), "detail.guard", "position_data")
		expect(t, v.Agent.Try(t, "place_smart_order", v.order("BUY", 1, "position_size", 3)), "detail.guard", "position_data")
		expect(t, v.call("place_order", v.order("SELL", 3)), "status", "rejected")
		if v.vendor == "kite" {
			v.Admin.Refused(t, "broker_login", args{"account_id": v.Broker.Account, "token": "stale"}, 503, "broker_login_required")
			v.Admin.Call(t, "broker_login", args{"account_id": v.Broker.Account, "token": brokertest.RequestToken})
		} else {
			v.SignOut(false)
		}
		v.until(v.call("close_all_positions", nil).Text("order_id"), "status", "filled")
		v.agrees(2, "0")
	})
}

func TestAnEmptySuccessIsNotAnEmptyAccount(t *testing.T) {
	eachVendor(t, func(t *testing.T, v *venue) {
		v.until(v.place("BUY", 3), "status", "filled")
		v.Pass(time.Minute)
		for _, path := range []string{"/v2/positions", "/portfolio/positions", "/api/v1/positionbook"} {
			for range 3 {
				v.Inject(brokertest.Fault{Action: path, Then: func(_ *brokertest.Server, w http.ResponseWriter, _ *http.Request) {
					_, _ = io.WriteString(w, map[bool]string{true: "null", false: `{"status":"success","data":null}`}[v.vendor == "alpaca"])
				}})
			}
		}
		v.Admin.Refused(t, "reconcile_account", args{"account_id": v.Broker.Account}, 503, "broker_reply_unreadable")
		expect(t, v.call("get_position_book", nil), "positions.0.quantity", "3")
	})
}

func TestReconciliationShowsWhatHappenedOutside(t *testing.T) {
	eachVendor(t, func(t *testing.T, v *venue) {
		v.until(v.place("BUY", 5), "status", "filled")
		v.Pass(24 * time.Hour)
		v.until(v.place("SELL", 1), "status", "filled")
		v.agrees(2, "4")

		v.Do(func(s *brokertest.State) {
			outside := s.Last().Order
			outside.ID, outside.Quantity = "", money.Int(3)
			s.Accept(outside, v.Now())
		})
		// A server that starts reconciles unasked.
		v.Restart(t, time.Minute)
		v.Work(t, "the outside order is found", func() bool { return v.Agent.Call(t, "list_incidents", nil).Len("incidents") == 2 })
		found := v.reconcile()
		if expect(t, found, "incidents.2", nil); !strings.Contains(string(found.Body), "outside_order") || !strings.Contains(string(found.Body), "holds 1 of "+v.Share.Symbol) {
			t.Errorf("the incidents are %s", found.Body)
		}
		for _, at := range []string{"0", "1"} {
			v.Admin.Call(t, "resolve_incident", args{"incident_id": found.Text("incidents." + at + ".incident_id"), "note": "That was me."})
		}
		v.agrees(3, "1")

		v.Do(slow)
		id := v.place("BUY", 2)
		v.Do(func(s *brokertest.State) { s.Fill(s.Last(), money.Int(3), money.Int(100)) })
		v.until(id, "filled_quantity", "3")
		expect(t, v.reconcile(), "incidents.0.kind", "overfill", "incidents.1", nil)
	})
}

func TestAnOrderFromABookThatHasBeenClearedIsPutBeforeAPerson(t *testing.T) {
	t.Parallel()
	v := live(t, "kite")
	v.Do(slow)
	id := v.place("BUY", 2)
	v.Restart(t, 24*time.Hour)
	v.until(id, "status", "unknown")
	expect(t, v.reconcile(), "incidents.0.kind", "unknown_order")
	v.Admin.Refused(t, "resolve_incident", args{"incident_id": v.reconcile().Text("incidents.0.incident_id"), "broker_order_id": "7"}, 409, "order_differs")
}

func TestWhatOnlyLooksLikeARefusalOrASuccessIsUnknown(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		vendor, body, want string
		status             int
	}{
		{"kite", `{"status":"error","error_type":"NetworkException","message":"Order request timed out."}`, "unknown", 400},
		{"openalgo", `{"status":"error","message":"Order request timed out."}`, "unknown", 400},
		{"openalgo", `{"status":"success","mode":"semi_auto","pending_order_id":12}`, "unknown", 200},
		{"openalgo", `{"status":"success","orderid":null}`, "unknown", 200},
		{"openalgo", `{"status":"success","mode":"analyze","orderid":"1"}`, "rejected", 200},
		{"alpaca", `{"code":40010001,"message":"client_order_id must be unique"}`, "unknown", 422},
		{"alpaca", `{"code":40310000,"message":"insufficient buying power for ` + brokertest.Key + `"}`, "rejected", 403},
	} {
		v := live(t, c.vendor)
		v.Inject(brokertest.Fault{Action: "place", Then: func(_ *brokertest.Server, w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(c.status)
			_, _ = io.WriteString(w, c.body)
		}})
		if reply := v.call("place_order", v.order("BUY", 1)); reply.Text("status") != c.want || strings.Contains(string(reply.Body), brokertest.Key) {
			t.Errorf("%s: %s", c.body, reply.Body)
		}
	}
}

func TestEachBrokersRateIsKeptUnderABurst(t *testing.T) {
	eachVendor(t, func(t *testing.T, v *venue) {
		v.call("get_quote", args{"symbol": v.Share.Symbol})
		v.reconcile()
		v.Pass(time.Minute)
		v.Paced.Store(true)
		other, burst, sent := *v.Agent, 16, len(v.Requests(""))
		other.URL = v.Another(t, v.Env).URL
		var all sync.WaitGroup
		began := time.Now()
		for i := range burst {
			all.Go(func() { []*apptest.Client{v.Agent, &other}[i%2].Call(t, "place_order", v.order("BUY", i+1)) })
		}
		all.Wait()
		// A busy machine can only delay requests, so the earliest that each may arrive is what is checked.
		free, gap := 0, time.Second/10
		if v.vendor == "alpaca" {
			free, gap = 10, time.Minute/200
		}
		for n, request := range v.Requests("place") {
			if earliest := time.Duration(n-free) * gap; request.At.Sub(began) < earliest {
				t.Errorf("order %d arrived after %s, before %s", n, request.At.Sub(began), earliest)
			}
		}
		if v.Count() != burst {
			t.Errorf("%d of %d orders arrived, in %d requests", v.Count(), burst, len(v.Requests(""))-sent)
		}
	})
}

func TestARepeatedKeyGetsTheReplyThatHasTheBrokersAnswer(t *testing.T) {
	eachVendor(t, func(t *testing.T, v *venue) {
		order := v.order("BUY", 1, "price_type", "LIMIT", "price", 99)
		first := v.call("place_order", order)
		if expect(t, first, "status", "new"); first.Text("broker_order_id") == "" {
			t.Errorf("the reply has no id of the broker's: %s", first.Body)
		}
		expect(t, v.call("place_order", order), "status", "new", "broker_order_id", first.Text("broker_order_id"))
	})
}

func TestAChangeThatChangesNothingIsNotSent(t *testing.T) {
	t.Parallel()
	v := live(t, "kite")
	id := v.place("BUY", 2, "price_type", "LIMIT", "price", 99)
	if expect(t, v.call("modify_order", args{"order_id": id, "quantity": 2}), "status", "new"); len(v.Requests("modify")) > 0 {
		t.Error("it was sent, and could arrive after a later change and undo that")
	}
}

func TestAnAnswerFromBeforeAChangeDoesNotConfirmIt(t *testing.T) {
	t.Parallel()
	v := live(t, "kite")
	id := v.place("BUY", 1, "price_type", "LIMIT", "price", 99)
	// One answer is slow. Meanwhile the order is raised, and the request to lower it again is lost.
	changed := make(chan struct{})
	v.Inject(brokertest.Fault{Action: "/orders", Then: func(_ *brokertest.Server, w http.ResponseWriter, _ *http.Request) {
		defer close(changed)
		v.call("modify_order", args{"order_id": id, "quantity": 9})
		v.Inject(brokertest.Fault{Action: "modify", Then: brokertest.Drop})
		v.call("modify_order", args{"order_id": id, "quantity": 1})
		_, _ = io.WriteString(w, `{"data":[{"order_id":"`+v.lastAtBroker()+`","status":"OPEN","order_type":"LIMIT","quantity":1,"price":99}]}`)
	}})
	v.call("get_order_status", args{"order_id": id})
	<-changed
	expect(t, v.call("get_order_status", args{"order_id": id}), "status", "pending_replace", "quantity", "9")
}
