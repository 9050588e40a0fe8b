package alpaca

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"assay/internal/platform/fault"
	"assay/internal/platform/outbound"
	"assay/internal/trading/broker"
	"assay/internal/trading/money"
)

var priceTypes = map[broker.PriceType]string{broker.Market: "market", broker.Limit: "limit", broker.StopLimit: "stop_limit", broker.StopMarket: "stop"}

// finals gives the statuses that end an order. Any other, done_for_day among them, may still be filled.
var finals = map[string]broker.Status{"filled": broker.Filled, "canceled": broker.Cancelled, "expired": broker.Expired, "rejected": broker.Rejected}

// order is an order as Alpaca reports it.
type order struct {
	ID, Symbol, Side, Type, Status, Replaces string

	ClientID   string       `json:"client_order_id"`
	Class      string       `json:"asset_class"`
	Quantity   money.Number `json:"qty"`
	Filled     money.Number `json:"filled_qty"`
	Average    money.Number `json:"filled_avg_price"`
	Limit      money.Number `json:"limit_price"`
	Stop       money.Number `json:"stop_price"`
	ReplacedBy string       `json:"replaced_by"`
	Legs       []order
}

// A client_order_id is the order's id. A replacement adds a mark, and a target adds the id of its stop, which can have no name of its own.
const (
	replacementMark = "-r"
	stopMark        = "-s"
)

func clientID(o broker.Order) string {
	switch {
	case o.Partner == "":
		return o.ID
	case o.Type.HasTrigger():
		return o.Partner + stopMark + o.ID
	}
	return o.ID + stopMark + o.Partner
}

// named reports whether Assay gave the order its client_order_id.
func (o *order) named() bool { return strings.HasPrefix(o.ClientID, "ord_") }

// reports returns the report of an order and those of its legs. A replacement
// stands for the order that it replaced, unless it was rejected, and carries its fills.
func (o *order) reports() (reports []broker.Report) {
	var id, stop string
	if o.named() {
		id, _, _ = strings.Cut(o.ClientID, replacementMark)
		id, stop, _ = strings.Cut(id, stopMark)
	}
	if o.Symbol != "" && o.Status != "replaced" && (o.Replaces == "" || o.Status != "rejected") {
		reports = append(reports, o.report(id))
	}
	for _, leg := range o.Legs {
		reports = append(reports, leg.report(stop))
	}
	return reports
}

func (o *order) report(id string) broker.Report {
	i := instrumentOf(o.Symbol, o.Class)
	r := broker.Report{Status: broker.New, Filled: o.Filled.Decimal, AveragePrice: o.Average.Decimal, Order: broker.Order{
		ID: id, BrokerID: o.ID, Instrument: i, Product: productOf(i), Side: broker.Side(strings.ToUpper(o.Side)),
		Terms: broker.Terms{Type: broker.PriceType(o.Type), Quantity: o.Quantity.Decimal, Price: o.Limit.Decimal, Trigger: o.Stop.Decimal},
	}}
	for ours, theirs := range priceTypes {
		if theirs == o.Type {
			r.Type = ours
		}
	}
	if final, ended := finals[o.Status]; ended {
		if r.Status = final; final != broker.Filled {
			r.Message = who + " says that it is " + o.Status + "."
		}
	}
	return r
}

// Check implements broker.Broker.
func (*client) Check(o broker.Order) error {
	switch {
	case o.Product == broker.Intraday:
		return broker.Unsupported(who, "hold a position as MIS, closing it by itself each day; leave product out")
	case !o.Disclosed.IsZero():
		return broker.Unsupported(who, "show only part of an order; leave disclosed_quantity out")
	case o.Instrument.Kind == broker.Crypto && o.Protective:
		return broker.Unsupported(who, "hold a stop and a target on a coin")
	case o.Instrument.Kind == broker.Crypto && o.Type == broker.StopMarket:
		return broker.Unsupported(who, "hold an SL-M order on a coin; use SL, with a price")
	}
	return nil
}

// Identifies implements broker.Broker.
func (*client) Identifies(broker.Order) bool { return true }

type object = map[string]any

func prices(o broker.Order, body object) object {
	if o.Type.HasLimit() {
		body["limit_price"] = o.Price
	}
	if o.Type.HasTrigger() {
		body["stop_price"] = o.Trigger
	}
	return body
}

func ticket(o broker.Order) object {
	lasts := "gtc"
	if o.ForTheDay() {
		lasts = "day"
	}
	return object{
		"client_order_id": clientID(o), "symbol": o.Instrument.Symbol, "qty": o.Quantity, "side": strings.ToLower(string(o.Side)),
		"type": priceTypes[o.Type], "time_in_force": lasts,
	}
}

func (c *client) submit(ctx context.Context, body object, reports int) ([]broker.Report, error) {
	var placed order
	if err := c.call(ctx, c.trading, http.MethodPost, "/v2/orders", nil, body, &placed); err != nil {
		return nil, err
	} else if placed.ID == "" || len(placed.reports()) != reports {
		return nil, c.Incomplete("order")
	}
	return placed.reports(), nil
}

// PlacingRates implements broker.Pacer.
func (c *client) PlacingRates() []outbound.Rate { return []outbound.Rate{c.trading.rate} }

// Place implements broker.Broker.
func (c *client) Place(ctx context.Context, o broker.Order) (broker.Report, error) {
	reports, err := c.submit(ctx, prices(o, ticket(o)), 1)
	if err != nil {
		return broker.Report{}, err
	}
	return reports[0], nil
}

// PlaceBracket implements broker.Bracketer. Alpaca makes the target the order, and the stop its leg.
func (c *client) PlaceBracket(ctx context.Context, stop, target broker.Order) ([]broker.Report, error) {
	body := ticket(target)
	body["order_class"], body["take_profit"], body["stop_loss"] = "oco", prices(target, object{}), prices(stop, object{})
	reports, err := c.submit(ctx, body, 2)
	slices.Reverse(reports)
	return reports, err
}

func (c *client) get(ctx context.Context, id string) (o order, err error) {
	err = c.call(ctx, c.trading, http.MethodGet, "/v2/orders/"+url.PathEscape(id), url.Values{"nested": {"true"}}, nil, &o)
	return o, err
}

// mostReplacements bounds the chain of replacements that is followed.
const mostReplacements = 200

// latest returns the order that now stands for one.
func (c *client) latest(ctx context.Context, id string) (o order, err error) {
	for range mostReplacements {
		if o, err = c.get(ctx, id); err != nil || o.Status != "replaced" {
			return o, err
		}
		id = o.ReplacedBy
	}
	return o, c.Incomplete("end to its replacements")
}

// Modify implements broker.Broker.
func (c *client) Modify(ctx context.Context, o broker.Order) error {
	now, err := c.latest(ctx, o.BrokerID)
	switch {
	case err != nil:
		return &broker.Refusal{Fault: fault.From(err)}
	case priceTypes[o.Type] != now.Type:
		return broker.Unsupported(who, "change an order's price_type; cancel it and place another")
	}
	body := prices(o, object{"client_order_id": o.ID + replacementMark + strconv.FormatInt(c.Now().UnixMicro(), 36)})
	if !o.Quantity.Equal(now.Quantity.Decimal) {
		body["qty"] = o.Quantity
	}
	return c.call(ctx, c.trading, http.MethodPatch, "/v2/orders/"+url.PathEscape(now.ID), nil, body, nil)
}

// Cancel implements broker.Broker.
func (c *client) Cancel(ctx context.Context, o broker.Order) error {
	cancel := func(id string) error {
		return c.call(ctx, c.trading, http.MethodDelete, "/v2/orders/"+url.PathEscape(id), nil, nil, nil)
	}
	err := cancel(o.BrokerID)
	if fault.Code(err) != "broker_refused" {
		return err
	}
	// It has ended, or is being cancelled, or has been replaced.
	now, err := c.latest(ctx, o.BrokerID)
	if err != nil || now.ID == o.BrokerID {
		return err
	}
	return cancel(now.ID)
}
