package openalgo

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"assay/internal/platform/fault"
	"assay/internal/platform/outbound"
	"assay/internal/trading/broker"
	"assay/internal/trading/money"
)

// label is the strategy under which a host logs Assay's orders.
const label = "Assay"

// Check implements broker.Broker.
func (*client) Check(o broker.Order) error {
	if o.Protective {
		return broker.Unsupported(who, "hold a stop beyond the day")
	}
	return nil
}

// Identifies implements broker.Broker.
func (*client) Identifies(broker.Order) bool { return false }

// leg returns what every request about an order has. A host refuses a field that it does not know.
func leg(o broker.Order) object {
	return object{
		"symbol": o.Instrument.Symbol, "exchange": o.Instrument.Exchange, "action": o.Side, "product": o.Product, "pricetype": o.Type,
		"quantity": o.Quantity, "price": o.Price, "trigger_price": o.Trigger,
	}
}

func ticket(o broker.Order) object {
	body := leg(o)
	body["strategy"], body["disclosed_quantity"] = label, o.Disclosed
	return body
}

// id is an order's, which hosts write as text or as a number.
type id string

// UnmarshalJSON implements json.Unmarshaler.
func (i *id) UnmarshalJSON(text []byte) error {
	if string(text) != "null" {
		*i = id(strings.Trim(string(text), `"`))
	}
	return nil
}

// PlacingRates implements broker.Pacer.
func (c *client) PlacingRates() []outbound.Rate { return []outbound.Rate{c.orders} }

// Place implements broker.Broker.
func (c *client) Place(ctx context.Context, o broker.Order) (broker.Report, error) {
	var reply struct {
		OrderID id
		Pending json.RawMessage `json:"pending_order_id"`
	}
	err := c.post(ctx, c.orders, "placeorder", ticket(o), &reply)
	switch o.BrokerID = string(reply.OrderID); {
	case err != nil:
	case reply.Pending != nil:
		err = fault.Unavailable("broker_unavailable", "%s is in semi-auto mode, and has queued the order for someone to release there. Switch it to auto.", who)
	case o.BrokerID == "":
		err = c.Incomplete("order id")
	}
	return broker.Report{Order: o, Status: broker.New}, err
}

// Modify implements broker.Broker.
func (c *client) Modify(ctx context.Context, o broker.Order) error {
	body := ticket(o)
	body["orderid"] = o.BrokerID
	return c.post(ctx, c.orders, "modifyorder", body, nil)
}

// Cancel implements broker.Broker.
func (c *client) Cancel(ctx context.Context, o broker.Order) error {
	return c.post(ctx, c.orders, "cancelorder", object{"strategy": label, "orderid": o.BrokerID}, nil)
}

type row struct {
	broker.Key
	OrderID         id
	Action          string
	Product         string
	PriceType       broker.PriceType
	Quantity, Price money.Number
	Trigger         money.Number `json:"trigger_price"`
	Status          string       `json:"order_status"`
}

var finals = map[string]broker.Status{"complete": broker.Filled, "cancelled": broker.Cancelled, "rejected": broker.Rejected}

func (r row) status() broker.Status {
	if final, ended := finals[strings.ToLower(r.Status)]; ended {
		return final
	}
	return broker.New
}

func (c *client) book(ctx context.Context) ([]row, error) {
	book, err := data[struct{ Orders []row }](ctx, c, "orderbook", object{})
	if err == nil && book.Orders == nil {
		err = c.Incomplete("orders")
	}
	return book.Orders, err
}

// steadyBook returns the order book. For Zerodha, a host gives an order that is between two
// statuses that of the row before. So the end of an open order is believed only when it is seen twice.
func (c *client) steadyBook(ctx context.Context, open []broker.Order) ([]row, error) {
	first, err := c.book(ctx)
	if err != nil || !slices.ContainsFunc(first, func(r row) bool {
		return (r.status() == broker.Cancelled || r.status() == broker.Rejected) && slices.ContainsFunc(open, func(o broker.Order) bool { return o.BrokerID == string(r.OrderID) })
	}) {
		return first, err
	}
	second, err := c.book(ctx)
	for n, r := range second {
		if !slices.ContainsFunc(first, func(was row) bool { return was.OrderID == r.OrderID && was.Status == r.Status }) {
			second[n].Status = "open"
		}
	}
	return second, err
}

type trade struct {
	broker.Key
	OrderID, TradeID id
	Action, Product  string
	Quantity         money.Number
	Price            money.Number `json:"average_price"`
	Value            money.Number `json:"trade_value"`
}

// trades returns the day's trade book, with each trade once.
func (c *client) trades(ctx context.Context) (all []trade, err error) {
	rows, err := data[[]trade](ctx, c, "tradebook", object{})
	seen := map[[2]id]bool{}
	for _, t := range rows {
		if t.Price.Sign() <= 0 || t.TradeID != "" && seen[[2]id{t.OrderID, t.TradeID}] {
			continue
		}
		// Some of its brokers give a trade's value and no quantity.
		t.Quantity.Decimal = t.Quantity.Abs().Or(t.Value.Abs().Div(t.Price.Decimal, 0))
		all, seen[[2]id{t.OrderID, t.TradeID}] = append(all, t), true
	}
	return all, err
}

// Orders implements broker.Broker. The trades are read last, so that an order which has ended has them all.
func (c *client) Orders(ctx context.Context, open []broker.Order, _ bool) ([]broker.Report, error) {
	rows, err := c.steadyBook(ctx, open)
	if err != nil {
		return nil, err
	}
	// An order's own average is only its first fill's price.
	trades, err := c.trades(ctx)
	fills := map[id]broker.Tally{}
	for _, t := range trades {
		fills[t.OrderID] = fills[t.OrderID].Plus(t.Quantity.Decimal, t.Price.Decimal)
	}
	reports := make([]broker.Report, len(rows))
	for n, r := range rows {
		filled := fills[r.OrderID]
		reports[n] = broker.Report{Status: r.status(), Filled: filled.Quantity, AveragePrice: filled.Mean(), Order: broker.Order{
			BrokerID: string(r.OrderID), Instrument: broker.Instrument{Key: r.Key}, Product: r.Product, Side: broker.Side(strings.ToUpper(r.Action)),
			Terms: broker.Terms{Type: r.PriceType, Quantity: r.Quantity.Decimal, Price: r.Price.Decimal, Trigger: r.Trigger.Decimal},
		}}
		if r.status() == broker.Filled && r.Quantity.Above(filled.Quantity) {
			reports[n].Status = broker.New // Its last trades are still to be listed.
		}
	}
	return reports, err
}

// Margin implements broker.Marginer.
func (c *client) Margin(ctx context.Context, orders []broker.Order) (money.Decimal, error) {
	legs := make([]object, len(orders))
	for n, o := range orders {
		legs[n] = leg(o)
	}
	margin, err := data[struct {
		Total money.Number `json:"total_margin_required"`
	}](ctx, c, "margin", object{"positions": legs})
	return margin.Total.Round(2), err
}
