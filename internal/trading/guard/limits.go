package guard

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"time"

	"assay/internal/trading/ledger"
	"assay/internal/trading/money"
)

// dust is what rounding may add to the orders of a deployment that invests all it has.
var dust = money.New(1, -2)

// within holds a value to a limit, if there is one.
func (j *judge) within(guard string, limit *money.Decimal, value money.Decimal, what string) error {
	if limit == nil {
		return nil
	}
	if value.Above(*limit) {
		return refuse(guard, limit.String(), value.String(), "%s is %s, and the limit is %s. Order less, or ask an admin to raise it.%s", what, value, limit, j.hint())
	}
	j.pass(guard, limit.String(), value.String())
	return nil
}

// limits runs the guards that look at the orders together, with all that the account holds and has ordered.
func (j *judge) limits(before Totals) error {
	if err := j.marked(); err != nil {
		return err
	}
	if err := j.sizes(); err != nil {
		return err
	}
	after, equity, limits := j.exposure.Totals(), j.Equity(), &j.Limits
	if limit := limits.MaxDailyLoss; limit != nil {
		loss := j.Today.Equity.Sub(equity).Positive()
		if loss.Sign() > 0 && !limit.Above(loss) {
			return refuse("max_daily_loss", limit.String(), loss.String(),
				"the account has lost %s today, and the limit is %s. Positions can still be reduced.%s", loss, limit, j.hint())
		}
		j.pass("max_daily_loss", limit.String(), loss.String())
	}
	return cmp.Or(
		j.buyingPower(before, after, equity), j.gross(before, after, equity),
		j.within("max_daily_turnover", limits.MaxDailyTurnover, j.Today.Turnover.Add(j.exposure.Turnover), "the day's turnover with working orders"),
		j.pace(),
	)
}

// marked refuses orders while any position's worth is unknown, since equity then is too.
func (j *judge) marked() error {
	if j.Replays() {
		return nil
	}
	for _, p := range j.Positions {
		if _, err := j.Quote(p.Instrument.Key); err != nil {
			return refusal(http.StatusServiceUnavailable, "stale_feed", "position_data", "a quote for each position", p.Instrument.Symbol,
				"the account holds %s, which has no quote, so its equity is unknown. Try again, or close that position.", p.Instrument.Symbol).Because(err)
		}
	}
	return nil
}

// sizes holds each order to the limits on an order and on a position. The options on one underlying count as one order.
func (j *judge) sizes() error {
	all := j.orders
	defer func() { j.orders = all }()
	var parts [][]*ledger.Order
	for _, o := range all {
		i := slices.IndexFunc(parts, func(part []*ledger.Order) bool {
			return o.Instrument.Kind.IsOption() && part[0].Instrument.Kind.IsOption() && part[0].Instrument.Underlying == o.Instrument.Underlying
		})
		if i < 0 {
			i, parts = len(parts), append(parts, nil)
		}
		parts[i] = append(parts[i], o)
	}
	for _, j.orders = range parts {
		key := j.orders[0].Instrument.Key
		err := j.within("max_order_value", j.Limits.MaxOrderValue, j.stake(), "the value ordered of "+key.Symbol)
		if limit := j.Limits.MaxPositionValue; err == nil && limit != nil {
			err = j.within("max_position_value", limit, j.exposure.position(&j.orders[0].Instrument), "the position in "+key.Symbol+" with its working orders")
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// buyingPower holds a paper account's own orders, fees included, to the equity that is free.
// A deployment sizes its orders within its own cash, and a live broker keeps its own count.
func (j *judge) buyingPower(before, after Totals, equity money.Decimal) error {
	needed := after.Margin.Sub(before.Margin)
	if j.Mode() == ledger.Live || j.orders[0].Deployment != "" || needed.Sign() <= 0 {
		return nil
	}
	for _, o := range j.orders {
		needed = needed.Add(j.Costs.Fee(o.Instrument.Value(o.Remaining(), o.Reference)))
	}
	free := before.Free(equity)
	if needed.Above(free) {
		return refuse("buying_power", free.Positive().String(), needed.String(),
			"it needs %s, and the buying power is %s after positions, working orders and deployments. Order less, or close something.%s", needed, free.Positive(), j.hint())
	}
	j.pass("buying_power", free.String(), needed.String())
	return nil
}

// gross holds exposure to a multiple of equity before the day's costs, and only if the orders raise it.
func (j *judge) gross(before, after Totals, equity money.Decimal) error {
	multiple := j.Limits.MaxGrossExposure
	if multiple == nil || !after.Gross.Above(before.Gross) {
		return nil
	}
	limit := equity.Add(j.Today.Costs).Mul(*multiple).Round(money.CashPlaces)
	if after.Gross.Above(limit.Add(dust)) {
		return refuse("max_gross_exposure", limit.String(), after.Gross.String(),
			"gross exposure with working orders would be %s, and the limit is %s, which is %s times equity. Order less, or close something.%s",
			after.Gross, limit, multiple, j.hint())
	}
	j.pass("max_gross_exposure", limit.String(), after.Gross.String())
	return nil
}

// room refuses a caller more orders than leave the open ones within a limit.
func (j *judge) room(limit, more int) error {
	if open := len(j.Open) + more; open > limit && j.Replaces == nil && j.Credential != "" {
		return refuse("max_open_orders", strconv.Itoa(limit), strconv.Itoa(open), "the account would have %d open orders, and the limit is %d. Cancel some.", open, limit)
	}
	return nil
}

// pace bounds open orders, and each credential's orders in a minute. It counts the orders, so it is the last guard.
func (j *judge) pace() error {
	if err := j.room(MaxOpenOrders, len(j.orders)); err != nil {
		return err
	}
	limit := j.Limits.MaxOrdersPerMinute
	if limit == nil || j.Credential == "" {
		return nil
	}
	start := j.Now.Truncate(time.Minute)
	if j.Minute.Start < start.Unix() {
		j.Minute = ledger.Minute{Start: start.Unix(), Orders: map[string]int{}}
	}
	count := j.Minute.Orders[j.Credential] + len(j.orders)
	if money.Int(int64(count)).Above(*limit) {
		throttled := refusal(http.StatusTooManyRequests, "rate_limited", "max_orders_per_minute", limit.String(), strconv.Itoa(count),
			"this credential would have placed %d orders in this minute, and the limit is %s. Wait for the next.", count, limit)
		throttled.RetryAfter = start.Add(time.Minute).Sub(j.Now)
		return throttled
	}
	j.Minute.Orders[j.Credential] = count
	j.pass("max_orders_per_minute", limit.String(), strconv.Itoa(count))
	return nil
}
