package ledger

import (
	"context"
	"fmt"
	"slices"
	"time"

	"assay/internal/platform/store"
	"assay/internal/platform/verb"
	"assay/internal/trading/broker"
	"assay/internal/trading/money"
)

// maxHistory bounds the events kept on one order. The oldest after the first make way.
const maxHistory = 40

// Book is an account that is locked until its transaction ends. Changes are made in memory, and stored by Save.
type Book struct {
	*Account
	Tx *store.Tx
	// Now is the time on the wall. At is the account's own: on a replay, that of the bar being traded.
	Now, At time.Time
	// Open holds the orders that have not ended, oldest first.
	Open []*Order
	// Fills holds those booked since the book was locked.
	Fills []Fill

	// read holds the open orders as they were stored, and changed those that are to be.
	read    []*Order
	changed map[string]*Order
	// dueAt is the account's as it was stored.
	dueAt store.Time
}

// Lock takes an account's lock and loads it.
func Lock(ctx context.Context, tx *store.Tx, org, id string, now time.Time) (*Book, error) {
	// An organisation's halt waits for the orders that are being admitted, and holds for all after them.
	err := tx.LockShared(ctx, "trading "+org)
	if err == nil {
		err = tx.Lock(ctx, "account "+id)
	}
	if err != nil {
		return nil, fmt.Errorf("lock an account: %w", err)
	}
	b := &Book{Tx: tx, Now: now, changed: map[string]*Order{}}
	if b.Account, err = Get(ctx, tx, id); err != nil {
		return nil, err
	}
	if b.read, err = b.OpenOrders(ctx, tx); err != nil {
		return nil, err
	}
	b.Open, b.dueAt = copies(b.read), b.DueAt
	b.MoveTo(b.Time(now))
	return b, nil
}

// MoveTo sets the account's time, and starts a new day's totals if that is a later day.
func (b *Book) MoveTo(at time.Time) {
	if b.At = at; b.Day() > b.Today.Day {
		b.Today = Day{Day: b.Day(), Equity: b.Equity()}
	}
}

// Day returns the account's present day.
func (b *Book) Day() verb.Day { return b.DayOf(b.At) }

// NewID returns an id that sorts after all that the account has given out.
func (b *Book) NewID(prefix string) string {
	b.Stamp = max(b.Stamp+1, store.At(b.Now))
	return store.NewID(prefix, b.Stamp.Time())
}

// Add puts an order, which has its id, in the journal.
func (b *Book) Add(o *Order, status broker.Status, message string) {
	o.Account, o.PlacedAt, o.CreatedAt, o.Through = b.ID, store.At(b.At), store.At(b.Now), b.Day()
	b.Set(o, status, message)
}

// Set moves an order to a status.
func (b *Book) Set(o *Order, status broker.Status, message string) {
	if status == o.Status && message == o.Message {
		return
	}
	o.Status, o.Message, o.UpdatedAt = status, message, store.At(b.Now)
	if o.History = append(o.History, Event{o.UpdatedAt, status, message}); len(o.History) > maxHistory {
		o.History = slices.Delete(o.History, 1, 2)
	}
	b.Touch(o)
	switch i := slices.Index(b.Open, o); {
	case status.Final():
		if o.Change = nil; i >= 0 {
			// A caller may be ranging over the old slice.
			b.Open = slices.Concat(b.Open[:i], b.Open[i+1:])
		}
	case i < 0:
		b.Open = append(b.Open, o)
	}
}

// Touch notes that an order has been changed and must be stored.
func (b *Book) Touch(o *Order) { b.changed[o.ID] = o }

// Order returns one of the account's orders. Within a book there is one copy of each that is open or changed.
func (b *Book) Order(ctx context.Context, id string) (*Order, error) {
	if o := b.loaded(id); o != nil {
		return o, nil
	}
	return GetOrder(ctx, b.Tx, id)
}

func (b *Book) loaded(id string) *Order {
	if i := slices.IndexFunc(b.Open, func(o *Order) bool { return o.ID == id }); i >= 0 {
		return b.Open[i]
	}
	return b.changed[id]
}

// Execute books a fill of an order, made while the market stood at mark. It leaves the order's status to the caller.
func (b *Book) Execute(o *Order, quantity, price, fee, mark money.Decimal) {
	sign, value := o.Side.Sign(), o.Instrument.Value(quantity, price)
	if sleeve := b.Sleeves[o.Deployment]; sleeve != nil && o.Filled.IsZero() {
		sleeve.Orders++
	}
	b.claim(o.Slot(), quantity.Signed(sign))
	paid := o.AveragePrice.Mul(o.Filled).Add(price.Mul(quantity))
	o.Filled, o.Value, o.Fees, o.FilledAt = o.Filled.Add(quantity), o.Value.Add(value), o.Fees.Add(fee), store.At(b.At)
	o.AveragePrice = paid.Div(o.Filled, money.PricePlaces)
	p := b.Book(o.Instrument, o.Slot(), Fill{OrderID: o.ID, Kind: Trade, Change: quantity.Signed(sign), Price: price, Fee: fee})
	o.Fills = append(o.Fills, b.LastFill)
	b.Touch(o)
	p.Mark, p.MarkedAt = mark, o.FilledAt
	slipped := value.Sub(o.Instrument.Value(quantity, mark)).Signed(sign).Positive()
	b.Today.Turnover, b.Today.Costs = b.Today.Turnover.Add(value), b.Today.Costs.Add(fee).Add(slipped)
}

// Book applies a fill to a slot, and returns its position, which may have become flat. The
// change is paid for at the fill's price, on top of any cash that the fill states.
func (b *Book) Book(instrument broker.Instrument, slot Slot, f Fill) *Position {
	value := instrument.Value(f.Change, f.Price)
	f.ID, f.At, f.Cash = b.NewID("fil"), store.At(b.At), f.Cash.Sub(value).Sub(f.Fee)
	f.DeploymentID, f.Symbol, f.Exchange, f.Product = slot.Deployment, slot.Symbol, slot.Exchange, slot.Product
	b.Fills, b.LastFill, b.Cash, b.Fees = append(b.Fills, f), f.ID, b.Cash.Add(f.Cash), b.Fees.Add(f.Fee)
	if sleeve := b.Sleeves[slot.Deployment]; sleeve != nil {
		sleeve.Cash, sleeve.Fees = sleeve.Cash.Add(f.Cash), sleeve.Fees.Add(f.Fee)
	}
	return b.move(Position{Instrument: instrument, Product: slot.Product, Deployment: slot.Deployment, Mark: f.Price, MarkedAt: f.At, OpenedAt: f.At, Through: b.Day()},
		f.Change, value, f.Kind == Split || f.Kind == Dividend)
}

// move changes the position in the slot of fresh, which stands in if there is none. A split changes no cost.
func (b *Book) move(fresh Position, change, value money.Decimal, split bool) *Position {
	p := b.Position(fresh.Slot())
	if p == nil {
		if p = &fresh; change.IsZero() {
			return p
		}
		p.Quantity, p.Cost, b.Positions = money.Decimal{}, money.Decimal{}, append(b.Positions, p)
	}
	if !split && change.Sign() == -p.Quantity.Sign() {
		// What closes is realised at the mean cost, and what goes past zero opens at this price.
		closed := change.Abs().Min(p.Quantity.Abs())
		cost := p.Cost.Mul(closed).Div(p.Quantity.Abs(), money.CashPlaces)
		proceeds := value.Mul(closed).Div(change.Abs(), money.CashPlaces)
		b.Realized, p.Cost, value = b.Realized.Sub(proceeds).Sub(cost), p.Cost.Sub(cost), value.Sub(proceeds)
	}
	if p.Quantity, p.Cost = p.Quantity.Add(change), p.Cost.Add(value); p.Quantity.IsZero() {
		b.Positions = slices.DeleteFunc(slices.Clone(b.Positions), func(other *Position) bool { return other == p })
	}
	return p
}

// Mark notes a position's price. The first of a day moves the day's starting
// equity to the previous close, so that a loss made on days when nobody looked is not today's.
func (b *Book) Mark(p *Position, q broker.Quote) {
	if b.DayOf(p.MarkedAt.Time()) < b.Today.Day {
		base := q.PreviousClose.Or(p.Mark)
		if b.DayOf(q.At) < b.Today.Day {
			base = q.Last
		}
		b.Today.Equity = b.Today.Equity.Add(p.Instrument.Value(p.Quantity, base.Sub(p.Mark)))
	}
	p.Mark, p.MarkedAt = q.Last, store.At(q.At)
}

// Dissolve ends a deployment's sleeve. Its positions and open orders become the account's own.
func (b *Book) Dissolve(deployment string) {
	for _, p := range b.Positions {
		if p.Deployment == deployment {
			b.Positions = slices.DeleteFunc(slices.Clone(b.Positions), func(other *Position) bool { return other == p })
			p.Deployment = ""
			b.move(*p, p.Quantity, p.Cost, false)
		}
	}
	for _, c := range b.Claims {
		if c.Deployment == deployment {
			c.Deployment = ""
		}
	}
	for _, o := range b.Open {
		if o.Deployment == deployment {
			o.Deployment, o.Former = "", deployment
			b.Touch(o)
		}
	}
	delete(b.Sleeves, deployment)
}
