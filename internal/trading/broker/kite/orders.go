package kite

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"time"

	"assay/internal/platform/outbound"
	"assay/internal/trading/broker"
	"assay/internal/trading/money"
)

// tagLength is the most that a tag may have. The end of an order's id is its random part.
const tagLength = 20

// Check implements broker.Broker.
func (*client) Check(o broker.Order) error {
	if o.Protective {
		return broker.Unsupported(who, "hold a stop beyond the day")
	}
	return nil
}

// Identifies implements broker.Broker. Kite's book holds only the day's orders.
func (c *client) Identifies(o broker.Order) bool {
	day := func(t time.Time) string { return t.In(india()).Format(time.DateOnly) }
	return day(time.UnixMicro(o.SentAt)) == day(c.Now())
}

func terms(o broker.Order) url.Values {
	form := url.Values{"order_type": {string(o.Type)}, "quantity": {o.Quantity.String()}, "validity": {"DAY"}}
	if o.Type.HasLimit() {
		form.Set("price", o.Price.String())
	} else {
		// Kite rejects an order at the market without it. Minus one asks for its own band.
		form.Set("market_protection", "-1")
	}
	if o.Type.HasTrigger() {
		form.Set("trigger_price", o.Trigger.String())
	}
	if !o.Disclosed.IsZero() {
		form.Set("disclosed_quantity", o.Disclosed.String())
	}
	return form
}

type receipt struct {
	ID string `json:"order_id"`
}

// PlacingRates implements broker.Pacer.
func (c *client) PlacingRates() []outbound.Rate { return c.orders }

// Place implements broker.Broker. It never asks for slicing, under which parts can fail inside a success.
func (c *client) Place(ctx context.Context, o broker.Order) (broker.Report, error) {
	form := terms(o)
	for name, value := range map[string]string{
		"tradingsymbol": o.Instrument.Spelling, "exchange": o.Instrument.Exchange, "transaction_type": string(o.Side), "product": o.Product,
		"tag": o.ID[len(o.ID)-tagLength:],
	} {
		form.Set(name, value)
	}
	placed, err := data[receipt](ctx, c, c.request(c.orders, http.MethodPost, "/orders/regular", form))
	if o.BrokerID = placed.ID; err == nil && placed.ID == "" {
		err = c.Incomplete("order id")
	}
	return broker.Report{Order: o, Status: broker.New}, err
}

// Modify implements broker.Broker.
func (c *client) Modify(ctx context.Context, o broker.Order) error {
	_, err := data[receipt](ctx, c, c.request(c.orders, http.MethodPut, "/orders/regular/"+url.PathEscape(o.BrokerID), terms(o)))
	return err
}

// Cancel implements broker.Broker.
func (c *client) Cancel(ctx context.Context, o broker.Order) error {
	_, err := data[receipt](ctx, c, c.request(c.orders, http.MethodDelete, "/orders/regular/"+url.PathEscape(o.BrokerID), nil))
	return err
}

// finals gives the statuses that end an order. Kite has many others that it passes through.
var finals = map[string]broker.Status{"COMPLETE": broker.Filled, "CANCELLED": broker.Cancelled, "CANCELLED AMO": broker.Cancelled, "REJECTED": broker.Rejected}

// Orders implements broker.Broker.
func (c *client) Orders(ctx context.Context, _ []broker.Order, _ bool) ([]broker.Report, error) {
	rows, err := get[[]struct {
		named
		receipt
		Status, Tag     string
		Quantity, Price money.Number

		Message string           `json:"status_message"`
		Type    broker.PriceType `json:"order_type"`
		Side    broker.Side      `json:"transaction_type"`
		Trigger money.Number     `json:"trigger_price"`
		Filled  money.Number     `json:"filled_quantity"`
		Average money.Number     `json:"average_price"`
	}](ctx, c, "/orders")
	reports := make([]broker.Report, len(rows))
	for n := 0; n < len(rows) && err == nil; n++ {
		row := rows[n]
		reports[n] = broker.Report{Status: broker.New, Filled: row.Filled.Decimal, AveragePrice: row.Average.Decimal, Message: row.Message, Order: broker.Order{
			BrokerID: row.ID, Product: row.Product, Side: row.Side,
			Terms: broker.Terms{Type: row.Type, Quantity: row.Quantity.Decimal, Price: row.Price.Decimal, Trigger: row.Trigger.Decimal},
		}}
		if len(row.Tag) == tagLength {
			reports[n].ID = row.Tag
		}
		if final, ended := finals[row.Status]; ended {
			reports[n].Status = final
		}
		reports[n].Instrument, err = c.resolve(ctx, row.named)
	}
	if err != nil {
		return nil, err
	}
	return reports, c.priceParts(ctx, reports)
}

// priceParts prices from their trades the orders that are only partly filled. Kite promises an average only for one that is complete.
func (c *client) priceParts(ctx context.Context, reports []broker.Report) error {
	unpriced := func(r broker.Report) bool { return r.Filled.Sign() > 0 && r.AveragePrice.IsZero() }
	if !slices.ContainsFunc(reports, unpriced) {
		return nil
	}
	trades, err := get[[]struct {
		receipt
		Quantity money.Number
		Price    money.Number `json:"average_price"`
	}](ctx, c, "/trades")
	tallies := map[string]broker.Tally{}
	for _, t := range trades {
		tallies[t.ID] = tallies[t.ID].Plus(t.Quantity.Decimal, t.Price.Decimal)
	}
	for n, r := range reports {
		// While the trades are behind the book, the order stays without a price, and is asked after again.
		if tally := tallies[r.BrokerID]; unpriced(r) && !r.Filled.Above(tally.Quantity) {
			reports[n].Filled, reports[n].AveragePrice = tally.Quantity, tally.Mean()
		}
	}
	return err
}

// Margin implements broker.Marginer. It is what is blocked once all the orders are filled, with the account's positions.
func (c *client) Margin(ctx context.Context, orders []broker.Order) (money.Decimal, error) {
	rows := make([]map[string]any, len(orders))
	for n, o := range orders {
		rows[n] = map[string]any{
			"exchange": o.Instrument.Exchange, "tradingsymbol": o.Instrument.Spelling, "transaction_type": o.Side, "variety": "regular", "product": o.Product,
			"order_type": o.Type, "quantity": money.Number{Decimal: o.Quantity}, "price": money.Number{Decimal: o.Price}, "trigger_price": money.Number{Decimal: o.Trigger},
		}
	}
	request := c.request(c.others, http.MethodPost, "/margins/basket?consider_positions=true", nil)
	request.Body, _ = json.Marshal(rows) // It holds only numbers and text.
	request.Header["Content-Type"] = "application/json"
	basket, err := data[struct{ Final struct{ Total money.Number } }](ctx, c, request)
	return basket.Final.Total.Round(2), err
}
