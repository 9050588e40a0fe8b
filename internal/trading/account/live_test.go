package account_test

import (
	"bytes"
	"encoding/base64"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"assay/internal/platform/access"
	"assay/internal/platform/identity"
	"assay/internal/platform/verb"
	"assay/internal/trading/broker/brokertest"
	"assay/internal/trading/tradingtest"
)

type args = tradingtest.Args

var expect = tradingtest.Expect

// standIn starts Alpaca's stand-in, and returns the least that makes an account at it.
func standIn(t *testing.T, w *tradingtest.World) (*brokertest.Server, args) {
	s := brokertest.Open("alpaca", w.Now)
	t.Cleanup(s.Close)
	return s, args{
		"name": "main", "broker": "alpaca", "url": s.URL, "limits": args{"max_order_value": 2000, "max_daily_loss": 500},
		"credentials": args{"api_key": brokertest.Key, "api_secret": brokertest.Secret},
	}
}

func TestGoingLiveTakesLimitsAGrantAndAPersonWithACode(t *testing.T) {
	tradingtest.EachDatabase(t, func(t *testing.T, w *tradingtest.World) {
		alpaca, describe := standIn(t, w)
		if refusal := w.Admin.Refused(t, "create_account", args{"name": "main", "broker": "alpaca"}, 422, "invalid_arguments"); !strings.Contains(refusal.Message, "max_order_value") {
			t.Errorf("the refusal is %s", refusal.Message)
		}
		expect(t, w.Admin.Call(t, "create_account", describe), "mode", "live", "sandbox", true, "limits.approval_threshold", "0")
		w.Admin.Refused(t, "configure_account", args{"account_id": "main", "reset_limits": []string{"max_daily_loss"}}, 422, "invalid_arguments")
		w.Agent.Refused(t, "place_order", tradingtest.Order("main", "BUY", 1, "AAPL"), 404, "not_found")

		approve := func(id string) args { return args{"approval_id": id, "decision": "approve"} }
		onlyAPerson := func(id string) {
			t.Helper()
			w.Admin.Refused(t, "decide_approval", approve(id), 403, "approval_needs_person")
			stale := tradingtest.Person()
			stale.FreshCode = false
			if reply := w.CallAs(t, stale, "decide_approval", approve(id)); reply.Refusal(t).Type != "code_required" {
				t.Errorf("without a code: %s", reply.Body)
			}
			w.Approve(t, id)
		}
		asked := w.Agent.Call(t, "analyzer_toggle", args{"mode": false})
		expect(t, w.Agent.Call(t, "analyzer_status", nil), "mode", "paper")
		onlyAPerson(asked.Text("approval_id"))
		expect(t, w.As(t, "local").Call(t, "analyzer_status", nil), "mode", "paper")

		held := w.Agent.Call(t, "place_order", tradingtest.Order("", "BUY", 5, "AAPL"))
		if expect(t, held, "status", "held", "mode", "live"); alpaca.Count() != 0 {
			t.Fatal("a held order reached the broker")
		}
		onlyAPerson(held.Text("approval_id"))
		w.Work(t, "it is filled", func() bool { return w.Agent.Call(t, "get_order_book", nil).Text("orders.0.status") == "filled" })
		expect(t, w.Agent.Call(t, "place_order", tradingtest.Order("", "SELL", 2, "AAPL")), "approval_id", nil)

		held = w.Agent.Call(t, "place_order", tradingtest.Order("", "BUY", 6, "AAPL"))
		w.Admin.Call(t, "configure_account", args{"account_id": "main", "revoke": w.Agent.KeyID})
		expect(t, w.Admin.Call(t, "get_order_status", args{"order_id": held.Text("order_id")}), "status", "cancelled")
		w.Agent.Refused(t, "get_funds", args{"account_id": "main"}, 404, "not_found")
		if reply := w.CallAs(t, tradingtest.Person(), "decide_approval", approve(held.Text("approval_id"))); reply.Status == http.StatusOK || alpaca.Count() != 2 {
			t.Errorf("after the grant ended, the broker has %d orders: %s", alpaca.Count(), reply.Body)
		}
		expect(t, w.Agent.Call(t, "analyzer_toggle", args{"mode": true}), "mode", "paper", "approval_id", nil)

		// A request that was waiting must not give a revoked grant back.
		asked = w.Agent.Call(t, "analyzer_toggle", args{"mode": false})
		w.Admin.Call(t, "configure_account", args{"account_id": "main", "revoke": w.Agent.KeyID})
		expect(t, w.Admin.Call(t, "get_approval", args{"approval_id": asked.Text("approval_id")}), "state", "expired")
	})
}

func TestALiveOrderRepeatedUnderANewKeyIsHeld(t *testing.T) {
	t.Parallel()
	w := tradingtest.New(t)
	b := w.Live(t, "alpaca", nil)
	for _, step := range []struct {
		after time.Duration
		held  bool
	}{{0, false}, {time.Minute, true}, {3 * time.Minute, false}} {
		w.Pass(step.after)
		if reply := w.Agent.Call(t, "place_order", tradingtest.Order(b.Account, "BUY", 1, "AAPL")); (reply.Text("status") == "held") != step.held {
			t.Errorf("after %s: %s", step.after, reply.Body)
		}
	}
}

func TestABrokersSecretsAreNeverStoredShownOrLogged(t *testing.T) {
	t.Parallel()
	w := tradingtest.New(t, "ASSAY_LOG_LEVEL", "debug")
	var seen []byte
	for _, vendor := range []string{"alpaca", "kite", "openalgo"} {
		b := w.Live(t, vendor, nil)
		w.Agent.Call(t, "place_order", tradingtest.Order(b.Account, "BUY", 1, b.Share.Symbol))
		// A failure to connect is described by its address, which for a host's instruments has the key.
		b.Close()
		w.Pass(time.Hour)
		for _, name := range []string{"reconcile_account", "get_index_symbols", "get_funds"} {
			seen = append(seen, w.Admin.Try(t, name, args{"account_id": b.Account}).Body...)
		}
	}
	seen = append(append(seen, w.Admin.Call(t, "list_accounts", nil).Body...), w.Log.String()...)
	w.Stop()
	files, err := filepath.Glob(filepath.Join(w.Env["ASSAY_DATA_DIR"], "*.db*"))
	if err != nil || len(files) == 0 {
		t.Fatalf("no database: %v", err)
	}
	for _, file := range files {
		stored, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		seen = append(seen, stored...)
	}
	// Kite's key is public: the person who signs in carries it to Kite in their browser.
	seen = bytes.ReplaceAll(seen, []byte("/connect/login?api_key="+brokertest.Key), nil)
	for _, secret := range []string{brokertest.Key, brokertest.Secret, brokertest.RequestToken} {
		if at := bytes.Index(seen, []byte(secret)); at >= 0 {
			t.Errorf("%s is in %q", secret, seen[max(at-200, 0):min(at+100, len(seen))])
		}
	}
}

func TestABrokerIsReachedThroughItsProxy(t *testing.T) {
	t.Parallel()
	w := tradingtest.New(t)
	alpaca, describe := standIn(t, w)
	var relayed atomic.Int64
	proxy := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		if r.In.Header.Get("Proxy-Authorization") == "Basic "+base64.StdEncoding.EncodeToString([]byte("ada:pass word")) {
			relayed.Add(1)
		}
	}})
	defer proxy.Close()
	credentials := describe["credentials"].(args)
	credentials["proxy"], credentials["proxy_password"] = strings.Replace(proxy.URL, "//", "//ada@", 1), "pass word"
	w.Admin.Call(t, "create_account", describe)
	expect(t, w.Admin.Call(t, "get_quote", args{"account_id": "main", "symbol": "AAPL"}), "ltp", "100")
	if w.Stop(); len(alpaca.Requests("")) > int(relayed.Load()) {
		t.Errorf("the proxy carried %d of %d requests", relayed.Load(), len(alpaca.Requests("")))
	}
}

func TestATenantsHostInsideTheNetworkMustBeListed(t *testing.T) {
	t.Parallel()
	w := tradingtest.New(t)
	alpaca, describe := standIn(t, w)
	tenant := w.WithKey(t, identity.Key{Org: "acme", Role: access.Admin}).Over(verb.REST)
	tenant.Call(t, "create_account", describe)
	quote := args{"account_id": "main", "symbol": "AAPL"}
	if reply := tenant.Try(t, "get_quote", quote); reply.Status == http.StatusOK || len(alpaca.Requests("")) > 0 {
		t.Fatalf("the stand-in was reached: %s", reply.Body)
	}
	address, _ := url.Parse(alpaca.URL)
	w.Stop()
	w.Env["ASSAY_BROKER_HOSTS"] = address.Host
	w.Restart(t, time.Minute)
	tenant.URL = w.URL
	expect(t, tenant.Call(t, "get_quote", quote), "ltp", "100")
}
