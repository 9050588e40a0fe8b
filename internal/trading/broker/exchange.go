package broker

import (
	"cmp"
	"strings"
	"time"

	"assay/internal/engine/calendar"
	"assay/internal/engine/ticker"
	"assay/internal/platform/lazy"
	"assay/internal/platform/verb"
	"assay/internal/trading/money"
)

// The exchanges that stand for several venues. A share bought on one American venue is sold on any.
const (
	US    = "US"
	Coins = "CRYPTO"
	// Elsewhere is any other market, which the symbol names as providers do: VOD.L.
	Elsewhere = "OTHER"
)

// Exchanges lists the exchanges, as orders name them.
var Exchanges = []string{US, Coins, "NSE", "BSE", "NFO", "BFO", "CDS", "BCD", "MCX", "NSE_INDEX", "BSE_INDEX", Elsewhere}

// ExchangeNamed returns an exchange as Exchanges spells it, or the name in capitals if it is none of them.
func ExchangeNamed(name string) string {
	switch name = strings.ToUpper(strings.TrimSpace(name)); name {
	case "NYSE", "NASDAQ", "AMEX", "ARCA", "NYSEARCA", "BATS", "OTC", "OPRA":
		return US
	}
	return name
}

// Hours returns an exchange's regular sessions. One that is not known is taken for open on every weekday.
func Hours(exchange string) calendar.Hours {
	switch exchange {
	case US:
		return calendar.NewYork
	case Coins:
		return calendar.AroundTheClock
	case "NSE", "BSE", "NFO", "BFO", "NSE_INDEX", "BSE_INDEX":
		return calendar.Mumbai
	case "CDS", "BCD":
		return calendar.MumbaiCurrencies
	case "MCX":
		return calendar.MumbaiCommodities
	}
	return calendar.AllWeekdays
}

// KnowsHolidays reports whether Hours has an exchange's holidays in a year.
func KnowsHolidays(exchange string, year int) bool {
	market := Hours(exchange).Market
	return market != calendar.Weekdays && market.Knows(year)
}

// Pair returns a pair of coins as BTC/USD, however it was spelled, and false for any other symbol.
func Pair(symbol string) (string, bool) {
	if coin, price, ok := ticker.Pair(symbol); ok {
		return coin + "/" + price, true
	}
	return symbol, false
}

var listedOption = lazy.Regexp(`^([A-Z]{1,6})(\d{6})([CP])(\d{8})$`)

// ListedOption reads the symbol of a standard American option, such as AAPL260116C00150000.
// A contract is for 100 shares. One adjusted for a merger has a digit in its root, and is not read.
func ListedOption(symbol string) (Instrument, bool) {
	parts := listedOption().FindStringSubmatch(symbol)
	if parts == nil {
		return Instrument{}, false
	}
	expiry, err := time.Parse("060102", parts[2])
	strike, _ := money.Parse(parts[4] + "e-3") // They are digits.
	return Instrument{
		Key: Key{symbol, US}, Kind: map[string]Kind{"C": Call, "P": Put}[parts[3]], Lot: money.One, Multiplier: money.Int(100),
		Underlying: Key{parts[1], US}, Expiry: verb.DayOf(expiry), Strike: strike,
	}, err == nil
}

// indianIndices gives the exchange of each index that has derivatives.
var indianIndices = map[string]string{
	"NIFTY": "NSE_INDEX", "BANKNIFTY": "NSE_INDEX", "FINNIFTY": "NSE_INDEX", "MIDCPNIFTY": "NSE_INDEX", "NIFTYNXT50": "NSE_INDEX",
	"SENSEX": "BSE_INDEX", "BANKEX": "BSE_INDEX", "SENSEX50": "BSE_INDEX",
}

// Underlying returns what a name stands for on an exchange or on that exchange's derivatives: NIFTY on NFO is an index.
func Underlying(name, exchange string) Key {
	cash := map[string]string{"NFO": "NSE", "NSE": "NSE", "BFO": "BSE", "BSE": "BSE"}[exchange]
	if cash == "" {
		return Key{name, exchange}
	}
	return Key{name, cmp.Or(indianIndices[name], cash)}
}

// DerivativesExchange returns where the futures and options on an exchange's instruments trade.
func DerivativesExchange(exchange string) string {
	return cmp.Or(map[string]string{"NSE": "NFO", "NSE_INDEX": "NFO", "BSE": "BFO", "BSE_INDEX": "BFO"}[exchange], exchange)
}

// ExpiryCode writes an expiry as Indian symbols have it: 25AUG26.
func ExpiryCode(day verb.Day) string { return strings.ToUpper(day.Start().Format("02Jan06")) }

// IndianKinds gives the kind of each of India's instrument types.
var IndianKinds = map[string]Kind{"FUT": Future, "CE": Call, "PE": Put}

// Indian describes an instrument of an Indian exchange. A future or an option has a name, an expiry and perhaps a strike.
func Indian(key Key, kind Kind, name string, expiry verb.Day, strike money.Decimal) Instrument {
	i := Instrument{Key: key, Kind: cmp.Or(kind, Equity), Name: name, Lot: money.One}
	if strings.HasSuffix(key.Exchange, "_INDEX") {
		i.Kind = Index
	} else if kind != "" {
		// Shares and indices are traded by the unit. Brokers count other contracts in lots, of sizes that their lists do not give.
		i.Underlying, i.Expiry, i.Strike, i.Unvalued = Underlying(name, key.Exchange), expiry, strike.Positive(), key.Exchange != "NFO" && key.Exchange != "BFO"
	}
	return i
}

// On returns those of some instruments that are derivatives of an underlying.
func On(instruments []Instrument, underlying Key) (found []Instrument) {
	for _, i := range instruments {
		if i.Underlying.Symbol == underlying.Symbol {
			found = append(found, i)
		}
	}
	return found
}
