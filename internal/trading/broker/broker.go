// Package broker is what Assay asks of a broker and of a feed of prices, in
// terms that no vendor's API shows through.
//
// A broker may time out, repeat itself and answer late. So an order is sent
// once and then only asked after, and a Report gives an order's whole state and
// never a change: applying one twice, or an old one after a new, does no harm.
package broker

import (
	"context"
	"errors"

	"assay/internal/platform/fault"
	"assay/internal/platform/outbound"
	"assay/internal/platform/verb"
	"assay/internal/trading/money"
)

// Broker holds an account outside Assay.
//
// A method that changes something makes one attempt. If it knows that nothing
// was changed, its error is a Refusal. Any other error leaves the outcome unknown.
type Broker interface {
	Feed
	// Check refuses terms that the broker cannot carry out. It makes no request.
	Check(o Order) error
	Place(ctx context.Context, o Order) (Report, error)
	// Modify gives a working order the terms of o, whose Quantity includes what is filled.
	Modify(ctx context.Context, o Order) error
	// Cancel asks for an order to be cancelled. It may be repeated.
	Cancel(ctx context.Context, o Order) error
	// Orders reports on each of some orders that the broker has. It may add the
	// account's other recent orders, whoever placed them, and with all it must.
	Orders(ctx context.Context, open []Order, all bool) ([]Report, error)
	// Identifies reports whether a Report carries the ID of the Order that it
	// came from, so that an order which Orders leaves out was never placed.
	Identifies(o Order) bool
	Positions(ctx context.Context) ([]Position, error)
	Funds(ctx context.Context) (Funds, error)
}

// Bracketer is a Broker that holds a position's stop and target until they
// are cancelled, with the fill of one cancelling the other.
type Bracketer interface {
	// PlaceBracket places both, or neither.
	PlaceBracket(ctx context.Context, stop, target Order) ([]Report, error)
}

// Pacer is a Broker that places orders under some rates, so that a turn can be taken as an order is journalled.
type Pacer interface {
	PlacingRates() []outbound.Rate
}

// Marginer is a Broker that says what margin it would ask for some orders together.
type Marginer interface {
	Margin(ctx context.Context, orders []Order) (money.Decimal, error)
}

// LateLister is a Broker whose Positions may leave out delivered shares from the end of the day of their purchase until they settle.
type LateLister interface {
	ListsLate()
}

// HolidayLister is a Broker that keeps a list of its exchanges' holidays.
type HolidayLister interface {
	Holidays(ctx context.Context, exchange string, year int) ([]Holiday, error)
}

// Holiday is a weekday on which an exchange is closed.
type Holiday struct {
	Date        verb.Day `json:"date"`
	Description string   `json:"description,omitempty"`
}

// DailyLogin is a Broker whose account holder must sign in each day.
type DailyLogin interface {
	// LoginURL is where they sign in. It then sends them on with a request token.
	LoginURL() string
	// Login exchanges a request token for the day's access token.
	Login(ctx context.Context, requestToken string) (accessToken string, err error)
}

// Side is the direction of an order.
type Side string

// The sides.
const (
	Buy  Side = "BUY"
	Sell Side = "SELL"
)

// Sign is 1 for a purchase and -1 for a sale.
func (s Side) Sign() int {
	if s == Sell {
		return -1
	}
	return 1
}

// SideOf returns the side that changes a position by a signed quantity.
func SideOf(change money.Decimal) Side {
	if change.Sign() < 0 {
		return Sell
	}
	return Buy
}

// PriceType says at what price an order may be filled.
type PriceType string

// The price types.
const (
	Market     PriceType = "MARKET"
	Limit      PriceType = "LIMIT"
	StopLimit  PriceType = "SL"
	StopMarket PriceType = "SL-M"
)

// HasLimit reports whether the type takes a price.
func (t PriceType) HasLimit() bool { return t == Limit || t == StopLimit }

// HasTrigger reports whether the type takes a trigger price.
func (t PriceType) HasTrigger() bool { return t == StopLimit || t == StopMarket }

// The products, which say how long a position may be held and on what margin.
const (
	Delivery  = "CNC"
	Intraday  = "MIS"
	Overnight = "NRML"
)

// Terms are the parts of an order that can be modified.
type Terms struct {
	Type      PriceType     `json:"price_type"`
	Quantity  money.Decimal `json:"quantity"`
	Price     money.Decimal `json:"price,omitzero"`
	Trigger   money.Decimal `json:"trigger_price,omitzero"`
	Disclosed money.Decimal `json:"disclosed_quantity,omitzero"`
}

// Equal reports whether two sets of terms would be filled alike.
func (t Terms) Equal(o Terms) bool {
	return t.Type == o.Type && t.Quantity.Equal(o.Quantity) && t.Price.Equal(o.Price) && t.Trigger.Equal(o.Trigger)
}

// Became reports whether a broker's listing shows that terms which were asked for have replaced those before.
// Market protection has a broker list an order that has no limit with a limit of its own.
func (t Terms) Became(before, listed Terms) bool {
	return t.Equal(listed) || !t.Type.HasLimit() && !before.Equal(listed) && t.Quantity.Equal(listed.Quantity) && t.Trigger.Equal(listed.Trigger)
}

// Order is an order as a broker is told of it.
type Order struct {
	ID string `json:"id"`
	// BrokerID is the broker's name for the order, once that is known.
	BrokerID   string     `json:"broker_id,omitempty"`
	Instrument Instrument `json:"instrument"`
	Product    string     `json:"product"`
	Side       Side       `json:"side"`
	Terms
	// Protective marks a deployment's stop or target, which lasts until it is
	// cancelled. Partner is the other of the two, if there are both.
	Protective bool   `json:"protective,omitempty"`
	Partner    string `json:"partner,omitempty"`
	// SentAt is when the one attempt to place it began, in microseconds since 1970.
	SentAt int64 `json:"sent_at,omitempty"`
}

// ForTheDay reports whether a live broker ends the order with its session.
func (o *Order) ForTheDay() bool { return !o.Protective && o.Instrument.Kind != Crypto }

// Status is where an order stands.
type Status string

// The statuses. The last four are final.
const (
	// Held waits for a person's approval, and counts against no limit.
	Held            Status = "held"
	PendingNew      Status = "pending_new"
	New             Status = "new"
	PartiallyFilled Status = "partially_filled"
	PendingCancel   Status = "pending_cancel"
	PendingReplace  Status = "pending_replace"
	// Unknown was sent without an answer. It counts as working until the broker or a person says otherwise.
	Unknown   Status = "unknown"
	Filled    Status = "filled"
	Cancelled Status = "cancelled"
	Rejected  Status = "rejected"
	Expired   Status = "expired"
)

// Final reports whether an order in this status has ended.
func (s Status) Final() bool { return s == Filled || s == Cancelled || s == Rejected || s == Expired }

// Report is a broker's account of one order. Its ID is empty unless Assay may have placed the order, and
// is only the end of the order's id where a broker keeps no more.
type Report struct {
	Order
	// Status is New for any order that is working, or else final.
	Status Status
	// Filled is all that has been filled so far, and AveragePrice its mean price.
	Filled, AveragePrice money.Decimal
	// Message is the broker's own words.
	Message string
}

// Tally adds up the trades of one order.
type Tally struct{ Quantity, value money.Decimal }

// Plus returns the tally with one more trade.
func (t Tally) Plus(quantity, price money.Decimal) Tally {
	return Tally{t.Quantity.Add(quantity), t.value.Add(quantity.Mul(price))}
}

// Mean returns the mean price of the trades, or 0 if there are none.
func (t Tally) Mean() money.Decimal { return t.value.Div(t.Quantity.Or(money.One), money.MeanPlaces) }

// Position is what a broker says that an account holds.
type Position struct {
	Instrument Instrument
	Product    string
	// Quantity is negative for a short.
	Quantity, AveragePrice, Last money.Decimal
}

// Funds is a broker's account of the money.
type Funds struct {
	Cash money.Decimal `json:"cash"`
	// Equity is what would be left if every position were closed.
	Equity money.Decimal `json:"equity"`
	// Available is what new orders may use.
	Available money.Decimal `json:"available"`
}

// Refusal is an error after which the broker is known to have changed nothing.
type Refusal struct{ Fault *fault.Error }

func (r *Refusal) Error() string { return r.Fault.Message }

// Unwrap returns the fault, so that a caller is shown it.
func (r *Refusal) Unwrap() error { return r.Fault }

// Refused reports whether an error is a Refusal.
func Refused(err error) bool {
	_, refused := errors.AsType[*Refusal](err)
	return refused
}

// Unsupported refuses, by name, what a broker or a feed cannot do.
func Unsupported(who, what string) error {
	return &Refusal{fault.Invalid("not_supported", "%s cannot %s.", who, what)}
}
