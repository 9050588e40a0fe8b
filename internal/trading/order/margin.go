package order

import (
	"context"

	"assay/internal/platform/verb"
	"assay/internal/trading/broker"
	"assay/internal/trading/desk"
	"assay/internal/trading/guard"
	"assay/internal/trading/ledger"
	"assay/internal/trading/money"
)

func (s Service) marginVerb() verb.Verb {
	return verb.New(desk.Reading("calculate_margin", "Work out margin", "Return the margin that an account's broker would ask for some orders together, and what the guards would count them as. It places nothing."), s.margin)
}

type marginInput struct {
	Positions []Leg `json:"positions" required:"true" min:"1" max:"50"`
	desk.Choice
}

type marginOutput struct {
	ledger.Label
	Margin money.Decimal `json:"total_margin_required"`
	// Value is what counts against the limits: shares and futures at their value, and options at their worst loss.
	Value    money.Decimal `json:"value"`
	Currency string        `json:"currency"`
}

func (s Service) margin(ctx context.Context, call *verb.Call, in marginInput) (out marginOutput, err error) {
	a, err := s.Account(ctx, call, in.Choice)
	if err != nil {
		return out, err
	} else if !a.Replays() && call.AsOf.Hides(a.DayOf(call.Now)) {
		return out, desk.HiddenPresent(call)
	}
	orders, err := s.Draft(ctx, a, Tickets(in.Positions), "", Within("positions"))
	if err != nil {
		return out, err
	}
	prices, err := s.Prices(ctx, a, desk.Instruments(orders)...)
	if err != nil {
		return out, err
	}
	asked := make([]broker.Order, len(orders))
	for i, o := range orders {
		q, err := prices.Quote(o.Instrument.Key, a.Time(call.Now))
		if err != nil {
			return out, err
		} else if o.Instrument.Unvalued {
			return out, broker.Unsupported("Assay", "value "+o.Instrument.Symbol+", as its broker does not give the multiplier")
		}
		guard.Price(o, q)
		asked[i] = o.Order
	}
	if out = (marginOutput{a.Label(), guard.Margin(a, orders), guard.Value(orders), a.Currency}); a.Mode() == ledger.Paper {
		return out, nil
	}
	line, err := s.Line(ctx, a)
	if err != nil {
		return out, err
	}
	marginer, ok := line.Broker.(broker.Marginer)
	if !ok {
		return out, broker.Unsupported("The broker "+a.Broker, "say what margin it would ask; get_funds has its buying power")
	}
	out.Margin, err = marginer.Margin(ctx, asked)
	return out, err
}
