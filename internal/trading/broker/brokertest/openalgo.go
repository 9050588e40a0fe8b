package brokertest

import (
	"encoding/json"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"assay/internal/trading/broker"
	"assay/internal/trading/money"
)

// OpenAlgo serves an exchange as an OpenAlgo host does for Zerodha.
func OpenAlgo(e *Exchange, listed ...broker.Instrument) *Server {
	s := newServer(e, listed, func(w http.ResponseWriter, status int, message string) {
		write(w, status, object{"status": "error", "message": message})
	})
	h := host{s}
	for endpoint, answer := range map[string]func(*State, hostRequest) any{
		"placeorder": h.place, "modifyorder": h.modify, "cancelorder": h.cancel, "orderbook": h.orders, "tradebook": h.trades, "positionbook": h.positions,
		"holdings": h.holdings, "funds": h.funds, "symbol": h.symbol, "instruments": h.instruments, "multiquotes": h.quotes, "depth": h.depth, "history": h.history, "margin": h.margin,
		"market/holidays": h.holidays,
	} {
		s.handle("/api/v1/"+endpoint, func(state *State, r *http.Request) any {
			in := hostRequest{APIKey: r.FormValue("apikey"), Key: broker.Key{Exchange: r.FormValue("exchange")}}
			decoder := json.NewDecoder(r.Body)
			if decoder.DisallowUnknownFields(); (r.Method == http.MethodGet) != (endpoint == "instruments") {
				return failure{http.StatusMethodNotAllowed, "The method is not allowed."}
			} else if err := decoder.Decode(&in); err != nil && r.Method == http.MethodPost {
				return failure{http.StatusBadRequest, err.Error()}
			}
			if in.APIKey != Key || s.isSignedOut() {
				return failure{http.StatusForbidden, "Invalid openalgo apikey"}
			}
			reply := answer(state, in)
			if success, ok := reply.(object); ok {
				success["status"] = "success"
			}
			return reply
		})
	}
	return s
}

type host struct{ *Server }

// hostRequest has every field that some endpoint takes, and a host refuses any other.
type hostRequest struct {
	broker.Key
	APIKey, Strategy, OrderID, Product, Interval string

	Action          broker.Side
	PriceType       broker.PriceType
	Quantity, Price money.Number
	Trigger         *money.Number `json:"trigger_price"`
	Disclosed       *money.Number `json:"disclosed_quantity"`
	Start           string        `json:"start_date"`
	End             string        `json:"end_date"`
	Year            int
	Symbols         []broker.Key
	Positions       []map[string]string
}

func (in hostRequest) terms() broker.Terms {
	return broker.Terms{Type: in.PriceType, Quantity: in.Quantity.Decimal, Price: in.Price.Decimal, Trigger: in.Trigger.Decimal}
}

func (h host) find(key broker.Key) (broker.Instrument, bool) {
	return h.lookUp(func(i broker.Instrument) bool { return i.Key == key })
}

func (h host) place(state *State, in hostRequest) any {
	i, listed := h.find(in.Key)
	if !listed || in.Strategy == "" || in.Trigger == nil {
		return failure{http.StatusBadRequest, "Missing mandatory field(s)"}
	}
	return object{"orderid": state.Accept(broker.Order{Instrument: i, Product: in.Product, Side: in.Action, Terms: in.terms()}, h.Now()).BrokerID}
}

func (host) modify(state *State, in hostRequest) any {
	if in.Trigger == nil || in.Disclosed == nil || in.Symbol == "" || in.Action == "" || !state.Modify(state.Find(in.OrderID), in.terms()) {
		return failure{http.StatusBadRequest, "Failed to modify order"}
	}
	return object{"orderid": in.OrderID}
}

func (host) cancel(state *State, in hostRequest) any {
	if !state.Cancel(state.Find(in.OrderID)) {
		return failure{http.StatusBadRequest, "Failed to cancel order"}
	}
	return object{"orderid": in.OrderID}
}

func (h host) orders(state *State, _ hostRequest) any {
	rows := []object{}
	for _, o := range today(state, h.Now()) {
		terms := protected(state, o)
		rows = append(rows, object{
			"orderid": o.BrokerID, "symbol": o.Instrument.Symbol, "exchange": o.Instrument.Exchange, "action": o.Side, "product": o.Product, "pricetype": terms.Type,
			"quantity": o.Quantity, "price": number(terms.Price), "trigger_price": number(o.Trigger), "order_status": strings.ToLower(indianStatus(o)),
		})
	}
	return object{"data": object{"orders": rows}}
}

// trades lists the last trade twice, as a broker may.
func (h host) trades(state *State, _ hostRequest) any {
	rows := []object{}
	for _, o := range today(state, h.Now()) {
		for _, f := range o.Fills {
			rows = append(rows, object{
				"orderid": o.BrokerID, "tradeid": f.ID, "symbol": o.Instrument.Symbol, "exchange": o.Instrument.Exchange, "action": o.Side, "product": o.Product,
				"quantity": number(f.Quantity), "average_price": number(f.Price), "trade_value": number(f.Quantity.Mul(f.Price)),
			})
		}
	}
	return object{"data": append(rows, rows[max(len(rows)-1, 0):]...)}
}

func (h host) positions(state *State, _ hostRequest) any {
	rows := []object{}
	for _, s := range splits(state, h.Now()) {
		rows = append(rows, object{
			"symbol": s.Instrument.Symbol, "exchange": s.Instrument.Exchange, "product": s.Product, "quantity": s.Quantity, "average_price": s.AveragePrice, "ltp": s.Last,
			"pnl": s.tradedToday.Mul(s.Last).Sub(s.paidToday),
		})
	}
	return object{"data": rows}
}

func (h host) holdings(state *State, _ hostRequest) any {
	rows, total := []object{}, money.Decimal{}
	for _, s := range splits(state, h.Now()) {
		if left := s.delivered.Add(s.Quantity.Min(money.Decimal{})); left.Sign() > 0 {
			rows, total = append(rows, object{"symbol": s.Instrument.Symbol, "exchange": s.Instrument.Exchange, "product": "CNC", "quantity": number(left)}), total.Add(left.Mul(s.Last))
		}
	}
	return object{"data": object{"holdings": rows, "statistics": object{"totalholdingvalue": number(total)}}}
}

// funds counts the day's purchases among the debits, and its sales against them. An earlier day's premium has left the account.
func (h host) funds(state *State, _ hostRequest) any {
	var blocked money.Decimal
	for _, s := range splits(state, h.Now()) {
		if blocked = blocked.Add(s.paidToday); !s.Instrument.Kind.IsOption() {
			blocked = blocked.Add(s.Quantity.Sub(s.tradedToday).Mul(s.Last))
		}
	}
	return object{"data": object{"availablecash": state.Cash, "utiliseddebits": blocked}}
}

func hostInstrument(i broker.Instrument) object {
	return object{"symbol": i.Symbol, "exchange": i.Exchange, "name": i.Name, "strike": number(i.Strike.Or(money.New(-1, -2))), "lotsize": number(i.Lot), "tick_size": number(i.Tick)}
}

func (h host) symbol(_ *State, in hostRequest) any {
	if i, listed := h.find(in.Key); listed {
		return object{"data": hostInstrument(i)}
	}
	return failure{http.StatusNotFound, "Symbol not found"}
}

func (h host) instruments(_ *State, in hostRequest) any {
	rows := []object{}
	for _, i := range h.Listed {
		if i.Exchange == in.Exchange {
			rows = append(rows, hostInstrument(i))
		}
	}
	return object{"data": rows}
}

func (h host) quotes(state *State, in hostRequest) any {
	rows := []object{}
	for _, i := range h.Listed {
		if last := number(state.Prices[i.Key]); slices.Contains(in.Symbols, i.Key) {
			rows = append(rows, object{"symbol": i.Symbol, "exchange": i.Exchange, "data": object{
				"ltp": last, "prev_close": state.previousClose(i.Key), "bid": number(state.Touch(i.Key, broker.Sell)), "ask": number(state.Touch(i.Key, broker.Buy)),
			}})
		}
	}
	return object{"results": rows}
}

func (host) depth(state *State, in hostRequest) any {
	return object{"data": object{"bids": levels(state, in.Key, broker.Sell, 7), "asks": levels(state, in.Key, broker.Buy, 9)}}
}

func (h host) history(state *State, in hostRequest) any {
	i, _ := h.find(in.Key)
	from, _ := time.ParseInLocation(time.DateOnly, in.Start, india())
	to, _ := time.ParseInLocation(time.DateOnly, in.End, india())
	rows := []object{}
	for _, c := range h.Candles(state, i, intervalNamed(in.Interval), from, to.Add(24*time.Hour-time.Second)) {
		rows = append(rows, object{"timestamp": c.Start.Unix(), "open": c.Open, "high": c.High, "low": c.Low, "close": c.Close, "volume": c.Volume})
	}
	return object{"data": rows}
}

func (host) margin(_ *State, in hostRequest) any {
	return object{"data": object{"total_margin_required": MarginEach * len(in.Positions)}}
}

func (host) holidays(_ *State, in hostRequest) any {
	if in.Year < 2020 || in.Year > 2050 {
		return failure{http.StatusBadRequest, "Must be greater than or equal to 2020 and less than or equal to 2050."}
	}
	day := func(monthDay, name string, closed ...string) object {
		return object{"date": strconv.Itoa(in.Year) + monthDay, "description": name, "closed_exchanges": closed}
	}
	return object{"data": []object{day("-04-01", "Banks' closing of accounts"), day("-08-15", "Independence Day", "NSE", "BSE", "NFO", "BFO", "CDS", "BCD", "MCX")}}
}
