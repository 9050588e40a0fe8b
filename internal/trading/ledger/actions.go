package ledger

import (
	"slices"

	"assay/internal/engine/series"
	"assay/internal/platform/verb"
	"assay/internal/trading/broker"
	"assay/internal/trading/money"
)

// Claim is a paper position as it stood before it was traded on a day whose splits and dividends were not known.
// It is owed those after its Through, up to Until. The position itself is owed the later ones.
type Claim struct {
	Position
	Until verb.Day `json:"until"`
	// Closed is how much of it was closed on that day.
	Closed money.Decimal `json:"closed,omitzero"`
}

// claim keeps what a slot is owed, before a trade changes it.
func (b *Book) claim(slot Slot, change money.Decimal) {
	if p := b.Position(slot); p != nil && p.Instrument.Kind == broker.Equity && b.Feed == LiveFeed && p.Through < b.Day() {
		b.Claims = append(b.Claims, &Claim{Position: *p, Until: b.Day()})
		p.Through = b.Day()
	}
	for _, c := range b.Claims {
		if c.Slot() == slot && c.Until == b.Day() && change.Sign() == -c.Quantity.Sign() {
			c.Closed = c.Closed.Add(change.Abs()).Min(c.Quantity.Abs())
		}
	}
}

// ApplyActions gives the positions, claims and paper orders in some slots the splits and dividends that they have not had, up to a day.
func (b *Book) ApplyActions(in func(Slot) bool, actions []series.Action, through verb.Day) {
	for _, p := range b.Positions {
		if in(p.Slot()) {
			b.pay(p, Between(actions, p.Through, through), through)
			p.Through = max(p.Through, through)
		}
	}
	b.Claims = slices.DeleteFunc(b.Claims, func(c *Claim) (met bool) {
		if met = in(c.Slot()) && c.Until <= through; met {
			b.meet(c, Between(actions, c.Through, through))
		}
		return met
	})
	for _, o := range b.Open {
		if !in(o.Slot()) || o.Through >= through {
			continue
		}
		for _, action := range Between(actions, o.Through, through) {
			if action.Type == series.Split {
				b.RescaleOrder(o, money.Ratio(action.Value))
			}
		}
		o.Through = through
		b.Touch(o)
	}
}

// Between returns those of some actions that fall after one day, up to another.
func Between(actions []series.Action, after, through verb.Day) (found []series.Action) {
	for _, action := range actions {
		if day := verb.Day(action.Date()); day > after && day <= through {
			found = append(found, action)
		}
	}
	return found
}

// pay books some actions on a position's shares. After the day until, it does so only on those that splits have added.
func (b *Book) pay(p *Position, actions []series.Action, until verb.Day) {
	own := p.Quantity
	var added money.Decimal
	var lastSplit series.Action
	for _, action := range actions {
		held := added
		if verb.Day(action.Date()) <= until {
			held = held.Add(own)
		}
		switch {
		case held.IsZero():
		case action.Type == series.Split:
			added, lastSplit = added.Add(b.Rescale(p, Split, held, money.Ratio(action.Value))), action
		default:
			if lastSplit.Day == action.Day {
				held = held.Div(money.Ratio(lastSplit.Value), money.QuantityPlaces) // It is paid on the shares of the close before.
			}
			b.Book(p.Instrument, p.Slot(), Fill{Kind: Dividend, Cash: p.Instrument.Value(held, money.Float(action.Value))})
		}
	}
}

// meet pays a claim. What was closed before a split was known gave up the cost of the old shares, and the excess goes back to those that are left.
func (b *Book) meet(c *Claim, actions []series.Action) {
	b.pay(&c.Position, actions, c.Until)
	taken := c.Cost.Mul(c.Closed).Div(c.Quantity.Abs(), money.CashPlaces)
	due := taken
	for _, action := range Between(actions, c.Through, c.Until) {
		if action.Type == series.Split {
			due = due.Div(money.Ratio(action.Value), money.CashPlaces)
		}
	}
	if p, excess := b.Position(c.Slot()), taken.Sub(due); p != nil {
		p.Cost, b.Realized = p.Cost.Add(excess), b.Realized.Add(excess)
	}
}

// Rescale multiplies the part of a position that was held before a split, or before a dividend that is reinvested. It returns what that adds.
func (b *Book) Rescale(p *Position, kind Kind, held, ratio money.Decimal) (added money.Decimal) {
	added = held.Mul(ratio).Round(money.QuantityPlaces).Sub(held)
	b.Book(p.Instrument, p.Slot(), Fill{Kind: kind, Change: added})
	p.Mark = p.Mark.Div(ratio, money.PricePlaces)
	return added
}

// RescaleOrder restates an open paper order for a split.
func (b *Book) RescaleOrder(o *Order, ratio money.Decimal) {
	o.Quantity = o.Filled.Add(o.Remaining().Mul(ratio).Round(money.QuantityPlaces))
	for _, price := range []*money.Decimal{&o.Price, &o.Trigger, &o.Reference, &o.Quoted} {
		*price = price.Div(ratio, money.PricePlaces)
	}
	// Its terms are the same in effect, so the bars that it has missed since its last change still reach it.
	changed := o.UpdatedAt
	b.Set(o, o.Status, "Restated, as each share has become "+ratio.Round(money.CashPlaces).String()+".")
	o.UpdatedAt = changed
	b.Touch(o)
}
