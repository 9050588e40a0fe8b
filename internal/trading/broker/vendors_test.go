package broker_test

import (
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"assay/internal/trading/broker"
	"assay/internal/trading/broker/brokertest"
	"assay/internal/trading/money"
)

func TestAnOrderThatArrivesAfterItWasGivenUpIsTakenBack(t *testing.T) {
	t.Parallel()
	for _, vendor := range []string{"alpaca", "kite"} {
		v := live(t, vendor)
		v.Inject(brokertest.Fault{Action: "place", Then: brokertest.Drop})
		id := v.place("BUY", 2)
		v.Pass(3 * time.Minute)
		v.until(id, "status", "rejected")
		late := broker.Order{ID: id, Instrument: v.Listed[0], Product: broker.Delivery, Side: broker.Buy, Terms: broker.Terms{Type: broker.Market, Quantity: money.Int(2)}}
		if vendor == "kite" {
			late.ID = id[len(id)-20:]
		}
		v.Do(func(s *brokertest.State) { s.Accept(late, v.Now()) })
		expect(t, v.reconcile(), "incidents.0.kind", "late_order", "incidents.0.subject", id, "incidents.1", nil)
		v.until(id, "status", "filled")
	}
}

func TestARefusalThatKiteAlsoListsIsNoIncident(t *testing.T) {
	t.Parallel()
	v := live(t, "kite")
	v.Do(func(s *brokertest.State) { s.Reject = func(*brokertest.Order) bool { return true } })
	v.Inject(brokertest.Fault{Action: "place", Acts: true, Then: brokertest.Status(http.StatusBadRequest)})
	id := v.place("BUY", 2)
	v.agrees(1, "0")
	expect(t, v.until(id, "status", "rejected"), "message", "Kite refused: Bad Request")
}

func TestAStopThatTheBrokerRestatesWithALimitCanBeMoved(t *testing.T) {
	eachVendor(t, func(t *testing.T, v *venue) {
		v.until(v.place("BUY", 2), "status", "filled")
		id := v.place("SELL", 2, "price_type", "SL-M", "trigger_price", 90)
		expect(t, v.call("modify_order", args{"order_id": id, "trigger_price": 95}), "status", "new", "price_type", "SL-M", "trigger_price", "95")
	})
}

func TestAnOrderThatIsPartlyFilledIsNotModified(t *testing.T) {
	eachVendor(t, func(t *testing.T, v *venue) {
		id := v.place("BUY", 5, "price_type", "LIMIT", "price", 99)
		v.Do(func(s *brokertest.State) { s.Fill(s.Last(), money.Int(2), money.Int(99)) })
		v.Agent.Try(t, "modify_order", args{"order_id": id, "price": 98})
		if expect(t, v.until(id, "status", "partially_filled"), "price", "99"); len(v.Requests("modify")) > 0 {
			t.Error("the change was sent")
		}
	})
}

func TestAnOrderThatAlpacaReplacesByItselfIsNoOutsideOrder(t *testing.T) {
	t.Parallel()
	v := live(t, "alpaca")
	id := v.place("BUY", 2, "price_type", "LIMIT", "price", 99)
	for _, price := range []int64{98, 97} {
		v.Do(func(s *brokertest.State) {
			adjusted := s.Last().Order
			adjusted.ID, adjusted.Price = "", money.Int(price)
			s.Replace(s.Last(), adjusted, v.Now())
		})
		v.agrees(1, "0")
	}
	v.SetPrice(v.Share, 96)
	v.until(id, "status", "filled")
	v.agrees(1, "2")
}

func TestAReplacementThatAlpacaHasYetToMakeChangesNothing(t *testing.T) {
	t.Parallel()
	s := withSamples(t, "alpaca", func(r *http.Request) []byte {
		if r.URL.Query().Get("status") != "open" {
			return []byte("[]")
		}
		return []byte(`[{"id":"b","client_order_id":"ord_1-rx","symbol":"AAPL","status":"pending_new","qty":"1","replaces":"a"},
			{"id":"a","client_order_id":"ord_1","symbol":"AAPL","status":"pending_replace","qty":"5"}]`)
	})
	s.reads(s.Orders(t.Context(), nil, true))("0.id", "ord_1", "0.quantity", "5", "1", nil)
}

func TestKitesHoldingsCountWhatIsUnsettledSoldOrPledged(t *testing.T) {
	t.Parallel()
	s := withSamples(t, "kite", func(r *http.Request) []byte {
		switch r.URL.Path {
		case "/portfolio/holdings":
			return []byte(`{"data":[
				{"tradingsymbol":"A","exchange":"NSE","quantity":15,"t1_quantity":15,"realised_quantity":30,"opening_quantity":30},
				{"tradingsymbol":"B","exchange":"NSE","quantity":10,"t1_quantity":40,"used_quantity":50,"opening_quantity":100},
				{"tradingsymbol":"C","exchange":"NSE","quantity":0,"collateral_quantity":7,"opening_quantity":0}]}`)
		case "/portfolio/positions":
			return []byte(`{"data":{"net":[{"tradingsymbol":"D","exchange":"NSE","product":"MTF","quantity":-9}]}}`)
		}
		return []byte("instrument_token,tradingsymbol,name,expiry,strike,tick_size,lot_size,instrument_type,segment,exchange\n")
	})
	s.reads(s.Positions(t.Context()))("0.Quantity", "30", "1.Quantity", "100", "2.Quantity", "7", "3", nil)
}

func TestKitesOtherEndingsEndAnOrder(t *testing.T) {
	t.Parallel()
	for status, want := range map[string]string{"CANCELLED AMO": "cancelled", "CANCEL PENDING": "new"} {
		s := withSamples(t, "kite", func(*http.Request) []byte { return []byte(`{"data":[{"order_id":"1","status":"` + status + `"}]}`) })
		s.reads(s.Orders(t.Context(), nil, true))("0.Status", want)
	}
}

func TestAnImportBeginsOnItsFirstDay(t *testing.T) {
	eachVendor(t, func(t *testing.T, v *venue) {
		v.call("import_broker_bars", args{"symbol": v.Share.Symbol, "start": "2030-03-04"})
		expect(t, v.call("get_historical_data", args{"symbol": v.Share.Symbol, "source": "db"}), "bars.0.date", "2030-03-04")
	})
}

func TestSellingAHoldingLeavesEquityAsItWas(t *testing.T) {
	eachVendor(t, func(t *testing.T, v *venue) {
		v.until(v.place("BUY", 5000), "status", "filled")
		v.Pass(24 * time.Hour)
		v.until(v.place("SELL", 4000), "status", "filled")
		v.agrees(2, "1000")
		expect(t, v.call("get_funds", nil), "equity", "999550")
	})
}

func TestGainsOnDaysWhenNoServerRanDoNotHideTheDaysLoss(t *testing.T) {
	eachVendor(t, func(t *testing.T, v *venue) {
		v.Admin.Call(t, "configure_account", args{"account_id": v.Broker.Account, "limits": args{"max_daily_loss": 400}})
		v.until(v.place("BUY", 100), "status", "filled")
		v.reconcile()
		v.Stop()
		v.Do(func(s *brokertest.State) { s.Closes[v.Share] = money.Int(120) })
		for _, i := range v.Listed[:2] {
			v.SetPrice(i.Key, 115)
		}
		v.Restart(t, 7*24*time.Hour)
		v.reconcile()
		expect(t, v.Agent.Try(t, "place_order", v.order("BUY", 1)), "detail.guard", "max_daily_loss", "detail.value", "500")
	})
}

func TestNoQuoteFromAHostIsFreshOnItsHoliday(t *testing.T) {
	t.Parallel()
	v := live(t, "openalgo")
	v.PassTo(time.Date(2030, time.August, 15, 6, 0, 0, 0, time.UTC))
	expect(t, v.call("get_quote", args{"symbol": v.Share.Symbol}), "stale", true, "time", "2030-08-14T10:00:00Z")
	refusal := v.Agent.Try(t, "place_order", v.order("BUY", 1))
	if expect(t, refusal, "detail.guard", "max_quote_age_s"); !strings.Contains(refusal.Text("detail.message"), "holiday") {
		t.Errorf("the refusal does not say that it may be a holiday: %s", refusal.Body)
	}
	// A host takes no year before 2020, and Assay's own table does.
	expect(t, v.call("check_holiday", args{"date": "2019-03-04"}), "is_holiday", true)
}

func TestAYearWithoutAListOfHolidaysIsNotSaidToHaveNone(t *testing.T) {
	t.Parallel()
	v := live(t, "kite")
	on := args{"account_id": v.Broker.Account}
	v.Agent.Refused(t, "get_holidays", on, 422, "holidays_unknown")
	v.Agent.Refused(t, "check_holiday", with(on, "date", "2030-03-07"), 422, "holidays_unknown")
	expect(t, v.call("check_holiday", args{"date": "2030-03-09"}), "is_holiday", true)
	expect(t, v.call("get_timings", nil), "timings.0.exchange", "NSE", "timings.0.holidays_unknown", true)
}

func TestAHostThatNamesNoSymbolIsNotBelieved(t *testing.T) {
	t.Parallel()
	v := live(t, "openalgo")
	v.reconcile()
	for range 3 {
		v.Inject(brokertest.Fault{Action: "/api/v1/positionbook", Then: func(_ *brokertest.Server, w http.ResponseWriter, _ *http.Request) {
			_, _ = io.WriteString(w, `{"status":"success","data":[{"symbol":null,"exchange":"NFO","product":"NRML","quantity":25}]}`)
		}})
	}
	v.Admin.Refused(t, "reconcile_account", args{"account_id": v.Broker.Account}, 503, "broker_reply_unreadable")
}
