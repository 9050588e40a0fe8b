package option

import (
	"cmp"
	"context"
	"slices"

	"assay/internal/platform/fault"
	"assay/internal/platform/verb"
	"assay/internal/trading/broker"
	"assay/internal/trading/desk"
	"assay/internal/trading/ledger"
	"assay/internal/trading/money"
	"assay/internal/trading/order"
)

// Leg is one option of an order.
type Leg struct {
	Pick
	Action   broker.Side  `json:"action" required:"true" enum:"BUY,SELL"`
	Quantity money.Number `json:"quantity" required:"true" doc:"Units in India, as a multiple of the lot size; contracts in the US."`
	order.Pricing
}

type placeInput struct {
	Series
	Leg
	order.Source
}

type listedLeg struct {
	Leg
	Expiry  Expiry           `json:"expiry_date" doc:"Default: the order's."`
	Spelled broker.PriceType `json:"pricetype" enum:"MARKET,LIMIT,SL,SL-M" doc:"The same as price_type."`
}

type legsInput struct {
	Series
	Legs []listedLeg `json:"legs" required:"true" min:"1" max:"20"`
	order.Source
}

func (s Service) place(ctx context.Context, call *verb.Call, in placeInput) (order.Placed, error) {
	sub, err := s.draft(ctx, call, legsInput{in.Series, []listedLeg{{Leg: in.Leg}}, in.Source}, func(int) string { return "" })
	if err != nil {
		return order.Placed{}, err
	}
	return s.orders.SubmitOne(ctx, call, sub)
}

func (s Service) placeLegs(ctx context.Context, call *verb.Call, in legsInput) (order.Batch, error) {
	sub, err := s.draft(ctx, call, in, order.Within("legs"))
	if err != nil {
		return order.Batch{}, err
	}
	return s.orders.Submit(ctx, call, sub)
}

func (s Service) draft(ctx context.Context, call *verb.Call, in legsInput, prefix func(int) string) (sub desk.Submission, err error) {
	a, err := s.quotes.Present(ctx, call, in.Choice)
	if err != nil {
		return sub, err
	}
	var faults fault.List
	orders, chains := make([]*ledger.Order, len(in.Legs)), map[Expiry]*chain{}
	for n, leg := range in.Legs {
		series := Series{in.Underlying, in.Exchange, cmp.Or(leg.Expiry, in.Expiry)}
		if chains[series.Expiry] == nil {
			if chains[series.Expiry], err = s.chain(ctx, a, series); err != nil {
				return sub, err
			}
		}
		i, err := chains[series.Expiry].pick(leg.Pick)
		if err != nil {
			return sub, fault.From(err).At(prefix(n) + "offset")
		}
		leg.PriceType = cmp.Or(leg.PriceType, leg.Spelled)
		orders[n] = &ledger.Order{Strategy: in.Strategy, Order: broker.Order{
			Instrument: i, Product: leg.Product, Side: leg.Action, Terms: leg.Terms(leg.Quantity.Decimal, prefix(n), &faults),
		}}
	}
	slices.SortStableFunc(orders, func(x, y *ledger.Order) int { return y.Side.Sign() - x.Side.Sign() })
	// A repeat is known by its offsets, since the strike at the money may have moved meanwhile.
	asked := []any{chains[cmp.Or(in.Legs[0].Expiry, in.Expiry)].underlying, in.Expiry, in.Legs}
	return desk.Submission{Account: a, Instruments: desk.Instruments(orders), Asked: asked, Draft: func(s *desk.Sitting) ([]*ledger.Order, error) {
		s.Number(orders)
		var purchases []string
		for _, o := range orders {
			if o.Product = desk.Product(s.Account, &o.Instrument, o.Product); o.Side == broker.Buy {
				purchases = append(purchases, o.ID)
			} else {
				o.Needs = purchases
			}
		}
		return orders, nil
	}}, faults.Err("invalid_arguments")
}
