// Package order holds the verbs that place, change and list orders. They
// translate arguments into orders, and the desk decides what becomes of those.
package order

import (
	"cmp"
	"context"
	"slices"

	"assay/internal/platform/access"
	"assay/internal/platform/fault"
	"assay/internal/platform/verb"
	"assay/internal/trading/broker"
	"assay/internal/trading/desk"
	"assay/internal/trading/ledger"
	"assay/internal/trading/money"
)

// Service serves the verbs about orders.
type Service struct{ *desk.Desk }

// Verbs returns the verbs about orders.
func (s Service) Verbs() []verb.Verb {
	return slices.Concat(s.placeVerbs(), s.changeVerbs(), s.bookVerbs(), []verb.Verb{s.marginVerb()})
}

// Writing returns the spec of a verb that places or changes orders, and is among OpenAlgo's tools.
// A frozen organisation may call it, and the guards then let through only what reduces a position.
func Writing(name, title, summary string, more ...verb.Tier) verb.Spec {
	return verb.Spec{
		Name: name, Title: title, Summary: summary, Tier: verb.Orders, AlsoIn: append(more, verb.OpenAlgo), Permission: access.Trade, Scope: access.WriteOrders,
		Writes: true, Destructive: true, Fetches: true, AllowedWhenFrozen: true, KeepsBodies: true,
	}
}

// Pricing is the arguments that say how an order may be filled.
type Pricing struct {
	PriceType broker.PriceType `json:"price_type" enum:"MARKET,LIMIT,SL,SL-M" doc:"Default MARKET. SL is a stop with a limit, SL-M a stop."`
	Price     money.Number     `json:"price" doc:"For LIMIT and SL."`
	Trigger   money.Number     `json:"trigger_price" doc:"For SL and SL-M."`
	Disclosed money.Number     `json:"disclosed_quantity"`
	Product   string           `json:"product" enum:"CNC,MIS,NRML" doc:"Default: the account's. MIS is intraday."`
}

// Ticket is the arguments of one order.
type Ticket struct {
	Symbol   string       `json:"symbol" required:"true" max:"60"`
	Action   broker.Side  `json:"action" required:"true" enum:"BUY,SELL"`
	Quantity money.Number `json:"quantity" required:"true"`
	Exchange string       `json:"exchange" max:"20" doc:"Default: the account's."`
	Pricing
}

// Leg is a Ticket in a list, where OpenAlgo spells price_type without its underscore.
type Leg struct {
	Ticket
	Spelled broker.PriceType `json:"pricetype" enum:"MARKET,LIMIT,SL,SL-M" doc:"The same as price_type."`
}

// Source is the arguments that say whose orders they are.
type Source struct {
	Strategy string `json:"strategy" max:"100" doc:"A label."`
	desk.Choice
}

// maxAmount bounds a quantity or a price, far above any that is meant.
var maxAmount = money.New(1, 12)

// Terms checks the pricing of a quantity. Each fault is named after a prefix.
func (p Pricing) Terms(quantity money.Decimal, prefix string, faults *fault.List) broker.Terms {
	t := broker.Terms{Type: cmp.Or(p.PriceType, broker.Market), Quantity: quantity, Price: p.Price.Decimal, Trigger: p.Trigger.Decimal, Disclosed: p.Disclosed.Decimal}
	amount := func(name string, value money.Decimal, wanted bool, places int32) {
		switch {
		case wanted && value.Sign() <= 0:
			faults.Add(prefix+name, "A "+string(t.Type)+" order needs a "+name+" above 0.", "")
		case !wanted && !value.IsZero():
			// Ignoring it would fill at any price an order that was meant to have a limit.
			faults.Add(prefix+name, "A "+string(t.Type)+" order has no "+name+".", "Leave it out, or set price_type.")
		case value.Above(maxAmount) || !value.Round(places).Equal(value):
			faults.Add(prefix+name, value.String()+" is too large, or has too many decimal places.", "")
		}
	}
	amount("quantity", t.Quantity, true, money.QuantityPlaces)
	amount("price", t.Price, t.Type.HasLimit(), money.PricePlaces)
	amount("trigger_price", t.Trigger, t.Type.HasTrigger(), money.PricePlaces)
	if t.Disclosed.Sign() < 0 || t.Disclosed.Above(t.Quantity.Positive()) {
		faults.Add(prefix+"disclosed_quantity", "It must be from 0 to the quantity.", "")
	}
	return t
}

// Draft checks some tickets and finds their instruments. Prefix names a ticket's place among the arguments.
func (s Service) Draft(ctx context.Context, a *ledger.Account, tickets []Ticket, strategy string, prefix func(i int) string) ([]*ledger.Order, error) {
	var faults fault.List
	orders := make([]*ledger.Order, len(tickets))
	for i, t := range tickets {
		orders[i] = &ledger.Order{Strategy: strategy, Order: broker.Order{Side: t.Action, Terms: t.Terms(t.Quantity.Decimal, prefix(i), &faults)}}
	}
	if err := faults.Err("invalid_arguments"); err != nil {
		return nil, err
	}
	for i, t := range tickets {
		instrument, err := s.Instrument(ctx, a, t.Symbol, t.Exchange)
		if err != nil {
			return nil, err
		}
		orders[i].Instrument, orders[i].Product = instrument, desk.Product(a, &instrument, t.Product)
	}
	return orders, nil
}

func alone(int) string { return "" }

// asked returns what makes some orders the same as others. A label does not: a caller that retries may reword it.
func asked(orders []*ledger.Order) any {
	type same struct {
		broker.Key
		broker.Terms
		Side broker.Side
	}
	all := make([]same, len(orders))
	for i, o := range orders {
		all[i] = same{o.Instrument.Key, o.Terms, o.Side}
	}
	return all
}

const repeatAdvice = "This repeats a call of the last 120 seconds, so nothing new was placed and this is the first one's order. " +
	"To place a second, send it again with a new idempotency_key."

// Placed is the reply about one order.
type Placed struct {
	desk.View
	Duplicate bool `json:"duplicate,omitempty"`
}

// Batch is the reply about several orders. Its first members sum them up.
type Batch struct {
	// ID is the first order's, and is absent if there are none.
	ID string `json:"order_id,omitempty"`
	// Status is the one that all have, or "mixed", or "no_action".
	Status string `json:"status"`
	// Filled and AveragePrice are those of all the orders, if they are for one instrument and side.
	Filled       *money.Decimal `json:"filled_quantity"`
	AveragePrice *money.Decimal `json:"average_price"`
	ledger.Label
	// Orders may be only the first of Count; get_order_book has them all.
	Orders     []desk.View `json:"orders"`
	Count      int         `json:"count"`
	ApprovalID string      `json:"approval_id,omitempty"`
	Duplicate  bool        `json:"duplicate,omitempty"`
	Message    string      `json:"message,omitempty"`
}

// Summarize returns the reply about some of an account's orders.
func Summarize(a *ledger.Account, orders []*ledger.Order, duplicate bool) Batch {
	b := Batch{Status: "no_action", Label: a.Label(), Orders: verb.Fit(desk.ShowAll(a, orders), verb.PageBytes), Count: len(orders), Duplicate: duplicate}
	var filled broker.Tally
	var failed []string
	alike := true
	for i, o := range orders {
		if i == 0 {
			b.ID, b.Status, b.ApprovalID = o.ID, string(o.Status), o.Approval
		} else if b.Status != string(o.Status) {
			b.Status = "mixed"
		}
		if o.Status == broker.Rejected || o.Status == broker.Unknown || o.Status == broker.Cancelled && o.SentAt == 0 && len(o.Needs) > 0 {
			failed = append(failed, o.Instrument.Symbol+" is "+string(o.Status))
		}
		alike = alike && o.Instrument.Key == orders[0].Instrument.Key && o.Side == orders[0].Side
		filled = filled.Plus(o.Filled, o.AveragePrice)
	}
	if alike {
		if b.Filled = &filled.Quantity; filled.Quantity.Sign() > 0 {
			b.AveragePrice = new(filled.Mean())
		}
	}
	switch {
	case duplicate:
		b.Message = repeatAdvice
	case len(failed) > 0 && len(orders) > 1:
		b.Message = "Not every order was placed: " + fault.Some(failed, 10) + ". The others stand as listed, and nothing was undone."
	case len(orders) == 1:
		b.Message = orders[0].Message
	}
	return b
}

// Submit places a submission's orders, all or none.
func (s Service) Submit(ctx context.Context, call *verb.Call, sub desk.Submission) (Batch, error) {
	return desk.Submit(ctx, s.Desk, call, sub, func(orders []*ledger.Order, duplicate bool) Batch { return Summarize(sub.Account, orders, duplicate) })
}

// SubmitOne is Submit for one order.
func (s Service) SubmitOne(ctx context.Context, call *verb.Call, sub desk.Submission) (Placed, error) {
	return desk.Submit(ctx, s.Desk, call, sub, func(orders []*ledger.Order, duplicate bool) Placed {
		placed := Placed{View: desk.Show(sub.Account, orders[0]), Duplicate: duplicate}
		if duplicate {
			placed.Message = repeatAdvice
		}
		return placed
	})
}

// submission returns that of some orders, each drafted from the ticket in its place.
func submission(a *ledger.Account, orders []*ledger.Order, tickets []Ticket) desk.Submission {
	products := make([]string, len(orders))
	for i, t := range tickets {
		if t.Product != "" {
			products[i] = orders[i].Product
		}
	}
	return desk.Submission{
		Account: a, Instruments: desk.Instruments(orders), Asked: asked(orders), Products: products,
		Draft: func(s *desk.Sitting) ([]*ledger.Order, error) {
			// What is held may have changed since they were drafted, as when the broker has just been read.
			for i, o := range orders {
				o.Product = desk.Product(s.Account, &o.Instrument, products[i])
			}
			return orders, nil
		},
	}
}
