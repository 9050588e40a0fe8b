package drills

import (
	"net/http"
	"testing"
	"time"

	"assay/internal/apptest"
	"assay/internal/trading/broker/brokertest"
	"assay/internal/trading/tradingtest"
)

func TestALiveAccountKeepsToItsDefaultLimits(t *testing.T) {
	t.Parallel()
	o := newOrdeal(t, apptest.NewEnv(t, ""))
	_, url := serverProcess(t, o.env, "all", &o.log)
	admin := &apptest.Client{URL: url, Key: adminKey, Surface: "rest"}
	admin.Call(t, "session_context", nil)
	keyID := admin.Do(t, http.MethodGet, "/v1/audit/events", nil).Text("events.0.caller_key_id")
	// buyer opens an account at a broker whose quotes are so old.
	buyer := func(age time.Duration) func(quantity float64, more ...any) apptest.Reply {
		broker := brokertest.Open("alpaca", func() time.Time { return time.Now().Add(-age) })
		t.Cleanup(broker.Close)
		account := admin.Call(t, "create_account", args{
			"name": "late-by-" + age.String(), "broker": "alpaca", "url": broker.URL, "grant": keyID,
			"credentials": args{"api_key": brokertest.Key, "api_secret": brokertest.Secret}, "limits": args{"max_order_value": 1000, "max_daily_loss": 500},
		}).Text("account_id")
		return func(quantity float64, more ...any) apptest.Reply {
			return admin.Try(t, "place_order", tradingtest.Order(account, "BUY", quantity, "BTC/USD", append(more, "exchange", brokertest.Bitcoin.Exchange)...))
		}
	}
	fresh, stale := buyer(time.Minute), buyer(125*time.Second)
	tradingtest.Expect(t, stale(1), "detail.guard", "max_quote_age_s", "detail.limit", "120")
	tradingtest.Expect(t, fresh(11), "detail.guard", "max_order_value", "detail.limit", "1000")
	tradingtest.Expect(t, fresh(1, "price_type", "LIMIT", "price", 106), "detail.guard", "price_collar", "detail.limit", "0.05")
	tradingtest.Expect(t, fresh(1, "price_type", "LIMIT", "price", 104), "status", "held")
}
