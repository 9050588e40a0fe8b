package brokertest

import (
	"fmt"
	"time"

	"assay/internal/platform/verb"
	"assay/internal/trading/broker"
	"assay/internal/trading/money"
)

// The instruments that the stand-ins are opened with. Each share and the coin begin at 100, and the index at 20,000.
var (
	Apple   = broker.Key{Symbol: "AAPL", Exchange: broker.US}
	Bitcoin = broker.Key{Symbol: "BTC/USD", Exchange: broker.Coins}
	Infosys = broker.Key{Symbol: "INFY", Exchange: "NSE"}
	Nifty   = broker.Key{Symbol: "NIFTY", Exchange: "NSE_INDEX"}
)

// Expiries are those of the futures and options that are listed.
var Expiries = []verb.Day{"2030-03-28", "2030-04-25"}

// Open starts a vendor's stand-in, by the name that create_account gives it. Its options have five strikes
// around the price. One at the money costs a fiftieth of the price, and each step moves that by half a step.
func Open(vendor string, now func() time.Time) *Server {
	e := NewExchange(now)
	var listed []broker.Instrument
	list := func(i broker.Instrument, price money.Decimal) { listed, e.Prices[i.Key] = append(listed, i), price }
	options := func(price, step int64, describe func(kind broker.Kind, expiry verb.Day, strike int64) broker.Instrument) {
		for _, expiry := range Expiries {
			for strike := price - 2*step; strike <= price+2*step; strike += step {
				list(describe(broker.Call, expiry, strike), money.New(price*2+(price-strike)*50, -2))
				list(describe(broker.Put, expiry, strike), money.New(price*2+(strike-price)*50, -2))
			}
		}
	}
	if vendor == "alpaca" {
		list(broker.Instrument{Key: Apple, Kind: broker.Equity, Name: "Apple Inc."}, money.Int(100))
		list(broker.Instrument{Key: Bitcoin, Kind: broker.Crypto, Name: "Bitcoin"}, money.Int(100))
		options(100, 1, func(kind broker.Kind, expiry verb.Day, strike int64) broker.Instrument {
			i, _ := broker.ListedOption(fmt.Sprintf("AAPL%s%s%08d", expiry.Start().Format("060102"), map[broker.Kind]string{broker.Call: "C", broker.Put: "P"}[kind], strike*1000))
			return i
		})
		return Alpaca(e, listed...)
	}
	indian := func(key broker.Key, kind broker.Kind, name, spelling string, expiry verb.Day, strike, lot int64) broker.Instrument {
		i := broker.Indian(key, kind, name, expiry, money.Int(strike))
		i.Spelling, i.Lot, i.Tick = spelling, money.Int(lot), money.New(5, -2)
		return i
	}
	month := func(expiry verb.Day) string {
		return "NIFTY" + expiry.Start().Format("06") + broker.ExpiryCode(expiry)[2:5]
	}
	list(indian(Infosys, "", "INFOSYS", "", "", 0, 1), money.Int(100))
	list(indian(broker.Key{Symbol: "INFY", Exchange: "BSE"}, "", "INFOSYS", "", "", 0, 1), money.Int(100))
	list(indian(Nifty, "", "NIFTY 50", "NIFTY 50", "", 0, 0), money.Int(20_000))
	list(indian(broker.Key{Symbol: "GOLD" + broker.ExpiryCode(Expiries[0]) + "FUT", Exchange: "MCX"}, broker.Future, "GOLD", "GOLD30MARFUT", Expiries[0], 0, 1), money.Int(700))
	list(indian(broker.Key{Symbol: "NIFTY" + broker.ExpiryCode(Expiries[0]) + "FUT", Exchange: "NFO"}, broker.Future, "NIFTY", month(Expiries[0])+"FUT", Expiries[0], 0, 25), money.Int(20_050))
	options(20_000, 100, func(kind broker.Kind, expiry verb.Day, strike int64) broker.Instrument {
		end := fmt.Sprint(strike, indianType(broker.Instrument{Kind: kind}))
		return indian(broker.Key{Symbol: "NIFTY" + broker.ExpiryCode(expiry) + end, Exchange: "NFO"}, kind, "NIFTY", month(expiry)+end, expiry, strike, 25)
	})
	return map[string]func(*Exchange, ...broker.Instrument) *Server{"kite": Kite, "openalgo": OpenAlgo}[vendor](e, listed...)
}
