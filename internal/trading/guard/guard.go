// Package guard decides whether orders may be placed. It reads a locked book
// and changes only the orders that it is given, so that what it admits is
// reserved in the same transaction. docs/guards.md gives the rules.
package guard

import (
	"net/http"
	"slices"
	"time"

	"assay/internal/platform/fault"
	"assay/internal/trading/broker"
	"assay/internal/trading/ledger"
	"assay/internal/trading/money"
)

const (
	// MaxOpenOrders bounds an account's open orders, beside those that reduce a position.
	MaxOpenOrders = 2000
	// maxWithExits bounds them all, beside those that close what is left of one.
	maxWithExits = 2 * MaxOpenOrders
)

// Request is some orders that stand or fall together.
type Request struct {
	Orders []*ledger.Order
	// Quote returns an instrument's latest quote, or why there is none.
	Quote func(broker.Key) (broker.Quote, error)
	// Credential is who asks. It is empty for a deployment, and for Assay's own orders.
	Credential string
	// Replaces is the open order that Orders is a new form of, if any.
	Replaces *ledger.Order
	// Overrides lets orders that reduce a position through a halt.
	Overrides bool
	// Refuse, if set, is the answer to any order that does more than reduce a position.
	Refuse error
}

// Judge returns the value of the orders that do more than reduce a position, or the
// refusal of the first guard that fails. It notes its findings on each order.
func Judge(b *ledger.Book, r Request) (added money.Decimal, err error) {
	open, together := b.Open, spreadsAmong(slices.Concat(b.Open, r.Orders))
	if r.Replaces != nil {
		open = slices.DeleteFunc(slices.Clone(open), func(o *ledger.Order) bool { return o == r.Replaces })
	}
	j := &judge{Book: b, Request: r, exposure: measure(b.Account, open, together)}
	before := j.exposure.Totals()
	if r.Replaces != nil && together[r.Replaces.Batch] {
		// A spread never stands without this purchase, so the change is measured from the spread as it is.
		before = Measure(b.Account, b.Open).Totals()
		j.rest = slices.DeleteFunc(slices.Clone(open), func(o *ledger.Order) bool { return o.Batch != r.Replaces.Batch })
	}
	for _, o := range r.Orders {
		j.orders, o.Checks = []*ledger.Order{o}, nil
		if err := j.order(o); err != nil {
			return added, j.place(err, o)
		}
		j.exposure.add(o, together[o.Batch])
	}
	if j.orders = slices.DeleteFunc(slices.Clone(r.Orders), func(o *ledger.Order) bool { return o.Reduces }); len(j.orders) == 0 {
		return added, nil
	}
	return j.stake(), j.limits(before)
}

type judge struct {
	*ledger.Book
	Request
	exposure *Exposure
	// orders are those that the present guard is judging.
	orders []*ledger.Order
	// rest is the other open legs of a spread whose purchase is being modified.
	rest []*ledger.Order
}

// stake returns what the orders put at stake. A spread's purchase loses no more than its premium, and no more than the spread.
func (j *judge) stake() money.Decimal {
	if len(j.rest) > 0 {
		return Stake(j.orders).Min(Stake(slices.Concat(j.orders, j.rest)))
	}
	return Stake(j.orders)
}

// place says which of several orders a refusal is about.
func (j *judge) place(err error, o *ledger.Order) error {
	if len(j.Orders) == 1 {
		return err
	}
	return fault.From(err).With("leg", slices.Index(j.Orders, o)).With("symbol", o.Instrument.Symbol)
}

func (j *judge) pass(guard, limit, value string) {
	for _, o := range j.orders {
		o.Checks = append(o.Checks, ledger.Check{Guard: guard, Limit: limit, Value: value})
	}
}

// refusal names the guard, the limit and the measured value, in its message and as members.
func refusal(status int, code, guard, limit, value, format string, args ...any) *fault.Error {
	return fault.New(status, code, "The guard "+guard+" refuses this order: "+format, args...).With("guard", guard).With("limit", limit).With("value", value)
}

func refuse(guard, limit, value, format string, args ...any) *fault.Error {
	return refusal(http.StatusUnprocessableEntity, "order_refused", guard, limit, value, format, args...)
}

// order runs the guards that look at one order alone.
func (j *judge) order(o *ledger.Order) error {
	held := j.Quantity(o.Slot())
	o.Reduces = o.Protective || o.Closes || !o.Remaining().Above(j.exposure.closable(o)) && !j.exposure.uncovers(o)
	if err := j.killSwitch(o); err != nil {
		return err
	}
	if err := j.valid(o, held); err != nil {
		return err
	}
	q, missing := j.Quote(o.Instrument.Key)
	Price(o, q)
	if o.Reduces {
		j.pass("reduces_position", "", held.String())
		if j.exposure.closable(o).Above(o.Remaining()) {
			return j.room(maxWithExits, len(j.Orders))
		}
		return nil
	}
	if j.Refuse != nil {
		return j.Refuse
	}
	if err := j.permitted(o); err != nil {
		return err
	}
	if err := j.fresh(o, q, missing); err != nil {
		return err
	}
	return j.collar(o, q, held)
}

func (j *judge) killSwitch(o *ledger.Order) error {
	s, why := j.InForce(), ""
	if sleeve := j.Sleeves[o.Deployment]; sleeve != nil && sleeve.ReduceOnly != "" && s.State == ledger.Active {
		s = ledger.Switch{State: ledger.ReduceOnly, Reason: sleeve.ReduceOnly}
	}
	if s.Reason != "" {
		why = " (" + s.Reason + ")"
	}
	switch {
	case s.State == ledger.Halted && !o.Protective && (!j.Overrides || !o.Reduces):
		return refusal(http.StatusConflict, "trading_halted", "kill_switch", string(s.State), string(o.Side),
			"trading is halted%s. Cancelling still works. An admin can resume it, or close every position.", why)
	case s.State == ledger.ReduceOnly && !o.Reduces:
		return refusal(http.StatusConflict, "trading_halted", "kill_switch", string(s.State), string(o.Side),
			"trading is reduce_only%s, and the order does more than reduce a position.%s An admin can resume it.", why, j.hint())
	case j.Frozen && !o.Reduces:
		return fault.New(http.StatusPaymentRequired, "account_read_only",
			"The operator has frozen this organisation. Cancelling and closing positions still work; ask the operator to lift it.")
	}
	j.pass("kill_switch", "", string(s.State))
	return nil
}

// hint explains why an order against a position may not count as reducing it.
func (j *judge) hint() string {
	for _, o := range j.orders {
		if held := j.Quantity(o.Slot()); held.Sign() == -o.Side.Sign() && !o.Remaining().Above(held.Abs()) {
			return " Other orders are working to close " + o.Instrument.Symbol + ", or it covers a short option; cancel or close those first, or use close_all_positions."
		}
	}
	return ""
}

// valid holds an order to its instrument's lot and tick. Whatever is held can be closed whole.
func (j *judge) valid(o *ledger.Order, held money.Decimal) error {
	i := &o.Instrument
	if i.Kind == broker.Index {
		return refuse("tradable", "", i.Symbol, "%s is an index; trade a fund, future or option on it.", i.Symbol).At("symbol")
	}
	if whole := o.Reduces && o.Remaining().Equal(held.Abs()); !whole && !o.Quantity.Cut(i.Lot).Equal(o.Quantity) {
		return refuse("lot_size", i.Lot.String(), o.Quantity.String(), "%s trades in multiples of %s, and %s is not one.", i.Symbol, i.Lot, o.Quantity).At("quantity")
	}
	for field, price := range map[string]money.Decimal{"price": o.Price, "trigger_price": o.Trigger} {
		if tick := i.TickAt(price); !price.Cut(tick).Equal(price) {
			return refuse("tick_size", tick.String(), price.String(), "prices of %s are multiples of %s; the nearest to %s is %s.",
				i.Symbol, tick, price, price.Nearest(tick)).At(field)
		}
	}
	return nil
}

// Price sets what an order is valued at: the worst that its own terms and the quote foretell.
func Price(o *ledger.Order, q broker.Quote) {
	o.Quoted, o.Reference = q.Last, q.Last.Max(q.Touch(o.Side))
	switch {
	case o.Costs != nil:
		o.Reference = q.Last.Min(o.Costs.Slip(q.Last, o.Side))
	case o.Type.HasLimit() && o.Side == broker.Buy:
		o.Reference = o.Price
	case o.Instrument.Kind.IsOption() && o.Side == broker.Sell:
		// A short option is the riskier the less it brings in.
		o.Reference = o.Price.Or(q.Touch(o.Side)).Or(q.Last)
	default:
		o.Reference = o.Reference.Max(o.Price).Max(o.Trigger)
	}
}

func (j *judge) permitted(o *ledger.Order) error {
	i := &o.Instrument
	if allowed := j.Limits.AllowedSymbols; len(allowed) > 0 && !slices.Contains(allowed, i.Symbol) && !slices.Contains(allowed, i.Underlying.Symbol) {
		return refuse("allowed_symbols", fault.Some(allowed, 20), i.Symbol, "the account may trade only %s, and not %s.", fault.Some(allowed, 20), i.Symbol).At("symbol")
	}
	if i.Unvalued {
		return refuse("tradable", "a known multiplier", i.Symbol, "the broker does not give the multiplier of %s, so no limit could be held against it.", i.Symbol).At("symbol")
	}
	if i.Expiry != "" && i.Expiry < j.Day() {
		return refuse("tradable", string(i.Expiry), string(j.Day()), "%s expired on %s.", i.Symbol, i.Expiry).At("symbol")
	}
	for _, p := range j.Positions {
		// Selling what a deployment holds would turn its own exit into a short that no guard had seen.
		if o.Deployment == "" && p.Deployment != "" && p.Instrument.Key == i.Key && p.Quantity.Sign() == -o.Side.Sign() {
			return refusal(http.StatusConflict, "held_by_deployment", "deployment_position", p.Quantity.String(), o.Quantity.String(),
				"%s of %s belong to the deployment %s. stop_deployment hands them to the account, and with close_positions closes them.",
				p.Quantity, i.Symbol, p.Deployment).With("deployment_id", p.Deployment)
		}
	}
	return j.within("max_order_quantity", j.Limits.MaxOrderQuantity, o.Quantity, "its quantity")
}

// Stale reports whether a quote is too old to trade on.
func Stale(a *ledger.Account, q broker.Quote, now time.Time) bool {
	limit := a.Limits.MaxQuoteAgeS
	return !a.Replays() && limit != nil && now.Sub(q.At).Seconds() > limit.Float()
}

// fresh refuses an order that has no present price to be judged by. While its market is shut, one with
// a price of its own is judged by the last close. On paper, a fresh quote is proof of a session.
func (j *judge) fresh(o *ledger.Order, q broker.Quote, missing error) error {
	symbol := o.Instrument.Symbol
	if missing != nil {
		return noQuote(symbol, missing)
	}
	if q.Currency != "" && q.Currency != j.Currency {
		return refuse("currency", j.Currency, q.Currency, "%s is priced in %s and the account is in %s; use an account in %s.", symbol, q.Currency, j.Currency, q.Currency).At("symbol")
	}
	if j.Replays() {
		return nil
	}
	hours, stale := broker.Hours(o.Instrument.Exchange), Stale(j.Account, q, j.Now)
	age := j.Now.Sub(q.At).Round(time.Second)
	switch open := hours.IsOpen(j.Now); {
	case stale && (open || age > longestClosure):
		advice := "try again when it has caught up"
		if open && q.At.Before(hours.Next(j.Now).Open) {
			advice = "it is from before today's open, so the market may be shut for a holiday"
		}
		return refusal(http.StatusServiceUnavailable, "stale_feed", "max_quote_age_s", j.Limits.MaxQuoteAgeS.String(), money.Float(age.Seconds()).String(),
			"the feed is stale. Its last quote for %s is %s old, and the limit is %s seconds; %s.", symbol, age, j.Limits.MaxQuoteAgeS, advice)
	case !open && (stale || j.Mode() == ledger.Live) && !o.Type.HasLimit():
		opens := hours.Next(j.Now).Open.Format(time.RFC3339)
		return refusal(http.StatusConflict, "market_closed", "session", opens, j.Now.In(hours.Zone()).Format(time.RFC3339),
			"the market is closed until %s, so the quote for %s is stale (%s old). Wait for the open, or give a limit price.", opens, symbol, age)
	}
	return nil
}

// longestClosure is longer than any weekend with its holidays.
const longestClosure = 5 * 24 * time.Hour

func noQuote(symbol string, cause error) error {
	why := fault.From(cause)
	if why.Type == "stale_feed" || why.Status < http.StatusInternalServerError {
		return why.With("guard", "quote")
	}
	return refusal(http.StatusServiceUnavailable, "stale_feed", "quote", "a fresh quote", "none", "the feed has no fresh quote for %s. %s", symbol, why.Message).Because(cause)
}

// collar keeps a limit price near the quote, or a stop's near its trigger. A target for what is held may be anywhere.
func (j *judge) collar(o *ledger.Order, q broker.Quote, held money.Decimal) error {
	limit, centre := j.Limits.PriceCollar, o.Trigger.Or(q.Last)
	isTarget := held.Sign() == -o.Side.Sign() && !o.Remaining().Above(held.Abs()) && centre.Cmp(o.Price) == o.Side.Sign()
	if limit == nil || !o.Type.HasLimit() || isTarget {
		return nil
	}
	away := o.Price.Sub(centre).Abs()
	distance := away.Div(centre, 6)
	if away.Above(limit.Mul(centre)) {
		percent := money.Int(100)
		return refuse("price_collar", limit.String(), distance.String(), "its price of %s is %s%% from %s, and the limit is %s%%. Check the price against get_quote.",
			o.Price, distance.Mul(percent).Round(2), centre, limit.Mul(percent)).At("price")
	}
	j.pass("price_collar", limit.String(), distance.String())
	return nil
}
