// Package alpaca trades at Alpaca, through its Trading and Market Data APIs.
package alpaca

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"time"

	"assay/internal/platform/lazy"
	"assay/internal/platform/outbound"
	"assay/internal/trading/broker"
	"assay/internal/trading/money"
)

const who = "Alpaca"

// Vendor is Alpaca.
var Vendor = broker.Vendor{Currency: "USD", Exchange: broker.US, HasSandbox: true, Lacks: broker.LacksKeyOrSecret, Connect: connect}

// perMinute stays a little under Alpaca's 200, as requests do not arrive as evenly as they leave.
const perMinute = 195

type client struct {
	broker.API
	trading, data service
	assets        broker.Daily[string, broker.Instrument]
	lists         broker.Daily[string, []broker.Instrument]
	// replaced holds the order that each one replaced, if any.
	replaced broker.Daily[string, string]
}

// service is one of Alpaca's two APIs. Each has a limit of its own.
type service struct {
	origin string
	rate   outbound.Rate
}

func connect(connection broker.Connection) broker.Broker {
	c := &client{API: broker.API{Connection: connection, Who: who, Judge: judge, SignIn: "Give a new key and secret with `assay accounts configure --credentials`."}}
	origin := "https://api.alpaca.markets"
	if connection.Sandbox {
		origin = "https://paper-api.alpaca.markets"
	}
	c.trading = service{cmp.Or(c.URL, origin), c.Rate("trading", perMinute, time.Minute)}
	c.data = service{cmp.Or(c.URL, "https://data.alpaca.markets"), c.Rate("data", perMinute, time.Minute)}
	return c
}

// duplicate is Alpaca's code for a client_order_id that it already has, among other faults of a request.
const duplicate = 40010001

func judge(status int, body []byte) (complaint broker.Complaint) {
	var reply struct {
		Code    int
		Message string
	}
	if status/100 == 2 {
		return complaint
	}
	_ = json.Unmarshal(body, &reply) // A gateway's page is no JSON, and the status then speaks alone.
	// A 403 with a code is about funds or shares. One without is about the key.
	return broker.Complaint{
		Message: reply.Message, Denied: status == http.StatusUnauthorized || status == http.StatusForbidden && reply.Code == 0,
		Unsure: reply.Code == duplicate && reply.Message == "client_order_id must be unique",
	}
}

func (c *client) call(ctx context.Context, s service, method, path string, query url.Values, body, out any) error {
	request := outbound.Attempt{
		Method: method, URL: s.origin + path, Rates: []outbound.Rate{s.rate},
		Header: map[string]string{"APCA-API-KEY-ID": c.APIKey, "APCA-API-SECRET-KEY": c.APISecret},
	}
	if len(query) > 0 {
		request.URL += "?" + query.Encode()
	}
	if body != nil {
		request.Header["Content-Type"] = "application/json"
		request.Body, _ = json.Marshal(body) // It holds only text.
	}
	return c.Read(ctx, request, out)
}

// instrumentOf returns what a symbol of an asset class stands for. Positions spell BTC/USD without its slash.
func instrumentOf(symbol, class string) broker.Instrument {
	if option, ok := broker.ListedOption(symbol); ok {
		return option
	}
	i := broker.Instrument{Key: broker.Key{Symbol: symbol, Exchange: broker.US}, Kind: broker.Equity, Tick: money.New(1, -2), Unvalued: class == "us_option"}
	if class == "crypto" {
		if parts := coin().FindStringSubmatch(symbol); parts != nil {
			symbol = parts[1] + "/" + parts[2]
		}
		i = broker.Instrument{Key: broker.Key{Symbol: symbol, Exchange: broker.Coins}, Kind: broker.Crypto}
	}
	return i
}

var coin = lazy.Regexp(`^(\w+?)/?(USDT|USDC|USD|BTC)$`)

func productOf(i broker.Instrument) string {
	if i.Expiry != "" {
		return broker.Overnight
	}
	return broker.Delivery
}

// Positions implements broker.Broker.
func (c *client) Positions(ctx context.Context) ([]broker.Position, error) {
	var rows []struct {
		Symbol, Side string
		Class        string       `json:"asset_class"`
		Quantity     money.Number `json:"qty"`
		Average      money.Number `json:"avg_entry_price"`
		Last         money.Number `json:"current_price"`
	}
	if err := c.call(ctx, c.trading, http.MethodGet, "/v2/positions", nil, nil, &rows); err != nil {
		return nil, err
	} else if rows == nil {
		return nil, c.Incomplete("positions")
	}
	positions := make([]broker.Position, len(rows))
	for n, row := range rows {
		i, quantity := instrumentOf(row.Symbol, row.Class), row.Quantity.Abs()
		if row.Side == "short" {
			quantity = quantity.Neg()
		}
		positions[n] = broker.Position{Instrument: i, Product: productOf(i), Quantity: quantity, AveragePrice: row.Average.Decimal, Last: row.Last.Decimal}
	}
	return positions, nil
}

// Funds implements broker.Broker.
func (c *client) Funds(ctx context.Context) (broker.Funds, error) {
	var account struct {
		Cash        money.Number
		Equity      *money.Number
		BuyingPower money.Number `json:"buying_power"`
	}
	if err := c.call(ctx, c.trading, http.MethodGet, "/v2/account", nil, nil, &account); err != nil {
		return broker.Funds{}, err
	} else if account.Equity == nil {
		return broker.Funds{}, c.Incomplete("equity")
	}
	return broker.Funds{Cash: account.Cash.Decimal, Equity: account.Equity.Decimal, Available: account.BuyingPower.Decimal}, nil
}
