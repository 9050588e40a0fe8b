package brokertest

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"assay/internal/trading/broker"
	"assay/internal/trading/money"
)

// Alpaca serves an exchange as Alpaca does, with the trading and the market data APIs at one address.
func Alpaca(e *Exchange, listed ...broker.Instrument) *Server {
	s := newServer(e, listed, func(w http.ResponseWriter, status int, message string) {
		reply := object{"message": message}
		if status == http.StatusUnprocessableEntity || status == http.StatusNotFound {
			reply["code"] = map[int]int{http.StatusUnprocessableEntity: 40010001, http.StatusNotFound: 40410000}[status]
		}
		write(w, status, reply)
	})
	a := alpaca{s}
	for pattern, answer := range map[string]func(*State, *http.Request) any{
		"POST /v2/orders": a.place, "GET /v2/orders": a.list, "GET /v2/orders/{id}": a.get, "GET /v2/orders:by_client_order_id": a.get,
		"PATCH /v2/orders/{id}": a.replace, "DELETE /v2/orders/{id}": a.cancel, "GET /v2/positions": a.positions, "GET /v2/account": a.account,
		"GET /v2/assets": a.assets, "GET /v2/assets/{symbol}": a.assets, "GET /v2/options/contracts": a.contracts,
		"GET /v2/stocks/snapshots": a.snapshots, "GET /v1beta3/crypto/us/snapshots": a.snapshots, "GET /v1beta1/options/snapshots": a.snapshots,
		"GET /v2/stocks/bars": a.bars, "GET /v1beta3/crypto/us/bars": a.bars, "GET /v1beta1/options/bars": a.bars,
		"GET /v1beta3/crypto/us/latest/orderbooks": a.books,
	} {
		s.handle(pattern, func(state *State, r *http.Request) any {
			if r.Header.Get("Apca-Api-Key-Id") != Key || r.Header.Get("Apca-Api-Secret-Key") != Secret || s.isSignedOut() {
				return failure{http.StatusForbidden, "forbidden."}
			}
			return answer(state, r)
		})
	}
	return s
}

type alpaca struct{ *Server }

const uuidPrefix = "00000000-0000-4000-8000-"

var (
	alpacaTypes    = map[string]broker.PriceType{"market": broker.Market, "limit": broker.Limit, "stop": broker.StopMarket, "stop_limit": broker.StopLimit}
	alpacaStatuses = map[broker.Status]string{broker.Filled: "filled", broker.Cancelled: "canceled", broker.Expired: "expired", broker.Rejected: "rejected"}
)

func classOf(i broker.Instrument) string {
	return map[broker.Kind]string{broker.Equity: "us_equity", broker.Crypto: "crypto", broker.Call: "us_option", broker.Put: "us_option"}[i.Kind]
}

// isLeg reports whether an order is the stop of a pair.
func isLeg(o *Order) bool { return o.Partner != "" && o.Type.HasTrigger() }

func (a alpaca) show(state *State, o *Order, nested bool) object {
	filled, price := o.Filled()
	shown := object{
		"id": uuidPrefix + o.BrokerID, "client_order_id": cmp.Or(o.ID, uuidPrefix+o.BrokerID), "symbol": o.Instrument.Symbol, "asset_class": classOf(o.Instrument),
		"side": strings.ToLower(string(o.Side)), "qty": o.Quantity, "filled_qty": filled, "filled_avg_price": nil, "status": cmp.Or(alpacaStatuses[o.Status], "new"), "legs": nil,
	}
	for name, is := range alpacaTypes {
		if is == o.Type {
			shown["type"] = name
		}
	}
	for name, value := range map[string]money.Decimal{"limit_price": o.Price, "stop_price": o.Trigger, "filled_avg_price": price} {
		if !value.IsZero() {
			shown[name] = value
		}
	}
	if o.Replaces != "" {
		shown["replaces"] = uuidPrefix + o.Replaces
	}
	if o.ReplacedBy != "" {
		shown["status"], shown["replaced_by"] = "replaced", uuidPrefix+o.ReplacedBy
	} else if !o.Status.Final() && filled.Sign() > 0 {
		shown["status"] = "partially_filled"
	}
	if nested && o.Partner != "" && !isLeg(o) {
		shown["legs"] = []object{a.show(state, state.Find(o.Partner), false)}
	}
	return shown
}

type alpacaPrices struct {
	Limit money.Number `json:"limit_price"`
	Stop  money.Number `json:"stop_price"`
}

type alpacaTicket struct {
	alpacaPrices
	Symbol, Side, Type string

	Qty        money.Number
	ClientID   string       `json:"client_order_id"`
	Lasts      string       `json:"time_in_force"`
	Class      string       `json:"order_class"`
	TakeProfit alpacaPrices `json:"take_profit"`
	StopLoss   alpacaPrices `json:"stop_loss"`
}

func (a alpaca) place(state *State, r *http.Request) any {
	var t alpacaTicket
	err := json.NewDecoder(r.Body).Decode(&t)
	i, listed := a.lookUp(func(i broker.Instrument) bool { return i.Symbol == t.Symbol })
	side, whole := broker.Side(strings.ToUpper(t.Side)), t.Qty.Round(0).Equal(t.Qty.Decimal)
	switch {
	case err != nil || !listed:
		return failure{http.StatusUnprocessableEntity, "asset not found"}
	case slices.ContainsFunc(state.Orders, func(o *Order) bool { return o.ID == t.ClientID }):
		return failure{http.StatusUnprocessableEntity, "client_order_id must be unique"}
	case i.Kind == broker.Crypto && t.Lasts != "gtc", i.Kind != broker.Crypto && !whole && t.Lasts != "day":
		return failure{http.StatusUnprocessableEntity, "invalid time_in_force"}
	case side == broker.Sell && a.crosses(state, i, t.Qty.Decimal):
		return failure{http.StatusUnprocessableEntity, "insufficient qty available for order"}
	case side == broker.Sell && t.Stop.Or(t.StopLoss.Stop.Decimal).Above(state.Prices[i.Key]):
		return failure{http.StatusUnprocessableEntity, "stop price must be less than current price"}
	}
	order := broker.Order{ID: t.ClientID, Instrument: i, Product: broker.Delivery, Side: side, Protective: t.Lasts == "gtc"}
	if order.Terms = (broker.Terms{Type: alpacaTypes[t.Type], Quantity: t.Qty.Decimal, Price: t.Limit.Or(t.TakeProfit.Limit.Decimal), Trigger: t.Stop.Decimal}); i.Expiry != "" {
		order.Product = broker.Overnight
	}
	o := state.Accept(order, a.Now())
	if t.Class == "oco" {
		order.ID, order.Partner, order.Terms = "", o.BrokerID, broker.Terms{Type: broker.StopMarket, Quantity: t.Qty.Decimal, Trigger: t.StopLoss.Stop.Decimal}
		o.Partner = state.Accept(order, a.Now()).BrokerID
	}
	return a.show(state, o, true)
}

// crosses reports whether a sale is for more of a long position than working orders leave free.
func (alpaca) crosses(state *State, i broker.Instrument, quantity money.Decimal) bool {
	p := state.Positions[Holding{i.Key, broker.Delivery}]
	for _, o := range state.Orders {
		if o.Instrument.Key == i.Key && o.Side == broker.Sell && !o.Status.Final() && !isLeg(o) {
			quantity = quantity.Add(o.Left())
		}
	}
	return p != nil && p.Quantity.Sign() > 0 && quantity.Above(p.Quantity)
}

func (alpaca) named(state *State, r *http.Request) *Order {
	if name := r.URL.Query().Get("client_order_id"); name != "" {
		if i := slices.IndexFunc(state.Orders, func(o *Order) bool { return o.ID == name }); i >= 0 {
			return state.Orders[i]
		}
	}
	return state.Find(strings.TrimPrefix(r.PathValue("id"), uuidPrefix))
}

func (a alpaca) get(state *State, r *http.Request) any {
	if o := a.named(state, r); o != nil {
		return a.show(state, o, r.URL.Query().Get("nested") == "true")
	}
	return failure{http.StatusNotFound, "order not found"}
}

func (a alpaca) list(state *State, r *http.Request) any {
	query, page := r.URL.Query(), []object{}
	limit, _ := strconv.Atoi(cmp.Or(query.Get("limit"), "50"))
	for _, o := range slices.Backward(state.Orders) {
		before := query.Get("before_order_id")
		if len(page) < limit && !isLeg(o) && o.Status.Final() == (query.Get("status") == "closed") && (before == "" || uuidPrefix+o.BrokerID < before) {
			page = append(page, a.show(state, o, true))
		}
	}
	return page
}

func (a alpaca) replace(state *State, r *http.Request) any {
	var t alpacaTicket
	old := a.named(state, r)
	if err := json.NewDecoder(r.Body).Decode(&t); err != nil || old == nil || old.Status.Final() {
		return failure{http.StatusUnprocessableEntity, "order is not open"}
	}
	order := old.Order
	order.ID, order.Quantity, order.Price, order.Trigger = t.ClientID, t.Qty.Or(old.Quantity), t.Limit.Or(old.Price), t.Stop.Or(old.Trigger)
	return a.show(state, state.Replace(old, order, a.Now()), false)
}

func (a alpaca) cancel(state *State, r *http.Request) any {
	if !state.Cancel(a.named(state, r)) {
		return failure{http.StatusUnprocessableEntity, "order is not cancelable"}
	}
	return nil
}

func (alpaca) positions(state *State, _ *http.Request) any {
	rows := []object{}
	for _, p := range state.Held() {
		rows = append(rows, object{
			"symbol": strings.ReplaceAll(p.Instrument.Symbol, "/", ""), "asset_class": classOf(p.Instrument), "qty": p.Quantity,
			"side": map[int]string{1: "long", -1: "short"}[p.Quantity.Sign()], "avg_entry_price": p.AveragePrice, "current_price": p.Last,
		})
	}
	return rows
}

func (alpaca) account(state *State, _ *http.Request) any {
	return object{"id": uuidPrefix + "000000000000", "status": "ACTIVE", "cash": state.Cash, "equity": state.Equity(), "buying_power": state.Cash}
}

func (a alpaca) assets(_ *State, r *http.Request) any {
	rows := []object{}
	for _, i := range a.Listed {
		row := object{"symbol": i.Symbol, "class": classOf(i), "name": i.Name, "tradable": true, "fractionable": i.Lot.IsZero()}
		if i.Symbol == r.PathValue("symbol") {
			return row
		} else if classOf(i) == r.URL.Query().Get("asset_class") {
			rows = append(rows, row)
		}
	}
	if r.PathValue("symbol") != "" {
		return failure{http.StatusNotFound, "asset not found"}
	}
	return rows
}

// pageOf returns the part of some rows that a request's page_token asks for, and the token of the next. Alpaca may send less than the limit.
func pageOf[T any](r *http.Request, rows []T, size int) ([]T, *string) {
	from, _ := strconv.Atoi(r.URL.Query().Get("page_token"))
	if to := from + size; to < len(rows) {
		return rows[from:to], new(strconv.Itoa(to))
	}
	return rows[from:], nil
}

func (a alpaca) contracts(_ *State, r *http.Request) any {
	rows := []object{}
	for _, i := range broker.On(a.Listed, broker.Key{Symbol: r.URL.Query().Get("underlying_symbols")}) {
		if string(i.Expiry) <= cmp.Or(r.URL.Query().Get("expiration_date_lte"), a.Now().AddDate(0, 0, 3).Format(time.DateOnly)) {
			rows = append(rows, object{"symbol": i.Symbol, "tradable": true})
		}
	}
	rows, next := pageOf(r, rows, 12)
	return object{"option_contracts": rows, "next_page_token": next}
}

func (a alpaca) asked(r *http.Request) (found []broker.Instrument) {
	symbols := strings.Split(r.URL.Query().Get("symbols"), ",")
	return slices.DeleteFunc(slices.Clone(a.Listed), func(i broker.Instrument) bool { return !slices.Contains(symbols, i.Symbol) })
}

func (a alpaca) snapshots(state *State, r *http.Request) any {
	all := object{}
	for _, i := range a.asked(r) {
		at, last := broker.Hours(i.Exchange).LastOpen(a.Now()), number(state.Prices[i.Key])
		all[i.Symbol] = object{
			"latestTrade": object{"t": at, "p": last}, "prevDailyBar": object{"c": state.previousClose(i.Key)},
			"latestQuote": object{"t": at, "bp": number(state.Touch(i.Key, broker.Sell)), "ap": number(state.Touch(i.Key, broker.Buy))},
		}
	}
	if strings.Contains(r.URL.Path, "stocks") {
		return all
	}
	return object{"snapshots": all}
}

func (a alpaca) bars(state *State, r *http.Request) any {
	query, rows := r.URL.Query(), []object{}
	from, _ := time.Parse(time.RFC3339, query.Get("start"))
	to, err := time.Parse(time.RFC3339, query.Get("end"))
	if err != nil {
		to = a.Now()
	} else if a.Now().Sub(to) < 15*time.Minute {
		return failure{http.StatusForbidden, "subscription does not permit querying recent SIP data"}
	}
	for _, i := range a.asked(r) {
		for _, c := range a.Candles(state, i, intervalNamed(query.Get("timeframe")), from, to) {
			rows = append(rows, object{"t": c.Start.UTC(), "o": c.Open, "h": c.High, "l": c.Low, "c": c.Close, "v": c.Volume})
		}
	}
	rows, next := pageOf(r, rows, 200)
	return object{"bars": object{query.Get("symbols"): rows}, "next_page_token": next}
}

func (a alpaca) books(state *State, r *http.Request) any {
	all := object{}
	for _, i := range a.asked(r) {
		all[i.Symbol] = object{"b": []object{{"p": number(state.Touch(i.Key, broker.Sell)), "s": 7}}, "a": []object{{"p": number(state.Touch(i.Key, broker.Buy)), "s": 9}}}
	}
	return object{"orderbooks": all}
}
