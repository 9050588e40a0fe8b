// Package kite trades at Zerodha, through Kite Connect 3.
package kite

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"assay/internal/platform/fault"
	"assay/internal/platform/outbound"
	"assay/internal/trading/broker"
	"assay/internal/trading/money"
)

const (
	who    = "Kite"
	signIn = "Its login lasts until 6:00 the next morning; an admin signs in again in the console, or with `assay accounts login`."
)

// Vendor is Zerodha.
var Vendor = broker.Vendor{Currency: "INR", Exchange: "NSE", Lacks: broker.LacksKeyOrSecret, Connect: connect}

type client struct {
	broker.API
	// Each rate stays a little under Kite's, as requests do not arrive as evenly as they leave.
	orders, quotes, history, others []outbound.Rate
	lists                           broker.Daily[string, *list]
}

func connect(connection broker.Connection) broker.Broker {
	c := &client{API: broker.API{Connection: connection, Who: who, Judge: judge, SignIn: signIn}}
	c.orders = []outbound.Rate{c.Rate("orders", 9, time.Second), c.Rate("orders a minute", 390, time.Minute)}
	c.quotes, c.history = []outbound.Rate{c.Rate("quotes", 1, 1100*time.Millisecond)}, []outbound.Rate{c.Rate("history", 2, time.Second)}
	c.others = []outbound.Rate{c.Rate("others", 9, time.Second)}
	return c
}

func judge(_ int, body []byte) (complaint broker.Complaint) {
	var reply struct {
		Status, Message string
		Type            string `json:"error_type"`
	}
	if json.Unmarshal(body, &reply) != nil || reply.Status != "error" {
		return complaint
	}
	// These three come from behind Kite, under any status, and the order may have gone through.
	return broker.Complaint{
		Message: cmp.Or(reply.Message, reply.Type), Denied: reply.Type == "TokenException",
		Unsure: slices.Contains([]string{"NetworkException", "DataException", "GeneralException"}, reply.Type),
	}
}

// request returns an attempt with the day's session. A form is sent as the body, or as the query of a GET.
func (c *client) request(rates []outbound.Rate, method, path string, form url.Values) outbound.Attempt {
	r := outbound.Attempt{
		Method: method, URL: cmp.Or(c.URL, "https://api.kite.trade") + path, Rates: rates,
		Header: map[string]string{"X-Kite-Version": "3", "Authorization": "token " + c.APIKey + ":" + c.AccessToken},
	}
	if method == http.MethodGet && form != nil {
		r.URL += "?" + form.Encode()
	} else if form != nil {
		r.Body, r.Header["Content-Type"] = []byte(form.Encode()), "application/x-www-form-urlencoded"
	}
	return r
}

var errSignedOut = &broker.Refusal{Fault: fault.Unavailable("broker_login_required", "Nobody has signed in to %s yet. %s", who, signIn)}

// data makes a request, and returns the data of its reply.
func data[T any](ctx context.Context, c *client, request outbound.Attempt) (none T, err error) {
	if c.AccessToken == "" && request.Header["Authorization"] != "" {
		return none, errSignedOut
	}
	var reply struct{ Data *T }
	if err := c.Read(ctx, request, &reply); err != nil {
		return none, err
	} else if reply.Data == nil {
		return none, c.Incomplete("data")
	}
	return *reply.Data, nil
}

func get[T any](ctx context.Context, c *client, path string) (T, error) {
	return data[T](ctx, c, c.request(c.others, http.MethodGet, path, nil))
}

// LoginURL implements broker.DailyLogin.
func (c *client) LoginURL() string {
	return "https://kite.zerodha.com/connect/login?" + url.Values{"v": {"3"}, "api_key": {c.APIKey}}.Encode()
}

// Login implements broker.DailyLogin.
func (c *client) Login(ctx context.Context, requestToken string) (string, error) {
	sum := sha256.Sum256([]byte(c.APIKey + requestToken + c.APISecret))
	request := c.request(c.others, http.MethodPost, "/session/token", url.Values{"api_key": {c.APIKey}, "request_token": {requestToken}, "checksum": {hex.EncodeToString(sum[:])}})
	delete(request.Header, "Authorization")
	session, err := data[struct {
		Token string `json:"access_token"`
	}](ctx, c, request)
	if err == nil && session.Token == "" {
		err = c.Incomplete("access token")
	}
	return session.Token, err
}

// named is how Kite's rows name an instrument.
type named struct {
	Symbol            string `json:"tradingsymbol"`
	Exchange, Product string
}

// held is a row of positions or of holdings.
type held struct {
	named
	Quantity, Multiplier money.Number

	Average money.Number `json:"average_price"`
	Last    money.Number `json:"last_price"`
	Close   money.Number `json:"close_price"`
	// A holding's Quantity is only what is settled, free and unsold.
	Opening   money.Number `json:"opening_quantity"`
	Unsettled money.Number `json:"t1_quantity"`
	Used      money.Number `json:"used_quantity"`
	Pledged   money.Number `json:"collateral_quantity"`
	Overnight money.Number `json:"overnight_quantity"`
	Bought    money.Number `json:"day_buy_value"`
	Sold      money.Number `json:"day_sell_value"`
}

// funded is the product of shares bought with Zerodha's money. Overnight they are in no quantity of a holding,
// so they are left out of the day's positions too, where a sale of them would pass for a short.
const funded = "MTF"

// portfolio returns the holdings as the day began, and the positions, which have what is traded today until tomorrow.
func (c *client) portfolio(ctx context.Context) (holdings, positions []held, err error) {
	if holdings, err = get[[]held](ctx, c, "/portfolio/holdings"); err != nil {
		return nil, nil, err
	}
	both, err := get[struct{ Net []held }](ctx, c, "/portfolio/positions")
	if err == nil && both.Net == nil {
		err = c.Incomplete("positions")
	}
	for i, h := range holdings {
		// The opening quantity is the sum of the first three. Whether it counts the fourth is not documented.
		parts := h.Quantity.Add(h.Unsettled.Decimal).Add(h.Used.Decimal).Add(h.Pledged.Decimal)
		holdings[i].Quantity.Decimal, holdings[i].Product = h.Opening.Max(parts), broker.Delivery
	}
	return holdings, slices.DeleteFunc(both.Net, func(p held) bool { return p.Product == funded }), err
}

// Positions implements broker.Broker. A share's holding and today's trades in it come as two rows.
func (c *client) Positions(ctx context.Context) (all []broker.Position, err error) {
	holdings, positions, err := c.portfolio(ctx)
	if err != nil {
		return nil, err
	}
	for _, row := range slices.Concat(holdings, positions) {
		if row.Quantity.IsZero() {
			continue
		}
		i, err := c.resolve(ctx, row.named)
		if err != nil {
			return nil, err
		}
		if i.Unvalued && row.Multiplier.Sign() > 0 {
			i.Multiplier = row.Multiplier.Decimal
		}
		all = append(all, broker.Position{Instrument: i, Product: row.Product, Quantity: row.Quantity.Decimal, AveragePrice: row.Average.Decimal, Last: row.Last.Decimal})
	}
	return all, nil
}

// Funds implements broker.Broker. Kite states no equity, so that is the opening balance, the day's transfers and trades, and what is held.
func (c *client) Funds(ctx context.Context) (funds broker.Funds, err error) {
	segments, err := get[map[string]struct {
		Enabled   bool
		Net       money.Number
		Available struct {
			Opening money.Number `json:"opening_balance"`
			Live    money.Number `json:"live_balance"`
			PaidIn  money.Number `json:"intraday_payin"`
		}
		Utilised struct{ Payout money.Number }
	}](ctx, c, "/user/margins")
	if err != nil {
		return funds, err
	}
	for _, s := range segments {
		if s.Enabled {
			funds.Cash, funds.Available = funds.Cash.Add(s.Available.Live.Decimal), funds.Available.Add(s.Net.Decimal)
			funds.Equity = funds.Equity.Add(s.Available.Opening.Decimal).Add(s.Available.PaidIn.Decimal).Sub(s.Utilised.Payout.Decimal)
		}
	}
	holdings, positions, err := c.portfolio(ctx)
	for _, row := range slices.Concat(holdings, positions) {
		units := row.Multiplier.Or(money.One)
		funds.Equity = funds.Equity.Add(row.Sold.Sub(row.Bought.Decimal)).Add(row.Quantity.Mul(row.Last.Decimal).Mul(units))
		if strings.HasSuffix(row.Symbol, "FUT") {
			// A future is settled each night, so only its move since then is not in the balance.
			funds.Equity = funds.Equity.Sub(row.Overnight.Mul(row.Close.Decimal).Mul(units))
		}
	}
	// Kite's figures are floats, written out with their errors.
	return broker.Funds{Cash: funds.Cash.Round(2), Equity: funds.Equity.Round(2), Available: funds.Available.Round(2)}, err
}
