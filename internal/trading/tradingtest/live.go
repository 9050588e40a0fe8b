package tradingtest

import (
	"maps"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"assay/internal/trading/broker"
	"assay/internal/trading/broker/brokertest"
)

// Broker is a live account at a vendor's stand-in.
type Broker struct {
	*brokertest.Server
	Account string
	// Share is an instrument that the vendor lists, at 100.
	Share broker.Key
	// Paced leaves the vendor's rates in force. Otherwise they are forgotten at each request, so that a test does not wait for them.
	Paced atomic.Bool
}

// Live opens an account at a vendor's stand-in, in its market's hours, and grants it to the agent. Unless
// the limits say otherwise, they are wide and no order needs approval.
func (w *World) Live(t testing.TB, vendor string, limits Args) *Broker {
	t.Helper()
	b := &Broker{Server: brokertest.Open(vendor, w.Now), Share: brokertest.Apple}
	t.Cleanup(b.Close)
	b.Watch(func(r *http.Request, _ []byte) {
		if !b.Paced.Load() {
			// While the server is stopped this fails, and a request may wait.
			_, _ = w.db.Load().Exec(r.Context(), `DELETE FROM provider_turns`)
		}
	})
	if vendor != "alpaca" {
		b.Share = brokertest.Infosys
		w.PassTo(broker.Hours("NSE").Next(w.Now()).Open.Add(time.Hour))
	}
	all := Args{"max_order_value": 1e6, "max_daily_loss": 1e5, "approval_threshold": 1e7}
	maps.Copy(all, limits)
	b.Account = w.Account(t, Args{
		"broker": vendor, "url": b.URL, "limits": all, "grant": w.Agent.KeyID, "credentials": Args{"api_key": brokertest.Key, "api_secret": brokertest.Secret},
	})
	if vendor == "kite" {
		w.Admin.Call(t, "broker_login", Args{"account_id": b.Account, "token": "https://example.com/?status=success&request_token=" + brokertest.RequestToken})
	}
	return b
}
