package order

import (
	"cmp"
	"context"

	"assay/internal/platform/fault"
	"assay/internal/platform/verb"
	"assay/internal/research/market"
	"assay/internal/trading/broker"
	"assay/internal/trading/desk"
	"assay/internal/trading/ledger"
	"assay/internal/trading/money"
)

func (s Service) changeVerbs() []verb.Verb {
	cancel := Writing("cancel_order", "Cancel an order", "Cancel a working or held order. At a live broker it may still be filled first, so check the status.", verb.Trading)
	cancelAll := Writing("cancel_all_orders", "Cancel every order",
		"Cancel all of an account's own working and held orders, whatever their strategy label. Those of deployments stay.")
	cancel.Urgent, cancel.Idempotent, cancelAll.Urgent, cancelAll.Idempotent = true, true, true, true
	return []verb.Verb{
		verb.New(Writing("modify_order", "Modify an order",
			"Change a working order's quantity, price or type. The guards judge it as they would a new one. What is left out stays as it is."), s.modify),
		verb.New(cancel, s.cancel),
		verb.New(cancelAll, s.cancelAll),
	}
}

type reference struct {
	OrderID   string `json:"order_id" required:"true" max:"200"`
	Strategy  string `json:"strategy" max:"100" doc:"Ignored."`
	AccountID string `json:"account_id" max:"200"`
}

// find returns the order that a call names, and its account.
func (s Service) find(ctx context.Context, call *verb.Call, in reference) (*ledger.Order, *ledger.Account, error) {
	o, a, err := ledger.FindOrder(ctx, s.DB, call, in.OrderID)
	if err == nil && in.AccountID != "" && in.AccountID != a.ID && in.AccountID != a.Name {
		err = ledger.NoOrder(in.OrderID)
	}
	return o, a, err
}

// change runs a change to one order, as it stands under its account's lock.
func (s Service) change(ctx context.Context, call *verb.Call, a *ledger.Account, prices *desk.Prices, id string, do func(*desk.Sitting, *ledger.Order) error) (desk.View, error) {
	return desk.Commit(ctx, s.Desk, call, a, prices, func(s *desk.Sitting) ([]*ledger.Order, error) {
		o, err := s.Order(ctx, id)
		if err != nil {
			return nil, err
		}
		if s.Sleeves[o.Deployment] != nil && o.Owner == "" && !o.Status.Final() {
			return nil, fault.Conflict("held_by_deployment", "This order is the deployment's, which a person approved as it is. stop_deployment hands its orders to the account.").
				At("order_id").With("deployment_id", o.Deployment)
		}
		return []*ledger.Order{o}, do(s, o)
	}, func(orders []*ledger.Order) desk.View { return desk.Show(a, orders[0]) })
}

func (s Service) cancel(ctx context.Context, call *verb.Call, in reference) (desk.View, error) {
	o, a, err := s.find(ctx, call, in)
	if err != nil {
		return desk.View{}, err
	}
	prices, err := s.beforeCancelling(ctx, a)
	if err != nil {
		return desk.View{}, err
	}
	return s.change(ctx, call, a, prices, o.ID, func(s *desk.Sitting, o *ledger.Order) error {
		if o.Status.Final() && o.Status != broker.Cancelled {
			return fault.Conflict("order_ended", "The order is %s, so there is nothing to cancel.", o.Status).At("order_id").With("status", o.Status)
		}
		return s.Cancel(ctx, o, "Cancelled by "+call.Caller.KeyID+".")
	})
}

// beforeCancelling returns the prices that a paper account must settle against first, or a cancel
// would undo a fill that the market has already made. A live broker knows its own fills.
func (s Service) beforeCancelling(ctx context.Context, a *ledger.Account) (*desk.Prices, error) {
	if a.Mode() == ledger.Live {
		return nil, nil
	}
	return s.Prices(ctx, a)
}

func (s Service) cancelAll(ctx context.Context, call *verb.Call, in Source) (Batch, error) {
	a, err := s.Account(ctx, call, in.Choice)
	if err != nil {
		return Batch{}, err
	}
	prices, err := s.beforeCancelling(ctx, a)
	if err != nil {
		return Batch{}, err
	}
	return desk.Commit(ctx, s.Desk, call, a, prices, func(s *desk.Sitting) ([]*ledger.Order, error) {
		return s.CancelAll(ctx, func(o *ledger.Order) bool { return o.Owner != "" || o.Deployment == "" }, "Cancelled by "+call.Caller.KeyID+".")
	}, func(orders []*ledger.Order) Batch { return Summarize(a, orders, false) })
}

type modifyInput struct {
	reference
	Symbol   string       `json:"symbol" max:"60" doc:"This, action, exchange and product cannot change, and are only checked."`
	Action   broker.Side  `json:"action" enum:"BUY,SELL"`
	Exchange string       `json:"exchange" max:"20"`
	Quantity money.Number `json:"quantity" doc:"The new total, with what is filled."`
	Pricing
}

func (s Service) modify(ctx context.Context, call *verb.Call, in modifyInput) (desk.View, error) {
	o, a, err := s.find(ctx, call, in.reference)
	if err != nil {
		return desk.View{}, err
	}
	if err := in.same(a, o); err != nil {
		return desk.View{}, err
	}
	// Whether it can be changed depends on fills that the journal may not have yet.
	if a.Mode() == ledger.Live {
		if a, _, err = s.Poll(ctx, a); err != nil {
			return desk.View{}, err
		}
	}
	a, prices, err := s.Ready(ctx, a, o.Instrument)
	if err != nil {
		return desk.View{}, err
	}
	return s.change(ctx, call, a, prices, o.ID, func(s *desk.Sitting, o *ledger.Order) error {
		p := in.Pricing
		if p.PriceType = cmp.Or(p.PriceType, o.Type); p.PriceType == broker.Market && in.PriceType == "" && !p.Price.IsZero() {
			p.PriceType = broker.Limit
		}
		if p.PriceType.HasLimit() {
			p.Price.Decimal = p.Price.Or(o.Price)
		}
		if p.PriceType.HasTrigger() {
			p.Trigger.Decimal = p.Trigger.Or(o.Trigger)
		}
		var faults fault.List
		quantity := in.Quantity.Or(o.Quantity)
		p.Disclosed.Decimal = p.Disclosed.Or(o.Disclosed.Min(quantity))
		terms := p.Terms(quantity, "", &faults)
		if err := faults.Err("invalid_arguments"); err != nil {
			return err
		}
		return s.Modify(call, o, terms)
	})
}

// same refuses arguments that describe another order than the one named, which suggests a wrong id.
func (in *modifyInput) same(a *ledger.Account, o *ledger.Order) error {
	symbol, exchange := market.Symbol(in.Symbol), broker.ExchangeNamed(in.Exchange)
	if pair, ok := broker.Pair(symbol); ok && !a.Replays() {
		symbol = pair
	}
	differs := func(given, is string) bool { return given != "" && given != is }
	if differs(symbol, o.Instrument.Symbol) || differs(string(in.Action), string(o.Side)) ||
		!a.Replays() && o.Instrument.Kind != broker.Crypto && differs(exchange, o.Instrument.Exchange) ||
		in.Product != "" && desk.Product(a, &o.Instrument, in.Product) != o.Product {
		return fault.Conflict("order_differs", "%s is a %s of %s on %s as %s, and none of those can change. Check the order_id, or cancel it and place another.",
			o.ID, o.Side, o.Instrument.Symbol, o.Instrument.Exchange, o.Product).At("order_id")
	}
	return nil
}
