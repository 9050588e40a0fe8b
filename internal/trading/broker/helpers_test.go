package broker_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"sync"
	"testing"
	"time"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"

	"assay/internal/apptest"
	"assay/internal/testenv"
	"assay/internal/trading/broker/brokertest"
	"assay/internal/trading/tradingtest"
)

type args = tradingtest.Args

var (
	expect  = tradingtest.Expect
	vendors = []string{"alpaca", "kite", "openalgo"}
)

// venue is an account under test.
type venue struct {
	*tradingtest.World
	*tradingtest.Broker
	t      *testing.T
	vendor string
	// pause lets a moment pass at the broker.
	pause func()
}

func live(t *testing.T, vendor string) *venue {
	w := tradingtest.New(t)
	v := &venue{World: w, Broker: w.Live(t, vendor, nil), t: t, vendor: vendor, pause: func() { w.Pass(2 * time.Second) }}
	if vendor == "alpaca" {
		v.checkAgainstAlpacasDocuments()
	}
	return v
}

// eachVendor runs a test on an account at each vendor's stand-in.
func eachVendor(t *testing.T, test func(t *testing.T, v *venue)) {
	t.Parallel()
	for _, vendor := range vendors {
		t.Run(vendor, func(t *testing.T) {
			t.Parallel()
			test(t, live(t, vendor))
		})
	}
}

func (v *venue) order(action string, quantity any, more ...any) args {
	return tradingtest.Order(v.Broker.Account, action, quantity, v.Share.Symbol, more...)
}

// call calls a verb on the account, a moment after the last.
func (v *venue) call(verb string, a args) apptest.Reply {
	v.t.Helper()
	if v.pause(); a == nil {
		a = args{}
	}
	a["account_id"] = v.Broker.Account
	return v.Agent.Call(v.t, verb, a)
}

func (v *venue) place(action string, quantity any, more ...any) (id string) {
	v.t.Helper()
	return v.call("place_order", v.order(action, quantity, more...)).Text("order_id")
}

// until waits until an order has a value, and returns it.
func (v *venue) until(id, path string, want any) (reply apptest.Reply) {
	v.t.Helper()
	for range 40 {
		if reply = v.call("get_order_status", args{"order_id": id}); fmt.Sprint(reply.Get(path)) == fmt.Sprint(want) {
			return reply
		}
	}
	v.t.Fatalf("%s never became %v: %s", path, want, reply.Body)
	return reply
}

func (v *venue) held() string {
	v.t.Helper()
	return v.call("get_open_position", args{"symbol": v.Share.Symbol}).Text("quantity")
}

// reconcile holds the account against its broker once nothing is in flight, and returns the open incidents.
func (v *venue) reconcile() apptest.Reply {
	v.t.Helper()
	for range 2 {
		v.Pass(10 * time.Second)
		v.Admin.Call(v.t, "reconcile_account", args{"account_id": v.Broker.Account})
	}
	return v.call("list_incidents", nil)
}

// agrees requires that the journal and the broker have the same position, and that nothing was found amiss.
func (v *venue) agrees(orders int, quantity string) {
	v.t.Helper()
	expect(v.t, v.reconcile(), "incidents", []any{})
	if got := v.held(); got != quantity || v.Count() != orders {
		v.t.Errorf("the position is %s after %d orders at the broker, want %s after %d", got, v.Count(), quantity, orders)
	}
	v.CheckBooks(v.t, v.Broker.Account)
}

var alpacasDocuments struct {
	sync.Once
	routes *http.ServeMux
	err    error
}

type routeKey struct{}

// checkAgainstAlpacasDocuments holds each later request against Alpaca's OpenAPI documents, where those are at hand.
func (v *venue) checkAgainstAlpacasDocuments() {
	v.t.Run("with its OpenAPI documents", func(sub *testing.T) {
		d, folder := &alpacasDocuments, testenv.Shared(sub, "data/brokers/alpaca")
		if d.Do(func() { d.routes, d.err = loadRoutes(folder+"/trading-api.json", folder+"/market-data-api.json") }); d.err != nil {
			sub.Fatal(d.err)
		}
		v.Watch(func(r *http.Request, body []byte) {
			if err := check(d.routes, r, body); err != nil {
				v.t.Errorf("%s %s %s: %v", r.Method, r.URL, body, err)
			}
		})
	})
}

func check(routes *http.ServeMux, r *http.Request, body []byte) error {
	err := errors.New("there is no such operation")
	r = r.Clone(context.WithValue(context.Background(), routeKey{}, &err))
	r.Body = io.NopCloser(bytes.NewReader(body))
	routes.ServeHTTP(httptest.NewRecorder(), r)
	return err
}

func loadRoutes(paths ...string) (*http.ServeMux, error) {
	mux := http.NewServeMux()
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		document, err := openapi3.NewLoader().LoadFromData(text)
		if err != nil {
			return nil, err
		}
		for _, pattern := range []string{
			"/v2/orders", "/v2/orders/{order_id}", "/v2/orders:by_client_order_id", "/v2/positions", "/v2/account", "/v2/assets", "/v2/assets/{symbol_or_asset_id}",
			"/v2/options/contracts", "/v2/stocks/snapshots", "/v2/stocks/bars", "/v1beta1/options/snapshots", "/v1beta1/options/bars",
			"/v1beta3/crypto/{loc}/snapshots", "/v1beta3/crypto/{loc}/bars", "/v1beta3/crypto/{loc}/latest/orderbooks",
		} {
			item := document.Paths.Value(pattern)
			if item == nil {
				continue
			}
			for method, operation := range item.Operations() {
				route := &routers.Route{Spec: document, Path: pattern, PathItem: item, Method: method, Operation: operation}
				mux.HandleFunc(method+" "+pattern, func(_ http.ResponseWriter, r *http.Request) {
					*r.Context().Value(routeKey{}).(*error) = validate(route, r)
				})
			}
		}
	}
	return mux, nil
}

// validate also refuses the parameters and members that a document does not name, which OpenAPI lets pass.
func validate(route *routers.Route, r *http.Request) error {
	input := &openapi3filter.RequestValidationInput{
		Request: r, Route: route, PathParams: map[string]string{},
		Options: &openapi3filter.Options{AuthenticationFunc: openapi3filter.NoopAuthenticationFunc, SkipSettingDefaults: true},
	}
	for _, name := range []string{"order_id", "symbol_or_asset_id", "loc"} {
		input.PathParams[name] = r.PathValue(name)
	}
	if err := openapi3filter.ValidateRequest(r.Context(), input); err != nil {
		return err
	}
	for name := range r.URL.Query() {
		if route.Operation.Parameters.GetByInAndName("query", name) == nil {
			return fmt.Errorf("there is no parameter %s", name)
		}
	}
	var members map[string]any
	if body := route.Operation.RequestBody; body != nil && json.NewDecoder(r.Body).Decode(&members) == nil {
		for name := range members {
			if body.Value.Content["application/json"].Schema.Value.Properties[name] == nil {
				return fmt.Errorf("there is no member %s", name)
			}
		}
	}
	return nil
}

func slow(s *brokertest.State) { s.Slow = true }

func encoded(t *testing.T, value any) []byte {
	text, err := json.Marshal(value)
	if err != nil {
		t.Error(err)
	}
	return text
}
