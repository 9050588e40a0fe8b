package brokertest

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"assay/internal/engine/calendar"
	"assay/internal/trading/broker"
	"assay/internal/trading/money"
)

// AccessToken is the session that Kite's stand-in gives.
const AccessToken = "stand-in-access-token"

// MarginEach is what the Indian stand-ins ask in margin for each order.
const MarginEach = 1500

// Kite serves an exchange as Kite Connect does. An instrument's Spelling is its tradingsymbol.
func Kite(e *Exchange, listed ...broker.Instrument) *Server {
	s := newServer(e, listed, func(w http.ResponseWriter, status int, message string) {
		kind := cmp.Or(map[int]string{http.StatusBadRequest: "InputException", http.StatusForbidden: "TokenException"}[status], "NetworkException")
		write(w, status, object{"status": "error", "message": message, "error_type": kind, "data": nil})
	})
	k := kite{s}
	for pattern, answer := range map[string]func(*State, *http.Request) any{
		"POST /session/token": k.session, "POST /orders/regular": k.place, "PUT /orders/regular/{id}": k.modify, "DELETE /orders/regular/{id}": k.cancel,
		"GET /orders": k.orders, "GET /trades": k.trades, "GET /portfolio/holdings": k.holdings, "GET /portfolio/positions": k.positions, "GET /user/margins": k.margins,
		"GET /quote": k.quote, "GET /instruments/{exchange}": k.instruments, "GET /instruments/historical/{token}/{interval}": k.history, "POST /margins/basket": k.basket,
	} {
		s.handle(pattern, func(state *State, r *http.Request) any {
			signed := r.Header.Get("Authorization") == "token "+Key+":"+AccessToken && !s.isSignedOut()
			if r.Header.Get("X-Kite-Version") != "3" || !signed && r.URL.Path != "/session/token" {
				return failure{http.StatusForbidden, "Incorrect `api_key` or `access_token`."}
			}
			switch data := answer(state, r); data.(type) {
			case failure, string:
				return data
			default:
				return object{"status": "success", "data": data}
			}
		})
	}
	return s
}

type kite struct{ *Server }

var india = calendar.Mumbai.Zone

// today returns the orders of the present day, which is all that an Indian broker's book holds.
func today(state *State, now time.Time) []*Order {
	return slices.DeleteFunc(slices.Clone(state.Orders), func(o *Order) bool { return o.At.In(india()).YearDay() != now.In(india()).YearDay() })
}

func spelling(i broker.Instrument) string { return cmp.Or(i.Spelling, i.Symbol) }

func (k kite) find(exchange, symbol string) (broker.Instrument, bool) {
	return k.lookUp(func(i broker.Instrument) bool {
		return spelling(i) == symbol && strings.TrimSuffix(i.Exchange, "_INDEX") == exchange
	})
}

func (k kite) session(_ *State, r *http.Request) any {
	if sum := sha256.Sum256([]byte(Key + RequestToken + Secret)); r.FormValue("checksum") != hex.EncodeToString(sum[:]) || r.FormValue("request_token") != RequestToken {
		return failure{http.StatusForbidden, "Token is invalid or has expired."}
	}
	k.SignOut(false)
	return object{"access_token": AccessToken}
}

func kiteTerms(r *http.Request) broker.Terms {
	return broker.Terms{Type: broker.PriceType(r.FormValue("order_type")), Quantity: decimal(r.FormValue("quantity")), Price: decimal(r.FormValue("price")), Trigger: decimal(r.FormValue("trigger_price"))}
}

var kiteTag = regexp.MustCompile(`^[a-zA-Z0-9]{0,20}$`)

func (k kite) place(state *State, r *http.Request) any {
	i, listed := k.find(r.FormValue("exchange"), r.FormValue("tradingsymbol"))
	order := broker.Order{ID: r.FormValue("tag"), Instrument: i, Product: r.FormValue("product"), Side: broker.Side(r.FormValue("transaction_type")), Terms: kiteTerms(r)}
	switch {
	case !listed || !kiteTag.MatchString(order.ID):
		return failure{http.StatusBadRequest, "The instrument or the tag is invalid."}
	case !order.Type.HasLimit() && decimal(r.FormValue("market_protection")).IsZero():
		return failure{http.StatusBadRequest, "Market orders without market protection are not allowed via API."}
	}
	return object{"order_id": state.Accept(order, k.Now()).BrokerID}
}

func (kite) modify(state *State, r *http.Request) any {
	if !state.Modify(state.Find(r.PathValue("id")), kiteTerms(r)) {
		return failure{http.StatusBadRequest, "Order cannot be modified as it is being processed."}
	}
	return object{"order_id": r.PathValue("id")}
}

func (kite) cancel(state *State, r *http.Request) any {
	if !state.Cancel(state.Find(r.PathValue("id"))) {
		return failure{http.StatusBadRequest, "Order cannot be cancelled as it is being processed."}
	}
	return object{"order_id": r.PathValue("id")}
}

// indianStatus returns an order's status as Kite has it. OpenAlgo has the same in lower case.
func indianStatus(o *Order) string {
	if !o.Status.Final() && o.Type.HasTrigger() && !o.Triggered {
		return "TRIGGER PENDING"
	}
	return cmp.Or(map[broker.Status]string{broker.Filled: "COMPLETE", broker.Cancelled: "CANCELLED", broker.Rejected: "REJECTED"}[o.Status], "OPEN")
}

func (k kite) orders(state *State, _ *http.Request) any {
	rows := []object{}
	for _, o := range today(state, k.Now()) {
		filled, price := o.Filled()
		if o.Status != broker.Filled {
			price = money.Decimal{} // Kite promises an average only for an order that is complete.
		}
		terms := protected(state, o)
		rows = append(rows, object{
			"order_id": o.BrokerID, "status": indianStatus(o), "status_message": nil, "tag": o.ID, "exchange": o.Instrument.Exchange, "tradingsymbol": spelling(o.Instrument),
			"order_type": terms.Type, "transaction_type": o.Side, "product": o.Product, "quantity": number(o.Quantity), "price": number(terms.Price),
			"trigger_price": number(o.Trigger), "average_price": number(price), "filled_quantity": number(filled),
		})
	}
	return rows
}

// protected returns an order's terms as Zerodha lists them. Market protection gives one without a limit a limit of Zerodha's own.
func protected(state *State, o *Order) broker.Terms {
	terms := o.Terms
	if limited, ok := map[broker.PriceType]broker.PriceType{broker.Market: broker.Limit, broker.StopMarket: broker.StopLimit}[o.Type]; ok {
		terms.Type, terms.Price = limited, o.Trigger.Or(state.Prices[o.Instrument.Key]).Mul(money.New(100+2*int64(o.Side.Sign()), -2))
	}
	return terms
}

func (k kite) trades(state *State, _ *http.Request) any {
	rows := []object{}
	for _, o := range today(state, k.Now()) {
		for _, f := range o.Fills {
			rows = append(rows, object{"trade_id": f.ID, "order_id": o.BrokerID, "quantity": number(f.Quantity), "average_price": number(f.Price)})
		}
	}
	return rows
}

// tradedToday returns what the day's fills have added to a position, and paid for it.
func tradedToday(state *State, now time.Time, holding Holding) (quantity, paid money.Decimal) {
	for _, o := range today(state, now) {
		if filled, price := o.Filled(); (Holding{o.Instrument.Key, o.Product}) == holding {
			quantity, paid = quantity.Add(filled.Signed(o.Side.Sign())), paid.Add(filled.Mul(price).Signed(o.Side.Sign()))
		}
	}
	return quantity, paid
}

// split is a position as Indian brokers show it: what was delivered before today, and the rest.
type split struct {
	broker.Position
	delivered, tradedToday, paidToday money.Decimal
}

func splits(state *State, now time.Time) (all []split) {
	positions := state.Held()
	for _, o := range today(state, now) {
		if !slices.ContainsFunc(positions, func(p broker.Position) bool { return p.Instrument.Key == o.Instrument.Key && p.Product == o.Product }) {
			positions = append(positions, broker.Position{Instrument: o.Instrument, Product: o.Product, Last: state.Prices[o.Instrument.Key]})
		}
	}
	for _, p := range positions {
		s := split{Position: p}
		traded, paid := tradedToday(state, now, Holding{p.Instrument.Key, p.Product})
		if s.tradedToday, s.paidToday = traded, paid; p.Product == broker.Delivery {
			s.delivered, s.Quantity = p.Quantity.Sub(traded), traded
		}
		all = append(all, s)
	}
	return all
}

func (k kite) holdings(state *State, _ *http.Request) any {
	rows := []object{}
	for _, s := range splits(state, k.Now()) {
		if s.delivered.Sign() > 0 {
			// A holding is listed under either exchange, wherever it was bought.
			sold := s.Quantity.Neg().Positive()
			rows = append(rows, object{
				"tradingsymbol": spelling(s.Instrument), "exchange": "BSE", "product": "CNC", "quantity": number(s.delivered.Sub(sold)), "used_quantity": number(sold),
				"opening_quantity": number(s.delivered), "average_price": number(s.AveragePrice), "last_price": number(s.Last),
			})
		}
	}
	return rows
}

func (k kite) positions(state *State, _ *http.Request) any {
	rows := []object{}
	for _, s := range splits(state, k.Now()) {
		rows = append(rows, object{
			"tradingsymbol": spelling(s.Instrument), "exchange": s.Instrument.Exchange, "product": s.Product, "quantity": number(s.Quantity), "multiplier": 1,
			"average_price": number(s.AveragePrice), "last_price": number(s.Last), "day_buy_value": number(s.paidToday.Positive()), "day_sell_value": number(s.paidToday.Neg().Positive()),
		})
	}
	return object{"net": rows, "day": rows}
}

func (k kite) margins(state *State, _ *http.Request) any {
	opening := state.Cash
	for _, s := range splits(state, k.Now()) {
		opening = opening.Add(s.paidToday)
	}
	return object{
		"equity":    object{"enabled": true, "net": number(state.Cash), "available": object{"opening_balance": number(opening), "live_balance": number(state.Cash)}},
		"commodity": object{"enabled": false, "net": 0},
	}
}

// levels returns one side of a book, padded as Indian brokers pad it.
func levels(state *State, key broker.Key, side broker.Side, quantity int) []object {
	return []object{{"price": number(state.Touch(key, side)), "quantity": quantity}, {"price": 0, "quantity": 0}}
}

func (k kite) quote(state *State, r *http.Request) any {
	all := object{}
	for _, name := range r.URL.Query()["i"] {
		exchange, symbol, _ := strings.Cut(name, ":")
		if i, listed := k.find(exchange, symbol); listed {
			last := number(state.Prices[i.Key])
			all[name] = object{
				"timestamp": calendar.Mumbai.LastOpen(k.Now()).In(india()).Format(time.DateTime), "last_price": last, "oi": 0, "ohlc": object{"close": state.previousClose(i.Key)},
				"depth": object{"buy": levels(state, i.Key, broker.Sell, 7), "sell": levels(state, i.Key, broker.Buy, 9)},
			}
		}
	}
	return all
}

func indianType(i broker.Instrument) string {
	return cmp.Or(map[broker.Kind]string{broker.Future: "FUT", broker.Call: "CE", broker.Put: "PE"}[i.Kind], "EQ")
}

func (k kite) instruments(_ *State, r *http.Request) any {
	text := "instrument_token,exchange_token,tradingsymbol,name,last_price,expiry,strike,tick_size,lot_size,instrument_type,segment,exchange\n"
	for token, i := range k.Listed {
		exchange, index := strings.CutSuffix(i.Exchange, "_INDEX")
		if segment := map[bool]string{true: "INDICES", false: exchange}[index]; exchange == r.PathValue("exchange") {
			text += fmt.Sprintf("%d,0,%s,%q,0,%s,%s,%s,%s,%s,%s,%s\n", token, spelling(i), i.Name, i.Expiry, i.Strike, i.Tick, i.Lot, indianType(i), segment, exchange)
		}
	}
	return text
}

func (k kite) history(state *State, r *http.Request) any {
	token, _ := strconv.Atoi(r.PathValue("token"))
	from, _ := time.ParseInLocation(time.DateTime, r.FormValue("from"), india())
	to, _ := time.ParseInLocation(time.DateTime, r.FormValue("to"), india())
	if most := cmp.Or(map[string]int{"minute": 60, "day": 2000}[r.PathValue("interval")], 400); to.After(from.AddDate(0, 0, most)) {
		return failure{http.StatusBadRequest, "interval exceeds max limit"}
	}
	rows := [][]any{}
	for _, c := range k.Candles(state, k.Listed[token], intervalNamed(r.PathValue("interval")), from, to) {
		rows = append(rows, []any{c.Start.In(india()).Format("2006-01-02T15:04:05-0700"), c.Open, c.High, c.Low, c.Close, c.Volume})
	}
	return object{"candles": rows}
}

func (kite) basket(_ *State, r *http.Request) any {
	var rows []struct{ Quantity float64 }
	if err := json.NewDecoder(r.Body).Decode(&rows); err != nil {
		return failure{http.StatusBadRequest, err.Error()}
	}
	return object{"initial": object{"total": 2 * MarginEach * len(rows)}, "final": object{"total": MarginEach * len(rows)}}
}
