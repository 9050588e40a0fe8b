id: market.quote
summary: The latest price of stocks, funds, indices, currencies or coins, with the day's change, range, bid and ask.
description: Quotes may be delayed, and outside trading hours are the last close; see time. Prices in pence are given in pounds.
asset_classes: [equity, fund, index, fx, crypto, future, commodity]
intents: [prices]
keywords: [quote, current price, live price, last price, share price, stock price, real time, right now, today, trading at, spot, bid, ask, up, down, worth, going for, snapshot, last trade]
questions: ["What is Apple trading at right now?", "How much does one share cost?", "Is the market up or down today?", "Where did the stock close?", "What is bitcoin worth at the moment?", "How are my stocks doing this morning?", "What is the price of gold now?"]
inputs:
  - {name: symbols, type: symbols, required: true, max: 50, doc: "Tickers, such as AAPL, ^GSPC, BTC-USD or EURUSD=X."}
columns:
  - {name: symbol}
  - {name: price, type: number, unit: currency, required: true}
  - {name: currency}
  - {name: time, type: date}
  - {name: change, type: number, unit: fraction, doc: Since the previous close.}
  - {name: previous_close, type: number, unit: currency}
  - {name: open, type: number, unit: currency}
  - {name: high, type: number, unit: currency}
  - {name: low, type: number, unit: currency}
  - {name: bid, type: number, unit: currency}
  - {name: ask, type: number, unit: currency}
  - {name: volume, type: number, unit: shares}
  - {name: name}
example: {symbols: [AAPL]}
cache: 15s
sources:
  - provider: yahoo
    steps:
      - url: https://query2.finance.yahoo.com/v7/finance/quote
        query: {symbols: '{{ .symbols | join(",") }}'}
        handshake: true
        map: |
          [need(["quoteResponse", "result"])[] | select(.regularMarketPrice)] as $quotes
          | ($input.symbols - [$quotes[].symbol] | select(length > 0) | note("No quote for \(join(", ")).")),
            ($quotes[] | (.currency | minor_unit) as $unit | def price: scaled($unit.power) | select(. != 0) // null;
             {symbol, price: (.regularMarketPrice | scaled($unit.power)), currency: $unit.currency, time: (.regularMarketTime | instant),
              change: (.regularMarketChangePercent | percent), previous_close: (.regularMarketPreviousClose | price),
              open: (.regularMarketOpen | price), high: (.regularMarketDayHigh | price), low: (.regularMarketDayLow | price),
              bid: (.bid | price), ask: (.ask | price), volume: .regularMarketVolume, name: (.longName // .shortName)})
  - provider: finnhub
    steps:
      - each: .symbols[]
        url: https://finnhub.io/api/v1/quote
        query: {symbol: "{{ $item }}"}
        # An unknown symbol is answered with zeros.
        map: |
          if need("t") == 0 then note("No quote for \($item).")
          else {symbol: $item, price: .c, time: (.t | instant), change: (.dp | percent), previous_close: .pc, open: .o, high: .h, low: .l} end
