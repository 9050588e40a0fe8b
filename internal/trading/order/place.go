package order

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"assay/internal/platform/fault"
	"assay/internal/platform/verb"
	"assay/internal/trading/broker"
	"assay/internal/trading/desk"
	"assay/internal/trading/ledger"
	"assay/internal/trading/money"
)

// MaxSlices bounds the orders into which one is split.
const MaxSlices = 100

func (s Service) placeVerbs() []verb.Verb {
	closeAll := Writing("close_all_positions", "Close every position",
		"Close every position of an account at the market, first cancelling the orders on them. Deployments that hold any are paused. No limit stands in its way.")
	closeAll.Urgent, closeAll.Idempotent = true, true
	return []verb.Verb{
		verb.New(Writing("place_order", "Place an order",
			"Place one order, through the guards. Check mode in the reply: live is real money. Status held waits for a person. "+
				"After status unknown or a time-out, never send it again without the same idempotency_key.", verb.Trading), s.place),
		verb.New(Writing("place_smart_order", "Trade to a position",
			"Place the order that takes a position to position_size, counting working orders. It places none if the position is there already."), s.placeSmart),
		verb.New(Writing("place_split_order", "Place an order in slices",
			"Place an order as slices of split_size and a remainder. The guards admit all of them or none."), s.placeSplit),
		verb.New(Writing("place_basket_order", "Place several orders",
			"Place several orders, in the order given. The guards admit all of them or none; a broker may still reject one."), s.placeBasket),
		verb.New(closeAll, s.closeAll),
	}
}

type placeInput struct {
	Ticket
	Source
}

func (s Service) draftOne(ctx context.Context, call *verb.Call, in placeInput) (*ledger.Account, *ledger.Order, error) {
	a, err := s.Account(ctx, call, in.Choice)
	if err != nil {
		return nil, nil, err
	}
	orders, err := s.Draft(ctx, a, []Ticket{in.Ticket}, in.Strategy, alone)
	if err != nil {
		return nil, nil, err
	}
	return a, orders[0], nil
}

func (s Service) place(ctx context.Context, call *verb.Call, in placeInput) (Placed, error) {
	a, o, err := s.draftOne(ctx, call, in)
	if err != nil {
		return Placed{}, err
	}
	return s.SubmitOne(ctx, call, submission(a, []*ledger.Order{o}, []Ticket{in.Ticket}))
}

type smartInput struct {
	placeInput
	PositionSize money.Number `json:"position_size" required:"true" doc:"The position wanted: negative for a short. It decides the side and the quantity."`
}

func (s Service) placeSmart(ctx context.Context, call *verb.Call, in smartInput) (Batch, error) {
	target := in.PositionSize.Decimal
	if target.Abs().Above(maxAmount) || !target.Round(money.QuantityPlaces).Equal(target) {
		return Batch{}, fault.Invalid("invalid_arguments", "%s is too large, or has too many decimal places.", target).At("position_size")
	}
	in.Quantity.Decimal = in.Disclosed.Max(money.One)
	a, o, err := s.draftOne(ctx, call, in.placeInput)
	if err != nil {
		return Batch{}, err
	}
	sub := desk.Submission{Account: a, Instruments: []broker.Instrument{o.Instrument}, Sized: true, Draft: func(s *desk.Sitting) ([]*ledger.Order, error) {
		o.Product = desk.Product(s.Account, &o.Instrument, in.Product)
		gap := target.Sub(s.Quantity(o.Slot()))
		change := gap
		// A stop is not on its way to being filled, so it is not counted.
		for _, open := range s.Working(func(open *ledger.Order) bool {
			return open.Slot() == o.Slot() && !open.Outlived && (!open.Type.HasTrigger() || o.Type.HasTrigger())
		}) {
			change = change.Sub(open.Remaining().Signed(open.Side.Sign()))
		}
		// Offsetting an order that is then never filled would take the position away from the target, or past it.
		if !change.IsZero() && (change.Sign() != gap.Sign() || change.Abs().Above(gap.Abs())) {
			return nil, fault.Conflict("orders_in_the_way", "The position in %s is %s, and its working and held orders would take it to %s, which is away from %s or past it. Cancel those first.",
				o.Instrument.Symbol, target.Sub(gap), target.Sub(change), target).At("position_size")
		}
		if o.Side, o.Quantity, o.Disclosed = broker.SideOf(change), change.Abs(), o.Disclosed.Min(change.Abs()); change.IsZero() {
			return nil, nil
		}
		return []*ledger.Order{o}, nil
	}}
	return desk.Submit(ctx, s.Desk, call, sub, func(orders []*ledger.Order, _ bool) Batch {
		b := Summarize(a, orders, false)
		if len(orders) == 0 {
			b.Message = "The position, with its working orders, is " + target.String() + " already."
		}
		return b
	})
}

type splitInput struct {
	placeInput
	SplitSize money.Number `json:"split_size" required:"true"`
}

func (s Service) placeSplit(ctx context.Context, call *verb.Call, in splitInput) (Batch, error) {
	a, whole, err := s.draftOne(ctx, call, in.placeInput)
	if err != nil {
		return Batch{}, err
	}
	size := in.SplitSize.Decimal
	if size.Sign() <= 0 || !size.Round(money.QuantityPlaces).Equal(size) || whole.Quantity.Above(size.Mul(money.Int(MaxSlices))) {
		return Batch{}, fault.Invalid("invalid_arguments", "split_size must be above 0 and make at most %d slices of %s.", MaxSlices, whole.Quantity).At("split_size")
	}
	var orders []*ledger.Order
	for left := whole.Quantity; left.Sign() > 0; left = left.Sub(size) {
		slice := *whole
		slice.Quantity, slice.Disclosed = left.Min(size), slice.Disclosed.Min(left.Min(size))
		orders = append(orders, &slice)
	}
	return s.Submit(ctx, call, submission(a, orders, slices.Repeat([]Ticket{in.Ticket}, len(orders))))
}

type basketInput struct {
	Orders []Leg `json:"orders" required:"true" min:"1" max:"100"`
	Source
}

// Tickets returns the tickets of some legs.
func Tickets(legs []Leg) []Ticket {
	tickets := make([]Ticket, len(legs))
	for i, leg := range legs {
		tickets[i] = leg.Ticket
		tickets[i].PriceType = cmp.Or(leg.PriceType, leg.Spelled)
	}
	return tickets
}

// Within returns the prefix of the faults of each item of a list.
func Within(list string) func(int) string {
	return func(i int) string { return fmt.Sprintf("%s[%d].", list, i) }
}

func (s Service) placeBasket(ctx context.Context, call *verb.Call, in basketInput) (Batch, error) {
	a, err := s.Account(ctx, call, in.Choice)
	if err != nil {
		return Batch{}, err
	}
	tickets := Tickets(in.Orders)
	orders, err := s.Draft(ctx, a, tickets, in.Strategy, Within("orders"))
	if err != nil {
		return Batch{}, err
	}
	return s.Submit(ctx, call, submission(a, orders, tickets))
}

func (s Service) closeAll(ctx context.Context, call *verb.Call, in Source) (Batch, error) {
	a, err := s.Account(ctx, call, in.Choice)
	if err != nil {
		return Batch{}, err
	}
	sub := desk.Submission{Account: a, Sized: true, Overrides: desk.Overrides(call)}
	for _, p := range a.Positions {
		sub.Instruments = append(sub.Instruments, p.Instrument)
	}
	var closing []*ledger.Order
	sub.Draft = func(s *desk.Sitting) (orders []*ledger.Order, err error) {
		for _, p := range s.Positions {
			if sleeve := s.Sleeves[p.Deployment]; sleeve != nil {
				sleeve.Paused = cmp.Or(sleeve.Paused, "close_all_positions closed its positions.")
			}
		}
		orders, err = s.Closing(ctx, s.Positions, "close_all_positions")
		for _, o := range orders {
			o.Strategy = in.Strategy
		}
		closing = s.Working(func(o *ledger.Order) bool { return o.Closes && o.Working() && !o.Cancelling })
		return orders, err
	}
	return desk.Submit(ctx, s.Desk, call, sub, func(orders []*ledger.Order, _ bool) Batch { return Summarize(a, slices.Concat(closing, orders), false) })
}
