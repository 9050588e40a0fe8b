// Package openalgo trades through an OpenAlgo host, and so at any broker that it reaches.
//
// A host gives an order no name of the client's choosing. So one whose answer
// is lost cannot be told from another like it, and waits for a person.
package openalgo

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"time"

	"assay/internal/platform/lazy"
	"assay/internal/platform/outbound"
	"assay/internal/trading/broker"
	"assay/internal/trading/money"
)

const who = "The OpenAlgo host"

// Vendor is any OpenAlgo host.
var Vendor = broker.Vendor{Currency: "INR", Exchange: "NSE", Connect: connect, Lacks: func(c broker.Connection) string {
	if c.URL == "" {
		return "url"
	} else if c.APIKey == "" {
		return "credentials.api_key"
	}
	return ""
}}

type client struct {
	broker.API
	// Each rate stays a little under the host's, as requests do not arrive as evenly as they leave.
	orders, others outbound.Rate
	symbols        broker.Daily[broker.Key, broker.Instrument]
	lists          broker.Daily[string, []broker.Instrument]
	holidays       broker.Daily[int, []holiday]
	sessions       broker.Daily[string, bool]
}

func connect(connection broker.Connection) broker.Broker {
	c := &client{API: broker.API{
		Connection: connection, Who: who, Judge: judge,
		SignIn: "It answers alike for a wrong key, a broker login that has lapsed, and a request that its semi-auto mode forbids; look at the host.",
	}}
	c.orders, c.others = c.Rate("orders", 9, time.Second), c.Rate("others", 45, time.Second)
	return c
}

// A host passes its broker's status on, and some brokers report a time-out as a fault of the request.
var timedOut = lazy.Regexp(`(?i)timed? ?out`)

func judge(status int, body []byte) broker.Complaint {
	var reply struct {
		Status, Mode string
		// Message is text, or an object that names each field at fault.
		Message json.RawMessage
	}
	_ = json.Unmarshal(body, &reply) // A gateway's page is no JSON, and the status then speaks alone.
	switch {
	case reply.Mode == "analyze":
		// Its books would be those of its simulation, and would pass for the account's.
		return broker.Complaint{Message: "it is in analyzer mode, where nothing reaches the broker. Switch it to live, and use a paper account of Assay's to simulate."}
	case reply.Status != "error" && status/100 == 2:
		return broker.Complaint{}
	}
	message := string(reply.Message)
	_ = json.Unmarshal(reply.Message, &message) // An object is shown as it is.
	return broker.Complaint{Message: cmp.Or(message, reply.Status), Denied: status == http.StatusForbidden, Unsure: timedOut().MatchString(message) || status/100 == 2}
}

type object = map[string]any

func (c *client) post(ctx context.Context, rate outbound.Rate, endpoint string, body object, out any) error {
	body["apikey"] = c.APIKey
	encoded, _ := json.Marshal(body) // It holds only numbers and text.
	return c.Read(ctx, outbound.Attempt{
		Method: http.MethodPost, URL: c.URL + "/api/v1/" + endpoint, Body: encoded, Rates: []outbound.Rate{rate}, Header: map[string]string{"Content-Type": "application/json"},
	}, out)
}

// data asks an endpoint, and returns the data of its reply.
func data[T any](ctx context.Context, c *client, endpoint string, body object) (none T, err error) {
	var reply struct{ Data *T }
	if err := c.post(ctx, c.others, endpoint, body, &reply); err != nil {
		return none, err
	} else if reply.Data == nil {
		return none, c.Incomplete("data")
	}
	return *reply.Data, nil
}

type held struct {
	broker.Key
	Product            string
	Quantity, LTP, PnL money.Number
	Average            money.Number `json:"average_price"`
}

// sold reports whether the row is of shares sold out of a holding. They are gone from it already, and show again as a short.
func (h held) sold() bool { return h.Product == broker.Delivery && h.Quantity.Sign() < 0 }

// isOption reports whether the row is of an option whose size is known.
func (h held) isOption() bool {
	i := listed{Key: h.Key}.instrument()
	return i.Kind.IsOption() && !i.Unvalued
}

// paid returns what those of some trades that are the row's have cost, less what they have brought in.
func (h held) paid(trades []trade) (total money.Decimal) {
	for _, t := range trades {
		if t.Key == h.Key && t.Product == h.Product {
			total = total.Add(t.Quantity.Mul(t.Price.Decimal).Signed(broker.Side(strings.ToUpper(t.Action)).Sign()))
		}
	}
	return total
}

type portfolio struct {
	Holdings   []held
	Statistics struct{ TotalHoldingValue money.Number }
}

func (c *client) portfolio(ctx context.Context) (delivered portfolio, today []held, err error) {
	if delivered, err = data[portfolio](ctx, c, "holdings", object{}); err == nil {
		today, err = data[[]held](ctx, c, "positionbook", object{})
	}
	return delivered, today, err
}

// ListsLate implements broker.LateLister. For Zerodha, a host's holdings have only what has settled.
func (*client) ListsLate() {}

// Positions implements broker.Broker.
func (c *client) Positions(ctx context.Context) (all []broker.Position, err error) {
	delivered, today, err := c.portfolio(ctx)
	if err != nil {
		return nil, err
	}
	for i := range delivered.Holdings {
		delivered.Holdings[i].Product = broker.Delivery
	}
	var unpriced []broker.Instrument
	for _, row := range slices.Concat(delivered.Holdings, today) {
		if row.Quantity.IsZero() || row.sold() {
			continue
		} else if row.Symbol == "" {
			return nil, c.Incomplete("symbol for a position") // The host's list of instruments is out of date.
		}
		i, err := c.resolve(ctx, row.Key)
		if err != nil {
			return nil, err
		}
		all = append(all, broker.Position{Instrument: i, Product: row.Product, Quantity: row.Quantity.Decimal, AveragePrice: row.Average.Decimal, Last: row.LTP.Decimal})
		if row.LTP.IsZero() {
			unpriced = append(unpriced, i)
		}
	}
	quotes, err := c.Quotes(ctx, unpriced)
	for i, p := range all {
		all[i].Last = p.Last.Or(quotes[p.Instrument.Key].Last)
	}
	return all, err
}

// Funds implements broker.Broker. A host states no equity, so that is the day's opening balance, which is the cash and
// the debits together, with the holdings as they were before the day's sales, and the profit on the positions.
// An option that was held overnight has been paid for out of that balance, so it counts at its worth.
func (c *client) Funds(ctx context.Context) (broker.Funds, error) {
	funds, err := data[struct {
		AvailableCash  *money.Number
		UtilisedDebits money.Number
	}](ctx, c, "funds", object{})
	if err != nil {
		return broker.Funds{}, err
	} else if funds.AvailableCash == nil {
		// Some of its brokers answer a failure with a success that has nothing in it.
		return broker.Funds{}, c.Incomplete("funds")
	}
	delivered, today, err := c.portfolio(ctx)
	var trades []trade
	if err == nil && slices.ContainsFunc(today, held.isOption) {
		trades, err = c.trades(ctx)
	}
	cash := funds.AvailableCash.Decimal
	equity := cash.Add(funds.UtilisedDebits.Decimal).Add(delivered.Statistics.TotalHoldingValue.Decimal)
	for _, row := range today {
		if row.isOption() {
			equity = equity.Add(row.Quantity.Mul(row.LTP.Or(row.Average.Decimal))).Sub(row.paid(trades))
		} else if equity = equity.Add(row.PnL.Decimal); row.sold() {
			equity = equity.Sub(row.Quantity.Mul(row.LTP.Or(row.Average.Decimal)))
		}
	}
	return broker.Funds{Cash: cash, Available: cash, Equity: equity.Round(2)}, err
}
