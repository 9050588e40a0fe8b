// Package brokertest stands in for brokers. An Exchange keeps orders, fills and
// positions as a broker does, and each vendor's stand-in serves one in that vendor's API.
package brokertest

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"assay/internal/platform/verb"
	"assay/internal/trading/broker"
	"assay/internal/trading/money"
)

// Order is an order that an exchange has accepted. Its ID is the client's name for it, if it gave one.
type Order struct {
	broker.Order
	Status broker.Status
	Fills  []Fill
	At     time.Time
	// Triggered says that a stop has been touched.
	Triggered bool
	// Replaces and ReplacedBy link orders at a broker that modifies one by making another.
	Replaces, ReplacedBy string
}

// Fill is one trade.
type Fill struct {
	ID              string
	Quantity, Price money.Decimal
}

// Filled returns the quantity filled and its mean price.
func (o *Order) Filled() (quantity, price money.Decimal) {
	var value money.Decimal
	for _, f := range o.Fills {
		quantity, value = quantity.Add(f.Quantity), value.Add(f.Quantity.Mul(f.Price))
	}
	return quantity, value.Div(quantity.Or(money.One), 8)
}

// Left returns what is still to be filled.
func (o *Order) Left() money.Decimal {
	filled, _ := o.Filled()
	return o.Quantity.Sub(filled)
}

// Holding names a position.
type Holding struct {
	broker.Key
	Product string
}

// Exchange is one account at a broker. Its methods lock it, except those that are given to Do.
type Exchange struct {
	Now func() time.Time

	mu sync.Mutex
	State
}

// State is all that an exchange holds.
type State struct {
	Orders    []*Order
	Positions map[Holding]*broker.Position
	Prices    map[broker.Key]money.Decimal
	// Closes holds the previous close, where that is not the present price.
	Closes map[broker.Key]money.Decimal
	Cash   money.Decimal
	// Holiday is a day without bars, which no list of holidays has.
	Holiday verb.Day
	// Slow leaves orders unfilled until a test fills them.
	Slow bool
	// OnCancel, if set, is given each order that is about to be cancelled.
	OnCancel func(s *State, o *Order)
	// Reject, if set, reports whether an order is rejected after it has been accepted.
	Reject func(o *Order) bool

	serial int
}

// Spread is what the ask is above a price, and the bid below it.
var Spread = money.New(5, -2)

// NewExchange returns an account with a million in cash.
func NewExchange(now func() time.Time) *Exchange {
	return &Exchange{Now: now, State: State{
		Positions: map[Holding]*broker.Position{}, Prices: map[broker.Key]money.Decimal{}, Closes: map[broker.Key]money.Decimal{}, Cash: money.Int(1_000_000),
	}}
}

// Do runs a function with the exchange locked.
func (e *Exchange) Do(f func(s *State)) {
	e.mu.Lock()
	defer e.mu.Unlock()
	f(&e.State)
}

// SetPrice moves an instrument's price, which fills the orders that it reaches.
func (e *Exchange) SetPrice(key broker.Key, price float64) {
	e.Do(func(s *State) {
		s.Prices[key] = money.Float(price)
		for _, o := range s.Orders {
			s.match(o)
		}
	})
}

// Count returns how many orders have been accepted, other than as replacements.
func (e *Exchange) Count() (n int) {
	e.Do(func(s *State) {
		n = len(slices.DeleteFunc(slices.Clone(s.Orders), func(o *Order) bool { return o.Replaces != "" }))
	})
	return n
}

// Last returns the latest order.
func (s *State) Last() *Order { return s.Orders[len(s.Orders)-1] }

// Find returns an order by the broker's id, or nil.
func (s *State) Find(brokerID string) *Order {
	if i, err := strconv.Atoi(brokerID); err == nil && i > firstID && i-firstID <= len(s.Orders) {
		return s.Orders[i-firstID-1]
	}
	return nil
}

const firstID = 300_306_000_000

// Accept takes an order, and fills it if it can be.
func (s *State) Accept(order broker.Order, at time.Time) *Order {
	o := &Order{Order: order, Status: broker.New, At: at}
	o.BrokerID = strconv.Itoa(firstID + len(s.Orders) + 1)
	if s.Orders = append(s.Orders, o); s.Reject != nil && s.Reject(o) {
		o.Status = broker.Rejected
	}
	s.match(o)
	return o
}

// Replace ends an order, and accepts another in its place.
func (s *State) Replace(old *Order, order broker.Order, at time.Time) *Order {
	old.Status = broker.Cancelled
	o := s.Accept(order, at)
	o.Replaces, old.ReplacedBy = old.BrokerID, o.BrokerID
	return o
}

// Touch returns the price at which a side deals.
func (s *State) Touch(key broker.Key, side broker.Side) money.Decimal {
	return s.Prices[key].Add(Spread.Signed(side.Sign()))
}

func (s *State) previousClose(key broker.Key) money.Number {
	return number(s.Closes[key].Or(s.Prices[key]))
}

func (s *State) match(o *Order) {
	last, touch := s.Prices[o.Instrument.Key], s.Touch(o.Instrument.Key, o.Side)
	if s.Slow || o.Status.Final() || last.IsZero() {
		return
	}
	o.Triggered = o.Triggered || o.Type.HasTrigger() && o.Trigger.Cmp(last) != o.Side.Sign()
	if (o.Triggered || !o.Type.HasTrigger()) && (!o.Type.HasLimit() || touch.Cmp(o.Price) != o.Side.Sign()) {
		s.Fill(o, o.Left(), touch)
	}
}

// Fill fills some of an order, and cancels its partner.
func (s *State) Fill(o *Order, quantity, price money.Decimal) {
	s.serial++
	if o.Fills = append(o.Fills, Fill{strconv.Itoa(s.serial), quantity, price}); o.Left().Sign() <= 0 {
		o.Status = broker.Filled
	}
	s.Trade(o.Instrument, o.Product, quantity.Signed(o.Side.Sign()), price)
	if partner := s.Find(o.Partner); partner != nil && !partner.Status.Final() {
		partner.Status = broker.Cancelled
	}
}

// Trade changes a position and pays for it, as a fill does.
func (s *State) Trade(i broker.Instrument, product string, change, price money.Decimal) {
	p := s.Positions[Holding{i.Key, product}]
	if p == nil {
		p = &broker.Position{Instrument: i, Product: product, AveragePrice: price}
		s.Positions[Holding{i.Key, product}] = p
	}
	if p.Quantity, s.Cash = p.Quantity.Add(change), s.Cash.Sub(i.Value(change, price)); p.Quantity.IsZero() {
		delete(s.Positions, Holding{i.Key, product})
	}
}

// Cancel cancels an order and its partner, and reports false if it had ended.
func (s *State) Cancel(o *Order) bool {
	if o != nil && !o.Status.Final() && s.OnCancel != nil {
		s.OnCancel(s, o)
	}
	if o == nil || o.Status.Final() {
		return false
	}
	o.Status = broker.Cancelled
	if partner := s.Find(o.Partner); partner != nil && !partner.Status.Final() {
		partner.Status = broker.Cancelled
	}
	return true
}

// Modify gives an order new terms, and reports false if it cannot have them.
func (s *State) Modify(o *Order, terms broker.Terms) bool {
	if o == nil || o.Status.Final() || !terms.Quantity.Above(o.Quantity.Sub(o.Left())) {
		return false
	}
	o.Terms = terms
	s.match(o)
	return true
}

// Held returns the positions at the latest prices, by symbol.
func (s *State) Held() (positions []broker.Position) {
	for _, holding := range slices.SortedFunc(maps.Keys(s.Positions), func(a, b Holding) int { return strings.Compare(a.Symbol+a.Product, b.Symbol+b.Product) }) {
		p := *s.Positions[holding]
		p.Last = s.Prices[holding.Key]
		positions = append(positions, p)
	}
	return positions
}

// Equity returns cash and positions.
func (s *State) Equity() money.Decimal {
	equity := s.Cash
	for _, p := range s.Held() {
		equity = equity.Add(p.Instrument.Value(p.Quantity, p.Last))
	}
	return equity
}
